"""Build the contrast detector's semantic lexicon from WordNet and BERT's word vectors.

python -m scripts.build.contrast.lexicon
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from frontend.prominence.contrast.lexicon import (
    SEMANTIC_LEXICON_PATH,
    VECTOR_NORM,
    Antonymy,
    CoarsePos,
    SemanticLexicon,
)
from frontend.prominence.information import hash_words
from scripts.build.information import read_wordnet_rows
from scripts.build.word_vectors import load_bert_pieces

WORDNET_POS = {
    "noun": CoarsePos.NOUN, "verb": CoarsePos.VERB, "adj": CoarsePos.ADJECTIVE,
    "adv": CoarsePos.ADVERB,
}  # fmt: skip
POS_BY_SENSE_TYPE = {"1": "noun", "2": "verb", "3": "adj", "4": "adv", "5": "adj"}
SUFFIXES = {"noun": ["s"], "verb": ["s", "ed", "ing"], "adj": ["er", "est"], "adv": []}
VECTOR_SIZE = 64
SENSES_PER_POS, HYPERNYM_COUNT = 3, 2
MIN_POS_FRACTION = 0.25
"""A word can be paired as any part of speech that exceeds this fraction of its occurrences."""

type Sense = tuple[str, str]
"""A part of speech and an offset into its data file."""


class Synset(NamedTuple):
    words: list[str]
    category: int
    parent: Sense | None
    """The hypernym, or the head of an adjective's cluster."""
    antonyms: list[tuple[str, int, int]]
    """The other synset's offset, and the word's index in each synset."""


def read_synsets(wordnet: Path) -> Iterator[tuple[Sense, Synset]]:
    for pos in WORDNET_POS:
        for offset, category, ss_type, count, *rest in read_wordnet_rows(wordnet / f"data.{pos}"):
            end = 2 * int(count, 16)
            words = [word.partition("(")[0].lower() for word in rest[:end:2]]
            pointers = [rest[i : i + 4] for i in range(end + 1, end + 4 * int(rest[end]), 4)]
            parent_symbols = ("@", "@i", "&") if ss_type == "s" else ("@", "@i")
            parents = ((pos, target) for symbol, target, *_ in pointers if symbol in parent_symbols)
            antonyms = [
                (target, int(word_numbers[:2], 16) - 1, int(word_numbers[2:], 16) - 1)
                for symbol, target, _, word_numbers in pointers
                if symbol == "!"
            ]
            yield (pos, offset), Synset(words, int(category), next(parents, None), antonyms)


def read_pos_counts(wordnet: Path) -> dict[str, Counter[str]]:
    """Return each word's tagged frequency by part of speech."""
    pos_counts: dict[str, Counter[str]] = defaultdict(Counter)
    for sense_key, _, count in read_wordnet_rows(wordnet / "cntlist.rev"):
        word, _, code = sense_key.partition("%")
        pos_counts[word][POS_BY_SENSE_TYPE[code[0]]] += int(count)
    return pos_counts


def read_senses(wordnet: Path, pos_counts: dict[str, Counter[str]]) -> dict[str, list[Sense]]:
    """Return each word's first senses, ordered by the frequency of their part of speech."""
    senses: dict[str, list[Sense]] = defaultdict(list)
    for pos in WORDNET_POS:
        for row in read_wordnet_rows(wordnet / f"index.{pos}"):
            senses[row[0]] += [(pos, offset) for offset in row[-int(row[2]) :][:SENSES_PER_POS]]
    for word, word_senses in senses.items():
        word_senses.sort(key=lambda sense: -pos_counts[word][sense[0]])
    return dict(senses)


def inflect_word(word: str, suffix: str) -> str:
    if word.endswith("y") and word[-2:-1] not in "aeiou" and suffix != "ing":
        return word[:-1] + ("ies" if suffix == "s" else "i" + suffix)
    if suffix == "s":
        return word + ("es" if word.endswith(("s", "x", "z", "ch", "sh")) else "s")
    return word.removesuffix("e") + suffix


def find_stems(
    wordnet: Path, senses: dict[str, list[Sense]], pos_counts: dict[str, Counter[str]]
) -> dict[str, str]:
    """Map each inflected form to its most frequent stem."""
    forms = [
        (pos_counts[word][pos], inflect_word(word, suffix), word)
        for word, word_senses in senses.items()
        for pos in {pos for pos, _ in word_senses}
        for suffix in SUFFIXES[pos]
        if len(word) > 2 or pos == "verb"
    ]
    for pos in WORDNET_POS:
        irregular = read_wordnet_rows(wordnet / f"{pos}.exc")
        forms += [(pos_counts[stem][pos] + 1, form, stem) for form, stem, *_ in irregular]
    return {form: stem for n, form, stem in sorted(forms) if 2 * n >= pos_counts[form].total()}


