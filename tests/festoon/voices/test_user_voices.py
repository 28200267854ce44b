"""Users' own voices and recipes."""

import json
import math
import re
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given, strategies as st

import festoon
from festoon.cli import main
from festoon.synthesis.controls import CONTROL_RANGES
from festoon.voices.attributes import ATTRIBUTES
from festoon.voices.bank.acoustics import measure_speaker
from festoon.voices.bank.recipe import RECIPE_CONTROLS, VoiceRecipe, format_recipe, parse_recipes
from festoon.voices.bundled import BUNDLED_VOICE_DIRECTORY
from festoon.voices.resolver import compute_voice_fingerprint, resolve_speaker

ELDER_RECIPE = (
    'version = 1\n[voices.elder]\nbase = "bdl"\nspeed = 0.75\ntremor = 0.6\nroughness = 0.5\n'
)


def run_voices(*arguments):
    return CliRunner().invoke(main, ["voices", *arguments], catch_exceptions=False)


def add_recipes(text, *arguments, encoding="utf-8"):
    Path("new.toml").write_bytes(text.encode(encoding))
    return run_voices("add", "new.toml", *arguments)


def list_attributes():
    return {v["name"]: v["attributes"] for v in json.loads(run_voices("list", "--json").stdout)}


def test_add_measures_and_copies_voice_file(user_directory):
    original = Path(shutil.copy(BUNDLED_VOICE_DIRECTORY / "slt.htsvoice", "My Aunt.htsvoice"))
    assert run_voices("add", str(original), "evilness=evil", "British-ness=1").exit_code == 0
    original.unlink()
    aunt = list_attributes()["my-aunt"]
    assert (aunt["sex"], aunt["age"], aunt["evilness"]) == ("female", "middle-aged", 1)
    assert festoon.voices.rank(evilness=1, britishness=1, sex="female")[0].name == "my-aunt"
    expected = festoon.say("Hello.", "slt", model="hmm").samples
    assert (festoon.say("Hello.", "my-aunt").samples == expected).all()
    assert run_voices("remove", "my-aunt").exit_code == 0
    assert "my-aunt" not in list_attributes() and not [
        p for p in user_directory.rglob("*") if p.is_file()
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_add_estimates_attributes_of_recipe(encoding):
    assert add_recipes(ELDER_RECIPE.replace("\n", "\r\n"), encoding=encoding).exit_code == 0
    elder = list_attributes()["elder"]
    assert (elder["sex"], elder["age"]) == ("male", "old") and elder["smoothness"] <= 2


def test_recipe_inherits_from_base_recipe():
    add_recipes(
        'version = 1\n[voices.twin]\nbase = "kin"\nsemitones = 1\n[voices.kin]\nbase = "boy"\n'
    )
    assert (
        resolve_speaker("twin").controls.semitones == resolve_speaker("boy").controls.semitones + 1
    )
    assert (list_attributes()["twin"]["sex"], list_attributes()["twin"]["age"]) == ("male", "kid")
    assert "twin depends on kin" in run_voices("remove", "kin").output


def test_manually_added_files_are_listed_and_not_removable(user_directory):
    user_directory.mkdir()
    shutil.copy(BUNDLED_VOICE_DIRECTORY / "bdl.htsvoice", user_directory / "uncle.htsvoice")
    (user_directory / "cast.toml").write_text(ELDER_RECIPE)
    assert list_attributes()["uncle"]["sex"] == "male"
    old_fingerprint = compute_voice_fingerprint("elder")
    (user_directory / "cast.toml").write_text(f"{ELDER_RECIPE}semitones = 14\n")
    assert (
        compute_voice_fingerprint("elder") != old_fingerprint
        and list_attributes()["elder"]["pitch"] == 5
    )
    assert [run_voices("remove", name).exit_code for name in ("uncle", "elder", "slt")] == [1, 1, 2]
    assert len(list(user_directory.iterdir())) == 2


def test_add_and_remove_keep_users_own_recipe_file(user_directory):
    user_directory.mkdir()
    (path := user_directory / "elder.toml").write_text(text := f"# My only copy\n{ELDER_RECIPE}")
    with pytest.raises(festoon.FestoonError, match="also an input"):
        festoon.voices.add_voice(path, description="Old", force=True)
    assert (run_voices("remove", "elder").exit_code, path.read_text()) == (1, text)


def test_add_accepts_output_of_show():
    assert add_recipes(run_voices("show", "witch").stdout, "--name", "hag").exit_code == 0
    assert (
        compute_voice_fingerprint("hag") == compute_voice_fingerprint("witch")
        and list_attributes()["hag"]["evilness"] == 1
    )
    assert re.search(r"is witch, at .*, a near-duplicate", run_voices("show", "hag").stdout)


def test_add_is_idempotent_and_requires_force_for_change():
    assert [add_recipes(ELDER_RECIPE).exit_code, add_recipes(ELDER_RECIPE).exit_code] == [0, 0]
    result = add_recipes(f"{ELDER_RECIPE}tilt = 3\n")
    assert result.exit_code == 1 and "--force" in result.output
    assert resolve_speaker("elder").controls.tilt == 0
    assert add_recipes(f"{ELDER_RECIPE}tilt = 3\n", "--force").exit_code == 0
    assert resolve_speaker("elder").controls.tilt == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            f"{ELDER_RECIPE}pitch = 3",
            "unknown key 'pitch'; expected description, base, tract_length",
        ),
        (f"{ELDER_RECIPE}tilt = 300", "voice elder: tilt must be in [-40, 40], got 300"),
        (f"{ELDER_RECIPE}tilt = nan", "must be an unquoted number"),
        (f"{ELDER_RECIPE}tilt = 1,5", "new.toml:7: invalid TOML"),
        (f"{ELDER_RECIPE}attributes = {{ age = 7 }}", "age must be kid, teen, middle-aged or old"),
        (f"{ELDER_RECIPE}[voices.b]\nbase = 'wolfe'", "did you mean wolf"),
        (f"{ELDER_RECIPE}[voices.b]\nbase = 'b'", "base is cyclic"),
        (f"{ELDER_RECIPE}[voices.b]\nbase = 'gone.htsvoice'", "gone.htsvoice does not exist"),
        (
            f"{ELDER_RECIPE}[voices.b]\nbase = 'elder'\n[voices.c]\nbase = {{ b = 1, slt = 1 }}",
            "blend",
        ),
        (f"{ELDER_RECIPE}[voices.Witch]\nbase = 'slt'", "a bundled voice has that name"),
        (f"{ELDER_RECIPE}[voices.'../b']\nbase = 'slt'", "invalid voice name"),
        (ELDER_RECIPE.replace("version = 1", "version = 2"), "version = 1"),
        ("a = " + "[" * 5000, "nested too deeply"),
    ],
    ids=lambda value: value[-24:],
)
def test_add_rejects_invalid_recipe_atomically(text, message, user_directory):
    result = add_recipes(text)
    assert result.exit_code == 1 and message in result.output and "new.toml" in result.output
    assert not user_directory.exists()


