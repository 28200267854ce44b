"""Preparing the networks' inputs: the questions worth asking, and memory-mapped recordings."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import BinaryIO

import numpy as np

from festoon.alignment.training_examples import TrainingExample
from festoon.audio.analysis import AnalysisFormat, read_normalized_samples
from festoon.audio.samples import FULL_SCALE
from festoon.neural.answers import AnswerEncoder
from festoon.neural.training.batches import NeuralExample
from festoon.synthesis.parameters import interpolate_unvoiced
from festoon_core.errors import FestoonError
from festoon_core.parallel import track_progress
from hts_questions.matrices import Vectoriser
from hts_questions.question import AnyQuestion, Question
from labels.layout import Layout

MIN_ANSWER_COUNT = 10
"""A binary question is dropped unless this many phones give each answer."""
MAX_SAMPLED_UTTERANCES = 6000
PITCH_SMOOTHING = np.array([1, 3, 4, 3, 1]) / 12
"""Removes the tracker's jitter, which predicted pitch lacks."""


def remove_emphasis_questions(
    questions: Sequence[AnyQuestion], layout: Layout
) -> list[AnyQuestion]:
    keys = {f.key for f in layout.features if f.kind in ("emphasis", "emphatic phone")}
    return [question for question in questions if keys.isdisjoint(question.field_keys)]


def fit_answer_encoder(
    questions: Sequence[AnyQuestion],
    examples: Sequence[TrainingExample],
    inherited: AnswerEncoder | None = None,
) -> AnswerEncoder:
    """Keep the `questions` whose answers vary in `examples`, and scale the numeric ones.

    A question that `inherited` has is kept in any case, with that encoder's scaling.
    """
    binary = [question for question in questions if isinstance(question, Question)]
    numeric = [question for question in questions if not isinstance(question, Question)]
    vectoriser, yes_counts, number_blocks = Vectoriser(questions), np.zeros(len(binary)), []
    for example in examples[:: len(examples) // MAX_SAMPLED_UTTERANCES + 1]:
        answers = vectoriser.answers(example.contexts)
        yes_counts += answers[:, : len(binary)].sum(axis=0)
        number_blocks.append(answers[:, len(binary) :].copy())
    numbers = np.concatenate(number_blocks)
    is_varying = np.minimum(yes_counts, len(numbers) - yes_counts) >= MIN_ANSWER_COUNT
    known = set(inherited.questions if inherited else ())
    kept: list[AnyQuestion] = [q for i, q in enumerate(binary) if is_varying[i] or q in known]
    scaling = []
    for question, column in zip(numeric, numbers.T, strict=True):
        if inherited and question in known:
            scaling.append(inherited.scaling_by_question[question].tolist())
        elif len(values := column[column >= 0]) and np.ptp(values):
            maximum = max(np.percentile(values, 99.5), values.min() + 1)
            scaling.append([values.mean(), 2 * values.std(), values.min(), maximum])
        else:
            continue
        kept.append(question)
    if not kept:
        raise FestoonError("no question splits the labels; expected questions in their format")
    return AnswerEncoder(kept, np.array(scaling, np.float32).reshape(-1, 4).T)


def store_examples(
    speakers: Sequence[Sequence[TrainingExample]],
    encoder: AnswerEncoder,
    analysis_format: AnalysisFormat,
    file: BinaryIO,
) -> list[NeuralExample]:
    """Write each speaker's answers and samples to `file`; return examples that map them."""
    pairs = [(index, example) for index, examples in enumerate(speakers) for example in examples]
    offsets = [0]
    for _, example in track_progress(pairs, "Reading"):
        samples = read_normalized_samples(example.recording, analysis_format)
        file.write(np.rint(samples).clip(-FULL_SCALE, FULL_SCALE - 1).astype(np.int16).data)
        offsets.append(file.tell())
        file.write(encoder.encode_contexts(example.contexts).astype(np.float16).data)
        offsets.append(file.tell())
    file.flush()
    storage = np.asarray(np.memmap(file, np.uint8, "r"))
    arrays = (storage[start:stop] for start, stop in pairwise(offsets))
    return [_make_example(index, example, arrays) for index, example in pairs]


def _make_example(
    index: int, example: TrainingExample, arrays: Iterator[np.ndarray]
) -> NeuralExample:
    samples, answers = next(arrays).view(np.int16), next(arrays).view(np.float16)
    padded = np.pad(
        interpolate_unvoiced(example.features.log_f0), len(PITCH_SMOOTHING) // 2, "edge"
    )
    return NeuralExample(
        index,
        answers.reshape(len(example.contexts), -1),
        example.durations,
        np.convolve(padded, PITCH_SMOOTHING, "valid").astype(np.float32),
        ~np.isnan(example.features.log_f0),
        samples,
    )
