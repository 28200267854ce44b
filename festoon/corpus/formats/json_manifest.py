"""JSON manifests, as lines or one array, optionally gzipped: NeMo's, Hugging Face's, lhotse's."""

import gzip
import json
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from festoon.corpus.columns import SPEAKER_HEADINGS
from festoon.corpus.file_index import FileIndex
from festoon.corpus.formats import lhotse
from festoon.corpus.formats.prompt_list import remove_outranked_sources
from festoon.corpus.listed_recordings import (
    RecordingResolver,
    build_listed_corpus,
    make_segment,
    parse_seconds,
)
from festoon.corpus.manifest import Corpus, CorpusEntry, EntryFailure, Segment
from festoon_core.errors import FestoonError, SourceLocation
from festoon_core.text import MAX_TEXT_BYTES, decode_text, normalize_newlines, read_text
from labels.description import generate_line_ids

SUFFIXES = (".jsonl", ".json", ".ndjson", ".jsonl.gz", ".json.gz", ".manifest")
HEAD_BYTES = 1 << 16

# Each in order of preference.
AUDIO_KEYS = (
    "audio_filepath", "file_name", "audio_path", "audio_file", "wav_path", "wav", "audio", "path",
    "file", "filename", "filepath", "file_path", "audio_filename", "wav_filename", "wav_file",
)  # fmt: skip
TEXT_KEYS = (
    "normalized_text", "text_normalized", "normalized_transcription", "text", "transcription",
    "transcript", "sentence", "txt", "words", "wrd", "prompt",
)  # fmt: skip
ID_KEYS = ("id", "utt_id", "utterance_id", "key")
SPEAKER_KEYS = SPEAKER_HEADINGS[:-1]  # "name" is more often the utterance's

_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')
_TEXT_FIELD, _AUDIO_FIELD, _ID_FIELD = (
    re.compile(rf'(?i)"(?:{"|".join(keys)})"\s*:\s*["{{]([^"]*)')
    for keys in (TEXT_KEYS, (*AUDIO_KEYS, "recording_id"), ID_KEYS)
)

type Record = dict[str, Any]


def find_sources(index: FileIndex) -> list[Path]:
    """In a directory: the shallowest manifests that have both texts and recordings."""
    if not index.is_directory:
        if index.find_by_suffix(".utt"):
            return []
        is_json = index.root.name.lower().endswith(SUFFIXES) or _JSON_START.match(index.root_text)
        return index.files if is_json else []
    paths: list[Path] = []
    for path in (path for path in index.files if path.name.lower().endswith(SUFFIXES)):
        if paths and len(path.parts) > len(paths[0].parts):
            break
        paths += [path] if _is_manifest(path, index) else []
    return remove_outranked_sources(paths, index)


def read_sources(sources: list[Path], index: FileIndex) -> Corpus:
    inputs, items = list(sources), list[CorpusEntry | EntryFailure]()
    for path in sources:
        records = list(_parse_records(_read_manifest(path, index), path))
        recordings = {}
        if any(isinstance(record, dict) and lhotse.is_supervision(record) for _, record in records):
            inputs.append(recordings_path := lhotse.find_recordings_manifest(path))
            parsed = _parse_records(_read_manifest(recordings_path, index), recordings_path)
            recordings = {str(r.get("id")): r for _, r in parsed if isinstance(r, dict)}
        items += _convert_records(records, recordings, RecordingResolver(path, index))
    return build_listed_corpus(items, inputs, index)


def _is_manifest(path: Path, index: FileIndex) -> bool:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            # The keys are ASCII in every supported encoding, once the zero bytes are gone.
            head = file.read(HEAD_BYTES).replace(b"\0", b"").decode("ascii", "ignore")
    except OSError, EOFError, zlib.error:
        return ".jsonl" in path.name.lower()  # the reader reports the error
    has_audio = _AUDIO_FIELD.search(head) or any(map(index.has_recording, _ID_FIELD.findall(head)))
    return bool(has_audio and _TEXT_FIELD.search(head))


