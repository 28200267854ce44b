"""Decision-tree clustering by minimum description length (Shinoda and Watanabe, 2000).

A node holds, for each question, the summed statistics of the rows that answer yes. That costs one
matrix product for the smaller child of a split, and a subtraction for the larger.
"""

from dataclasses import dataclass, replace
from math import log
from typing import NamedTuple

import numpy as np

from festoon.hmm.training.partition import RowPartition
from festoon.hmm.training.question_bank import UNGUARDED, QuestionAnswers
from festoon.hmm.training.statistics import (
    FIRST_WINDOW_COLUMN,
    FRAME_COLUMN,
    SEGMENT_COLUMN,
    ObservationSpace,
)
from festoon.hmm.trees import Tree
from festoon_core.cache import DiskCache
from festoon_core.compilation import compile_kernel
from festoon_core.fingerprint import compute_fingerprint

CACHE_VERSION = 1
"""Increment it whenever the same statistics would grow a different tree."""
ROW_BATCH_SIZE = 512  # keeps the answers, converted to floats, within the CPU cache
ROWS_PER_MIN_SEGMENT = 400  # with few rows, smaller leaves give rare phones a leaf of their own
VARIANCE_FLOOR = 0.01  # as a fraction of the pooled variance


class SplitCriterion(NamedTuple):
    mdl: float
    """Scales the description length that a split must save. A smaller value grows larger trees."""
    min_segments: int
    """The minimum segment count of a leaf, given enough data."""
    prior_frames: float
    """The weight of the parent's Gaussian in each node's estimate."""

    def scale_mdl(self, factor: float) -> SplitCriterion:
        return self._replace(mdl=factor * self.mdl)


class ClusteringTask(NamedTuple):
    """The inputs of one tree. `statistics` and `answers` have the same rows."""

    statistics: np.ndarray
    answers: QuestionAnswers
    space: ObservationSpace
    criterion: SplitCriterion


class FittedTree(NamedTuple):
    tree: Tree
    leaves: np.ndarray
    """(rows,): the leaf index of each row."""
    gains: np.ndarray
    """(nodes,): each split's log likelihood gain; NaN for a guard and its fallback subtree."""


@dataclass
class _OpenNode:
    rows: np.ndarray
    questions: np.ndarray
    """The indices of the questions that may still split `rows`."""
    yes_sums: np.ndarray
    """(questions, columns): the summed statistics of the rows that answer yes."""
    total: np.ndarray
    guarded: bool = False

    def select_questions(self, mask: np.ndarray) -> _OpenNode:
        return replace(self, questions=self.questions[mask], yes_sums=self.yes_sums[mask])


def cluster_rows(task: ClusteringTask, cache: DiskCache | None = None) -> FittedTree:
    """Grow the tree of `task`, or load its nodes from `cache`, and fit its Gaussians."""
    if cache is None:
        return fit_tree(task, grow_tree(task))
    key = compute_fingerprint("tree", CACHE_VERSION, task)
    if (nodes := cache.load_value(key)) is None:
        cache.store_value(key, nodes := grow_tree(task))
    return fit_tree(task, nodes)


