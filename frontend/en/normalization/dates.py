"""Dates, decades and times of day."""

import re

from festoon_core.wordlists import parse_word_set
from frontend.en.normalization.context import RuleMatch
from frontend.en.normalization.number_words import (
    pluralize_number,
    say_cardinal,
    say_digits,
    say_in_pairs,
    say_ordinal,
    say_two_digits,
)
from frontend.en.normalization.rules import Dot, parse_mapping, rule, spell_letters
from frontend.text.patterns import GAP, WORD_END, compile_lazily

MONTHS = (
    "January", "February", "March", "April", "May", "June", "July", "August", "September",
    "October", "November", "December",
)  # fmt: skip
SHORT_MONTHS = {name[:3].lower(): name for name in MONTHS if name != "May"} | {"sept": "September"}
SHORT_DAYS = parse_mapping("""
    mon Monday, tue Tuesday, tues Tuesday, wed Wednesday, thu Thursday, thur Thursday,
    thurs Thursday, fri Friday, sat Saturday, sun Sunday
""")  # fmt: skip
_MONTH_NAMES = {name.lower(): name for name in MONTHS} | SHORT_MONTHS
_MONTHS_ALSO_VERBS = parse_word_set("may march mar")
_ABBREVIATIONS_ALSO_WORDS = parse_word_set("jan mar sat sun wed mon")
_DATE_CUES = parse_word_set("on by from until till since before after dated due born died of")

_DAY = r"(0?[1-9]|[12][0-9]|3[01])"
_SUFFIX = r"(?ai:st|nd|rd|th)"
_NUMBER_END = rf"{WORD_END}(?![.,:/][0-9]|%)"
_MERIDIEM = r"(?ai:([ap])(?:\. ?)?m)"
_ZONE = r"(?ai:([ecmp]\.?[sd]\.?t|g\.?m\.?t|u\.?t\.?c|[bij]st|ces?t))"
_MONTH_BEFORE = compile_lazily(rf"\b([A-Za-z]{{3,9}})\.?(?:{GAP}|-)(?:[0-9]{{1,2}} ?[-–] ?)?$")
_MONTH_AFTER = compile_lazily(rf"\.?(?:{GAP}|-)(of{GAP})?([A-Za-z]{{3,9}})\b(\.?,? ?-?[0-9])?")
_DAY_RANGE = compile_lazily(r" ?[-–] ?[0-9]{1,2}(?:st|nd|rd|th)? ([A-Za-z]{3,9})\b")


def say_date(day: int | None, month: int, year: str, day_first: bool = False) -> str | None:
    """Say a date, or return None if `day` or `month` is out of range."""
    if not 1 <= month <= 12 or (day is not None and not 1 <= day <= 31):
        return None
    name = MONTHS[month - 1]
    if day is not None:
        name = f"the {say_ordinal(day)} of {name}" if day_first else f"{name} {say_ordinal(day)}"
    return f"{name} {say_year(year)}" if year else name


def say_year(written: str) -> str:
    return say_two_digits(written) if len(written) == 2 else say_in_pairs(written)


def _drop_duplicate_article(match: RuleMatch, spoken: str | None) -> str | None:
    has_article = match.word_before.lower() == "the"
    return spoken.removeprefix("the ") if spoken and has_article else spoken


@rule(
    rf"([12][0-9]{{3}})([-/.])([0-9]{{1,2}})\2([0-9]{{1,2}})(?:T(?=[0-9]{{2}}:)|{WORD_END}(?!\2[0-9]))"
)
def expand_year_first_date(match: RuleMatch) -> str | None:
    spoken = say_date(int(match[4]), int(match[3]), match[1])
    return f"{spoken} at" if spoken and match[0].endswith("T") else spoken


@rule(rf"([0-9]{{1,2}})([-/.])([0-9]{{1,2}})\2([12][0-9]{{3}}|[0-9]{{2}}){WORD_END}(?!\2[0-9])")
def expand_year_last_date(match: RuleMatch) -> str | None:
    """Read the month first, as in the US, unless that gives an invalid date."""
    first, separator, second, year = match.groups()
    if separator == "." and len(match[0]) < 8:  # version 1.2.10
        return None
    spoken = say_date(int(second), int(first), year)
    spoken = spoken or say_date(int(first), int(second), year, day_first=True)
    return _drop_duplicate_article(match, spoken)


