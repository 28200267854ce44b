"""The bundled recipes: their coverage, and the consistency of measured and declared values."""

import json
from collections import Counter
from itertools import combinations

import pytest

import festoon
from festoon.speech import load_speaker
from festoon.voices.attributes import ATTRIBUTES
from festoon.voices.bank.acoustics import measure_speaker
from festoon.voices.bank.catalog import build_catalog, read_bundled_recipes
from festoon.voices.bank.estimation import estimate_attributes
from festoon.voices.bank.measurements import NEAR_DUPLICATE_DISTANCE
from festoon.voices.bank.profiles import load_bundled_measurements, measure_recipe
from festoon.voices.bundled import list_bundled_voices

CATALOG = build_catalog(read_bundled_recipes())
MEASUREMENTS = load_bundled_measurements()
PITCH_RANGES_HERTZ = {
    ("male", "kid"): (240, 340),
    ("male", "teen"): (135, 165),
    ("male", "middle-aged"): (70, 145),
    ("male", "old"): (85, 140),
    ("female", "kid"): (245, 340),
    ("female", "teen"): (215, 240),
    ("female", "middle-aged"): (148, 215),
    ("female", "old"): (160, 215),
}


def test_bank_covers_every_sex_age_and_character_type(voices_command):
    records = json.loads(voices_command("list --json").stdout)
    attribute_sets = [voice["attributes"] for voice in records]
    assert len(records) >= 31 and set(list_bundled_voices()) <= {voice["name"] for voice in records}
    assert all(list(attributes) == list(ATTRIBUTES) for attributes in attribute_sets)
    assert {(a["sex"], a["age"]) for a in attribute_sets} == PITCH_RANGES_HERTZ.keys()
    for sex in ATTRIBUTES["sex"].values:
        same_sex = [a for a in attribute_sets if a["sex"] == sex]
        assert len(same_sex) >= 15
        for attribute in ("evilness", "silliness", "britishness"):
            assert sum(a[attribute] <= 2 for a in same_sex) >= 2, (sex, attribute)
    for voice in records:
        for distribution in voice["distributions"].values():
            assert sum(distribution.values()) == pytest.approx(1, abs=0.01)


def test_bank_has_plain_voices_for_a_large_family():
    records = festoon.voices.list_voices()
    plain = [voice["attributes"] for voice in records if not voice["is_caricature"]]
    counts = Counter((attributes["sex"], attributes["age"]) for attributes in plain)
    assert min(counts[sex, age] for sex, age in counts if age in ("kid", "middle-aged")) >= 5
    caricatures = {voice["name"] for voice in records if voice["is_caricature"]}
    assert caricatures >= {"giant", "witch", "robot", "wolf", "jester"}


def test_bundled_measurements_are_up_to_date():
    assert list(MEASUREMENTS) == list(CATALOG)
    for name, recipe in CATALOG.items():
        distance = measure_recipe(recipe, CATALOG).compute_distance(MEASUREMENTS[name])
        assert distance < 0.5, (
            f"{name} has changed; run `python -m scripts.build.bank_measurements`"
        )


def test_bank_has_no_near_duplicates():
    pairs = combinations(MEASUREMENTS, 2)
    assert [
        (a, b)
        for a, b in pairs
        if MEASUREMENTS[a].compute_distance(MEASUREMENTS[b]) < NEAR_DUPLICATE_DISTANCE
    ] == []


def test_measured_pitch_and_rate_match_declared_sex_and_age():
    rates = {age: [] for age in ATTRIBUTES["age"].values}
    for name, recipe in CATALOG.items():
        low, high = PITCH_RANGES_HERTZ[recipe.attributes["sex"], recipe.attributes["age"]]
        assert low <= MEASUREMENTS[name].pitch <= high, name
        rates[recipe.attributes["age"]].append(MEASUREMENTS[name].rate)
    assert max(rates.pop("old")) < min(map(min, rates.values()))


@pytest.mark.parametrize("name", list_bundled_voices())
def test_estimate_attributes_recovers_sex_and_age_of_trained_voice(name):
    estimates = estimate_attributes(MEASUREMENTS[name], {})
    for attribute in ("sex", "age"):
        declared_index = ATTRIBUTES[attribute].values.index(CATALOG[name].attributes[attribute])
        assert estimates[attribute][declared_index] > 0.5


@pytest.mark.parametrize(
    ("controls", "field", "predict"),
    [
        ({"semitones": 12}, "pitch", lambda baseline: pytest.approx(2 * baseline, rel=0.01)),
        ({"pitch_range": 2}, "pitch_range", lambda baseline: pytest.approx(2 * baseline, rel=0.15)),
        ({"speed": 0.8}, "rate", lambda baseline: pytest.approx(0.8 * baseline, rel=0.06)),
        ({"tract_length": 1.1}, "tract_length", lambda baseline: pytest.approx(1.1, abs=0.03)),
        (
            {"tremor": 0.5, "roughness": 0.3},
            "tremor",
            lambda baseline: pytest.approx(0.5, abs=0.06),
        ),
        ({"decibels": -6}, "loudness", lambda baseline: pytest.approx(baseline - 6, abs=0.2)),
    ],
)
def test_measure_speaker_recovers_control_value(controls, field, predict):
    measurements = measure_speaker(load_speaker("slt", **controls))
    assert getattr(measurements, field) == predict(
        getattr(measure_speaker(load_speaker("slt")), field)
    )


@pytest.mark.parametrize(
    "query",
    [
        "sex=male age=old evilness=1",
        "sex=female age=old evilness=1",
        "sex=female age=middle-aged evilness=1",
        "sex=female age=kid silliness=1",
        "sex=male age=kid",
        "sex=male age=teen shyness=1",
        "sex=female britishness=1",
        "sex=male age=old britishness=1",
        "sex=male pitch=1 intelligence=5",
        "naturalness=1",
    ],
)
def test_rank_returns_voice_matching_query(voices_command, query):
    best = json.loads(voices_command(f"rank {query} --json").stdout)[0]["attributes"]
    for attribute, value in (term.split("=") for term in query.split()):
        if value.isdigit():
            assert abs(best[attribute] - int(value)) <= 1
        else:
            assert best[attribute] == value


def test_list_voices_prefers_one_rating_to_estimate(user_directory):
    def get_bdl_attributes():
        return next(v["attributes"] for v in festoon.voices.list_voices() if v["name"] == "bdl")

    baseline = get_bdl_attributes()
    (user_directory / "ratings").mkdir(parents=True)
    (user_directory / "ratings" / "ann.csv").write_text("voice,rater,age,evilness\nbdl,ann,old,1\n")
    assert (baseline["age"], baseline["evilness"] > 3) == ("middle-aged", True)
    assert get_bdl_attributes() == baseline | {"age": "old", "evilness": 1}
