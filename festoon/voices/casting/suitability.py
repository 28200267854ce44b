"""How well each voice suits a character, whatever the voices of the others."""

from collections.abc import Mapping

import numpy as np

from festoon.voices.attributes import (
    ATTRIBUTES,
    CARICATURE_VALUES,
    AttributeQuery,
    AttributeValue,
)
from festoon.voices.ranking.ranker import Ranker

type WeightedAttributes = Mapping[str, tuple[AttributeValue, float]]
"""The value of an unspecified attribute, and its weight relative to a specified one."""

DEFAULT_ATTRIBUTES: WeightedAttributes = {
    "age": ("middle-aged", 1.0), "naturalness": (5, 0.6), "evilness": (5, 0.7),
    "intelligence": (2, 0.4), "silliness": (4, 0.4), "smoothness": (4, 0.2),
    "britishness": (5, 0.15), "pitch": (3, 0.15), "shyness": (4, 0.15),
}  # fmt: skip
CLEAR_VOICE: WeightedAttributes = {"shyness": (4, 0.8), "smoothness": (5, 0.5)}
NARRATOR_VOICE: WeightedAttributes = {**CLEAR_VOICE, "gentleness": (2, 0.5)}
SPECIFIED_AGE_WEIGHT = 2.0
YOUTH_LEVELS: Mapping[AttributeValue | None, int] = {"kid": 2, "teen": 1}
TOO_YOUNG_COST, TOO_OLD_COST = 15.0, 8.0
"""Per youth level between a voice and its character: above similarity, below the penalties."""
OLD_VOICE_COST = 4.0
MISSING_KIND_COST = 6.0
"""For a giant or a robot in a voice that is not one."""
UNSUITABLE_PENALTY, CARICATURE_PENALTY = 3e3, 1e9
TRAITS = {
    "evilness": "evil", "silliness": "comic", "intelligence": "comic", "naturalness": "unnatural",
}  # fmt: skip


def find_caricature_traits(attributes: AttributeQuery) -> set[str]:
    """Return the exaggerated traits of a voice or a character. A plain one has none."""
    traits = {
        TRAITS[name]
        for name, values in CARICATURE_VALUES.items()
        if attributes.get(name) in ATTRIBUTES[name].values[values]
    }
    if attributes.get("naturalness") == 1:
        traits.add("robot")
    if "comic" in traits and attributes.get("pitch") == 1:
        traits.add("giant")
    return traits


class Suitability:
    """The costs of the bank's voices for a character, as (bank voices,) arrays."""

    def __init__(self, ranker: Ranker) -> None:
        self.ranker = ranker
        attributes = [ranker.get_attributes(profile.name) for profile in ranker.profiles]
        self.traits = [find_caricature_traits(voice) for voice in attributes]
        self.youth_levels = np.array(
            [YOUTH_LEVELS.get(voice.get("age"), 0) for voice in attributes]
        )
        self.is_old = np.array([voice.get("age") == "old" for voice in attributes])
        self.is_evil = np.array(["evil" in traits for traits in self.traits])

    def compute_mismatch(self, query: AttributeQuery, defaults: WeightedAttributes) -> np.ndarray:
        """Return nats. A character of unspecified age counts as an adult."""
        targets = {**DEFAULT_ATTRIBUTES, **defaults}
        targets |= {a: (v, SPECIFIED_AGE_WEIGHT if a == "age" else 1) for a, v in query.items()}
        costs = np.zeros(len(self.ranker.voices))
        for name, (value, weight) in targets.items():
            costs -= weight * self.ranker.compute_log_likelihoods({name: value})
        differences = self.youth_levels - YOUTH_LEVELS.get(query.get("age"), 0)
        age_costs = np.maximum(TOO_YOUNG_COST * differences, -TOO_OLD_COST * differences)
        if query.get("age") != "old":
            age_costs += OLD_VOICE_COST * self.is_old
        kinds = find_caricature_traits(query) & {"giant", "robot"}
        is_missing = np.array([not kinds <= traits for traits in self.traits])
        return costs[: len(self.traits)] + age_costs + MISSING_KIND_COST * is_missing

    def compute_penalties(self, query: AttributeQuery) -> np.ndarray:
        """Return costs that no gain in distinctness outweighs; infinite for the wrong sex."""
        traits, level = find_caricature_traits(query), YOUTH_LEVELS.get(query.get("age"), 0)
        is_unsuitable = np.abs(self.youth_levels - level) > 1
        if "age" in query and not level:
            is_unsuitable |= self.youth_levels > 0
        if "evil" in traits and level < YOUTH_LEVELS["kid"]:
            is_unsuitable |= ~self.is_evil
        is_unsupported = np.array([not voice_traits <= traits for voice_traits in self.traits])
        penalties = UNSUITABLE_PENALTY * is_unsuitable + CARICATURE_PENALTY * is_unsupported
        has_sex = self.ranker.match_sex(query.get("sex"))[: len(self.traits)]
        return np.where(has_sex, penalties, np.inf)
