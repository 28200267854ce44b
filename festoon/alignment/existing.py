"""The user's existing alignments: their phones and boundaries are kept, and states are inferred."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from festoon.alignment.features import Float32Array
from festoon.alignment.graph import Realization, Segmentation
from festoon.alignment.matching import assign_phones_to_words, convert_tag_phones
from festoon.alignment.model import AlignmentModel
from festoon.alignment.viterbi import find_chain_path
from festoon.audio.frames import (
    FRAME_SECONDS,
    FrameIndices,
    convert_to_frames,
    enforce_min_duration,
)
from festoon_core.errors import FestoonError
from frontend.language import PhoneSet
from frontend.utterance import Seconds, Utterance
from labels.formats.base import TierInterval
from labels.formats.registry import read_label_record
from labels.formats.textgrid import normalize_phone_name, parse_stress
from labels.ipa_phones import convert_ipa_phones, has_ipa_phones
from labels.label import TICKS_PER_SECOND
from labels.phone_matching import MAX_PHONES, OOV_PHONE, StressedPhone
from labels.states import STATES_PER_PHONE, count_states

MAX_SECONDS = 3600
ROUNDING_SECONDS = 0.025
"""A gap or overlap between two labels that is this short is ignored."""
LENGTH_TOLERANCE_FRAMES = 10
"""How much longer or shorter than its recording an alignment may be."""
MAX_FINAL_PAUSE_GROWTH = 0.15
MAX_FINAL_PAUSE_GROWTH_FRAMES = 100
"""Some aligners stop inside the final pause. It may grow by the smaller of these two limits."""


class ExistingAlignment(NamedTuple):
    realization: Realization
    state_ends: FrameIndices
    """(phones, STATES_PER_PHONE), interpolated linearly where `is_fixed` is false."""
    is_fixed: NDArray[np.bool_]

    @property
    def frame_count(self) -> int:
        return int(self.state_ends[-1, -1])

    def fits_length(self, frame_count: int) -> bool:
        """Return whether the last segment may be extended or cut to end at `frame_count`."""
        growth = min(int(MAX_FINAL_PAUSE_GROWTH * self.frame_count), MAX_FINAL_PAUSE_GROWTH_FRAMES)
        max_growth = max(LENGTH_TOLERANCE_FRAMES, growth if self.realization.pauses[-1] else 0)
        return -LENGTH_TOLERANCE_FRAMES <= frame_count - self.frame_count <= max_growth

    def segment_uniformly(self, frame_count: int) -> Segmentation:
        """Return the interpolated states, each at least a frame long, ending at `frame_count`."""
        ends = enforce_min_duration(self.state_ends.ravel(), frame_count, 1)
        return Segmentation(self.realization, ends.reshape(-1, STATES_PER_PHONE))

    def find_segmentation(self, scores: Float32Array, model: AlignmentModel) -> Segmentation:
        """Return the most likely state ends between each two fixed boundaries."""
        ends = self.segment_uniformly(len(scores)).state_ends.ravel()
        states = model.get_states(self.realization.list_phones(model.phone_set))
        for first, stop in pairwise([0, *np.flatnonzero(self.is_fixed) + 1]):
            start, nodes = ends[first - 1] if first else 0, np.arange(stop - first)
            path = find_chain_path(scores[start : ends[stop - 1]], states[first:stop])
            if path is not None:
                ends[first:stop] = start + np.searchsorted(path, nodes, side="right")
        return Segmentation(self.realization, ends.reshape(-1, STATES_PER_PHONE))

    def restore_phone_ends(self, state_ends: FrameIndices) -> FrameIndices:
        """Return the fixed boundaries, even around a phone that is too short for five states."""
        ends = np.where(self.is_fixed, self.state_ends, state_ends)[:, -1]
        return enforce_min_duration(ends, state_ends[-1, -1], 1)


class _TimedPhone(NamedTuple):
    name: str
    start: Seconds
    ends: list[Seconds]
    """One for each state, or one for the whole phone."""


def build_existing_alignment(
    realization: Realization, ends: list[list[Seconds]]
) -> ExistingAlignment:
    """`ends` has, for each phone, the end times of all its states, of its last, or of none."""
    times = np.array([[np.nan] * (STATES_PER_PHONE - len(known)) + known for known in ends])
    is_fixed = ~np.isnan(times)
    boundaries = convert_to_frames(np.minimum(times[is_fixed], MAX_SECONDS))
    frames = np.interp(np.arange(times.size), [-1, *np.flatnonzero(is_fixed)], [0, *boundaries])
    state_ends = np.floor(frames + 0.5).astype(np.int64).reshape(times.shape)
    return ExistingAlignment(realization, state_ends, is_fixed)


def read_existing_alignment(
    path: Path, utterance: Utterance, phone_set: PhoneSet, excerpt: Sequence[TierInterval] = ()
) -> ExistingAlignment:
    """Read a TextGrid, .utt or label file, and assign its phones to the words of `utterance`.

    `excerpt` replaces the file's phones, if the utterance is only a part of it.
    """
    segments = _convert_intervals(excerpt) or _read_timed_phones(path, phone_set)
    segments = _fill_gaps(segments, phone_set, path)
    if has_ipa_phones([segment.name for segment in segments], phone_set):
        intervals = [TierInterval(start, ends[-1], name) for name, start, ends in segments]
        try:
            segments = _convert_intervals(convert_ipa_phones(intervals, utterance.words, phone_set))
        except FestoonError as error:
            raise FestoonError(error.message, path) from None
    phones = [_parse_phone(segment.name, phone_set, path) for segment in segments]
    if utterance.omissions:
        phones = convert_tag_phones(phones, utterance.words, phone_set)
    realization, sizes = assign_phones_to_words(phones, utterance.words, phone_set, path)
    ends: list[list[Seconds]] = []
    for segment, size in zip(segments, sizes, strict=True):
        ends += [segment.ends] if size == 1 else [*[[]] * (size - 1), segment.ends[-1:]]
    return build_existing_alignment(realization, ends)


def _convert_intervals(phones: Sequence[TierInterval]) -> list[_TimedPhone]:
    return [_TimedPhone(text, start, [end]) for start, end, text in phones]


def _read_timed_phones(path: Path, phone_set: PhoneSet) -> list[_TimedPhone]:
    record = read_label_record(path, phone_set)
    if record.phones:
        return _convert_intervals(record.phones)
    labels = record.labels
    if labels[0].end is None:
        raise FestoonError("the labels have no times; remove the file to realign", path)
    try:
        count = count_states(labels)
    except FestoonError as error:
        raise FestoonError(error.message, path) from None
    times = np.array([(label.start, label.end) for label in labels]) / TICKS_PER_SECOND
    starts, state_ends = times[::count, 0], times[:, 1].reshape(-1, count).tolist()
    return [
        _TimedPhone(label.phone, start, ends if count == STATES_PER_PHONE else ends[-1:])
        for label, start, ends in zip(labels[::count], starts, state_ends, strict=True)
    ]


def _fill_gaps(segments: list[_TimedPhone], phone_set: PhoneSet, path: Path) -> list[_TimedPhone]:
    """Insert a pause in each gap, and drop the zero-length pauses that HTK's aligners write."""
    if len(segments) > MAX_PHONES or segments[-1].ends[-1] > MAX_SECONDS:
        raise FestoonError(f"over {MAX_PHONES} phones or {MAX_SECONDS} s; split it up", path)
    contiguous, end = [], 0.0
    for number, segment in enumerate(segments, 1):
        if segment.start < end - ROUNDING_SECONDS:
            raise FestoonError(f"phone {number} starts before phone {number - 1} ends", path)
        if segment.start > end + ROUNDING_SECONDS:
            contiguous.append(_TimedPhone(phone_set.pause, end, [segment.start]))
        end = segment.ends[-1]
        is_empty = end - segment.start < FRAME_SECONDS / 2
        if not (is_empty and normalize_phone_name(segment.name, phone_set) == phone_set.pause):
            contiguous.append(segment)
    return contiguous


def _parse_phone(text: str, phone_set: PhoneSet, path: Path) -> StressedPhone:
    name = normalize_phone_name(text, phone_set)
    if name in (*phone_set.silences, "ssil"):
        return StressedPhone(phone_set.pause)
    if name not in (*phone_set.phones, OOV_PHONE):
        message = f"{text[:40]!r} is not in ARPAbet or Festival's {phone_set.name} phone set"
        raise FestoonError(message, path)
    return StressedPhone(name, parse_stress(text))
