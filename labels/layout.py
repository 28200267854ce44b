"""`Layout`: the fields, dialect and phone set of a label; and parsing a label into its fields."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from festoon_core.errors import FestoonError, UsageError
from frontend.en.phones import EN_US_PHONES
from frontend.language import PhoneSet
from labels.features.declaration import UNDEFINED, Feature, FeatureValue, validate_feature
from labels.features.stock import STOCK_FEATURES, count_content_words_before
from labels.label import MAX_LABEL_BYTES

TRAILER = "/Z:-"
"""Precedes a copy of j3 that ends an enriched label; stock questions match j3 at the end."""
MAX_STOCK_BYTES = 250
"""An upper bound on the stock fields' length in any utterance that the front end accepts."""


class Dialect(NamedTuple):
    """How one family of tools writes the stock fields."""

    e5_origin: int = 1
    h3_delimiter: str = "@"
    is_normalized: bool = False
    """Whether pauses and times are as Merlin's normalizer writes them."""


DIALECTS = {
    "hts": Dialect(),
    "festival": Dialect(e5_origin=0),
    "hts-demo": Dialect(h3_delimiter="^"),
    "merlin": Dialect(is_normalized=True),
}
NO_DIALECT = ""
"""Of a user's own labels in another format or phone set: their layout has no known fields."""


class LabelField(NamedTuple):
    """A feature, and the text on each side of its value; "" at an end of the label."""

    feature: Feature
    prefix: str
    suffix: str


@dataclass(frozen=True, eq=False)
class Layout:
    """The stock fields in a dialect and, unless `plain`, the built-in and custom extra fields."""

    dialect: str
    plain: bool
    without: tuple[str, ...]
    """The disabled groups and keys."""
    custom_features: tuple[Feature, ...]
    phone_set: PhoneSet

    def __reduce__(self) -> tuple[Any, ...]:
        # Workers rebuild the built-in features instead of receiving them with every task.
        arguments = self.dialect, self.plain, self.without, self.custom_features, self.phone_set
        return _get_shared_layout, arguments

    @property
    def input_paths(self) -> set[Path]:
        """The files that declare `custom_features`, which no output may replace."""
        return {path for f in self.custom_features if (path := getattr(f.compute, "path", None))}

    @cached_property
    def stock_features(self) -> tuple[Feature, ...]:
        if self.dialect == NO_DIALECT:
            return ()
        origin, delimiter, _ = DIALECTS[self.dialect]
        features = {f.key: f.bind_phone_set(self.phone_set) for f in STOCK_FEATURES}
        features["e5"] = replace(
            features["e5"],
            compute=lambda batch: count_content_words_before(batch) + origin,
            values=range(origin, origin + 10),
        )
        features["h3"] = replace(features["h3"], delimiter=delimiter)
        return tuple(features.values())

    @cached_property
    def available_features(self) -> tuple[Feature, ...]:
        """The extra features, including those that `without` disables."""
        if self.plain:
            return ()
        from labels.features.extra import EXTRA_FEATURES

        return (*(f.bind_phone_set(self.phone_set) for f in EXTRA_FEATURES), *self.custom_features)

    @cached_property
    def extra_features(self) -> tuple[Feature, ...]:
        return tuple(f for f in self.available_features if not {f.group, f.key} & {*self.without})

    @cached_property
    def features(self) -> tuple[Feature, ...]:
        return self.stock_features + self.extra_features

    @cached_property
    def fields(self) -> tuple[LabelField, ...]:
        """Each feature with its delimiters. With extra fields, TRAILER and j3 follow the last."""
        prefixes = [feature.prefix for feature in self.features]
        suffixes = [*prefixes[1:], TRAILER if self.extra_features else ""]
        return tuple(map(LabelField, self.features, prefixes, suffixes, strict=True))

    def __getitem__(self, key: str) -> Feature:
        return {feature.key: feature for feature in self.features}[key]

    def parse(self, context: str) -> dict[str, FeatureValue | None]:
        """Return the fields of the label `context` by key: None if undefined, text if unknown."""
        numeric_keys = {feature.key for feature in self.features if feature.is_numeric}
        values: dict[str, FeatureValue | None] = {}
        for key, text in split_label(context).items():
            is_number = key in numeric_keys and text.isdigit()
            values[key] = None if text == UNDEFINED else int(text) if is_number else text
        return values


@lru_cache(maxsize=8)
def _get_shared_layout(*arguments: Any) -> Layout:
    return Layout(*arguments)


def make_layout(
    dialect: str = "hts",
    plain: bool = False,
    without: Iterable[str] = (),
    features: Sequence[Feature] = (),
    phone_set: PhoneSet = EN_US_PHONES,
) -> Layout:
    """Return a validated layout with the custom `features`, less the groups or keys `without`."""
    validate_dialect(dialect)
    custom_features = tuple(variant for feature in features for variant in feature.list_variants())
    for feature in custom_features:
        validate_feature(feature)
    layout = _get_shared_layout(dialect, plain, tuple(without), custom_features, phone_set)
    _validate_names(layout)
    _validate_length(layout)
    return layout


def validate_dialect(dialect: str) -> None:
    if dialect not in DIALECTS:
        raise UsageError(f"dialect must be one of {', '.join(DIALECTS)}, got {dialect!r}")


def _validate_names(layout: Layout) -> None:
    owners: dict[str, Feature] = {}
    for feature in layout.stock_features + layout.available_features:
        for name in (f"key {feature.key}", f"name {feature.name}"):
            if (owner := owners.setdefault(name, feature)) is not feature:
                raise FestoonError(
                    f"feature {feature.name}: {name} already belongs to {owner.name} ({owner.key})"
                )
    groups = dict.fromkeys(feature.group for feature in layout.available_features)
    unknown = set(layout.without) - groups.keys() - {f.key for f in layout.available_features}
    if unknown and not layout.plain:
        raise UsageError(f"no feature group {min(unknown)!r}; the groups are {', '.join(groups)}")


def _validate_length(layout: Layout) -> None:
    length = MAX_STOCK_BYTES
    for feature in layout.extra_features:
        length += len(feature.prefix) + max(len(str(value)) for value in feature.values)
        if length > MAX_LABEL_BYTES:
            raise FestoonError(
                f"feature {feature.name}: a label could exceed HTS's limit of {MAX_LABEL_BYTES:,}"
                " bytes; shorten the feature's key or values, or disable a group with --without"
            )


@cache
def _compile_label_pattern() -> re.Pattern[str]:
    pattern = ""
    for feature in STOCK_FEATURES:
        category = "[^/]+" if feature.key == "h5" else "[A-Za-z0-9#]+"
        pattern += "(?P<h3_delimiter>[@^])" if feature.key == "h3" else re.escape(feature.delimiter)
        pattern += f"(?P<{feature.key}>{'[0-9]+|xx?' if feature.is_numeric else category})"
    return re.compile(pattern + "(?P<extra>(?:/[A-Za-z0-9]+:[A-Za-z0-9]+)*)(?:/Z:-[0-9]+)?")


def match_label(context: str) -> re.Match[str] | None:
    """Match an English HTS label, with groups for each stock key, "h3_delimiter" and "extra"."""
    return _compile_label_pattern().fullmatch(context)


def split_label(context: str) -> dict[str, str]:
    """Return the text of each field of the label `context`, in any dialect, by key."""
    match = match_label(context)
    if match is None:
        raise FestoonError(f"not an English HTS full-context label: {context[:60]}")
    extra_fields = dict(field.split(":") for field in match["extra"].split("/")[1:])
    return {feature.key: match[feature.key] for feature in STOCK_FEATURES} | extra_fields
