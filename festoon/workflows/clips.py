"""From long recordings to a corpus of clips, for `make-labels`, `train` and `export`."""

import hashlib
import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from festoon.corpus.label_directory import format_clip_name
from festoon.corpus.manifest import Corpus, CorpusEntry, EntryFailure, build_corpus
from festoon.corpus.non_speech import blank_non_speech
from festoon.corpus.running_text import RunningText, format_unread_text
from festoon.workflows.documents import read_document, split_document
from festoon_core.cache import DiskCache
from festoon_core.errors import FestoonError
from festoon_core.fingerprint import compute_fingerprint
from festoon_core.parallel import map_jobs, track_progress
from festoon_core.staging import StagingArea
from frontend.pipeline import FrontEnd
from frontend.text.document import is_markup

if TYPE_CHECKING:
    from festoon.alignment.segmentation.cutting import CuttingItem, CuttingResult

MIN_CUT_SECONDS = 30
"""A shorter recording is one utterance, whatever its text."""
MIN_LONG_CHARACTERS = 200
MIN_LONG_BYTES = 1 << 20
"""A recording is opened to measure its length only if its text or its file is this large."""


def cut_recordings(
    corpus: Corpus,
    front_end: FrontEnd,
    destination: StagingArea | DiskCache,
    *,
    speaker: str | None = None,
    jobs: int | None = None,
) -> Corpus:
    """Replace each long recording of `corpus`, and each segment of a recording, with clips.

    Args:
        corpus: The result of `read_corpus`.
        front_end: Pronounces the transcripts.
        destination: Receives the clips, as `wav/ID.wav` or as cache files. The caller evicts.
        speaker: If entries name this speaker, the others are dropped before any cutting.
        jobs: The number of worker processes, each of which cuts a recording.

    Returns:
        A corpus whose `failures` include the unread text and the untranscribed speech.
    """
    if speaker and speaker.casefold() in {entry.speaker.casefold() for entry in corpus.entries}:
        corpus, _ = corpus.select_speaker(speaker)
    if not (selected := [entry for entry in corpus.entries if may_need_cutting(entry)]):
        return corpus
    items, results = _prepare_items(selected)
    groups: dict[object, list[CuttingItem]] = {}
    for item in items:
        recording, segment = item.entry.recording, item.entry.segment
        groups.setdefault((recording, segment and segment.channel), []).append(item)
    cut = _cut_groups(list(groups.values()), front_end, destination, jobs)
    pairs = list(zip((item for group in groups.values() for item in group), cut, strict=True))
    results |= {item.entry.id: result.items for item, result in pairs}
    clips = build_corpus(item for e in corpus.entries for item in results.get(e.id, [e]))
    failures = [*corpus.failures, *clips.failures, *_find_unread_chapters(pairs)]
    return replace(corpus, entries=clips.entries, failures=failures)


def split_running_texts(corpus: Corpus, front_end: FrontEnd) -> Corpus:
    """Replace each long recording's transcript with its sentences, without reading the audio."""
    items: list[CorpusEntry | EntryFailure] = []
    documents = set()
    for entry in corpus.entries:
        if not (entry.document or (may_need_cutting(entry) and _is_long(entry))):
            items.append(entry)
        elif entry.document not in documents:
            documents.add(entry.document or entry.id)
            try:
                text = read_document(entry.document).text if entry.document else entry.text
                items += split_document(entry, blank_non_speech(text), front_end)
            except (FestoonError, OSError) as error:
                items.append(entry.make_failure(str(error)))
    if not documents:
        return corpus
    sentences = build_corpus(items)
    return replace(corpus, entries=sentences.entries, failures=corpus.failures + sentences.failures)


def may_need_cutting(entry: CorpusEntry) -> bool:
    if entry.recording is None or entry.conflict:
        return False
    return bool(entry.segment or entry.document) or _measure_seconds(entry) > MIN_CUT_SECONDS


def _measure_seconds(entry: CorpusEntry) -> float:
    """Return the length, capped above the aligner's limit; 0 if it cannot matter or is unknown."""
    if entry.alignment or entry.utt or entry.parsed or not entry.recording:
        return 0
    if entry.segment and entry.segment.end is not None:
        return entry.segment.end - entry.segment.start
    try:
        if (
            len(entry.text) < MIN_LONG_CHARACTERS
            and entry.recording.stat().st_size < MIN_LONG_BYTES
        ):
            return 0
        from festoon.audio.reading import MAX_SECONDS, measure_duration

        start = entry.segment.start if entry.segment else 0
        return measure_duration(entry.recording, start + MAX_SECONDS + 1) - start
    except FestoonError, OSError:  # the aligner reports it
        return 0


