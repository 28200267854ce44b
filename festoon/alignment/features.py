"""The aligner's features: mel cepstra, normalized for level, microphone and room."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft, ndimage

from festoon.audio.frames import FRAME_SECONDS
from festoon.audio.reading import Audio

SAMPLE_RATE = 16_000
HOP_LENGTH = round(SAMPLE_RATE * FRAME_SECONDS)
WINDOW_LENGTH = 320
WINDOW_OFFSET = 96
"""Each window is centred 6 ms after its frame. This cancels the delay of a flat-start model's
boundaries, measured on synthetic speech with known boundaries."""
FFT_SIZE = 512
BAND_COUNT = 26
CEPSTRUM_SIZE = 13
WARPS = (1.0, 0.87, 1.15, 0.75, 1.3, 1.5)
"""The vocal tract length warps to search: from five semitones down to seven up."""
WARP_KNEE_HERTZ = 6500
DELTA_RADIUS = 3  # in frames
POWER_FLOOR = 10**-5.8
"""Added to each band, relative to the reference level, so digital silence matches a quiet room."""
REFERENCE_FRAME_COUNT = 40
"""The reference level is reached by this many frames: more than a click, fewer than a word."""
SPEECH_DECIBELS = -25
MIN_STABLE_MEAN_FRAMES = 250
BACKGROUND_DECIBELS = 2.5
MIN_BACKGROUND_FRAMES = 61
"""A run this long within `BACKGROUND_DECIBELS` of the noise floor is not part of any phone."""

type Float32Array = NDArray[np.float32]


class AlignmentFeatures(NamedTuple):
    vectors: Float32Array
    """(frames, 3 * CEPSTRUM_SIZE): cepstra, deltas and delta-deltas."""
    decibels: Float32Array
    """(frames,): the level, relative to the reference level."""
    is_background: NDArray[np.bool_]
    """(frames,)"""
    cepstral_mean: Float32Array
    """(CEPSTRUM_SIZE,): the mean over the speech frames, already subtracted from `vectors`."""
    speech_frame_count: int
    log_bands: Float32Array
    """(frames, BAND_COUNT): the natural logarithm of the power, relative to the reference level."""

    def blend_mean(self, speaker_mean: Float32Array) -> Self:
        """Subtract `speaker_mean` in part, if there is too little speech for `cepstral_mean`."""
        weight = max(0.0, 1 - self.speech_frame_count / MIN_STABLE_MEAN_FRAMES)
        shift = np.pad(weight * (self.cepstral_mean - speaker_mean), (0, 2 * CEPSTRUM_SIZE))
        return self._replace(vectors=self.vectors + shift) if weight else self


def extract_features(audio: Audio, warp: float = 1.0) -> AlignmentFeatures:
    """Return the features of `audio`, which must be at `SAMPLE_RATE`.

    `warp` is the speaker's formant frequencies over the model's. It changes only the cepstra.
    """
    spectra = _compute_power_spectra(audio)
    power = spectra @ _build_mel_filters(1.0)
    total = power.sum(axis=1)
    reference = np.sort(total)[-min(REFERENCE_FRAME_COUNT, len(total) // 4)] + 1e-12
    log_bands = np.log(power / reference + POWER_FLOOR)
    decibels = 10 * np.log10(total / reference + POWER_FLOOR)
    is_background = _detect_background(log_bands)
    warped = log_bands
    if warp != 1:
        warped = np.log(spectra @ _build_mel_filters(warp) / reference + POWER_FLOOR)
    cepstra = fft.dct(warped, norm="ortho")[:, :CEPSTRUM_SIZE]
    is_speech = (decibels > SPEECH_DECIBELS) & ~is_background
    mean = cepstra[is_speech].mean(axis=0) if is_speech.any() else cepstra.mean(axis=0)
    deltas = _compute_deltas(cepstra)
    vectors = np.hstack([cepstra - mean, deltas, _compute_deltas(deltas)])
    return AlignmentFeatures(
        vectors, decibels, is_background, mean, int(is_speech.sum()), log_bands
    )


def compute_speaker_mean(sample: Sequence[AlignmentFeatures]) -> Float32Array:
    weights = [features.speech_frame_count + 1 for features in sample]
    means = [features.cepstral_mean for features in sample]
    return np.average(means, axis=0, weights=weights).astype(np.float32)


def _compute_power_spectra(audio: Audio) -> Float32Array:
    """Return (frames, FFT bins)."""
    padding = (WINDOW_LENGTH - HOP_LENGTH) // 2 - WINDOW_OFFSET, WINDOW_LENGTH
    padded = np.pad(audio.samples, padding, mode="reflect")
    windows = sliding_window_view(padded, WINDOW_LENGTH)[::HOP_LENGTH][: audio.frame_count]
    spectra = fft.rfft(windows * np.hanning(WINDOW_LENGTH).astype(np.float32), FFT_SIZE)
    return spectra.real**2 + spectra.imag**2


@cache
def _build_mel_filters(warp: float) -> Float32Array:
    """Return (FFT bins, BAND_COUNT): triangles evenly spaced in mels from 70 to 7,400 Hz.

    Frequencies up to a knee are divided by `warp`, and the Nyquist frequency maps to itself.
    """
    knee, nyquist = WARP_KNEE_HERTZ * min(warp, 1), SAMPLE_RATE / 2
    hertz = np.fft.rfftfreq(FFT_SIZE, 1 / SAMPLE_RATE)
    mels = np.log1p(np.interp(hertz, [0, knee, nyquist], [0, knee / warp, nyquist]) / 700)
    lowest, highest = np.log1p([70 / 700, 7400 / 700])
    edges, step = np.linspace(lowest, highest, BAND_COUNT + 2, retstep=True)
    return np.maximum(0, 1 - np.abs(mels[:, None] - edges[1:-1]) / step).astype(np.float32)


def _compute_deltas(values: Float32Array) -> Float32Array:
    ramp = np.arange(-DELTA_RADIUS, DELTA_RADIUS + 1)
    return ndimage.correlate1d(values, ramp / np.abs(ramp).sum(), axis=0, mode="nearest")


def _detect_background(log_bands: Float32Array) -> NDArray[np.bool_]:
    decibels = ndimage.uniform_filter1d(log_bands.mean(axis=1) * (10 / np.log(10)), 9)
    is_quiet = decibels < np.quantile(decibels, 0.05) + BACKGROUND_DECIBELS
    eroded = ndimage.minimum_filter1d(is_quiet, MIN_BACKGROUND_FRAMES)
    # A dilation that is smaller than the erosion keeps the faint ends of words.
    return ndimage.maximum_filter1d(eroded, MIN_BACKGROUND_FRAMES - 20)
