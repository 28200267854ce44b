"""Adapting the aligner to a speaker: a vocal tract length warp, then MLLR, then MAP."""

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from contextlib import suppress
from itertools import repeat

import numpy as np
from threadpoolctl import threadpool_limits

from festoon.alignment.decoding import (
    AdaptedSpeaker,
    DecodingTask,
    Transcript,
    read_recording,
    segment_recording,
)
from festoon.alignment.existing import ExistingAlignment
from festoon.alignment.features import (
    CEPSTRUM_SIZE,
    SAMPLE_RATE,
    WARPS,
    AlignmentFeatures,
    compute_speaker_mean,
    extract_features,
)
from festoon.alignment.graph import convert_to_slots, reverse_slots
from festoon.alignment.model import AlignmentModel
from festoon.alignment.threads import open_thread_pool
from festoon.audio.pitch import estimate_pitch_range, sample_evenly
from festoon.audio.reading import Audio, RecordingError

MAX_RECORDINGS = 150
MAX_FRAMES = 100_000
MLLR_ITERATIONS = 2
MAP_ITERATIONS = 2
PROBE_SIZE = 6
"""The number of recordings that choose the warp, and that are compared with decoy transcripts."""
GOOD_SCORE = 0.85
"""A speaker who reaches this with the initial model needs no warp and no further iterations."""
MIN_WARP_GAIN = 0.025
MIN_DECOY_MARGIN = 0.04
DECOY_DEVIATION = 0.06
"""The transcripts count as correct if they beat their decoys by the margin, plus the deviation over
the square root of their number."""
MAX_LOCAL_DROP = 0.2
"""An unusual voice fits evenly. A window that scores this far below the mean has wrong words."""
MIN_OTHER_VOICE_SCORE = 0.78
MIN_OTHER_VOICE_GAIN = 0.03

type TranscribedAudio = tuple[Transcript, Audio]


def adapt_to_speaker(
    model: AlignmentModel, tasks: Sequence[DecodingTask], prominence: bool, jobs: int | None = 1
) -> AdaptedSpeaker:
    """Adapt `model` to a sample of `tasks`. With `prominence`, estimate the pitch range too."""
    if not (pairs := _read_sample(tasks, MAX_RECORDINGS)):
        return AdaptedSpeaker(model, np.zeros(CEPSTRUM_SIZE, np.float32), None)
    with threadpool_limits(1), open_thread_pool(jobs) as pool:
        probe = sample_evenly(pairs, PROBE_SIZE)
        warp, score = _search_warp(model, probe)
        is_mismatch = score < GOOD_SCORE and _beats_decoys(model, probe, warp)
        sample = list(pool.map(lambda pair: extract_features(pair[1], warp), pairs))
        mean = compute_speaker_mean(sample)
        sample = [features.blend_mean(mean) for features in sample]
        model = _adapt_model(model, [pair[0] for pair in pairs], sample, is_mismatch, pool)
    waveforms = (audio.samples for _, audio in sample_evenly(pairs))
    pitch_range = estimate_pitch_range(waveforms, SAMPLE_RATE) if prominence else None
    return AdaptedSpeaker(model, mean, pitch_range, warp)


def find_other_voice(
    model: AlignmentModel, tasks: Sequence[DecodingTask], scores: Sequence[float]
) -> list[int]:
    """Return the indices of the `tasks` that the initial `model`, at one warp, fits well.

    `scores` are their poor scores with an adapted model, which thus describes another voice.
    """
    with threadpool_limits(1):
        if not (probe := _read_sample(tasks, PROBE_SIZE)):
            return []
        best_scores = {warp: _score_pairs(model, probe, warp).max() for warp in WARPS}
        warp = max(WARPS, key=best_scores.__getitem__)
        if best_scores[warp] < MIN_OTHER_VOICE_SCORE:
            return []
        return [
            index
            for index, (task, score) in enumerate(zip(tasks, scores, strict=True))
            if _score_pairs(model, _read_sample([task], 1), warp).max(initial=0)
            >= max(MIN_OTHER_VOICE_SCORE, score + MIN_OTHER_VOICE_GAIN)
        ]


def _read_sample(tasks: Sequence[DecodingTask], size: int) -> list[TranscribedAudio]:
    pairs, frame_count = [], 0
    for task in sample_evenly(tasks, size):
        if frame_count < MAX_FRAMES:
            with suppress(RecordingError):  # decoding reports it
                pairs.append((task.transcript, read_recording(task)))
                frame_count += pairs[-1][1].frame_count
    return pairs


def _score_pairs(
    model: AlignmentModel, pairs: Sequence[TranscribedAudio], warp: float
) -> np.ndarray:
    fits = (segment_recording(t, model, extract_features(audio, warp))[2] for t, audio in pairs)
    return np.array([fit.score for fit in fits])


def _search_warp(model: AlignmentModel, pairs: Sequence[TranscribedAudio]) -> tuple[float, float]:
    """Return the best warp and its score: the upper quartile, which ignores wrong transcripts."""

    def compute_score(warp: float) -> float:
        return float(np.quantile(_score_pairs(model, pairs, warp), 0.75))

    if (baseline := compute_score(1.0)) >= GOOD_SCORE:
        return 1.0, baseline
    score, warp = max((compute_score(warp), warp) for warp in WARPS if warp != 1)
    return (warp, score) if score >= baseline + MIN_WARP_GAIN else (1.0, baseline)


def _beats_decoys(model: AlignmentModel, pairs: Sequence[TranscribedAudio], warp: float) -> bool:
    """Return whether the transcripts fit clearly better than their own phones in reverse."""
    decoys: list[TranscribedAudio] = []
    for transcript, audio in pairs:
        if isinstance(transcript, ExistingAlignment):
            transcript = convert_to_slots(transcript.realization)
        decoys.append((reverse_slots(transcript), audio))
    margin = np.median(_score_pairs(model, pairs, warp) - _score_pairs(model, decoys, warp))
    return bool(margin >= MIN_DECOY_MARGIN + DECOY_DEVIATION / math.sqrt(len(pairs)))


def _adapt_model(
    initial: AlignmentModel,
    transcripts: Sequence[Transcript],
    sample: Sequence[AlignmentFeatures],
    is_mismatch: bool,
    pool: Executor,
) -> AlignmentModel:
    """Use only the recordings that fit, so that the model does not learn a wrong transcript.

    With `is_mismatch`, the voice explains a poor fit, so further iterations use the better half.
    """
    model, extra_count = initial, MLLR_ITERATIONS * is_mismatch
    for iteration in range(extra_count + MLLR_ITERATIONS + MAP_ITERATIONS):
        aligned = []
        results = pool.map(segment_recording, transcripts, repeat(model), sample, buffersize=8)
        for features, (_, segmentation, fit) in zip(sample, results, strict=True):
            if segmentation:
                aligned.append((features, segmentation.list_frame_states(model), fit))
        median = np.median([fit.score for _, _, fit in aligned] or [0])
        accepted = [
            (features, states)
            for features, states, fit in aligned
            if fit.is_acceptable
            or (iteration < extra_count and median <= fit.score <= fit.local_score + MAX_LOCAL_DROP)
        ]
        if not accepted:
            break
        statistics = sum((model.accumulate_statistics(*pair) for pair in accepted), np.zeros(()))
        model = initial.apply_mllr(statistics)
        if iteration >= extra_count + MLLR_ITERATIONS:
            model = model.apply_map(statistics)
    return model
