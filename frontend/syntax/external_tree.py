"""Projection of an external parser's tree from written tokens onto spoken words."""

from typing import NamedTuple

import numpy as np

from frontend.syntax.trees import compute_depths
from frontend.utterance import Utterance, Word


class ExternalToken(NamedTuple):
    """A parsed token with offsets into `Utterance.text`. A root's `head` is its own index."""

    start: int
    end: int
    pos: str
    tag: str
    head: int
    deprel: str


class _TokenGroup(NamedTuple):
    """Indices of words and tokens that cover the same text: "five dollars" and "$", "5"."""

    words: list[int]
    tokens: list[int]


def apply_external_tree(utterance: Utterance, tokens: list[ExternalToken]) -> None:
    """Make `utterance` one sentence with the tree of `tokens`.

    The last word of an expanded token takes the token's node, and heads the other words. Tags that
    `tokens` do not supply stay empty, for the tagger.
    """
    words = utterance.words
    depths = compute_depths(np.array([token.head for token in tokens])).tolist()
    groups = _align_tokens(words, tokens)
    word_by_token = {token: group.words[-1] for group in groups for token in group.tokens}
    tops = [min(group.tokens, key=depths.__getitem__) for group in groups]
    root = None
    for top, group in sorted(zip(tops, groups, strict=True), key=lambda pair: depths[pair[0]]):
        *modifiers, last = group.words
        for index in modifiers:
            words[index].head, words[index].deprel = last, "compound"
        head = _find_head_word(top, tokens, word_by_token)
        if root is None:
            root, words[last].head, words[last].deprel = last, -1, "root"
        else:
            words[last].head = root if head is None else head
            words[last].deprel = "parataxis" if tokens[top].deprel == "root" else tokens[top].deprel
        hosts = (index for index in group.tokens if not modifiers and tokens[index].pos != "PUNCT")
        host = tokens[next(hosts, top)]
        words[last].pos, words[last].tag = host.pos, host.tag
    for word in words:
        word.sentence = 0


def _align_tokens(words: list[Word], tokens: list[ExternalToken]) -> list[_TokenGroup]:
    starts, ends = np.array([(token.start, token.end) for token in tokens]).T
    firsts = ends.searchsorted([word.start for word in words], "right").clip(max=len(tokens) - 1)
    stops = np.maximum(starts.searchsorted([word.end for word in words]), firsts + 1)
    groups: list[_TokenGroup] = []
    for index, (first, stop) in enumerate(zip(firsts.tolist(), stops.tolist(), strict=True)):
        if groups and first <= groups[-1].tokens[-1]:
            groups[-1].words.append(index)
            groups[-1].tokens.extend(range(groups[-1].tokens[-1] + 1, stop))
        else:
            groups.append(_TokenGroup([index], list(range(first, stop))))
    return groups


def _find_head_word(
    token_index: int, tokens: list[ExternalToken], word_by_token: dict[int, int]
) -> int | None:
    """Return the word index of the token's nearest spoken ancestor, or None if it has none."""
    while tokens[token_index].head != token_index:
        token_index = tokens[token_index].head
        if token_index in word_by_token:
            return word_by_token[token_index]
    return None
