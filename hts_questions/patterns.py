"""Patterns that match given values in exactly one field of a label."""

from collections.abc import Sequence

from festoon_core.errors import FestoonError
from hts_questions.groups import is_valid_value
from hts_questions.question import INTEGER_CAPTURE
from labels.features.declaration import UNDEFINED
from labels.layout import LabelField, Layout

MAX_LIST_BYTES = 2000  # HHEd reads a pattern list into a buffer of 2,048 bytes


class PatternBuilder:
    """Builds the patterns for one `field` of `layout`."""

    def __init__(self, layout: Layout, field: LabelField) -> None:
        self.feature, self._prefix, self._suffix = field
        if self.feature.group != "stock":
            self._suffix = "/"  # independent of which fields follow or are disabled
        elif self.feature is layout.stock_features[-1]:
            self._suffix = ""  # an enriched label repeats this value at its end
        self._head = f"*{self._prefix}" if self._prefix else ""
        self._tail = f"{self._suffix}*" if self._suffix else ""
        ambiguous_values = _find_ambiguous_values(layout, field)
        self._anchored = {value: self._build_anchored(value) for value in ambiguous_values}

    def build_patterns(self, values: Sequence[str]) -> tuple[str, ...]:
        """Return a pattern for each value; merge them with `?` only above MAX_LIST_BYTES."""
        patterns = tuple(self._anchored.get(v) or f"{self._head}{v}{self._tail}" for v in values)
        if len(",".join(patterns)) <= MAX_LIST_BYTES:
            return patterns
        if self.feature.group != "stock" and len(merged := self._abbreviate(values)) < len(values):
            return self.build_patterns(merged)
        raise FestoonError(
            f"a question on {self.feature.name} lists {len(values)} values, which exceeds "
            f"the {MAX_LIST_BYTES:,} bytes that HHEd can read; split it"
        )

    def build_numeric_pattern(self) -> str:
        """Return the CQS pattern. nnmnkwii anchors at the label's end only if it has a `*`."""
        return f"{self._prefix if self._suffix else self._head}{INTEGER_CAPTURE}{self._suffix}"

    def _build_anchored(self, value: str) -> str:
        """Return a pattern that also names the field's section: before /A:, or after /H:."""
        pattern, section = f"{self._head}{value}{self._tail}", self.feature.key[0].upper()
        return f"{pattern}/A:*" if section == "P" else f"*/{section}:{pattern}"

    def _abbreviate(self, values: Sequence[str]) -> list[str]:
        """Replace trailing characters of `values` by `?` wherever no other value would match."""
        excluded_values = set(map(str, self.feature.values)).difference(values)
        excluded_masks = {mask for value in excluded_values for mask in _list_masks(value)}
        masks = (next(m for m in _list_masks(value) if m not in excluded_masks) for value in values)
        return list(dict.fromkeys(masks))


def _find_ambiguous_values(layout: Layout, field: LabelField) -> list[str]:
    """Return the values that another field with the same two delimiters can also contain."""
    features = [
        other.feature
        for other in layout.fields
        if other.prefix == field.prefix and other.suffix == field.suffix and other is not field
    ]
    values = (UNDEFINED, *map(str, field.feature.values)) if features else ()
    return [value for value in values if any(is_valid_value(f, value) for f in features)]


def _list_masks(value: str) -> list[str]:
    """Return "1??", "12?" and "123" for "123"."""
    return [value[:length].ljust(len(value), "?") for length in range(1, len(value) + 1)]
