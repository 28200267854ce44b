"""The neural trainer: from `TrainingData` to a voice and its report."""

import os
from collections.abc import Sequence

import numpy as np
import torch

from festoon.alignment.training_data import TrainingData
from festoon.alignment.training_examples import (
    TrainingExample,
    build_examples,
    collect_corpus_warnings,
    count_minutes,
    split_held_out,
)
from festoon.audio.pitch import sample_evenly
from festoon.hmm.training.evaluation import average_errors, measure_errors
from festoon.hmm.training.options import TrainingOptions
from festoon.neural.training.fitting import fit_model, make_metadata
from festoon.neural.training.inputs import fit_answer_encoder, remove_emphasis_questions
from festoon.neural.training.optimization import Schedule
from festoon.neural.training.report import NeuralTrainingReport, measure_contributions
from festoon.neural.voice import NeuralModel, NeuralVoice
from festoon.synthesis.speaker import Speaker
from festoon_core.cache import DiskCache
from festoon_core.errors import FestoonError, UsageError
from hts_questions.generation import merlin_questions
from hts_questions.question import AnyQuestion

STEPS_PER_SPEECH_MINUTE = 400
MAX_DEFAULT_STEP_COUNT = 3600
ADAPTATION_STEPS = 210
"""For one minute of speech; the count grows with the square root of the duration."""
COMPARISON_UTTERANCE_COUNT = 4
SPEAKER_NAME = "speaker"


def train_neural_voice(
    data: TrainingData, options: TrainingOptions, language: str, cache: DiskCache, jobs: int | None
) -> tuple[NeuralModel, NeuralTrainingReport]:
    """Train a model of one speaker on `data`, with `jobs` threads, resuming from `cache`."""
    layout = options.layout
    examples, held_out = split_held_out(build_examples(data, layout), options.held_out)
    questions: Sequence[AnyQuestion] = options.questions or merlin_questions(layout)
    neutral_questions = remove_emphasis_questions(questions, layout)
    has_emphasis = len(neutral_questions) < len(questions)
    emphasis_source = options.resolve_emphasis_source(has_emphasis, data.marked_word_count)
    if emphasis_source != "recorded":  # the synthesizer shapes emphatic words instead
        questions = neutral_questions
    starting_name, starting_voice = _choose_starting_voice(options, questions, examples)
    warnings = collect_corpus_warnings(examples, layout.phone_set, bool(starting_voice))
    inherited = starting_voice.model.answer_encoder if starting_voice else None
    encoder, minutes = fit_answer_encoder(questions, examples, inherited), count_minutes(examples)
    metadata = make_metadata(encoder, layout, language, data.analysis_format.sample_rate)._replace(
        has_learned_emphasis=emphasis_source == "recorded", comment=options.comment
    )
    schedule = _make_schedule(minutes, options.steps, bool(starting_voice))

    torch.set_num_threads(jobs or os.process_cpu_count() or 1)
    model, losses = fit_model(
        {SPEAKER_NAME: examples}, encoder, metadata, schedule, cache, starting_voice
    )
    speaker = Speaker(model.select_speakers())
    return model, NeuralTrainingReport(
        utterances=len(examples),
        minutes=minutes,
        pitch_range=data.pitch_range,
        emphasis=emphasis_source,
        held_out={example.utterance.id: measure_errors(speaker, example) for example in held_out},
        warnings=warnings,
        failures=data.failures,
        findings=data.findings,
        adapted_from=starting_name,
        steps=len(losses),
        losses=[float(part.mean()) for part in np.array_split(losses, min(len(losses), 10))],
        features=measure_contributions(model, layout, held_out),
    )


def _make_schedule(minutes: float, step_count: int | None, is_adaptation: bool) -> Schedule:
    default = (
        ADAPTATION_STEPS * minutes**0.5 if is_adaptation else STEPS_PER_SPEECH_MINUTE * minutes
    )
    step_count = step_count or min(round(default), MAX_DEFAULT_STEP_COUNT)
    if is_adaptation:
        return Schedule(
            step_count, learning_rate=4e-4, adversarial_start=0, averaging_fraction=0.15
        )
    return Schedule(step_count)


def _choose_starting_voice(
    options: TrainingOptions, questions: Sequence[AnyQuestion], examples: Sequence[TrainingExample]
) -> tuple[str, NeuralVoice] | tuple[None, None]:
    """Return the adaptable voice that is closest to the speaker of `examples`, and its name."""
    candidates, examples = [], sample_evenly(examples, COMPARISON_UTTERANCE_COUNT)
    for name, voice in options.starting_voices.items():
        try:
            if not (isinstance(voice, NeuralVoice) and voice.model.training_weights):
                raise FestoonError("it is not a neural voice with training weights")
            if len({*questions} & {*voice.model.answer_encoder.questions}) < len(questions) / 4:
                raise FestoonError("it was trained on other questions")
            errors = average_errors([measure_errors(Speaker(voice), x) for x in examples])
        except FestoonError as error:
            if options.must_adapt:
                raise UsageError(f"cannot adapt {name}: {error}") from None
        else:
            distance = np.nansum([errors.mel_cepstral_distortion, errors.log_f0_rmse / 2])
            candidates.append((distance, name, voice))
    return min(candidates)[1:] if candidates else (None, None)
