"""The word features from which Badino, Clark and Wester (2012) predict pitch accents."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from frontend.prominence import information
from frontend.prominence.information import GivennessCache
from frontend.syntax.batching import compute_utterance_offsets, find_sentence_spans
from frontend.syntax.tagsets import POS_INDICES, UNIVERSAL_RELATIONS
from frontend.syntax.trees import count_path_arcs
from frontend.utterance import Utterance, Word, flatten_words

MAX_ARCS_UP, MAX_ARCS_DOWN = 4, 3
DEPENDENCY_PATHS = (
    "none",
    *[f"U{up}D{down}" for up in range(MAX_ARCS_UP + 1) for down in range(MAX_ARCS_DOWN + 1)][1:],
)
"""Paths to the next word: "U2D1" is two arcs up, then one down. Longer paths are clipped."""

CATEGORICAL_FEATURES = ("pos", "deprel", "path")
INFORMATION_BIN_EDGES = {
    "information": (6, 7, 8.5, 10, 12, 14, 16, 19),
    "relative_information": (3, 4.5, 6, 8, 10, 12, 15, 18),
    "inverse_information": (3, 4.5, 6, 8, 10, 12, 15, 18),
    "cached_information": (6, 7, 8.5, 10, 12, 14, 16, 19),
    "concept_information": (7, 9, 10.5, 12, 14),
}
"""In bits; approximately the quantiles of running text."""

_RELATION_INDICES = {relation: index for index, relation in enumerate(UNIVERSAL_RELATIONS)}
_UNKNOWN_POS, _UNKNOWN_RELATION = POS_INDICES["X"], _RELATION_INDICES["dep"]


class WordFeatures(NamedTuple):
    """Arrays (words,) over all the words of a batch. Information is in bits."""

    information: np.ndarray
    """-log p(word)."""
    relative_information: np.ndarray
    """-log p(word | previous word)."""
    inverse_information: np.ndarray
    """-log p(word | next word)."""
    cached_information: np.ndarray
    """-log p(word | recent words): low for a given word."""
    concept_information: np.ndarray
    """The information content of the word's WordNet concept; NaN if it has none."""
    length: np.ndarray
    """In characters."""
    pos: np.ndarray
    """An index into UPOS."""
    deprel: np.ndarray
    """An index into UNIVERSAL_RELATIONS."""
    path: np.ndarray
    """An index into DEPENDENCY_PATHS."""
    path_length: np.ndarray
    """The number of arcs to the next word; 0 at the end of a sentence."""


def word_features(utterances: Sequence[Utterance]) -> WordFeatures:
    """Get the accent predictor's features.

    Args:
        utterances: Parsed utterances.

    Returns:
        The features that the accent stage stored, computed for any utterance that has none.
    """
    tables = [
        np.column_stack(compute_features([utterance]))
        if utterance.word_features is None
        else utterance.word_features
        for utterance in utterances
    ]
    columns = np.concatenate([np.empty((0, len(WordFeatures._fields))), *tables]).T
    float_columns, integer_columns = np.split(columns, [len(INFORMATION_BIN_EDGES)])
    return WordFeatures(*float_columns.astype(np.float32), *integer_columns.astype(int))


def store_features(utterances: Sequence[Utterance], features: WordFeatures) -> None:
    """Store each utterance's rows on it, because givenness depends on earlier utterances."""
    table = np.stack(features, axis=1, dtype=np.float32)
    start = 0
    for utterance in utterances:
        utterance.word_features = table[start : start + len(utterance.words)]
        start += len(utterance.words)


def compute_features(
    utterances: Sequence[Utterance], givenness: GivennessCache | None = None
) -> WordFeatures:
    """Compute the features of parsed `utterances`, which are independent without `givenness`."""
    words, offsets = flatten_words(utterances), compute_utterance_offsets(utterances)
    is_sentence_start = np.zeros(len(words), bool)
    is_sentence_start[[start for start, _ in find_sentence_spans(utterances)]] = True

    keys = information.hash_words([word.text for word in words])
    probabilities = information.compute_probabilities(keys, is_sentence_start, offsets, givenness)
    pos = np.array([POS_INDICES.get(word.pos, _UNKNOWN_POS) for word in words], int)
    is_noun = (pos == POS_INDICES["NOUN"]) | (pos == POS_INDICES["PROPN"])
    concept_bits = information.get_concept_information(keys, is_noun, pos == POS_INDICES["VERB"])
    bits = np.array([*-np.log2(probabilities), concept_bits], np.float32)
    lengths = np.array([len(word.text) for word in words], int)

    indices, heads = np.arange(len(words)), np.array([word.head for word in words], int)
    heads = np.where(heads < 0, indices, heads + offsets)
    up, down = count_path_arcs(heads, indices, indices + ~np.roll(is_sentence_start, -1))
    paths = np.minimum(up, MAX_ARCS_UP) * (MAX_ARCS_DOWN + 1) + np.minimum(down, MAX_ARCS_DOWN)
    return WordFeatures._make([*bits, lengths, pos, _encode_relations(words), paths, up + down])


def _encode_relations(words: list[Word]) -> np.ndarray:
    deprels = [word.deprel for word in words]
    indices = {
        deprel: _RELATION_INDICES.get(deprel.partition(":")[0], _UNKNOWN_RELATION)
        for deprel in set(deprels)
    }
    return np.array([indices[deprel] for deprel in deprels], int)
