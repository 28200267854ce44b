"""Unigram, bigram and cache language models, and the information content of WordNet concepts."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np

STATISTICS_PATH = Path(__file__).parent / "data" / "information.npz"
BOUNDARY_TOKEN = "<edge>"
"""The context before a sentence's first word and after its last."""
DISCOUNT = 0.75
"""The absolute discount on each bigram count."""
CACHE_SIZE, CACHE_WEIGHT = 200, 0.1
CONCEPT_STEPS_PER_BIT = 10


class WordStatistics(NamedTuple):
    """The arrays of STATISTICS_PATH, by their keys. Row 0 of each represents unknown entries."""

    words: np.ndarray
    """(words,): sorted hashes."""
    counts: np.ndarray
    spare: np.ndarray
    """(2, words): each word's backoff weight as a left context, and as a right context."""
    pairs: np.ndarray
    """(bigrams,): sorted values of first row * 2**16 + second row."""
    pair_counts: np.ndarray
    concept_words: np.ndarray
    """(WordNet words,): sorted hashes."""
    concepts: np.ndarray
    """(2, WordNet words): quantized information of the first noun and verb senses; 0 for none."""


@cache
def _load_statistics() -> WordStatistics:
    with np.load(STATISTICS_PATH) as arrays:
        return WordStatistics(**arrays)


def hash_words(words: Iterable[str]) -> np.ndarray:
    """Return a case-insensitive CRC-32 of each word, so that look-ups need no string table."""
    return np.array([crc32(word.lower().encode(errors="replace")) for word in words], np.uint32)


def find_rows(sorted_keys: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Return the index of each of `keys` in `sorted_keys`, or 0 where it is absent."""
    rows = sorted_keys.searchsorted(keys) % len(sorted_keys)
    return np.where(sorted_keys[rows] == keys, rows, 0)


def _count_recent_mentions(keys: np.ndarray, min_indices: np.ndarray | int) -> np.ndarray:
    """Count each key among the CACHE_SIZE preceding `keys`, from its entry in `min_indices` on."""
    indices = np.arange(len(keys))
    prefixes = keys.astype(np.int64) << 31
    ordered = np.sort(prefixes + indices)
    window_starts = np.maximum(indices - CACHE_SIZE, min_indices)
    return ordered.searchsorted(prefixes + indices) - ordered.searchsorted(prefixes + window_starts)


class GivennessCache:
    """The last CACHE_SIZE words of a document. Pass it with each batch, in order."""

    def __init__(self) -> None:
        self._keys = hash_words([])

    def add_words(self, keys: np.ndarray) -> np.ndarray:
        """Append the word hashes `keys`, and return each one's count in the cache before it."""
        cached_count, history = len(self._keys), np.concatenate([self._keys, keys])
        self._keys = history[-CACHE_SIZE:].copy()
        return _count_recent_mentions(history, 0)[cached_count:]


def compute_probabilities(
    keys: np.ndarray,
    is_sentence_start: np.ndarray,
    utterance_offsets: np.ndarray,
    givenness: GivennessCache | None,
) -> np.ndarray:
    """Return (4, words): unigram, forward bigram, backward bigram and cache-model probabilities.

    Without `givenness`, each word's cache starts at its entry in `utterance_offsets`.
    """
    statistics = _load_statistics()
    counts, rows = statistics.counts, find_rows(statistics.words, keys)
    unigram = counts[rows] / counts.sum()

    boundary_row = find_rows(statistics.words, hash_words([BOUNDARY_TOKEN]))
    previous_rows = np.where(is_sentence_start, boundary_row, np.roll(rows, 1))
    next_rows = np.roll(np.where(is_sentence_start, boundary_row, rows), -1)
    pairs = np.stack([previous_rows << 16 | rows, rows << 16 | next_rows]).astype(np.uint32)
    pair_counts = statistics.pair_counts[find_rows(statistics.pairs, pairs)]
    contexts = np.stack([previous_rows, next_rows])
    backoff = np.take_along_axis(statistics.spare, contexts, axis=1) * counts[rows] / counts.sum()
    bigrams = np.maximum(pair_counts - DISCOUNT, 0) / counts[contexts] + backoff

    mentions = (
        givenness.add_words(keys) if givenness else _count_recent_mentions(keys, utterance_offsets)
    )
    cached = (1 - CACHE_WEIGHT) * unigram + CACHE_WEIGHT * mentions / CACHE_SIZE
    return np.array([unigram, *bigrams, cached])


def get_concept_information(
    keys: np.ndarray, is_noun: np.ndarray, is_verb: np.ndarray
) -> np.ndarray:
    """Return Resnik's information content in bits, or NaN outside WordNet's nouns and verbs."""
    statistics = _load_statistics()
    steps = statistics.concepts[is_verb.astype(int), find_rows(statistics.concept_words, keys)]
    return np.where((is_noun | is_verb) & (steps > 0), steps / CONCEPT_STEPS_PER_BIT, np.nan)
