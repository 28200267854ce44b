"""Vectorized decision tree lookup."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from festoon.hmm.trees import TreeModel
from festoon.synthesis.parameters import FloatArray
from hts_questions.matching import Matcher
from hts_questions.question import Question

LABEL_BATCH_SIZE = 1024  # bounds the table of answers

type LeafIndices = dict[TreeModel, NDArray[np.intp]]
"""For each model, (labels, trees)."""


class StateGaussians(NamedTuple):
    """One row for each tree of each label: in a stream, for each state in order."""

    means: FloatArray
    """(rows, width)."""
    variances: FloatArray
    """(rows, width)."""
    voiced_weights: FloatArray
    """(rows,): 1 in a stream that is not multi-space."""


class Forest:
    """All the trees of a voice in one node table, over one list of distinct questions."""

    def __init__(self, models: Sequence[TreeModel], gv_off: tuple[str, ...]) -> None:
        self._models = models
        columns = {gv_off: 0}
        roots, tables = [], []
        offset = 0
        for model in models:
            indices = [columns.setdefault(q.patterns, len(columns)) for q in model.questions]
            for tree in model.trees:
                nodes = tree.nodes.astype(np.intp)
                nodes[:, 0] = np.array(indices, np.intp)[nodes[:, 0]]
                nodes[:, 1:] += offset * (nodes[:, 1:] >= 0)
                roots.append(offset if len(nodes) else ~0)
                tables.append(nodes)
                offset += len(nodes)
        table = np.concatenate(tables)
        self._roots = np.array(roots)
        self._questions, self._children = table[:, 0].copy(), table[:, 1:].ravel()
        self._matcher = Matcher([Question("", patterns) for patterns in columns])

    def find_leaves(self, contexts: Sequence[str]) -> tuple[LeafIndices, NDArray[np.bool_]]:
        """Return the leaves, and (labels,): whether global variance applies."""
        leaves = np.empty((len(contexts), len(self._roots)), np.intp)
        gv_off = np.empty(len(contexts), bool)
        for start in range(0, len(contexts), LABEL_BATCH_SIZE):
            rows = slice(start, start + LABEL_BATCH_SIZE)
            answers = self._matcher.answer(contexts[rows])
            leaves[rows], gv_off[rows] = self._descend_trees(answers), answers[:, 0]
        edges = np.cumsum([len(model.trees) for model in self._models[:-1]])
        return dict(zip(self._models, np.split(leaves, edges, axis=1), strict=True)), ~gv_off

    def _descend_trees(self, answers: NDArray[np.bool_]) -> NDArray[np.intp]:
        label_count, question_count = answers.shape
        positions = np.tile(self._roots, label_count)
        row_offsets = np.repeat(np.arange(label_count) * question_count, len(self._roots))
        active = np.flatnonzero(positions >= 0)
        while len(active):
            nodes = positions[active]
            is_yes = answers.take(row_offsets[active] + self._questions[nodes])
            positions[active] = nodes = self._children[2 * nodes + is_yes]
            active = active[nodes >= 0]
        return ~positions.reshape(label_count, -1)


@lru_cache(1)  # duration prediction and parameter generation look up the same utterance
def find_leaves(
    forests: tuple[Forest, ...], contexts: tuple[str, ...]
) -> tuple[LeafIndices, NDArray[np.bool_]]:
    """Return the leaves in all `forests`, and the first forest's global variance mask."""
    results = [forest.find_leaves(contexts) for forest in forests]
    return {model: rows for leaves, _ in results for model, rows in leaves.items()}, results[0][1]


def mix_gaussians(
    models: Sequence[TreeModel], leaves: LeafIndices, weights: Sequence[float], width: int = 0
) -> StateGaussians:
    """Return the weighted sum of the Gaussians at `leaves`; `width` limits the columns."""
    terms = [
        _gather_gaussians(model, leaves[model], weight, width or model.width)
        for model, weight in zip(models, weights, strict=True)
    ]
    return StateGaussians(*(sum(arrays[1:], arrays[0]) for arrays in zip(*terms, strict=True)))


def floor_variances(variances: FloatArray, floor: float) -> FloatArray:
    """Raise magnitudes to `floor`. As in hts_engine, an extrapolated variance stays negative."""
    return np.copysign(np.maximum(np.abs(variances), floor), variances)


def _gather_gaussians(
    model: TreeModel, leaves: NDArray[np.intp], weight: float, width: int
) -> StateGaussians:
    means, variances = np.empty((2, *leaves.shape, width))
    voiced_weights = np.ones(leaves.shape)
    for index, (tree, rows) in enumerate(zip(model.trees, leaves.T, strict=True)):
        means[:, index] = tree.means[rows, :width]
        variances[:, index] = tree.variances[rows, :width]
        if tree.voiced_weights is not None:
            voiced_weights[:, index] = tree.voiced_weights[rows]
    for values in (means, variances, voiced_weights):
        values *= weight
    shape = (leaves.size, width)
    return StateGaussians(means.reshape(shape), variances.reshape(shape), voiced_weights.ravel())
