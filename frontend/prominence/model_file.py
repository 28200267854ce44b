"""Fitted models as versioned NumPy archives, without pickles."""

import zipfile
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from festoon_core.atomic import is_stream, open_atomic_path
from festoon_core.errors import FestoonError
from festoon_core.overwrite import OutputKind, guard_overwrite

_CORRUPTION_ERRORS = (
    zipfile.BadZipFile, zlib.error, EOFError, KeyError, MemoryError, RuntimeError, TypeError,
    ValueError,
)  # fmt: skip


class ModelFormat(NamedTuple):
    """The file format of the models that `festoon COMMAND fit` writes."""

    command: str
    array_keys: tuple[str, ...]
    version: int
    max_bytes: int
    compressed: bool

    def save(self, path: Path | str, arrays: Iterable[np.ndarray], force: bool) -> None:
        """Write `arrays`, in the order of `array_keys`, to `path` atomically."""
        members: dict[str, Any] = {f"festoon_{self.command}_version": self.version}
        members.update(zip(self.array_keys, arrays, strict=True))
        with (
            guard_overwrite({OutputKind(f"{self.command}_model"): path}, force=force),
            open_atomic_path(path) as temporary_path,
            temporary_path.open("wb") as file,
        ):
            (np.savez_compressed if self.compressed else np.savez)(file, **members)

    def load[Model](
        self, path: Path | str, factory: Callable[..., Model], is_valid: Callable[[Model], bool]
    ) -> Model:
        """Return `factory(*arrays)` for the file at `path`, or raise FestoonError if invalid."""
        hint = f"create one with `festoon {self.command} fit`"
        if is_stream(path):
            raise FestoonError(f"not a regular file; {hint}", path)
        with suppress(*_CORRUPTION_ERRORS):
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > self.max_bytes:
                    raise FestoonError(f"exceeds the limit of {self.max_bytes >> 20} MB", path)
            with np.load(path) as arrays:
                if (version := arrays[f"festoon_{self.command}_version"]) != self.version:
                    message = f"model has version {version}, expected {self.version}; {hint}"
                    raise FestoonError(message, path)
                model = factory(*(arrays[key] for key in self.array_keys))
            if is_valid(model):
                return model
        raise FestoonError(f"not a valid {self.command} model; {hint}", path)
