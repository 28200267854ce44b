"""Accent and emphasis, estimated from recordings.

A word has three cues: its pitch in semitones, its level in decibels, and its log duration. Each is
a residual, after the value expected from the word's phones and position is subtracted.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from festoon.alignment.graph import flatten_syllables
from festoon.audio.frames import FrameIndices
from frontend.language import PhoneSet
from frontend.utterance import Utterance, Word, find_strongest_syllable

# The tables are rounded means over this aligner's output for three speakers.
_PHONES_BY_MILLISECONDS = {
    40: "ax ix dx nx", 50: "d dh ih t uh", 60: "ah b hh hv n r v", 70: "eh g m",
    80: "th uw y zh", 90: "ae f k l p w z", 100: "aa axr el em en er iy jh ng",
    120: "ao ch ey ow s sh", 140: "ay", 170: "aw oy",
}  # fmt: skip
MEAN_MILLISECONDS = {p: ms for ms, names in _PHONES_BY_MILLISECONDS.items() for p in names.split()}
VOWEL_DECIBELS = {"ax": -3.5, "er": -2, "ih": -2, "ae": -1, "ah": -1, "iy": -1, "uw": -1}
SONORANT_CONSONANTS = {"l", "m", "n", "ng", "r", "w", "y"}
DECLINATION_EFFECT = np.array([-3.2, -4.4, 0.05])
"""The change of the cues from the first word of an utterance to the last."""
PREPAUSAL_EFFECT = np.array([0.0, -0.3, 0.24])
SINGLE_PHONE_EFFECT = np.array([-0.4, 0.0, 0.47])
"""The difference between a word of one phone and a very long word."""
ACCENT_EFFECT = np.array([1.8, 3.0, 0.35])
"""The difference between words whose `accent_probability` is 1 and 0."""
PRIOR_DEVIATION = np.array([1.5, 2.1, 0.22])
PRIOR_WORD_COUNT = 20
"""The weight of `PRIOR_DEVIATION`, in words of the speaker."""
MIN_DEVIATION = 0.6 * PRIOR_DEVIATION
MIN_VOICED_FRAMES = 4

CUE_WEIGHTS = np.array([1.2, 0.9, 0.9])
CUE_LIMITS = np.array([4.0, 3.0, 2.5])
"""In standard deviations. One cue alone may be a pitch error, a cough or a hesitation."""
TEXT_WEIGHT = 3.0
"""The weight of `accent_probability`, which decides where the cues are near average."""
ACCENT_THRESHOLDS = (0.0, 2.4)
POSSIBLE_EMPHASIS_THRESHOLD = 5.4
CLEAR_EMPHASIS_THRESHOLD = 6.8
MAX_NEUTRAL_EMPHASIS_RATE = 0.015
"""In a neutral corpus, the fraction of words up to which possible emphasis is accepted."""


class PhoneProsody(NamedTuple):
    """A recording's prosody. Each array is (segments,)."""

    frame_counts: FrameIndices
    semitones: np.ndarray
    """The mean pitch; NaN with fewer than `MIN_VOICED_FRAMES`."""
    decibels: np.ndarray
    """The peak level."""


def measure_phone_prosody(
    pitch: np.ndarray, decibels: np.ndarray, ends: FrameIndices
) -> PhoneProsody:
    """Reduce each frame's `pitch` in Hz and level in `decibels` to the segments with `ends`."""
    starts = np.append(0, ends[:-1])
    # The median filter removes brief octave errors, and voicing too short to have a pitch.
    pitch = ndimage.median_filter(np.pad(pitch, (0, 1))[: len(decibels)], 9)
    voiced_counts = np.add.reduceat(pitch > 0, starts)
    sums = np.add.reduceat(12 * np.log2(np.maximum(pitch, 1)), starts)
    semitones = sums / np.where(voiced_counts >= MIN_VOICED_FRAMES, voiced_counts, np.nan)
    peaks = np.maximum.reduceat(ndimage.uniform_filter1d(decibels, 7), starts)
    return PhoneProsody(ends - starts, semitones, peaks)


