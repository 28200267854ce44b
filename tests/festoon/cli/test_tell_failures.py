"""`festoon tell` and `festoon script` as subprocesses, under signals and I/O failures."""

import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import soundfile

EXECUTABLE = Path(sys.executable).with_name("festoon")
BOOK = "".join(f'"Line {number} is here," said Ann.\n\n' for number in range(20))


@pytest.fixture
def start_tell(tmp_path):
    (tmp_path / "book.txt").write_text(BOOK)

    def start_process(output="out.flac", **options):
        command = [EXECUTABLE, "tell", "book.txt", "-o", output, "--subtitles", "out.srt"]
        return subprocess.Popen(
            [*command, "--cache", "cache"],
            cwd=tmp_path,
            stderr=subprocess.PIPE,
            text=True,
            **options,
        )

    return start_process


def test_tell_leaves_no_output_after_kill_and_resumes_concurrently(start_tell, tmp_path):
    with start_tell() as killed:
        while not any(tmp_path.glob("cache/[!.]*")):
            assert killed.poll() is None
            time.sleep(0.005)
        killed.kill()
    assert not any(tmp_path.glob("out.[fs][lr]*"))
    for process in [start_tell(), start_tell()]:
        assert " 0 reused" not in process.communicate()[1]
        assert process.returncode == 0
    samples, sample_rate = soundfile.read(tmp_path / "out.flac")
    timestamp = (tmp_path / "out.srt").read_text().rpartition("--> ")[2]
    seconds = 60 * int(timestamp[3:5]) + float(timestamp[6:12].replace(",", "."))
    assert len(samples) / sample_rate == pytest.approx(seconds, abs=0.001)


@pytest.mark.parametrize("output", ["out.flac", "out.m4b"])
def test_tell_reports_full_disk_and_leaves_no_output(start_tell, tmp_path, program, output):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    if output.endswith(".m4b"):
        program("ffmpeg")
    process = start_tell(output, preexec_fn=limit_file_size)
    stderr = process.communicate()[1]
    assert process.returncode == 1
    assert f"Error: {output}: " in stderr and "Traceback" not in stderr
    assert {path.name for path in tmp_path.iterdir()} == {"book.txt", "out.script", "cache"}


def test_tell_removes_temporary_files_of_killed_m4b_run(start_tell, tmp_path, program):
    program("ffmpeg")
    with start_tell("out.m4b", start_new_session=True) as killed:
        while not any(tmp_path.glob(".partial-*/log")):
            assert killed.poll() is None
            time.sleep(0.005)
        os.killpg(killed.pid, signal.SIGKILL)
    with start_tell("out.m4b") as process:
        assert process.wait() == 0
    assert not list(tmp_path.glob(".partial-*"))


def run_festoon(directory, *arguments, **options):
    command = [EXECUTABLE, *arguments]
    return subprocess.run(command, cwd=directory, capture_output=True, timeout=120, **options)


def test_tell_workers_do_not_import_from_working_directory(tmp_path):
    for name in ("random", "signal"):
        (tmp_path / f"{name}.py").write_text("open('executed', 'w')")
    (tmp_path / "book.txt").write_text(f"It rained.\n\n{'* ' * 3100}\n\n" * 3)  # three passages
    assert run_festoon(tmp_path, "tell", "book.txt", "-o", "a.wav", "-j", "2").returncode == 0
    assert not (tmp_path / "executed").exists()


def test_piped_book_becomes_utf8_script_that_tell_reads_from_pipe(tmp_path):
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    book = "“Łukasz is here,” said Ann.".encode()
    script = run_festoon(tmp_path, "script", "/dev/stdin", input=book, env=environment).stdout
    assert "Ann: “Łukasz is here,”" in script.decode()
    for name, source in {"book.wav": book, "script.wav": script}.items():
        assert run_festoon(tmp_path, "tell", "/dev/stdin", "-o", name, input=source).returncode == 0
    assert (tmp_path / "book.wav").read_bytes() == (tmp_path / "script.wav").read_bytes()


@pytest.mark.parametrize("voice", ["fifo.htsvoice", "/dev/stdin", "/dev/zero"])
def test_tell_rejects_pipe_or_device_as_voice(tmp_path, voice):
    os.mkfifo(tmp_path / "fifo.htsvoice")
    script = f"festoon script 1\n[cast]\nAnn\nvoice: {voice}\n[lines]\nAnn: Yes.\n"
    (tmp_path / "a.script").write_text(script)
    process = run_festoon(tmp_path, "tell", "a.script", "-o", "a.wav", input=b"")
    assert process.returncode == 1
    assert b"the voice of Ann" in process.stderr and b"regular file" in process.stderr


def test_script_exits_quietly_on_closed_pipe(tmp_path):
    (tmp_path / "book.txt").write_text(BOOK)
    command = [EXECUTABLE, "script", tmp_path / "book.txt", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
