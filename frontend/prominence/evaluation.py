"""Fitting and evaluation of accent models on labelled text."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from festoon_core.errors import FestoonError
from frontend.prominence.accent import AccentPredictor
from frontend.prominence.bagged_trees import BaggedTreeClassifier
from frontend.prominence.features import compute_features
from frontend.prominence.labelled import UNLABELLED, LabelledText
from frontend.prominence.network import predict_prosody
from frontend.utterance import flatten_words

CALIBRATION_BIN_COUNT = 10
BLOCKS_PER_FOLD = 4


class AccentScores(NamedTuple):
    """The number of labelled words, and metrics in [0, 1] over them."""

    words: int
    two_way: float
    three_way: float
    calibration_error: float
    """The expected calibration error of `accent_probability`, over ten bins."""


def score_accents(
    reference: np.ndarray, levels: np.ndarray, probabilities: np.ndarray
) -> AccentScores:
    """Compare predicted `levels` and accent `probabilities` with `reference`; each is (words,)."""
    mask = reference != UNLABELLED
    reference, levels, probabilities = reference[mask], levels[mask], probabilities[mask]
    bins = (probabilities * CALIBRATION_BIN_COUNT).astype(int).clip(max=CALIBRATION_BIN_COUNT - 1)
    bin_errors = np.bincount(bins, probabilities - (reference > 0))
    return AccentScores(
        words=len(reference),
        two_way=float(np.mean((levels > 0) == (reference > 0))),
        three_way=float(np.mean(levels == reference)),
        calibration_error=float(np.abs(bin_errors).sum() / len(reference)),
    )


def format_accent_scores(scores: Mapping[str, AccentScores]) -> str:
    """Return a table with a row for each entry of `scores`."""
    width = max(map(len, ["model", *scores]))
    lines = [f"{'model':{width}}    words  two-way  three-way  calibration error"]
    for name, (words, two_way, three_way, error) in scores.items():
        lines.append(f"{name:{width}} {words:8} {two_way:8.1%} {three_way:10.1%} {error:18.3f}")
    return "\n".join(lines)


def evaluate_accent(text: LabelledText, predictor: AccentPredictor) -> AccentScores:
    """Score an accent predictor.

    Args:
        text: The reference. The predictions are written to its words.
        predictor: The predictor to score.

    Returns:
        The accuracy and calibration error over the labelled words.

    Raises:
        FestoonError: `text` has no labelled word.
    """
    if (text.prominence == UNLABELLED).all():
        raise FestoonError("no labelled words to evaluate on")
    predictor.predict(text.utterances)
    words = flatten_words(text.utterances)
    levels, probabilities = np.array([(w.prominence, w.accent_probability) for w in words]).T
    return score_accents(text.prominence, levels, probabilities)


def fit_accent(text: LabelledText, paper_only: bool = False) -> BaggedTreeClassifier:
    """Fit bagged trees to prominence labels.

    Args:
        text: The training data.
        paper_only: Use only `WordFeatures` as inputs, without the network's probabilities.

    Returns:
        A model for `AccentPredictor`; its `save(path)` writes a file for `--accent-model`.

    Raises:
        FestoonError: `text` lacks accented or unaccented words.
    """
    if not ((text.prominence == 0).any() and (text.prominence > 0).any()):
        raise FestoonError("fitting needs both accented and unaccented words; label more sentences")
    features = compute_features(text.utterances)
    network_output = None if paper_only else predict_prosody(text.utterances, features)[0]
    return BaggedTreeClassifier.fit(features, text.prominence, network_output)


def assign_folds(sentence_count: int, fold_count: int) -> np.ndarray:
    """Return each sentence's fold, in blocks: adjacent sentences share a speaker and a topic."""
    block_count = min(sentence_count, fold_count * BLOCKS_PER_FOLD)
    return np.arange(sentence_count) * block_count // sentence_count % fold_count


def hold_out(text: LabelledText, folds: int = 5) -> tuple[LabelledText, LabelledText]:
    """Split labelled text by sentence.

    Args:
        text: The text to split.
        folds: The number of folds, of which the last is held out.

    Returns:
        The training set and the test set.

    Raises:
        FestoonError: `text` has fewer than `folds` sentences.
    """
    if (sentence_count := len(text.utterances)) < folds:
        raise FestoonError(f"a test split needs at least {folds} sentences, got {sentence_count}")
    is_test = assign_folds(sentence_count, folds) == folds - 1
    return text.select_sentences(~is_test), text.select_sentences(is_test)
