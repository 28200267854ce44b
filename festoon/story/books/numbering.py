"""The number in a heading: "Chapter 4", "IV. The Hill", "Fit the fourth"."""

import re
from typing import NamedTuple

from festoon_core.wordlists import parse_word_set

DIVISION_LABELS = parse_word_set("book part volume vol act")
"""The labels of divisions that contain chapters."""
LABELS = DIVISION_LABELS | parse_word_set("chapter chap stave letter canto scene fit episode")
_CARDINALS = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty
    ninety"""
_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
    thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth thirtieth
    fortieth fiftieth sixtieth seventieth eightieth ninetieth"""
_WORD_VALUES = {
    word: value
    for words in (_CARDINALS, _ORDINALS)
    for word, value in zip(words.split(), [*range(1, 20), *range(20, 100, 10)], strict=True)
}
_ROMAN_VALUES = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100}
_WORD = "|".join(_WORD_VALUES)
_HEADING = re.compile(
    rf"""[_\s]*(?:(?P<label>[^\W\d_]{{3,}})\.?\s+)??
    (?P<numeral>\d{{1,3}}
      | (?P<roman>(?=[ivxlc])c{{0,3}}(?:xc|xl|l?x{{0,3}})(?:ix|iv|v?i{{0,3}}))
      | (?:the\s)?(?:[a-z]{{3,5}}ty[- ])?(?:{_WORD}))
    (?![^\W_]|['’]|[-,.:]\d|-[a-z])_?(?P<separator>[ ]*(?:[.:)—–]|--?)?\s*)""",
    re.IGNORECASE | re.VERBOSE,
)


class HeadingNumber(NamedTuple):
    label: str
    """In lower case; "" if the heading starts with its number."""
    value: int
    start: int
    end: int
    """The offsets of the numeral."""
    is_roman: bool
    title: str
    has_punctuation: bool
    """Whether punctuation separates the numeral from `title`."""
    is_certain: bool
    """False where only a sequence shows that it is a number: "I Go to Sea", "Night 2"."""


def parse_heading_number(text: str) -> HeadingNumber | None:
    """Return the number at the start of the heading `text`, if it may have one."""
    if not (match := _HEADING.match(text)) or not match["numeral"]:
        return None
    label, numeral, title = (match["label"] or "").lower(), match["numeral"], text[match.end() :]
    title, has_punctuation = title.strip("_ \n"), bool(match["separator"].strip())
    is_separated = has_punctuation or not title or "\n" in match["separator"]
    if title and not is_separated and (title[0].islower() or title[0] in ",;!?"):
        return None
    if label:
        is_certain = label in LABELS
    elif match["roman"]:
        is_initial = bool(re.match(r"[A-Z]\.", title)) or (numeral in "CL" and bool(title))
        is_word = numeral in "IX" or bool(re.match(r"(?i)is\b|for\b", title))
        is_titled = bool(re.match(r"(?i)(?:the|an?) ", title))
        is_certain = numeral.isupper() and not is_initial
        is_certain &= is_separated or is_titled or (not is_word or numeral == "IX")
    else:
        is_certain = is_separated and numeral.isdecimal()
    if match["roman"]:
        value = _parse_roman_numeral(numeral.upper())
    elif numeral.isdecimal():
        value = int(numeral)
    else:
        value = sum(_WORD_VALUES.get(word, 0) for word in re.split(r"[-\s]", numeral.lower()))
    span, is_roman = match.span("numeral"), bool(match["roman"])
    return HeadingNumber(label, value, *span, is_roman, title, has_punctuation, is_certain)


def resolve_heading_numbers(texts: list[str]) -> list[HeadingNumber | None]:
    """Parse the headings `texts`, keeping an uncertain number only if it is in a sequence."""
    numbers = [parse_heading_number(text) for text in texts]
    previous: dict[tuple[str, bool, bool], tuple[int, int]] = {}
    in_sequence: set[int] = set()
    for index, number in enumerate(numbers):
        if number:
            style = number.label, number.is_roman, texts[index][number.start].isdecimal()
            previous_index, previous_value = previous.get(style, (0, -2))
            if previous_value + 1 == number.value:
                in_sequence |= {previous_index, index}
            previous[style] = index, number.value
    return [
        number if number and (number.is_certain or index in in_sequence) else None
        for index, number in enumerate(numbers)
    ]


def _parse_roman_numeral(numeral: str) -> int:
    values = [_ROMAN_VALUES.get(letter, 1) for letter in numeral]
    pairs = zip(values, [*values[1:], 0], strict=True)
    return sum(-value if value < following else value for value, following in pairs)
