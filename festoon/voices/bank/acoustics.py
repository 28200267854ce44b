"""Measures a speaker by synthesizing a fixed passage."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from festoon.audio.loudness import measure_power_decibels
from festoon.audio.signal_libraries import pyworld
from festoon.synthesis.parameters import SEMITONE, FloatArray
from festoon.synthesis.speaker import Speaker
from festoon.synthesis.speech import Speech
from festoon.synthesis.utterances import speak_utterances
from festoon.voices.bank.measurements import VoiceMeasurements
from festoon.voices.bundled import build_bundled_speaker
from festoon_core.errors import FestoonError
from frontend.pipeline import FrontEnd
from frontend.utterance import Utterance

PASSAGE = (
    "Early one morning the miller walked along the river to the market.",
    "His daughter followed with a basket of warm bread and a jar of honey.",
    "Would anybody in the village remember who they were?",
    "By noon the old road was empty, and all the world lay quiet.",
    "Nobody saw the small green boat that drifted under the bridge.",
)
MONOTONE_SENTENCE_COUNT = 2
REFERENCE_VOICE = "slt"  # for the vocal tract length
SAMPLE_RATE = 16_000
FREQUENCIES = np.geomspace(200, 6400, 251)
"""The bins of a spectrum, in Hz. On this log axis, a change of tract length is a shift."""
F0_LIMITS_HERTZ = 30, 2000
FORMANT_BINS = slice(25, 215)
MAX_SHIFT_BINS = 25
TREND_WINDOW_BINS = 61
TIMBRE_COEFFICIENT_COUNT = 6
WINDOW_SECONDS = 0.03


def measure_speaker(speaker: Speaker) -> VoiceMeasurements:
    """Synthesize the passage with `speaker` and measure the result.

    Intonation would inflate noise and tremor, so these are measured at constant pitch.
    """
    utterances = analyze_passage()
    clips = _synthesize_clips(speaker, utterances)
    monotone_speaker = speaker.replace_controls(pitch_range=0)
    monotone_clips = _synthesize_clips(monotone_speaker, utterances[:MONOTONE_SENTENCE_COUNT])
    spectra = _compute_vowel_spectra(clips)
    mean_spectrum = spectra.mean(axis=0)
    contour = np.concatenate([_compute_semitones(clip) for clip in clips])
    low, median, high = np.nanpercentile(contour, [10, 50, 90])
    residuals = np.concatenate([c - np.nanmean(c) for c in map(_compute_semitones, monotone_clips)])
    return VoiceMeasurements(
        pitch=float(np.exp(median * SEMITONE)),
        pitch_range=float(high - low),
        rate=len(spectra) / sum(word.end - word.start for clip in clips for word in clip.words),
        tract_length=_estimate_tract_length(spectra),
        tilt=float(np.polyfit(np.log2(FREQUENCIES), mean_spectrum, 1)[0]),
        harmonicity=_measure_harmonicity(monotone_clips),
        jitter=float(np.median(np.abs(_drop_unvoiced(np.diff(residuals, 2))))),
        tremor=_measure_tremor(residuals),
        loudness=_measure_word_level(clips),
        timbre=_compute_timbre(mean_spectrum),
    )


@cache
def analyze_passage() -> list[Utterance]:
    return list(map(FrontEnd(contrast=False).utterance, PASSAGE))


def _synthesize_clips(speaker: Speaker, utterances: Sequence[Utterance]) -> list[Speech]:
    clips = [speech.resample(SAMPLE_RATE) for speech in speak_utterances(utterances, speaker)]
    if not all(len(_drop_unvoiced(np.diff(_compute_semitones(clip), 2))) for clip in clips):
        raise FestoonError("cannot be measured: a sentence of the passage has no voiced frames")
    return clips


def _compute_semitones(clip: Speech) -> FloatArray:
    return np.log(clip.pitch[:, 1]) / SEMITONE


def _drop_unvoiced(values: FloatArray) -> FloatArray:
    return values[~np.isnan(values)]


def _locate_vowels(clip: Speech) -> tuple[FloatArray, FloatArray]:
    """Return each vowel's midpoint in seconds, and its F0 in Hz."""
    times = np.array([(p.start + p.end) / 2 for p in clip.phones if p.name[0] in "aeiou"])
    f0 = np.interp(times, *clip.pitch[~np.isnan(clip.pitch[:, 1])].T)
    return times, f0.clip(*F0_LIMITS_HERTZ)


