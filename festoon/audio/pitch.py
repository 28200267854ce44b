"""Pitch tracking with RAPT, within a range estimated from the speaker's recordings.

RAPT is as fast as WORLD's DIO and 50 times as fast as Harvest. Unlike them, it does not extend
voicing into fricatives and pauses, which a trained voice would reproduce as buzz.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from festoon.audio.signal_libraries import pysptk

FRAMES_PER_SECOND = 200
RANGE_SAMPLE_SIZE = 24  # recordings that suffice for `estimate_pitch_range`
RAPT_INPUT_PEAK = 32000  # RAPT adds noise at a fixed level, so the input is normalized
PADDING_FRAMES = 20  # RAPT rejects very short input, and leaves the last frames unvoiced
SPIKE_WINDOW_RADIUS = 12  # frames
SPIKE_THRESHOLD = 0.17  # log F0: three semitones


class PitchRange(NamedTuple):
    """The search range of the pitch tracker, in Hz."""

    floor: float
    ceiling: float


DEFAULT_PITCH_RANGE = PitchRange(50.0, 650.0)


def track_pitch(
    samples: np.ndarray, sample_rate: int, pitch_range: PitchRange = DEFAULT_PITCH_RANGE
) -> np.ndarray:
    """Return F0 in Hz for each complete 5 ms frame, 0 where unvoiced; shape (frames,).

    `sample_rate` must be a multiple of 400.
    """
    hop_length = sample_rate // FRAMES_PER_SECOND
    frame_count = len(samples) // hop_length
    # An odd length would change the state of RAPT's noise generator for the next call.
    padded = np.zeros((frame_count + PADDING_FRAMES) * hop_length, np.float32)
    padded[: len(samples)] = samples
    padded *= RAPT_INPUT_PEAK / max(np.abs(padded).max(), 1e-6)
    f0 = pysptk.rapt(padded, sample_rate, hop_length, *pitch_range)
    return f0[:frame_count].astype(np.float64)


def estimate_pitch_range(recordings: Iterable[np.ndarray], sample_rate: int) -> PitchRange:
    """Return a range for one speaker that includes emphasis and excludes most octave errors."""
    f0 = np.concatenate([[], *(track_pitch(samples, sample_rate) for samples in recordings)])
    if not f0.any():
        return DEFAULT_PITCH_RANGE
    low, high = np.percentile(f0[f0 > 0], [25, 75])
    # Rounding keeps the range, and thus the cache keys, stable under small changes to a corpus.
    floor, ceiling = round(0.65 * low, -1), round(1.9 * high / 50) * 50
    return PitchRange(float(max(floor, 40)), float(min(ceiling, 1000)))


def remove_pitch_spikes(log_f0: np.ndarray) -> np.ndarray:
    """Replace short outliers in `log_f0` (NaN where unvoiced) with the local median.

    They are tracking errors, mostly in stop bursts and creak.
    """
    is_voiced = ~np.isnan(log_f0)
    if not is_voiced.any():
        return log_f0
    values = log_f0[is_voiced]
    padded = np.pad(values, SPIKE_WINDOW_RADIUS, mode="reflect")
    medians = np.median(sliding_window_view(padded, 2 * SPIKE_WINDOW_RADIUS + 1), axis=1)
    filtered = log_f0.copy()
    filtered[is_voiced] = np.where(np.abs(values - medians) > SPIKE_THRESHOLD, medians, values)
    return filtered


def sample_evenly[T](items: Sequence[T], size: int = RANGE_SAMPLE_SIZE) -> list[T]:
    """Return at most `size` of `items`, at evenly spaced indices."""
    count = min(size, len(items))
    return [items[index * len(items) // count] for index in range(count)]
