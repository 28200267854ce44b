import re

import pytest
from hypothesis import given, strategies as st

from festoon.story.books.plain import parse_plain_text
from festoon.story.books.reader import read_book
from festoon.story.dialogue.attribution import load_attribution_model
from festoon.story.dialogue.character_list import ListedCharacter, read_character_list
from festoon.story.dialogue.plays import find_play
from festoon.story.script.builder import build_script
from festoon.story.script.manner import detect_manner
from festoon_core.errors import FestoonError
from scripts.evaluate.dialogue_corpora import TEST_NOVELS


def build_test_script(*paragraphs, entries=()):
    return build_script(parse_plain_text("\n\n".join(paragraphs)), entries)


def get_speech(*paragraphs):
    return [
        line.text for line in build_test_script(*paragraphs).lines if line.speaker != "narrator"
    ]


def get_speakers(*paragraphs, entries=()):
    lines = build_test_script(*paragraphs, entries=entries).lines
    return [line.speaker for line in lines if line.speaker != "narrator"]


@pytest.mark.parametrize(
    "text",
    [
        'The sign read "Closed".',
        'A notice on the gate said, "Keep out!"',
        '"Closed," read the sign.',
        'The jar was labelled "Plum Jam."',
        'They sailed in the "Mary Rose" that year.',
        'He thought it "rather odd" of her.',
        "It was 6\" long, and the dogs' bowls were empty.",
        "There is no dialogue at all.",
    ],
)
def test_speech_filter_assigns_names_and_signs_to_narrator(text):
    script = build_test_script(text)
    assert list(script.cast) == ["narrator"]
    assert [line.text for line in script.lines] == [text]


def test_attribution_separates_two_speakers_in_one_paragraph():
    lines = build_test_script('"Who?" Ann asked. "Me," said Bo.').lines
    assert [(line.speaker, line.text) for line in lines] == [
        ("Ann", '"Who?"'),
        ("narrator", "Ann asked."),
        ("Bo", '"Me,"'),
        ("narrator", "said Bo."),
    ]


@pytest.mark.parametrize(
    "quotation",
    [
        "'I don't like 'em, nor the dogs' dinners, and I'm goin' home,'",
        "‘I don’t like ’em, nor the dogs’ dinners,’",
        "'Tis true,'",
        "'He said \"Go!\" and I went,'",
        "“He said ‘Go!’ and I went,”",
        '"He said "Go" and I went,"',
        "«Go home,»",
    ],
)
def test_quotations_include_apostrophes_and_nested_marks(quotation):
    assert get_speech(f"{quotation} said Ann.") == [quotation]


@pytest.mark.parametrize("marks", ['""', "''", "“”", "‘’"])
def test_quotations_continue_across_paragraphs(marks):
    opening, closing = marks
    paragraphs = f"Ann said, {opening}One.", f"{opening}Two.", f"{opening}Three.{closing}"
    assert get_speakers(*paragraphs, f"{opening}No,{closing} said Bo.") == [
        "Ann",
        "Ann",
        "Ann",
        "Bo",
    ]


def test_quotations_continue_across_unmarked_paragraphs():
    assert get_speakers("Ann sang:", '"One,', "Two,", 'Three."', "She stopped.") == ["Ann"] * 3


def test_attribution_uses_alternation_pronouns_and_vocatives():
    assert (
        get_speakers(
            "Mary Lennox met Mr. Craven in the garden.",
            '"Is it locked?" she asked.',
            '"It is," he said.',
            '"Why, Mr. Craven?"',
            '"Because I lost the key, Mary."',
        )
        == ["Mary Lennox", "Mr. Craven"] * 2
    )


def test_name_clustering_merges_aliases_and_separates_spouses():
    assert get_speakers(
        "Mr. Henry Ashworth came in.",
        '"Good morning," said Mr. Ashworth.',
        '"You are late," said Mrs. Ashworth.',
        '"I know," said Ashworth.',
    ) == ["Mr. Ashworth", "Mrs. Ashworth", "Mr. Ashworth"]


def test_attribution_finds_described_characters():
    assert get_speakers(
        '"Let me in," said the wolf.',
        '"Never," cried the poor old woman.',
        '"Oh dear," sighed the Mock Turtle.',
        'Then the teapot said, "Hush."',
    ) == ["the wolf", "the old woman", "the Mock Turtle", "the teapot"]


