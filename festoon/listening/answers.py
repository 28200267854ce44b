"""Parsing of the CSV files that listeners save from the preference, prominence and cast tests."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from festoon.voices.attributes import SCALE, parse_integer
from festoon.voices.blinding import reveal_name
from festoon.voices.spreadsheets import SUMMARY_LABEL, parse_spreadsheet, sort_downloads
from festoon_core.errors import FestoonError, SourceLocation
from festoon_core.formatting import format_choices
from festoon_core.text import read_text

FORMAT_VERSION = 2
VERSION_2_COLUMNS = ("id", "voice")
"""The columns that a file of version 1 may lack. "id" identifies the page."""
BLINDED_COLUMNS = ("a", "b", "cast", "voice")
"""The columns that a page fills with the result of `blind_name`."""
MAX_FILE_BYTES = 32 << 20
NEITHER = "neither"
CHOSEN, CONTROL = "chosen", "random"
FIT, DISTINCT, TOGETHER = CAST_QUESTIONS = "fit", "distinct", "together"
FORMULA_ESCAPE_PATTERN = re.compile(r"^'(?=[-=+@])")
"""The apostrophe that test.js prepends to a cell that a spreadsheet would evaluate."""

type Answer = dict[str, str]


class AnswerSchema(NamedTuple):
    """The columns of one test's CSV file."""

    name: str
    key_columns: tuple[str, ...]
    """The columns that identify a question."""
    metadata_columns: tuple[str, ...]
    answer_column: str

    @property
    def label(self) -> str:
        return f"{self.name} v{FORMAT_VERSION}"

    @property
    def columns(self) -> list[str]:
        columns = *self.key_columns, *self.metadata_columns, self.answer_column
        return ["test", "id", "rater", *columns]


PREFERENCE = AnswerSchema("preference", ("item", "a", "b"), ("voice",), "choice")
SIMILARITY = PREFERENCE._replace(name="similarity")
PROMINENCE = AnswerSchema("prominence", ("voice", "item", "target"), ("word", "accents"), "choice")
CAST = AnswerSchema(
    "cast", ("story", "scene", "cast", "question", "character"), ("voice", "group"), "rating"
)
SCHEMAS = {
    f"{schema.name} v{version}": schema
    for version in (1, FORMAT_VERSION)
    for schema in (PREFERENCE, SIMILARITY, PROMINENCE, CAST)
}
OPTIONAL_COLUMNS = ("id", "character", "voice", "group")
INTEGER_COLUMNS = ("target", "accents", "scene")
ALLOWED_VALUES = {
    "cast": (CHOSEN, CONTROL),
    "choice": ("a", "b", NEITHER),
    "question": CAST_QUESTIONS,
    "rating": tuple(map(str, SCALE)),
}


def read_answers(paths: Iterable[Path | str]) -> tuple[dict[AnswerSchema, list[Answer]], int]:
    """Return the distinct answers in `paths` by test, and the number of conflicting duplicates.

    Of a listener's duplicate answers to a question, the last is kept.
    """
    rows = [row for path in sort_downloads(paths) for row in _read_answer_file(path)]
    _infer_cast_ids((header, a) for header, schema, a in rows if schema == CAST and not a["id"])
    answers: dict[AnswerSchema, dict[tuple[str, ...], Answer]] = {}
    conflict_count = 0
    for _, schema, answer in rows:
        key = tuple(answer[column] for column in ("id", "rater", *schema.key_columns))
        conflict_count += answers.setdefault(schema, {}).get(key, answer) != answer
        answers[schema][key] = answer
    return {schema: [*by_key.values()] for schema, by_key in answers.items()}, conflict_count


def _infer_cast_ids(rows: Iterable[tuple[SourceLocation, Answer]]) -> None:
    """Set the "id" that version 1 lacks: sessions with conflicting voices are different tests."""
    sessions = defaultdict(list)
    for header, answer in rows:
        sessions[header, answer["rater"], answer["story"]].append(answer)
    casts: list[dict[tuple[str, ...], str]] = []
    for session in sorted(sessions.values(), key=len, reverse=True):  # partial sessions last
        voices = {(a["story"], a["cast"], a["character"]): a["voice"] for a in session}
        is_compatible = [all(c.get(key, v) == v for key, v in voices.items()) for c in casts]
        if (index := [*is_compatible, True].index(True)) == len(casts):
            casts.append({})
        casts[index].update(voices.items())
        for answer in session:
            answer["id"] = str(index + 1)


def _read_answer_file(path: Path | str) -> Iterator[tuple[SourceLocation, AnswerSchema, Answer]]:
    """Yield each answer with the location of its header, which is the start of a session."""
    if not (table := parse_spreadsheet(read_text(path, MAX_FILE_BYTES), "test", path)):
        raise FestoonError(
            "no column 'test', so this is not an answer file of a listening test;"
            " ratings of voices go to `festoon voices evaluate` or `festoon voices import`",
            path,
        )
    if len(table) == 1:
        raise FestoonError("contains no answers", path)
    header, columns = SourceLocation(path), list[str]()
    for line_number, cells in table:
        cells = [reveal_name(FORMULA_ESCAPE_PATTERN.sub("", cell)) for cell in cells]
        location, lowered = SourceLocation(path, line_number), [cell.lower() for cell in cells]
        if not columns or {"test", "rater"} <= {*lowered}:  # concatenated files
            header, columns = location, lowered
        elif SCHEMAS.keys() & lowered or not SUMMARY_LABEL.fullmatch(cells[0]):
            try:
                yield header, *_parse_row(columns, cells)
            except ValueError as error:
                raise FestoonError(str(error), location) from None


def _parse_row(columns: list[str], cells: list[str]) -> tuple[AnswerSchema, Answer]:
    if len(cells) < len(columns) or any(cells[len(columns) :]):
        raise ValueError(f"{len(cells)} cells, but the header has {len(columns)}")
    row = dict.fromkeys(VERSION_2_COLUMNS, "") | dict(zip(columns, cells, strict=False))
    label = row.get("test", "")
    if not (schema := SCHEMAS.get(label.lower())):
        raise ValueError(f"unknown test {label[:40]!r}; expected {format_choices(SCHEMAS)}")
    if missing := [column for column in schema.columns if column not in row]:
        raise ValueError(f"the {schema.name} test requires the column {missing[0]!r}")
    answer = {column: _parse_cell(schema, column, row[column]) for column in schema.columns[1:]}
    if "a" in answer and answer["a"] == answer["b"]:
        raise ValueError(f"a and b must name different systems, got {answer['a'][:40]!r} twice")
    return schema, answer


def _parse_cell(schema: AnswerSchema, column: str, cell: str) -> str:
    number = parse_integer(cell)
    if column in INTEGER_COLUMNS or (schema, column) == (PROMINENCE, "choice"):
        if number is None or number < 1:
            raise ValueError(f"{column} must be a positive integer, got {cell[:40]!r}")
        return str(number)
    if allowed := ALLOWED_VALUES.get(column):
        if (value := cell.lower() if number is None else str(number)) not in allowed:
            raise ValueError(f"{column} must be {format_choices(allowed)}, got {cell[:40]!r}")
        return value
    if not cell and column not in OPTIONAL_COLUMNS:
        raise ValueError(f"{column} is empty")
    return cell.casefold() if column == "rater" else cell
