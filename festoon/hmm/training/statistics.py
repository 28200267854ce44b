"""Sufficient statistics of diagonal Gaussians, which sum from frames to states to leaves.

A row of statistics holds, in this order: the segment count, the frame count, for each window the
count of frames where it is defined, the sums of the values, and the sums of their squares. A
window is undefined wherever it covers a NaN, as for log F0 next to an unvoiced frame.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from festoon.hmm.trees import Tree, Window

SEGMENT_COLUMN, FRAME_COLUMN, FIRST_WINDOW_COLUMN = 0, 1, 2
MIN_PROBABILITY = 1e-3


class DiagonalGaussian(NamedTuple):
    mean: np.ndarray
    variance: np.ndarray
    voiced_probability: float


@dataclass(frozen=True)
class ObservationSpace:
    """The layout of one stream's observation vector."""

    static_size: int
    windows: tuple[Window, ...] = ((1.0,),)
    multi_space: bool = False
    """Whether the absence of a value is modelled too, as for voicing."""

    @property
    def width(self) -> int:
        return self.static_size * len(self.windows)

    def accumulate_frames(self, values: np.ndarray, frames: np.ndarray | None = None) -> np.ndarray:
        """Return a row of statistics for each index in `frames` (default: all) into `values`."""
        values = values.reshape(len(values), self.static_size)
        frames = np.arange(len(values)) if frames is None else frames
        observed = np.hstack([_apply_window(values, frames, window) for window in self.windows])
        missing = np.isnan(observed)
        observed[missing] = 0
        ones = np.ones((len(frames), FIRST_WINDOW_COLUMN), values.dtype)
        return np.hstack([ones, ~missing[:, :: self.static_size], observed, np.square(observed)])

    def accumulate_segments(
        self, values: np.ndarray, starts: np.ndarray, ends: np.ndarray
    ) -> np.ndarray:
        """Return a row of statistics for each non-empty segment `values[start:end]`."""
        lengths = ends - starts
        offsets = np.cumsum(lengths) - lengths
        frames = np.arange(lengths.sum()) + np.repeat(starts - offsets, lengths)
        rows = np.add.reduceat(self.accumulate_frames(values, frames), offsets)
        rows[:, SEGMENT_COLUMN] = 1
        return rows

    def split_statistics(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the counts, the sums and the sums of squares in `rows`, each (..., width)."""
        first_sum = FIRST_WINDOW_COLUMN + len(self.windows)
        counts = np.repeat(rows[..., FIRST_WINDOW_COLUMN:first_sum], self.static_size, axis=-1)
        return counts, rows[..., first_sum : -self.width], rows[..., -self.width :]

    def estimate_gaussian(
        self, row: np.ndarray, prior: DiagonalGaussian, weight: float
    ) -> DiagonalGaussian:
        """Return the MAP estimate from `row`, in which `prior` counts as `weight` frames."""
        counts, sums, squares = self.split_statistics(row)
        counts = counts + weight
        mean = (sums + weight * prior.mean) / counts
        power = (squares + weight * (prior.variance + prior.mean**2)) / counts
        voiced_count = row[FIRST_WINDOW_COLUMN] + weight * prior.voiced_probability
        return DiagonalGaussian(mean, power - mean**2, voiced_count / (row[FRAME_COLUMN] + weight))

    def estimate_pooled_gaussian(self, statistics: np.ndarray) -> DiagonalGaussian:
        """Return the Gaussian of all rows of `statistics`. Its variance is always positive."""
        prior = DiagonalGaussian(np.zeros(self.width), np.ones(self.width), 0.5)
        pooled = self.estimate_gaussian(statistics.sum(axis=0, dtype=np.float64), prior, 1e-9)
        return pooled._replace(variance=np.maximum(pooled.variance, 1e-12))

    def compute_score_weights(self, tree: Tree) -> np.ndarray:
        """Return weights (leaves, columns) that map a frame's statistics to its log likelihood."""
        precisions = 1 / tree.variances
        constants = -0.5 * (np.log(2 * np.pi * tree.variances) + tree.means**2 * precisions)
        window_terms = constants.reshape(len(constants), -1, self.static_size).sum(axis=2)
        frame_terms = np.zeros((len(constants), FIRST_WINDOW_COLUMN), np.float32)
        if tree.voiced_weights is not None:
            voiced = np.clip(tree.voiced_weights, MIN_PROBABILITY, 1 - MIN_PROBABILITY)
            frame_terms[:, FRAME_COLUMN] = np.log(1 - voiced)
            window_terms[:, 0] += np.log(voiced / (1 - voiced))
        return np.hstack([frame_terms, window_terms, tree.means * precisions, -0.5 * precisions])


def _apply_window(values: np.ndarray, frames: np.ndarray, window: Sequence[float]) -> np.ndarray:
    """Return (frames, static_size). Indices outside `values` are clipped to its edges."""
    filtered = np.zeros((len(frames), values.shape[1]), values.dtype)
    for offset, weight in enumerate(window, -(len(window) // 2)):
        filtered += weight * values.take(frames + offset, axis=0, mode="clip")
    return filtered
