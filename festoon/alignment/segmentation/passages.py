"""From matched words to clips, and to the speech and the text that no clip has."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from festoon.alignment.segmentation.locating import MIN_ANCHOR_PHONES
from festoon.alignment.segmentation.scoring import FRAMES_PER_SECOND
from festoon.alignment.segmentation.text_index import Break, TextIndex
from festoon.alignment.segmentation.tracking import TrackedWords

MIN_SOUND_FRAMES = 5
MIN_INSERTION_FRAMES = 20
"""Sounds that total this many frames between two words are speech that the text lacks."""
MIN_REPORTED_FRAMES = 35  # a shorter sound between two clips is usually a breath
MIN_PAUSE_FRAMES = np.array([np.inf, 25, 8, 8, 0])
"""By `Break`: the pause without which a clip does not start or end there."""
MIN_SENTENCE_PAUSE_FRAMES = 3
MIN_CLIP_PHONES = 10
"""A shorter part of a sentence is no clip. A shorter sentence needs a pause to be one."""
MIN_FRAMES_PER_PHONE = 4
MIN_CLIP_SCORE = -0.25
MAX_CLIP_FRAMES = 20 * FRAMES_PER_SECOND
MAX_PAUSE_FRAMES = 3 * FRAMES_PER_SECOND
BREAK_BONUS_FRAMES = np.array([-1e6, 0, 25, 30, 50])
"""By `Break`: added to the pause, when a clip that is too long is split at its longest one."""
PADDING_FRAMES = 20
MAX_RESIDUE_FRAMES = 14
"""The search can leave this much of a word outside it, such as the release of a final stop."""


class Passage(NamedTuple):
    """The words from `first_word` to before `stop_word`, and their time in seconds."""

    first_word: int
    stop_word: int
    start: float
    end: float


class Passages(NamedTuple):
    clips: list[Passage]
    """In order of time."""
    unread: list[Passage]
    """Text that is in no clip, with the interval in which it was expected."""
    untranscribed: list[Passage]
    """Sound that is in no clip. Each has no words, and follows the text before `first_word`."""


def find_passages(tracked: TrackedWords, index: TextIndex) -> Passages:
    finder = _ClipFinder(tracked, index)
    clips = [finder.make_passage(span) for span in finder.select_spans()]
    duration = len(tracked.is_speech) / FRAMES_PER_SECOND
    padded = [Passage(0, 0, 0, 0), *clips, Passage(index.word_count, 0, duration, duration)]
    untranscribed = []
    for before, after in pairwise(padded):
        first, stop = (round(time * FRAMES_PER_SECOND) for time in (before.end, after.start))
        if bounds := finder.find_sound(first, stop, MIN_REPORTED_FRAMES):
            start, end = (frame / FRAMES_PER_SECOND for frame in bounds)
            untranscribed.append(Passage(before.stop_word, before.stop_word, start, end))
    next_starts = {before: after.start for before, after in pairwise(padded)}
    unread = [
        Passage(before.stop_word, after.first_word, before.end, next_starts[before])
        for before, after in pairwise(sorted(padded))
        if before.stop_word < after.first_word
    ]
    return Passages(clips, unread, untranscribed)


def _find_pause(is_speech: np.ndarray) -> tuple[int, int]:
    """Return the offset and length of the pause in a gap whose frames lead away from a word.

    It is the longest one that follows at most `MAX_RESIDUE_FRAMES` of speech.
    """
    is_speech = is_speech[:MAX_PAUSE_FRAMES]
    starts, stops = np.flatnonzero(np.diff(is_speech, prepend=True, append=True)).reshape(-1, 2).T
    lengths = (stops - starts)[is_speech.cumsum()[starts] <= MAX_RESIDUE_FRAMES]
    if not len(lengths):
        return len(is_speech) // 2 if len(is_speech) <= MAX_RESIDUE_FRAMES else 0, 0
    return int(starts[lengths.argmax()]), int(lengths.max())


class _ClipFinder:
    """A span is a range of indices into the matches, whose words are consecutive."""

    def __init__(self, tracked: TrackedWords, index: TextIndex) -> None:
        self._index, self._matches = index, tracked.matches
        self._is_sound = ndimage.binary_opening(tracked.is_speech, np.ones(MIN_SOUND_FRAMES))
        self._words, self._starts, self._ends = (
            tracked.matches[name].astype(np.int64) for name in ("word", "start", "end")
        )
        self._is_speech = tracked.is_speech
        # Gap `i` precedes match `i`. It is one pause, unless an insertion divides it.
        self._gap_starts = np.append(0, self._ends)
        self._gap_stops = np.append(self._starts, len(self._is_sound))
        lengths = self._gap_stops - self._gap_starts
        self._pauses_after, self._pauses_before = lengths.copy(), lengths.copy()
        self._is_continuous = np.diff(self._words, prepend=-2, append=-2) == 1
        for gap in np.flatnonzero(lengths >= MIN_INSERTION_FRAMES).tolist():
            if self.find_sound(self._gap_starts[gap], self._gap_stops[gap], MIN_INSERTION_FRAMES):
                self._is_continuous[gap] = False
                self._pauses_after[gap] = _find_pause(self._get_gap(gap))[1]
                self._pauses_before[gap] = _find_pause(self._get_gap(gap)[::-1])[1]

    def _get_gap(self, gap: int) -> np.ndarray:
        return self._is_speech[self._gap_starts[gap] : self._gap_stops[gap]]

    def find_sound(self, first: int, stop: int, min_frames: int) -> tuple[int, int] | None:
        """Return the first and stop frame of the sounds in a range, if they last `min_frames`."""
        frames = first + np.flatnonzero(self._is_sound[first:stop])
        return (int(frames[0]), int(frames[-1]) + 1) if len(frames) >= min_frames else None

    def select_spans(self) -> list[range]:
        """Return the clips. Among takes of the same words, the last complete one wins."""
        takes = []
        for run in self._list_reliable_runs():
            for span in self._split_sentences(run):
                is_certain = span != run or self._count_phones(span) >= MIN_ANCHOR_PHONES
                takes.append((self._is_complete(span), is_certain, span.start, span))
        is_used, spans = np.zeros(self._index.word_count, bool), list[range]()
        for *_, take in sorted(takes, reverse=True):
            free = take.start + np.flatnonzero(~is_used[self._words[take.start : take.stop]])
            for part in np.split(free, np.flatnonzero(np.diff(free) > 1) + 1) if len(free) else ():
                span = self._trim_span(range(part[0], part[-1] + 1))
                if span and self._is_plausible(span):
                    is_used[self._words[span.start : span.stop]] = True
                    spans += self._limit_length(span)
        return sorted(spans, key=lambda span: span.start)

    def make_passage(self, span: range) -> Passage:
        """Extend `span` at each end to the middle of the adjacent pause, or by the padding."""
        offset, length = _find_pause(self._get_gap(span.start)[::-1])
        start = self._starts[span.start] - offset - min(length // 2, PADDING_FRAMES)
        offset, length = _find_pause(self._get_gap(span.stop))
        end = self._ends[span[-1]] + offset + min((length + 1) // 2, PADDING_FRAMES)
        times = int(start) / FRAMES_PER_SECOND, int(end) / FRAMES_PER_SECOND
        return Passage(*self._get_word_range(span), *times)

    def _get_word_range(self, span: range) -> tuple[int, int]:
        return int(self._words[span.start]), int(self._words[span[-1]]) + 1

    def _count_phones(self, span: range) -> int:
        return self._index.count_phones(*self._get_word_range(span))

    def _is_complete(self, span: range) -> bool:
        return bool(self._index.breaks[list(self._get_word_range(span))].min() >= Break.LINE)

    def _list_reliable_runs(self) -> Iterator[range]:
        """Yield the anchors, and the shorter runs that are in order between two of them."""
        runs = [range(*bounds) for bounds in pairwise(np.flatnonzero(~self._is_continuous))]
        anchors = [run for run in runs if self._count_phones(run) >= MIN_ANCHOR_PHONES]
        bounds = [(0, 0), *map(self._get_word_range, anchors), (self._index.word_count, 0)]
        rank = 0
        for run in runs:
            (first, stop), low, high = (
                self._get_word_range(run),
                bounds[rank][1],
                bounds[rank + 1][0],
            )
            is_likely = first == low or stop == high or self._count_phones(run) >= MIN_CLIP_PHONES
            if run in anchors[rank : rank + 1]:
                rank += 1
                yield run
            elif anchors and is_likely and low <= first and stop <= high:
                yield run

    def _split_sentences(self, run: range) -> Iterator[range]:
        breaks = self._index.breaks[self._words[run.start : run.stop]]
        gaps = [*(run.start + 1 + np.flatnonzero(breaks[1:] >= Break.LINE)).tolist(), run.stop]
        start = run.start
        for gap, next_gap in pairwise(gaps):
            sizes = map(self._count_phones, (range(start, gap), range(gap, next_gap)))
            is_separate = self._pauses_before[gap] >= MIN_SENTENCE_PAUSE_FRAMES
            if self._can_start(gap) and (is_separate or min(sizes) >= MIN_CLIP_PHONES):
                yield range(start, gap)
                start = gap
        yield range(start, run.stop)

    def _can_start(self, match: int) -> bool:
        strength = self._index.breaks[self._words[match]]
        return bool(
            self._pauses_before[match] >= MIN_PAUSE_FRAMES[strength]
            or (strength == Break.LINE and not self._is_continuous[match])
        )

    def _can_end(self, match: int) -> bool:
        strength = self._index.breaks[self._words[match] + 1]
        return bool(
            self._pauses_after[match + 1] >= MIN_PAUSE_FRAMES[strength]
            or (strength == Break.LINE and not self._is_continuous[match + 1])
        )

    def _trim_span(self, span: range) -> range:
        first = next(filter(self._can_start, span), span.stop)
        return range(first, next(filter(self._can_end, reversed(span)), -1) + 1)

    def _is_plausible(self, span: range) -> bool:
        """A short sentence that was not read is cheaper to squeeze into a pause than to skip."""
        matches, phone_count = self._matches[span.start : span.stop], self._count_phones(span)
        frame_count = (matches["end"] - matches["start"]).sum()
        return bool(
            (phone_count >= MIN_CLIP_PHONES or self._is_complete(span))
            and frame_count >= MIN_FRAMES_PER_PHONE * phone_count
            and matches["score"].sum() >= MIN_CLIP_SCORE * frame_count
        )

    def _limit_length(self, span: range) -> Iterator[range]:
        """Split `span` at its best pauses until no part is too long, or has too long a pause."""
        pending = [span]
        while pending:
            span = pending.pop()
            gaps = np.arange(span.start + 1, span.stop)
            start, end, pauses = (
                self._starts[span.start],
                self._ends[span[-1]],
                self._pauses_before[gaps],
            )
            if len(gaps) and (end - start > MAX_CLIP_FRAMES or pauses.max() > MAX_PAUSE_FRAMES):
                balance = np.minimum(self._starts[gaps] - start, end - self._starts[gaps])
                merits = pauses + BREAK_BONUS_FRAMES[self._index.breaks[self._words[gaps]]] + 1
                merits *= np.sqrt(np.minimum(balance / MAX_CLIP_FRAMES, 0.5))
                if merits.max() > 0:
                    gap = int(gaps[merits.argmax()])
                    pending += range(span.start, gap), range(gap, span.stop)
                    continue
            yield span
