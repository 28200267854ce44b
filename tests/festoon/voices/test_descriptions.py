"""Extracting attributes from descriptions."""

import pytest
from hypothesis import given, strategies as st

from festoon.voices.attributes import ATTRIBUTES, parse_attribute
from festoon.voices.ranking.descriptions import (
    INTENSIFIERS,
    NEGATORS,
    extract_attributes,
    load_meanings,
    parse_terms_strictly,
)


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("a gruff old giant", "sex=male age=old gentleness=4 smoothness=1 pitch=1"),
        ("A Wicked Witch", "sex=female age=old evilness=1 smoothness=2"),
        ("a good witch", "sex=female age=old evilness=5 smoothness=2"),
        ("a little girl", "sex=female age=kid pitch=4"),
        ("a little shy", "shyness=2"),
        ("very rude", "gentleness=5"),
        ("a seventy-two-year-old fisherman", "sex=male age=old"),
        ("a baby bear", "age=kid gentleness=4"),
        ("the old king's daughter", "sex=female"),
        ("an old man who's shy", "sex=male age=old shyness=1"),
        ("the mother of a little boy", "sex=female age=middle-aged"),
        ("perspicacious", "intelligence=1"),
        ("not evil", "evilness=5"),
        ("isn’t very bright", "intelligence=4"),
        ("not silly and old", "age=old silliness=4"),
        ("not a deep or raspy voice", "smoothness=4 pitch=4"),
        ("neither old nor British", "age=middle-aged britishness=5"),
        ("no longer young", "age=middle-aged"),
        ("not unkind", "gentleness=2"),
        ("not only shy but silly", "silliness=1 shyness=1"),
        ("a purple teapot", ""),
    ],
)
def test_extract_attributes_parses_description(phrase, expected):
    attributes = extract_attributes(phrase)
    assert " ".join(f"{name}={value}" for name, value in attributes.items()) == expected


def test_pair_takes_precedence_over_words():
    query = parse_terms_strictly(
        ["an old purple man", "Age = teenager", "evilness=not evil"], ATTRIBUTES
    )
    assert query == ({"sex": "male", "age": "teen", "evilness": 5}, ["purple"])


@given(st.lists(st.sampled_from(sorted({*load_meanings(), *NEGATORS, *INTENSIFIERS})) | st.text()))
def test_extract_attributes_returns_only_valid_values(words):
    for pair in extract_attributes(" ".join(words)).items():
        assert parse_attribute(*pair) == pair
