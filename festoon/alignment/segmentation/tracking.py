"""Following a reader through a text, one window of audio at a time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from festoon.alignment.features import Float32Array
from festoon.alignment.model import AlignmentModel
from festoon.alignment.segmentation.bootstrap import adapt_to_reader
from festoon.alignment.segmentation.locating import (
    list_anchors,
    locate_speech,
    mark_anchors,
    merge_ranges,
)
from festoon.alignment.segmentation.scoring import (
    FRAMES_PER_SECOND,
    count_coarse_frames,
    detect_speech,
    extract_block,
    list_blocks,
    reduce_model,
    score_block,
)
from festoon.alignment.segmentation.search import (
    GARBAGE_NODE,
    WORD_MATCH,
    WordPath,
    match_words,
)
from festoon.alignment.segmentation.text_index import TextIndex
from festoon.alignment.threads import open_thread_pool
from festoon.alignment.viterbi import IndexArray
from festoon.audio.spool import AudioSpool
from labels.states import STATES_PER_PHONE

WINDOW_FRAMES = 24 * FRAMES_PER_SECOND
LOOKAHEAD_FRAMES = 4 * FRAMES_PER_SECOND
"""The end of each window is searched again with the next."""
PREFETCHED_BLOCKS = 8
WORDS_BEHIND = 40
WORDS_AHEAD = 130
DISTANT_BIAS = -0.02
"""Per frame of a word outside that range, so that the nearer of two equal passages wins."""
MAX_EXCURSION_FRAMES = 60 * FRAMES_PER_SECOND
"""That range moves to a distant anchor only after this long without a near one."""
MAX_UNMATCHED_FRAMES = 2 * FRAMES_PER_SECOND
"""With more speech outside anchors, the whole text is searched."""


class TrackedWords(NamedTuple):
    matches: np.ndarray
    """Of `WORD_MATCH`, in order of time."""
    is_speech: NDArray[np.bool_]
    """(frames,)"""


class TimeHints(NamedTuple):
    """Approximate times of some words, as subtitles give them. Both arrays are sorted."""

    frames: IndexArray
    words: IndexArray

    def predict_word(self, frame: int, known_word: int, known_frame: int) -> int:
        """Return the word at `frame`, correcting the hints by their error at `known_word`."""
        offset = np.interp(known_word, self.words, self.frames) - known_frame if known_word else 0
        return int(np.interp(frame + offset, self.frames, self.words))


def track_words(
    spool: AudioSpool,
    index: TextIndex,
    model: AlignmentModel,
    hints: TimeHints | None,
    jobs: int | None = 1,
) -> TrackedWords:
    """Find the words of `index` in `spool`, in linear time. Up to `jobs` threads score ahead."""
    model, warp, mean = adapt_to_reader(spool, index, reduce_model(model))

    def compute_scores(block: int) -> Float32Array:
        return score_block(model, extract_block(spool, block, warp).blend_mean(mean))

    frame_count = count_coarse_frames(spool)
    tracker, is_speech = _Tracker(index, hints), np.zeros(frame_count, bool)
    scores = np.zeros((0, model.weights.shape[1]), np.float32)  # from `tracker.frame` on
    with open_thread_pool(jobs) as pool:
        blocks = pool.map(compute_scores, list_blocks(spool), buffersize=PREFETCHED_BLOCKS)
        while (start := tracker.frame) < frame_count:
            stop = min(start + WINDOW_FRAMES, frame_count)
            while len(scores) < stop - start:
                scores = np.vstack([scores, next(blocks)])
            is_speech[start:stop] = detect_speech(scores[: stop - start])
            tracker.process_window(scores[: stop - start], is_last=stop == frame_count)
            scores = scores[tracker.frame - start :]
    return TrackedWords(np.concatenate(tracker.matches), is_speech)


class _Tracker:
    def __init__(self, index: TextIndex, hints: TimeHints | None) -> None:
        self._index, self._hints = index, hints
        self.frame = 0
        """The start of the next window."""
        self.matches = [np.zeros(0, WORD_MATCH)]
        self._previous_word = -1  # the word that leads into the next window, if any
        self._home_word = self._home_frame = 0  # the end of the last near anchor
        self._last_word = 0  # the end of the last anchor
        self._is_read = np.zeros(index.word_count + 1, bool)

    def process_window(self, scores: Float32Array, is_last: bool) -> None:
        nearby = range(self._home_word - WORDS_BEHIND, self._home_word + WORDS_AHEAD)
        ranges = [nearby, range(self._last_word - WORDS_BEHIND, self._last_word + WORDS_AHEAD)]
        if self._previous_word >= 0:
            ranges.append(range(self._previous_word, self._previous_word + WORDS_AHEAD))
        path = self._match_ranges(scores, ranges)
        is_unmatched = ~mark_anchors(path, self._index)
        speech_count = np.count_nonzero(detect_speech(scores)[is_unmatched])
        if speech_count > MAX_UNMATCHED_FRAMES:
            ranges += locate_speech(
                scores[is_unmatched], self._index, self._home_word, self._is_read
            )
            if self._hints:
                word = self._hints.predict_word(self.frame, self._home_word, self._home_frame)
                ranges.append(range(word - WORDS_BEHIND, word + WORDS_AHEAD))
            path = self._match_ranges(scores, ranges)
        self._commit_path(path, len(scores) - (0 if is_last else LOOKAHEAD_FRAMES), nearby)

    def _match_ranges(self, scores: Float32Array, ranges: list[range]) -> WordPath:
        words = merge_ranges(ranges, self._index)
        is_distant = (words < ranges[0].start) | (words >= ranges[0].stop)
        biases = is_distant * np.float32(DISTANT_BIAS)
        return match_words(scores, self._index, words, biases, self._previous_word)

    def _commit_path(self, path: WordPath, limit: int, nearby: range) -> None:
        """Keep the words that end by frame `limit`, and advance to a boundary between words."""
        matches = path.matches[path.matches["end"] <= limit]
        end = int(matches["end"][-1]) if len(matches) else 0
        in_word = np.flatnonzero(path.states[end:limit] >= STATES_PER_PHONE)
        stop = end + int(in_word[0]) if len(in_word) and limit < len(path.states) else limit
        if not stop or GARBAGE_NODE in path.states[end:stop]:
            self._previous_word = -1
        elif len(matches):
            self._previous_word = int(matches["word"][-1])
        matches["start"] += self.frame
        matches["end"] += self.frame
        for run in list_anchors(matches, self._index):
            self._last_word, frame = int(run["word"][-1]), int(run["end"][-1])
            self._is_read[run["word"]] = True
            if self._last_word in nearby or frame - self._home_frame > MAX_EXCURSION_FRAMES:
                self._home_word, self._home_frame = self._last_word, frame
        self.matches.append(matches)
        self.frame += stop or limit
