"""Aligning single recordings with an adapted model. This runs in worker processes."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits

from festoon.alignment.degradation import measure_quality
from festoon.alignment.embedding import SpeakerEmbedding, accumulate_spectra, compute_embedding
from festoon.alignment.existing import ExistingAlignment
from festoon.alignment.features import (
    SAMPLE_RATE,
    AlignmentFeatures,
    Float32Array,
    extract_features,
)
from festoon.alignment.graph import Realization, SearchGraph, Segmentation, WordSlot
from festoon.alignment.model import AlignmentModel, append_filler_scores
from festoon.alignment.prominence import PhoneProsody, measure_phone_prosody
from festoon.alignment.results import AlignmentRejection
from festoon.alignment.unspoken import TranscriptWord, find_unspoken_words
from festoon.alignment.validation import (
    COLLAPSED,
    MIN_SCORE,
    AlignmentDefect,
    AlignmentFit,
    find_defect,
    is_collapsed,
    measure_fit,
)
from festoon.audio.frames import FRAME_SECONDS
from festoon.audio.pitch import PitchRange, track_pitch
from festoon.audio.quality import RecordingQuality
from festoon.audio.reading import Audio, RecordingError, read_audio
from frontend.utterance import LexicalSyllable

type Transcript = list[WordSlot] | ExistingAlignment
type DecodingResult = RecordingAlignment | AlignmentRejection


class DecodingTask(NamedTuple):
    recording: Path
    transcript: Transcript
    words: Sequence[TranscriptWord]


class AdaptedSpeaker(NamedTuple):
    model: AlignmentModel
    cepstral_mean: Float32Array
    pitch_range: PitchRange | None
    """None disables the measurement of prosody."""
    warp: float = 1.0


class RecordingAlignment(NamedTuple):
    segmentation: Segmentation
    score: float = math.nan
    warning: str = ""
    prosody: PhoneProsody | None = None
    quality: RecordingQuality = RecordingQuality()
    embedding: SpeakerEmbedding | None = None


def decode_recordings(
    speaker: AdaptedSpeaker, tasks: Sequence[DecodingTask]
) -> list[DecodingResult]:
    with threadpool_limits(1):  # the rounding of matrix products depends on the thread count
        return [_decode_recording(speaker, task) for task in tasks]


def _decode_recording(speaker: AdaptedSpeaker, task: DecodingTask) -> DecodingResult:
    try:
        audio = read_recording(task)
    except RecordingError as error:
        return AlignmentRejection(error.cause, str(error))
    model = speaker.model
    features = extract_features(audio, speaker.warp).blend_mean(speaker.cepstral_mean)
    scores, segmentation, fit = segment_recording(task.transcript, model, features)
    quality, warning = measure_quality(audio.samples, features), fit.format_warning()
    if isinstance(task.transcript, ExistingAlignment):  # the user's boundaries stay at any score
        defect = COLLAPSED if segmentation and is_collapsed(segmentation, model.phone_set) else None
    else:
        defect = find_defect(task.transcript, model, scores, features, segmentation, fit)
    if segmentation and fit.score >= MIN_SCORE:  # with another text, every word would be named
        states = segmentation.list_frame_states(model)
        if words := " ".join(find_unspoken_words(task.words, segmentation, scores, states)):
            quality = quality._replace(unspoken_words=words)
            unspoken = AlignmentDefect("unspoken word", f"{words!r} is not in the recording")
            warning = unspoken.append_to(warning)
            defect = defect and defect._replace(detail=unspoken.append_to(defect.detail))
    if defect:
        score = fit.score if segmentation else math.nan
        return defect.make_rejection(task.recording, score, quality)
    assert segmentation is not None
    prosody = None
    if speaker.pitch_range:
        pitch = track_pitch(audio.samples, SAMPLE_RATE, speaker.pitch_range)
        prosody = measure_phone_prosody(pitch, features.decibels, segmentation.state_ends[:, -1])
    embedding = compute_embedding(accumulate_spectra(features, segmentation, model.phone_set))
    return RecordingAlignment(segmentation, fit.score, warning, prosody, quality, embedding)


def read_recording(task: DecodingTask) -> Audio:
    """Raise `RecordingError` if the audio is unusable, or does not fit an existing alignment."""
    path, transcript, _ = task
    audio = read_audio(path, SAMPLE_RATE)
    if isinstance(transcript, ExistingAlignment):
        labelled, recorded = transcript.frame_count, audio.frame_count
        if not transcript.fits_length(recorded):
            detail = (
                f"the labels last {labelled * FRAME_SECONDS:.3f} s ({labelled} frames), the audio"
                f" {recorded * FRAME_SECONDS:.3f} s ({recorded}); remove the labels to realign"
            )
            raise RecordingError(path, "different lengths", detail)
        if transcript.state_ends.size > recorded:
            raise RecordingError(path, COLLAPSED.cause, "its phones average under 25 ms")
    return audio


def segment_recording(
    transcript: Transcript, model: AlignmentModel, features: AlignmentFeatures
) -> tuple[Float32Array, Segmentation | None, AlignmentFit]:
    """Return the score of each frame in each state, the best segmentation and its fit."""
    scores = model.score_frames(features)
    if isinstance(transcript, ExistingAlignment):
        segmentation: Segmentation | None = transcript.find_segmentation(scores, model)
    else:
        if any(slot.filler_before or slot.filler_after for slot in transcript):
            scores = append_filler_scores(scores)
        segmentation = SearchGraph(transcript, model).find_segmentation(scores)
    if segmentation is None:
        return scores, None, AlignmentFit()
    return (
        scores,
        segmentation,
        measure_fit(scores, features, segmentation.list_frame_states(model)),
    )


def restore_result(value: list[Any]) -> DecodingResult:
    """Rebuild a result from the nested lists that `DiskCache` loads it as."""
    if isinstance(value[0], str):
        cause, message, score, quality = value
        return AlignmentRejection(cause, message, score, RecordingQuality(*quality))
    ((words, pauses, leading_pauses), *times), score, warning, prosody, quality, embedding = value
    syllables = [tuple(LexicalSyllable(tuple(p), stress) for p, stress in word) for word in words]
    return RecordingAlignment(
        Segmentation(Realization(syllables, pauses, leading_pauses), *times),
        score,
        warning,
        prosody and PhoneProsody(*prosody),
        RecordingQuality(*quality),
        SpeakerEmbedding(*embedding),
    )
