"""Recordings without a header, as in the HTS demo. Their labels reveal the sample rate."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from festoon.audio.frames import FRAME_SECONDS
from festoon.audio.reading import MAX_SECONDS, RecordingError
from festoon_core.errors import FestoonError
from labels.label import TICKS_PER_SECOND, Label
from labels.states import convert_to_phone_level

RAW_SUFFIXES = (".raw", ".pcm")
SAMPLE_RATES = (8000, 11025, 12000, 16000, 20000, 22050, 24000, 32000, 44100, 48000, 88200, 96000)
MAX_RAW_BYTES = 2 * MAX_SECONDS * SAMPLE_RATES[-1]
MIN_LENGTH_RATIO, MAX_LENGTH_RATIO = 0.97, 1.2
"""Of a recording's length to that of its labels, which may stop inside the final pause."""
MIN_CORRELATION = 0.3  # of adjacent samples; speech that is decoded wrongly is white noise


class RawFormat(NamedTuple):
    sample_rate: int
    dtype: str


def read_raw_samples(path: Path, dtype: str) -> np.ndarray:
    if path.stat().st_size > MAX_RAW_BYTES:
        raise RecordingError(path, "too long", f"exceeds {MAX_RAW_BYTES:,} bytes")
    return np.fromfile(path, dtype).astype(np.int16)


def detect_raw_format(utterances: Sequence[tuple[Path, list[Label]]]) -> RawFormat:
    """Return the format that the 16-bit recordings of `utterances` share, or raise `FestoonError`.

    The rate gives them the length of their labels. Of several such rates, it is the one at which
    the level varies least within the phones.
    """
    paths, remedy = [path for path, _ in utterances], "; convert the recordings to WAV"
    signals = {dtype: [read_raw_samples(p, dtype) for p in paths] for dtype in ("<i2", ">i2")}
    correlations = {dtype: _correlate_neighbors(np.concatenate(s)) for dtype, s in signals.items()}
    dtype = max(correlations, key=correlations.__getitem__)
    if correlations[dtype] < MIN_CORRELATION:
        raise FestoonError(f"expected 16-bit samples of speech{remedy}", paths[0])
    ends = [
        np.array([phone.end for phone in convert_to_phone_level(labels)]) / TICKS_PER_SECOND
        for _, labels in utterances
    ]
    pairs = list(zip(signals[dtype], ends, strict=True))
    ratio = np.median([len(samples) / max(times[-1], FRAME_SECONDS) for samples, times in pairs])
    rates = [rate for rate in SAMPLE_RATES if MIN_LENGTH_RATIO <= ratio / rate <= MAX_LENGTH_RATIO]
    if not rates:
        message = f"{ratio:,.0f} samples in a second of the labels is no standard rate{remedy}"
        raise FestoonError(message, paths[0])
    rate = min(rates, key=lambda rate: sum(_measure_level_variation(*p, rate) for p in pairs))
    return RawFormat(rate, dtype)


def _correlate_neighbors(samples: np.ndarray) -> float:
    values = samples.astype(np.float32)
    return float(values[1:] @ values[:-1] / (values @ values + 1))


def _measure_level_variation(samples: np.ndarray, phone_ends: np.ndarray, rate: int) -> float:
    """Return the fraction of the variance of the frames' log power that is within the phones."""
    hop = round(FRAME_SECONDS * rate)
    if not (frame_count := len(samples) // hop):
        return 0.0
    levels = np.log1p(samples[: frame_count * hop].reshape(-1, hop).var(axis=1))
    phones = np.searchsorted(phone_ends[:-1], np.arange(frame_count) * hop / rate)
    means = np.bincount(phones, levels) / np.maximum(np.bincount(phones), 1)
    return float((levels - means[phones]).var() / (levels.var() + 1e-9))
