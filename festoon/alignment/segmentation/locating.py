"""Finding where in a whole text a few seconds of speech may be, and confirming it by anchors."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from festoon.alignment.features import Float32Array
from festoon.alignment.segmentation.scoring import KEPT_STATES, detect_speech
from festoon.alignment.segmentation.search import GARBAGE_NODE, WordPath
from festoon.alignment.segmentation.text_index import TextIndex
from festoon.alignment.viterbi import IndexArray
from festoon_core.compilation import compile_kernel
from labels.states import STATES_PER_PHONE

MIN_ANCHOR_PHONES = 20
"""An anchor is a run of consecutive words with this many phones, which do not match by chance."""
QUERY_FRAMES = 450
POOLED_FRAMES = 3
SKIP_COST = 0.5
MARGIN_PHONES = 70
PROXIMITY_BONUS = 0.5
PROXIMITY_PHONES = 20_000


def locate_speech(
    scores: Float32Array, index: TextIndex, near_word: int, is_read: NDArray[np.bool_]
) -> list[range]:
    """Return the best range of words for every few seconds of speech in `scores`."""
    speech = scores[detect_speech(scores)]
    queries = np.array_split(speech, len(speech) // QUERY_FRAMES + 1)
    return [scan_text(query, index, near_word, is_read)[0] for query in queries]


def scan_text(
    scores: Float32Array,
    index: TextIndex,
    near_word: int = 0,
    is_read: NDArray[np.bool_] | None = None,
) -> tuple[range, float]:
    """Return the range of words that fits the speech in `scores` best, and its mean score.

    Among repetitions of a passage, the first after `near_word` wins, unless its words `is_read`.
    """
    speech = scores[detect_speech(scores), STATES_PER_PHONE:]
    if not (step_count := len(speech) // POOLED_FRAMES):
        return range(0), 0.0
    shape = step_count, POOLED_FRAMES, -1, len(KEPT_STATES)
    pooled = speech[: step_count * POOLED_FRAMES].reshape(shape).max(axis=3).mean(axis=1)
    totals = np.zeros((2, len(index.phones) + 2), np.float32)
    _scan_phones(pooled, (index.phones - 1).astype(np.uint8), totals)
    final = totals[step_count % 2, 2:]
    ends = np.flatnonzero(final >= final.max() - PROXIMITY_BONUS)
    offsets = ends - index.phone_starts[near_word]
    distances = np.maximum(offsets, -3 * offsets)
    bonuses = PROXIMITY_BONUS / (1 + distances / PROXIMITY_PHONES)
    if is_read is not None:
        bonuses[is_read[np.searchsorted(index.phone_starts, ends, side="right") - 1]] = 0
    end = ends[np.argmax(final[ends] + bonuses)]
    bounds = np.searchsorted(index.phone_starts, [end - step_count, end + MARGIN_PHONES])
    return range(*bounds), float(final[end]) / step_count


@compile_kernel()
def _scan_phones(scores: np.ndarray, phones: np.ndarray, totals: np.ndarray) -> None:
    """Run Viterbi from any start, with a state per phone. `totals` has two padding columns."""
    skip_cost = np.float32(SKIP_COST)
    for step in range(len(scores)):
        old, new = totals[step % 2], totals[1 - step % 2]
        new[0] = new[1] = -np.inf
        for position in range(len(phones)):
            best = max(old[position + 2], old[position + 1], old[position] - skip_cost)
            new[position + 2] = best + scores[step, phones[position]]


def merge_ranges(ranges: Sequence[range], index: TextIndex) -> IndexArray:
    """Return the words of `index` that are in any of `ranges`, sorted."""
    words = np.array(sorted(set[int]().union(*ranges)), np.int64)
    return words[(words >= 0) & (words < index.word_count)]


def list_anchors(matches: np.ndarray, index: TextIndex) -> list[np.ndarray]:
    runs = np.split(matches, np.flatnonzero(np.diff(matches["word"]) != 1) + 1)
    return [
        run
        for run in runs
        if len(run) and index.count_phones(run["word"][0], run["word"][-1] + 1) >= MIN_ANCHOR_PHONES
    ]


def mark_anchors(path: WordPath, index: TextIndex) -> NDArray[np.bool_]:
    """Return (frames,): whether each frame is in a word or a pause of an anchor."""
    is_anchored = np.zeros(len(path.states), bool)
    for run in list_anchors(path.matches, index):
        is_anchored[run["start"][0] : run["end"][-1]] = True
    return is_anchored & (path.states != GARBAGE_NODE)
