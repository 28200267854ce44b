"""The format-independent representation of a book."""

import hashlib
import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from typing import NamedTuple

MAX_BOOK_BYTES = 32 << 20  # ten times War and Peace
ALPHANUMERIC = re.compile(r"[^\W_]")


class Paragraph(NamedTuple):
    """The character offsets of a paragraph, a heading or a stanza in `Book.text`."""

    start: int
    end: int
    is_heading: bool = False
    is_verse: bool = False
    """Whether each line feed ends a line of verse."""


class OmittedText(NamedTuple):
    """Text that is not part of the story, and is not read aloud."""

    offset: int
    """Its position among the paragraphs, as an offset into `Book.text`."""
    reason: str
    """Its kind, such as "contents", "caption", "note" or "page number"."""
    text: str
    """The text, on one line."""


class Replacement(NamedTuple):
    """A change to `text[start:end]`, such as the removal of a hyphen at the end of a line."""

    start: int
    end: int
    text: str = ""


@dataclass(frozen=True, slots=True)
class Book:
    """The text and structure of a book.

    Args:
        text: Plain text, with italics between underscores. A plain-text file is kept unchanged.
        paragraphs: The spans of `text` that are read aloud, in order.
        title: The title, or "".
        author: The author, or "".
        omitted: What is left out, in order.
        replacements: The sorted changes that `extract_text` applies. Only plain text has any.
        cover: The path of the file that holds the cover image, or "".
    """

    text: str
    paragraphs: tuple[Paragraph, ...]
    title: str = ""
    author: str = ""
    omitted: tuple[OmittedText, ...] = ()
    replacements: tuple[Replacement, ...] = ()
    cover: str = ""

    def get_text(self, paragraph: Paragraph) -> str:
        return self.extract_text(paragraph.start, paragraph.end)

    def extract_text(self, start: int, end: int) -> str:
        """Return `text[start:end]` as it is read: without note marks and end-of-line hyphens."""
        index = bisect_right(self.replacements, start, key=lambda replacement: replacement.end)
        parts: list[str] = []
        for replacement in self.replacements[index : bisect_left(self.replacements, (end,))]:
            parts += self.text[start : replacement.start], replacement.text
            start = replacement.end
        return "".join(parts) + self.text[start:end]

    def compute_digest(self) -> str:
        """Return 16 hexadecimal digits that identify the paragraphs, ignoring line wrapping."""
        text = "".join(" ".join(self.get_text(p).split()) + "\n" for p in self.paragraphs)
        return hashlib.sha256(text.encode()).hexdigest()[:16]
