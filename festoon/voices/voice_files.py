"""Loading voice files, each at most once while it is unchanged."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from festoon.synthesis.model import AcousticModel

VOICE_SUFFIX, NEURAL_SUFFIX = ".htsvoice", ".nnvoice"
MAX_CACHED_VOICES = 32


class FileVersion(NamedTuple):
    """Identifies the state of a file without reading it."""

    path: Path
    size: int
    modified_ns: int
    changed_ns: int
    """Unlike the modification time, `cp -p` and `rsync` cannot restore it."""
    inode: int


def get_file_version(path: Path) -> FileVersion:
    status = path.stat()
    times = status.st_mtime_ns, status.st_ctime_ns
    return FileVersion(path.absolute(), status.st_size, *times, status.st_ino)


def has_voice_suffix(name: str) -> bool:
    return name.lower().endswith((VOICE_SUFFIX, NEURAL_SUFFIX))


def load_voice_file(path: Path) -> AcousticModel:
    return _read_voice_cached(path, get_file_version(path))


@lru_cache(MAX_CACHED_VOICES)
def _read_voice_cached(path: Path, version: FileVersion) -> AcousticModel:
    if path.suffix.lower() == NEURAL_SUFFIX:
        from festoon.neural.nnvoice import read_neural_model

        return read_neural_model(path).select_speakers()
    from festoon.hmm.htsvoice import read_voice

    return read_voice(path)
