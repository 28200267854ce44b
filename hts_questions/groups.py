"""Question groups: phone classes, value sets and ranges, declared in TOML."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from festoon_core.errors import FestoonError
from festoon_core.formatting import format_suggestion
from festoon_core.text import read_text
from festoon_core.toml import parse_toml
from labels.features.declaration import MAX_VALUES, UNDEFINED, Feature

FORMAT_VERSION = 1
MAX_FILE_BYTES = 1 << 20
_BUILT_IN_PATH = Path(__file__).with_name("data") / "english.toml"
_GROUP_NAME = re.compile(r"[A-Za-z0-9_]+(-[A-Za-z0-9_]+)*")
_SCHEMA = "expected [phones], [sets.FIELD] and [ranges.FIELD], with a name and a list on each line"


class QuestionGroup(NamedTuple):
    """Values that one question tests together."""

    name: str
    values: tuple[str, ...]
    field: str = ""
    """A feature's key or name; empty for a phone class, which applies to every phone field."""
    toml_key: str = ""
    source: Path | str | None = None

    def build_error(self, message: str) -> FestoonError:
        return FestoonError(f"{self.toml_key or self.name}: {message}", self.source)


@cache
def load_phone_classes() -> list[QuestionGroup]:
    """Return the built-in phone classes."""
    return parse_groups(_BUILT_IN_PATH.read_text("utf-8"), _BUILT_IN_PATH.name)


def read_groups(path: Path | str) -> list[QuestionGroup]:
    """Return the groups of the TOML file `path`. `generate` validates them against its layout.

    Raises:
        FestoonError: The file is not TOML of the expected schema and version, or exceeds 1 MB.
    """
    return parse_groups(read_text(path, MAX_FILE_BYTES), path)


def parse_groups(text: str, source: Path | str = "groups") -> list[QuestionGroup]:
    tables = parse_toml(text, source)
    if str(version := tables.pop("version", FORMAT_VERSION)) != str(FORMAT_VERSION):
        raise FestoonError(f"unsupported version {version!r}; expected {FORMAT_VERSION}", source)

    def iterate_table(table: object, key: str) -> Iterator[tuple[str, object]]:
        if not isinstance(table, dict):
            raise FestoonError(f"{key}: {_SCHEMA}", source)
        return iter(table.items())

    sections = [("phones", "", tables.pop("phones", {}), _parse_phones)]
    for kind, parse_values in (("sets", _parse_list), ("ranges", _parse_range)):
        fields = iterate_table(tables.pop(kind, {}), kind)
        sections += [(f"{kind}.{field}", field, table, parse_values) for field, table in fields]
    groups = []
    for key, field, table, parse_values in sections:
        for name, values in iterate_table(table, key):
            group = QuestionGroup(name, (), field, f"{key}.{name}", source)
            if not _GROUP_NAME.fullmatch(name) or "LL-" in name:
                raise group.build_error(
                    "a name may contain letters, digits, _ and -, but never LL-, "
                    "which Merlin anchors to the start of the label"
                )
            groups.append(group._replace(values=parse_values(values, group)))
    if tables or not groups:
        raise FestoonError(f"{next(iter(tables), 'no groups')}: {_SCHEMA}", source)
    return groups


def _parse_list(values: object, group: QuestionGroup) -> tuple[str, ...]:
    if isinstance(values, str):
        values = values.replace(",", " ").split()
    if not values or not isinstance(values, list) or any(type(v) not in (int, str) for v in values):
        raise group.build_error('expected values such as ["a", "b"], [1, 2] or "a b"')
    return tuple(dict.fromkeys(map(str, values)))


def _parse_phones(values: object, group: QuestionGroup) -> tuple[str, ...]:
    return tuple(dict.fromkeys(phone.lower() for phone in _parse_list(values, group)))


def _parse_range(values: object, group: QuestionGroup) -> tuple[str, ...]:
    match values:
        case [int(first), int(last)] if 0 <= first <= last < first + MAX_VALUES:
            return tuple(map(str, range(first, last + 1)))
    raise group.build_error(f"expected [FIRST, LAST], at most {MAX_VALUES:,} values from 0 up")


def validate_phone_class(group: QuestionGroup, phones: Collection[str]) -> None:
    if unknown := [phone for phone in group.values if phone not in phones]:
        raise group.build_error(f"unknown phone {unknown[0]!r}; expected {' '.join(phones)}")


def resolve_feature(group: QuestionGroup, features: Sequence[Feature]) -> Feature:
    """Return the feature that the set or range `group` refers to, and validate its values."""
    by_name = {f.name: f for f in features} | {f.key: f for f in features}
    if not (feature := by_name.get(group.field)):
        hint = format_suggestion(group.field, by_name)
        raise group.build_error(f"the layout has no field {group.field!r}{hint}")
    if unknown := [value for value in group.values if not is_valid_value(feature, value)]:
        expected = " ".join(map(str, feature.values))
        raise group.build_error(f"invalid {feature.key} value {unknown[0]!r}; expected {expected}")
    return feature


def is_valid_value(feature: Feature, value: str) -> bool:
    """Return whether a label can contain the text `value` in the field of `feature`."""
    if feature.is_numeric and value.isdecimal():
        return is_unbounded_count(feature) or int(value) in feature.values
    return value == UNDEFINED or value in feature.values


def is_unbounded_count(feature: Feature) -> bool:
    """Return whether `feature` is a stock count, which can exceed its declared values."""
    return feature.group == "stock" and feature.is_numeric and len(feature.values) > 2
