"""Writing rendered chapters as one audio file, with its subtitles and its page."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from festoon.story.rendering.chapters import Chapter
from festoon.story.rendering.encoders import open_tagged_audio
from festoon.story.rendering.read_along import open_read_along_page
from festoon.story.rendering.subtitles import open_subtitles
from festoon.story.rendering.tags import AudioTags
from festoon.story.rendering.timeline import Pauses, RenderedSentence, Timeline
from festoon.story.script.model import Line, Script
from festoon_core.overwrite import OutputKind

MIN_PAGE_MP3_SAMPLE_RATE = 24000
"""Chromium seeks to within a few MP3 frames, which at 16 kHz can exceed 0.1 s."""


@dataclass(frozen=True)
class AudioFile:
    """An audio file to write: a book, or one of its chapters."""

    outputs: dict[OutputKind, Path]
    chapters: Sequence[Chapter]
    tags: AudioTags

    @property
    def path(self) -> Path:
        return self.outputs[OutputKind.AUDIOBOOK]

    def write_lines(
        self,
        script: Script,
        rendered_lines: Iterator[tuple[Line, Iterator[RenderedSentence]]],
        sample_rate: int,
        pauses: Pauses,
    ) -> float:
        """Write this file's share of `rendered_lines`, and return its duration in seconds."""
        if OutputKind.PAGE in self.outputs and self.path.suffix.lower() == ".mp3":
            sample_rate = max(sample_rate, MIN_PAGE_MP3_SAMPLE_RATE)
        with ExitStack() as stack:
            writers = []
            if path := self.outputs.get(OutputKind.SUBTITLES):
                writers.append(stack.enter_context(open_subtitles(path, script)))
            if path := self.outputs.get(OutputKind.PAGE):
                writers.append(stack.enter_context(open_read_along_page(path, self.path, script)))
            write_samples = stack.enter_context(
                open_tagged_audio(self.path, sample_rate, self.tags)
            )
            timeline = Timeline(write_samples, sample_rate, pauses, self.tags.chapters)
            for chapter in self.chapters:
                timeline.start_chapter(chapter.title)
                for line, sentences in islice(rendered_lines, len(chapter.lines)):
                    timed_line = timeline.append_line(line, sentences)
                    for write_line in writers:
                        write_line(timed_line)
            timeline.append_final_pause()
            self.tags.seconds = timeline.seconds
        return timeline.seconds
