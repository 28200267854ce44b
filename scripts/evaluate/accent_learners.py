"""Cross-validate the paper's four learners, with its old and new features, on Helsinki's dev.txt.

python -m scripts.evaluate.accent_learners DATA
"""

import argparse
import tempfile
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pycrfsuite
from sklearn.tree import DecisionTreeClassifier

from frontend.prominence.accent import select_levels
from frontend.prominence.bagged_trees import (
    LEVEL_COUNT,
    fit_forest,
    fit_target_encoding,
    stack_context,
)
from frontend.prominence.evaluation import assign_folds, score_accents
from frontend.prominence.features import WordFeatures, compute_features
from frontend.prominence.labelled import read_labelled

OLD_FEATURES = ["information", "relative_information", "inverse_information", "pos", "length"]
FEATURE_SETS = {"old": OLD_FEATURES, "old + new": list(WordFeatures._fields)}
CART_MIN_LEAF_SIZE = 150
CRF_BIN_COUNT = 24


class AccentDataset(NamedTuple):
    """Arrays with a row for each labelled word."""

    inputs: np.ndarray
    levels: np.ndarray
    sentence_ids: np.ndarray

    def slice_sentences(self) -> list[slice]:
        starts = np.flatnonzero(np.diff(self.sentence_ids, prepend=-1, append=-1))
        return [slice(start, end) for start, end in pairwise(starts)]


def run_cart(train: AccentDataset, test: AccentDataset) -> np.ndarray:
    """Return level probabilities, (test words, LEVEL_COUNT), as every learner does."""
    tree = DecisionTreeClassifier(min_samples_leaf=CART_MIN_LEAF_SIZE, random_state=0)
    return tree.fit(train.inputs, train.levels).predict_proba(test.inputs)


def run_bagged_cart(train: AccentDataset, test: AccentDataset) -> np.ndarray:
    return fit_forest(train.inputs, train.levels, tree_count=50).predict_proba(test.inputs)


def run_hmm(train: AccentDataset, test: AccentDataset) -> np.ndarray:
    """Run forward-backward over level bigrams, with CART posteriors as scaled likelihoods."""
    prior = np.bincount(train.levels) / len(train.levels)
    transitions = np.zeros((LEVEL_COUNT, LEVEL_COUNT))
    in_sentence = np.diff(train.sentence_ids) == 0
    np.add.at(transitions, (train.levels[:-1][in_sentence], train.levels[1:][in_sentence]), 1)
    transitions /= transitions.sum(axis=1, keepdims=True)
    likelihoods = run_cart(train, test) / prior
    forward, backward = likelihoods * prior, np.ones_like(likelihoods)
    for sentence in test.slice_sentences():
        for i in range(sentence.start + 1, sentence.stop):
            forward[i] = forward[i - 1] @ transitions * likelihoods[i]
        for i in range(sentence.stop - 1, sentence.start, -1):
            backward[i - 1] = transitions @ (backward[i] * likelihoods[i])
    return forward * backward / (forward * backward).sum(axis=1, keepdims=True)


def run_crf(train: AccentDataset, test: AccentDataset) -> np.ndarray:
    """Run a linear-chain CRF over the inputs' quantile bins."""
    edges = np.quantile(train.inputs, np.arange(1, CRF_BIN_COUNT) / CRF_BIN_COUNT, axis=0).T

    def encode_attributes(dataset: AccentDataset) -> list[list[str]]:
        bins = [np.digitize(*column) for column in zip(dataset.inputs.T, edges, strict=True)]
        return (np.transpose(bins) + CRF_BIN_COUNT * np.arange(len(edges))).astype(str).tolist()

    trainer = pycrfsuite.Trainer(params={"c2": 10, "max_iterations": 60}, verbose=False)
    attributes = encode_attributes(train)
    for sentence in train.slice_sentences():
        trainer.append(attributes[sentence], train.levels[sentence].astype(str).tolist())
    tagger = pycrfsuite.Tagger()
    with tempfile.NamedTemporaryFile() as model_file:
        trainer.train(model_file.name)
        tagger.open(model_file.name)
    attributes, marginals = encode_attributes(test), []
    for sentence in test.slice_sentences():
        tagger.set(attributes[sentence])
        for index in range(sentence.stop - sentence.start):
            marginals.append([tagger.marginal(str(level), index) for level in range(LEVEL_COUNT)])
    return np.array(marginals)


LEARNERS = {
    "CART": run_cart,
    "Bagged CART": run_bagged_cart,
    "HMM over CART": run_hmm,
    "CRF": run_crf,
}


def split_dataset(
    features: WordFeatures,
    names: list[str],
    levels: np.ndarray,
    sentence_ids: np.ndarray,
    is_test: np.ndarray,
) -> list[AccentDataset]:
    """Return the training and test sets, with the features `names` of each three-word context."""
    target_encoding = fit_target_encoding(features, np.where(is_test, -1, levels))
    columns = [WordFeatures._fields.index(name) for name in names]
    inputs = stack_context(features, target_encoding)[:, :, columns].reshape(len(is_test), -1)
    masks = ~is_test & (levels >= 0), is_test & (levels >= 0)
    return [AccentDataset(inputs[mask], levels[mask], sentence_ids[mask]) for mask in masks]


def print_row(
    learner: str, feature_set: str, levels: np.ndarray, probabilities: np.ndarray
) -> None:
    scores = score_accents(levels, select_levels(probabilities), 1 - probabilities[:, 0])
    cells = f"{scores.two_way:.2%} | {scores.three_way:.2%} | {scores.calibration_error:.3f}"
    print(f"| {learner} | {feature_set} | {cells} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the directory of public data")
    parser.add_argument("--folds", type=int, default=5)
    parser.add_argument("--network", action="store_true", help="add the network; needs PyTorch")
    args = parser.parse_args()
    text = read_labelled(args.data / "text" / "helsinki-prosody" / "dev.txt")
    features = compute_features(text.utterances)
    word_counts = [len(utterance.words) for utterance in text.utterances]
    sentence_ids = np.arange(len(word_counts)).repeat(word_counts)
    folds = assign_folds(len(word_counts), args.folds)

    print("| Learner | Features | Two-way | Three-way | Calibration error |\n|---|---|---|---|---|")
    for learner, run_learner in LEARNERS.items():
        for feature_set, names in FEATURE_SETS.items():
            probabilities = np.zeros((len(sentence_ids), LEVEL_COUNT))
            for is_test in folds[sentence_ids] == np.arange(args.folds)[:, None]:
                datasets = split_dataset(features, names, text.prominence, sentence_ids, is_test)
                probabilities[is_test & (text.prominence >= 0)] = run_learner(*datasets)
            print_row(learner, feature_set, text.prominence, probabilities)
    if args.network:
        from scripts.build.prosody import cross_validate_network, pretrain_network

        probabilities = cross_validate_network(pretrain_network(args.data), text, folds)
        print_row("Network", "old + new + words", text.prominence, probabilities)


if __name__ == "__main__":
    main()
