"""The exceptions that Festoon reports to users, and the input locations that they refer to."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class SourceLocation:
    """A position in an input, formatted as `source:line`."""

    source: Path | str | None
    """A file's path, a description such as "standard input", or None for an unnamed text."""
    line: int | None = None
    """One-based; None refers to the whole source."""

    def __str__(self) -> str:
        if self.source is None:
            return f"line {self.line}"
        return str(self.source) if self.line is None else f"{self.source}:{self.line}"


class FestoonError(Exception):
    """An input is invalid or an output cannot be written. Commands exit with status 1.

    Args:
        message: The cause.
        location: Where the cause is; a bare path refers to the whole file.
    """

    def __init__(self, message: str, location: SourceLocation | Path | str | None = None) -> None:
        super().__init__(message if location is None else f"{location}: {message}")
        self.message = message
        self.location = SourceLocation(location) if isinstance(location, Path | str) else location


class UsageError(FestoonError):
    """An argument is invalid, or two arguments conflict. Commands exit with status 2."""
