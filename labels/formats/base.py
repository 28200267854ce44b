"""`LabelFormat`, the interface of a label file format, and `LabelRecord`, the data it holds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from festoon_core.errors import FestoonError, SourceLocation
from festoon_core.text import MAX_TEXT_BYTES, decode_text
from frontend.language import PhoneSet
from frontend.utterance import Seconds, Utterance
from labels.label import TICKS_PER_SECOND, Label

SILENCE_NAMES = frozenset({"", "sil", "sp", "pau", "h#", "<eps>", "<sil>", "<p:>", "_"})


class TierInterval(NamedTuple):
    """A word or phone, with its times in seconds."""

    start: Seconds
    end: Seconds
    text: str

    def to_label(self, context: str) -> Label:
        start, end = round(self.start * TICKS_PER_SECOND), round(self.end * TICKS_PER_SECOND)
        return Label(context, start, end)


@dataclass
class LabelRecord:
    """The labels of one utterance, with the other data that their file provides."""

    id: str
    """The file's path relative to the input directory, without the suffix; or the MLF entry's."""
    path: Path
    labels: list[Label]
    words: list[TierInterval] = field(default_factory=list)
    """A TextGrid's word tier, or the highest level of HTK labels."""
    phones: list[TierInterval] = field(default_factory=list)
    """The phones as the file spells them, if its times are in seconds (not in HTK labels)."""
    utterance: Utterance | None = None
    """The content of a .utt file."""
    is_mlf_entry: bool = False

    @property
    def location(self) -> SourceLocation:
        return SourceLocation(f"{self.path}: {self.id}" if self.is_mlf_entry else self.path)

    @property
    def is_monophone(self) -> bool:
        return self.labels[0].phone == self.labels[0].context

    def get_full_labels(self) -> list[Label]:
        if self.is_monophone:
            raise FestoonError(
                "expected full-context labels, got monophone labels; use `festoon labels enrich`"
            )
        return self.labels


type RecordResults = Sequence[LabelRecord | FestoonError]
"""For each utterance of a file, its record or its error."""


class LabelFormat(NamedTuple):
    """How a file format is recognized, read and written. `registry.LABEL_FORMATS` lists them."""

    suffix: str
    parse_records: Callable[[str, Path, PhoneSet], RecordResults]
    """Parses the text of the file at the given path."""
    format_record: Callable[[LabelRecord, PhoneSet], str] | None = None
    """None for a read-only format."""
    detect_text: Callable[[str], object] | None = None
    """Recognizes the format from the text of a file whose suffix does not identify it."""
    decode_text: Callable[[bytes, Path], str] = decode_text
    max_bytes: int = MAX_TEXT_BYTES
