"""Batch indices and padding-free network inputs, so that no sentence affects another's result."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from frontend.utterance import Utterance

MAX_SEQUENCE_TOKENS = 120
"""The longest network input, which keeps the run time linear in the sentence length."""
MAX_BATCH_TOKENS = 4096

type Span = tuple[int, int]


def compute_utterance_offsets(utterances: Sequence[Utterance]) -> np.ndarray:
    """Return, for each word of the batch, the batch index of its utterance's first word."""
    word_counts = np.array([len(utterance.words) for utterance in utterances], int)
    return np.repeat(word_counts.cumsum() - word_counts, word_counts)


def find_sentence_spans(utterances: Sequence[Utterance]) -> list[Span]:
    """Return the (start, end) of each sentence as indices into all the words of the batch."""
    spans: list[Span] = []
    offset = 0
    for words in (utterance.words for utterance in utterances if utterance.words):
        if words[0].sentence == words[-1].sentence:
            spans.append((offset, offset + len(words)))
        else:
            starts = [i for i in range(1, len(words)) if words[i].sentence != words[i - 1].sentence]
            spans += pairwise(offset + i for i in (0, *starts, len(words)))
        offset += len(words)
    return spans


def split_span(span: Span, is_delimiter: np.ndarray) -> Iterator[Span]:
    """Split `span` into spans of at most MAX_SEQUENCE_TOKENS, after a delimiter where possible."""
    start, end = span
    while end - start > MAX_SEQUENCE_TOKENS:
        min_end = start + MAX_SEQUENCE_TOKENS // 3
        offsets = np.flatnonzero(is_delimiter[min_end : start + 2 * MAX_SEQUENCE_TOKENS // 3])
        split_index = min_end + 1 + int(offsets[-1] if len(offsets) else MAX_SEQUENCE_TOKENS // 3)
        yield start, split_index
        start = split_index
    yield start, end


def batch_by_length(spans: Sequence[Span]) -> Iterator[np.ndarray]:
    """Yield index arrays (sentences, tokens) that cover `spans`, each for spans of one length."""
    starts_by_length: dict[int, list[int]] = {}
    for start, end in spans:
        starts_by_length.setdefault(end - start, []).append(start)
    for length, starts in starts_by_length.items():
        batch_size = max(1, MAX_BATCH_TOKENS // length)
        for offset in range(0, len(starts), batch_size):
            rows = np.add.outer(starts[offset : offset + batch_size], np.arange(length))
            # onnxruntime multiplies a single row with a different kernel, which rounds differently.
            yield rows if rows.size > 1 else rows.repeat(2, axis=0)
