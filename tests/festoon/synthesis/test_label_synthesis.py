import contextlib
from dataclasses import asdict, replace

import numpy as np
import pytest
from hypothesis import given, strategies as st

from festoon import FestoonError
from festoon.audio.samples import convert_to_pcm
from festoon.hmm import mlpg
from festoon.hmm.voice import VoiceMetadata
from festoon.speech import Controls, generate, interpolate, load_speaker, synthesize
from festoon.synthesis.controls import ControlOptions, compose_controls
from frontend.en.phones import EN_US_PHONES
from hts_questions.question import Question
from labels.label import parse_labels, read_labels
from labels.spec import infer_label_spec
from labels.states import convert_to_state_level

TEXT = "The cat sat on the old mat."


@pytest.mark.parametrize(
    ("edit_labels", "message"),
    [
        (lambda labels: ["hello", "world"], "label 1.* not a full-context label"),
        (lambda labels: [*labels[:2], labels[2][:40]], "label 3.* lacks the section"),
        (lambda labels: [x.replace("-b+", "-qq+") for x in labels], "has the phone 'qq'"),
        (lambda labels: [x.replace("-pau+", "-sil+") for x in labels], "labels convert"),
        (lambda labels: [], "no labels"),
    ],
)
def test_synthesize_rejects_incompatible_labels(plain_voice, label_path, edit_labels, message):
    with pytest.raises(FestoonError, match=message):
        synthesize(edit_labels(label_path.read_text().split()), plain_voice)


@pytest.mark.parametrize(
    ("pattern", "dialect"),
    [("*-pau+*", "hts"), ("*-sil+*", "merlin"), ("*^1=*", "hts-demo"), ("*&0+*", "festival")],
)
def test_infer_label_spec_detects_dialect_of_english_questions(pattern, dialect):
    spec = infer_label_spec({pattern, "*/E:content+*"})
    assert (spec.is_english, spec.dialect, spec.is_dialect_recorded) == (True, dialect, False)
    assert infer_label_spec({pattern}).dialect is None


@pytest.mark.parametrize("dialect", ["festival", "hts-demo", "merlin"])
def test_generate_converts_labels_to_recorded_dialect(plain_voice, make_label_text, dialect):
    voice = replace(plain_voice, metadata=VoiceMetadata("hts", phones=EN_US_PHONES.phones))
    native, other = (parse_labels(make_label_text(TEXT, dialect=name)) for name in ("hts", dialect))
    assert np.array_equal(generate(other, voice).spectrum, generate(native, plain_voice).spectrum)


@pytest.mark.filterwarnings("error")
@given(st.floats(0, 1), st.integers(0, 9), st.text("x09 \n/-+:[]é", max_size=5))
def test_corrupt_labels_give_error_or_bounded_samples(
    small_voice, make_label_text, fraction, deleted_count, inserted
):
    text = make_label_text("*No*.")
    offset = int(fraction * len(text))
    with contextlib.suppress(FestoonError):
        labels = parse_labels(text[:offset] + inserted + text[offset + deleted_count :])
        assert abs(synthesize(labels, small_voice).samples).max() <= 1


def test_generate_keeps_labels_without_recorded_dialect(small_voice, make_label_text):
    duration = replace(small_voice.duration, questions=(Question("hts-demo", ("*^1=*",)),))
    voice = replace(small_voice, duration=duration)
    native, other = (make_label_text(TEXT, dialect=name).split() for name in ("hts", "hts-demo"))
    assert not np.array_equal(generate(native, voice).durations, generate(other, voice).durations)


def test_synthesize_rejects_unconvertible_dialect(make_label_text):
    labels = make_label_text(TEXT).replace("@x_x", "@xx_xx").split()
    with pytest.raises(FestoonError, match="trained on English labels in the hts dialect"):
        synthesize(labels, "slt")


def test_synthesize_merges_state_level_labels(label_path):
    states = convert_to_state_level(read_labels(label_path))
    assert np.array_equal(synthesize(states).samples, synthesize(label_path).samples)


def test_use_times_rejects_missing_and_excessive_times(plain_voice, label_path):
    with pytest.raises(FestoonError, match="no times"):
        synthesize(label_path, plain_voice, use_times=True)
    label = read_labels(label_path)[0]._replace(start=0, end=10**17)
    with pytest.raises(FestoonError, match="limit"):
        synthesize([label], plain_voice, use_times=True)


def test_high_gain_neither_wraps_nor_clips(label_path):
    plain, loud = (synthesize(label_path, decibels=gain).samples for gain in (0, 20))
    assert 0.9 < abs(loud).max() < 0.99
    assert (np.sign(convert_to_pcm(loud)) * np.sign(convert_to_pcm(plain)) >= 0).all()
    np.testing.assert_allclose(loud[:1000], 10 * plain[:1000], rtol=1e-4)


def test_mlpg_result_is_independent_of_batch_size(label_path, monkeypatch):
    expected = generate(label_path).spectrum
    monkeypatch.setattr(mlpg, "BATCH_VALUE_COUNT", 4000)
    np.testing.assert_allclose(generate(label_path).spectrum, expected, atol=1e-9)


def test_pitch_controls_scale_and_modulate_log_f0(label_path):
    plain, wide = (generate(label_path, pitch_range=scale).log_f0 for scale in (1, 2))
    assert np.nanstd(wide) == pytest.approx(2 * np.nanstd(plain))
    assert np.nanmean(wide) == pytest.approx(np.nanmean(plain))
    modulation = generate(label_path, tremor=1).log_f0 - plain
    assert np.nanmax(modulation) == pytest.approx(np.log(2) / 12, rel=0.01)


def test_load_speaker_composes_controls():
    speaker = load_speaker(speed=2, semitones=1, tremor=1)
    composed = load_speaker(speaker, speed=0.25, semitones=2, tremor=2)
    assert composed.controls == Controls(speed=0.5, semitones=3, tremor=2)


def test_compose_controls_accumulates_and_clamps():
    base, layer = Controls(speed=2, tremor=1, roughness=0.8), {"tremor": 2, "roughness": 0.5}
    composed = compose_controls(base, layer, {"speed": 2}, accumulate=True)
    assert composed == Controls(speed=4, tremor=3, roughness=1)


def test_control_options_match_controls():
    assert list(ControlOptions.__annotations__) == list(asdict(Controls()))


@pytest.mark.parametrize(
    "controls", [{"speed": 0}, {"tilt": np.nan}, {"vocoder": "x"}, {"sped": 1}]
)
def test_load_speaker_names_invalid_control(controls):
    with pytest.raises(FestoonError, match=next(iter(controls))):
        load_speaker(**controls)


def test_interpolate_rejects_different_sample_rates(small_voice):
    with pytest.raises(FestoonError, match="sample rate: 16000 and 32000"):
        interpolate([small_voice, replace(small_voice, sample_rate=32000)])
