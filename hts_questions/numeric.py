"""Numeric questions on a batch of labels.

Each run of digits in the labels is collapsed to one "0". A question such as `*/A:(\\d+)_*` is then
a search for the string "/A:0_", and its answer is the original number at the first occurrence.
"""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from festoon_core.errors import FestoonError
from hts_questions.matching import LABEL_BATCH_SIZE, split_pattern
from hts_questions.question import CAPTURE_DEFAULTS, INTEGER_CAPTURE, NumericQuestion
from hts_questions.search import SENTINEL, StringTrie, join_contexts

_ZERO = ord("0")
_MAX_DIGITS = 38  # of a float32


class NumericMatcher:
    """Numeric `questions`, whose patterns must match a whole label, compiled once."""

    def __init__(self, questions: Sequence[NumericQuestion]) -> None:
        self._defaults = np.array([CAPTURE_DEFAULTS[question.capture] for question in questions])
        self._regex_questions: list[tuple[int, str, re.Pattern[str]]] = []
        strings: dict[bytes, int] = {}
        columns, string_indices = [], []
        for column, question in enumerate(questions):
            if string := _build_search_string(question):
                columns.append(column)
                string_indices.append(strings.setdefault(string, len(strings)))
            else:
                self._regex_questions.append((column, question.name, _compile_regex(question)))
        self._columns = np.array(columns, np.intp)
        self._string_indices = np.array(string_indices, np.intp)
        self._trie = StringTrie(list(strings))
        self._number_offsets = np.array([string.index(b"0") for string in strings], np.intp)

    def answer(self, contexts: Sequence[str]) -> NDArray[np.float32]:
        """Return (labels, questions): the number that each question captures from each label."""
        numbers = np.full((len(contexts), len(self._defaults)), self._defaults, np.float32)
        for start in range(0, len(contexts), LABEL_BATCH_SIZE):
            rows = slice(start, start + LABEL_BATCH_SIZE)
            captured = self._capture_numbers(contexts[rows])
            numbers[rows, self._columns] = captured[:, self._string_indices]
        for column, name, regex in self._regex_questions:
            for row, context in enumerate(contexts):
                if match := regex.search(context):
                    try:
                        numbers[row, column] = float(match[1])
                    except ValueError:
                        message = f"question {name} captured {match[1]!r}; expected a number"
                        raise FestoonError(message) from None
        return numbers

    def _capture_numbers(self, contexts: Sequence[str]) -> NDArray[np.float64]:
        """Return (labels, strings): the number at each string's first occurrence, or -1."""
        text, values = _collapse_numbers(np.frombuffer(join_contexts(contexts), np.uint8))
        strings, labels, offsets = self._trie.find_occurrences(text.tobytes())
        positions = np.flatnonzero(text == SENTINEL[0]).take(labels) + offsets
        positions += self._number_offsets.take(strings)
        string_count = len(self._number_offsets)
        first_positions = np.full(len(contexts) * string_count, len(text) - 1)
        np.minimum.at(first_positions, labels * string_count + strings, positions)
        return values.take(first_positions).reshape(len(contexts), string_count)


def _compile_regex(question: NumericQuestion) -> re.Pattern[str]:
    pattern = question.pattern
    prefix, suffix = (
        re.escape(part).replace(r"\*", ".*").replace(r"\?", ".")
        for part in pattern.strip("*").split(question.capture)
    )
    start, end = "" if pattern[0] == "*" else r"\A", "" if pattern[-1] == "*" else r"\Z"
    return re.compile(f"{start}{prefix}{question.capture}{suffix}{end}", re.ASCII)


def _build_search_string(question: NumericQuestion) -> bytes | None:
    """Return the pattern with "0" for its capture; None if another part could match a digit."""
    if question.capture != INTEGER_CAPTURE or re.search(r"[0-9?]", question.pattern):
        return None
    segments = split_pattern(question.pattern.replace(INTEGER_CAPTURE, "0"))
    return segments[0] if len(segments) == 1 else None


def _collapse_numbers(text: NDArray[np.uint8]) -> tuple[NDArray[np.uint8], NDArray[np.float64]]:
    """Return `text` with "0" for each run of digits, and for each byte its number, or -1."""
    is_digit = text - np.uint8(_ZERO) < 10
    is_continuation = np.concatenate(([False], is_digit[1:] & is_digit[:-1]))
    starts = np.flatnonzero(is_digit & ~is_continuation)
    numbers = text.take(starts) - float(_ZERO)
    active = np.arange(len(starts))
    for offset in range(1, _MAX_DIGITS):
        active = active[is_continuation.take(starts.take(active) + offset)]
        if not len(active):
            break
        numbers[active] = 10 * numbers[active] + (text.take(starts.take(active) + offset) - _ZERO)
    collapsed = text.copy()
    collapsed[starts] = _ZERO
    collapsed = collapsed.compress(~is_continuation)
    values = np.full(len(collapsed), -1.0)
    values[np.flatnonzero(collapsed == _ZERO)] = numbers
    return collapsed, values
