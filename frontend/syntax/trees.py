"""Dependency trees as arrays: `heads[i]` is the index of node i's head, or i for a root."""

import numpy as np


def _traverse_ancestors(heads: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    is_root = heads == np.arange(len(heads))
    depths, ancestors = (~is_root).astype(np.int64), heads
    for _ in range(len(heads).bit_length()):  # pointer jumping: each step doubles the distance
        if is_root[ancestors].all():
            break
        depths = depths + depths[ancestors]
        ancestors = ancestors[ancestors]
    return depths, is_root[ancestors]


def compute_depths(heads: np.ndarray) -> np.ndarray:
    """Return the number of arcs from each node to its root."""
    return _traverse_ancestors(heads)[0]


def find_rooted_nodes(heads: np.ndarray) -> np.ndarray:
    """Return a mask of the nodes whose chain of heads ends at a root, not in a cycle."""
    return _traverse_ancestors(heads)[1]


def break_cycles(heads: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Attach each cycle to the rooted tree with the least loss in `scores`, (nodes, heads)."""
    heads = heads.copy()
    while not (is_rooted := find_rooted_nodes(heads)).all():
        cycle = np.flatnonzero(~is_rooted)
        while len(parents := np.unique(heads[cycle])) < len(cycle):  # drop nodes outside cycles
            cycle = parents
        gains = np.where(is_rooted, scores[cycle] - scores[cycle, heads[cycle], None], -np.inf)
        node, head = divmod(int(gains.argmax()), len(heads))
        heads[cycle[node]] = head
    return heads


def count_path_arcs(heads: np.ndarray, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Return (2, pairs): the arcs up from each source, then down to its target in the same tree."""
    depths = compute_depths(heads)
    source_ancestors, target_ancestors = sources.copy(), targets.copy()
    pending = np.flatnonzero(sources != targets)
    while len(pending):
        left, right = source_ancestors[pending], target_ancestors[pending]
        source_ancestors[pending] = np.where(depths[left] >= depths[right], heads[left], left)
        target_ancestors[pending] = np.where(depths[right] >= depths[left], heads[right], right)
        can_ascend = depths[left] + depths[right] > 0  # two roots have no common ancestor
        pending = pending[(source_ancestors[pending] != target_ancestors[pending]) & can_ascend]
    return np.stack([depths[sources], depths[targets]]) - depths[source_ancestors]
