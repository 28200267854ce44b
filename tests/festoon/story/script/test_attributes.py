"""The attributes and voices that the text of a story leads to."""

import pytest

from festoon.story.books.plain import parse_plain_text
from festoon.story.script.cues import classify_given_name, classify_word
from festoon.story.script.file_format import format_script, parse_script
from festoon.story.script.loading import make_script
from festoon.voices.ranking.ranker import load_ranker


def make_cast(*paragraphs):
    return make_script(parse_plain_text("\n\n".join(paragraphs))).cast


@pytest.fixture(scope="module")
def describe_voice():
    ranker = load_ranker()

    def describe_role_voice(role):
        profile = ranker.profiles[ranker.get_voice_index(role.voice)]
        return ranker.get_attributes(role.voice) | {"is_caricature": profile.is_caricature}

    return describe_role_voice


def test_lead_with_many_partners_gets_plain_voice(describe_voice):
    friends = ["Hugo", "Ian", "Jack", "Leo", "Max", "Ned", "Owen", "Paul"]
    turns = [f'"Hi," said Rory, and he waved.\n\n"Hello," said {name}.' for name in friends]
    cast = make_cast(*turns)
    assert not any(describe_voice(role)["is_caricature"] for role in cast.values())


def test_stated_ages_and_school_year_choose_voices(describe_voice):
    cast = make_cast(
        "Meena was six and a half. Her brother Joe was nine.",
        '"I want a kite," said Meena.',
        '"I want a drum," said Joe.',
        '"Babies," sneered Kyle, who was the rudest boy in Year 2.',
        "Hilda put down her book. She was seventy-eight.",
        '"Hush," said Hilda.',
    )
    voices = {name: describe_voice(role) for name, role in cast.items()}
    assert [(voices[n]["sex"], voices[n]["age"]) for n in ("Meena", "Joe", "Kyle", "Hilda")] == [
        ("female", "kid"), ("male", "kid"), ("male", "kid"), ("female", "old"),
    ]  # fmt: skip


def test_superlative_predicates_give_shy_child_and_villain(describe_voice):
    cast = make_cast(
        "Wilma was the shyest girl in the village.",
        '"No, thank you," said Wilma.',
        "Snag was the most evil troll in the hills.",
        '"I will," said Snag.',
    )
    wilma = describe_voice(cast["Wilma"])
    assert (wilma["age"], wilma["is_caricature"]) == ("kid", False) and wilma["shyness"] <= 2
    assert describe_voice(cast["Snag"])["evilness"] <= 2
    assert '"evil"' in cast["Snag"].evidence["evilness"]


def test_each_animal_takes_sex_of_its_pronoun():
    cast = make_cast(
        "Tiger has a cake. She will not share.",
        "Along comes Mole. He is small.",
        '"Hello!" squeaks Mole.',
        '"Go away," growls Tiger.',
        '"Dear Tiger," purrs Weasel, and he bows.',
        '"To the pond," said Duck, and she waddled on.',
    )
    sexes = [cast[name].attributes["sex"] for name in ("Tiger", "Mole", "Weasel", "Duck")]
    assert sexes == ["female", "male", "male", "female"]


def test_possessive_name_is_described_by_its_predicate(describe_voice):
    cast = make_cast(
        "The Otter's Child was a very small boy, and he never sat still.",
        '"Why is water wet?" said the Otter\'s Child.',
        '"Go to sleep," said the Heron.',
    )
    voice = describe_voice(next(role for name, role in cast.items() if "Otter" in name))
    assert (voice["sex"], voice["age"]) == ("male", "kid")


def test_baby_with_pronoun_tag_gets_child_voice(describe_voice):
    cast = make_cast(
        '"Eat up," said Dad.', "Baby Rafi waved his cup.", '"More!" he squealed. "More, more!"'
    )
    assert describe_voice(next(r for name, r in cast.items() if "Rafi" in name))["age"] == "kid"


def test_family_of_five_children_gets_five_plain_young_voices(describe_voice):
    names = "Ava", "Ruby", "Isla", "Freya", "Molly"
    turns = [f'"Is it time for school, Mum?" asked {name}.' for name in names]
    cast = make_cast(*turns, '"Coats on, girls," said Mum.')
    voices = [describe_voice(cast[name]) for name in names]
    assert len({cast[name].voice for name in names}) == 5
    assert {(v["sex"], v["age"], v["is_caricature"]) for v in voices} == {("female", "kid", False)}
    assert describe_voice(cast["Mum"])["age"] == "middle-aged"


