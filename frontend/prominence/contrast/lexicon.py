"""Lexical semantics for contrast: WordNet's antonyms and hypernyms, and word vectors."""

from enum import IntEnum, IntFlag
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from frontend.prominence.information import find_rows

SEMANTIC_LEXICON_PATH = Path(__file__).parent / "data" / "lexicon.npz"
PERSON_CATEGORY = 19
VECTOR_NORM = 127


class CoarsePos(IntFlag):
    """Coarse parts of speech. Two words can contrast only if they share one."""

    NOUN = 1
    VERB = 2
    ADJECTIVE = 4
    ADVERB = 8
    PREPOSITION = 16
    QUANTITY = 32
    PARTICLE = 64


class Antonymy(IntEnum):
    NONE = 0
    INDIRECT = 1
    DIRECT = 2


class SemanticLexicon(NamedTuple):
    """The arrays of SEMANTIC_LEXICON_PATH, by their keys. Row 0 represents unknown entries."""

    forms: np.ndarray
    """(forms,): sorted hashes of words and their inflections."""
    rows: np.ndarray
    """(forms,): each form's row in the per-word arrays."""
    stems: np.ndarray
    """(words,): the row of the uninflected form."""
    kinds: np.ndarray
    """(words,): the frequent `CoarsePos` flags, which compensate for tagging errors."""
    categories: np.ndarray
    """(words,): 1 + the number of the WordNet lexicographer file, such as food or motion."""
    parents: np.ndarray
    """(2, words): hypernym IDs of the first two senses."""
    vectors: np.ndarray
    """(words with a vector, dimensions); these words have the lowest rows."""
    opposites: np.ndarray
    """(antonym pairs,): sorted values of lower row * 2**16 + higher row."""
    oppositions: np.ndarray
    """(antonym pairs,): `Antonymy` values."""
    compounds: np.ndarray
    """(compounds,): sorted values of first row * 2**16 + second row."""

    def find_word_rows(self, keys: np.ndarray) -> np.ndarray:
        return self.rows[find_rows(self.forms, keys)].astype(np.uint32)

    def get_antonymy(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        keys = np.minimum(left, right) << 16 | np.maximum(left, right)
        return self.oppositions[find_rows(self.opposites, keys)]

    def have_same_hypernym(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        left_ids, right_ids = self.parents.take(left, axis=1), self.parents.take(right, axis=1)
        return ((left_ids[:, None] == right_ids) & (right_ids > 0)).any(axis=(0, 1))

    def is_compound(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return find_rows(self.compounds, left << 16 | right) > 0

    def get_vectors(self, rows: np.ndarray) -> np.ndarray:
        """Return (rows, dimensions). The values are integers, so dot products are exact."""
        return self.vectors.take(rows * (rows < len(self.vectors)), axis=0).astype(np.float32)


@cache
def load_semantic_lexicon() -> SemanticLexicon:
    with np.load(SEMANTIC_LEXICON_PATH) as arrays:
        return SemanticLexicon(**arrays)
