"""Level measures: BS.1770 loudness for playback, speech RMS for training, and mean power."""

from functools import cache

import numpy as np

from festoon.audio.samples import Samples, limit_peaks

TARGET_LUFS = -21.0
MAX_GAIN_DECIBELS = 30.0
MIN_POWER = 1e-12
BLOCK_SECONDS = 0.032  # shorter than the standard's 400 ms, because a line may be one word
RELATIVE_GATE = 0.01  # blocks below this fraction of the mean power are pauses
# The K-weighting filters of ITU-R BS.1770 at 48 kHz, as (numerator, denominator).
SHELF = (1.53512486, -2.69169619, 1.19839281), (1.0, -1.69065929, 0.73248077)
HIGH_PASS = (1.0, -2.0, 1.0), (1.0, -1.99004745, 0.99007225)


def measure_lufs(samples: np.ndarray, sample_rate: int) -> float:
    """Return the K-weighted loudness of `samples` in LUFS, excluding pauses."""
    block_size = 1 << round(np.log2(BLOCK_SECONDS * sample_rate))
    blocks = np.pad(samples, (0, block_size - len(samples) % block_size)).reshape(-1, block_size)
    powers = np.abs(np.fft.rfft(blocks)) ** 2 @ _compute_k_weights(block_size, sample_rate)
    return float(_compute_mean_decibels(powers[powers >= RELATIVE_GATE * powers.mean()]) - 0.691)


def normalize_loudness(samples: Samples, sample_rate: int, decibels: float = 0.0) -> Samples:
    """Scale `samples` to `TARGET_LUFS + decibels`, and limit the peaks."""
    gain = min(TARGET_LUFS + decibels - measure_lufs(samples, sample_rate), MAX_GAIN_DECIBELS)
    return limit_peaks(samples * np.float32(10 ** (gain / 20)), sample_rate)


def measure_speech_rms(samples: np.ndarray, hop_length: int) -> float:
    """Return the RMS of the louder half of the non-silent frames of `hop_length` samples."""
    frames = samples[: len(samples) // hop_length * hop_length].reshape(-1, hop_length)
    powers = np.square(frames).mean(axis=1)
    powers = powers[powers >= np.percentile(powers, 99) / 1000]
    return float(np.sqrt(max(powers[powers >= np.median(powers)].mean(), MIN_POWER)))


def measure_power_decibels(samples: np.ndarray) -> float:
    """Return the unweighted, ungated mean power of `samples` in dBFS."""
    return float(_compute_mean_decibels(samples**2))


def _compute_mean_decibels(powers: np.ndarray) -> np.floating:
    return 10 * np.log10(powers.mean() + MIN_POWER)


@cache
def _compute_k_weights(block_size: int, sample_rate: int) -> np.ndarray:
    """Return the weights, shape (bins,), that map a power spectrum to a K-weighted mean square."""
    frequencies = np.minimum(np.fft.rfftfreq(block_size, 1 / sample_rate), 24000)
    z = np.exp(2j * np.pi * frequencies / 48000)
    response = np.prod([np.polyval(b, z) / np.polyval(a, z) for b, a in (SHELF, HIGH_PASS)], axis=0)
    return (2 * np.abs(response) ** 2 / block_size**2).astype(np.float32)
