"""The accent and boundary network: a bidirectional LSTM over words and the paper's features."""

import copy
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import relu

from frontend.prominence.labelled import UNLABELLED
from frontend.prominence.network import FEATURE_COUNT, VALUES_PER_FEATURE
from frontend.syntax.token_encoding import TOKEN_COLUMN_COUNT
from scripts.build.network_training import apply_dropout, export_onnx
from scripts.build.word_vectors import QuantizedTokenEmbedding, TokenEmbedding

EMBEDDING_SIZE, HIDDEN_SIZE = 48, 64
LABEL_PAIR_COUNT = 4 * 4
BOUNDARY_LOSS_WEIGHT = 0.5


class ProsodyNetwork(nn.Module):
    def __init__(self, frequent_pieces: Tensor) -> None:
        super().__init__()
        self.dropout_rate = 0.2
        self.token_embedding = TokenEmbedding(EMBEDDING_SIZE, frequent_pieces)
        self.feature_embedding = nn.Embedding(FEATURE_COUNT * VALUES_PER_FEATURE, EMBEDDING_SIZE)
        self.feature_offsets = torch.arange(FEATURE_COUNT, dtype=torch.int32) * VALUES_PER_FEATURE
        self.lstm = nn.LSTM(EMBEDDING_SIZE, HIDDEN_SIZE, batch_first=True, bidirectional=True)
        self.hidden = nn.Linear(2 * HIDDEN_SIZE + EMBEDDING_SIZE, HIDDEN_SIZE)
        self.output = nn.Linear(HIDDEN_SIZE, 2 * 3)
        nn.init.normal_(self.feature_embedding.weight, std=0.2)

    def forward(self, tokens: Tensor) -> Tensor:
        """Return (sentences, words, 2, 3): the logits of the prominence and boundary levels."""
        return self.compute_logits(self.embed_tokens(tokens))

    def embed_tokens(self, tokens: Tensor) -> Tensor:
        feature_ids = tokens[..., TOKEN_COLUMN_COUNT:] + self.feature_offsets
        features = self.feature_embedding(feature_ids).sum(-2)
        embeddings = self.token_embedding(tokens[..., :TOKEN_COLUMN_COUNT]) + features
        return apply_dropout(embeddings, self.dropout_rate, self.training)

    def compute_logits(self, embeddings: Tensor) -> Tensor:
        embeddings = embeddings.bfloat16() if self.training else embeddings
        context = apply_dropout(self.lstm(embeddings)[0], self.dropout_rate, self.training)
        logits = self.output(relu(self.hidden(torch.cat([context, embeddings], -1))))
        return logits.reshape(embeddings.shape[0], -1, 2, 3)

    def compute_loss(self, tokens: Tensor, targets: Tensor) -> Tensor:
        return _compute_cross_entropy(self(tokens), targets)

    def save(self, path: Path) -> None:
        network = copy.deepcopy(self)
        network.token_embedding = QuantizedTokenEmbedding(self.token_embedding)
        tokens = torch.zeros(2, 5, TOKEN_COLUMN_COUNT + FEATURE_COUNT).int()
        export_onnx(network, {"tokens": tokens}, ["scores"], path)


class RelabellingNetwork(nn.Module):
    """Predicts the official labels from a sentence and the legacy labels of its recording."""

    def __init__(self, pretrained: ProsodyNetwork) -> None:
        super().__init__()
        self.network = copy.deepcopy(pretrained)
        self.label_embedding = nn.Embedding(LABEL_PAIR_COUNT, EMBEDDING_SIZE)
        self.label_bias = nn.Embedding(LABEL_PAIR_COUNT, 2 * 3)
        nn.init.normal_(self.label_embedding.weight, std=0.05)
        nn.init.zeros_(self.label_bias.weight)

    def forward(self, tokens: Tensor, legacy_labels: Tensor) -> Tensor:
        """Return logits for `legacy_labels`, (sentences, words, 2)."""
        pair_ids = (legacy_labels[..., 0] - UNLABELLED) * 4 + legacy_labels[..., 1] - UNLABELLED
        # The factors 4 and 20 raise the effective learning rate of the new weights.
        embeddings = self.network.embed_tokens(tokens) + 4 * self.label_embedding(pair_ids)
        logits = self.network.compute_logits(embeddings)
        return logits + 20 * self.label_bias(pair_ids).unflatten(-1, (2, 3))

    def compute_loss(self, tokens: Tensor, legacy_labels: Tensor, targets: Tensor) -> Tensor:
        return _compute_cross_entropy(self(tokens, legacy_labels), targets)


def encode_one_hot(labels: Tensor) -> Tensor:
    """Convert `labels`, (..., 2), to targets, (..., 2, 3), which are all 0 for a missing label."""
    return (labels[..., None] == torch.arange(3)).float()


def _compute_cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    losses = -(logits.float().log_softmax(-1) * targets).sum(-1)
    return (losses * torch.tensor([1, BOUNDARY_LOSS_WEIGHT])).sum()
