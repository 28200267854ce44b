"""A quadratic assignment solver: each character's cost depends on the other characters' voices."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

UNASSIGNED = -1
PERTURBATION_SIZE = 6
"""How many characters each restart reassigns, to escape a local optimum."""
MAX_RESTARTS, RESTART_BUDGET = 100, 2500
"""Each restart is a pass over all characters, so the budget is restarts times characters."""
MIN_IMPROVEMENT = 1e-6


class PairwiseCost(NamedTuple):
    """Characters c and d, with voices v and u, cost `characters[c, d] * voices[v, u]`."""

    characters: np.ndarray
    """(characters, characters), symmetric, with a zero diagonal."""
    voices: np.ndarray
    """(voices, voices), symmetric."""


def solve_assignment(
    costs: np.ndarray, pairwise_costs: Sequence[PairwiseCost], effort: float = 1
) -> np.ndarray:
    """Return (characters,) voice indices, by a seeded and therefore reproducible local search.

    `costs` is (characters, voices), and infinity forbids a voice. `effort` scales the restarts.
    """
    best = _AssignmentState(costs, pairwise_costs)
    best.reassign_characters(range(len(costs)))
    rng = np.random.default_rng(0)
    for _ in range(int(effort * min(MAX_RESTARTS, RESTART_BUDGET // len(costs)))):
        candidate = best.copy()
        # One character gets a random voice, so that the others do not all return to their own.
        first, *others = rng.permutation(len(costs))[:PERTURBATION_SIZE].tolist()
        candidate.set_voice(first, int(rng.choice(np.flatnonzero(np.isfinite(costs[first])))))
        candidate.reassign_characters(others)
        if candidate.compute_total_cost() < best.compute_total_cost() - MIN_IMPROVEMENT:
            best = candidate
    return best.voices


class _AssignmentState:
    """An assignment, with each character's marginal cost of each voice given the others'."""

    def __init__(self, costs: np.ndarray, pairwise_costs: Sequence[PairwiseCost]) -> None:
        self.costs, self.pairwise_costs = costs, pairwise_costs
        self.rows = np.arange(len(costs))
        self.voices = np.full(len(costs), UNASSIGNED)
        self.marginal_costs = costs.copy()

    def copy(self) -> _AssignmentState:
        other = _AssignmentState(self.marginal_costs, self.pairwise_costs)
        other.costs, other.voices = self.costs, self.voices.copy()
        return other

    def compute_total_cost(self) -> float:
        # The marginal costs count each pair twice.
        return float((self.marginal_costs + self.costs)[self.rows, self.voices].sum() / 2)

    def reassign_characters(self, characters: Iterable[int]) -> None:
        """Reassign `characters` greedily, then descend to a local optimum."""
        characters = list(characters)
        for character in characters:
            self.set_voice(character, UNASSIGNED)
        for character in characters:
            self.set_voice(character, self.marginal_costs[character].argmin())
        while self._apply_moves() or self._apply_swaps():
            pass

    def set_voice(self, character: int, voice: int) -> None:
        old, self.voices[character] = self.voices[character], voice
        for characters, voices in self.pairwise_costs:
            delta = voices[voice] * (voice != UNASSIGNED) - voices[old] * (old != UNASSIGNED)
            self.marginal_costs += characters[character][:, None] * delta

    def _apply_moves(self) -> bool:
        thresholds = self.marginal_costs[self.rows, self.voices] - MIN_IMPROVEMENT
        improvable = np.flatnonzero(self.marginal_costs.min(axis=1) < thresholds)
        for character in improvable.tolist():
            self.set_voice(character, self.marginal_costs[character].argmin())
        return len(improvable) > 0

    def _apply_swaps(self) -> bool:
        best_deltas = self._compute_swap_deltas(self.rows).min(axis=1)
        improvable = np.flatnonzero(best_deltas < -MIN_IMPROVEMENT)
        for character in improvable.tolist():
            deltas = self._compute_swap_deltas(np.array([character]))[0]
            if deltas.min() < -MIN_IMPROVEMENT:  # an earlier swap may have removed the gain
                other = int(deltas.argmin())
                voice, other_voice = self.voices[[character, other]]
                self.set_voice(character, other_voice)
                self.set_voice(other, voice)
        return len(improvable) > 0

    def _compute_swap_deltas(self, rows: np.ndarray) -> np.ndarray:
        """Return (rows, characters): the change in cost if two characters swap their voices."""
        marginal, row_voices = self.marginal_costs, self.voices[rows]
        current = marginal[self.rows, self.voices]
        swapped = marginal[rows][:, self.voices] + marginal[:, row_voices].T
        deltas = swapped - current[rows, None] - current
        for characters, voices in self.pairwise_costs:
            # The marginal costs assume that the other character keeps its voice.
            correction = 2 * voices - voices.diagonal() - voices.diagonal()[:, None]
            deltas += characters[rows] * correction[row_voices][:, self.voices]
        return deltas
