"""The questions of a layout, derived from the declarations of its features."""

from collections.abc import Iterator, Sequence

from hts_questions.groups import (
    QuestionGroup,
    is_unbounded_count,
    load_phone_classes,
    resolve_feature,
    validate_phone_class,
)
from hts_questions.patterns import PatternBuilder
from hts_questions.question import (
    QUINPHONE_KEYS,
    STOCK_NAMES,
    AnyQuestion,
    NumericQuestion,
    Question,
)
from labels.features.declaration import UNDEFINED, Feature
from labels.layout import Layout

EMPHASIS_CLASSES = ("A", "B")
_OVERFLOW_SCALES = (1.5, 2, 3)  # coarse thresholds above the declared values
_ALWAYS_DEFINED_KEYS = ("p3", "h4", "j1", "j2", "j3")

type ValueSet = tuple[str, Sequence[str]]
"""The suffix of a question's name, and the values of which the question is true."""


def generate(layout: Layout, groups: Sequence[QuestionGroup] = ()) -> list[Question]:
    """Return the decision tree questions of `layout`, each with its `field_keys` and `group`.

    Args:
        layout: The fields of the labels.
        groups: Additional phone classes, value sets and ranges, from `read_groups`.

    Raises:
        FestoonError: A group names a field, phone or value that `layout` lacks.
    """
    return [
        question
        for builder, user_sets in _iterate_fields(layout, groups)
        for question in _build_questions(builder, *user_sets, *_iterate_tree_sets(builder.feature))
    ]


def generate_utterance_questions(layout: Layout) -> list[Question]:
    """Return the questions whose answer is constant within an utterance, for the GV trees."""
    return select_utterance_questions(generate(layout), layout)


def select_utterance_questions(questions: Sequence[Question], layout: Layout) -> list[Question]:
    keys = {(feature.key,) for feature in layout.features if feature.level == "utterance"}
    return [question for question in questions if question.field_keys in keys]


def merlin_questions(layout: Layout, groups: Sequence[QuestionGroup] = ()) -> list[AnyQuestion]:
    """Return a network's input questions: the binary ones, then one for each numeric field.

    The arguments and errors are those of `generate`.
    """
    binary: list[Question] = []
    numeric: list[NumericQuestion] = []
    for builder, user_sets in _iterate_fields(layout, groups):
        feature = builder.feature
        binary += _build_questions(builder, *user_sets, *_iterate_network_sets(feature))
        if feature.is_numeric:
            name, pattern = _get_field_name(feature), builder.build_numeric_pattern()
            numeric.append(NumericQuestion(name, pattern, (feature.key,), feature.group))
    return [*binary, *numeric]


def generate_group_questions(layout: Layout, groups: Sequence[QuestionGroup]) -> list[Question]:
    """Return only the questions that `groups` declare."""
    fields = _iterate_fields(layout, groups)
    return [question for builder, sets in fields for question in _build_questions(builder, *sets)]


def _iterate_fields(
    layout: Layout, groups: Sequence[QuestionGroup]
) -> Iterator[tuple[PatternBuilder, list[ValueSet]]]:
    """Yield each field's pattern builder, with the value sets that `groups` declare for it."""
    classes = [group for group in groups if not group.field]
    for group in classes:
        validate_phone_class(group, layout.phone_set.phones)
    disabled_features = {*layout.available_features} - {*layout.extra_features}
    disabled_names = {name for f in disabled_features for name in (f.key, f.name)}
    keyed_sets = [
        (resolve_feature(group, layout.features).key, (group.name, group.values))
        for group in groups
        if group.field and group.field not in disabled_names
    ]
    for field in layout.fields:
        sets = [value_set for key, value_set in keyed_sets if key == field.feature.key]
        yield PatternBuilder(layout, field), [*sets, *_iterate_class_sets(field.feature, classes)]