def _read_manifest(path: Path, index: FileIndex) -> str:
    if path.suffix.lower() != ".gz":
        return index.root_text if path == index.root else read_text(path)
    try:
        with gzip.open(path) as file:
            data = file.read(MAX_TEXT_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise FestoonError(f"invalid gzip data: {error}", path) from None
    if len(data) > MAX_TEXT_BYTES:
        raise FestoonError(f"expands beyond the limit of {MAX_TEXT_BYTES >> 20} MB", path)
    return normalize_newlines(decode_text(data, path))


def _parse_json(text: str) -> Any:
    """Return the value, or a `FestoonError`."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        message = f"invalid JSON: {getattr(error, 'msg', 'a value is too large or too deep')}"
        return FestoonError(message, SourceLocation(None, getattr(error, "lineno", None)))


def _parse_records(text: str, path: Path) -> Iterator[tuple[SourceLocation, Any]]:
    """Yield each line's value, or those of one array, or of one object that maps ids to them."""
    document = _parse_json(text)
    if isinstance(document, FestoonError):
        if re.match(r"\s*(\[\s*\{|[\[{][ \t]*\n)", text) and document.location:
            raise FestoonError(document.message, SourceLocation(path, document.location.line))
        for number, line in enumerate(text.split("\n"), 1):
            if line.strip():
                yield SourceLocation(path, number), _parse_json(line.rstrip(", \t"))
        return
    if isinstance(document, dict) and all(isinstance(v, dict) for v in document.values()):
        document = [{"id": key, **record} for key, record in document.items()]
    elif isinstance(document, dict) and isinstance(document.get("data"), list):
        document = document["data"]
    for record in document if isinstance(document, list) else [document]:
        yield SourceLocation(path), record


def _convert_records(
    records: list[tuple[SourceLocation, Any]],
    recordings: dict[str, Record],
    resolver: RecordingResolver,
) -> Iterator[CorpusEntry | EntryFailure]:
    line_ids = generate_line_ids(resolver.source.name.partition(".")[0], len(records))
    objects = [record for _, record in records if isinstance(record, dict)]
    segmented = {_get_audio_path(r) for r in objects if r.get("offset") or r.get("start")}
    for (location, record), line_id in zip(records, line_ids, strict=True):
        if not isinstance(record, dict):
            cause = record.message if isinstance(record, FestoonError) else "expected a JSON object"
            yield EntryFailure("", location, cause)
        elif "supervisions" in record or lhotse.is_supervision(record):
            yield from lhotse.convert_record(record, recordings, location, resolver)
        else:
            record = {key.lower(): value for key, value in record.items()}
            listed, speaker = _get_audio_path(record), _get_string(record, SPEAKER_KEYS)
            entry_id = _get_string(record, ID_KEYS) or ("" if listed else line_id)
            entry = CorpusEntry(entry_id, _get_string(record, TEXT_KEYS), location, speaker=speaker)
            try:
                if record.keys().isdisjoint(TEXT_KEYS):
                    raise FestoonError('the record has no "text"')
                segment = _parse_segment(record, listed in segmented)
                recording = resolver.resolve_path(listed) if listed else None
                yield entry._replace(recording=recording, segment=segment if listed else None)
            except FestoonError as error:
                yield entry._replace(id=entry_id or Path(listed).stem).make_failure(error.message)


def _get_string(record: Record, keys: tuple[str, ...]) -> str:
    """Return the first non-empty value. Unpaired surrogates, which JSON allows, are replaced."""
    values = (str(record[key]).strip() for key in keys if type(record.get(key)) in (str, int))
    return next(filter(None, values), "").encode(errors="replace").decode()


def _get_audio_path(record: Record) -> str:
    audio = record.get("audio")
    return _get_string(audio if isinstance(audio, dict) else record, AUDIO_KEYS)


def _parse_segment(record: Record, is_segmented: bool) -> Segment | None:
    """A duration without an offset only describes the file, unless `is_segmented`."""
    keys = ("offset", "start", "start_time", "end", "end_time", "duration")
    times = {key: record[key] for key in keys if record.get(key) is not None}
    if not is_segmented and times.keys() <= {"duration"}:
        return None
    seconds = {key: parse_seconds(key, value) for key, value in times.items()}
    start = next((seconds[key] for key in keys[:3] if key in seconds), 0.0)
    end = seconds.get("end", seconds.get("end_time"))
    if end is None and seconds.get("duration"):
        end = round(start + seconds["duration"], 7)
    return make_segment(start, end)