def test_add_rejects_truncated_voice_file(user_directory):
    Path("cut.htsvoice").write_bytes(
        (BUNDLED_VOICE_DIRECTORY / "slt.htsvoice").read_bytes()[:100_000]
    )
    result = run_voices("add", "cut.htsvoice")
    assert result.exit_code == 1 and "truncated:" in result.output and not user_directory.exists()


@pytest.mark.parametrize("bound_index", [0, 1])
def test_measure_speaker_handles_extreme_controls(bound_index):
    controls = {name: CONTROL_RANGES[name][bound_index] for name in RECIPE_CONTROLS} | {"speed": 20}
    assert all(
        map(
            math.isfinite,
            measure_speaker(resolve_speaker("slt").replace_controls(**controls)).coordinates,
        )
    )


NUMBER_STRATEGY = st.floats(0.001, 1000)
RECIPE_STRATEGY = st.builds(
    VoiceRecipe,
    name=st.from_regex(r"[a-zé][a-z0-9_-]{0,8}", fullmatch=True),
    base=st.one_of(
        st.text().map(lambda stem: {f"{stem}.htsvoice": 1.0}),
        st.fixed_dictionaries({"slt": NUMBER_STRATEGY, "a b.htsvoice": NUMBER_STRATEGY}),
    ),
    controls=st.dictionaries(st.sampled_from(RECIPE_CONTROLS), NUMBER_STRATEGY),
    attributes=st.fixed_dictionaries(
        {}, optional={name: st.sampled_from(a.values) for name, a in ATTRIBUTES.items()}
    ),
    description=st.text().map(lambda text: " ".join(text.split())),
)


@given(RECIPE_STRATEGY)
def test_format_recipe_round_trips(recipe):
    assert parse_recipes(format_recipe(recipe), Path()) == [recipe]


@given(
    st.integers(0, len(ELDER_RECIPE)),
    st.integers(0, 8),
    st.text("[]{}=.,\"'\n-e19base", max_size=6),
)
def test_parse_recipes_raises_only_festoon_error(start, length, text):
    with suppress(festoon.FestoonError):
        assert parse_recipes(ELDER_RECIPE[:start] + text + ELDER_RECIPE[start + length :], Path())[
            0
        ].base
