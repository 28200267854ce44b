"""Reading and writing .utt files."""

from pathlib import Path

import pytest
from hypothesis import given, strategies as st

from festoon_core.errors import FestoonError
from frontend.en.phones import EN_US_PHONES
from frontend.utterance import Boundary, LexicalSyllable, Utterance, Word
from labels.formats.utt import format_utt, parse_utt
from labels.layout import make_layout
from labels.table import tabulate

PATH = Path("a.utt")
PLAIN_LAYOUT = make_layout(plain=True)

SYLLABLES = st.builds(
    LexicalSyllable,
    st.tuples(st.sampled_from(EN_US_PHONES.consonants), st.sampled_from(EN_US_PHONES.vowels)),
    st.integers(0, 2),
)
WORDS = st.builds(
    Word,
    st.text(st.characters(exclude_categories=("Cs", "Cc", "Z")) | st.just(" "), min_size=1),
    syllables=st.lists(SYLLABLES, min_size=1, max_size=3).map(tuple),
    accent=st.booleans(),
    boundary=st.sampled_from(Boundary),
    pauses=st.integers(0, 2),
    tone=st.sampled_from(["NONE", "L-H%"]),
)
UTTERANCES = st.builds(Utterance, st.just(""), st.lists(WORDS, min_size=1, max_size=6))

UTT_TEXT = format_utt(
    Utterance("", [Word("hi", syllables=(LexicalSyllable(("hh", "ay"), 1),), pauses=1)], "hello")
)


@given(UTTERANCES)
def test_utt_round_trip_preserves_words_and_labels(utterance):
    parsed = parse_utt(format_utt(utterance), PATH, EN_US_PHONES)
    assert [word.text for word in parsed.words] == [word.text for word in utterance.words]
    assert tabulate([parsed], PLAIN_LAYOUT).contexts == tabulate([utterance], PLAIN_LAYOUT).contexts


@given(st.data())
def test_parse_utt_returns_labels_or_located_error(data):
    start = data.draw(st.integers(0, len(UTT_TEXT)))
    corrupted = (
        UTT_TEXT[:start] + data.draw(st.text('0123 \n";x', max_size=3)) + UTT_TEXT[start + 2 :]
    )
    try:
        assert tabulate([parse_utt(corrupted, PATH, EN_US_PHONES)], PLAIN_LAYOUT).contexts
    except FestoonError as error:
        assert str(error).startswith("a.utt")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("End_of_Utterance", "", "truncated"),
        ("EST_File utterance", "EST_File Track", "not a Festival utterance"),
        ("name ay", "name ai", "the phone 'ai'"),
        ("Relation Phrase", "Relation Other", "Phrase relation is missing"),
        ("Relation Word ; ()\n1 2 0 0 0 0", "Relation Word ; ()\n1 2 0 0 1 0", "malformed"),
    ],
)
def test_parse_utt_error_names_cause(old, new, message):
    assert old in UTT_TEXT
    with pytest.raises(FestoonError, match=message):
        parse_utt(UTT_TEXT.replace(old, new), PATH, EN_US_PHONES)
