"""Symbols: arithmetic operators, ranges and symbols that abbreviate a word."""

import unicodedata

from festoon_core.wordlists import parse_word_set
from frontend.en.normalization.abbreviations import SCRIPTURES
from frontend.en.normalization.context import RuleMatch
from frontend.en.normalization.number_words import say_integer
from frontend.en.normalization.quantities import CURRENCIES
from frontend.en.normalization.rules import parse_mapping, rule
from frontend.text.patterns import compile_lazily

SYMBOL_NAMES = {
    **parse_mapping(r"""
        . dot, / slash, \ backslash, : colon, ; semicolon, - dash, _ underscore, @ at, # hash,
        ? question mark, ! exclamation mark, & ampersand, = equals, + plus, % percent, ~ tilde,
        * star, $ dollar, ^ caret, | bar, ' apostrophe, " quote, < less than, > greater than,
        ( open parenthesis, ) close parenthesis, [ open bracket, ] close bracket, { open brace,
        } close brace
    """),
    ",": "comma",
}
"""The name of each symbol in an address or in spelled text."""

_EXPANSIONS = parse_mapping(r"""
    & and, + plus, = equals, == equals, != is not equal to, ≠ is not equal to, < is less than,
    > is greater than, <= is less than or equal to, ≤ is less than or equal to,
    >= is greater than or equal to, ≥ is greater than or equal to, ≈ is approximately,
    ± plus or minus, +/- plus or minus, − minus, × times, ÷ divided by, √ the square root of,
    ∞ infinity, ∑ the sum of, ∫ the integral of, % percent, ‰ per mille, @ at, / slash,
    \ backslash, § section, §§ sections, ¶ paragraph, © copyright, ® registered, ™ trademark,
    № number, → to, -> to, => implies, ² squared, ³ cubed, ♯ sharp, ♭ flat, &c et cetera
""")  # fmt: skip
_BEFORE_AMOUNTS = parse_mapping(
    "< less than, > more than, ≤ at most, <= at most, ≥ at least, >= at least"
)
_CURRENCY_SYMBOLS = "".join(symbol for symbol in CURRENCIES if len(symbol) == 1)
_AMOUNT = rf"[{_CURRENCY_SYMBOLS}]?\.?[0-9]"
_ENDS_IN_AMOUNT = compile_lazily(
    r"[0-9](?:[%°]|°[CF]|'?s|st|nd|rd|th|[kKMB]|[a-z]{1,2}| ?[ap]\.?m\.?| [AP]M)? ?$"
)
_STARTS_AMOUNT = compile_lazily(rf" ?-?{_AMOUNT}")
_LAST_TOKEN = compile_lazily(r"[\w.,:$-]*$")
_DIGITS = compile_lazily(r"[0-9]*")
_BEFORE_RATIOS = parse_word_set("A An The Mix Odds Ratio Scale Score")
_LINKING_WORDS = parse_word_set("is was are were of at in for to with and or if be")
_FORMULA = r"(?:[-+−×÷*/^(). 0-9²³]|[A-Za-z](?![A-Za-z]))*"
_UP_TO_EQUALS = compile_lazily(f"{_FORMULA}=")
_FROM_EQUALS = compile_lazily(f"={_FORMULA}$")


def _follows_operand(match: RuleMatch) -> bool:
    before = match.word_before.rstrip(")")
    return before[-1:].isdigit() or (len(before) == 1 and before.isalpha())


def _is_in_equation(match: RuleMatch) -> bool:
    return bool(_UP_TO_EQUALS().match(match.text_after) or _FROM_EQUALS().search(match.text_before))


@rule(r"[-–](?![-–—>])")
def expand_dash(match: RuleMatch) -> str | None:
    """Expand a minus sign or the dash of a range. Any other dash is punctuation."""
    before, after = match.text_before, match.text_after
    is_spaced = before[-1:] in " \n" and after[:1] == " "
    is_joined = before[-1:] not in " \n([=<>+×*/,:~\"'"
    if (is_spaced or is_joined) and _follows_operand(match) and _is_in_equation(match):
        return "minus"
    if not _STARTS_AMOUNT().match(after):
        return "to" if _is_between_days(match) else None
    if not (is_spaced or is_joined):
        return "minus"
    if not _ENDS_IN_AMOUNT().search(before) or (is_joined and _is_part_of_code(match)):
        return None
    return "to"


def _is_between_days(match: RuleMatch) -> bool:
    days = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
    before, after = match.word_before, match.text_after.lstrip(" ")
    is_day = before in days or (before.startswith(days) and before.endswith("day"))
    return (is_day and after.startswith(days)) or (before[-4:].isdigit() and after[:7] == "present")


