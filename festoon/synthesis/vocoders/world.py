"""The WORLD vocoder, driven by the same parameters as the mel-cepstral one."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from festoon.audio.samples import Samples
from festoon.audio.signal_libraries import pyworld
from festoon.synthesis.controls import Controls
from festoon.synthesis.model import AcousticFormat
from festoon.synthesis.parameters import FloatArray, Parameters
from festoon.synthesis.spectra import MAX_LOG_AMPLITUDE, make_warped_basis
from festoon.synthesis.vocoders.excitation import ExcitationMixer

WINDOW_SECONDS = 0.06
MAX_CHUNK_FRAMES = 4000  # WORLD holds two whole spectrograms in memory
MARGIN_FRAMES = 10
MIN_APERIODICITY = 1e-3
POWER_FLOOR = 1e-12


def synthesize_waveform(
    parameters: Parameters, acoustic_format: AcousticFormat, controls: Controls
) -> Samples:
    """Implement `Vocoder` with pyworld."""
    frame_count, period = len(parameters.log_f0), acoustic_format.frame_period
    output = np.zeros(frame_count * period, np.float32)
    # WORLD places a frame's values at its start, and `Parameters` at its center.
    offset = MARGIN_FRAMES * period - period // 2
    for start, stop in pairwise(_iter_chunk_boundaries(parameters)):
        frames = np.arange(start - MARGIN_FRAMES, stop + MARGIN_FRAMES).clip(0, frame_count - 1)
        samples = _synthesize_chunk(parameters, acoustic_format, controls, frames)[offset:]
        output[start * period : stop * period] = samples[: (stop - start) * period]
    return output


def _iter_chunk_boundaries(parameters: Parameters) -> Iterator[int]:
    """Split at the frames of lowest gain, where a discontinuity is inaudible."""
    boundary, gains = 0, parameters.spectrum[:, 0]
    while len(gains) - boundary > MAX_CHUNK_FRAMES:
        yield boundary
        boundary += MAX_CHUNK_FRAMES // 2
        boundary += int(gains[boundary : boundary + MAX_CHUNK_FRAMES // 2].argmin())
    yield from (boundary, len(gains))


def _synthesize_chunk(
    parameters: Parameters, acoustic_format: AcousticFormat, controls: Controls, frames: np.ndarray
) -> FloatArray:
    rate, alpha = acoustic_format.sample_rate, acoustic_format.alpha
    fft_length = 1 << math.ceil(math.log2(WINDOW_SECONDS * rate))
    coding = acoustic_format.spectrum_coding
    cepstra = coding.make_tilted_cepstra(parameters.spectrum[frames], controls.tilt, alpha)
    cosines, _ = make_warped_basis(cepstra.shape[1], fft_length, alpha)
    mixer = ExcitationMixer(acoustic_format, controls.breathiness, fft_length)
    pulse_gain, noise_gain = map(np.abs, mixer.compute_gains(parameters, frames))
    gain = np.hypot(pulse_gain, noise_gain, dtype=np.float64)
    power = (np.exp(np.minimum(cepstra @ cosines, MAX_LOG_AMPLITUDE)) * gain) ** 2 + POWER_FLOOR
    aperiodicity = np.clip(noise_gain / gain, MIN_APERIODICITY, 1)
    # WORLD writes past its buffers if a period is longer than its FFT.
    min_log_f0, max_log_f0 = math.log(3 * rate / fft_length), math.log(rate / 4)
    f0 = np.nan_to_num(np.exp(parameters.log_f0[frames].clip(min_log_f0, max_log_f0)))
    return pyworld.synthesize(f0, power, aperiodicity, rate, 1000 * acoustic_format.frame_seconds)
