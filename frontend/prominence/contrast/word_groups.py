"""Segmented array operations over consecutive groups of words."""

import numpy as np


class WordGroups:
    """A partition into consecutive groups, such as sentences. All arrays are (words,)."""

    def __init__(self, is_start: np.ndarray) -> None:
        self.is_start, self.starts = is_start, np.flatnonzero(is_start)
        self.index = is_start.cumsum() - 1
        self.first = self.starts[self.index]
        self.last = np.append(self.starts[1:], len(is_start))[self.index] - 1

    def count_between(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """Count the group boundaries between the word indices `left` and `right`."""
        return self.index[right] - self.index[left]

    def count_before(self, mask: np.ndarray) -> np.ndarray:
        """Count the earlier words of each word's group for which `mask` is true."""
        counts = mask.cumsum() - mask
        return counts - counts[self.first]

    def count_after(self, mask: np.ndarray) -> np.ndarray:
        counts = mask.cumsum()
        return counts[self.last] - counts

    def sum_values(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, self.starts)[self.index]

    def fill_forward(self, values: np.ndarray, mask: np.ndarray) -> np.ndarray:
        """Return the value of the nearest earlier word of the group with `mask` true, else 0."""
        indices = np.maximum.accumulate(np.where(mask, np.arange(len(mask)), -1))
        indices = self.get_previous(indices, -1)
        return np.where(indices >= self.first, values[indices], 0)

    def get_previous(self, values: np.ndarray, default: int = 0) -> np.ndarray:
        return np.where(self.is_start, default, np.concatenate([values[:1], values[:-1]]))

    def get_next(self, values: np.ndarray) -> np.ndarray:
        return np.append(np.where(self.is_start, 0, values)[1:], 0)
