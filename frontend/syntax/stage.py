"""The syntax stage: spoken words are split into treebank tokens, parsed, and mapped back."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from frontend.syntax.batching import compute_utterance_offsets, find_sentence_spans
from frontend.syntax.parser import parse_tokens
from frontend.syntax.tagsets import DEPRELS, PENN_TAGS, UPOS
from frontend.syntax.trees import compute_depths
from frontend.utterance import Utterance, Word, flatten_words

MAX_PUNCTUATION_TOKENS = 4
"""The limit for each side of a word; further marks do not inform the parser."""

_PUNCTUATION_TOKEN = re.compile(r"\.\.\.|--|\S")
_CLITIC = re.compile(
    r"(.+?)(n't|'(?:s|m|d|ll|re|ve)|(?<=s)')|(can)(not)|(gon|wan)(na)|(got)(ta)|('t)(is|was)",
    re.IGNORECASE,
)


class _Tokenization(NamedTuple):
    forms: list[str]
    starts: np.ndarray
    """(words + 1,): the index of each word's first token, opening punctuation included."""
    hosts: np.ndarray
    """(words,): the index of each word's host token."""
    clitics: np.ndarray
    """The indices of the clitic tokens, such as "n't"; each follows its host."""


def parse(utterances: Sequence[Utterance]) -> None:
    """Set `pos`, `tag`, `head` and `deprel` on each word, with one tree for each sentence.

    Args:
        utterances: Modified in place. Existing tags and complete trees are kept.
    """
    words = flatten_words(utterances)
    if not words:
        return
    spans = find_sentence_spans(utterances)
    tokens = _tokenize_words(utterances)
    is_punctuation = np.ones(len(tokens.forms), bool)
    is_punctuation[tokens.hosts] = is_punctuation[tokens.clitics] = False
    starts = tokens.starts.tolist()
    token_spans = [(starts[start], starts[end]) for start, end in spans]
    result = parse_tokens(tokens.forms, token_spans, is_punctuation)

    for word, pos, tag in zip(
        words, result.pos[tokens.hosts].tolist(), result.tag[tokens.hosts].tolist(), strict=True
    ):
        word.pos = word.pos or UPOS[pos]
        word.tag = word.tag or PENN_TAGS[tag]

    indices = np.arange(len(words))
    word_by_token = indices.repeat(np.diff(tokens.starts))
    tops = _find_top_tokens(tokens, result.head, word_by_token)
    batch_heads, offsets = word_by_token[result.head[tops]], compute_utterance_offsets(utterances)
    heads = np.where(batch_heads == indices, -1, batch_heads - offsets).tolist()
    deprels = result.deprel[tops].tolist()
    for start, end in spans:
        if not all(word.deprel for word in words[start:end]):
            for i in range(start, end):
                words[i].head, words[i].deprel = heads[i], DEPRELS[deprels[i]]


@lru_cache(maxsize=1024)
def _split_punctuation(punctuation: str) -> list[str]:
    return _PUNCTUATION_TOKEN.findall(punctuation)[:MAX_PUNCTUATION_TOKENS]


@lru_cache(maxsize=1 << 16)
def _split_clitic(text: str) -> tuple[str, ...]:
    match = _CLITIC.fullmatch(text)
    return tuple(filter(None, match.groups())) if match else (text,)


def _tokenize_words(utterances: Sequence[Utterance]) -> _Tokenization:
    forms: list[str] = []
    starts, hosts, clitics = [], [], []
    for utterance in utterances:
        hyphenated_words = _find_hyphenated_words(utterance) if "-" in utterance.text else ()
        for word in utterance.words:
            starts.append(len(forms))
            if word.opening:
                forms += _split_punctuation(word.opening)
            hosts.append(len(forms))
            forms += (word_forms := _split_clitic(word.text))
            if len(word_forms) > 1:
                clitics.append(len(forms) - 1)
            if word.punctuation:
                forms += _split_punctuation(word.punctuation)
            elif word in hyphenated_words:
                forms.append("-")
    starts.append(len(forms))
    return _Tokenization(forms, np.array(starts), np.array(hosts), np.array(clitics, int))


def _find_hyphenated_words(utterance: Utterance) -> set[Word]:
    """Return the words that a hyphen joins to the next word."""
    return {a for a, b in pairwise(utterance.words) if utterance.text[a.end : b.start] == "-"}


def _find_top_tokens(
    tokens: _Tokenization, heads: np.ndarray, word_by_token: np.ndarray
) -> np.ndarray:
    """Return each word's token of least depth; their heads form an acyclic graph over words."""
    depths = compute_depths(heads)
    top_clitics = tokens.clitics[depths[tokens.clitics] < depths[tokens.clitics - 1]]
    tops = tokens.hosts.copy()
    tops[word_by_token[top_clitics]] = top_clitics
    return tops
