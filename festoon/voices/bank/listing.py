"""The bank as records, and as text for the terminal."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypedDict

from festoon.voices.attributes import ATTRIBUTES, AttributeValue, describe_attributes
from festoon.voices.bank.catalog import is_bundled, load_catalog
from festoon.voices.bank.measurements import NEAR_DUPLICATE_DISTANCE
from festoon.voices.bank.profiles import get_measurements
from festoon.voices.bank.recipe import format_recipe
from festoon.voices.ranking.ranker import Ranker, load_ranker
from festoon_core.formatting import align_columns

TYPICAL_VALUES = {
    "intelligence": (2,), "evilness": (4, 5), "silliness": (4,), "gentleness": (2,),
    "britishness": (4, 5), "shyness": (4,), "naturalness": (4, 5), "smoothness": (4, 5),
    "pitch": (4,),
}  # fmt: skip
"""The values that most voices have, which a summary omits."""
UNITS = {
    "pitch": "Hz", "pitch_range": "semitones", "rate": "syllables a second",
    "tract_length": "times slt's", "tilt": "dB an octave", "harmonicity": "dB",
    "jitter": "semitones", "tremor": "semitones", "loudness": "dB of full scale",
}  # fmt: skip


class VoiceRecord(TypedDict):
    """One element of `festoon voices list --json`. `file` is None for a bundled recipe."""

    name: str
    attributes: dict[str, AttributeValue]
    is_caricature: bool
    description: str
    distributions: dict[str, dict[str, float]]
    measurements: dict[str, float | tuple[float, ...]]
    recipe: dict[str, float | dict[str, float]]
    file: str | None


def list_voices(ratings: Iterable[Path | str] = ()) -> list[VoiceRecord]:
    """Return a record for each voice of the bank: the bundled ones, then the user's.

    Args:
        ratings: Listeners' ratings files. With the stored ones, they outweigh the estimates.

    Raises:
        FestoonError: A ratings file or a user's recipe is invalid.
    """
    ranker, catalog = load_ranker(ratings), load_catalog()
    caricatures = {profile.name for profile in ranker.profiles if profile.is_caricature}
    return [
        VoiceRecord(
            name=name,
            attributes={a: v for a, v in ranker.get_attributes(name).items() if a in ATTRIBUTES},
            is_caricature=name in caricatures,
            description=recipe.description,
            distributions=_compute_distributions(ranker, name),
            measurements=get_measurements(recipe, catalog)._asdict(),
            recipe={"base": dict(recipe.base), **recipe.controls},
            file=None if is_bundled(recipe) else str(recipe.source),
        )
        for name, recipe in catalog.items()
    ]


def _compute_distributions(ranker: Ranker, voice: str) -> dict[str, dict[str, float]]:
    index = ranker.get_voice_index(voice)
    return {
        name: {
            str(value): round(math.exp(ranker.compute_log_likelihoods({name: value})[index]), 3)
            for value in attribute.values
        }
        for name, attribute in ATTRIBUTES.items()
    }


def list_traits(record: VoiceRecord) -> list[str]:
    """Describe the atypical attributes of a voice, other than sex and age."""
    values = record["attributes"]
    atypical = {a: values[a] for a, typical in TYPICAL_VALUES.items() if values[a] not in typical}
    return list(describe_attributes(atypical).values())


def format_voice_list(records: Sequence[VoiceRecord]) -> str:
    rows = [["voice", "sex", "age", "Hz", "description"]]
    for record in records:
        sex, age = str(record["attributes"]["sex"]), str(record["attributes"]["age"])
        summary = record["description"] or ", ".join(list_traits(record))
        rows.append([record["name"], sex, age, f"{record['measurements']['pitch']:3.0f}", summary])
    return "\n".join(align_columns(rows))


def format_voice_details(record: VoiceRecord) -> str:
    """Return the voice's recipe file, with its attributes and measurements as comments."""
    catalog = load_catalog()
    others = {name: get_measurements(recipe, catalog) for name, recipe in catalog.items()}
    measurements = others.pop(record["name"])
    distance, nearest = min((measurements.compute_distance(m), name) for name, m in others.items())
    attribute_rows = [["attribute", "value", "distribution"]]
    for name, value in record["attributes"].items():
        cells = (f"{key}: {p:4.0%}" for key, p in record["distributions"][name].items())
        attribute_rows.append([name, str(value), "  ".join(cells)])
    measurement_rows = [[key, f"{getattr(measurements, key):.2f}", UNITS[key]] for key in UNITS]
    warning = ", a near-duplicate" if distance < NEAR_DUPLICATE_DISTANCE else ""
    summary = f"The nearest voice is {nearest}, at a distance of {distance:.1f}{warning}."
    lines = [*align_columns(attribute_rows), "", *align_columns(measurement_rows), "", summary]
    comments = (f"# {line}".rstrip() for line in lines)
    return "\n".join([format_recipe(catalog[record["name"]]), *comments])
