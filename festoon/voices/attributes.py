"""The attributes of voices and characters: Table 2 of Greene et al. (2012)."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from festoon_core.errors import UsageError
from festoon_core.formatting import format_choices, format_suggestion

type AttributeValue = str | int
type AttributeQuery = Mapping[str, AttributeValue]
"""Values by attribute name. An omitted attribute is unconstrained."""

SCALE = (1, 2, 3, 4, 5)
SCALE_MIDPOINT = 3
CARICATURE_VALUES = {
    "evilness": slice(2), "silliness": slice(2), "naturalness": slice(2),
    "intelligence": slice(3, None),
}  # fmt: skip
"""For each attribute, the part of its scale that makes a voice a caricature."""


def normalize_spelling(text: str) -> str:
    """Remove case and separators from `text`, so that "British-ness" equals "britishness"."""
    return re.sub(r"(?<=\w)[\s_-]+(?=[^\W\d])", "", text.strip().casefold())


def parse_integer(text: str) -> int | None:
    """Parse an integer, also in the spreadsheet forms "4.0", "4,0" and "4E+00"; else None."""
    text = text.strip().replace("−", "-").replace(",", ".")
    is_number = re.fullmatch(r"[+-]?\d{1,9}(\.\d{0,20})?([eE][+-]?0?\d)?", text)
    return int(float(text)) if is_number and float(text).is_integer() else None


def _normalize_value(value: object) -> str:
    number = parse_integer(str(value))
    return normalize_spelling(str(value)) if number is None else str(number)


@dataclass(frozen=True)
class Attribute:
    """An integer scale or a set of categories."""

    name: str
    values: tuple[AttributeValue, ...]
    is_ordered: bool = True
    poles: tuple[str, str] | None = None
    """The words for the lowest and the highest value of a scale."""
    synonyms: Mapping[str, AttributeValue] = field(default_factory=dict, compare=False, repr=False)

    @property
    def midpoint(self) -> AttributeValue | None:
        """The neutral value: 3 for 1 to 5, 4 for 1 to 7, and None for 1 to 4."""
        is_scale = isinstance(self.values[0], int) and len(self.values) >= len(SCALE)
        return self.values[len(self.values) // 2] if is_scale and len(self.values) % 2 else None

    @cached_property
    def _values_by_spelling(self) -> dict[str, AttributeValue]:
        values = {_normalize_value(value): value for value in self.values}
        if self.poles:
            endpoints = (self.values[0], self.values[-1])
            values |= zip(map(_normalize_value, self.poles), endpoints, strict=True)
        return {**self.synonyms, **values}

    def format_values(self) -> str:
        first, last = self.values[0], self.values[-1]
        if self.poles:
            return f"{first} ({self.poles[0]}) to {last} ({self.poles[1]})"
        return f"{first} to {last}" if isinstance(first, int) else format_choices(self.values)

    def match_value(self, value: object) -> AttributeValue | None:
        """Return the canonical form of `value`, or None if it is invalid."""
        return self._values_by_spelling.get(_normalize_value(value))

    def parse_value(self, value: object) -> AttributeValue:
        """Return the canonical form of `value`, or raise UsageError."""
        if (canonical := self.match_value(value)) is None:
            raise UsageError(f"{self.name} must be {self.format_values()}, got {str(value)[:40]!r}")
        return canonical

    def compute_gaussian(self, mean: AttributeValue | float, sigma: float) -> tuple[float, ...]:
        """Return (values,) probabilities around `mean`, with `sigma` in steps of the scale."""
        if isinstance(mean, str):
            position = float(self.values.index(self.parse_value(mean)))
        else:
            position = min(max(mean - int(self.values[0]), 0), len(self.values) - 1)
        squares = [((index - position) / sigma) ** 2 for index in range(len(self.values))]
        densities = [math.exp((min(squares) - square) / 2) for square in squares]
        return tuple(density / sum(densities) for density in densities)


_SEX_SYNONYMS = {"m": "male", "man": "male", "f": "female", "woman": "female"}
_AGE_SYNONYMS = {"child": "kid", "teenager": "teen", "elderly": "old"}
_AGE_SYNONYMS |= {"adult": "middle-aged", "middleage": "middle-aged"}
_NAME_SYNONYMS = {"gender": "sex"}

ATTRIBUTES: Mapping[str, Attribute] = {
    attribute.name: attribute
    for attribute in (
        Attribute("sex", ("male", "female"), is_ordered=False, synonyms=_SEX_SYNONYMS),
        Attribute("age", ("kid", "teen", "middle-aged", "old"), synonyms=_AGE_SYNONYMS),
        Attribute("intelligence", SCALE, poles=("intelligent", "dumb")),
        Attribute("evilness", SCALE, poles=("evil", "not evil")),
        Attribute("silliness", SCALE, poles=("silly", "serious")),
        Attribute("gentleness", SCALE, poles=("gentle", "rough")),
        Attribute("britishness", SCALE, poles=("British", "not British")),
        Attribute("shyness", SCALE, poles=("shy", "confident")),
        Attribute("naturalness", SCALE, poles=("artificial", "natural")),
        Attribute("smoothness", SCALE, poles=("raspy", "smooth")),
        Attribute("pitch", SCALE, poles=("deep", "high pitched"), synonyms={"low": 1, "high": 5}),
    )
}


class VoiceProfile(NamedTuple):
    """The estimated attributes of a voice, before any listener has rated it."""

    name: str
    distributions: Mapping[str, Sequence[float]]
    """For each attribute, (values,) probabilities."""
    coordinates: Sequence[float] = ()
    """A point in a space whose Euclidean distance is acoustic dissimilarity."""

    @property
    def is_caricature(self) -> bool:
        """Whether the voice is probably evil, silly, slow-witted or artificial, and not plain."""
        return any(
            sum(self.distributions.get(name, ())[values]) > 0.5
            for name, values in CARICATURE_VALUES.items()
        )


def describe_attributes(attributes: AttributeQuery) -> dict[str, str]:
    """Return `attributes` as words, such as "very deep" for pitch=1. Midpoints are omitted."""
    descriptions = {}
    for name, value in attributes.items():
        if not (poles := ATTRIBUTES[name].poles):
            descriptions[name] = str(value)
        elif offset := int(value) - SCALE_MIDPOINT:
            pole = poles[offset > 0]
            descriptions[name] = f"very {pole}" if abs(offset) > 1 and " " not in pole else pole
    return descriptions


def match_attribute(name: str, schema: Mapping[str, Attribute] = ATTRIBUTES) -> Attribute | None:
    """Return the attribute of `schema` that `name` denotes in any spelling, or None."""
    if name in schema:
        return schema[name]
    by_spelling = {normalize_spelling(attribute.name): attribute for attribute in schema.values()}
    key = normalize_spelling(name)
    return by_spelling.get(key) or by_spelling.get(_NAME_SYNONYMS.get(key, key))


def get_attribute(name: str, schema: Mapping[str, Attribute] = ATTRIBUTES) -> Attribute:
    """As `match_attribute`, but raise UsageError for an unknown `name`."""
    if attribute := match_attribute(name, schema):
        return attribute
    hint, expected = format_suggestion(name.lower(), schema), format_choices(schema)
    raise UsageError(f"unknown attribute {name[:40]!r}{hint}; expected {expected}")


def parse_attribute(
    name: str, value: object, schema: Mapping[str, Attribute] = ATTRIBUTES
) -> tuple[str, AttributeValue]:
    """Return the canonical forms of `name` and `value`, or raise UsageError."""
    attribute = get_attribute(name, schema)
    return attribute.name, attribute.parse_value(value)
