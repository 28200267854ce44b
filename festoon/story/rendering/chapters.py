"""The chapters of a script: their lines, their numbers, and selection among them."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from festoon.story.books.numbering import DIVISION_LABELS, parse_heading_number
from festoon.story.script.model import Line, Script
from festoon_core.errors import UsageError

MAX_TITLE_PAGE_WORDS = 80
"""Text before the first heading is part of the first chapter up to this length."""
NUMBER_RANGE = re.compile(r"(\d{1,9})|(\d{0,9}) *[-–] *(\d{0,9})")

type ChapterSelection = str | int | Iterable[int | str]


class Chapter(NamedTuple):
    number: int
    """The number in its heading, if the book's numbers ascend; 0 before the first of them."""
    title: str
    lines: list[Line]


def list_chapters(script: Script) -> list[Chapter]:
    """Split a script at its headings.

    Args:
        script: The script.

    Returns:
        Chapters that hold every line once. Consecutive headings start one chapter.
    """
    sections: list[list[Line]] = []
    for line in script.lines:
        if not sections or (line.heading and not sections[-1][-1].heading):
            sections.append([])
        sections[-1].append(line)
    titles = [_compose_title(lines) or script.title for lines in sections]
    has_opening = len(sections) > 1 and not sections[0][0].heading
    if has_opening and sum(len(line.text.split()) for line in sections[0]) <= MAX_TITLE_PAGE_WORDS:
        sections[:2], has_opening = [sections[0] + sections[1]], False
        del titles[0]
    numbers = [0] * has_opening + _number_chapters(titles[has_opening:])
    return list(map(Chapter, numbers, titles, sections, strict=True))


def _compose_title(lines: list[Line]) -> str:
    """Join the headings from the last numbered one on, which drops that of a part."""
    texts = [" ".join(line.text.replace("_", "").split()) for line in lines if line.heading]
    start = max((i for i, text in enumerate(texts) if _parse_number(text)), default=len(texts) - 1)
    return ". ".join([text.rstrip(".:") for text in texts[start:-1]] + texts[-1:])


def _parse_number(title: str) -> int | None:
    number = parse_heading_number(title)
    is_number = number and (number.is_certain or number.has_punctuation or not number.title)
    return number.value if number and is_number and number.label not in DIVISION_LABELS else None


def _number_chapters(titles: list[str]) -> list[int]:
    """Use the book's numbers. If they restart in each volume, count the numbered chapters."""
    printed = {i: n for i, title in enumerate(titles) if (n := _parse_number(title)) is not None}
    if 3 * len(printed) < len(titles):
        return list(range(1, len(titles) + 1))
    if any(first >= second for first, second in pairwise(printed.values())):
        printed = {index: number for number, index in enumerate(printed, 1)}
    numbers, last_index = [0], max(printed, default=0)
    for index in range(len(titles)):  # a section inside a chapter shares its number
        numbers.append(printed.get(index, numbers[-1] + (index > last_index)))
    return numbers[1:]


def select_chapters(chapters: Sequence[Chapter], selection: ChapterSelection) -> list[Chapter]:
    """Return the `chapters` named by numbers, ranges ("2-4,7-") or parts of titles, in order."""
    items = [selection] if isinstance(selection, str | int) else list(selection)
    terms = [term.strip() for item in items for term in str(item).split(",") if term.strip()]
    indices: set[int] = set()
    for term in terms or [""]:
        if not (matches := _match_chapters(chapters, term)):
            numbers = f"they are numbered {chapters[0].number} to {chapters[-1].number}"
            raise UsageError(f"no chapters match {term!r}; {numbers}, as --list-chapters shows")
        indices.update(matches)
    return [chapters[index] for index in sorted(indices)]


def _match_chapters(chapters: Sequence[Chapter], term: str) -> list[int]:
    if match := NUMBER_RANGE.fullmatch(term):
        first = int(match[1] or match[2] or 0)
        last = int(match[1] or match[3] or chapters[-1].number)
        is_in_book = last <= chapters[-1].number
        return [i for i, c in enumerate(chapters) if is_in_book and first <= c.number <= last]
    pattern = re.compile(rf"(?<!\w){re.escape(term)}(?!\w)", re.IGNORECASE)
    return [i for i, chapter in enumerate(chapters) if term and pattern.search(chapter.title)]


def build_file_labels(chapters: Sequence[Chapter]) -> list[str]:
    """Return a distinct part of a file name for each chapter. They sort in reading order."""
    labels, width = [], max(2, len(str(chapters[-1].number)))
    section_number = 1
    for previous, chapter in zip([None, *chapters], chapters, strict=False):
        section_number = section_number + 1 if previous and previous.number == chapter.number else 1
        section = f"_{section_number:02}" if section_number > 1 else ""
        number = parse_heading_number(chapter.title)
        title = number.title if number and number.is_certain else chapter.title
        words = re.findall(r"[^\W_]+", re.sub("['’]", "", title).lower())
        slug = "-".join(words).encode()[:60].decode(errors="ignore")
        labels.append(f"{chapter.number:0{width}}{section}-{slug}".rstrip("-"))
    return labels
