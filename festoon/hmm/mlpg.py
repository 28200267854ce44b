"""Maximum-likelihood parameter generation with deltas and global variance.

This is the method of Toda and Tokuda (2007), with the constants and the five iterations of
hts_engine. It stops well before convergence, and equal output requires stopping at the same point.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from festoon.hmm.banded import multiply_banded, solve_banded
from festoon.hmm.lookup import StateGaussians, floor_variances
from festoon.hmm.trees import Window
from festoon.synthesis.parameters import FloatArray

GV_ITERATIONS = 5
INITIAL_STEP, STEP_GROWTH, STEP_DECAY = 0.1, 1.2, 0.5
VARIANCE_FLOOR = 1e-19
BATCH_VALUE_COUNT = 1 << 16  # bounds the working memory of a long utterance

type Mask = NDArray[np.bool_]


class GlobalVariance(NamedTuple):
    """The target variance over time of each dimension."""

    target: FloatArray
    """(size,)."""
    weight: FloatArray
    """(size,). hts_engine uses the stored variance here, where the theory has its inverse."""
    mask: Mask
    """(frames,): where it applies."""


def generate_trajectory(
    gaussians: StateGaussians,
    states: NDArray[np.intp],
    mask: Mask,
    windows: Sequence[Window],
    gv: GlobalVariance | None,
) -> FloatArray:
    """Return (frames, size), where frame t uses row `states[t]`, and is NaN unless `mask[t]`."""
    shape = (len(gaussians.means), len(windows), -1)
    means = gaussians.means.reshape(shape)
    precisions = 1 / floor_variances(gaussians.variances.reshape(shape), VARIANCE_FLOOR)
    trajectory = np.full((len(states), means.shape[2]), np.nan)
    if not mask.any():
        return trajectory
    delta_masks = [_erode_mask(mask, window) for window in windows[1:]]
    batch_size = max(1, BATCH_VALUE_COUNT // len(states))
    for start in range(0, means.shape[2], batch_size):
        columns = slice(start, start + batch_size)
        bands, targets = _build_normal_equations(
            means[..., columns], precisions[..., columns], states[mask], windows, delta_masks
        )
        values = solve_banded(bands, targets)
        if gv and gv.mask[mask].any():
            batch_gv = GlobalVariance(gv.target[columns], gv.weight[columns], gv.mask[mask])
            values += _compute_gv_correction(values, bands, batch_gv, len(windows))
        trajectory[mask, columns] = values
    return trajectory


def _erode_mask(mask: Mask, window: Window) -> Mask:
    """Return, for each frame in `mask`, whether every frame under `window` is in it too."""
    counts = np.convolve(mask, np.ones(len(window)))[len(window) - 1 - len(window) // 2 :]
    return (counts[: len(mask)] == len(window))[mask]


def _build_normal_equations(
    means: FloatArray,
    precisions: FloatArray,
    states: NDArray[np.intp],
    windows: Sequence[Window],
    delta_masks: Sequence[Mask],
) -> tuple[FloatArray, FloatArray]:
    """Return the bands of W'PW, and W'Pm. `means` and `precisions` are (states, windows, size)."""
    frame_count, size = len(states), means.shape[2]
    margin = max(map(len, windows))
    bands = np.zeros((margin, frame_count + 2 * margin, size))
    targets = np.zeros((frame_count + 2 * margin, size))
    for index, window in enumerate(windows):
        precision = precisions[states, index]
        if index:
            precision[~delta_masks[index - 1]] = 0
        weighted_mean = precision * means[states, index]
        for tap_index, tap in enumerate(window):
            start = margin + tap_index - len(window) // 2
            if tap:
                targets[start : start + frame_count] += tap * weighted_mean
            for offset, later_tap in enumerate(window[tap_index:]):
                if tap * later_tap:
                    bands[offset, start : start + frame_count] += tap * later_tap * precision
    return bands[:, margin:-margin], targets[margin:-margin]


def _compute_gv_correction(
    values: FloatArray, bands: FloatArray, gv: GlobalVariance, window_count: int
) -> FloatArray:
    """Return the offset to `values` that trades their likelihood against their global variance.

    Optimizing the offset alone, and not its sum with `values`, makes float32 precise enough.
    """
    frame_count, size = values.shape
    mask = gv.mask.astype(np.float32)
    count = mask.sum()
    centered = np.ascontiguousarray((values - values[gv.mask.argmax()]).T, np.float32)
    matrix = np.ascontiguousarray(bands.swapaxes(1, 2), np.float32)
    flat_matrix = matrix.reshape(len(matrix), -1)
    # Scaling the objective by frame_count * window_count avoids scaling the large arrays.
    weight = (gv.weight * frame_count * window_count).astype(np.float32)
    target = gv.target.astype(np.float32)

    def compute_deviations(trajectories: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        deviations = trajectories - (trajectories @ mask / count)[:, None]
        deviations *= mask
        return deviations, np.vecdot(deviations, deviations) / count

    deviations, variance = compute_deviations(centered)
    has_variance = variance > VARIANCE_FLOOR
    scale = np.sqrt(np.abs(target) / np.where(has_variance, variance, 1))
    offset = deviations * ((scale - 1) * has_variance)[:, None]
    step, previous_cost = np.full(size, INITIAL_STEP, np.float32), None
    for _ in range(GV_ITERATIONS):
        deviations, variance = compute_deviations(centered + offset)
        gradient = multiply_banded(flat_matrix, offset.ravel()).reshape(size, -1)
        error = variance - target
        cost = np.vecdot(offset, gradient) + weight * error**2
        if previous_cost is not None:
            step[cost < previous_cost] *= STEP_GROWTH
            step[cost > previous_cost] *= STEP_DECAY
        previous_cost = cost
        weighted_error = (weight * error * (2 / frame_count))[:, None]
        curvature = deviations * deviations
        curvature *= (weight * (4 / frame_count**2))[:, None]
        curvature += weighted_error * ((frame_count - 1) / frame_count)
        curvature += matrix[0]
        deviations *= weighted_error
        gradient += deviations
        gradient *= mask
        gradient /= curvature
        gradient *= step[:, None]
        offset += gradient
    return offset.T
