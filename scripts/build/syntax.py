"""Train the tagger, the parser and the lemma rules on the English Web Treebank.

python -m scripts.build.syntax DATA
"""

import argparse
import json
import random
from collections import Counter, defaultdict
from itertools import takewhile
from pathlib import Path

import torch

from frontend.syntax.lemmas import LEMMA_RULES_PATH, LemmaRules, list_suffixes, normalize_form
from frontend.syntax.parser import SYNTAX_MODEL_PATH
from frontend.syntax.tagsets import DEPREL_INDICES, POS_INDICES, TAG_INDICES
from frontend.syntax.token_encoding import encode_tokens
from scripts.build.network_training import Example, seed_generators, train_network
from scripts.build.syntax_network import SyntaxDecoder, SyntaxNetwork
from scripts.build.treebank import TreebankToken, read_treebank, verbalize_sentence
from scripts.build.word_vectors import write_word_pieces

VERBALIZED_PROBABILITY = 0.35
MIN_FREQUENT_PIECE_COUNT = 8


def encode_example(sentence: list[TreebankToken]) -> Example:
    targets = [
        [POS_INDICES[token.pos], TAG_INDICES[token.tag], token.head, DEPREL_INDICES[token.deprel]]
        for token in sentence
    ]
    inputs = encode_tokens([token.form for token in sentence])
    return torch.tensor(inputs).long(), torch.tensor(targets)


def train_parser(sentences: list[list[TreebankToken]]) -> SyntaxNetwork:
    variants = [(encode_example(s), encode_example(verbalize_sentence(s))) for s in sentences]
    piece_counts = torch.cat([tokens[:, 0] for (tokens, _), _ in variants]).bincount()
    network = SyntaxNetwork((piece_counts >= MIN_FREQUENT_PIECE_COUNT).nonzero()[:, 0])

    def sample_examples() -> list[Example]:
        return [pair[random.random() < VERBALIZED_PROBABILITY] for pair in variants]

    train_network(network, sample_examples, epoch_count=30, learning_rate=4e-3, batch_tokens=700)
    return network


def learn_lemma_rules(sentences: list[list[TreebankToken]]) -> LemmaRules:
    """Return each suffix's majority rule, unless a shorter suffix already has that rule."""
    lemma_counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for token in (token for sentence in sentences for token in sentence):
        if token.lemma != "_" and "Typo" not in token.feats:
            lemma_counts[token.tag, normalize_form(token.form, token.tag)][token.lemma] += 1
    votes: dict[tuple[str, str], Counter[tuple[int, str]]] = defaultdict(Counter)
    for (tag, word), counts in lemma_counts.items():
        lemma = counts.most_common(1)[0][0]
        stem_length = sum(takewhile(bool, map(str.__eq__, word, lemma, strict=False)))
        for suffix in list_suffixes(word):
            if len(suffix) >= len(word) - stem_length + (stem_length == 0):
                votes[tag, suffix][len(word) - stem_length, lemma[stem_length:]] += 1
    rules: LemmaRules = defaultdict(dict)
    for tag, suffix in sorted(votes, key=lambda key: (len(key[1]), key)):
        rule, count = votes[tag, suffix].most_common(1)[0]
        is_attested = count > 1 or suffix.startswith(" ")
        fallbacks = (rules[tag].get(suffix[start:]) for start in range(1, len(suffix) + 1))
        if is_attested and rule != next(filter(None, fallbacks), (0, "")):
            rules[tag][suffix] = rule
    return rules


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the directory of public data")
    sentences = read_treebank(parser.parse_args().data, "train")
    seed_generators()
    write_word_pieces()
    LEMMA_RULES_PATH.write_text(json.dumps(learn_lemma_rules(sentences), sort_keys=True), "utf-8")
    SyntaxDecoder(train_parser(sentences)).save(SYNTAX_MODEL_PATH)


if __name__ == "__main__":
    main()
