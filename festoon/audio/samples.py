"""Operations on mono sample arrays: peak limiting, resampling and PCM conversion."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

FULL_SCALE = 32768
PEAK_CEILING = 0.98  # fraction of full scale
LIMITER_BLOCK_SECONDS = 0.005
LIMITER_LOOKAHEAD_BLOCKS = 3

type Samples = NDArray[np.float32]
"""Shape (samples,), with full scale at 1."""


def limit_peaks(samples: Samples, sample_rate: int) -> Samples:
    """Attenuate `samples` smoothly around every peak above `PEAK_CEILING`."""
    if max(samples.max(initial=0), -samples.min(initial=0)) <= PEAK_CEILING:
        return samples
    block_size = max(1, round(LIMITER_BLOCK_SECONDS * sample_rate))
    window_size = 2 * LIMITER_LOOKAHEAD_BLOCKS + 1
    blocks = np.pad(samples, (0, -len(samples) % block_size)).reshape(-1, block_size)
    peaks = np.maximum(blocks.max(axis=1), -blocks.min(axis=1))
    max_gains = np.pad(PEAK_CEILING / np.maximum(peaks, PEAK_CEILING), window_size, mode="edge")
    # Every term of an average is within the maximum gain of both blocks that share the edge.
    min_gains = sliding_window_view(max_gains, window_size + 1).min(axis=1)
    edge_gains = sliding_window_view(min_gains, window_size).mean(axis=1)
    ramp = np.arange(block_size, dtype=np.float32) / block_size
    blocks *= edge_gains[:-1, None] * (1 - ramp) + edge_gains[1:, None] * ramp
    return blocks.ravel()[: len(samples)]


def resample(samples: Samples, sample_rate: int, target_rate: int, limit: bool = True) -> Samples:
    """Convert `samples` to `target_rate`. With `limit`, attenuate the filter's overshoot."""
    if target_rate == sample_rate:
        return samples
    import soxr

    resampled = soxr.resample(samples, sample_rate, target_rate)
    return limit_peaks(resampled, target_rate) if limit else resampled


def convert_to_pcm(samples: Samples) -> NDArray[np.int16]:
    """Convert `samples` to little-endian 16-bit PCM, saturating at full scale."""
    scaled = samples * np.float32(FULL_SCALE)
    return np.rint(scaled.clip(-FULL_SCALE, FULL_SCALE - 1, out=scaled), out=scaled).astype("<i2")
