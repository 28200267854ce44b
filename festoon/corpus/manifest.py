"""`Corpus`, the manifest that every corpus format is read into."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from festoon.audio.quality import RecordingQuality
from festoon_core.errors import SourceLocation, UsageError
from festoon_core.formatting import format_choices
from frontend.utterance import Seconds, Utterance
from labels.formats.base import TierInterval
from labels.label import MAX_ID_BYTES

MAX_LISTED_LINES = 20
ALL_SPEAKERS = "all"


class Segment(NamedTuple):
    """A time range of a recording."""

    start: Seconds = 0.0
    end: Seconds | None = None
    """None is the end of the recording."""
    channel: int | None = None
    """Zero-based; None mixes the channels."""


class ClipOrigin(NamedTuple):
    """The time range of a long recording that a clip, or a passage without one, comes from."""

    recording: Path
    start: Seconds
    end: Seconds

    def __str__(self) -> str:
        start, end = (
            f"{t // 3600:.0f}:{t // 60 % 60:02.0f}:{t % 60:05.2f}"
            for t in (round(self.start, 2), round(self.end, 2))
        )
        return f"{self.recording} {start}-{end}"


class CorpusEntry(NamedTuple):
    """One utterance. Its words come from `text`, `utt`, `parsed` or `document`."""

    id: str
    text: str
    location: SourceLocation | None
    recording: Path | None = None
    utt: Path | None = None
    alignment: Path | None = None
    parsed: Utterance | None = None
    speaker: str = ""
    """The name that the corpus gives, if any."""
    conflict: str = ""
    """Why `recording` or `alignment` must not be used, if the choice is ambiguous."""
    segment: Segment | None = None
    """The part of `recording` that holds the utterance; None is all of it."""
    document: Path | None = None
    """Subtitles or a book with the running transcript of `recording`. `text` is then empty."""
    phones: tuple[TierInterval, ...] = ()
    """The part of `alignment` that is within `segment`, timed from the start of `segment`."""
    origin: ClipOrigin | None = None
    """Set if `recording` is a clip that Festoon has cut."""
    spoken_offsets: tuple[int, ...] | None = None
    """The offsets in `text` of the bracketed phrases that are spoken; None if unknown."""

    @property
    def source_path(self) -> Path:
        """The recording, or else the file that defines the entry."""
        return self.recording or Path((self.location and self.location.source) or "")

    def make_failure(self, cause: str) -> EntryFailure:
        return EntryFailure(self.id, self.location, cause, speaker=self.speaker, origin=self.origin)


class EntryFailure(NamedTuple):
    """An input that produced no labels."""

    id: str
    location: SourceLocation | None
    """None if `cause` names the file."""
    cause: str
    score: float = math.nan
    """The alignment's score, if it has one."""
    quality: RecordingQuality = RecordingQuality()
    recording: Path | None = None
    speaker: str = ""
    origin: ClipOrigin | None = None

    def __str__(self) -> str:
        return ": ".join(str(p) for p in (self.location, self.id[:MAX_ID_BYTES], self.cause) if p)


