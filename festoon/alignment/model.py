"""The aligner's model: five states per phone, each a mixture of diagonal Gaussians."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from festoon.alignment.features import AlignmentFeatures, Float32Array
from festoon.alignment.viterbi import IndexArray
from festoon_core.atomic import open_atomic_path
from festoon_core.errors import FestoonError
from frontend.language import PhoneSet
from labels.states import STATES_PER_PHONE

BUNDLED_MODEL_PATH = Path(__file__).parent / "data" / "start.npz"
FORMAT_VERSION = 1
RARE_PHONE_SUBSTITUTES = {
    "axr": "er", "el": "l", "em": "m", "en": "n", "ix": "ih", "dx": "d", "hv": "hh", "nx": "n",
}  # fmt: skip

PAUSE_STATE_PENALTY = 2.0
"""The cost for a pause frame to use another pause state's score: a breath can occur anywhere."""
BACKGROUND_PENALTY = 10.0
"""The cost for a speech state to emit a frame that holds only background noise."""
FILLER_STATE = -1
FILLER_PENALTY = 9.0
"""The filler matches any sound, such as laughter, this much worse than the best state does."""
MLLR_PRIOR_FRAMES = 200.0
MAP_PRIOR_FRAMES = 100.0
"""The weight of the initial model, in frames of the speaker."""

type MixtureStatistics = NDArray[np.float64]
"""(components, states, terms): the count, sum and sum of squares of each Gaussian's frames."""


def list_modelled_phones(phone_set: PhoneSet) -> tuple[str, ...]:
    """Return the phones in the order of their states. The pause comes first."""
    return (phone_set.pause, *phone_set.vowels, *phone_set.consonants)


