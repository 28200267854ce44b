"""Questions that read the wrong field, and values that no question tests."""

import re
from collections.abc import Iterable, Iterator, Sequence

from hts_questions.fields import FieldAnalyzer, QuestionDomain, is_integer
from hts_questions.generation import EMPHASIS_CLASSES
from hts_questions.lint.findings import Finding
from hts_questions.question import QUINPHONE_KEYS, STOCK_NAMES
from labels.features.declaration import UNDEFINED

_UNDEFINED_VALUES = (UNDEFINED, "xx")
_MAX_VALUES_SHOWN = 60


def check_fields(name: str, domain: QuestionDomain, fields: FieldAnalyzer) -> Iterator[Finding]:
    """Yield a fault if an observed value matches in a wrong field; a note if only one could."""
    expected_key = _infer_key_from_name(name, domain, fields)
    findings = [
        finding
        for pattern, (values, _) in domain.items()
        if (finding := _check_pattern(pattern, values, expected_key, fields))
    ]
    if findings:
        yield max(findings, key=lambda finding: finding.fault)
    dead_patterns = [pattern for pattern in domain if domain[pattern].dead_reason]
    if 0 < len(dead_patterns) < len(domain):
        yield Finding("dead pattern", False, f"{','.join(dead_patterns)} can never match")


def _infer_key_from_name(name: str, domain: QuestionDomain, fields: FieldAnalyzer) -> str | None:
    field_name = re.split("[<>=]", name)[0]  # "Seg_Fw" in "Seg_Fw<=3"
    for key, feature in fields.features.items():
        if field_name in (key, feature.name, STOCK_NAMES.get(key)):
            return key
    if any(key in QUINPHONE_KEYS for pattern in domain.values() for key in pattern.values):
        return next((k for k in QUINPHONE_KEYS if name.startswith(f"{STOCK_NAMES[k]}-")), None)
    return None


def _check_pattern(
    pattern: str, values: dict[str, list[str]], expected_key: str | None, fields: FieldAnalyzer
) -> Finding | None:
    def format_keys(keys: Iterable[str]) -> str:
        features = fields.features
        return ", ".join(f"{k} ({features[k].name})" if k in features else k for k in keys)

    observed_keys = {key for key in values if fields.observed[key].intersection(values[key])}
    if expected_key and (wrong_keys := [key for key in values if key != expected_key]):
        expected, actual = format_keys([expected_key]), format_keys(wrong_keys)
        is_fault = expected_key not in values or bool(observed_keys - {expected_key})
        message = f"its name means {expected}, but {pattern} matches in {actual}"
        return Finding("wrong field", is_fault, message)
    if len(values) > 1:
        message = f"{pattern} matches in several fields: {format_keys(values)}"
        return Finding("wrong field", len(observed_keys) > 1, message)
    for key, matches in values.items():
        if len(matches) > 1 and not {*pattern} & {*"?("}:
            message = f"{pattern} matches part of a value, so in {key} all of "
            return Finding("wrong field", False, message + _format_values(matches))
    return None


def check_coverage(domains: Sequence[QuestionDomain], fields: FieldAnalyzer) -> Iterator[Finding]:
    """Yield the observed fields and values that none of `domains` contains."""
    covered: dict[str, set[str]] = {}
    for domain in domains:
        for pattern in domain.values():
            for key, values in pattern.values.items():
                covered.setdefault(key, set()).update(values)
    if uncovered_keys := [key for key in fields.observed if key not in covered]:
        yield Finding("not covered", False, f"no question asks about {', '.join(uncovered_keys)}")

    keys_by_missing: dict[str, list[str]] = {}
    for key in (key for key in fields.observed if key in covered):
        missing = _select_required_values(key, fields) - covered[key]
        limit = max((int(value) for value in covered[key] if is_integer(value)), default=None)
        excess = {v for v in missing if limit is not None and is_integer(v) and int(v) > limit}
        if excess:
            message = f"{key} goes up to {max(map(int, excess))}, but its questions stop at {limit}"
            yield Finding("not covered", False, message)
        if missing - excess:
            keys_by_missing.setdefault(_format_values(missing - excess), []).append(key)
    for text, keys in keys_by_missing.items():
        yield Finding("not covered", True, f"no question mentions {text} in {', '.join(keys)}")


def _select_required_values(key: str, fields: FieldAnalyzer) -> set[str]:
    """Return the observed values, except those implied when all other questions are false."""
    values = fields.observed[key].difference(_UNDEFINED_VALUES)
    feature = fields.features.get(key)
    if feature and feature.kind in ("emphasis", "emphatic phone"):
        return {value for value in values if value.endswith(EMPHASIS_CLASSES)}
    is_flag = set(map(str, feature.values) if feature else values) <= {"0", "1", *EMPHASIS_CLASSES}
    return set() if is_flag else values


def _format_values(values: Iterable[str]) -> str:
    ordered = sorted(values, key=lambda value: (len(value) if is_integer(value) else 0, value))
    return " ".join(ordered[:_MAX_VALUES_SHOWN]) + " ..." * (len(ordered) > _MAX_VALUES_SHOWN)
