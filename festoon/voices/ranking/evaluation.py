"""The n-best accuracy of the ranker on held-out ratings: section 3.1 of Greene et al. (2012)."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from festoon.voices.attributes import Attribute
from festoon.voices.ranking.covariance import AttributeCovariance, compute_covariance
from festoon.voices.ranking.descriptions import extract_attributes
from festoon.voices.ranking.likelihoods import LikelihoodOptions, estimate_likelihoods
from festoon.voices.ranking.ratings import MISSING, Ratings, read_ratings
from festoon_core.errors import FestoonError, UsageError

type HoldOut = Literal["split", "rater"]

TOP_N = range(1, 11)
SPLIT_COUNT, TEST_STRIDE = 10, 5
MAX_FOLDS = 50
"""More raters than this are held out in groups, so that the time grows linearly."""
PAPER_VOICE_COUNT, MAX_BANK_SIZE = 31, 100
"""A file with more voices than MAX_BANK_SIZE is a population, from which sets of 31 are drawn."""
QUERY_BATCH_SIZE = 512
TIE_TOLERANCE = 1e-9
_ALL_COLUMNS = "all"


@dataclass(frozen=True)
class RankerEvaluation:
    """Each curve gives, for n from 1 to 10, how often the target voice is among the best n."""

    hold_out: HoldOut
    fold_count: int
    voice_count: int
    rater_count: int
    rating_count: int
    candidate_count: int
    """The size of each ranking: all voices, or the target and a random set."""
    top: list[float]
    top_of_all_voices: list[float]
    subset_curves: dict[str, list[float]]
    """The curves for queries with only sex, only age, both, or all other attributes."""
    subset_columns: dict[str, list[str]]
    covariance: AttributeCovariance

    @property
    def chance(self) -> list[float]:
        return [min(1, n / self.candidate_count) for n in TOP_N]

    def compute_gain_share(self, subset: str) -> float | None:
        """Return the fraction of the gain over chance that `subset` achieves; None without gain."""
        gain = sum(self.top) - sum(self.chance)
        subset_gain = sum(self.subset_curves[subset]) - sum(self.chance)
        return subset_gain / gain if gain > TIE_TOLERANCE else None

    def to_dict(self) -> dict[str, object]:
        return {
            "top": _index_curve(self.top),
            "chance": _index_curve(self.chance),
            "hold_out": self.hold_out,
            "folds": self.fold_count,
            "voices": self.voice_count,
            "raters": self.rater_count,
            "ratings": self.rating_count,
            "among": self.candidate_count,
            "top_of_all_voices": _index_curve(self.top_of_all_voices),
            "parts": {
                subset: {
                    "columns": columns,
                    "top": _index_curve(self.subset_curves[subset]),
                    "share": self.compute_gain_share(subset),
                }
                for subset, columns in self.subset_columns.items()
            },
            "attributes": self.covariance.names,
            "covariance": self.covariance.matrix.round(4).tolist(),
            "correlation": self.covariance.correlation.round(4).tolist(),
        }


def _index_curve(curve: list[float]) -> dict[str, float]:
    return {str(n): round(value, 4) for n, value in zip(TOP_N, curve, strict=True)}


def evaluate(
    ratings: Ratings | Path | str,
    hold_out: HoldOut = "split",
    options: LikelihoodOptions | None = None,
    among: int | None = None,
    seed: int = 0,
) -> RankerEvaluation:
    """Rank the voices for each held-out rating, with a model of only the other ratings.

    Args:
        ratings: Listeners' ratings, or the path of a ratings file.
        hold_out: "split" for ten random 80/20 splits, or "rater" for each rater in turn.
        options: How likelihoods are estimated.
        among: The size of the random sets of voices; by default all, or 31 if there are over 100.
        seed: Seeds the random splits.

    Raises:
        UsageError: `hold_out` is unknown, or `among` is below 2.
        FestoonError: The file is invalid, or has too few voices or raters.
    """
    all_ratings = ratings if isinstance(ratings, Ratings) else read_ratings(ratings)
    ratings, voice_count = all_ratings.drop_clip_column(), len(all_ratings.voices)
    if among is not None and among < 2:
        raise UsageError(f"among must be at least 2, got {among}")
    if voice_count < 2:
        raise FestoonError(f"a ranking requires ratings of at least 2 voices, got {voice_count}")
    default_among = PAPER_VOICE_COUNT if voice_count > MAX_BANK_SIZE else voice_count
    among = min(among or default_among, voice_count)
    subsets = _partition_columns(ratings.attributes)
    groups = {_ALL_COLUMNS: list(range(len(ratings.attributes))), **subsets}
    masks = _generate_test_masks(ratings, hold_out, seed)
    folds = [count_ranks(ratings, mask, groups, options or LikelihoodOptions()) for mask in masks]
    histograms = {group: np.sum([fold[group] for fold in folds], axis=0) for group in groups}
    return RankerEvaluation(
        hold_out=hold_out,
        fold_count=len(folds),
        voice_count=voice_count,
        rater_count=len(ratings.raters),
        rating_count=len(ratings.codes),
        candidate_count=among,
        top=compute_accuracy_curve(histograms[_ALL_COLUMNS], among),
        top_of_all_voices=compute_accuracy_curve(histograms[_ALL_COLUMNS], voice_count),
        subset_curves={name: compute_accuracy_curve(histograms[name], among) for name in subsets},
        subset_columns={s: [ratings.attributes[c].name for c in subsets[s]] for s in subsets},
        covariance=compute_covariance(all_ratings),
    )


def _generate_test_masks(ratings: Ratings, hold_out: HoldOut, seed: int) -> Iterator[np.ndarray]:
    """Return a (rows,) mask of the held-out ratings for each fold."""
    if hold_out == "split":
        rng = np.random.default_rng(seed)
        return (_sample_stratified_mask(ratings, rng) for _ in range(SPLIT_COUNT))
    if hold_out != "rater":
        raise UsageError(f"hold_out must be split or rater, got {hold_out!r}")
    if (rater_count := len(ratings.raters)) < 2:
        raise FestoonError(f"holding out a rater requires at least 2 raters, got {rater_count}")
    folds = ratings.rater_indices % MAX_FOLDS
    return (folds == fold for fold in range(min(rater_count, MAX_FOLDS)))


def _sample_stratified_mask(ratings: Ratings, rng: np.random.Generator) -> np.ndarray:
    """Select a fifth of each voice's ratings.

    Unstratified, the voices with most test rows would have least training, and lose near ties.
    """
    voice_keys = rng.permutation(len(ratings.voices))[ratings.voice_indices]
    is_test = np.zeros(len(voice_keys), bool)
    is_test[np.lexsort((rng.random(len(voice_keys)), voice_keys))[::TEST_STRIDE]] = True
    return is_test


def _partition_columns(attributes: tuple[Attribute, ...]) -> dict[str, list[int]]:
    """Find the columns on sex and age: those so named, or named by words such as "feminine"."""
    topics = [{a.name} & {"sex", "age"} or set(extract_attributes(a.name)) for a in attributes]
    sex, age = ([c for c, topic in enumerate(topics) if topic == {n}] for n in ("sex", "age"))
    others = [column for column in range(len(attributes)) if column not in sex + age]
    subsets = {"sex": sex, "age": age, "sex and age": sex and age and sex + age}
    subsets["the rest"] = others if sex or age else []
    return {name: columns for name, columns in subsets.items() if columns}


def count_ranks(
    ratings: Ratings,
    is_test: np.ndarray,
    groups: Mapping[str, list[int]],
    options: LikelihoodOptions,
) -> dict[str, np.ndarray]:
    """Return, for each group of columns, a (voices,) histogram of the target voice's rank.

    Each test rating is an independent query.
    """
    training, queries = _split_ratings(ratings, is_test, options)
    # MISSING indexes the last row, which is zero.
    tables = [np.log(table.T) for table in estimate_likelihoods(training, options)]
    tables = [np.vstack([table, np.zeros_like(table[0])]) for table in tables]
    histograms = {group: np.zeros(len(ratings.voices)) for group in groups}
    for start in range(0, len(queries), QUERY_BATCH_SIZE):
        rows = slice(start, start + QUERY_BATCH_SIZE)
        targets = ratings.voice_indices[is_test][rows]
        for group, columns in groups.items():
            scores = np.zeros((len(targets), len(ratings.voices)))
            for column in columns:
                scores += tables[column][queries[rows, column]]
            histograms[group] += _compute_rank_histogram(scores, targets)
    return histograms


def _split_ratings(
    ratings: Ratings, is_test: np.ndarray, options: LikelihoodOptions
) -> tuple[Ratings, np.ndarray]:
    """Return the training ratings and the test rows' codes, on scales fitted to the former."""
    attributes, codes = [], np.empty_like(ratings.codes)
    for column, attribute in enumerate(ratings.attributes):
        original = ratings.codes[:, column]
        observed = np.unique(original[~is_test & (original != MISSING)])
        restricted, code_map = _restrict_attribute(attribute, observed)
        attributes.append(restricted)
        codes[:, column] = code_map[original]
        if options.drop_threes and attribute.midpoint is not None:
            is_midpoint = original == attribute.values.index(attribute.midpoint)
            codes[is_test & is_midpoint, column] = MISSING
    recoded = replace(ratings, attributes=tuple(attributes), codes=codes)
    return recoded.select_rows(~is_test), codes[is_test]


