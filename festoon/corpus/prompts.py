"""Parsing prompt lists: Festvox lines, delimited tables with or without a header, plain lines."""

import re
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple

from festoon.corpus.columns import (
    AMBIGUOUS_HEADINGS,
    ID_HEADINGS,
    TEXT_HEADINGS,
    Column,
    assign_roles,
    has_full_names,
    is_header,
    normalize_headings,
)
from festoon_core.errors import FestoonError, SourceLocation
from festoon_core.tables import Row, parse_rows, parse_table
from frontend.text.document import is_markup_document
from labels.description import generate_line_ids

LIBRISPEECH_SUFFIX = ".trans.txt"
MAX_COLUMNS = 20
SAMPLE_LINES = 200
"""About this many evenly spaced lines decide the separator and the role of each column."""

_FESTVOX_LINE = re.compile(r'\(\s*([^\s"“]+)\s*["“](.*)["”]\s*\)')
_FESTVOX_PREFIX = re.compile(r'^[ \t]*\([ \t]*[^\s"()]+[ \t]+"', re.MULTILINE)
_ID_PREFIX = re.compile(r"[^\s\d]*+\d\S*+\s")
# As in arctic_a0001, LJ001-0001 and 84-121123-0000, but not A320, 1990-1995 or 555-123-4567.
_KALDI_LINE = re.compile(
    r"((?:[a-z][\w.-]{0,200}?|[A-Z][\w.-]{0,200}?[0-9_]|[0-9]++(?:_\w{0,200}?|-[0-9]++-0))[0-9]{3})"
    r"\s+(\S.*)"
)
_UNSUPPORTED_CONTENT = {
    r'\s*(File type = "ooTextFile|#!MLF!#|.{0,40}\w\^\w+-\w+\+\w+=)': (
        "these are labels, not prompts; `festoon labels enrich` adds Festoon's fields to them"
    ),
    r'\s*(\[\s*)?\{\s*"': "a JSON manifest in a directory must have the suffix .jsonl or .json",
}
# "Well, yes" is a sentence, not an id and its text.
_ID_CELL = r"""^(?![A-Z][a-z']*+[,;] ) *+(?:"(?:[^\s"]|"")++"|[^\s,;"]++) *+"""
# As in a001 and wavs/1.wav. Such a cell marks a row in any column, and in a file of any name.
_SERIAL_CELL = r""""?(?:[\d./\\-]*+[^\W\d][^\s\d,;"]*+\d[\w./\\-]*+|[\w./\\-]++(?<=\.wav))"?"""
# A line break beside an id and a separator. In prose, a space or three digits follow a comma.
_ROW_BOUNDARY = (
    r'(?m)\n[^\s,;]++[,;](?!\s|\d{3}\b|$)|[,;](?!\d{3}\b)[^\s,;"”’\']++\n'
    rf"|\n{_SERIAL_CELL}[,;](?! )"
)
_THOUSANDS = re.compile(r"\d{3}(?:[ ?!]|\.(?!\d))")


class PromptLine(NamedTuple):
    line: int
    id: str
    text: str
    error: str = ""
    """Why the line cannot be parsed, if it cannot."""
    speaker: str = ""
    cells: tuple[str, ...] = ()
    """The row, if the list is a table, padded to at least the length of `headings`."""
    headings: Sequence[str] = ()


