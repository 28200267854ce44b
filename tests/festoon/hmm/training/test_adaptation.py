"""Adaptation of bundled voices to the example corpus, whose speaker is slt."""

from dataclasses import replace

import numpy as np
import pytest

import festoon
from festoon.alignment.training_data import prepare_training_data
from festoon.audio.analysis import ANALYSIS_FORMATS
from festoon.audio.pitch import track_pitch
from festoon.corpus.registry import read_corpus
from festoon.hmm.htsvoice import read_voice, write_voice
from festoon.hmm.training.options import TrainingOptions
from festoon.hmm.training.starting_voices import MAX_ADAPTATION_MINUTES, select_candidates
from festoon.hmm.training.trainer import train_hmm_voice
from festoon.labels import layout
from festoon.voices.bundled import load_bundled_voice
from festoon_core.cache import open_cache
from festoon_core.errors import UsageError
from hts_questions.question import Question
from scripts.evaluate.emphasis import (
    make_hts_engine_synthesizer,
    make_marked_pairs,
    measure_emphasis,
)

SENTENCES = ["The narrow road runs along the river.", "We all knew the man in the garden."]
FORMAT = ANALYSIS_FORMATS[16000]


@pytest.fixture(scope="module")
def data(examples):
    corpus, cache = read_corpus(examples / "corpus"), open_cache("training")
    return prepare_training_data(corpus, festoon.FrontEnd(), FORMAT, True, cache, 1)


@pytest.fixture(scope="module")
def adapted(examples, tmp_path_factory):
    """The path and the report of a male voice that was adapted to the female speaker."""
    path = tmp_path_factory.mktemp("adapted") / "my.htsvoice"
    return path, festoon.train(examples / "corpus", path, adapt_from="bdl", held_out=3, jobs=1)


def make_options(**changes):
    voices = {"bdl": load_bundled_voice("bdl", "hmm")}
    return TrainingOptions(**{"layout": layout(), "starting_voices": voices} | changes)


def test_adapted_voice_predicts_held_out_speech_better_than_new_trees(adapted, data):
    _, report = adapted
    options = TrainingOptions(layout(), held_out=3, emphasis="recorded")
    _, baseline = train_hmm_voice(data, options, open_cache("training"), 1)
    assert (report.adapted_from, baseline.adapted_from) == ("bdl", None)
    assert "Adapted from bdl" in report.format_summary()
    assert report.errors.mel_cepstral_distortion < baseline.errors.mel_cepstral_distortion


def test_adapted_voice_has_speaker_pitch_emphasis_and_silent_pauses(adapted, data, program):
    program("hts_engine")
    synthesize, measurements, pitch = make_hts_engine_synthesizer(adapted[0]), [], []
    for marked, plain, word in make_marked_pairs(SENTENCES * 2):
        speech = synthesize(plain)
        measurements.append(measure_emphasis(synthesize(marked), speech, word)[:2])
        pitch.extend(filter(None, track_pitch(speech.samples, speech.sample_rate)))
        amplitudes = np.abs(speech.samples)
        assert amplitudes[-800:].max() < 1e-3 and amplitudes.max() > 0.1
        assert np.count_nonzero(amplitudes > 0.99) < 10  # an unstable filter clips for whole frames
    expected = np.nanmedian(np.concatenate([features.log_f0 for features in data.features]))
    assert np.log(np.median(pitch)) == pytest.approx(expected, abs=np.log(2) / 12)
    assert (np.median(measurements, axis=0) >= [2, 0.15]).all()


def test_adapted_voice_keeps_credit_of_starting_voice(adapted):
    assert "CMU ARCTIC" in read_voice(adapted[0]).comment


def test_train_selects_nearest_starting_voice(data):
    voices = {name: load_bundled_voice(name, "hmm") for name in ("john", "slt")}
    _, report = train_hmm_voice(data, make_options(starting_voices=voices), open_cache("training"))
    assert report.adapted_from == "slt"


def test_select_candidates_adapts_to_large_corpus_only_on_request():
    minutes = MAX_ADAPTATION_MINUTES + 1
    assert select_candidates(make_options(), FORMAT, minutes) == ({}, [])
    assert list(select_candidates(make_options(must_adapt=True), FORMAT, minutes)[0]) == ["bdl"]


@pytest.mark.parametrize(
    ("changes", "rate", "cause"),
    [
        ({}, 24000, "rate 16000"),
        ({"mdl": 2}, 16000, "mdl would be ignored"),
        ({"questions": [Question("Pause", ("*-pau+*",))]}, 16000, "questions"),
        ({"layout": layout(plain=True)}, 16000, "differ in the fields"),
        ({"layout": layout(dialect="merlin")}, 16000, "dialect hts"),
    ],
)
def test_select_candidates_rejects_voice_that_does_not_fit(changes, rate, cause):
    options, analysis_format = make_options(**changes), ANALYSIS_FORMATS[rate]
    candidates, [warning] = select_candidates(options, analysis_format, 3)
    assert not candidates and cause in warning
    with pytest.raises(UsageError, match=cause):
        select_candidates(replace(options, must_adapt=True), analysis_format, 3)


def test_train_refuses_to_ignore_custom_feature(examples, tmp_path):
    custom = layout(features=[examples / "features.py"])
    with pytest.raises(UsageError, match="differ in the fields"):
        festoon.train(examples / "corpus", tmp_path / "v.htsvoice", adapt_from="slt", layout=custom)
    assert not list(tmp_path.iterdir())


def test_train_rejects_starting_voice_without_metadata(examples, tmp_path):
    foreign = tmp_path / "foreign.htsvoice"
    write_voice(foreign, replace(load_bundled_voice("bdl", "hmm"), metadata=None))
    with pytest.raises(UsageError, match="streams that `festoon train` writes"):
        festoon.train(examples / "corpus", tmp_path / "v.htsvoice", adapt_from=foreign)
