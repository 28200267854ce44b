"""Commands under signals, a full disk, a closed pipe and a concurrent run."""

import resource
import subprocess
import sys
import time
from signal import SIG_DFL, SIGCONT, SIGINT, SIGKILL, SIGSTOP, signal

import pytest

PROMPT_COUNT = 2200
COMMAND = [sys.executable, "-m", "festoon", "make-labels", "prompts.txt", "-o", "out", "--plain"]


@pytest.fixture
def directory(tmp_path):
    text = "The ferry left at dawn with {} goats and a crate of lemons.\n"
    (tmp_path / "prompts.txt").write_text("".join(map(text.format, range(PROMPT_COUNT))))
    return tmp_path


def start_writing(directory):
    process = subprocess.Popen(
        [*COMMAND, "-j2"],
        cwd=directory,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal(SIGINT, SIG_DFL),  # a background job inherits SIG_IGN
    )
    while not any(directory.glob("out/.*/full/*.lab")):
        assert process.poll() is None
        time.sleep(0.005)
    return process


def list_visible_files(directory):
    return sorted(path.name for path in (directory / "out").glob("[!.]*"))


def assert_complete(directory):
    assert len(list((directory / "out/full").iterdir())) == PROMPT_COUNT
    assert (directory / "out/full.mlf").read_text().count("\n.\n") == PROMPT_COUNT


@pytest.mark.parametrize("signal_number", [SIGINT, SIGKILL], ids=["interrupt", "kill"])
def test_make_labels_removes_partial_output_after_signal(directory, signal_number):
    process = start_writing(directory)
    process.send_signal(signal_number)
    errors = process.communicate(timeout=60)[1]  # returns once the workers have exited too
    assert process.returncode != 0
    assert "Traceback" not in errors
    assert list_visible_files(directory) == []
    subprocess.run(COMMAND, cwd=directory, check=True)
    assert_complete(directory)


def test_make_labels_reports_full_disk(directory):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    result = subprocess.run(
        [*COMMAND, "-j2"], cwd=directory, capture_output=True, text=True, preexec_fn=limit_file_size
    )
    assert result.returncode == 1
    assert result.stderr.startswith("Error: out")
    assert result.stderr.count("\n") == 1
    assert list_visible_files(directory) == []


def test_make_labels_rejects_concurrent_run(directory):
    first = start_writing(directory)
    first.send_signal(SIGSTOP)  # so that it cannot finish first
    second = subprocess.run(COMMAND, cwd=directory, capture_output=True, text=True)
    first.send_signal(SIGCONT)
    first.communicate()
    assert (first.returncode, second.returncode) == (0, 1)
    assert "another run is writing here" in second.stderr
    assert_complete(directory)


def test_analyze_exits_quietly_on_closed_pipe(directory):
    command = [sys.executable, "-m", "festoon", "analyze", "prompts.txt", "--json"]
    process = subprocess.Popen(
        command, cwd=directory, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    process.stdout.readline()
    process.stdout.close()
    assert process.stderr.read() == b""
    assert process.wait() != 0
