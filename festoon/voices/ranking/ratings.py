"""Listeners' ratings: a table with the columns voice, rater, and one for each attribute."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from festoon.voices.attributes import (
    ATTRIBUTES,
    Attribute,
    match_attribute,
    normalize_spelling,
    parse_integer,
)
from festoon.voices.blinding import reveal_name
from festoon.voices.spreadsheets import BLANKS, SUMMARY_LABEL, parse_spreadsheet, sort_downloads
from festoon_core.errors import FestoonError, SourceLocation, UsageError
from festoon_core.tables import Row
from festoon_core.text import read_text

MISSING = -1
CLIP_COLUMN, CLIP_KINDS = "text", ("neutral", "in-character")
"""The rating page records the kind of text in this column. It is not an attribute of the voice."""
MODEL_SUFFIX = re.compile(r" \((hmm|neural)\)$")
"""The rating page appends it to the name of a voice that has both models."""
ANNOTATION_COLUMN = re.compile(r"(remark|note|comment)s?|timestamp|date")
NUMBER_PATTERN = re.compile(r"[-+−]?(\d*[.,])?\d+([eE][-+]?\d+)?")
MAX_TYPO_COUNT, MAX_TYPO_FRACTION = 2, 0.05
"""With more cells outside a built-in attribute's values, a column defines its own scale."""
MIN_OUTLIER_GAP, MIN_OUTLIER_SAMPLE = 10, 20
"""In a sample of this size, a single value this far from the rest is a typo, such as 44 for 4."""

MAX_FILE_BYTES = 32 << 20
MAX_VOICES = 10_000
MAX_SCALE_SIZE = 201
MAX_CATEGORIES = 50
MAX_TOTAL_VALUES = 2000


@dataclass(frozen=True)
class Ratings:
    """A row for each description of a voice by a listener."""

    attributes: tuple[Attribute, ...]
    voices: tuple[str, ...]
    raters: tuple[str, ...]
    voice_indices: np.ndarray
    """(rows,) indices into `voices`."""
    rater_indices: np.ndarray
    """(rows,) indices into `raters`."""
    codes: np.ndarray
    """(rows, attributes) indices into each attribute's values, or MISSING."""

    def count_values(self, column: int) -> np.ndarray:
        """Return (voices, values) counts for the attribute at index `column`."""
        codes, size = self.codes[:, column], len(self.attributes[column].values)
        cells = (self.voice_indices * size + codes)[codes != MISSING]
        return np.bincount(cells, minlength=len(self.voices) * size).reshape(-1, size)

    def drop_clip_column(self) -> Ratings:
        columns = [
            column
            for column, attribute in enumerate(self.attributes)
            if attribute.name != CLIP_COLUMN or not {*attribute.values} <= {*CLIP_KINDS}
        ]
        attributes = tuple(self.attributes[column] for column in columns)
        return replace(self, attributes=attributes, codes=self.codes[:, columns])

    def select_rows(self, mask: np.ndarray) -> Ratings:
        voices, raters = self.voice_indices[mask], self.rater_indices[mask]
        return replace(self, voice_indices=voices, rater_indices=raters, codes=self.codes[mask])

    def select_voices(self, names: Collection[str]) -> Ratings:
        """Return the ratings of the voices whose case-folded name is in `names`."""
        mask = np.array([voice.casefold() in names for voice in self.voices])
        voices = tuple(voice for voice in self.voices if voice.casefold() in names)
        indices, rows = mask.cumsum()[self.voice_indices] - 1, mask[self.voice_indices]
        return replace(self, voices=voices, voice_indices=indices).select_rows(rows)


def read_ratings(*paths: Path | str, strict: bool = False) -> Ratings:
    """Read and merge ratings files. A listener's rating replaces theirs in an earlier file.

    Args:
        *paths: Spreadsheets with the columns voice, rater, and one for each attribute.
        strict: Require that a column with a built-in attribute's name uses its values.

    Raises:
        FestoonError: A header or cell is invalid, there are no ratings, or a limit is exceeded.
    """
    return parse_ratings(read_rating_texts(paths), strict)


def read_rating_texts(paths: Iterable[Path | str]) -> dict[Path | str, str]:
    """Return the text of each file, oldest first. A pipe can be read only once."""
    return {path: read_text(path, MAX_FILE_BYTES) for path in sort_downloads(paths)}


