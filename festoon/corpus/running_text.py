"""The running transcript of a long recording: plain text, or SRT or WebVTT subtitles."""

import html
import re
from collections.abc import Iterator
from pathlib import Path
from textwrap import shorten
from typing import NamedTuple

from festoon_core.errors import FestoonError
from festoon_core.text import read_text
from frontend.utterance import Seconds

SUBTITLE_SUFFIXES = (".srt", ".vtt")
MAX_SUBTITLE_BYTES = 32 << 20
MAX_EXCERPT_CHARACTERS = 400

_TIMING = re.compile(
    r"(?m)^[ \t]*-?(?:(\d{1,4}):)?(\d{1,3}):(\d{1,2})(?:[,.:](\d{1,9}))?[ \t]*(?:--?|—|–) ?>.*"
)
_METADATA = re.compile(r"(?:NOTE|STYLE|REGION)\b")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?[ \t]+([^<>]*)>")
_FORMATTING = re.compile(r"<rt>[^<]*|</?[A-Za-z0-9][^<>]*>|\{\\[^{}]*\}")
# What subtitles show but nobody says: descriptions of sounds, notes, and who speaks.
_UNSPOKEN = re.compile(
    r"(?m)\[[^][]*\]|\([^()a-z]*\)|[♪♫]"
    r"|^[ \t]*(?:>>+|-(?![-\d]))?[ \t]*(?:[A-Z][A-Z .\d]{1,24}:(?!\S))?"
)


class Cue(NamedTuple):
    offset: int
    """Of its first character in `RunningText.text`."""
    start: Seconds
    speaker: str = ""


class RunningText(NamedTuple):
    text: str
    cues: tuple[Cue, ...] = ()


def read_subtitles(path: Path) -> RunningText:
    """Return a line for each cue of an SRT or WebVTT file, and a paragraph for each speaker."""
    lines, cues, offset = [], list[Cue](), 0
    content, previous_line = read_text(path, MAX_SUBTITLE_BYTES), ""
    is_rolling = "</c>" in content  # as in automatic captions, which time each word
    for start, payload in sorted(_split_cues(content), key=lambda cue: cue[0]):
        parts = ["", *_VOICE.split(payload)]
        for name, markup in zip(parts[::2], parts[1::2], strict=True):
            plain = _UNSPOKEN.sub(" ", html.unescape(_FORMATTING.sub("", markup)))
            rows = [" ".join(row.split()) for row in plain.split("\n") if row.strip()]
            if rows[:1] == [previous_line] and (len(rows) > 1 or is_rolling):
                del rows[0]  # rolling captions repeat the last line of the previous cue
            if rows:
                speaker = html.unescape(name).strip()
                separator = "\n" if cues and cues[-1].speaker != speaker else ""
                lines.append(f"{separator}{' '.join(rows)}\n")
                cues.append(Cue(offset, start, speaker))
                offset, previous_line = offset + len(lines[-1]), rows[-1]
    if not cues:
        raise FestoonError(
            "no subtitles; expected lines such as 00:00:01,000 --> 00:00:04,000", path
        )
    return RunningText("".join(lines), tuple(cues))


def _split_cues(content: str) -> Iterator[tuple[Seconds, str]]:
    """Yield each cue's start and text. Blank lines between cues may be missing or doubled."""
    timings = list(_TIMING.finditer(content))
    is_vtt = content.lstrip().startswith("WEBVTT")
    for timing, following in zip(timings, [*timings[1:], None], strict=False):
        body = content[timing.end() : following and following.start()]
        if following:  # remove its number or identifier
            body = re.sub(r"\n\n.+\n\Z" if is_vtt else r"\n[ \t]*\d+\s*\Z", "", body)
        blocks = [b for b in body.split("\n\n") if not (is_vtt and _METADATA.match(b.lstrip()))]
        hours, minutes, seconds, fraction = timing.groups("0")
        yield (
            3600 * int(hours) + 60 * int(minutes) + float(f"{seconds}.{fraction}"),
            "\n".join(blocks),
        )


def format_unread_text(text: str) -> str:
    """Return the cause of a failure, with the start and the end of a long `text`."""
    words = text.split()
    if len(text := " ".join(words)) > MAX_EXCERPT_CHARACTERS:
        start = shorten(text[:MAX_EXCERPT_CHARACTERS], MAX_EXCERPT_CHARACTERS // 2, placeholder="")
        return f'not read: {len(words):,} words, "{start} ... {" ".join(words[-8:])[-100:]}"'
    return f'not read: "{text}"'
