"""The distribution of training rows over a tree.

A per-vertex array holds the nodes and then the leaves in reverse, so that a child indexes it.
"""

import numpy as np

from festoon.hmm.training.question_bank import QuestionAnswers


class RowPartition:
    """The rows at each leaf of the tree with `nodes`. Both children of a guard get all its rows."""

    def __init__(self, nodes: np.ndarray, answers: QuestionAnswers) -> None:
        self.nodes = nodes
        self.is_guard = np.isin(nodes[:, 0], answers.guards)
        self.is_reachable = np.ones(2 * len(nodes) + 1, bool)
        """Per vertex: whether labels that have every field can reach it."""
        members = {0 if len(nodes) else ~0: np.arange(answers.row_count)}
        for node, (question, no, yes) in enumerate(nodes.tolist()):
            rows = members.pop(node)
            is_yes = answers.get_column(question, rows)
            self.is_guard[node] &= is_yes.all()
            members[no], members[yes] = rows if self.is_guard[node] else rows[~is_yes], rows[is_yes]
            self.is_reachable[no] = self.is_reachable[node] and not self.is_guard[node]
            self.is_reachable[yes] = self.is_reachable[node]
        self._members = [members[~leaf] for leaf in range(len(nodes) + 1)]
        self.leaves = np.empty(answers.row_count, np.intp)
        """(rows,): the reachable leaf of each row."""
        for leaf in np.flatnonzero(self.select_leaves(self.is_reachable)).tolist():
            self.leaves[self._members[leaf]] = leaf

    def select_leaves(self, vertex_values: np.ndarray) -> np.ndarray:
        return vertex_values[len(self.nodes) :][::-1]

    def sum_rows(self, statistics: np.ndarray) -> np.ndarray:
        """Return (leaves, columns): the sum of each leaf's rows of `statistics`."""
        return np.array([statistics[rows].sum(axis=0, dtype=float) for rows in self._members])

    def sum_subtrees(self, leaf_values: np.ndarray) -> np.ndarray:
        """Return, per vertex, the sum of `leaf_values` below it, in which each row counts once."""
        totals = np.vstack([np.empty((len(self.nodes), leaf_values.shape[1])), leaf_values[::-1]])
        for node, (_, no, yes) in reversed(list(enumerate(self.nodes.tolist()))):
            totals[node] = totals[yes] if self.is_guard[node] else totals[no] + totals[yes]
        return totals

    def estimate_offsets(
        self, sums: np.ndarray, counts: np.ndarray, prior_counts: float
    ) -> np.ndarray:
        """Return each leaf's structural MAP estimate of `sums / counts` (Shinoda and Lee, 2001).

        The prior of a vertex is its parent's estimate, which weighs `prior_counts`; the root's
        is 0. A split that sends every row one way adds no evidence, and changes no estimate.
        """
        sums, counts = self.sum_subtrees(sums), self.sum_subtrees(counts)
        offsets = np.zeros_like(sums)
        for node, (_, *children) in enumerate(self.nodes.tolist()):
            has_evidence = (counts[children] < counts[node]) & (counts[children] > 0)
            errors = sums[children] - counts[children] * offsets[node]
            steps = has_evidence * errors / (counts[children] + prior_counts)
            offsets[children] = offsets[node] + steps
        return self.select_leaves(offsets)