def _restrict_attribute(attribute: Attribute, codes: np.ndarray) -> tuple[Attribute, np.ndarray]:
    """Restrict `attribute` to the sorted `codes`; also return each old code's new one."""
    code_map = np.full(len(attribute.values) + 1, MISSING)
    if not len(codes):
        return replace(attribute, values=attribute.values[:1]), code_map
    if attribute.is_ordered:
        code_map[:-1] = np.arange(len(attribute.values)).clip(codes[0], codes[-1]) - codes[0]
        return replace(attribute, values=attribute.values[codes[0] : codes[-1] + 1]), code_map
    code_map[codes] = range(len(codes))
    return replace(attribute, values=tuple(attribute.values[code] for code in codes)), code_map


def _compute_rank_histogram(scores: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Return (voices,) counts of the targets' ranks. A tie is spread evenly over its ranks."""
    target_scores = scores[np.arange(len(scores)), targets][:, None]
    starts = (scores > target_scores + TIE_TOLERANCE).sum(axis=1)
    ends = (scores >= target_scores - TIE_TOLERANCE).sum(axis=1)
    weights, size = 1 / (ends - starts), scores.shape[1] + 1
    return np.cumsum(np.bincount(starts, weights, size) - np.bincount(ends, weights, size))[:-1]


def compute_accuracy_curve(histogram: np.ndarray, set_size: int) -> list[float]:
    """Return the n-best accuracy, averaged exactly over all sets that contain the target."""
    distractor_count, draw_count = len(histogram) - 1, set_size - 1
    log_factorial = np.array([math.lgamma(n + 1) for n in range(len(histogram))])

    def compute_log_binomial(n: np.ndarray, k: np.ndarray) -> np.ndarray:
        values = log_factorial[n] - log_factorial[k] - log_factorial[abs(n - k)]
        return np.where(k <= n, values, -np.inf)

    ranks, set_ranks = np.arange(len(histogram))[:, None], np.arange(min(len(TOP_N), set_size))
    hypergeometric = np.exp(
        compute_log_binomial(ranks, set_ranks)
        + compute_log_binomial(distractor_count - ranks, draw_count - set_ranks)
        - compute_log_binomial(np.array(distractor_count), np.array(draw_count))
    )
    curve = np.cumsum(histogram @ hypergeometric / histogram.sum()).clip(0, 1).tolist()
    return curve + [1.0] * (len(TOP_N) - len(curve))