def mark_prominence(
    measured: Sequence[tuple[Utterance, PhoneProsody]], phone_set: PhoneSet
) -> None:
    """Set each word's `accent`, `prominence` and `span` from the recordings of one speaker.

    An utterance in which the user marked emphasis keeps its spans.
    """
    if not measured:
        return
    words = [word for utterance, _ in measured for word in utterance.words if word.syllables]
    cues = np.vstack([_compute_residual_cues(*pair, phone_set) for pair in measured])
    deviation = _estimate_deviation(cues)
    priors = np.array([word.accent_probability for word in words]) - 0.5
    strengths = _combine_cues(cues + np.outer(priors, ACCENT_EFFECT), deviation)
    levels = np.digitize(strengths + TEXT_WEIGHT * priors, ACCENT_THRESHOLDS)
    for word, level in zip(words, levels.tolist(), strict=True):
        word.accent, word.prominence = level > 0, level
    # An ordinary accent on a word that is usually unaccented is not emphasis.
    excess = _combine_cues(cues + np.outer(np.minimum(priors, 0), ACCENT_EFFECT), deviation)
    emphatic_words = {words[index] for index in _select_emphatic_indices(excess)}
    for utterance, _ in measured:
        if not any(word.span for word in utterance.words):
            _mark_spans(utterance.words, emphatic_words)


def _compute_residual_cues(
    utterance: Utterance, prosody: PhoneProsody, phone_set: PhoneSet
) -> np.ndarray:
    """Return (spoken words, 3), relative to the median of the utterance."""
    words = [word for word in utterance.words if word.syllables]
    cues = np.array(list(_measure_cues(utterance, prosody, phone_set.nuclei)))
    cues -= np.outer(np.linspace(-0.5, 0.5, len(words)), DECLINATION_EFFECT)
    cues -= np.outer([word.pauses > 0 for word in words], PREPAUSAL_EFFECT)
    cues -= np.outer([word.accent_probability - 0.5 for word in words], ACCENT_EFFECT)
    is_unvoiced = np.isnan(cues[:, 0])
    cues[is_unvoiced, 0] = min(cues[~is_unvoiced, 0], default=0)
    return cues - np.median(cues, axis=0)


def _measure_cues(
    utterance: Utterance, prosody: PhoneProsody, nuclei: frozenset[str]
) -> Iterator[np.ndarray]:
    start, sonorants = utterance.leading_pauses, nuclei | SONORANT_CONSONANTS
    for word in utterance.words:
        phones = flatten_syllables(word.syllables)
        stop = start + len(phones)
        if phones:
            preceding = word.syllables[: find_strongest_syllable(word.syllables)]
            onset = min(len(flatten_syllables(preceding)), len(phones) - 1)
            vowel = next((i for i in range(onset, len(phones)) if phones[i] in nuclei), onset)
            # A pitch accent often peaks just after its vowel.
            width = 1 + (vowel + 1 < len(phones) and phones[vowel + 1] in sonorants)
            pitch = np.fmax.reduce(prosody.semitones[start + vowel :][:width])
            level = prosody.decibels[start + vowel] - VOWEL_DECIBELS.get(phones[vowel], 0)
            ratio = prosody.frame_counts[start:stop].sum() / sum(
                MEAN_MILLISECONDS[p] for p in phones
            )
            yield np.array([pitch, level, np.log(ratio)]) - SINGLE_PHONE_EFFECT / len(phones)
        start = stop + word.pauses


def _estimate_deviation(cues: np.ndarray) -> np.ndarray:
    """Return each cue's standard deviation, from the median so that emphasis does not widen it."""
    robust = 1.48 * np.median(np.abs(cues), axis=0)
    blended = np.average([robust, PRIOR_DEVIATION], axis=0, weights=[len(cues), PRIOR_WORD_COUNT])
    return np.maximum(blended, MIN_DEVIATION)


def _combine_cues(cues: np.ndarray, deviation: np.ndarray) -> np.ndarray:
    return np.clip(cues / deviation, -CUE_LIMITS, CUE_LIMITS) @ CUE_WEIGHTS


def _select_emphatic_indices(strengths: np.ndarray) -> np.ndarray:
    ranking = np.argsort(-strengths, kind="stable")
    candidates = ranking[: np.count_nonzero(strengths >= POSSIBLE_EMPHASIS_THRESHOLD)]
    clear_count = np.count_nonzero(strengths >= CLEAR_EMPHASIS_THRESHOLD)
    limit = int(MAX_NEUTRAL_EMPHASIS_RATE * len(strengths))
    # Counts far above the false-positive rate show a corpus that was read with emphasis.
    is_neutral = clear_count <= limit + 1 and len(candidates) <= 2 * limit + 4
    return candidates[: max(clear_count, limit)] if is_neutral else candidates


def _mark_spans(words: Sequence[Word], emphatic_words: set[Word]) -> None:
    """Give one span to consecutive emphatic words that have no pause between them."""
    span = 0
    for number, word in enumerate(words, 1):
        span = word.span = (span or number) if word in emphatic_words else 0
        if word.pauses:
            span = 0
