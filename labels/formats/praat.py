"""Praat's text serialization of a TextGrid: the long, short and chronological forms.

Only free-standing numbers, strings and flags are data. Other words, and the rest of a line after
"!", are comments. praatio's parser is line-based, and drops signs and exponents.
"""

import re
from pathlib import Path
from typing import NamedTuple

from festoon_core.errors import FestoonError, SourceLocation
from frontend.utterance import Seconds
from labels.formats.base import TierInterval

_MAX_NUMBER = 1e10  # as a time, this fits 18 digits of 100 ns
_HEADER = re.compile(r'\s*(?:!.*\s*)*+(?:File type *= *)?"?(?:ooTextFile|Praat chronological Text)')
_TOKEN = re.compile(
    r"""(?: \s | !.* | \[[^]\n"]*] | = | (?![-+.]?[0-9]|[-+]\.)[^\s"<=][^\s"=]* )*+
    (?: (?P<string>"(?:[^"]|"")*+") | (?P<flag><\w+>) | (?P<number>\S+) | $ )""",
    re.VERBOSE,
)
_NUMBER = re.compile(r"([-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)s?")


class IntervalTier(NamedTuple):
    name: str
    start: Seconds
    end: Seconds
    intervals: list[TierInterval]


class _TokenReader:
    def __init__(self, text: str, source: Path | str) -> None:
        self._matches, self._source = _TOKEN.finditer(text), source
        self._next = next(self._matches)

    @property
    def has_token(self) -> bool:
        return self._next.lastgroup is not None

    def make_error(self, expected: str) -> FestoonError:
        match, kind = self._next, self._next.lastgroup
        actual = repr(match[kind][:40]) if kind else "the end of the file"
        line = match.string.count("\n", 0, match.start(kind or 0)) + 1
        message = f"the TextGrid is malformed or truncated: expected {expected}, got {actual}"
        return FestoonError(message, SourceLocation(self._source, line))

    def read_token(self, kind: str, *choices: str) -> str:
        if not (token := self._next[kind]) or (choices and token not in choices):
            raise self.make_error(" or ".join(choices) or f"a {kind}")
        self._next = next(self._matches)
        return token

    def read_string(self) -> str:
        return self.read_token("string")[1:-1].replace('""', '"').strip()

    def read_number(self) -> float:
        match = _NUMBER.fullmatch(self._next["number"] or "")
        if not match or abs(value := float(match[1])) > _MAX_NUMBER:
            raise self.make_error("a number")
        self.read_token("number")
        return value

    def read_tier_header(self) -> IntervalTier | None:
        """Return an empty interval tier, or None for a point tier."""
        tier_class = self.read_token("string", '"IntervalTier"', '"TextTier"', '"PointTier"')
        tier = IntervalTier(self.read_string(), self.read_number(), self.read_number(), [])
        return tier if tier_class == '"IntervalTier"' else None

    def read_item(self, tier: IntervalTier | None) -> None:
        """Append an interval to `tier`, or skip a point."""
        time = self.read_number()
        if tier:
            tier.intervals.append(TierInterval(time, self.read_number(), self.read_string()))
        else:
            self.read_string()


def is_praat_text(text: str) -> bool:
    return bool(_HEADER.match(text))


def parse_interval_tiers(text: str, source: Path | str) -> list[IntervalTier]:
    """Return the interval tiers of the TextGrid `text`."""
    if not re.search("ooTextFile|Praat chronological", text[:1000]):
        raise FestoonError("not a TextGrid; in Praat, use 'Save as text file'", source)
    reader = _TokenReader(text, source)
    if not (is_chronological := "chronological" in reader.read_string()):
        reader.read_token("string", '"TextGrid"')
    reader.read_number(), reader.read_number()
    has_tiers = is_chronological or reader.read_token("flag") == "<exists>"
    tiers = []
    for _ in range(int(reader.read_number()) if has_tiers else 0):
        tiers.append(reader.read_tier_header())
        for _ in range(0 if is_chronological else int(reader.read_number())):
            reader.read_item(tiers[-1])
    numbers = [str(index + 1) for index in range(len(tiers))]
    while is_chronological and tiers and reader.has_token:
        reader.read_item(tiers[int(reader.read_token("number", *numbers)) - 1])
    if reader.has_token:
        raise reader.make_error("no more than the declared numbers of tiers and intervals")
    return [tier for tier in tiers if tier]
