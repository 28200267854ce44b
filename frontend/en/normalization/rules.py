"""Normalization rules: a pattern, and a function that expands its match.

The function returns `Expansion.spoken`, or None if the context rules the expansion out.
"""

import re
from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from frontend.en.normalization.context import RuleMatch
from frontend.text.patterns import compile_lazily

type Expander = Callable[[RuleMatch], str | None]


class Dot(Enum):
    """The interpretation of a period that follows a match."""

    FULL_STOP = auto()
    TITLE = auto()  # part of an abbreviation that almost always precedes a name: Dr. Who
    LEADING = auto()  # part of an abbreviation that may precede a name: U.S. Army
    TRAILING = auto()  # part of an abbreviation, and a full stop before a capital: etc., p.m.


class NormalizationRule(NamedTuple):
    get_pattern: Callable[[], re.Pattern[str]]
    expand_match: Expander
    dot: Dot


def rule(pattern: str, dot: Dot = Dot.FULL_STOP) -> Callable[[Expander], NormalizationRule]:
    """Return a decorator that makes a function the expander of `pattern`."""
    return lambda expander: NormalizationRule(compile_lazily(pattern), expander, dot)


def parse_mapping(entries: str) -> dict[str, str]:
    """Parse comma-separated `entries` of a key and its words: "Mt mount, Ltd limited"."""
    pairs = (entry.strip().partition(" ") for entry in entries.split(","))
    return {key: words for key, _, words in pairs}


def spell_letters(letters: str) -> str:
    return " ".join(f"{letter}." for letter in letters if letter.isalpha())
