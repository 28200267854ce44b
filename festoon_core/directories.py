"""The user's cache, state and data directories, at their XDG paths on every platform."""

import os
from pathlib import Path
from typing import Literal

from festoon_core.errors import FestoonError


def get_user_directory(kind: Literal["cache", "state", "data"]) -> Path:
    """Return Festoon's directory of this `kind`, which need not exist yet.

    A cache or state directory that is not writable is replaced by a private temporary one.
    """
    from platformdirs.unix import Unix

    directory = getattr(Unix("festoon"), f"user_{kind}_path")
    return directory if kind == "data" or _is_writable(directory) else _make_temporary_root() / kind


def _is_writable(directory: Path) -> bool:
    """Return whether `directory` accepts new files, or can be created."""
    existing = next(path for path in (directory, *directory.parents) if path.exists())
    return existing.is_dir() and os.access(existing, os.W_OK)


def _make_temporary_root() -> Path:
    from tempfile import gettempdir

    root = Path(gettempdir(), f"festoon-{os.getuid()}")
    root.mkdir(mode=0o700, exist_ok=True)
    if root.lstat().st_uid != os.getuid() or root.lstat().st_mode & 0o077:
        raise FestoonError("not private to this user; set XDG_CACHE_HOME and XDG_STATE_HOME", root)
    return root
