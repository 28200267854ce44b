"""Logistic regressions from a character's features to its sex, its age and its traits."""

import json
import math
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from festoon.story.script.cues import DATA_DIRECTORY
from festoon.story.script.features import Feature

WEIGHTS_PATH = DATA_DIRECTORY / "attribute-weights.json"
MAX_QUOTED_WORDS = 3
MIN_QUOTED_CONTRIBUTION = 0.25
"""In nats."""

type Weights = Mapping[str, Mapping[str, Mapping[str, float]]]
"""weights[target][label][feature name]"""


class Prediction(NamedTuple):
    probability: float
    evidence: tuple[str, ...]
    """The evidence of the features that contribute most to `probability`."""


@cache
def load_weights() -> Weights:
    return json.loads(WEIGHTS_PATH.read_text("utf-8"))["weights"]


def predict_labels(
    features: Mapping[str, Feature], weights: Mapping[str, Mapping[str, float]]
) -> dict[str, Prediction]:
    """Return a prediction for each label of one target, by a softmax over `weights[label]`."""
    scores, words = {}, {}
    for label, row in weights.items():
        terms = [(row[name] * f.value, f.evidence) for name, f in features.items() if name in row]
        scores[label] = sum(contribution for contribution, _ in terms)
        quoted = (w for c, w in sorted(terms, reverse=True) if w and c >= MIN_QUOTED_CONTRIBUTION)
        words[label] = tuple(dict.fromkeys(quoted))[:MAX_QUOTED_WORDS]
    odds = {label: math.exp(score - max(scores.values())) for label, score in scores.items()}
    return {label: Prediction(odds[label] / sum(odds.values()), words[label]) for label in odds}
