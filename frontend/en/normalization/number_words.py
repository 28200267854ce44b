"""Conversion of numbers to words.

No library qualifies: num2words is LGPL, inflect exceeds the import time budget, and neither handles
years, decades or digit strings.
"""

from frontend.en.normalization.rules import parse_mapping

INTEGER = r"(?:[1-9][0-9]{0,2}(?:,[0-9]{3})+(?![0-9])|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}|[0-9]++)"
NUMBER = rf"(?:{INTEGER}(?:\.[0-9]++)?+|\.[0-9]++)"

_BELOW_TWENTY = (
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven",
    "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
)  # fmt: skip
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_SCALES = ("", "thousand", "million", "billion", "trillion", "quadrillion", "quintillion")
_IRREGULAR_ORDINALS = parse_mapping(
    "one first, two second, three third, five fifth, eight eighth, nine ninth, twelve twelfth"
)
_MAX_DIGITS = 3 * len(_SCALES)


def say_cardinal(number: int, with_and: bool = True) -> str:
    """Say `number`. Below a million, `with_and` puts "and" before the tens."""
    if number < 20:
        return _BELOW_TWENTY[number]
    if number < 100:
        tens, ones = divmod(number, 10)
        return f"{_TENS[tens - 2]} {_BELOW_TWENTY[ones]}" if ones else _TENS[tens - 2]
    power = (len(str(number)) - 1) // 3
    count, remainder = divmod(number, 1000**power if power else 100)
    head = f"{say_cardinal(count, with_and=False)} {_SCALES[power] or 'hundred'}"
    with_and = with_and and power < 2
    if not remainder:
        return head
    separator = " and " if with_and and remainder < 100 else " "
    return f"{head}{separator}{say_cardinal(remainder, with_and)}"


def say_digits(written: str, zero: str = "zero") -> str:
    """Say each digit of `written`, with the word `zero` for 0."""
    digits = filter(str.isdecimal, written)
    return " ".join(_BELOW_TWENTY[int(digit)] if digit != "0" else zero for digit in digits)


def say_integer(written: str, with_and: bool = True) -> str:
    """Say `written`, an integer of any length with optional commas."""
    digits = written.replace(",", "")
    return say_digits(digits) if len(digits) > _MAX_DIGITS else say_cardinal(int(digits), with_and)


def say_decimal(written: str, with_and: bool = True) -> str:
    whole, _, decimals = written.partition(".")
    spoken = say_integer(whole, with_and) if whole else ""
    return f"{spoken} point {say_digits(decimals)}".lstrip() if decimals else spoken


def say_ordinal(written: str | int) -> str:
    spoken = say_integer(str(written), with_and=False)
    head, space, last = spoken.rpartition(" ")
    regular = f"{last[:-1]}ieth" if last.endswith("y") else f"{last}th"
    return head + space + _IRREGULAR_ORDINALS.get(last, regular)


def pluralize_number(spoken: str) -> str:
    """Pluralize the last word of `spoken`: nineteen eighties, sixes."""
    if spoken.endswith("y"):
        return f"{spoken[:-1]}ies"
    return f"{spoken}es" if spoken.endswith("x") else f"{spoken}s"


def say_two_digits(written: str) -> str:
    """Say the last two digits of a year or a time: oh five, forty two."""
    return say_digits(written, zero="oh") if written[0] == "0" else say_cardinal(int(written))


def say_in_pairs(written: str) -> str:
    """Say a year, house number or model number: nineteen oh five, one twenty three."""
    if written[0] == "0" or len(written) > 4:
        return say_digits(written)
    number = int(written)
    if number < 100 or (number >= 1000 and number % 1000 < 10 and number // 1000 == 2):
        return say_cardinal(number, with_and=False)
    if number % 1000 == 0:
        return say_cardinal(number)
    head, tail = say_cardinal(number // 100), written[-2:]
    return f"{head} hundred" if tail == "00" else f"{head} {say_two_digits(tail)}"


def say_fraction(numerator: str, denominator: str) -> str:
    count, divisor = say_integer(numerator), denominator.replace(",", "").lstrip("0")
    if divisor in ("", "1"):
        return f"{count} over {say_integer(denominator)}"
    if divisor == "2":
        return f"{count} {'half' if count == 'one' else 'halves'}"
    name = "quarter" if divisor == "4" else say_ordinal(divisor)
    if divisor.rstrip("0") == "1":
        name = name.removeprefix("one ")
    return f"{count} {name}" if count == "one" else f"{count} {name}s"
