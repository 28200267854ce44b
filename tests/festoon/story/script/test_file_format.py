from dataclasses import replace

import pytest
from click.testing import CliRunner
from hypothesis import given, strategies as st

from festoon.cli.script import command
from festoon.story.script.file_format import format_script, is_unedited, parse_script, write_script
from festoon.story.script.manner import MANNERS
from festoon.story.script.model import Line, OmittedText, Role, Script
from festoon_core.errors import FestoonError, SourceLocation

SCRIPT_TEXT = """festoon script 1
title: Rain
[cast]
Ann  # 1 line
  also: Annie
  sex: female  # "she"
the girl
  same as: ann
[lines]
= One

ANNIE [Whispered] ?45%: "Note: #1?"
the girl: "Yes."
"""
TEXTS = st.text(st.characters(codec="utf-8"), max_size=20).map(lambda text: " ".join(text.split()))
LINES = st.builds(
    Line,
    st.sampled_from(["narrator", "the king (Tale 2)"]),
    TEXTS.filter(bool),
    starts_paragraph=st.just(True),
    manner=st.sampled_from([None, *MANNERS]),
    pause_before=st.sampled_from([None, 0, 0.25, 30]),
    starts_verse_line=st.booleans(),
    alias=st.sampled_from(["", "old King"]),
)


def test_parse_script_reads_roles_and_lines():
    script = parse_script(SCRIPT_TEXT)
    assert script.lines[1] == Line(
        "Ann", '"Note: #1?"', None, None, True, False, "whispered", 0.45, True
    )
    assert script.lines[0].heading and not script.lines[2].starts_paragraph
    assert script.resolve_role("the girl") == Role(
        "Ann", ("Annie",), {"sex": "female"}, {"sex": '"she"'}
    )


@given(TEXTS, st.lists(LINES, min_size=1), st.lists(TEXTS, max_size=3))
def test_format_script_round_trips(title, lines, captions):
    king = Role("the king (Tale 2)", ("King",), {"age": "old", "pitch": 2}, {"age": '"old"'}, "bdl")
    script = Script(title, "", {"narrator": Role("narrator"), king.name: king}, lines, "abc")
    script.omitted_texts = [
        OmittedText(min(n, len(lines)), "note", t) for n, t in enumerate(captions)
    ]
    script.cover, script.paragraph_digests = title, ("0123ab",) * len(lines)
    assert parse_script(format_script(script)) == script


@pytest.mark.parametrize(
    ("old", "new", "line_number", "message"),
    [
        ("script 1", "script 3", 1, "version must be 1 to 2, got 3"),
        ("also: Annie", "also: Annie\nsplit: Annie", 6, r"no line of Ann is marked \[as annie\]"),
        ('"Yes."', '<break time="soon"/>', 13, "a pause must be from 0 to 600 seconds"),
        ("= One", "[pause 601s]", 10, "a pause must be from 0 to 600 seconds"),
        ("ANNIE", "Anne", 12, "'Anne' is not in the cast .did you mean Ann"),
        ("Whispered", "sung", 12, "manner must be one of .* got 'sung'"),
        ("sex: female", "pitch: 9", 6, "pitch"),
        ("also: Annie", "also: Annie\nsame as: the girl", 9, '"same as" forms a cycle'),
        ('the girl: "Yes."', "Yes.", 13, 'expected "SPEAKER: text"'),
        ("the girl\n", "Ann\n", 7, "Ann is in the cast twice"),
    ],
)
def test_parse_script_reports_error_location(old, new, line_number, message):
    with pytest.raises(FestoonError, match=message) as raised:
        parse_script(SCRIPT_TEXT.replace(old, new), "rain.script")
    assert raised.value.location == SourceLocation("rain.script", line_number)


def test_write_script_replaces_only_unedited_script(tmp_path):
    path, script = tmp_path / "rain.script", parse_script(SCRIPT_TEXT)
    write_script(script, path)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert is_unedited(path)
    path.write_bytes(path.read_bytes().replace(b"Yes", b"No"))
    with pytest.raises(FestoonError, match="edited since"):
        write_script(script, path)
    write_script(script, path, force=True)
    assert "Yes" in path.read_text()


def test_write_script_replaces_unedited_script_without_state_record(tmp_path):
    path, script = tmp_path / "rain.script", parse_script(SCRIPT_TEXT)
    path.write_text(format_script(replace(script, title="Copied from another machine")))
    write_script(script, path)
    assert "title: Rain" in path.read_text()


def test_script_command_rejects_output_that_is_its_input(tmp_path):
    path = tmp_path / "rain.script"
    path.write_text(SCRIPT_TEXT)
    result = CliRunner().invoke(command, [str(path), "-o", str(path), "--force"])
    assert result.exit_code == 2 and "also an input" in result.output
    assert path.read_text() == SCRIPT_TEXT


@pytest.mark.parametrize("name", ["= Bo", "#1", "Dr: Bo", "Bo [cat]", "Who?"])
def test_write_script_rejects_name_that_would_be_misread(name, tmp_path):
    script = Script("", "", {name: Role(name)}, [Line(name, "Hello.")])
    with pytest.raises(FestoonError, match="role name"):
        write_script(script, tmp_path / "a.script")


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ('Ann: Wait.\n<break time="2s"/>\nAnn: Go.', [("Wait.", None), ("Go.", 2)]),
        ('Ann: "Wait <break time="500ms" /> go."', [('"Wait', None), ('go."', 0.5)]),
        ('Ann: "[pause 1,5 s]Go[Pause 1]"', [('"Go"', 1.5), ("", 1)]),
        ("narrator: <break strength='strong'/>\n[pause 2 seconds]\nAnn: Go.", [("Go.", 3)]),
        ("Ann: [Pause] <break the news>", [("[Pause] <break the news>", None)]),
    ],
)
def test_parse_script_reads_pauses(rows, expected):
    lines = parse_script(f"festoon script 2\n[cast]\nAnn\n[lines]\n{rows}").lines
    assert [(line.text, line.pause_before) for line in lines] == expected


def test_parse_script_matches_decomposed_name():
    script = parse_script("festoon script 2\n[cast]\nZo\u00eb\n[lines]\nZoe\u0308: Hello.")
    assert script.lines[0].speaker == "Zo\u00eb"


@pytest.mark.parametrize("text", ["[pause 20 minutes]", "Type <break time=x>.", "a\\[pause 1s]"])
def test_format_script_escapes_text_that_resembles_pause(text):
    script = Script(
        "", "", {"narrator": Role("narrator")}, [Line("narrator", text, None, None, True)]
    )
    assert parse_script(format_script(script)) == script
