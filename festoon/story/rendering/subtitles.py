"""SRT and WebVTT subtitles."""

import html
import math
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import accumulate, chain
from pathlib import Path

from festoon.story.rendering.display_words import DisplayWord, split_display_words
from festoon.story.rendering.timeline import TimedLine
from festoon.story.script.model import Script
from festoon_core.atomic import write_text

SUBTITLE_SUFFIXES = (".srt", ".vtt")
MAX_ROW_LENGTH = 42
MAX_CAPTION_LENGTH = 2 * MAX_ROW_LENGTH - 6  # fits two rows at any word boundary
CLAUSE_BREAK_BONUS = 20
# SRT has no escape syntax, so markup characters are replaced with Unicode homoglyphs.
SRT_SUBSTITUTIONS = str.maketrans("<>{}\\", "‹›｛｝＼")


@contextmanager
def open_subtitles(path: Path, script: Script) -> Iterator[Callable[[TimedLine], None]]:
    """Yield a function that appends a line's captions to `path`; its suffix selects the format."""
    is_vtt = path.suffix.lower() == ".vtt"
    captions: list[str] = []

    def write_line(timed_line: TimedLine) -> None:
        speaker = html.escape(script.resolve_role(timed_line.line.speaker).name, quote=False)
        for words in chain.from_iterable(map(_split_captions, split_display_words(timed_line))):
            text = _wrap_caption("".join(word.text for word in words))
            start, end = words[0].start_seconds, words[-1].end_seconds
            times = f"{_format_timestamp(start)} --> {_format_timestamp(end)}"
            if is_vtt:
                captions.append(f"{times}\n<v {speaker}>{html.escape(text, quote=False)}\n\n")
            else:
                times, text = times.replace(".", ","), text.translate(SRT_SUBSTITUTIONS)
                captions.append(f"{len(captions) + 1}\n{times}\n{text}\n\n")

    yield write_line
    write_text(path, "WEBVTT\n\n" * is_vtt + "".join(captions))


def _split_captions(words: list[DisplayWord]) -> Iterator[list[DisplayWord]]:
    """Split a sentence into captions of similar length, preferring breaks at punctuation."""
    while words:
        lengths = list(accumulate(len(word.text) for word in words))
        target_length = lengths[-1] / math.ceil(lengths[-1] / MAX_CAPTION_LENGTH or 1)
        costs = {
            size: abs(length - target_length)
            - CLAUSE_BREAK_BONUS * words[size - 1].text.rstrip().endswith((*",;:—",))
            for size, length in enumerate(lengths, 1)
            if length <= MAX_CAPTION_LENGTH
        }
        size = len(words) if len(words) in costs else min(costs, key=costs.__getitem__, default=1)
        yield words[:size]
        words = words[size:]


def _wrap_caption(text: str) -> str:
    width = MAX_ROW_LENGTH
    if len(text) > width:
        width = min(width, len(text) // 2 + 8)
    rows = textwrap.wrap(text, width, break_long_words=False)
    return "\n".join([rows[0], " ".join(rows[1:])]).strip()


def _format_timestamp(seconds: float) -> str:
    minutes, milliseconds = divmod(round(1000 * seconds), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
