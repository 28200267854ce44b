"""Emphasis spans marked with *asterisks* and _underscores_."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from frontend.text.patterns import compile_lazily
from frontend.utterance import Word

MAX_SPAN_CHARACTERS = 20_000

_MARK = compile_lazily(r"\*+|_+|\n[ \t\r]*+\n")
_REST_OF_WORD = compile_lazily(r"[a-z]{2,30}+(?![\w*])")
_STRESSED_SUFFIX = compile_lazily(r"(?<=[A-Za-z]{2})([*_])[a-z]{2,12}\1(?![\w*])")
_MAX_STRESSED_PREFIX_LENGTH = 4


class EmphasisSpan(NamedTuple):
    """The offsets of an opening mark and of its closing mark."""

    start: int
    inner_start: int
    inner_end: int
    end: int


def find_spans(text: str) -> list[EmphasisSpan]:
    """Return the possibly nested pairs of marks within each paragraph, sorted by start."""
    if "*" not in text and "_" not in text:
        return []
    spans: list[EmphasisSpan] = []
    unclosed: dict[str, list[tuple[int, int]]] = {"*": [], "_": []}
    for mark in _MARK().finditer(text):
        if mark[0][0] == "\n":
            unclosed = {"*": [], "_": []}
        elif len(mark[0]) <= 3:
            openers = unclosed[mark[0][0]]
            if openers and _closes_span(mark, openers[-1][1]):
                spans += _pair_marks(openers, *mark.span())
            elif _opens_span(mark):
                openers.append(mark.span())
    return sorted(span for span in spans if span.end - span.start <= MAX_SPAN_CHARACTERS)


def _pair_marks(openers: list[tuple[int, int]], start: int, end: int) -> Iterator[EmphasisSpan]:
    """Close the innermost `openers` with the marks at `start:end`; **a *b*** closes two."""
    while openers and start < end:
        first, last = openers.pop()
        size = min(last - first, end - start)
        yield EmphasisSpan(last - size, last, start, start + size)
        start += size
        if first < last - size:
            openers.append((first, last - size))


def _get_adjacent_characters(mark: re.Match[str]) -> tuple[str, str]:
    text, (start, end) = mark.string, mark.span()
    return text[start - 1 : start] or " ", text[end : end + 1] or " "


def _opens_span(mark: re.Match[str]) -> bool:
    before, after = _get_adjacent_characters(mark)
    if before.isalnum():
        return bool(_STRESSED_SUFFIX().match(mark.string, mark.start()))  # any_thing_
    if after == ".":
        return mark.string.startswith("..", mark.end())  # but not *.txt
    return not after.isspace() and after not in ",;:!?)/" and before not in ")/\\"


def _closes_span(mark: re.Match[str], inner_start: int) -> bool:
    before, after = _get_adjacent_characters(mark)
    if not after.isalnum():
        return not before.isspace()
    if before in ",.;:!?":
        return True
    is_prefix = mark.start() - inner_start <= _MAX_STRESSED_PREFIX_LENGTH  # _un_important
    return is_prefix and before.isalpha() and bool(_REST_OF_WORD().match(mark.string, mark.end()))


def find_words_between(words: Sequence[Word], start: int, end: int) -> Sequence[Word]:
    """Return the `words`, sorted by offset, that overlap `source[start:end]`."""
    first = bisect_right(words, start, key=lambda word: word.end)
    return words[first : bisect_right(words, end - 1, first, key=lambda word: word.start)]
