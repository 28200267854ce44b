"""Maximum-likelihood state durations. Means and variances are (phones, states), in frames."""

import heapq
from collections.abc import Sequence

import numpy as np

from festoon.hmm.lookup import floor_variances
from festoon.synthesis.durations import check_frame_count
from festoon.synthesis.parameters import FloatArray, IntArray

VARIANCE_FLOOR = 1e-10


def fit_durations_to_speed(means: FloatArray, variances: FloatArray, speed: float) -> IntArray:
    """Return the likeliest durations whose total is that of `means` divided by `speed`."""
    if speed != 1:
        return fit_durations(means, variances, means.sum() / speed)
    check_frame_count(np.abs(means).sum())
    return _round_durations(means)


def fit_durations_to_ends(
    means: FloatArray, variances: FloatArray, end_frames: Sequence[float | None]
) -> IntArray:
    """End each phone at its `end_frames` entry. Phones with None share the next one's span."""
    durations = fit_durations_to_speed(means, variances, 1)
    check_frame_count(max(end or 0 for end in end_frames))
    start = elapsed = 0
    for stop, end in enumerate(end_frames, 1):
        if end is not None:
            span = slice(start, stop)
            durations[span] = fit_durations(means[span], variances[span], end - elapsed)
            start, elapsed = stop, elapsed + int(durations[span].sum())
    return durations


def fit_durations(means: FloatArray, variances: FloatArray, frame_count: float) -> IntArray:
    """Return `means + rho * variances`, summing to `frame_count`; each state has a frame."""
    check_frame_count(max(frame_count, np.abs(means).sum()))
    target = int(frame_count + 0.5)
    if target <= means.size:
        return np.ones(means.shape, np.int64)
    variances = floor_variances(variances, VARIANCE_FLOOR)
    rho = (target - means.sum()) / variances.sum()
    durations = _round_durations(means + rho * variances)
    return _distribute_remainder(durations, target - int(durations.sum()), means, variances, rho)


def _round_durations(frames: FloatArray) -> IntArray:
    return np.maximum(frames + 0.5, 1).astype(np.int64)


def _distribute_remainder(
    durations: IntArray, remainder: int, means: FloatArray, variances: FloatArray, rho: float
) -> IntArray:
    """Add or remove single frames, each in the state whose own rho stays nearest to `rho`."""
    step = 1 if remainder > 0 else -1
    frames, mean, variance = durations.ravel().tolist(), means.ravel(), variances.ravel()

    def score_state(state: int) -> tuple[float, int]:
        return abs(rho - (frames[state] + step - mean[state]) / variance[state]), state

    heap = sorted(score_state(state) for state, count in enumerate(frames) if count + step > 0)
    for _ in range(abs(remainder)):
        _, state = heapq.heappop(heap)
        frames[state] += step
        if frames[state] + step > 0:
            heapq.heappush(heap, score_state(state))
    return np.reshape(frames, durations.shape)
