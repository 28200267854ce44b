"""A voice's filters: mixed excitation, low-frequency attenuation and loudness normalization."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from festoon.audio.analysis import AnalysisFormat, compute_mel_cepstrum
from festoon.audio.loudness import measure_speech_rms
from festoon.audio.signal_libraries import pyworld
from festoon.hmm.trees import Stream, Tree, TreeModel
from festoon.hmm.voice import Voice
from festoon.synthesis.pipeline import synthesize_from_labels
from festoon.synthesis.speaker import Speaker

TARGET_LEVEL = 0.085  # the RMS of the louder half of the speech, as a fraction of full scale
MAX_PEAK = 0.6  # leaves headroom for sentences that are louder than the calibration set
CALIBRATION_GAIN = 1 / 8  # keeps the calibration audio below the synthesizer's limiter
DC_GAIN = 0.25
BIN_COUNT = 513
TAP_COUNT = 31
FFT_SIZE = 512


def build_low_pass_stream(aperiodicity: TreeModel, sample_rate: int) -> Stream:
    """Return the LPF stream: the trees of `aperiodicity`, with a filter at each leaf.

    In a voiced frame hts_engine applies the filter to pulses, and its complement to noise.
    """
    trees = []
    for tree in aperiodicity.trees:
        taps = _design_filters(tree.means, sample_rate)
        trees.append(Tree(tree.nodes, taps, np.ones_like(taps)))
    return Stream("LPF", TreeModel(aperiodicity.questions, tuple(trees)), windows=((1.0,),))


def _design_filters(bands: np.ndarray, sample_rate: int) -> np.ndarray:
    """Return symmetric taps (filters, TAP_COUNT) that pass the periodic power of each band."""
    decibels = np.minimum(bands.astype(np.float64), -1)  # WORLD treats about 0 dB as unvoiced
    noise = pyworld.decode_aperiodicity(np.ascontiguousarray(decibels), sample_rate, FFT_SIZE)
    response = np.roll(np.fft.irfft(1 - noise**2), TAP_COUNT // 2, axis=1)
    taps = response[:, :TAP_COUNT] * np.hanning(TAP_COUNT + 2)[1:-1]
    return (taps / taps.sum(axis=1, keepdims=True)).astype(np.float32)


def attenuate_rumble(voice: Voice, analysis_format: AnalysisFormat, min_pitch_hz: float) -> Voice:
    """Return `voice` with reduced gain below `min_pitch_hz`.

    WORLD's envelope is flat down to 0 Hz, where the engine's pulse train also has energy.
    """
    frequencies = np.linspace(0, analysis_format.sample_rate / 2, BIN_COUNT)
    gain = 1 - (1 - DC_GAIN) * np.exp(-((frequencies / (0.6 * min_pitch_hz)) ** 2))
    return _apply_filter(voice, compute_mel_cepstrum(gain**2, analysis_format))


def calibrate_level(voice: Voice, utterances: Sequence[Sequence[str]]) -> Voice:
    """Scale `voice` to speak the contexts in `utterances` at `TARGET_LEVEL`, up to `MAX_PEAK`."""
    speaker = Speaker(_apply_filter(voice, np.log([CALIBRATION_GAIN])))
    return _apply_filter(voice, np.log([measure_level_gain(speaker, utterances)]))


def measure_level_gain(speaker: Speaker, utterances: Sequence[Sequence[str]]) -> float:
    """Return the gain that calibrates a voice, of which `speaker` has `CALIBRATION_GAIN`."""
    period = speaker.acoustic_format.frame_period
    waveforms = [synthesize_from_labels(speaker, contexts).samples for contexts in utterances]
    level = np.median([measure_speech_rms(samples, period) for samples in waveforms])
    peak = max(np.abs(samples).max() for samples in waveforms)
    return CALIBRATION_GAIN * min(TARGET_LEVEL / level, MAX_PEAK / peak)


def _apply_filter(voice: Voice, cepstrum: np.ndarray) -> Voice:
    """Add `cepstrum`, zero-padded, to every mean of the spectral stream."""
    spectrum, *other_streams = voice.streams
    offset = np.pad(cepstrum, (0, spectrum.model.width - len(cepstrum))).astype(np.float32)
    trees = tuple(replace(tree, means=tree.means + offset) for tree in spectrum.model.trees)
    spectrum = replace(spectrum, model=replace(spectrum.model, trees=trees))
    return replace(voice, streams=(spectrum, *other_streams))
