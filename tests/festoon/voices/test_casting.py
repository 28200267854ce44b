"""Casting an ensemble."""

import itertools
import json
import random

import numpy as np
import pytest

from festoon import FestoonError, voices
from festoon.voices.attributes import ATTRIBUTES
from festoon.voices.casting.assignment import PairwiseCost, solve_assignment


def build_ranker(**coordinates):
    """Return a ranker of voices that differ only in sex (the initial) and one coordinate."""
    sexes = {"m": (1, 0), "f": (0, 1)}
    return voices.Ranker(
        [voices.VoiceProfile(n, {"sex": sexes[n[0]]}, [s]) for n, s in coordinates.items()]
    )


@pytest.mark.parametrize("seed", range(5))
def test_solve_assignment_finds_global_optimum(seed):
    rng = np.random.default_rng(seed)
    costs, conversations, similarity = (rng.random(shape) for shape in [(6, 4), (6, 6), (4, 4)])
    conversations, similarity = (
        np.triu(conversations, 1) + np.triu(conversations, 1).T,
        similarity + similarity.T,
    )

    def compute_cost(assignment):
        return (
            costs[range(6), assignment].sum()
            + (conversations * similarity[np.ix_(assignment, assignment)]).sum() / 2
        )

    optimum = min(map(compute_cost, itertools.product(range(4), repeat=6)))
    assert compute_cost(
        solve_assignment(costs, [PairwiseCost(conversations, similarity)])
    ) == pytest.approx(optimum)


@pytest.mark.parametrize("pair", list(itertools.combinations("abc", 2)))
def test_cast_avoids_similar_voices_in_conversation(pair):
    ranker = build_ranker(m1=0, m2=0.1, m3=10)
    cast = voices.cast(dict.fromkeys("abc", "a man"), conversations={pair: 5}, ranker=ranker)
    assert "m3" in {cast[name] for name in pair}
    assert len({*cast.values()}) == 3


def test_cast_prefers_sharing_to_wrong_sex():
    characters = {"Ann": "a woman", "Bea": "a woman"}
    ranker = build_ranker(f=0, m1=5, m2=9)
    cast = voices.cast(characters, conversations={("Ann", "Bea"): 9}, ranker=ranker)
    assert cast == {"Ann": "f", "Bea": "f"}
    with pytest.raises(FestoonError, match="Ann: the bank has no female voice"):
        voices.cast(characters, ranker=build_ranker(m=0))


