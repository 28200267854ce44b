"""The contrast model: a linear SVM shortlists pairs, and an RBF-kernel SVM rescores them."""

from dataclasses import astuple, dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from frontend.prominence.contrast.candidates import CandidatePairs
from frontend.prominence.contrast.features import binarize_features
from frontend.prominence.contrast.word_table import WordPairs, WordTable
from frontend.prominence.model_file import ModelFormat

CONTRAST_MODEL_PATH = Path(__file__).parent / "data" / "contrast.npz"
_ARRAY_KEYS = ("weights", "used", "support", "coefficients", "bias")
_FORMAT = ModelFormat("contrast", _ARRAY_KEYS, version=2, max_bytes=64 << 20, compressed=False)
RBF_GAMMA = 0.015
RBF_BATCH_SIZE = 256
LINEAR_WEIGHT_COUNT, BIT_COUNT = 52519, 841
"""The input sizes of the two SVMs. A change to the features requires a new format version."""


@dataclass(frozen=True, eq=False)
class ContrastModel:
    """A pair contrasts if its margin, the sum of the two SVMs' scores, is positive."""

    weights: np.ndarray
    """(LINEAR_WEIGHT_COUNT,): the linear SVM's weights, then its bias."""
    bit_mask: np.ndarray
    """(BIT_COUNT,): the feature bits that the RBF SVM reads."""
    support_vectors: np.ndarray
    """(support vectors, bytes): the masked bits, packed."""
    coefficients: np.ndarray
    """(support vectors,)."""
    bias: np.ndarray

    def score_pairs(self, words: WordTable) -> tuple[WordPairs, np.ndarray]:
        """Return the shortlisted pairs of `words`, and their margins."""
        candidates = CandidatePairs(words)
        scores = candidates.compute_linear_scores(self.weights)
        rows, features = candidates.build_shortlist(scores)
        margins = scores[rows]
        if features:
            bits = binarize_features(features)[:, self.bit_mask]
            for start in range(0, len(bits), RBF_BATCH_SIZE):
                batch = slice(start, start + RBF_BATCH_SIZE)
                margins[batch] += self._compute_rbf_scores(bits[batch].astype(np.float32))
        return candidates.pairs.select_rows(rows), margins

    @cached_property
    def _kernel_terms(self) -> tuple[np.ndarray, np.ndarray]:
        """The unpacked support vectors v, and their coefficients times exp(-gamma * |v|**2)."""
        vectors = np.unpackbits(self.support_vectors, 1, self.bit_mask.sum()).astype(np.float32)
        return vectors, self.coefficients * np.exp(-RBF_GAMMA * vectors.sum(axis=1))

    def _compute_rbf_scores(self, bits: np.ndarray) -> np.ndarray:
        vectors, coefficients = self._kernel_terms
        kernel = bits @ vectors.T  # exact for bits, so scores do not depend on the batch
        np.exp(np.multiply(kernel, 2 * RBF_GAMMA, out=kernel), out=kernel)
        kernel *= coefficients
        return kernel.sum(axis=1) * np.exp(-RBF_GAMMA * bits.sum(axis=1)) + self.bias

    def save(self, path: Path | str, *, force: bool = False) -> None:
        """Write the model to `path`. Only `force` replaces a file other than an earlier model."""
        _FORMAT.save(path, astuple(self), force)

    @classmethod
    def load(cls, path: Path | str) -> Self:
        """Read the model at `path`, or raise FestoonError if the file is invalid."""
        return _FORMAT.load(path, cls, cls._is_valid)

    def _is_valid(self) -> bool:
        vector_count = len(self.coefficients)
        expected = [
            (self.weights, (LINEAR_WEIGHT_COUNT,), np.float32),
            (self.bit_mask, (BIT_COUNT,), np.bool_),
            (self.support_vectors, (vector_count, (self.bit_mask.sum() + 7) // 8), np.uint8),
            (self.coefficients, (vector_count,), np.float32),
            (self.bias, (), np.float32),
        ]
        return all(
            array.shape == shape and array.dtype == dtype and np.isfinite(array).all()
            for array, shape, dtype in expected
        )
