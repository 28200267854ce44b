"""Token embeddings for the networks, learned as a projection of BERT's input embeddings."""

from functools import cache
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from torch import Tensor, nn

from frontend.syntax.token_encoding import (
    HASH_BUCKET_COUNT,
    NO_PIECE,
    PIECE_COLUMN_COUNT,
    TOKEN_COLUMN_COUNT,
    WORD_PIECES_PATH,
)

BERT_MODEL = "google-bert/bert-base-uncased"
COMPONENT_COUNT = 384


@cache
def load_bert_pieces() -> tuple[list[str], Tensor]:
    """Return BERT's ASCII word pieces, and their principal components, (pieces, components)."""
    pieces = Path(hf_hub_download(BERT_MODEL, "vocab.txt")).read_text("utf-8").split("\n")[:-1]
    rows = [row for row, p in enumerate(pieces) if p.isascii() and not p.startswith("[unused")]
    with safe_open(hf_hub_download(BERT_MODEL, "model.safetensors"), "pt") as weights:
        vectors = weights.get_tensor("bert.embeddings.word_embeddings.weight")[rows]
    vectors = nn.functional.normalize(vectors - vectors.mean(0))
    _, axes = torch.linalg.eigh(vectors.T @ vectors)
    vectors = vectors @ axes[:, -COMPONENT_COUNT:]
    vectors[NO_PIECE] = 0
    return [pieces[row] for row in rows], vectors / vectors.std()


def write_word_pieces() -> None:
    WORD_PIECES_PATH.write_text("\n".join(load_bert_pieces()[0]) + "\n", "ascii")


class TokenEmbedding(nn.Module):
    """The sum of projected pieces and hashed features, with a residual for frequent pieces."""

    def __init__(self, size: int, frequent_pieces: Tensor) -> None:
        super().__init__()
        pieces, self.pretrained = load_bert_pieces()
        self.is_continuation = torch.tensor([piece.startswith("##") for piece in pieces])
        self.residual_rows = torch.zeros(len(pieces), dtype=torch.long)
        self.residual_rows[frequent_pieces] = torch.arange(1, len(frequent_pieces) + 1)
        self.first_projection = nn.Linear(COMPONENT_COUNT, size, bias=False)
        self.last_projection = nn.Linear(COMPONENT_COUNT, size, bias=False)
        self.residual = nn.Embedding(len(frequent_pieces) + 1, size, padding_idx=0)
        self.hashed = nn.Embedding(HASH_BUCKET_COUNT, size)
        nn.init.zeros_(self.residual.weight)
        nn.init.normal_(self.hashed.weight, std=0.05)

    def forward(self, tokens: Tensor) -> Tensor:
        """Map (..., TOKEN_COLUMN_COUNT) to (..., size), with word dropout in training."""
        first, last = self.pretrained[tokens[..., 0]], self.pretrained[tokens[..., 1]]
        pieces = self.first_projection(first) + self.last_projection(last)
        residual = self._drop_words(self.residual(self.residual_rows[tokens[..., 0]]), 0.25)
        features = self.hashed(tokens[..., PIECE_COLUMN_COUNT:]).sum(-2)
        return self._drop_words(pieces + residual, 0.08) + features

    def _drop_words(self, vectors: Tensor, rate: float) -> Tensor:
        return vectors * (torch.rand(*vectors.shape[:-1], 1) > rate) if self.training else vectors

    def compute_piece_table(self) -> Tensor:
        """Return (pieces, size): each piece's total contribution to `forward`."""
        first = self.first_projection(self.pretrained) + self.residual(self.residual_rows)
        last = self.last_projection(self.pretrained)
        return torch.where(self.is_continuation[:, None], last, first)


class QuantizedTokenEmbedding(nn.Module):
    """A trained `TokenEmbedding` as one int8 table with a scale for each row."""

    def __init__(self, trained: TokenEmbedding) -> None:
        super().__init__()
        pieces = trained.compute_piece_table()
        table = torch.cat([pieces, trained.hashed.weight]).detach()
        self.scales = table.abs().amax(1, keepdim=True).clamp(min=1e-8) / 127
        self.table = (table / self.scales).round().to(torch.int8)
        is_hashed = torch.arange(TOKEN_COLUMN_COUNT) >= PIECE_COLUMN_COUNT
        self.offsets = (is_hashed * len(pieces)).int()

    def forward(self, tokens: Tensor) -> Tensor:
        rows, look_up = tokens + self.offsets, nn.functional.embedding
        return (look_up(rows, self.table) * look_up(rows, self.scales)).sum(-2)
