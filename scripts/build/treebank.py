"""Reading the English Web Treebank, and verbalizing its numbers and abbreviations."""

import gzip
import random
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

UNITS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
TEENS = ["ten", "eleven", "twelve", "thirteen", "fifteen", "sixteen", "eighteen", "nineteen"]
TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
SCALES = ["hundred", "thousand", "million"]
NUMBER_PATTERNS = [
    [UNITS + TEENS + TENS],
    [TENS, UNITS],
    [UNITS, SCALES],
    [TEENS, TENS, UNITS],
    [UNITS, SCALES, TENS, UNITS],
    [UNITS, ["point"], UNITS],
]
EXPANSIONS = {"Mr.": "mister", "Mr": "mister", "Mrs.": "missus", "Dr.": "doctor", "&": "and"}


class TreebankToken(NamedTuple):
    form: str
    pos: str
    tag: str
    head: int
    """The index of the head in the sentence; a root's own index."""
    deprel: str
    lemma: str = "_"
    feats: str = "_"


def read_treebank_text(data: Path, split: str) -> str:
    path = next((data / "text" / "ud-ewt").glob(f"en_ewt-ud-{split}.conllu*"))
    content = path.read_bytes()
    return (gzip.decompress(content) if path.suffix == ".gz" else content).decode()


def read_treebank(data: Path, split: str) -> list[list[TreebankToken]]:
    return parse_treebank(read_treebank_text(data, split))


def parse_treebank(text: str) -> list[list[TreebankToken]]:
    return [
        [
            TreebankToken(form, pos, tag, (int(head) or int(number)) - 1, deprel, lemma, feats)
            for number, form, lemma, pos, tag, feats, head, deprel, *_ in (
                line.split("\t") for line in block.split("\n") if line.partition("\t")[0].isdigit()
            )
        ]
        for block in text.strip().split("\n\n")
    ]


def _verbalize_token(token: TreebankToken) -> list[str]:
    """Imitate the normalizer. A number becomes random number words; its value is irrelevant."""
    if token.pos == "NUM" and token.form[0].isdigit():
        pattern = random.choice(NUMBER_PATTERNS[: len(token.form) * 2 - 1])
        return [random.choice(words) for words in pattern]
    return [EXPANSIONS.get(token.form, token.form)]


def verbalize_sentence(sentence: list[TreebankToken]) -> list[TreebankToken]:
    """Return `sentence` with each token expanded to words, of which the last is the head."""
    expansions = [_verbalize_token(token) for token in sentence]
    last_indices = [end - 1 for end in accumulate(map(len, expansions))]
    tokens = []
    for token, words, last_index in zip(sentence, expansions, last_indices, strict=True):
        tokens += [TreebankToken(word, "NUM", "CD", last_index, "compound") for word in words[:-1]]
        tokens.append(token._replace(form=words[-1], head=last_indices[token.head]))
    return tokens
