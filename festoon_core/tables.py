"""Delimited tables, as spreadsheets save them."""

import csv
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from festoon_core.errors import FestoonError, SourceLocation

SEPARATORS = "\t,;|"
MAX_TITLE_LINES = 10


class Row(NamedTuple):
    line: int
    cells: list[str]


def parse_rows(text: str, separator: str, source: Path | str) -> list[Row]:
    """Return the non-empty rows. A cell can span lines only if `separator` is "," or ";"."""
    if separator in "\t|":  # these files seldom escape their quotation marks
        lines = enumerate(text.split("\n"), 1)
        rows = [
            Row(n, [_unquote_cell(cell) for cell in line.split(separator)]) for n, line in lines
        ]
    else:
        rows = list(_parse_csv(text.split("\n"), separator, source))
    return [row for row in rows if any(cell.strip() for cell in row.cells)]


def _parse_csv(lines: list[str], separator: str, source: Path | str) -> Iterator[Row]:
    """Tolerate stray quotation marks within a line, but not in a row that spans lines."""
    lines = [f"{line}\n" for line in lines]
    reader, start = csv.reader(lines, delimiter=separator), 0
    try:
        for cells in reader:
            if any("\n" in cell for cell in cells):
                next(csv.reader(lines[start : reader.line_num], delimiter=separator, strict=True))
            yield Row(start + 1, cells)
            start = reader.line_num
    except csv.Error as error:
        cause = "a quotation mark is not closed" if '"' in lines[start] else "invalid row"
        raise FestoonError(f"{cause} ({error})", SourceLocation(source, start + 1)) from None


def _unquote_cell(cell: str) -> str:
    inner = cell[1:-1]
    is_quoted = cell[:1] == cell[1:][-1:] == '"' and '"' not in inner.replace('""', "")
    return inner.replace('""', '"') if is_quoted else cell


def parse_table(text: str, column_names: Collection[str], source: Path | str) -> list[Row] | None:
    """Return the header and the rows after it, or None if there is no header.

    The header is the first row that has two or more cells, one of them in `column_names`.
    """
    for number, line in enumerate(text.split("\n", MAX_TITLE_LINES)[:MAX_TITLE_LINES], 1):
        for separator in SEPARATORS:
            cells = [cell.strip(' "').lower() for cell in line.split(separator)]
            if len(cells) > 1 and any(cell in column_names for cell in cells):
                return [row for row in parse_rows(text, separator, source) if row.line >= number]
    return None


def escape_cell(text: str) -> str:
    """Return `text` on one line, escaped so that a spreadsheet does not evaluate it."""
    text = " ".join(text.split())
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text
