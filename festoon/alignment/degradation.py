"""Measuring the noise, reverberation and clipping of a recording, without its alignment."""

import math

import numpy as np
from scipy import ndimage

from festoon.alignment.features import BAND_COUNT, POWER_FLOOR, AlignmentFeatures
from festoon.audio.frames import FRAME_SECONDS
from festoon.audio.quality import RecordingQuality
from festoon.audio.samples import Samples

BLOCK_FRAMES = 4
SPAN_BLOCKS = 4
"""The noise floor is a mean over this many blocks, and a decay is measured across as many."""
MIN_SPEECH_BLOCKS = 40
"""Less speech than this may have no gap that shows the noise floor, and no abrupt offset."""
SPEECH_POWER = 10**-2.5
MAX_SNR_DB = 60.0
NOISE_FLOOR_BIAS = 1.5
"""The mean power of stationary noise over its minimum."""
DECAY_BANDS = np.arange(2, 23, 4)  # the edges of five groups, from 250 Hz to 5 kHz
DECAY_SCALE = 2.3
DECAY_OFFSET_SECONDS = 0.23
"""These map the fastest decay to RT60, as fitted to simulated rooms. Dry speech decays no faster
than the vocal tract closes, and the end of the direct sound steepens a room's decay."""
AMPLITUDE_BINS = 32


def measure_quality(samples: Samples, features: AlignmentFeatures) -> RecordingQuality:
    quality = RecordingQuality(clipped_percent=_measure_clipping(samples))
    frames = np.exp(features.log_bands[: len(features.log_bands) // BLOCK_FRAMES * BLOCK_FRAMES])
    power = frames.reshape(-1, BLOCK_FRAMES, BAND_COUNT).mean(axis=1)
    if np.count_nonzero(power.sum(axis=1) > SPEECH_POWER) < MIN_SPEECH_BLOCKS:
        return quality
    return quality._replace(
        snr_db=_measure_snr(power), reverberation_seconds=_measure_reverberation(power)
    )


def _measure_snr(power: np.ndarray) -> float:
    """Take each band's minimum as its noise, which needs no pause in the recording."""
    totals = power.sum(axis=1)
    is_audible = totals > 1.0002 * BAND_COUNT * POWER_FLOOR  # digital silence would hide the noise
    minima = ndimage.uniform_filter1d(power[is_audible], SPAN_BLOCKS, axis=0).min(axis=0)
    noise = NOISE_FLOOR_BIAS * float((minima - POWER_FLOOR).sum())
    speech = float(totals[totals > SPEECH_POWER].mean())
    floor = speech * 10 ** (-MAX_SNR_DB / 10)
    return 10 * math.log10(max(speech - noise, floor) / max(noise, floor))


def _measure_reverberation(power: np.ndarray) -> float:
    """Estimate RT60 from the fastest decay, which a room limits."""
    decibels = 10 * np.log10(np.add.reduceat(power, DECAY_BANDS, axis=1)[:, :-1])
    decibels = decibels[:-SPAN_BLOCKS]  # an edit may end the recording abruptly
    drop = np.median((decibels[:-SPAN_BLOCKS] - decibels[SPAN_BLOCKS:]).max(axis=0))
    seconds = 60 * SPAN_BLOCKS * BLOCK_FRAMES * FRAME_SECONDS / max(float(drop), 1.0)
    return max(DECAY_SCALE * seconds - DECAY_OFFSET_SECONDS, 0.0)


def _measure_clipping(samples: Samples) -> float:
    """Return the percentage of samples that pile up near the peak.

    Natural amplitudes get rarer as they grow. The excess over that trend survives a later change
    of gain, resampling or lossy coding, which a count of samples at full scale does not.
    """
    amplitudes = np.abs(samples)
    peak = amplitudes.max()
    upper = amplitudes[amplitudes > peak / 4] * ((AMPLITUDE_BINS - 0.01) / peak)
    counts = np.bincount(upper.astype(np.int64))[AMPLITUDE_BINS // 4 :]
    excess = (counts - np.minimum.accumulate(counts))[AMPLITUDE_BINS // 4 :]
    return 100 * int(excess.sum()) / len(samples)
