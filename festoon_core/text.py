"""Reading users' text files."""

import re
import sys
from pathlib import Path
from typing import BinaryIO

from festoon_core.errors import FestoonError, SourceLocation

MAX_TEXT_BYTES = 256 << 20
_UNICODE_ENCODINGS = ["utf_8", "utf_16", "utf_32"]

# Almost any bytes are valid Windows-1252, but English text in it has none of these.
_MOJIBAKE = re.compile(
    r"""[ÂÃÈÐÒÔÕŽ¨¯¸õ] | \bÑ\b                 # UTF-8 lead bytes; Mac Roman quotes and dashes
    | [a-z.,!?][À-ÖØ-Þ]                        # an accented capital inside a word
    | [a-z][‘•†‡ˆ‰Š‹ŒŸ¡-¨¿] | [£¥³¹¾][a-zß-ÿ]  # a symbol inside a word
    | [À-æè-ÿ][^\0-\x7f\xa0’”…–—®»]            # two bytes of one character
    """,
    re.VERBOSE,
)
_UTF8_PUNCTUATION = re.compile(rb"\xe2\x80[\x93-\xa6]")


def decode_text(data: bytes, source: Path | str, is_markup: bool = False) -> str:
    """Return the text in `data`, without a byte-order mark and with its line ends unchanged.

    It is UTF-8, UTF-16 or UTF-32 with a byte-order mark, or Windows-1252. A charset that XML
    declares, or HTML if `is_markup`, replaces Windows-1252. Anything else raises `FestoonError`.
    """
    from charset_normalizer import from_bytes
    from charset_normalizer.utils import any_specified_encoding

    declared = any_specified_encoding(data) if is_markup or data.startswith(b"<?xml") else None
    is_undeclared = declared in (None, "ascii", *_UNICODE_ENCODINGS)
    legacy = "cp1252" if is_undeclared or declared == "latin_1" else str(declared)  # as in browsers
    # A one-byte sample disables the library's scoring, which would prefer "Â£5" to "£5".
    match = from_bytes(
        data, 1, 1, 10, [*_UNICODE_ENCODINGS, legacy], preemptive_behaviour=False
    ).best()
    if match is None or (
        match.encoding == legacy
        and (_UTF8_PUNCTUATION.search(data) or (is_undeclared and _MOJIBAKE.search(str(match))))
    ):
        raise _make_decoding_error(data, source)
    if "\0" in str(match):
        raise FestoonError(
            "not text, or UTF-16 without a byte-order mark; save it as UTF-8", source
        )
    return str(match)


def _make_decoding_error(data: bytes, source: Path | str) -> FestoonError:
    text = data.decode(errors="surrogateescape")
    match = re.search("[\udc80-\udcff]", text)
    if not match or "\0" in text:
        return FestoonError("not text in a known encoding; save it as UTF-8", source)
    return FestoonError(
        f"byte 0x{ord(match[0]) & 0xFF:02X} is not valid UTF-8; the text has an unsupported"
        " encoding, mixes two, or is truncated: save it as UTF-8",
        SourceLocation(source, normalize_newlines(text[: match.start()]).count("\n") + 1),
    )


def read_bytes(path: Path | str, max_bytes: int = MAX_TEXT_BYTES) -> bytes:
    """Return the content of a file, pipe or device; raise `FestoonError` beyond `max_bytes`."""
    with Path(path).open("rb") as file:
        return _read_bounded(file, max_bytes, path)


def read_text(path: Path | str, max_bytes: int = MAX_TEXT_BYTES) -> str:
    """Return the decoded content of `path`, with every line end as a line feed."""
    return normalize_newlines(decode_text(read_bytes(path, max_bytes), path))


def read_standard_input(max_bytes: int = MAX_TEXT_BYTES) -> str:
    """Return standard input, decoded as by `read_text`."""
    source = "standard input"
    data = _read_bounded(sys.stdin.buffer, max_bytes, source)
    return normalize_newlines(decode_text(data, source))


def normalize_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _read_bounded(file: BinaryIO, max_bytes: int, source: Path | str) -> bytes:
    blocks, size = [], 0
    while block := file.read(1 << 16):  # one read(max_bytes) would allocate max_bytes for each file
        blocks.append(block)
        if (size := size + len(block)) > max_bytes:
            raise FestoonError(f"larger than the limit of {max_bytes >> 20} MB", source)
    return b"".join(blocks)
