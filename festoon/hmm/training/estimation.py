"""Estimation of five-state hidden semi-Markov models by alternate clustering and segmentation."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from festoon.alignment.training_examples import TrainingExample
from festoon.hmm.training.clustering import (
    ClusteringTask,
    FittedTree,
    SplitCriterion,
    cluster_rows,
    fit_tree,
)
from festoon.hmm.training.question_bank import QuestionAnswers
from festoon.hmm.training.segmentation import resegment_states
from festoon.hmm.training.statistics import ObservationSpace
from festoon.hmm.trees import DEFAULT_WINDOWS
from festoon_core.cache import DiskCache
from festoon_core.parallel import map_jobs, track_progress
from labels.states import STATES_PER_PHONE

EDGE_PAUSE_FRAME_RANGE = (20, 50)
"""The first and last pause are clipped to this, because their length depends on file trimming."""
DURATION_SPACE = ObservationSpace(STATES_PER_PHONE)
PITCH_SPACE = ObservationSpace(1, DEFAULT_WINDOWS, multi_space=True)
CRITERIA = {
    "spectrum": SplitCriterion(mdl=0.45, min_segments=14, prior_frames=8),
    "log_f0": SplitCriterion(mdl=2.5, min_segments=25, prior_frames=20),
    "aperiodicity": SplitCriterion(mdl=4.0, min_segments=40, prior_frames=1),
    "duration": SplitCriterion(mdl=0.7, min_segments=14, prior_frames=4),
}
SEGMENTATION_STREAMS = ("spectrum", "log_f0", "duration")
FIRST_PASS_MDL = 3.0  # small trees cannot overfit the errors of the first segmentation
MIN_DURATION_VARIANCE = 0.5

type StreamTrees = dict[str, tuple[FittedTree, ...]]
"""By the keys of `CRITERIA`: one tree for durations, and one per state for the other streams."""


def make_spaces(example: TrainingExample) -> dict[str, ObservationSpace]:
    return {
        "spectrum": ObservationSpace(example.features.spectrum.shape[1], DEFAULT_WINDOWS),
        "log_f0": PITCH_SPACE,
        "aperiodicity": ObservationSpace(example.features.aperiodicity.shape[1]),
        "duration": DURATION_SPACE,
    }


def estimate_trees(
    examples: Sequence[TrainingExample],
    answers: QuestionAnswers,
    mdl: float,
    cache: DiskCache,
    jobs: int | None,
) -> tuple[StreamTrees, list[float]]:
    """Return the trees, and the log likelihood per frame of each pass.

    `answers` has a row for each phone of `examples`, whose `state_ends` are updated in place.
    """
    spaces = make_spaces(examples[0])

    def build_trees(
        streams: Sequence[str], factor: float, previous: StreamTrees | None = None
    ) -> StreamTrees:
        """Fit trees to the current segmentation: new ones, or with the nodes of `previous`."""
        tasks = (
            (
                ClusteringTask(statistics, answers, spaces[name], CRITERIA[name].scale_mdl(factor)),
                previous[name][index].tree.nodes if previous else None,
            )
            for name in streams
            for index, statistics in enumerate(accumulate_statistics(examples, name, spaces[name]))
        )
        names = [
            name for name in streams for _ in range(1 if name == "duration" else STATES_PER_PHONE)
        ]
        results = map_jobs(partial(_build_tree, cache), tasks, 1 if previous else jobs)
        trees: StreamTrees = dict.fromkeys(streams, ())
        progress = track_progress(results, "Clustering", len(names))
        for name, tree in zip(names, progress, strict=True):
            trees[name] += (tree,)
        return trees

    trees = build_trees(SEGMENTATION_STREAMS, FIRST_PASS_MDL * mdl)
    likelihoods = [resegment_examples(examples, trees, spaces)]
    trees = build_trees(SEGMENTATION_STREAMS, mdl, trees)
    likelihoods.append(resegment_examples(examples, trees, spaces))
    trees = build_trees(tuple(CRITERIA), mdl)
    likelihoods.append(resegment_examples(examples, trees, spaces))
    return build_trees(tuple(CRITERIA), mdl, trees), likelihoods


def _build_tree(cache: DiskCache, job: tuple[ClusteringTask, np.ndarray | None]) -> FittedTree:
    task, nodes = job
    return cluster_rows(task, cache) if nodes is None else fit_tree(task, nodes)


def accumulate_statistics(
    examples: Sequence[TrainingExample], stream: str, space: ObservationSpace
) -> Iterator[np.ndarray]:
    """Yield (phones, columns) for one tree of `stream` at a time, to limit peak memory."""
    if stream == "duration":
        yield space.accumulate_frames(np.vstack([_clip_edge_pauses(e) for e in examples]))
        return
    for state in range(STATES_PER_PHONE):
        yield np.vstack([accumulate_state(example, stream, space, state) for example in examples])


def accumulate_state(
    example: TrainingExample, stream: str, space: ObservationSpace, state: int
) -> np.ndarray:
    """Return (phones, columns): the statistics of `stream` in `state` of each phone."""
    values, ends = getattr(example.features, stream), example.state_ends[:, state]
    return space.accumulate_segments(values, ends - example.durations[:, state], ends)


def _clip_edge_pauses(example: TrainingExample) -> np.ndarray:
    clipped = example.durations.astype(np.float64)
    edges = [index for index in (0, -1) if example.phone_words[index] < 0]
    lengths = clipped[edges].sum(axis=1, keepdims=True)
    clipped[edges] *= np.clip(lengths, *EDGE_PAUSE_FRAME_RANGE) / lengths
    return clipped


def resegment_examples(
    examples: Sequence[TrainingExample], trees: StreamTrees, spaces: dict[str, ObservationSpace]
) -> float:
    """Update each example's `state_ends` under `trees`; return the log likelihood per frame."""
    streams = ("spectrum", "log_f0")
    weights = {s: [spaces[s].compute_score_weights(t.tree) for t in trees[s]] for s in streams}
    duration_tree, duration_leaves, _ = trees["duration"][0]
    likelihood, start = 0.0, 0
    for example in track_progress(examples, "Segmenting"):
        rows = slice(start, start := start + len(example.state_ends))
        frames = [spaces[s].accumulate_frames(getattr(example.features, s)) for s in streams]
        state_weights = [
            np.hstack([weights[s][state][trees[s][state].leaves[rows]] for s in streams])
            for state in range(STATES_PER_PHONE)
        ]
        leaves = duration_leaves[rows]
        variances = np.maximum(duration_tree.variances[leaves], MIN_DURATION_VARIANCE)
        variances[[0, -1]] = 1e6  # the tree was fitted to clipped edge pauses
        example.state_ends, score = resegment_states(
            np.hstack(frames),
            np.stack(state_weights, axis=1).reshape(example.state_ends.size, -1),
            (duration_tree.means[leaves], variances),
            example.state_ends,
            example.fixed_phone_ends,
        )
        likelihood += score
    return likelihood / sum(int(example.state_ends[-1, -1]) for example in examples)
