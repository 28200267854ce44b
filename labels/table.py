"""The labels of a batch of utterances, stored as integer columns and formatted on demand."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from frontend.utterance import Emphasis, Seconds, Utterance
from labels.dialects import normalize_for_merlin
from labels.features.batch import Column, UtteranceBatch
from labels.features.declaration import UNDEFINED, Feature
from labels.label import FIRST_STATE, TICKS_PER_SECOND, Label, format_labels
from labels.layout import DIALECTS, TRAILER, Layout

_BLOCK_ROWS = 2048  # the text of one block fits in the processor's cache


class LabelTable:
    """One row for each phone and pause of `utterances`, in order."""

    def __init__(self, utterances: Sequence[Utterance], layout: Layout) -> None:
        self.utterances = utterances
        self.layout = layout
        self._batch = UtteranceBatch(utterances, layout.phone_set)
        self._is_normalized = DIALECTS[layout.dialect].is_normalized
        self._columns = {f.key: f.compute_column(self._batch) for f in layout.features}
        self._segments = self._batch.phones_in_utterance

    def column(self, key: str) -> Column:
        """Return field `key` of each row: the number itself, a value's index, or -1 (undefined)."""
        return self._columns[key][self.segment_indices]

    def get_rows(self, index: int) -> slice:
        """Return the rows of utterance `index`."""
        return slice(*self.row_offsets[index : index + 2].tolist())

    @cached_property
    def segment_indices(self) -> Column:
        """Each row's index among the batch's segments. Only merlin, merging pauses, skips any."""
        if not self._is_normalized:
            return self._segments.members
        utterances = zip(self._segments.starts.tolist(), self._merlin_labels, strict=True)
        return np.array([start + index for start, labels in utterances for index in labels])

    @cached_property
    def row_offsets(self) -> Column:
        """The first row of each utterance, then the row count."""
        return np.searchsorted(self.segment_indices, np.append(0, self._segments.stops))

    @cached_property
    def word_indices(self) -> Column:
        """For each row, the index of its word in its utterance; -1 for a pause."""
        words = self._batch.find_units("word")[self.segment_indices]
        return np.where(words < 0, -1, words - self._batch.words_in_utterance.first[words])

    @cached_property
    def emphases(self) -> list[Emphasis]:
        """For each row, the emphasis of its word, in any layout; "0" for a pause."""
        words = self._batch.find_units("word")[self.segment_indices].tolist()
        return ["0" if word < 0 else self._batch.words[word].emphasis for word in words]

    @cached_property
    def contexts(self) -> list[str]:
        """Each row's full-context label."""
        if self._is_normalized:
            return [label.context for labels in self._merlin_labels for label in labels.values()]
        return self._segment_contexts

    @cached_property
    def phones(self) -> list[str]:
        """Each row's phone."""
        if self._is_normalized:
            return [label.phone for labels in self._merlin_labels for label in labels.values()]
        names = self.layout.phone_set.phones
        return [names[code] for code in self._batch.phone_codes.tolist()]

    def labels(self, index: int, state_ends: NDArray[np.floating] | None = None) -> list[Label]:
        """Return the labels of utterance `index`, with its times if it has any.

        With `state_ends`, (segments, states) in seconds, the labels are at state level.
        """
        labels = self._build_labels(index, state_ends)
        if self._is_normalized:
            return list(normalize_for_merlin(labels, self.layout.phone_set.pause).values())
        return labels

    def text(self, index: int, mono: bool = False) -> str:
        """Return the label file of utterance `index`: full contexts, or monophones if `mono`."""
        if self.utterances[index].phone_ends is None:
            return "\n".join((self.phones if mono else self.contexts)[self.get_rows(index)]) + "\n"
        labels = self.labels(index)
        return format_labels(Label(x.phone, x.start, x.end) if mono else x for x in labels)

    def _build_labels(self, index: int, state_ends: NDArray[np.floating] | None) -> list[Label]:
        segments = self._segments
        contexts = self._segment_contexts[segments.starts[index] : segments.stops[index]]
        if state_ends is not None:
            states = range(FIRST_STATE, FIRST_STATE + state_ends.shape[1])
            rows = [(context, state) for context in contexts for state in states]
            spans = _to_spans(state_ends.ravel().tolist())
            return [Label(c, *span, state) for (c, state), span in zip(rows, spans, strict=True)]
        if (ends := self.utterances[index].phone_ends) is not None:
            return [Label(c, *span) for c, span in zip(contexts, _to_spans(ends), strict=True)]
        return [Label(context) for context in contexts]

    @cached_property
    def _merlin_labels(self) -> list[dict[int, Label]]:
        pause, indices = self.layout.phone_set.pause, range(len(self.utterances))
        return [normalize_for_merlin(self._build_labels(index, None), pause) for index in indices]

    @cached_property
    def _segment_contexts(self) -> list[str]:
        fields = [(f.prefix, f, self._columns[f.key]) for f in self.layout.features]
        if self.layout.extra_features:
            fields.append((TRAILER, self.layout["j3"], self._columns["j3"]))
        return _join_cells(
            [(_format_cells(prefix, f, int(codes.max())), codes) for prefix, f, codes in fields]
        )


def tabulate(utterances: Sequence[Utterance], layout: Layout) -> LabelTable:
    """Compute the labels of a batch of utterances.

    Args:
        utterances: One or more utterances that the front end has annotated.
        layout: The fields, dialect and phone set of the labels.

    Returns:
        A table with a row for each phone and pause.

    Raises:
        FestoonError: A custom feature failed, or a phone is not in the layout's phone set.
    """
    return LabelTable(utterances, layout)


def _to_spans(ends: Sequence[Seconds]) -> list[tuple[int, int]]:
    return list(pairwise([0, *(round(end * TICKS_PER_SECOND) for end in ends)]))


@lru_cache(maxsize=4096)
def _format_cells(prefix: str, feature: Feature, max_code: int) -> NDArray[np.bytes_]:
    """Return the field's text for each code up to `max_code`, then for undefined (index -1)."""
    values = range(max_code + 1) if feature.is_numeric else feature.values[: max_code + 1]
    return np.array([f"{prefix}{value}".encode() for value in (*values, UNDEFINED)], np.bytes_)


def _join_cells(fields: list[tuple[NDArray[np.bytes_], Column]]) -> list[str]:
    """Concatenate each row's cells in a fixed-width record, then delete the NUL padding."""
    record = np.dtype([*(("", cells.dtype) for cells, _ in fields), ("newline", "S1")])
    row_count = len(fields[0][1])
    lines: list[str] = []
    for start in range(0, row_count, _BLOCK_ROWS):
        block = np.empty(min(_BLOCK_ROWS, row_count - start), record)
        for index, (cells, codes) in enumerate(fields):
            block[f"f{index}"] = cells.take(codes[start : start + _BLOCK_ROWS])
        block["newline"] = b"\n"
        lines += block.tobytes().translate(None, b"\0")[:-1].decode().split("\n")
    return lines
