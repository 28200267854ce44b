"""Context-free pronunciation: the dictionary, morphology and letter-to-sound."""

import re
from itertools import product

import pytest
from hypothesis import given, strategies as st

from frontend.en.language import EN_US
from frontend.en.phones import EN_US_PHONES
from frontend.en.pronunciation.dictionary import find_phones, find_syllables, is_known_word
from frontend.en.pronunciation.letter_to_sound import predict_phones
from frontend.en.pronunciation.oov import guess_phones
from frontend.pronunciation.notation import parse_phones
from frontend.pronunciation.stage import list_variants, pronounce
from frontend.pronunciation.syllables import format_phones, syllabify
from frontend.utterance import Utterance, Word
from scripts.build.pronunciation.sources import parse_festival_phones, query_festival, strip_stress


def pronounce_words(*texts):
    words = [Word(text) for text in texts]
    pronounce([Utterance(" ".join(texts), words)])
    return words


@pytest.mark.parametrize(
    ("text", "phones"),
    [
        ("Hello", "hh ax0 l ow1"),
        ("IMPOSSIBLE", "ih0 m p aa1 s ax0 b ax0 l"),
        ("and", "ae1 n d"),
        ("don’t", "d ow1 n t"),
        ("badger's", "b ae1 jh er0 z"),
        ("giraffe's", "jh er0 ae1 f s"),
        ("ostrich's", "ao1 s t r ih0 ch ih0 z"),
        ("otters'", "aa1 t er0 z"),
        ("kettle'll", "k eh1 t ax0 l ax0 l"),
        ("shouldn't've", "sh uh1 d ax0 n t ax0 v"),
        ("hidin'", "hh ay1 d ih0 n"),
        ("storks", "s t ao1 r k s"),
        ("quivered", "k w ih1 v er0 d"),
        ("loveliest", "l ah1 v l iy0 ax0 s t"),
        ("prettily", "p r ih1 t ax0 l iy0"),
        ("wriggling", "r ih1 g l ih0 ng"),
        ("fixedly", "f ih1 k s ax0 d l iy0"),
        ("irritably", "ih1 r ax0 t ax0 b l iy0"),
        ("splendour", "s p l eh1 n d er0"),
        ("sombre", "s aa1 m b er0"),
        ("paralysed", "p eh1 r ax0 l ay2 z d"),
        ("toolshed", "t uw1 l sh eh2 d"),
        ("re-sign", "r iy0 s ay1 n"),
        ("to-day", "t ax0 d ey1"),
        ("goooood", "g uh1 d"),
        ("café", "k ax0 f ey1"),
        ("cafe\u0301", "k ax0 f ey1"),
        ("naïve", "n ay2 iy1 v"),
        ("Zoë", "z ow1 iy0"),
        ("résumé", "r eh1 z ax0 m ey2"),
        ("résumés", "r eh1 z ax0 m ey2 z"),
        ("xkcd", "eh2 k s k ey2 s iy2 d iy1"),
    ],
)
def test_pronounce_handles_word_form(transcribe_word, text, phones):
    assert transcribe_word(text) == phones


@pytest.mark.parametrize(
    ("text", "phones"),
    [("A", "ey1"), ("D's", "d iy1 z"), ("Fs", "eh1 f s"), ("X's", "eh1 k s ih0 z")],
)
def test_pronounce_uses_name_of_spelled_letter(transcribe_word, text, phones):
    assert transcribe_word(text, spelled=True) == phones


def test_pronounce_keeps_existing_syllables(transcribe_word):
    assert transcribe_word("the", syllables=parse_phones("z iy1", EN_US_PHONES)) == "z iy1"


def test_pronounce_flags_out_of_vocabulary_words():
    words = pronounce_words("badger", "badger's", "café", "Zorblax", "storks")
    assert [word.guessed for word in words] == [False, False, False, True, True]


def test_pronounce_derives_possessive_from_guessed_host(transcribe_word):
    assert transcribe_word("Bounderby's") == transcribe_word("Bounderby") + " z"


def test_is_known_word_ignores_case_and_diacritics():
    assert all(map(is_known_word, ["STOP", "naïve", "don't"]))
    assert not any(map(is_known_word, ["XQZT", "", "你好", "a\tb"]))


@given(st.text(max_size=60) | st.text("aeéyszl'-ingdHT", max_size=12), st.booleans())
def test_pronounce_gives_valid_syllables_for_any_text(text, spelled):
    word = Word(text, spelled=spelled)
    pronounce([Utterance(text, [word])])
    assert word.syllables
    for phones, stress in word.syllables:
        assert phones and set(phones) <= {*EN_US_PHONES.vowels, *EN_US_PHONES.consonants}
        assert sum(phone in EN_US_PHONES.vowels for phone in phones) <= 1
        assert stress in (0, 1, 2)


def test_pronounce_does_not_truncate_long_word():
    (word,) = pronounce_words("balomita" * 250)
    assert len(word.syllables) > 800


def test_predict_phones_is_independent_of_batch():
    names = list(map("".join, product(("zor", "gla", "pim"), ("bel", "tru"), ("ax", "ington"))))
    batch_phones = predict_phones(names)
    assert batch_phones == {name: predict_phones([name])[name] for name in names}
    assert all(" ".join(phones).count("1") == 1 for phones in batch_phones.values())


def list_known_words(path):
    words = re.findall("[a-z]+", path.read_text("utf-8").lower())
    return sorted(filter(is_known_word, set(words)))


def test_guess_phones_recovers_hidden_words(examples):
    words = list_known_words(examples / "the-lighthouse-goose.txt")
    hidden = {word for word in words if len(word) > 5}
    guesses = guess_phones(hidden, lambda word: None if word in hidden else find_phones(word))
    is_correct = [strip_stress(guesses[word]) == strip_stress(find_phones(word)) for word in hidden]
    assert sum(is_correct) / len(is_correct) > 0.8


def test_dictionary_and_syllabify_agree_with_festival(data, program, stock_voice):
    program("festival")
    harvard_words = list_known_words(data / "text/harvard-sentences/harvard-sentences.txt")
    entries = query_festival("(define (answer word) (lex.lookup word nil))", harvard_words)
    phone_match_count = syllable_match_count = 0
    for word, entry in zip(harvard_words, entries, strict=True):
        phones, syllables = parse_festival_phones(entry), re.findall(r"\(\(([a-z ]+)\) \d\)", entry)
        phone_match_count += " ".join(find_phones(word)).replace("2", "1") == " ".join(phones)
        actual = [" ".join(syllable.phones) for syllable in syllabify(phones, EN_US_PHONES)]
        syllable_match_count += actual == syllables
    assert phone_match_count / len(entries) > 0.95
    assert syllable_match_count / len(entries) > 0.99


def test_list_variants_starts_with_default():
    (word,) = pronounce_words("either")
    variants = list_variants(word, EN_US.lexicon)
    actual = [" ".join(format_phones(variant, EN_US_PHONES)) for variant in variants]
    assert actual == ["iy1 dh er0", "ay1 dh er0"]
    assert variants[0] == word.syllables == find_syllables("either")


def test_list_variants_keeps_only_markup_pronunciation():
    word = Word("either", syllables=parse_phones("ey1 dh er0", EN_US_PHONES))
    assert list_variants(word, EN_US.lexicon) == [word.syllables]
