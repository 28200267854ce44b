import subprocess
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

from festoon.cli import main
from festoon.speech import interpolate, load_speaker, read_voice, synthesize, write_voice
from festoon.voices.bundled import get_bundled_path
from hts_questions.question import Question
from labels.label import Label, format_labels, read_labels
from scripts.evaluate.synthesis import compare_with_engine
from tests.festoon.synthesis.conftest import map_models, prune_model
from tests.festoon.synthesis.test_vocoders import convert_to_line_spectral_pairs

JAPANESE_DICTIONARY = "/var/lib/mecab/dic/open-jtalk/naist-jdic"


@pytest.fixture(autouse=True)
def _require_engine(program):
    program("hts_engine")


def assert_close(difference):
    assert difference.has_equal_durations
    assert difference.has_equal_voicing
    assert difference.spectrum_rms < 0.001
    assert difference.log_f0_rms < 0.001
    assert difference.distortion < 1


@pytest.mark.parametrize(
    ("flags", "controls"),
    [
        ("", {}),
        ("-r 1.4 -fm -3", {"speed": 1.4, "semitones": -3}),
        ("-r 0.7 -u 0.9", {"speed": 0.7, "voicing_threshold": 0.9}),
        ("-b 0.3", {"postfilter": 0.3}),
        ("-a 0.5 -g -6", {"alpha": 0.5, "decibels": -6}),
        ("-jm 0.5 -jf 1.6", {"spectrum_gv": 0.5, "pitch_gv": 1.6}),
        ("-s 22050 -p 110", {"sample_rate": 22050, "frame_period": 110}),
    ],
)
def test_controls_match_engine(stock_voice, label_path, flags, controls):
    speaker = load_speaker(stock_voice, **controls)
    assert_close(compare_with_engine(label_path, speaker, ["-m", stock_voice, *flags.split()]))


def test_label_times_match_engine(stock_voice, label_path, tmp_path):
    labels, path = read_labels(label_path), tmp_path / "timed.lab"
    edges = np.cumsum([0, *np.random.default_rng(0).integers(4, 60, len(labels)) * 25_000]).tolist()
    timed = map(Label, (label.context for label in labels), edges[:-1], edges[1:], strict=True)
    path.write_text(format_labels(timed))
    options = ["-m", stock_voice, "-vp"]
    assert_close(compare_with_engine(path, load_speaker(stock_voice), options, use_times=True))


def test_interpolation_matches_engine(stock_voice, label_path, tmp_path):
    write_voice(pruned := tmp_path / "pruned", map_models(read_voice(stock_voice), prune_model))
    speaker = load_speaker(interpolate([stock_voice, pruned], [3, 1]))
    options = ["-m", stock_voice, "-m", pruned, "-i", 2, 3, 1]
    assert_close(compare_with_engine(label_path, speaker, options))


@pytest.mark.parametrize("name", ["nitech-m001", "tohoku-f01"])
def test_japanese_voices_match_engine(program, data, name, tmp_path):
    voice = next((data / "hts/voices" / name).glob("*.htsvoice"))
    command = [program("open_jtalk"), "-x", JAPANESE_DICTIONARY, "-m", voice, "-ot", "/dev/stdout"]
    trace = subprocess.run(command, input="こんにちは。".encode(), capture_output=True, check=True)
    labels = trace.stdout.decode().split("[Output label]\n")[1].split("\n\n")[0]
    (tmp_path / "a.lab").write_text(labels)
    assert_close(compare_with_engine(tmp_path / "a.lab", load_speaker(voice), ["-m", voice]))


def test_band_aperiodicity_matches_engine_without_clipping(data, label_path):
    voice = next(data.glob("hts/voices/rhvoice-ksp/*.htsvoice"))
    difference = compare_with_engine(label_path, load_speaker(voice), ["-m", voice])
    assert_close(difference._replace(distortion=0))  # hts_engine interprets the bands as taps
    assert 0.1 < abs(synthesize(label_path, voice).samples).max() < 0.9


@pytest.mark.parametrize(("stages", "log_gain", "postfilter"), [(1, 1, 0), (3, 0, 0), (2, 1, 0.7)])
def test_line_spectral_pairs_match_engine(
    small_voice, label_path, tmp_path, stages, log_gain, postfilter
):
    path = tmp_path / "lsp"
    write_voice(path, convert_to_line_spectral_pairs(small_voice, stages, log_gain))
    speaker = load_speaker(path, postfilter=postfilter)
    assert_close(compare_with_engine(label_path, speaker, ["-m", path, "-b", postfilter]))


def test_synth_output_files_match_engine(stock_voice, label_path, tmp_path):
    flags = [*("-m", stock_voice) * 2, "-i", 2, 0.7, 0.3, "-r", 1.2, "-fm", -2, "-z", 0, label_path]

    def make_arguments(name):
        outputs = [x for kind in "wrdmflt" for x in (f"-o{kind}", tmp_path / f"{name}.{kind}")]
        return list(map(str, outputs + flags))

    assert CliRunner().invoke(main, ["synth", *make_arguments("actual")]).exit_code == 0
    subprocess.run(["hts_engine", *make_arguments("expected")], check=True)
    actual, expected = (
        {path.suffix[1]: path.read_bytes() for path in tmp_path.glob(pattern)}
        for pattern in ("actual.*", "expected.*")
    )
    assert actual.keys() == expected.keys()
    assert (actual["d"], actual["l"]) == (expected["d"], expected["l"])
    assert actual["w"] == expected["w"][:44] + actual["r"]
    for kind in "mf":
        values = (np.frombuffer(files[kind], "f4") for files in (actual, expected))
        np.testing.assert_allclose(*values, atol=1e-4)


@pytest.mark.parametrize(
    "flags", ["-i 2 1.3 -0.3", "-i 2 1 1 -i 2 -0.2 1.2 -r 1.3", "-i 2 0.9 0.1 -jp 1.5"]
)
def test_synth_weights_match_engine(label_path, tmp_path, flags):
    voices = [x for name in ("slt", "john") for x in ("-m", get_bundled_path(name))]

    def make_arguments(name):
        outputs = [x for kind in "mpl" for x in (f"-o{kind}", tmp_path / f"{name}.{kind}")]
        return list(map(str, [*voices, *flags.split(), *outputs, label_path]))

    assert CliRunner().invoke(main, ["synth", *make_arguments("actual")]).exit_code == 0
    subprocess.run(["hts_engine", *make_arguments("expected")], check=True)
    for kind in "mpl":
        values = (np.fromfile(tmp_path / f"{name}.{kind}", "f4") for name in ("actual", "expected"))
        np.testing.assert_allclose(*values, atol=1e-3)


def test_phones_named_only_as_outer_neighbours_match_engine(small_voice, tmp_path):
    """Sinsy's labels start with type@p1^p2-p3+p4=p5_flags."""
    phones = [consonant + vowel for consonant in "kgztd" for vowel in "aiueo"]
    question = Question("q", (*(f"*-{phone}+*" for phone in phones), "*=cl_*", "*@br^*"))
    voice = map_models(small_voice, lambda model: replace(model, questions=(question,)))
    write_voice(path := tmp_path / "singer", voice)
    contexts = (f"c@xx^ka-{phone}+ki=xx_xx%00^00_00/A:xx" for phone in ("ka", "cl", "br", "ki"))
    (tmp_path / "a.lab").write_text("\n".join(contexts))
    difference = compare_with_engine(tmp_path / "a.lab", load_speaker(path), ["-m", path])
    assert difference.has_equal_durations and difference.has_equal_voicing
    assert max(difference.spectrum_rms, difference.log_f0_rms) < 1e-3
