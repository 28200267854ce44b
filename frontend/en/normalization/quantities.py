"""Amounts of money, measures and fractions."""

from typing import NamedTuple

from festoon_core.wordlists import parse_word_set
from frontend.en.normalization.context import RuleMatch
from frontend.en.normalization.dates import say_year
from frontend.en.normalization.number_words import (
    INTEGER,
    NUMBER,
    say_decimal,
    say_fraction,
    say_in_pairs,
    say_integer,
)
from frontend.en.normalization.rules import Dot, parse_mapping, rule
from frontend.en.normalization.street_addresses import is_house_number
from frontend.en.normalization.units import UnitName, find_unit
from frontend.text.patterns import GAP, WORD_END, compile_lazily
from frontend.text.punctuation import is_in_quotation


class Currency(NamedTuple):
    major: UnitName
    minor: UnitName | None = None


def _build_currency(name: str, minor: UnitName | None = None) -> Currency:
    is_invariable = name in ("yen", "yuan", "won", "baht", "dong", "naira", "bitcoin", "lira")
    return Currency(UnitName(name, name if is_invariable else f"{name}s"), minor)


_CENT, _PENNY = UnitName("cent", "cents"), UnitName("penny", "pence")
_ANGLE_UNITS = UnitName("minute", "minutes"), UnitName("second", "seconds")
_LENGTH_UNITS = UnitName("foot", "feet"), UnitName("inch", "inches")
_WITH_CENTS = parse_mapping("""
    $ dollar, US$ U. S. dollar, USD U. S. dollar, A$ Australian dollar, AU$ Australian dollar,
    AUD Australian dollar, C$ Canadian dollar, CA$ Canadian dollar, CAD Canadian dollar,
    NZ$ New Zealand dollar, NZD New Zealand dollar, HK$ Hong Kong dollar, HKD Hong Kong dollar,
    S$ Singapore dollar, € euro, EUR euro
""")  # fmt: skip
_WITHOUT_CENTS = parse_mapping("""
    ¥ yen, JPY yen, CNY yuan, RMB yuan, ₩ won, KRW won, ₹ rupee, Rs rupee, INR rupee, ₽ ruble,
    ₺ lira, ₪ shekel, ₫ dong, ₱ peso, ฿ baht, ₦ naira, ₴ hryvnia, ₿ bitcoin, BTC bitcoin,
    CHF Swiss franc, ¢ cent
""")  # fmt: skip
CURRENCIES = {
    **{symbol: _build_currency(name, _CENT) for symbol, name in _WITH_CENTS.items()},
    **{symbol: _build_currency(name) for symbol, name in _WITHOUT_CENTS.items()},
    **dict.fromkeys(("£", "GBP"), _build_currency("pound", _PENNY)),
}
_SCALES = parse_mapping("""
    k thousand, m million, mm million, mn million, mil million, mln million, b billion, bn billion,
    bln billion, t trillion, tn trillion, trn trillion, hundred hundred, thousand thousand,
    million million, billion billion, trillion trillion, lakh lakh, crore crore
""")  # fmt: skip
_PERIODS = parse_word_set(
    "second minute hour day night week month year person head unit item gallon share"
)
_NOT_NOUNS = parse_word_set("""
    a an and as at but by each for from if in is of off on or per than that the to was when with
""")  # fmt: skip
_RATING_CUES = parse_word_set("score scored scores scoring rate rated rating give gave got")
_IDIOMS = parse_mapping(
    "24/7 twenty four seven, 9/11 nine eleven, 50/50 fifty fifty, 20/20 twenty twenty"
)

_CURRENCY = "|".join(sorted(CURRENCIES, key=len, reverse=True)).replace("$", r"\$")
_SCALE = rf"(?:{GAP}?-?(?ai:({'|'.join(_SCALES)})){WORD_END}(?!(?<= .)[-'&][A-Za-z]))?"
_DECIMAL_COMMA = r"[0-9]++(?:\.[0-9]{3})*+,[0-9]{2}"
_UNIT_SYMBOL = r"[%‰]|°(?: ?[CF]\b|[KNSEW]\b|[cf]\b)?|[A-Za-zμΩ]{1,5}+(?:[²³]|(?<=[mt])[23])?"
_UNIT = rf"(?:(sq|cu|fl)\.? ?)?({_UNIT_SYMBOL})(?:(?<![A-Za-z0-9])|{WORD_END}(?!'[a-z]))"
_UNAMBIGUOUS_UNITS = parse_word_set("km kg cm lb oz mph kWh yr hr ft")
_QUALIFIERS = parse_mapping("sq square, cu cubic, fl fluid")
_REST_OF_RANGE = compile_lazily(rf" ?[-–] ?{NUMBER} ?{_UNIT}")
_NUMBER_BEFORE = compile_lazily(r"[0-9] ?[A-Za-zμ²³%]*$")


