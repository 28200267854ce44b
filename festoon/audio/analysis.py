"""WORLD analysis of recordings into mel-cepstra, log F0 and band aperiodicity."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from festoon.audio.frames import FRAME_SECONDS
from festoon.audio.loudness import measure_speech_rms
from festoon.audio.pitch import PitchRange, estimate_pitch_range, sample_evenly, track_pitch
from festoon.audio.reading import read_audio
from festoon.audio.signal_libraries import pysptk, pyworld
from festoon_core.cache import DiskCache
from festoon_core.fingerprint import compute_file_digest, compute_fingerprint
from festoon_core.parallel import map_jobs, track_progress

ANALYSIS_VERSION = 1
"""Part of the cache key: increment it whenever the features of a recording change."""

TARGET_SPEECH_RMS = 2000.0  # on the 16-bit scale
POWER_FLOOR = 1.0  # keeps the log spectrum of digital silence finite
PASSBAND_FRACTION = 0.94  # above it, the envelope is that of the anti-aliasing filter
APERIODICITY_STRIDE = 5  # D4C is the slowest step, and its output varies slowly


class AnalysisFormat(NamedTuple):
    """The analysis settings, which voices must share to be interpolated."""

    sample_rate: int
    order: int
    alpha: float

    @property
    def hop_length(self) -> int:
        return round(self.sample_rate * FRAME_SECONDS)


ANALYSIS_FORMATS = {
    16000: AnalysisFormat(16000, 34, 0.42),
    24000: AnalysisFormat(24000, 39, 0.47),
    32000: AnalysisFormat(32000, 44, 0.5),
    48000: AnalysisFormat(48000, 49, 0.55),
}


class WorldFeatures(NamedTuple):
    spectrum: np.ndarray
    """The mel-cepstrum; shape (frames, order + 1)."""
    log_f0: np.ndarray
    """Shape (frames,); NaN where unvoiced."""
    aperiodicity: np.ndarray
    """In dB at multiples of 3 kHz; shape (frames, bands); NaN where not measured."""


def analyze_corpus(
    recordings: Sequence[Path],
    format: AnalysisFormat,
    disk_cache: DiskCache,
    jobs: int | None = None,
) -> tuple[list[WorldFeatures], PitchRange]:
    """Return the features of one speaker's `recordings`, and the speaker's pitch range.

    The caller evicts from `disk_cache` when its job ends.
    """
    pitch_range = estimate_corpus_pitch_range(recordings, format)
    keys = [_compute_cache_key(path, format, pitch_range) for path in recordings]
    entries = [disk_cache.load_value(key) for key in keys]
    missing = [index for index, entry in enumerate(entries) if entry is None]
    analyze = partial(analyze_recording, format=format, pitch_range=pitch_range)
    results = map_jobs(analyze, [recordings[index] for index in missing], jobs if missing else 1)
    progress = track_progress(results, "Analysing", len(missing))
    for index, features in zip(missing, progress, strict=True):
        disk_cache.store_value(keys[index], features)
        entries[index] = features
    return [WorldFeatures(*entry) for entry in entries], pitch_range


def estimate_corpus_pitch_range(recordings: Sequence[Path], format: AnalysisFormat) -> PitchRange:
    subset = (read_audio(path, format.sample_rate).samples for path in sample_evenly(recordings))
    return estimate_pitch_range(subset, format.sample_rate)


def load_features(
    recording: Path, format: AnalysisFormat, pitch_range: PitchRange, disk_cache: DiskCache
) -> WorldFeatures:
    """Return what `analyze_corpus` gives for one `recording`, through the same cache entry."""
    key = _compute_cache_key(recording, format, pitch_range)
    if (features := disk_cache.load_value(key)) is None:
        disk_cache.store_value(key, features := analyze_recording(recording, format, pitch_range))
    return WorldFeatures(*features)


def _compute_cache_key(path: Path, format: AnalysisFormat, pitch_range: PitchRange) -> str:
    return compute_fingerprint(ANALYSIS_VERSION, compute_file_digest(path), format, pitch_range)


def read_normalized_samples(recording: Path, format: AnalysisFormat) -> np.ndarray:
    """Return a whole number of frames of `recording`, scaled to `TARGET_SPEECH_RMS`."""
    audio = read_audio(recording, format.sample_rate)
    samples = np.zeros(audio.frame_count * format.hop_length)
    samples[: len(audio.samples)] = audio.samples[: len(samples)]
    samples *= TARGET_SPEECH_RMS / measure_speech_rms(samples, format.hop_length)
    return samples


def analyze_recording(
    recording: Path, format: AnalysisFormat, pitch_range: PitchRange
) -> WorldFeatures:
    """Return the features of `recording`, after scaling it to `TARGET_SPEECH_RMS`."""
    samples = read_normalized_samples(recording, format)
    f0 = track_pitch(samples, format.sample_rate, pitch_range)
    times = (np.arange(len(samples) // format.hop_length) + 0.5) * FRAME_SECONDS
    envelope = pyworld.cheaptrick(
        samples, f0, times, format.sample_rate, f0_floor=pitch_range.floor
    )
    cutoff_bin = int(PASSBAND_FRACTION * envelope.shape[1])
    envelope[:, cutoff_bin:] = envelope[:, cutoff_bin - 1 : cutoff_bin]
    return WorldFeatures(
        compute_mel_cepstrum(envelope + POWER_FLOOR, format).astype(np.float32),
        np.log(np.where(f0 > 0, f0, np.nan)).astype(np.float32),
        _compute_aperiodicity(samples, f0, times, format.sample_rate),
    )


def compute_mel_cepstrum(power: np.ndarray, format: AnalysisFormat) -> np.ndarray:
    """Convert power spectra of shape (..., bins) to mel-cepstra of shape (..., order + 1)."""
    return np.log(power) @ _compute_cepstral_basis(power.shape[-1], format)


@cache
def _compute_cepstral_basis(bin_count: int, format: AnalysisFormat) -> np.ndarray:
    """Return `sp2mc`, which is linear in the log spectrum, as a (bins, order + 1) matrix."""
    return pysptk.sp2mc(np.exp(np.eye(bin_count)), format.order, format.alpha)


def _compute_aperiodicity(
    samples: np.ndarray, f0: np.ndarray, times: np.ndarray, sample_rate: int
) -> np.ndarray:
    bands = np.full((len(f0), pyworld.get_num_aperiodicities(sample_rate)), np.nan, np.float32)
    indices = np.flatnonzero(f0)[APERIODICITY_STRIDE // 2 :: APERIODICITY_STRIDE]
    if len(indices):
        ratios = pyworld.d4c(samples, f0[indices], times[indices], sample_rate, threshold=0)
        bands[indices] = pyworld.code_aperiodicity(ratios, sample_rate)
    return bands
