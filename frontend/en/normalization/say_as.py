"""The expansions that <say-as> requests, after the W3C note "SSML 1.0 say-as attribute values"."""

import re
from collections.abc import Callable
from itertools import accumulate, pairwise

from festoon_core.errors import FestoonError
from frontend.en.normalization.dates import say_date, say_duration, say_time, say_year
from frontend.en.normalization.network_addresses import say_address
from frontend.en.normalization.number_words import (
    say_decimal,
    say_digits,
    say_fraction,
    say_integer,
    say_ordinal,
)
from frontend.en.normalization.numeric_tokens import say_telephone
from frontend.en.normalization.roman_numerals import NUMERAL, parse_roman_numeral
from frontend.en.normalization.rules import spell_letters
from frontend.en.normalization.symbols import SYMBOL_NAMES
from frontend.language import SayAs
from frontend.text.excerpt import TextEdit
from frontend.text.patterns import LATIN, LETTER

_NAMED_CHARACTER = f"[0-9{LATIN}{re.escape(''.join(SYMBOL_NAMES))}]"
_DURATION_UNITS = {"h": "hour", "m": "minute", "s": "second"}


def expand_say_as(text: str, request: SayAs) -> list[TextEdit]:
    """Return the spoken form of each part of `text` that is of the requested kind.

    Raises:
        FestoonError: Such a part does not have the requested format.
    """
    if request.kind not in _EXPANDERS:
        return []
    if request.kind == "time" and re.search("[0-9]'[0-9]", text):  # minutes and seconds: 1'21"
        request = SayAs("duration", "ms")
    pattern, expand_match = _EXPANDERS[request.kind]
    if request.kind in ("cardinal", "ordinal"):
        pattern = _build_number_pattern(request) + pattern
        if re.fullmatch(NUMERAL, numeral := text.strip().upper()) and numeral:
            edits = expand_say_as(str(parse_roman_numeral(numeral)), SayAs(request.kind))
            return [(0, len(text), spoken) for _, _, spoken in edits]
    if request.kind != "characters":
        pattern = rf"""(?<![^\s("'])(?:{pattern})(?![^\s.,;:!?)"']|[.,:][0-9])"""
    edits = [(*match.span(), expand_match(match, request)) for match in re.finditer(pattern, text)]
    return [edit for edit in edits if edit[2]]


def _say_character(character: str) -> str:
    if re.match(LETTER, character):
        return spell_letters(character)
    return say_digits(character) or SYMBOL_NAMES[character]


def _expand_characters(match: re.Match[str], request: SayAs) -> str:
    """`detail` lists the sizes of the groups; the format "glyphs" also names capitals."""
    names = [
        "capital " * (request.format == "glyphs" and character.isupper())
        + _say_character(character)
        for character in "".join(match[0].split())
    ]
    sizes = map(int, re.findall(r"\b[1-9][0-9]{0,3}\b", request.detail))
    bounds = [0, *(end for end in accumulate(sizes) if end < len(names)), len(names)]
    return " , ".join(" ".join(names[start:end]) for start, end in pairwise(bounds))


def _expand_digits(match: re.Match[str], _: SayAs) -> str:
    return " ".join(map(_say_character, re.sub(r"(?<=[0-9])[-,](?=[0-9])", "", match[0])))


def _build_number_pattern(request: SayAs) -> str:
    """`format` is the decimal separator, and `detail` the grouping separator."""
    point, group = (s if re.fullmatch(r"\W", s) else "" for s in (request.format, request.detail))
    point = point or ("," if group == "." else ".")
    separator = re.escape(group) or ("[, ]" if point == "." else "[. ]")
    groups = f"(?:{separator}[0-9]++)*"
    if not group:  # so that a list of numbers is not one number
        groups = f"(?:(?:{separator}[0-9]{{2,3}}){{0,9}}{separator}[0-9]{{3}})?"
    point = re.escape(point)
    return rf"([-+−]?)(?={point}?[0-9])([0-9]*+{groups})(?:{point}([0-9]++))?"


def _expand_number(match: re.Match[str], request: SayAs) -> str:
    sign, digits = {"": "", "+": "plus"}.get(match[1], "minus"), re.sub("[^0-9]", "", match[2])
    if request.kind == "ordinal" and not match[3]:
        return f"{sign} {say_ordinal(digits)}"
    return f"{sign} {say_decimal(f'{digits}.{match[3] or ""}')}"


def _expand_fraction(match: re.Match[str], _: SayAs) -> str:
    part = say_fraction(match[2], match[3])
    return f"{say_integer(match[1])} and {part}" if match[1] else part


def _expand_telephone(match: re.Match[str], _: SayAs) -> str:
    if re.fullmatch(r"[+(]*[0-9][-.()/ 0-9]*((x|ext\.?) ?[0-9]+)?", match[0]):
        return say_telephone(match[0])
    return " ".join(map(_say_character, re.sub(r"[-.()/ ]", "", match[0])))