def parse_ratings(texts: dict[Path | str, str], strict: bool = False) -> Ratings:
    table = _RawRatings()
    for path, text in texts.items():
        table.add_file(text, path)
    location = ", ".join(map(str, texts))
    columns = [column for column in table.columns.values() if column.cells]
    if not {column.name for column in columns} - {CLIP_COLUMN}:
        raise FestoonError("no ratings; expected rows below the header", location)
    attributes = tuple(column.infer_attribute(strict) for column in columns)
    voices, voice_indices = _index_names(table.separate_models())
    if len(voices) > MAX_VOICES or sum(len(a.values) for a in attributes) > MAX_TOTAL_VALUES:
        limits = f"{MAX_VOICES:,} voices, or of {MAX_TOTAL_VALUES:,} values over all attributes"
        raise FestoonError(f"exceeds the limit of {limits}", location)
    codes = np.full((len(table.voices), len(columns)), MISSING, np.int16)
    for index, column in enumerate(columns):
        codes[list(column.cells), index] = column.encode_cells(attributes[index])
    raters, rater_indices = _index_names(table.raters)
    return Ratings(attributes, voices, raters, voice_indices, rater_indices, codes)


@dataclass
class _RawRatings:
    """The unparsed cells of several files."""

    voices: list[str] = field(default_factory=list)
    raters: list[str] = field(default_factory=list)
    models: list[str] = field(default_factory=list)
    """The model that each row rates; "" if it is unknown."""
    columns: dict[str, _RatingColumn] = field(default_factory=dict)
    row_indices: dict[tuple[str, str, str, int], int] = field(default_factory=dict)
    """By the voice cell, the listener, the kind of clip, and the repetition within a session."""
    repetitions: Counter[tuple[str, str, str]] = field(default_factory=Counter)
    """In the current session. A header, or another spelling of a listener's name, starts one."""

    def add_file(self, text: str, path: Path | str) -> None:
        names: list[str] = []
        for line, cells in parse_spreadsheet(text, "rater", path) or [Row(1, [])]:
            location = SourceLocation(path, line)
            if not names or {"voice", "rater"} <= {*map(str.lower, cells)}:  # concatenated files
                names = _parse_header(cells, location)
                self.columns |= {n: _RatingColumn(n) for n in names if n not in self.columns}
                self.repetitions.clear()
            elif len(cells) < len(names) or any(cells[len(names) :]):
                message = f"{len(cells)} cells, but the header has {len(names)}; keep empty cells"
                raise FestoonError(message, location)
            else:
                self._add_row(dict(zip(names, cells, strict=False)), location)

    def separate_models(self) -> list[str]:
        """Return each row's voice: "NAME (hmm)" for an HMM voice whose neural one is rated too."""
        rows = list(zip(self.voices, self.models, strict=True))
        neural = {name.casefold() for name, model in rows if model == "neural"}
        return [
            f"{n} (hmm)" if model == "hmm" and n.casefold() in neural else n for n, model in rows
        ]

    def _add_row(self, cells: dict[str, str], location: SourceLocation) -> None:
        voice, rater = cells.pop("voice"), cells.pop("rater")
        if not (voice and rater):
            if SUMMARY_LABEL.fullmatch(voice or rater):
                return
            raise FestoonError("the cells voice and rater must not be empty", location)
        values = {name: cell for name, cell in cells.items() if name and cell.lower() not in BLANKS}
        if not values:
            return
        # A session may have several clips of a voice. An opaque id identifies its clip.
        voice_name, clip = (
            reveal_name(voice),
            (voice.casefold(), cells.get(CLIP_COLUMN, "").lower()),
        )
        self.repetitions[*clip, rater] += voice_name == voice
        key = (*clip, rater.casefold(), self.repetitions[*clip, rater])
        if (row := self.row_indices.setdefault(key, len(self.voices))) == len(self.voices):
            name, *model = MODEL_SUFFIX.split(voice_name)
            self.voices.append(name)
            # A page that saved no model was made when the bank had only HMM voices.
            self.models.append(model[0] if model else "hmm" if clip[1] in CLIP_KINDS else "")
            self.raters.append(rater)
        for name, cell in values.items():
            self.columns[name].cells[row], self.columns[name].locations[row] = cell, location


