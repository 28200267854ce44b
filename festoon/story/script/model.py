"""The data model of a script: its lines and its cast."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from itertools import pairwise
from pathlib import Path

from festoon.voices.attributes import AttributeValue, describe_attributes

NARRATOR = "narrator"
SPEAKER_LABEL = "speaker label"
"""The kind of omitted text that names a speaker in a play."""


@dataclass(slots=True)
class Line:
    """Contiguous text of one speaker, within one paragraph.

    Args:
        speaker: A key of `Script.cast`.
        text: The text, with its quotation marks.
        start: The character offset of `text` in the book, or None in a script read from a file.
        end: The offset after `text`, or None.
        starts_paragraph: Whether this is the first line of a paragraph.
        heading: Whether this is a chapter heading.
        manner: A manner of speech, such as "whispered".
        confidence: The probability that `speaker` is correct.
        doubtful: Whether the line is marked for review because of its `confidence`.
        pause_before: The silence before this line in seconds, or None for the default pause.
        starts_verse_line: Whether a line of verse starts here, within a stanza.
        alias: The other name by which the book calls the speaker here, or "".
        source_text: The book's text from `start` to `end`, if reading changes it; else None.
    """

    speaker: str
    text: str
    start: int | None = None
    end: int | None = None
    starts_paragraph: bool = False
    heading: bool = False
    manner: str | None = None
    confidence: float = 1.0
    doubtful: bool = False
    pause_before: float | None = None
    starts_verse_line: bool = False
    alias: str = ""
    source_text: str | None = None


@dataclass(frozen=True, slots=True)
class OmittedText:
    """Text of the book that is not read aloud.

    Args:
        line_index: The index in `Script.lines` of the line that it precedes.
        kind: What it is, such as "caption" or "footnote".
        text: The text.
        speaker: The key in `Script.cast` of the role that reads it if it is restored.
    """

    line_index: int
    kind: str
    text: str
    speaker: str = NARRATOR


@dataclass(slots=True)
class Role:
    """A member of the cast.

    Args:
        name: The key in `Script.cast`.
        aliases: Other names that the book uses.
        attributes: Voice attributes by name. Unknown ones are absent.
        evidence: For each attribute, the words of the book that support it.
        voice: A name from the voice bank, or the path of a voice file.
        same_as: The name of the role that reads this role's lines.
        probabilities: For each attribute that a classifier chose, the probability that it is right.
    """

    name: str
    aliases: tuple[str, ...] = ()
    attributes: dict[str, AttributeValue] = field(default_factory=dict)
    evidence: dict[str, str] = field(default_factory=dict)
    voice: str | None = None
    same_as: str | None = None
    probabilities: dict[str, float] = field(default_factory=dict)

    def describe_attributes(self) -> dict[str, str]:
        """Return a description of each attribute, such as "very deep" for a pitch of 1."""
        return describe_attributes(self.attributes)


@dataclass(slots=True)
class Script:
    """A book as attributed lines.

    Args:
        title: The book's title.
        author: The book's author, or "".
        cast: The roles by name, "narrator" included.
        lines: The lines in reading order.
        source_digest: `Book.compute_digest()` of the source text.
        omitted_speaker_count: The number of speakers over the limit of 1,000 in one story, whose
            lines went to others. It is 0 in a script read from a file.
        omitted_texts: What is left out of the book, in reading order.
        cover: The path of an image, or of a book that holds the cover, or "".
        paragraph_digests: A digest of each paragraph as it was generated, before any edit.
        backup_path: The copy of the earlier file, if this run merged it with a changed book.
    """

    title: str
    author: str
    cast: dict[str, Role]
    lines: list[Line]
    source_digest: str = ""
    omitted_speaker_count: int = 0
    omitted_texts: list[OmittedText] = field(default_factory=list)
    cover: str = ""
    paragraph_digests: tuple[str, ...] = ()
    backup_path: Path | None = None

    def iter_items(self) -> Iterator[Line | OmittedText]:
        """Yield the lines and the omitted texts, in reading order."""
        start = 0
        for omitted in self.omitted_texts:
            yield from self.lines[start : omitted.line_index]
            start = max(start, omitted.line_index)
            yield omitted
        yield from self.lines[start:]

    def resolve_role(self, speaker: str) -> Role:
        """Return the role that reads the lines of `speaker`, following `same_as` links."""
        role = self.cast[speaker]
        while role.same_as:
            role = self.cast[role.same_as]
        return role

    def count_words_by_role(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for line in self.lines:
            counts[self.resolve_role(line.speaker).name] += len(line.text.split())
        return counts

    def count_exchanges(self) -> Counter[tuple[str, str]]:
        """Count how often each sorted pair of roles speaks consecutively within a chapter."""
        names = (
            "" if line.heading else self.resolve_role(line.speaker).name for line in self.lines
        )
        pairs = pairwise(name for name in names if name != NARRATOR)
        return Counter((min(a, b), max(a, b)) for a, b in pairs if a and b and a != b)

    def iter_line_records(self) -> Iterator[dict[str, object]]:
        """Yield each line as a JSON-serializable record, with its speaker's sex and voice."""
        for line in self.lines:
            yield {
                "start": line.start,
                "end": line.end,
                "speaker": line.speaker,
                "text": line.source_text or line.text,
                "confidence": round(line.confidence, 3),
                "doubtful": line.doubtful,
                "manner": line.manner,
                "heading": line.heading,
                "pause_before": line.pause_before,
                "sex": self.cast[line.speaker].attributes.get("sex"),
                "voice": self.resolve_role(line.speaker).voice,
            }

    def iter_cast_records(self) -> Iterator[dict[str, object]]:
        """Yield each role as a JSON-serializable record, with its resolved voice."""
        for role in self.cast.values():
            yield asdict(role) | {"voice": self.resolve_role(role.name).voice}
