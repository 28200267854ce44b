"""Estimates a distribution for each attribute from measurements and declared values.

The rules come from phonetics and are not fitted, because there are no listeners' ratings to fit.
"""

import math
import operator

from festoon.voices.attributes import ATTRIBUTES, AttributeQuery, AttributeValue
from festoon.voices.bank.measurements import VoiceMeasurements

type Distribution = tuple[float, ...]

MEASURED_SIGMA, DECLARED_SIGMA, DEFAULT_SIGMA = 0.7, 0.9, 1.5
CATEGORY_SIGMAS = {"sex": 0.3, "age": 0.45}
DECLARED_WEIGHT = 0.75
"""The mixture weight of a declared value in an attribute that is also measured."""
SEX_BOUNDARY_HERTZ, SEX_BOUNDARY_TRACT_LENGTH = 148, 1.13
UNMEASURABLE_DEFAULTS = {"intelligence": 2, "evilness": 5, "silliness": 4, "britishness": 5}


def estimate_attributes(
    measurements: VoiceMeasurements, declared: AttributeQuery
) -> dict[str, Distribution]:
    """Return a probability for each value of each attribute."""
    measured = _estimate_sex_and_age(measurements) | _estimate_scales(measurements)
    return {name: _mix_sources(name, measured.get(name), declared.get(name)) for name in ATTRIBUTES}


def _mix_sources(
    name: str, measured: Distribution | None, declared_value: AttributeValue | None
) -> Distribution:
    attribute = ATTRIBUTES[name]
    if declared_value is None:
        return measured or attribute.compute_gaussian(UNMEASURABLE_DEFAULTS[name], DEFAULT_SIGMA)
    declared = attribute.compute_gaussian(declared_value, CATEGORY_SIGMAS.get(name, DECLARED_SIGMA))
    pairs = zip(declared, measured or declared, strict=True)
    return tuple(DECLARED_WEIGHT * a + (1 - DECLARED_WEIGHT) * b for a, b in pairs)


def _estimate_scales(voice: VoiceMeasurements) -> dict[str, Distribution]:
    roughness = _rescale(voice.jitter, 0.02, 0.5)
    breathiness = _rescale(voice.harmonicity, 6, 1)
    brightness = _rescale(voice.tilt, -12.5, -8)
    pitch_variation = _rescale(voice.pitch_range, 2.5, 8.5)
    monotony = _rescale(voice.pitch_range, 2.5, 0.5)
    pitch_extremity = max(_rescale(voice.pitch, 260, 380), _rescale(voice.pitch, 90, 55))
    means = {
        "gentleness": 1.3 + 1.6 * brightness + 2.6 * roughness,
        "shyness": 2.2 + 1.8 * pitch_variation + 1.3 * brightness,
        "naturalness": 4.7 - 4 * monotony - 2.5 * pitch_extremity - roughness,
        "smoothness": 4.7 - 3 * roughness - 1.2 * breathiness,
        "pitch": 3 + 2.5 * math.log2(voice.pitch / 160),
    }
    return {name: ATTRIBUTES[name].compute_gaussian(means[name], MEASURED_SIGMA) for name in means}


def _rescale(value: float, start: float, end: float) -> float:
    """Map `start` to 0 and `end` to 1 linearly, and clip to [0, 1]."""
    return min(max((value - start) / (end - start), 0), 1)


def _estimate_sex_and_age(voice: VoiceMeasurements) -> dict[str, Distribution]:
    """Low F0 and a long tract indicate male; high F0 a child; a low rate and tremor old age."""
    male_logit = math.log2(SEX_BOUNDARY_HERTZ / voice.pitch) * 8
    male_logit += math.log(voice.tract_length / SEX_BOUNDARY_TRACT_LENGTH) * 15
    male = 1 / (1 + math.exp(-male_logit))
    # An adolescent boy has a woman's F0 with nearly a man's tract length.
    teen = _rescale(voice.pitch, 128, 150) if male > 0.5 else _rescale(voice.pitch, 205, 225)
    kid = _rescale(voice.pitch, 228, 250)
    old = min(0.5 * _rescale(voice.rate, 4.9, 4.2) + 0.7 * _rescale(voice.tremor, 0.1, 0.4), 1)
    teen_or_adult = (1 - kid) * (1 - old)
    weights = (kid, teen_or_adult * teen, teen_or_adult * (1 - teen), (1 - kid) * old)
    age = ATTRIBUTES["age"]
    components = [age.compute_gaussian(value, CATEGORY_SIGMAS["age"]) for value in age.values]
    columns = zip(*components, strict=True)
    ages = (sum(map(operator.mul, weights, column, strict=True)) for column in columns)
    return {"sex": (male, 1 - male), "age": tuple(ages)}
