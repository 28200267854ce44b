"""The excitation signal: hts_engine's pulse train and noise, and their mixture."""

import math
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from festoon.audio.samples import Samples
from festoon.synthesis.model import AcousticFormat
from festoon.synthesis.parameters import FloatArray, IntArray, Parameters
from festoon.synthesis.spectra import MAX_LOG_AMPLITUDE, make_warped_basis
from festoon.synthesis.vocoders.source_filter_format import APERIODICITY_SIZE

MIN_F0, MAX_F0 = 20, 20_000
MIN_NOISE_LENGTH, MAX_NOISE_LENGTH = 1 << 17, 1 << 22  # the table doubles on demand, then repeats
BAND_EDGES_HERTZ = (1000, 2000, 4000, 6000)  # of the standard five aperiodicity bands
MAX_SHIMMER = 0.5  # the gain and loss of alternate pulses at roughness=1
FULL_BREATHINESS_HERTZ = 3000
MIXING_DELAY_SECONDS = 0.001  # the pre-ringing of the zero-phase band filters


class PulseTrain(NamedTuple):
    """The glottal pulses of an utterance, in order."""

    sample_indices: IntArray
    amplitudes: FloatArray


def generate_pulses(log_f0: FloatArray, sample_rate: int, frame_period: int) -> PulseTrain:
    """Return pulses of unit power. In each frame the period moves linearly to that frame's."""
    periods = np.nan_to_num(sample_rate / np.exp(log_f0.clip(math.log(MIN_F0), math.log(MAX_F0))))
    indices, lengths = [], []
    previous = elapsed = 0.0  # `elapsed` is the time since the last pulse, at the frame's start
    for frame, period in enumerate(periods.tolist()):
        if period and not previous:
            previous = elapsed = period
        slope = (period - previous) / frame_period
        sample = 0
        while period:
            remaining = previous + slope * sample - (elapsed + sample + 1)
            if remaining > 0:
                sample += math.ceil(remaining / (1 - slope)) if slope < 1 else frame_period
            if sample >= frame_period:
                break
            indices.append(frame * frame_period + sample)
            lengths.append(previous + slope * sample)
            elapsed -= lengths[-1]
            sample += 1
        previous, elapsed = period, elapsed + frame_period
    return PulseTrain(np.array(indices, np.int64), np.sqrt(lengths))


def compute_shimmer(pulse_count: int, roughness: float) -> FloatArray:
    """Return alternately strong and weak gains of unit power, which add a subharmonic."""
    depth = MAX_SHIMMER * roughness
    return np.resize([1 + depth, 1 - depth], pulse_count) / math.hypot(1, depth)


def get_noise(offset: int, count: int) -> Samples:
    """Return `count` samples at `offset` of hts_engine's Gaussian noise sequence."""
    offset %= MAX_NOISE_LENGTH
    length = max(MIN_NOISE_LENGTH, 1 << (offset + count).bit_length())
    table = _make_noise_table(min(length, MAX_NOISE_LENGTH))
    if offset + count <= len(table):
        return table[offset : offset + count]
    return table.take(np.arange(offset, offset + count), mode="wrap")