def _parse_header(cells: list[str], location: SourceLocation) -> list[str]:
    """Return the canonical column names. A column of row numbers or of remarks has ""."""
    spellings = map(str.casefold, cells)
    names = [a.name if (a := match_attribute(name)) else name for name in spellings]
    while names and not names[-1]:
        names.pop()
    if not {"voice", "rater"} < {*names} - {""}:
        raise FestoonError("the header must have voice, rater and at least one attribute", location)
    names = ["" if ANNOTATION_COLUMN.fullmatch(name) else name for name in names]
    name, count = Counter(filter(None, names)).most_common(1)[0]
    if count > 1:
        raise FestoonError(f"duplicate column {name}; rename one", location)
    return names


def _index_names(names: Sequence[str]) -> tuple[tuple[str, ...], np.ndarray]:
    """Return the sorted, case-insensitively distinct `names`, and each one's index in them."""
    spellings = {name.casefold(): name for name in reversed(names)}
    indices = {key: index for index, key in enumerate(sorted(spellings))}
    codes = np.array([indices[name.casefold()] for name in names])
    return tuple(spellings[key] for key in indices), codes


@dataclass
class _RatingColumn:
    """The non-blank `cells` of one column by row index, and the attribute that they imply."""

    name: str
    cells: dict[int, str] = field(default_factory=dict)
    locations: dict[int, SourceLocation] = field(default_factory=dict)

    @cached_property
    def text_counts(self) -> Counter[str]:
        return Counter(self.cells.values())

    def infer_attribute(self, strict: bool) -> Attribute:
        counts = self.text_counts
        if built_in := ATTRIBUTES.get(self.name):
            invalid_count = sum(counts[t] for t in counts if built_in.match_value(t) is None)
            if strict or invalid_count <= max(MAX_TYPO_COUNT, MAX_TYPO_FRACTION * len(self.cells)):
                return built_in
        numeric_count = sum(counts[text] for text in counts if NUMBER_PATTERN.fullmatch(text))
        is_scale = 2 * numeric_count >= len(self.cells)
        return self._infer_scale() if is_scale else self._infer_categories()

    def encode_cells(self, attribute: Attribute) -> list[int]:
        """Return each cell's index into `attribute.values`."""
        code_by_text = {}
        for text in self.text_counts:
            try:
                code_by_text[text] = attribute.values.index(attribute.parse_value(text))
            except UsageError as error:
                raise self._build_error(text, str(error)) from None
        return [code_by_text[text] for text in self.cells.values()]

    def _infer_scale(self) -> Attribute:
        counts: Counter[int] = Counter()
        for text, count in self.text_counts.items():
            if (number := parse_integer(text)) is None:
                raise self._build_error(text, f"{self.name} must be an integer, got {text[:40]!r}")
            counts[number] += count
        values = sorted(counts)
        if len(self.cells) >= MIN_OUTLIER_SAMPLE and len(values) > 1:
            for extreme, others in (values[-1], values[:-1]), (values[0], values[1:]):
                gap = max(extreme - others[-1], others[0] - extreme)
                if counts[extreme] == 1 and gap >= MIN_OUTLIER_GAP > others[-1] - others[0]:
                    values = others  # `encode_cells` then reports the outlier's location
                    break
        if values[-1] - values[0] >= MAX_SCALE_SIZE:
            raise self._build_error(
                next(text for text in self.text_counts if parse_integer(text) == values[-1]),
                f"{self.name} ranges from {values[0]} to {values[-1]}, but a scale has at most"
                f" {MAX_SCALE_SIZE} values; remove the column if it is not an attribute",
            )
        return Attribute(self.name, tuple(range(values[0], values[-1] + 1)))

    def _infer_categories(self) -> Attribute:
        categories: dict[str, str] = {}
        for text in self.text_counts:
            categories.setdefault(normalize_spelling(text), text.casefold())
            if len(categories) > MAX_CATEGORIES:
                cause = f"{self.name} has more than {MAX_CATEGORIES} categories"
                raise self._build_error(text, f"{cause}; remove it if it is not an attribute")
        return Attribute(self.name, tuple(sorted(categories.values())), is_ordered=False)

    def _build_error(self, text: str, message: str) -> FestoonError:
        row = next(row for row, cell in self.cells.items() if cell == text)
        return FestoonError(message, self.locations[row])
