"""No run of `tell` or `script` discards a choice that a script holds."""

import itertools
from pathlib import Path

import pytest
from click.testing import CliRunner

from festoon import story
from festoon.cli import main
from festoon.story.script.loading import find_script

BOOK = 'Chapter 1\n\n"Come here," said the\ngoose.\n\n"No," said Tom.\n'
BOOK_PATH, SCRIPT_PATH = Path("g.txt"), Path("g.script")
OPTIONS = "--characters cast.txt --narrator witch"


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    BOOK_PATH.write_text(BOOK)
    Path("cast.txt").write_text("Gertie, the goose, female\n")


@pytest.fixture(params=["recorded", "unrecorded"])
def run_festoon(request, tmp_path, monkeypatch):
    """Unrecorded scripts are those of release 0.1, or from another machine."""
    run_numbers = itertools.count() if request.param == "unrecorded" else itertools.repeat(0)

    def run_command(command):
        monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / f"state{next(run_numbers)}"))
        Path("g.wav").unlink(missing_ok=True)
        return CliRunner().invoke(main, command.split())

    return run_command


def test_tell_and_script_keep_options_of_script(run_festoon):
    run_festoon(f"script g.txt {OPTIONS}")
    expected = SCRIPT_PATH.read_text()
    for options in ("-o g.wav", "-o g.wav --force", "-o other/g.wav", f"-o g.wav {OPTIONS}"):
        result = run_festoon(f"tell g.txt {options}")
        assert result.exit_code == 0 and "Gertie" in result.stderr and "witch" in result.stderr
    assert " bdl" in run_festoon("tell g.txt -o g.wav --narrator bdl").stderr
    for options in ("", "--narrator bdl", "--characters cast.txt"):
        assert "--force" in run_festoon(f"script g.txt {options}").stderr
    assert run_festoon(f"script g.txt {OPTIONS}").exit_code == 0
    BOOK_PATH.write_text(BOOK + "\nIt rained.\n")
    assert "Gertie" in run_festoon("tell g.txt -o g.wav").stderr
    assert "It rained." in SCRIPT_PATH.read_text()
    assert Path("g.script.1.bak").read_text() == expected
    assert run_festoon("script g.txt --force").exit_code == 0
    assert "Gertie" not in SCRIPT_PATH.read_text()


def test_tell_and_script_keep_edits_saved_with_write_script(run_festoon):
    script = story.make_script(BOOK_PATH)
    script.cast["Tom"].voice = "robot"
    story.write_script(script, SCRIPT_PATH)
    assert "robot" in run_festoon("tell g.txt -o g.wav").stderr
    assert "has been edited" in run_festoon("script g.txt").stderr
    assert find_script(BOOK_PATH).cast["Tom"].voice == "robot"


def test_tell_replaces_default_script_of_changed_book(run_festoon):
    run_festoon("script g.txt")
    BOOK_PATH.write_text(BOOK + "\nIt rained.\n")
    assert run_festoon("tell g.txt -o g.wav").exit_code == 0
    assert "It rained." in SCRIPT_PATH.read_text()


def test_tell_applies_edited_character_list_and_keeps_narrator():
    CliRunner().invoke(main, f"script g.txt {OPTIONS}")
    Path("cast.txt").write_text("Gerda, the goose, female\n")
    story.tell(BOOK_PATH, "g.wav", characters="cast.txt")
    cast = find_script(BOOK_PATH).cast
    assert "Gerda" in cast and cast["narrator"].voice == "witch"


def test_make_script_does_not_take_unrelated_file_for_bank_voice():
    Path("witch").write_text("A note.")
    assert story.make_script(BOOK_PATH, narrator="witch").cast["narrator"].voice == "witch"


def test_script_reports_speakers_over_limit(monkeypatch):
    monkeypatch.setattr("festoon.story.dialogue.characters.MAX_CHARACTERS", 2)
    names = "Ann", "Tom", "Molly", "Peter", "Susan"
    BOOK_PATH.write_text("".join(f'"Yes," said {name}.\n\n' for name in names))
    assert "left out 3 speakers" in CliRunner().invoke(main, "script g.txt --cast").stderr
