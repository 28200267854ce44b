"""`Feature`: one label field, declared once. Labels, questions and documentation derive from it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from festoon_core.errors import FestoonError
from frontend.language import PhoneSet
from labels.features.batch import LEVELS, Column, ColumnFunction, Level, UtteranceBatch, take_rows

type FeatureValue = int | str
type FeatureKind = Literal["plain", "phone", "emphasis", "emphatic phone"]

UNDEFINED = "x"
"""The text of a field that has no value. Its code in a column is -1."""
MAX_VALUES = 1000
MAX_NUMERIC_VALUE = 99_999
EMPHASIS_SUFFIXES = ("", "A", "B")

_ALPHANUMERIC = re.compile(r"[A-Za-z0-9]+")


@dataclass(frozen=True, eq=False)
class Feature:
    """The declaration of a label field."""

    key: str
    name: str
    level: Level
    values: Sequence[FeatureValue]
    """The values that questions ask about; stock counts can exceed them. See `bind_phone_set`."""
    description: str
    compute: ColumnFunction
    """Returns a code for each unit of `level`: the number itself, an index into `values`, or -1."""
    group: str
    kind: FeatureKind = "plain"
    """Selects the questions: phones by phone class; emphasis never for the value 0."""
    offset: int = 0
    """The unit described, relative to the one that contains the phone."""
    absent_value: FeatureValue | None = None
    """The value where that unit does not exist, as in a pause; None for undefined."""
    delimiter: str = ""
    """The prefix of a stock field."""
    neighbours: bool = False
    """Whether the previous and the next unit also get a field."""

    @property
    def prefix(self) -> str:
        """The text between the previous field's value and this field's value."""
        return self.delimiter if self.group == "stock" else f"/{self.key}:"

    @cached_property
    def is_numeric(self) -> bool:
        return self.kind == "plain" and all(isinstance(value, int) for value in self.values)

    def decode_value(self, code: int) -> FeatureValue | None:
        if code < 0:
            return None
        return code if self.is_numeric else self.values[code]

    def compute_column(self, batch: UtteranceBatch) -> Column:
        """Return the feature's code for each phone of `batch`."""
        absent_code = build_value_codes(self.values)[self.absent_value]
        units = batch.find_units(self.level, self.offset)
        return take_rows(batch.compute_once(self.compute), units, absent_code)

    def make_neighbour(self, offset: int) -> Feature:
        """Return this feature for the unit at `offset`, with L or R before its key."""
        side, direction = ("L", "previous") if offset < 0 else ("R", "next")
        return replace(
            self,
            key=side + self.key,
            name=f"{direction}_{self.name}",
            description=f"`{self.key}` of the {direction} {self.level}.",
            offset=offset,
            neighbours=False,
        )

    def list_variants(self) -> list[Feature]:
        """Return the fields that this declaration adds to a label."""
        if self.neighbours:
            return [self.make_neighbour(-1), self, self.make_neighbour(1)]
        return [self]

    def bind_phone_set(self, phone_set: PhoneSet) -> Feature:
        """Return the feature with `values` from `phone_set`, if its values are phone names."""
        if self.kind not in ("phone", "emphatic phone"):
            return self
        names = phone_set.phones if self.level == "phone" else list_nucleus_names(phone_set)
        if self.kind == "emphatic phone":
            spoken = [name for name in names if name not in phone_set.silences]
            pause = [phone_set.pause] if self.level == "phone" else []
            names = (*(name + suffix for name in spoken for suffix in EMPHASIS_SUFFIXES), *pause)
        return replace(self, values=names)


def list_nucleus_names(phone_set: PhoneSet) -> tuple[str, ...]:
    """Return the values of a field that names a syllable's nucleus."""
    return (*(phone for phone in phone_set.phones if phone in phone_set.nuclei), "novowel")


def build_value_codes(values: Sequence[FeatureValue]) -> dict[FeatureValue | None, int]:
    """Map each of `values`, and None, to its code in a column."""
    if all(isinstance(value, int) for value in values):
        return {None: -1} | {value: int(value) for value in values}
    return {None: -1} | {value: index for index, value in enumerate(values)}


def validate_feature(feature: Feature) -> None:
    """Reject a custom `feature` whose text could change the answer to a stock question."""
    if message := _find_declaration_error(feature):
        raise FestoonError(f"feature {feature.name} ({feature.key!r:.60}): {message}")


def _find_declaration_error(feature: Feature) -> str | None:
    charset = "only ASCII letters and digits; any other character could match a stock question"
    if not _ALPHANUMERIC.fullmatch(feature.key):
        return f"key must contain {charset}"
    if re.fullmatch("[A-JZ]", feature.key):
        return "keys A to J are reserved for the stock fields, and Z for the label's trailer"
    if feature.level not in LEVELS:
        return f"level must be one of {', '.join(LEVELS)}, got {feature.level!r}"
    if feature.group == "stock":
        return "group 'stock' is reserved for the 53 stock fields"
    if not 0 < len(feature.values) <= MAX_VALUES:
        return f"expected 1 to {MAX_VALUES} values, got {len(feature.values)}"
    for value in feature.values:
        if not isinstance(value, int | str):
            return f"value {value!r} must be an int or a str; quantise reals, which HHEd lacks"
        if not _ALPHANUMERIC.fullmatch(str(value)):
            return f"value {value!r:.60} must contain {charset}"
        if value == UNDEFINED:
            return f"value {UNDEFINED!r} is reserved for undefined; return None instead"
        if isinstance(value, int) and value > MAX_NUMERIC_VALUE:
            return f"value {value} exceeds the limit of {MAX_NUMERIC_VALUE:,}; use bins"
    if len(set(map(str, feature.values))) < len(feature.values):
        return "values contains a duplicate"
    return None
