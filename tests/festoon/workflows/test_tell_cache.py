"""A run of `tell` with a used cache gives the bytes of a run with an empty one."""

import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import festoon
from festoon.story.rendering import renderer
from festoon.voices.bundled import get_bundled_path
from frontend.prominence.accent import BAGGED_CART_PATH
from frontend.prominence.bagged_trees import BaggedTreeClassifier
from frontend.prominence.contrast.model import CONTRAST_MODEL_PATH, ContrastModel

PARAGRAPHS = [
    '"Did you buy the red kite?" asked Ann.',
    '"I wanted the red boat."',
    '"I wanted the blue boat."',
    '"No, I bought the blue kite," said Tom.',
    '"John likes tea."',
    '"Mary likes coffee."',
    "The boat sank.",
]


def edit_book(rng):
    Path("book.txt").write_text("\n\n".join(PARAGRAPHS[:1] + rng.sample(PARAGRAPHS[1:], 3)))
    Path("book.script").unlink(missing_ok=True)
    festoon.story.write_script(
        festoon.story.make_script("book.txt", narrator="mine"), "book.script"
    )


def edit_script(rng):
    script = festoon.story.read_script("book.script")
    line = rng.choice(script.lines)
    line.text = rng.choice([line.text, *PARAGRAPHS])
    line.speaker, line.manner = rng.choice(list(script.cast)), rng.choice([None, None, "sad"])
    festoon.story.write_script(script, "book.script")


def edit_lexicon(rng):
    vowels = " T ".join(rng.choices(["IY1", "UW1", "AE1", "OY1", "AW1"], k=3))
    Path("lexicon.txt").write_text(f"kite K {vowels}\nboat B {vowels}\n")


def edit_recipe(rng):
    recipe = f'[voices.mine]\nbase = "base.htsvoice"\nsemitones = {rng.uniform(-3, 3)}\n'
    Path("voices/mine.toml").write_text(f"version = 1\n{recipe}")


def edit_voice(_):
    path = Path("voices/base.htsvoice")
    shutil.copyfile(get_bundled_path("bdl" if path.exists() else "slt"), path)


def edit_accent_model(_):
    path = Path("my.accent")
    model = BaggedTreeClassifier.load(path if path.exists() else BAGGED_CART_PATH)
    model._replace(probabilities=model.probabilities[:, ::-1]).save(path, force=True)


def edit_contrast_model(_):
    path, model = Path("my.contrast"), ContrastModel.load(CONTRAST_MODEL_PATH)
    replace(model, bias=model.bias - 9 * path.exists()).save(path, force=True)


INPUT_EDITS = [
    edit_voice, edit_recipe, edit_book, edit_lexicon, edit_accent_model, edit_contrast_model,
]  # fmt: skip


def test_tell_matches_fresh_run_after_random_edits(tmp_path, monkeypatch):
    def tell_book(cache):
        front_end = festoon.FrontEnd("lexicon.txt", True, "my.accent", "my.contrast")
        festoon.tell(
            "book.txt", "book.wav", subtitles="book.vtt", front_end=front_end, cache=cache, jobs=1
        )
        return Path("book.wav").read_bytes(), Path("book.vtt").read_text()

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FESTOON_VOICES", str(tmp_path / "voices"))
    monkeypatch.setattr(renderer, "PASSAGE_CHARACTERS", 60)
    Path("voices").mkdir()
    rng = random.Random(0)
    for edit_input in INPUT_EDITS:
        edit_input(rng)
    tell_book("used")
    edits = [*INPUT_EDITS, *[edit_script] * 3]
    for step, edit_input in enumerate(rng.sample(edits, len(edits))):
        edit_input(rng)
        assert tell_book("used") == tell_book(f"empty{step}"), edit_input.__name__


def test_tell_renders_reply_again_after_edit_of_previous_line(tmp_path):
    def tell_lines(question, cache):
        lines = [
            festoon.story.Line("narrator", text) for text in (question, "I like the blue one.")
        ]
        script = festoon.story.Script("", "", {"narrator": festoon.story.Role("narrator")}, lines)
        audiobook = festoon.tell(script, tmp_path / "a.wav", cache=tmp_path / cache)
        return audiobook.rendered_line_count, (tmp_path / "a.wav").read_bytes()

    tell_lines("It rained.", "used")
    assert tell_lines("You like the red one.", "used") == tell_lines("You like the red one.", "new")


def test_tell_in_two_threads_shares_cache(tmp_path):
    (tmp_path / "book.txt").write_text("\n\n".join(PARAGRAPHS))

    def tell_book(name):
        festoon.tell(tmp_path / "book.txt", tmp_path / name, cache=tmp_path / "cache")
        return (tmp_path / name).read_bytes()

    with ThreadPoolExecutor(2) as executor:
        first, second = executor.map(tell_book, ["a.wav", "b.wav"])
    assert first == second
