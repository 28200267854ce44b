"""Shapes the duration, pitch and energy of emphatic words, with any acoustic model.

The two accents are those of Badino, Clark and Wester, section 3.2. A, the first of a sentence,
peaks early in its syllable and falls. B starts from a dip, peaks late, and is slightly lower.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from festoon.synthesis.durations import scale_durations
from festoon.synthesis.parameters import (
    DECIBEL,
    SEMITONE,
    FloatArray,
    IntArray,
    Parameters,
    smooth_contour,
)
from festoon.synthesis.spectra import MEL_CEPSTRAL_CODING, SpectrumCoding
from frontend.language import PhoneSet
from labels.layout import split_label
from labels.table import LabelTable


class AccentShape(NamedTuple):
    rise_semitones: float
    """Over the word's unshaped peak."""
    margin_semitones: float
    """Over the highest peak of the non-emphatic words."""
    knot_times: tuple[float, ...]
    """0 is the start of the syllable's voicing, and 1 its end."""
    knot_weights: tuple[float, ...]
    """The fraction of the pitch offset that applies at each of `knot_times`."""
    duration_factor: float
    decibels: float


ACCENT_SHAPES = {
    "A": AccentShape(4.5, 2.5, (-0.4, 0.2, 0.45, 1.15, 1.7), (0, 1, 1, -0.1, 0), 1.45, 3.0),
    "B": AccentShape(3.5, 1.5, (-0.4, 0.1, 0.5, 0.7, 1.15), (0, -0.3, 1, 1, 0), 1.55, 2.0),
}
UNACCENTED_DURATION_FACTOR = 1.2
MIN_ACCENT_FRAMES = 50  # a short word such as "it" needs more than `duration_factor`
MAX_DURATION_FACTOR = 2.2
MAX_OFFSET_SEMITONES = 11.0
POST_FOCUS_PITCH_RANGE = 0.5
POST_FOCUS_FLOOR_PERCENTILE = 20  # pitch is compressed towards this percentile
POST_FOCUS_DECIBELS = -1.5
_SYLLABLE_KEYS = ("p6", "b1", "b2")  # position in the syllable, stress, accent


class Focus(NamedTuple):
    """An emphatic span. The ranges hold phone indices."""

    accent_type: str
    """A or B."""
    phones: range
    accented_syllables: tuple[range, ...]
    post_focus: range
    """The phones that follow, up to a pause or the next span."""


class _PhoneProsody(NamedTuple):
    name: str
    emphasis: str
    position_in_syllable: int
    stress: int
    accent: int


def find_foci(table: LabelTable, utterance_index: int) -> list[Focus]:
    """Return the emphatic spans of one utterance of `table`, whatever its layout."""
    if all(word.emphasis == "0" for word in table.utterances[utterance_index].words):
        return []
    rows = table.get_rows(utterance_index)
    columns = (table.column(key)[rows].tolist() for key in _SYLLABLE_KEYS)
    phones = map(_PhoneProsody, table.phones[rows], table.emphases[rows], *columns, strict=True)
    return _group_foci(list(phones), table.layout.phone_set)


def parse_foci(contexts: Sequence[str], phone_set: PhoneSet) -> list[Focus]:
    """Return the spans that the Ke field marks in labels that were read from a file."""
    if not any(f"/Ke:{name}/" in context for context in contexts for name in ACCENT_SHAPES):
        return []
    phones = []
    for fields in map(split_label, contexts):
        numbers = (int(fields[key]) if fields[key].isdigit() else -1 for key in _SYLLABLE_KEYS)
        phones.append(_PhoneProsody(fields["p3"], fields.get("Ke", "0"), *numbers))
    return _group_foci(phones, phone_set)


def _group_foci(phones: list[_PhoneProsody], phone_set: PhoneSet) -> list[Focus]:
    runs: list[tuple[str, range]] = []
    emphases = ("" if phone.name in phone_set.silences else phone.emphasis for phone in phones)
    for emphasis, run in groupby(emphases):
        start = runs[-1][1].stop if runs else 0
        runs.append((emphasis, range(start, start + len(list(run)))))
    foci = []
    for (emphasis, span), (next_emphasis, next_span) in pairwise([*runs, ("", range(0))]):
        if emphasis in ACCENT_SHAPES:
            syllables = _find_accented_syllables(phones, span, phone_set)
            post_focus = next_span if next_emphasis == "0" else range(0)
            foci.append(Focus(emphasis, span, syllables, post_focus))
    return foci


def _find_accented_syllables(
    phones: list[_PhoneProsody], span: range, phone_set: PhoneSet
) -> tuple[range, ...]:
    """Return the accented syllables of `span`, else its first stressed one, else its first."""
    starts = [i for i in span if i == span.start or phones[i].position_in_syllable == 1]
    syllables = [range(*edges) for edges in pairwise([*starts, span.stop])]
    voiced = [s for s in syllables if any(phones[i].name in phone_set.nuclei for i in s)]
    accented = [s for s in voiced if phones[s.start].accent == 1]
    stressed = [s for s in voiced if phones[s.start].stress != 0]
    return tuple(accented or (stressed or voiced or syllables)[:1])