def _modifies_noun(match: RuleMatch) -> bool:
    """Return whether the amount is attributive, which keeps its unit singular: "a $5 bill"."""
    after = match.word_after
    return match.word_before.lower() in ("a", "an") and after.islower() and after not in _NOT_NOUNS


def _say_quantity(amount: str, unit: UnitName, is_adjective: bool = False) -> str:
    name = unit.singular if amount == "1" or is_adjective else unit.plural
    return f"{say_decimal(amount)} {name}"


def _say_money(match: RuleMatch, symbol: str, amount: str, scale: str | None) -> str:
    major, minor = CURRENCIES[symbol]
    is_adjective = _modifies_noun(match)
    if scale:
        name = major.singular if is_adjective else major.plural
        return f"{say_decimal(amount, with_and=False)} {_SCALES[scale.lower()]} {name}"
    whole, _, decimals = amount.partition(".")
    cents = decimals.rstrip("0").ljust(2, "0")
    if cents == "00":
        return _say_quantity(whole or "0", major, is_adjective)
    if minor is None or len(cents) > 2:
        return _say_quantity(amount, major, is_adjective)
    minor_amount = _say_quantity(cents.lstrip("0"), minor, is_adjective)
    major_amount = _say_quantity(whole, major, is_adjective) if whole.strip("0") else ""
    return f"{major_amount} {minor_amount}".lstrip()


@rule(
    rf"({_CURRENCY})(?:(?<=Rs)\.)? ?([-−])?({NUMBER}){_SCALE}"
    rf"(?:[-–](?:\1(?={NUMBER} ?[mbt]r?illion))?({NUMBER})(?![/%]){_SCALE})?"
)
def expand_money(match: RuleMatch) -> str:
    """Expand $5, $1.2M and "$5-10 million"."""
    symbol, minus, amount, scale, upper, upper_scale = match.groups()
    if upper:
        lower = f"{say_decimal(amount)} {_SCALES[scale.lower()] if scale else ''}"
        spoken = f"{lower} to {_say_money(match, symbol, upper, upper_scale)}"
    else:
        spoken = _say_money(match, symbol, amount, scale)
    if match.word_after == (name := CURRENCIES[symbol].major.plural):  # $5 million dollars
        spoken = spoken.removesuffix(name)
    return f"minus {spoken}" if minus else spoken


def _convert_decimal_comma(amount: str) -> str:
    """Convert 1.234,56 to 1234.56."""
    return amount.replace(".", "").replace(",", ".") if amount[-3:-2] == "," else amount


@rule(rf"({_CURRENCY}) ?({_DECIMAL_COMMA})(?![0-9]|[.,][0-9])")
def expand_money_with_decimal_comma(match: RuleMatch) -> str:
    return _say_money(match, match[1], _convert_decimal_comma(match[2]), None)


@rule(rf"({NUMBER}|{_DECIMAL_COMMA}){_SCALE} ?({_CURRENCY}){WORD_END}(?! ?\.?[0-9])")
def expand_money_with_trailing_symbol(match: RuleMatch) -> str:
    amount, scale, symbol = match.groups()
    return _say_money(match, symbol, _convert_decimal_comma(amount), scale)


@rule(
    rf"(?:£({INTEGER}),? )?(?:(1?[0-9])s(?:\.? ?(1?[0-9])d)?|(1?[0-9])d(?=\.)){WORD_END}",
    Dot.TRAILING,
)
def expand_predecimal_money(match: RuleMatch) -> str | None:
    """Expand "£2 10s.", "3s. 6d." and "6d."."""
    pounds, shillings, pennies = match[1], match[2], match[3] or match[4]
    if not (pounds or pennies) or match[0] in ("2d", "3d"):  # also second, third, dimensions
        return None
    units = CURRENCIES["£"].major, UnitName("shilling", "shillings"), _PENNY
    parts = zip((pounds, shillings, pennies), units, strict=True)
    return " ".join(_say_quantity(amount, unit) for amount, unit in parts if amount)


