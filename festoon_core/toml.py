"""Parsing users' TOML files."""

import tomllib
from pathlib import Path
from typing import Any

from festoon_core.errors import FestoonError, SourceLocation


def parse_toml(text: str, source: Path | str) -> dict[str, Any]:
    """Return the document `text`, or raise a `FestoonError` that quotes the invalid line."""
    try:
        return tomllib.loads(text)
    except ValueError as error:  # an integer with too many digits raises no TOMLDecodeError
        lines = text.split("\n")
        line = getattr(error, "lineno", len(lines))
        message = f"invalid TOML: {error}: {lines[line - 1][:60]!r}"
        raise FestoonError(message, SourceLocation(source, line)) from None
    except RecursionError:
        raise FestoonError("invalid TOML: nested too deeply", source) from None
