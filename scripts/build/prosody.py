"""Train both accent models on the Helsinki corpus: the prosody network, and the bagged CARTs.

Only dev.txt has the official labels; the large training set has legacy labels. dev.txt has both,
and trains a relabelling network. The prosody network is pretrained on the legacy labels, then
fine-tuned on the relabelled set and dev.txt. Run scripts.build.syntax and scripts.build.information
first.

python -m scripts.build.prosody DATA
"""

import argparse
import copy
import gzip
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from frontend.prominence.accent import BAGGED_CART_PATH
from frontend.prominence.evaluation import fit_accent
from frontend.prominence.features import compute_features
from frontend.prominence.labelled import (
    UNLABELLED,
    LabelledText,
    build_labelled_text,
    parse_labelled_tokens,
    read_labelled,
)
from frontend.prominence.network import PROSODY_MODEL_PATH, encode_inputs
from frontend.syntax.batching import Span, batch_by_length
from scripts.build.network_training import Example, seed_generators, train_network
from scripts.build.prosody_network import ProsodyNetwork, RelabellingNetwork, encode_one_hot

MIN_FREQUENT_PIECE_COUNT = 40


class ProsodyDataset(NamedTuple):
    """A row for each word of a text, and the span of each input sequence."""

    tokens: Tensor
    labels: Tensor
    spans: list[Span]

    def make_examples(self, *columns: Tensor) -> list[Example]:
        return [tuple(c[start:end] for c in (self.tokens, *columns)) for start, end in self.spans]

    def predict_probabilities(self, network: nn.Module, *columns: Tensor) -> Tensor:
        """Return (words, 2, 3) from `network(tokens, *columns)`."""
        result = torch.empty(len(self.tokens), 2, 3)
        with torch.no_grad():
            for rows in map(torch.tensor, batch_by_length(self.spans)):
                result[rows] = network(*(c[rows] for c in (self.tokens, *columns))).softmax(-1)
        return result


class PretrainingResult(NamedTuple):
    network: ProsodyNetwork
    dataset: ProsodyDataset
    legacy_labels: dict[str, np.ndarray]
    """(words, 2) for each sentence of dev.txt, by its text."""


def build_dataset(text: LabelledText) -> ProsodyDataset:
    inputs, spans = encode_inputs(text.utterances, compute_features(text.utterances))
    labels = np.c_[text.prominence, text.boundary]
    return ProsodyDataset(torch.tensor(inputs).long(), torch.tensor(labels), spans)


def read_legacy_text(data: Path, split: str) -> LabelledText:
    path = data / "text" / "helsinki-prosody" / f"{split}.may2019.txt.gz"
    text = gzip.decompress(path.read_bytes()).decode()
    return build_labelled_text(parse_labelled_tokens(text, path))


def group_labels_by_sentence(text: LabelledText) -> dict[str, np.ndarray]:
    ends = np.cumsum([len(utterance.words) for utterance in text.utterances])
    labels = np.split(np.c_[text.prominence, text.boundary], ends[:-1])
    return {utterance.text: rows for utterance, rows in zip(text.utterances, labels, strict=True)}


def pretrain_network(data: Path) -> PretrainingResult:
    seed_generators()
    dataset = build_dataset(read_legacy_text(data, "train_100"))
    is_frequent = dataset.tokens[:, 0].bincount() >= MIN_FREQUENT_PIECE_COUNT
    network = ProsodyNetwork(is_frequent.nonzero()[:, 0])
    examples = dataset.make_examples(encode_one_hot(dataset.labels))
    train_network(network, lambda: examples, epoch_count=10, learning_rate=4e-3, batch_tokens=1500)
    legacy_labels = group_labels_by_sentence(read_legacy_text(data, "dev"))
    return PretrainingResult(network, dataset, legacy_labels)


def fine_tune_network(pretrained: PretrainingResult, text: LabelledText) -> ProsodyNetwork:
    seed_generators()
    legacy, official = pretrained.dataset, build_dataset(text)
    legacy_labels = [
        pretrained.legacy_labels.get(utterance.text, np.full((len(utterance.words), 2), UNLABELLED))
        for utterance in text.utterances
    ]
    targets = encode_one_hot(official.labels)
    relabeller = RelabellingNetwork(pretrained.network)
    pairs = official.make_examples(torch.tensor(np.concatenate(legacy_labels)), targets)
    train_network(relabeller, lambda: pairs, epoch_count=3, learning_rate=2e-3, batch_tokens=1000)

    network = copy.deepcopy(pretrained.network)
    network.dropout_rate = 0.1
    soft_targets = legacy.predict_probabilities(relabeller, legacy.labels)
    examples = legacy.make_examples(soft_targets) + official.make_examples(targets)
    train_network(network, lambda: examples, epoch_count=2, learning_rate=3e-3, batch_tokens=1500)
    return network


def cross_validate_network(
    pretrained: PretrainingResult, text: LabelledText, folds: np.ndarray
) -> np.ndarray:
    """Return out-of-fold prominence probabilities, (words, 3), for `folds`, (sentences,)."""
    word_folds = folds.repeat([len(utterance.words) for utterance in text.utterances])
    probabilities = np.zeros((len(word_folds), 3))
    for fold in np.unique(folds):
        network = fine_tune_network(pretrained, text.select_sentences(folds != fold))
        test_set = build_dataset(text.select_sentences(folds == fold))
        probabilities[word_folds == fold] = test_set.predict_probabilities(network)[:, 0]
    return probabilities


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the directory of public data")
    data = parser.parse_args().data
    text = read_labelled(data / "text" / "helsinki-prosody" / "dev.txt")
    fine_tune_network(pretrain_network(data), text).save(PROSODY_MODEL_PATH)
    fit_accent(text, paper_only=True).save(BAGGED_CART_PATH, force=True)


if __name__ == "__main__":
    main()
