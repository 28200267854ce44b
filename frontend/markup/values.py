"""Parsing of attribute values: choices, times, rates, pitches and volumes."""

import math
import re
from collections.abc import Collection
from difflib import get_close_matches

from festoon_core.errors import FestoonError
from festoon_core.wordlists import parse_word_set
from frontend.language import SayAs
from frontend.utterance import MAX_SEMITONES, TYPICAL_HERTZ, Seconds

type Attributes = dict[str, str]

MAX_PAUSE_SECONDS = 600.0
MIN_RATE, MAX_RATE = 0.1, 10.0
MIN_DECIBELS, MAX_DECIBELS = -120.0, 40.0

# The voice is unknown at this stage, so an absolute rate is relative to a typical one.
_TYPICAL_WORDS_PER_MINUTE = 170.0

_RATES = {"x-slow": 0.6, "slow": 0.8, "medium": 1.0, "default": 1.0, "fast": 1.2, "x-fast": 1.5}
_PITCHES = {"x-low": -4.0, "low": -2.0, "medium": 0.0, "default": 0.0, "high": 2.0, "x-high": 4.0}
_VOLUMES = {
    "silent": MIN_DECIBELS, "x-soft": -12.0, "soft": -6.0, "medium": 0.0, "default": 0.0,
    "loud": 3.5, "x-loud": 6.0,
}  # fmt: skip
_BREAK_SECONDS = {
    "none": 0.0, "x-weak": 0.1, "weak": 0.2, "medium": 0.4, "strong": 0.7, "x-strong": 1.2,
}  # fmt: skip
_SAY_AS_KINDS = parse_word_set("""
    characters digits cardinal ordinal fraction telephone url date time duration currency unit
    measure address postal math name
""")  # fmt: skip
_SAY_AS_ALIASES = {
    **dict.fromkeys(("spell-out", "letters", "verbatim", "literal", "alphanumeric"), "characters"),
    "number": "cardinal", "number_digit": "digits", "phone": "telephone", "net": "url",
    "email": "url",
}  # fmt: skip

_AMOUNT = re.compile(r"([-+]?)([0-9]{1,9}(?:\.[0-9]*)?|\.[0-9]+) ?([a-z%]*)")


def get_required_attribute(attributes: Attributes, *names: str) -> str:
    """Return the value of the first of `names` that `attributes` has."""
    for name in names:
        if name in attributes:
            return attributes[name]
    raise FestoonError(f"requires the attribute {' or '.join(names)}")


def validate_choice(name: str, value: str, choices: Collection[str]) -> str:
    """Return `value` in lowercase; raise `FestoonError` if it is not one of `choices`."""
    if (choice := value.strip().lower()) in choices:
        return choice
    raise FestoonError(f'unknown {name} "{value[:40]}"; {suggest_choice(choice, choices)}')


def suggest_choice(name: str, choices: Collection[str]) -> str:
    if matches := get_close_matches(name[:40], choices, n=1):
        return f'did you mean "{matches[0]}"?'
    return f"use one of {', '.join(sorted(choices))}" if choices else "remove it"


def _parse_amount(
    name: str, value: str, units: Collection[str], examples: str
) -> tuple[bool, float, str]:
    """Return (is_delta, number, unit); an explicit sign makes `value` relative."""
    match = _AMOUNT.fullmatch(value.strip().lower())
    if match is None or match[3] not in units:
        raise FestoonError(f'{name} "{value[:40]}" cannot be read; expected, e.g., {examples}')
    return bool(match[1]), float(match[1] + match[2]), match[3]


def _check_range(name: str, value: str, number: float, low: float, high: float, unit: str) -> float:
    if not low <= number <= high:
        raise FestoonError(f'{name} "{value[:40]}" is outside {low:g} to {high:g} {unit}')
    return number


def parse_say_as(attributes: Attributes) -> SayAs | None:
    """Return None for an unknown interpret-as, which SSML allows."""
    kind = get_required_attribute(attributes, "interpret-as").strip().lower().removeprefix("vxml:")
    text_format, detail = (
        attributes.get(name, "").replace("\xa0", " ").lower() for name in ("format", "detail")
    )
    if kind == "number" and text_format in _SAY_AS_KINDS:
        kind = text_format
    kind = _SAY_AS_ALIASES.get(kind, kind)
    return SayAs(kind, text_format, detail) if kind in _SAY_AS_KINDS else None


def parse_count(name: str, value: str) -> int:
    if not re.fullmatch(r"\s*\+?[0-9]{1,9}\s*", value):
        raise FestoonError(f'{name} "{value[:40]}" cannot be read; expected a whole number')
    return int(value)


def parse_break(attributes: Attributes) -> Seconds:
    strength = validate_choice("strength", attributes.get("strength", "medium"), _BREAK_SECONDS)
    if (value := attributes.get("time")) is None:
        return _BREAK_SECONDS[strength]
    _, number, unit = _parse_amount("time", value, ("s", "ms"), "700ms or 1.5s")
    seconds = number / 1000 if unit == "ms" else number
    return _check_range("time", value, seconds, 0, MAX_PAUSE_SECONDS, "seconds")


def parse_rate(value: str, current: float) -> float:
    if (label := value.strip().lower()) in _RATES:
        return _RATES[label]
    is_delta, number, unit = _parse_amount("rate", value, ("", "%", "wpm"), "slow, 80% or +20%")
    factor = number / {"wpm": _TYPICAL_WORDS_PER_MINUTE, "%": 100, "": 1}[unit]
    result = factor  # an unsigned value multiplies the default rate, not the current one
    if is_delta:
        result = current + factor if unit == "wpm" else current * (factor + 1)
    return _check_range("rate", value, result, MIN_RATE, MAX_RATE, "times the normal rate")


def parse_pitch(value: str, current: float, hertz: float) -> tuple[float, float]:
    """Return the `semitones` and `hertz` of a `Delivery`, given those of the parent element."""
    if (label := value.strip().lower()) in _PITCHES:
        return _PITCHES[label], 0.0
    is_delta, number, unit = _parse_amount("pitch", value, ("st", "%", "hz"), "high, +2st or -10%")
    if unit == "st":
        result = current + number
    elif unit == "%":
        result = current + 12 * _compute_log(1 + number / 100, 2)
    else:
        result = 12 * _compute_log(number / TYPICAL_HERTZ + is_delta * 2 ** (current / 12), 2)
    _check_range("pitch", value, result, -MAX_SEMITONES, MAX_SEMITONES, "semitones")
    if unit == "hz":
        return result, number + is_delta * hertz
    return result, hertz * 2 ** ((result - current) / 12)


def parse_volume(value: str, current: float) -> float:
    if (label := value.strip().lower()) in _VOLUMES:
        return _VOLUMES[label]
    is_delta, number, unit = _parse_amount("volume", value, ("", "%", "db"), "loud, -6dB or +50%")
    change = number if unit == "db" else 20 * _compute_log(number / 100 + is_delta, 10)
    result = change + (current if unit or is_delta else 0)
    if result < MIN_DECIBELS or (current == MIN_DECIBELS and (unit or is_delta)):
        return MIN_DECIBELS  # no gain changes silence
    return _check_range("volume", value, result, MIN_DECIBELS, MAX_DECIBELS, "dB")


def _compute_log(ratio: float, base: int) -> float:
    return math.log(ratio, base) if ratio > 0 else -math.inf
