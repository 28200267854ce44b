"""Sentences with labelled homographs: from Wikipedia, from public fiction, and synthetic."""

import csv
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

from festoon_core.text import read_text
from frontend.en.phones import EN_US_PHONES
from frontend.en.pronunciation.homographs import list_readings
from frontend.pronunciation.notation import parse_ipa
from frontend.pronunciation.syllables import Phones, format_phones

FICTION_PATH = Path(__file__).with_name("homographs_in_fiction.tsv")
SYNTHETIC_PATH = Path(__file__).with_name("homograph_sentences.txt")
LABEL_PATTERN = re.compile(r"\[(\w+):(\w+)\]")
SENTENCE_END = re.compile(r"(?<!\bMr)(?<!\bMrs)[.!?][\"'”’]*\s(?=\W*[A-Z])|\n\n|\n\d+,")
WINDOW_CHARACTERS = 300


class HomographExample(NamedTuple):
    source: str
    group: str
    """Examples of one group, such as a book, share a cross-validation fold."""
    text: str
    start: int
    spelling: str
    role: str


def compute_similarity(first: Phones, second: Phones) -> float:
    """Return the similarity in [0, 1] of two pronunciations, including their primary stress."""
    texts = (re.sub("[02]", "", "".join(phones)) for phones in (first, second))
    return SequenceMatcher(None, next(texts), next(texts)).ratio()


def _read_rows(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(read_text(path).split("\n"), delimiter="\t"))


def map_wikipedia_roles(directory: Path) -> dict[str, str]:
    """Map each word id of the data set to the role with the most similar pronunciation."""
    transcriptions: dict[str, dict[str, Phones]] = {}
    for row in _read_rows(directory / "wordids.tsv"):
        syllables = parse_ipa(re.sub(r"\d", "", row["pronunciation"]), EN_US_PHONES)
        phones = tuple(format_phones(syllables, EN_US_PHONES))
        transcriptions.setdefault(row["homograph"], {})[row["wordid"]] = phones
    roles: dict[str, str] = {}
    for spelling, references in transcriptions.items():
        matched = max(
            permutations(list_readings(spelling)),
            key=lambda order: sum(
                compute_similarity(reading.phones, phones)
                for reading, phones in zip(order, references.values(), strict=False)
            ),
        )
        roles.update(zip(references, (reading.role for reading in matched), strict=True))
    return roles


def read_wikipedia_examples(data_directory: Path) -> Iterator[HomographExample]:
    directory = data_directory / "text" / "wikipedia-homographs" / "data"
    roles = map_wikipedia_roles(directory)
    for path in sorted((directory / "train").glob("*.tsv")):
        for row in _read_rows(path):
            text = row["sentence"]
            start = len(text.encode()[: int(row["start"])].decode(errors="ignore"))
            yield HomographExample(
                "wikipedia", text, text, start, row["homograph"], roles[row["wordid"]]
            )


def read_fiction_examples(data_directory: Path) -> Iterator[HomographExample]:
    for line in read_text(FICTION_PATH).splitlines()[1:]:
        name, *labels = line.split("\t")
        book = read_text(data_directory / "text" / name)
        for offset, spelling, role in (label.split(":") for label in labels):
            before, rest = _split_sentence_at(book, int(offset))
            yield HomographExample("fiction", name, before + rest, len(before), spelling, role)


def _split_sentence_at(book: str, offset: int) -> tuple[str, str]:
    """Return the parts of the sentence before and after `offset`."""
    before = SENTENCE_END.split(book[max(0, offset - WINDOW_CHARACTERS) : offset + 1])[-1][:-1]
    end = SENTENCE_END.search(book, offset, offset + WINDOW_CHARACTERS)
    return _unescape_text(before), _unescape_text(
        book[offset : end.end() if end else offset + WINDOW_CHARACTERS]
    )


def _unescape_text(text: str) -> str:
    """Undo FairytaleQA's doubled quotation marks, and restore PDNC's missing apostrophes."""
    return re.sub(
        r"(?<=[a-zA-Z]) (?=(s|t|d|ll|ve|re|m)\b)", "'", text.replace('""', '"').replace("\n", " ")
    )


def read_synthetic_examples() -> Iterator[HomographExample]:
    for line in read_text(SYNTHETIC_PATH).splitlines():
        if not line.startswith("#"):
            for mark in LABEL_PATTERN.finditer(line):
                start = len(LABEL_PATTERN.sub(r"\1", line[: mark.start()]))
                yield HomographExample(
                    "synthetic",
                    line,
                    LABEL_PATTERN.sub(r"\1", line),
                    start,
                    mark[1].lower(),
                    mark[2],
                )