def test_cast_satisfies_constraints_for_100_characters():
    rng, ranker = random.Random(0), voices.load_ranker()
    names = [f"c{n}" for n in range(100)]
    characters = {
        name: {key: rng.choice(ATTRIBUTES[key].values) for key in ("sex", "age", "pitch")}
        for name in names
    }
    words = {name: 5000 // rank for rank, name in enumerate(names, 1)}
    conversations = {tuple(rng.sample(names, 2)): rng.randint(1, 9) for _ in range(300)}
    pinned = {"c50": "robot", "c51": "own.htsvoice"}
    cast = voices.cast({"narrator": {}, **characters}, words, conversations, pinned, ranker)

    assert pinned.items() <= cast.items()
    for name in characters.keys() - pinned:
        assert ranker.get_attributes(cast[name])["sex"] == characters[name]["sex"]
    assert all(cast[first] != cast[second] for first, second in conversations)
    assert all([*cast.values()].count(cast[lead]) == 1 for lead in ["narrator", *names[:5]])
    reversed_characters = dict(reversed(characters.items())) | {"narrator": {}}
    assert voices.cast(reversed_characters, words, conversations, pinned, ranker) == cast


def test_cast_command_reads_table(voices_command, text_file):
    text_file(
        "Name;Description;Words;Talks to;Voice;Age\n"
        "Wolf;a wicked wolf;1.200;Red, Granny;;\nRed;a girl;300;;;\nGranny;a woman;;;;old\n"
        "Hunter;a hunter;n/a;;BDL;\n",
        "cast.csv",
    )
    roles = json.loads(voices_command("cast --table cast.csv --json").stdout)
    cast = {role["name"]: role["voice"] for role in roles}
    attributes = {name: voices.load_ranker().get_attributes(voice) for name, voice in cast.items()}
    assert [*cast] == ["narrator", "Wolf", "Red", "Granny", "Hunter"]
    assert (cast["Hunter"], len({*cast.values()})) == ("bdl", 5)
    assert [attributes[name]["age"] for name in ("narrator", "Red", "Granny")] == [
        "middle-aged", "kid", "old",
    ]  # fmt: skip
    assert attributes["Wolf"]["evilness"] <= 2
    assert attributes["narrator"]["shyness"] >= 3


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("name,talks to\nAnn,Bob\n", "cast.csv:2: unknown character 'Bob'"),
        ("name,age\nAnn,7\n", "cast.csv:2: age must be kid, teen, middle-aged or old, got '7'"),
        ("name,voice\nAnn,\nann,\n", "cast.csv:3: duplicate character Ann"),
        ("name,descripton\nAnn,old\n", "cast.csv:1: unknown column 'descripton'; did you mean"),
        ("name,age,Age\nAnn,old,kid\n", "cast.csv:1: duplicate column 'age'"),
        ("name,voice\nAnn,nobody\n", "cast.csv:2: unknown voice 'nobody'"),
    ],
)
def test_cast_command_reports_location_of_invalid_row(voices_command, text_file, table, message):
    text_file(table, "cast.csv")
    assert message in voices_command("cast --table cast.csv", status=1).stderr


@pytest.mark.parametrize("totals_row", ["TOTAL:,,1200,,", "Sum,2 parts,1200,,", ",,1200,,all"])
def test_cast_command_ignores_extra_columns_and_totals_row(voices_command, text_file, totals_row):
    rows = "name,description,words,Page,remarks\nTotal,a dog,900,3,an old woman\nCount,,300,4,\n"
    text_file(rows + totals_row, "cast.csv")
    result = voices_command("cast --table cast.csv --json")
    roles = {role["name"]: role["attributes"] for role in json.loads(result.stdout)}
    assert ([*roles], roles["Total"].get("age")) == (["narrator", "Total", "Count"], None)
    assert "cast.csv:1: ignored the column 'remarks'" in result.stderr
    assert "cast.csv:4: ignored a row of totals" in result.stderr


def test_cast_gives_adults_no_child_voices():
    names = ["Rat", "Mole", "Toad", "Badger", "Otter"]
    conversations = dict.fromkeys(itertools.combinations(names, 2), 100)
    characters = {"narrator": {}} | dict.fromkeys(names, "male")
    cast = voices.cast(characters, dict.fromkeys(names, 5000), conversations)
    ages = {voices.load_ranker().get_attributes(voice)["age"] for voice in cast.values()}
    assert ages <= {"middle-aged", "old"}


@pytest.mark.parametrize("description", ["a man", "a woman", "a boy", "a kind old woman"])
def test_cast_shares_plain_voices_before_using_caricature(description):
    ranker, names = voices.load_ranker(), [f"c{n}" for n in range(30)]
    conversations = {(names[0], name): 5 for name in names[1:]}
    cast = voices.cast(dict.fromkeys(names, description), None, conversations, ranker=ranker)
    assert not {p.name for p in ranker.profiles if p.is_caricature} & {*cast.values()}
    assert [*cast.values()].count(cast[names[0]]) == 1


def test_cast_gives_caricature_only_for_its_own_trait():
    characters = {f"fool {n}": "a silly man" for n in range(3)}
    characters |= {f"villain {n}": "a wicked man" for n in range(4)}
    cast, ranker = voices.cast(characters), voices.load_ranker()
    assert not {"giant", "robot", "goblin"} & {*cast.values()}
    for name, voice in cast.items():
        assert (ranker.get_attributes(voice)["evilness"] <= 2) == name.startswith("villain")
