"""Speaker embeddings: how a recording's spectra differ from the average for the same phones."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from festoon.alignment.features import AlignmentFeatures, Float32Array
from festoon.alignment.graph import Segmentation
from frontend.language import PhoneSet

BUNDLED_MODEL_PATH = Path(__file__).parent / "data" / "embedding.npz"
FORMAT_VERSION = 1
PHONE_CLASSES = (
    "iy ih ey y", "eh ae aa ah ay aw", "ax uh uw er r", "ao ow oy l w", "m n ng",
    "s z sh zh ch jh", "p t k b d g f v th dh hh",
)  # fmt: skip
PHONE_INDICES = {phone: index for index, phone in enumerate(" ".join(PHONE_CLASSES).split())}
CLASS_PRIOR_FRAMES = 40
"""The weight of the recording's overall residual in the residual of each class."""
SENTENCE_FRAMES = 400
SENTENCE_VARIANCE = 0.2

_CLASS_MEMBERS = np.array([[p in names.split() for p in PHONE_INDICES] for names in PHONE_CLASSES])


class PhoneSpectra(NamedTuple):
    """A recording's statistics for each of `PHONE_INDICES`."""

    frame_counts: Float32Array
    """(phones,)"""
    sums: Float32Array
    """(phones, BAND_COUNT): the sum of the log band power."""


class SpeakerModel(NamedTuple):
    phone_means: Float32Array
    """(phones, BAND_COUNT)"""
    projection: Float32Array
    """(classes * BAND_COUNT, dimensions): whitens the variation within one speaker, over sentences
    and channels, and then favors the directions in which speakers differ."""
    speed_axis: Float32Array
    """(dimensions,): maps a difference between embeddings to the logarithm of a speed ratio."""


class SpeakerEmbedding(NamedTuple):
    vector: Float32Array
    variance: float
    """The expected squared distance to the speaker's centroid, which is larger for less speech."""


def accumulate_spectra(
    features: AlignmentFeatures, segmentation: Segmentation, phone_set: PhoneSet
) -> PhoneSpectra:
    ends = segmentation.state_ends[:, -1]
    lengths = np.diff(ends, prepend=0)
    indices = [PHONE_INDICES.get(p, -1) for p in segmentation.realization.list_phones(phone_set)]
    members = np.equal.outer(np.arange(len(PHONE_INDICES)), indices).astype(np.float32)
    return PhoneSpectra(
        members @ lengths, members @ np.add.reduceat(features.log_bands, ends - lengths)
    )


def compute_residuals(spectra: PhoneSpectra, phone_means: Float32Array) -> Float32Array:
    """Return (classes * BAND_COUNT,): each class's mean difference from `phone_means`."""
    counts = spectra.frame_counts[:, None]
    sums, counts = _CLASS_MEMBERS @ (spectra.sums - counts * phone_means), _CLASS_MEMBERS @ counts
    overall = sums.sum(axis=0) / max(counts.sum(), 1)
    return ((sums + CLASS_PRIOR_FRAMES * overall) / (counts + CLASS_PRIOR_FRAMES)).ravel()


def compute_embedding(spectra: PhoneSpectra) -> SpeakerEmbedding:
    model = _load_speaker_model()
    vector = compute_residuals(spectra, model.phone_means).astype(np.float32) @ model.projection
    shortage = SENTENCE_FRAMES / min(max(float(spectra.frame_counts.sum()), 1), SENTENCE_FRAMES)
    return SpeakerEmbedding(vector, SENTENCE_VARIANCE * shortage)


def estimate_log_speeds(vectors: Float32Array) -> Float32Array:
    """Return the logarithm of each vector's speed ratio, plus a constant for each speaker."""
    return vectors @ _load_speaker_model().speed_axis


@cache
def _load_speaker_model() -> SpeakerModel:
    with np.load(BUNDLED_MODEL_PATH) as file:
        return SpeakerModel(*(file[name] for name in SpeakerModel._fields))
