"""Maximum a posteriori fitting of the attribute classifiers, from the priors in priors.toml."""

import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from festoon.story.script.features import Feature
from scripts.build.characters.dataset import DATA_DIRECTORY, LabelledCharacter

PRIORS = tomllib.loads((DATA_DIRECTORY / "priors.toml").read_text("utf-8"))
LABELS = {"sex": ("female", "male"), "age": ("child", "young", "adult", "old")}
TRAIT_LABELS = ("yes", "no")
OPPOSITE_CLASSES = {"female": "male", "feminine": "masculine"}
MIN_PRIOR_DEVIATION, RELATIVE_PRIOR_DEVIATION = 0.25, 0.2
MAX_PRIOR_DEVIATION = 0.75
"""So that a few misattributed examples do not cancel a rare but decisive cue."""
SOURCE_WEIGHTS = {"modern": 2.0, "standard-ebooks": 1.5}
"""Tales are most of the set, but not most of what users read."""


class Parameter(NamedTuple):
    prior: float
    is_free: bool
    """Whether its sign may differ from that of `prior`."""
    terms: list[tuple[str, str]]
    """The (label, feature name) pairs that share it."""


class FeatureRow(NamedTuple):
    book: str
    character: LabelledCharacter
    features: Mapping[str, Feature]


def list_parameters(target: str) -> Iterator[Parameter]:
    for label, table in PRIORS[target].items():
        for cue_class, priors in table.items():
            for channel, prior in priors.items():
                is_free = cue_class == "other"
                terms = [(label, channel if is_free else f"{channel}:{cue_class}")]
                if target == "sex" and not is_free:
                    opposite = " ".join(OPPOSITE_CLASSES.get(w, w) for w in cue_class.split())
                    terms.append(("male", f"{channel}:{opposite}"))
                yield Parameter(prior, is_free, terms)


def get_true_labels(target: str, character: LabelledCharacter) -> set[str]:
    """Return the labels that are correct for `character`; none if the example is no evidence."""
    if target == "sex":
        return {character.sex} - {""}
    if target == "age":
        return {"adult", "old"} if character.age == "grown" else {character.age}
    if target in character.traits:
        return {"yes"}
    return set() if "ambiguous" in character.traits and target in ("villain", "silly") else {"no"}


def fit_weights(target: str, rows: Sequence[FeatureRow]) -> dict[str, dict[str, float]]:
    """Return `weights[label][feature name]` for `target`."""
    labels, parameters = LABELS.get(target, TRAIT_LABELS), list(list_parameters(target))
    rows = [row for row in rows if get_true_labels(target, row.character)]
    design = np.zeros((len(rows), len(labels), len(parameters)))
    columns = defaultdict(list)
    for column, parameter in enumerate(parameters):
        for label, name in parameter.terms:
            columns[name].append((labels.index(label), column))
    for index, row in enumerate(rows):
        for name in row.features.keys() & columns.keys():
            for label_index, column in columns[name]:
                design[index, label_index, column] = row.features[name].value
    is_true = np.array([[n in get_true_labels(target, r.character) for n in labels] for r in rows])
    repeats = Counter((row.book, row.character) for row in rows)
    row_weights = np.array(
        [SOURCE_WEIGHTS.get(r.book.split(":")[0], 1) / repeats[r.book, r.character] for r in rows]
    )
    values = _maximize_posterior(design, is_true, row_weights, parameters)
    weights: dict[str, dict[str, float]] = {label: {} for label in labels}
    for parameter, value in zip(parameters, values.round(2).tolist(), strict=True):
        for label, name in parameter.terms if value else ():
            weights[label][name] = value
    return weights


def _maximize_posterior(
    design: np.ndarray, is_true: np.ndarray, row_weights: np.ndarray, parameters: list[Parameter]
) -> np.ndarray:
    """`design` is (rows, labels, parameters), and `is_true` is (rows, labels)."""
    means = np.array([parameter.prior for parameter in parameters], float)
    deviations = MIN_PRIOR_DEVIATION + RELATIVE_PRIOR_DEVIATION * np.abs(means)
    deviations = deviations.clip(max=MAX_PRIOR_DEVIATION)
    matrix = design.reshape(-1, len(means))

    def compute_loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        scores = (matrix @ values).reshape(is_true.shape)
        true_scores = np.where(is_true, scores, -np.inf)
        total, true_total = (logsumexp(s, axis=1, keepdims=True) for s in (scores, true_scores))
        errors = (np.exp(scores - total) - np.exp(true_scores - true_total)) * row_weights[:, None]
        z_scores = (values - means) / deviations
        loss = row_weights @ (total - true_total)[:, 0] + z_scores @ z_scores / 2
        return loss, errors.ravel() @ matrix + z_scores / deviations

    bounds = [(None if parameter.is_free else 0, None) for parameter in parameters]
    return minimize(compute_loss, means, jac=True, bounds=bounds, options={"ftol": 1e-6}).x
