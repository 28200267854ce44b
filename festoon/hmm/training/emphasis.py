"""Emphasis subtrees, trained on synthetic carriers: real utterances with reshaped words.

A neutral corpus has too little emphasis to train on. So words are marked at random, the
synthesizer's emphasis shaping is applied to their recorded pitch and durations, and subtrees for A
and B are grown from them. The spectrum and all unmarked words are trained on real speech only.
"""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import batched, cycle, islice, pairwise

import numpy as np

from festoon.alignment.training_examples import TrainingExample
from festoon.hmm.training.clustering import ClusteringTask, FittedTree, cluster_rows, join_trees
from festoon.hmm.training.estimation import CRITERIA, DURATION_SPACE, PITCH_SPACE, StreamTrees
from festoon.hmm.training.question_bank import UNGUARDED, QuestionBank
from festoon.hmm.training.variance import compute_mean_pitch, scale_pitch
from festoon.hmm.trees import Tree
from festoon.hmm.voice import Voice
from festoon.synthesis.controls import Controls
from festoon.synthesis.emphasis import Focus, apply_emphasis, find_foci
from festoon.synthesis.parameters import SEMITONE, Parameters
from festoon.synthesis.pipeline import generate_from_labels
from festoon.synthesis.speaker import Speaker
from festoon_core.cache import DiskCache
from festoon_core.parallel import track_progress
from frontend.emphasis import settle_prominence
from frontend.utterance import Utterance
from labels.layout import Layout
from labels.states import STATES_PER_PHONE
from labels.table import tabulate

MAX_CARRIERS = 4000
CARRIERS_PER_EXAMPLE = 12
CARRIER_BATCH_SIZE = 200
PITCH_MDL = 2.0  # the subtrees apply to few words, and should not double the size of a voice
PITCH_CEILING_PERCENTILE = 92
"""An accent is raised above the other words' peaks, so pitch outliers are clipped first."""
PEAK_RISE_SEMITONES = {"A": 6.0, "B": 5.6}
"""The target rise of a typical word's pitch peak, for each kind of emphasis and any speaker."""
PITCH_SCALE_RANGE = (0.6, 1.6)

type EmphasisSubtrees = dict[str, StreamTrees]
"""The log F0 and duration trees for each key of `PEAK_RISE_SEMITONES`."""


def has_emphasis_questions(bank: QuestionBank) -> bool:
    return all(bank.find_question(f"*/Ke:{kind}/*") is not None for kind in PEAK_RISE_SEMITONES)


def train_subtrees(
    examples: Sequence[TrainingExample],
    layout: Layout,
    bank: QuestionBank,
    mdl: float,
    cache: DiskCache,
) -> EmphasisSubtrees:
    """Grow subtrees from the emphatic phones of `examples` and of carriers made from them."""
    contexts, kinds, pitch_blocks, duration_blocks = [], list[str](), [], []
    for labels, foci, parameters in _generate_emphatic_prosody(examples, layout):
        phone_kinds = {phone: focus.accent_type for focus in foci for phone in focus.phones}
        rows = list(phone_kinds)
        lengths = parameters.durations[rows]
        ends = parameters.durations.cumsum().reshape(-1, STATES_PER_PHONE)[rows].ravel()
        block = PITCH_SPACE.accumulate_segments(parameters.log_f0, ends - lengths.ravel(), ends)
        contexts += [labels[row] for row in rows]
        kinds += phone_kinds.values()
        pitch_blocks.append(block.reshape(len(rows), STATES_PER_PHONE, block.shape[1]))
        duration_blocks.append(lengths)
    pitch = np.concatenate(pitch_blocks)
    durations = DURATION_SPACE.accumulate_frames(np.concatenate(duration_blocks, dtype=float))
    pitch_settings = PITCH_SPACE, CRITERIA["log_f0"].scale_mdl(PITCH_MDL * mdl)
    duration_settings = DURATION_SPACE, CRITERIA["duration"].scale_mdl(mdl)

    subtrees: EmphasisSubtrees = {}
    for kind in PEAK_RISE_SEMITONES:
        rows = [row for row, phone_kind in enumerate(kinds) if phone_kind == kind]
        if not rows:  # a corpus of single words has no B
            continue
        answers = bank.compute_answers([contexts[row] for row in rows])
        answers.clear_questions(answers.guards != UNGUARDED)  # labels may lack those fields
        tasks = [
            ClusteringTask(pitch[rows, s], answers, *pitch_settings)
            for s in range(STATES_PER_PHONE)
        ]
        tasks.append(ClusteringTask(durations[rows], answers, *duration_settings))
        trees = tuple(cluster_rows(task, cache) for task in tasks)
        subtrees[kind] = {"log_f0": trees[:STATES_PER_PHONE], "duration": trees[STATES_PER_PHONE:]}
    return subtrees


def attach_subtrees(
    trees: StreamTrees, subtrees: EmphasisSubtrees, bank: QuestionBank
) -> StreamTrees:
    """Return `trees` with questions on A and B at the roots, whose yes branches are `subtrees`."""
    for kind, emphatic_trees in reversed(subtrees.items()):
        question = bank.find_question(f"*/Ke:{kind}/*")
        assert question is not None
        trees = trees | {
            name: tuple(join_trees(question, *pair) for pair in zip(trees[name], yes, strict=True))
            for name, yes in emphatic_trees.items()
        }
    return trees