def _is_part_of_code(match: RuleMatch) -> bool:
    """Return whether a hyphen is part of a code (AB12-34, 978-0), not a range or a score."""
    token = _LAST_TOKEN().findall(match.text_before)[0]
    if token[:1].isalpha() and token[-1].isdigit() and not token.startswith(("p.", "pp.", "mid-")):
        return True
    lower, upper = token, _DIGITS().findall(match.text_after)[0]
    if not (lower.isdigit() and upper):
        return False
    return (len(lower) > 2 and upper == "0") or len(upper.rstrip("0")) > len(lower) + 3


@rule(r"(?<=[0-9]):(?=[0-9])")
def expand_ratio(match: RuleMatch) -> str:
    """Expand the colon of 3:1, but not that of "Psalm 119:105"."""
    book = match.words_before[1]
    if book.lower().removesuffix(".") in SCRIPTURES:
        return ""
    is_book = book.istitle() and book.isalpha() and book not in _BEFORE_RATIOS
    return "" if is_book else "to"


@rule(r"\*{1,2}|[x·⋅](?= ?[0-9])")
def expand_multiplication(match: RuleMatch) -> str | None:
    before, after = match.text_before, match.text_after
    if not _follows_operand(match) or before.endswith(" ") != after.startswith(" "):
        return None
    operand = after.lstrip(" (")
    if not (operand[:1].isdigit() or (operand[:1].isalpha() and not operand[1:2].isalpha())):
        return None
    if match[0] == "**":
        return "to the power of" if operand[:1].isdigit() else None
    return "by" if match[0] == "x" and not _is_in_equation(match) else "times"


@rule(r"\*(?: ++\*){2,}")
def skip_scene_break(match: RuleMatch) -> str:
    return ""


@rule(r"(?<=[\w)])\^([23](?![0-9.]))?|[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]{1,9}")
def expand_exponent(match: RuleMatch) -> str | None:
    if match[0][0] == "^":
        return {"2": "squared", "3": "cubed"}.get(match[1], "to the power of")
    if not _follows_operand(match) and match.text_before[-1:] != ")":
        return None  # a footnote marker
    if match[0] in ("²", "³"):
        return _EXPANSIONS[match[0]]
    exponent = "".join(str(unicodedata.digit(digit)) for digit in match[0] if digit != "⁻")
    sign = "minus" if "⁻" in match[0] else ""
    return f"to the power of {sign} {say_integer(exponent)}" if exponent else None


@rule(r"#(?= ?[0-9])|(?<=\b[A-G])#|(?<!\S)#(?=[A-Za-z])|~(?= ?\$?[0-9])|(?<=[^\W_])_(?=[^\W_])")
def expand_positional_symbol(match: RuleMatch) -> str:
    before = match.text_before[-1:]
    if match[0] == "_":
        return "underscore"
    if match[0] == "~":
        is_redundant = match.word_before.lower() in ("about", "around", "approximately", "roughly")
        return "to" if before.isdigit() else "" if is_redundant else "about"
    if before.isupper():
        return "sharp"
    if match.text_after[:1].isalpha():
        return "hashtag"
    return "" if match.word_before.lower() == "number" else "number"


@rule(r"\+/-|[<>=!]=|[-=]>|§§|&c\b|[^\w\s]")
def expand_symbol(match: RuleMatch) -> str | None:
    written = match[0]
    if written in _BEFORE_AMOUNTS:
        before = match.word_before
        is_amount = _STARTS_AMOUNT().match(match.text_after)
        is_prefix = match.text_before.endswith(" ") and not match.text_after.startswith(" ")
        is_prefix = is_prefix and not _follows_operand(match)
        if is_amount and (is_prefix or before[-1:] in ",:" or before.lower() in _LINKING_WORDS):
            return _BEFORE_AMOUNTS[written]
        if len(written) == 1 and written in "<>" and not _is_comparison(match):
            return None
    if written in CURRENCIES:
        return CURRENCIES[written].major.plural
    return None if written == "=" and match.text_before.endswith("=") else _EXPANSIONS.get(written)


def _is_comparison(match: RuleMatch) -> bool:
    """Return whether < or > has two operands, unlike a bracket or an email quote marker."""
    before, after = match.text_before, match.text_after
    if not before.rstrip(" ")[-1:].strip() or not after.strip():
        return False
    is_balanced = before.endswith(" ") == after.startswith(" ")
    return after[0].isdigit() or (is_balanced and after[0] not in ".,<>" and before[-1] not in "<>")


@rule(r"(?<![Ͱ-Ͽἀ-῿])[Α-Ωα-ω](?![Ͱ-Ͽἀ-῿]| [Ͱ-Ͽἀ-῿])")
def expand_greek_letter(match: RuleMatch) -> str | None:
    name = unicodedata.name(match[0], "").lower().rpartition(" ")[2]
    return name.replace("lamda", "lambda") or None
