import io
import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

from festoon.cli import main
from festoon.speech import say, write_voice
from festoon.workflows import synthesize


@pytest.fixture
def run_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run_command(*arguments, status=0, input=None):
        result = CliRunner().invoke(main, list(map(str, arguments)), input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run_command


def test_synth_accepts_engine_flags(run_command, label_path, tmp_path):
    outputs = [part for kind in "wrdmflt" for part in (f"-o{kind}", kind)]
    run_command("synth", "-m", "slt", "-m", "bdl", "-i", 2, 3, 1, "-z", 0, *outputs, label_path)
    files = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert files["w"][44:] == files["r"]
    assert len(files["m"]) // 35 == len(files["l"]) // 31 == len(files["f"]) == len(files["r"]) / 40
    assert files["d"].count(b"\n") == label_path.read_text().count("\n")
    assert b"vocoder: mlsa\nweights: 0.75 0.25\n" in files["t"]


def test_synth_reports_failed_inputs_and_writes_the_others(run_command, label_path, tmp_path):
    (tmp_path / "invalid.lab").write_text("hello\n")
    inputs = "invalid.lab", "absent.lab", label_path
    result = run_command("synth", *inputs, "-o", "out", "--parameters", status=1)
    assert "invalid.lab: the voice was trained on English labels" in result.stderr
    assert "absent.lab: No such file" in result.stderr
    written = sorted(path.name for path in (tmp_path / "out").glob("[!.]*"))
    assert written == ["plain.dur", "plain.lf0", "plain.mgc", "plain.wav"]


def test_synth_keeps_earlier_output_of_failed_input(run_command, label_path, tmp_path):
    shutil.copy(label_path, tmp_path / "a.lab")
    run_command("synth", "a.lab", label_path, "-o", "out")
    expected = (tmp_path / "out/a.wav").read_bytes()
    (tmp_path / "a.lab").write_text("hello\n")
    run_command("synth", "a.lab", label_path, "-o", "out", status=1)
    assert (tmp_path / "out/a.wav").read_bytes() == expected


def test_synth_output_is_independent_of_batch_and_jobs(
    run_command, label_path, make_label_text, tmp_path, monkeypatch
):
    monkeypatch.setattr(synthesize, "TASK_BYTES", 100)
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.b.lab").write_text(make_label_text("Not *now*."))
    shutil.copy(label_path, tmp_path / "in")
    run_command("synth", "in", "-o", "one", "--jobs", 1)
    run_command("synth", "in", "-o", "two", "--jobs", 2)
    options = "-ow", "-", "--model", "neural"
    piped = run_command("synth", "-", *options, input=label_path.read_text()).stdout_bytes
    assert piped == (tmp_path / "one/plain.wav").read_bytes()
    for name in ("a.b.wav", "plain.wav"):
        assert (tmp_path / "one" / name).read_bytes() == (tmp_path / "two" / name).read_bytes()


def test_synth_replaces_unmanaged_file_only_with_force(run_command, label_path, tmp_path):
    (tmp_path / "plain.wav").write_text("unmanaged")
    assert "--force" in run_command("synth", label_path, "-o", ".", status=1).stderr
    assert (tmp_path / "plain.wav").read_text() == "unmanaged"
    run_command("synth", label_path, "-o", ".", "--force")
    run_command("synth", label_path, "-o", ".")
    assert soundfile.info(tmp_path / "plain.wav").duration > 1


def test_say_replaces_only_its_own_unedited_files(run_command, tmp_path):
    (tmp_path / "a.wav").write_text("unmanaged")
    assert "--force" in run_command("say", "Go on.", "-o", "a.wav", status=1).stderr
    assert (tmp_path / "a.wav").read_text() == "unmanaged"
    run_command("say", "Go on.", "-o", "a.wav", "--force")
    run_command("say", "Stop it.", "-o", "a.wav", "--timings", "a.tsv")
    (tmp_path / "a.tsv").write_text("edited")
    result = run_command("say", "Go on.", "-o", "a.wav", "--timings", "a.tsv", status=1)
    assert "a.tsv" in result.stderr


def test_commands_do_not_replace_the_voice_file(run_command, small_voice, label_path, tmp_path):
    write_voice(tmp_path / "voice", small_voice)
    for arguments in (["say", "Go.", "--force", "-o"], ["synth", label_path, "-ow"]):
        assert "also an input" in run_command(*arguments, "voice", "-m", "voice", status=2).stderr


def test_synth_keeps_mlf_ids_inside_output_directory(run_command, label_path, tmp_path):
    (tmp_path / "a.mlf").write_text(f'#!MLF!#\n"../../x.lab"\n{label_path.read_text()}.\n')
    run_command("synth", "a.mlf", "-o", "deep/out")
    assert list(tmp_path.rglob("*.wav")) == [tmp_path / "deep/out/x.wav"]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["synth", "a.lab"], 2, "-o DIR"),
        (["synth", "a.lab", "-ow", "a.lab"], 2, "also an input"),
        (["synth", "a.lab", "-ow", "a.lab/b.wav"], 1, "cannot write"),
        (["synth", "a.lab", "-ow", "b.wav", "-r", "0"], 2, "range"),
        (["synth", "a.lab", "-ow", "b.wav", "-i", "x"], 2, "count"),
        (["synth", "a.lab", "-ow", "b.wav", "-m", "absent.htsvoice"], 1, "no such voice"),
        (["synth", ".", "-ow", "a.lab"], 2, "also an input"),
        (["synth", "a.lab", "-ox", "b.wav"], 2, "-ox"),
        (["say", '<speak><voice name="wich">Hi.</voice></speak>', "-o", "b.wav"], 1, "witch"),
        (["say", "...", "-o", "b.wav"], 1, "no words"),
        (["say", "Hi.", "-o", "b.aac"], 2, "aac"),
        (["say", "Hi.", "-o", "b.wav", "--plot", "b.doc"], 2, "png"),
        (["say", "a.lab", "-o", "b.wav"], 2, "--file"),
        (["say", '<speak><voice name="x/y">Hi.</voice></speak>', "-o", "b.wav"], 1, "x/y"),
    ],
)
def test_commands_report_errors_and_write_nothing(
    run_command, label_path, tmp_path, arguments, status, message
):
    shutil.copy(label_path, tmp_path / "a.lab")
    assert message in run_command(*arguments, status=status).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["a.lab"]


