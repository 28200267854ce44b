"""Numbers without a unit: ordinals, telephone numbers, codes and bare numbers."""

from festoon_core.wordlists import parse_word_set
from frontend.en.normalization.context import RuleMatch
from frontend.en.normalization.dates import say_year
from frontend.en.normalization.letters import say_letters
from frontend.en.normalization.number_words import (
    INTEGER,
    NUMBER,
    pluralize_number,
    say_decimal,
    say_digits,
    say_in_pairs,
    say_integer,
    say_ordinal,
)
from frontend.en.normalization.quantities import precedes_plural_noun, starts_measured_range
from frontend.en.normalization.rules import rule, spell_letters
from frontend.en.normalization.street_addresses import follows_state, is_house_number
from frontend.text.patterns import LATIN, LETTER, WORD_END, compile_lazily

_YEAR_CUES = parse_word_set(
    "in since until till the year during before after circa early late mid ad"
)
_DIGIT_CUES = parse_word_set("""
    call dial phone tel telephone fax pin code zip id account serial isbn ext extension passcode
    ending ends card order tracking confirmation
""")  # fmt: skip
_CUE_LINKING_WORDS = parse_word_set("is was number # in with")
_IDENTIFIER_NOUNS = parse_word_set(
    "room flight route highway suite apartment apt box boeing model platform"
)
_AFTER_MULTIPLIERS = parse_word_set("more less as the a per daily weekly better worse")
_MAX_CARDINAL_DIGITS = 6
_CODE_PART = compile_lazily(
    rf"[0-9]+(?:\.[0-9]+)*|[A-Z]+(?![a-z]{{2}})|{LETTER}[a-zß-ÿ]*|{LETTER}+"
)
_YEAR_AND_DASH = compile_lazily(r"\b[12][0-9]{3} ?[-–] ?$")
_ARITHMETIC = compile_lazily(r"[+×÷=*<>−] ?$|(?<![\w ])-$| -$|^-$")
_DIGIT_GROUP = compile_lazily(r"(?:x|ext\.?) ?[0-9]+|[0-9]+")


@rule(rf"({INTEGER})(?ai:(st|nd|rd|th))(s|ly)?{WORD_END}")
def expand_ordinal(match: RuleMatch) -> str:
    written, suffix, inflection = match.groups()
    spoken = say_ordinal(written)
    if spoken.endswith(suffix.lower()):
        return spoken + (inflection or "")
    return f"{say_integer(written)} {spell_letters(suffix + (inflection or ''))}"


def say_telephone(written: str) -> str:
    """Say the digits of `written` singly, with a comma after each group."""
    groups = []
    for group in _DIGIT_GROUP().findall(written):
        spoken = "eight hundred" if group == "800" else say_digits(group)
        groups.append(spoken if group.isdigit() else f"extension {spoken}")
    return ("plus " if written.startswith("+") else "") + " , ".join(groups)


@rule(
    r"(?:(?:\+[0-9]{1,3}|1)[-. ]{0,2})?"
    r"(?:\([0-9]{3}\)[-. ]?[0-9]{3}[-. ]?"
    r"|[0-9]{3}([-.])[0-9]{3}\1|[0-9]{3}[ /][0-9]{3}[- ])[0-9]{4}"
    rf"(?:-[0-9]{{1,5}}| ?(?:x|ext\.?) ?[0-9]{{1,5}})?{WORD_END}"
    rf"|\+[0-9]{{1,3}}(?:[-. ]?\(?[0-9]{{1,4}}\)?[-. ](?=[0-9]{{2}})){{1,4}}[0-9]{{2,8}}{WORD_END}"
    rf"|\+[0-9]{{9,15}}{WORD_END}"
    rf"|(?:0[0-9]{{2,4}}|\(0[0-9]{{1,4}}\))(?: [0-9]{{3,6}}){{1,3}}{WORD_END}"
    rf"|[0-9]{{4}}(?: [0-9]{{4}}){{3}}{WORD_END}"
    rf"|[0-9]++(?:-[0-9]++){{2,}}{WORD_END}(?<!-[0-9]{{2}}(?=:))"
    rf"|1-8[0-9]{{2}}(?=-[A-Z])"
)
def expand_telephone_number(match: RuleMatch) -> str | None:
    """Expand a telephone number, or any other long number written in groups."""
    groups = match[0].replace("-", " ").split()
    if match[0][0] != "+" and len(groups) > 2 and max(map(len, groups)) <= 2:  # 4-4-2, 36-24-36
        return " ".join(say_year(group) for group in groups)
    is_long = sum(map(str.isdigit, match[0])) > 6
    return say_telephone(match[0]) if is_long or groups[0] == "1" else None


@rule(rf"(?:[2-9][0-9]{{2}}|[0-9]{{5}})-[0-9]{{4}}{WORD_END}(?![.,][0-9])")
def expand_local_telephone_number(match: RuleMatch) -> str | None:
    """Expand 555-0123 and ZIP+4 codes, but not "500-1000 men" or "980-1037 AD"."""
    first, second = match[0].split("-")
    is_round = first.endswith("0") and second.endswith("0")
    is_range = is_round or precedes_plural_noun(match) or 0 < int(second) - int(first) < 200
    return None if is_range and second[0] != "0" else say_telephone(match[0])


