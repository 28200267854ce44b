"""Prompt tables whose rows are time ranges of long recordings."""

import math
import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from festoon.corpus.columns import (
    ID_HEADINGS,
    SPEAKER_HEADINGS,
    TEXT_HEADINGS,
    is_majority,
    names_file,
)
from festoon.corpus.file_index import (
    RECORDING_SUFFIXES,
    FileIndex,
    is_recording,
    read_declared_duration,
    read_head,
)
from festoon.corpus.listed_recordings import RecordingResolver, make_segment, parse_seconds
from festoon.corpus.manifest import CorpusEntry, EntryFailure, Segment
from festoon.corpus.prompts import PromptLine
from festoon_core.errors import FestoonError, SourceLocation
from frontend.utterance import Seconds

_START = "start|begin|onset|offset|from|tmin|xmin"
_TIME = r"(?:(?:segment|seg|time)_?)?(?:{})(?:_?time)?[\W_]*(?:s|secs?|seconds|ms)?\W*"
_TIME_ROLES = ("start", "end", "duration")
_ROLE_PATTERNS = {
    "start": _TIME.format(_START),
    "end": _TIME.format("end|stop|finish|to|tmax|xmax"),
    "duration": _TIME.format("duration|dur|length"),
    "offset": _TIME.format("offset"),  # the end, if the start is "onset"
    "id": r"(?:(?:utt|utterance|seg|segment|clip)_?)?id|key",
    "file": r"(?:audio|wav|recording|source|media|file|path)_?(?:file)?_?(?:name|path|id)?",
}
_HEADER = re.compile(rf"(?im)^(?=.*\b{_TIME.format(_START)}).*\b(?:{'|'.join(TEXT_HEADINGS)})\b")
_CLOCK_TIME = re.compile(r"(?:(\d{1,4}):)??(?:(\d{1,4}):)?(\d{1,12}(?:[.,]\d+)?)")
MIN_MS_RATIO = 10
"""Integer times that exceed the recording's duration by this factor are milliseconds."""


def has_range_header(path: Path) -> bool:
    return bool(_HEADER.search(read_head(path)))


def convert_time_ranges(
    prompts: list[PromptLine], path: Path, index: FileIndex
) -> list[CorpusEntry | EntryFailure]:
    """Return an item for each of `prompts`, or none unless they are time ranges of recordings."""
    rows = [prompt for prompt in prompts if prompt.cells]
    if not (roles := _assign_roles(rows, index) if rows else {}):
        return []
    resolve_path = cache(RecordingResolver(path, index).resolve_path)
    default_name = "" if "file" in roles else _find_default_recording(path, index)
    names = [row.cells[roles["file"]] if "file" in roles else default_name for row in rows]
    if not any(names):
        return []
    try:
        duration = read_declared_duration(resolve_path(names[-1]))
        last_times = [_parse_time(rows[-1], role, roles) for role in _TIME_ROLES if role in roles]
    except FestoonError:  # reported below, with its line
        duration, last_times = math.nan, [0]
    if len(set(names)) == len(names) > 1 and not last_times[0] < duration:
        return []  # each row has a clip, and the times refer to its source
    is_whisper = "file" not in roles and all(row.cells[roles["start"]].isdigit() for row in rows)
    units_per_second = 1000 if is_whisper and max(last_times) > MIN_MS_RATIO * duration else 1
    items: list[CorpusEntry | EntryFailure] = [
        EntryFailure("", SourceLocation(path, p.line), p.error) for p in prompts if not p.cells
    ]
    for number, entry in enumerate(_make_entries(rows, roles, path)):
        row, name = rows[number], names[number]
        next_row = rows[number + 1] if names[number + 1 : number + 2] == [name] else None
        try:
            if row.error or not name:
                raise FestoonError(row.error or "the row names no recording")
            segment = _parse_segment(row, next_row, roles, units_per_second)
            items.append(entry._replace(recording=resolve_path(name), segment=segment))
        except FestoonError as error:
            items.append(entry.make_failure(error.message))
    return items


