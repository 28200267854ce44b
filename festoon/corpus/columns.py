"""Identifying the header of a prompt table, and its id, text and speaker columns."""

import re
from collections import Counter
from collections.abc import Callable, Container, Sequence
from typing import NamedTuple

from festoon.corpus.file_index import RECORDING_SUFFIXES, strip_recording_suffix

# Each in order of preference.
ID_HEADINGS = (
    "id", "utt_id", "name", "file", "filename", "file_name", "audio_file", "path", "wav", "audio",
    "audio_path", "file_path", "clip", "recording", "utterance_id", "key",
)  # fmt: skip
TEXT_HEADINGS = (
    "normalized_text", "normalized text", "normalized_transcription", "normalized transcription",
    "text", "transcription", "transcript", "sentence", "prompt",
)  # fmt: skip
SPEAKER_HEADINGS = (
    "speaker", "speaker_name", "speaker_id", "spk", "spk_id", "client_id", "reader", "narrator",
    "talker", "actor", "voice", "who", "person", "name",
)  # fmt: skip
AMBIGUOUS_HEADINGS = ("line", "utterance", "script", "caption", "phrase", "content", "label")
"""Headings of a text column, or of a column of numbers."""
_KNOWN_HEADINGS = {*ID_HEADINGS, *TEXT_HEADINGS, *SPEAKER_HEADINGS, *AMBIGUOUS_HEADINGS}

# How much a cell resembles a prompt.
NUMBER_WEIGHT, NAME_WEIGHT, WORD_WEIGHT, PHRASE_WEIGHT, SENTENCE_WEIGHT = 0.3, 0.5, 1, 2, 3
MIN_RELATIVE_WEIGHT = 0.75  # the leftmost column with this fraction of the greatest is the text
MAX_NAME_WORDS, MAX_PHRASE_WORDS = 6, 3

_NAME_PARTICLES = {"van", "von", "de", "der", "den", "da", "di", "del", "la", "le", "al", "bin"}
_SENTENCE_END = re.compile(
    r"""(?<!\b(?:Jr|Sr|Co))(?<!\b(?:Inc|Ltd|Esq|Jnr|Snr|PhD))(?<!\b[A-Z])[.?!…]["'”’*)]{0,3}$"""
)
_NOT_SPEAKER = re.compile(
    r"""(?ix) \d*[.,:]\d.* | (?:chapter|book|part|scene|session|take)[\W_]*\d+ | en(?:[_-]\w\w)?
    | english | neutral | happy | sad | angry | calm | surprised? | amused | sleepy | disgusted
    | train | dev | valid | val | test | ok | good | bad | yes | no | true | false | (?:fe)?male
    | checked | verified | done | todo | redo"""
)

type Column = list[str]


class ColumnRoles(NamedTuple):
    id_index: int | None
    text_indices: list[int]
    """In order of preference: a row's first non-empty one is its text."""
    speaker_index: int | None


def normalize_headings(cells: Sequence[str]) -> list[str]:
    return [re.sub(r"[\s-]+", "_", cell.strip().lower()) for cell in cells]


def is_header(cells: Sequence[str], columns: Sequence[Column], stems: Container[str]) -> bool:
    """Return whether `cells` head `columns`. `stems` names the corpus's files."""
    cells = [cell.strip() for cell in cells]
    if any(_weigh_cell(cell) == SENTENCE_WEIGHT or names_file(cell, stems) for cell in cells):
        return False
    numbers = [re.sub(r"(?i)^(?:col(?:umn)?|field)[ _]?", "", cell) for cell in cells if cell]
    if numbers in ([str(n + first) for n in range(len(cells))] for first in (0, 1)):
        return True  # the default headings of pandas and Excel
    headings = [heading for heading in normalize_headings(cells) if heading]
    known_count = len(_KNOWN_HEADINGS.intersection(headings))
    above_ids = [
        cell
        for cell, column in zip(cells, columns, strict=False)
        if is_majority(lambda value: _is_serial(value) or names_file(value, stems), column)
    ]
    if any(map(_is_serial, above_ids)) or len(set(headings)) < 2:
        return False
    # In "intro|Welcome", the difference in case marks an id and its text.
    has_one_case = len({cell[0].isupper() for cell in cells if cell}) == 1
    return known_count > 1 or (bool(above_ids) and (known_count > 0 or has_one_case))


