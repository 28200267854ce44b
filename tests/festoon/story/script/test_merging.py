"""Edits survive a change to the book's text."""

from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given, strategies as st

from festoon.cli import main
from festoon.story.script.file_format import is_unedited, read_script
from festoon.story.script.loading import find_script, prepare_script
from festoon.story.script.merging import compute_paragraph_digests, merge_scripts
from festoon.story.script.model import Line, Role, Script

BOOK = """It was Mr. Cholmondeley's shop.

"Come here," said Ann.

"No," said Tom.

This paragraph is dull.

"Why not?" said Ann.
"""
BOOK_PATH, SCRIPT_PATH = Path("g.txt"), Path("g.script")
EDITS = {
    "Cholmondeley": "Chumley",
    'Tom: "No,"': '[pause 2s]\nAnn [whispered]: "No,"',
    "narrator: This paragraph is dull.\n": "",
    'Ann: "Why not?"': 'Tom [sad]: "Why not?"',
}


@pytest.fixture
def edited_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    BOOK_PATH.write_text(BOOK)
    CliRunner().invoke(main, "script g.txt --narrator bdl")
    text = SCRIPT_PATH.read_text()
    for old, new in EDITS.items():
        assert old in text
        text = text.replace(old, new)
    SCRIPT_PATH.write_text(text)
    return text


@pytest.mark.parametrize("command", ["script", "tell"])
def test_edits_survive_changed_book(edited_text, command):
    before = read_script(SCRIPT_PATH)
    changed = BOOK.replace('not?" said Ann', 'not?" asked Ann at last')
    BOOK_PATH.write_text(f'It rained.\n\n{changed}\n"Woof," said Rex.\n')
    if command == "script":
        assert "g.script.1.bak" in CliRunner().invoke(main, "script g.txt").stderr
    else:
        prepare_script(BOOK_PATH, Path("g.wav"), None, None, force=False)
    script = read_script(SCRIPT_PATH)
    assert [(s.speaker, s.text, s.manner, s.pause_before) for s in script.lines] == [
        ("narrator", "It rained.", None, None),
        ("narrator", "It was Mr. Chumley's shop.", None, None),
        ("Ann", '"Come here,"', None, None),
        ("narrator", "said Ann.", None, None),
        ("Ann", '"No,"', "whispered", 2),
        ("narrator", "said Tom.", None, None),
        ("Tom", '"Why not?"', "sad", None),
        ("narrator", "asked Ann at last.", None, None),
        ("Rex", '"Woof,"', None, None),
        ("narrator", "said Rex.", None, None),
    ]
    assert before.cast.items() <= script.cast.items() and script.cast["Rex"].voice
    assert Path("g.script.1.bak").read_text() == edited_text and not is_unedited(SCRIPT_PATH)
    BOOK_PATH.write_text(BOOK)
    assert find_script(BOOK_PATH).lines[0].text == "It was Mr. Chumley's shop."


def test_script_of_unrelated_book_is_kept(edited_text):
    BOOK_PATH.write_text('"Ahoy," said the captain.\n')
    for command in ("script g.txt", "tell g.txt -o g.wav"):
        assert "another text" in CliRunner().invoke(main, command).stderr
    assert SCRIPT_PATH.read_text() == edited_text


def build_numbered_script(numbers, speaker="Ann"):
    lines = [Line(speaker, f"Line {number}.", starts_paragraph=True) for number in numbers]
    script = Script("", "", {speaker: Role(speaker)}, lines)
    return replace(script, paragraph_digests=compute_paragraph_digests(script))


NUMBERS = st.lists(st.integers(0, 12), min_size=1, max_size=10)


@given(NUMBERS, NUMBERS)
def test_merge_keeps_the_only_side_that_changed(first, second):
    base, changed = build_numbered_script(first), build_numbered_script(second)
    assert merge_scripts(base, changed).lines == changed.lines
    assert merge_scripts(replace(base, lines=changed.lines), base).lines == changed.lines


def test_merge_gives_new_lines_to_renamed_role():
    edited, new = build_numbered_script([1, 2], "Annie"), build_numbered_script([1, 2, 3])
    merged = merge_scripts(edited, new)
    assert [line.speaker for line in merged.lines] == ["Annie"] * 3 and [*merged.cast] == ["Annie"]


def test_version_1_script_of_unchanged_book_is_used_whole(edited_text):
    text = edited_text.replace("script 2", "script 1").replace("source: ", "source: 0")
    text = text.partition("#:")[0] + "narrator: This paragraph is dull.\n"
    SCRIPT_PATH.write_text(text)
    assert find_script(BOOK_PATH).lines == read_script(SCRIPT_PATH).lines