def apply_emphasis(parameters: Parameters, foci: Sequence[Focus]) -> Parameters:
    """Shape `foci` in neutral mel-cepstral `parameters`, generated or from a recording."""
    lengthened = parameters.warp_time(shape_durations(parameters.durations, foci))
    return shape_energy(shape_pitch(lengthened, foci), foci)


def shape_durations(durations: IntArray, foci: Sequence[Focus], strength: float = 1) -> IntArray:
    """Lengthen each focus in `durations`, (phones, states)."""
    factors = np.ones(len(durations))
    for focus in foci:
        factors[focus.phones] = UNACCENTED_DURATION_FACTOR
        min_factor = ACCENT_SHAPES[focus.accent_type].duration_factor
        for syllable in focus.accented_syllables:
            factor = MIN_ACCENT_FRAMES / max(int(durations[syllable].sum()), 1)
            factors[syllable] = np.clip(factor, min_factor, MAX_DURATION_FACTOR)
    return scale_durations(durations, factors**strength)


def shape_pitch(
    parameters: Parameters, foci: Sequence[Focus], strength: float = 1, is_learned: bool = False
) -> Parameters:
    """Compress the pitch after each focus, and raise its accents above the other words.

    With `is_learned`, the model has made the accents, so they are raised only to exceed the others.
    """
    pitch, boundaries = parameters.log_f0 / SEMITONE, parameters.phone_boundaries
    if np.isnan(pitch).all():
        return parameters
    post_focus = smooth_contour(_mask_frames([focus.post_focus for focus in foci], boundaries))
    excursion = np.maximum(pitch - np.nanpercentile(pitch, POST_FOCUS_FLOOR_PERCENTILE), 0)
    pitch = pitch - excursion * post_focus * (1 - POST_FOCUS_PITCH_RANGE**strength)
    plain_peak = _find_peak(pitch[_mask_frames([focus.phones for focus in foci], boundaries) == 0])
    offsets = np.zeros(len(pitch))
    for focus in foci:
        shape = ACCENT_SHAPES[focus.accent_type]
        rise = 0 if is_learned else shape.rise_semitones
        for syllable in focus.accented_syllables:
            # The only accent of a span must exceed the whole span.
            scope = focus.phones if len(focus.accented_syllables) == 1 else syllable
            peak = _find_peak(pitch[_get_frames(scope, boundaries)])
            target = max(peak + rise, plain_peak + shape.margin_semitones)
            _add_accent(offsets, pitch, _get_frames(syllable, boundaries), shape, target)
    return replace(parameters, log_f0=(pitch + strength * smooth_contour(offsets)) * SEMITONE)


def _add_accent(
    offsets: FloatArray, pitch: FloatArray, syllable: slice, shape: AccentShape, target: float
) -> None:
    voiced = syllable.start + np.flatnonzero(~np.isnan(pitch[syllable]))
    if not len(voiced):
        return
    # Quantiles of the voiced frames keep the peak out of a voiceless consonant.
    knots = np.quantile(voiced, np.clip(shape.knot_times, 0, 1))
    knots += (shape.knot_times - np.clip(shape.knot_times, 0, 1)) * len(voiced)
    frames = np.arange(max(int(knots[0]), 0), min(int(knots[-1]) + 1, len(pitch)))
    weights = np.interp(frames, knots, shape.knot_weights)
    peak = _find_peak(pitch[frames[weights >= weights.max()]])
    if np.isfinite(peak):
        offsets[frames] += weights * np.clip(target - peak, 0, MAX_OFFSET_SEMITONES)


def shape_energy(
    parameters: Parameters,
    foci: Sequence[Focus],
    strength: float = 1,
    coding: SpectrumCoding = MEL_CEPSTRAL_CODING,
) -> Parameters:
    """Amplify the accented syllables, and attenuate the phones after each focus."""
    decibels = np.zeros(len(parameters.durations))
    for focus in foci:
        decibels[focus.post_focus] = POST_FOCUS_DECIBELS
        for syllable in focus.accented_syllables:
            decibels[syllable] = ACCENT_SHAPES[focus.accent_type].decibels
    log_gain = parameters.expand_to_frames(decibels * strength * DECIBEL)
    return replace(parameters, spectrum=coding.apply_gain(parameters.spectrum, log_gain))


def _get_frames(phones: range, boundaries: IntArray) -> slice:
    return slice(boundaries[phones.start], boundaries[phones.stop])


def _mask_frames(spans: Sequence[range], boundaries: IntArray) -> FloatArray:
    """Return (frames,): 1 inside `spans` of phones, else 0."""
    mask = np.zeros(boundaries[-1])
    for span in spans:
        mask[_get_frames(span, boundaries)] = 1
    return mask


def _find_peak(pitch: FloatArray) -> float:
    return float(np.nanmax(pitch, initial=-np.inf))
