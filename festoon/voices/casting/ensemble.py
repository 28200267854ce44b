"""The input of `cast`, collected from command-line arguments or a spreadsheet."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

from festoon.voices.attributes import AttributeQuery, match_attribute, parse_integer
from festoon.voices.casting.costs import NARRATOR, cast
from festoon.voices.ranking.descriptions import parse_terms
from festoon.voices.ranking.ranker import Ranker
from festoon.voices.spreadsheets import BLANKS, SUMMARY_LABEL, parse_spreadsheet
from festoon.voices.voice_files import has_voice_suffix
from festoon_core.errors import FestoonError, SourceLocation, UsageError
from festoon_core.formatting import format_choices
from festoon_core.text import read_text

COLUMNS = ("name", "description", "words", "talks to", "voice")
MAX_FILE_BYTES = 4 << 20
MIN_TYPO_SIMILARITY = 0.87  # "descripton" is a misspelling; "page" is not one of "age"


@dataclass
class EnsembleBuilder:
    """Validates and accumulates the arguments of `cast`. It always includes a narrator."""

    ranker: Ranker
    characters: dict[str, AttributeQuery] = field(default_factory=dict)
    word_counts: dict[str, int] = field(default_factory=dict)
    conversations: Counter[tuple[str, str]] = field(default_factory=Counter)
    pinned: dict[str, str] = field(default_factory=dict)
    unknown_words: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """A message for each ignored column or row of a table."""
    _canonical_names: dict[str, str] = field(default_factory=lambda: {NARRATOR: NARRATOR})

    def add_character(self, name: str, *terms: str) -> str:
        """Add a character described by the query `terms`, and return its canonical name."""
        name = self._canonical_names.setdefault(name.strip().casefold(), name.strip())
        if not name or name in self.characters:
            raise UsageError(f"duplicate character {name}" if name else "empty character name")
        self.characters[name], unknown_words = parse_terms(terms, self.ranker.attributes)
        self.unknown_words += unknown_words
        return name

    def add_conversation(self, first: str, second: str) -> None:
        self.conversations[self._resolve_name(first), self._resolve_name(second)] += 1

    def pin_voice(self, name: str, voice: str) -> None:
        """Fix the voice of the character `name` to a voice of the ranker or a file."""
        if not (has_voice_suffix(voice) and Path(voice).is_file()):
            voice = self.ranker.voices[self.ranker.get_voice_index(voice.strip())]
        self.pinned[self._resolve_name(name)] = voice

    def cast_voices(self) -> dict[str, str]:
        self.characters = {NARRATOR: {}, **self.characters}
        return cast(self.characters, self.word_counts, self.conversations, self.pinned, self.ranker)

    def read_table(self, path: Path) -> None:
        """Add the characters of a spreadsheet whose columns are COLUMNS or attributes."""
        rows = self._read_rows(path)
        # Two passes, because a row may refer to a later one.
        for process_row in (self._add_row_character, self._add_row_conversations):
            for line, cells in rows.items():
                try:
                    process_row(cells)
                except UsageError as error:
                    raise FestoonError(str(error), SourceLocation(path, line)) from None

    def _add_row_character(self, cells: dict[str, str]) -> None:
        pairs = (f"{column}={cell}" for column, cell in cells.items() if column not in COLUMNS)
        name = self.add_character(cells.get("name", ""), cells.get("description", ""), *pairs)
        count = _parse_word_count(cells)
        if count is None or count < 0:
            raise UsageError(f"words must be a non-negative integer, got {cells['words']!r}")
        self.word_counts[name] = count
        if "voice" in cells:
            self.pin_voice(name, cells["voice"])

    def _add_row_conversations(self, cells: dict[str, str]) -> None:
        for partner in filter(str.strip, re.split("[,;]", cells.get("talks to", ""))):
            self.add_conversation(cells["name"], partner)

    def _resolve_name(self, name: str) -> str:
        if (key := name.strip().casefold()) not in self._canonical_names:
            expected = format_choices(self._canonical_names.values())
            raise UsageError(f"unknown character {name.strip()!r}; expected {expected}")
        return self._canonical_names[key]

    def _read_rows(self, path: Path) -> dict[int, dict[str, str]]:
        """Return each character's non-blank cells by column, keyed by line number."""
        if not (table := parse_spreadsheet(read_text(path, MAX_FILE_BYTES), "name", path)):
            message = f"expected a header with name and at least one of {', '.join(COLUMNS[1:])}"
            raise FestoonError(message, path)
        header, *body = table
        columns = self._parse_header(header.cells, SourceLocation(path, header.line))
        rows: dict[int, dict[str, str]] = {}
        for line, cells in body:
            location = SourceLocation(path, line)
            if any(cells[len(columns) :]):
                message = f"{len(cells)} cells for {len(columns)} columns; quote cells with commas"
                raise FestoonError(message, location)
            pairs = ((column, cell) for column, cell in zip(columns, cells, strict=False) if column)
            row = {c: cell for c, cell in pairs if c == "name" or cell.lower() not in BLANKS}
            if _is_summary_row(row, rows.values()):
                self.notes.append(f"{location}: ignored a row of totals")
            elif cells != header.cells:  # concatenated files
                rows[line] = row
        return rows

    def _parse_header(self, cells: list[str], location: SourceLocation) -> list[str]:
        """Return the column names, with "" for a column that is ignored."""
        columns, known = [], [*COLUMNS, *self.ranker.attributes]
        for column in (re.sub(r"[\s_-]+", " ", cell.lower()) for cell in cells):
            if column in COLUMNS or match_attribute(column, self.ranker.attributes):
                if column in columns:
                    raise FestoonError(f"duplicate column {column!r}", location)
            elif matches := get_close_matches(column[:60], known, 1, MIN_TYPO_SIMILARITY):
                message = f"unknown column {column!r}; did you mean {matches[0]}?"
                raise FestoonError(message, location)
            elif column:
                hint = f"only {format_choices([*COLUMNS, 'an attribute'])} is read"
                self.notes.append(f"{location}: ignored the column {column[:60]!r}; {hint}")
                column = ""
            columns.append(column)
        return columns


def _parse_word_count(row: dict[str, str]) -> int | None:
    return parse_integer(re.sub(r"(?<=\d)[,.\s](?=\d{3}\b)", "", row.get("words", "0")))


def _is_summary_row(row: dict[str, str], earlier_rows: Iterable[dict[str, str]]) -> bool:
    """A character may be named Total, so the row must also describe nobody, or hold the sum."""
    if row.get("name") and not SUMMARY_LABEL.fullmatch(row["name"]):
        return False
    total = sum(_parse_word_count(other) or 0 for other in earlier_rows)
    return row.keys() <= {"name", "words"} or 0 < total == _parse_word_count(row)
