"""The model-labelled passages, stored as references into the public texts."""

import csv
import re
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from frontend.syntax.batching import Span
from scripts.build.contrast.books import TEST_BOOKS, BookSpan

DATA_DIRECTORY = Path(__file__).parent / "data"
REFERENCES_PATH = DATA_DIRECTORY / "references.tsv"


class PassageReference(NamedTuple):
    span: BookSpan
    checksum: int
    sample: str
    """The sampling strategy: uniform, cued, or the name of an active learning round."""
    pairs: list[tuple[Span, Span]]
    """Character offsets into the passage's extracted text."""

    @property
    def is_test(self) -> bool:
        return self.span.book in TEST_BOOKS

    def format_line(self, books: dict[str, str]) -> str:
        """Return the passage in the input format of `festoon contrast fit`."""
        text = self.span.extract_text(books)
        if (checksum := zlib.crc32(text.encode())) != self.checksum:
            raise SystemExit(f"{self.span}: CRC-32 is {checksum:08x}, expected {self.checksum:08x}")
        sides = [(side, number) for number, pair in enumerate(self.pairs, 1) for side in pair]
        for (start, end), number in sorted(sides, reverse=True):
            text = f"{text[:start]}{{{text[start:end]}}}{number}{text[end:]}"
        return text


def read_references() -> list[PassageReference]:
    with REFERENCES_PATH.open(encoding="utf-8", newline="") as file:
        rows = list(csv.reader(file, delimiter="\t"))[1:]
    return [
        PassageReference(
            BookSpan(book, int(start), int(end)), int(crc, 16), sample, _parse_pairs(pairs)
        )
        for book, start, end, crc, sample, pairs in rows
    ]


def _parse_pairs(cell: str) -> list[tuple[Span, Span]]:
    matches = re.findall(r"(\d+)-(\d+)/(\d+)-(\d+)", cell)
    return [((int(a), int(b)), (int(c), int(d))) for a, b, c, d in matches]


def append_references(references: Iterable[PassageReference]) -> None:
    with REFERENCES_PATH.open("a", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        for span, checksum, sample, pairs in references:
            cell = " ".join(f"{a}-{b}/{c}-{d}" for (a, b), (c, d) in pairs) or "none"
            writer.writerow([*span, f"{checksum:08x}", sample, cell])