def _build_questions(builder: PatternBuilder, *value_sets: ValueSet) -> Iterator[Question]:
    """Yield a question for each value set, skipping duplicate names and duplicate sets."""
    feature, field_name = builder.feature, _get_field_name(builder.feature)
    operator = "-" if feature.key in QUINPHONE_KEYS else "=="
    seen: set[str | frozenset[str]] = set()
    for suffix, values in value_sets:
        members = frozenset(values)
        if suffix not in seen and members not in seen:
            seen |= {suffix, members}
            name = field_name + (suffix if suffix.startswith("<=") else operator + suffix)
            yield Question(name, builder.build_patterns(values), (feature.key,), feature.group)


def _get_field_name(feature: Feature) -> str:
    if feature.group == "stock":
        return STOCK_NAMES[feature.key]
    return feature.name if feature.name.isascii() and feature.name.isidentifier() else feature.key


def _iterate_tree_sets(feature: Feature) -> Iterator[ValueSet]:
    yield from _iterate_singleton_sets(feature)
    if feature.is_numeric:
        yield from _iterate_threshold_sets(feature)
    elif feature.kind == "emphatic phone":
        for phone in _list_base_phones(feature):
            yield f"emphatic_{phone}", [phone + emphasis for emphasis in EMPHASIS_CLASSES]
    yield from _iterate_class_sets(feature, load_phone_classes())


def _iterate_network_sets(feature: Feature) -> Iterator[ValueSet]:
    """A network combines its inputs, so it needs no thresholds and no emphatic classes."""
    if not feature.is_numeric:
        yield from _iterate_singleton_sets(feature)
    if feature.kind == "phone":
        yield from _iterate_class_sets(feature, load_phone_classes())


def _iterate_singleton_sets(feature: Feature) -> Iterator[ValueSet]:
    # A label without extra fields answers false to every question on them. For it to sound neutral,
    # false must mean "not emphatic", so no question tests for 0 or for an unmarked phone.
    values = list(map(str, feature.values))
    if feature.kind in ("emphasis", "emphatic phone"):
        values = [value for value in values if value.endswith(EMPHASIS_CLASSES)]
    elif _needs_undefined_question(feature):
        values.insert(0, UNDEFINED)
    for value in values:
        yield value, [value]
    if feature.kind == "emphasis":
        yield "_or_".join(values), values


def _needs_undefined_question(feature: Feature) -> bool:
    if feature.group == "stock":
        return feature.absent_value is None and feature.key not in _ALWAYS_DEFINED_KEYS
    return len(feature.values) > 2


def _iterate_threshold_sets(feature: Feature) -> Iterator[ValueSet]:
    """As in the question sets of HTS, UNDEFINED compares less than any number."""
    values = [str(value) for value in sorted(feature.values)]
    if len(values) <= 2:
        return
    undefined = [UNDEFINED] if _needs_undefined_question(feature) else []
    for count, threshold in enumerate(values if is_unbounded_count(feature) else values[:-1], 1):
        yield f"<={threshold}", undefined + values[:count]
    if is_unbounded_count(feature) and feature.level in ("phrase", "utterance"):
        for maximum in (int(int(values[-1]) * scale) for scale in _OVERFLOW_SCALES):
            yield f"<={maximum}", undefined + list(map(str, range(int(values[0]), maximum + 1)))


def _iterate_class_sets(feature: Feature, classes: Sequence[QuestionGroup]) -> Iterator[ValueSet]:
    """Yield the `classes` of which the field of `feature` can contain more than half."""
    if feature.kind not in ("phone", "emphatic phone"):
        return
    phones = set(_list_base_phones(feature))
    for name, members, *_ in classes:
        values = [phone for phone in members if phone in phones]
        if 2 * len(values) <= len(members):
            continue
        if feature.kind == "phone":
            yield name, values
        else:
            yield f"emphatic_{name}", [v + suffix for v in values for suffix in EMPHASIS_CLASSES]


def _list_base_phones(feature: Feature) -> list[str]:
    names = map(str, feature.values)
    if feature.kind == "phone":
        return list(names)
    return [name[:-1] for name in names if name.endswith(EMPHASIS_CLASSES[0])]
