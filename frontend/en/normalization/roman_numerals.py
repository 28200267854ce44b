"""Roman numerals, disambiguated from words and initials by context."""

from festoon_core.wordlists import parse_word_set
from frontend.en.normalization.context import RuleMatch, opens_sentence
from frontend.en.normalization.number_words import say_cardinal, say_in_pairs, say_ordinal
from frontend.en.normalization.rules import rule
from frontend.text.patterns import WORD_END

_VALUES = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100, "D": 500, "M": 1000}
NUMERAL = r"(?=[IVXLCDM])M{0,3}(?:CM|CD|D?C{0,3})(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})"

_NUMBERED_NOUNS = parse_word_set("""
    chapter chap ch part book volume vol act scene section article canto stave psalm appendix annex
    table figure fig plate phase stage type class grade level title war bowl episode mark mk apollo
    vatican division series lesson letter sonnet page vol. ch. chap. fig.
""")  # fmt: skip
_RULERS = parse_word_set("""
    albert alexander alfonso benedict boniface catherine charles christian clement constantine
    darius david edward elizabeth ferdinand francis frederick george gregory gustav harold henri
    henry innocent isabella ivan james john leo leopold louis ludwig mary napoleon nicholas otto
    paul peter philip pius ramses rameses richard robert urban victor wilhelm william xerxes
""")  # fmt: skip
_TITLES = parse_word_set("king queen pope emperor empress tsar czar kaiser prince sultan pharaoh")
_NOT_NUMERALS = parse_word_set("CC CCC CI CL CLI CV LI LIV XL XXX vi xi xx xxx")
_DETERMINERS = parse_word_set("a an the this that my his her our your their")
_SEQUELS = parse_word_set(
    "Rocky Rambo Godfather Superman Fantasy Trek Wars Pentium Saturn Gemini Basel"
)
_NOT_AFTER_PRONOUN = parse_word_set("of is has reigned ruled begins ends")


def parse_roman_numeral(numeral: str) -> int:
    values = [_VALUES[letter] for letter in numeral.upper()]
    pairs = zip(values, [*values[1:], 0], strict=True)
    return sum(-value if value < following else value for value, following in pairs)


def _follows_numbered_noun(match: RuleMatch) -> bool:
    return match.word_before.lower() in _NUMBERED_NOUNS


def _follows_ruler_name(match: RuleMatch) -> bool:
    before = match.word_before
    return before.lower() in _RULERS and before[0].isupper() and match[0].isupper()


def _is_pronoun(match: RuleMatch) -> bool:
    """Return whether "I" is the pronoun, which is the default without "Part" or "Charles"."""
    before, earlier = match.words_before[:2]
    if not (before[:1].isupper() and (_follows_numbered_noun(match) or _follows_ruler_name(match))):
        return True
    following = match.word_after
    if not following or following in _NOT_AFTER_PRONOUN or following.istitle():
        return False
    if _follows_ruler_name(match):
        is_subject = opens_sentence(earlier) and following in ("was", "and")
        return not (is_subject or earlier.lower() in _TITLES)
    return following.isupper() or before in ("Mark", "Page") or earlier.lower() in _DETERMINERS


def _is_letter(match: RuleMatch) -> bool:
    """Return whether a one-letter numeral is a word, an initial or the C of "class C"."""
    if match[0] == "I" and _is_pronoun(match):
        return True
    before, earlier = match.words_before[:2]
    if match[0] == "i":
        return bool(match.word_after)
    if match[0] in "LCDM":
        return before.lower() != "chapter"
    is_initial = match.text_after.startswith(". ") and match.precedes_name
    return is_initial and not _follows_numbered_noun(match) and earlier.lower() not in _TITLES


@rule(
    rf"(?:{NUMERAL}|(?=[ivx])x{{0,3}}(?:ix|iv|v?i{{0,3}})){WORD_END}(?!'(?!s\b)[A-Za-z]|\.[A-Za-z])"
)
def expand_roman_numeral(match: RuleMatch) -> str | None:
    if len(match[0]) == 1 and _is_letter(match):
        return None
    number = parse_roman_numeral(match[0])
    if _follows_numbered_noun(match):
        return say_cardinal(number, with_and=False)
    if _follows_ruler_name(match) and number < 30:
        return f"the {say_ordinal(number)}"
    return _expand_without_cue(match, number)


def _expand_without_cue(match: RuleMatch, number: int) -> str | None:
    written = match[0]
    is_likely = number < 400 or (1400 < number < 2100 and len(written) > 3)  # a count or a year
    if len(written) == 1 or written in _NOT_NUMERALS or not is_likely:
        return None
    is_after_name = match.follows_name and match.word_before.istitle()
    if is_after_name and number < 5 and written.isupper():
        return f"the {say_ordinal(number)}" if _is_person(match) else say_cardinal(number)
    if written == "IV" and match.word_before.lower() in _DETERMINERS:
        return None
    return say_in_pairs(str(number)) if number > 1000 else say_cardinal(number, with_and=False)


def _is_person(match: RuleMatch) -> bool:
    """Distinguish a person ("the third") from a known sequel or a product with a determiner."""
    before, earlier = match.words_before[:2]
    return before not in _SEQUELS and earlier.lower() not in _DETERMINERS
