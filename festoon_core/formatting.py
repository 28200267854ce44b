"""Formatting for messages and terminal reports."""

from collections.abc import Collection, Sequence

MAX_CHOICES_SHOWN = 50


def format_choices(choices: Collection[object]) -> str:
    """Format `choices` for a message, as in "kid, teen or old"."""
    words = [str(choice) for choice in choices]
    if len(words) > MAX_CHOICES_SHOWN:
        words[MAX_CHOICES_SHOWN:] = [f"one of {len(words) - MAX_CHOICES_SHOWN} more"]
    return " or ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def format_suggestion(name: str, choices: Collection[str]) -> str:
    """Return " (did you mean X?)" for the closest of `choices`, or "" if none is close."""
    from difflib import get_close_matches

    matches = get_close_matches(name[:60], choices, 1)
    return f" (did you mean {matches[0]}?)" if matches else ""


def align_columns(rows: Sequence[Sequence[str]]) -> list[str]:
    """Return a line for each row, with left-aligned columns."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows]
