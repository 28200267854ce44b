"""Splits the leaves of a tree to capture the distinctions that other voices' trees make."""

import heapq

import numpy as np
from numpy.typing import NDArray

from festoon.hmm.trees import Tree

MAX_GROWTH_FACTOR = 2  # of the leaf count, and so of the file size
MIN_LEAF_LABELS = 3


def split_leaves(
    tree: Tree, leaves: NDArray[np.intp], answers: NDArray[np.bool_], targets: np.ndarray
) -> tuple[Tree, NDArray[np.intp]]:
    """Return the larger tree, whose new leaves copy their parents, and each label's leaf in it.

    `leaves` is (labels,), `answers` (labels, questions) and `targets` (labels, values). The splits
    that explain most of the variance of `targets` are made first.
    """
    nodes, origins, leaves = tree.nodes.tolist(), list(range(len(tree.means))), leaves.copy()
    parents = {~row[side]: (row, side) for row in nodes for side in (1, 2) if row[side] < 0}
    candidates: list[tuple[float, int, int, NDArray[np.intp]]] = []

    def push_candidate(leaf: int, labels: NDArray[np.intp]) -> None:
        if len(labels) >= 2 * MIN_LEAF_LABELS:
            gain, question = _find_best_split(answers[labels], targets[labels])
            if gain > 0:
                heapq.heappush(candidates, (-gain, leaf, question, labels))

    for leaf in range(len(origins)):
        push_candidate(leaf, np.flatnonzero(leaves == leaf))
    while candidates and len(origins) < MAX_GROWTH_FACTOR * len(tree.means):
        _, leaf, question, labels = heapq.heappop(candidates)
        new_leaf, is_yes = len(origins), answers[labels, question]
        if leaf in parents:
            parent, side = parents[leaf]
            parent[side] = len(nodes)
        nodes.append(row := [question, ~leaf, ~new_leaf])
        parents[leaf], parents[new_leaf] = (row, 1), (row, 2)
        origins.append(origins[leaf])
        leaves[labels[is_yes]] = new_leaf
        push_candidate(leaf, labels[~is_yes])
        push_candidate(new_leaf, labels[is_yes])
    node_table = np.array(nodes, np.int32).reshape(-1, 3)
    return Tree(node_table, tree.means[origins], tree.variances[origins]), leaves


def _find_best_split(answers: NDArray[np.bool_], targets: np.ndarray) -> tuple[float, int]:
    """Return the sum of squares that the best question explains, and that question's index."""
    yes_counts = answers.sum(axis=0)
    no_counts = len(answers) - yes_counts
    eligible = np.flatnonzero(np.minimum(yes_counts, no_counts) >= MIN_LEAF_LABELS)
    if not len(eligible):
        return 0, 0
    centered = (targets - targets.mean(axis=0)).astype(np.float32)
    sums = answers[:, eligible].T.astype(np.float32) @ centered
    gains = (sums**2).sum(axis=1) * (1 / yes_counts[eligible] + 1 / no_counts[eligible])
    return float(gains.max()), int(eligible[gains.argmax()])
