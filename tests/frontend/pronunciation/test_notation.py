import pytest
from hypothesis import given, strategies as st

from festoon_core.errors import FestoonError
from frontend.en.phones import EN_US_PHONES
from frontend.pronunciation.notation import format_ipa, parse_ipa, parse_phones
from frontend.pronunciation.syllables import add_stress, format_phones


@pytest.mark.parametrize(
    ("text", "phones"),
    [
        ("HH AH0 L OW1", "hh ax0 l ow1"),
        ("hh ax l ow", "hh ax0 l ow1"),
        ("HH AH L OW1", "hh ax0 l ow1"),
        ("B AH T ER", "b ah1 t er0"),
        ("b ah1 dx el", "b ah1 t ax0 l"),
        ("dh ax0", "dh ax0"),
    ],
)
def test_parse_phones_accepts_arpabet(text, phones):
    assert format_phones(parse_phones(text, EN_US_PHONES), EN_US_PHONES) == phones.split()


@pytest.mark.parametrize(
    ("text", "phones"),
    [
        ("həˈloʊ", "hh ax0 l ow1"),
        ("/təˈmɑː.təʊ/", "t ax0 m aa1 t ow0"),
        ("pɪˈkɑːn", "p ih0 k aa1 n"),
        ("ˈt͡ʃɝt͡ʃ", "ch er1 ch"),
        ("ˌʌndɚˈstænd", "ah2 n d er0 s t ae1 n d"),
        ("ˈbʌʔn̩", "b ah1 t ax0 n"),
        ("ˈbɜːɹd", "b er1 d"),
        ("ˈveri", "v eh1 r iy0"),
        ("bed", "b eh1 d"),
        ("ˈhɛd", "hh eh1 d"),
        ("ˈmeɪd", "m ey1 d"),
        ("kæˈfe", "k ae0 f ey1"),
        ("dʒɔɪ", "jh oy1"),
    ],
)
def test_parse_ipa_maps_to_nearest_phones(text, phones):
    assert format_phones(parse_ipa(text, EN_US_PHONES), EN_US_PHONES) == phones.split()


@pytest.mark.parametrize(
    ("text", "expected"),
    [("eh1 k s t r ax0", ["eh k", "s t r ax"]), ("s ih1 ng er0", ["s ih ng", "er"])],
)
def test_syllabify_maximizes_onsets(text, expected):
    assert [" ".join(phones) for phones, _ in parse_phones(text, EN_US_PHONES)] == expected


@pytest.mark.parametrize(
    ("parser", "text", "message"),
    [
        (parse_phones, "HH XX L", '"XX" is not an ARPAbet phone'),
        (parse_phones, "HH1 AY", "only vowels"),
        (parse_phones, " ", "no phones"),
        (parse_phones, "AA " * 1000, "at most"),
        (parse_ipa, "hə5", '"5" is not an IPA symbol'),
        (parse_ipa, "ˈ", "no phones"),
    ],
)
def test_parser_error_names_cause(parser, text, message):
    with pytest.raises(FestoonError, match=message):
        parser(text, EN_US_PHONES)


PHONE = st.sampled_from(EN_US_PHONES.consonants) | st.builds(
    add_stress, st.sampled_from(EN_US_PHONES.vowels), st.integers(0, 2), st.just(EN_US_PHONES)
)


@given(st.lists(PHONE, min_size=1, max_size=20))
def test_parse_phones_inverts_format_phones(phones):
    syllables = parse_phones(" ".join(phones).upper(), EN_US_PHONES)
    assert format_phones(syllables, EN_US_PHONES) == phones


@given(st.text("aAhH01 .ˈəɪːt͡ʃ", max_size=12), st.sampled_from([parse_ipa, parse_phones]))
def test_parser_returns_syllables_or_raises_for_any_text(text, parser):
    try:
        syllables = parser(text, EN_US_PHONES)
    except FestoonError as error:
        assert str(error)
    else:
        valid_phones = {*EN_US_PHONES.vowels, *EN_US_PHONES.consonants}
        assert {phone for phones, _ in syllables for phone in phones} <= valid_phones


@given(st.lists(PHONE, min_size=1, max_size=6))
def test_format_ipa_gives_symbols_of_each_phone(phones):
    for phone in phones:
        syllables = parse_phones(phone, EN_US_PHONES)
        [(actual, _)] = parse_ipa(format_ipa(syllables, EN_US_PHONES), EN_US_PHONES)
        assert actual == syllables[0].phones


def test_format_ipa_marks_stressed_syllables():
    syllables = parse_phones("ah2 n d er0 g r aw1 n d", EN_US_PHONES)
    assert format_ipa(syllables, EN_US_PHONES) == "ˌʌndɚˈɡɹaʊnd"
