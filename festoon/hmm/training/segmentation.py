"""Viterbi segmentation under a hidden semi-Markov model, in a band around the current ends."""

import numpy as np

from festoon_core.compilation import compile_kernel

MAX_SHIFT_FRAMES = 10  # of one boundary in one pass


def resegment_states(
    frames: np.ndarray,
    weights: np.ndarray,
    durations: tuple[np.ndarray, np.ndarray],
    ends: np.ndarray,
    fixed_phone_ends: bool = False,
) -> tuple[np.ndarray, float]:
    """Return the most likely state ends near `ends` (phones, states), and their log likelihood.

    The log likelihood of a frame in a state is the dot product of its row of `frames` and the
    state's row of `weights`. `durations` holds the means and variances, each shaped like `ends`.
    """
    max_shift = np.full(ends.shape, MAX_SHIFT_FRAMES)
    max_shift[slice(None) if fixed_phone_ends else -1, -1] = 0
    earliest = np.r_[0, np.maximum(ends - max_shift, 1).ravel()]
    latest = np.r_[0, np.minimum(ends + max_shift, len(frames)).ravel()]
    means, variances = (moment.ravel().astype(np.float64) for moment in durations)
    best_ends, score = _search_band(frames, weights, means, variances, earliest, latest)
    return best_ends.reshape(ends.shape), score


@compile_kernel(fastmath={"reassoc", "contract"})
def _search_band(
    frames: np.ndarray,
    weights: np.ndarray,
    means: np.ndarray,
    variances: np.ndarray,
    earliest: np.ndarray,
    latest: np.ndarray,
) -> tuple[np.ndarray, float]:
    """State `s` starts in [earliest[s], latest[s]], and ends where state `s + 1` starts."""
    state_count = len(weights)
    scores = np.full((state_count + 1, 2 * MAX_SHIFT_FRAMES + 1), -np.inf)
    starts = np.zeros((state_count + 1, 2 * MAX_SHIFT_FRAMES + 1), np.int64)
    scores[0, 0] = 0
    for state in range(state_count):
        first = earliest[state]
        cumsum = np.zeros(latest[state + 1] - first + 1)  # the log likelihood from frame `first`
        for step in range(len(cumsum) - 1):
            product = np.float32(0)
            for column in range(frames.shape[1]):
                product += frames[first + step, column] * weights[state, column]
            cumsum[step + 1] = cumsum[step] + product
        constant = np.log(2 * np.pi * variances[state])
        for offset, end in enumerate(range(earliest[state + 1], latest[state + 1] + 1)):
            for start in range(first, min(latest[state] + 1, end)):
                score = scores[state, start - first] + cumsum[end - first] - cumsum[start - first]
                score -= 0.5 * (constant + (end - start - means[state]) ** 2 / variances[state])
                if score > scores[state + 1, offset]:
                    scores[state + 1, offset], starts[state + 1, offset] = score, start
    ends = np.empty(state_count, np.int64)
    end = latest[state_count]
    for state in range(state_count, 0, -1):
        ends[state - 1] = end
        end = starts[state, end - earliest[state]]
    return ends, scores[state_count, 0]