def test_say_locates_markup_error_in_file(run_command, tmp_path):
    (tmp_path / "a.ssml").write_text("<speak>\n<unknown/>Hi.</speak>")
    assert "a.ssml:2: " in run_command("say", "-f", "a.ssml", "-o", "a.wav", status=1).stderr


def test_say_timings_end_with_audio(run_command, tmp_path):
    (tmp_path / "a.txt").write_text("One fell 😀.\r\nTwo rose.", "utf-16")
    result = run_command("say", "--file", "a.txt", "-o", "a.flac", "--timings", "a.json")
    assert "Left out: 😀" in result.stderr
    timings = json.loads((tmp_path / "a.json").read_text())["timings"]
    assert [t["name"] for t in timings if t["kind"] == "word"] == ["One", "fell", "Two", "rose"]
    assert timings[-1]["end"] == soundfile.info(tmp_path / "a.flac").duration


def test_say_escapes_formulas_in_tsv_timings(run_command, tmp_path):
    run_command("say", '<speak><mark name="=1+1"/>Go.</speak>', "-o", "a.wav", "--timings", "a.tsv")
    assert "mark\t'=1+1\t" in (tmp_path / "a.tsv").read_text()


def test_say_streams_between_pipes(run_command):
    command = [sys.executable, "-m", "festoon", "say", "-o", "-"]
    piped = subprocess.run(command, input=b"One fell. Two rose.", capture_output=True, check=True)
    run_command("say", "One fell. Two rose.", "-o", "a.wav")
    assert np.array_equal(soundfile.read(io.BytesIO(piped.stdout))[0], soundfile.read("a.wav")[0])
    assert not piped.stderr


def test_commands_report_limiting(run_command, label_path):
    for arguments in (["say", "Ah, a large car.", "-o", "a.wav"], ["synth", label_path, "-o", "."]):
        assert not run_command(*arguments).stderr
        assert "Limited" in run_command(*arguments, "--decibels", 24).stderr
    quiet, loud = say("Ah. A car."), say("Ah. A car.", decibels=24)
    expected = 24 + 20 * np.log10(abs(quiet.samples).max() / abs(loud.samples).max())
    assert (quiet.limited_decibels, loud.limited_decibels) == pytest.approx((0, expected), abs=0.3)


def test_say_decodes_declared_encoding(run_command, tmp_path):
    text = '<?xml version="1.0" encoding="ISO-8859-2"?><speak><mark name="Łódź"/>Go.</speak>'
    (tmp_path / "a.ssml").write_text(text, "iso8859_2")
    run_command("say", "-f", "a.ssml", "-o", "a.wav", "--timings", "a.tsv")
    assert "mark\tŁódź\t" in (tmp_path / "a.tsv").read_text("utf-8")


@pytest.mark.parametrize(
    ("name", "status"),
    [
        ("my voice.htsvoice", 0),
        ("my voice.htsvoice absent", 0),
        ("../outside.htsvoice", 1),
        ("{root}/outside.htsvoice", 1),
        ("link.htsvoice", 1),
        ("fifo.htsvoice", 1),
    ],
)
def test_voice_element_reads_only_regular_files_near_the_document(
    run_command, small_voice, tmp_path, monkeypatch, name, status
):
    write_voice(tmp_path / "outside.htsvoice", small_voice)
    write_voice(tmp_path / "book/my voice.htsvoice", small_voice)
    (tmp_path / "book/link.htsvoice").symlink_to(tmp_path / "outside.htsvoice")
    os.mkfifo(tmp_path / "book/fifo.htsvoice")
    text = f'<speak><voice name="{name.format(root=tmp_path)}">Hi.</voice></speak>'
    (tmp_path / "book/a.ssml").write_text(text)
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    run_command("say", "-f", "../book/a.ssml", "-o", "a.wav", status=status)


@pytest.mark.parametrize(
    ("names", "expected", "omission_count"),
    [("bdl slt", "bdl", 0), ("absent bdl", "bdl", 0), ("en-US-AriaNeural", "slt", 1)],
)
def test_voice_element_uses_first_available_name(names, expected, omission_count):
    speech = say(f'<speak><voice name="{names}">Hi.</voice></speak>')
    assert np.array_equal(speech.samples, say("Hi.", expected).samples)
    assert len(speech.omissions) == omission_count
