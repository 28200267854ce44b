import numpy as np
from hypothesis import given, strategies as st
from scipy.linalg import solveh_banded

from festoon.hmm.banded import multiply_banded, solve_banded


@given(st.integers(1, 70), st.integers(1, 5), st.integers(0, 99))
def test_solve_banded_matches_lapack(length, width, seed):
    rng = np.random.default_rng(seed)
    bands, targets = rng.uniform(-1, 1, (width, length, 3)), rng.normal(size=(length, 3))
    bands[0] += 2 * width
    for offset in range(1, width):
        bands[offset, -offset:] = 0
    solution = solve_banded(bands, targets)
    expected = solveh_banded(bands[:length, :, 0], targets[:, 0], lower=True)
    np.testing.assert_allclose(solution[:, 0], expected, atol=1e-12)
    np.testing.assert_allclose(multiply_banded(bands, solution), targets, atol=1e-12)
