"""Writing files completely or not at all."""

import errno
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from festoon_core.atomic import open_atomic_path, open_output, write_text


def test_open_atomic_path_keeps_old_file_after_failure(tmp_path):
    (tmp_path / "a").write_text("old")
    with pytest.raises(RuntimeError), open_atomic_path(tmp_path / "a") as temporary_path:
        temporary_path.write_text("half")
        raise RuntimeError
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o755])
def test_open_atomic_path_keeps_mode_and_hides_partial_content(tmp_path, mode):
    (tmp_path / "a").write_text("old")
    (tmp_path / "a").chmod(mode)
    with open_atomic_path(tmp_path / "a") as temporary_path:
        temporary_path.write_text("new")
        assert not temporary_path.stat().st_mode & 0o077
    assert (tmp_path / "a").stat().st_mode & 0o777 == mode


def test_open_output_names_target_of_full_disk(tmp_path):
    with pytest.raises(OSError, match=r"book\.wav") as raised, open_output(tmp_path / "book.wav"):
        raise OSError(errno.ENOSPC, "No space left on device")
    assert raised.value.filename == str(tmp_path / "book.wav")


def test_write_text_is_safe_across_threads(tmp_path):
    texts = [str(digit) * 100_000 for digit in range(8)] * 5
    with ThreadPoolExecutor(8) as executor:
        list(executor.map(write_text, [tmp_path / "a"] * len(texts), texts))
    assert [path.read_text() in texts for path in tmp_path.iterdir()] == [True]


@pytest.mark.parametrize("stream", ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1", "/dev/stderr"])
def test_outputs_append_to_redirected_stream(tmp_path, stream):
    (tmp_path / "log").write_text("old\n")
    program = f"""from festoon_core.atomic import open_atomic_path, write_text
write_text({stream!r}, "one\\n")
with open_atomic_path({stream!r}) as path:
    path.write_text("two\\n")"""
    with (tmp_path / "log").open("a") as log:
        subprocess.run([sys.executable, "-c", program], stdout=log, stderr=log, check=True)
    assert (tmp_path / "log").read_text() == "old\none\ntwo\n"


def test_write_text_names_full_device():
    with pytest.raises(OSError, match="/dev/full"):
        write_text("/dev/full", "text")