def _expand_date(match: re.Match[str], request: SayAs) -> str:
    """`format` gives the order of the fields, as "dmy" or "dd/mm/yyyy" does."""
    written, fields = match[0].strip(), re.findall("y+|m+|d+", request.format.lower())
    parts = re.findall("[0-9?]+", written)
    if len(parts) == 1 and len(fields) != 1 and (fields or len(written) == 8):
        fields = fields or ["y", "m", "d"]  # without separators, the year has the spare digits
        sizes = [len(written) - 2 * len(fields) + 2 if f[0] == "y" else 2 for f in fields]
        if sum(sizes) == len(written) and min(sizes) >= 2:
            parts = [written[start:end] for start, end in pairwise(accumulate(sizes, initial=0))]
    order = "".join(field[0] for field in fields) or _infer_date_order(parts)
    values = {key: part for key, part in zip(order, parts, strict=False) if part.isdigit()}
    if len(parts) == len(order) and max(map(len, parts)) <= 4:
        if values.keys() == {"y"}:
            return say_year(values["y"])
        if values.keys() == {"d"}:
            return f"the {say_ordinal(values['d'])}"
        day, month = int(values["d"]) if "d" in values else None, int(values.get("m", 0))
        if spoken := say_date(day, month, values.get("y", ""), day_first=order[0] == "d"):
            return spoken
    raise FestoonError(f'"{written}" is not a date in the format "{order}"')


def _infer_date_order(parts: list[str]) -> str:
    if len(parts) == 1 or len(parts[0]) == 4:
        return "ymd"[: len(parts)]
    if len(parts) == 2 and len(parts[1]) == 4:
        return "my"
    return ("dmy" if parts[0].zfill(2) > "12" else "mdy")[: len(parts)]


def _expand_time(match: re.Match[str], _: SayAs) -> str:
    hours, separator, minutes, seconds, decimals, meridiem, last_letter = match.groups()
    is_bare_number = not (minutes or meridiem) and match[0] != match.string.strip()
    if is_bare_number or (separator == ":" and not seconds and (last_letter or not meridiem)):
        return ""  # the default expansion also uses the words that follow, such as "noon"
    spoken = say_time(hours, minutes, has_meridiem=bool(meridiem))
    if decimals:
        spoken += f" and {say_decimal(f'{seconds}.{decimals}')} seconds"
    elif seconds and seconds != "00":
        spoken += f" and {say_duration(seconds, 'second')}"
    return f"{spoken} {spell_letters(f'{meridiem.upper()}M')}" if meridiem else spoken


def _expand_duration(match: re.Match[str], request: SayAs) -> str:
    parts = re.findall("[0-9]+", match[0])
    units = re.findall("[hms]", request.format.lower()) or ["h", "m", "s"][: len(parts)]
    if len(units) != len(parts):
        raise FestoonError(f'"{match[0]}" is not a duration in the format "{request.format}"')
    *first, last = map(say_duration, parts, [_DURATION_UNITS[unit] for unit in units], strict=True)
    return f"{' '.join(first)} and {last}" if first else last


_EXPANDERS: dict[str, tuple[str, Callable[[re.Match[str], SayAs], str]]] = {
    "characters": (rf"{_NAMED_CHARACTER}(?:\s*+{_NAMED_CHARACTER})*+", _expand_characters),
    "digits": (
        rf"(?=[^\s0-9]*+[0-9]|\A\S++\Z){_NAMED_CHARACTER}*[0-9{LATIN}%#*]", _expand_digits
    ),
    "cardinal": ("", _expand_number),
    "ordinal": (r"(?:(?i:st|nd|rd|th)|\.$)?", _expand_number),
    "fraction": (r"(?:([0-9]+)[+ ]+)?([0-9]+)/([0-9]+)", _expand_fraction),
    "telephone": (
        r"\A[-A-Z]++\Z|[+(*#]*+[0-9]"
        r"(?:[-.()/ ]*+[0-9*#]| ?(?:x|ext\.?) ?[0-9]|[-.)]*+[A-Za-z]|\)? [A-Z]{3})*",
        _expand_telephone,
    ),
    "url": (
        r"(?:\A(?=\S*+\s*+\Z)|(?=\S*\w[.@:/]+\w))[!-_a-~]++", lambda match, _: say_address(match[0])
    ),
    "date": (
        r"\A\s*+[0-9?]{1,8}(?:[-/. ][0-9?]{1,4}){0,2}\s*+\Z"
        r"|[0-9]{8}|[0-9]{1,4}(?:[-/.][0-9]{1,4}){1,2}",
        _expand_date,
    ),
    "time": (
        r"(2[0-4]|[01]?[0-9])(?:([:.]?)([0-5][0-9])(?:\2([0-5][0-9]|60)(?:[.,]([0-9]++))?)?)?"
        r"(?: ?([AaPp])(\.? ?[Mm](?:(?<=\..)\.)?)?)?",
        _expand_time,
    ),
    "duration": (r"[0-9]{1,4}(?:[:'][0-9]{1,2}){1,2}\"?", _expand_duration),
}  # fmt: skip
