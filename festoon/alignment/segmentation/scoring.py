"""Scoring a long recording block by block, with a coarser model than the aligner's."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from festoon.alignment.features import (
    SAMPLE_RATE,
    AlignmentFeatures,
    Float32Array,
    extract_features,
)
from festoon.alignment.model import AlignmentModel
from festoon.alignment.viterbi import IndexArray
from festoon.audio.frames import FRAME_SECONDS, count_frames
from festoon.audio.reading import Audio
from festoon.audio.samples import FULL_SCALE, resample
from festoon.audio.spool import AudioSpool
from labels.states import STATES_PER_PHONE

FRAME_STRIDE = 2
FRAMES_PER_SECOND = round(1 / (FRAME_SECONDS * FRAME_STRIDE))
BLOCK_FRAMES = 10 * FRAMES_PER_SECOND
"""The level and the cepstral mean are normalized in each block, so they may drift."""
MARGIN_FRAMES = 20
KEPT_STATES = (0, 2, 4)
"""Each phone keeps these states. The pause keeps all five."""
PAUSE_COLUMN = 0
MIN_BASELINE = 10.0
SPEECH_SCORE = -0.25
"""A frame is speech if its score as a pause is lower."""


def score_block(model: AlignmentModel, features: AlignmentFeatures) -> Float32Array:
    """Return (frames, states): 0 for the best state, and about -1 for a random one.

    `PAUSE_COLUMN` has the best of the pause's states.
    """
    scores = model.score_frames(features)
    scores[:, PAUSE_COLUMN] = scores[:, :STATES_PER_PHONE].max(axis=1)
    speech = scores[scores[:, PAUSE_COLUMN] < 0][::8, STATES_PER_PHONE:]
    baseline = -np.median(speech, axis=1).mean() if len(speech) else 0
    return scores / np.float32(max(baseline, MIN_BASELINE))


def detect_speech(scores: Float32Array) -> NDArray[np.bool_]:
    return scores[:, PAUSE_COLUMN] < SPEECH_SCORE


def reduce_model(model: AlignmentModel) -> AlignmentModel:
    """Return `model` with only `KEPT_STATES`. Use `get_phone_states` to index it."""
    states = np.arange(model.weights.shape[1])
    is_kept = (states < STATES_PER_PHONE) | np.isin(states % STATES_PER_PHONE, KEPT_STATES)
    weights, means, variances = (
        a[:, is_kept] for a in (model.weights, model.means, model.variances)
    )
    return replace(model, weights=weights, means=means, variances=variances)


def get_phone_states(phones: IndexArray) -> IndexArray:
    """Return (phones, kept states): a reduced model's states for these phone indices."""
    size = len(KEPT_STATES)
    return STATES_PER_PHONE + size * (phones[:, None] - 1) + np.arange(size)


def count_coarse_frames(spool: AudioSpool) -> int:
    return spool.sample_count * FRAMES_PER_SECOND // spool.sample_rate


def list_blocks(spool: AudioSpool) -> range:
    return range(-(-count_coarse_frames(spool) // BLOCK_FRAMES))


def extract_block(spool: AudioSpool, index: int, warp: float) -> AlignmentFeatures:
    """Return the features of block `index`. A short last block is normalized with earlier audio."""
    frame_count = count_coarse_frames(spool)
    first, stop = index * BLOCK_FRAMES, min((index + 1) * BLOCK_FRAMES, frame_count)
    origin = max(stop - BLOCK_FRAMES - MARGIN_FRAMES, 0)
    pcm = spool.read_seconds(origin / FRAMES_PER_SECOND, (stop + MARGIN_FRAMES) / FRAMES_PER_SECOND)
    samples = pcm * np.float32(1 / FULL_SCALE)
    samples = resample(samples - samples.mean(), spool.sample_rate, SAMPLE_RATE, limit=False)
    audio = Audio(samples, SAMPLE_RATE, count_frames(len(samples), SAMPLE_RATE))
    features = extract_features(audio, warp)
    kept = FRAME_STRIDE * np.arange(first - origin, stop - origin)
    return features._replace(
        vectors=features.vectors[kept], is_background=features.is_background[kept]
    )
