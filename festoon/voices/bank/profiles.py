"""Each recipe's measurements, and the profile that the ranker derives its likelihoods from."""

import json
from contextlib import suppress
from functools import cache

from festoon.voices.attributes import AttributeValue, VoiceProfile
from festoon.voices.bank import catalog as bank
from festoon.voices.bank.catalog import Catalog
from festoon.voices.bank.estimation import UNMEASURABLE_DEFAULTS, estimate_attributes
from festoon.voices.bank.measurements import FORMAT_VERSION, VoiceMeasurements
from festoon.voices.bank.recipe import VoiceRecipe
from festoon_core.cache import open_cache
from festoon_core.errors import FestoonError
from festoon_core.fingerprint import compute_fingerprint

BUNDLED_MEASUREMENTS_PATH = bank.BUNDLED_RECIPES_PATH.with_name("measurements.json")
MAX_SAME_SEX_SEMITONES = 3


def load_profiles() -> list[VoiceProfile]:
    """Return a profile for each recipe of the catalog, measuring any that is new or changed."""
    catalog, profiles = bank.load_catalog(), []
    for name, recipe in catalog.items():
        measurements = get_measurements(recipe, catalog)
        distributions = estimate_attributes(measurements, _inherit_attributes(recipe, catalog))
        profiles.append(VoiceProfile(name, distributions, measurements.coordinates))
    return profiles


def _inherit_attributes(recipe: VoiceRecipe, catalog: Catalog) -> dict[str, AttributeValue]:
    """Return the declared attributes, over the unmeasurable ones of the highest-weighted base.

    Sex is inherited too while the pitch stays near the base's: a boy measures the same as a girl.
    """
    base = catalog.get(max(recipe.base, key=recipe.base.__getitem__))
    names = set(UNMEASURABLE_DEFAULTS)
    if len(recipe.base) == 1 and abs(recipe.controls.get("semitones", 0)) <= MAX_SAME_SEX_SEMITONES:
        names.add("sex")
    inherited = _inherit_attributes(base, catalog) if base else {}
    return {name: inherited[name] for name in inherited if name in names} | {**recipe.attributes}


def get_measurements(recipe: VoiceRecipe, catalog: Catalog) -> VoiceMeasurements:
    """Return the bundled or cached measurements of `recipe`; on a cache miss, measure it."""
    if bank.is_bundled(recipe) and (bundled := load_bundled_measurements().get(recipe.name)):
        return bundled
    key = compute_fingerprint(FORMAT_VERSION, bank.compute_source_fingerprint(recipe, catalog))
    disk_cache = open_cache("voices")
    if not (fields := disk_cache.load_value(key)):
        fields = measure_recipe(recipe, catalog).to_rounded_dict()
        with suppress(OSError):  # without a cache, the next run is only slower
            disk_cache.store_value(key, fields)
            disk_cache.evict_entries()
    return VoiceMeasurements.from_dict(fields)


def measure_recipe(recipe: VoiceRecipe, catalog: Catalog) -> VoiceMeasurements:
    from festoon.voices.bank.acoustics import measure_speaker

    speaker = bank.build_speaker(recipe, catalog)
    try:
        return measure_speaker(speaker)
    except FestoonError as error:
        raise recipe.build_error(str(error)) from None


@cache
def load_bundled_measurements() -> dict[str, VoiceMeasurements]:
    voices = json.loads(BUNDLED_MEASUREMENTS_PATH.read_bytes())["voices"]
    return {name: VoiceMeasurements.from_dict(fields) for name, fields in voices.items()}
