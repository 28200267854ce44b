"""A small perceptron, stored as a table of weights."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np


class Scorer(NamedTuple):
    """A linear term plus one layer of rectified units. The fields are the keys of its .npz file."""

    hidden_weights: np.ndarray
    """(features, units)"""
    hidden_biases: np.ndarray
    output_weights: np.ndarray
    """(units,)"""
    output_bias: np.ndarray
    linear_weights: np.ndarray
    """(features,)"""

    def compute_logits(self, features: Sequence[Sequence[float]]) -> np.ndarray:
        """Return (rows,) for (rows, features)."""
        inputs = np.array(features, np.float32)
        hidden = np.maximum(inputs @ self.hidden_weights + self.hidden_biases, 0)
        return inputs @ self.linear_weights + hidden @ self.output_weights + self.output_bias


@cache
def load_scorer(path: Path) -> Scorer:
    with np.load(path) as arrays:
        return Scorer(**arrays)
