"""Cutting one recording into clips. This runs in worker processes."""

import os
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from importlib.metadata import version
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from festoon.alignment.model import AlignmentModel
from festoon.alignment.segmentation.passages import Passage, Passages, find_passages
from festoon.alignment.segmentation.scoring import FRAMES_PER_SECOND
from festoon.alignment.segmentation.text_index import Break, TextIndex
from festoon.alignment.segmentation.tracking import TimeHints, track_words
from festoon.audio.reading import MAX_MISSING_SECONDS, MAX_SECONDS, MIN_SECONDS, RecordingError
from festoon.audio.spool import AudioSpool, open_spool
from festoon.corpus.manifest import ClipOrigin, CorpusEntry, EntryFailure, Segment
from festoon.corpus.running_text import RunningText, format_unread_text
from festoon_core.cache import DiskCache
from festoon_core.errors import FestoonError
from festoon_core.fingerprint import compute_file_digest, compute_fingerprint
from frontend.pipeline import FrontEnd

MAX_LISTED_SENTENCES = 20
"""A longer passage of unread text is reported as one."""
MIN_MISMATCH_SECONDS = 1.0
"""Less untranscribed sound than this does not prevent a recording from staying whole."""
CACHE_VERSION = 2

type ClipWriter = Callable[[str, bytes], Path]
"""Stores the WAV file of an id, and returns its path."""


class CuttingItem(NamedTuple):
    entry: CorpusEntry
    transcript: RunningText | None
    """None if `entry.segment` is one utterance."""
    is_shared: bool = False
    """Whether other recordings hold the rest of `transcript`."""
    may_stay_whole: bool = False
    """Whether to keep the recording as one utterance if it agrees with its text."""


class CuttingResult(NamedTuple):
    items: list[CorpusEntry | EntryFailure]
    text_range: tuple[int, int] | None = None
    """The character offsets of the transcript's first and last clip."""


class Cutter(NamedTuple):
    front_end: FrontEnd
    write_clip: ClipWriter
    spool_directory: Path
    thread_count: int | None

    def cut_recording(self, items: Sequence[CuttingItem]) -> list[CuttingResult]:
        """Return a result for each of `items`, which share a recording and a channel."""
        entry = items[0].entry
        assert entry.recording is not None
        channel = entry.segment and entry.segment.channel
        try:
            with (
                threadpool_limits(1),
                open_spool(entry.recording, self.spool_directory, channel) as spool,
            ):
                return [self._cut_item(item, spool) for item in items]
        except RecordingError as error:
            return [CuttingResult([item.entry.make_failure(str(error))]) for item in items]

    def cut_with_cache(self, cache: DiskCache, items: Sequence[CuttingItem]) -> list[CuttingResult]:
        """Return `cut_recording(items)`, from `cache` if that still has the clips."""
        if not ((recording := items[0].entry.recording) and recording.is_file()):
            return self.cut_recording(items)
        versions = CACHE_VERSION, version("festoon"), self.front_end.compute_fingerprint()
        key = compute_fingerprint("cutting", *versions, compute_file_digest(recording), repr(items))
        if stored := cache.load_value(key):
            with suppress(OSError):
                return [_restore_result(i.entry, *v) for i, v in zip(items, stored, strict=True)]
        results = self.cut_recording(items)
        cache.store_value(
            key, [(list(map(_serialize_item, r.items)), r.text_range) for r in results]
        )
        return results

    def _cut_item(self, item: CuttingItem, spool: AudioSpool) -> CuttingResult:
        entry, transcript = item.entry, item.transcript
        start, end, _ = entry.segment or Segment()
        end = spool.duration if end is None else end
        assert entry.recording is not None
        origin = ClipOrigin(entry.recording, max(start, 0), min(end, spool.duration))
        entry = entry._replace(origin=origin, segment=None, document=None)
        if origin.end - origin.start < MIN_SECONDS or end - origin.end > 10 * MAX_MISSING_SECONDS:
            cause = (
                f"the segment from {start} to {end} s is empty or ends after {spool.duration:.2f} s"
            )
            return CuttingResult([entry.make_failure(f"{entry.recording}: cut off: {cause}")])
        if transcript is None:
            return CuttingResult([self._write_entry(entry, spool)])
        try:
            index, model = _build_index(transcript.text, self.front_end)
        except FestoonError as error:
            return CuttingResult([entry.make_failure(str(error))])
        excerpt = spool.select_seconds(origin.start, origin.end)
        tracked = track_words(
            excerpt, index, model, _convert_cues(transcript, index), self.thread_count
        )
        clips, unread, untranscribed = passages = find_passages(tracked, index)
        has_mismatch = unread or any(p.end - p.start > MIN_MISMATCH_SECONDS for p in untranscribed)
        if item.may_stay_whole and not (clips and has_mismatch):
            return CuttingResult([item.entry])
        return self._build_result(item._replace(entry=entry), passages, index, spool)

    def _write_entry(self, entry: CorpusEntry, spool: AudioSpool) -> CorpusEntry | EntryFailure:
        assert entry.origin is not None
        _, start, end = entry.origin
        if end - start > MAX_SECONDS:
            return entry.make_failure(f"{entry.origin}: too long: exceeds {MAX_SECONDS} s")
        return entry._replace(recording=self.write_clip(entry.id, spool.encode_clip(start, end)))

    def _build_result(
        self, item: CuttingItem, passages: Passages, index: TextIndex, spool: AudioSpool
    ) -> CuttingResult:
        entry, clips = item.entry, passages.clips
        if not clips:
            cause = f"{entry.origin}: wrong transcript: no sentence of the text is in the recording"
            return CuttingResult([entry.make_failure(cause)])
        first, stop = min(c.first_word for c in clips), max(c.stop_word for c in clips)
        unread = [p for p in passages.unread if not item.is_shared or first < p.first_word < stop]
        namer = _PassageNamer(item, index, [*clips, *(unread := _split_sentences(unread, index))])
        items = [self._write_entry(namer.make_entry(clip), spool) for clip in clips]
        failures = [
            *map(namer.describe_unread, unread),
            *namer.describe_untranscribed(passages.untranscribed),
        ]
        failures.sort(key=lambda failure: failure.origin or ())
        return CuttingResult(
            [*items, *failures], (int(index.offsets[first]), int(index.offsets[stop]))
        )


