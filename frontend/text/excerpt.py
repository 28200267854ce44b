"""Text with a mapping from each character to its offsets in the source."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from festoon_core.errors import FestoonError, SourceLocation

type TextEdit = tuple[int, int, str]
"""(start, end, replacement)"""


class Excerpt(NamedTuple):
    """`text[i]` derives from `source[starts[i]:ends[i]]`."""

    text: str
    starts: Sequence[int]
    ends: Sequence[int]

    @classmethod
    def from_source(cls, source: str, start: int, end: int) -> Excerpt:
        return cls(source[start:end], range(start, end), range(start + 1, end + 1))

    @classmethod
    def from_replacement(cls, text: str, start: int, end: int) -> Excerpt:
        """Return an excerpt in which every character of `text` maps to `source[start:end]`."""
        return cls(text, [start] * len(text), [end] * len(text))

    @classmethod
    def concatenate(cls, parts: Sequence[Excerpt]) -> Excerpt:
        return cls(
            "".join(part.text for part in parts),
            list(chain.from_iterable(part.starts for part in parts)),
            list(chain.from_iterable(part.ends for part in parts)),
        )

    def slice_text(self, start: int, end: int) -> Excerpt:
        return Excerpt(self.text[start:end], self.starts[start:end], self.ends[start:end])

    def apply_edits(self, edits: Iterable[TextEdit]) -> Excerpt:
        """Return a copy with `edits` applied; they must be sorted and must not overlap."""
        pieces: list[str] = []
        starts: list[int] = []
        ends: list[int] = []
        cursor = 0
        for start, end, replacement in edits:
            pieces += self.text[cursor:start], replacement
            starts += self.starts[cursor:start]
            starts += [self.starts[start]] * len(replacement)
            ends += self.ends[cursor:start]
            ends += [self.ends[end - 1]] * len(replacement)
            cursor = end
        if not pieces:
            return self
        starts += self.starts[cursor:]
        ends += self.ends[cursor:]
        return Excerpt("".join(pieces) + self.text[cursor:], starts, ends)


def build_line_error(source: str, offset: int, message: str) -> FestoonError:
    return FestoonError(message, SourceLocation(None, source.count("\n", 0, offset) + 1))