@cache
def _make_noise_table(length: int) -> Samples:
    """Run the C standard's example generator, seeded with 1, through Marsaglia's polar method."""
    draw_count = 2 * (length * 2 // 3)  # the method accepts pi / 4 of its pairs
    powers = np.cumprod(np.full(draw_count, 1103515245, np.uint32), dtype=np.uint32)
    states = powers + 12345 * (np.cumsum(powers, dtype=np.uint32) - powers + 1)
    pairs = (((states >> 16) & 32767).astype(np.float32) * 2 - 32767).reshape(-1, 2) / 32767
    squares = pairs[:, 0] ** 2 + pairs[:, 1] ** 2
    accepted = (squares <= 1) & (squares > 0)
    scales = np.sqrt(-2 * np.log(squares[accepted]) / squares[accepted])
    table = (pairs[accepted] * scales[:, None]).ravel()[:length]
    table.flags.writeable = False
    return table


def compute_mixing_delay(acoustic_format: AcousticFormat, breathiness: float) -> int | None:
    """Return the delay of mixed excitation in samples; None if pulses and noise never mix."""
    if acoustic_format.low_pass_tap_count:
        return acoustic_format.low_pass_tap_count // 2
    if (
        acoustic_format.aperiodicity_band_count
        or acoustic_format.has_cepstral_excitation
        or breathiness
    ):
        return round(MIXING_DELAY_SECONDS * acoustic_format.sample_rate)
    return None


class ExcitationMixer:
    """Computes the gains of the pulses and of the noise, for each frame and frequency."""

    def __init__(
        self, acoustic_format: AcousticFormat, breathiness: float, fft_length: int
    ) -> None:
        hertz = np.fft.rfftfreq(fft_length, 1 / acoustic_format.sample_rate)
        self._tap_count = acoustic_format.low_pass_tap_count
        self._basis = np.ones((1, len(hertz)), np.float32)  # maps `Parameters.excitation` to gains
        self._is_cepstral = acoustic_format.has_cepstral_excitation
        if self._is_cepstral:
            self._basis = make_warped_basis(APERIODICITY_SIZE, fft_length, acoustic_format.alpha)[0]
        elif self._tap_count:
            self._basis = _make_tap_responses(self._tap_count, fft_length)
        elif acoustic_format.aperiodicity_band_count:
            self._basis = _make_band_responses(acoustic_format.aperiodicity_band_count, hertz)
        # Noise replaces high frequencies first, and the lowest harmonics only in a whisper.
        lowest_exponent = 3 + 9 * (1 - breathiness) ** 3
        exponent = np.interp(hertz, [0, FULL_BREATHINESS_HERTZ], [lowest_exponent, 1])
        self._noise_fraction = (breathiness**exponent).astype(np.float32)

    def compute_gains(
        self, parameters: Parameters, frames: slice | np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the pulse gains and the noise gains of `frames`, each (frames, bins)."""
        voiced = ~np.isnan(parameters.log_f0[frames, None])
        if parameters.excitation is None:
            pulses = voiced * self._basis
        elif self._is_cepstral:  # the aperiodicity also decides voicing
            logits = (
                parameters.excitation[frames, :APERIODICITY_SIZE].astype(np.float32) @ self._basis
            )
            pulses = 1 / (1 + np.exp(np.minimum(logits, MAX_LOG_AMPLITUDE)))
        elif self._tap_count:
            taps = (parameters.excitation[frames] * voiced).astype(np.float32)
            pulses = (taps @ self._basis).view(np.complex64)
        else:  # in decibels of power, mixed as in RHVoice
            periodicity = 1 - 10 ** (np.minimum(parameters.excitation[frames], 0) / 10)
            pulses = (periodicity * voiced).astype(np.float32) @ self._basis
        if not self._noise_fraction.any():
            return pulses, 1 - pulses
        noise = np.sqrt(np.abs(1 - pulses) ** 2 + self._noise_fraction * np.abs(pulses) ** 2)
        return pulses * np.sqrt(1 - self._noise_fraction), noise


@lru_cache(32)
def _make_tap_responses(tap_count: int, fft_length: int) -> NDArray[np.float32]:
    """Return (taps, 2 * bins): each tap's complex response, relative to the middle tap."""
    cycles = np.outer(np.arange(tap_count) - tap_count // 2, np.fft.rfftfreq(fft_length))
    return np.exp(-2j * np.pi * cycles).astype(np.complex64).view(np.float32)


def _make_band_responses(band_count: int, hertz: np.ndarray) -> NDArray[np.float32]:
    """Return (bands, bins): overlapping triangles that sum to 1."""
    nyquist = hertz[-1]
    if band_count == len(BAND_EDGES_HERTZ) + 1 and nyquist > BAND_EDGES_HERTZ[-1]:
        edges = np.array([0, *BAND_EDGES_HERTZ, nyquist])
    else:  # uniform on the mel scale
        edges = 700 * np.expm1(np.linspace(0, np.log1p(nyquist / 700), band_count + 1))
    centers = (edges[:-1] + edges[1:]) / 2
    return np.array([np.interp(hertz, centers, band) for band in np.eye(band_count)], np.float32)
