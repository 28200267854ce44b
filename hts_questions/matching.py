"""Binary questions on a batch of labels, with exactly the glob semantics of hts_engine.

A pattern is split into segments at each `*`, and one search finds every segment in every label.
Most patterns have one segment and match wherever it occurs; the rest must match in order.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from hts_questions import search
from hts_questions.question import Question
from hts_questions.search import SENTINEL, Indices

LABEL_BATCH_SIZE = 256  # keeps the working arrays in the CPU cache


def answer(questions: Sequence[Question], contexts: Sequence[str]) -> NDArray[np.bool_]:
    """Answer binary questions as hts_engine does. To reuse `questions`, compile a `Matcher`.

    Args:
        questions: The questions; each pattern must match a whole label.
        contexts: Full-context label strings, of any language.

    Returns:
        (labels, questions): whether each question is true of each label.
    """
    return Matcher(questions).answer(contexts)


def split_pattern(pattern: str) -> list[bytes]:
    """Return the segments that a SENTINEL-delimited label must contain, in order, to match."""
    segments = (SENTINEL + search.encode_text(pattern) + SENTINEL).split(b"*")
    return [segment for segment in segments if segment not in (b"", SENTINEL)]


class Matcher:
    """Binary `questions`, compiled once for any number of batches."""

    def __init__(self, questions: Sequence[Question]) -> None:
        self._question_count = len(questions)
        columns_by_pattern: dict[str, list[int]] = {}
        for column, question in enumerate(questions):
            for pattern in question.patterns:
                columns_by_pattern.setdefault(pattern, []).append(column)

        self._true_columns: list[int] = []
        columns_by_segment: dict[bytes, list[int]] = {}
        chains, chain_columns = [], []
        for pattern, columns in columns_by_pattern.items():
            segments = split_pattern(pattern)
            for segment in segments:
                columns_by_segment.setdefault(segment, [])
            if not segments:
                self._true_columns += columns
            elif len(segments) == 1:
                columns_by_segment[segments[0]] += columns
            else:
                chains.append(segments)
                chain_columns.append(columns)

        self._trie = search.StringTrie(list(columns_by_segment))
        self._segment_columns = _RaggedArray(columns_by_segment.values())
        self._chain_columns = _RaggedArray(chain_columns)
        self._chains = _ChainMatcher(chains, list(columns_by_segment)) if chains else None

    def answer(self, contexts: Sequence[str]) -> NDArray[np.bool_]:
        """Return (labels, questions): whether each question is true of each of `contexts`."""
        answers = np.zeros((len(contexts), self._question_count), bool)
        answers[:, self._true_columns] = True
        for start in range(0, len(contexts), LABEL_BATCH_SIZE):
            rows = slice(start, start + LABEL_BATCH_SIZE)
            occurrences = self._trie.find_occurrences(search.join_contexts(contexts[rows]))
            segments, labels, _ = occurrences
            _set_true(answers[rows], labels, segments, self._segment_columns)
            if self._chains and len(labels):
                labels, chains = self._chains.find_matches(occurrences)
                _set_true(answers[rows], labels, chains, self._chain_columns)
        return answers


class _RaggedArray:
    """Integer rows of unequal lengths, with vectorized lookup."""

    def __init__(self, rows: Iterable[list[int]]) -> None:
        rows = list(rows)
        self.lengths = np.array([len(row) for row in rows], np.intp)
        self.offsets = np.cumsum(self.lengths) - self.lengths
        self.items = np.array([item for row in rows for item in row], np.intp)

    def gather_rows(self, rows: Indices, tags: Indices) -> tuple[Indices, Indices]:
        """Return the concatenated items of `rows`, and for each item its row's entry in `tags`."""
        lengths = self.lengths.take(rows)
        indices = np.repeat(self.offsets.take(rows) - (np.cumsum(lengths) - lengths), lengths)
        indices += np.arange(len(indices))
        return self.items.take(indices), np.repeat(tags, lengths)


def _set_true(answers: NDArray, labels: Indices, keys: Indices, table: _RaggedArray) -> None:
    """Set `answers[label, column]` for each label and each column that `table` has for its key."""
    columns, row_offsets = table.gather_rows(keys, labels * answers.shape[1])
    answers.reshape(-1)[row_offsets + columns] = True


class _ChainMatcher:
    """Multi-segment patterns. Greedily taking each segment's first occurrence loses no match."""

    def __init__(self, chains: list[list[bytes]], segments: list[bytes]) -> None:
        indices = {segment: index for index, segment in enumerate(segments)}
        chains_by_head: list[list[int]] = [[] for _ in segments]
        for index, chain in enumerate(chains):
            chains_by_head[indices[chain[0]]].append(index)
        self._chains_by_head = _RaggedArray(chains_by_head)
        self._segments = _RaggedArray([indices[segment] for segment in chain] for chain in chains)
        self._segment_lengths = np.array([len(segment) for segment in segments])

    def find_matches(self, occurrences: search.Occurrences) -> tuple[Indices, Indices]:
        """Return the label index and the chain index of each match."""
        segments, labels, offsets = occurrences
        label_count, stride = labels.max() + 1, offsets.max() + self._segment_lengths.max() + 1
        keys = np.sort((segments * label_count + labels) * stride + offsets)
        pairs = keys // stride
        segments, labels = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], label_count)
        keys = np.append(keys, np.iinfo(np.intp).max)

        chains, labels = self._chains_by_head.gather_rows(segments, labels)
        offsets = np.zeros_like(chains)
        matches = [(labels[:0], chains[:0])]
        depth = 0
        while len(chains):
            segments = self._segments.items[self._segments.offsets[chains] + depth]
            bases = (segments * label_count + labels) * stride
            starts = keys[np.searchsorted(keys, bases + offsets)] - bases
            depth += 1
            is_found, is_last = starts < stride, self._segments.lengths[chains] == depth
            matches.append((labels[is_found & is_last], chains[is_found & is_last]))
            is_active = is_found & ~is_last
            chains, labels = chains[is_active], labels[is_active]
            offsets = starts[is_active] + self._segment_lengths[segments[is_active]]
        matched_labels, matched_chains = zip(*matches, strict=True)
        return np.concatenate(matched_labels), np.concatenate(matched_chains)