def _make_entries(
    rows: list[PromptLine], roles: dict[str, int], path: Path
) -> Iterator[CorpusEntry]:
    """Omit ids that recur, and a speaker that was inferred from one of the `roles` columns."""
    has_ids = "id" in roles and len({row.cells[roles["id"]] for row in rows}) == len(rows)
    has_speaker_heading = not {*SPEAKER_HEADINGS[:-1]}.isdisjoint(rows[0].headings)
    for row in rows:
        is_speaker = has_speaker_heading or all(row.cells[i] != row.speaker for i in roles.values())
        entry_id, location = (
            row.cells[roles["id"]] if has_ids else "",
            SourceLocation(path, row.line),
        )
        yield CorpusEntry(entry_id, row.text, location, speaker=row.speaker if is_speaker else "")


def _assign_roles(rows: list[PromptLine], index: FileIndex) -> dict[str, int]:
    """Return the column index of each role in `_ROLE_PATTERNS`; none without a start."""
    if not (headings := rows[0].headings):  # FILE, START, END, TEXT, in which a FILE recurs
        is_range_table = (
            len(rows[0].cells) > 3
            and is_majority(_is_range_row, [row.cells for row in rows])
            and len({row.cells[0] for row in rows}) < len({row.cells[:2] for row in rows})
            and names_file(rows[0].cells[0], index.by_stem)
        )
        return {"file": 0, "start": 1, "end": 2} if is_range_table else {}
    roles: dict[str, int] = {}
    for column, heading in enumerate(headings):
        matches = (r for r, pattern in _ROLE_PATTERNS.items() if re.fullmatch(pattern, heading))
        if role := next((role for role in matches if role not in roles), None):
            roles[role] = column
    if "start" not in roles or not any(_CLOCK_TIME.match(r.cells[roles["start"]]) for r in rows):
        return {}
    if (offset_column := roles.pop("offset", None)) is not None:
        roles.setdefault("end", offset_column)
    others = (i for i in range(len(headings)) if i not in map(roles.get, _TIME_ROLES))
    for column in sorted(
        others, key=lambda i: (i != roles.get("file"), headings[i] not in ID_HEADINGS)
    ):
        cells = [row.cells[column] for row in rows]
        if is_majority(lambda cell: names_file(cell, index.by_stem), cells):
            return {role: i for role, i in roles.items() if i != column} | {"file": column}
    return roles


def _is_range_row(cells: tuple[str, ...]) -> bool:
    has_times = all(map(_CLOCK_TIME.fullmatch, cells[1:3]))
    return has_times and _parse_clock_time("start", cells[1]) < _parse_clock_time("end", cells[2])


def _find_default_recording(table: Path, index: FileIndex) -> str:
    """Return the recording that is named after `table`, or else the only one, or else ""."""
    files = (
        index.files if index.is_directory else [table.with_suffix(s) for s in RECORDING_SUFFIXES]
    )
    recordings = [*filter(is_recording, index.by_stem.get(table.stem, []))]
    recordings = recordings or [path for path in files if is_recording(path) and path.is_file()]
    recordings = [path for path in recordings if path.parent == table.parent] or recordings
    return (
        os.path.relpath(recordings[0], table.parent)
        if len({p.with_suffix("") for p in recordings}) == 1
        else ""
    )


def _parse_segment(
    row: PromptLine, next_row: PromptLine | None, roles: dict[str, int], units_per_second: int
) -> Segment:
    """Without an end or a duration, `row` ends at the start of `next_row`."""
    start = _parse_time(row, "start", roles)
    if "end" in roles:
        end: Seconds | None = _parse_time(row, "end", roles)
    elif "duration" in roles:
        end = start + _parse_time(row, "duration", roles)
    else:
        end = _parse_time(next_row, "start", roles) if next_row else None
    return make_segment(start / units_per_second, end and round(end / units_per_second, 7))


def _parse_time(row: PromptLine, role: str, roles: dict[str, int]) -> Seconds:
    is_milliseconds = row.headings and re.search(r"ms\W*$", row.headings[roles[role]])
    return _parse_clock_time(role, row.cells[roles[role]]) / (1000 if is_milliseconds else 1)


def _parse_clock_time(name: str, value: str) -> Seconds:
    """Parse seconds, M:SS or H:MM:SS, with a decimal point or comma."""
    if not (match := _CLOCK_TIME.fullmatch(value)):
        return parse_seconds(name, value)
    hours, minutes, seconds = match.groups("0")
    return round(3600 * int(hours) + 60 * int(minutes) + float(seconds.replace(",", ".")), 7)
