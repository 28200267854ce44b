"""Reconstruction of paragraphs, headings and notes from the positioned lines of pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, takewhile
from statistics import median, mode
from typing import NamedTuple

from festoon.story.books import inline
from festoon.story.books.apparatus import PAGE_NUMBER
from festoon.story.books.draft import Block, Reason, Separation, ends_sentence, is_title_case
from festoon.story.books.headings import MAX_HEADING_LENGTH
from festoon.story.books.line_breaks import SPEAKER_LABEL
from festoon.story.books.numbering import parse_heading_number

MARGIN_SHARE = 0.15
"""The part of a page's height, at the top and at the bottom, that may hold running heads."""
EDGE_SHARE = 0.055
SMALL_TYPE, LARGE_TYPE, MAX_RUNNING_HEAD_TYPE = 0.92, 1.12, 1.4
"""Relative to the size of the body text."""
PARAGRAPH_GAP = 1.2
"""In units of the line spacing."""
MAX_PICTURE_BOOK_LINES = 7
"""On the median page. Such a book sets its story in any size, and in the margins too."""
MAX_PICTURE_BOOK_SMALL_POINTS = 10.5
MAX_SEPARATE_MARKS = 50
FOLIO = re.compile(r"\d{1,4}(?: ?/ ?\d{1,4})?|[ivx]{1,6}")
NOTE_START = re.compile(r"\x03|\[?\d{1,3}\b|[*†‡]")


@dataclass(slots=True, eq=False)
class TextLine:
    """A line in the notation of `inline`. Lengths are in points, from the bottom left corner."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    is_bold: bool
    reason: Reason | None = None

    @property
    def plain_text(self) -> str:
        return self.text.translate(inline.CONTROL_CHARACTERS)


class TextPage(NamedTuple):
    width: float
    height: float
    lines: list[TextLine]
    images: list[tuple[float, float, float, float]]
    """Each image's left, bottom, right and top."""


class _Layout:
    """The measurements of the body text."""

    def __init__(self, pages: list[TextPage]) -> None:
        self.pages = pages
        text_pages = [page for page in pages if page.lines]
        self.is_picture_book = median(len(p.lines) for p in text_pages) <= MAX_PICTURE_BOOK_LINES
        sizes = defaultdict[float, float](float)
        for page in text_pages:  # with equal weights, or a copyright page could prevail
            page_length = sum(len(line.text) for line in page.lines) or 1
            for line in page.lines:
                sizes[line.size] += len(line.text) / page_length
        self.size = max(sizes, key=sizes.__getitem__) or 1.0
        steps, self.right_edges = [], defaultdict[tuple[int, bool], float](float)
        for index, page in enumerate(pages):
            for line, following in pairwise(page.lines):
                if line.size == following.size == self.size and line.baseline > following.baseline:
                    if not ends_sentence(line.plain_text):
                        steps.append(round(line.baseline - following.baseline))
                    if following.plain_text[:1].islower() and len(line.text) > 25:
                        column = self._identify_column(index, line)
                        self.right_edges[column] = max(self.right_edges[column], line.right)
        self.first_line_lefts = _find_first_line_lefts(pages, self.size)
        self.spacing = min(mode(steps) / self.size, 2.6) if steps else 1.25

    def _identify_column(self, page_index: int, line: TextLine) -> tuple[int, bool]:
        return page_index % 2, line.left > 0.45 * self.pages[page_index].width

    def fits_next_word(self, page_index: int, line: TextLine, following: TextLine) -> bool:
        """Return whether the first word of `following` would have fitted at the end of `line`."""
        edge = self.right_edges[self._identify_column(page_index, line)]
        edge = edge or self.pages[page_index].width - line.left
        word_length = len(following.plain_text.partition(" ")[0])
        return edge - line.right > 0.62 * line.size * (word_length + 2)

    def is_small(self, line: TextLine) -> bool:
        is_story_size = self.is_picture_book and line.size > MAX_PICTURE_BOOK_SMALL_POINTS
        return line.size < SMALL_TYPE * self.size and not is_story_size

    def has_gap(self, line: TextLine, following: TextLine) -> bool:
        step = abs(line.baseline - following.baseline)
        return step > PARAGRAPH_GAP * self.spacing * max(line.size, following.size)


def _find_first_line_lefts(pages: list[TextPage], size: float) -> set[int]:
    """Return the positions at which indented paragraphs start, on either side of a spread."""
    lefts = Counter(
        round(line.left)
        for page in pages
        for line, following in pairwise(page.lines)
        if 0.5 * size < line.left - following.left < 5 * size
        and following.plain_text[:1].islower()
        and not line.plain_text[:1].islower()
    )
    return {left for left, count in lefts.items() if count > max(1, lefts.total() / 10)}