@rule(r"[0-9]++(?:\.[0-9]++){2,}")
def expand_dotted_numbers(match: RuleMatch) -> str:
    """Say an IP address digit by digit, and a version or section number part by part."""
    parts = match[0].split(".")
    if len(parts) == 4:
        return " dot ".join(map(say_digits, parts))
    if len(parts[0]) <= 3 and all(len(part) == 3 for part in parts[1:]):  # 1.000.000
        return say_integer("".join(parts))
    return " point ".join(map(say_in_pairs, parts))


@rule(rf"[1-9][0-9]{{0,2}}(?: [0-9]{{3}})*(?: 000)(?: [0-9]{{3}})*{WORD_END}")
def expand_spaced_thousands(match: RuleMatch) -> str:
    return say_integer(match[0].replace(" ", ""))


@rule(rf"({NUMBER})[eE](?=[-+−]|[0-9]{{1,2}}{WORD_END})([-+−]?)([0-9]{{1,3}}){WORD_END}")
def expand_scientific_notation(match: RuleMatch) -> str:
    sign = "minus" if match[2] in ("-", "−") else ""
    return f"{say_decimal(match[1])} times ten to the power of {sign} {say_integer(match[3])}"


@rule(rf"([45]0[0-9])(?:\(([a-z])\)|(k){WORD_END})")
def expand_tax_clause(match: RuleMatch) -> str | None:
    if match[3] and match[1] != "401":
        return None
    return f"{say_in_pairs(match[1])} {spell_letters(match[2] or match[3])}"


@rule(rf"([0-9]{{1,2}}|7[0-9]7|10{{0,2}}(?:,000){{1,3}})'?s{WORD_END}")
def expand_plural_number(match: RuleMatch) -> str | None:
    """Expand "rows of 7s", but not "done in 7s"."""
    if match.word_before.lower() in ("in", "for", "after", "every", "took", "within", "under"):
        return None
    if "," in match[1]:
        return pluralize_number(say_integer(match[1]).removeprefix("one "))
    return pluralize_number(say_in_pairs(match[1]))


@rule(rf"({NUMBER})[x×]{WORD_END}(?! ?[-+−=*/^(²³0-9])")
def expand_multiplier(match: RuleMatch) -> str | None:
    """Expand "3x faster", but not "3x + 1"."""
    after = match.word_after
    is_comparison = after.endswith("er") or after in _AFTER_MULTIPLIERS
    return f"{say_decimal(match[1])} times" if is_comparison else None


@rule(rf"(?!0x){NUMBER}(?=x[0-9.]++(?:x[0-9.]++)?[a-z]{{0,2}}[23]?{WORD_END})")
def expand_first_dimension(match: RuleMatch) -> str:
    """Expand the 4 of "4x8 ft", so that the token does not match as a code."""
    return say_in_pairs(match[0]) if _is_year(match) else say_decimal(match[0])


@rule(rf"(?={LETTER}{{1,40}}[0-9]|[0-9.]{{1,40}}{LETTER})(?:[0-9{LATIN}]|(?<=[0-9])\.(?=[0-9]))++")
def expand_alphanumeric_code(match: RuleMatch) -> str:
    """Expand mixed letters and digits: A4, 3D, mp3, v2.1, XK7Q92B."""
    parts = _CODE_PART().findall(match[0])
    is_serial = len(parts) > 3
    spoken = []
    for part in parts:
        if not part[0].isdigit():
            spoken.append(say_letters(part, max_spelled_length=4 if is_serial else 2))
        elif "." in part:
            first, *rest = part.split(".")
            spoken.append(" point ".join([say_integer(first), *map(say_digits, rest)]))
        else:
            spoken.append(say_digits(part) if is_serial else say_in_pairs(part))
    return " ".join(spoken)


def _is_year(match: RuleMatch) -> bool:
    if len(match[0]) != 4 or not "1000" <= match[0] < "2100":
        return False
    if match.word_before.lower() in _YEAR_CUES:
        return True
    precedes_sign = match.text_after.lstrip().startswith(tuple("+×÷=*"))
    is_operand = precedes_sign or _ARITHMETIC().search(match.text_before)
    return not (is_operand or precedes_plural_noun(match) or starts_measured_range(match))


def _is_digit_string(match: RuleMatch) -> bool:
    written = match[0]
    if written[0] == "0" or (len(written) == 5 and follows_state(match)):
        return True
    if len(written) < 3 or precedes_plural_noun(match):
        return False
    cues = [word.lower().rstrip(".:") for word in match.words_before]
    cue = next((cue for cue in cues if cue not in _CUE_LINKING_WORDS), "")
    if cue in _DIGIT_CUES and not (cues[0] == "in" and _is_year(match)):
        return True
    return len(written.rstrip("0")) > _MAX_CARDINAL_DIGITS


@rule(NUMBER)
def expand_number(match: RuleMatch) -> str:
    written = match[0]
    if not written.isdigit():
        return say_decimal(written)
    if len(written) == 2 and _YEAR_AND_DASH().search(match.text_before):
        return say_year(written)
    if written == "007":
        return "double oh seven"
    if _is_digit_string(match):
        return say_digits(written)
    is_identifier = match.word_before.lower().rstrip(".") in _IDENTIFIER_NOUNS
    has_era = match.word_after in ("BC", "AD", "BCE", "CE") and len(written) <= 4
    is_paired = is_identifier or has_era or is_house_number(match) or _is_year(match)
    return say_in_pairs(written) if is_paired else say_integer(written)