def _serialize_item(item: CorpusEntry | EntryFailure) -> tuple[object, ...]:
    times = item.origin and item.origin[1:]
    if isinstance(item, EntryFailure):
        return item.id, item.speaker, times, item.cause, None
    return item.id, item.speaker, times, item.text, str(item.recording)


def _restore_result(entry: CorpusEntry, rows: list[Any], text_range: Any) -> CuttingResult:
    """Raise `OSError` if a clip was evicted."""
    assert entry.recording is not None
    items: list[CorpusEntry | EntryFailure] = []
    for item_id, speaker, times, text, clip in rows:
        origin = times and ClipOrigin(entry.recording, *times)
        item = entry._replace(
            id=item_id, speaker=speaker, origin=origin, segment=None, document=None
        )
        if clip and origin:
            os.utime(clip)  # defers its eviction
        items.append(
            item._replace(text=text, recording=Path(clip)) if clip else item.make_failure(text)
        )
    return CuttingResult(items, text_range and tuple(text_range))


class _PassageNamer:
    """Makes entries whose ids number the sentences of the text, and then the parts of each."""

    def __init__(self, item: CuttingItem, index: TextIndex, passages: list[Passage]) -> None:
        assert item.transcript is not None
        self._entry, self._cues, self._index = item.entry, item.transcript.cues, index
        self._ids: dict[int, str] = {}
        numbers = index.sentence_numbers
        width = max(4, len(str(numbers[-2])))
        for number, group in groupby(sorted(p.first_word for p in passages), numbers.__getitem__):
            words = list(group)
            for part, word in enumerate(words, 1):
                self._ids[word] = f"{item.entry.id}_{number:0{width}}" + f"_{part}" * (
                    len(words) > 1
                )

    def make_entry(self, passage: Passage) -> CorpusEntry:
        entry, (first, stop, start, end) = self._entry, passage
        assert entry.origin is not None
        recording, origin, _ = entry.origin
        rank = bisect_right(self._cues, self._index.offsets[first], key=lambda cue: cue.offset)
        return entry._replace(
            id=self._ids.get(first, ""),
            text=self._index.extract_text(first, stop),
            speaker=(rank and self._cues[rank - 1].speaker) or entry.speaker,
            origin=ClipOrigin(recording, origin + start, origin + end),
        )

    def describe_unread(self, passage: Passage) -> EntryFailure:
        entry = self.make_entry(passage)
        return entry.make_failure(f"{entry.origin}: {format_unread_text(entry.text)}")

    def describe_untranscribed(self, passages: list[Passage]) -> Iterator[EntryFailure]:
        for number, passage in enumerate(passages, 1):
            entry = self.make_entry(passage)._replace(id=f"{self._entry.id}_gap{number}")
            yield entry.make_failure(
                f"{entry.origin}: untranscribed: the text lacks this speech or sound"
            )


def _split_sentences(passages: list[Passage], index: TextIndex) -> list[Passage]:
    parts = []
    for passage in passages:
        first, stop = passage[:2]
        inner = (first + 1 + np.flatnonzero(index.breaks[first + 1 : stop] >= Break.LINE)).tolist()
        bounds = [first, *(inner if len(inner) < MAX_LISTED_SENTENCES else []), stop]
        parts += [passage._replace(first_word=a, stop_word=b) for a, b in pairwise(bounds)]
    return parts


def _convert_cues(transcript: RunningText, index: TextIndex) -> TimeHints | None:
    if not (cues := transcript.cues):
        return None
    frames = np.array([round(cue.start * FRAMES_PER_SECOND) for cue in cues])
    return TimeHints(frames, np.searchsorted(index.offsets, [cue.offset for cue in cues]))


_indices: dict[tuple[str, str], tuple[TextIndex, AlignmentModel]] = {}


def _build_index(text: str, front_end: FrontEnd) -> tuple[TextIndex, AlignmentModel]:
    """Keep the last index, because the chapters of a book share it."""
    if not (result := _indices.get(key := (text, front_end.compute_fingerprint()))):
        model = AlignmentModel.load(front_end.language.phone_set)
        _indices.clear()
        result = _indices[key] = TextIndex(text, front_end, model), model
    return result