@rule(rf"([01]?[0-9])/([0-9]{{2}}|(?:19|20)[0-9]{{2}}){_NUMBER_END}")
def expand_short_date(match: RuleMatch) -> str | None:
    """Expand 03/2024 and "on 12/25", which would otherwise match as fractions."""
    month, day_or_year = match.groups()
    has_cue = match.word_before.lower() in _DATE_CUES - {"of", "by"}
    if not (has_cue or month[0] == "0" or day_or_year[0] == "0") or match.word_after == "of":
        return None
    if len(day_or_year) == 4:
        return say_date(None, int(month), day_or_year)
    return say_date(int(day_or_year), int(month), "")


def _is_month(word: str) -> bool:
    return word.lower() in _MONTH_NAMES and word not in _MONTHS_ALSO_VERBS


@rule(rf"{_DAY}{_SUFFIX}?{_NUMBER_END}")
def expand_day_of_month(match: RuleMatch) -> str | None:
    day = say_ordinal(match[1])
    before = _MONTH_BEFORE().search(match.text_before)
    if before and before[1].lower() in _MONTH_NAMES:
        if match.words_before[1].lower() == "in" and match.word_after.islower():
            return None  # In March 3 men came
        if match.words_before[1].isdigit() and len(match[0]) == 2:  # 15 Jan 20
            return say_year(match[1])
        if _is_month(before[1]) or match.word_after == "" or match.word_after.isdigit():
            return day
    after = _MONTH_AFTER().match(match.string, match.end)
    if after and (_is_month(after[2]) or (after[2] in _MONTHS_ALSO_VERBS and after[3])):
        if after[1] and match[0].isdigit():  # page 3 of March's issue
            return None
        return _drop_duplicate_article(match, f"the {day}" if after[1] else f"the {day} of")
    day_range = _DAY_RANGE().match(match.string, match.end)
    starts_range = day_range and _is_month(day_range[1])
    return _drop_duplicate_article(match, f"the {day}") if starts_range else None


@rule(rf"{_DAY}([-/ ]?)([A-Za-z]{{3,9}})\2([12][0-9]{{3}}|(?<! )[0-9]{{2}}){WORD_END}")
def expand_joined_date(match: RuleMatch) -> str | None:
    """Expand 15-Jan-2020 and 15JAN20."""
    name = _MONTH_NAMES.get(match[3].lower())
    if name is None or match[2] == " ":
        return None
    spoken = say_date(int(match[1]), MONTHS.index(name) + 1, match[4], day_first=True)
    return _drop_duplicate_article(match, spoken)


@rule(rf"[A-Za-z]{{3,5}}{WORD_END}", Dot.LEADING)
def expand_month_or_weekday(match: RuleMatch) -> str | None:
    """Expand an abbreviated month or weekday. "Jan" and "sat" require an adjacent date."""
    key = match[0].lower()
    name = SHORT_MONTHS.get(key) or SHORT_DAYS.get(key)
    if name is None:
        return None
    after = match.text_after.lstrip(".,-– \n").lower()
    before = match.text_before.rstrip("-– ").lower()
    if key in SHORT_MONTHS:
        is_date = after[:1].isdigit() or before.removesuffix("th")[-1:].isdigit()
    else:
        neighbors = {re.split("[^a-z]", after)[0], re.split("[^a-z]", before)[-1]} - {key}
        has_date_neighbor = any(word in _MONTH_NAMES or word in SHORT_DAYS for word in neighbors)
        is_date = match[0][0].isupper() and (has_date_neighbor or after[:1].isdigit())
        is_date = is_date and match.word_before.lower() != "the"
    has_dot = match[0][0].isupper() and match.text_after.startswith(".")
    return name if is_date or (has_dot and key not in _ABBREVIATIONS_ALSO_WORDS) else None


@rule(
    rf"(?:'(?=[0-9]{{2}}'?s))?([12][0-9]{{2}}0|[1-9]00?|00)'?s{WORD_END}"
    rf"|(1[0-9][1-9]0)(?:S| s){WORD_END}"
)
def expand_decade(match: RuleMatch) -> str:
    written = match[1] or match[2]
    spoken = "two thousand" if written == "00" else say_in_pairs(written)
    return pluralize_number(spoken.removeprefix("one ") if written in ("100", "1000") else spoken)


