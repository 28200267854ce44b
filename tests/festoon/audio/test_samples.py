import numpy as np
from hypothesis import given, strategies as st

from festoon.audio.samples import PEAK_CEILING, limit_peaks


@given(st.integers(0, 2000), st.integers(0, 99), st.floats(0.01, 1000))
def test_limit_peaks_enforces_ceiling_and_keeps_signs(length, seed, gain):
    samples = (gain * np.random.default_rng(seed).standard_t(2, length)).astype(np.float32)
    limited = limit_peaks(samples, 16_000)
    assert abs(limited).max(initial=0) <= PEAK_CEILING * 1.001
    assert np.array_equal(np.sign(limited), np.sign(samples))
