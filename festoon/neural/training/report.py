"""The neural trainer's report: the loss, and what each label field contributes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from festoon.alignment.training_examples import TrainingExample
from festoon.audio.pitch import sample_evenly
from festoon.hmm.training.evaluation import HeldOutErrors, average_errors, measure_errors
from festoon.hmm.training.report import ERROR_NAMES, TrainingReport, format_markdown_table
from festoon.neural.answers import AnswerEncoder
from festoon.neural.voice import NeuralModel
from festoon.synthesis.speaker import Speaker
from festoon_core.parallel import track_progress
from labels.layout import Layout

MAX_ABLATION_UTTERANCES = 10


@dataclass
class FeatureContribution:
    name: str
    key: str
    question_count: int
    """The number of the network's inputs that read the field."""
    error_increase: dict[str, float]
    """For each held-out error, its increase in percent when those inputs are constant."""


@dataclass
class NeuralTrainingReport(TrainingReport):
    steps: int
    losses: list[float]
    """The mean spectral loss in each tenth of the steps."""
    features: list[FeatureContribution]
    """Every label field, by descending contribution; empty if no utterance is held out."""

    def format_model_summary(self) -> str:
        return f"Steps: {self.steps:,}."

    def format_progress(self) -> str:
        return f"Spectral loss, tenth by tenth: {', '.join(f'{x:.3f}' for x in self.losses)}."

    def format_model_sections(self) -> dict[str, str]:
        rows = [["name", "key", "questions", *(name.split(" (")[0] for name in ERROR_NAMES)]]
        for feature in self.features:
            cells = (f"{value:+6.2f}%" for value in feature.error_increase.values())
            rows.append([f"`{feature.name}`", feature.key, str(feature.question_count), *cells])
        legend = "How much each held-out error rises when the field's answers are their means.\n\n"
        return {"Features": legend + format_markdown_table(rows) if self.features else ""}


@dataclass(frozen=True, eq=False)
class _AblatedEncoder(AnswerEncoder):
    """Looks up answers that were computed once, and replaces some columns by their means."""

    answers: dict[str, np.ndarray]
    columns: list[int]

    def encode_contexts(self, contexts: Sequence[str]) -> np.ndarray:
        answers = np.array([self.answers[context] for context in contexts])
        answers[:, self.columns] = np.mean([row[self.columns] for row in self.answers.values()], 0)
        return answers


def measure_contributions(
    model: NeuralModel, layout: Layout, held_out: Sequence[TrainingExample]
) -> list[FeatureContribution]:
    """Return how much the errors on `held_out` rise without each field of `layout`."""
    if not (examples := sample_evenly(held_out, MAX_ABLATION_UTTERANCES)):
        return []
    encoder = model.answer_encoder
    contexts = [context for example in examples for context in example.contexts]
    answers = dict(zip(contexts, encoder.encode_contexts(contexts), strict=True))

    def measure_without(columns: list[int]) -> np.ndarray:
        ablated = _AblatedEncoder(encoder.questions, encoder.numeric_scaling, answers, columns)
        speaker = Speaker(replace(model, answer_encoder=ablated).select_speakers())
        return np.array(average_errors([measure_errors(speaker, example) for example in examples]))

    baseline, contributions = measure_without([]), []
    for feature in track_progress(layout.features, "Measuring fields"):
        columns = [i for i, q in enumerate(encoder.questions) if feature.key in q.field_keys]
        errors = measure_without(columns) if columns else baseline
        increases = np.nan_to_num(100 * (errors - baseline) / np.maximum(baseline, 1e-9)).tolist()
        by_name = dict(zip(HeldOutErrors._fields, increases, strict=True))
        contributions.append(FeatureContribution(feature.name, feature.key, len(columns), by_name))
    return sorted(contributions, key=lambda feature: -sum(feature.error_increase.values()))
