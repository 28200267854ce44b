"""Splitting of a collection into stories, each of which has its own characters."""

import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise

from festoon.story.books.book import Book, Paragraph
from festoon.story.dialogue.words import TITLES
from festoon_core.wordlists import parse_word_set

NAME = re.compile(r"[a-z,] +([A-Z][a-z]{2,})")
SPEAKER_NOUN = re.compile(r"\b(?:said|cried|asked|answered|replied) the ([a-z]+)")
CHAPTER = re.compile(r"\W*(?:chapter|stave|canto)\b|\W*(?:\d+|[IVXLC]+)\W*$", re.IGNORECASE)
STOP_WORDS = TITLES | parse_word_set("god heaven majesty other old little man woman young")
MIN_STORY_LENGTH = 600
"""In characters. A shorter section is joined to the next."""


def split_stories(book: Book, text: str) -> list[Book]:
    """Return the stories of a collection, which share its text, or `[book]` for a novel."""
    sections = _split_at_headings(book)
    chapter_count = sum(bool(CHAPTER.match(section.title)) for section in sections)
    if len(sections) < 2 or 2 * chapter_count >= len(sections):
        return [book]
    counts = [_count_names(text[s.paragraphs[0].start : s.paragraphs[-1].end]) for s in sections]
    # In a novel, the most frequent names of one chapter recur in the next.
    recurrences = [
        any(name in following for name, _ in current.most_common(3))
        for current, following in pairwise(counts)
        if current and following
    ]
    return sections if sum(recurrences) < 0.4 * len(recurrences) else [book]


def _split_at_headings(book: Book) -> list[Book]:
    groups: list[list[Paragraph]] = [[]]
    for paragraph in book.paragraphs:
        if paragraph.is_heading and sum(p.end - p.start for p in groups[-1]) > MIN_STORY_LENGTH:
            groups.append([])
        groups[-1].append(paragraph)
    return [_build_section(book, group) for group in groups]


def _build_section(book: Book, paragraphs: list[Paragraph]) -> Book:
    headings = [book.get_text(paragraph) for paragraph in paragraphs if paragraph.is_heading]
    title = " ".join(headings[-1].split()) if headings else book.title
    return replace(book, paragraphs=tuple(paragraphs), title=title)


def _count_names(text: str) -> Counter[str]:
    words = map(str.lower, NAME.findall(text) + SPEAKER_NOUN.findall(text))
    return Counter(word for word in words if word not in STOP_WORDS)
