"""Speaker adaptation: keeps the trees of a starting voice, and moves its Gaussians to a corpus.

Each stream's leaves are scaled to the corpus's moments. The spectrum's then pass through one
linear regression (MLLR). Structural MAP estimation along the trees corrects what remains.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from festoon.alignment.training_examples import TrainingExample
from festoon.hmm.training.clustering import ClusteringTask, FittedTree, cluster_rows, fit_tree
from festoon.hmm.training.estimation import (
    CRITERIA,
    SEGMENTATION_STREAMS,
    StreamTrees,
    accumulate_statistics,
    make_spaces,
    resegment_examples,
)
from festoon.hmm.training.partition import RowPartition
from festoon.hmm.training.question_bank import QuestionAnswers
from festoon.hmm.training.starting_voices import StartingTrees
from festoon.hmm.training.statistics import (
    FIRST_WINDOW_COLUMN,
    FRAME_COLUMN,
    SEGMENT_COLUMN,
    ObservationSpace,
)
from festoon.hmm.trees import Tree

PASS_COUNT = 2
PRIOR_FRAMES = {"spectrum": 100.0, "log_f0": 400.0, "duration": 40.0}
"""The weight of the parent's offset. For durations, a phone counts as a frame."""
VOICING_PRIOR_FRAMES = 200.0
LEAF_PRIOR_SEGMENTS = 3.0
RIDGE_PENALTY = 100.0
SCALE_RANGE = (0.5, 2.0)
VARIANCE_RATIO_RANGE = (0.1, 10.0)
EPSILON = 1e-12


class LeafTotals(NamedTuple):
    """The summed statistics (leaves, columns) of all the trees of a stream, concatenated."""

    all_rows: np.ndarray
    speech_rows: np.ndarray
    """Without the pauses, and zero in the fallback subtrees, so that each phone counts once."""


