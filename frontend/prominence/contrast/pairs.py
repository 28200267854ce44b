"""Candidate pair generation, and the inexpensive pair features of the linear SVM."""

import numpy as np

from frontend.en.contrast_cues import CLOSED_SETS
from frontend.prominence.contrast.constructions import Construction
from frontend.prominence.contrast.features import (
    DiscreteFeature,
    FeatureMap,
    cross_features,
    encode_count,
    encode_flag,
)
from frontend.prominence.contrast.lexicon import VECTOR_NORM, Antonymy, load_semantic_lexicon
from frontend.prominence.contrast.word_table import WordPairs, WordTable

MAX_DISTANCE = 12
"""The limit between a pair's words, counting only the words that can be paired."""
MAX_TWO_SENTENCE_WORDS = 26
"""The limit on the total length of two sentences that a pair can span."""
SIMILARITY_BIN_COUNT = 12


def find_pairs(words: WordTable) -> WordPairs:
    """Pair distinct words of one coarse part of speech, in one sentence or in two short ones."""
    pairable = np.flatnonzero(words.coarse_pos)
    is_short = words.sentences.last - words.context_start < MAX_TWO_SENTENCE_WORDS
    starts = np.where(is_short, words.context_start, words.sentences.first)[pairable]
    max_lags = np.arange(len(pairable)) - pairable.searchsorted(starts)
    padded = np.concatenate([np.zeros(MAX_DISTANCE + 1, np.uint8), words.coarse_pos[pairable]])
    preceding = np.lib.stride_tricks.sliding_window_view(padded, MAX_DISTANCE + 1)[1:, -2::-1]
    lags = np.arange(1, MAX_DISTANCE + 1)
    matches = (preceding & padded[MAX_DISTANCE + 1 :, None] > 0) & (lags <= max_lags[:, None])
    right, lag_index = np.divmod(np.flatnonzero(matches), MAX_DISTANCE)
    pairs = WordPairs(pairable[right - lag_index - 1], pairable[right])
    return pairs.select_rows(words.stem[pairs.left] != words.stem[pairs.right])


def compute_similarity(words: WordTable, pairs: WordPairs) -> np.ndarray:
    """Return the cosine similarity of each pair's word vectors."""
    vectors = (load_semantic_lexicon().get_vectors(words.lexicon_row[side]) for side in pairs)
    return np.einsum("pd,pd->p", *vectors) / VECTOR_NORM**2


def get_stem_antonymy(words: WordTable, pairs: WordPairs) -> np.ndarray:
    """Return the `Antonymy` of each pair's stems."""
    return load_semantic_lexicon().get_antonymy(*(words.stem_row[side] for side in pairs))


def compute_pair_features(
    words: WordTable, pairs: WordPairs, word_features: FeatureMap, constructions: np.ndarray
) -> FeatureMap:
    """Return the distances between each pair's words, and the properties that they share."""
    (left, right), chunks = pairs, words.chunks

    def is_same(values: np.ndarray) -> np.ndarray:
        return values[left] == values[right]

    def is_same_word(stems: np.ndarray) -> np.ndarray:
        return is_same(stems) & (stems[right] > 0)

    similarity = (compute_similarity(words, pairs) * SIMILARITY_BIN_COUNT).astype(np.intp)
    previous_stem, next_stem = chunks.get_previous(words.stem), chunks.get_next(words.stem)
    same_next_word = is_same_word(next_stem) * (1 + chunks.get_next(words.is_content)[right])
    same_closed_set = is_same(words.closed_set) * words.closed_set[right]
    same_head_word = is_same(words.stem[words.head]) * (2 - is_same(words.head))
    return {
        "construction": DiscreteFeature(constructions, len(Construction)),
        "distance": encode_count(np.frexp(right - left)[1] - 1, 4),
        "chunk distance": encode_count(chunks.count_between(left, right), 3),
        "two sentences": encode_flag(left < words.sentences.first[right]),
        "similarity": encode_count(np.maximum(similarity, 0), SIMILARITY_BIN_COUNT - 2),
        "antonymy": encode_count(get_stem_antonymy(words, pairs).astype(np.intp), max(Antonymy)),
        "same closed set": DiscreteFeature(same_closed_set, len(CLOSED_SETS) + 1),
        "same pos": encode_flag(is_same(words.pos)),
        "same tag": encode_flag(is_same(words.tag)),
        "same deprel": encode_flag(is_same(words.deprel)),
        "same verb position": encode_flag(is_same(word_features["verb position"].values)),
        "same chunk position": encode_flag(is_same(word_features["chunk position"].values)),
        "same next word": DiscreteFeature(same_next_word, 3),
        "same word before": encode_flag(is_same_word(previous_stem)),
        "same word before phrase": encode_flag(is_same_word(previous_stem[words.phrase_start])),
        "same pos before phrase": encode_flag(is_same(word_features["pos before phrase"].values)),
        "same depth": encode_flag(is_same(word_features["depth"].values)),
        "tree link": _encode_tree_link(words.head, left, right),
        "coordination distance": encode_count(words.coordinations.count_between(left, right), 3),
        "same head word": DiscreteFeature(same_head_word, 3),
    }


def _encode_tree_link(heads: np.ndarray, left: np.ndarray, right: np.ndarray) -> DiscreteFeature:
    """Encode the arc between two words or their heads; 0 if there is none."""
    left_head, right_head = heads[left], heads[right]
    links = [right_head == left, left_head == right, left_head == right_head]
    links += [heads[right_head] == left_head, heads[right_head] == left]
    return DiscreteFeature(np.select(links, range(1, len(links) + 1)), len(links) + 1)


def compute_interactions(
    pairs: WordPairs, word_features: FeatureMap, pair_features: FeatureMap
) -> FeatureMap:
    """Cross the construction with the features whose effect depends on it, and left with right."""

    def cross_sides(name: str) -> DiscreteFeature:
        return cross_features(*map(word_features[name].select_rows, pairs))

    similarity = pair_features["similarity"].values
    factors = {
        "chunk positions": cross_sides("chunk position"),
        "verb positions": cross_sides("verb position"),
        "similarity": DiscreteFeature(similarity // 3, SIMILARITY_BIN_COUNT // 3),
        **{name: pair_features[name] for name in ("distance", "same deprel", "tree link")},
        "right first pos": word_features["coordination first pos"].select_rows(pairs.right),
        "right pos": word_features["pos"].select_rows(pairs.right),
    }
    construction = pair_features["construction"]
    interactions = {name: cross_features(construction, factor) for name, factor in factors.items()}
    return interactions | {name: cross_sides(name) for name in ("pos", "scope")}