@rule(rf"(?<![0-9])'([0-9]{{2}}){WORD_END}(?![.,]?'|[.,:][0-9])")
def expand_short_year(match: RuleMatch) -> str:
    return say_year(match[1])


@rule(rf"([1-4])Q([0-9]{{2}}|[12][0-9]{{3}}){WORD_END}")
def expand_quarter(match: RuleMatch) -> str | None:
    spoken = f"the {say_ordinal(match[1])} quarter of {say_year(match[2])}"
    return _drop_duplicate_article(match, spoken)


def say_duration(number: str, unit: str) -> str:
    return f"{say_cardinal(int(number))} {unit}{'' if int(number) == 1 else 's'}"


def say_time(hours: str, minutes: str | None, has_meridiem: bool) -> str:
    hour = say_cardinal(int(hours))
    if minutes and minutes != "00":
        return f"{hour} {say_two_digits(minutes)}"
    if has_meridiem:
        return hour
    return f"{hour} o'clock" if int(hours) else "midnight"


@rule(
    rf"([01]?[0-9]|2[0-3])(?:[:.]?([0-5][0-9])(?::([0-5][0-9]))?)?{GAP}?{_MERIDIEM}"
    rf"(?:\.? ?{_ZONE})?{WORD_END}",
    Dot.TRAILING,
)
def expand_time_with_meridiem(match: RuleMatch) -> str:
    hours, minutes, seconds, meridiem, zone = match.groups()
    spoken = say_time(hours, minutes, has_meridiem=True)
    if seconds and seconds != "00":
        spoken += f" and {say_duration(seconds, 'second')}"
    return f"{spoken} {spell_letters(meridiem.upper())} M. {spell_letters(zone or '').upper()}"


@rule(rf"([0-9]{{1,2}}):([0-5][0-9]):([0-5][0-9])(?:\.([0-9]+))?(Z)?{WORD_END}(?!:[0-9])")
def expand_time_with_seconds(match: RuleMatch) -> str:
    hours, minutes, seconds, decimals, utc_suffix = match.groups()
    last = say_duration(seconds, "second")
    if decimals:
        last = f"{say_cardinal(int(seconds))} point {say_digits(decimals)} seconds"
    zone = spell_letters("UTC") if utc_suffix else ""
    return f"{say_duration(hours, 'hour')} {say_duration(minutes, 'minute')} and {last} {zone}"


@rule(rf"([0-9]{{1,2}}):([0-5][0-9])(?: ?{_ZONE})?{WORD_END}(?![:.][0-9])")
def expand_time_of_day(match: RuleMatch) -> str | None:
    hours, minutes, zone = match.groups()
    if int(hours) > 24 and minutes == "00":
        return f"{say_cardinal(int(hours))} minutes"
    if "ratio" in match.text_before[-12:] or match.word_after in ("ratio", "scale"):
        return None
    has_suffix = match.word_after_dot.lower() in ("o", "noon", "midnight")
    return f"{say_time(hours, minutes, has_suffix)} {spell_letters((zone or '').upper())}"


@rule(rf"(0[0-9]|1[0-9]|2[0-3])([0-5][0-9])(?={GAP}(?:hours|hrs){WORD_END})(?:{GAP}hrs)?")
def expand_military_time(match: RuleMatch) -> str | None:
    """Expand "0600 hours" and "at 1430 hours", but not "1200 hours of work"."""
    hours, minutes = match.groups()
    if hours[0] != "0" and match.word_before.lower() not in ("at", "by", "until"):
        return None
    spoken = f"{say_two_digits(hours)} {'hundred' if minutes == '00' else say_two_digits(minutes)}"
    return f"{spoken} hours" if match[0].endswith("hrs") else spoken


@rule(rf"(?:([0-9]{{1,3}})h ?)?([0-5]?[0-9])m(?:in)?(?: ?([0-5]?[0-9])s)?{WORD_END}")
def expand_duration(match: RuleMatch) -> str | None:
    """Expand "1h 30m" and "4m15s", in which "m" is not a meter."""
    units = zip(match.groups(), ("hour", "minute", "second"), strict=True)
    parts = [say_duration(number, unit) for number, unit in units if number]
    return " ".join(parts) if len(parts) > 1 else None
