"""Approximates a blend of voices by one voice.

The product of the voices' trees would have millions of leaves. So the voice with the largest weight
keeps its trees, and each leaf averages what the other voices select for the labels that reach it.
The spectrum trees, which matter most for intelligibility, are first split by the others' questions.
"""

import random
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from festoon.hmm.lookup import LeafIndices
from festoon.hmm.transforms.splitting import split_leaves
from festoon.hmm.trees import Tree, TreeModel
from festoon.hmm.voice import Blend, Voice
from festoon.synthesis.parameters import FloatArray
from frontend.pipeline import FrontEnd
from frontend.syntax.token_encoding import WORD_PIECES_PATH
from frontend.text.document import read_utterance
from frontend.utterance import Utterance
from hts_questions.matching import answer
from labels.table import tabulate

SENTENCE_COUNT = 1000
SENTENCE_LENGTH_RANGE = 2, 16
VOCABULARY_SIZE = 8000
COMMA_PROBABILITY, EMPHASIS_PROBABILITY = 0.08, 0.02


def merge_voices(blend: Voice | Blend) -> Voice:
    if len(blend.voices) == 1:
        return blend.voices[0]
    contexts = tabulate(_generate_sentences(), blend.label_spec.make_layout()).contexts
    order = np.argsort(np.negative(blend.weights), kind="stable")
    voices, weights = [blend.voices[i] for i in order], [blend.weights[i] for i in order]
    leaves = dict(item for v in voices for item in v.forest.find_leaves(contexts)[0].items())
    voices[0] = _split_spectrum_trees(voices, leaves, weights, contexts)
    merged = {
        peers[0]: _merge_models(peers, leaves, weights)
        for peers in zip(*(voice.iter_models() for voice in voices), strict=True)
    }
    streams = tuple(
        replace(stream, model=merged[stream.model], gv=stream.gv and merged[stream.gv])
        for stream in voices[0].streams
    )
    return replace(voices[0], duration=merged[voices[0].duration], streams=streams)


def _split_spectrum_trees(
    voices: Sequence[Voice], leaves: LeafIndices, weights: Sequence[float], contexts: Sequence[str]
) -> Voice:
    """Return `voices[0]` with finer trees but equal output, and add its new model to `leaves`."""
    spectrum, *streams = voices[0].streams
    base, *others = (voice.streams[0].model for voice in voices)
    added = {question for model in others for question in model.questions} - set(base.questions)
    questions = (*base.questions, *sorted(added, key=lambda q: (q.name, q.patterns)))
    answers, results = answer(questions, contexts), []
    for index, tree in enumerate(base.trees):
        statics = np.zeros((len(contexts), spectrum.vector_length), np.float32)
        for model, weight in zip(others, weights[1:], strict=True):
            means = model.trees[index].means[:, : spectrum.vector_length]
            statics += weight * means[leaves[model][:, index]]
        results.append(split_leaves(tree, leaves[base][:, index], answers, statics))
    model = TreeModel(questions, tuple(tree for tree, _ in results))
    leaves[model] = np.column_stack([indices for _, indices in results])
    return replace(voices[0], streams=(replace(spectrum, model=model), *streams))


@cache
def _generate_sentences() -> list[Utterance]:
    """Return common words in random order, which reach more leaves than as much real text."""
    pieces = WORD_PIECES_PATH.read_text("utf-8").split()  # sorted by frequency, from "the" on
    words = [piece for piece in pieces[pieces.index("the") :] if piece.isalpha()][:VOCABULARY_SIZE]
    zipf_weights = np.cumsum(1 / np.arange(3, len(words) + 3)).tolist()
    rng = random.Random(0)

    def add_markup(word: str) -> str:
        word = f"*{word}*" if rng.random() < EMPHASIS_PROBABILITY else word
        return f"{word}," if rng.random() < COMMA_PROBABILITY else word

    def sample_sentence() -> str:
        sample = rng.choices(words, cum_weights=zipf_weights, k=rng.randint(*SENTENCE_LENGTH_RANGE))
        return " ".join(map(add_markup, sample)).rstrip(",") + rng.choice("...?!")

    utterances = [read_utterance(sample_sentence()) for _ in range(SENTENCE_COUNT)]
    FrontEnd(contrast=False).annotate_utterances(utterances)
    return utterances


def _merge_models(
    models: Sequence[TreeModel], leaves: LeafIndices, weights: Sequence[float]
) -> TreeModel:
    base, trees = models[0], []
    for index, tree in enumerate(base.trees):
        table = weights[0] * _stack_leaf_values(tree)
        for model, weight in zip(models[1:], weights[1:], strict=True):
            values, rows = _stack_leaf_values(model.trees[index]), leaves[model][:, index]
            table += weight * _average_by_leaf(tree, leaves[base][:, index], values, rows)
        means, variances, voiced = np.split(table.astype(np.float32), [base.width, -1], axis=1)
        voiced_weights = None if tree.voiced_weights is None else voiced[:, 0]
        trees.append(Tree(tree.nodes, means, variances, voiced_weights))
    return replace(base, trees=tuple(trees))


def _stack_leaf_values(tree: Tree) -> FloatArray:
    """Return (leaves, 2 * width + 1): the means, the variances and the voiced weight."""
    voiced = np.ones(len(tree.means)) if tree.voiced_weights is None else tree.voiced_weights
    return np.column_stack([tree.means, tree.variances, voiced])


def _average_by_leaf(
    tree: Tree, leaves: NDArray[np.intp], values: FloatArray, rows: NDArray[np.intp]
) -> FloatArray:
    """Return, for each leaf, the mean of `values[rows]` over the labels that reach it.

    A leaf that no label reaches gets the mean of its nearest reached ancestor.
    """
    node_count, size = len(tree.nodes), len(tree.nodes) + len(tree.means)
    children = np.where(tree.nodes[:, 1:] < 0, node_count + ~tree.nodes[:, 1:], tree.nodes[:, 1:])
    incidence = csr_array((np.ones(len(rows)), (node_count + leaves, rows)), (size, len(values)))
    counts, sums = incidence.sum(axis=1), incidence @ values
    for node in reversed(range(node_count)):
        counts[node], sums[node] = counts[children[node]].sum(), sums[children[node]].sum(axis=0)
    means = sums / np.maximum(counts, 1)[:, None]
    for node in range(node_count):
        means[children[node][counts[children[node]] == 0]] = means[node]
    return means[node_count:]
