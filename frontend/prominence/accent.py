"""Prediction of each word's pitch accent, its prominence level and its uncertainty."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from festoon_core.errors import UsageError
from frontend.prominence.bagged_trees import BaggedTreeClassifier
from frontend.prominence.features import compute_features, store_features
from frontend.prominence.information import GivennessCache
from frontend.prominence.network import predict_prosody
from frontend.utterance import Utterance, flatten_words

NETWORK, BAGGED_CART = "network", "bagged-cart"
BAGGED_CART_PATH = Path(__file__).parent / "data" / "bagged-cart.npz"


class AccentPredictor:
    """The accent stage.

    Args:
        model: "network", "bagged-cart", a result of `fit_accent`, or the path of a saved one.

    Raises:
        FestoonError: `model` is an unknown name or an invalid file.
    """

    def __init__(self, model: str | Path | BaggedTreeClassifier = NETWORK) -> None:
        if isinstance(model, BaggedTreeClassifier):
            self._classifier: BaggedTreeClassifier | None = model
        else:
            path = resolve_accent_model(model)
            self._classifier = BaggedTreeClassifier.load(path) if path else None

    def predict(
        self, utterances: Sequence[Utterance], givenness: GivennessCache | None = None
    ) -> None:
        """Set each word's accent, prominence, uncertainty, and accent and break probabilities.

        Args:
            utterances: Parsed utterances, modified in place.
            givenness: One cache for all batches of a document; None for independent utterances.
        """
        words = flatten_words(utterances)
        if not words:
            return
        features = compute_features(utterances, givenness)
        store_features(utterances, features)
        probabilities, break_probabilities = predict_prosody(utterances, features)
        votes = 1 - probabilities[:, 0]
        if self._classifier is not None:
            probabilities, votes = self._classifier.predict(features, probabilities)
        levels, uncertainties = select_levels(probabilities), 2 * np.minimum(votes, 1 - votes)
        columns = levels, 1 - probabilities[:, 0], uncertainties, break_probabilities
        for word, level, probability, uncertainty, break_probability in zip(
            words, *(column.tolist() for column in columns), strict=True
        ):
            word.accent, word.prominence = level > 0, level
            word.accent_probability, word.uncertainty = probability, uncertainty
            word.break_probability = break_probability


def select_levels(probabilities: np.ndarray) -> np.ndarray:
    """Maximize expected two-way plus three-way accuracy for `probabilities`, (words, 3)."""
    two_way = np.where([True, False, False], probabilities[:, :1], 1 - probabilities[:, :1])
    return (two_way + probabilities).argmax(axis=1)


def resolve_accent_model(model: str | Path) -> Path | None:
    """Return the classifier file for a model name or path, or None for the network alone."""
    if model in (NETWORK, BAGGED_CART):
        return BAGGED_CART_PATH if model == BAGGED_CART else None
    if not Path(model).is_file():
        expected = f"{NETWORK}, {BAGGED_CART} or a file from `festoon accent fit`"
        raise UsageError(f"no accent model {str(model)!r}; expected {expected}")
    return Path(model)
