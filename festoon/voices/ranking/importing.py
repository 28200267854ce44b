"""Importing listeners' ratings into the bank."""

import os
import time
import zlib
from pathlib import Path

from festoon.voices.attributes import ATTRIBUTES
from festoon.voices.bank.catalog import load_catalog
from festoon.voices.directories import get_ratings_directory
from festoon.voices.ranking.ratings import MODEL_SUFFIX, Ratings, parse_ratings, read_rating_texts
from festoon_core.atomic import write_text
from festoon_core.errors import FestoonError
from festoon_core.formatting import format_choices

MAX_STEM_LENGTH = 40


def import_ratings(*paths: Path | str) -> dict[Path, Ratings]:
    """Copy the ratings files `paths` to where every ranking reads them, only if all are valid.

    Returns:
        The ratings of each copy, whose name includes a checksum so that it replaces no other.

    Raises:
        FestoonError: A file is invalid, or rates a voice or attribute that the bank lacks.
    """
    copies, texts = {}, read_rating_texts(paths)
    for path, ratings in {path: _parse_bank_ratings(texts[path], path) for path in texts}.items():
        text, stem = texts[path], Path(path).stem.lstrip(".")[:MAX_STEM_LENGTH]
        copy_path = get_ratings_directory() / f"{stem}-{zlib.crc32(text.encode()):08x}.csv"
        if not copy_path.exists():
            write_text(copy_path, text)
        os.utime(copy_path, ns=(time.time_ns(),) * 2)  # the kernel's own clock is too coarse
        copies[copy_path] = ratings
    return copies


def _parse_bank_ratings(text: str, path: Path | str) -> Ratings:
    ratings, catalog = parse_ratings({path: text}, strict=True).drop_clip_column(), load_catalog()
    names = (MODEL_SUFFIX.sub("", voice) for voice in ratings.voices)
    if unknown := [voice for voice in names if voice.casefold() not in catalog]:
        hint = f"add it with `festoon voices add`, or use {format_choices(catalog)}"
        raise FestoonError(f"the bank has no voice {unknown[0][:40]!r}; {hint}", path)
    if unknown := [a.name for a in ratings.attributes if a.name not in ATTRIBUTES]:
        hint = f"use {format_choices(ATTRIBUTES)}, or `festoon voices rank --ratings`"
        message = f"the bank has no attribute {unknown[0][:40]!r}; {hint}"
        raise FestoonError(message, path)
    return ratings
