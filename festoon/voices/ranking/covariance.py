"""The covariance of attributes in listeners' ratings: Figure 3 of Greene et al. (2012)."""

from typing import NamedTuple

import numpy as np

from festoon.voices.ranking.ratings import MISSING, Ratings


class AttributeCovariance(NamedTuple):
    names: list[str]
    """A scale's name, or NAME=CATEGORY for the indicator variable of a category."""
    matrix: np.ndarray
    """(names, names), each entry over the rows in which both cells are present."""

    @property
    def correlation(self) -> np.ndarray:
        deviations = np.sqrt(self.matrix.diagonal().clip(1e-12))
        return (self.matrix / np.outer(deviations, deviations)).clip(-1, 1)


def compute_covariance(ratings: Ratings) -> AttributeCovariance:
    """Return the sample covariance of the attributes over individual ratings."""
    columns: dict[str, np.ndarray] = {}
    for attribute, codes in zip(ratings.attributes, ratings.codes.T, strict=True):
        nan_mask = np.where(codes == MISSING, np.nan, 0)
        if attribute.is_ordered:
            columns[attribute.name] = codes + nan_mask
            continue
        # With two categories, the first indicator is redundant.
        for code in range(len(attribute.values) == 2, len(attribute.values)):
            columns[f"{attribute.name}={attribute.values[code]}"] = (codes == code) + nan_mask
    table = np.stack(list(columns.values()), axis=1)  # (rows, names)
    is_present, values = np.isfinite(table).astype(float), np.nan_to_num(table)
    pair_counts, sums = is_present.T @ is_present, values.T @ is_present
    products = values.T @ values - sums * sums.T / pair_counts.clip(1)
    return AttributeCovariance(list(columns), products / (pair_counts - 1).clip(1))