def grow_tree(task: ClusteringTask) -> np.ndarray:
    """Return the nodes (nodes, 3) of a new tree, in the layout of `Tree.nodes`."""
    statistics, answers, space, criterion = task
    floor = VARIANCE_FLOOR * space.estimate_pooled_gaussian(statistics).variance
    frame_count = max(float(statistics[:, FRAME_COLUMN].sum()), 2)
    threshold = criterion.mdl * space.width * log(frame_count)
    min_segments = min(criterion.min_segments, 3 + len(statistics) // ROWS_PER_MIN_SEGMENT)
    root = _accumulate_node(task, np.arange(len(statistics)), np.arange(len(answers.guards)))
    nodes: list[list[int]] = []
    leaf_count = 0
    stack = [(root, [0], 0)]  # each node with its parent's row, and its column in that row
    while stack:
        node, parent, column = stack.pop()
        gains = _compute_gains(
            node.yes_sums, node.total, floor, space.static_size, space.multi_space, min_segments
        )
        if not node.guarded:  # a guard is one more split to describe
            gains[answers.guards[node.questions] != UNGUARDED] -= threshold
        if gains.max(initial=0) <= threshold:
            parent[column], leaf_count = ~leaf_count, leaf_count + 1
            continue
        best = int(node.questions[gains.argmax()])
        question, no, yes = _split_node(task, node.select_questions(np.isfinite(gains)), best)
        parent[column] = len(nodes)
        nodes.append([question, 0, 0])
        stack += [(no, nodes[-1], 1), (yes, nodes[-1], 2)]
    return np.array(nodes, np.int32).reshape(-1, 3)


def fit_tree(task: ClusteringTask, nodes: np.ndarray) -> FittedTree:
    """Return the tree with `nodes`, and the Gaussian of the rows that reach each leaf."""
    statistics, answers, space, criterion = task
    partition = RowPartition(nodes, answers)
    totals = partition.sum_subtrees(partition.sum_rows(statistics))
    pooled = space.estimate_pooled_gaussian(statistics)
    floor = VARIANCE_FLOOR * pooled.variance
    gaussians = [pooled] * len(totals)
    for node, (_, no, yes) in enumerate(nodes):
        for child in (no, yes):
            gaussians[child] = space.estimate_gaussian(
                totals[child], gaussians[node], criterion.prior_frames
            )

    costs = np.array(
        [_compute_cost(total, floor, space.static_size, space.multi_space) for total in totals]
    )
    gains = costs[: len(nodes)] - costs[nodes[:, 1:]].sum(axis=1)
    gains[partition.is_guard | ~partition.is_reachable[: len(nodes)]] = np.nan
    moments = zip(*gaussians[len(nodes) :][::-1], strict=True)
    means, variances, voiced = (np.array(moment, np.float32) for moment in moments)
    variances = np.maximum(variances, floor).astype(np.float32)
    tree = Tree(nodes, means, variances, voiced if space.multi_space else None)
    return FittedTree(tree, partition.leaves, gains)


def join_trees(question: int, no: FittedTree, yes: FittedTree) -> FittedTree:
    """Return the tree whose root asks `question`. Its `leaves` and `gains` are those of `no`."""
    gains = np.r_[0, no.gains, np.full(len(yes.gains), np.nan)]
    return FittedTree(graft_tree(question, no.tree, yes.tree), no.leaves, gains)


def graft_tree(question: int, no: Tree, yes: Tree) -> Tree:
    """Return the tree whose root asks `question`. The leaves of `no` keep their indices."""
    root, node_blocks = [question], []
    first_node, first_leaf = 1, 0
    for child in (no, yes):
        nodes = child.nodes.copy()
        nodes[:, 1:] += np.where(nodes[:, 1:] < 0, -first_leaf, first_node).astype(np.int32)
        root.append(first_node if len(nodes) else ~first_leaf)
        node_blocks.append(nodes)
        first_node, first_leaf = first_node + len(nodes), first_leaf + len(child.means)
    no_voiced, yes_voiced = no.voiced_weights, yes.voiced_weights
    return Tree(
        np.vstack([np.array([root], np.int32), *node_blocks]),
        np.vstack([no.means, yes.means]),
        np.vstack([no.variances, yes.variances]),
        None if no_voiced is None or yes_voiced is None else np.r_[no_voiced, yes_voiced],
    )


def _split_node(
    task: ClusteringTask, node: _OpenNode, question: int
) -> tuple[int, _OpenNode, _OpenNode]:
    """Return `question`, or its guard if that must come first, and the no and yes children."""
    _, guards, is_stock = task.answers
    if guards[question] != UNGUARDED and not node.guarded:
        fallback = node.select_questions(is_stock[node.questions])
        return guards[question], fallback, replace(node, guarded=True)
    is_yes = task.answers.get_column(question, node.rows)
    yes_is_smaller = 2 * is_yes.sum() < len(is_yes)
    in_smaller = is_yes == yes_is_smaller
    smaller = _accumulate_node(task, node.rows[in_smaller], node.questions)
    smaller.guarded = node.guarded
    yes_sums, total = node.yes_sums - smaller.yes_sums, node.total - smaller.total
    larger = replace(node, rows=node.rows[~in_smaller], yes_sums=yes_sums, total=total)
    return (question, larger, smaller) if yes_is_smaller else (question, smaller, larger)


def _accumulate_node(task: ClusteringTask, rows: np.ndarray, questions: np.ndarray) -> _OpenNode:
    column_count = task.statistics.shape[1]
    yes_sums, total = np.zeros((len(questions), column_count)), np.zeros(column_count)
    for start in range(0, len(rows), ROW_BATCH_SIZE):
        batch = rows[start : start + ROW_BATCH_SIZE]
        values = task.statistics[batch].astype(np.float64)
        yes_sums += task.answers.get_rows(batch).take(questions, axis=1).astype(float).T @ values
        total += values.sum(axis=0)
    return _OpenNode(rows, questions, yes_sums, total)


@compile_kernel()
def _compute_gains(
    yes_sums: np.ndarray,
    total: np.ndarray,
    floor: np.ndarray,
    size: int,
    multi_space: bool,
    min_segments: int,
) -> np.ndarray:
    """Return each question's log likelihood gain; -inf if a child has under `min_segments`."""
    gains = np.full(len(yes_sums), -np.inf)
    unsplit_cost = _compute_cost(total, floor, size, multi_space)
    no = np.empty_like(total)
    for question in range(len(yes_sums)):
        yes = yes_sums[question]
        if min_segments <= yes[SEGMENT_COLUMN] <= total[SEGMENT_COLUMN] - min_segments:
            np.subtract(total, yes, no)
            yes_cost = _compute_cost(yes, floor, size, multi_space)
            no_cost = _compute_cost(no, floor, size, multi_space)
            gains[question] = unsplit_cost - (yes_cost + no_cost)
    return gains


@compile_kernel(fastmath=True)
def _compute_cost(row: np.ndarray, floor: np.ndarray, size: int, multi_space: bool) -> float:
    """Return the negative log likelihood of `row` under its Gaussian, less a constant per frame."""
    width = len(floor)
    window_count = width // size
    first_sum = FIRST_WINDOW_COLUMN + window_count
    sums, squares = row[first_sum:], row[first_sum + width :]
    cost = 0.0
    for window in range(window_count):
        count = row[FIRST_WINDOW_COLUMN + window]
        if count > 0:
            determinant = 1.0  # in units of `floor`; a product saves a logarithm per column
            for column in range(window * size, (window + 1) * size):
                variance = squares[column] / count - (sums[column] / count) ** 2
                determinant *= max(variance / floor[column], 1.0)
            cost += 0.5 * count * log(determinant)
        if multi_space and 0 < count < row[FRAME_COLUMN]:
            fraction = count / row[FRAME_COLUMN]
            cost -= count * log(fraction) + (row[FRAME_COLUMN] - count) * log(1 - fraction)
    return cost
