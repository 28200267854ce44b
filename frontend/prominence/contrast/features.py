"""Discrete features, and their binary encoding for the RBF SVM."""

from typing import NamedTuple

import numpy as np


class DiscreteFeature(NamedTuple):
    """An integer in [0, `size`) for each word or pair."""

    values: np.ndarray
    size: int
    is_ordinal: bool = False

    def select_rows(self, rows: np.ndarray) -> DiscreteFeature:
        return DiscreteFeature(self.values[rows], self.size, self.is_ordinal)


type FeatureMap = dict[str, DiscreteFeature]
"""Features by name. Their order defines the layout of a model's weights."""


def encode_flag(values: np.ndarray) -> DiscreteFeature:
    return DiscreteFeature(values.astype(np.intp), 2)


def encode_count(values: np.ndarray, maximum: int) -> DiscreteFeature:
    return DiscreteFeature(np.minimum(values, maximum), maximum + 1, is_ordinal=True)


def cross_features(a: DiscreteFeature, b: DiscreteFeature) -> DiscreteFeature:
    """Return the Cartesian product of `a` and `b`, which gives a linear model their interaction."""
    return DiscreteFeature(a.values * b.size + b.values, a.size * b.size)


def binarize_features(features: FeatureMap) -> np.ndarray:
    """Return (pairs, bits): one-hot codes, or thermometer codes for ordinal features."""
    columns, sizes, is_ordinal = zip(*features.values(), strict=True)
    offsets = np.repeat(np.cumsum(sizes) - sizes, sizes)
    levels = (np.arange(len(offsets)) - offsets).astype(np.int16)
    values = np.array(columns, np.int16).T.repeat(sizes, axis=1)
    return (values == levels) | (np.repeat(is_ordinal, sizes) & (values > levels))
