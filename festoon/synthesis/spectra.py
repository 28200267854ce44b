"""Spectrum codings. A spectrum is (frames, size), with the gain in column 0."""

from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from festoon.synthesis.parameters import DECIBEL, FloatArray
from festoon.synthesis.threads import limit_blas_threads

POSTFILTER_BINS, TILT_BINS = 1024, 128  # the resolution of each one's power estimate
CEPSTRUM_LENGTH = 256  # of an expanded all-pole spectrum; enough for sharp formants
FRAME_BATCH_SIZE = 128
MIN_LSP_GAP = 0.25  # as a fraction of uniform spacing
LSP_STABILIZATION_PASSES = 4
MAX_LOG_AMPLITUDE = 30.0  # far above any voice, and far below overflow
EPSILON = 1e-30


@lru_cache(64)
def make_warped_basis(size: int, fft_length: int, alpha: float) -> NDArray[np.float32]:
    """Return (2, size, bins): maps mel-cepstra to log magnitudes, and to minimum phases."""
    frequency = 2 * np.pi * np.fft.rfftfreq(fft_length)
    warped = frequency + 2 * np.arctan2(alpha * np.sin(frequency), 1 - alpha * np.cos(frequency))
    angles = np.outer(np.arange(size), warped)
    return np.array([np.cos(angles), -np.sin(angles)], np.float32)


class SpectrumCoding:
    """Mel-cepstra. Subclasses are converted to these for the vocoder."""

    def convert_to_cepstra(self, spectrum: FloatArray) -> FloatArray:
        return spectrum

    def apply_gain(self, spectrum: FloatArray, log_gain: FloatArray) -> FloatArray:
        """Return `spectrum` with `log_gain`, (frames,), added to its log amplitude."""
        amplified = spectrum.copy()
        amplified[:, 0] += log_gain
        return amplified

    def postprocess(self, spectrum: FloatArray, postfilter: float, alpha: float) -> FloatArray:
        """Return a stable `spectrum`, with formants sharpened by `postfilter` at constant power."""
        if not postfilter:
            return spectrum
        sharpened = self._sharpen_formants(spectrum, postfilter)
        return self._match_power(spectrum, sharpened, alpha, POSTFILTER_BINS)

    def make_tilted_cepstra(self, spectrum: FloatArray, tilt: float, alpha: float) -> FloatArray:
        """Convert `spectrum` to mel-cepstra, and apply `tilt` dB at constant power."""
        cepstra = self.convert_to_cepstra(spectrum)
        if not tilt:
            return cepstra
        tilted = cepstra.copy()
        tilted[:, 1:2] -= tilt * DECIBEL / 2
        return MEL_CEPSTRAL_CODING._match_power(cepstra, tilted, alpha, TILT_BINS)

    def _sharpen_formants(self, spectrum: FloatArray, strength: float) -> FloatArray:
        sharpened = spectrum.copy()
        sharpened[:, 2:] *= 1 + strength
        return sharpened

    def _match_power(
        self, reference: FloatArray, spectrum: FloatArray, alpha: float, bins: int
    ) -> FloatArray:
        target, actual = (self._compute_log_power(s, alpha, bins) for s in (reference, spectrum))
        return self.apply_gain(spectrum, (target - actual) / 2)

    def _compute_log_power(self, spectrum: FloatArray, alpha: float, bins: int) -> FloatArray:
        weights = np.full(bins + 1, 1 / bins, np.float32)
        weights[[0, -1]] /= 2
        power = np.empty(len(spectrum))
        with limit_blas_threads():
            for start in range(0, len(spectrum), FRAME_BATCH_SIZE):
                frames = slice(start, start + FRAME_BATCH_SIZE)
                cepstra = self.convert_to_cepstra(spectrum[frames]).astype(np.float32)
                cosines, _ = make_warped_basis(cepstra.shape[1], 2 * bins, alpha)
                log_amplitude = np.minimum(cepstra @ cosines, MAX_LOG_AMPLITUDE)
                power[frames] = np.exp(2 * log_amplitude) @ weights
        return np.log(power + EPSILON)