class StreamAdapter:
    """Adapts the `trees` of the stream `name` to rows that have `answers`."""

    def __init__(
        self, name: str, space: ObservationSpace, trees: Sequence[Tree], answers: QuestionAnswers
    ) -> None:
        self._name, self._space = name, space
        self._partitions = [RowPartition(tree.nodes, answers) for tree in trees]
        leaf_counts = [len(tree.nodes) + 1 for tree in trees]
        self._edges = np.cumsum(leaf_counts)[:-1]
        self._means = np.vstack([tree.means for tree in trees], dtype=float)
        self._variances = np.vstack([tree.variances for tree in trees], dtype=float) + EPSILON
        weights = [tree.voiced_weights for tree in trees if tree.voiced_weights is not None]
        self._voiced_weights = np.concatenate(weights)[:, None] if weights else None

    def sum_leaves(self, statistics: Iterable[np.ndarray], is_speech: np.ndarray) -> LeafTotals:
        all_rows, speech_rows = [], []
        for partition, rows in zip(self._partitions, statistics, strict=True):
            is_reachable = partition.select_leaves(partition.is_reachable)
            all_rows.append(partition.sum_rows(rows))
            speech_rows.append(
                partition.sum_rows(rows * is_speech[:, None]) * is_reachable[:, None]
            )
        return LeafTotals(np.vstack(all_rows), np.vstack(speech_rows))

    def measure_distance(self, totals: LeafTotals) -> float:
        """Return the mean log variance of the speech around the transformed leaves."""
        means, _ = self._transform_leaves(totals.speech_rows)
        return float(np.log(self._sum_squared_errors(totals.speech_rows, means)).mean())

    def adapt_leaves(self, totals: LeafTotals) -> tuple[FittedTree, ...]:
        means, variances = self._transform_leaves(totals.speech_rows)
        counts, sums, _ = self._space.split_statistics(totals.all_rows)
        means += self._estimate_offsets(sums - counts * means, counts, PRIOR_FRAMES[self._name])
        if self._name == "duration":
            means = np.maximum(means, 1)
        expected = (self._space.split_statistics(totals.speech_rows)[0] * variances).sum(axis=0)
        ratios = self._sum_squared_errors(totals.speech_rows, means) / (expected + EPSILON)
        tables = [means, variances * ratios.clip(*VARIANCE_RATIO_RANGE)]
        if (weights := self._voiced_weights) is not None:
            frames, voiced = (totals.all_rows[:, [c]] for c in (FRAME_COLUMN, FIRST_WINDOW_COLUMN))
            offsets = self._estimate_offsets(
                voiced - frames * weights, frames, VOICING_PRIOR_FRAMES
            )
            tables.append((weights + offsets)[:, 0].clip(0, 1))
        blocks = (np.split(table.astype(np.float32), self._edges) for table in tables)
        return tuple(
            FittedTree(Tree(partition.nodes, *moments), partition.leaves, np.empty(0))
            for partition, *moments in zip(self._partitions, *blocks, strict=True)
        )

    def _transform_leaves(self, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the means and variances after the transforms that all leaves share."""
        counts, sums, squares = self._space.split_statistics(totals)
        count = counts.sum(axis=0) + EPSILON
        source_mean, target_mean = (
            (counts * self._means).sum(axis=0) / count,
            sums.sum(axis=0) / count,
        )
        if self._name == "duration":  # a factor keeps the relative lengthening of emphasis
            scales = target_mean / np.maximum(source_mean, EPSILON)
            return self._means * scales, self._variances * scales**2
        deviations = self._means - source_mean
        source_variance = (counts * (deviations**2 + self._variances)).sum(axis=0) / count
        target_variance = np.maximum(squares.sum(axis=0) / count - target_mean**2, 0)
        scales = np.sqrt(target_variance / (source_variance + EPSILON)).clip(*SCALE_RANGE)
        means = target_mean + scales * deviations
        if self._name == "spectrum":
            residuals = sums / np.maximum(counts, 1) - means
            means += _regress_residuals(means - target_mean, residuals, totals[:, SEGMENT_COLUMN])
        return means, self._variances * scales**2

    def _estimate_offsets(self, sums: np.ndarray, counts: np.ndarray, prior: float) -> np.ndarray:
        blocks = np.split(sums, self._edges), np.split(counts, self._edges)
        triples = zip(self._partitions, *blocks, strict=True)
        return np.vstack([tree.estimate_offsets(total, n, prior) for tree, total, n in triples])

    def _sum_squared_errors(self, totals: np.ndarray, means: np.ndarray) -> np.ndarray:
        counts, sums, squares = self._space.split_statistics(totals)
        return np.maximum((squares - 2 * means * sums + counts * means**2).sum(axis=0), EPSILON)


def _regress_residuals(
    deviations: np.ndarray, residuals: np.ndarray, segment_counts: np.ndarray
) -> np.ndarray:
    """Return the ridge regression of `residuals` on `deviations`, each (leaves, width)."""
    # A leaf's own error does not average out, which limits the weight of a frequent leaf.
    weights = segment_counts / (segment_counts + LEAF_PRIOR_SEGMENTS)
    features = deviations / (deviations.std(axis=0) + EPSILON)
    weighted = features.T * weights
    normal_matrix = weighted @ features + RIDGE_PENALTY * np.eye(features.shape[1])
    return features @ np.linalg.solve(normal_matrix, weighted @ residuals)


def adapt_trees(
    candidates: Mapping[str, StartingTrees],
    examples: Sequence[TrainingExample],
    answers: QuestionAnswers,
) -> tuple[str, StreamTrees, list[float]]:
    """Return the name of the nearest candidate, its adapted trees, and each pass's likelihood.

    `answers` has a row for each phone of `examples`, whose `state_ends` are updated in place.
    """
    spaces = make_spaces(examples[0])
    is_speech = np.concatenate([example.phone_words >= 0 for example in examples])
    name = _find_nearest_candidate(candidates, examples, answers, is_speech)
    adapters = {
        stream: StreamAdapter(stream, spaces[stream], candidates[name][stream], answers)
        for stream in SEGMENTATION_STREAMS
    }

    def adapt_streams() -> StreamTrees:
        return {
            stream: adapter.adapt_leaves(
                adapter.sum_leaves(
                    accumulate_statistics(examples, stream, spaces[stream]), is_speech
                )
            )
            for stream, adapter in adapters.items()
        }

    likelihoods = [resegment_examples(examples, adapt_streams(), spaces) for _ in range(PASS_COUNT)]
    adapted = adapt_streams()
    trees: StreamTrees = dict.fromkeys(spaces, ())
    for stream, space in spaces.items():
        for index, statistics in enumerate(accumulate_statistics(examples, stream, space)):
            task = ClusteringTask(statistics, answers, space, CRITERIA[stream])
            if stream in adapted:  # the report needs the gain of each split on this corpus
                fitted = adapted[stream][index]
                trees[stream] += (fitted._replace(gains=fit_tree(task, fitted.tree.nodes).gains),)
            else:  # a voice stores aperiodicity as filters, and its trees need little data
                trees[stream] += (cluster_rows(task),)
    return name, trees, likelihoods


def _find_nearest_candidate(
    candidates: Mapping[str, StartingTrees],
    examples: Sequence[TrainingExample],
    answers: QuestionAnswers,
    is_speech: np.ndarray,
) -> str:
    """Return the candidate whose spectra predict those of `examples` best after regression."""
    if len(candidates) == 1:
        return next(iter(candidates))
    space = make_spaces(examples[0])["spectrum"]
    statistics = list(accumulate_statistics(examples, "spectrum", space))

    def measure_distance(name: str) -> float:
        adapter = StreamAdapter("spectrum", space, candidates[name]["spectrum"], answers)
        return adapter.measure_distance(adapter.sum_leaves(statistics, is_speech))

    return min(candidates, key=measure_distance)