def _compute_vowel_spectra(clips: Sequence[Speech]) -> FloatArray:
    """Return (vowels, FREQUENCIES) spectral envelopes, in dB."""
    spectra = []
    for clip in clips:
        samples, (times, f0) = clip.samples.astype(np.float64), _locate_vowels(clip)
        for envelope in pyworld.cheaptrick(samples, f0, times, SAMPLE_RATE, fft_size=2048):
            bins = np.linspace(0, SAMPLE_RATE / 2, len(envelope))
            spectra.append(np.interp(FREQUENCIES, bins, 10 * np.log10(envelope)))
    return np.array(spectra)


def _measure_harmonicity(clips: Sequence[Speech]) -> float:
    vowels = ((clip, *vowel) for clip in clips for vowel in zip(*_locate_vowels(clip), strict=True))
    periodicity = np.clip(np.mean([_measure_periodicity(*vowel) for vowel in vowels]), 0.01, 0.999)
    return float(10 * np.log10(periodicity / (1 - periodicity)))


def _measure_periodicity(clip: Speech, seconds: float, f0: float) -> float:
    """Return the maximum normalized autocorrelation at a lag of about one period."""
    period, width = SAMPLE_RATE / f0, round(WINDOW_SECONDS * SAMPLE_RATE)
    start = max(0, round(seconds * SAMPLE_RATE - (width + period) / 2))
    length = width + round(1.1 * period) + 2
    samples = np.resize(clip.samples[start : start + length], length).astype(np.float64)
    samples = np.diff(samples)  # pre-emphasis
    lagged = sliding_window_view(samples, width)[round(0.9 * period) :]
    return float(np.max(_normalize_rows(lagged) @ _normalize_rows(samples[:width]), initial=0))


def _normalize_rows(rows: FloatArray) -> FloatArray:
    return rows / (np.linalg.norm(rows, axis=-1, keepdims=True) + 1e-12)


def _estimate_tract_length(spectra: FloatArray) -> float:
    """Return the frequency ratio that best aligns each vowel's formants with the reference's."""
    formants, reference = _remove_trend(spectra), _compute_reference_formants()
    shifts = np.arange(-MAX_SHIFT_BINS, MAX_SHIFT_BINS + 1)
    candidates = (np.roll(formants, shift, axis=1)[:, FORMANT_BINS] for shift in shifts)
    similarity = np.array([np.sum(_normalize_rows(rows) * reference) for rows in candidates])
    weights = np.maximum(similarity - 0.8 * similarity.max(), 1e-9)  # the peak's centroid
    return float((FREQUENCIES[1] / FREQUENCIES[0]) ** np.average(shifts, weights=weights))


def _remove_trend(spectra: FloatArray) -> FloatArray:
    """Subtract the moving average, which depends on the glottal source more than on the tract."""
    padded = np.pad(spectra, [(0, 0), (TREND_WINDOW_BINS // 2,) * 2], mode="edge")
    return spectra - sliding_window_view(padded, TREND_WINDOW_BINS, axis=1).mean(axis=2)


@cache
def _compute_reference_formants() -> FloatArray:
    clips = _synthesize_clips(build_bundled_speaker({REFERENCE_VOICE: 1}, None), analyze_passage())
    return _normalize_rows(_remove_trend(_compute_vowel_spectra(clips))[:, FORMANT_BINS])


def _measure_tremor(residuals: FloatArray) -> float:
    """Return the modulation depth from the lag-2 autocovariance, to which jitter adds nothing."""
    autocovariance = float(np.mean(_drop_unvoiced(residuals[2:] * residuals[:-2])))
    return float(np.sqrt(2 * max(autocovariance, 0)))


def _measure_word_level(clips: Sequence[Speech]) -> float:
    words = [
        clip.samples[int(word.start * SAMPLE_RATE) : int(word.end * SAMPLE_RATE)]
        for clip in clips
        for word in clip.words
    ]
    return measure_power_decibels(np.concatenate(words))


def _compute_timbre(spectrum: FloatArray) -> tuple[float, ...]:
    """Return the cosine coefficients of `spectrum` that follow its level and tilt, in dB."""
    angles = np.pi * (np.arange(len(FREQUENCIES)) + 0.5) / len(FREQUENCIES)
    basis = np.cos(np.outer(np.arange(2, 2 + TIMBRE_COEFFICIENT_COUNT), angles))
    return tuple((basis @ spectrum * np.sqrt(2) / len(FREQUENCIES)).tolist())
