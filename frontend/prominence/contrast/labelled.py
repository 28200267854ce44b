"""Contrast-labelled text: one passage per line, with each side of a pair in braces."""

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from festoon_core.errors import FestoonError, SourceLocation
from festoon_core.text import read_text
from frontend.syntax.stage import parse
from frontend.text.document import read_utterance
from frontend.utterance import Utterance, Word

MAX_FILE_BYTES = 4 << 20
MAX_LINE_LENGTH = 5000
_EXAMPLE = "{John} likes {tea}2, but {Mary} likes {coffee}2."
_SIDE = re.compile(r"\{([^{}]*)\}(\d{0,3})")

type Side = tuple[int, ...]
"""The indices of the words on one side of a contrast."""


class ContrastPassage(NamedTuple):
    """One or more parsed sentences, with all their labelled contrasts."""

    utterance: Utterance
    contrasts: list[tuple[Side, Side]]


def read_passages(path: Path | str) -> list[ContrastPassage]:
    """Read a contrast-labelled file.

    Args:
        path: A file of at most 4 MB, with a passage on each line.

    Returns:
        The normalized and parsed passages, with their labels.

    Raises:
        FestoonError: A line is malformed, or the file has no passage.
    """
    return parse_passages(read_text(path, MAX_FILE_BYTES), path)


def parse_passages(text: str, source: Path | str = "text") -> list[ContrastPassage]:
    """Return the passages of `text`, skipping lines that have no word or start with #."""
    passages = []
    for line_number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if any(map(str.isalnum, line)) and not line.startswith("#"):
            try:
                passages.append(_parse_line(line))
            except FestoonError as error:
                raise FestoonError(str(error), SourceLocation(source, line_number)) from error
    if not passages:
        raise FestoonError(f"no passages; expected one on each line, as in {_EXAMPLE}", source)
    parse([passage.utterance for passage in passages])
    return passages


def _parse_line(line: str) -> ContrastPassage:
    if len(line) > MAX_LINE_LENGTH:
        raise FestoonError(
            f"a line must have at most {MAX_LINE_LENGTH} characters, got {len(line)}"
        )
    text = _SIDE.sub(r"\1", line)
    if "{" in text or "}" in text:
        raise FestoonError(f"unmatched brace; mark the sides as in {_EXAMPLE}")
    utterance = read_utterance(text)
    words = utterance.words
    if any(word.span for word in words):
        raise FestoonError(f"unexpected emphasis markup; use braces only, as in {_EXAMPLE}")
    sides_by_pair: dict[int, list[Side]] = defaultdict(list)
    removed_length = 0
    for match in _SIDE.finditer(line):
        start = match.start() - removed_length
        end = start + len(match[1])
        removed_length += len(match[0]) - len(match[1])
        side = tuple(
            i for i, word in enumerate(words) if max(word.start, start) < min(word.end, end)
        )
        if not side:
            raise FestoonError(f"side {match[0][:40]!r} contains no word")
        sides_by_pair[int(match[2] or 1)].append(side)
    for number, sides in sides_by_pair.items():
        if len(sides) != 2:
            hint = f"number further pairs as in {_EXAMPLE}"
            raise FestoonError(f"pair {number} must have 2 sides, got {len(sides)}; {hint}")
    contrasts = [_strip_common_suffix(words, *sides) for sides in sides_by_pair.values()]
    return ContrastPassage(utterance, contrasts)


def _strip_common_suffix(words: list[Word], first: Side, second: Side) -> tuple[Side, Side]:
    """Remove the final words that both sides share, such as "dollars" in "$40" and "$50"."""
    while min(len(first), len(second)) > 1 and words[first[-1]].text == words[second[-1]].text:
        first, second = first[:-1], second[:-1]
    return first, second
