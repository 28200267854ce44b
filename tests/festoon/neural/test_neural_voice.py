"""Training a .nnvoice for a few steps on the example corpus, and speaking with it."""

import io
import json
import subprocess
import sys
import zipfile
from dataclasses import replace

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings, strategies as st

import festoon
from festoon.neural.nnvoice import read_neural_model, write_neural_model
from festoon.neural.training import loop, report as neural_report
from festoon.neural.training.optimization import AdversarialTrainer
from festoon.synthesis.parameters import SEMITONE

TEXT = "The ferry left the harbour after dawn."
STEP_COUNT = 3
ALL_VOICED = {"voicing_threshold": 0}  # so few steps do not learn voicing


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    return tmp_path_factory.mktemp("neural")


@pytest.fixture(scope="module")
def report(directory, examples):
    layout = festoon.labels.layout(features=[examples / "features.py"])
    options = {"steps": STEP_COUNT, "jobs": 1, "cache": directory / "cache"}
    festoon.train(
        examples / "corpus", directory / "custom.nnvoice", layout=layout, held_out=0, **options
    )
    report_path = directory / "report.json"
    options |= {"report": report_path, "from_scratch": True}
    festoon.train(examples / "corpus", directory / "my.nnvoice", **options)
    return json.loads(report_path.read_text())


@pytest.fixture(scope="module")
def voice(directory, report):
    return directory / "my.nnvoice"


def test_train_reports_errors_losses_and_contributions(report):
    assert (report["version"], report["steps"], len(report["losses"])) == (
        1,
        STEP_COUNT,
        STEP_COUNT,
    )
    assert report["adapted_from"] is None
    assert 0 < report["errors"]["mel_cepstral_distortion"] < 20
    features = {feature["key"]: feature for feature in report["features"]}
    assert any(features["p3"]["error_increase"].values())
    assert features["Ke"]["question_count"] == 0  # the synthesizer shapes emphasis


def test_train_resumes_to_identical_voice(voice, directory, examples, tmp_path, monkeypatch):
    run_step, steps = AdversarialTrainer.run_step, []

    def interrupt_once(trainer, batch, step):
        steps.append(step)
        if steps == [0, 1, 2]:
            raise KeyboardInterrupt
        return run_step(trainer, batch, step)

    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(neural_report, "MAX_ABLATION_UTTERANCES", 0)
    monkeypatch.setattr(AdversarialTrainer, "run_step", interrupt_once)
    options = {"steps": STEP_COUNT, "jobs": 1, "cache": tmp_path, "from_scratch": True}
    with pytest.raises(KeyboardInterrupt):
        festoon.train(examples / "corpus", tmp_path / "a.nnvoice", **options)
    festoon.train(examples / "corpus", tmp_path / "a.nnvoice", **options)
    assert steps == [0, 1, 2, 2]
    assert (tmp_path / "a.nnvoice").read_bytes() == voice.read_bytes()


def test_train_adapts_voice_to_other_rate_and_plain_labels(examples, tmp_path):
    layout, path = festoon.labels.layout(plain=True), tmp_path / "a.nnvoice"
    options = {"rate": 24000, "layout": layout, "held_out": 0, "adapt_from": "john"}
    assert (
        festoon.train(examples / "corpus", path, steps=1, jobs=1, **options).adapted_from == "john"
    )
    contexts = festoon.labels.tabulate([festoon.FrontEnd().utterance(TEXT)], layout).contexts
    speakers = (festoon.speech.load_speaker(name, model="neural") for name in (path, "john"))
    adapted, source = (festoon.speech.synthesize(contexts, speaker) for speaker in speakers)
    assert adapted.sample_rate == 24000
    assert adapted.seconds == pytest.approx(source.seconds, rel=0.08)
    assert measure_octave_levels(adapted) == pytest.approx(measure_octave_levels(source), abs=0.6)


def measure_octave_levels(speech):
    """Return the log10 of each octave's share of the power, from 400 to 6,400 Hz."""
    hertz = np.fft.rfftfreq(len(speech.samples), 1 / speech.sample_rate)
    power = np.abs(np.fft.rfft(speech.samples)) ** 2
    octaves, _ = np.histogram(hertz, [400, 800, 1600, 3200, 6400], weights=power)
    return np.log10(octaves / octaves.sum())


