"""Model-labelled speakers of quotations in children's books, split by book.

`dialogue_labels/references.tsv` has a row for each passage of FairytaleQA or Standard Ebooks: its
book, its split, its characters with their names, and a hash and a speaker for each quotation.
The picture books were written for this set, and have their speakers inline. The speaker "-" is
the narrator, and "?" is unknown or a crowd.
"""

import csv
import re
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path
from zlib import crc32

from festoon.story.books.book import Book
from festoon.story.books.plain import parse_plain_text
from festoon.story.books.reader import read_book
from festoon.story.dialogue.quotations import find_quotations
from scripts.evaluate.dialogue_corpora import (
    NARRATOR_LABEL,
    UNKNOWN_LABEL,
    AnnotatedBook,
    AnnotatedQuotation,
)

LABEL_DIRECTORY = Path(__file__).parent / "dialogue_labels"
SPLITS = ("training", "development", "test")
SPECIAL_SPEAKERS = {"-": NARRATOR_LABEL, "?": UNKNOWN_LABEL}


def hash_quotation(text: str) -> str:
    return f"{crc32(re.sub('[^a-z]', '', text.lower()).encode()) & 0xFFFFFF:06x}"


def read_source_book(data: Path, name: str) -> Book:
    """Read a Standard Ebooks source directory, or else a story of FairytaleQA."""
    root = data / "text" / "standard-ebooks" / name / "src"
    if root.is_dir():
        with tempfile.TemporaryDirectory() as directory:
            with zipfile.ZipFile(path := Path(directory) / "book.epub", "w") as archive:
                for member in sorted(root.rglob("*")):
                    archive.write(member, member.relative_to(root))
            return read_book(path)
    path = next((data / "text" / "fairytaleqa").glob(f"section-stories/*/{name}-story.csv"))
    with path.open(encoding="utf-8", newline="") as file:
        return parse_plain_text("\n\n".join(row["text"] for row in csv.DictReader(file)))


def read_childrens_books(data: Path, *splits: str) -> Iterator[AnnotatedBook]:
    """Yield the labelled books of `splits`. `genre` is "tale", "novel" or "picture book"."""
    passages = defaultdict(list)
    for row in (LABEL_DIRECTORY / "references.tsv").read_text(encoding="utf-8").splitlines():
        name, split, characters, labels = row.split("\t")
        if split in splits:
            passages[name].append((characters, [label.split(":") for label in labels.split()]))
    for name, rows in passages.items():
        book = read_source_book(data, name)
        reference = AnnotatedBook(name, book, [], {}, {}, {}, "novel" if rows[1:] else "tale")
        quotations = find_quotations(book)
        hashes = [hash_quotation(book.text[q.start : q.end]) for q in quotations]
        for characters, labels in rows:
            speakers = _add_characters(reference, characters)
            matcher = SequenceMatcher(None, [key for key, _ in labels], hashes, autojunk=False)
            for label_index, index, size in matcher.get_matching_blocks():
                for (_, label), q in zip(
                    labels[label_index:][:size], quotations[index:][:size], strict=True
                ):
                    reference.quotations.append(AnnotatedQuotation([q[:2]], speakers[label]))
        yield reference
    for split in splits:
        if (path := LABEL_DIRECTORY / f"picture-books-{split}.txt").exists():
            yield from map(_parse_picture_book, path.read_text(encoding="utf-8").split("## ")[1:])


def _add_characters(reference: AnnotatedBook, characters: str) -> dict[str, str]:
    """Add the aliases in `characters`, such as "a=ann,little_girl". Return the names by letter."""
    speakers = dict(SPECIAL_SPEAKERS)
    for letter, _, cell in (entry.partition("=") for entry in characters.split()):
        names = cell.replace("_", " ").split(",")
        speakers[letter] = names[0]
        reference.aliases |= dict.fromkeys(names, names[0])
    return speakers


def _parse_picture_book(section: str) -> AnnotatedBook:
    header, _, body = section.partition("\n")
    name, _, characters = header.partition(" | ")
    book = parse_plain_text(re.sub(r"\{.}", "", body))
    reference = AnnotatedBook(name, book, [], {}, {}, {}, "picture book")
    speakers = _add_characters(reference, characters)
    for count, match in enumerate(re.finditer(r'\{(.)}("[^"]*")', body), 1):
        span = match.start(2) - 3 * count, match.end(2) - 3 * count
        reference.quotations.append(AnnotatedQuotation([span], speakers[match[1]]))
    return reference
