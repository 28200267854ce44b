"""The questions that trees may ask, arranged so that labels with fewer fields still synthesize.

A label answers no to every question on a field that it lacks. That is wrong for "is this word
accented?", so such a question is preceded by a guard (see `QuestionAnswers`). It is right for "is
the emphasis A?", and always wrong for "is the emphasis 0?", so the latter is excluded.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hts_questions.matching import Matcher
from hts_questions.question import Question
from labels.features.declaration import Feature
from labels.layout import Layout

UNGUARDED = -1
LABEL_BATCH_SIZE = 5000


class QuestionAnswers(NamedTuple):
    bits: np.ndarray
    """uint8 (labels, bytes): the answers of each label, packed by `np.packbits`."""
    guards: np.ndarray
    """(questions,): the index of the question that tests for the field's presence, or `UNGUARDED`.

    A tree asks the guard before the first guarded question on a path. Labels that answer no go to
    a fallback subtree, which is grown from the same rows with stock questions only.
    """
    is_stock: np.ndarray
    """bool (questions,): whether plain and enriched labels give the same answer."""

    @property
    def row_count(self) -> int:
        return len(self.bits)

    def get_rows(self, rows: np.ndarray | slice) -> np.ndarray:
        """Return bool (rows, questions)."""
        return self._unpack_bits(self.bits[rows])

    def get_column(self, question: int, rows: np.ndarray) -> np.ndarray:
        """Return bool (rows,)."""
        return self.bits[rows, question // 8] & (128 >> int(question) % 8) > 0

    def reduce_rows(self, operation: np.ufunc) -> np.ndarray:
        """Return bool (questions,): the bitwise `operation` over all labels."""
        return self._unpack_bits(operation.reduce(self.bits))

    def clear_questions(self, questions: np.ndarray | list[int]) -> None:
        """Set every answer to `questions`, which are indices or a mask, to no."""
        is_kept = np.ones(len(self.guards), bool)
        is_kept[questions] = False
        self.bits[:] &= np.packbits(is_kept)

    def _unpack_bits(self, bits: np.ndarray) -> np.ndarray:
        return np.unpackbits(bits, axis=-1, count=len(self.guards)).view(bool)


class QuestionBank:
    """The usable subset of `questions`, followed by their guards."""

    def __init__(self, questions: Sequence[Question], layout: Layout) -> None:
        usable = [q for q in dict.fromkeys(questions) if not _matches_neutral_emphasis(q, layout)]
        features = [_get_extra_features(question, layout) for question in usable]
        guard_keys = [next((f.key for f in used if not _is_emphasis(f)), None) for used in features]
        keys = [key for key in dict.fromkeys(guard_keys) if key]
        guards = [Question(f"Has_Field_{key}", (f"*/{key}:*",), (key,), "guard") for key in keys]
        self.questions = (*usable, *guards)
        guard_indices = [len(usable) + keys.index(key) if key else UNGUARDED for key in guard_keys]
        self._guards = np.array(guard_indices + [UNGUARDED] * len(guards))
        self._is_stock = np.array([not used for used in features] + [False] * len(guards))
        self.emphasis_indices = [
            index for index, used in enumerate(features) if any(map(_is_emphasis, used))
        ]

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self.questions)

    def compute_answers(self, contexts: Sequence[str]) -> QuestionAnswers:
        bits = np.empty((len(contexts), (len(self.questions) + 7) // 8), np.uint8)
        for start in range(0, len(contexts), LABEL_BATCH_SIZE):
            rows = slice(start, start + LABEL_BATCH_SIZE)
            bits[rows] = np.packbits(self._matcher.answer(contexts[rows]), axis=1)
        return QuestionAnswers(bits, self._guards, self._is_stock)

    def find_question(self, pattern: str) -> int | None:
        """Return the index of the question whose only pattern is `pattern`."""
        return next((i for i, q in enumerate(self.questions) if q.patterns == (pattern,)), None)


def _get_extra_features(question: Question, layout: Layout) -> list[Feature]:
    return [feature for feature in layout.extra_features if feature.key in question.field_keys]


def _is_emphasis(feature: Feature) -> bool:
    return feature.kind in ("emphasis", "emphatic phone")


def _matches_neutral_emphasis(question: Question, layout: Layout) -> bool:
    """Return whether `question` matches a value of an emphasis field that is neither A nor B."""
    probes = [
        f"/{feature.key}:{value}/"
        for feature in filter(_is_emphasis, _get_extra_features(question, layout))
        for value in (*feature.values, "x")
        if not str(value).endswith(("A", "B"))
    ]
    return bool(probes) and bool(Matcher([question]).answer(probes).any())
