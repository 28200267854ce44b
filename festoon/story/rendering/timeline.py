"""Concatenation of rendered lines, with pauses between them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from festoon.audio.samples import FULL_SCALE, Samples, resample
from festoon.audio.writing import SampleWriter
from festoon.story.script.model import Line
from festoon_core.errors import UsageError

MAX_PAUSE_SECONDS = 60
MIN_FILE_SECONDS = 0.5
SENTENCE_END_PATTERN = re.compile(r"[.!?…][\W_]*$")
CONTINUATION_PATTERN = re.compile(r"[\W_]*[a-z]|(?:I|[A-Z][\w. ]{1,30}) (?:said|asked|cried)[.,]")


@dataclass(frozen=True)
class Pauses:
    """The durations of silence in an audiobook, in seconds.

    Args:
        tag: Between speech and narration within a sentence.
        sentence: Between sentences.
        paragraph: Between paragraphs.
        chapter: Before a heading, and at a scene break. Half of it follows a heading.
        verse: Between the lines of a stanza.

    Raises:
        UsageError: A duration is outside [0, 60].
    """

    tag: float = 0.15
    sentence: float = 0.4
    paragraph: float = 0.75
    chapter: float = 2.0
    verse: float = 0.3

    def __post_init__(self) -> None:
        for kind, seconds in vars(self).items():
            if not 0 <= seconds <= MAX_PAUSE_SECONDS:
                raise UsageError(f"{kind} pause must be in [0, {MAX_PAUSE_SECONDS}], got {seconds}")

    def select_duration(self, previous: Line, line: Line) -> float:
        """Return the pause between the consecutive lines `previous` and `line`."""
        if previous.heading:
            return self.chapter / 2
        if line.heading or (line.starts_paragraph and not re.search(r"[^\W_]", line.text)):
            return self.chapter
        if line.starts_paragraph:
            return self.paragraph
        has_ended = SENTENCE_END_PATTERN.search(previous.text[-10:])
        if line.starts_verse_line:
            return max(self.verse, self.sentence if has_ended else 0)
        return (
            self.sentence if has_ended and not CONTINUATION_PATTERN.match(line.text) else self.tag
        )


class TimedWord(NamedTuple):
    """A word's character offsets in its line's text, and its times."""

    start_offset: int
    end_offset: int
    start_seconds: float
    end_seconds: float


class RenderedSentence(NamedTuple):
    pcm: np.ndarray
    """int16, shape (samples,)."""
    sample_rate: int
    words: Sequence[tuple[int, int, float, float]]
    """The fields of `TimedWord`, timed from the start of the sentence."""


class TimedLine(NamedTuple):
    """A line with absolute word times. The words of a sentence span all of its audio."""

    line: Line
    sentences: list[list[TimedWord]]


class ChapterMark(NamedTuple):
    title: str
    start_seconds: float


@dataclass
class Timeline:
    """Writes lines incrementally, and counts time in samples so that it does not drift."""

    write_samples: SampleWriter
    sample_rate: int
    pauses: Pauses
    chapters: list[ChapterMark] = field(default_factory=list)
    _sample_count: int = 0
    _previous_line: Line | None = None
    _pending_pause: float = 0.0
    _scripted_pause: float | None = None
    """The sum of the script's pauses since the last sentence. It replaces `_pending_pause`."""
    _pending_title: str | None = None

    @property
    def seconds(self) -> float:
        return self._sample_count / self.sample_rate

    def start_chapter(self, title: str) -> None:
        """Put a chapter mark at the next sentence."""
        self._pending_title = title

    def append_line(self, line: Line, sentences: Iterable[RenderedSentence]) -> TimedLine:
        """Write the pause before `line`, and its `sentences`."""
        if line.pause_before is not None:
            self._scripted_pause = (self._scripted_pause or 0) + line.pause_before
        if self._previous_line:
            pause = self.pauses.select_duration(self._previous_line, line)
            self._pending_pause = max(self._pending_pause, pause)
        timed_sentences: list[list[TimedWord]] = []
        for sentence in sentences:
            if timed_sentences:
                self._pending_pause = self.pauses.sentence
            timed_sentences.append(self._append_sentence(sentence))
        self._previous_line = line
        return TimedLine(line, timed_sentences)

    def append_final_pause(self) -> None:
        """Write any pause that the script puts after its last sentence. A file is never empty."""
        self._append_pause(0 if self._sample_count else MIN_FILE_SECONDS)

    def _append_pause(self, default_seconds: float) -> None:
        seconds = default_seconds if self._scripted_pause is None else self._scripted_pause
        if length := round(seconds * self.sample_rate):
            self._append_samples(np.zeros(length, np.float32))
        self._pending_pause, self._scripted_pause = 0.0, None

    def _append_sentence(self, sentence: RenderedSentence) -> list[TimedWord]:
        self._append_pause(self._pending_pause if self._sample_count else 0)
        start = self.seconds
        if self._pending_title is not None:
            self.chapters.append(ChapterMark(self._pending_title, start))
            self._pending_title = None
        samples = sentence.pcm / np.float32(FULL_SCALE)
        self._append_samples(resample(samples, sentence.sample_rate, self.sample_rate))
        words = [
            TimedWord(start_offset, end_offset, start + start_seconds, start + end_seconds)
            for start_offset, end_offset, start_seconds, end_seconds in sentence.words
        ]
        words[0] = words[0]._replace(start_seconds=start)
        words[-1] = words[-1]._replace(end_seconds=self.seconds)
        return words

    def _append_samples(self, samples: Samples) -> None:
        self.write_samples(samples)
        self._sample_count += len(samples)