def assign_roles(columns: list[Column], headings: list[str], stems: Container[str]) -> ColumnRoles:
    """Identify each column by its heading, if there is a known one, and else by its content."""
    id_indices, text_indices, speaker_indices = (
        [headings.index(name) for name in names if name in headings]
        for names in (ID_HEADINGS, TEXT_HEADINGS, SPEAKER_HEADINGS)
    )
    others = [i for i in range(len(columns)) if i not in (*text_indices, *speaker_indices)]
    candidates = [index for index in id_indices + others if _is_id_column(columns[index])]
    by_file = (i for i in candidates if is_majority(lambda c: names_file(c, stems), columns[i]))
    if (id_index := next(by_file, None)) is None:
        by_heading = [index for index in candidates if "".join(headings[index : index + 1])]
        id_index = (
            next(iter(by_heading + id_indices), None)
            if headings
            else _find_id_index(columns, candidates)
        )
    speaker_index = next((index for index in speaker_indices if index != id_index), None)
    if text_indices:
        return ColumnRoles(id_index, text_indices[:1], speaker_index)
    remaining = [index for index in range(len(columns)) if index not in (id_index, speaker_index)]
    if not remaining:  # either the texts are missing, or they are single words without ids
        has_ids = id_index in id_indices
        return (
            ColumnRoles(id_index, [], None)
            if has_ids
            else ColumnRoles(None, [id_index or 0], speaker_index)
        )
    weights = {index: _weigh_column(columns[index]) for index in remaining}
    if len(columns[0]) == 1 and len(remaining) > 1 and remaining[0] - 1 == id_index:
        # One row has no recurring values, but a name before the text is the usual order.
        left, right = (columns[index] for index in remaining[:2])
        is_name = left[0].isalpha() and _is_speaker_column(left, right)
        if is_name and weights[remaining[1]] >= NAME_WEIGHT and not right[0].islower():
            weights[remaining[0]] = 0
    text = next(i for i in remaining if weights[i] >= MIN_RELATIVE_WEIGHT * max(weights.values()))
    others = [index for index in remaining if index != text and headings[index : index + 1] != [""]]
    names = [index for index in others if _is_speaker_column(columns[index], columns[text])]
    if speaker_index is None:
        speaker_index = next(iter(names), None)
    for first in (text, text - 1):  # LJSpeech has the text, and then the text as it was read
        is_free = {first, first + 1} <= {*remaining} - {*names}
        if is_free and _has_same_words(columns[first], columns[first + 1]):
            return ColumnRoles(id_index, [first + 1, first], speaker_index)
    return ColumnRoles(id_index, [text], speaker_index)


def has_full_names(column: Column) -> bool:
    """Return whether `column` has several cells, each of them a name of two or more words."""
    return len(column) > 1 and all(_weigh_cell(cell) == NAME_WEIGHT for cell in column)


def _find_id_index(columns: list[Column], candidates: list[int]) -> int:
    """Return 0, unless a table without a header starts with its text or its speaker."""
    serial_indices = [index for index in candidates if is_majority(_is_serial, columns[index])]
    if 0 in candidates:
        is_second = serial_indices[:1] == [1] and len(columns) > 2 and not columns[1][0].isdigit()
        return int(is_second)
    has_text_first = is_majority(lambda cell: _weigh_cell(cell) >= PHRASE_WEIGHT, columns[0])
    return next(iter(serial_indices or (candidates if has_text_first else [])), 0)


def _weigh_column(column: Column) -> float:
    """A short value counts once however often it recurs, but many speakers may read a sentence."""
    weights = ((_weigh_cell(cell), count) for cell, count in Counter(column).items())
    return sum(weight * count if weight == SENTENCE_WEIGHT else weight for weight, count in weights)


def _weigh_cell(cell: str) -> float:
    words = cell.split()
    if not words or cell.lower().endswith(RECORDING_SUFFIXES):
        return 0
    if _SENTENCE_END.search(cell):
        return SENTENCE_WEIGHT
    if len(words) == 1:
        return WORD_WEIGHT if any(map(str.isalpha, cell)) else NUMBER_WEIGHT
    is_title_case = all(not word[0].islower() or word in _NAME_PARTICLES for word in words)
    if is_title_case and len(words) <= MAX_NAME_WORDS and not cell.isupper():
        return NAME_WEIGHT
    return PHRASE_WEIGHT if len(words) <= MAX_PHRASE_WORDS else SENTENCE_WEIGHT


def is_majority[Item](predicate: Callable[[Item], object], column: Sequence[Item]) -> bool:
    return 2 * sum(map(bool, map(predicate, column))) > len(column)


def _is_serial(cell: str) -> bool:
    has_number = " " not in cell and any(map(str.isdigit, cell))
    return has_number or cell.lower().endswith(RECORDING_SUFFIXES)


def names_file(cell: str, stems: Container[str]) -> bool:
    base = strip_recording_suffix(cell)
    return (base.name if base else cell) in stems


def _is_id_column(column: Column) -> bool:
    ids = {c for c in column if _is_serial(c) or (c and " " not in c and c[-1] not in ".?!")}
    return 2 * len(ids) > len(column)


def _is_speaker_column(column: Column, texts: Column) -> bool:
    """Return whether `column` has a few recurring names, which are no other form of `texts`."""
    if not is_majority(bool, column) or is_majority(_NOT_SPEAKER.fullmatch, column):
        return False
    names = set(column) - {""}
    weight, is_recurring = max(map(_weigh_cell, names)), len(names) <= max(3, len(column) / 2)
    if is_recurring and 0 < weight < PHRASE_WEIGHT:
        return [*map(_list_words, column)] != [*map(_list_words, texts)]
    is_name = weight == NAME_WEIGHT or (is_recurring and weight == PHRASE_WEIGHT)
    return is_name and not _has_same_words(texts, column)


def _list_words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def _has_same_words(texts: Column, other_texts: Column) -> bool:
    """Return whether at least half of the non-empty `other_texts` share a word with `texts`."""
    pairs = zip(map(_list_words, texts), map(_list_words, other_texts), strict=True)
    overlap_count = sum(not set(words).isdisjoint(other) for words, other in pairs)
    return 2 * overlap_count >= sum(map(bool, other_texts))
