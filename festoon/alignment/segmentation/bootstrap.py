"""Adapting the coarse model to a reader, before any part of the recording is aligned."""

import numpy as np

from festoon.alignment.features import WARPS, Float32Array, compute_speaker_mean
from festoon.alignment.model import FILLER_STATE, AlignmentModel
from festoon.alignment.segmentation.locating import (
    mark_anchors,
    merge_ranges,
    scan_text,
)
from festoon.alignment.segmentation.scoring import (
    detect_speech,
    extract_block,
    list_blocks,
    score_block,
)
from festoon.alignment.segmentation.search import GARBAGE_SCORE, match_words
from festoon.alignment.segmentation.text_index import TextIndex
from festoon.alignment.viterbi import IndexArray
from festoon.audio.pitch import sample_evenly
from festoon.audio.spool import AudioSpool
from labels.states import STATES_PER_PHONE

MIN_PROBE_BLOCKS = 4
MAX_PROBE_BLOCKS = 12
GOOD_GAIN = 0.06
"""The mean gain over garbage per frame of speech, above which the initial model suffices."""
SCALES: tuple[float, ...] = (1.0, 1.0)
MISMATCH_SCALES = (0.55, 0.55, 0.65, 0.8, 1.0)
"""The factor on the scores in each iteration. A smaller one accepts a poorer fit as text."""
MIN_MISMATCH_BLOCKS = 6
"""With less audio, those iterations could fit the model to any text."""


def adapt_to_reader(
    spool: AudioSpool, index: TextIndex, initial: AlignmentModel
) -> tuple[AlignmentModel, float, Float32Array]:
    """Return a model, a warp and a cepstral mean, from the anchors in a sample of blocks."""
    blocks = list_blocks(spool)
    probe = sample_evenly(blocks, min(max(len(blocks) // 6, MIN_PROBE_BLOCKS), MAX_PROBE_BLOCKS))

    def score_probe(warp: float) -> list[Float32Array]:
        selected = sample_evenly(probe, MIN_PROBE_BLOCKS)
        return [score_block(initial, extract_block(spool, block, warp)) for block in selected]

    warp, scales = 1.0, SCALES
    if np.median([_measure_gain(scores, index) for scores in score_probe(1.0)]) < GOOD_GAIN:
        warp = max(WARPS, key=lambda w: sum(scan_text(s, index)[1] for s in score_probe(w)))
        if len(blocks) >= MIN_MISMATCH_BLOCKS:
            probe, scales = sample_evenly(blocks, MAX_PROBE_BLOCKS), MISMATCH_SCALES
    sample = [extract_block(spool, block, warp) for block in probe]
    mean = compute_speaker_mean(sample)
    sample = [features.blend_mean(mean) for features in sample]
    model = initial
    for iteration, scale in enumerate(scales, 1):
        pairs = [(f, _find_states(score_block(model, f), index, scale)) for f in sample]
        if not (pairs := [pair for pair in pairs if pair[1].max() != FILLER_STATE]):
            break
        statistics = sum((model.accumulate_statistics(*pair) for pair in pairs), np.zeros(()))
        model = initial.apply_mllr(statistics)
        model = model.apply_map(statistics) if iteration == len(scales) else model
    return model, warp, mean


def _find_states(scores: Float32Array, index: TextIndex, scale: float = 1.0) -> IndexArray:
    """Return (frames,): the states of the anchors' words, and `FILLER_STATE` elsewhere."""
    words = merge_ranges([scan_text(scores, index)[0]], index)
    path = match_words(scores * np.float32(scale), index, words)
    is_used = mark_anchors(path, index) & (path.states >= STATES_PER_PHONE)
    return np.where(is_used, path.states, FILLER_STATE)


def _measure_gain(scores: Float32Array, index: TextIndex) -> float:
    states = _find_states(scores, index)
    frames = np.flatnonzero(states != FILLER_STATE)
    gain = (scores[frames, states[frames]] - GARBAGE_SCORE).sum()
    return float(gain) / max(int(detect_speech(scores).sum()), 1)
