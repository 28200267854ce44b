"""The fields that Festoon adds."""

import subprocess

import pytest

import festoon
from festoon.labels import layout, tabulate
from labels.reference import format_reference

LAYOUT = layout()


def tabulate_fields(text):
    table = tabulate([festoon.FrontEnd(contrast=False).utterance(text)], LAYOUT)
    return [LAYOUT.parse(context) for context in table.contexts]


def test_emphasis_sets_phone_syllable_name_and_neighbour_fields():
    rows = tabulate_fields("See *Kate*, or *Paul*.")
    k, ey, t = (row for row in rows if row["Ke"] == "A")
    assert [row["Kp"] for row in (k, ey, t)] == ["kA", "eyA", "tA"]
    assert [row["Ka"] for row in (k, ey, t)] == [0, 1, 0]
    assert (k["LKe"], k["RKe"], k["LKp"], k["RKp"], k["RKa"]) == ("0", "A", "iy", "eyA", 1)
    assert (ey["LKs"], ey["Ks"], ey["RKs"], ey["Ko"], ey["b2"]) == ("0", "A", "0", "eyA", 1)
    assert [row["p3"] for row in rows if row["Ke"] == "B"] == ["p", "ao", "l"]


def test_table_emphases_equal_emphasis_field_in_plain_layout():
    text = "See *Kate*, or *Paul*."
    table = tabulate([festoon.FrontEnd(contrast=False).utterance(text)], layout(plain=True))
    assert table.emphases == [row["Ke"] for row in tabulate_fields(text)]


def test_emphatic_weak_form_is_stressed_and_accented():
    vowel = next(
        row for row in tabulate_fields("It is *the* place.") if row["Ke"] == "A" and row["Ka"]
    )
    assert vowel["p3"] != "ax" and (vowel["b1"], vowel["b2"], vowel["Kl"]) == (1, 1, 2)


def test_extra_fields_take_only_declared_values():
    for row in tabulate_fields(
        "Unquestionably, 42 antidisestablishmentarians *weren't* there, were they?"
    ):
        for feature in LAYOUT.extra_features:
            assert row[feature.key] is None or row[feature.key] in feature.values


def test_tabulate_is_independent_of_batch():
    texts = ["The cat saw the cat.", "The cat was black, not white.", "Is it Zbigniew's?"]
    batch = [festoon.stages.read_utterance(text) for text in texts]
    festoon.FrontEnd().annotate_utterances(batch)
    table = tabulate(batch, LAYOUT)
    for index, text in enumerate(texts):
        assert table.text(index) == tabulate([festoon.FrontEnd().utterance(text)], LAYOUT).text(0)


def test_hts_engine_output_ignores_extra_fields(program, stock_voice):
    utterance = festoon.FrontEnd().utterance("John wanted *Kate*, not *Paul*. Did he, really?")
    enriched, plain = (
        subprocess.run(
            [program("hts_engine"), "-m", stock_voice, "-or", "/dev/stdout", "/dev/stdin"],
            input=tabulate([utterance], layout(plain=plain)).text(0).encode(),
            capture_output=True,
            check=True,
        ).stdout
        for plain in (False, True)
    )
    assert len(plain) > 100_000 and enriched == plain


def test_layout_without_disables_groups_and_keys():
    keys = {feature.key for feature in layout(without=["emphasis", "Kd"]).extra_features}
    assert {"Ka", "Kh"} <= keys and not {"Ke", "LKp", "Kd"} & keys
    with pytest.raises(festoon.FestoonError, match="the groups are accent"):
        layout(without=["emphasys"])


def test_reference_page_is_current(repository_root):
    page = repository_root / "docs/fields.md"
    assert page.read_text() == format_reference(LAYOUT), "run: festoon fields > docs/fields.md"
