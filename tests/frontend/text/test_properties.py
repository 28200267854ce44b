"""Properties of the reader that hold for any text."""

from contextlib import suppress

from hypothesis import given, settings, strategies as st

from festoon_core.errors import FestoonError
from frontend.text.document import read_sentences, read_utterance

SYMBOLS = "$£€¥%°/+=<>&@^|\\×÷±²½"
UNITS = ("kg", "km", "mph", "°C", "%", "GB", "ml", "Hz", "m²", "€", "lbs")
FRAGMENTS = (
    *"0123456789" * 2, *SYMBOLS, *UNITS, *"-–—.,:'\"()*_#~!?\n\u200b\u0301😀é", *" " * 12,
    "12", "00", "1990", "555", "th", "s", "x", "I", "IV", "Mr", "St", "May", "p.m.", "com", "word",
)  # fmt: skip
RANDOM_TEXT = st.lists(st.sampled_from(FRAGMENTS), max_size=10).map("".join)


def read_words_and_omissions(text):
    utterance = read_utterance(text)
    return [word.text for word in utterance.words], [span for span, _, _ in utterance.omissions]


@settings(max_examples=500)
@given(RANDOM_TEXT | st.text(max_size=30))
def test_reader_covers_every_capital_digit_and_symbol(random_text):
    text = f"Say {random_text} now"
    utterance = read_utterance(text)
    spans = [*utterance.words, *utterance.omissions]
    covered = {offset for span in spans for offset in range(span.start, span.end)}
    for offset, character in enumerate(text):
        is_meaningful = character.isdigit() or character in SYMBOLS or character.isupper()
        assert offset in covered or not is_meaningful
    starts = [word.start for word in utterance.words]
    assert starts == sorted(starts)
    assert all(word.text.replace("'", "").isalpha() for word in utterance.words)


@settings(max_examples=500)
@given(RANDOM_TEXT, RANDOM_TEXT, st.permutations("123456789"))
def test_reader_output_depends_on_every_digit(before, after, digits):
    assert read_words_and_omissions(f"Say {before}{digits[0]}{after}") != read_words_and_omissions(
        f"Say {before}{digits[1]}{after}"
    )


@settings(max_examples=300)
@given(
    st.from_regex(r"[1-9][0-9]{0,4}(\.[0-9]{1,3})?|[1-9]/[2-9]|[1-9]-[1-9]0", fullmatch=True),
    st.sampled_from(["-{}", "+{}", "${}", "£{}", "<{}", "~{}", *(f"{{}}{unit}" for unit in UNITS)]),
)
def test_reader_expands_every_sign_and_unit(number, template):
    words, omissions = read_words_and_omissions(f"It is {template.format(number)} now")
    assert not omissions
    assert set(words) - set(read_words_and_omissions(f"It is {number} now")[0])


@settings(max_examples=200)
@given(RANDOM_TEXT)
def test_read_sentences_matches_read_utterance(random_text):
    with suppress(FestoonError):
        expected = [(word.text, word.start, word.end) for word in read_utterance(random_text).words]
        assert expected == [
            (word.text, sentence.offset + word.start, sentence.offset + word.end)
            for sentence in read_sentences(random_text)
            for word in sentence.words
        ]
