"""Prominence-labelled text in the format of the Helsinki Prosody Corpus: one token per line."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from festoon_core.errors import FestoonError, SourceLocation
from festoon_core.tables import MAX_TITLE_LINES, parse_table
from festoon_core.text import read_text
from frontend.syntax.stage import parse
from frontend.text.document import read_utterance
from frontend.utterance import Utterance

MAX_FILE_BYTES = 64 << 20
UNLABELLED = -1
_SENTENCE_MARKER = "<file>"
_LEVELS = {"0": 0, "1": 1, "2": 2} | dict.fromkeys(["", "na", "n/a", "_", "-"], UNLABELLED)
_COLUMN_NAMES = (("word", "token"), ("prominence", "accent", "label"), ("boundary",))
_ROW_FORMAT = "a word, its prominence (0, 1, 2 or NA) and an optional boundary"

# A token may be a comma or a semicolon, bare or CSV-quoted. Before a tab, it may contain spaces.
_ROW = re.compile(r'("(?:[^"]|"")+"|[^\t]*[^\t ](?= *\t)|\S+?)(?:(?: *[\t,;] *| +)(.*))?')
_SEPARATOR = re.compile(r" *[\t,;] *| +")
_CSV_SEPARATOR = re.compile(r"^[A-Za-z]+([,;])", re.MULTILINE)
# A numeric second cell distinguishes a row with an invalid label from a header.
_NUMERIC_ROW = re.compile(r"\S+?[\t,; ]+-?[\d.]+(?:[\t,; ]|$)")


class LabelledToken(NamedTuple):
    text: str
    prominence: int
    boundary: int


class LabelledText(NamedTuple):
    """Parsed sentences, and label arrays (words,) over all their words; -1 for no label."""

    utterances: list[Utterance]
    prominence: np.ndarray
    boundary: np.ndarray

    def select_sentences(self, mask: np.ndarray) -> LabelledText:
        """Return the subset for a boolean `mask`, (sentences,)."""
        word_mask = mask.repeat([len(utterance.words) for utterance in self.utterances])
        utterances = list(compress(self.utterances, mask))
        return LabelledText(utterances, self.prominence[word_mask], self.boundary[word_mask])


def read_labelled(path: Path | str) -> LabelledText:
    """Read a prominence-labelled file.

    Args:
        path: A file of at most 64 MB, with a token and its labels on each line.

    Returns:
        The normalized and parsed sentences, with their labels.

    Raises:
        FestoonError: A line is malformed, or no word is labelled.
    """
    return build_labelled_text(parse_labelled_tokens(read_text(path, MAX_FILE_BYTES), path), path)


def parse_labelled_tokens(text: str, source: Path | str) -> list[list[LabelledToken]]:
    """Return the sentences of `text`, which empty lines or `<file>` lines separate."""
    sentences: list[list[LabelledToken]] = [[]]
    is_header = True
    empty_row_characters = "".join({" ", *_CSV_SEPARATOR.findall(text)})
    for line_number, line in enumerate(map(str.strip, _reorder_columns(text, source)), 1):
        is_empty = not line.strip(empty_row_characters)
        if is_empty or line.lstrip('"').lower().startswith(_SENTENCE_MARKER):
            sentences.append([])
        elif (token := _parse_row(line)) is not None:
            sentences[-1].append(token)
            is_header = False
        elif (not is_header or _NUMERIC_ROW.match(line)) and not line.startswith("#"):
            location = SourceLocation(source, line_number)
            raise FestoonError(f"expected {_ROW_FORMAT}, got {line[:60]!r}", location)
    words = (t.text for tokens in sentences for t in tokens if t.prominence != UNLABELLED)
    if not any(character.isalpha() for word in words for character in word):
        raise FestoonError(f"no labelled words; expected {_ROW_FORMAT}", source)
    return [tokens for tokens in sentences if tokens]


def _reorder_columns(text: str, source: Path | str) -> list[str]:
    """Return the lines of `text`, with the columns that a header names in the default order."""
    lines = text.split("\n")
    header = parse_table(
        "\n".join(lines[:MAX_TITLE_LINES]).replace('"', ""), _COLUMN_NAMES[0], source
    )
    cells = [cell.strip().lower() for cell in header[0].cells] if header else []
    indices = [
        next((index for index, cell in enumerate(cells) if cell in names), None)
        for names in _COLUMN_NAMES
    ]
    if None in indices[:2] or indices[: len(cells)] == [0, 1, 2][: len(cells)]:
        return lines
    lines = [""] * len(lines)
    for number, row in (parse_table(text, _COLUMN_NAMES[0], source) or [])[1:]:
        selected = ("".join(row[index : index + 1]) for index in indices if index is not None)
        lines[number - 1] = "\t".join(" ".join(cell.split()) for cell in selected)
    return lines


def _parse_row(line: str) -> LabelledToken | None:
    if (match := _ROW.fullmatch(line)) is None:
        return None
    word, labels = match.groups()
    if labels is None:  # only punctuation may omit its label
        return None if any(map(str.isalnum, word)) else LabelledToken(word, UNLABELLED, UNLABELLED)
    if len(word) > 2 and word[0] == word[-1] == '"':
        word = word[1:-1].replace('""', '"')
    cells = [*_SEPARATOR.split(labels, maxsplit=2), ""][:2]
    level, boundary = (_LEVELS.get(cell.strip('" ').lower().removesuffix(".0")) for cell in cells)
    return None if level is None or boundary is None else LabelledToken(word, level, boundary)


def build_labelled_text(
    sentences: list[list[LabelledToken]], source: Path | str = "text"
) -> LabelledText:
    """Normalize and parse `sentences`, skipping those that contain only punctuation."""
    utterances = []
    labels: list[tuple[int, int]] = []
    for number, tokens in enumerate(sentences, 1):
        text = " ".join(token.text for token in tokens)
        if not any(map(str.isalnum, text)):
            continue
        try:
            utterances.append(read_utterance(text))
        except FestoonError as error:
            raise FestoonError(f"sentence {number}: {error}", source) from error
        labels += _align_labels(tokens, utterances[-1])
    parse(utterances)
    return LabelledText(utterances, *np.array(labels, int).reshape(-1, 2).T)


def _align_labels(tokens: list[LabelledToken], utterance: Utterance) -> Iterator[tuple[int, int]]:
    """Assign each token's prominence to its first word, and its boundary to its last word."""
    ends = list(accumulate(len(token.text) + 1 for token in tokens))
    indices = [bisect_right(ends, word.start) for word in utterance.words]
    for before, index, after in zip([None, *indices], indices, [*indices[1:], None], strict=False):
        yield (
            tokens[index].prominence if index != before else UNLABELLED,
            tokens[index].boundary if index != after else UNLABELLED,
        )
