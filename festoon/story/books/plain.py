"""Detection of paragraphs in plain text, hard-wrapped or not."""

import re
from collections.abc import Iterator
from itertools import pairwise

from festoon.story.books.apparatus import PAGE_NUMBER
from festoon.story.books.book import Book
from festoon.story.books.draft import Block, Draft, Separation, ends_sentence, is_title_case
from festoon.story.books.line_breaks import SPEAKER_LABEL
from festoon.story.books.numbering import parse_heading_number
from festoon.story.books.structure import build_book

type Lines = list[re.Match[str]]
"""Consecutive non-blank lines, each without its indentation."""

LINE = re.compile(r"\S(?:.*\S)?")
MAX_MEAN_PARAGRAPH_LINES = 25
MAX_HEADING_LINES = 4
MAX_VERSE_LINE_LENGTH = 60


def parse_plain_text(text: str) -> Book:
    """Find the paragraphs of `text`, which becomes `Book.text` unchanged."""
    groups = _split_at_blank_lines(text)
    is_wrapped = _is_hard_wrapped(groups)
    lacks_blank_lines = sum(map(len, groups)) > MAX_MEAN_PARAGRAPH_LINES * len(groups)
    blocks: list[Block] = []
    for group in groups:
        for start, end in _split_paragraphs(group, is_wrapped, lacks_blank_lines):
            separation = _measure_separation(text, blocks[-1].end if blocks else 0, start)
            blocks.append(Block(text[start:end], start, separation=separation))
    return build_book(Draft(text, blocks))


def _split_paragraphs(
    group: Lines, is_wrapped: bool, lacks_blank_lines: bool
) -> Iterator[tuple[int, int]]:
    width = sorted(len(line[0]) for line in group)[len(group) * 9 // 10]
    is_play = sum(":" in line[0] and bool(SPEAKER_LABEL.match(line[0])) for line in group) > 1
    start = group[0].start()
    for line, following in pairwise(group):
        if (
            (is_play and _starts_speech(line, following))
            or _is_beside_label(group, line, following, width)
            or (not is_wrapped and not _is_verse_break(line[0], following[0]))
            or (is_wrapped and lacks_blank_lines and _ends_paragraph(line, following, width))
        ):
            yield start, line.end()
            start = following.start()
    yield start, group[-1].end()


def _split_at_blank_lines(text: str) -> list[Lines]:
    groups: list[Lines] = []
    for line in LINE.finditer(text):
        if not groups or text.count("\n", groups[-1][-1].end(), line.start()) > 1:
            groups.append([])
        groups[-1].append(line)
    return groups


def _measure_separation(text: str, previous_end: int, start: int) -> Separation:
    blank_count = text.count("\n", previous_end, start) - 1 if previous_end else 2
    return Separation(min(max(blank_count, 0), 2))


def _is_hard_wrapped(groups: list[Lines]) -> bool:
    """Return whether lines break inside sentences, as opposed to one paragraph per line."""
    inner_lines = [line[0] for group in groups for line in group[:-1]]
    wrapped_length = sum(len(line) for line in inner_lines if not ends_sentence(line))
    return wrapped_length >= 0.4 * sum(map(len, inner_lines))


def _starts_speech(line: re.Match[str], following: re.Match[str]) -> bool:
    label = SPEAKER_LABEL.match(following[0])
    return bool(label and (label[0].isupper() or ends_sentence(line[0])))


def _is_beside_label(
    group: Lines, line: re.Match[str], following: re.Match[str], width: int
) -> bool:
    """Return whether one line is a page number, or a chapter label with no blank line after it."""
    if PAGE_NUMBER.fullmatch(line[0]) or PAGE_NUMBER.fullmatch(following[0]):
        return True
    if line is not group[0] or not _is_chapter_label(line[0]) or following[0].isupper():
        return False
    is_text = len(group) > MAX_HEADING_LINES or group[-1][0][-1] in '."”'
    return is_text and not is_title_case(following[0]) and len(line[0]) < 0.8 * max(width, 60)


def _is_chapter_label(line: str) -> bool:
    number = parse_heading_number(line)
    return bool(number and number.is_certain and (number.label or not number.title))


def _is_verse_break(line: str, following: str) -> bool:
    is_short = max(len(line), len(following)) <= MAX_VERSE_LINE_LENGTH
    return line[-1] == "-" or (is_short and not ends_sentence(line) and not is_title_case(line))


def _ends_paragraph(line: re.Match[str], following: re.Match[str], width: int) -> bool:
    """Return whether `line` is short or `following` is indented, in text without blank lines."""
    is_short = len(line[0]) + len(following[0].split()[0]) < 0.9 * width
    is_indented = following.start() - line.end() > 2
    if ends_sentence(line[0]) and (is_short or is_indented):
        return True
    return is_short and (_is_chapter_label(line[0]) or _is_chapter_label(following[0]))
