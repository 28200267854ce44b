"""The vocoder of neural voices: pulses and noise, mixed and filtered frame by frame by FFT.

The networks are trained through `festoon.neural.training.vocoder`, which computes the same signal.
"""

from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from festoon.audio.samples import Samples
from festoon.synthesis.controls import Controls
from festoon.synthesis.model import AcousticFormat
from festoon.synthesis.parameters import DECIBEL, FloatArray, Parameters, interpolate_unvoiced
from festoon.synthesis.spectra import EPSILON, MAX_LOG_AMPLITUDE, make_warped_basis
from festoon.synthesis.vocoders.excitation import (
    MIN_F0,
    ExcitationMixer,
    compute_shimmer,
    get_noise,
)
from festoon.synthesis.vocoders.source_filter_format import (
    APERIODICITY_SIZE,
    FFT_PERIODS,
    PHASE_SIZE,
    PULSE_HALF_WIDTH,
)
from festoon_core.errors import UsageError

BLOCK_VALUE_COUNT = 1 << 15  # keeps a block's arrays in the processor's cache
NOISE_BLOCK_COUNT = 16
"""The noise repeats after this many blocks: about five seconds at 16 kHz."""


def synthesize_waveform(
    parameters: Parameters, acoustic_format: AcousticFormat, controls: Controls
) -> Samples:
    """Implement `Vocoder` by overlap-add."""
    if not acoustic_format.has_cepstral_excitation or parameters.excitation is None:
        raise UsageError("the source-filter vocoder needs a neural voice")
    period, alpha = acoustic_format.frame_period, acoustic_format.alpha
    frame_count, fft_length = len(parameters.log_f0), FFT_PERIODS * period
    pulses = _generate_pulses(parameters.log_f0, acoustic_format, controls.roughness)
    pulse_frames = sliding_window_view(pulses, 2 * period)[::period]
    mixer = ExcitationMixer(acoustic_format, controls.breathiness, fft_length)
    cepstra = parameters.spectrum.astype(np.float32, copy=False)
    phase_cepstra = cepstra.copy()
    phase_cepstra[:, 1 : PHASE_SIZE + 1] += parameters.excitation[:, APERIODICITY_SIZE:]
    cosines, sines = make_warped_basis(cepstra.shape[1], fft_length, alpha)
    tilt_cepstrum = -controls.tilt * DECIBEL / 2
    phase_cepstra[:, 1] += tilt_cepstrum
    tilt_gains = np.exp(tilt_cepstrum * cosines[1])
    output = np.zeros((frame_count + FFT_PERIODS, period), np.float32)
    noise_blocks = _make_noise_spectra(period)
    block_size = noise_blocks.shape[1]
    for index, start in enumerate(range(0, frame_count, block_size)):
        block = slice(start, min(start + block_size, frame_count))
        pulse_gain, noise_gain = mixer.compute_gains(parameters, block)
        spectra = _transform_frames(pulse_frames[block]) * pulse_gain
        spectra += noise_blocks[index % NOISE_BLOCK_COUNT, : len(spectra)] * noise_gain
        magnitude = np.exp(np.minimum(cepstra[block] @ cosines, MAX_LOG_AMPLITUDE))
        if controls.tilt:
            _apply_at_constant_power(magnitude, tilt_gains)
        phase, responses = phase_cepstra[block] @ sines, np.empty_like(spectra)
        np.multiply(magnitude, np.cos(phase), out=responses.real)
        np.multiply(magnitude, np.sin(phase), out=responses.imag)
        spectra *= responses
        segments = np.fft.irfft(spectra, fft_length, norm="ortho").reshape(-1, FFT_PERIODS, period)
        for offset in range(FFT_PERIODS):
            output[block.start + offset : block.stop + offset] += segments[:, offset]
    return output.ravel()[2 * (period // 2) :][: frame_count * period]


def _apply_at_constant_power(magnitude: np.ndarray, gains: np.ndarray) -> None:
    """Multiply `magnitude`, (frames, bins), by `gains` in place, and restore each frame's power."""
    weights = np.column_stack([np.ones_like(gains), gains**2])
    before, after = (np.square(magnitude) @ weights + EPSILON).T
    magnitude *= np.outer(np.sqrt(before / after), gains)


def _generate_pulses(
    log_f0: FloatArray, acoustic_format: AcousticFormat, roughness: float
) -> Samples:
    """Return band-limited pulses of unit power, with half a frame of padding at each end."""
    period, sample_rate = acoustic_format.frame_period, acoustic_format.sample_rate
    frequency = np.exp(interpolate_unvoiced(log_f0)).clip(MIN_F0, sample_rate / 4) / sample_rate
    cycles = np.append(0, np.cumsum(frequency * period))
    times = np.interp(np.arange(1, cycles[-1]), cycles, np.arange(len(cycles)) * period)
    amplitudes = 1 / np.sqrt(frequency[times.astype(int) // period])
    times += period // 2 - 1
    indices = times.astype(int)[:, None] + np.arange(1 - PULSE_HALF_WIDTH, PULSE_HALF_WIDTH + 1)
    distances = (indices - times[:, None]).astype(np.float32)
    window = np.cos(distances * (np.pi / 2 / PULSE_HALF_WIDTH)) ** 2
    taps = np.sinc(distances) * window
    if roughness:
        # Subharmonics among the lowest harmonics resemble distortion, so they come in last.
        low_band = window / PULSE_HALF_WIDTH
        low_gain, high_gain = (compute_shimmer(len(times), roughness**n)[:, None] for n in (3, 1))
        taps = low_gain * low_band + high_gain * (taps - low_band)
    length = (len(log_f0) + 1) * period
    weights = (taps * amplitudes[:, None]).ravel()
    return np.bincount(indices.clip(0, length - 1).ravel(), weights, length).astype(np.float32)


def _transform_frames(frames: Samples) -> np.ndarray:
    """Return the spectra of `frames`, (frames, 2 * period), windowed and delayed half a period."""
    period = frames.shape[1] // 2
    padded = np.zeros((len(frames), FFT_PERIODS * period), np.float32)
    np.multiply(frames, _make_window(period), out=padded[:, period // 2 :][:, : 2 * period])
    return np.fft.rfft(padded, norm="ortho")  # without `norm`, numpy computes in float64


@lru_cache(8)
def _make_window(period: int) -> Samples:
    return np.hanning(2 * period + 1)[:-1].astype(np.float32)


@lru_cache(8)
def _make_noise_spectra(period: int) -> np.ndarray:
    """Return (blocks, frames, bins): the spectra of the cyclic noise that utterances share."""
    block_size = max(1, BLOCK_VALUE_COUNT // (FFT_PERIODS * period))
    noise = np.pad(get_noise(0, NOISE_BLOCK_COUNT * block_size * period), (0, period), "wrap")
    spectra = _transform_frames(sliding_window_view(noise, 2 * period)[::period])
    return spectra.reshape(NOISE_BLOCK_COUNT, block_size, -1)
