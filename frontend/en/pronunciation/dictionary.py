"""The bundled dictionary: CMUdict, syllabified and in Festival's phones."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from string import ascii_letters

from frontend.en.phones import EN_US_PHONES
from frontend.en.pronunciation.spelling import strip_diacritics
from frontend.pronunciation.hash_table import HashTable, write_hash_table
from frontend.pronunciation.syllables import Phones, format_phones
from frontend.text.characters import fold_spelling
from frontend.utterance import LexicalSyllable, Pronunciation

DICTIONARY_PATH = Path(__file__).with_name("data") / "lexicon.table"

# A syllable is encoded as one letter per phone, followed by its stress digit.
_CODES = dict(zip(EN_US_PHONES.vowels + EN_US_PHONES.consonants, ascii_letters, strict=False))
_PHONES = {code: phone for phone, code in _CODES.items()}


@cache
def _load_dictionary() -> HashTable:
    return HashTable(DICTIONARY_PATH)


@cache
def _decode_syllable(code: str) -> LexicalSyllable:
    return LexicalSyllable(tuple([_PHONES[letter] for letter in code[:-1]]), int(code[-1]))


def _decode_syllables(code: str) -> Pronunciation:
    return tuple(map(_decode_syllable, code.split()))


def _encode_syllables(syllables: Pronunciation) -> str:
    return " ".join(
        "".join(_CODES[phone] for phone in phones) + str(stress) for phones, stress in syllables
    )


def find_syllables(spelling: str) -> Pronunciation | None:
    """Return the default pronunciation of the lowercase `spelling`, if it is listed."""
    codes = _load_dictionary().get(spelling)
    return _decode_syllables(codes.partition(",")[0]) if codes else None


def find_phones(spelling: str) -> Phones | None:
    return tuple(format_phones(find_syllables(spelling) or (), EN_US_PHONES)) or None


def find_all_syllables(spelling: str) -> list[Pronunciation]:
    """Return every pronunciation of the lowercase `spelling`, the default first."""
    codes = _load_dictionary().get(spelling)
    return [_decode_syllables(code) for code in codes.split(",")] if codes else []


def is_known_word(word: str) -> bool:
    """Return whether `word` is listed, ignoring case and diacritics."""
    return _load_dictionary().get(strip_diacritics(fold_spelling(word))) is not None


def write_dictionary(entries: Mapping[str, Sequence[Pronunciation]]) -> None:
    codes = {word: ",".join(map(_encode_syllables, variants)) for word, variants in entries.items()}
    write_hash_table(DICTIONARY_PATH, codes)
