import pytest
from hypothesis import given, strategies as st

from festoon.story.books.plain import parse_plain_text
from festoon.story.dialogue.attribution import attribute_book

SPEECHES = [
    ("Nell", "Where is my kite?"),
    ("Uncle Ted", "Up the tree."),
    ("Nell", "Can you reach it?"),
    ("Uncle Ted", "Not without a ladder."),
]


@pytest.mark.parametrize("separator", ["\n\n", "\n"])
@pytest.mark.parametrize(
    "template",
    [
        "{upper}: {text}",
        "{name}: {text}",
        "{upper}. {text}",
        "_{name}._ {text}",
        "{upper}.\n{text}",
        "{upper}\n{text}",
        "{upper} (loudly): {text}",
        "{upper} [_turning_]. {text}",
        "{name}: (sighing) {text} [Points.]",
        "{upper}—{text}",
        "{name} (crossly): {text}",
    ],
)
def test_play_labels_give_speakers_in_each_typography(get_lines, template, separator):
    lines = [template.format(name=name, upper=name.upper(), text=text) for name, text in SPEECHES]
    assert get_lines(separator.join(lines)) == SPEECHES


def test_play_leaves_cast_list_and_directions_to_narrator():
    text = "\n\n".join([
        "THE KITE", "CHARACTERS", "NELL: a girl of six", "TED: her uncle", "Scene: a garden.",
        "NARRATOR: The wind is blowing.", "NELL: Look! (She points.) It is stuck.",
        "[A crow lands.]", "TED: So it is.", "I shall fetch the ladder.", "Exit Ted.",
    ])  # fmt: skip
    (story,) = attribute_book(parse_plain_text(text))
    speech = [
        (story.characters[turn.speaker].name, text[quotation.start : quotation.end])
        for turn in story.turns
        for quotation in turn.quotations
    ]
    assert speech == [
        ("Nell", "Look!"),
        ("Nell", "It is stuck."),
        ("Ted", "So it is."),
        ("Ted", "I shall fetch the ladder."),
    ]
    assert [text[start:end] for start, end in story.speaker_labels] == [
        "NARRATOR:",
        "NELL:",
        "TED:",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Monday: rain.\n\nTuesday: more rain.\n\nMonday: sun.",
        "Flour: two cups\n\nSugar: one cup\n\nButter: plenty",
        "Crash. The door fell in.\n\nBang. The roof followed.\n\nNobody was hurt.",
        "- two eggs\n\n- a jug of milk\n\n- salt",
        "We needed three things:\n\n- Eggs.\n\n- Some milk.\n\n- A new hat!",
        "All the world is a stage.\n\n—William Shakespeare",
    ],
)
def test_lists_and_prose_have_no_speech(get_lines, text):
    assert get_lines(text) == []


@pytest.mark.parametrize("dash", ["—", "— ", "– ", "--", "- "])
def test_dash_dialogue_ends_at_tags(get_lines, dash):
    assert get_lines(
        "Ruth ran into the shed.",
        f"{dash}Is my bicycle mended? she asked.",
        f"{dash}Nearly, said Grandpa. He wiped his hands. I need one more screw.",
        f"{dash}I will find one.",
    ) == [
        ("Ruth", f"{dash}Is my bicycle mended?"),
        ("Grandpa", f"{dash}Nearly,"),
        ("Grandpa", "I need one more screw."),
        ("Ruth", f"{dash}I will find one."),
    ]


def test_dash_dialogue_resumes_after_enclosed_tag(get_lines):
    assert get_lines("—Come in —said Ruth—, the tea is hot.", "—Thank you —answered Bo.") == [
        ("Ruth", "—Come in"),
        ("Ruth", "the tea is hot."),
        ("Bo", "—Thank you"),
    ]


def test_play_gives_joint_speech_to_first_speaker(get_speakers):
    assert get_speakers("Bo: Ready?", "Ann: Yes.", "Bo and Ann: Go!", "Bo: Run.")[2] == "Bo"


def test_tags_mark_speech_without_quotation_marks(get_lines):
    assert get_lines(
        "It was bedtime. No, said Ivy.",
        "Are you tired? asked Dad. I am.",
        "Dad picked up the book.",
    ) == [("Ivy", "No,"), ("Dad", "Are you tired?"), ("Dad", "I am.")]


def test_verse_capitals_are_not_names(get_speakers):
    assert get_speakers(
        'Said the Snail to the Toad,\n"Shall we dance in the road?\n'
        'For the moon is so bright,\nAnd the evening is light."',
        '"I would rather stay dry,"\nSaid the Toad with a sigh,\n'
        "And he pulled down his hat,\nAnd that settled that.",
    ) == ["the Snail", "the Toad"]


FRAGMENTS = [*':.?,()[]_— \n"', "\n\n", "\n\n", "ANN", "BO", "Mr. Bo", " said ", " she ", "I am"]


@given(st.lists(st.sampled_from([*FRAGMENTS, "\n\nANN: ", "\n\nBO: ", "\n\n—"]), max_size=40))
def test_speech_and_labels_are_disjoint_spans_of_paragraphs(fragments):
    book = parse_plain_text("".join(fragments))
    for story in attribute_book(book):
        quotations = [quotation for turn in story.turns for quotation in turn.quotations]
        for start, end, index, _ in quotations:
            assert story.book.paragraphs[index].start <= start < end
            assert end <= story.book.paragraphs[index].end
        bounds = [
            n for span in sorted([q[:2] for q in quotations] + story.speaker_labels) for n in span
        ]
        assert bounds == sorted(bounds)