def _is_long(entry: CorpusEntry) -> bool:
    from festoon.audio.reading import MAX_SECONDS

    return _measure_seconds(entry) > MAX_SECONDS


def _prepare_items(
    entries: Sequence[CorpusEntry],
) -> tuple[list[CuttingItem], dict[str, list[CorpusEntry | EntryFailure]]]:
    """Read the transcripts. Return the items, and by id the failures."""
    from festoon.alignment.segmentation.cutting import CuttingItem

    @cache
    def read_transcript(source: Path | str) -> RunningText:
        text, cues = read_document(source) if isinstance(source, Path) else RunningText(source)
        text = blank_non_speech(text)
        if is_markup(text):  # a clip's text is a slice, in which tags would be unbalanced
            text = re.sub(r"<[^<>]*>", lambda tag: " " * len(tag[0]), text)
        return RunningText(text, cues)

    long_ids = {entry.id for entry in entries if entry.document or _is_long(entry)}
    counts = Counter(entry.document for entry in entries if entry.document)
    items, failures = [], dict[str, list[CorpusEntry | EntryFailure]]()
    for entry in entries:
        try:
            is_utterance = entry.segment and entry.id not in long_ids
            transcript = None if is_utterance else read_transcript(entry.document or entry.text)
        except (FestoonError, OSError) as error:
            failures[entry.id] = [entry.make_failure(str(error))._replace(location=None)]
        else:
            is_shared = entry.document is not None and counts[entry.document] > 1
            items.append(CuttingItem(entry, transcript, is_shared, may_stay_whole=not long_ids))
    return items, failures


def _cut_groups(
    groups: list[list[CuttingItem]],
    front_end: FrontEnd,
    destination: StagingArea | DiskCache,
    jobs: int | None,
) -> Iterator[CuttingResult]:
    from festoon.alignment.segmentation.cutting import Cutter

    directory, thread_count = destination.directory, jobs if len(groups) == 1 else 1
    directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    if isinstance(destination, DiskCache):
        store = partial(cache_clip, destination)
        cut = partial(Cutter(front_end, store, directory, thread_count).cut_with_cache, destination)
    else:
        cut = partial(
            Cutter(
                front_end, partial(_stage_clip, directory), directory, thread_count
            ).cut_recording
        )
    mapped = map_jobs(cut, groups, jobs if len(groups) > 1 else 1)
    for results in track_progress(mapped, "Cutting", len(groups)):
        for item in (item for result in results for item in result.items):
            if (
                isinstance(destination, StagingArea)
                and isinstance(item, CorpusEntry)
                and item.origin
            ):
                name = format_clip_name(item.id)
                destination.checksums[name] = zlib.crc32((directory / name).read_bytes())
        yield from results


def _stage_clip(directory: Path, clip_id: str, content: bytes) -> Path:
    (path := directory / format_clip_name(clip_id)).parent.mkdir(exist_ok=True)
    path.write_bytes(content)
    return path


def cache_clip(disk_cache: DiskCache, clip_id: str, content: bytes) -> Path:
    """Return the path of a WAV file with `content`. The caller evicts."""
    clip_cache = _ClipCache(disk_cache.directory)
    key = compute_fingerprint("clip", hashlib.sha256(content).hexdigest())
    return clip_cache.ensure_file(key, ".wav", lambda path: path.write_bytes(content))


class _ClipCache(DiskCache):
    def evict_entries(self) -> None:
        """Leave eviction to the end of the job: a scan after each clip takes quadratic time."""


def _find_unread_chapters(
    pairs: list[tuple[CuttingItem, CuttingResult]],
) -> Iterator[EntryFailure]:
    """Yield the parts of each shared transcript that lie outside all of its recordings."""
    ranges: dict[tuple[Path, str], list[tuple[int, int]]] = {}
    for (entry, transcript, is_shared, _), result in pairs:
        if is_shared and entry.document and transcript and result.text_range:
            ranges.setdefault((entry.document, transcript.text), []).append(result.text_range)
    for (path, text), covered in ranges.items():
        offset = 0
        for number, (start, end) in enumerate([*sorted(covered), (len(text), 0)], 1):
            if re.search(r"[^\W_]", passage := text[offset:start]):
                cause = f"{path}: {format_unread_text(passage)}"
                yield EntryFailure(f"{path.stem}_unread{number}", None, cause)
            offset = max(offset, end)
