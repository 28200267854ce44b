"""The disk cache: data only, private to the user and bounded in size.

An entry is a sequence of records and an empty terminator. A record is its length and CRC-32, a line
of JSON, and the bytes of the arrays that the JSON refers to.
"""

import json
import os
import struct
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from festoon_core.atomic import open_atomic_path, open_output, remove_stale_temporary_files
from festoon_core.directories import get_user_directory
from festoon_core.errors import FestoonError

MAX_CACHE_BYTES = 4 << 30
MIN_AGE_SECONDS = 3600
"""An entry that was used more recently is not evicted, because a running job may need it."""

_PREFIX = "festoon-v1-"
_HEADER = struct.Struct("<QI")
_ARRAY_KEY = "$array"


def open_cache(name: str, directory: Path | str | None = None) -> DiskCache:
    """Return the cache in `directory`, by default `name` in the user's cache directory."""
    return DiskCache(Path(directory or get_user_directory("cache") / name).absolute())


@dataclass(frozen=True)
class DiskCache:
    """Values by key, where a key comes from `compute_fingerprint`.

    A value is JSON data that may contain numeric numpy arrays. Tuples are loaded as lists. The job
    that stores entries calls `evict_entries` when it ends.
    """

    directory: Path
    max_bytes: int = MAX_CACHE_BYTES

    def load_value(self, key: str) -> Any:
        """Return the value under `key`, or None if it is missing or corrupt."""
        try:
            [value] = self.load_values(key)
        except FestoonError:
            return None
        return value

    def store_value(self, key: str, value: object) -> None:
        self.store_values(key, [value])

    def has_entry(self, key: str) -> bool:
        """Return whether the entry is intact; if so, it is safe from eviction for a while."""
        try:
            return all(self._read_records(key))
        except FestoonError:
            return False

    def load_values(self, key: str) -> Iterator[Any]:
        """Yield an entry's values one at a time; raise `FestoonError` if it is not intact."""
        return map(_decode_value, self._read_records(key))

    def store_values(self, key: str, values: Iterable[object]) -> None:
        """Write an entry one value at a time, so that it need not fit in memory."""
        self.directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        with open_output(self._get_path(key), mode=0o600) as file:
            for record in map(_encode_value, values):
                file.write(_HEADER.pack(len(record), zlib.crc32(record)))
                file.write(record)
            file.write(_HEADER.pack(0, 0))

    def ensure_file(self, key: str, suffix: str, write_file: Callable[[Path], object]) -> Path:
        """Return the path of a file for another program, calling `write_file` if it is missing."""
        path = self._get_path(key + suffix)
        if not path.exists():
            self.directory.mkdir(mode=0o700, parents=True, exist_ok=True)
            with open_atomic_path(path, mode=0o600) as temporary_path:
                write_file(temporary_path)
            self.evict_entries()
        _mark_used(path)
        return path

    def evict_entries(self) -> None:
        """Remove the least recently used entries until the others fit in `max_bytes`."""
        remove_stale_temporary_files(self.directory)
        entries = []
        for path in self.directory.glob(f"{_PREFIX}*"):
            with suppress(FileNotFoundError):  # another process evicted it
                status = path.stat()
                entries.append((status.st_mtime, status.st_size, path))
        total_bytes = 0
        for used_time, size, path in sorted(entries, reverse=True):
            total_bytes += size
            if total_bytes > self.max_bytes and used_time < time.time() - MIN_AGE_SECONDS:
                path.unlink(missing_ok=True)

    def _get_path(self, key: str) -> Path:
        return self.directory / f"{_PREFIX}{key}"

    def _read_records(self, key: str) -> Iterator[bytes]:
        path = self._get_path(key)
        with suppress(OSError, struct.error), path.open("rb") as file:
            _mark_used(path)
            while True:
                size, checksum = _HEADER.unpack(file.read(_HEADER.size))
                record = file.read(min(size, os.fstat(file.fileno()).st_size))
                if len(record) != size or zlib.crc32(record) != checksum:
                    break
                if not record:
                    return
                yield record
        raise FestoonError("a cache entry was removed during the run; run again", self.directory)


def _mark_used(path: Path) -> None:
    with suppress(OSError):  # a read-only cache still serves
        os.utime(path)


def _encode_value(value: object) -> bytes:
    buffers = []

    def encode_array(array: Any) -> object:
        if array.dtype.hasobject:
            raise TypeError("cannot cache an array of dtype=object")
        if not array.shape:
            return array.item()
        buffers.append(array.tobytes())
        return {_ARRAY_KEY: [array.dtype.str, array.shape]}

    return b"".join([json.dumps(value, default=encode_array).encode(), b"\n", *buffers])


def _decode_value(record: bytes) -> Any:
    offset = json_size = record.index(b"\n") + 1

    def decode_array(mapping: dict[str, Any]) -> object:
        nonlocal offset
        if _ARRAY_KEY not in mapping:
            return mapping
        import numpy as np

        dtype, shape = mapping[_ARRAY_KEY]
        array = np.frombuffer(record, dtype, np.prod(shape), offset)  # rejects dtype=object
        offset += array.nbytes
        return array.reshape(shape).copy()

    return json.loads(record[:json_size], object_hook=decode_array)