@dataclass
class Corpus:
    entries: list[CorpusEntry] = field(default_factory=list)
    failures: list[EntryFailure] = field(default_factory=list)
    unlisted: list[Path] = field(default_factory=list)
    """Recordings that the prompt list omits."""
    sources: list[Path] = field(default_factory=list)
    """Files that define the corpus, besides those that the entries refer to."""
    has_tentative_speakers: bool = False
    """Whether the speakers are named after directories that may be one speaker's books."""

    @property
    def has_recordings(self) -> bool:
        return any(entry.recording for entry in self.entries)

    def require_recordings(self) -> Corpus:
        """Return the corpus with a failure in place of each entry that has no recording."""
        missing = [e.make_failure("it has no recording") for e in self.entries if not e.recording]
        entries = [entry for entry in self.entries if entry.recording]
        return replace(self, entries=entries, failures=self.failures + missing)

    def group_by_speaker(self) -> dict[str, list[CorpusEntry]]:
        """Return the entries by speaker name, ignoring case. Unnamed ones are under ""."""
        names: dict[str, str] = {}
        groups: dict[str, list[CorpusEntry]] = {}
        for entry in self.entries:
            name = names.setdefault(entry.speaker.casefold(), entry.speaker)
            groups.setdefault(name, []).append(entry)
        return groups

    def select_speaker(self, speaker: str | None) -> tuple[Corpus, str | None]:
        """Resolve `speaker`, which is a speaker's name, an utterance's id, a directory or "all".

        Returns:
            The corpus without the other named speakers, and `speaker` unless it is a name.
        """
        if speaker is None or speaker == ALL_SPEAKERS:
            return self, speaker
        groups = self.group_by_speaker()
        for name, entries in groups.items():
            if name and name.casefold() == " ".join(speaker.split()).casefold():
                return self._restrict_entries(entries), None
        for entries in groups.values():
            if any(entry.id == speaker for entry in entries):
                return self._restrict_entries(entries), speaker
        entries = [entry for entry in self.entries if speaker in entry.source_path.parent.parts]
        if len({entry.speaker.casefold() for entry in entries}) == 1:
            return self._restrict_entries(entries), None
        choices = format_choices([*filter(None, groups), "an utterance's id", ALL_SPEAKERS])
        raise UsageError(f"speaker must be {choices}, got {speaker!r}")

    def _restrict_entries(self, entries: list[CorpusEntry]) -> Corpus:
        """Keep `entries`, and the failures and unlisted recordings that are no other speaker's."""
        items: list[CorpusEntry | EntryFailure] = [*self.entries, *self.failures]
        others = {item.speaker.casefold() for item in items} - {""}
        others -= {entry.speaker.casefold() for entry in entries}
        directories = {entry.source_path.parent for entry in self.entries}
        directories -= {entry.source_path.parent for entry in entries}
        failures = [
            failure
            for failure in self.failures
            if failure.speaker.casefold() not in others
            and not (failure.recording and failure.recording.parent in directories)
        ]
        unlisted = [path for path in self.unlisted if path.parent not in directories]
        return replace(self, entries=entries, failures=failures, unlisted=unlisted)

    def list_input_files(self) -> set[Path | str | None]:
        """Return the files that the entries refer to, for the overwrite guard."""
        sources = {entry.location.source for entry in self.entries if entry.location}
        sources |= set(self.sources)
        return sources | {path for e in self.entries for path in (e.recording, e.alignment)}


def build_corpus(items: Iterable[CorpusEntry | EntryFailure]) -> Corpus:
    """Collect `items`. An entry whose id is not a usable, unique file name becomes a failure."""
    corpus, entries_by_id = Corpus(), dict[str, CorpusEntry]()
    for item in items:
        if isinstance(item, EntryFailure):
            corpus.failures.append(item)
        elif cause := _find_id_error(item.id, entries_by_id):
            corpus.failures.append(item.make_failure(cause))
        else:
            entries_by_id[item.id.casefold()] = item
            corpus.entries.append(item)
    return corpus


def _find_id_error(entry_id: str, entries_by_id: dict[str, CorpusEntry]) -> str | None:
    if re.search(r"[/\\]", entry_id) or not entry_id.isprintable() or not entry_id.strip("."):
        return "an id becomes a file name, so it cannot hold a slash or a control character"
    if len(entry_id.encode()) > MAX_ID_BYTES:
        return f"the id is longer than {MAX_ID_BYTES} bytes"
    if first := entries_by_id.get(entry_id.casefold()):  # many file systems ignore case
        return f"the id is repeated; its first use is at {first.location}"
    return None


def truncate_lines(lines: list[str], suffix: str = "") -> list[str]:
    """Return the first `MAX_LISTED_LINES`, then a count of the others that ends in `suffix`."""
    excess = len(lines) - MAX_LISTED_LINES
    return lines if excess <= 0 else [*lines[:MAX_LISTED_LINES], f"... and {excess:,} more{suffix}"]
