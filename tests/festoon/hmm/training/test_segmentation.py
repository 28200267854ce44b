from itertools import combinations, pairwise

import numpy as np
import pytest
from scipy.stats import norm

from festoon.hmm.training.segmentation import MAX_SHIFT_FRAMES, resegment_states

FRAME_COUNT = MAX_SHIFT_FRAMES + 1  # the band then contains every segmentation
INITIAL_ENDS = np.array([[2, 5], [8, FRAME_COUNT]])


def make_random_model(seed):
    rng = np.random.default_rng(seed)
    frames, weights = (rng.normal(size=(n, 3)).astype(np.float32) for n in (FRAME_COUNT, 4))
    return frames, weights, tuple(rng.uniform(1, 4, (2, 2, 2)))


def compute_likelihood(ends, frames, weights, durations):
    means, variances = (part.ravel() for part in durations)
    spans = enumerate(pairwise([0, *ends]))
    emitted = sum((frames[start:end] @ weights[state]).sum() for state, (start, end) in spans)
    return emitted + norm.logpdf(np.diff([0, *ends]), means, np.sqrt(variances)).sum()


@pytest.mark.parametrize("fixed_phone_ends", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_resegment_states_equals_exhaustive_search(seed, fixed_phone_ends):
    model = make_random_model(seed)
    candidates = [(*inner, FRAME_COUNT) for inner in combinations(range(1, FRAME_COUNT), 3)]
    allowed = [ends for ends in candidates if ends[1] == INITIAL_ENDS[0, 1] or not fixed_phone_ends]
    expected = max(allowed, key=lambda ends: compute_likelihood(ends, *model))
    ends, score = resegment_states(*model, INITIAL_ENDS, fixed_phone_ends)
    assert tuple(ends.ravel()) == expected
    assert score == pytest.approx(compute_likelihood(expected, *model), abs=1e-4)


def test_resegment_states_limits_boundary_shift():
    frames = np.ones((100, 1), np.float32)
    weights = np.array([[1], [0]], np.float32)
    durations = np.full((1, 2), 50.0), np.full((1, 2), 1e6)
    ends, _ = resegment_states(frames, weights, durations, np.array([[20, 100]]))
    assert ends.tolist() == [[20 + MAX_SHIFT_FRAMES, 100]]
