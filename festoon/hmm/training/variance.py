"""Global variance (GV), which counteracts the over-smoothing of generated parameters.

The spectrum gets a GV model for the engine. For log F0 the leaf means are scaled instead, because
the engine would force one variance on every sentence and so compress each emphasis.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from festoon.alignment.training_examples import TrainingExample
from festoon.hmm.training.clustering import ClusteringTask, FittedTree, SplitCriterion, cluster_rows
from festoon.hmm.training.question_bank import QuestionBank
from festoon.hmm.training.statistics import ObservationSpace
from festoon.hmm.trees import Tree, TreeModel
from frontend.utterance import Boundary, Utterance
from hts_questions.generation import generate_utterance_questions
from labels.layout import Layout, make_layout
from labels.table import tabulate

GV_CRITERION = SplitCriterion(mdl=1.0, min_segments=20, prior_frames=1)
MAX_EXCERPT_WORDS = 4
MAX_PITCH_SCALE = 1.5


def train_spectral_gv(examples: Sequence[TrainingExample], layout: Layout) -> TreeModel:
    """Return the model of the spectrum's variance over an utterance, excluding pauses.

    Corpora seldom have utterances as short as "Oh.", which the variance of a whole sentence would
    distort. So the last words of each example also count as an utterance.
    """
    if not examples[0].utterance.words:
        return _train_pooled_gv(examples)
    plain_layout = make_layout(layout.dialect, plain=True)
    utterances, variances = [], []
    for index, example in enumerate(examples):
        utterance, frame_words = example.utterance, example.frame_words
        spoken_indices = [i for i, word in enumerate(utterance.words) if word.syllables]
        for first in {0, spoken_indices[-1 - index % MAX_EXCERPT_WORDS :][0]}:
            last_word = replace(utterance.words[-1], boundary=Boundary.MAJOR)
            utterances.append(Utterance(utterance.text, [*utterance.words[first:-1], last_word]))
            spectrum = example.features.spectrum[frame_words >= first]
            variances.append(spectrum.var(axis=0, dtype=float))
    table = tabulate(utterances, plain_layout)
    bank = QuestionBank(generate_utterance_questions(plain_layout), plain_layout)
    answers = bank.compute_answers([table.contexts[row] for row in table.row_offsets[:-1]])
    space = ObservationSpace(len(variances[0]))
    task = ClusteringTask(
        space.accumulate_frames(np.array(variances)), answers, space, GV_CRITERION
    )
    return TreeModel(bank.questions, (cluster_rows(task).tree,))


def _train_pooled_gv(examples: Sequence[TrainingExample]) -> TreeModel:
    """Return a model of one leaf, for a user's own labels, whose fields are unknown."""
    spectra = (example.features.spectrum[example.frame_words >= 0] for example in examples)
    variances = np.array([spectrum.var(axis=0) for spectrum in spectra])
    mean, variance = variances.mean(axis=0), np.maximum(variances.var(axis=0), 1e-12)
    return TreeModel((), (Tree(np.empty((0, 3), np.int32), mean[None], variance[None]),))


def match_pitch_variance(
    trees: Sequence[FittedTree], natural: Sequence[np.ndarray], generated: Sequence[np.ndarray]
) -> tuple[FittedTree, ...]:
    """Scale the log F0 `trees`, which gave the `generated` contours, to the `natural` variance."""
    ratio = _compute_median_variance(natural) / _compute_median_variance(generated)
    scale = np.clip(np.sqrt(ratio), 1, MAX_PITCH_SCALE)
    centre = compute_mean_pitch(natural)
    return tuple(scale_pitch(fitted, centre, scale) for fitted in trees)


def compute_mean_pitch(contours: Sequence[np.ndarray]) -> float:
    return float(np.nanmean(np.concatenate(contours)))


def scale_pitch(fitted: FittedTree, centre: float, scales: np.ndarray | float) -> FittedTree:
    """Multiply the distance of each log F0 mean from `centre` by `scales`: one, or one a leaf."""
    origin = np.array([centre, 0, 0])
    means = origin + np.reshape(scales, (-1, 1)) * (fitted.tree.means - origin)
    return fitted._replace(tree=replace(fitted.tree, means=means.astype(np.float32)))


def _compute_median_variance(contours: Sequence[np.ndarray]) -> float:
    """The median over `contours` is robust to the pitch tracker's octave errors."""
    voiced = (contour[~np.isnan(contour)] for contour in contours)
    return max(float(np.median([values.var() if len(values) else 0 for values in voiced])), 1e-9)
