"""The classes of words that suggest an attribute, such as "threat" for "gobble"."""

import gzip
import re
import unicodedata
from collections import defaultdict
from functools import cache, lru_cache
from pathlib import Path

from festoon.story.dialogue.words import FEMALE, MALE, get_given_name_sex, get_noun_sex
from festoon.voices.ranking.descriptions import extract_attributes, load_meanings

DATA_DIRECTORY = Path(__file__).parent / "data"
NAMES_PATH = DATA_DIRECTORY / "name-sexes.txt.gz"
AGE_CLASSES = {"kid": "child", "teen": "young", "middle-aged": "adult", "old": "old"}
RANKER_CLASSES: dict[tuple[str, str | int], str] = {
    ("evilness", 1): "evil", ("evilness", 2): "mean", ("evilness", 5): "good",
    ("silliness", 1): "silly", ("intelligence", 5): "silly", ("naturalness", 1): "robot",
    ("sex", FEMALE): FEMALE, ("sex", MALE): MALE,
    **{("age", age): name for age, name in AGE_CLASSES.items()},
}  # fmt: skip
INFLECTIONS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<=...)(?:s|(?<=e)d|(?<=e)st|ly)$", ""),
        (r"(?<=...)(?:es|ed|ing|est)$", ""),
        (r"(?<=..)i(?:es|ed|est|ly)$", "y"),
        (r"(?<=...)ing$", "e"),
        (r"(?<=..)(.)\1(?:ed|ing|est)$", r"\1"),
    )
]
MAX_NAME_SUFFIX_LENGTH = 3


@cache
def _load_cues() -> dict[str, frozenset[str]]:
    classes = defaultdict(set)
    for row in (DATA_DIRECTORY / "cues.txt").read_text("utf-8").splitlines():
        name, _, words = row.partition(": ")
        for word in words.split() if not row.startswith("#") else ():
            classes[word.replace("_", " ")].add(name)
    return {word: frozenset(names) for word, names in classes.items()}


@lru_cache(maxsize=1 << 15)
def classify_word(word: str) -> frozenset[str]:
    """Return the cue classes of the lowercase `word`, or of a stated age such as "aged seven"."""
    if (numeral := word.removeprefix("aged ")) != word:
        age = extract_attributes(f"{numeral} years of age").get("age")
        is_numeral = numeral not in load_meanings() and numeral != "one"
        return frozenset([AGE_CLASSES[str(age)]] if age and is_numeral else [])
    cues = _load_cues()
    stems = [word, *(pattern.sub(replacement, word) for pattern, replacement in INFLECTIONS)]
    stems.append(word.rpartition("-")[2])  # "dream-boy"
    stem = next((stem for stem in stems if stem in cues), word)
    classes = set(cues.get(stem, ()))
    if not classes and (meaning := load_meanings().get(word)):
        classes = {RANKER_CLASSES[pair] for pair in meaning.attributes if pair in RANKER_CLASSES}
    if sex := get_noun_sex(stem):
        classes.add(sex)
    return frozenset(classes)


@cache
def _load_name_classes() -> dict[str, str]:
    """Map each given name to its sex, and each "-suffix" to a class such as "female suffix"."""
    rows = (
        row.split(": ") for row in gzip.decompress(NAMES_PATH.read_bytes()).decode().split("\n")
    )
    return {name: label for label, names in rows for name in names.split()}


def remove_accents(word: str) -> str:
    return unicodedata.normalize("NFKD", word).encode("ascii", "ignore").decode()


def classify_given_name(name: str) -> str:
    """Return a class such as "female name", or "male suffix" for an unknown `name`, or ""."""
    name, classes = remove_accents(name), _load_name_classes()
    if name not in classes and (sex := get_given_name_sex(name)):
        return f"{sex} name"
    suffixes = (f"-{name[-length:]}" for length in range(MAX_NAME_SUFFIX_LENGTH, 0, -1))
    return next((classes[key] for key in (name, *suffixes) if key in classes), "")
