"""Detecting a wrong sample rate in a header, by aligning the recording at other speeds."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from festoon.alignment.decoding import DecodingTask, segment_recording
from festoon.alignment.embedding import SpeakerEmbedding, accumulate_spectra, compute_embedding
from festoon.alignment.existing import ExistingAlignment
from festoon.alignment.features import SAMPLE_RATE, extract_features
from festoon.alignment.graph import convert_to_slots, flatten_syllables
from festoon.alignment.model import AlignmentModel
from festoon.alignment.validation import AlignmentFit
from festoon.audio.frames import count_frames
from festoon.audio.pitch import sample_evenly
from festoon.audio.reading import Audio, RecordingError, read_audio
from festoon.audio.samples import resample

NEAR_RATIOS = (48000 / 44100, 44100 / 48000)
"""These are within the differences between speakers, so only a known speaker reveals them."""
_SPEEDUPS = (22050 / 16000, 1.5, 2.0, 44100 / 16000, 3.0)
FAR_RATIOS = (*_SPEEDUPS, *(1 / ratio for ratio in _SPEEDUPS))
TYPICAL_PHONE_FRAMES = 17.0
TYPICAL_LOUD_FRAMES = 15.5
MAX_LOG_TEMPO = 0.45
"""A ratio is not tried if it leaves the loud frames per phone this far from typical."""
TEMPO_WEIGHT = 0.4
MIN_SCORE_GAIN = 0.04
MAX_DISTANCE_RATIO = 0.75
MAX_CORRECTED_VARIANCE = 1.5
"""At the true speed, a recording's squared distance to its speaker is at most the first fraction
of what it was, and at most the second multiple of the expected one."""
MIN_SLOWED_VARIANCE = 2.8
"""A relaxed voice resembles a slowed one, so only a greater distance can show a ratio under 1."""
SAMPLE_SIZE = 5


class _SpeedTrial(NamedTuple):
    ratio: float
    fit: AlignmentFit
    tempo_penalty: float
    embedding: SpeakerEmbedding


def estimate_speed(
    tasks: Sequence[DecodingTask], model: AlignmentModel, centroid: np.ndarray | None = None
) -> float:
    """Return the header's rate over the true rate, as most of a sample of `tasks` show it.

    The reference is the speaker at `centroid` or, without one, speech in general.
    """
    ratios = []
    for task in sample_evenly(tasks, SAMPLE_SIZE):
        candidates = (1.0, *FAR_RATIOS, *(() if centroid is None else NEAR_RATIOS))
        trials: list[_SpeedTrial] = []
        with suppress(RecordingError):  # decoding reports it
            trials += _align_at_speeds(task, model, candidates)
        ratio = 1.0 if centroid is None else _match_speaker(trials, centroid)
        ratios.append(_match_speech(trials) if ratio == 1 else ratio)
    return sorted(ratios, key=lambda ratio: (ratio != 1, ratio))[(len(ratios) - 1) // 2]


def _match_speech(trials: list[_SpeedTrial]) -> float:
    """Return the far ratio at which both the sounds and the tempo fit better than at 1, or 1."""
    baseline = next((trial for trial in trials if trial.ratio == 1), None)
    scores = {1.0: baseline.fit.score - baseline.tempo_penalty + MIN_SCORE_GAIN if baseline else 0}
    for ratio, fit, tempo_penalty, _ in trials:
        # Without a gain in tempo, a better fit shows only an unusual vocal tract.
        fits_better = baseline is None or (
            fit.score >= baseline.fit.score and tempo_penalty <= baseline.tempo_penalty
        )
        if ratio in FAR_RATIOS and fit.is_acceptable and fits_better:
            scores[ratio] = fit.score - tempo_penalty
    return max(scores, key=scores.__getitem__)


def _match_speaker(trials: list[_SpeedTrial], centroid: np.ndarray) -> float:
    distances = {
        ratio: ((embedding.vector - centroid) ** 2).sum() / embedding.variance
        for ratio, *_, embedding in trials
    }
    limit = min(MAX_CORRECTED_VARIANCE, MAX_DISTANCE_RATIO * distances.get(1.0, math.inf))
    if distances.get(1.0, math.inf) < MIN_SLOWED_VARIANCE:
        distances = {ratio: distance for ratio, distance in distances.items() if ratio > 1}
    distances[1.0] = limit
    return min(distances, key=distances.__getitem__)


def _align_at_speeds(
    task: DecodingTask, model: AlignmentModel, ratios: Sequence[float]
) -> Iterator[_SpeedTrial]:
    slots = task.transcript
    if isinstance(slots, ExistingAlignment):
        slots = convert_to_slots(slots.realization)
    phone_count = max(sum(len(flatten_syllables(slot.variants[0])) for slot in slots), 1)
    audio = read_audio(task.recording)
    loud_count = 0
    for ratio in ratios:
        tempo = max(loud_count, 1) * ratio / (TYPICAL_LOUD_FRAMES * phone_count)
        if ratio != 1 and abs(math.log(tempo)) > MAX_LOG_TEMPO:
            continue
        samples = resample(audio.samples, audio.sample_rate, round(SAMPLE_RATE * ratio), False)
        features = extract_features(
            Audio(samples, SAMPLE_RATE, count_frames(len(samples), SAMPLE_RATE))
        )
        loud_count = loud_count or features.speech_frame_count  # the first ratio is 1
        _, segmentation, fit = segment_recording(slots, model, features)
        if segmentation:
            spectra = accumulate_spectra(features, segmentation, model.phone_set)
            tempo = max(float(spectra.frame_counts.sum()), 1) / (TYPICAL_PHONE_FRAMES * phone_count)
            penalty = TEMPO_WEIGHT * math.log(tempo) ** 2
            yield _SpeedTrial(ratio, fit, penalty, compute_embedding(spectra))
