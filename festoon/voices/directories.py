"""The directories of a user's own voices and of listeners' ratings."""

import os
from pathlib import Path

from festoon_core.directories import get_user_directory


def get_user_voice_directory() -> Path:
    """Return $FESTOON_VOICES, or else the directory `voices` in Festoon's user data."""
    return Path(os.environ.get("FESTOON_VOICES") or get_user_directory("data") / "voices")


def get_ratings_directory() -> Path:
    return get_user_voice_directory() / "ratings"


def list_stored_ratings() -> list[Path]:
    """Return the ratings files that every ranking and casting includes, in order of import."""
    paths = sorted(filter(Path.is_file, get_ratings_directory().glob("[!.]*")))
    paths.sort(key=lambda path: path.stat().st_mtime_ns)
    return [path for path in paths if path.suffix.lower() in (".csv", ".tsv")]
