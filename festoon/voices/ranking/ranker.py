"""Naive Bayes over any subset of attributes: section 3 of Greene et al. (2012)."""

import math
from collections.abc import Iterable, Sequence
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple

import numpy as np

from festoon.voices.attributes import (
    ATTRIBUTES,
    Attribute,
    AttributeQuery,
    AttributeValue,
    VoiceProfile,
    get_attribute,
    parse_attribute,
)
from festoon.voices.bank.profiles import load_profiles
from festoon.voices.directories import list_stored_ratings
from festoon.voices.ranking.descriptions import parse_terms_strictly
from festoon.voices.ranking.likelihoods import (
    LikelihoodOptions,
    estimate_likelihoods,
    normalize_counts,
)
from festoon.voices.ranking.priors import fit_prior, parse_constraint
from festoon.voices.ranking.ratings import (
    MISSING,
    MODEL_SUFFIX,
    Ratings,
    parse_ratings,
    read_rating_texts,
)
from festoon_core.errors import UsageError
from festoon_core.formatting import format_choices

PROFILE_WEIGHT = 0.5
"""A profile counts as half a rating, so that a single listener outweighs it."""


class VoiceMatch(NamedTuple):
    """A voice, and the posterior probability that the query describes it."""

    name: str
    score: float


class _LikelihoodTable(NamedTuple):
    log_likelihoods: np.ndarray
    """(values, voices)"""
    log_means: np.ndarray
    """(values,) the log of the mean likelihood over the voices."""
    typical_codes: np.ndarray
    """(voices,) the index of each voice's typical value, or MISSING."""


class Ranker:
    """Ranks the voices that have an estimated profile, listeners' ratings, or both.

    Args:
        profiles: The estimated attributes of voices.
        ratings: Listeners' ratings, which may add voices and attributes.
        options: How likelihoods are estimated.
        priors: Constraints such as "sex=female:0.4". Without any, the prior is uniform.

    Raises:
        UsageError: There are no voices, a scale conflicts with the bank's, or `priors` is invalid.
    """

    def __init__(
        self,
        profiles: Sequence[VoiceProfile] = (),
        ratings: Ratings | None = None,
        options: LikelihoodOptions | None = None,
        priors: Iterable[str] = (),
    ) -> None:
        self.profiles, self.options = tuple(profiles), options or LikelihoodOptions()
        ratings = ratings.drop_clip_column() if ratings else None
        names = {profile.name.casefold(): profile.name for profile in profiles}
        for name in ratings.voices if ratings else ():
            names.setdefault(name.casefold(), name)
        if not names:
            raise UsageError("there are no voices to rank")
        self.voices = tuple(names.values())
        self._indices = {key: index for index, key in enumerate(names)}
        self.attributes = dict(ATTRIBUTES) if profiles else {}
        for attribute in ratings.attributes if ratings else ():
            if self.attributes.setdefault(attribute.name, attribute) != attribute:
                expected = ATTRIBUTES[attribute.name].format_values()
                raise UsageError(f"ratings of {attribute.name} must use the bank's {expected}")
        self._tables = self._build_tables(ratings)
        self.prior = fit_prior(len(names), {text: self._build_constraint(text) for text in priors})

    def rank(self, query: AttributeQuery | str) -> list[VoiceMatch]:
        """Return the voices for `query`, best first; those of the wrong sex last, with score 0.

        A voice is omitted if it has data on none of the attributes in `query`.
        """
        query = self.parse_query(query)
        scores = self.compute_log_likelihoods(query)
        posterior = np.where(self.match_sex(query.get("sex")), self.prior, 0)
        if query:
            has_data = np.any([self._tables[a].typical_codes != MISSING for a in query], axis=0)
        else:
            has_data = np.ones(len(self.voices), bool)
        is_eligible = has_data & (posterior > 0)
        posterior[~is_eligible] = 0
        if is_eligible.any():
            posterior[is_eligible] *= np.exp(scores[is_eligible] - scores[is_eligible].max())
            posterior /= posterior.sum()
        order = np.lexsort((-scores, ~is_eligible, -posterior))
        order = order[has_data[order]].tolist()
        probabilities = posterior.tolist()
        return [VoiceMatch(self.voices[index], probabilities[index]) for index in order]

    def explain(
        self, query: AttributeQuery | str, voice: str, rival: str | None = None
    ) -> dict[str, float]:
        """Return each attribute's likelihood ratio of `voice` to `rival`, in descending order.

        Without `rival`, the denominator is the mean likelihood over all voices.
        """
        ratios = {}
        for name, value in self.parse_query(query).items():
            table, code = self._tables[name], self.attributes[name].values.index(value)
            row = table.log_likelihoods[code]
            baseline = table.log_means[code] if rival is None else row[self.get_voice_index(rival)]
            ratios[name] = math.exp(row[self.get_voice_index(voice)] - baseline)
        return dict(sorted(ratios.items(), key=lambda item: -item[1]))

    def get_attributes(self, voice: str) -> dict[str, AttributeValue]:
        """Return the typical values of `voice`: the median of a scale, or the modal category."""
        index = self.get_voice_index(voice)
        codes = {name: table.typical_codes[index] for name, table in self._tables.items()}
        return {a: self.attributes[a].values[code] for a, code in codes.items() if code != MISSING}

    def parse_query(self, query: AttributeQuery | str) -> dict[str, AttributeValue]:
        """Return `query` in canonical form, or raise a UsageError that lists the valid values."""
        if isinstance(query, str):
            query = parse_terms_strictly([query], self.attributes).attributes
        pairs = (parse_attribute(name, value, self.attributes) for name, value in query.items())
        return {
            name: value
            for name, value in pairs
            if not (self.options.drop_threes and value == self.attributes[name].midpoint)
        }

    def compute_log_likelihoods(self, query: AttributeQuery) -> np.ndarray:
        """Return (voices,) log P(query | voice), for a `query` in canonical form."""
        total = np.zeros(len(self.voices))
        for name, value in query.items():
            total += self._tables[name].log_likelihoods[self.attributes[name].values.index(value)]
        return total

    def match_sex(self, sex: AttributeValue | None) -> np.ndarray:
        """Return (voices,) whether each voice's sex is `sex` or unknown. None matches all."""
        if sex is None:
            return np.ones(len(self.voices), bool)
        code = self.attributes["sex"].values.index(sex)
        return np.isin(self._tables["sex"].typical_codes, [code, MISSING])

    def get_voice_index(self, voice: str) -> int:
        if voice.casefold() not in self._indices:
            raise UsageError(f"unknown voice {voice!r}; expected {format_choices(self.voices)}")
        return self._indices[voice.casefold()]

    def _build_tables(self, ratings: Ratings | None) -> dict[str, _LikelihoodTable]:
        rated, tables = {}, {}
        rows = [self.get_voice_index(voice) for voice in ratings.voices] if ratings else []
        if ratings and rows:
            for column, table in enumerate(estimate_likelihoods(ratings, self.options)):
                rated[ratings.attributes[column].name] = ratings.count_values(column), table
        for name, attribute in self.attributes.items():
            counts = np.zeros((len(self.voices), len(attribute.values)))
            for profile in self.profiles:
                counts[self.get_voice_index(profile.name)] = profile.distributions.get(name, 0)
            counts *= PROFILE_WEIGHT
            has_profile, pooled = counts.any(axis=1, keepdims=True), np.zeros_like(counts)
            if name in rated:
                rating_counts, pooled[rows] = rated[name]
                counts[rows] += rating_counts
            # A profile compensates for missing listeners, so it takes the role of pooling.
            is_pooled = pooled.any(axis=1, keepdims=True) & ~has_profile
            table = np.where(is_pooled, pooled, normalize_counts(attribute, counts, self.options))
            codes = _find_typical_codes(attribute, counts)
            tables[name] = _LikelihoodTable(np.log(table).T.copy(), np.log(table.mean(0)), codes)
        return tables

    def _build_constraint(self, text: str) -> tuple[np.ndarray, float]:
        """Return the (voices,) mask and the share of the prior constraint `text`."""
        name, values, share = parse_constraint(text)
        if name.lower() == "voice":
            return np.isin(range(len(self.voices)), [*map(self.get_voice_index, values)]), share
        attribute = get_attribute(name, self.attributes)
        codes = [attribute.values.index(attribute.parse_value(value)) for value in values]
        return np.isin(self._tables[attribute.name].typical_codes, codes), share


