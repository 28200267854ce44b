"""A readable form of a label: its fields by name, and its answers to questions."""

import textwrap
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from festoon_core.errors import FestoonError
from festoon_core.formatting import align_columns
from hts_questions.fields import derive_field_keys, split_fields
from hts_questions.generation import generate
from hts_questions.matrices import Vectoriser
from hts_questions.question import AnyQuestion
from hts_questions.semantics import infer_semantics
from labels.dialects import detect_dialect
from labels.label import Label
from labels.layout import Layout, make_layout, match_label, split_label
from labels.states import convert_to_phone_level

_LINE_WIDTH = 100


class FieldValue(NamedTuple):
    """One field of a label. `name` and `description` are empty if the layout lacks the field."""

    key: str
    name: str
    value: str
    description: str


class LabelExplanation(NamedTuple):
    label: str
    fields: list[FieldValue]
    true: list[str]
    """The names of the binary questions that are true of the label."""
    numbers: dict[str, float]
    """The answers to the numeric questions."""

    def to_dict(self) -> dict[str, object]:
        return self._asdict() | {"fields": [field._asdict() for field in self.fields]}


class Explainer:
    """Lists the fields of labels, and the questions that are true of them.

    Args:
        questions: By default, those that `generate` gives for the dialect of the labels.
        layout: Declares the names and descriptions of the fields; by default the built-in ones.
    """

    def __init__(
        self, questions: Sequence[AnyQuestion] | None = None, layout: Layout | None = None
    ) -> None:
        self._questions = questions
        self._layout = layout or make_layout()
        self._vectorisers: dict[str | None, Vectoriser] = {}

    def explain_label(self, context: str, dialect: str | None = None) -> LabelExplanation:
        """Explain `context`, whose `dialect` is detected by default."""
        fields = _list_fields(context, self._layout)
        vectoriser = self._get_vectoriser(dialect or detect_dialect([context]))
        row, binary_count = vectoriser.answers([context])[0].tolist(), vectoriser.binary_count
        answers = list(zip(vectoriser.column_names, row, strict=True))
        true_names = [name for name, answer in answers[:binary_count] if answer]
        return LabelExplanation(context, fields, true_names, dict(answers[binary_count:]))

    def explain_utterance(
        self, labels: Sequence[Label], phone_number: int | None = None
    ) -> dict[int, LabelExplanation]:
        """Explain each phone of `labels`, or only `phone_number`. Phones are numbered from 1."""
        contexts = [label.context for label in convert_to_phone_level(labels)]
        if phone_number and phone_number > len(contexts):
            raise FestoonError(f"no phone {phone_number}; there are only {len(contexts)} phones")
        dialect = detect_dialect(contexts)
        numbers = [phone_number] if phone_number else range(1, len(contexts) + 1)
        return {number: self.explain_label(contexts[number - 1], dialect) for number in numbers}

    def _get_vectoriser(self, dialect: str | None) -> Vectoriser:
        if dialect not in self._vectorisers:
            generated = generate(replace(self._layout, dialect=dialect)) if dialect else []
            questions = self._questions or generated
            self._vectorisers[dialect] = Vectoriser(questions, infer_semantics(questions))
        return self._vectorisers[dialect]


def _list_fields(context: str, layout: Layout) -> list[FieldValue]:
    if not match_label(context):  # another language, so only the keys are known
        delimiters, values = split_fields(context)
        if len(values) < 3:
            raise FestoonError(f"{context[:60]!r} is not a full-context label")
        pairs = zip(derive_field_keys(delimiters), values, strict=True)
        return [FieldValue(key, "", value, "") for key, value in pairs]
    features = {f.key: f for f in layout.stock_features + layout.available_features}
    return [
        FieldValue(key, features[key].name, value, features[key].description)
        if key in features
        else FieldValue(key, "", value, "")
        for key, value in split_label(context).items()
    ]


def format_explanation(explanation: LabelExplanation) -> str:
    """Format the label, a row for each field, and the answers."""
    label, fields, true_names, numbers = explanation
    lines = [label, *(f"  {row}" for row in align_columns(fields))]
    if true_names:
        lines += _format_section(f"True of it ({len(true_names)} questions):", true_names)
    if numbers:
        lines += _format_section("Numbers:", [f"{name}={n:g}" for name, n in numbers.items()])
    return "\n".join(lines) + "\n"


def _format_section(heading: str, items: list[str]) -> list[str]:
    text = "  ".join(items)
    lines = textwrap.wrap(text, _LINE_WIDTH, break_long_words=False, break_on_hyphens=False)
    return [heading, *(f"  {line}" for line in lines)]