class GeneralizedCepstralCoding(SpectrumCoding):
    """The filter is (1 + gamma * C(z)) ** (1 / gamma)."""

    def __init__(self, gamma: float) -> None:
        self._gamma = gamma

    def convert_to_cepstra(self, spectrum: FloatArray) -> FloatArray:
        response = 1 + self._gamma * np.fft.rfft(spectrum, 4 * CEPSTRUM_LENGTH)
        return _compute_minimum_phase_cepstra(np.log(np.abs(response) + EPSILON) / self._gamma)

    def apply_gain(self, spectrum: FloatArray, log_gain: FloatArray) -> FloatArray:
        scale = np.exp(self._gamma * log_gain)
        amplified = spectrum * scale[:, None]
        amplified[:, 0] += (scale - 1) / self._gamma
        return amplified


class LineSpectralCoding(SpectrumCoding):
    """The filter is gain * A(z) ** (1 / gamma), where A has these line spectral frequencies."""

    def __init__(self, gamma: float, has_log_gain: bool) -> None:
        self._gamma = gamma
        self._has_log_gain = has_log_gain

    def convert_to_cepstra(self, spectrum: FloatArray) -> FloatArray:
        gain, lines = spectrum[:, :1], spectrum[:, 1:]
        cosine = np.cos(2 * np.pi * np.fft.rfftfreq(4 * CEPSTRUM_LENGTH))
        # |A|^2 is a quarter of |P|^2 + |Q|^2, whose roots are alternate lines, and 0 or pi.
        ends = (1, 4 - 4 * cosine**2) if lines.shape[1] % 2 else (2 + 2 * cosine, 2 - 2 * cosine)
        products = np.ones((2, len(spectrum), len(cosine)))
        for index, line in enumerate(np.cos(lines).T):
            products[index % 2] *= 2 * (cosine - line[:, None])
        power = (ends[0] * products[0] ** 2 + ends[1] * products[1] ** 2) / 4
        log_gain = gain if self._has_log_gain else np.log(np.maximum(gain, EPSILON))
        log_magnitude = log_gain + np.log(power + EPSILON) / (2 * self._gamma)
        return _compute_minimum_phase_cepstra(log_magnitude)

    def apply_gain(self, spectrum: FloatArray, log_gain: FloatArray) -> FloatArray:
        if self._has_log_gain:
            return super().apply_gain(spectrum, log_gain)
        amplified = spectrum.copy()
        amplified[:, 0] *= np.exp(log_gain)
        return amplified

    def postprocess(self, spectrum: FloatArray, postfilter: float, alpha: float) -> FloatArray:
        stable = super().postprocess(spectrum, postfilter, alpha).copy()
        lines = stable.T[1:]
        min_gap = MIN_LSP_GAP * np.pi / stable.shape[1]
        for _ in range(LSP_STABILIZATION_PASSES):
            for lower, upper in pairwise(lines):
                deficit = np.maximum(min_gap - (upper - lower), 0)
                lower -= deficit / 2
                upper += deficit / 2
            lines[:1] = np.maximum(lines[:1], min_gap)
            lines[-1:] = np.minimum(lines[-1:], np.pi - min_gap)
        return stable

    def _sharpen_formants(self, spectrum: FloatArray, strength: float) -> FloatArray:
        """Move each inner line towards its nearer neighbour (Ling et al., 2006)."""
        lower, line, upper = spectrum[:, 1:-2], spectrum[:, 2:-1], spectrum[:, 3:]
        lower_gap, upper_gap = strength * (line - lower), strength * (upper - line)
        sharpened = spectrum.copy()
        weight = lower_gap**2 / (lower_gap**2 + upper_gap**2 + EPSILON)
        sharpened[:, 2:-1] = lower + lower_gap + weight * (upper - lower - lower_gap - upper_gap)
        return sharpened


MEL_CEPSTRAL_CODING = SpectrumCoding()


def _compute_minimum_phase_cepstra(log_magnitude: FloatArray) -> FloatArray:
    cepstra = np.fft.irfft(log_magnitude)[:, :CEPSTRUM_LENGTH]
    cepstra[:, 1:] *= 2
    return cepstra
