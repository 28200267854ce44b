import pytest

from festoon.story.books.plain import parse_plain_text
from festoon.story.dialogue.attribution import attribute_book
from festoon.story.dialogue.character_list import ListedCharacter, read_character_list
from festoon_core.errors import FestoonError


@pytest.mark.parametrize(
    ("text", "attributes"),
    [
        ("Hattie (female), Hat", {}),
        ("Hattie, Hat, woman", {}),
        ("Hattie - Hat - old woman", {"age": "old"}),
        ("Hattie (girl), Hat", {"age": "kid"}),
        ("Hattie, Hat, F, aged 15", {"age": "teen"}),
        ("name,aliases,sex,age\nHattie,Hat,woman,7", {"age": "kid"}),
        ("Name\tAlias\tAge\tPitch\nHattie (female)\tHat\telderly\t2", {"age": "old", "pitch": 2}),
    ],
)
def test_read_character_list_separates_descriptions_from_names(tmp_path, text, attributes):
    (tmp_path / "cast.txt").write_text(text)
    expected = ListedCharacter("Hattie", ("Hat",), "female", attributes)
    assert read_character_list(tmp_path / "cast.txt") == [expected]


def test_read_character_list_keeps_description_with_article_as_alias(tmp_path):
    (tmp_path / "cast.txt").write_text("Joe, the old man, male")
    assert read_character_list(tmp_path / "cast.txt")[0].aliases == ("the old man",)


def test_read_character_list_reports_invalid_age(tmp_path):
    (tmp_path / "cast.csv").write_text("name,age\nHattie,purple\n")
    with pytest.raises(FestoonError, match=r":2: age must be .* got 'purple'"):
        read_character_list(tmp_path / "cast.csv")


def test_listed_attributes_reach_character():
    entry = ListedCharacter("Hattie", (), "female", {"age": "old"})
    (story,) = attribute_book(parse_plain_text('"Hello," said Hattie.'), [entry])
    assert story.characters[0].attributes == {"age": "old", "sex": "female"}