@rule(r"([1-9][0-9]?) ?st(?=\.? 1?[0-9] ?lb)", Dot.TRAILING)
def expand_stone(match: RuleMatch) -> str:
    return f"{say_integer(match[1])} stone"


@rule(rf"([1-9][0-9]?)p{WORD_END}")
def expand_pence(match: RuleMatch) -> str:
    return _say_quantity(match[1], _PENNY, _modifies_noun(match))


@rule(rf"({NUMBER})(?:(bn|mn|[MB]){WORD_END}|(?={GAP}(?:thousand|[mb]illion|trillion)))")
def expand_scaled_number(match: RuleMatch) -> str | None:
    """Expand 2.5M and "10M users", but not "flat 10B"."""
    amount, scale = match.groups()
    if scale in ("M", "B") and "." not in amount and not precedes_plural_noun(match):
        return None
    return f"{say_decimal(amount, with_and=False)} {_SCALES[scale.lower()] if scale else ''}"


def precedes_plural_noun(match: RuleMatch) -> bool:
    after = match.word_after
    if after in ("people", "men", "women", "children", "feet", "sheep", "cattle", "percent"):
        return True
    is_plural = after.islower() and after.endswith("s") and len(after) > 3
    return is_plural and not after.endswith(("ss", "us", "is", "does", "always", "perhaps"))


def starts_measured_range(match: RuleMatch) -> bool:
    """Return whether `match` is the lower bound of a range with a unit: "1200-1350 kg"."""
    rest = _REST_OF_RANGE().match(match.string, match.end)
    return bool(rest and rest[2] != "in" and find_unit(rest[2]))


def _resolve_unit(match: RuleMatch, qualifier: str | None, symbol: str) -> UnitName | None:
    """Return the unit for `symbol`, or None if the context suggests a word or a letter."""
    is_spaced = match[0][-len(symbol) - 1 : -len(symbol)].isspace()
    after = match.text_after
    if not qualifier and is_spaced:
        is_inches = after[:1] in ("", ",", ";", ")", "/") or after.startswith((". ", " x ", " by "))
        follows_feet = match.word_before in ("ft", "ft.")
        if symbol == "in" and not follows_feet and (not is_inches or after[2:3].isupper()):
            return None
        if symbol in ("ha", "gal", "Pa", "Cal", "Min", "Mo", "Ha", "Gal") and after[1:2].isupper():
            return None
    if len(symbol) == 1 and symbol.isalpha() and not after.startswith("/"):
        is_initial = after[:1] in ".-&" and after[1:].lstrip(" ")[:1].isalpha()
        if symbol in "NJt" or (symbol == "K" and not is_spaced):
            return None
        if is_spaced and is_initial and (symbol.isupper() or after[1:2] != " "):
            return None
    unit = find_unit(symbol)
    if unit and qualifier:
        return UnitName(*(f"{_QUALIFIERS[qualifier]} {name}" for name in unit))
    return unit


@rule(rf"({NUMBER})(-|{GAP})?{_UNIT}", Dot.TRAILING)
def expand_measure(match: RuleMatch) -> str | None:
    amount, separator, qualifier, symbol = match.groups()
    if symbol == "W" and is_house_number(match):  # 12 W Main Street
        return None
    unit = _resolve_unit(match, qualifier, symbol)
    return unit and _say_quantity(amount, unit, separator == "-" or _modifies_noun(match))


@rule(_UNIT, Dot.TRAILING)
def expand_bare_unit(match: RuleMatch) -> str | None:
    """Expand an unambiguous unit without a number: "a few km", "two million lbs"."""
    qualifier, symbol = match.groups()
    is_unambiguous = symbol.rstrip("s23") in _UNAMBIGUOUS_UNITS
    if not (qualifier or is_unambiguous or not symbol.isascii()) or symbol == "Ω":
        return None
    unit = _resolve_unit(match, qualifier, symbol)
    is_single = match.word_before.lower() in ("a", "an", "one", "per", "each", "every")
    return unit and (unit.singular if is_single else unit.plural)


@rule(rf"/ ?(?:({'|'.join(sorted(_PERIODS))}){WORD_END}|{_UNIT})", Dot.TRAILING)
def expand_per_unit(match: RuleMatch) -> str | None:
    """Expand the "/mo" of "$20/mo" and the "/h" of "km/h"."""
    period, qualifier, symbol = match.groups()
    before = match.text_before.rstrip(" ")
    last = match.word_before
    if not _NUMBER_BEFORE().search(before) and not (len(last) > 1 and find_unit(last)):
        has_number = "/" in last and any(map(str.isdigit, last + match.words_before[1]))
        if not has_number:  # 5 mg/kg/day
            return None
    if period:
        return f"per {period}"
    unit = _resolve_unit(match, qualifier, symbol)
    return unit and f"per {unit.singular}"


