"""Viterbi search through a graph of hidden Markov states."""

import numpy as np
from numpy.typing import NDArray

from festoon_core.compilation import compile_kernel

BAND_WIDTH = 2048
"""The number of nodes searched around the best one, which makes the time linear in the frames."""

type IndexArray = NDArray[np.int64]


def find_best_path(
    scores: NDArray[np.float32],
    states: IndexArray,
    sources: IndexArray,
    costs: NDArray[np.float64],
    require_final_node: bool = True,
) -> IndexArray | None:
    """Return the node of each frame on the best path from node 0; None if there is no path.

    `scores` is (frames, model states), and `states`, (nodes,), gives each node's column in it.
    A node is entered from itself or, at its entry in `costs`, from one of its `sources`:
    (nodes, incoming edges), each an earlier node, padded with -1.
    """
    frame_count, node_count = len(scores), len(states)
    totals = np.full(node_count, -np.inf)
    totals[0] = 0
    backpointers = np.zeros((frame_count, min(node_count, BAND_WIDTH)), np.uint8)
    offsets, path = np.zeros((2, frame_count), np.int64)
    _run_forward_pass(scores, states, sources, costs, totals, backpointers, offsets)
    path[-1] = node_count - 1 if require_final_node else totals.argmax()
    if totals[path[-1]] == -np.inf:
        return None
    _trace_path(sources, backpointers, offsets, path)
    return path


def find_chain_path(scores: NDArray[np.float32], states: IndexArray) -> IndexArray | None:
    """Return `find_best_path` through `states` in order, with no branches."""
    return find_best_path(
        scores, states, np.arange(len(states))[:, None] - 1, np.zeros(len(states))
    )


# The caller allocates and the kernels only loop, which keeps their compilation short.
@compile_kernel(nogil=True)
def _run_forward_pass(
    scores: np.ndarray,
    states: np.ndarray,
    sources: np.ndarray,
    costs: np.ndarray,
    totals: np.ndarray,
    backpointers: np.ndarray,
    offsets: np.ndarray,
) -> None:
    frame_count, width = backpointers.shape
    best_node = 0
    for frame in range(1, frame_count):
        low = max(offsets[frame - 1], min(best_node - width // 2, len(states) - width))
        offsets[frame] = low
        best_total = -np.inf
        for node in range(low + width - 1, low - 1, -1):  # descending: sources are not yet updated
            total, backpointer = totals[node], 0
            for edge in range(sources.shape[1]):
                source = sources[node, edge]
                if source < 0:
                    break
                if totals[source] - costs[node] > total:
                    total, backpointer = totals[source] - costs[node], edge + 1
            totals[node] = total + scores[frame, states[node]]
            backpointers[frame, node - low] = backpointer
            if totals[node] > best_total:
                best_total, best_node = totals[node], node
        for node in range(offsets[frame - 1], low):
            totals[node] = -np.inf


@compile_kernel()
def _trace_path(
    sources: np.ndarray, backpointers: np.ndarray, offsets: np.ndarray, path: np.ndarray
) -> None:
    for frame in range(len(path) - 1, 0, -1):
        node = path[frame]
        backpointer = backpointers[frame, node - offsets[frame]]
        path[frame - 1] = sources[node, backpointer - 1] if backpointer else node