def build_blocks(pages: list[TextPage]) -> Iterator[Block]:
    """Yield the blocks of `pages`. What is left out follows the paragraph that it interrupts."""
    layout = _Layout(pages)
    _mark_running_heads(layout)
    lines: list[TextLine] = []
    omitted: list[Block] = []
    previous_index, is_verse = 0, False
    for index, page in enumerate(pages):
        _mark_small_type(page, layout, follows_note=_ends_in_open_note(pages[index - 1]))
        if page.images and not page.lines:
            omitted.append(Block(f"page {index + 1} has no text", reason=Reason.IMAGE))
        for line in _order_lines(page, layout):
            if line.reason:
                omitted.append(Block(line.plain_text, reason=line.reason))
                continue
            is_short = bool(lines) and layout.fits_next_word(previous_index, lines[-1], line)
            starts_column = bool(lines) and (
                index != previous_index or line.baseline > lines[-1].baseline
            )
            if not lines or _starts_block(lines, line, layout, is_short, starts_column, is_verse):
                yield from _build_block(lines, layout)
                yield from omitted
                lines, omitted, is_short, is_verse = [], [], False, False
            lines.append(line)
            previous_index, is_verse = index, is_verse or is_short
    yield from _build_block(lines, layout)
    yield from omitted


def _starts_block(
    lines: list[TextLine],
    line: TextLine,
    layout: _Layout,
    is_short: bool,
    starts_column: bool,
    is_verse: bool,
) -> bool:
    """`starts_column` is whether `line` starts a page or a column; `is_verse` describes `lines`."""
    previous = lines[-1]
    has_ended, is_lowercase = ends_sentence(previous.plain_text), line.plain_text[:1].islower()
    is_resized = abs(line.size - previous.size) > 0.08 * previous.size
    if is_resized or (line.is_bold != previous.is_bold and (is_short or has_ended)):
        return has_ended or not is_lowercase
    if layout.is_picture_book and (starts_column or (has_ended and line.text[0] in '"“‘')):
        return has_ended or not is_lowercase
    if (label := SPEAKER_LABEL.match(line.plain_text)) and (is_short or label[0].isupper()):
        return True
    is_first_line = round(line.left) in layout.first_line_lefts
    if is_first_line and not is_verse and has_ended:
        return not is_lowercase or is_short
    if starts_column:
        is_indented = layout.size < line.left - previous.left < 5 * layout.size
        return not is_lowercase and (is_short or (has_ended and is_indented))
    if layout.has_gap(previous, line):
        return True
    if previous.size > LARGE_TYPE * layout.size:
        return False
    indent = (line.left - previous.left) / line.size
    if is_verse:
        return has_ended and (abs(indent) > 2.5 or (is_first_line and abs(indent) > 0.3))
    is_reply = (
        abs(indent) < 0.1 and len(lines) == 1 and {previous.text[0], line.text[0]} <= {*'"“‘'}
    )
    return has_ended and not is_lowercase and (is_short or indent > 0.6 or is_reply)


def _build_block(lines: list[TextLine], layout: _Layout) -> Iterator[Block]:
    joined = "\n".join(line.text for line in lines).replace("\x02\n\x01", "\n")
    text, marks = inline.format_inline(joined.replace("\x02-\n\x01", "-\n"))
    if text := text.strip():
        number = parse_heading_number(text)
        is_large, is_bold = lines[0].size > LARGE_TYPE * layout.size, lines[0].is_bold
        is_exclaimed = text.rstrip("_").endswith((*'!,;"”…',)) or text[0].islower()
        is_title = not is_exclaimed and not Block(text).is_prose and len(text) < MAX_HEADING_LENGTH
        if layout.is_picture_book:  # large type is more often a noise
            is_title = is_title and (is_bold or is_title_case(text))
            is_title = is_title and not (text.isupper() and text.isalpha())
        is_heading = (is_large or is_bold) and (is_title or bool(number and number.is_certain))
        separation = Separation.DISPLAYED if is_large or is_bold else Separation.BLANK_LINE
        is_label = not is_large and not number  # bold type alone may mark a speaker
        yield Block(text, is_heading=is_heading and not is_label, separation=separation)
    yield from (Block(mark, reason=Reason.NOTE_MARK) for mark in marks)


def _order_lines(page: TextPage, layout: _Layout) -> list[TextLine]:
    """Return the lines in reading order. Drop capitals and note marks may be drawn separately."""
    lines, middle = page.lines, page.width / 2
    for line in [line for line in lines if len(line.text) <= 3 and not line.reason][
        :MAX_SEPARATE_MARKS
    ]:
        beside = [t for t in lines if -2 < t.baseline - line.baseline < 0.8 * line.size]
        beside = [t for t in beside if 1.5 * t.size < line.size and t.left > line.left]
        if beside and inline.INITIAL.fullmatch(line.plain_text):
            first = max(beside, key=lambda t: t.baseline)
            first.text, first.left = inline.join_initial(line.plain_text, first.text), line.left
            lines = [t for t in lines if t is not line]
        elif inline.NOTE_MARK.fullmatch(line.text) and any(
            0 < line.baseline - t.baseline < 0.6 * t.size and line.size < 0.9 * t.size
            for t in lines
        ):
            line.reason = Reason.NOTE_MARK
    body = [line for line in lines if not line.reason]
    is_spread = page.width > page.height and not any(t.left < middle < t.right for t in body)
    if layout.is_picture_book and is_spread:
        return sorted(lines, key=lambda line: (line.left > middle, -round(line.baseline)))
    has_columns = any(
        min(a.right, b.right) < max(a.left, b.left) and b.baseline > a.baseline - a.size
        for a, b in pairwise(body)
    ) or any(b.baseline > a.baseline and b.left > a.left + 8 * a.size for a, b in pairwise(body))
    return lines if has_columns else sorted(lines, key=lambda line: -round(line.baseline))


