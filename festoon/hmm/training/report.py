"""The training report: held-out errors, and the questions that the trees use."""

import json
import math
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field

from festoon.corpus.manifest import EntryFailure
from festoon.hmm.training.estimation import CRITERIA, StreamTrees
from festoon.hmm.training.evaluation import HeldOutErrors, average_errors
from festoon.hmm.training.question_bank import QuestionBank
from labels.layout import Layout

FORMAT_VERSION = 1
ERROR_NAMES = (
    "mel-cepstral distortion (dB)",
    "log F0 RMSE (semitones)",
    "voicing error (% of frames)",
    "phone duration RMSE (ms)",
)


@dataclass
class QuestionUsage:
    """The contribution of one question, or of all questions on one feature, to each stream."""

    name: str
    key: str
    """The field's key; empty for a user's question that does not read exactly one field."""
    splits: dict[str, int] = field(default_factory=lambda: dict.fromkeys(CRITERIA, 0))
    gain: dict[str, float] = field(default_factory=lambda: dict.fromkeys(CRITERIA, 0.0))
    """As a percentage of the log likelihood gain of all splits of the stream."""


@dataclass
class TrainingReport(ABC):
    """The result of a training run. The field names are the keys of the JSON report."""

    utterances: int
    """The size of the training set, without the held-out utterances."""
    minutes: float
    pitch_range: tuple[float, float]
    emphasis: str
    """The source of the voice's emphasis: "synthetic", "recorded" or "none"."""
    held_out: dict[str, HeldOutErrors]
    """By utterance id."""
    warnings: list[str]
    failures: list[EntryFailure]
    findings: list[str]
    """The defects of recordings that were used all the same, such as noise."""
    adapted_from: str | None = field(default=None, kw_only=True)
    """The name of the starting voice; None if the voice was trained from scratch."""

    @property
    def errors(self) -> HeldOutErrors | None:
        """The means over the held-out utterances; None if there are none."""
        return average_errors(list(self.held_out.values())) if self.held_out else None

    @abstractmethod
    def format_model_summary(self) -> str: ...

    @abstractmethod
    def format_progress(self) -> str: ...

    @abstractmethod
    def format_model_sections(self) -> dict[str, str]:
        """Return the Markdown of each section that is particular to the model, by its heading."""

    def format_summary(self) -> str:
        """Return the lines that `festoon train` prints."""
        lines = [
            f"Trained on {self.utterances:,} utterances ({self.minutes:.1f} minutes);"
            f" {len(self.held_out):,} held out, {len(self.failures):,} failed.",
            f"Adapted from {self.adapted_from}." if self.adapted_from else "Built from scratch.",
            "Pitch range: {:.0f} to {:.0f} Hz.".format(*self.pitch_range),
            f"Emphasis: {self.emphasis}.",
            self.format_model_summary(),
        ]
        if self.findings:
            lines.append(
                f"Recordings with defects: {len(self.findings):,}; the errors may mislead."
            )
        if errors := self.errors:
            lines.append("Errors on the held-out utterances:")
            lines += [f"  {n:30}{e:7.2f}" for n, e in zip(ERROR_NAMES, errors, strict=True)]
        return "\n".join(lines) + "\n"

    def format_markdown(self) -> str:
        """Return the whole report as Markdown."""
        sections = {
            "Warnings": "".join(f"- {warning}\n" for warning in self.warnings),
            "Failures": "".join(f"- {failure}\n" for failure in self.failures),
            "Findings": "".join(f"- {finding}\n" for finding in self.findings),
            **self.format_model_sections(),
        }
        return (
            f"# Festoon training report, version {FORMAT_VERSION}\n\n"
            f"```\n{self.format_summary()}{self.format_progress()}\n```\n"
        ) + "".join(f"\n## {heading}\n\n{body}" for heading, body in sections.items() if body)

    def format_json(self) -> str:
        """Return the whole report as JSON, with null for NaN."""
        fields = asdict(self) | {
            "errors": self.errors and _encode_errors(self.errors),
            "held_out": {name: _encode_errors(errors) for name, errors in self.held_out.items()},
            "failures": [
                {"id": failure.id, "place": str(failure.location or ""), "cause": failure.cause}
                for failure in self.failures
            ],
        }
        return json.dumps({"version": FORMAT_VERSION, **fields})


@dataclass
class HmmTrainingReport(TrainingReport):
    likelihoods: list[float]
    """The log likelihood per frame of each re-estimation pass."""
    leaves: dict[str, int]
    features: list[QuestionUsage]
    """Every label field, by descending gain."""
    questions: list[QuestionUsage]
    """Every question that a tree uses, by descending gain."""

    def format_model_summary(self) -> str:
        return f"Leaves: {', '.join(f'{name} {count:,}' for name, count in self.leaves.items())}."

    def format_progress(self) -> str:
        passes = ", ".join(f"{likelihood:.2f}" for likelihood in self.likelihoods)
        return f"Log likelihood a frame, pass by pass: {passes}."

    def format_model_sections(self) -> dict[str, str]:
        return {
            "Features": _format_usage_table(self.features),
            "Questions": _format_usage_table(self.questions),
        }


def count_question_usage(
    trees: StreamTrees, bank: QuestionBank, layout: Layout
) -> tuple[list[QuestionUsage], list[QuestionUsage]]:
    """Return the usage of each feature of `layout`, and of each question in `trees`."""
    features = {f.key: QuestionUsage(f.name, f.key) for f in layout.features}
    questions: dict[int, QuestionUsage] = {}
    for stream, stream_trees in trees.items():
        gains = defaultdict(list)
        for fitted in stream_trees:
            for index, gain in zip(fitted.tree.nodes[:, 0].tolist(), fitted.gains, strict=True):
                if not math.isnan(gain):
                    gains[index].append(max(float(gain), 0))
        total_gain = sum(map(sum, gains.values())) or 1
        for index, question_gains in gains.items():
            name, keys = bank.questions[index].name, bank.questions[index].field_keys
            key = keys[0] if len(keys) == 1 else ""
            feature_usage = features.setdefault(key, QuestionUsage("(other)", key))
            for usage in (feature_usage, questions.setdefault(index, QuestionUsage(name, key))):
                usage.splits[stream] += len(question_gains)
                usage.gain[stream] += 100 * sum(question_gains) / total_gain
    return _sort_by_gain(features.values()), _sort_by_gain(questions.values())


def _sort_by_gain(usages: Iterable[QuestionUsage]) -> list[QuestionUsage]:
    return sorted(usages, key=lambda usage: -sum(usage.gain.values()))


def _encode_errors(errors: HeldOutErrors) -> dict[str, float | None]:
    return {name: None if math.isnan(value) else value for name, value in errors._asdict().items()}


def _format_usage_table(usages: Sequence[QuestionUsage]) -> str:
    rows = [["name", "key", *CRITERIA]]
    for usage in usages:
        cells = (f"{usage.splits[stream]:4} {usage.gain[stream]:6.2f}%" for stream in CRITERIA)
        rows.append([f"`{usage.name}`".replace("|", "\\|"), usage.key, *cells])
    legend = "For each stream: the splits made, and their share of its gain in likelihood.\n\n"
    return legend + format_markdown_table(rows)


def format_markdown_table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "".join(f"| {' | '.join(map(str.ljust, row, widths, strict=True))} |\n" for row in rows)