def test_name_clustering_separates_son_from_father():
    exchange = '"Sit down," said Mr. Vane.', "A log fell.", '"It is cold," said James.', "It was."
    assert get_speakers("James Vane came in.", *exchange * 4)[:2] == ["Mr. Vane", "James Vane"]


def test_name_clustering_separates_daughter_from_parents():
    assert get_speakers(
        "Mary Vane came in.",
        '"Sit," said Mrs. Vane.',
        "A log fell.",
        '"No," said Mary.',
        "Rain fell.",
        '"Do," said Mr. Vane.',
    ) == ["Mrs. Vane", "Mary Vane", "Mr. Vane"]


def test_coreference_merges_synonyms_in_short_story():
    speakers = get_speakers(
        "Once there was a king's son.",
        '"I am lost," said the king\'s son.',
        '"Follow me," said the fox.',
        '"Gladly," said the prince.',
    )
    assert speakers[0] == speakers[2] != speakers[1]


def test_coreference_merges_description_with_reply_vocative():
    exchange = '"Is it late, Mr. Hobb?" asked Ann.', '"Very," said the beadle.', "A log fell."
    cast = build_test_script("Mr. Hobb came in and met Ann.", *exchange * 4).cast
    assert any(
        {"Mr. Hobb", "beadle"} <= {n.removeprefix("the ") for n in (r.name, *r.aliases)}
        for r in cast.values()
    )


def test_descriptions_ignore_false_self_introduction():
    speakers = get_speakers(
        '"Hello," said Bo.', "Night fell.", '"I am sure Bo is out," said the wolf.'
    )
    assert speakers == ["Bo", "the wolf"]


def test_descriptions_resolve_through_self_introduction():
    speakers = get_speakers(
        '"Who are you?" asked Ann.',
        '"I am Mrs. Thorn," said the voice.',
        '"Come in," said Ann.',
        '"Thank you," said Mrs. Thorn.',
    )
    assert speakers == ["Ann", "Mrs. Thorn"] * 2


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('When Ann said, "Go," Bo answered, "No."', ["Ann", "Bo"]),
        ('Ann listened. "Go," she heard Bo say.', ["Bo"]),
        ('The mother of Bo said: "Go."', ["the mother"]),
        (
            '"Will you come?" asked May. "I may," Will said. "Do," said Will.',
            ["May", "Will", "Will"],
        ),
        ('"Hush," whispered back the Rat. "No," said poor, silly Ann.', ["the Rat", "Ann"]),
        ('"No," said Ann\'s cousin. "Yes," Bo, who was tired, said.', ["the cousin", "Bo"]),
        ('Ann and Bo met. "Go," quavered Bo.', ["Bo"]),
        ('Ann comes in and says, "Go." Bo shrugs. "No," says Bo.', ["Ann", "Bo"]),
    ],
)
def test_tag_parsing_finds_subject(text, expected):
    assert get_speakers(text) == expected


def test_build_script_splits_long_paragraph_between_sentences():
    text = "The rain fell on the town. " * 1000
    lines = build_test_script(text).lines
    assert len(lines) == 4 and all(line.text.endswith("town.") for line in lines)
    assert " ".join(line.text for line in lines) == text.strip()


def test_bundled_model_excludes_test_novels():
    training_books = set(load_attribution_model().training_books)
    assert "Emma" in training_books and not training_books & set(TEST_NOVELS)


def test_build_script_names_first_person_narrator_and_links_role():
    script = build_test_script(
        '"Where are we going?" I asked.',
        '"To the docks, Barlow," said Miss Finch.',
        '"Why?" said I.',
    )
    assert [line.speaker for line in script.lines[::2]] == ["Barlow", "Miss Finch", "Barlow"]
    assert script.resolve_role("Barlow").name == "narrator"


def test_attribution_marks_unknown_speaker_doubtful():
    (line,) = build_test_script('"Hello there."').lines
    assert (line.speaker, line.doubtful) == ("someone", True)


def test_character_list_resolves_aliases():
    text = '"Hello," said the stranger.', '"Who is it?" said Ann.', '"Me," said Griffin.'
    entries = [ListedCharacter("Jack Griffin", ("Griffin", "the stranger"), "male")]
    assert get_speakers(*text, entries=entries) == ["Jack Griffin", "Ann", "Jack Griffin"]


