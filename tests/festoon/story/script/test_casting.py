from festoon.story.script.casting import cast_voices
from festoon.story.script.model import Line, Role, Script


def test_cast_voices_selects_same_narrator_for_large_cast():
    cast = {f"role {n}": Role(f"role {n}", attributes={"sex": "female"}) for n in range(60)}
    cast["narrator"] = Role("narrator")
    lines = [Line(name, "Some words.") for name in cast]
    narrator_only = cast_voices(
        Script("", "", {"narrator": Role("narrator", attributes={"sex": "male"})}, lines[-1:])
    )
    assert (
        cast_voices(Script("", "", cast, lines)).cast["narrator"].voice
        == narrator_only.cast["narrator"].voice
    )


def test_cast_voices_reuses_plain_voices_across_stories():
    cast, lines = {"narrator": Role("narrator")}, []
    for story_index in range(25):
        lines.append(Line("narrator", f"Tale {story_index}", heading=True))
        for name in (f"king {story_index}", f"miller {story_index}"):
            cast[name] = Role(name, attributes={"sex": "male"})
            lines.append(Line(name, "Some words."))
    voices = {n: role.voice for n, role in cast_voices(Script("", "", cast, lines)).cast.items()}
    assert not {"robot", "goblin", "wolf", "boy"} & set(voices.values())
    for story_index in range(25):
        assert (
            len(
                {
                    voices[name]
                    for name in ("narrator", f"king {story_index}", f"miller {story_index}")
                }
            )
            == 3
        )
