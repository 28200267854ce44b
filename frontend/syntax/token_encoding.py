"""Network inputs for a token: its first and last word pieces, and hashed spelling features."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from zlib import crc32

import numpy as np

WORD_PIECES_PATH = Path(__file__).parent / "data" / "pieces.txt"
NO_PIECE, UNKNOWN_PIECE = 0, 1
MAX_PIECE_LENGTH, MAX_TOKEN_LENGTH = 18, 40
HASH_BUCKET_COUNT = 4096
PIECE_COLUMN_COUNT, TOKEN_COLUMN_COUNT = 2, 7

_ASCII_PUNCTUATION = str.maketrans({"‘": "'", "’": "'", "“": '"', "”": '"', "–": "-", "—": "--"})
_SHAPES = str.maketrans(
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789", "x" * 26 + "X" * 26 + "9" * 10
)
_REPEATS = re.compile(r"(.)\1\1+")


@cache
def _load_piece_ids() -> dict[str, int]:
    """Map each word piece to its ID. A continuation piece starts with "##"."""
    pieces = WORD_PIECES_PATH.read_text("ascii").split()
    return dict(zip(pieces, range(len(pieces)), strict=True))


def convert_to_ascii(token: str) -> str:
    """Return `token` with ASCII quotes and dashes, and without other non-ASCII characters."""
    decomposed = unicodedata.normalize("NFKD", token.translate(_ASCII_PUNCTUATION))
    return decomposed.encode("ascii", "ignore").decode()


def _find_outer_pieces(word: str) -> tuple[int, int]:
    """Return the IDs of the longest prefix piece and longest suffix piece of lowercase `word`."""
    piece_ids = _load_piece_ids()
    if word in piece_ids:
        return piece_ids[word], NO_PIECE
    lengths = range(min(len(word) - 1, MAX_PIECE_LENGTH), 0, -1)
    prefix_length = next((length for length in lengths if word[:length] in piece_ids), None)
    if prefix_length is None:
        return UNKNOWN_PIECE, NO_PIECE
    suffix_ids = (piece_ids.get(f"##{word[start:]}") for start in range(prefix_length, len(word)))
    return piece_ids[word[:prefix_length]], next(filter(None, suffix_ids), UNKNOWN_PIECE)


@lru_cache(maxsize=1 << 16)
def _encode_token(token: str) -> bytes:
    token = token[:MAX_TOKEN_LENGTH]
    token = token if token.isascii() else convert_to_ascii(token)
    word = token.lower()
    shape = _REPEATS.sub(r"\1\1", token.translate(_SHAPES))[:8]
    features = (f"s{shape}", f"p{word[:2]}", f"2{word[-2:]}", f"3{word[-3:]}", f"n{len(word)}")
    hashes = [crc32(feature.encode()) % HASH_BUCKET_COUNT for feature in features]
    return np.array([*_find_outer_pieces(word), *hashes], np.int32).tobytes()


def encode_tokens(tokens: Sequence[str]) -> np.ndarray:
    """Return (tokens, TOKEN_COLUMN_COUNT): two piece IDs, then shape, affix and length hashes."""
    data = b"".join(map(_encode_token, tokens))
    return np.frombuffer(data, np.int32).reshape(-1, TOKEN_COLUMN_COUNT)
