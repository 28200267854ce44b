"""The fields that Festoon adds: accent, uncertainty, the accent predictor's features, emphasis.

They follow Badino, Clark and Wester, "Towards Hierarchical Prosodic Prominence Generation in TTS
Synthesis", sections 3.1 and 3.2.
"""

from operator import attrgetter

import numpy as np

from frontend.prominence.features import (
    DEPENDENCY_PATHS,
    INFORMATION_BIN_EDGES,
    WordFeatures,
    word_features,
)
from frontend.syntax.tagsets import UNIVERSAL_RELATIONS, UPOS
from labels.features.batch import Column, ColumnFunction, UtteranceBatch, take_rows
from labels.features.declaration import Feature
from labels.features.stock import compute_nucleus, compute_predicted_accent

EMPHASES = ("0", "A", "B")
UNCERTAINTY_BIN_COUNT = 5
MAX_WORD_LENGTH = 12
MAX_PATH_LENGTH = 6


def _compute_phone_accent(batch: UtteranceBatch) -> Column:
    syllables = batch.find_units("syllable")
    is_nucleus = batch.phone_codes == take_rows(batch.nucleus_codes, syllables)
    return take_rows(batch.compute_once(compute_predicted_accent), syllables, 0) & is_nucleus


def _compute_uncertainty(batch: UtteranceBatch) -> Column:
    bins = batch.map_words(lambda word: int(word.uncertainty * UNCERTAINTY_BIN_COUNT))
    return np.minimum(bins, UNCERTAINTY_BIN_COUNT - 1)


def _compute_word_emphasis(batch: UtteranceBatch) -> Column:
    return batch.map_words(lambda word: EMPHASES.index(word.emphasis))


def _compute_syllable_emphasis(batch: UtteranceBatch) -> Column:
    return batch.compute_once(_compute_word_emphasis)[batch.syllables_in_word.group_indices]


def _compute_phone_emphasis(batch: UtteranceBatch) -> Column:
    return take_rows(batch.compute_once(_compute_word_emphasis), batch.find_units("word"), 0)


def _compute_emphatic_phone(batch: UtteranceBatch) -> Column:
    # All silences share one value, which follows those of the spoken phones.
    is_spoken = np.array([name not in batch.phone_set.silences for name in batch.phone_set.phones])
    ranks = np.where(is_spoken, is_spoken.cumsum() - 1, is_spoken.sum())
    return ranks[batch.phone_codes] * len(EMPHASES) + batch.compute_once(_compute_phone_emphasis)


def _compute_emphatic_nucleus(batch: UtteranceBatch) -> Column:
    emphases = batch.compute_once(_compute_syllable_emphasis)
    return batch.compute_once(compute_nucleus) * len(EMPHASES) + emphases


def _compute_predictor_features(batch: UtteranceBatch) -> WordFeatures:
    return word_features(batch.utterances)


def _select_predictor_feature(name: str, maximum: int | None = None) -> ColumnFunction:
    def compute_column(batch: UtteranceBatch) -> Column:
        values = getattr(batch.compute_once(_compute_predictor_features), name)
        return values.astype(np.intp).clip(0, maximum)

    return compute_column


def _declare_information_feature(key: str, name: str, description: str) -> Feature:
    edges = INFORMATION_BIN_EDGES[name]

    def compute_bins(batch: UtteranceBatch) -> Column:
        bits = getattr(batch.compute_once(_compute_predictor_features), name)
        return np.where(np.isnan(bits), -1, np.digitize(bits, edges))

    description += f" Bins part at {', '.join(f'{edge:g}' for edge in edges)} bits."
    bins = range(len(edges) + 1)
    return Feature(key, name, "word", bins, description, compute_bins, "information")


_INFORMATION_FIELDS = (
    ("Ki", "information", "How rare the word is."),
    ("Kr", "relative_information", "How rare the word is after the one before it."),
    ("Kv", "inverse_information", "How rare the word is before the one after it."),
    ("Kg", "cached_information", "How rare the word is, given its recent mentions."),
    ("Kc", "concept_information", "How specific the word's WordNet concept is."),
)
_DECLARATIONS = (
    Feature("Ka", "phone_accent", "phone", (0, 1),
            "Whether the phone is the nucleus of an accented word's strongest syllable.",
            _compute_phone_accent, "accent", neighbours=True),
    Feature("Ku", "uncertainty", "word", range(UNCERTAINTY_BIN_COUNT),
            "How unsure the predictor is of the word's accent, in five equal bins.",
            _compute_uncertainty, "uncertainty"),
    Feature("Kl", "prominence", "word", range(3),
            "The word's prominence: none, accented, or strongly accented.",
            lambda batch: batch.map_words(attrgetter("prominence")), "prominence"),
    Feature("Kn", "nuclear_accent", "word", (0, 1),
            "Whether the word has the main accent of its phrase.",
            lambda batch: batch.map_words(attrgetter("nuclear")), "prominence"),
    *(_declare_information_feature(*field) for field in _INFORMATION_FIELDS),
    Feature("Kt", "part_of_speech", "word", UPOS,
            "The word's Universal Dependencies part of speech.",
            _select_predictor_feature("pos"), "lexical"),
    Feature("Kw", "word_length", "word", range(1, MAX_WORD_LENGTH + 1),
            f"Characters in the word, up to {MAX_WORD_LENGTH}.",
            _select_predictor_feature("length", MAX_WORD_LENGTH), "lexical"),
    Feature("Kd", "dependency_relation", "word", UNIVERSAL_RELATIONS,
            "The word's dependency relation to its head, without the subtype.",
            _select_predictor_feature("deprel"), "syntax"),
    Feature("Kh", "dependency_path", "word", DEPENDENCY_PATHS,
            "The shape of the path through the tree to the next word.",
            _select_predictor_feature("path"), "syntax"),
    Feature("Kk", "dependency_path_length", "word", range(MAX_PATH_LENGTH + 1),
            f"Arcs on that path, up to {MAX_PATH_LENGTH}; 0 at the end of a sentence.",
            _select_predictor_feature("path_length", MAX_PATH_LENGTH), "syntax"),
    Feature("Ke", "phone_emphasis", "phone", EMPHASES,
            "The emphasis of the phone's word: 0 for none; the spans of a sentence alternate A, B.",
            _compute_phone_emphasis, "emphasis", "emphasis", neighbours=True),
    Feature("Ks", "syllable_emphasis", "syllable", EMPHASES,
            "The emphasis of the syllable's word.",
            _compute_syllable_emphasis, "emphasis", "emphasis", neighbours=True),
    Feature("Kp", "emphatic_phone", "phone", (),
            "The phone's name, with A or B added if it is emphatic.",
            _compute_emphatic_phone, "emphasis", "emphatic phone", neighbours=True),
    Feature("Ko", "emphatic_nucleus", "syllable", (),
            "The syllable's vowel, with A or B added if it is emphatic.",
            _compute_emphatic_nucleus, "emphasis", "emphatic phone"),
)  # fmt: skip
EXTRA_FEATURES = tuple(variant for feature in _DECLARATIONS for variant in feature.list_variants())