def _find_typical_codes(attribute: Attribute, counts: np.ndarray) -> np.ndarray:
    totals = counts.sum(axis=1)
    scores = 2 * counts.cumsum(axis=1) >= totals[:, None] if attribute.is_ordered else counts
    return np.where(totals > 0, scores.argmax(axis=1), MISSING)


def load_ranker(
    ratings: Iterable[Path | str] = (),
    options: LikelihoodOptions | None = None,
    priors: Iterable[str] = (),
) -> Ranker:
    """Return a `Ranker` of the bank, with the stored ratings and those in the files `ratings`.

    Raises:
        FestoonError: A ratings file, a user's recipe or one of `priors` is invalid.
    """
    profiles = load_profiles()
    stored, given = read_rating_texts(list_stored_ratings()), read_rating_texts(ratings)
    merged = parse_ratings(stored | given, strict=True) if stored or given else None
    if merged:  # a stored file may rate a removed voice, and any file a superseded model
        given_names = (parse_ratings(given) if stored else merged).voices if given else ()
        names = [*(p.name for p in profiles), *filterfalse(MODEL_SUFFIX.search, given_names)]
        merged = merged.select_voices({name.casefold() for name in names})
    return Ranker(profiles, merged, options, priors)


def rank(words: str = "", **attributes: AttributeValue) -> list[VoiceMatch]:
    """Return the bank's voices, best first. To rank repeatedly, use `load_ranker`.

    Args:
        words: A description, such as "a wicked queen".
        **attributes: Values that take precedence over `words`, such as `pitch=2`.

    Raises:
        UsageError: An attribute or value is unknown, or `words` describes no attribute.
    """
    ranker = load_ranker()
    return ranker.rank(ranker.parse_query(words) | ranker.parse_query(attributes))
