"""IPA dictionaries in the style of the Montreal Forced Aligner."""

import pytest
from hypothesis import given, strategies as st

from festoon_core.errors import FestoonError
from frontend.en.phones import EN_US_PHONES
from frontend.pronunciation.lexicon_file import parse_lexicon
from frontend.pronunciation.syllables import format_phones

# The phone sets of english_us_mfa and english_mfa.
SEGMENTS = """a aj aw aː b bʲ c cʰ cʷ d dʒ dʲ d̪ e ej eː f fʲ h i iː j k kp kʰ kʷ l m mʲ m̩ n n̩ o ow
    oː p pʰ pʲ pʷ s t tʃ tʰ tʲ tʷ t̪ u uː v vʲ w z æ ç ð ŋ ɐ ɑ ɑː ɒ ɒː ɔ ɔj ɖ ə əw ɚ ɛ ɛː ɜ ɜː ɝ ɟ ɟʷ
    ɡ ɡʷ ɪ ɫ ɫ̩ ɱ ɲ ɹ ɾ ɾʲ ɾ̃ ʃ ʈ ʈʲ ʈʷ ʉ ʉː ʊ ʋ ʎ ʒ ʔ θ""".split()  # noqa: SIM905


def convert_entries(text):
    lexicon = parse_lexicon(text, "mfa.dict")
    return {word: " ".join(format_phones(entry, EN_US_PHONES)) for word, entry in lexicon.items()}


@pytest.mark.parametrize(
    ("word", "ipa", "expected"),
    [
        ("tie", "t aj", "t ay1"),
        ("may", "m ej", "m ey1"),
        ("animal", "æ ɲ ə m ə ɫ", "ae1 n ax0 m ax0 l"),
        ("onion", "ɐ ɲ ə n", "ah1 n y ax0 n"),
        ("cup", "kʰ ɐ p", "k ah1 p"),
        ("cup", "kɐp", "k ah1 p"),
        ("ladder", "l æ ɾ ɚ", "l ae1 d er0"),
        ("latter", "l æ ɾ ɚ", "l ae1 t er0"),
        ("ladder", "ˈlæɾɚ", "l ae1 d er0"),
        ("zadder", "z æ ɾ ɚ", "z ae1 d er0"),
        ("cute", "c ʉː ʔ", "k y uw1 t"),
        ("who", "ç ʉː", "hh uw1"),
        ("queen", "cʷ iː n", "k w iy1 n"),
        ("inky", "ɪ ɲ c i", "ih1 ng k iy0"),
        ("thing", "t̪ ɪ ŋ", "th ih1 ng"),
        ("button", "b ɐ ʔ n̩", "b ah1 t ax0 n"),
        ("law", "l ɑː", "l ao1"),
        ("salary", "s æ l ə ɹ i", "s ae1 l er0 iy0"),
        ("canoe", "k ə n ʉː", "k ax0 n uw1"),
        ("boat", "b əw t", "b ow1 t"),
        ("tomato", "tʰ ə m ɑː t ow", "t ax0 m aa1 t ow0"),
    ],
)
def test_parse_lexicon_converts_aligner_ipa(word, ipa, expected):
    actual = convert_entries(f"{word}\t0.99\t0.1\t1.0\t1.0\t{ipa}\n<unk>\t0.99\t0.1\t1\t1\tspn\n")
    assert list(actual) == [word]
    assert actual[word].replace("2", "0") == expected


def test_parse_lexicon_chooses_most_probable_complete_variant():
    text = "either\t0.2\tiː ð ɚ\neither\t0.9\taj ð ɚ\nlast\t0.99\tl æ s\nlast\t1e-2\tl æ s t\n"
    assert convert_entries(text) == {"either": "ay1 dh er0", "last": "l ae1 s t"}


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_parse_lexicon_skips_noise_entry_with_any_separator(separator):
    text = "by|9.9E-01|b aj\n<unk>|1.0E+00|spn\n".replace("|", separator)
    assert convert_entries(text) == {"by": "b ay1"}


def test_parse_lexicon_rejects_text_among_probabilities():
    with pytest.raises(FestoonError, match='dict:1: expected a probability, got "n/a"'):
        convert_entries("cup\tn/a\t0.1\t1.0\t1.0\tkʰ ɐ p\n")


def test_parse_lexicon_leaves_homograph_variants_to_context():
    assert convert_entries("read\tɹ iː d\nread\tɹ ɛ d\nsee\ts i\n") == {"see": "s iy1"}


@given(st.lists(st.sampled_from(SEGMENTS), max_size=8))
def test_parse_lexicon_accepts_every_segment(segments):
    [syllables] = parse_lexicon(f"banana {' '.join(segments)} æ", "mfa.dict").values()
    assert {phone for phones, _ in syllables for phone in phones} <= {*EN_US_PHONES.phones}
    assert [stress for _, stress in syllables].count(1) == 1


@pytest.mark.parametrize("separator", "\t,")
def test_phrase_does_not_redefine_its_first_word(separator):
    lexicon = parse_lexicon(f"new york{separator}n ʉː j ɒ ɹ k", "a.dict")
    assert [(key, len(syllables)) for key, syllables in lexicon.items()] == [("new␣york", 2)]
