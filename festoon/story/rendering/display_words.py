"""Segmentation of a line's text into the timed words that subtitles and pages display."""

import re
from typing import NamedTuple

from festoon.story.books.draft import collapse_whitespace
from festoon.story.rendering.timeline import TimedLine

ITALIC_MARK_PATTERN = re.compile(r"(?<![^\W_])_+|_+(?![^\W_])")
ITALIC_SPAN_PATTERN = re.compile(r"(?<![^\W_])_[^_]+_")


class DisplayWord(NamedTuple):
    """A written word with its trailing punctuation and space. "$5" is one, but is spoken as two."""

    text: str
    start_seconds: float
    end_seconds: float
    is_italic: bool


def split_display_words(timed_line: TimedLine) -> list[list[DisplayWord]]:
    """Return the words of each sentence; together they are the line's text without italic marks."""
    text = collapse_whitespace(timed_line.line.text)
    italic_spans = [match.span() for match in ITALIC_SPAN_PATTERN.finditer(text)]
    sentences: list[list[DisplayWord]] = [[] for _ in timed_line.sentences]
    words = [
        (sentence, word)
        for sentence, timed_words in zip(sentences, timed_line.sentences, strict=True)
        for word in timed_words
    ]
    start_offset, start_seconds = 0, None
    for index, (sentence, word) in enumerate(words):
        start_seconds = word.start_seconds if start_seconds is None else start_seconds
        end_offset = len(text)
        if index + 1 < len(words):
            next_offset = words[index + 1][1].start_offset
            if next_offset < word.end_offset:
                continue
            end_offset = text.rfind(" ", word.end_offset, next_offset) + 1 or next_offset
        is_italic = any(start <= word.start_offset < end for start, end in italic_spans)
        word_text = ITALIC_MARK_PATTERN.sub("", text[start_offset:end_offset])
        sentence.append(DisplayWord(word_text, start_seconds, word.end_seconds, is_italic))
        start_offset, start_seconds = end_offset, None
    return [sentence for sentence in sentences if sentence]