def find_emphatic_leaves(tree: Tree, bank: QuestionBank, kind: str) -> np.ndarray:
    """Return bool (leaves,): whether only words with the emphasis `kind` reach each leaf."""
    emphasis_question = bank.find_question(f"*/Ke:{kind}/*")
    is_emphatic = np.zeros(2 * len(tree.nodes) + 1, bool)
    for node, (question, no, yes) in enumerate(tree.nodes.tolist()):
        is_emphatic[no] = is_emphatic[node]
        is_emphatic[yes] = is_emphatic[node] or question == emphasis_question
    return is_emphatic[::-1][: len(tree.means)]


def calibrate_pitch(
    trees: Sequence[FittedTree],
    bank: QuestionBank,
    voice: Voice,
    examples: Sequence[TrainingExample],
    layout: Layout,
) -> tuple[FittedTree, ...]:
    """Scale the emphatic leaves of `trees`, the log F0 of `voice`, to `PEAK_RISE_SEMITONES`."""
    speaker, rng = Speaker(voice, Controls(emphasis=0)), random.Random(1)
    marked = [_mark_random_words(example.utterance, rng) for example in examples]
    peaks: dict[str, list[list[float]]] = {kind: [] for kind in PEAK_RISE_SEMITONES}
    for example, (contexts, foci) in zip(examples, _label_foci(marked, layout), strict=True):
        pair = [generate_from_labels(speaker, labels) for labels in (example.contexts, contexts)]
        for focus in foci:
            peaks[focus.accent_type].append(
                [_find_peak(parameters, focus.phones) for parameters in pair]
            )

    centre = compute_mean_pitch([example.features.log_f0 for example in examples])
    for kind in PEAK_RISE_SEMITONES:
        heights = np.reshape(peaks[kind], (-1, 2)) - centre
        plain, emphatic = heights[np.isfinite(heights).all(axis=1) & (heights[:, 1] > 0)].T
        scales = (plain + PEAK_RISE_SEMITONES[kind] * SEMITONE) / emphatic
        scale = float(np.clip(np.median(scales), *PITCH_SCALE_RANGE)) if len(scales) else 1
        trees = [
            scale_pitch(
                fitted, centre, np.where(find_emphatic_leaves(fitted.tree, bank, kind), scale, 1)
            )
            for fitted in trees
        ]
    return tuple(trees)


def _find_peak(parameters: Parameters, phones: range) -> float:
    bounds = parameters.phone_boundaries
    log_f0 = parameters.log_f0[bounds[phones.start] : bounds[phones.stop]]
    return float(np.nanmax(log_f0, initial=-np.inf))


def _generate_emphatic_prosody(
    examples: Sequence[TrainingExample], layout: Layout
) -> Iterator[tuple[list[str], list[Focus], Parameters]]:
    """Yield the contexts, foci and prosody of the emphatic `examples`, then of the carriers."""
    recorded = [e for e in examples if any(word.emphasis != "0" for word in e.utterance.words)]
    labelled = _label_foci((example.utterance for example in recorded), layout)
    for example, (contexts, foci) in zip(recorded, labelled, strict=True):
        yield contexts, foci, _get_prosody(example)
    rng = random.Random(0)
    count = min(MAX_CARRIERS, CARRIERS_PER_EXAMPLE * len(examples))
    sources = list(islice(cycle(rng.sample(examples, len(examples))), count))
    labelled = _label_foci((_mark_random_words(e.utterance, rng) for e in sources), layout)
    progress = track_progress(sources, "Shaping emphasis")
    for example, (contexts, foci) in zip(progress, labelled, strict=True):
        yield contexts, foci, apply_emphasis(_clip_pitch(_get_prosody(example)), foci)


def _label_foci(
    utterances: Iterable[Utterance], layout: Layout
) -> Iterator[tuple[list[str], list[Focus]]]:
    for batch in batched(utterances, CARRIER_BATCH_SIZE, strict=False):
        table = tabulate(batch, layout)
        for index, rows in enumerate(pairwise(table.row_offsets)):
            yield table.contexts[slice(*rows)], find_foci(table, index)


def _clip_pitch(parameters: Parameters) -> Parameters:
    voiced = parameters.log_f0[~np.isnan(parameters.log_f0)]
    ceiling = np.percentile(voiced, PITCH_CEILING_PERCENTILE) if len(voiced) else np.inf
    return replace(parameters, log_f0=np.minimum(parameters.log_f0, ceiling))


def _mark_random_words(utterance: Utterance, rng: random.Random) -> Utterance:
    """Return a copy of `utterance` with one emphatic word (A) or two (A and B)."""
    marked = replace(utterance, words=[replace(word, span=0) for word in utterance.words])
    spoken = [word for word in marked.words if word.syllables]
    for span, word in enumerate(rng.sample(spoken, min(rng.randint(1, 2), len(spoken))), 1):
        word.span = span
    settle_prominence(marked)
    return marked


def _get_prosody(example: TrainingExample) -> Parameters:
    """Return the recorded parameters, with the spectrum reduced to its gain coefficient."""
    spectrum, log_f0, _ = example.features
    return Parameters(example.durations, spectrum[:, :1].astype(float), log_f0.astype(float))
