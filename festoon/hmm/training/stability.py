"""The stability of hts_engine's MLSA filter, which overflows on extreme spectra.

Each of its two stages approximates exp(F) by a Padé approximant, whose nearest pole is at
|F| = 7.65. Festoon's own vocoder has no such limit.
"""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from festoon.alignment.training_examples import TrainingExample
from festoon.audio.pitch import sample_evenly
from festoon.hmm.voice import Voice
from festoon.synthesis.pipeline import generate_from_labels
from festoon.synthesis.speaker import Speaker

MAX_FILTER_RADIUS = 7.35
PROBE_COUNT = 8
MIN_VOICED_FRACTION = 0.4
FREQUENCY_COUNT = 128


class FilterRadii(NamedTuple):
    """The maximum of |F| in each stage."""

    tilt: float
    formants: float


def make_stability_probes(examples: Sequence[TrainingExample]) -> list[list[str]]:
    """Return the contexts of some of `examples`, without their voiceless phones.

    Such an utterance varies little, so global variance expands it the most.
    """
    probes = []
    for example in sample_evenly(examples, PROBE_COUNT):
        lengths = example.durations.sum(axis=1)
        is_voiced = ~np.isnan(example.features.log_f0)
        counts = np.add.reduceat(is_voiced, example.state_ends[:, -1] - lengths, dtype=int)
        is_kept = (counts >= MIN_VOICED_FRACTION * lengths) | (example.phone_words < 0)
        probes.append(list(compress(example.contexts, is_kept)) or example.contexts)
    return probes


def measure_filter_radii(voice: Voice, utterances: Sequence[Sequence[str]]) -> FilterRadii:
    """Return the maxima over the contexts in `utterances`."""
    alpha, size = voice.acoustic_format.alpha, voice.streams[0].vector_length
    lags = np.arange(size)[:, None] - np.arange(size)
    to_filter_coefficients = np.tril((-alpha) ** np.abs(lags))
    delays = np.exp(-1j * np.linspace(0, np.pi, FREQUENCY_COUNT))
    basis = (delays + alpha) * delays ** np.arange(1, size - 1)[:, None]
    radii = []
    for contexts in utterances:
        b = generate_from_labels(Speaker(voice), contexts).spectrum @ to_filter_coefficients
        radii.append(((1 + alpha) * np.abs(b[:, 1]).max(), np.abs(b[:, 2:] @ basis).max()))
    return FilterRadii(*np.max(radii, axis=0).tolist())
