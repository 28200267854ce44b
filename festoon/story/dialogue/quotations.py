"""Detection of outermost quotations in any style of quotation marks."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from festoon.story.books.book import Book, Paragraph

DOUBLE_MARK = re.compile('["“”„«»]')
SINGLE_MARK = re.compile(r"(?<![^\W_])['‘’]|['‘’](?![^\W_])")  # not word-internal, as in "don't"
ELISION = re.compile(
    r"(?:em|tis|twas|twere|twill|twould|tain't|til|cause|cos|bout|n|im|er|ee|un|ud|ll|re|ve|s|d|m"
    r"|\d\ds?)\b(?!-)",
    re.IGNORECASE,
)
CLAUSE_PUNCTUATION = ".,!?;:…"
DASHES = "-—–"
MAX_UNMARKED_PARAGRAPHS = 12
"""The most paragraphs that a quotation, such as a song, may span without repeating its mark."""
MAX_LOOKAHEAD_MARKS = 60


class Quotation(NamedTuple):
    """The offsets of quoted text within one paragraph, marks included."""

    start: int
    end: int
    paragraph_index: int
    is_continuation: bool = False
    """Whether the previous paragraph left this quotation unclosed."""


class MarkKind(Enum):
    """The function of a quotation mark, as inferred from the adjacent characters."""

    OPENING = auto()
    CLOSING = auto()
    AMBIGUOUS = auto()
    APOSTROPHE_OR_CLOSING = auto()
    APOSTROPHE_OR_OPENING = auto()


class QuotationMark(NamedTuple):
    offset: int
    is_double: bool
    kind: MarkKind


def find_quotations(book: Book) -> list[Quotation]:
    """Return every outermost quotation outside the headings of `book`, in text order."""
    marks = [[] if p.is_heading else _find_marks(book, p) for p in book.paragraphs]
    styles = [mark.is_double for group in marks for mark in group if mark.kind is MarkKind.OPENING]
    prefers_double = 2 * sum(styles) >= len(styles)
    quotations: list[Quotation] = []
    unclosed: QuotationMark | None = None
    for index, paragraph in enumerate(book.paragraphs):
        if unclosed and _is_closed_later(book, marks, index, unclosed.is_double):
            marks[index].insert(0, unclosed._replace(offset=paragraph.start))
        continuation_start = paragraph.start if unclosed else None
        spans, unclosed = _pair_marks(book.text, paragraph, marks[index], prefers_double)
        for start, end in spans:
            quotations.append(Quotation(start, end, index, start == continuation_start))
    return quotations


def _find_marks(book: Book, paragraph: Paragraph) -> list[QuotationMark]:
    text = book.get_text(paragraph)
    return sorted(
        QuotationMark(paragraph.start + match.start(), is_double, kind)
        for pattern, is_double in ((DOUBLE_MARK, True), (SINGLE_MARK, False))
        for match in pattern.finditer(text)
        if (kind := _classify_mark(text, match.start(), is_double))
    )


def _classify_mark(text: str, offset: int, is_double: bool) -> MarkKind | None:
    """Return the kind of the mark at `offset`, or None for an apostrophe."""
    mark = text[offset]
    before = text[max(0, offset - 4) : offset].rstrip("_*")[-1:] or " "
    following_text = text[offset + 1 : offset + 12].lstrip("_*")
    after = following_text[:1] or " "
    if not is_double:
        if before.isalnum():
            return None if after.isalnum() else MarkKind.APOSTROPHE_OR_CLOSING
        if after.isalnum() and mark == "’":
            return None
        if ELISION.match(following_text):
            return MarkKind.APOSTROPHE_OR_OPENING
    if mark in "“„«‘" and not after.isspace():
        return MarkKind.OPENING
    if mark in "”»’" and not before.isspace():
        return MarkKind.CLOSING
    if before.isspace() or before in "([":
        return MarkKind.AMBIGUOUS if after.isspace() else MarkKind.OPENING
    if after.isspace() or before.isalnum():
        return MarkKind.CLOSING
    is_ambiguous = before in DASHES or after.isalnum() or after in "\"'"
    return MarkKind.AMBIGUOUS if is_ambiguous else MarkKind.CLOSING


def _is_closed_later(
    book: Book, marks: list[list[QuotationMark]], first_index: int, is_double: bool
) -> bool:
    """Return whether the next mark of this style, from paragraph `first_index` on, is closing."""
    for index in range(first_index, min(first_index + MAX_UNMARKED_PARAGRAPHS, len(marks))):
        if book.paragraphs[index].is_heading:
            break
        for mark in marks[index]:
            if mark.is_double == is_double and mark.kind is not MarkKind.APOSTROPHE_OR_CLOSING:
                return mark.kind is MarkKind.CLOSING
    return False


def _pair_marks(
    text: str, paragraph: Paragraph, marks: list[QuotationMark], prefers_double: bool
) -> tuple[list[tuple[int, int]], QuotationMark | None]:
    """Return the quotation spans of `paragraph`, and the last opening mark if it is unclosed."""
    spans: list[tuple[int, int]] = []
    cursor = paragraph.start
    for index, mark in enumerate(marks):
        if mark.offset < cursor or mark.kind is MarkKind.APOSTROPHE_OR_CLOSING:
            continue
        if mark.kind is MarkKind.CLOSING:
            lacks_opening = not spans and text[mark.offset - 1] in CLAUSE_PUNCTUATION
            if lacks_opening and mark.is_double == prefers_double:
                spans.append((paragraph.start, cursor := mark.offset + 1))
            continue
        lookahead = marks[index + 1 : index + MAX_LOOKAHEAD_MARKS]
        later = [other for other in lookahead if other.is_double == mark.is_double]
        closing = _find_double_end(later) if mark.is_double else _find_single_end(text, mark, later)
        if closing is not None:
            spans.append((mark.offset, cursor := closing + 1))
        elif mark.kind is MarkKind.OPENING and (
            mark.is_double or (not prefers_double and _starts_clause(text, paragraph, mark))
        ):  # any other unpaired single mark is an elision
            return [*spans, (mark.offset, paragraph.end)], mark
    return spans, None


def _starts_clause(text: str, paragraph: Paragraph, mark: QuotationMark) -> bool:
    before = text[max(0, mark.offset - 4) : mark.offset].rstrip()[-1:]
    return mark.offset == paragraph.start or before in CLAUSE_PUNCTUATION + DASHES


def _find_double_end(later_marks: Sequence[QuotationMark]) -> int | None:
    depth = 1
    for mark in later_marks:
        depth += 1 if mark.kind is MarkKind.OPENING else -1
        if depth == 0:
            return mark.offset
    # The marks are unbalanced: treat the inner opening mark as a typo.
    return next((mark.offset for mark in later_marks if mark.kind is not MarkKind.OPENING), None)


def _find_single_end(
    text: str, opening: QuotationMark, later_marks: Sequence[QuotationMark]
) -> int | None:
    """Return the offset of the first certain closing mark, or else of a possible apostrophe."""
    fallback = None
    for mark in later_marks:
        if mark.kind in (MarkKind.CLOSING, MarkKind.AMBIGUOUS):
            return mark.offset
        if opening.kind is MarkKind.APOSTROPHE_OR_OPENING and mark.kind is MarkKind.OPENING:
            return None
        if mark.kind is MarkKind.APOSTROPHE_OR_CLOSING:
            is_elision = text.endswith(("in", " an", " o", " th"), 0, mark.offset)
            fallback = fallback or (None if is_elision else mark.offset)
        elif fallback and mark.kind is MarkKind.OPENING:
            break
    return None if opening.kind is MarkKind.APOSTROPHE_OR_OPENING else fallback
