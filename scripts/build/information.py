"""Build the unigram, bigram and WordNet concept statistics for the accent features.

python -m scripts.build.information DATA
"""

import argparse
import html
import math
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from frontend.prominence import information
from frontend.prominence.information import BOUNDARY_TOKEN, WordStatistics, find_rows, hash_words
from scripts.build.treebank import read_treebank_text

TITLES = {"mr": "mister", "mrs": "missus", "dr": "doctor", "st": "saint"}
TITLE_PATTERN = re.compile(rf"\b({'|'.join(TITLES)})\b\.?")
WORD_PATTERN = re.compile(r"[^\W\d_]+(?:'[a-z]+)*")
SUFFIX_RULES = {
    "noun": [("", ""), ("s", ""), ("es", ""), ("ies", "y"), ("men", "man"), ("'s", "")],
    "verb": [
        *[("", ""), ("s", ""), ("es", ""), ("ies", "y")],
        *[("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", "")],
    ],
}
UNKNOWN_WORD_COUNT = 0.5


def read_texts(data: Path) -> Iterator[str]:
    """Yield fiction and the treebank's web text, none of which has prominence labels."""
    directory = data / "text"
    for pattern in ["pdnc/data/*/novel_text.txt", "fairytaleqa/section-stories/*/*.csv"]:
        yield from (path.read_text("utf-8") for path in sorted(directory.glob(pattern)))
    for path in sorted(directory.glob("standard-ebooks/*/src/epub/text/chapter-*.xhtml")):
        yield html.unescape(re.sub(r"<[^>]*>", "", path.read_text("utf-8").partition("<body")[2]))
    yield ". ".join(re.findall(r"^# text = (.*)", read_treebank_text(data, "train"), re.MULTILINE))


def tokenize_corpus(data: Path) -> Iterator[tuple[str, ...]]:
    """Yield lowercase sentences. Long ones are deduplicated, because the collections overlap."""
    seen = set()
    for text in read_texts(data):
        text = TITLE_PATTERN.sub(lambda match: TITLES[match[1]], text.lower().replace("’", "'"))
        for sentence in re.split(r"[.!?]", text):
            words = tuple(WORD_PATTERN.findall(sentence))
            if words and (len(words) < 6 or words not in seen):
                seen.add(words)
                yield words


def count_bigrams(word_rows: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, ...]:
    """Return the `spare`, `pairs` and `pair_counts` of `WordStatistics` for a corpus of rows."""
    pairs, pair_counts = np.unique(word_rows[:-1] << 16 | word_rows[1:], return_counts=True)
    mask = (pair_counts > 1) & (pairs >> 16 > 0) & (pairs & 0xFFFF > 0)
    pairs, pair_counts = pairs[mask], pair_counts[mask].clip(max=0xFFFF)
    discounted_counts = [
        np.bincount(rows, pair_counts - information.DISCOUNT, len(counts))
        for rows in (pairs >> 16, pairs & 0xFFFF)
    ]
    return (
        (1 - np.array(discounted_counts) / counts).astype(np.float32),
        np.r_[0, pairs].astype(np.uint32),
        np.r_[0, pair_counts].astype(np.uint16),
    )


def read_wordnet_rows(path: Path) -> list[list[str]]:
    """Return the fields of each line of a WordNet database file, without its licence header."""
    return [line.split() for line in path.read_text().splitlines() if not line.startswith(" ")]


def read_first_senses(wordnet: Path, pos: str, word_counts: Counter[str]) -> dict[str, str]:
    """Map WordNet's lemmas, and their forms in `word_counts`, to their most frequent synset."""
    index_rows = read_wordnet_rows(wordnet / f"index.{pos}")
    lemmas = {row[0]: row[-int(row[2])] for row in index_rows if row[0].isalpha()}
    irregular = {form: base for form, base, *_ in read_wordnet_rows(wordnet / f"{pos}.exc")}
    senses = dict(lemmas)
    for word in word_counts:
        bases = [
            word.removesuffix(old) + new for old, new in SUFFIX_RULES[pos] if word.endswith(old)
        ]
        for base in [irregular.get(word), *bases]:
            if base in lemmas:
                senses[word] = lemmas[base]
                break
    return senses


def compute_concept_bits(wordnet: Path, pos: str, word_counts: Counter[str]) -> dict[str, float]:
    """Return each word's Resnik information: an occurrence counts for all its hypernyms."""
    hypernyms = {
        row[0]: [offset for pointer, offset in pairwise(row) if pointer in ("@", "@i")]
        for row in read_wordnet_rows(wordnet / f"data.{pos}")
    }

    @cache
    def collect_ancestors(synset: str) -> frozenset[str]:
        visited, stack = {synset}, [synset]
        while stack:  # not recursive, because WordNet 3.0 has a cycle
            stack += set(hypernyms[stack.pop()]) - visited
            visited.update(stack)
        return frozenset(visited)

    senses = read_first_senses(wordnet, pos, word_counts)
    synset_counts: Counter[str] = Counter()
    for word, synset in senses.items():
        synset_counts.update(dict.fromkeys(collect_ancestors(synset), word_counts[word] + 1))
    total = sum(word_counts[word] + 1 for word in senses)
    return {word: math.log2(total / synset_counts[synset]) for word, synset in senses.items()}


def build_concept_table(wordnet: Path, word_counts: Counter[str]) -> tuple[np.ndarray, np.ndarray]:
    """Return the `concept_words` and `concepts` of `WordStatistics`."""
    # Otherwise "in", "was" and "he" would count as inches, Washington and helium.
    content_counts = word_counts - Counter(dict(word_counts.most_common(60)))
    bits_by_pos = [compute_concept_bits(wordnet, pos, content_counts) for pos in SUFFIX_RULES]
    keys = np.union1d(hash_words([""]), hash_words(word for bits in bits_by_pos for word in bits))
    table = np.zeros((len(bits_by_pos), len(keys)), np.uint8)
    for row, bits in zip(table, bits_by_pos, strict=True):
        steps = np.array(list(bits.values())) * information.CONCEPT_STEPS_PER_BIT
        row[find_rows(keys, hash_words(bits))] = steps.round().clip(1, 255)
    return keys, table


def build_statistics(data: Path, wordnet: Path) -> WordStatistics:
    corpus = [BOUNDARY_TOKEN]
    corpus += (word for sentence in tokenize_corpus(data) for word in (*sentence, BOUNDARY_TOKEN))
    word_counts = Counter(corpus)
    vocabulary = [word for word, count in word_counts.most_common(0xFFFF) if count > 1]
    keys = np.unique(hash_words(["", *vocabulary]))
    word_rows = find_rows(keys, hash_words(corpus))
    counts = np.bincount(word_rows).astype(np.float32)
    counts[0] = UNKNOWN_WORD_COUNT
    del word_counts[BOUNDARY_TOKEN]
    print(f"{word_counts.total():,} words, {len(keys):,} in the vocabulary")
    concept_table = build_concept_table(wordnet, word_counts)
    return WordStatistics(keys, counts, *count_bigrams(word_rows, counts), *concept_table)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the directory of public data")
    parser.add_argument("--wordnet", type=Path, default=Path("/usr/share/wordnet"))
    args = parser.parse_args()
    np.savez(information.STATISTICS_PATH, **build_statistics(args.data, args.wordnet)._asdict())


if __name__ == "__main__":
    main()
