"""Finding the words of a transcript that the speaker skipped.

The aligner must give such a word frames, so it or a neighbor is short and fits badly. It is
unspoken if the surrounding phones are much more likely without it.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from festoon.alignment.features import Float32Array
from festoon.alignment.graph import Segmentation, flatten_syllables
from festoon.alignment.viterbi import IndexArray, find_chain_path

MAX_FRAMES_PER_PHONE = 12
MAX_MEAN_SCORE = -7.0
"""Only a word that is under both limits, and its neighbors, are tested."""
CONTEXT_PHONES = 6
MIN_GAIN = 180.0
MIN_FUNCTION_WORD_GAIN = 370.0
"""The log likelihood gained by removing a word. Fluent speech reduces function words far more."""
FUNCTION_WORD_POS = ("ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "SCONJ")


class TranscriptWord(NamedTuple):
    text: str
    pos: str


def find_unspoken_words(
    words: Sequence[TranscriptWord],
    segmentation: Segmentation,
    scores: Float32Array,
    states: IndexArray,
) -> list[str]:
    """Return the text of the unspoken `words`. `states` has the state of each frame."""
    (syllables, pauses, leading_pauses), state_ends, _ = segmentation
    sizes = np.array([len(flatten_syllables(word)) for word in syllables])
    firsts = np.array([*accumulate(sizes[:-1] + pauses[:-1], initial=leading_pauses)])
    boundaries = np.append(0, state_ends[:, -1])
    totals = np.append(0, scores[np.arange(len(states)), states].cumsum())[boundaries]
    lengths = boundaries[firsts + sizes] - boundaries[firsts]
    is_suspect = (lengths <= MAX_FRAMES_PER_PHONE * sizes) & (
        totals[firsts + sizes] - totals[firsts] < MAX_MEAN_SCORE * lengths
    )
    gains = np.zeros(len(sizes))
    for index in np.flatnonzero(np.convolve(is_suspect, [1, 1, 1])[1:-1] * sizes):
        first, stop = firsts[index], firsts[index] + sizes[index]
        low, high = max(first - CONTEXT_PHONES, 0), min(stop + CONTEXT_PHONES, len(state_ends))
        chain = states[state_ends[np.r_[low:first, stop:high]].ravel() - 1]
        window = scores[boundaries[low] : boundaries[high]]
        if len(chain) and (path := find_chain_path(window, chain)) is not None:
            total = window[np.arange(len(path)), chain[path]].sum()
            gains[index] = total - (totals[high] - totals[low])
    # Removing a neighbor of the unspoken word also frees frames, but gains less.
    padded = np.pad(gains, 1)
    is_peak = gains >= np.maximum(padded[:-2], padded[2:])
    return [
        word.text
        for word, gain in zip(words, gains * is_peak, strict=True)
        if gain >= (MIN_FUNCTION_WORD_GAIN if word.pos in FUNCTION_WORD_POS else MIN_GAIN)
    ]
