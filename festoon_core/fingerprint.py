"""Content digests, for cache keys and the overwrite guard."""

import dataclasses
from collections.abc import Iterator, Mapping, Set
from enum import Enum
from pathlib import Path


def compute_file_digest(path: Path | str | None) -> str:
    """Return the SHA-256 of a file's content, or "" if `path` is not a regular file."""
    if path is None or not Path(path).is_file():
        return ""
    import hashlib

    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def compute_fingerprint(*values: object) -> str:
    """Return 32 hexadecimal digits that depend on the whole content of `values`, in any process.

    Values are scalars, arrays, containers, dataclasses, and objects with a `compute_fingerprint`
    method, nested freely. A path counts by its name: pass `compute_file_digest` for its content.
    """
    import hashlib

    digest = hashlib.sha256()
    for chunk in _serialize_value(values):
        digest.update(chunk)
    return digest.hexdigest()[:32]


def _serialize_value(value: object) -> Iterator[bytes]:
    if isinstance(value, str | int | float | bytes | Enum | Path | range | None):
        yield f"{value!r},".encode()
    elif hasattr(value, "compute_fingerprint"):
        yield value.compute_fingerprint().encode()
    elif isinstance(value, list | tuple):
        yield b"["
        for item in value:
            yield from _serialize_value(item)
        yield b"]"
    elif isinstance(value, Mapping):
        yield from _serialize_value(list(value.items()))
    elif isinstance(value, Set):
        yield from _serialize_value(sorted(map(compute_fingerprint, value)))
    elif dataclasses.is_dataclass(value):
        fields = [getattr(value, field.name) for field in dataclasses.fields(value)]
        yield from _serialize_value([type(value).__name__, *fields])
    elif hasattr(value, "dtype"):
        import numpy as np

        array = np.asarray(value)
        yield f"{array.dtype}{array.shape}".encode()
        yield (np.packbits(array) if array.dtype == bool else array).tobytes()
    else:
        raise TypeError(f"cannot fingerprint a value of type {type(value).__name__}")
