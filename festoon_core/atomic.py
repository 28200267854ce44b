"""Writing a file completely or not at all."""

import io
import os
import re
import shutil
import sys
from collections.abc import Buffer, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, cast

_TEMPORARY_NAME = re.compile(r"\.partial-(\d{1,9})-")
_DESCRIPTOR_PATH = re.compile(r"/(?:dev|proc/self)/fd/(\d{1,9})")
_STANDARD_DESCRIPTORS = {"-": 1, "/dev/stdout": 1, "/dev/stderr": 2}


def is_stream(path: Path | str) -> bool:
    """Return whether `path` is "-", an open descriptor, a device or a pipe: not replaceable."""
    path = Path(path)
    return _parse_descriptor(path) is not None or path.is_char_device() or path.is_fifo()


def _parse_descriptor(path: Path | str) -> int | None:
    match = _DESCRIPTOR_PATH.fullmatch(str(path))
    return int(match[1]) if match else _STANDARD_DESCRIPTORS.get(str(path))


class _StandardOutput(io.RawIOBase):
    """A non-seekable `sys.stdout.buffer` that retries the partial writes of `python -u`."""

    def write(self, data: Buffer) -> int:
        remainder = view = memoryview(data).cast("B")
        while remainder:
            remainder = remainder[sys.stdout.buffer.write(remainder) :]
        sys.stdout.buffer.flush()
        return len(view)


@contextmanager
def open_output(path: Path | str, mode: int | None = None) -> Iterator[BinaryIO]:
    """Yield a binary file that replaces `path` on success; a stream is written directly.

    `mode` is as for `open_atomic_path`.
    """
    if not is_stream(path):
        with open_atomic_path(path, mode) as temporary_path, temporary_path.open("wb") as file:
            yield file
        return
    try:
        if (descriptor := _parse_descriptor(path)) == 1:
            yield cast(BinaryIO, _StandardOutput())
        else:  # reopening a descriptor by its path would truncate a `>>` redirection
            with open(path if descriptor is None else os.dup(descriptor), "wb") as stream:  # noqa: PTH123
                yield stream
    except OSError as error:
        error.filename = error.filename or str(path)
        raise


@contextmanager
def open_atomic_path(path: Path | str, mode: int | None = None) -> Iterator[Path]:
    """Yield the path of an empty temporary file, with the same suffix, that becomes `path`.

    It gets the permission bits `mode`, by default those of the file that it replaces. If `path` is
    a stream, the temporary file is copied to it.
    """
    if is_stream(path):
        from tempfile import NamedTemporaryFile

        with NamedTemporaryFile(suffix=Path(path).suffix) as file, open_output(path) as stream:
            yield Path(file.name)
            stream.write(Path(file.name).read_bytes())
        return
    target = Path(path).resolve()
    temporary_path = make_temporary_path(target)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        if mode is None and target.exists():
            mode = target.stat().st_mode & 0o777
        temporary_path.touch(0o666 if mode is None else 0o600)
        yield temporary_path
        if mode is not None:
            temporary_path.chmod(mode)
        temporary_path.replace(target)
    except OSError as error:
        if str(error.filename or temporary_path) == str(temporary_path):  # ENOSPC names no file
            error.filename = str(path)
        raise
    finally:
        with suppress(OSError):
            temporary_path.unlink()


def make_temporary_path(path: Path) -> Path:
    """Return a unique sibling of `path` that `remove_stale_temporary_files` recognizes."""
    return path.with_name(f".partial-{os.getpid()}-{os.urandom(4).hex()}-{path.name[-50:]}")


def remove_stale_temporary_files(directory: Path, name: str = "") -> None:
    """Remove the temporary files and directories that dead processes left for the file `name`."""
    for path in directory.glob(".partial-*"):
        if (match := _TEMPORARY_NAME.match(path.name)) and path.name.endswith(name[-50:]):
            from psutil import pid_exists

            if not pid_exists(int(match[1])):
                with suppress(OSError):
                    shutil.rmtree(path) if path.is_dir() else path.unlink()


def write_text(path: Path | str, text: str) -> None:
    """Write `text` atomically, as UTF-8 with its line ends unchanged."""
    with open_output(path) as file:
        file.write(text.encode())
