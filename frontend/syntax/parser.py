"""Tagging and dependency parsing of treebank tokens with the bundled network."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from frontend.onnx import load_session
from frontend.syntax.batching import Span, batch_by_length, split_span
from frontend.syntax.tagsets import DEPREL_INDICES
from frontend.syntax.token_encoding import encode_tokens
from frontend.syntax.trees import break_cycles

SYNTAX_MODEL_PATH = Path(__file__).parent / "data" / "syntax.onnx"
NO_HEAD = -1
CONSTRAINT_SCORE = np.float32(1e4)
"""Greater than any arc score of the network."""


class ParseResult(NamedTuple):
    """Arrays (tokens,). `head` indexes the tokens of the batch; the others index their tag sets."""

    pos: np.ndarray
    tag: np.ndarray
    head: np.ndarray
    deprel: np.ndarray


def parse_tokens(
    tokens: Sequence[str],
    sentences: Sequence[Span],
    is_punctuation: np.ndarray,
    fixed_heads: np.ndarray | None = None,
) -> ParseResult:
    """Return a tree for each sentence that keeps `fixed_heads` and has no punctuation as a head."""
    sequences = [
        [span] if _has_heads(fixed_heads, span) else list(split_span(span, is_punctuation))
        for span in sentences
    ]
    inputs = encode_tokens(tokens)
    result = ParseResult(*np.empty((4, len(tokens)), np.int64))
    for rows in batch_by_length([span for spans in sequences for span in spans]):
        # (sentences, tokens or 1, heads), added to the arc scores
        prior = is_punctuation[rows][:, None, :] * -CONSTRAINT_SCORE
        if fixed_heads is not None:
            is_fixed = fixed_heads[rows][:, :, None] == rows[:, None, :]
            prior = prior + is_fixed * (3 * CONSTRAINT_SCORE)
        for column, values in zip(result, _parse_batch(inputs[rows], prior), strict=True):
            column[rows] = values
        result.head[rows] += rows[:, :1]
    for sentence, spans in zip(sentences, sequences, strict=True):
        if len(spans) > 1:
            _merge_roots(result, sentence)
    return result


def _has_heads(fixed_heads: np.ndarray | None, span: Span) -> bool:
    return fixed_heads is not None and bool((fixed_heads[slice(*span)] != NO_HEAD).any())


def _parse_batch(inputs: np.ndarray, prior: np.ndarray) -> ParseResult:
    """Return arrays (sentences, tokens), with sentence-relative heads, for equal-length inputs."""
    *columns, scores = load_session(SYNTAX_MODEL_PATH).run(None, {"tokens": inputs, "prior": prior})
    result = ParseResult(*columns)
    ancestors, sentences = result.head, np.arange(len(inputs))[:, None]
    for _ in range(inputs.shape[1].bit_length()):
        ancestors = ancestors[sentences, ancestors]
    for index in np.flatnonzero((ancestors != ancestors[:, :1]).any(axis=1)):
        result.head[index] = break_cycles(result.head[index], scores[index])
    return result


def _merge_roots(result: ParseResult, sentence: Span) -> None:
    """Attach the other roots of a split `sentence` to its first root."""
    indices = np.arange(*sentence)
    first_root, *other_roots = indices[result.head[indices] == indices]
    result.head[other_roots] = first_root
    result.deprel[other_roots] = DEPREL_INDICES["parataxis"]
