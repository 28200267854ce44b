"""Fitting a contrast model to labelled passages."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from festoon_core.errors import FestoonError
from frontend.prominence.contrast.candidates import CandidatePairs
from frontend.prominence.contrast.features import binarize_features
from frontend.prominence.contrast.labelled import ContrastPassage
from frontend.prominence.contrast.model import RBF_GAMMA, ContrastModel
from frontend.prominence.contrast.word_table import WordTable

FOLD_COUNT = 5
MIN_PAIR_COUNT = 20
MAX_RBF_SAMPLES = 12_000
"""Fitting the RBF SVM takes quadratic time, so a longer shortlist is subsampled."""
LINEAR_C, RBF_C = 0.2, 1.5
"""The SVMs' penalties. LINEAR_C is divided by the square root of the positive count."""
POSITIVE_WEIGHT = 4
EXPLICIT_WEIGHT = 2
"""The sample weight in explicit constructions, which are rare but the most often contrastive."""
MIN_BIT_FREQUENCY = 0.004
IGNORED = -1


def fit_contrast(passages: Sequence[ContrastPassage]) -> ContrastModel:
    """Fit the linear and RBF SVMs, deterministically.

    Args:
        passages: The training data, from `read_passages`.

    Returns:
        A model for `ContrastDetector`; its `save(path)` writes a file for `--contrast-model`.

    Raises:
        FestoonError: There are fewer than 20 pairs, or the candidates have only one class.
    """
    from sklearn.svm import SVC

    if (pair_count := sum(len(passage.contrasts) for passage in passages)) < MIN_PAIR_COUNT:
        raise FestoonError(f"fitting needs at least {MIN_PAIR_COUNT} pairs, got {pair_count}")
    candidates = CandidatePairs(WordTable([passage.utterance for passage in passages]))
    labels, inputs = _label_pairs(passages, candidates), _encode_one_hot(candidates)
    rows, features = candidates.build_shortlist(_cross_validate(candidates, inputs, labels))
    sample = np.flatnonzero(labels[rows] != IGNORED)
    sample = np.random.default_rng(0).permutation(sample)[:MAX_RBF_SAMPLES]
    _require_both_classes(labels[rows][sample])
    bits = binarize_features(features)[sample]
    bit_mask = np.abs(bits.mean(axis=0) - 0.5) < 0.5 - MIN_BIT_FREQUENCY
    svm = SVC(C=RBF_C, gamma=RBF_GAMMA).fit(bits[:, bit_mask], labels[rows][sample])
    return ContrastModel(
        weights=_fit_linear_svm(candidates, inputs, labels, np.ones(len(labels), bool)),
        bit_mask=bit_mask,
        support_vectors=np.packbits(svm.support_vectors_ > 0, axis=1),
        coefficients=svm.dual_coef_[0].astype(np.float32),
        bias=np.array(svm.intercept_[0], np.float32),
    )


def _label_pairs(passages: Sequence[ContrastPassage], candidates: CandidatePairs) -> np.ndarray:
    """Return (pairs,): 1 for the last words of two sides, IGNORED for their other words, else 0."""
    words, (left, right) = candidates.words, candidates.pairs
    pair_ids, is_last = np.full(len(words.words), -1), np.zeros(len(words.words), bool)
    for start, passage in zip(np.flatnonzero(words.position == 0), passages, strict=True):
        for first, second in passage.contrasts:
            pair_ids[start + np.array(first + second)] = start + first[0]
            is_last[[start + first[-1], start + second[-1]]] = True
    in_contrast = (pair_ids[left] == pair_ids[right]) & (pair_ids[left] >= 0)
    return np.where(in_contrast, np.where(is_last[left] & is_last[right], 1, IGNORED), 0)


def _encode_one_hot(candidates: CandidatePairs) -> Any:
    """Return the linear SVM's inputs as a sparse matrix (pairs, feature values)."""
    from scipy.sparse import csr_matrix

    values, sizes, _ = zip(*candidates.iterate_linear_features(), strict=True)
    columns = np.stack(values, axis=1).astype(np.int32)
    columns += np.cumsum(sizes) - sizes
    starts = np.arange(0, columns.size + 1, len(sizes))
    return csr_matrix((np.ones(columns.size), columns.ravel(), starts), (len(columns), sum(sizes)))


def _fit_linear_svm(
    candidates: CandidatePairs, inputs: Any, labels: np.ndarray, mask: np.ndarray
) -> np.ndarray:
    from sklearn.svm import LinearSVC

    mask = mask & (labels != IGNORED)
    _require_both_classes(labels[mask])
    penalty = LINEAR_C / np.sqrt(labels[mask].sum())
    sample_weights = np.where(candidates.is_explicit[mask], EXPLICIT_WEIGHT, 1)
    svm = LinearSVC(
        C=penalty, class_weight={1: POSITIVE_WEIGHT}, dual=True, tol=0.05, random_state=0
    )
    svm.fit(inputs[mask], labels[mask], sample_weights)
    return np.append(svm.coef_, svm.intercept_).astype(np.float32)


def _require_both_classes(labels: np.ndarray) -> None:
    if len(np.unique(labels)) < 2:
        raise FestoonError("too few or too uniform examples; add passages with and without a pair")


def _cross_validate(candidates: CandidatePairs, inputs: Any, labels: np.ndarray) -> np.ndarray:
    """Return out-of-fold linear scores, (pairs,), which are distributed as scores at inference."""
    folds = candidates.words.utterance[candidates.pairs.right] % FOLD_COUNT
    scores = np.zeros(len(labels), np.float32)
    for fold in range(FOLD_COUNT):
        weights = _fit_linear_svm(candidates, inputs, labels, folds != fold)
        scores[folds == fold] = candidates.compute_linear_scores(weights)[folds == fold]
    return scores
