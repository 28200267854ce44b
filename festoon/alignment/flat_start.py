"""Flat-start training of an `AlignmentModel` from recordings and their transcripts."""

from collections.abc import Sequence

import numpy as np

from festoon.alignment.features import SPEECH_DECIBELS, AlignmentFeatures
from festoon.alignment.graph import SearchGraph, WordSlot, flatten_syllables
from festoon.alignment.model import AlignmentModel, list_modelled_phones
from festoon.alignment.viterbi import IndexArray
from frontend.language import PhoneSet
from labels.states import STATES_PER_PHONE

SINGLE_GAUSSIAN_ITERATIONS = 10
ITERATIONS_PER_SPLIT = 2
PRIOR_FRAMES = 5.0  # keeps a Gaussian with few frames near its previous estimate

type TranscribedFeatures = tuple[Sequence[WordSlot], AlignmentFeatures]


def train_single_gaussians(
    examples: Sequence[TranscribedFeatures], phone_set: PhoneSet
) -> AlignmentModel:
    """Train one Gaussian per state, starting from a uniform segmentation of each example."""
    vectors = np.vstack([features.vectors for _, features in examples[:100]])
    ones = np.ones((1, STATES_PER_PHONE * len(list_modelled_phones(phone_set)), 1), np.float32)
    means, variances = ones * vectors.mean(axis=0), ones * vectors.var(axis=0)
    model = AlignmentModel(phone_set, ones[..., 0], means, variances)
    statistics = (
        model.accumulate_statistics(features, _segment_uniformly(slots, features, model))
        for slots, features in examples
    )
    model = model.apply_map(sum(statistics, np.zeros(())), PRIOR_FRAMES)
    return _reestimate_model(model, examples, SINGLE_GAUSSIAN_ITERATIONS)


def grow_mixtures(
    model: AlignmentModel, examples: Sequence[TranscribedFeatures], component_count: int
) -> AlignmentModel:
    """Split every Gaussian in two and re-estimate, until each state has `component_count`."""
    rng = np.random.default_rng(0)
    while len(model.weights) < component_count:
        signs = rng.choice([-1, 1], model.means.shape).astype(np.float32)
        offsets = 0.2 * np.sqrt(model.variances) * signs
        model = AlignmentModel(
            model.phone_set,
            np.vstack([model.weights, model.weights]) / np.float32(2),
            np.vstack([model.means - offsets, model.means + offsets]),
            np.vstack([model.variances, model.variances]),
        )
        model = _reestimate_model(model, examples, ITERATIONS_PER_SPLIT)
    return model


def _reestimate_model(
    model: AlignmentModel, examples: Sequence[TranscribedFeatures], iteration_count: int
) -> AlignmentModel:
    for _ in range(iteration_count):
        total = np.zeros(())
        for slots, features in examples:
            if path := SearchGraph(slots, model).find_segmentation(model.score_frames(features)):
                total = total + model.accumulate_statistics(features, path.list_frame_states(model))
        model = model.apply_map(total, PRIOR_FRAMES)
    return model


def _segment_uniformly(
    slots: Sequence[WordSlot], features: AlignmentFeatures, model: AlignmentModel
) -> IndexArray:
    """Return each frame's state: the phones between the first and last loud frame, else pause."""
    first, last = np.flatnonzero(features.decibels > SPEECH_DECIBELS - 5)[[0, -1]]
    speech = model.get_states([p for slot in slots for p in flatten_syllables(slot.variants[0])])
    pause = np.arange(STATES_PER_PHONE)
    spans = [(pause, first), (speech, last - first), (pause, len(features.decibels) - last)]
    return np.concatenate([states[np.arange(size) * len(states) // size] for states, size in spans])
