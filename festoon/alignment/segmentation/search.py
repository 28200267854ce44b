"""Viterbi search through words that may be skipped, repeated or interrupted by other sound.

Each word is a chain of states and an optional pause, and leads to the next word of the text. One
garbage node matches any sound at a fixed score. Every word leads to it, and it to every word.
"""

from typing import NamedTuple

import numpy as np

from festoon.alignment.features import Float32Array
from festoon.alignment.segmentation.scoring import KEPT_STATES, PAUSE_COLUMN, get_phone_states
from festoon.alignment.segmentation.text_index import TextIndex
from festoon.alignment.viterbi import IndexArray
from festoon_core.compilation import compile_kernel

GARBAGE_NODE = -1
GARBAGE_SCORE = -0.24
"""Between the mean score of a frame in the right text, about -0.1, and in another, about -0.4."""
BREAK_COSTS = np.array([8, 5, 3.5, 2.5, 2.5], np.float32)
"""By `Break`: the cost of an edge to or from the garbage node."""
MIN_PAUSE_SCORE = -0.6  # lets a pause hold a breath or a click
_FROM_GARBAGE = 3

WORD_MATCH = np.dtype([("word", "i4"), ("start", "i4"), ("end", "i4"), ("score", "f4")])
"""A word's index in the text, its frames, and their total score."""


class WordPath(NamedTuple):
    matches: np.ndarray
    """Of `WORD_MATCH`, in order of time. A word that the last frame interrupts has no match."""
    states: IndexArray
    """(frames,): the model's state, or `GARBAGE_NODE`."""


class _WordGraph(NamedTuple):
    states: IndexArray
    biases: Float32Array
    """(nodes,): added to the node's score in each frame."""
    first_nodes: IndexArray
    """(words + 1,). The last node of each word is its pause."""
    is_linked: np.ndarray
    """(words,): whether the previous word leads to this one."""
    entry_costs: Float32Array
    exit_costs: Float32Array


def match_words(
    scores: Float32Array,
    index: TextIndex,
    words: IndexArray,
    biases: Float32Array | None = None,
    previous_word: int = -1,
) -> WordPath:
    """Find the sorted `words` of `index` in `scores`. `previous_word` ended just before frame 0."""
    starts = index.phone_starts[words]
    counts = index.phone_starts[words + 1] - starts
    positions = np.arange(counts.sum()) + (starts - counts.cumsum() + counts).repeat(counts)
    states, first_nodes = _build_chains(index.phones[positions], counts)
    biases = np.zeros(len(words), np.float32) if biases is None else biases
    graph = _WordGraph(
        states,
        biases.repeat(np.diff(first_nodes)),
        first_nodes,
        np.diff(words, prepend=-2) == 1,
        BREAK_COSTS[index.breaks[words]],
        BREAK_COSTS[index.breaks[words + 1]],
    )
    path = _search_graph(scores, graph, first_nodes[1:][words == previous_word] - 1)
    ranks, first_frames, stop_frames = _list_visits(path, first_nodes)
    frame_states = np.append(states, GARBAGE_NODE)[path]
    totals = np.append(0, scores[np.arange(len(path)), frame_states].cumsum())
    columns = words[ranks], first_frames, stop_frames, totals[stop_frames] - totals[first_frames]
    return WordPath(np.array(list(zip(*columns, strict=True)), WORD_MATCH), frame_states)


def _build_chains(phones: IndexArray, counts: IndexArray) -> tuple[IndexArray, IndexArray]:
    """Return the states and first nodes of words that have `counts` of `phones` each."""
    sizes = len(KEPT_STATES) * counts
    states = np.insert(get_phone_states(phones).ravel(), sizes.cumsum(), PAUSE_COLUMN)
    return states, np.append(0, (sizes + 1).cumsum())


