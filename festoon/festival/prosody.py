"""Emphasis and prosody markup, applied to the durations and F0 targets of a Festival voice."""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from festoon.synthesis import emphasis
from festoon.synthesis.durations import check_frame_count, scale_durations
from festoon.synthesis.parameters import (
    DECIBEL,
    DEFAULT_LOG_F0,
    SEMITONE,
    FloatArray,
    IntArray,
    Parameters,
    interpolate_unvoiced,
    smooth_contour,
)
from frontend.language import PhoneSet
from frontend.utterance import Delivery, Seconds, Utterance
from labels.formats.est import Relations
from labels.layout import make_layout
from labels.table import LabelTable, tabulate

FRAME_SECONDS = 0.005
TARGET_INTERVAL_FRAMES = 4


class SegmentProsody(NamedTuple):
    end: Seconds
    targets: list[tuple[Seconds, float]]
    """The time and the F0, in Hz, of each target."""


def shape_prosody(
    utterance: Utterance, relations: Relations, phone_set: PhoneSet
) -> list[SegmentProsody]:
    """Return new times and targets for the segments of `relations`, which have Festival's."""
    table = tabulate([utterance], make_layout(plain=True, phone_set=phone_set))
    foci, durations = emphasis.find_foci(table, 0), _read_durations(relations)
    targets = [
        (float(target.item["pos"]), float(target.item["f0"]))
        for segment in relations.get("Target", ())
        for target in segment.children
        if float(target.item.get("f0", 0)) > 0
    ]
    times, hertz = np.array(sorted(targets) or [(0, np.exp(DEFAULT_LOG_F0))]).T
    log_f0 = np.interp(_get_frame_times(durations), times, np.log(hertz))
    parameters = Parameters(durations, np.empty((len(log_f0), 0)), log_f0)
    parameters = parameters.warp_time(_shape_durations(durations, table, foci))
    points = np.column_stack(
        [_get_frame_times(parameters.durations), np.exp(_shape_pitch(parameters, table, foci))]
    )
    return [
        SegmentProsody(
            stop * FRAME_SECONDS,
            points[start:stop:TARGET_INTERVAL_FRAMES].tolist() if targets else [],
        )
        for start, stop in pairwise(parameters.phone_boundaries.tolist())
    ]


def compute_gains(
    utterance: Utterance, relations: Relations, phone_set: PhoneSet, times: FloatArray
) -> FloatArray:
    """Return the amplitude factor that volume markup gives each of `times`, in seconds."""
    table = tabulate([utterance], make_layout(plain=True, phone_set=phone_set))
    durations = _read_durations(relations)
    decibels = np.repeat([d.decibels for d in _list_deliveries(table)], durations[:, 0])
    gains = smooth_contour(np.exp(decibels * DECIBEL))
    return np.interp(times, _get_frame_times(durations), gains)


def _read_durations(relations: Relations) -> IntArray:
    """Return (segments, 1), in frames."""
    ends = np.array([float(node.item["festoon_end"]) for node in relations["Segment"]])
    check_frame_count(ends.max() / FRAME_SECONDS)
    return np.diff(np.rint(ends / FRAME_SECONDS), prepend=0).clip(1).astype(np.int64)[:, None]


def _get_frame_times(durations: IntArray) -> FloatArray:
    return (np.arange(durations.sum()) + 0.5) * FRAME_SECONDS


def _list_deliveries(table: LabelTable) -> list[Delivery]:
    """Return each segment's delivery. A pause has that of the word before it."""
    words = table.utterances[0].words
    return [words[index].delivery for index in np.maximum.accumulate(table.word_indices).clip(0)]


def _shape_durations(
    durations: IntArray, table: LabelTable, foci: list[emphasis.Focus]
) -> IntArray:
    # Festival has applied each token's dur_stretch: the rate, and the factor that is undone here.
    factors = np.where(np.array(table.emphases) == "0", 1, 1 / emphasis.UNACCENTED_DURATION_FACTOR)
    shaped = emphasis.shape_durations(scale_durations(durations, factors), foci)
    [utterance] = table.utterances
    pauses = [utterance.leading_pause_seconds, *(word.pause_seconds for word in utterance.words)]
    last_words = np.maximum.accumulate(table.word_indices)
    for row in np.flatnonzero(table.word_indices < 0):
        if (seconds := pauses[last_words[row] + 1]) is not None:
            shaped[row] = max(round(seconds / FRAME_SECONDS), 1)
    check_frame_count(int(shaped.sum()))
    return shaped


def _shape_pitch(
    parameters: Parameters, table: LabelTable, foci: list[emphasis.Focus]
) -> FloatArray:
    log_f0 = parameters.log_f0
    is_vowel = np.isin(table.phones, list(table.layout.phone_set.nuclei))
    if foci and is_vowel.any():
        # Festival's contour has no voicing; masking the consonants keeps each peak in a vowel.
        masked = np.where(np.repeat(is_vowel, parameters.durations[:, 0]), log_f0, np.nan)
        shaped = emphasis.shape_pitch(replace(parameters, log_f0=masked), foci).log_f0
        log_f0 = log_f0 + interpolate_unvoiced(shaped - masked)
    hertz = float(np.exp(parameters.log_f0.mean()))
    semitones = np.array([d.compute_semitones(hertz) for d in _list_deliveries(table)])
    return log_f0 + parameters.expand_to_frames(semitones) * SEMITONE