@rule(rf"""([0-9]{{1,2}})['′] ?([0-9]{{1,2}}(?:\.[0-9]+)?)(?:["″]|{WORD_END}(?<!\.[0-9]))""")
def expand_feet_and_inches(match: RuleMatch) -> str:
    units = _ANGLE_UNITS if match.text_before.rstrip().endswith("°") else _LENGTH_UNITS
    return " ".join(map(_say_quantity, match.groups(), units, strict=True))


@rule(rf"""({NUMBER})(["″'′]){WORD_END}""")
def expand_prime_unit(match: RuleMatch) -> str | None:
    """Expand a prime, or a straight quote that closes no quotation: a 12" pizza."""
    amount, mark = match.groups()
    if mark in "\"'" and is_in_quotation(match.string, match.start, mark):
        return None
    major, minor = _ANGLE_UNITS if "°" in match.text_before[-6:] else _LENGTH_UNITS
    return _say_quantity(amount, major if mark in "'′" else minor, _modifies_noun(match))


_FRACTION = (
    rf"(?:({INTEGER})(?: {{1,2}}|-)(?=[0-9]{{1,2}} ?/))?({INTEGER})(?:/| / )({INTEGER})"
    r"(?ai:(?:st|nd|rd|th)s?+)?+(?![0-9]|[/.][0-9])"
)


def _say_mixed_number(whole: str | None, numerator: str, denominator: str) -> str:
    spoken = say_fraction(numerator, denominator)
    if not whole:
        return spoken
    if numerator == "1" and denominator in ("2", "3", "4"):
        spoken = spoken.replace("one", "a", 1)
    return f"{say_integer(whole)} and {spoken}"


@rule(rf"{_FRACTION} ?{_UNIT}", Dot.TRAILING)
def expand_fraction_of_unit(match: RuleMatch) -> str | None:
    whole, numerator, denominator, qualifier, symbol = match.groups()
    unit = _resolve_unit(match, qualifier, symbol)
    if unit is None:
        return None
    if symbol == "mmHg":
        return f"{say_integer(numerator)} over {say_integer(denominator)} {unit.plural}"
    name = unit.plural if whole else unit.singular
    return f"{_say_mixed_number(whole, numerator, denominator)} {name}"


@rule(rf"""{_FRACTION}(["″]){WORD_END}""")
def expand_fraction_of_inch(match: RuleMatch) -> str | None:
    whole, numerator, denominator, mark = match.groups()
    if mark == '"' and is_in_quotation(match.string, match.start, mark):
        return None
    unit = "inches" if whole and not _modifies_noun(match) else "inch"
    return f"{_say_mixed_number(whole, numerator, denominator)} {unit}"


def _is_rating(match: RuleMatch) -> bool:
    has_cue = not _RATING_CUES.isdisjoint(word.lower().rstrip(":") for word in match.words_before)
    return (has_cue or match.word_after == "stars") and match.word_after != "of"


@rule(_FRACTION + WORD_END)
def expand_fraction(match: RuleMatch) -> str:
    whole, numerator, denominator = match.groups()
    if match[0] in _IDIOMS:
        return _IDIOMS[match[0]]
    if not whole and len(numerator) == 4 and numerator[:2] in ("18", "19", "20"):  # 2019/20
        return f"{say_in_pairs(numerator)} slash {say_year(denominator.replace(',', ''))}"
    if not whole and len(numerator) >= 3 and len(denominator) < len(numerator):
        return f"{say_integer(numerator)} over {say_integer(denominator)}"  # 120/80
    if not whole and denominator in ("5", "10", "20", "100") and _is_rating(match):
        return f"{say_integer(numerator)} out of {say_integer(denominator)}"
    spoken = _say_mixed_number(whole, numerator, denominator)
    if not whole and match.text_after[:1] == "-" and match.text_after[1:2].isalpha():
        spoken = spoken.removesuffix("s")  # a 3/4-inch nail
    is_idiomatic_half = denominator == "2" and match.word_after in ("a", "an", "the", "past")
    has_article = match.word_before.lower() == "a" or is_idiomatic_half
    return spoken.removeprefix("one ") if has_article and not whole else spoken