@dataclass(frozen=True)
class AlignmentModel:
    phone_set: PhoneSet
    weights: Float32Array
    """(components, states)"""
    means: Float32Array
    """(components, states, dimensions), as is `variances`."""
    variances: Float32Array

    @classmethod
    def load(cls, phone_set: PhoneSet, path: Path = BUNDLED_MODEL_PATH) -> Self:
        with np.load(path) as file:
            if (version := file["version"]) != FORMAT_VERSION:
                raise FestoonError(f"expected model version {FORMAT_VERSION}, got {version}", path)
            return cls(phone_set, file["weights"], file["means"], file["variances"])

    def save(self, path: Path) -> None:
        with open_atomic_path(path) as temporary_path:
            np.savez_compressed(
                temporary_path,
                version=FORMAT_VERSION,
                weights=self.weights,
                means=self.means,
                variances=self.variances,
            )

    @cached_property
    def phone_indices(self) -> dict[str, int]:
        """For each phone, its rank among the modelled ones. The pause is 0."""
        indices = {phone: i for i, phone in enumerate(list_modelled_phones(self.phone_set))}
        rare = self.phone_set.rare_vowels + self.phone_set.rare_consonants
        substitutes = {phone: indices[RARE_PHONE_SUBSTITUTES[phone]] for phone in rare}
        return indices | substitutes | dict.fromkeys(self.phone_set.silences, 0)

    @cached_property
    def _coefficients(self) -> Float32Array:
        """(components, states, terms): each Gaussian's log density, as weights on the terms."""
        precisions = 1 / self.variances
        normalizers = (np.log(self.variances) + self.means**2 * precisions).sum(axis=2)
        constants = np.log(self.weights) - normalizers / 2
        return np.dstack([constants, self.means * precisions, -precisions / 2]).astype(np.float32)

    def get_states(self, phones: Sequence[str]) -> IndexArray:
        """Return the state indices of `phones`, in order: `STATES_PER_PHONE` for each."""
        indices = np.array([self.phone_indices[phone] for phone in phones])
        return (STATES_PER_PHONE * indices[:, None] + np.arange(STATES_PER_PHONE)).ravel()

    def score_frames(self, features: AlignmentFeatures) -> Float32Array:
        """Return (frames, states): log likelihoods, relative to each frame's best state."""
        terms = _expand_terms(features.vectors)
        scores = terms @ self._coefficients[0].T
        for component in self._coefficients[1:]:
            np.maximum(scores, terms @ component.T, out=scores)
        pause, speech = np.split(scores, [STATES_PER_PHONE], axis=1)  # views of `scores`
        np.maximum(pause, pause.max(axis=1, keepdims=True) - PAUSE_STATE_PENALTY, out=pause)
        background = features.is_background
        ceiling = pause[background].max(axis=1, keepdims=True) - BACKGROUND_PENALTY
        speech[background] = np.minimum(speech[background], ceiling)
        return scores - scores.max(axis=1, keepdims=True)

    def accumulate_statistics(
        self, features: AlignmentFeatures, states: IndexArray
    ) -> MixtureStatistics:
        """Return the statistics of one recording, given the `states` of its frames."""
        is_speech = states >= STATES_PER_PHONE
        # A pause trained on the frame before speech, or the three after, would absorb faint phones.
        is_used = is_speech | ~ndimage.maximum_filter1d(is_speech, size=5, origin=1)
        is_used &= states != FILLER_STATE
        terms, states = _expand_terms(features.vectors[is_used]), states[is_used]
        components = np.einsum("cft,ft->cf", self._coefficients[:, states], terms).argmax(axis=0)
        order = np.lexsort((states, components))
        gaussians = np.ravel_multi_index((components, states), self.weights.shape)
        used_gaussians, starts = np.unique(gaussians[order], return_index=True)
        statistics = np.zeros((self.weights.size, terms.shape[1]))
        statistics[used_gaussians] = np.add.reduceat(terms[order], starts)
        return statistics.reshape(self._coefficients.shape)

    def apply_mllr(self, statistics: MixtureStatistics) -> Self:
        """Fit one linear transform to all speech means, which also moves unobserved phones."""
        speech = np.s_[:, STATES_PER_PHONE:]
        counts, sums, _ = _split_terms(statistics[speech].reshape(-1, statistics.shape[2]))
        means = self.means[speech].reshape(sums.shape)
        precisions = 1 / self.variances[speech].reshape(sums.shape)
        inputs = np.column_stack([np.ones(len(means)), means / means.std(axis=0)])
        shifts = np.empty_like(means)
        for dimension, precision in enumerate(precisions.T):
            ridge = MLLR_PRIOR_FRAMES * precision.mean() * np.eye(inputs.shape[1])
            weighted = inputs.T * precision
            errors = sums[:, dimension] - counts[:, 0] * means[:, dimension]
            row = np.linalg.solve(weighted @ (counts * inputs) + ridge, weighted @ errors)
            shifts[:, dimension] = inputs @ row
        shifted = self.means.copy()
        shifted[speech] += shifts.reshape(len(shifted), -1, shifted.shape[2])
        return replace(self, means=shifted)

    def apply_map(self, statistics: MixtureStatistics, prior: float = MAP_PRIOR_FRAMES) -> Self:
        """Return the MAP estimate, in which each Gaussian of `self` counts as `prior` frames."""
        counts, sums, squares = _split_terms(statistics)
        means = (sums + prior * self.means) / (counts + prior)
        squares = squares + prior * (self.variances + self.means**2)
        floor = 0.1 * np.median(self.variances, axis=(0, 1))
        variances = np.maximum(squares / (counts + prior) - means**2, floor)
        weights = counts[..., 0] + prior * len(self.weights) * self.weights
        weights /= weights.sum(axis=0)
        arrays = (array.astype(np.float32) for array in (weights, means, variances))
        return type(self)(self.phone_set, *arrays)


def append_filler_scores(scores: Float32Array) -> Float32Array:
    """Return `scores` with a column for `FILLER_STATE`, which also matches silence."""
    filler = scores[:, :STATES_PER_PHONE].max(axis=1, initial=-FILLER_PENALTY)
    return np.column_stack([scores, filler])


def _expand_terms(vectors: Float32Array) -> Float32Array:
    """Return (frames, terms): a constant 1, `vectors` and their squares."""
    return np.hstack([np.ones((len(vectors), 1), np.float32), vectors, vectors**2])


def _split_terms(statistics: MixtureStatistics) -> list[NDArray[np.float64]]:
    return np.split(statistics, [1, 1 + statistics.shape[-1] // 2], axis=-1)