def test_actions_and_threats_make_villain_but_species_does_not(describe_voice):
    hen = '"Who is there?" asked Mrs. Hen.'
    cruel = make_cast(
        "The wicked wolf crept to the door. He had stolen six eggs.",
        hen,
        '"Let me in, you fool, or I will eat you!" snarled the wolf.',
    )
    kind = make_cast(hen, '"Please, I have brought your basket back," said the wolf kindly.')
    assert describe_voice(cruel["the wolf"])["evilness"] <= 2
    assert not describe_voice(kind["the wolf"])["is_caricature"]


@pytest.mark.parametrize(
    ("opening", "name", "expected"),
    [("Zed was a robot.", "Zed", "robot"), ("A giant came by.", "the giant", "giant")],
)
def test_caricature_goes_to_character_with_evidence(opening, name, expected):
    cast = make_cast(
        opening, "Ann ran. Ann hid.", '"Hello," said Ann.', f'"Good day," said {name}.'
    )
    assert cast[name].voice == expected


def test_silly_lead_keeps_plain_voice(describe_voice):
    cast = make_cast("Bobo was a very silly clown.", '"Wheee!" said Bobo.', '"Hush," said Ann.')
    assert not describe_voice(cast["Bobo"])["is_caricature"]


def test_probability_grows_with_evidence_and_survives_file():
    line = '"Hello," said Quill.'
    weak, strong = (
        make_script(parse_plain_text(text))
        for text in (line, f"Quill took his hat. Quill was a tall man.\n\n{line}")
    )
    probabilities = strong.cast["Quill"].probabilities
    assert probabilities["sex"] > 0.95 > weak.cast["Quill"].probabilities.get("sex", 0.5)
    assert parse_script(format_script(strong)).cast == strong.cast


def test_character_list_overrides_inferred_attributes(tmp_path):
    (tmp_path / "cast.csv").write_text("name,sex,age\nTom,female,old\n")
    book = parse_plain_text('Tom was a little boy.\n\n"Hello," said Tom, and he waved.')
    attributes = make_script(book, tmp_path / "cast.csv").cast["Tom"].attributes
    assert (attributes["sex"], attributes["age"]) == ("female", "old")


@pytest.mark.parametrize(
    ("word", "expected"),
    [("snarled", "menace"), ("nastiest", "mean"), ("puppies", "child"), ("aged 82", "old")],
)
def test_classify_word_matches_inflections(word, expected):
    assert expected in classify_word(word)


def test_classify_given_name_uses_suffix_of_unknown_name():
    assert classify_given_name("zoë") == "female name"
    assert classify_given_name("florabella") == "female suffix"


def test_every_attribute_has_evidence(examples):
    cast = make_script(examples / "the-lighthouse-goose.txt").cast
    giant, molly = cast["the giant"].attributes, cast["Molly"]
    assert giant["sex"] == "male" and giant["pitch"] < 3 < giant["gentleness"]
    assert (molly.attributes["sex"], molly.attributes["age"]) == ("female", "kid")
    assert "girl" in molly.evidence["age"] and "britishness" not in molly.attributes
    assert all(role.evidence.keys() == role.attributes.keys() for role in cast.values())


@pytest.mark.parametrize(
    ("narration", "name", "sex", "age"),
    [
        ("", "Mum", "female", "middle-aged"),
        ("", "Grandad", "male", "old"),
        ("", "Abuela", "female", "old"),
        ("Uncle Silas was an old man with a stick.", "Uncle Silas", "male", "old"),
        ("Bo took his hat. Bo was seventy years old.", "Bo", "male", "old"),
        ("My little brother Tom began to cry.", "Tom", "male", "kid"),
        ("The girl was married to a prince that day.", "the girl", "female", "teen"),
        ("Greg kissed his wife and drove to work.", "Greg", "male", "middle-aged"),
    ],
)
def test_sex_and_age_follow_name_and_narration(narration, name, sex, age):
    attributes = make_cast(narration, f'"Come in," said {name}.')[name].attributes
    assert (attributes["sex"], attributes["age"]) == (sex, age)


def test_negated_predicate_and_pronoun_of_other_character_are_no_evidence():
    narration = "Ann went out. The wolf was not gentle. The wolf took Ann's basket from her."
    wolf = make_cast(narration, '"Good day," said the wolf.')["the wolf"].attributes
    assert wolf.get("sex") != "female" and wolf.get("gentleness", 3) >= 3


@pytest.mark.parametrize("word", ["aged smiling", "aged young"])
def test_classify_word_requires_numeral_for_stated_age(word):
    assert not classify_word(word)


def test_little_name_is_child_and_monster_name_is_not():
    cast = make_cast(
        '"Is the cake ready, Mama?" asked Little Fox.',
        '"Soon," said Mama.',
        '"I will gobble you up!" snarled Mud Monster.',
    )
    assert cast["Little Fox"].attributes["age"] == "kid"
    assert cast["Mud Monster"].attributes["evilness"] == 1
    assert cast["Mud Monster"].attributes["age"] != "kid"