def _list_visits(path: IndexArray, first_nodes: IndexArray) -> tuple[IndexArray, ...]:
    """Return the rank, first frame and stop frame of each word that `path` completes."""
    starts = np.flatnonzero(np.isin(path, first_nodes) & (np.diff(path, prepend=-2) != 0))
    is_last = np.isin(path, first_nodes[1:] - 2) & (np.diff(path, append=-2) != 0)
    stops = np.flatnonzero(is_last) + 1
    starts = starts[: len(stops)]
    return np.searchsorted(first_nodes, path[starts]), starts, stops


def _search_graph(scores: Float32Array, graph: _WordGraph, start_nodes: IndexArray) -> IndexArray:
    """Return the node of each frame. The path starts in `start_nodes` or in the garbage node."""
    garbage_scores = np.maximum(scores[:, PAUSE_COLUMN], np.float32(GARBAGE_SCORE))
    scores = scores.copy()
    scores[:, PAUSE_COLUMN] = np.maximum(scores[:, PAUSE_COLUMN], MIN_PAUSE_SCORE)
    totals = np.full((2, len(graph.states)), -np.inf, np.float32)
    totals[0, start_nodes] = 0
    steps = np.zeros((len(scores), len(graph.states)), np.uint8)
    garbage_sources, path = np.zeros((2, len(scores)), np.int64)
    states = graph.states.astype(np.uint16)  # an unsigned index needs no check for wraparound
    garbage_total = _run_forward_pass(
        scores, garbage_scores, states, *graph[1:], totals, steps, garbage_sources
    )
    final = totals[len(scores) % 2]
    path[-1] = final.argmax() if final.max(initial=-np.inf) > garbage_total else GARBAGE_NODE
    _trace_path(steps, garbage_sources, path)
    return path


@compile_kernel(nogil=True)
def _run_forward_pass(
    scores: np.ndarray,
    garbage_scores: np.ndarray,
    states: np.ndarray,
    biases: np.ndarray,
    first_nodes: np.ndarray,
    is_linked: np.ndarray,
    entry_costs: np.ndarray,
    exit_costs: np.ndarray,
    totals: np.ndarray,
    steps: np.ndarray,
    garbage_sources: np.ndarray,
) -> np.float32:
    """Fill `steps` with the distance to each node's predecessor. Return the garbage total."""
    garbage = np.float32(0)
    for frame in range(len(scores)):
        old, new, row, step = totals[frame % 2], totals[1 - frame % 2], scores[frame], steps[frame]
        for node in range(len(states) - 1):
            stay, advance = old[node + 1], old[node]
            step[node + 1] = advance > stay
            new[node + 1] = advance if advance > stay else stay
        best, best_node = garbage, GARBAGE_NODE
        for word in range(len(is_linked)):
            first, pause = first_nodes[word], first_nodes[word + 1] - 1
            total, back = old[first], 0
            if is_linked[word]:
                for distance in range(1, 3):
                    if old[first - distance] > total:
                        total, back = old[first - distance], distance
            if garbage - entry_costs[word] > total:
                total, back = garbage - entry_costs[word], _FROM_GARBAGE
            new[first], step[first] = total, back
            for node in range(pause - 1, pause + 1):
                if old[node] - exit_costs[word] > best:
                    best, best_node = old[node] - exit_costs[word], node
        for node in range(len(states)):
            new[node] += row[states[node]] + biases[node]
        garbage, garbage_sources[frame] = best + garbage_scores[frame], best_node
    return garbage


@compile_kernel()
def _trace_path(steps: np.ndarray, garbage_sources: np.ndarray, path: np.ndarray) -> None:
    for frame in range(len(path) - 1, 0, -1):
        node = path[frame]
        if node == GARBAGE_NODE:
            path[frame - 1] = garbage_sources[frame]
        elif steps[frame, node] == _FROM_GARBAGE:
            path[frame - 1] = GARBAGE_NODE
        else:
            path[frame - 1] = node - steps[frame, node]
