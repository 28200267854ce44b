import pytest

from festoon.story.rendering.line_text import parse_line
from festoon.story.script.model import Line
from frontend.en.language import EN_US


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It was _very_ odd.", ["very"]),
        ("It was VERY odd, I thought.", ["VERY"]),
        ("_This is a reference letter, and it is all set in italics._", []),
    ],
)
def test_parse_line_converts_italics_to_emphasis(text, expected):
    (sentence,) = parse_line(Line("narrator", text), EN_US)
    assert [word.text for word in sentence.words if word.span] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("V The Hill", "five|the hill"),
        ("X. Home", "ten|home"),
        ("I", "one"),
        ("CHAPTER XXI. A DAY", "chapter twenty one|a day"),
        ("Fit the fourth", "fit the fourth"),
        ("I Go to Sea", "i go to sea"),
        ("C Is for Cat", "c is for cat"),
    ],
)
def test_parse_line_reads_number_of_heading(text, expected):
    sentences = parse_line(Line("narrator", text, heading=True), EN_US)
    assert "|".join(" ".join(w.text for w in s.words) for s in sentences).lower() == expected
    written = {text[s.offset + w.start : s.offset + w.end] for s in sentences for w in s.words}
    assert written == set(text.replace(".", "").split())
