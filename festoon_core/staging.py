"""The overwrite guard for an output directory, whose manifest lists the files Festoon wrote."""

import json
import os
import shutil
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from festoon_core.atomic import write_text
from festoon_core.errors import FestoonError
from festoon_core.overwrite import OptionalPath, check_not_inputs, make_unmanaged_error

MANIFEST_NAME = ".festoon-manifest.json"
MANIFEST_VERSION = 1
_STAGING_NAME = ".festoon-partial"
_LOCK_NAME = ".festoon-lock"

type Checksums = dict[str, list[int]]
"""For each file that Festoon wrote, the CRC-32 values that count as unedited."""


class StagingArea:
    """Collects the files of one run in a hidden directory until the run has succeeded."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.checksums: dict[str, int] = {}
        self.retained_names: set[str] = set()
        """Files of an earlier run that stay although this run does not write them."""
        self._created_parents: set[str] = set()

    def write(self, name: str, content: str | bytes) -> None:
        """Append `content` to the file `name`, a relative POSIX path; the first call creates it."""
        data = content.encode() if isinstance(content, str) else content
        parent = name.rpartition("/")[0]
        if parent not in self._created_parents:
            (self.directory / parent).mkdir(parents=True, exist_ok=True)
            self._created_parents.add(parent)
        try:
            with open(f"{self.directory}/{name}", "ab") as file:  # noqa: PTH123 (Path is slower)
                file.write(data)
        except OSError as error:
            error.filename = self.directory.parent / name
            raise
        self.checksums[name] = zlib.crc32(data, self.checksums.get(name, 0))


@contextmanager
def stage_directory(
    directory: Path,
    managed_names: Collection[str],
    force: bool = False,
    inputs: Iterable[OptionalPath] = (),
) -> Iterator[StagingArea]:
    """Stage files, and move them into `directory` if the block succeeds.

    Args:
        directory: The output directory.
        managed_names: The files and subdirectories that the command writes. Unedited files that an
            earlier run left in them are removed.
        force: Whether to replace files that Festoon did not write, or that were edited since.
        inputs: The files that the job reads, which are never replaced or removed.
    """
    from filelock import FileLock, Timeout

    directory.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(directory / _LOCK_NAME).acquire(timeout=0)
    except Timeout:
        raise FestoonError("another run is writing here; wait for it to end", directory) from None
    staging, inputs = StagingArea(directory / _STAGING_NAME), list(inputs)
    with lock:
        try:
            shutil.rmtree(staging.directory, ignore_errors=True)
            staging.directory.mkdir(mode=0o700)
            recorded = _read_manifest(directory, force)
            existing = set(_list_files(directory, managed_names))
            unedited = {name for name in existing if _is_unedited(directory, name, recorded)}
            protected = set() if force else existing - unedited
            if existing:
                replaced = existing & {*recorded, *managed_names}
                check_not_inputs((directory / name for name in replaced), inputs)
            # A user's own files may stay beside Festoon's, but the two are not mixed at first.
            _reject_files(directory, protected & recorded.keys() if unedited else protected)
            yield staging
            if adopted := (existing - unedited) & staging.checksums.keys():
                check_not_inputs((directory / name for name in adopted), inputs)
                _reject_files(directory, protected & adopted)
            _commit_files(staging, directory, recorded, unedited - staging.retained_names)
        except OSError as error:
            error.filename = error.filename or directory  # ENOSPC names no file
            raise
        finally:
            shutil.rmtree(staging.directory, ignore_errors=True)


def has_unmanaged_files(directory: Path) -> bool:
    """Return whether `directory` has files but no manifest."""
    names = {path.name for path in directory.iterdir()} if directory.is_dir() else set()
    return MANIFEST_NAME not in names and bool(names - {_STAGING_NAME, _LOCK_NAME})


def list_managed_files(directory: Path) -> set[Path]:
    """Return the files that Festoon has written in `directory`."""
    return {directory / name for name in _read_manifest(directory, force=True)}


def find_edited_files(directory: Path, predicate: Callable[[Path], bool]) -> set[Path]:
    """Return the files that Festoon wrote in `directory`, satisfy `predicate` and were edited."""
    recorded = _read_manifest(directory, force=True)
    names = (n for n in recorded if predicate(directory / n) and (directory / n).is_file())
    return {directory / name for name in names if not _is_unedited(directory, name, recorded)}


def _list_files(directory: Path, names: Collection[str]) -> Iterator[str]:
    for name in names:
        if (directory / name).is_file():
            yield name
        for parent, _, file_names in os.walk(directory / name):
            prefix = Path(parent).relative_to(directory).as_posix()
            yield from (f"{prefix}/{file_name}" for file_name in file_names)


def _is_unedited(directory: Path, name: str, recorded: Checksums) -> bool:
    if name not in recorded:
        return False
    checksum = 0
    with (directory / name).open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum in recorded[name]


def _reject_files(directory: Path, names: Collection[str]) -> None:
    if names:
        remainder = f" (and {len(names) - 1} more)" if len(names) > 1 else ""
        raise make_unmanaged_error(f"{directory / min(names)}{remainder}")


def _commit_files(
    staging: StagingArea, directory: Path, recorded: Checksums, obsolete: set[str]
) -> None:
    staged = {name: [checksum] for name, checksum in staging.checksums.items()}
    # If the move is interrupted, the next run must recognize both generations.
    merged = {name: checksums + recorded.get(name, []) for name, checksums in staged.items()}
    _write_manifest(directory, recorded | merged)
    for name in obsolete - staged.keys():
        (directory / name).unlink()
    _move_tree(staging.directory, directory)
    _write_manifest(
        directory, {name: recorded[name] for name in recorded.keys() - obsolete} | staged
    )


def _move_tree(source: Path, target: Path) -> None:
    if source.is_dir() and target.is_dir():
        for child in list(source.iterdir()):
            _move_tree(child, target / child.name)
        return
    if target.is_file():
        shutil.copymode(target, source)
    source.replace(target)


def _read_manifest(directory: Path, force: bool) -> Checksums:
    path = directory / MANIFEST_NAME
    if not path.exists():
        return {}
    try:
        manifest = json.loads(path.read_bytes())
        if manifest["version"] == MANIFEST_VERSION:
            return {name: list(checksums) for name, checksums in manifest["files"].items()}
    except ValueError, KeyError, TypeError, AttributeError:
        pass
    if force:
        return {}
    raise FestoonError(
        f"not a valid version {MANIFEST_VERSION} manifest; --force replaces it", path
    )


def _write_manifest(directory: Path, files: Checksums) -> None:
    manifest = {"version": MANIFEST_VERSION, "files": files}
    write_text(directory / MANIFEST_NAME, json.dumps(manifest, sort_keys=True))
