"""Synthesis with an acoustic model and a vocoder that are not HMM-based."""

import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pytest

from festoon import FestoonError
from festoon.speech import Parameters, interpolate, load_speaker, say, synthesize
from festoon.synthesis.model import AcousticFormat, DurationPrediction
from festoon.synthesis.vocoders import VOCODERS
from festoon_core.fingerprint import compute_fingerprint
from labels.label import Label
from labels.spec import LabelSpec

PHONE_FRAMES = 20


@dataclass(frozen=True)
class MonotoneModel:
    """One state for each phone, a flat spectrum, and 100 Hz except in pauses."""

    acoustic_format: AcousticFormat
    label_spec = LabelSpec()

    def predict_durations(self, contexts, speed, end_frames):
        durations = np.full((len(contexts), 1), round(PHONE_FRAMES / speed))
        return DurationPrediction(durations, np.zeros(len(contexts), int))

    def generate_parameters(self, contexts, durations, controls, shape_pitch):
        is_speech = np.repeat([Label(x).phone != "pau" for x in contexts], durations[:, 0])
        spectrum = np.column_stack([np.where(is_speech, 6.0, 0), np.zeros(len(is_speech))])
        log_f0 = shape_pitch(np.where(is_speech, np.log(100), np.nan))
        return Parameters(durations, spectrum, log_f0)

    def compute_fingerprint(self):
        return "monotone"


class SineVocoder:
    def synthesize_waveform(self, parameters, acoustic_format, controls):
        hertz = np.repeat(np.nan_to_num(np.exp(parameters.log_f0)), acoustic_format.frame_period)
        phase = 2 * np.pi * np.cumsum(hertz) / acoustic_format.sample_rate
        return (1000 * np.sin(phase)).astype(np.float32)


MODEL = MonotoneModel(AcousticFormat(8000, 40))


@pytest.mark.parametrize("vocoder", ["mlsa", "world"])
def test_say_applies_markup_and_controls_to_any_model(vocoder):
    text = '<speak>See <break time="500ms"/> <emphasis>Ann</emphasis> go.</speak>'
    speech = say(text, MODEL, speed=2, semitones=12, vocoder=vocoder)
    see, ann, go = speech.words
    times, hertz = speech.pitch.T
    assert (speech.sample_rate, speech.phones[-1].end) == (8000, speech.seconds)
    assert see.end - see.start == pytest.approx(0.1)
    assert ann.start - see.end == pytest.approx(0.5)
    assert ann.end - ann.start > 1.4 * (go.end - go.start)
    assert np.nanmedian(hertz[times < see.end]) == pytest.approx(200)
    assert np.nanmax(hertz[(ann.start < times) & (times < ann.end)]) > 240
    assert speech.samples.std() > 0.001


def test_synthesize_uses_the_registered_vocoder_of_the_model(label_path, monkeypatch):
    monkeypatch.setitem(VOCODERS, "sine", SineVocoder())
    speech = synthesize(label_path, MonotoneModel(AcousticFormat(8000, 40, vocoder="sine")))
    peak_bin = abs(np.fft.rfft(speech.samples)).argmax()
    assert peak_bin / speech.seconds == pytest.approx(100, abs=1)


def test_interpolate_rejects_other_models():
    with pytest.raises(FestoonError, match="interpolate"):
        interpolate([MODEL, "slt"])


def test_fingerprint_depends_on_model_weights_and_controls(small_voice, plain_voice):
    blends = [interpolate([small_voice, plain_voice], weights) for weights in ([1, 1], [1, 2])]
    voices = [MODEL, small_voice, plain_voice, *blends, load_speaker(small_voice, speed=2)]
    fingerprints = [compute_fingerprint(load_speaker(voice)) for voice in [*voices, small_voice]]
    assert len(set(fingerprints)) == len(voices)


def test_synthesis_does_not_import_hmm():
    modules = "utterances", "streaming", "engine_files", "vocoders.mlsa"
    imports = "".join(f"import festoon.synthesis.{name}\n" for name in modules)
    code = f"{imports}import sys\nassert 'festoon.hmm' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
