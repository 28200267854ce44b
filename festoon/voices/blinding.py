"""Opaque ids for the names that a listening page must not show, even in its source.

An id contains its masked name, so results need no key file. This blinds listeners; it is not
encryption.
"""

import base64
import hashlib
import re

_PREFIX = "id1-"
_ID_PATTERN = re.compile(rf"{_PREFIX}(?:[a-z2-7]{{64}})+", re.IGNORECASE | re.ASCII)
_SALT_BYTES = 6
_BLOCK_BYTES = 40  # padding hides the length of a name


def blind_name(name: str, salt: str) -> str:
    """Return an id for `name`. Its ids under different values of `salt` look unrelated."""
    data = name.encode(errors="replace")
    data += bytes(-(len(data) + _SALT_BYTES) % _BLOCK_BYTES)
    nonce = hashlib.shake_128(salt.encode() + data).digest(_SALT_BYTES)
    return _PREFIX + base64.b32encode(nonce + _apply_mask(data, nonce)).decode().lower()


def reveal_name(cell: str) -> str:
    """Return the name in the id `cell`, or `cell` itself if it is not an id."""
    if not _ID_PATTERN.fullmatch(cell):
        return cell
    data = base64.b32decode(cell[len(_PREFIX) :], casefold=True)
    name = _apply_mask(data[_SALT_BYTES:], data[:_SALT_BYTES])
    return name.rstrip(b"\0").decode(errors="replace")


def _apply_mask(data: bytes, nonce: bytes) -> bytes:
    mask = hashlib.shake_128(nonce).digest(len(data))
    return bytes(a ^ b for a, b in zip(data, mask, strict=True))
