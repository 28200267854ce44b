"""Vectorized multi-string search: thousands of short strings in thousands of labels.

The strings form a trie. A traversal starts at every byte of the text, and all traversals advance
in one array operation, so the number of Python steps is the length of the longest string.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

type Indices = NDArray[np.intp]

SENTINEL = b"\xff"  # precedes and follows each label; never occurs in UTF-8
_WILDCARD_BYTE = ord("?")
_DEAD_NODE, _ROOT_NODE = 0, 1


def encode_text(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def join_contexts(contexts: Sequence[str]) -> bytes:
    """Join `contexts` with SENTINEL. An additional SENTINEL terminates the last traversals."""
    return SENTINEL.join([b"", *map(encode_text, contexts), b"", b""])


class Occurrences(NamedTuple):
    """The result of a search. Each array has the shape (occurrences,)."""

    string_indices: Indices
    label_indices: Indices
    offsets: Indices
    """In bytes from the SENTINEL before the label, so the label's first byte is at 1."""


class StringTrie:
    """A trie of distinct, non-empty strings, in which `?` matches any one byte of a label."""

    def __init__(self, strings: Sequence[bytes]) -> None:
        transitions: dict[tuple[int, int], int] = {}
        terminal_nodes = []
        for string in strings:
            node = _ROOT_NODE
            for byte in string:
                node = transitions.setdefault((node, byte), len(transitions) + _ROOT_NODE + 1)
            terminal_nodes.append(node)
        node_count = len(transitions) + _ROOT_NODE + 1
        self._string_by_node = np.full(node_count, -1)
        self._string_by_node[terminal_nodes] = np.arange(len(strings))

        parents, symbols = np.array(list(transitions), np.intp).reshape(-1, 2).T
        children = np.arange(_ROOT_NODE + 1, node_count)
        is_wildcard = symbols == _WILDCARD_BYTE
        self._has_wildcards = bool(is_wildcard.any())
        self._wildcard_children = np.zeros(node_count, np.intp)
        self._wildcard_children[parents[is_wildcard]] = children[is_wildcard]

        # Bytes that occur in no string share column 0, which keeps the table small.
        alphabet = sorted({*b"".join(strings), *SENTINEL} - {_WILDCARD_BYTE})
        columns = np.zeros(256, np.uint8)
        columns[alphabet] = np.arange(1, len(alphabet) + 1)
        self._column_by_byte = columns.tobytes()
        self._children = np.zeros((node_count, len(alphabet) + 1), np.int32)
        is_literal = ~is_wildcard
        self._children[parents[is_literal], columns[symbols[is_literal]]] = children[is_literal]

    def find_occurrences(self, joined_contexts: bytes) -> Occurrences:
        """Find every occurrence of every string, overlapping ones included, in arbitrary order."""
        text = np.frombuffer(joined_contexts.translate(self._column_by_byte), np.uint8)
        is_sentinel = text == self._column_by_byte[SENTINEL[0]]
        match_strings, match_starts = [np.empty(0, np.intp)], [np.empty(0, np.intp)]
        starts, nodes = self._start_traversals(text[:-2], is_sentinel[:-2])
        depth = 1
        while len(starts):
            strings = self._string_by_node.take(nodes)
            terminals = (strings >= 0).nonzero()[0]
            match_strings.append(strings.take(terminals))
            match_starts.append(starts.take(terminals))
            starts, nodes = self._advance(starts, nodes, text[depth:], is_sentinel[depth:])
            depth += 1
        starts = np.concatenate(match_starts)
        sentinels = np.flatnonzero(is_sentinel)
        labels = np.arange(len(sentinels) - 1).repeat(sentinels[1:] - sentinels[:-1]).take(starts)
        return Occurrences(np.concatenate(match_strings), labels, starts - sentinels.take(labels))

    def _start_traversals(
        self, text: NDArray[np.uint8], is_sentinel: NDArray[np.bool_]
    ) -> tuple[Indices, Indices]:
        children = self._children[_ROOT_NODE].take(text)
        starts = (children != _DEAD_NODE).nonzero()[0]
        nodes = children.take(starts).astype(np.intp)
        if self._wildcard_children[_ROOT_NODE] == _DEAD_NODE:
            return starts, nodes
        wildcard_starts = np.flatnonzero(~is_sentinel)
        wildcard_nodes = np.full(len(wildcard_starts), self._wildcard_children[_ROOT_NODE])
        return np.concatenate([starts, wildcard_starts]), np.concatenate([nodes, wildcard_nodes])

    def _advance(
        self, starts: Indices, nodes: Indices, text: NDArray, is_sentinel: NDArray[np.bool_]
    ) -> tuple[Indices, Indices]:
        """Return the traversals that accept `text[starts]`; one that also accepts `?` forks."""
        children = self._children.take(nodes * self._children.shape[1] + text.take(starts))
        literals = (children != _DEAD_NODE).nonzero()[0]
        if not self._has_wildcards:
            return starts.take(literals), children.take(literals).astype(np.intp)
        wildcard_children = self._wildcard_children.take(nodes)
        wildcards = np.flatnonzero(wildcard_children != _DEAD_NODE)
        wildcards = wildcards[~is_sentinel.take(starts.take(wildcards))]
        return (
            starts.take(np.concatenate([literals, wildcards])),
            np.concatenate([children.take(literals), wildcard_children.take(wildcards)]),
        )
