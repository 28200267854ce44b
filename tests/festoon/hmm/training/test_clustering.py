import numpy as np
import pytest
from scipy.stats import norm

from festoon.hmm.training.clustering import ClusteringTask, SplitCriterion, cluster_rows, join_trees
from festoon.hmm.training.question_bank import UNGUARDED, QuestionAnswers
from festoon.hmm.training.statistics import ObservationSpace
from festoon.hmm.trees import DEFAULT_WINDOWS

CRITERION = SplitCriterion(mdl=2.0, min_segments=5, prior_frames=1e-6)


def make_answers(answers):
    return QuestionAnswers(
        np.packbits(answers, axis=1),
        np.full(answers.shape[1], UNGUARDED),
        np.ones(answers.shape[1], bool),
    )


def look_up_mean(tree, answers):
    node = 0 if len(tree.nodes) else ~0
    while node >= 0:
        question, no, yes = tree.nodes[node]
        node = yes if answers[question] else no
    return tree.means[~node]


def cluster_values(values, question_answers, criterion=CRITERION, multi_space=False):
    space = ObservationSpace(1, multi_space=multi_space)
    return cluster_rows(
        ClusteringTask(space.accumulate_frames(values), question_answers, space, criterion)
    )


@pytest.fixture
def answers():
    return np.random.default_rng(0).random((2000, 12)) < 0.4


@pytest.fixture
def noise():
    return np.random.default_rng(1).normal(size=2000)


def test_cluster_rows_selects_only_informative_questions(answers, noise):
    values = 6.0 * answers[:, 3] + 2.0 * answers[:, 7] + noise
    tree, leaves, _ = cluster_values(values, make_answers(answers))
    assert tree.nodes[:, 0].tolist() == [3, 7, 7]
    for leaf in range(4):
        assert tree.means[leaf, 0] == pytest.approx(values[leaves == leaf].mean(), abs=1e-4)
        assert tree.variances[leaf, 0] == pytest.approx(values[leaves == leaf].var(), rel=1e-3)
    assert all(
        look_up_mean(tree, row) == tree.means[leaf]
        for row, leaf in zip(answers, leaves, strict=True)
    )


def test_cluster_rows_gain_equals_log_likelihood_increase(answers, noise):
    values = 3.0 * answers[:, 0] + noise
    parts = (values, values[answers[:, 0]], values[~answers[:, 0]])
    unsplit, yes, no = (norm.logpdf(part, part.mean(), part.std()).sum() for part in parts)
    assert cluster_values(values, make_answers(answers)).gains == pytest.approx(
        [yes + no - unsplit]
    )


@pytest.mark.parametrize("scale", [0, 1])
def test_cluster_rows_gives_one_leaf_for_unstructured_data(answers, noise, scale):
    tree, leaves, _ = cluster_values(5 + scale * noise, make_answers(answers))
    assert tree.nodes.shape == (0, 3)
    assert not leaves.any()
    assert tree.means[0, 0] == pytest.approx(5, abs=0.1)
    assert tree.variances[0, 0] > 0


def test_cluster_rows_respects_min_segments(answers, noise):
    _, leaves, _ = cluster_values(noise, make_answers(answers), SplitCriterion(0.01, 8, 1))
    assert leaves.max() > 10
    assert np.bincount(leaves).min() == 8


def test_cluster_rows_gives_pooled_mean_to_labels_without_field(answers, noise):
    guarded, guard = 0, 1
    answers[:, guard] = True
    question_answers = make_answers(answers)
    question_answers.guards[guarded], question_answers.is_stock[[guarded, guard]] = guard, False
    tree, _, gains = cluster_values(10.0 * answers[:, guarded] + noise, question_answers)
    assert look_up_mean(tree, [True, True]) == pytest.approx([10], abs=0.2)
    assert look_up_mean(tree, [False, True]) == pytest.approx([0], abs=0.2)
    assert look_up_mean(tree, [False, False]) == pytest.approx([4], abs=0.3)
    assert np.isnan(gains).tolist() == [True, False]


def test_cluster_rows_splits_multi_space_stream_on_voicing(answers, noise):
    values = np.where(answers[:, 5], 5 + 0.1 * noise, np.nan)
    tree, *_ = cluster_values(values, make_answers(answers), multi_space=True)
    ((question, no, yes),) = tree.nodes
    assert question == 5
    assert tree.voiced_weights[[~no, ~yes]] == pytest.approx([0, 1], abs=1e-3)
    assert tree.means[~no] == pytest.approx([5], abs=0.02)  # the parent's mean: no voiced frames


def test_join_trees_preserves_lookups(answers, noise):
    branching = cluster_values(9.0 * answers[:, 2] + noise, make_answers(answers))
    single = cluster_values(20 + noise, make_answers(answers))
    for no, yes in [(branching, single), (single, branching), (branching, branching)]:
        joined = join_trees(0, no, yes)
        for row in answers[:20]:
            assert look_up_mean(joined.tree, row) == look_up_mean((yes if row[0] else no).tree, row)


def test_accumulate_segments_skips_deltas_beside_unvoiced_frames():
    log_f0 = np.array([np.nan, 1, 2, 4, np.nan])
    (row,) = ObservationSpace(1, DEFAULT_WINDOWS, True).accumulate_segments(
        log_f0, np.array([0]), np.array([5])
    )
    assert row.tolist() == [1, 5, 3, 1, 1, 7, 1.5, 1, 21, 2.25, 1]


def test_compute_score_weights_gives_log_likelihood(answers, noise):
    space = ObservationSpace(1, multi_space=True)
    values = np.where(answers[:, 0], noise, np.nan)
    statistics = space.accumulate_frames(values)
    tree, *_ = cluster_values(values, make_answers(answers[:, 1:]), multi_space=True)
    density = norm.logpdf(values, tree.means[0, 0], np.sqrt(tree.variances[0, 0]))
    expected = np.where(
        answers[:, 0], density + np.log(tree.voiced_weights), np.log(1 - tree.voiced_weights)
    )
    assert statistics @ space.compute_score_weights(tree)[0] == pytest.approx(expected, abs=1e-4)