def find_antonyms(
    synsets: dict[Sense, Synset], senses: dict[str, list[Sense]]
) -> dict[tuple[str, str], Antonymy]:
    """Return direct antonyms, and the words whose first senses or cluster heads are antonymous."""
    members = defaultdict(list)
    for word, word_senses in senses.items():
        for sense in word_senses[:2]:
            members[sense].append(word)
        if word_senses[0][0] == "adj" and (head := synsets[word_senses[0]].parent):
            members[head].append(word)
    indirect: dict[tuple[str, str], Antonymy] = {}
    direct = {}
    for (pos, offset), synset in synsets.items():
        for target, index, target_index in synset.antonyms:
            pairs = product(members[pos, offset], members[pos, target])
            indirect |= dict.fromkeys(pairs, Antonymy.INDIRECT)
            direct[synset.words[index], synsets[pos, target].words[target_index]] = Antonymy.DIRECT
    return indirect | direct


def compute_word_vectors() -> dict[str, np.ndarray]:
    """Return an int8 vector of norm VECTOR_NORM for each whole word of BERT's vocabulary."""
    pieces, vectors = load_bert_pieces()
    rows = [row for row, piece in enumerate(pieces) if piece.isalpha()]
    centered = vectors[rows].numpy() - vectors[rows].numpy().mean(axis=0)
    reduced = centered @ np.linalg.eigh(centered.T @ centered)[1][:, -VECTOR_SIZE:]
    reduced /= np.sqrt(reduced.std(axis=0))  # otherwise frequency and word class dominate
    reduced *= VECTOR_NORM / np.linalg.norm(reduced, axis=1, keepdims=True)
    return dict(zip((pieces[row] for row in rows), reduced.round().astype(np.int8), strict=True))


def encode_frequent_pos(counts: Counter[str]) -> int:
    threshold = MIN_POS_FRACTION * counts.total()
    return sum(WORDNET_POS[pos] for pos, count in counts.items() if count > threshold)


def build_lexicon(wordnet: Path) -> SemanticLexicon:
    synsets, pos_counts = dict(read_synsets(wordnet)), read_pos_counts(wordnet)
    senses, vectors = read_senses(wordnet, pos_counts), compute_word_vectors()
    stems, antonyms = find_stems(wordnet, senses, pos_counts), find_antonyms(synsets, senses)
    extra_words = {word for (word, _), antonymy in antonyms.items() if antonymy == Antonymy.DIRECT}
    extra_words |= {word for word in senses if pos_counts[word].total() > 1}
    words = ["", *vectors, *sorted(filter(str.isalpha, extra_words - set(vectors)))]
    rows = {word: row for row, word in enumerate(words)}
    forms = {form: rows[stem] for form, stem in stems.items() if stem in rows} | rows
    keys, form_indices = np.unique(hash_words(forms), return_index=True)

    parent_ids: dict[Sense | None, int] = {None: 0}
    parents = np.zeros((HYPERNYM_COUNT, len(words)), np.uint16)
    categories = np.zeros(len(words), np.uint8)
    for row, word in enumerate(words):
        word_senses = senses.get(stems.get(word, word), [])[:HYPERNYM_COUNT]
        categories[row] = synsets[word_senses[0]].category + 1 if word_senses else 0
        for rank, sense in enumerate(word_senses):
            parents[rank, row] = parent_ids.setdefault(synsets[sense].parent, len(parent_ids))

    antonym_rows = sorted(
        (rows[a] << 16 | rows[b], antonymy)
        for (a, b), antonymy in antonyms.items()
        if 0 < rows.get(a, 0) < rows.get(b, 0)
    )
    compounds = [
        components
        for word, word_senses in senses.items()
        if len(components := word.split("_")) == 2 and word_senses[0][0] == "noun"
        if all(component in rows for component in components)
    ]
    return SemanticLexicon(
        forms=keys,
        rows=np.array(list(forms.values()), np.uint16)[form_indices],
        stems=np.array([rows.get(stems.get(word, word), rows[word]) for word in words], np.uint16),
        kinds=np.array([encode_frequent_pos(pos_counts[word]) for word in words], np.uint8),
        categories=categories,
        parents=parents,
        vectors=np.array([np.zeros(VECTOR_SIZE), *vectors.values()], np.int8),
        opposites=np.array([0, *(key for key, _ in antonym_rows)], np.uint32),
        oppositions=np.array([0, *(antonymy for _, antonymy in antonym_rows)], np.uint8),
        compounds=np.unique([0, *(rows[a] << 16 | rows[b] for a, b in compounds)]).astype("u4"),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wordnet", type=Path, default=Path("/usr/share/wordnet"))
    np.savez(SEMANTIC_LEXICON_PATH, **build_lexicon(parser.parse_args().wordnet)._asdict())


if __name__ == "__main__":
    main()
