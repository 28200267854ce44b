"""Select passages for contrast labelling, and record their labels.

python -m scripts.build.contrast.annotate choose DATA batch.json --sample cued --count 300
python -m scripts.build.contrast.annotate record DATA batch.json answers.txt

Each line of answers.txt is a passage's number and its pairs: `12 day/night New_York/Paris`. A `+`
after a side skips one occurrence of it. A passage without a line has no contrast.
"""

import argparse
import json
import random
import re
import zlib
from pathlib import Path

import numpy as np

from frontend.prominence.contrast.labelled import parse_passages
from frontend.prominence.contrast.model import CONTRAST_MODEL_PATH, ContrastModel
from frontend.prominence.contrast.word_table import WordTable
from frontend.syntax.batching import Span
from scripts.build.contrast.books import TEST_BOOKS, BookSpan, find_passages, read_books
from scripts.build.contrast.references import PassageReference, append_references, read_references

CUE_PATTERN = re.compile(
    r"(\bnot|n['’]t)\b[^.;!?]{1,40}\bbut\b|(,|\band|\bbut) not\b|\brather\b.*\bthan\b"
    r"|\binstead of\b|\bwhereas\b|\bunlike\b",
    re.IGNORECASE,
)
"""Constructions that often, though not always, express a contrast."""
MAX_POOL_SIZE = 60_000
BATCH_SIZE = 1000


def rank_by_uncertainty(pool: list[BookSpan], books: dict[str, str]) -> list[BookSpan]:
    """Sort `pool` by each passage's smallest absolute margin under the bundled model."""
    model, distances = ContrastModel.load(CONTRAST_MODEL_PATH), np.full(len(pool), np.inf)
    for start in range(0, len(pool), BATCH_SIZE):
        lines = (span.extract_text(books) for span in pool[start : start + BATCH_SIZE])
        words = WordTable([passage.utterance for passage in parse_passages("\n".join(lines))])
        pairs, margins = model.score_pairs(words)
        np.minimum.at(distances, start + words.utterance[pairs.right], np.abs(margins))
    return [pool[index] for index in np.argsort(distances, kind="stable")]


def rank_passages(books: dict[str, str], sample: str, is_test: bool) -> list[BookSpan]:
    """Return the unlabelled passages in the order in which the strategy `sample` selects them."""
    labelled_spans = {reference.span for reference in read_references()}
    pool = [
        span
        for book, text in books.items()
        if (book in TEST_BOOKS) == is_test
        for span in find_passages(book, text)
        if span not in labelled_spans and any(map(str.isalpha, span.extract_text(books)))
    ]
    random.Random(len(labelled_spans)).shuffle(pool)
    if sample == "uniform":
        return pool
    if sample == "cued":
        return [span for span in pool if CUE_PATTERN.search(span.extract_text(books))]
    return rank_by_uncertainty(pool[:MAX_POOL_SIZE], books)


def find_side(text: str, side: str, start: int) -> Span:
    pattern = re.escape(side.rstrip("+").replace("_", " "))
    matches = list(re.compile(rf"(?<!\w){pattern}(?!\w)").finditer(text, start))
    if len(matches) <= side.count("+"):
        raise SystemExit(f"side {side!r} not found in: {text}")
    return matches[side.count("+")].span()


def record_labels(books: dict[str, str], batch_path: Path, labels_path: Path) -> None:
    sample, spans = json.loads(batch_path.read_text())
    rows = map(str.split, labels_path.read_text("utf-8").splitlines())
    labels = {int(number): pairs for number, *pairs in rows}
    references = []
    for number, span in enumerate(map(BookSpan._make, spans)):
        text, pairs = span.extract_text(books), []
        for left, right in (pair.split("/") for pair in labels.get(number, [])):
            left_span = find_side(text, left, 0)
            pairs.append((left_span, find_side(text, right, left_span[1])))
        references.append(PassageReference(span, zlib.crc32(text.encode()), sample, pairs))
    append_references(references)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["choose", "record"])
    parser.add_argument("data", type=Path)
    parser.add_argument("batch", type=Path)
    parser.add_argument("answers", type=Path, nargs="?")
    parser.add_argument("--sample", default="active", help="uniform, cued, or a round's name")
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--test", action="store_true", help="sample from the test books")
    args = parser.parse_args()
    books = read_books(args.data)
    if args.action == "record":
        record_labels(books, args.batch, args.answers)
        return
    spans = rank_passages(books, args.sample, args.test)[: args.count]
    args.batch.write_text(json.dumps([args.sample, spans]))
    for number, span in enumerate(spans):
        print(number, span.extract_text(books))


if __name__ == "__main__":
    main()
