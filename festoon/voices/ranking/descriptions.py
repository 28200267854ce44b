"""Parses queries: descriptions such as "a gruff old giant", pairs such as age=old, or both."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from festoon.voices.attributes import (
    ATTRIBUTES,
    SCALE_MIDPOINT,
    Attribute,
    AttributeQuery,
    AttributeValue,
    match_attribute,
    parse_attribute,
)
from festoon_core.errors import UsageError
from festoon_core.formatting import format_choices
from festoon_core.wordlists import parse_word_set

CLUSTERS_PATH = Path(__file__).parent / "data" / "word-clusters.tsv"
MAX_TERM_LENGTH = 5000
_PAIR = re.compile(r"([^\s,=]*)\s*=\s*((?:not )?[^\s,]*)")

NEGATORS = parse_word_set("not no non never neither nor hardly scarcely barely without")
INTENSIFIERS = parse_word_set(
    "very extremely really terribly awfully utterly so too most quite exceedingly"
)
DOWNTONERS = parse_word_set("slightly somewhat rather fairly mildly faintly")
STOP_WORDS = parse_word_set(
    """a an the and or but yet with who that which is was are be being like as at all in for to it
    voice voiced sound sounds sounding tone accent someone character person"""
)
REWRITE_RULES = {
    r"n't\b|\bcannot\b|\b(?:far from|anything but|by no means|no longer|less(?: than)?)\b": " not ",
    r"\bnot (?:only|just|merely)\b|\ba (?:kind|sort) of\b|\b(?:no )?doubt\b": " ",
    r"\b(?:kind of|sort of|a bit|a touch)\b": " slightly ",
    r"\b(?:but|yet)\b": ",",
    r"\b(?:non|un)-": " not ",
    r"\bshe-|\bshe(?:'s| is| was| has| sounds)\b": " female ",
    r"\bhe(?:'s| is| was| has| sounds)\b": " male ",
    r"'s(?= voice\b)|(?<=\bwho)'s|(?<=\bthat)'s|(?<=\bit)'s": "",
    r"-(?:voiced|sounding|toned|accented)\b|_": " ",
}
_UNITS = "one|two|three|four|five|six|seven|eight|nine"
_TEENS = "ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|eighteen|nineteen"
_TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety|hundred"
_NUMERALS = f"{_UNITS}|{_TEENS}|{_TENS}"
_NUMERAL_VALUES = dict(zip(_NUMERALS.split("|"), [*range(1, 20), *range(20, 101, 10)], strict=True))
_YEARS = rf"(\d{{1,4}}|{_NUMERALS})(?:[ -](?:{_UNITS}))?"
_AGE_PHRASE = re.compile(rf"\b(?:{_YEARS}[ -]years?[ -](?:old|of age)|aged {_YEARS})\b")
_POSSESSOR = re.compile(r"(?:\b(?:an?|the) (?:(?!(?:an?|the) )[\w-]+ ){0,4})?\b[\w-]+'s(?= \w)")
"""Removed, because in "the old king's daughter" it describes another character."""
MIN_YEARS_BY_AGE = {"old": 60, "middle-aged": 20, "teen": 13, "kid": 0}


class WordMeaning(NamedTuple):
    is_adjective: bool
    attributes: tuple[tuple[str, AttributeValue], ...]
    """The primary attribute comes first."""


class ParsedQuery(NamedTuple):
    attributes: dict[str, AttributeValue]
    unknown_words: list[str]


class _AttributeMention(NamedTuple):
    """In a conflict, a word's primary attribute wins, then an adjective's, then the first."""

    is_primary: bool
    is_adjective: bool
    name: str
    value: AttributeValue


def parse_terms_strictly(terms: Iterable[str], schema: Mapping[str, Attribute]) -> ParsedQuery:
    """As `parse_terms`, but raise UsageError if `terms` contain only unknown words."""
    query = parse_terms(terms, schema)
    if query.unknown_words and not query.attributes:
        raise UsageError(
            f"no attribute recognized in {' '.join(query.unknown_words)[:60]!r}; expected words"
            f' such as "a gruff old giant", or ATTRIBUTE=VALUE with {format_choices(schema)}'
        )
    return query


def parse_terms(terms: Iterable[str], schema: Mapping[str, Attribute]) -> ParsedQuery:
    """Return the attributes that `terms` specify. A pair takes precedence over words."""
    pairs: list[tuple[str, str]] = []
    phrases = []
    for term in terms:
        if len(term) > MAX_TERM_LENGTH:
            raise UsageError(f"query length must be at most {MAX_TERM_LENGTH:,}, got {len(term):,}")
        name, _, text = term.partition("=")
        attribute = match_attribute(name, schema)
        if attribute and attribute.match_value(text) is not None:
            pairs.append((name, text))  # a term that is one pair may contain spaces
        else:
            pairs += _PAIR.findall(term)
            phrases.append(_PAIR.sub(",", term))
    explicit: dict[str, AttributeValue] = {}
    for name, value in (parse_attribute(*pair, schema) for pair in pairs):
        if explicit.setdefault(name, value) != value:
            raise UsageError(f"{name} is given as both {explicit[name]} and {value}; choose one")
    described, unknown_words = parse_description(" ".join(phrases))
    return ParsedQuery(described | explicit, unknown_words)


def extract_attributes(phrase: str) -> dict[str, AttributeValue]:
    """Return the attributes that `phrase` describes, which may be none."""
    return parse_description(phrase).attributes


def parse_description(phrase: str) -> ParsedQuery:
    """Return the attributes that `phrase` describes, and the words that were ignored."""
    text = phrase.casefold().replace("’", "'")
    age_match = _AGE_PHRASE.search(text)
    text = _AGE_PHRASE.sub(" ", text)
    text = re.sub(r"\ba little (\w+)(?= *(?:$|[,;.]|and |but ))", _disambiguate_little, text)
    for pattern, replacement in REWRITE_RULES.items():
        text = re.sub(pattern, replacement, text)
    mentions: list[_AttributeMention] = []
    unknown_words: list[str] = []
    for clause in re.split(r"[,;:.!?()]", text):
        mentions += _parse_clause(_tokenize_clause(_POSSESSOR.sub(" ", clause)), unknown_words)
    values: dict[str, AttributeValue] = {}
    for mention in sorted(mentions, key=lambda m: (not m.is_primary, not m.is_adjective)):
        values.setdefault(mention.name, mention.value)
    if age_match:
        numeral = age_match[1] or age_match[2]
        years = _NUMERAL_VALUES.get(numeral) or int(numeral)
        values["age"] = next(age for age, minimum in MIN_YEARS_BY_AGE.items() if years >= minimum)
    is_pitch_explicit = any(m.name == "pitch" and m.is_adjective for m in mentions)
    is_low_pitched = int(values.get("pitch", SCALE_MIDPOINT)) < SCALE_MIDPOINT
    if values.get("age") == "kid" and is_low_pitched and not is_pitch_explicit:
        del values["pitch"]  # "a baby bear" does not have the pitch of an adult bear
    return ParsedQuery({name: values[name] for name in ATTRIBUTES if name in values}, unknown_words)


@cache
def load_meanings() -> dict[str, WordMeaning]:
    """Return the meaning of each word form in CLUSTERS_PATH."""
    meanings: dict[str, WordMeaning] = {}
    for line in CLUSTERS_PATH.read_text("utf-8").splitlines():
        part_of_speech, text, words = line.split("\t")
        pairs = (pair.split("=") for pair in text.split())
        attributes = tuple(parse_attribute(name, value) for name, value in pairs)
        meanings |= dict.fromkeys(words.split(), WordMeaning(part_of_speech == "adj", attributes))
    return meanings


def _disambiguate_little(match: re.Match[str]) -> str:
    """Rewrite "a little shy" as "slightly shy", but keep "a little girl"."""
    meaning = load_meanings().get(match[1])
    return f"slightly {match[1]}" if meaning and meaning.is_adjective else match[0]


def _tokenize_clause(clause: str) -> Iterator[str]:
    """Yield the words of `clause`, with known bigrams such as "high pitched" hyphenated."""
    words = re.findall(r"\w+(?:['-]\w+)*", clause)[::-1]
    while words:
        word = words.pop()
        if words and f"{word}-{words[-1]}" in load_meanings():
            word = f"{word}-{words.pop()}"
        yield word


def _parse_clause(tokens: Iterable[str], unknown_words: list[str]) -> Iterator[_AttributeMention]:
    """Yield the mentions in `tokens`. A negation's scope is one word, extended by "or"."""
    is_negated = was_negated = has_noun = False
    degree = 0
    for token in tokens:
        if token == "of" and has_noun:  # "the mother of a little boy" describes only the mother
            return
        if token in NEGATORS or (token == "or" and was_negated):
            is_negated = True
        elif token in INTENSIFIERS or token in DOWNTONERS:
            degree = 1 if token in INTENSIFIERS else -1
        elif meaning := load_meanings().get(token):
            values = _negate_meaning(meaning) if is_negated else _apply_degree(meaning, degree)
            for name, value in values.items():
                is_primary = name == meaning.attributes[0][0]
                yield _AttributeMention(is_primary, meaning.is_adjective, name, value)
            has_noun = not meaning.is_adjective
            is_negated, was_negated, degree = False, is_negated, 0
        elif token not in STOP_WORDS and token != "of":
            unknown_words.append(token)
            if not token.endswith("ly"):  # the scope spans the adverb in "not particularly kind"
                is_negated, was_negated, degree = False, is_negated, 0


def _apply_degree(meaning: WordMeaning, degree: int) -> AttributeQuery:
    """Move the primary value to the end of its scale (degree 1), or one step inside it (-1)."""
    name, value = meaning.attributes[0]
    if isinstance(value, str) or not degree:
        return dict(meaning.attributes)
    value = SCALE_MIDPOINT + (1 if value > SCALE_MIDPOINT else -1) * (2 if degree > 0 else 1)
    return dict(meaning.attributes) | {name: value} if degree > 0 else {name: value}


def _negate_meaning(meaning: WordMeaning) -> AttributeQuery:
    """Return a mild opposite of the primary value, or {} if there is none."""
    name, value = meaning.attributes[0]
    if name in ("evilness", "britishness") and int(value) < SCALE_MIDPOINT:
        return {name: 5}  # these scales end in "not evil" and "not British"
    if name == "sex":
        return {name: "male" if value == "female" else "female"}
    if not meaning.is_adjective and meaning.attributes != (("age", "kid"),):
        return {}
    if isinstance(value, str):  # "not adult" suggests teen; any other negated age, middle-aged
        return {name: "teen" if value == "middle-aged" else "middle-aged"}
    return {name: 2 if value > SCALE_MIDPOINT else 4}
