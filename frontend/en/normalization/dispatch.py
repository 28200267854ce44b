"""Selection of the rules to try on a token, in priority order. The first match wins."""

from festoon_core.wordlists import parse_word_set
from frontend.en.normalization import (
    abbreviations,
    dates,
    letters,
    network_addresses,
    numeric_tokens,
    quantities,
    roman_numerals,
    street_addresses,
    symbols,
)
from frontend.en.normalization.context import SENTENCE_OPENERS, RuleMatch
from frontend.en.normalization.rules import Dot, NormalizationRule
from frontend.language import Expansion
from frontend.text.patterns import GAP, LETTER, PLACEHOLDER, compile_lazily

_ADDRESS_RULES = (
    network_addresses.expand_url,
    network_addresses.expand_email_address,
    network_addresses.expand_domain_or_filename,
    network_addresses.expand_path,
)
_DIGIT_RULES = (
    dates.expand_year_first_date,
    dates.expand_year_last_date,
    dates.expand_joined_date,
    dates.expand_time_with_meridiem,
    dates.expand_time_with_seconds,
    dates.expand_time_of_day,
    dates.expand_military_time,
    dates.expand_duration,
    dates.expand_short_date,
    numeric_tokens.expand_telephone_number,
    numeric_tokens.expand_local_telephone_number,
    numeric_tokens.expand_dotted_numbers,
    numeric_tokens.expand_spaced_thousands,
    quantities.expand_fraction_of_unit,
    quantities.expand_fraction_of_inch,
    quantities.expand_fraction,
    dates.expand_day_of_month,
    dates.expand_decade,
    dates.expand_quarter,
    numeric_tokens.expand_first_dimension,
    numeric_tokens.expand_multiplier,
    quantities.expand_predecimal_money,
    quantities.expand_stone,
    numeric_tokens.expand_ordinal,
    numeric_tokens.expand_plural_number,
    numeric_tokens.expand_tax_clause,
    numeric_tokens.expand_scientific_notation,
    quantities.expand_money_with_trailing_symbol,
    quantities.expand_pence,
    quantities.expand_scaled_number,
    quantities.expand_feet_and_inches,
    quantities.expand_prime_unit,
    quantities.expand_measure,
    numeric_tokens.expand_alphanumeric_code,
    numeric_tokens.expand_number,
)
_BEFORE_NUMBER_RULES = (
    quantities.expand_money,
    quantities.expand_bare_unit,
    symbols.expand_multiplication,
    numeric_tokens.expand_alphanumeric_code,
)
_SHORT_WORD_RULES = (
    street_addresses.expand_street_suffix,
    dates.expand_month_or_weekday,
    abbreviations.expand_scripture,
    abbreviations.expand_leading_abbreviation,
    abbreviations.expand_trailing_abbreviation,
)
_LETTER_RULES = (
    abbreviations.expand_phrase,
    abbreviations.expand_era_or_meridiem,
    letters.expand_dotted_letters,
    street_addresses.expand_compass_point,
    street_addresses.expand_state_code,
    roman_numerals.expand_roman_numeral,
    letters.expand_initial,
    letters.join_prefixed_word,
    symbols.expand_multiplication,
    letters.expand_single_letter,
    quantities.expand_bare_unit,
    letters.expand_word,
)
_RULES_BY_SYMBOL = {
    "'": (dates.expand_decade, dates.expand_short_year),
    "(": (numeric_tokens.expand_telephone_number,),
    "+": (numeric_tokens.expand_telephone_number, symbols.expand_symbol),
    "-": (symbols.expand_dash, symbols.expand_symbol),
    "–": (symbols.expand_dash,),
    "/": (quantities.expand_per_unit, network_addresses.expand_path, symbols.expand_symbol),
    "\\": (network_addresses.expand_path, symbols.expand_symbol),
    "~": (network_addresses.expand_path, symbols.expand_positional_symbol),
    "*": (symbols.expand_multiplication, network_addresses.expand_path, symbols.skip_scene_break),
    ":": (symbols.expand_ratio,),
    "[": (),
    "…": (),
    "—": (),
}
_SYMBOL_RULES = (
    quantities.expand_predecimal_money,
    quantities.expand_money_with_decimal_comma,
    quantities.expand_money,
    quantities.expand_bare_unit,
    symbols.expand_multiplication,
    symbols.expand_exponent,
    symbols.expand_positional_symbol,
    symbols.expand_symbol,
    symbols.expand_greek_letter,
)