@pytest.mark.parametrize(
    "text",
    [
        "# cast\nAnn Lee, Annie, Miss Lee, female\n\nBo\n",
        "- Ann Lee, Annie, Miss Lee, F\n- Bo\n",
        "My cast\nName;Sex;Aliases\nAnn Lee;F;Annie, Miss Lee\n;;\nBo;;\n",
    ],
)
def test_read_character_list_parses_lines_and_tables(tmp_path, text):
    (tmp_path / "cast.csv").write_text(text)
    assert read_character_list(tmp_path / "cast.csv") == [
        ListedCharacter("Ann Lee", ("Annie", "Miss Lee"), "female"),
        ListedCharacter("Bo"),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,sex\nAnn,femal\n", ":2: sex must be .* got 'femal'"),
        ("aliases,sex\nAnn,F\n", ':1: the table has no "name" column'),
    ],
)
def test_read_character_list_reports_error_location(tmp_path, text, message):
    (tmp_path / "cast.csv").write_text(text)
    with pytest.raises(FestoonError, match=message):
        read_character_list(tmp_path / "cast.csv")


@pytest.mark.parametrize(
    ("tag", "verb", "manner"),
    [
        ("whispered Ann.", "whispered", "whispered"),
        ("said Ann, in a low voice.", "said", "soft"),
        ("said Ann, and walked slowly away.", "said", None),
        ("said Ann, not loudly.", "said", None),
    ],
)
def test_detect_manner_uses_verb_clause(tag, verb, manner):
    assert detect_manner(tag, verb) == manner


FRAGMENTS = [*"\"'“”‘’_,.!?(—  \n", "\n\n", "Ann", "Mr. Bo", " said ", "the wolf", " he ", "I"]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=60).map("".join))
def test_build_script_partitions_text_into_lines(text):
    script = build_test_script(text)
    book = parse_plain_text(text)
    assert all(line.text == book.extract_text(line.start, line.end) for line in script.lines)
    if not find_play(book).labels:
        expected = "".join(map(book.get_text, book.paragraphs))
        assert "".join("".join(line.text for line in script.lines).split()) == "".join(
            expected.split()
        )
    assert {line.speaker for line in script.lines} <= script.cast.keys()


def test_build_script_ignores_quotation_style(examples):
    text = (examples / "the-lighthouse-goose.txt").read_text(encoding="utf-8")
    straight = text.translate(str.maketrans("“”’", '""\''))
    curly = re.sub(r'"([^"]*)"', r"“\1”", straight).replace("'", "’")
    assert straight != curly
    assert get_speakers(straight) == get_speakers(curly)


def test_build_script_separates_casts_in_collection():
    narration = "The rain fell on the forest all day. " * 20
    script = build_test_script(
        *("THE FIRST TALE", narration, *['"Run," said the fox.'] * 3, '"No," said the wolf.'),
        *("THE SECOND TALE", narration, '"Hush," said the owl.', '"Why?" said the hen.'),
        *("THE THIRD TALE", narration, '"Mine," said the wolf.'),
    )
    assert {"the wolf (The First Tale)", "the wolf (The Third Tale)"} <= script.cast.keys()


def test_build_script_ignores_quotation_style_in_gutenberg_editions(data):
    directory = data / "text" / "gutenberg" / "Alice-s-Adventures-in-Wonderland_11"
    straight, curly = (build_script(read_book(directory / name)) for name in ("11.txt", "11-0.txt"))
    assert [line.speaker for line in straight.lines] == [line.speaker for line in curly.lines]
    assert {"Alice", "the Mock Turtle", "the White Rabbit", "the Hatter"} <= curly.cast.keys()
    assert not any("Gutenberg" in line.text for line in curly.lines)


def test_build_script_separates_casts_in_gutenberg_collection(data):
    path = data / "text" / "gutenberg" / "Grimms-Fairy-Tales_2591" / "2591.txt"
    cast = build_script(read_book(path)).cast
    wolves = [role for name, role in cast.items() if re.match(r"the wolf \(", name)]
    assert len(wolves) > 3
    assert not any(wolf.attributes.get("age") == "kid" for wolf in wolves)
    assert not any(wolf.attributes.get("sex") == "female" for wolf in wolves)
