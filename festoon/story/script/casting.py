"""Assignment of a voice to each role of a script."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from festoon.story.script.model import NARRATOR, Script
from festoon.voices.attributes import AttributeValue
from festoon.voices.bank.catalog import load_catalog
from festoon.voices.casting.costs import cast
from festoon.voices.ranking.ranker import load_ranker
from festoon.voices.resolver import compute_voice_fingerprint, resolve_voice
from festoon.voices.sources import list_voice_files
from festoon_core.errors import FestoonError

ROLE_DEFAULTS: dict[str, AttributeValue] = {"age": "middle-aged"}
NARRATOR_DEFAULTS = ROLE_DEFAULTS | {"naturalness": 5, "smoothness": 4, "evilness": 5}
NARRATOR_DEFAULTS |= {"intelligence": 2, "silliness": 4}


def cast_voices(
    script: Script, narrator: str | None = None, directory: Path | None = None
) -> Script:
    """Return a copy of `script` in which every role has a voice, keeping the assigned ones.

    `narrator` overrides the narrator's voice. Voice files are looked up in `directory` first.
    """
    roles = {name: role for name, role in script.cast.items() if not role.same_as}
    pinned = {name: _resolve_path(r.voice, directory) for name, r in roles.items() if r.voice}
    for name, voice in pinned.items():
        try:
            _validate_voice(voice)
        except FestoonError as error:
            raise FestoonError(f"the voice of {name}: {error}") from error
    if narrator:
        _validate_voice(narrator)
        pinned[NARRATOR] = _resolve_path(narrator, Path())
    # The narrator is cast first, or a large cast would leave only the least suitable voice.
    if NARRATOR in roles and NARRATOR not in pinned:
        pinned[NARRATOR] = _choose_narrator_voice(script, pinned)
    ranker = load_ranker()
    word_counts, exchanges = script.count_words_by_role(), script.count_exchanges()
    # Casting a collection as one group would spread similar roles over every voice in the bank.
    groups = _partition_roles(script) if len(roles) > len(ranker.voices) else [set(roles)]
    voices: dict[str, str] = {}
    for group in groups:
        queries = {name: ROLE_DEFAULTS | roles[name].attributes for name in roles if name in group}
        group_pinned = {name: voice for name, voice in pinned.items() if name in group}
        voices |= cast(queries, word_counts, exchanges, group_pinned, ranker, 1 / len(groups))
    cast_roles = {name: replace(role, voice=voices.get(name)) for name, role in script.cast.items()}
    return replace(script, cast=cast_roles)


def list_cast_files(script: Script) -> list[Path]:
    """Return the voice and recipe files of the roles in `script`."""
    voices = {role.voice for role in script.cast.values()}
    return [path for voice in voices for path in list_voice_files(voice)]


def _partition_roles(script: Script) -> list[set[str]]:
    """Return the role names of each run of chapters that shares only the narrator with others."""
    names = [script.resolve_role(line.speaker).name for line in script.lines]
    last_indices = {name: index for index, name in enumerate(names)}
    silent_roles = {name for name, role in script.cast.items() if not role.same_as} - set(names)
    groups, group_end = [{NARRATOR, *silent_roles}], -1
    for index, (line, name) in enumerate(zip(script.lines, names, strict=True)):
        if line.heading and index > group_end and len(groups[-1]) > 1:
            groups.append({NARRATOR})
        if name != NARRATOR:
            groups[-1].add(name)
            group_end = max(group_end, last_indices[name])
    return groups


def _choose_narrator_voice(script: Script, pinned: dict[str, str]) -> str:
    """Choose a neutral voice, by default of the sex whose characters speak fewer words."""
    word_counts: Counter[AttributeValue | None] = Counter()
    for name, word_count in script.count_words_by_role().items():
        word_counts[script.cast[name].attributes.get("sex")] += word_count
    sex = "female" if word_counts["male"] >= word_counts["female"] else "male"
    queries = {name: script.cast[name].attributes for name in pinned}
    query = NARRATOR_DEFAULTS | {"sex": sex} | script.cast[NARRATOR].attributes
    queries[NARRATOR] = {"pitch": 2 if query["sex"] == "male" else 3, **query}
    return cast(queries, pinned=pinned)[NARRATOR]


def _resolve_path(voice: str, directory: Path | None) -> str:
    """Return the absolute path of a voice file in `directory`; a name from the bank stays."""
    if directory and (directory / voice).is_file() and str(voice).lower() not in load_catalog():
        return str((directory / voice).resolve())
    return voice


def _validate_voice(voice: str) -> None:
    """Reject a missing voice, and a pipe or a device, which could block a read for ever."""
    source = resolve_voice(voice)
    if isinstance(source, Path) and not (source.is_file() and source.stat().st_size):
        raise FestoonError("expected a non-empty regular file, not a pipe or a device", voice)
    compute_voice_fingerprint(voice)
