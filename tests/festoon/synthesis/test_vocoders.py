from dataclasses import replace

import numpy as np
import pytest

from festoon.audio.samples import convert_to_pcm
from festoon.audio.signal_libraries import pysptk
from festoon.hmm.trees import Stream, Tree, TreeModel
from festoon.speech import load_speaker, synthesize
from festoon.synthesis.vocoders import world
from festoon.synthesis.vocoders.excitation import generate_pulses
from scripts.evaluate.synthesis import measure_distortion

ORDER = 14
ALPHA = 0.42  # of the bundled voices


def convert_spectrum(voice, convert_mean, **options):
    """Convert each static spectral mean of `voice`; zero deltas keep the trajectory smooth."""
    spectrum, pitch = voice.streams
    trees = []
    for tree in spectrum.model.trees:
        cepstra = tree.means[:, : spectrum.vector_length].astype(float)
        static = np.array([convert_mean(mean) for mean in cepstra])
        means = np.hstack([static, 0 * static, 0 * static]).astype(np.float32)
        variances = np.tile(np.repeat(np.float32([1, 0.1, 0.1]), ORDER + 1), (len(means), 1))
        trees.append(Tree(tree.nodes, means, variances))
    model = TreeModel(spectrum.model.questions, tuple(trees))
    stream = Stream("MGC", model, options={"ALPHA": str(ALPHA), **options})
    return replace(voice, streams=(stream, pitch))


def convert_to_generalized(mel_cepstrum, stages):
    response = pysptk.c2ir(pysptk.freqt(mel_cepstrum, 511, -ALPHA), 512)
    return pysptk.mgcep(response, ORDER, ALPHA, -1 / stages)


def convert_to_line_spectral_pairs(voice, stages, log_gain):
    def convert_mean(mel_cepstrum):
        gain, *cepstrum = pysptk.gnorm(convert_to_generalized(mel_cepstrum, stages), -1 / stages)
        polynomial = np.array([1, *(-np.array(cepstrum) / stages)])
        lines = pysptk.lpc2lsp(polynomial, numsp=1024, maxiter=8)
        return [np.log(gain) if log_gain else gain, *lines[1:]]

    return convert_spectrum(voice, convert_mean, GAMMA=str(stages), LN_GAIN=str(log_gain))


def measure_centroid(speech):
    hertz = np.fft.rfftfreq(len(speech.samples), 1 / speech.sample_rate)
    return np.average(hertz, weights=abs(np.fft.rfft(speech.samples)) ** 2)


def measure_periodicity(speech):
    """Return the mean correlation of each voiced frame with the signal one period later."""
    correlations = []
    for time, hertz in speech.pitch[~np.isnan(speech.pitch[:, 1])]:
        start, lag = int(time * speech.sample_rate), round(speech.sample_rate / hertz)
        segments = (speech.samples[offset : offset + 3 * lag] for offset in (start, start + lag))
        correlations.append(np.corrcoef(*segments)[0, 1])
    return np.mean(correlations)


@pytest.mark.parametrize("stages", [0, 3])
def test_mlsa_matches_pysptk_filter(plain_voice, small_voice, label_path, stages):
    voice = plain_voice
    if stages:
        voice = convert_spectrum(
            small_voice, lambda mean: convert_to_generalized(mean, stages), GAMMA=str(stages)
        )
    speaker = load_speaker(voice)
    speech = synthesize(label_path.read_text().split()[1:5], speaker)
    spectrum, source = speech.parameters.spectrum, np.zeros(len(speech.samples))
    pulses = generate_pulses(speech.parameters.log_f0, voice.sample_rate, voice.frame_period)
    source[pulses.sample_indices] = pulses.amplitudes
    if stages:
        filter = pysptk.synthesis.MGLSADF(ORDER, ALPHA, stages)
        coefficients = pysptk.mgc2b(spectrum, ALPHA, -1 / stages)
    else:
        filter = pysptk.synthesis.MLSADF(spectrum.shape[1] - 1, ALPHA, pd=5)
        coefficients = pysptk.mc2b(spectrum, ALPHA)
    synthesizer = pysptk.synthesis.Synthesizer(filter, voice.frame_period)
    reference = synthesizer.synthesis(source, coefficients)
    assert measure_distortion(reference, speech, speaker) < 1
    assert np.std(speech.samples * 32768) == pytest.approx(np.std(reference), rel=0.1)


@pytest.mark.parametrize("chunk_frames", [4000, 200])
def test_world_approximates_mlsa(label_path, monkeypatch, chunk_frames):
    monkeypatch.setattr(world, "MAX_CHUNK_FRAMES", chunk_frames)
    speaker = load_speaker("bdl", model="hmm")
    reference, actual, repeated = (
        synthesize(label_path, speaker, vocoder=name) for name in ("mlsa", "world", "world")
    )
    assert np.array_equal(actual.samples, repeated.samples)
    assert measure_distortion(convert_to_pcm(reference.samples), actual, speaker) < 2.5
    assert actual.samples.std() == pytest.approx(reference.samples.std(), rel=0.15)


@pytest.mark.parametrize("model", ["hmm", "neural"])
def test_timbre_controls_change_centroid_and_periodicity(label_path, model):
    def render(**controls):
        # A low pitch has dense harmonics, so the centroid follows the formants.
        return synthesize(label_path, "bdl", model=model, **controls)

    plain, bright = render(), render(tilt=15)
    assert measure_centroid(render(tract_length=1.2)) < 0.93 * measure_centroid(plain)
    assert measure_centroid(bright) > 1.1 * measure_centroid(plain)
    assert bright.samples.std() == pytest.approx(plain.samples.std(), rel=0.1)
    breathy, whispered = (measure_periodicity(render(breathiness=value)) for value in (0.6, 1))
    assert measure_periodicity(plain) > breathy + 0.05 > whispered + 0.3
    assert measure_periodicity(render(roughness=1)) < measure_periodicity(plain) - 0.05
