"""The model-labelled main characters of children's books, and their lines in the text.

characters.tsv refers to the public data by book, and holds none of its text. `age` is child (up to
12), young (a teenager, or a tale's unmarried hero), adult, old, or grown (no child, and otherwise
unstated). `sex` is empty where the text has none. A character without `traits` is plain; one that
is "ambiguous", such as a trickster, may have a plain voice or a caricature.
"""

import csv
import io
import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from festoon.story.books.book import Book
from festoon.story.books.plain import parse_plain_text
from festoon.story.books.reader import parse_book, read_book

DATA_DIRECTORY = Path(__file__).parent / "data"
GRIMM_PATH = "text/gutenberg/Grimms-Fairy-Tales_2591/2591-0.txt"
DETERMINER = r"(?:(?:the|an?|his|her|their)\s+)?(?:(?:little|poor)\s+)??"
SPEECH_VERB = r"(?-i:[a-z]+ed|said|says|asks|calls|thought|began|went\s+on)"
TAG_LENGTH = 80


class LabelledCharacter(NamedTuple):
    names: tuple[str, ...]
    sex: str
    age: str
    traits: frozenset[str]


class LabelledBook(NamedTuple):
    name: str
    """SOURCE:TITLE"""
    book: Book
    characters: list[LabelledCharacter]


def read_labelled_books(data: Path, split: str, prefix: str = "") -> Iterator[LabelledBook]:
    """Yield the books of `split`, "train" or "test", whose names start with `prefix`."""
    characters = defaultdict(list)
    with (DATA_DIRECTORY / "characters.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t", restval=""):
            if row["split"] == split and row["book"].startswith(prefix):
                names, traits = tuple(row["names"].split("; ")), frozenset(row["traits"].split())
                character = LabelledCharacter(names, row["sex"], row["age"], traits)
                characters[row["book"]].append(character)
    for name in characters:
        yield LabelledBook(name, _read_book(data, *name.split(":", 1)), characters[name])


def _read_book(data: Path, source: str, title: str) -> Book:
    if source == "modern":
        return parse_plain_text(_read_modern_stories()[title].replace("\n", "\n\n"))
    if source == "grimm":
        text = (data / GRIMM_PATH).read_text("utf-8").rpartition(f"\n{title}\n")[2]
        return parse_plain_text(re.split(r"\n{4}[A-Z]{2}|\n\*{5}", text)[0])
    if source == "fairytaleqa":
        path = next(data.glob(f"text/fairytaleqa/section-stories/*/{title}-story.csv"))
        with path.open(encoding="utf-8", newline="") as file:
            return parse_plain_text("\n\n".join(row["text"] for row in csv.DictReader(file)))
    if source == "pdnc":
        return read_book(data / "text/pdnc/data" / title / "novel_text.txt")
    directory, epub = data / "text/standard-ebooks" / title / "src", io.BytesIO()
    with zipfile.ZipFile(epub, "w") as archive:
        for path in sorted(directory.rglob("*")):
            archive.write(path, path.relative_to(directory))
    epub.seek(0)
    return parse_book(epub, Path(f"{title}.epub"))


@cache
def _read_modern_stories() -> dict[str, str]:
    stories = (DATA_DIRECTORY / "modern-stories.txt").read_text("utf-8").split("\n= ")[1:]
    return {title: text for title, _, text in (story.partition("\n") for story in stories)}


def count_tagged_speakers[Speaker: Hashable](
    labelled: LabelledBook, quotations: Iterable[tuple[int, int, Speaker]]
) -> list[Counter[Speaker]]:
    """Count, for each character, the speakers given to the quotations that a tag gives to it.

    `quotations` are (start, end, speaker). Tags are found by pattern, without Festoon's analysis.
    """
    indices = {name.lower(): n for n, c in enumerate(labelled.characters) for name in c.names}
    names = "|".join(map(re.escape, sorted(indices, key=len, reverse=True))).replace(r"\ ", r"\s+")
    subject = rf"{DETERMINER}({names})(?![\w'-]|\.?\s(?-i:[A-Z]))"
    following = re.compile(rf"\s(?:{SPEECH_VERB}\s+{subject}|{subject}\s+{SPEECH_VERB}\b)", re.I)
    preceding = re.compile(
        rf"(?:[.,;\n]|\b(?:then|but|and|so))\s+{subject}\s+{SPEECH_VERB}[,:]\s+$", re.I
    )
    text = labelled.book.text.replace("’", "'")
    counts: list[Counter[Speaker]] = [Counter() for _ in labelled.characters]
    for start, end, speaker in quotations:
        match = preceding.search(text, max(0, start - TAG_LENGTH), start)
        if match := match or (text[end - 2] != "." and following.match(text, end)):
            counts[indices[" ".join(match[match.lastindex or 0].lower().split())]][speaker] += 1
    return counts