def parse_prompts(text: str, path: Path, stems: Container[str]) -> list[PromptLine]:
    """Parse `text`, in the syntax that the suffix of `path` and the majority of its lines show.

    `stems` are the names of the corpus's files, which help to identify a table's id column.
    """
    for pattern, message in _UNSUPPORTED_CONTENT.items():
        if re.match(pattern, text):
            raise FestoonError(message, path)
    if is_markup_document(text):
        return [PromptLine(1, path.stem, text)]
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if path.name.endswith(LIBRISPEECH_SUFFIX):
        return [_parse_kaldi_line(number, line.strip()) for number, line in lines]
    if path.suffix.lower() == ".data" or 2 * len(_FESTVOX_PREFIX.findall(text)) >= len(lines):
        return _parse_festvox_lines(lines)
    is_table = path.suffix.lower() in (".csv", ".tsv")
    separator = _find_separator([line for _, line in _sample_items(lines)], is_table)
    text = _join_quoted_lines(text, separator) if separator in ("|", "\t") else text
    table = parse_table(text, TEXT_HEADINGS, path) if is_table or separator else None
    if table and _has_text_heading(table[0], lines[0][0]):
        return list(_extract_prompts(table[1:], table[0].cells, path, stems))
    if separator:
        rows = parse_rows(text, separator, path)
        if separator in ",;":
            _, second_column, third_column = _sample_columns(rows, 3)
            text_index = 2 if has_full_names(second_column) and all(third_column) else 1
            rows = [_merge_split_cells(row, separator, text_index) for row in rows]
        rows = list(dropwhile(_is_title, rows))
        # The header may have a caption of one word above it.
        for index, (_, cells) in enumerate(rows[: 1 if rows and any(rows[0].cells[1:]) else 2]):
            if is_header(cells, _sample_columns(rows[index + 1 :], len(cells)), stems):
                return list(_extract_prompts(rows[index + 1 :], cells, path, stems))
        return list(_extract_prompts(rows, [], path, stems))
    if is_table:  # of one column
        lines = [(number, "\t".join(cells)) for number, cells in parse_rows(text, "\t", path)]
        heading = lines[0][1].strip().lower().removesuffix("s") if lines else ""
        if heading in (*TEXT_HEADINGS, *AMBIGUOUS_HEADINGS):
            del lines[0]
    sample = [_KALDI_LINE.fullmatch(line.strip()) for _, line in _sample_items(lines)]
    if 2 * len({match[1] for match in sample if match}) > max(len(sample), 2):
        return [_parse_kaldi_line(number, line.strip()) for number, line in lines]
    pairs = zip(lines, generate_line_ids(path.stem, len(lines)), strict=True)
    return [PromptLine(number, line_id, line.strip()) for (number, line), line_id in pairs]


