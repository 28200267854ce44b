"""The tagger and parser: two bidirectional LSTM layers and a biaffine arc scorer."""

import copy
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, relu

from frontend.syntax.tagsets import DEPRELS, PENN_TAGS, UPOS
from frontend.syntax.token_encoding import TOKEN_COLUMN_COUNT
from scripts.build.network_training import apply_dropout, export_onnx
from scripts.build.word_vectors import QuantizedTokenEmbedding, TokenEmbedding

EMBEDDING_SIZE, HIDDEN_SIZE, ARC_SIZE, LABEL_SIZE = 128, 128, 96, 64
MASKED_SCORE = -1e6
MAX_HEAD_DISTANCE = 24


class SyntaxNetwork(nn.Module):
    def __init__(self, frequent_pieces: Tensor, dropout_rate: float = 0.25) -> None:
        super().__init__()
        self.dropout_rate = dropout_rate
        self.token_embedding = TokenEmbedding(EMBEDDING_SIZE, frequent_pieces)
        self.lstm1 = nn.LSTM(EMBEDDING_SIZE, HIDDEN_SIZE, batch_first=True, bidirectional=True)
        self.lstm2 = nn.LSTM(2 * HIDDEN_SIZE, HIDDEN_SIZE, batch_first=True, bidirectional=True)
        self.tag_output = nn.Linear(2 * HIDDEN_SIZE, len(UPOS) + len(PENN_TAGS))
        self.projection = nn.Linear(2 * HIDDEN_SIZE, 2 * ARC_SIZE + 2 * LABEL_SIZE)
        self.biaffine = nn.Linear(ARC_SIZE, ARC_SIZE)
        self.distance_bias = nn.Parameter(torch.zeros(2 * MAX_HEAD_DISTANCE + 1))
        self.deprel_output = nn.Linear(3 * LABEL_SIZE, len(DEPRELS))
        nn.init.zeros_(self.biaffine.weight)

    def forward(self, tokens: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Return UPOS, tag and head logits (a root heads itself), and `score_deprels` inputs."""
        dtype = torch.bfloat16 if self.training else torch.float32
        states = self.lstm1(self._apply_dropout(self.token_embedding(tokens)).to(dtype))[0]
        states = self._apply_dropout(states + self.lstm2(self._apply_dropout(states))[0])
        pos, tag = self.tag_output(states).split([len(UPOS), len(PENN_TAGS)], -1)
        vectors = apply_dropout(relu(self.projection(states)), self.dropout_rate / 2, self.training)
        dependent, head, label_vectors = vectors.split([ARC_SIZE, ARC_SIZE, 2 * LABEL_SIZE], -1)

        indices = torch.arange(tokens.shape[1])
        distances = (indices - indices[:, None]).clamp(-MAX_HEAD_DISTANCE, MAX_HEAD_DISTANCE)
        arcs = self.biaffine(dependent) @ head.transpose(1, 2)
        return pos, tag, arcs + self.distance_bias[distances + MAX_HEAD_DISTANCE], label_vectors

    def score_deprels(self, label_vectors: Tensor, heads: Tensor) -> Tensor:
        """Return the logits of each token's relation to its entry in `heads`."""
        dependent, head = label_vectors.split(LABEL_SIZE, -1)
        rows = heads + torch.arange(heads.shape[0])[:, None] * heads.shape[1]
        head = nn.functional.embedding(rows, head.reshape(-1, LABEL_SIZE))
        return self.deprel_output(torch.cat([dependent, head, dependent * head], -1))

    def compute_loss(self, tokens: Tensor, targets: Tensor) -> Tensor:
        """Return the loss for `targets`, (sentences, tokens, 4): UPOS, tag, head and relation."""
        pos, tag, arcs, label_vectors = self(tokens)
        outputs = pos, tag, arcs, self.score_deprels(label_vectors, targets[..., 2])
        losses = [
            cross_entropy(logits.flatten(0, 1), target.flatten(), reduction="sum")
            for logits, target in zip(outputs, targets.unbind(-1), strict=True)
        ]
        return torch.stack(losses) @ torch.tensor([1.0, 0.5, 1.0, 1.0])

    def _apply_dropout(self, states: Tensor) -> Tensor:
        return apply_dropout(states, self.dropout_rate, self.training)


class SyntaxDecoder(nn.Module):
    """The network with greedy decoding: one root per sentence, and the best head for the rest."""

    def __init__(self, trained: SyntaxNetwork) -> None:
        super().__init__()
        self.network = copy.deepcopy(trained)
        self.network.token_embedding = QuantizedTokenEmbedding(trained.token_embedding)
        self.root_mask = torch.tensor([MASKED_SCORE * (deprel == "root") for deprel in DEPRELS])

    def forward(self, tokens: Tensor, prior: Tensor) -> tuple[Tensor, ...]:
        pos, tag, arcs, label_vectors = self.network(tokens)
        arcs = arcs + prior
        indices = torch.arange(tokens.shape[1])
        diagonal = (indices == indices[:, None]).float()
        best_scores, heads = (arcs + MASKED_SCORE * diagonal).max(-1)
        is_root = indices == ((arcs * diagonal).sum(-1) - best_scores).argmax(-1, keepdim=True)
        heads = torch.where(is_root, indices, heads)
        deprel = (self.network.score_deprels(label_vectors, heads) + self.root_mask).argmax(-1)
        deprel = torch.where(is_root, DEPRELS.index("root"), deprel)
        return pos.argmax(-1), tag.argmax(-1), heads, deprel, arcs

    def save(self, path: Path) -> None:
        tokens, prior = torch.zeros(2, 5, TOKEN_COLUMN_COUNT).int(), torch.zeros(2, 5, 5)
        outputs = ["pos", "tag", "head", "deprel", "arcs"]
        export_onnx(self, {"tokens": tokens, "prior": prior}, outputs, path)
