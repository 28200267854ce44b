import pytest

from festoon.story.books.plain import parse_plain_text
from festoon.story.dialogue.addressees import collect_mentions
from festoon.story.dialogue.attribution import attribute_book


def encode_speakers(speakers):
    """Return a letter for each speaker, in order of first appearance."""
    letters = dict(zip(dict.fromkeys(speakers), "abcdefgh", strict=False))
    return "".join(map(letters.get, speakers))


def analyze_paragraphs(*paragraphs):
    (story,) = attribute_book(parse_plain_text("\n\n".join(paragraphs)))
    return story


MERGES = {
    "apposition": (
        """Farmer Dill had a donkey called Pepper and a goose, Matilda.
        "Rain is coming," said Pepper.
        "When?" asked Farmer Dill.
        "By noon," said the donkey.
        Then the goose, Matilda, said, "I like rain."
        "Do you, Matilda?" asked the Farmer.
        "Very much," said the goose.
        "It makes puddles," said Matilda.
        And Bramble, the cat, jumped off the wall and said, "I do not."
        "Not one bit," said Bramble.""",
        "abacbccdd",
    ),
    "kinship terms": (
        """"Bath time, Noor," said Mom.
        "Not yet, Mommy," said Noor.
        "Right now," said Mommy.
        "I'll find the duck," said Grandad.
        "Thank you, Grandpa!" said Noor.
        "Here it is," said Grandpa.""",
        "abacbc",
    ),
    "nicknames": (
        """Henrietta Plum was a mermaid. Her sisters called her Bubbles. She was very shy.
        "Dive in," said Bubbles.
        "It is warm," said Henrietta Plum.
        One day a wooden sailor was carved, and he was named Otto.
        "I can float," said Otto.
        "But not swim," the Sailor added.""",
        "aabb",
    ),
    "name in a later sentence": (
        """There was once a dragon. His name was Cinder.
        "I am cold," said the dragon.
        "Light a fire," said Ruth.
        "I forget how," said Cinder.""",
        "aba",
    ),
}
SEPARATIONS = {
    "parent and child": (
        """Otter was fishing. Her daughter, Little Otter, slid down the bank.
        "Mama, is it lunchtime?" asked Little Otter.
        "Nearly, my dear," said Otter.
        "I want a crab," said Little Otter.
        "Then catch one," said Otter.""",
        "abab",
    ),
    "one noun": (
        """The china Duck stood on the sill. A brown duck waddled up to him.
        "Can you swim?" asked the brown duck.
        "Naturally," said the Duck.
        "Come along, then," said the brown duck.
        "Tomorrow," said the Duck.""",
        "abab",
    ),
    "spouses": (
        """The Baker lit the oven, and he yawned. His wife came down the stairs.
        "Is it five?" said the Baker.
        "It is six, dear," said Mrs. Baker.
        "Then we are late," said the Baker, and he ran for the flour.
        "Where is the scoop?" said the Baker.""",
        "abaa",
    ),
    "two species": (
        """THE POND
        Kip was a frog.
        "I shall jump," said Kip.
        "You will sink," said Orla.
        THE PLAIN
        Old Juma Kip was a zebra.
        "I shall run," said Juma Kip.
        "Go on," said Sefu.""",
        "abcd",
    ),
}


@pytest.mark.parametrize("case", MERGES)
def test_aliases_merge_names_of_one_character(get_speakers, case):
    text, expected = MERGES[case]
    assert encode_speakers(get_speakers(*map(str.strip, text.split("\n")))) == expected


@pytest.mark.parametrize("case", SEPARATIONS)
def test_aliases_keep_similar_names_of_two_characters_apart(get_speakers, case):
    text, expected = SEPARATIONS[case]
    assert encode_speakers(get_speakers(*map(str.strip, text.split("\n")))) == expected


def test_mentions_include_possessor_in_name(get_speakers):
    assert get_speakers(
        "The Walrus's Nephew was a very small boy.",
        '"Why is ice cold?" said the Walrus\'s Nephew.',
        '"Eat your fish," said the Puffin.',
    ) == ["the Walrus's Nephew", "the Puffin"]


def test_pronouns_give_each_animal_its_sex():
    story = analyze_paragraphs(
        "Badger has a cake. She does not want to share.",
        "Along comes Vole. He is hungry.",
        '"Hello!" squeaks Vole.',
        '"Go home," growls Badger.',
        "Along comes Heron. Heron is tall and grey. She looks down her beak.",
        '"Cut it," says Heron.',
        '"Dear Badger," purrs Stoat, and he rubs his paws.',
        '"No time," said Goose, and she hurried on.',
    )
    sexes = {character.name: character.sex for character in story.characters}
    expected = dict.fromkeys(("Badger", "Heron", "Goose"), "female")
    assert sexes.items() >= (expected | dict.fromkeys(("Vole", "Stoat"), "male")).items()


def test_attribution_uses_action_before_untagged_line(get_speakers):
    speakers = get_speakers(
        '"I have no tail," said Winston sadly.',
        '"Have some rice," said Dad.',
        "Baby Kiran waved his cup. BUMP! BUMP!",
        '"More!" he squealed.',
        '"He smells," sneered Callum.',
        "Anika folded her arms.",
        '"You take that back!"',
    )
    assert speakers == ["Winston", "Dad", "Baby Kiran", "Callum", "Anika"]


def test_turns_keep_name_form_of_merged_speaker():
    story = analyze_paragraphs(
        "Ruth had a goat called Nettle.",
        '"Hay," said Nettle.',
        '"Say please," said Ruth.',
        '"Please," said the goat.',
        '"Good."',
    )
    assert story.turns[0].speaker == story.turns[2].speaker
    assert [turn.name_form for turn in story.turns] == ["Nettle", "Ruth", "goat", ""]


def test_collect_mentions_resolves_pronouns_and_vocatives_in_speech():
    story = analyze_paragraphs(
        '"Are you lost, my child?" asked Ruth.', '"I am," said Bo. He cried.'
    )
    mentions = collect_mentions(story)[story.turns[1].speaker]
    assert [mention.token.text for mention in mentions] == ["you", "child", "I", "Bo", "He"]
