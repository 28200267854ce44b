"""Corrections of the spectral stream, stored in the model so that any engine applies them.

Averaging in the leaves flattens formants, transitions and loudness, and turns the background of the
recordings into a stationary hiss.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from festoon.alignment.training_examples import TrainingExample
from festoon.hmm.training.clustering import graft_tree
from festoon.hmm.training.estimation import accumulate_state
from festoon.hmm.training.stability import (
    MAX_FILTER_RADIUS,
    make_stability_probes,
    measure_filter_radii,
)
from festoon.hmm.training.statistics import ObservationSpace
from festoon.hmm.trees import Tree, TreeModel
from festoon.hmm.voice import Voice
from festoon.synthesis.parameters import DECIBEL
from festoon.synthesis.spectra import make_warped_basis
from hts_questions.question import Question

FORMANT_SCALES = (1.3, 1.2, 1.1, 1.0)
"""Of the cepstrum after c1, as by a postfilter. The first that keeps hts_engine stable is used."""
TILT_VARIANCE_SCALES = (1.0, 0.85, 0.7, 0.55)
"""Of the global variance of c1, likewise."""
DELTA_SCALE = 1.4
GAIN_VARIANCE_SCALE = 1.4
PAUSE_DECIBELS = (-20, -40, -40, -40, -20)
"""By state. The outer ones hold the end and the start of the adjacent sounds."""
POWER_FFT_LENGTH = 256


def enhance_voice(voice: Voice, examples: Sequence[TrainingExample]) -> Voice:
    """Return `voice`, which was trained on `examples`, with every correction."""
    frames = np.vstack([e.features.spectrum[e.frame_words >= 0] for e in examples])
    centre, utterances = frames.mean(axis=0, dtype=float), make_stability_probes(examples)
    for formant_scale in FORMANT_SCALES:
        sharpened = sharpen_spectrum(voice, centre, formant_scale)
        if measure_filter_radii(sharpened, utterances).formants <= MAX_FILTER_RADIUS:
            break
    for tilt_scale in TILT_VARIANCE_SCALES:
        expanded = _scale_global_variance(sharpened, [GAIN_VARIANCE_SCALE, tilt_scale])
        if measure_filter_radii(expanded, utterances).tilt <= MAX_FILTER_RADIUS:
            break
    return attenuate_pauses(expanded, examples)


def sharpen_spectrum(voice: Voice, centre: np.ndarray, formant_scale: float) -> Voice:
    """Expand the formants by `formant_scale`, and the transitions by `DELTA_SCALE`.

    Formants expand around `centre`, the speaker's mean cepstrum, so that the long-term spectrum
    stays the same. Each leaf keeps its power.
    """
    spectrum, *other_streams = voice.streams
    size, alpha = spectrum.vector_length, voice.acoustic_format.alpha
    lifter = np.where(np.arange(size) < 2, 1, formant_scale).astype(np.float32)
    scales, trees = np.tile(lifter, len(spectrum.windows)), []
    for tree in spectrum.model.trees:
        means, statics = tree.means * scales * DELTA_SCALE, tree.means[:, :size]
        means[:, :size] = sharpened = centre + lifter * (statics - centre)
        means[:, 0] += _compute_log_rms(statics, alpha) - _compute_log_rms(sharpened, alpha)
        trees.append(replace(tree, means=means, variances=tree.variances * scales**2))
    spectrum = replace(spectrum, model=replace(spectrum.model, trees=tuple(trees)))
    return _scale_global_variance(replace(voice, streams=(spectrum, *other_streams)), lifter**2)


def _scale_global_variance(voice: Voice, scales: Sequence[float] | np.ndarray) -> Voice:
    """Multiply the global variance of the first cepstral coefficients by `scales`."""
    spectrum, *other_streams = voice.streams
    assert spectrum.gv
    [tree], factors = spectrum.gv.trees, np.ones(spectrum.vector_length, np.float32)
    factors[: len(scales)] = scales
    # hts_engine multiplies by the stored variance of the global variance, as by a precision.
    tree = replace(tree, means=tree.means * factors, variances=tree.variances / factors**2)
    spectrum = replace(spectrum, gv=replace(spectrum.gv, trees=(tree,)))
    return replace(voice, streams=(spectrum, *other_streams))


def attenuate_pauses(voice: Voice, examples: Sequence[TrainingExample]) -> Voice:
    """Give all pauses one spectral leaf a state: that of `examples`, at `PAUSE_DECIBELS`."""
    pauses = [example for example in examples if (example.phone_words < 0).any()]
    if not (pauses and voice.gv_off):
        return voice
    spectrum, *other_streams = voice.streams
    space = ObservationSpace(spectrum.vector_length, spectrum.windows)
    questions, trees = (*spectrum.model.questions, Question("Pause", voice.gv_off)), []
    for state, tree in enumerate(spectrum.model.trees):
        rows = [accumulate_state(e, "spectrum", space, state)[e.phone_words < 0] for e in pauses]
        mean, variance, _ = space.estimate_pooled_gaussian(np.vstack(rows))
        mean[0] += PAUSE_DECIBELS[state] * DECIBEL
        moments = np.array([[mean], [np.maximum(variance, tree.variances.min(axis=0))]], np.float32)
        trees.append(graft_tree(len(questions) - 1, tree, Tree(tree.nodes[:0], *moments)))
    spectrum = replace(spectrum, model=TreeModel(questions, tuple(trees)))
    return replace(voice, streams=(spectrum, *other_streams))


def _compute_log_rms(cepstra: np.ndarray, alpha: float) -> np.ndarray:
    cosines, _ = make_warped_basis(cepstra.shape[1], POWER_FFT_LENGTH, alpha)
    return np.log(np.exp(2 * cepstra @ cosines).mean(axis=1)) / 2
