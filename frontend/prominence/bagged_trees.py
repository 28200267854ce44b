"""The accent predictor of Badino, Clark and Wester (2012): bagged classification trees."""

from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from frontend.prominence.features import CATEGORICAL_FEATURES, WordFeatures
from frontend.prominence.model_file import ModelFormat

_ARRAY_KEYS = ("roots", "inputs", "thresholds", "children", "chances", "ranks", "advised")
_FORMAT = ModelFormat("accent", _ARRAY_KEYS, version=1, max_bytes=256 << 20, compressed=True)
MAX_DEPTH, MAX_LEAF_COUNT = 24, 2000
LEVEL_COUNT = 3
MAX_CATEGORY_COUNT = 64
MISSING_VALUE = -1.0
"""The input for a neighbour outside the sentence, and for a word with no WordNet concept."""


def fit_target_encoding(features: WordFeatures, prominence: np.ndarray) -> np.ndarray:
    """Return (categorical features, categories): each category's smoothed mean `prominence`.

    In this order a single threshold finds the optimal subset split, as in CART.
    """
    is_labelled = prominence >= 0
    levels = prominence[is_labelled]
    means = []
    for name in CATEGORICAL_FEATURES:
        categories = getattr(features, name)[is_labelled]
        sums = np.bincount(categories, levels, MAX_CATEGORY_COUNT) + levels.mean()
        means.append(sums / (np.bincount(categories, minlength=MAX_CATEGORY_COUNT) + 1))
    return np.array(means, np.float32)


def stack_context(features: WordFeatures, target_encoding: np.ndarray) -> np.ndarray:
    """Return (words, 3, features): the features of the previous, current and next word."""
    means_by_name = zip(CATEGORICAL_FEATURES, target_encoding, strict=True)
    encoded = features._replace(**{n: means[getattr(features, n)] for n, means in means_by_name})
    table = np.nan_to_num(np.stack(encoded, 1, dtype=np.float32), nan=MISSING_VALUE)
    is_sentence_end = features.path_length[:, None] == 0
    previous_rows = np.roll(np.where(is_sentence_end, MISSING_VALUE, table), 1, axis=0)
    next_rows = np.where(is_sentence_end, MISSING_VALUE, np.roll(table, -1, axis=0))
    return np.stack([previous_rows, table, next_rows], axis=1)


def _build_inputs(
    features: WordFeatures, target_encoding: np.ndarray, network_output: np.ndarray | None
) -> np.ndarray:
    table = stack_context(features, target_encoding).reshape(-1, 3 * len(features))
    return table if network_output is None else np.hstack([table, network_output], dtype=np.float32)


def fit_forest(inputs: np.ndarray, levels: np.ndarray, tree_count: int) -> Any:
    """Fit a scikit-learn forest to `inputs`, (words, columns). Leaf size scales with `words`."""
    from sklearn.ensemble import RandomForestClassifier

    return RandomForestClassifier(
        tree_count,
        max_features=None,  # no feature subsampling, so the forest is plain bagging
        max_samples=0.5 if len(inputs) > 10_000 else None,
        min_samples_leaf=max(1, round(len(inputs) ** 0.5 / 10)),
        max_depth=MAX_DEPTH,
        max_leaf_nodes=MAX_LEAF_COUNT,
        random_state=0,
    ).fit(inputs, levels)


class BaggedTreeClassifier(NamedTuple):
    """An accent model: the nodes of all trees in flat arrays. A leaf is its own child."""

    roots: np.ndarray
    split_columns: np.ndarray
    thresholds: np.ndarray
    children: np.ndarray
    """(nodes, 2): the next node for an input at most the threshold, and for a greater one."""
    probabilities: np.ndarray
    """(nodes, LEVEL_COUNT)."""
    target_encoding: np.ndarray
    uses_network: np.ndarray
    """Whether the inputs end with the prosody network's level probabilities."""

    @classmethod
    def fit(
        cls,
        features: WordFeatures,
        prominence: np.ndarray,
        network_output: np.ndarray | None = None,
        tree_count: int = 50,
    ) -> Self:
        """Fit to the words with `prominence` >= 0. `network_output` is (words, LEVEL_COUNT)."""
        is_labelled = prominence >= 0
        target_encoding = fit_target_encoding(features, prominence)
        inputs = _build_inputs(features, target_encoding, network_output)
        forest = fit_forest(inputs[is_labelled], prominence[is_labelled], tree_count)
        trees = [estimator.tree_ for estimator in forest.estimators_]
        node_counts = np.array([tree.node_count for tree in trees])
        roots = node_counts.cumsum() - node_counts
        children = np.vstack([np.c_[tree.children_left, tree.children_right] for tree in trees])
        nodes = np.arange(len(children))[:, None]
        children = np.where(children < 0, nodes, children + roots.repeat(node_counts)[:, None])
        probabilities = np.zeros((len(nodes), LEVEL_COUNT), np.float16)
        probabilities[:, forest.classes_] = np.vstack([tree.value[:, 0] for tree in trees])
        return cls(
            roots=roots,
            split_columns=np.concatenate([tree.feature.clip(0) for tree in trees]).astype(np.uint8),
            thresholds=np.concatenate([tree.threshold for tree in trees]).astype(np.float32),
            children=children.astype(np.int32),
            probabilities=probabilities,
            target_encoding=target_encoding,
            uses_network=np.array(network_output is not None),
        )

    def predict(
        self, features: WordFeatures, network_output: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return level probabilities, (words, LEVEL_COUNT), and the fraction of accent votes."""
        network_output = network_output if self.uses_network else None
        inputs = _build_inputs(features, self.target_encoding, network_output)
        rows = np.arange(len(inputs))
        totals, votes = np.zeros((len(inputs), LEVEL_COUNT)), np.zeros(len(inputs))
        for root in self.roots:
            nodes = np.full(len(inputs), root)
            for _ in range(MAX_DEPTH):
                branches = inputs[rows, self.split_columns[nodes]] > self.thresholds[nodes]
                nodes, parents = self.children[nodes, branches.view(np.uint8)], nodes
                if (nodes == parents).all():
                    break
            totals += self.probabilities[nodes]
            votes += self.probabilities[nodes, 0] <= 0.5
        return totals / totals.sum(axis=1, keepdims=True), votes / len(self.roots)

    def save(self, path: Path | str, *, force: bool = False) -> None:
        """Write the model to `path`. Only `force` replaces a file other than an earlier model."""
        _FORMAT.save(path, self, force)

    @classmethod
    def load(cls, path: Path | str) -> Self:
        """Read the model at `path`, or raise FestoonError if the file is invalid."""
        return _FORMAT.load(path, cls, cls._is_valid)

    def _is_valid(self) -> bool:
        node_count = len(self.split_columns)
        shapes = [(self.roots.size,), (node_count,), (node_count,), (node_count, 2)]
        shapes += [(node_count, LEVEL_COUNT), (len(CATEGORICAL_FEATURES), MAX_CATEGORY_COUNT), ()]
        if [array.shape for array in self] != shapes:
            return False
        width = 3 * len(WordFeatures._fields) + LEVEL_COUNT * bool(self.uses_network)
        bounds = (self.roots, node_count), (self.children, node_count), (self.split_columns, width)
        float_arrays = self.thresholds, self.probabilities, self.target_encoding
        return (
            all(a.dtype.kind in "iu" and 0 <= a.min() <= a.max() < end for a, end in bounds)
            and all(array.dtype.kind == "f" for array in float_arrays)
            and bool(((self.probabilities >= 0) & (self.probabilities <= 1)).all())
            and bool(self.probabilities.any(axis=1).all())
        )
