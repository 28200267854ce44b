"""A Kaldi data directory: text and wav.scp, and optionally utt2spk or spk2utt, and segments."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from festoon.corpus.audio_commands import parse_audio_command
from festoon.corpus.file_index import FileIndex
from festoon.corpus.formats.prompt_list import remove_outranked_sources
from festoon.corpus.listed_recordings import (
    RecordingResolver,
    build_listed_corpus,
    make_segment,
    parse_seconds,
)
from festoon.corpus.manifest import Corpus, CorpusEntry, EntryFailure, Segment
from festoon_core.errors import FestoonError, SourceLocation
from festoon_core.text import read_text

TABLE_NAMES = ("text", "wav.scp", "segments", "utt2spk", "spk2utt")


class _TableRow(NamedTuple):
    key: str
    value: str
    location: SourceLocation


def find_sources(index: FileIndex) -> list[Path]:
    paths = index.find_by_name("wav.scp")
    return remove_outranked_sources([p for p in paths if p.with_name("text").is_file()], index)


def read_sources(sources: list[Path], index: FileIndex) -> Corpus:
    directories = [path.parent for path in sources]
    items = (item for directory in directories for item in _read_directory(directory, index))
    tables = [directory / name for directory in directories for name in TABLE_NAMES]
    return build_listed_corpus(items, list(filter(Path.is_file, tables)), index)


def _read_rows(path: Path) -> Iterator[_TableRow]:
    for number, line in enumerate(read_text(path).split("\n") if path.is_file() else [], 1):
        if cells := line.split(maxsplit=1):
            yield _TableRow(cells[0], "".join(cells[1:]).strip(), SourceLocation(path, number))


def _read_table(path: Path) -> dict[str, _TableRow]:
    table: dict[str, _TableRow] = {}
    for row in _read_rows(path):
        if (first := table.setdefault(row.key, row)).value != row.value:
            message = f"{row.key[:80]} is repeated; its first use is at line {first.location.line}"
            raise FestoonError(message, row.location)
    return table


def _read_speakers(directory: Path) -> dict[str, str]:
    speakers = {key: row.value for key, row in _read_table(directory / "utt2spk").items()} or {
        key: row.key for row in _read_rows(directory / "spk2utt") for key in row.value.split()
    }
    # By Kaldi's convention, an utterance of an unknown speaker is its own speaker.
    return {key: speaker for key, speaker in speakers.items() if key != speaker}


def _read_directory(directory: Path, index: FileIndex) -> Iterator[CorpusEntry | EntryFailure]:
    recordings, segments = _read_table(directory / "wav.scp"), _read_table(directory / "segments")
    speakers, resolver = _read_speakers(directory), RecordingResolver(directory / "wav.scp", index)
    texts = list(_read_rows(directory / "text"))
    for key, text, location in texts:
        entry, recording_id = CorpusEntry(key, text, location, speaker=speakers.get(key, "")), key
        try:
            segment = Segment()
            if segments:
                _, value, location = _get_row(segments, key, "segments")
                recording_id, segment = _parse_segment(value)
            _, value, location = _get_row(recordings, recording_id, "wav.scp")
            listed, channel = _parse_recording(value)
            segment = segment if channel is None else segment._replace(channel=channel)
            yield entry._replace(recording=resolver.resolve_path(listed), segment=segment)
        except FestoonError as error:
            yield entry.make_failure(error.message)._replace(location=location)
    keys = {row.key for row in texts}
    for key, _, location in (segments or recordings).values():
        if key not in keys:
            yield EntryFailure(
                key, location, "it has no line in text", speaker=speakers.get(key, "")
            )


def _get_row(table: dict[str, _TableRow], key: str, name: str) -> _TableRow:
    if key not in table:
        raise FestoonError(f"{name} has no line for {key[:80]}")
    return table[key]


def _parse_segment(value: str) -> tuple[str, Segment]:
    """Parse "RECORDING START END [CHANNEL]". An END of -1 is the end of the recording."""
    if not (match := re.fullmatch(r"(\S+)\s+(\S+)\s+(\S+)(?:\s+(\d{1,2}))?", value)):
        raise FestoonError("expected an utterance's id, a recording's id, a start and an end")
    end = None if re.fullmatch(r"-1(\.0*)?", match[3]) else parse_seconds("the end", match[3])
    channel = int(match[4]) if match[4] else None
    return match[1], make_segment(parse_seconds("the start", match[2]), end, channel)


def _parse_recording(value: str) -> tuple[str, int | None]:
    if value.endswith("|"):
        return parse_audio_command(value)
    if not value or re.search(r"\.ark:\d+$", value):
        raise FestoonError(f"expected the path of an audio file, got {value[:80]!r}")
    return value.strip('"'), None
