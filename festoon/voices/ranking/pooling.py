"""P(value | voice) from very few ratings, by partial pooling over raters, attributes and voices.

Counts are unreliable when a voice has two ratings, from raters who use the scale differently. So
each rating becomes a percentile minus its rater's bias. A voice's mean is shrunk according to the
inter-rater agreement, towards the prediction of a factor model, and then exponentially tilts the
marginal distribution of all voices. No attribute is treated specially by name.
"""

from typing import NamedTuple

import numpy as np

from festoon.voices.attributes import Attribute
from festoon.voices.ranking.ratings import MISSING, Ratings

PRIOR_AGREEMENT, PRIOR_AGREEMENT_WEIGHT = 0.25, 0.3
"""The assumed correlation between two raters, and its weight against the measured one."""
COMMON_VARIANCE_FRACTION = 0.2
"""The fraction of a trait's variance that common factors may explain."""
FACTOR_COUNT = 10
NEW_RATER_VARIANCE = 1 / 12
"""A new rater's bias is a uniform percentile. This tempers the evidence of every attribute."""
EPSILON = 1e-6


class _VarianceComponents(NamedTuple):
    signal: np.ndarray
    """(traits,) the variance between voices."""
    noise: np.ndarray
    """(traits,) the variance between raters."""
    loadings: np.ndarray
    """(traits, factors)"""


def estimate_pooled_likelihoods(ratings: Ratings) -> list[np.ndarray]:
    """Return, for each attribute, (voices, values) probabilities."""
    voices, raters, voice_count = ratings.voice_indices, ratings.rater_indices, len(ratings.voices)
    marginals = [ratings.count_values(c).sum(axis=0) + 1 for c in range(len(ratings.attributes))]
    encodings = list(map(_build_encoding, ratings.attributes, marginals, strict=True))
    widths = [encoding.shape[1] for encoding in encodings]
    mask = np.repeat(ratings.codes != MISSING, widths, axis=1).astype(float)  # (rows, traits)
    scores = np.hstack([e[codes] for e, codes in zip(encodings, ratings.codes.T, strict=True)])
    scores = (scores - (scores * mask).sum(axis=0) / mask.sum(axis=0).clip(1)) * mask

    counts = _sum_by_group(mask, voices, voice_count)  # (voices, traits)
    voice_means = _sum_by_group(scores, voices, voice_count) / counts.clip(1)
    residuals = (scores - voice_means[voices]) * mask
    rater_biases = _sum_by_group(residuals, raters) / (_sum_by_group(mask, raters) + 1)
    scores -= rater_biases[raters] * mask
    sums = _sum_by_group(scores, voices, voice_count)

    variances = _estimate_variances(scores, mask, sums, counts)
    traits = _compute_posterior_means(sums / counts.clip(1), counts, variances)
    weights = 1 / (variances.noise + NEW_RATER_VARIANCE)
    is_scale = np.repeat([isinstance(a.values[0], int) for a in ratings.attributes], widths)
    leniency = np.sqrt(variances.signal + variances.noise) * is_scale
    traits = _remove_leniency(traits, residuals, leniency, weights)
    tilts = np.split(weights * traits, np.cumsum(widths), axis=1)
    tables = [m * np.exp(t @ e.T) for m, t, e in zip(marginals, tilts, encodings, strict=False)]
    return [table / table.sum(axis=1, keepdims=True) for table in tables]


def _build_encoding(attribute: Attribute, counts: np.ndarray) -> np.ndarray:
    """Return (values, traits): a percentile for ordered values, else one-hot indicators."""
    if attribute.is_ordered or len(counts) <= 2:
        return ((counts.cumsum() - counts / 2) / counts.sum())[:, None]
    return np.eye(len(counts)) / 2


def _sum_by_group(rows: np.ndarray, groups: np.ndarray, group_count: int = 0) -> np.ndarray:
    """Return the (groups, traits) sums of (rows, traits)."""
    return np.stack([np.bincount(groups, column, group_count) for column in rows.T], axis=1)


def _estimate_variances(
    scores: np.ndarray, mask: np.ndarray, sums: np.ndarray, counts: np.ndarray
) -> _VarianceComponents:
    """Estimate the signal as the covariance between different ratings of one voice."""
    pair_counts = counts.T @ counts - mask.T @ mask
    covariance = (sums.T @ sums - scores.T @ scores) / pair_counts.clip(1)  # (traits, traits)
    variance = (scores**2).sum(axis=0) / mask.sum(axis=0).clip(1) + EPSILON
    sample = np.where(pair_counts.diagonal() > 0, covariance.diagonal() / variance, PRIOR_AGREEMENT)
    agreement = sample + PRIOR_AGREEMENT_WEIGHT * (PRIOR_AGREEMENT - sample)
    signal = variance * agreement.clip(0.02, 0.95)
    eigenvalues, eigenvectors = np.linalg.eigh(covariance)
    scales = np.sqrt(COMMON_VARIANCE_FRACTION * eigenvalues[-FACTOR_COUNT:].clip(0))
    return _VarianceComponents(signal, variance - signal, eigenvectors[:, -FACTOR_COUNT:] * scales)


def _compute_posterior_means(
    means: np.ndarray, counts: np.ndarray, variances: _VarianceComponents
) -> np.ndarray:
    """Return (voices, traits) under a factor model, given each voice's mean rating."""
    signal, noise, loadings = variances
    specific_variance = (1 - COMMON_VARIANCE_FRACTION) * signal
    precision = counts / (counts * specific_variance + noise)
    information = np.einsum("vt,tf,tg->vfg", precision, loadings, loadings, optimize=True)
    information += np.eye(loadings.shape[1])
    factors = np.linalg.solve(information, ((precision * means) @ loadings)[..., None])[..., 0]
    predictions = factors @ loadings.T
    return predictions + specific_variance * precision * (means - predictions)


def _remove_leniency(
    traits: np.ndarray, residuals: np.ndarray, leniency: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Subtract from `traits` their component along `leniency`, the all-ratings-high direction.

    Otherwise every query of a severe rater would match the voice with the lowest ratings. The
    subtracted fraction is the raters' variance in that direction in excess of chance.
    """
    projection = leniency * weights / max(leniency**2 @ weights, EPSILON)
    observed, expected = np.sum((residuals @ projection) ** 2), np.sum(residuals**2 @ projection**2)
    excess = max(0, 1 - expected / observed) if observed > EPSILON else 0
    return traits - excess * np.outer(traits @ projection, leniency)
