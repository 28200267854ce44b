"""The blocks of text that a format's reader produces, before their roles are known."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum
from typing import Self

from festoon.story.books.book import Book, OmittedText, Paragraph, Replacement

SENTENCE_END = re.compile(r"""(?:[.!?:…"'”’»]|:(?:—|--))[_*)\]]*$""")
SPEECH_TAG = re.compile(r"""[,!?]["'”’] [a-z]""")
PLACEHOLDER_PROPERTY = re.compile(
    r"(?i)\(?(?:(?:word )?document\d*|untitled.*|un-?named|unknown|anonymous|about:blank"
    r"|microsoft word - .*|(?:.* )?user|admin(?:istrator)?|python-docx|.*\w\.[a-z]{3,4})\)?"
)


class Reason(StrEnum):
    """Why text is left out."""

    CAPTION = "caption"
    CONTENTS = "contents"
    HIDDEN = "hidden"
    IMAGE = "image"
    IMPRINT = "imprint"
    LICENCE = "licence"
    LINE_NUMBER = "line number"
    NAVIGATION = "navigation"
    NOTE = "note"
    NOTE_MARK = "note mark"
    PAGE_NUMBER = "page number"
    RUNNING_HEAD = "running head"
    TRANSCRIBER_NOTE = "transcriber's note"


class Separation(IntEnum):
    """How strongly the layout sets a block off from the previous one."""

    NONE = 0
    BLANK_LINE = 1
    DISPLAYED = 2
    """Several blank lines, or bold or centered type."""


@dataclass(slots=True, eq=False)
class Block:
    """A paragraph, a heading or a stanza, whose `text` is at offset `start` of `Draft.text`."""

    text: str
    start: int = 0
    is_heading: bool = False
    is_verse: bool = False
    reason: Reason | None = None
    """Set if the block is left out."""
    separation: Separation = Separation.NONE

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_prose(self) -> bool:
        """Whether this is running text, and not a title or a label."""
        is_title = is_title_case(self.text[:200]) and not SPEECH_TAG.search(self.text, 0, 200)
        is_sentence = ends_sentence(self.text) and not is_title
        return not self.is_heading and (is_sentence or len(self.text) > 200)

    def to_omitted_text(self) -> OmittedText:
        return OmittedText(self.start, str(self.reason), collapse_whitespace(self.text))


@dataclass(slots=True)
class Draft:
    """A book under analysis. The stages classify `blocks`, and never change `text`."""

    text: str
    blocks: list[Block]
    title: str = ""
    author: str = ""
    replacements: list[Replacement] = field(default_factory=list)
    omitted: list[OmittedText] = field(default_factory=list)
    """What is left out besides the blocks that have a `reason`."""

    @classmethod
    def from_blocks(cls, blocks: Iterable[Block], title: str = "", author: str = "") -> Self:
        """Concatenate `blocks`, and set their offsets."""
        blocks, offset = list(blocks), 0
        for block in blocks:
            block.start, offset = offset, offset + len(block.text) + 2
        text = "\n\n".join(block.text for block in blocks)
        return cls(text, blocks, collapse_whitespace(title), collapse_whitespace(author))

    def list_story_blocks(self) -> list[Block]:
        return [block for block in self.blocks if not block.reason]

    def omit_span(self, start: int, end: int, reason: Reason) -> None:
        """Leave out `text[start:end]`, which is inside a block."""
        self.replacements.append(Replacement(start, end))
        self.omitted.append(OmittedText(start, reason, collapse_whitespace(self.text[start:end])))

    def trim_block(self, block: Block, start: int, end: int, reason: Reason) -> None:
        """Keep only `block.text[start:end]`, and leave out the text on either side."""
        for offset, text in (0, block.text[:start]), (end, block.text[end:]):
            if text := collapse_whitespace(text):
                self.omitted.append(OmittedText(block.start + offset, reason, text))
        block.start, block.text = block.start + start, block.text[start:end]

    def omit_matches(self, block: Block, pattern: re.Pattern[str], reason: Reason) -> list[str]:
        """Leave out the matches of `pattern` in `block`, and return their texts."""
        matches = list(pattern.finditer(block.text))
        for match in matches:
            self.omit_span(block.start + match.start(), block.start + match.end(), reason)
        return [match[0] for match in matches]

    def to_book(self) -> Book:
        paragraphs = [
            Paragraph(block.start, block.end, block.is_heading, block.is_verse)
            for block in self.list_story_blocks()
        ]
        blocks = [block for block in self.blocks if block.reason]
        omitted = [block.to_omitted_text() for block in blocks]
        for item in self.omitted:  # a span inside an omitted block is listed with that block
            index = bisect_right(blocks, item.offset, key=lambda block: block.start)
            omitted += [item] if not index or blocks[index - 1].end <= item.offset else []
        replacements: list[Replacement] = []
        for replacement in sorted(self.replacements):
            if not replacements or replacements[-1].end <= replacement.start:
                replacements.append(replacement)
        details = self.title, self.author, tuple(sorted(omitted)), tuple(replacements)
        return Book(self.text, tuple(paragraphs), *details)


def collapse_whitespace(text: str) -> str:
    return " ".join(text.split())


def clean_property(value: str) -> str:
    """Return the title or author `value`, or "" if it is a program's default or a file name."""
    value = collapse_whitespace(value)
    return "" if PLACEHOLDER_PROPERTY.fullmatch(value) else value


def ends_sentence(text: str) -> bool:
    return bool(SENTENCE_END.search(text[-8:]))


def is_title_case(text: str) -> bool:
    """Return whether `text` is in capitals, or capitalizes all but a minority of short words."""
    words = re.findall(r"[^\W\d_][\w'’-]*", text)
    lowercase = [word for word in words if word.islower()]
    is_minority = 2 * len(lowercase) <= len(words) and all(len(word) < 5 for word in lowercase)
    return is_minority and not any(word.islower() for word in words[:1] + words[-1:])
