from hypothesis import given, strategies as st

from festoon.story.books.plain import parse_plain_text
from festoon.story.dialogue.attribution import attribute_book
from festoon.story.dialogue.tokens import tokenize_book


def test_tokenize_book_joins_spoken_words_into_written_ones():
    tokens = tokenize_book(parse_plain_text("Mr. Lee’s tin-soldier was 82."))
    assert [token.text for token in tokens] == ["Mr.", "Lee's", "tin-soldier", "was", "82"]
    assert [token.word for token in tokens][:2] == ["mr", "lee"]


def test_parse_speech_parses_only_requested_sentences():
    (story,) = attribute_book(parse_plain_text('"Bo is kind. Go home," squeaks Mouse.'))
    bo, _, kind, go, _, squeaks, mouse = story.tokens
    assert (mouse.relation, mouse.head, squeaks.lemma) == ("nsubj", squeaks.index, "squeak")
    assert not bo.pos
    story.tokens.parse_speech([bo])
    assert (bo.relation, bo.head, go.pos) == ("nsubj", kind.index, "")


@given(st.text("ab Z1'’-—.,\"_$é\n", max_size=40))
def test_tokenize_book_returns_ordered_spans(text):
    bounds = [
        n for token in tokenize_book(parse_plain_text(text)) for n in (token.start, token.end)
    ]
    assert bounds == sorted(bounds)


def test_tokenize_book_reads_underscore_as_damaged_apostrophe():
    assert [token.text for token in tokenize_book(parse_plain_text("Ann_s hat"))] == [
        "Ann's",
        "hat",
    ]
