"""Parameter generation with any acoustic model: timing, pitch controls and emphasis."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from festoon.synthesis import emphasis
from festoon.synthesis.durations import check_frame_count, resize_pause, scale_durations
from festoon.synthesis.parameters import DECIBEL, SEMITONE, FloatArray, IntArray, Parameters
from festoon.synthesis.speaker import Speaker
from festoon.synthesis.threads import limit_blas_threads
from festoon.synthesis.vocoders.excitation import get_noise
from festoon_core.errors import FestoonError

TREMOR_HERTZ = 5.5
TREMOR_DECIBELS_PER_SEMITONE = 1.5
MAX_JITTER_SEMITONES = 0.385  # at roughness=1


@dataclass(frozen=True, eq=False)
class ProsodyOverrides:
    """The prosody of an utterance that its contexts do not specify. The arrays are (phones,)."""

    foci: Sequence[emphasis.Focus] = ()
    end_seconds: Sequence[float | None] | None = None
    """The end time of each phone. Takes precedence over every other duration setting."""
    pause_seconds: Mapping[int, float] = field(default_factory=dict)
    """Exact durations, by phone index."""
    rates: FloatArray | None = None
    semitones: FloatArray | None = None
    decibels: FloatArray | None = None


def generate_parameters(
    speaker: Speaker, contexts: Sequence[str], overrides: ProsodyOverrides
) -> Parameters:
    """Generate the parameters of one utterance, whose `contexts` match the voice's label spec."""
    controls, acoustic_format = speaker.controls, speaker.acoustic_format
    try:
        with limit_blas_threads(), np.errstate(over="raise", divide="raise", invalid="raise"):
            durations = _compute_durations(speaker, contexts, overrides)
            check_frame_count(int(durations.sum()), acoustic_format.frame_period)
            shape_pitch = partial(_shape_pitch, speaker, durations, overrides.foci)
            parameters = speaker.acoustic_model.generate_parameters(
                contexts, durations, controls, shape_pitch
            )
            spectrum = acoustic_format.spectrum_coding.postprocess(
                parameters.spectrum, controls.postfilter, acoustic_format.alpha
            )
            parameters = _shape_energy(
                replace(parameters, spectrum=spectrum), speaker, overrides.foci
            )
            return _modulate_prosody(parameters, speaker, overrides)
    except FloatingPointError, np.linalg.LinAlgError:
        raise FestoonError("the voice generates non-finite parameters; it may be corrupt") from None


def _compute_durations(
    speaker: Speaker, contexts: Sequence[str], overrides: ProsodyOverrides
) -> IntArray:
    def convert_to_frames(seconds: float) -> float:
        # Rounding makes half a frame exactly 0.5.
        return round(seconds / speaker.acoustic_format.frame_seconds, 6)

    voice, controls = speaker.acoustic_model, speaker.controls
    if overrides.end_seconds is not None:
        ends = [None if end is None else convert_to_frames(end) for end in overrides.end_seconds]
        return voice.predict_durations(contexts, 1, ends).durations
    durations, quietest_states = voice.predict_durations(contexts, controls.speed, None)
    if overrides.foci and "duration" not in voice.label_spec.learned_emphasis:
        durations = emphasis.shape_durations(durations, overrides.foci, controls.emphasis)
    if overrides.rates is not None:
        durations = scale_durations(durations, 1 / overrides.rates)
    for phone, seconds in overrides.pause_seconds.items():
        frame_count = round(convert_to_frames(seconds))
        durations[phone] = resize_pause(durations[phone], frame_count, quietest_states[phone])
    return durations


def _shape_pitch(
    speaker: Speaker, durations: IntArray, foci: Sequence[emphasis.Focus], log_f0: FloatArray
) -> FloatArray:
    controls = speaker.controls
    if controls.pitch_range != 1 and not np.isnan(log_f0).all():
        log_f0 = log_f0 + (controls.pitch_range - 1) * (log_f0 - np.nanmean(log_f0))
    log_f0 = log_f0 + controls.semitones * SEMITONE
    if not (foci and controls.emphasis):
        return log_f0
    prosody = Parameters(durations, np.empty((len(log_f0), 0)), log_f0)
    is_learned = "pitch" in speaker.label_spec.learned_emphasis
    return emphasis.shape_pitch(prosody, foci, controls.emphasis, is_learned).log_f0


def _shape_energy(
    parameters: Parameters, speaker: Speaker, foci: Sequence[emphasis.Focus]
) -> Parameters:
    strength, coding = speaker.controls.emphasis, speaker.acoustic_format.spectrum_coding
    if not (foci and strength) or "energy" in speaker.label_spec.learned_emphasis:
        return parameters
    return emphasis.shape_energy(parameters, foci, strength, coding)


def _modulate_prosody(
    parameters: Parameters, speaker: Speaker, overrides: ProsodyOverrides
) -> Parameters:
    """Add the pitch and volume in `overrides`, and the tremor and jitter of `speaker`."""
    controls, acoustic_format = speaker.controls, speaker.acoustic_format
    frame_count = len(parameters.log_f0)
    semitones, decibels = np.zeros((2, frame_count))
    if overrides.semitones is not None:
        semitones += parameters.expand_to_frames(overrides.semitones)
    if overrides.decibels is not None:
        decibels += parameters.expand_to_frames(overrides.decibels)
    if controls.tremor:
        phase_step = 2 * np.pi * TREMOR_HERTZ * acoustic_format.frame_seconds
        modulation = np.sin(phase_step * np.arange(frame_count))
        semitones += controls.tremor * modulation
        decibels += controls.tremor * TREMOR_DECIBELS_PER_SEMITONE * modulation
    if controls.roughness:
        # Differenced noise displaces single pulses; white noise would also blur the intonation.
        jitter = np.diff(get_noise(0, frame_count + 1))
        semitones += controls.roughness * MAX_JITTER_SEMITONES * jitter
    spectrum = parameters.spectrum
    if decibels.any():
        spectrum = acoustic_format.spectrum_coding.apply_gain(spectrum, decibels * DECIBEL)
    return replace(parameters, spectrum=spectrum, log_f0=parameters.log_f0 + semitones * SEMITONE)
