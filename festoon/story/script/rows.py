"""The rows of a script's [lines] section: speech, headings, pauses and omitted text."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from festoon.story.books.book import ALPHANUMERIC
from festoon.story.books.draft import collapse_whitespace
from festoon.story.script.manner import MANNERS
from festoon.story.script.model import NARRATOR, SPEAKER_LABEL, Line, OmittedText, Script
from festoon_core.errors import FestoonError

MAX_PAUSE_SECONDS = 600
VERSE_MARK, LEFT_OUT = "/ ", "left out"
SPEECH_ROW = re.compile(r"([^:\[?]+)(?:\[([^\]]*)\] *)?(?:(\?) *(?:(\d{1,3})%)? *)?:(.*)")
SECONDS_BY_UNIT: dict[str, float] = {"ms": 0.001, "min": 60, "minute": 60, "minutes": 60}
SECONDS_BY_UNIT |= dict.fromkeys(("s", "sec", "secs", "second", "seconds", ""), 1)
PAUSE_TEXT = re.compile(
    r"<break(\s+\w+ *=[^<>]{0,80}?|\s{0,9})/?>(?:</break>)?"
    rf"|\[pause:? +([-\d.,]{{1,12}} ?(?:{'|'.join(SECONDS_BY_UNIT)}))\]",
    re.IGNORECASE,
)
PAUSE = re.compile(rf"(?<!\\)(?:{PAUSE_TEXT.pattern})", re.IGNORECASE)
ESCAPE = re.compile(rf"\\(?={PAUSE_TEXT.pattern})", re.IGNORECASE)
"""A backslash makes the text of a pause literal, for a book that contains one."""
BREAK_ATTRIBUTE = re.compile(r"""\s*(?:time|strength) *= *["'“”‘’]?([^"'“”‘’]*)["'“”‘’]?\s*""")
DURATION = re.compile(rf"(\d{{0,6}}[.,]?\d{{1,6}}) *({'|'.join(SECONDS_BY_UNIT)})")
BREAK_STRENGTHS = {
    "none": 0.0, "x-weak": 0.1, "weak": 0.25, "medium": 0.5, "strong": 1.0, "x-strong": 2.0,
}  # fmt: skip


def format_rows(script: Script) -> Iterator[str]:
    items = list(script.iter_items())
    is_after_label = False
    for item, following in zip(items, [*items[1:], None], strict=True):
        if isinstance(item, OmittedText):
            is_inside_paragraph = isinstance(following, Line) and not following.starts_paragraph
            yield from [""] * (not is_inside_paragraph)
            kind = f": {item.kind}" if item.kind else ""
            yield f"{item.speaker} [{LEFT_OUT}{kind}]: {_escape_text(item.text)}"
            is_after_label = item.kind == SPEAKER_LABEL
            continue
        yield from [""] * (item.starts_paragraph and not is_after_label)
        is_after_label = False
        if item.pause_before is not None:
            yield f"[pause {item.pause_before:g}s]"
        if item.text or item.pause_before is None:
            yield _format_line(item)


def _escape_text(text: str) -> str:
    return PAUSE_TEXT.sub(r"\\\g<0>", collapse_whitespace(text))


def _format_line(line: Line) -> str:
    if line.heading:
        return f"= {_escape_text(line.text)}"
    notes = ", ".join(filter(None, [line.alias and f"as {line.alias}", line.manner]))
    confidence = f" ?{line.confidence:.0%}" if line.doubtful else ""
    prefix = f"{VERSE_MARK * line.starts_verse_line}{line.speaker}{notes and f' [{notes}]'}"
    return f"{prefix}{confidence}: {_escape_text(line.text)}"


def parse_pause(match: re.Match[str]) -> float:
    """Return the seconds of a match of PAUSE."""
    text = match[2] or match[1].strip() or "medium"
    if attribute := BREAK_ATTRIBUTE.fullmatch(text.lower()):
        text = attribute[1]
    if text in BREAK_STRENGTHS:
        return BREAK_STRENGTHS[text]
    if duration := DURATION.fullmatch(text.strip().lower()):
        seconds = float(duration[1].replace(",", ".")) * SECONDS_BY_UNIT[duration[2]]
        if seconds <= MAX_PAUSE_SECONDS:
            return seconds
    expected = f'from 0 to {MAX_PAUSE_SECONDS} seconds, as in [pause 2s] or <break time="500ms"/>'
    raise FestoonError(f"a pause must be {expected}; got {match[0]!r}")


class RowParser:
    """Appends rows to `script`. `resolve_speaker` maps a name to a key of the cast."""

    def __init__(self, script: Script, resolve_speaker: Callable[[str], str]) -> None:
        self.script, self.resolve_speaker = script, resolve_speaker
        self.follows_blank_row = True
        self.pending_pause: float | None = None
        self.restored_kinds: set[str] = set()

    def parse_row(self, row: str) -> None:
        if not PAUSE.sub("", row).strip():
            for match in PAUSE.finditer(row):
                self._add_pause(match)
        elif row.startswith("="):
            self._add_line(Line(NARRATOR, row[1:].strip(), heading=True))
        elif speech := SPEECH_ROW.fullmatch(row.removeprefix(VERSE_MARK)):
            self._parse_speech(speech, row.startswith(VERSE_MARK))
        else:
            raise FestoonError(f'expected "SPEAKER: text" on one line, got {row[:80]!r}')

    def flush_pause(self) -> None:
        """Keep a pause at the end of the script, as a line without text."""
        if self.pending_pause is not None and self.script.lines:
            self._append_line(Line(NARRATOR, ""))

    def _parse_speech(self, match: re.Match[str], starts_verse_line: bool) -> None:
        name, notes, question_mark, percent, text = match.groups()
        line = Line(self.resolve_speaker(name), text.strip(), starts_verse_line=starts_verse_line)
        line.confidence, line.doubtful = min(1, int(percent or 100) / 100), bool(question_mark)
        for note in filter(None, map(collapse_whitespace, (notes or "").split(","))):
            if note.lower().startswith(LEFT_OUT):
                kind = note[len(LEFT_OUT) :].strip(": ")
                if kind.lower() not in self.restored_kinds:
                    text = ESCAPE.sub("", line.text)
                    omitted = OmittedText(len(self.script.lines), kind, text, line.speaker)
                    self.script.omitted_texts.append(omitted)
                    return
            elif note.lower().startswith("as "):
                line.alias = note[3:]
            elif note.lower() in MANNERS:
                line.manner = note.lower()
            else:
                raise FestoonError(f"manner must be one of {', '.join(MANNERS)}; got {note!r}")
        self._add_line(line)

    def _add_line(self, line: Line) -> None:
        """Split `line` at its pauses. A part with no word, such as a quotation mark, is joined."""
        start, prefix, first_index = 0, "", len(self.script.lines)
        for match in [*PAUSE.finditer(line.text), None]:
            part = prefix + line.text[start : match.start() if match else None]
            prefix, is_first = "", len(self.script.lines) == first_index
            if ALPHANUMERIC.search(part) or (is_first and not match and (part or not start)):
                self._append_line(replace(line, text=ESCAPE.sub("", part.strip())))
                line = replace(line, starts_verse_line=False, heading=False)
            elif is_first:
                prefix = part.strip()
            else:
                self.script.lines[-1].text += part.strip()
            if match:
                self._add_pause(match)
                start = match.end()

    def _add_pause(self, match: re.Match[str]) -> None:
        self.pending_pause = (self.pending_pause or 0) + parse_pause(match)

    def _append_line(self, line: Line) -> None:
        line.starts_paragraph = self.follows_blank_row or line.heading
        line.pause_before, self.pending_pause = self.pending_pause, None
        self.follows_blank_row = False
        self.script.lines.append(line)
