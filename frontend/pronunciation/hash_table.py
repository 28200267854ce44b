"""An on-disk hash table of strings, parsed one entry at a time so that it opens instantly.

The file is a header line with the format version, the offset of each bucket from the start of the
file as a little-endian uint32, and the buckets. An entry is a line feed, the key, a tab and the
value.
"""

import struct
from collections.abc import Mapping
from itertools import accumulate
from pathlib import Path
from zlib import crc32

from festoon_core.atomic import open_output
from festoon_core.errors import FestoonError

HEADER = b"festoon table 1\n"
BUCKET_COUNT = 8192
BUCKET_BOUNDS = struct.Struct("<2I")


class HashTable:
    def __init__(self, path: Path) -> None:
        self._data = path.read_bytes()
        if not self._data.startswith(HEADER):
            raise FestoonError("unsupported table version; reinstall Festoon", path)

    def get(self, key: str) -> str | None:
        data, encoded_key = self._data, key.encode(errors="replace")
        bucket = crc32(encoded_key) % BUCKET_COUNT
        low, high = BUCKET_BOUNDS.unpack_from(data, len(HEADER) + 4 * bucket)
        offset = data.find(b"\n%b\t" % encoded_key, low, high)
        if offset < 0:
            return None
        start = offset + len(encoded_key) + 2
        return data[start : data.index(b"\n", start)].decode()


def write_hash_table(path: Path, entries: Mapping[str, str]) -> None:
    """Write `entries`, whose keys and values must not contain a tab or a line feed."""
    buckets = [b""] * BUCKET_COUNT
    for key, value in sorted(entries.items()):
        buckets[crc32(key.encode()) % BUCKET_COUNT] += f"\n{key}\t{value}".encode()
    offsets = accumulate(map(len, buckets), initial=len(HEADER) + 4 * (BUCKET_COUNT + 1))
    index = struct.pack(f"<{BUCKET_COUNT + 1}I", *offsets)
    with open_output(path) as file:
        file.write(HEADER + index + b"".join(buckets) + b"\n")
