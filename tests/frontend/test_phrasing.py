"""Phrase breaks and boundary tones."""

import pytest

from frontend.phrasing import MAX_PHRASE_WORDS, phrase
from frontend.prominence.accent import AccentPredictor
from frontend.syntax.stage import parse
from frontend.text.document import read_utterance
from frontend.utterance import Boundary


def phrase_text(text, pause_seconds=None):
    utterance = read_utterance(text)
    for index, seconds in (pause_seconds or {}).items():
        utterance.words[index].pause_seconds = seconds
    parse([utterance])
    AccentPredictor().predict([utterance])
    phrase([utterance])
    assert all(bool(w.boundary) == (w.pauses == 1) == (w.tone != "NONE") for w in utterance.words)
    return utterance.words


def list_breaks(text, pause_seconds=None):
    return [
        (w.text, w.boundary.name, w.tone) for w in phrase_text(text, pause_seconds) if w.boundary
    ]


def test_phrase_breaks_at_clause_and_sentence_ends():
    assert list_breaks("When the rain had stopped, we went out. It was cold; we ran") == [
        ("stopped", "MINOR", "L-H%"),
        ("out", "MAJOR", "L-L%"),
        ("cold", "MINOR", "L-L%"),
        ("ran", "MAJOR", "L-L%"),
    ]


def test_phrase_selects_tone_of_quotation_separately():
    assert [tone for *_, tone in list_breaks('"Are you there?" she asked.')] == ["H-H%", "L-L%"]
    assert [tone for *_, tone in list_breaks('"I am here," said Bo.')] == ["L-L%", "L-L%"]


@pytest.mark.parametrize(
    "text",
    [
        "Are you coming?",
        "You saw him?",
        "Do you know what he said?",
        "When he comes, will you go?",
        "What, are you mad?",
        "It's cold, isn't it?",
        "The man, who was tall, has left?",
        'What she said was "are you there?"',
        "Do you have any brothers or sisters?",
        "May I stay a day or two?",
        "Is he ill or something?",
        "Is it more or less finished?",
        "If it rains or snows, will you go?",
        "Do you know whether he is in or out?",
        "It was red or blue, wasn't it?",
        "Or did he leave?",
    ],
)
def test_tone_rises_for_yes_no_question(text):
    assert phrase_text(text)[-1].tone == "H-H%"


@pytest.mark.parametrize(
    "text",
    [
        "Where are you going?",
        "What's that?",
        "Why?",
        "And why not?",
        "To whom did you speak?",
        "John, where are you?",
        "Where is it, John?",
        "If he comes, what will you do?",
        'She asked, "Who is there?"',
        "Do come in.",
    ],
)
def test_tone_falls_for_wh_question_or_statement(text):
    assert phrase_text(text)[-1].tone == "L-L%"


@pytest.mark.parametrize(
    "text",
    [
        "Red or blue?",
        "Do you want the red or the blue?",
        "Is it red, green, or blue?",
        "Are you coming or not?",
        "Will you go, or will you stay?",
        "Is anyone there, or am I alone?",
        "One lump or two?",
        "Will you have tea or something cold?",
        "Shall we walk or ride, Ann?",
        'He asked, "Tea or coffee?"',
    ],
)
def test_tone_falls_for_alternative_question(text):
    assert phrase_text(text)[-1].tone == "L-L%"


def test_pause_markup_forces_and_suppresses_breaks():
    assert list_breaks("The old dog slept.", {1: 0.7})[0] == ("old", "MINOR", "L-H%")
    assert list_breaks("It was cold; we ran. We hid.", {2: 0, 4: 0}) == [("hid", "MAJOR", "L-L%")]
    assert list_breaks("Is it cold?", {2: 0}) == [("cold", "MAJOR", "H-H%")]


def test_phrase_limits_length_without_punctuation():
    words = phrase_text(" and ".join(["the cat saw a dog"] * 300))
    ends = [index for index, word in enumerate(words) if word.boundary]
    assert max(b - a for a, b in zip([-1, *ends], ends, strict=False)) <= MAX_PHRASE_WORDS
    assert not {words[end].text for end in ends} & {"the", "a", "and"}


def test_phrase_does_not_split_number_or_short_sentence():
    assert all(word.boundary != Boundary.MINOR for word in phrase_text("It cost $1,234,567.")[:-1])
    assert len(list_breaks("The birch canoe slid away.")) == 1


def test_phrase_adds_fallback_accent():
    utterance = read_utterance("It is.")
    utterance.words[1].accent_probability = 0.3
    phrase([utterance])
    assert [word.prominence for word in utterance.words] == [0, 1]
