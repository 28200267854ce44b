"""Clustering speaker embeddings, where the number of speakers is unknown and usually one."""

from collections.abc import Sequence

import numpy as np

from festoon.alignment.embedding import SpeakerEmbedding
from festoon.alignment.viterbi import IndexArray

MIN_SEPARATION = 0.6
"""The distance between two speakers' centroids. One speaker's sessions are nearer."""
VARIANCE_MARGIN = 2.5
"""How many times its expected sampling error a squared distance must exceed that by."""
EFFECTIVE_DIMENSIONS = 20
"""An embedding's variance over its variance along the line between two speakers."""
SEED_COUNT = 8
ITERATION_COUNT = 5
MAX_GROUPS = 20


def cluster_speakers(embeddings: Sequence[SpeakerEmbedding]) -> IndexArray:
    """Return each embedding's group: 0 for the largest, 1 for the next, and so on.

    A group is seeded at an outlier and refined by k-means, for as long as all stay separated.
    """
    vectors = np.array([embedding.vector for embedding in embeddings])
    variances = np.array([embedding.variance for embedding in embeddings])
    groups = np.zeros(len(vectors), np.int64)
    for count in range(1, MAX_GROUPS):
        centroids = _average_groups(vectors, groups, count)
        excess = ((vectors - centroids[groups]) ** 2).sum(axis=1) - VARIANCE_MARGIN * variances
        seeds = vectors[np.argsort(-excess, kind="stable")[:SEED_COUNT]]
        trials = [_refine_groups(vectors, variances, np.vstack([centroids, s])) for s in seeds]
        separation, trial = max(trials, key=lambda trial: trial[0])
        if separation < MIN_SEPARATION**2:
            break
        groups = trial
    sizes = np.bincount(groups)
    first_members = np.unique(groups, return_index=True)[1]
    return np.argsort(np.lexsort((first_members, -sizes)))[groups]


def _refine_groups(
    vectors: np.ndarray, variances: np.ndarray, centroids: np.ndarray
) -> tuple[float, IndexArray]:
    """Return the least squared distance between groups, less its sampling error, and the groups."""
    count = len(centroids)
    sizes = np.ones(count, np.int64)
    for _ in range(ITERATION_COUNT):
        # The prior keeps a short recording, which says little about its speaker, in a large group.
        priors = np.outer(variances, np.log(sizes)) * (2 / EFFECTIVE_DIMENSIONS)
        groups = (2 * vectors @ centroids.T - (centroids**2).sum(axis=1) + priors).argmax(axis=1)
        sizes = np.bincount(groups, minlength=count)
        if not sizes.all():
            return 0.0, groups
        centroids = _average_groups(vectors, groups, count)
    # An expressive speaker varies more than `variances` predict.
    deviations = ((vectors - centroids[groups]) ** 2).sum(axis=1) / variances
    dispersion = max(1.0, deviations.sum() / max(len(vectors) - count, 1))
    errors = VARIANCE_MARGIN * dispersion * np.bincount(groups, variances) / sizes**2
    distances = ((centroids[:, None] - centroids) ** 2).sum(axis=2) - errors - errors[:, None]
    return float(distances[np.triu_indices(count, 1)].min()), groups


def _average_groups(vectors: np.ndarray, groups: IndexArray, count: int) -> np.ndarray:
    members = np.equal.outer(np.arange(count), groups).astype(vectors.dtype)
    return members @ vectors / members.sum(axis=1, keepdims=True)
