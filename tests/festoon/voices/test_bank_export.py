"""Exported voices, in stock hts_engine and in Festival."""

import resource
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

import festoon
from festoon.audio.signal_libraries import pyworld
from festoon.cli import main
from festoon.hmm.htsvoice import read_voice, write_voice
from festoon.hmm.transforms.conversion import convert_speaker_to_voice
from festoon.hmm.voice import Blend
from festoon.labels import layout, tabulate
from festoon.synthesis.speaker import Speaker
from festoon.voices.bank.acoustics import analyze_passage, measure_speaker
from festoon.voices.bundled import get_bundled_path, load_bundled_voice
from festoon_core.overwrite import OutputKind, guard_overwrite

TEXT = "Would you kindly open the door, and let the old dog in?"


def run_export(*arguments):
    return CliRunner().invoke(main, ["voices", "export", *arguments])


def assert_audio_matches_voice(path, name):
    samples, rate = soundfile.read(path)
    pitch, reference = pyworld.dio(samples, rate, 55.0)[0], festoon.say(TEXT, name, model="hmm")
    assert np.median(pitch[pitch > 0]) == pytest.approx(
        np.nanmedian(reference.pitch[:, 1]), rel=0.08
    )
    assert len(samples) / rate == pytest.approx(reference.seconds, rel=0.07)
    assert 20 * np.log10(samples.std() / reference.samples.std()) == pytest.approx(0, abs=2)
    assert abs(samples).max() < 0.999


@pytest.mark.parametrize("name", ["giant", "robot"])
def test_export_in_hts_engine_matches_recipe(name, program):
    assert run_export(name).exit_code == 0
    labels = tabulate([festoon.FrontEnd().utterance(TEXT)], layout()).text(0)
    command = [program("hts_engine"), "-m", f"{name}.htsvoice", "-ow", "a.wav", "/dev/stdin"]
    subprocess.run(command, input=labels, text=True, check=True)
    assert_audio_matches_voice("a.wav", name)


def test_festival_plugin_speaks_bank_voice(program):
    plugin = [sys.executable, "-m", "festoon", "festival-plugin", "--model", "hmm"]
    loader = subprocess.run(plugin, capture_output=True, text=True, check=True).stdout.strip()
    command = [program("text2wave"), "-eval", loader, "-eval", '(voice_festoon "boy")']
    subprocess.run([*command, "-o", "a.wav"], input=TEXT, text=True, check=True, timeout=300)
    assert_audio_matches_voice("a.wav", "boy")


@pytest.mark.parametrize(
    "controls",
    [
        {"tract_length": 0.85, "semitones": 7, "pitch_range": 1.6, "speed": 1.15},
        {"tilt": 8, "decibels": -3, "speed": 0.8},
        {"breathiness": 0.5},
    ],
)
@pytest.mark.parametrize("is_stock", [False, True])
def test_conversion_preserves_controls(controls, is_stock, request):
    path = request.getfixturevalue("stock_voice") if is_stock else get_bundled_path("slt")
    baseline = Speaker(read_voice(path))
    expected = measure_speaker(speaker := baseline.replace_controls(**controls))
    assert measure_speaker(
        Speaker(convert_speaker_to_voice(speaker, analyze_passage))
    ).compute_distance(expected) < 0.4 * measure_speaker(baseline).compute_distance(expected)


def test_converted_blend_is_closer_to_blend_than_its_components():
    components = [load_bundled_voice("slt"), load_bundled_voice("bdl")]
    expected = measure_speaker(speaker := Speaker(Blend(components, [0.6, 0.4])))
    assert (
        measure_speaker(
            Speaker(convert_speaker_to_voice(speaker, analyze_passage))
        ).compute_distance(expected)
        < 1.5
    )
    assert (
        min(
            measure_speaker(Speaker(component)).compute_distance(expected)
            for component in components
        )
        > 2.5
    )


def test_export_reports_losses_and_keeps_credits(tmp_path):
    recipe = tmp_path / "crone.toml"
    recipe.write_text('version = 1\n[voices.crone]\nbase = "slt"\ntremor = 1\nroughness = 0.3')
    festoon.voices.add_voice(recipe)
    assert "tremor is left out; roughness becomes breath noise" in run_export("crone").stderr
    assert run_export("bdl").output == ""
    assert read_voice("bdl.htsvoice").comment.startswith(load_bundled_voice("bdl").comment)


def test_export_replaces_only_unmodified_export(tmp_path):
    path = tmp_path / "a.htsvoice"
    assert [run_export(name, "-o", path).exit_code for name in ("slt", "bdl")] == [0, 0]
    edited = path.read_bytes().replace(b"ALPHA=0.4", b"ALPHA=0.3")
    with guard_overwrite({OutputKind.VOICE: path}, force=True):
        write_voice(path, load_bundled_voice("slt"))  # as training does
    for content in (path.read_bytes(), edited, b"notes"):
        path.write_bytes(content)
        result = run_export("slt", "-o", path)
        assert (result.exit_code, path.read_bytes()) == (1, content) and "--force" in result.output
    assert run_export("slt", "-o", path, "--force").exit_code == 0
    assert run_export(str(path), "-o", path).exit_code == 2


def test_export_suggests_name_for_unknown_voice():
    result = run_export("wtich")
    assert result.exit_code == 2 and "did you mean witch" in result.output


def test_export_leaves_no_file_on_full_disk(tmp_path):
    result = subprocess.run(
        [sys.executable, "-m", "festoon", "voices", "export", "slt"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 19, 1 << 19)),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1 and "Traceback" not in result.stderr
    assert list(tmp_path.glob("*.htsvoice")) == []