_SHORT_WORDS = parse_word_set("v al").union(
    abbreviations.ABBREVIATIONS, street_addresses.STREETS, dates.SHORT_MONTHS, dates.SHORT_DAYS
)
AMBIGUOUS_WORDS = parse_word_set("I A E U e i u o ii iii iv vii viii ix xii xiii xiv oz cu").union(
    _SHORT_WORDS, map(str.title, _SHORT_WORDS)
)

_LEADING_LETTERS = compile_lazily(rf"({LETTER}++)(\$| ?[0-9])?")
_ADDRESS_START = compile_lazily(r"[-\w%+&]{0,64}+(?:[.@][-\w]|:[/\\\w])")
_AFTER_DOT = compile_lazily(
    rf"( ?\.)(?!\.| \.)([\"')\]]*+){GAP}?([,;:!?—-]|[\"'(\[]*+(?:\w+|[^\s\w]))?"
)
_NEVER_NAMES = parse_word_set("And But I It She The They This We")
_CONTINUATIONS = parse_word_set(
    "Monday Tuesday Wednesday Thursday Friday Saturday Sunday Eastern Pacific NE NW SE SW"
)


def expand_token(text: str, offset: int) -> Expansion | None:
    """Expand the token at `offset`, or return None for punctuation and unreadable text."""
    for get_pattern, expand_match, dot in _select_rules(text, offset):
        match = get_pattern().match(text, offset)
        if match and (spoken := expand_match(RuleMatch(match))) is not None:
            return Expansion(spoken, _skip_abbreviation_dot(text, match.end(), dot))
    return None


def _select_rules(text: str, offset: int) -> tuple[NormalizationRule, ...]:
    """Return only the rules that can match: each one tried is compiled on first use."""
    first = text[offset]
    if first in _RULES_BY_SYMBOL:
        return _RULES_BY_SYMBOL[first]
    if first == ".":
        is_decimal = _is_digit_at(text, offset + 1) and not text[offset - 1 : offset].isalnum()
        return _DIGIT_RULES if is_decimal else (network_addresses.expand_path,)
    if _is_digit_at(text, offset):
        rules: tuple[NormalizationRule, ...] = _DIGIT_RULES
    elif head := _LEADING_LETTERS().match(text, offset):
        rules = _select_letter_rules(head[1], precedes_number=bool(head[2]))
        if text.startswith(("-", "—", "–", "…", "..."), head.end(1)):
            rules = (letters.expand_stammer, *rules)
    else:
        return _SYMBOL_RULES
    return _ADDRESS_RULES + rules if _ADDRESS_START().match(text, offset) else rules


def _is_digit_at(text: str, offset: int) -> bool:
    return "0" <= text[offset : offset + 1] <= "9"


def _select_letter_rules(letters: str, precedes_number: bool) -> tuple[NormalizationRule, ...]:
    rules: tuple[NormalizationRule, ...] = _LETTER_RULES
    if letters.lower() in _SHORT_WORDS:
        rules = _SHORT_WORD_RULES + rules
    return _BEFORE_NUMBER_RULES + rules if precedes_number or letters == "Rs" else rules


def _skip_abbreviation_dot(text: str, end: int, dot: Dot) -> int:
    """Advance `end` past an abbreviation's period, unless the period also ends the sentence."""
    after = None if dot is Dot.FULL_STOP else _AFTER_DOT().match(text, end)
    if after is None or not after[3]:
        return end
    following = after[3].lstrip("\"'([")
    if following == PLACEHOLDER or not following[:1].isupper() or following in _CONTINUATIONS:
        return after.end(1) if after[1] == "." or dot is not Dot.TRAILING else end
    is_initial = len(following) == 1 and text.startswith(".", after.end())
    openers = _NEVER_NAMES if dot is Dot.TITLE else SENTENCE_OPENERS
    is_name = is_initial or following not in openers
    return after.end(1) if dot is not Dot.TRAILING and is_name and not after[2] else end
