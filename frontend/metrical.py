"""The metrical tree and grid of Liberman and Prince over an utterance's syllables.

Siblings are strong and weak, and the peak syllable of a strong node is higher in the grid than
the peak of its weak sibling.
"""

from itertools import pairwise
from typing import NamedTuple

from frontend.utterance import Utterance, Word, find_strongest_syllable


class MetricalNode(NamedTuple):
    """A syllable, or a pair of sibling nodes."""

    peak: int
    """The index in the utterance of the node's strongest syllable."""
    strength: tuple[float, ...]
    children: tuple[MetricalNode, ...] = ()


def build_metrical_tree(utterance: Utterance) -> tuple[MetricalNode, list[int]]:
    """Return the root and each syllable's grid height. Words merge by shared dependency heads."""
    words = [word for word in utterance.words if word.syllables]
    grid: list[int] = []
    trees = [_build_word_tree(word, grid) for word in words]
    ancestors = [_collect_ancestors(word, utterance.words) for word in words]
    gaps: list[tuple[int, int, int]] = [
        (left.sentence != right.sentence, left.boundary, -len(ancestors[i] & ancestors[i + 1]))
        for i, (left, right) in enumerate(pairwise(words))
    ]
    return _merge_nodes(trees, gaps, grid), grid


def _collect_ancestors(word: Word, words: list[Word]) -> set[Word]:
    ancestors = {word}
    while word.head >= 0 and words[word.head] not in ancestors:
        ancestors.add(word := words[word.head])
    return ancestors


def _build_word_tree(word: Word, grid: list[int]) -> MetricalNode:
    peak = find_strongest_syllable(word.syllables)
    word_strength = (word.emphasis != "0", word.nuclear, word.accent, word.accent_probability)
    leaves = []
    for index, (_, stress) in enumerate(word.syllables):
        strength = (True, *word_strength) if index == peak else (0, stress > 0)
        leaves.append(MetricalNode(len(grid), strength))
        grid.append(1 + (stress > 0) + (index == peak) * sum(word_strength[:3], 0))
    # A foot starts at a stressed syllable, so the gap before one merges last.
    return _merge_nodes(leaves, [(stress > 0, 0, 0) for _, stress in word.syllables[1:]], grid)


def _merge_nodes(
    nodes: list[MetricalNode], gaps: list[tuple[int, int, int]], grid: list[int]
) -> MetricalNode:
    """Merge adjacent `nodes` in place: the smallest of `gaps` first, and the last of equal ones."""
    while gaps:
        index = min(reversed(range(len(gaps))), key=gaps.__getitem__)
        left, right = nodes[index : index + 2]
        strong, weak = (left, right) if left.strength > right.strength else (right, left)
        grid[strong.peak] = max(grid[strong.peak], grid[weak.peak] + 1)
        nodes[index : index + 2] = [MetricalNode(strong.peak, strong.strength, (left, right))]
        del gaps[index]
    return nodes[0]
