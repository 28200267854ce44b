"""The candidate pairs of a batch, their linear scores, and the shortlist for the RBF SVM."""

from collections.abc import Iterator
from functools import reduce

import numpy as np

from frontend.prominence.contrast.alignment import compute_alignment_features
from frontend.prominence.contrast.constructions import classify_constructions, is_explicit
from frontend.prominence.contrast.context import compute_context_features
from frontend.prominence.contrast.features import DiscreteFeature, FeatureMap
from frontend.prominence.contrast.pairs import (
    compute_interactions,
    compute_pair_features,
    find_pairs,
)
from frontend.prominence.contrast.word_features import compute_word_features
from frontend.prominence.contrast.word_table import WordTable

SHORTLIST_THRESHOLD = -0.55
EXPLICIT_SHORTLIST_THRESHOLD = -0.9
"""Explicit constructions are rare, so a lower threshold for them costs little time."""
RBF_WORD_FEATURES = (
    "pos", "connective", "next connective", "cue before phrase", "coordination first pos", "scope",
    "chunk cue", "sentence cue", "delimiter before", "delimiter after", "question", "verb position",
    "chunk position", "depth", "content before", "content after",
)  # fmt: skip
"""The other word features only add noise to the kernel's distances."""


class CandidatePairs:
    """All pairs of `words` that could contrast, with the features of the linear SVM."""

    def __init__(self, words: WordTable) -> None:
        pairs, word_features = find_pairs(words), compute_word_features(words)
        constructions = classify_constructions(words, pairs, word_features)
        self.words, self.pairs, self.is_explicit = words, pairs, is_explicit(constructions)
        pair_features = compute_pair_features(words, pairs, word_features, constructions)
        pair_features |= compute_alignment_features(words, pairs, np.flatnonzero(self.is_explicit))
        self._word_features, self._pair_features = word_features, pair_features
        self._interactions = compute_interactions(pairs, word_features, pair_features)

    def iterate_linear_features(self) -> Iterator[DiscreteFeature]:
        """Yield the features of all pairs, in the order of the linear SVM's weights."""
        for side in self.pairs:
            yield from (feature.select_rows(side) for feature in self._word_features.values())
        yield from (*self._pair_features.values(), *self._interactions.values())

    def compute_linear_scores(self, weights: np.ndarray) -> np.ndarray:
        """Return (pairs,). `weights` has an entry for each value of each feature, then the bias."""
        totals, start = [], 0
        for features in (*[self._word_features] * 2, self._pair_features, self._interactions):
            terms = []
            for values, size, _ in features.values():
                terms.append(weights[start : start + size].take(values))
                start += size
            totals.append(reduce(np.add, terms))
        left, right, pair, interaction = totals
        return left[self.pairs.left] + right[self.pairs.right] + pair + interaction + weights[-1]

    def build_shortlist(self, scores: np.ndarray) -> tuple[np.ndarray, FeatureMap]:
        """Return the indices of the pairs whose `scores` pass the threshold, and their features."""
        thresholds = np.where(self.is_explicit, EXPLICIT_SHORTLIST_THRESHOLD, SHORTLIST_THRESHOLD)
        rows = np.flatnonzero(scores > thresholds)
        if not len(rows):
            return rows, {}
        pairs = self.pairs.select_rows(rows)
        features = {name: f.select_rows(rows) for name, f in self._pair_features.items()}
        for side, indices in pairs._asdict().items():
            for name in RBF_WORD_FEATURES:
                features[f"{side} {name}"] = self._word_features[name].select_rows(indices)
        # The copies triple the construction's weight in the kernel.
        features |= {f"construction {copy}": features["construction"] for copy in (2, 3)}
        return rows, features | compute_context_features(self.words, pairs, scores[rows])
