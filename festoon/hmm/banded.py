"""Batched solution of symmetric positive definite banded systems, by block cyclic reduction.

Elimination row by row would be a Python loop over frames, and importing scipy.linalg takes longer
than synthesizing a sentence. Cyclic reduction halves the system in a few array operations.

`bands[k, t, s]` is entry (t, t + k) of system s, and is 0 where t + k is out of range.
"""

import numpy as np

from festoon.synthesis.parameters import FloatArray

MAX_DENSE_ENTRIES = 12_000  # up to this size, a dense solve is faster than further reduction


def multiply_banded(bands: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Multiply each system's matrix by its column of `vectors`, (length, systems)."""
    product = bands[0] * vectors
    for offset in range(1, len(bands)):
        band = bands[offset, :-offset]
        product[:-offset] += band * vectors[offset:]
        product[offset:] += band * vectors[:-offset]
    return product


def solve_banded(bands: FloatArray, targets: FloatArray) -> FloatArray:
    """Return the vectors, (length, systems), that `multiply_banded` maps to `targets`."""
    if len(bands) == 1:
        return targets / bands[0]
    solution = _solve_blocks(_make_block_rows(bands, targets))
    return solution.transpose(1, 0, 2).reshape(-1, targets.shape[1])[: len(targets)]


def _make_block_rows(bands: FloatArray, targets: FloatArray) -> FloatArray:
    """Return the block tridiagonal form: (size, 2 * size + 1, blocks, systems).

    The columns hold the diagonal block, the target, and the superdiagonal block.
    """
    size = len(bands) - 1
    length, system_count = targets.shape
    rows = np.zeros((size, 2 * size + 1, -(-length // size), system_count))
    for row in range(size):
        count = len(targets[row::size])
        rows[row, row, count:] = 1  # pads the last block with the identity
        rows[row, size, :count] = targets[row::size]
        for column, band in enumerate(bands[:, row::size], row):
            if column < size:
                rows[row, column, :count] = rows[column, row, :count] = band
            else:
                rows[row, column + 1, :count] = band
    return rows


def _solve_blocks(rows: FloatArray) -> FloatArray:
    """Return (size, blocks, systems): eliminate the odd blocks, recurse, and back-substitute."""
    size, _, block_count, system_count = rows.shape
    if block_count == 1 or system_count * (size * block_count) ** 2 <= MAX_DENSE_ENTRIES:
        return _solve_dense(rows)
    even, odd = rows[:, :, ::2].copy(), rows[:, :, 1::2]
    odd_count, inner_count = block_count // 2, (block_count - 1) // 2  # inner ones have a successor
    even_to_odd = even[:, size + 1 :, :odd_count].copy()
    odd_to_even = odd[:, size + 1 :, :inner_count].swapaxes(0, 1)

    # Each odd block in terms of its neighbours. The columns: previous, target, next.
    augmented = np.concatenate([odd[:, :size], even_to_odd.swapaxes(0, 1), odd[:, size:]], 1)
    terms = _eliminate_pivots(augmented)
    even[:, size + 1 :] = 0
    even[:, :, :odd_count] -= _multiply_blocks(even_to_odd, terms)
    from_previous = _multiply_blocks(odd_to_even, terms[:, size:, :inner_count])
    even[:, size, 1:] -= from_previous[:, 0]
    even[:, :size, 1:] -= from_previous[:, 1:]

    reduced = _solve_blocks(even)
    solution = np.empty((size, block_count, system_count))
    solution[:, ::2] = reduced
    solution[:, 1::2] = terms[:, size] - _apply_blocks(terms[:, :size], reduced[:, :odd_count])
    from_next = _apply_blocks(terms[:, size + 1 :, :inner_count], reduced[:, 1:])
    solution[:, 1 : 2 * inner_count : 2] -= from_next
    return solution


def _solve_dense(rows: FloatArray) -> FloatArray:
    size, _, block_count, system_count = rows.shape
    block = np.arange(block_count)
    by_block = rows.transpose(2, 3, 0, 1)
    matrices = np.zeros((system_count, block_count, size, block_count, size))
    matrices[:, block, :, block] = by_block[..., :size]
    matrices[:, block[:-1], :, block[1:]] = by_block[:-1, ..., size + 1 :]
    matrices[:, block[1:], :, block[:-1]] = by_block[:-1, ..., size + 1 :].swapaxes(2, 3)
    targets = rows[:, size].T.reshape(system_count, -1, 1)
    solution = np.linalg.solve(matrices.reshape(system_count, size * block_count, -1), targets)
    return solution.astype(np.float64, copy=False).reshape(system_count, block_count, size).T


def _eliminate_pivots(augmented: FloatArray) -> FloatArray:
    """Return the inverse of each leading square block times the other columns, in place."""
    size = len(augmented)
    for pivot in range(size):
        columns = slice(pivot + 1, None)
        augmented[pivot, columns] *= 1 / augmented[pivot, pivot]
        for row in range(size):
            if row != pivot:
                augmented[row, columns] -= augmented[row, pivot] * augmented[pivot, columns]
    return augmented[:, size:]


def _multiply_blocks(left: FloatArray, right: FloatArray) -> FloatArray:
    return np.einsum("ikbs,kjbs->ijbs", left, right)


def _apply_blocks(matrices: FloatArray, vectors: FloatArray) -> FloatArray:
    return np.einsum("ikbs,kbs->ibs", matrices, vectors)
