import numpy as np
import pytest

from festoon.audio.loudness import measure_lufs, measure_power_decibels, measure_speech_rms

TONE = np.sin(2 * np.pi * 997 * np.arange(96000) / 48000).astype(np.float32)


def test_measure_lufs_matches_bs1770_reference_tone():
    assert measure_lufs(TONE, 48000) == pytest.approx(-3.01, abs=0.1)


def test_only_gated_measures_ignore_silence():
    padded = np.pad(TONE, (0, len(TONE)))
    assert measure_lufs(padded, 48000) == pytest.approx(-3.01, abs=0.1)
    assert measure_speech_rms(padded, 4800) == pytest.approx(np.sqrt(0.5), rel=0.01)
    assert measure_power_decibels(padded) == pytest.approx(-6.02, abs=0.01)
