import numpy as np
import pytest

from festoon.hmm.training.partition import RowPartition
from festoon.hmm.training.question_bank import UNGUARDED, QuestionAnswers

NODES = np.array([[0, ~0, 1], [1, ~1, ~2]], np.int32)


def partition_rows(matrix, guards=(UNGUARDED, UNGUARDED)):
    bits = np.packbits(np.array(matrix, bool), axis=1)
    return RowPartition(NODES, QuestionAnswers(bits, np.array(guards), np.ones(2, bool)))


def estimate_offsets(partition, values, prior_counts):
    totals = partition.sum_rows(np.column_stack([values, np.ones(len(values))]))
    return partition.estimate_offsets(totals[:, :1], totals[:, 1:], prior_counts)[:, 0]


def test_row_partition_sends_all_rows_to_both_children_of_guard_only():
    matrix, ones = [[1, 0], [1, 1], [1, 1]], np.ones((3, 1))
    guarded = partition_rows(matrix, guards=(UNGUARDED, 0))
    assert guarded.sum_rows(ones)[:, 0].tolist() == [3, 1, 2]
    assert guarded.sum_subtrees(guarded.sum_rows(ones))[0] == 3
    assert guarded.leaves.tolist() == [1, 2, 2]
    assert partition_rows(matrix).sum_rows(ones)[:, 0].tolist() == [0, 1, 2]


def test_estimate_offsets_shrinks_towards_parent():
    partition, values = partition_rows([[0, 0], [1, 0], [1, 1]]), [-3.0, 2.0, 4.0]
    assert estimate_offsets(partition, values, 1e-9) == pytest.approx(values)
    assert estimate_offsets(partition, values, 1) == pytest.approx([-1.5, 2, 3])


def test_estimate_offsets_gives_unobserved_leaf_its_parents_offset():
    partition = partition_rows([[0, 0], [1, 0], [1, 0]])
    assert estimate_offsets(partition, [0.0, 3.0, 3.0], 1) == pytest.approx([0, 2, 2])