def _sample_items[Item](items: list[Item]) -> list[Item]:
    return items[:: len(items) // SAMPLE_LINES | 1]  # an odd step, in case two speakers alternate


def _find_separator(lines: list[str], is_table: bool) -> str | None:
    """Outside a table, a comma or semicolon is punctuation unless it adjoins a serial id."""
    patterns = [("|", r"^[^|]+\|"), *((s, _ID_CELL + s) for s in ("\t;," if is_table else "\t"))]
    patterns += [
        (s, rf"^{_SERIAL_CELL}{s}(?! )|{s}{_SERIAL_CELL}(?:{s}(?! )|$)")
        for s in "\t;,"
        if 2 * sum(s in line for line in lines) >= len(lines)
    ]
    for separator, pattern in patterns:
        if 2 * sum(map(bool, map(re.compile(pattern).search, lines))) >= len(lines):
            return separator
    return None


def _join_quoted_lines(text: str, separator: str) -> str:
    """Put each row with a quoted line break on its first line. Such a cell has no separator."""
    if not re.search(rf'[{separator}]"(?:[^"{separator}\n]|"")*+\n', text):
        return text
    cell = rf'(?>"(?:[^"{separator}]|"")*+"(?![^{separator}\n])|[^{separator}\n]*+)'
    return re.sub(
        rf"(?m)^{cell}(?:[{separator}]{cell})*+",
        lambda row: row[0].replace("\n", " ") + "\n" * row[0].count("\n"),
        text,
    )


def _parse_kaldi_line(number: int, line: str) -> PromptLine:
    """Parse Kaldi's and LibriSpeech's "id text"."""
    if match := _KALDI_LINE.fullmatch(line):
        return PromptLine(number, match[1], match[2])
    return PromptLine(number, "", line, "expected an id, a space and the text")


def _parse_festvox_lines(lines: list[tuple[int, str]]) -> list[PromptLine]:
    prompts = []
    for number, line in lines:
        if match := _FESTVOX_LINE.fullmatch(line := line.strip()):
            # Scheme escapes quotes and backslashes. Any other backslash is literal.
            prompts.append(PromptLine(number, match[1], re.sub(r'\\(["\\])', r"\1", match[2])))
        elif not line.startswith((";", "#")):
            prompt_id = line.lstrip("( \t").partition(" ")[0] if line[0] == "(" else ""
            if prompts or prompt_id or not _is_title(Row(number, [line])):
                prompts.append(PromptLine(number, prompt_id, line, 'expected ( id "text" )'))
    return prompts


def _merge_split_cells(row: Row, separator: str, text_index: int) -> Row:
    """Undo the split at a comma or semicolon that is punctuation, or that groups digits."""
    cells = [[cell] for cell in row.cells[: text_index + 1]]
    for cell in row.cells[text_index + 1 :]:
        if cell.startswith(" ") or (cells[-1][-1][-1:].isdigit() and _THOUSANDS.match(cell)):
            cells[-1].append(cell)
        else:
            cells.append([cell])
    return Row(row.line, [separator.join(parts) for parts in cells])


def _has_text_heading(row: Row, first_line: int) -> bool:
    """The heading alone is not enough: a list of single words may have "text" as a prompt."""
    headings = set(normalize_headings(row.cells))
    is_first = row.line == first_line and not _ID_PREFIX.match(f"{row.cells[0]} ")
    return bool(headings & {*TEXT_HEADINGS}) and (bool(headings & {*ID_HEADINGS}) or is_first)


def _is_title(row: Row) -> bool:
    """Tell a title from a malformed first prompt, whose id would contain a digit."""
    first, *others = (cell.strip() for cell in row.cells)
    if not others:
        return not _ID_PREFIX.match(first)
    return not any(others) and (" " in first or first == "sep=")


def _sample_columns(rows: list[Row], width: int) -> list[Column]:
    sample = [row.cells for row in _sample_items(rows)]
    return [["".join(cells[i : i + 1]).strip() for cells in sample] for i in range(width)]


def _extract_prompts(
    rows: list[Row], header: list[str], path: Path, stems: Container[str]
) -> Iterator[PromptLine]:
    widths = Counter(len(row.cells) for row in rows)
    width = len(header) or min(max(widths, key=lambda w: (widths[w], w), default=0), MAX_COLUMNS)
    columns = _sample_columns(rows, max(width, 2) if header else max(width, 3))
    if not any(columns[-1]) and len(columns) > max(len(header), 2):
        columns.pop()
    headings = normalize_headings(header)
    id_index, text_indices, speaker_index = assign_roles(columns, headings, stems)
    width = max(width, 2, *(index + 1 for index in text_indices))
    line_ids = generate_line_ids(path.stem, len(rows) if id_index is None else 0)
    for index, (line, cells) in enumerate(rows):
        # A later row that ends in a quotation mark closes an unclosed one, and so is valid CSV.
        if "\n" in (row := "".join(cells)) and re.search(_ROW_BOUNDARY, row):
            message = "a quotation mark is not closed before the next row"
            raise FestoonError(message, SourceLocation(path, line))
        padded = [cell.strip() for cell in cells] + [""] * len(columns)
        prompt_id = line_ids[index] if id_index is None else padded[id_index]
        if not prompt_id or (id_index is not None and len(cells) < 2):
            yield PromptLine(line, "", padded[0], "expected an id, a separator and the text")
            continue
        text = next((padded[column] for column in text_indices if padded[column]), "")
        error = "too many columns; put a text that holds the separator in double quotes"
        speaker = "" if speaker_index is None else " ".join(padded[speaker_index].split())
        error = error if any(padded[width:]) else ""
        yield PromptLine(line, prompt_id, text, error, speaker, tuple(padded[:width]), headings)