def _list_margin_lines(page: TextPage, layout: _Layout) -> Iterator[TextLine]:
    """Yield the outermost rows of `page`, if they are in a margin and apart from the text."""
    ordered = sorted(page.lines, key=lambda line: line.baseline)
    for lines in (ordered, ordered[::-1]) if ordered else ():
        row = list(takewhile(lambda line: abs(line.baseline - lines[0].baseline) < 2, lines))  # noqa: B023
        inner = lines[len(row) : len(row) + 1]
        is_apart = not inner or abs(row[0].size - layout.size) > 0.08 * layout.size
        is_apart = is_apart or layout.has_gap(row[0], inner[0])
        is_outer = not MARGIN_SHARE < row[0].baseline / page.height < 1 - MARGIN_SHARE
        if is_apart and is_outer and row[0].size <= MAX_RUNNING_HEAD_TYPE * layout.size:
            yield from row


def _mark_running_heads(layout: _Layout) -> None:
    """Mark margin lines that recur, or count with the pages, and others at their height."""
    candidates = [
        (index, page, line)
        for index, page in enumerate(layout.pages)
        for line in dict.fromkeys(_list_margin_lines(page, layout))
    ]
    keys = {line: _list_recurrence_keys(index, line) for index, _, line in candidates}
    counts = Counter(key for line_keys in keys.values() for key in line_keys)
    texts = Counter(line.plain_text for line in keys)
    for index, page, line in candidates:
        text, height = line.plain_text, line.baseline / page.height
        is_small, is_label = layout.is_small(line), not ends_sentence(text)
        is_repeated = any(counts[key] > 1 for key in keys[line])
        if layout.is_picture_book:  # a refrain recurs, and "2 frogs" counts with the pages
            is_label &= len(page.lines) > 1 and texts[text] > 0.7 * len(layout.pages)
        is_at_edge = is_small and not EDGE_SHARE < height < 1 - EDGE_SHARE
        if PAGE_NUMBER.fullmatch(text) or FOLIO.fullmatch(text):
            is_folio = is_repeated or height < 0.5
            if layout.is_picture_book:
                is_folio = height < 0.5 and (is_repeated or text == str(index + 1))
            is_folio |= is_small or not text.isalnum()
            line.reason = Reason.PAGE_NUMBER if is_folio else None
        elif is_at_edge or (is_repeated and (is_small or is_label)):
            line.reason = Reason.RUNNING_HEAD
    rows = Counter((round(line.baseline), line.size) for *_, line in candidates if line.reason)
    for line in (line for line in keys if layout.is_small(line) or not layout.is_picture_book):
        if rows[round(line.baseline), line.size] > max(1, len(layout.pages) / 3):
            line.reason = line.reason or Reason.RUNNING_HEAD


def _list_recurrence_keys(page_index: int, line: TextLine) -> set[tuple[object, ...]]:
    """Return the line's text, and the difference between each outer number and the page's."""
    text, row = line.plain_text, round(line.baseline / 4)
    number = parse_heading_number(text)
    if number and number.is_certain and (number.label or number.has_punctuation):
        return {(row, text)}  # short chapters count with the pages too
    folios = re.findall(r"^\d{1,4}\b|\b\d{1,4}$", text)
    return {(row, text), *((row, int(folio) - page_index) for folio in folios)}


def _ends_in_open_note(page: TextPage) -> bool:
    notes = [line for line in page.lines if line.reason is Reason.NOTE]
    return bool(notes) and not ends_sentence(notes[-1].plain_text)


def _mark_small_type(page: TextPage, layout: _Layout, follows_note: bool) -> None:
    """Mark small lines as footnotes at the foot of the text, and as captions below an image."""
    lines = sorted((line for line in page.lines if not line.reason), key=lambda t: -t.baseline)
    bottom_lines = list(takewhile(layout.is_small, reversed(lines)))
    is_note = follows_note
    for line in reversed(bottom_lines) if len(bottom_lines) < len(lines) else ():
        if is_note := is_note or bool(NOTE_START.match(line.text)):
            line.reason = Reason.NOTE
    for _, bottom, _, _ in page.images:
        for line in (line for line in lines if line.baseline < bottom):
            if not layout.is_small(line) or bottom - line.baseline > 3.5 * line.size:
                break
            line.reason, bottom = line.reason or Reason.CAPTION, line.baseline + line.size
