"""Parsing of pronunciations written in ARPAbet, IPA or X-SAMPA, and formatting as IPA."""

import re
from itertools import groupby

from festoon_core.errors import FestoonError
from frontend.language import PhoneSet
from frontend.pronunciation.ipa import MarkedPhone, resolve_ipa, scan_ipa
from frontend.pronunciation.syllables import add_stress, is_vowel, syllabify
from frontend.utterance import Pronunciation

MAX_CHARACTERS = 2000

IPA_ALPHABETS = ("ipa",)
XSAMPA_ALPHABETS = ("x-sampa", "xsampa", "sampa")
ARPABET_ALPHABETS = ("arpabet", "x-arpabet", "cmu-arpabet", "x-cmu", "x-festival")

_SYLLABLE_BREAK: MarkedPhone = (".", None)
# Pairs of an X-SAMPA symbol and the nearest IPA. Other lowercase letters are the same in both.
_XSAMPA = r"""
    " ˈ % ˌ ' ʲ = ̩ _= ̩ ~ ̃ ` ˞ :\ ˑ -\ ‿ { æ } ʉ @ ə @\ ɘ & ɶ 1 ɨ 2 ø 3 ɜ 3\ ɞ 4 ɾ 5 ɫ 6 ɐ 7 ɤ 8 ɵ
    9 œ ? ʔ A ɑ B β C ç D ð E ɛ F ɱ G ɣ H ɥ I ɪ J ɲ K ɬ L ʎ M ɯ N ŋ O ɔ P ʋ Q ɒ R ʁ S ʃ T θ U ʊ V ʌ
    W ʍ X χ Y ʏ Z ʒ J\ ɟ p\ ɸ s\ ɕ z\ ʑ r` ɽ t` ʈ d` ɖ n` ɳ l` ɭ s` ʂ z` ʐ r\` ɻ
""".split()  # noqa: SIM905
_IPA_BY_XSAMPA = dict(zip(_XSAMPA[::2], _XSAMPA[1::2], strict=True))


def parse_phones(text: str, phone_set: PhoneSet) -> Pronunciation:
    """Parse space-separated phones in either case: "hh ax0 l ow1" or "HH AH0 L OW1"."""
    return build_syllables(tokenize_phones(text, phone_set), phone_set)


def parse_ipa(text: str, phone_set: PhoneSet) -> Pronunciation:
    """Parse IPA such as "həˈloʊ", mapping each symbol to the nearest phone of `phone_set`."""
    return build_syllables(tokenize_ipa(text, phone_set), phone_set)


def parse_xsampa(text: str, phone_set: PhoneSet) -> Pronunciation:
    """Parse X-SAMPA such as 'h@"loU'."""
    return parse_ipa(convert_xsampa(text), phone_set)


def convert_xsampa(text: str) -> str:
    """Return the nearest IPA."""
    text = re.sub(r"(?<=t)_(?=[Ss])|(?<=d)_(?=[Zz])|(?<=[aeoAO@])_(?=[IU])|_[^=]\\?", "", text)
    symbols = re.findall(r"_=|r\\`|[rtdnlsz]`|.\\?", text)
    ipa = (_IPA_BY_XSAMPA.get(s) or _IPA_BY_XSAMPA.get(s[0], s[0]) for s in symbols)
    return "".join(ipa)


def format_ipa(syllables: Pronunciation, phone_set: PhoneSet) -> str:
    """Return a word in IPA, with a stress mark before each stressed syllable: "həˈloʊ"."""
    spellings, parts = phone_set.ipa_spellings, []
    for phones, stress in syllables:
        parts.append(("", "ˈ", "ˌ")[stress])
        for phone in (name for p in phones for name in phone_set.aliases.get(p, p).split()):
            default = phone_set.ipa_symbols.get(phone, phone).split()[0]
            parts.append(spellings.get(f"{phone}{stress}") or spellings.get(phone, default))
    return "".join(parts)


def tokenize_phones(text: str, phone_set: PhoneSet) -> list[MarkedPhone]:
    check_length(text)
    marked: list[MarkedPhone] = []
    for token in re.findall(r"[^\s./\[\]-]+|\.", text):
        if token == ".":
            marked += [_SYLLABLE_BREAK] * bool(marked)
            continue
        name, stress = token.lower(), None
        if name[-1] in "012":
            name, stress = name[:-1], int(name[-1])
        first, *rest = phone_set.aliases.get(name, name).split(" ")
        if first not in phone_set.vowels and first not in phone_set.consonants:
            expected = 'expected space-separated phones, as in "HH AH0 L OW1"'
            raise FestoonError(f'"{token}" is not an ARPAbet phone; {expected}')
        if stress is not None and first not in phone_set.vowels:
            raise FestoonError(f'"{token}" is a consonant; only vowels take a stress digit')
        marked += [(first, stress), *((phone, None) for phone in rest)]
    return marked


def tokenize_ipa(text: str, phone_set: PhoneSet) -> list[MarkedPhone]:
    check_length(text)
    groups = resolve_ipa(scan_ipa(text, phone_set), (), phone_set).phones
    return [phone for group in groups for phone in group]


def check_length(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise FestoonError(f"{len(text)} characters of phones; expected at most {MAX_CHARACTERS}")


def find_stress_candidates(marked: list[MarkedPhone], phone_set: PhoneSet) -> list[int]:
    """Return the indices of the unmarked full vowels, or none if the primary stress is marked."""
    if any(stress == 1 for _, stress in marked):
        return []
    return [
        index
        for index, (phone, stress) in enumerate(marked)
        if stress is None and phone in phone_set.vowels and phone not in phone_set.full_vowels
    ]


def build_syllables(marked: list[MarkedPhone], phone_set: PhoneSet) -> Pronunciation:
    """Syllabify between the given breaks. The first unmarked full vowel is the default stress."""
    if not marked:
        raise FestoonError("the pronunciation has no phones")
    primary = find_stress_candidates(marked, phone_set)[:1]
    phones = [
        add_stress(phone, 1 if index in primary else stress or 0, phone_set)
        if phone in phone_set.vowels
        else phone
        for index, (phone, stress) in enumerate(marked)
    ]
    groups = [list(group) for is_break, group in groupby(phones, ".".__eq__) if not is_break]
    if not all(any(map(is_vowel, group)) for group in groups):
        groups = [[phone for group in groups for phone in group]]
    return tuple(syllable for group in groups for syllable in syllabify(group, phone_set))
