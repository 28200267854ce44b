"""`say` and `synth` as processes: killed, with a full disk or closed pipe, and concurrent."""

import resource
import shutil
import subprocess
import sys
import time

import pytest
import soundfile

from festoon.speech import write_voice

TEXT = "The birch canoe slid on the smooth planks. "
FILE_COUNT = 60


@pytest.fixture
def start_command(small_voice, label_path, tmp_path):
    write_voice(tmp_path / "voice", small_voice)
    (tmp_path / "in").mkdir()
    for index in range(FILE_COUNT):
        shutil.copy(label_path, tmp_path / f"in/{index}.lab")
    processes = []

    def start_command(command, *arguments, max_file_bytes=resource.RLIM_INFINITY):
        process = subprocess.Popen(
            [sys.executable, "-Bu", "-m", "festoon", command, "-m", "voice", *arguments],
            cwd=tmp_path,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (max_file_bytes,) * 2),
        )
        processes.append(process)
        return process

    yield start_command
    for process in processes:
        with process:
            process.kill()


def wait_for_exit(process):
    return process.communicate(timeout=300)[1].decode(), process.returncode


def kill_when_file_exists(process, directory, pattern):
    while not any(directory.glob(pattern)):
        assert process.poll() is None
        time.sleep(0.002)
    process.kill()
    process.wait()


def test_synth_leaves_no_output_after_kill_and_reruns(start_command, tmp_path):
    kill_when_file_exists(start_command("synth", "in", "-o", "out"), tmp_path, "out/.*/*.wav")
    assert not list(tmp_path.glob("out/*.wav"))
    assert wait_for_exit(start_command("synth", "in", "-o", "out")) == ("", 0)
    assert len(list((tmp_path / "out").rglob("*.wav"))) == FILE_COUNT


def test_say_leaves_no_output_after_kill_and_reruns(start_command, tmp_path):
    process = start_command("say", TEXT * 1000, "-o", "a.wav", "--timings", "a.json")
    kill_when_file_exists(process, tmp_path, ".*a.wav")
    assert not list(tmp_path.glob("a.*"))
    assert wait_for_exit(start_command("say", TEXT, "-o", "a.wav")) == ("", 0)
    assert soundfile.info(tmp_path / "a.wav").duration > 1


@pytest.mark.parametrize(
    "arguments",
    [
        ["synth", "in", "-o", "out"],
        ["synth", "in/0.lab", "-od", "out/a.dur", "-ow", "out/a.wav"],
        ["say", TEXT * 3, "-o", "out/a.wav", "--timings", "out/a.tsv"],
        ["say", TEXT * 3, "-o", "out/a.flac"],
        ["say", TEXT * 9, "-o", "out/a.ogg"],
        ["say", TEXT * 9, "-o", "out/a.mp3"],
    ],
    ids=["batch", "single", "wav", "flac", "ogg", "mp3"],
)
def test_commands_report_full_disk_and_leave_no_output(start_command, tmp_path, arguments):
    message, status = wait_for_exit(start_command(*arguments, max_file_bytes=20_000))
    assert (status, message.count("\n")) == (1, 1), message
    assert not [path for path in tmp_path.glob("out/**/*") if path.stat().st_size]


@pytest.mark.parametrize(
    "arguments", [["synth", "in/0.lab", "-r", "0.2", "-ow"], ["say", TEXT * 50, "-o"]]
)
def test_commands_exit_silently_on_closed_pipe(start_command, arguments):
    process = start_command(*arguments, "-")
    assert process.stdout.read(4) == b"RIFF"
    process.stdout.close()
    assert wait_for_exit(process) == ("", 1)


def test_concurrent_synth_runs_do_not_mix_outputs(start_command, tmp_path):
    processes = [start_command("synth", "in", "-o", "out", "-r", speed) for speed in ("1", "1.5")]
    results = sorted(map(wait_for_exit, processes))
    assert results[0] == ("", 0)
    assert results[1] == ("", 0) or "another run" in results[1][0]
    contents = [path.read_bytes() for path in tmp_path.glob("out/*.wav")]
    assert contents == contents[:1] * FILE_COUNT


def test_concurrent_say_runs_leave_one_complete_file(start_command, tmp_path):
    processes = [start_command("say", TEXT * count, "-o", "a.wav") for count in (10, 13)]
    assert ("", 0) in list(map(wait_for_exit, processes))
    sample_count = soundfile.info(tmp_path / "a.wav").frames
    assert (tmp_path / "a.wav").stat().st_size == 44 + 2 * sample_count
    assert wait_for_exit(start_command("say", TEXT, "-o", "a.wav")) == ("", 0)
    assert sample_count / soundfile.info(tmp_path / "a.wav").frames in (10, 13)
