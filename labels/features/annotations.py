"""Word-level features from a table of annotations."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from festoon_core.errors import FestoonError, SourceLocation
from festoon_core.tables import Row, parse_table
from festoon_core.text import read_text
from frontend.utterance import Utterance
from labels.features.custom import PythonColumn, ValueFunction, declare_feature
from labels.features.declaration import UNDEFINED, Feature, FeatureValue

KEY_COLUMNS = ("id", "index", "word")
_INTEGER = re.compile(r"([0-9]{1,9})(?:\.0+)?")  # spreadsheets turn 1 into 1.0


class _WordAnnotation(NamedTuple):
    location: SourceLocation
    word_number: int | None
    """One-based, within the utterance."""
    word: str
    value: FeatureValue | None


@dataclass(frozen=True)
class _UtteranceLookup:
    """One column of a table whose rows each identify a word of an utterance, by utterance id."""

    annotations: dict[str, list[_WordAnnotation]]

    def __call__(self, utterance: Utterance) -> list[FeatureValue | None]:
        words = [_normalize_word(word.text) for word in utterance.words]
        values: list[FeatureValue | None] = [None] * len(words)
        search_start = 0
        for location, number, word, value in self.annotations.get(utterance.id, ()):
            if number is None and word in words[search_start:]:
                number = words.index(word, search_start) + 1
            if number is None or number > len(words):
                raise FestoonError(f"no such word in {' '.join(words)!r}", location)
            if word not in ("", words[number - 1]):
                message = f"word {number} is {words[number - 1]!r}, not {word[:40]!r}"
                raise FestoonError(f"{message}; index counts spoken words from 1", location)
            values[number - 1], search_start = value, number
        return values


def read_annotations(path: Path) -> list[Feature]:
    """Return a feature for each column of `path` that is not in KEY_COLUMNS, keyed by its name."""
    table = parse_table(read_text(path), KEY_COLUMNS, path)
    header = [cell.strip() for cell in table[0].cells] if table else []
    header = [name.lower() if name.lower() in KEY_COLUMNS else name for name in header]
    keys = [name for name in header if name and name not in KEY_COLUMNS]
    if not (table and keys and ("word" in header or {"id", "index"} <= {*header})):
        message = "expected a header with `word`, or `id` and `index`, and a column per feature"
        raise FestoonError(message, path)
    if len({*keys}) < len(keys):
        raise FestoonError("duplicate column name", SourceLocation(path, table[0].line))
    return [_build_feature(path, key, header, table[1:]) for key in keys]


def collect_annotated_ids(features: Iterable[Feature]) -> set[str]:
    """Return the utterance ids in the annotation tables of `features`."""
    lookups = (f.compute.compute_values for f in features if isinstance(f.compute, PythonColumn))
    return {id for item in lookups if isinstance(item, _UtteranceLookup) for id in item.annotations}


def _build_feature(path: Path, key: str, header: list[str], rows: list[Row]) -> Feature:
    by_id: dict[str, list[_WordAnnotation]] = {}
    for line, cells in rows:
        location = SourceLocation(path, line)
        if any(cell.strip() for cell in cells[len(header) :]):
            raise FestoonError(f"expected at most {len(header)} cells, as in the header", location)
        row = defaultdict(str, zip(header, map(str.strip, cells), strict=False))
        number, word = _parse_value(row["index"]), _normalize_word(row["word"])
        if isinstance(number, str) or number == 0:
            raise FestoonError(f"index must be an integer from 1, got {number!r}", location)
        if "id" in header and not row["id"]:
            raise FestoonError("id is empty", location)
        annotation = _WordAnnotation(location, number, word, _parse_value(row[key]))
        by_id.setdefault(row["id"], []).append(annotation)
    distinct = {item.value for items in by_id.values() for item in items if item.value is not None}
    if not distinct:
        raise FestoonError(f"column {key} has no values", path)
    values = sorted(distinct, key=lambda value: (isinstance(value, str), value))
    lookup = _UtteranceLookup(by_id) if "id" in header else _make_word_lookup(by_id[""])
    try:
        description = f"From {path.name}."
        return declare_feature(
            key, key, "word", values, description, lookup, key, path=path.absolute()
        )
    except FestoonError as error:
        raise FestoonError(error.message, path) from None


def _make_word_lookup(annotations: list[_WordAnnotation]) -> ValueFunction:
    """Return a lookup in which each annotation applies to every occurrence of its word."""
    values: dict[str, FeatureValue | None] = {}
    for location, _, word, value in annotations:
        if values.setdefault(word, value) != value:
            raise FestoonError(f"{word!r} already has the value {values[word]}", location)
    return partial(_look_up_words, values)


def _look_up_words(values: dict, utterance: Utterance) -> list[FeatureValue | None]:
    return [values.get(_normalize_word(word.text)) for word in utterance.words]


def _parse_value(cell: str) -> FeatureValue | None:
    if match := _INTEGER.fullmatch(cell):
        return int(match[1])
    return None if cell in ("", UNDEFINED) else cell


def _normalize_word(word: str) -> str:
    return unicodedata.normalize("NFC", word).lower().replace("’", "'")
