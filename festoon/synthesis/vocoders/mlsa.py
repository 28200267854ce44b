"""The mel-cepstral vocoder. It applies each frame's minimum-phase response by FFT.

An MLSA filter approximates the same response, but has to run sample by sample.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from festoon.audio.samples import Samples
from festoon.synthesis.controls import Controls
from festoon.synthesis.model import AcousticFormat
from festoon.synthesis.parameters import FloatArray, IntArray, Parameters
from festoon.synthesis.spectra import MAX_LOG_AMPLITUDE, make_warped_basis
from festoon.synthesis.vocoders.excitation import (
    ExcitationMixer,
    PulseTrain,
    compute_mixing_delay,
    compute_shimmer,
    generate_pulses,
    get_noise,
)

RESPONSE_SECONDS = 0.018  # a frame's impulse response decays by about 65 dB in this time
BLOCK_VALUE_COUNT = 1 << 16  # keeps a block's arrays in the processor's cache
MAX_IMPULSE_TABLE_SIZE = 1 << 20  # values; only very long frames exceed it
IMPULSE_CACHE_SIZE, NOISE_CACHE_SIZE = 8, 96  # at most 32 and 25 MB
FILTER_LAG_SECONDS = 0.0005  # a recursive filter's coefficients change during a pulse's response

type Spectra = NDArray[np.complex64]
"""(frames, bins)."""


class _FftLayout(NamedTuple):
    """The position of a frame's excitation in its FFT buffer, in samples."""

    fft_length: int
    delay: int
    period: int

    @property
    def block_frame_count(self) -> int:
        return max(1, BLOCK_VALUE_COUNT // self.fft_length)

    def transform_frames(self, frames: np.ndarray) -> Spectra:
        padded = np.zeros((len(frames), self.fft_length), np.float32)
        padded[:, self.delay : self.delay + self.period] = frames
        # Without `norm`, numpy computes in float64.
        return np.fft.rfft(padded, norm="ortho").astype(np.complex64, copy=False)


def synthesize_waveform(
    parameters: Parameters, acoustic_format: AcousticFormat, controls: Controls
) -> Samples:
    """Implement `Vocoder` by overlap-add."""
    period, sample_rate = acoustic_format.frame_period, acoustic_format.sample_rate
    frame_count = len(parameters.log_f0)
    delay = compute_mixing_delay(acoustic_format, controls.breathiness)
    overlap = 1 + math.ceil((RESPONSE_SECONDS * sample_rate + 2 * (delay or 0)) / period)
    fft_length = overlap * period
    layout = _FftLayout(fft_length, delay or 0, period)
    mixer = None
    if delay is not None:
        mixer = ExcitationMixer(acoustic_format, controls.breathiness, fft_length)
    pulses = generate_pulses(parameters.log_f0, sample_rate, period)
    pulses.amplitudes[:] *= compute_shimmer(len(pulses.amplitudes), controls.roughness)
    positions = _compute_filter_positions(pulses, frame_count, acoustic_format)
    output = np.zeros((frame_count + overlap, period), np.float32)
    for block, spectra in _iter_excitation_spectra(parameters, pulses, mixer, layout):
        spectra *= _compute_responses(
            parameters.spectrum, positions[block], acoustic_format, controls.tilt, fft_length
        )
        segments = np.fft.irfft(spectra, fft_length, norm="ortho").reshape(-1, overlap, period)
        for offset in range(overlap):
            output[block.start + offset : block.stop + offset] += segments[:, offset]
    return output[:frame_count].ravel()


def _compute_filter_positions(
    pulses: PulseTrain, frame_count: int, acoustic_format: AcousticFormat
) -> FloatArray:
    """Return (frames,): the fractional frame index at which to sample each frame's spectrum.

    hts_engine interpolates its filter to a frame's spectrum by the end of that frame. A constant
    response approximates that best at the mean position of the frame's pulses.
    """
    period = acoustic_format.frame_period
    frame, sample = np.divmod(pulses.sample_indices, period)
    counts = np.bincount(frame, minlength=frame_count)
    mean_samples = np.bincount(frame, sample, minlength=frame_count) / np.maximum(counts, 1)
    lag = FILTER_LAG_SECONDS * acoustic_format.sample_rate
    offsets = np.where(counts, mean_samples, period / 2) + lag
    return (np.arange(frame_count) - 1 + offsets / period).clip(0, frame_count - 1)


def _iter_excitation_spectra(
    parameters: Parameters, pulses: PulseTrain, mixer: ExcitationMixer | None, layout: _FftLayout
) -> Iterator[tuple[slice, Spectra]]:
    """Yield blocks of frames, with the spectrum of each frame's excitation."""
    has_noise = np.isnan(parameters.log_f0) | bool(mixer)
    frame, sample = np.divmod(pulses.sample_indices, layout.period)
    amplitudes = pulses.amplitudes.astype(np.float32)[:, None]
    rank_in_frame = np.arange(len(frame)) - np.searchsorted(frame, frame)
    noise_offset = 0
    for start in range(0, len(has_noise), layout.block_frame_count):
        block = slice(start, min(start + layout.block_frame_count, len(has_noise)))
        in_block = slice(*frame.searchsorted([start, block.stop]))
        rows, ranks = frame[in_block] - start, rank_in_frame[in_block]
        impulses = _get_impulse_spectra(layout, sample[in_block])
        impulses.view(np.float32)[:] *= amplitudes[in_block]
        spectra = np.zeros((block.stop - start, layout.fft_length // 2 + 1), np.complex64)
        spectra[rows[ranks == 0]] = impulses[ranks == 0]
        for rank in range(1, ranks.max(initial=0) + 1):
            spectra[rows[ranks == rank]] += impulses[ranks == rank]
        noise = _get_noise_spectra(layout, noise_offset, int(has_noise[block].sum()))
        noise_offset += len(noise)
        if mixer:
            pulse_gain, noise_gain = mixer.compute_gains(parameters, block)
            spectra *= pulse_gain
            spectra += noise * noise_gain
        else:
            spectra[has_noise[block]] = noise
        yield block, spectra


def _get_impulse_spectra(layout: _FftLayout, samples: IntArray) -> Spectra:
    if layout.period * layout.fft_length > MAX_IMPULSE_TABLE_SIZE:
        return layout.transform_frames(samples[:, None] == np.arange(layout.period))
    return _make_impulse_table(layout)[samples]


@lru_cache(IMPULSE_CACHE_SIZE)
def _make_impulse_table(layout: _FftLayout) -> Spectra:
    return layout.transform_frames(np.eye(layout.period))


def _get_noise_spectra(layout: _FftLayout, start: int, count: int) -> Spectra:
    """Return `count` frames, at most a block, of the noise that every utterance shares."""
    block, offset = divmod(start, layout.block_frame_count)
    head = _make_noise_block(layout, block)[offset : offset + count]
    if len(head) == count:
        return head
    return np.concatenate([head, _make_noise_block(layout, block + 1)[: count - len(head)]])


@lru_cache(NOISE_CACHE_SIZE)
def _make_noise_block(layout: _FftLayout, block: int) -> Spectra:
    length = layout.block_frame_count * layout.period
    return layout.transform_frames(get_noise(block * length, length).reshape(-1, layout.period))


def _compute_responses(
    spectrum: FloatArray,
    positions: FloatArray,
    acoustic_format: AcousticFormat,
    tilt: float,
    fft_length: int,
) -> Spectra:
    """Return the filter's frequency response at each fractional frame index in `positions`."""
    lower, upper = np.floor(positions).astype(int), np.ceil(positions).astype(int)
    frames = spectrum[lower] + (positions - lower)[:, None] * (spectrum[upper] - spectrum[lower])
    coding, alpha = acoustic_format.spectrum_coding, acoustic_format.alpha
    cepstra = coding.make_tilted_cepstra(frames, tilt, alpha).astype(np.float32)
    level, phase = cepstra @ make_warped_basis(cepstra.shape[1], fft_length, alpha)
    clipped = level if level.max() < MAX_LOG_AMPLITUDE else level.clip(max=MAX_LOG_AMPLITUDE)
    magnitude = np.exp(clipped, out=level)
    responses = np.empty(phase.shape, np.complex64)
    np.multiply(magnitude, np.cos(phase), out=responses.real)
    np.multiply(magnitude, np.sin(phase), out=responses.imag)
    return responses
