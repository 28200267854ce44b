"""The overwrite guard: which existing files an output may replace.

An input is never replaced. Any other file is replaced only with `force`, unless Festoon wrote it as
the same kind of output and it is unedited. Few formats have room for a checksum, so the kind of
each written file is recorded under the file's digest in the user's state directory.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from enum import StrEnum, auto
from pathlib import Path

from festoon_core.atomic import is_stream, make_temporary_path, remove_stale_temporary_files
from festoon_core.directories import get_user_directory
from festoon_core.errors import FestoonError, UsageError
from festoon_core.fingerprint import compute_file_digest

type OptionalPath = Path | str | None


class OutputKind(StrEnum):
    """What a single-file output holds. The values are stored in the user's state directory."""

    ACCENT_MODEL = auto()
    AUDIO = auto()
    AUDIOBOOK = auto()
    CONTRAST_MODEL = auto()
    EXPORTED_VOICE = auto()
    LABELS = auto()
    LISTENING_PAGE = auto()
    PAGE = auto()
    PLOT = auto()
    PROMPTS = auto()
    RECIPE = auto()
    REPORT = auto()
    SCRIPT = auto()
    SUBTITLES = auto()
    TIMINGS = auto()
    VOICE = auto()


_protected_inputs: ContextVar[tuple[OptionalPath, ...]] = ContextVar("protected_inputs", default=())


@contextmanager
def protect_inputs(paths: Iterable[OptionalPath]) -> Iterator[None]:
    """Add `paths` to the inputs of every guard that is entered inside the block."""
    with _protected_inputs.set((*_protected_inputs.get(), *paths)):
        yield


@contextmanager
def guard_overwrite(
    outputs: Mapping[OutputKind, OptionalPath],
    *,
    inputs: Iterable[OptionalPath] = (),
    force: bool = False,
    is_replaceable: Callable[[Path], bool] | None = None,
) -> Iterator[None]:
    """Check `outputs` before the block writes them, and record the written ones after it.

    Args:
        outputs: Each output's path by its kind. None and streams are skipped.
        inputs: The files that the job reads, besides those of `protect_inputs`.
        force: Whether to replace files that are edited, foreign or of another kind.
        is_replaceable: Replaces the recorded kinds, for a format that has its own checksum.

    Raises:
        UsageError: An output is a directory, an input or another output.
        FestoonError: An output is not writable, or needs `force`.
    """
    paths = {kind: Path(path) for kind, path in outputs.items() if path and not is_stream(path)}
    check_not_inputs(paths.values(), inputs)
    for kind, path in paths.items():
        check_writable(path)
        if not force and _has_content(path):
            _check_replaceable(path, kind, is_replaceable)
        remove_stale_temporary_files(path.resolve().parent, path.resolve().name)
    versions = {path: _get_file_version(path) for path in paths.values()}
    try:
        yield
    finally:  # a block that fails may have completed some of its outputs
        for kind, path in paths.items():
            if _has_content(path) and _get_file_version(path) != versions[path]:
                with suppress(OSError):  # without the record, the next run needs `force`
                    _record_kind(path, kind)


def check_not_inputs(outputs: Iterable[Path], inputs: Iterable[OptionalPath]) -> None:
    """Raise `UsageError` if one of `outputs` is an input or another output, under any name."""
    input_paths = (Path(path) for path in (*inputs, *_protected_inputs.get()) if path)
    roles = {_identify_file(path): "an input" for path in input_paths if path.is_file()}
    for path in outputs:
        identity = _identify_file(path)
        if identity in roles:
            raise UsageError(f"this output is also {roles[identity]}; choose another path", path)
        roles[identity] = "another output"


def make_unmanaged_error(path: Path | str) -> FestoonError:
    return FestoonError(
        "not written by Festoon, or edited since; choose another path, or replace it with --force",
        path,
    )


def check_writable(path: Path) -> None:
    """Raise an error now if `path` cannot be written, by creating a file where it would go."""
    if path.is_dir():
        raise UsageError("is a directory; expected a file path", path)
    directory = next(parent for parent in path.resolve().parents if parent.exists())
    probe_path = make_temporary_path(directory / path.name)
    try:
        with suppress(FileNotFoundError):
            path.stat()  # fails for a name that is too long
        probe_path.touch()
        probe_path.unlink()
    except OSError as error:
        raise FestoonError(f"cannot write in {directory}: {error.strerror}", path) from None


def _check_replaceable(
    path: Path, kind: OutputKind, is_replaceable: Callable[[Path], bool] | None
) -> None:
    if is_replaceable:
        if not is_replaceable(path):
            raise make_unmanaged_error(path)
        return
    try:
        recorded_kind = _get_record_path(path).read_text()
    except OSError:
        raise make_unmanaged_error(path) from None
    recorded_kind = recorded_kind or _detect_voice_kind(path) or kind  # release 0.1 recorded none
    if recorded_kind != kind:
        raise FestoonError(
            f"holds another kind of output ({recorded_kind}, not {kind});"
            " choose another path, or replace it with --force",
            path,
        )


def _detect_voice_kind(path: Path) -> OutputKind | None:
    with path.open("rb") as file:
        header = file.read(4096)
    if not header.startswith(b"[GLOBAL]"):
        return None
    return OutputKind.EXPORTED_VOICE if b"From the voice bank." in header else OutputKind.VOICE


def _record_kind(path: Path, kind: OutputKind) -> None:
    record_path = _get_record_path(path)
    record_path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    record_path.write_text(kind)


def _get_record_path(path: Path) -> Path:
    return get_user_directory("state") / "written" / compute_file_digest(path)


def _has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def _identify_file(path: Path) -> tuple[int, int] | Path:
    """Return a value that is equal for all the links to one file."""
    if not path.exists():
        return path.resolve()
    status = path.stat()
    return status.st_dev, status.st_ino


def _get_file_version(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_ino, path.stat().st_mtime_ns) if path.is_file() else None
