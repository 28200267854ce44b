"""The three question files of a layout, generated or extended from an existing file."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from hts_questions import generation
from hts_questions.fields import FieldAnalyzer
from hts_questions.groups import QuestionGroup
from hts_questions.hed import format_questions
from hts_questions.numeric import NumericMatcher
from hts_questions.question import (
    CAPTURE_DEFAULTS,
    STOCK_NAMES,
    AnyQuestion,
    NumericQuestion,
    Question,
)
from hts_questions.semantics import convert_to_globs, infer_semantics
from labels.features.declaration import UNDEFINED
from labels.layout import TRAILER, Layout

_DEFAULT_NUMBERS = range(21)
_MAX_NUMBER_COUNT = 100
_SECTION_KEY = re.compile(r"([A-Za-z0-9]+):")


def question_files(
    layout: Layout, groups: Sequence[QuestionGroup] = (), base: Sequence[AnyQuestion] = ()
) -> dict[str, str]:
    """Return the text of hts.hed, utterance.hed and merlin.hed, by file name.

    Args:
        layout: The fields of the labels.
        groups: Additional phone classes, value sets and ranges, from `read_groups`.
        base: Questions that come first, and replace the generated ones on the stock fields.

    Raises:
        FestoonError: A group names a field, phone or value that `layout` lacks.
    """
    hts, merlin = generation.generate(layout, groups), generation.merlin_questions(layout, groups)
    utterance = generation.select_utterance_questions(hts, layout)
    if base:
        group_questions = generation.generate_group_questions(layout, groups)
        hts = _extend_questions(list(_convert_to_binary(base, layout)), group_questions, hts)
        merlin = _extend_questions(base, group_questions, merlin)
    return {
        "hts.hed": format_questions(hts),
        "utterance.hed": format_questions(utterance),
        "merlin.hed": format_questions(merlin),
    }


def _extend_questions[Q: AnyQuestion](
    base: Sequence[Q], group_questions: Sequence[Q], generated: Sequence[Q]
) -> list[Q]:
    """On a name conflict, keep the question of `base`: the user may have edited it."""
    extra = [question for question in generated if question.group != "stock"]
    additions = {question.name: question for question in [*group_questions, *extra]}
    for question in base:
        additions.pop(question.name, None)
    return [*base, *additions.values()]


def convert_to_tree_questions(
    questions: Sequence[AnyQuestion], layout: Layout, contexts: Sequence[str] = ()
) -> Iterator[Question]:
    """Yield a user's `questions` as binary globs, with their `field_keys` and `group` inferred.

    A numeric question is asked for the range of its answers to `contexts`, if there are any.
    """
    binary = list(_convert_to_binary(questions, layout, contexts))
    features = {feature.key: feature for feature in layout.features}
    context = "".join(feature.prefix + UNDEFINED for feature in layout.features)
    context += TRAILER + UNDEFINED if layout.extra_features else ""
    domains = FieldAnalyzer([context], features).compute_domains(binary, "hts")
    for question, domain in zip(binary, domains, strict=True):
        matched_keys = {key for pattern in domain.values() for key in pattern.values}
        named_keys = _SECTION_KEY.findall(" ".join(question.patterns))
        # An extra field counts if a pattern names it, even one that spans several fields.
        keys = [f.key for f in layout.stock_features if f.key in matched_keys]
        keys += [f.key for f in layout.extra_features if f.key in named_keys]
        group = features[min(matched_keys)].group if len(matched_keys) == 1 else question.group
        yield replace(question, field_keys=tuple(keys), group=group)


def _convert_to_binary(
    questions: Sequence[AnyQuestion], layout: Layout, contexts: Sequence[str] = ()
) -> Iterator[Question]:
    """Yield `questions` with explicit stars, and each numeric one as a series of binary ones."""
    semantics = infer_semantics(questions)
    for question in questions:
        if isinstance(question, Question):
            yield convert_to_globs(semantics, question, is_exact=False)
        else:
            yield from _expand_numeric(convert_to_globs(semantics, question), layout, contexts)


def _expand_numeric(
    question: NumericQuestion, layout: Layout, contexts: Sequence[str]
) -> Iterator[Question]:
    """Test the values of the feature that `question` names, of `contexts`, or _DEFAULT_NUMBERS."""
    numbers: Sequence[object] = _DEFAULT_NUMBERS
    if contexts:
        answers = set(NumericMatcher([question]).answer(contexts).ravel().astype(int).tolist())
        if answers := answers - {CAPTURE_DEFAULTS[question.capture]}:
            numbers = range(min(answers), max(answers) + 1)[:_MAX_NUMBER_COUNT]
    for feature in layout.features:
        if feature.is_numeric and question.name in (feature.name, STOCK_NAMES.get(feature.key)):
            numbers = sorted(feature.values)
    patterns = tuple(question.pattern.replace(question.capture, str(number)) for number in numbers)
    for index, number in enumerate(numbers):
        yield Question(f"{question.name}=={number}", (patterns[index],))
        if index and len(numbers) > 2:
            yield Question(f"{question.name}<={number}", patterns[: index + 1])
