import pytest

from festoon.story.rendering.chapters import build_file_labels, list_chapters, select_chapters
from festoon.story.script.model import Line, Script
from festoon_core.errors import UsageError


def build_chapters(outline):
    """Each part of `outline` is a chapter's headings, separated by "+"."""
    lines = [Line("narrator", "A Title")]
    for headings in outline.split("|"):
        lines += [Line("narrator", text, heading=True) for text in headings.split("+")]
        lines.append(Line("narrator", "It rained."))
    chapters = list_chapters(Script("Book", "", {}, lines))
    assert [line for chapter in chapters for line in chapter.lines] == lines
    return chapters


@pytest.mark.parametrize(
    ("outline", "expected"),
    [
        ("Preface|I. Rain|II. Sun|Epilogue", "00-preface 01-rain 02-sun 03-epilogue"),
        ("Part I+Chapter 1+Rain|Chapter 2|Part II+Chapter 1", "01-rain 02 03"),
        ("Chapter Nine|A Letter|Fit the tenth", "09 09_02-a-letter 10"),
        ("The Fox|I Go to Sea|../A\\B", "01-the-fox 02-i-go-to-sea 03-a-b"),
    ],
)
def test_list_chapters_uses_the_numbers_of_the_book(outline, expected):
    assert build_file_labels(build_chapters(outline)) == expected.split()


@pytest.mark.parametrize(
    ("selection", "expected"),
    [
        ("3, 1", [1, 3]),
        ("2-", [2, 3]),
        ("-1", [0, 1]),
        (range(1, 3), [1, 2]),
        (0, [0]),
        ("sun", [2]),
    ],
)
def test_select_chapters_keeps_reading_order(selection, expected):
    chapters = build_chapters("Preface|1. Rain|2. Sun|3. Sunday")
    assert [chapter.number for chapter in select_chapters(chapters, selection)] == expected


@pytest.mark.parametrize("selection", ["4", "3-1", "2-9", "snow", "", []])
def test_select_chapters_rejects_selection_without_match(selection):
    with pytest.raises(UsageError, match="numbered 1 to 3"):
        select_chapters(build_chapters("I|II|III"), selection)