@pytest.mark.parametrize("weights", [b"", b"PK\3\4 truncated"])
def test_train_rejects_starting_voice_without_valid_weights(voice, examples, tmp_path, weights):
    path = tmp_path / "start.nnvoice"
    write_neural_model(path, replace(read_neural_model(voice), training_weights=weights))
    options = {"adapt_from": path, "cache": voice.parent / "cache", "jobs": 1}
    with pytest.raises(festoon.FestoonError, match="weights"):
        festoon.train(examples / "corpus", tmp_path / "a.nnvoice", **options)


def test_train_without_pytorch_names_extra(examples, tmp_path):
    program = "import sys; sys.modules['torch'] = None; from festoon.cli import main; main()"
    command = [sys.executable, "-c", program, "train", examples / "corpus", "-o", "a.nnvoice"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.stderr == 'Error: training a .nnvoice needs PyTorch: pip install ".[neural]"\n'


def test_custom_feature_reaches_network(directory, report, examples):
    with pytest.raises(festoon.FestoonError, match="Kx"):
        festoon.say(TEXT, directory / "custom.nnvoice")
    layout = festoon.labels.layout(features=[examples / "features.py"])
    contexts = festoon.labels.tabulate([festoon.FrontEnd().utterance(TEXT)], layout).contexts
    edited = [context.replace("/Kx:statement", "/Kx:question") for context in contexts]
    spectra = [
        festoon.speech.generate(x, directory / "custom.nnvoice").spectrum
        for x in (contexts, edited)
    ]
    assert not np.array_equal(*spectra)


def test_say_is_repeatable_and_needs_no_pytorch(voice, tmp_path):
    program = "import sys; sys.modules['torch'] = None; from festoon.cli import main; main()"
    command = [sys.executable, "-c", program, "say", TEXT, "-m", voice, "-o", tmp_path / "a.wav"]
    subprocess.run(command, check=True)
    festoon.say(TEXT, voice, tmp_path / "b.wav")
    assert (tmp_path / "a.wav").read_bytes() == (tmp_path / "b.wav").read_bytes()


def test_prosody_controls_apply(voice):
    def generate(text=TEXT, **controls):
        return festoon.say(text, voice, **ALL_VOICED, **controls)

    plain = generate()
    log_f0 = plain.parameters.log_f0
    assert generate(speed=1.25).seconds == pytest.approx(plain.seconds / 1.25, rel=0.02)
    assert generate(semitones=3).parameters.log_f0 == pytest.approx(log_f0 + 3 * SEMITONE)
    assert generate(pitch_range=2).parameters.log_f0.std() == pytest.approx(2 * log_f0.std())
    emphatic = generate(TEXT.replace("harbour", "*harbour*"))
    peak_seconds, word = emphatic.pitch[emphatic.pitch[:, 1].argmax(), 0], emphatic.words[4]
    assert word.start < peak_seconds < word.end
    assert word.end - word.start > 1.2 * (plain.words[4].end - plain.words[4].start)


@pytest.mark.parametrize(
    "controls",
    [
        {"tract_length": 0.9},
        {"tract_length": 1.5},
        {"tilt": 10},
        {"breathiness": 1},
        {"roughness": 0.5},
        {"tremor": 1},
        {"postfilter": 0.3},
        {"vocoder": "mlsa"},
        {"vocoder": "world"},
    ],
    ids=str,
)
def test_timbre_controls_change_audio_but_not_timing(voice, controls):
    plain, changed = (festoon.say(TEXT, voice, **ALL_VOICED, **x) for x in ({}, controls))
    assert changed.phones == plain.phones
    assert not np.array_equal(changed.samples, plain.samples)
    assert 0.3 < changed.samples.std() / plain.samples.std() < 3


def test_synthesize_accepts_festival_labels_with_times(voice):
    layout = festoon.labels.layout("festival", plain=True)
    contexts = festoon.labels.tabulate([festoon.FrontEnd().utterance(TEXT)], layout).contexts
    lines = (f"{n * 700_000} {(n + 1) * 700_000} {context}\n" for n, context in enumerate(contexts))
    labels = festoon.labels.parse_labels("".join(lines))
    speech = festoon.speech.synthesize(labels, voice, use_times=True)
    assert [phone.end for phone in speech.phones] == pytest.approx([x.end / 1e7 for x in labels])


def test_markup_selects_voice_and_times_break(voice, monkeypatch):
    monkeypatch.chdir(voice.parent)
    text = '<voice name="my.nnvoice">Wait <break time="700ms"/> now.</voice>'
    first, second = festoon.say(text, "bdl").words
    assert second.start - first.end == pytest.approx(0.7)


def test_tell_accepts_voice_and_export_rejects_it(voice, tmp_path):
    (tmp_path / "book.txt").write_text(TEXT)
    for name, narrator in {"neural": str(voice), "hmm": "slt"}.items():
        festoon.tell(tmp_path / "book.txt", tmp_path / f"{name}.wav", narrator=narrator, jobs=1)
    neural, hmm = (soundfile.read(tmp_path / f"{name}.wav")[0] for name in ("neural", "hmm"))
    assert neural.std() > 0.01
    assert not np.array_equal(neural, hmm)
    with pytest.raises(festoon.FestoonError, match="only HMM voices"):
        festoon.voices.export_voice(voice, tmp_path / "a.htsvoice")


def test_festival_plugin_speaks_voice(voice, program, stock_voice, tmp_path):
    loader = subprocess.check_output(
        [sys.executable, "-m", "festoon", "festival-plugin"], text=True
    )
    command = [program("text2wave"), "-eval", loader.strip(), "-eval", f'(voice_festoon "{voice}")']
    subprocess.run([*command, "-o", tmp_path / "a.wav"], input=TEXT, text=True, check=True)
    assert soundfile.read(tmp_path / "a.wav")[0] == pytest.approx(
        festoon.say(TEXT, voice).samples, abs=1e-3
    )


def test_nnvoice_round_trips(voice, tmp_path):
    write_neural_model(tmp_path / "a.nnvoice", read_neural_model(voice))
    assert (tmp_path / "a.nnvoice").read_bytes() == voice.read_bytes()


@settings(max_examples=15)
@given(data=st.data())
def test_read_neural_model_rejects_truncated_or_corrupt_file(voice, data):
    content = bytearray(voice.read_bytes())
    index = data.draw(st.integers(100, len(content) // 2))
    content[index : index + 64] = bytes(byte ^ 0x55 for byte in content[index : index + 64])
    path = voice.with_name("corrupt.nnvoice")
    path.write_bytes(data.draw(st.sampled_from([content, content[:index]])))
    with pytest.raises(festoon.FestoonError, match=r"corrupt\.nnvoice: not a valid"):
        read_neural_model(path)


@pytest.mark.parametrize(
    ("member", "old", "new", "message"),
    [
        ("voice.json", b'"version": 1', b'"version": 2', "newer Festoon"),
        ("voice.json", b"16000", b"16", "sample_rate"),
        ("voice.json", b'"hts"', b'"other"', "unknown dialect"),
        ("voice.json", b'"alpha"', b'"beta"', "not a valid"),
        ("questions.hed", b"QS", b'QS "more" {*-aa+*}\nQS', "encoder network is corrupt"),
        ("decoder.onnx", b"Conv", b"Vnoc", "decoder network is corrupt"),
    ],
)
def test_read_neural_model_rejects_inconsistent_members(voice, tmp_path, member, old, new, message):
    buffer = io.BytesIO()
    with zipfile.ZipFile(voice) as source, zipfile.ZipFile(buffer, "w") as target:
        for name in source.namelist():
            count = (1 if name.endswith(".hed") else -1) if name == member else 0
            target.writestr(name, source.read(name).replace(old, new, count))
    (tmp_path / "a.nnvoice").write_bytes(buffer.getvalue())
    with pytest.raises(festoon.FestoonError, match=rf"a\.nnvoice: .*{message}"):
        read_neural_model(tmp_path / "a.nnvoice")
