"""Which acoustic model a name in the bank resolves to."""

import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

import festoon
from festoon.audio.samples import convert_to_pcm
from festoon.cli import main
from festoon.neural.voice import NeuralVoice
from festoon.speech import Blend, Voice, interpolate, load_speaker, say, synthesize
from festoon.voices.bundled import BUNDLED_NEURAL_PATH, get_bundled_path
from festoon.voices.resolver import has_both_models
from festoon_core.errors import FestoonError, UsageError
from festoon_core.fingerprint import compute_fingerprint


def get_model_type(voice, **options):
    return type(load_speaker(voice, **options).acoustic_model)


@pytest.mark.parametrize(("name", "hmm_type"), [("bdl", Voice), ("witch", Blend)])
def test_load_speaker_speaks_with_neural_model_and_exposes_hmm_voice(name, hmm_type):
    neural, hmm = load_speaker(name), load_speaker(name, model="hmm")
    assert (type(neural.acoustic_model), type(hmm.acoustic_model)) == (NeuralVoice, hmm_type)
    assert compute_fingerprint(neural) != compute_fingerprint(hmm)
    assert compute_fingerprint(load_speaker(neural, model="hmm")) == compute_fingerprint(hmm)
    assert type(pickle.loads(pickle.dumps(load_speaker(name, speed=2))).voice) is hmm_type


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"vocoder": "world"}, Voice),
        ({"spectrum_gv": 0.5}, Voice),
        ({"postfilter": 0.2}, Voice),
        ({"postfilter": 0.2, "model": "neural"}, NeuralVoice),
        ({"vocoder": None, "speed": 2}, NeuralVoice),
    ],
)
def test_load_speaker_selects_model_by_controls(options, expected):
    assert get_model_type("slt", **options) is expected


@pytest.mark.parametrize("options", [{"model": "dnn"}, {"model": "neural", "pitch_gv": 2}])
def test_load_speaker_rejects_invalid_model(options):
    with pytest.raises(UsageError, match="model"):
        load_speaker("slt", **options)


def test_interpolate_uses_neural_model_for_convex_blend_of_bundled_names():
    blend = interpolate(["slt", "bdl", "slt"], [1, 2, 1]).acoustic_model
    weights = dict(zip(blend.model.speakers, blend.weights, strict=True))
    assert (weights["slt"], weights["bdl"], weights["cori"]) == (0.5, 0.5, 0)
    assert get_model_type(interpolate(["slt", "bdl"], [1.3, -0.3])) is Blend
    assert get_model_type(interpolate(["slt", get_bundled_path("bdl")])) is Blend
    with pytest.raises(UsageError, match="negative weight"):
        interpolate(["slt", "bdl"], [1.3, -0.3], model="neural")


def test_user_recipe_has_both_models_unless_it_depends_on_a_file(user_directory):
    user_directory.mkdir()
    shutil.copy(get_bundled_path("john"), user_directory / "mine.htsvoice")
    (user_directory / "recipes.toml").write_text(
        'version = 1\nvoices.hag = { base = "witch", tilt = 1 }\n'
        'voices.mixed.base = { slt = 1, "mine.htsvoice" = 1 }\n'
        'voices.father.base = "mine.htsvoice"\n'
    )
    names = "hag", "mixed", "father"  # the last replaces a bundled plain voice
    assert list(map(get_model_type, names)) == [NeuralVoice, Blend, Voice]
    assert list(map(has_both_models, names)) == [True, False, False]
    assert get_model_type("hag", model="hmm") is Blend


def test_user_neural_voice_joins_bank(voices_command, text_file):
    shutil.copy(BUNDLED_NEURAL_PATH, "mine.nnvoice")
    voices_command("add mine.nnvoice evilness=1 britishness=1")
    assert get_model_type("mine", model="hmm") is NeuralVoice
    assert festoon.voices.rank(evilness=1, britishness=1)[0].name == "mine"
    assert "only HMM voices" in voices_command("export mine", 2).stderr
    recipe = text_file("version = 1\nvoices.both.base = { mine = 1, slt = 1 }", "both.toml")
    with pytest.raises(FestoonError, match="voice both: only HMM voices"):
        festoon.voices.add_voice(recipe)


@pytest.mark.parametrize("model", ["hmm", "neural"])
def test_model_applies_to_voices_in_markup(model):
    selected = say('<speak><voice name="wolf">Come in.</voice></speak>', model=model)
    assert np.array_equal(selected.samples, say("Come in.", "wolf", model=model).samples)


@pytest.mark.parametrize(
    ("options", "model"),
    [
        ("-o .", "neural"),
        ("-o . --model hmm", "hmm"),
        ("-o . --parameters", "hmm"),
        ("-o . -i 1 1", "hmm"),
        ("-ow go.wav", "hmm"),
        ("-ow go.wav --model neural", "neural"),
    ],
)
def test_synth_selects_hmm_for_engine_options(options, model):
    table = festoon.labels.tabulate([festoon.FrontEnd().utterance("Go.")], festoon.labels.layout())
    Path("go.lab").write_text(table.text(0))
    result = CliRunner().invoke(main, ["synth", "go.lab", *options.split()])
    assert result.exit_code == 0, result.output
    expected = convert_to_pcm(synthesize("go.lab", model=model).samples)
    assert np.array_equal(soundfile.read("go.wav", dtype="int16")[0], expected)


def test_neural_ratings_supersede_hmm_ratings_of_same_voice(voices_command, text_file):
    def get_ages():
        ages = {voice["name"]: voice["attributes"]["age"] for voice in festoon.voices.list_voices()}
        return ages["slt"], ages["bdl"]

    header = "voice,rater,age,text\n"
    rows = "slt,ann,old,neutral\nslt (hmm),bo,old,neutral\nbdl,ann,old,neutral\n"
    old = text_file(header + rows, "old.csv")
    voices_command("import old.csv")
    assert get_ages() == ("old", "old")
    new = text_file(f"{header}slt (neural),ann,kid,neutral\n", "new.csv")
    voices_command("import new.csv")
    assert get_ages() == ("kid", "old")
    assert festoon.voices.read_ratings(old, new).voices == ("bdl", "slt", "slt (hmm)")
