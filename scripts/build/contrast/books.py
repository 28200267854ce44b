"""The public source texts of the contrast data, and their segmentation into passages."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from frontend.prominence.contrast.pairs import MAX_TWO_SENTENCE_WORDS
from scripts.build.treebank import read_treebank_text

TEST_BOOKS = {
    "ThePictureOfDorianGray", "TheAwakening", "TheInvisibleMan", "Persuasion",
    "norwegian-fairybook", "irish-fairybook", "japanese-fairybook", "ewt-dev", "wikipedia-p-z",
}  # fmt: skip
ITALICS_BOOKS = {"AlicesAdventuresInWonderland", "Emma", "PrideAndPrejudice"}
"""Excluded from training, because the italics evaluation reads them in standard-ebooks."""
MIN_WORDS, MAX_WORDS = 4, 30

_SENTENCE = re.compile(r"""\S.*?(?:(?<!Mr)(?<!Mrs)(?<!Dr)(?<!St)(?<!\b[A-Z])[.!?]+["'”’_)]*"""
                       r"""(?=\s+["'“‘_(]*[A-Z])|(?=\n\n)|\Z)""", re.DOTALL)  # fmt: skip
_NOT_PROSE = re.compile(r"[{}<>\[\]@=|/\\~^#]|[A-Z]{4}|\w (s|t|ll|ve|n't)\b")
"""Also matches the contractions whose apostrophes are missing in some novels."""


class BookSpan(NamedTuple):
    """Character offsets into a text from `read_books`."""

    book: str
    start: int
    end: int

    def extract_text(self, books: dict[str, str]) -> str:
        """Return the passage on one line, without italics markup."""
        return " ".join(re.sub("[_*]", "", books[self.book][self.start : self.end]).split())


def read_books(data: Path) -> dict[str, str]:
    """Return the text of each novel, tale collection, EWT split and half of the Wikipedia set."""
    root = data / "text"
    books = {
        directory.name: (directory / "novel_text.txt").read_text("utf-8")
        for directory in (root / "pdnc/data").iterdir()
        if directory.name not in ITALICS_BOOKS
    }
    for directory in (root / "fairytaleqa/section-stories").glob("*-fairybook"):
        books[directory.name] = _read_column(directory.glob("*.csv"), "text", ",")
    for initials in ("a-o", "p-z"):
        paths = root.glob(f"wikipedia-homographs/data/train/[{initials}]*.tsv")
        books[f"wikipedia-{initials}"] = _read_column(paths, "sentence", "\t")
    for split in ("train", "dev"):
        sentences = re.findall(r"^# text = (.*)", read_treebank_text(data, split), re.MULTILINE)
        books[f"ewt-{split}"] = "\n\n".join(sentences)
    return dict(sorted(books.items()))


def _read_column(paths: Iterable[Path], column: str, delimiter: str) -> str:
    cells = []
    for path in sorted(paths):
        with path.open(encoding="utf-8", newline="") as file:
            cells += [row[column] for row in csv.DictReader(file, delimiter=delimiter)]
    return "\n\n".join(cells)


def find_passages(book: str, text: str) -> Iterator[BookSpan]:
    """Yield non-overlapping passages: one sentence, or two short consecutive sentences."""
    sentences = [(*match.span(), len(match[0].split())) for match in _SENTENCE.finditer(text)]
    is_running_text, previous_end = not book.startswith("wikipedia"), 0
    for (start, end, word_count), (_, next_end, next_word_count) in pairwise(sentences):
        if start < previous_end:
            continue
        if is_running_text and word_count + next_word_count < MAX_TWO_SENTENCE_WORDS - 4:
            end, word_count = next_end, word_count + next_word_count
        previous_end = end
        if MIN_WORDS <= word_count <= MAX_WORDS and not _NOT_PROSE.search(text, start, end):
            yield BookSpan(book, start, end)
