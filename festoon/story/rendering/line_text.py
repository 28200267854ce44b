"""Conversion of a script line's text to utterances, with the author's emphasis."""

import re
from collections import Counter
from itertools import groupby

from festoon.story.books.draft import collapse_whitespace
from festoon.story.books.numbering import parse_heading_number
from festoon.story.script.model import NARRATOR, Line
from festoon_core.errors import FestoonError
from frontend.language import Language
from frontend.text.document import read_sentences
from frontend.utterance import Utterance

MAX_EMPHATIC_WORDS = 8
"""A longer italic span marks a letter or a thought, and not emphasis."""
UNCOMMON_CHARACTER_PATTERN = re.compile(r"[^\0-\x7f‘’“”—–…]")


def parse_line(line: Line, language: Language) -> list[Utterance]:
    """Return the sentences of `line`. Text that resembles an SSML tag is read literally."""
    text = re.sub(r"<(?=[/?A-Za-z])", " ", collapse_whitespace(line.text))
    if line.heading:
        text = text.replace("_", " ")
    try:
        read_text = _read_heading if line.heading else read_sentences
        sentences = list(read_text(text, language=language))
    except FestoonError as error:
        if re.search("[A-Za-z]", text):
            raise FestoonError(f"line {text[:40]!r}: {error}") from error
        return []  # no Latin letters; `find_omissions` reports the line
    for sentence in sentences:
        if not line.heading and not text.isupper():
            _emphasize_uppercase_words(sentence)
        _remove_long_emphasis(sentence)
        if line.speaker != NARRATOR:
            for word in sentence.words:
                word.quoted = True
    return sentences


def _read_heading(text: str, language: Language) -> list[Utterance]:
    """Read a heading's number as a sentence of its own: "V The Hill" is "Five. The Hill"."""
    number = parse_heading_number(text)
    if not number or not number.is_certain or not text[number.start : number.end].isalnum():
        return list(read_sentences(text, language=language))
    numeral = number.value if number.is_roman else text[number.start : number.end]
    sentences = list(read_sentences(f"{text[: number.start]}{numeral}.".title(), language=language))
    last = sentences[-1]
    for word in last.words:
        if last.offset + word.end > number.start:
            word.end = number.end - last.offset
    if not re.search("[A-Za-z0-9]", number.title):
        return sentences
    title = number.title.rjust(text.rindex(number.title) + len(number.title))
    return [*sentences, *read_sentences(title, language=language)]


def find_omissions(line: Line, language: Language) -> list[str]:
    """Return the substrings of `line` that cannot be spoken, such as emoji and non-Latin words."""
    if not UNCOMMON_CHARACTER_PATTERN.search(line.text):
        return []
    sentences = parse_line(line, language)
    if not sentences and re.search(r"[^\W_]|[\U00010000-\U0010ffff]", line.text):
        return [collapse_whitespace(line.text)]
    return [omission.text for sentence in sentences for omission in sentence.omissions]


def _emphasize_uppercase_words(sentence: Utterance) -> None:
    """Give each uppercase run an emphasis span; older plain texts write italics that way."""
    span = max(word.span for word in sentence.words)
    runs = groupby(sentence.words, lambda word: word.text.isupper() and not word.spelled)
    for words in (list(run) for is_uppercase, run in runs if is_uppercase):
        if any(len(word.text) > 1 and "'" not in word.text[:2] for word in words):
            span += 1
            for word in words[words[0].text == "I" :]:
                word.span = word.span or span


def _remove_long_emphasis(sentence: Utterance) -> None:
    span_lengths = Counter(word.span for word in sentence.words)
    for word in sentence.words:
        if span_lengths[word.span] > MAX_EMPHATIC_WORDS:
            word.span = 0
