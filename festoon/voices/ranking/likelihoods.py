"""The tables of Naive Bayes: P(value | voice) for each attribute."""

import math
from dataclasses import dataclass

import numpy as np

from festoon.voices.attributes import SCALE, Attribute
from festoon.voices.ranking.pooling import estimate_pooled_likelihoods
from festoon.voices.ranking.ratings import Ratings
from festoon_core.errors import UsageError

POOLING_CROSSOVER_COUNT = 10
"""With this many ratings of a voice, its counts have the same weight as the pooled estimate."""
COUNT_FLOOR = 1e-9
"""Replaces a zero probability, so that voices which all have a zero factor are still ordered."""


@dataclass(frozen=True)
class LikelihoodOptions:
    """How ratings become probabilities. `LikelihoodOptions.plain()` uses relative counts only."""

    smoothing: float = 0.0
    """Added to every count; 1 is Laplace's rule."""
    ordinal: float = 0.2
    """The weight that a rating gives to each adjacent value of its scale, in [0, 1)."""
    pooling: bool = True
    """Whether voices with few ratings are shrunk towards a model of all voices and attributes."""
    drop_threes: bool = False
    """Whether query values at the midpoint of their scale are ignored."""

    def __post_init__(self) -> None:
        if not 0 <= self.smoothing < math.inf:
            raise UsageError(f"smoothing must be finite and at least 0, got {self.smoothing}")
        if not 0 <= self.ordinal < 1:
            raise UsageError(f"ordinal must be in [0, 1), got {self.ordinal}")

    @classmethod
    def plain(cls, smoothing: float = 0.0, drop_threes: bool = False) -> LikelihoodOptions:
        return cls(smoothing, ordinal=0.0, pooling=False, drop_threes=drop_threes)


def estimate_likelihoods(ratings: Ratings, options: LikelihoodOptions) -> list[np.ndarray]:
    """Return, for each attribute, (voices, values) probabilities from `ratings` alone."""
    pooled = estimate_pooled_likelihoods(ratings) if options.pooling else None
    tables = []
    for column, attribute in enumerate(ratings.attributes):
        counts = ratings.count_values(column)
        table = normalize_counts(attribute, counts, options)
        if pooled:
            prior, evidence = POOLING_CROSSOVER_COUNT**2, counts.sum(axis=1, keepdims=True) ** 2
            table += (pooled[column] - table) * prior / (prior + evidence)
        tables.append(table)
    return tables


def normalize_counts(
    attribute: Attribute, counts: np.ndarray, options: LikelihoodOptions
) -> np.ndarray:
    """Smooth (voices, values) `counts` into probabilities; a row of zeros becomes uniform."""
    if attribute.is_ordered:
        counts = counts @ _build_ordinal_kernel(len(attribute.values), options.ordinal)
    counts = counts + options.smoothing + COUNT_FLOOR
    return counts / counts.sum(axis=1, keepdims=True)


def _build_ordinal_kernel(size: int, decay: float) -> np.ndarray:
    """Return a row-stochastic (values, values) matrix. A longer scale is rescaled to 5 steps."""
    positions = np.arange(size) / max(1, (size - 1) / (len(SCALE) - 1))
    kernel = decay ** np.abs(positions[:, None] - positions)
    return kernel / kernel.sum(axis=1, keepdims=True)
