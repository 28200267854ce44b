import numpy as np
import pytest
from scipy.signal import lfilter, sawtooth

from festoon.audio.pitch import (
    DEFAULT_PITCH_RANGE,
    estimate_pitch_range,
    sample_evenly,
    track_pitch,
)

SAMPLE_RATE = 16000


def make_sawtooth(frequency, seconds=0.5):
    wave = sawtooth(2 * np.pi * frequency * np.arange(int(seconds * SAMPLE_RATE)) / SAMPLE_RATE)
    return 0.03 * lfilter([1], [1, -0.9], wave)


@pytest.mark.parametrize("frequency", [70, 120, 220, 400])
@pytest.mark.parametrize("gain", [1, 0.001])
def test_track_pitch_is_accurate_at_any_gain(frequency, gain):
    pitch = track_pitch(gain * np.r_[np.zeros(4000), make_sawtooth(frequency)], SAMPLE_RATE)
    assert len(pitch) == 150
    assert not pitch[:45].any()
    assert pitch[55:145] == pytest.approx(frequency, rel=0.02)


def test_track_pitch_is_independent_of_previous_call():
    expected = track_pitch(make_sawtooth(150), SAMPLE_RATE)
    for length in (1001, 1002, 1003):
        track_pitch(make_sawtooth(200)[:length], SAMPLE_RATE)
        assert np.array_equal(track_pitch(make_sawtooth(150), SAMPLE_RATE), expected)


@pytest.mark.parametrize("length", [0, 79, 200, 8000])
def test_track_pitch_marks_silence_unvoiced(length):
    assert track_pitch(np.zeros(length), SAMPLE_RATE).tolist() == [0] * (length // 80)


def test_estimate_pitch_range_contains_speaker_pitch():
    floor, ceiling = estimate_pitch_range(
        [make_sawtooth(100), make_sawtooth(110), make_sawtooth(130)], SAMPLE_RATE
    )
    assert 55 < floor < 80
    assert 200 < ceiling < 300
    assert (
        estimate_pitch_range([np.zeros(8000)], SAMPLE_RATE)
        == estimate_pitch_range([], SAMPLE_RATE)
        == DEFAULT_PITCH_RANGE
    )


def test_sample_evenly_spaces_indices():
    assert sample_evenly(range(100), 4) == [0, 25, 50, 75]
    assert sample_evenly(range(2), 4) == [0, 1]
