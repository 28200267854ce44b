"""Objective errors of a voice against held-out recordings."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from festoon.alignment.training_examples import TrainingExample
from festoon.audio.frames import FRAME_SECONDS
from festoon.synthesis.parameters import DECIBEL, SEMITONE
from festoon.synthesis.pipeline import generate_from_labels
from festoon.synthesis.speaker import Speaker
from labels.dialects import FRAME_TICKS
from labels.label import Label


class HeldOutErrors(NamedTuple):
    """The errors on one utterance, or their means. Pauses are excluded."""

    mel_cepstral_distortion: float
    """In decibels, without the gain."""
    log_f0_rmse: float
    """In semitones, over the frames that are voiced in both; NaN if there are none."""
    voicing_error: float
    """The percentage of frames that are voiced in only one."""
    duration_rmse: float
    """In milliseconds per phone."""


def measure_errors(speaker: Speaker, example: TrainingExample) -> HeldOutErrors:
    """Compare `speaker` with `example`. Spectrum and pitch use the recorded phone times."""
    spans = pairwise([0, *(example.state_ends[:, -1] * FRAME_TICKS).tolist()])
    labels = [Label(context, *span) for context, span in zip(example.contexts, spans, strict=True)]
    generated = generate_from_labels(speaker, labels, use_times=True)
    is_speech, recorded = example.frame_words >= 0, example.features.spectrum
    spectral_errors = (generated.spectrum[:, : recorded.shape[1]] - recorded)[is_speech, 1:]
    contours = generated.log_f0[is_speech], example.features.log_f0[is_speech]
    predicted_durations = generate_from_labels(speaker, example.contexts).durations.sum(axis=1)
    duration_errors = predicted_durations - example.durations.sum(axis=1)
    return HeldOutErrors(
        float(np.sqrt(np.square(spectral_errors).sum(axis=1) / 2).mean() / DECIBEL),
        _compute_rms(np.subtract(*contours) / SEMITONE),
        100 * float(np.not_equal(*np.isnan(contours)).mean()),
        _compute_rms(duration_errors[example.phone_words >= 0] * FRAME_SECONDS * 1000),
    )


def average_errors(errors: Sequence[HeldOutErrors]) -> HeldOutErrors:
    """Return the mean of each error over the utterances in which it is not NaN."""
    return HeldOutErrors(*np.ma.masked_invalid(errors).mean(axis=0).filled(np.nan).tolist())


def _compute_rms(values: np.ndarray) -> float:
    values = values[~np.isnan(values)]
    return float(np.sqrt(np.square(values).mean())) if len(values) else np.nan
