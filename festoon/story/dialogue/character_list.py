"""The user's character list: parsing, and merging with the detected characters."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from festoon.story.dialogue.characters import MAX_CHARACTERS, Character, is_short_story
from festoon.story.dialogue.forms import count_tags, get_form_key
from festoon.story.dialogue.mentions import MentionIndex
from festoon.story.dialogue.words import FEMALE, GENERIC_NOUNS, MALE
from festoon.voices.attributes import ATTRIBUTES, AttributeQuery, AttributeValue, match_attribute
from festoon_core.errors import FestoonError, SourceLocation
from festoon_core.tables import Row, parse_table
from festoon_core.text import read_text

MAX_LIST_BYTES = 1 << 20
UNKNOWN_VALUES = {"", "?", "-", "x", "u", "unknown", "other", "none", "n/a", "na"}
PERSON_WORDS: dict[str, AttributeQuery] = {
    "boy": {"sex": MALE, "age": "kid"},
    "girl": {"sex": FEMALE, "age": "kid"},
    "baby": {"age": "kid"},
}
AGE_IN_YEARS = re.compile(r"(?:aged? )?(\d{1,3})(?:[ -]years?(?:[ -]old)?)?")
AGE_LIMITS = {"kid": 12, "teen": 19, "middle-aged": 64, "old": 999}
CELL_SEPARATOR = re.compile(r"[,;:\t|()\[\]]| [-–—] ")
BULLET = re.compile(r"^\s*(?:[-*•]|\d{1,4}[.)]) +", re.MULTILINE)
NAME_HEADERS = "name", "main name", "character"
ALIAS_HEADERS = "aliases", "alias", "also"
IGNORED_NAME = re.compile(r"\W*$|#|_[a-zA-Z]+$")  # blank, a comment, or PDNC's "_group"
AMBIGUOUS_ALIASES = GENERIC_NOUNS - {"stranger", "voice"}
NARRATOR_KEYS = {"i", "narrator", "_narr"}
QUOTED_ALIAS = re.compile(r"""(?:^|, *)(?:'(.*?)'|"(.*?)")(?=,|$)""")


class ListedCharacter(NamedTuple):
    """An entry of a character list. The alias "I" marks a first-person narrator."""

    name: str
    aliases: tuple[str, ...] = ()
    sex: str | None = None
    attributes: AttributeQuery = MappingProxyType({})
    """The voice attributes other than `sex`, such as "age"."""


def read_character_list(path: Path | str) -> list[ListedCharacter]:
    """Read a table with a `name` column, or lines of the form "name, aliases, sex, age"."""
    text = read_text(path, MAX_LIST_BYTES)
    if rows := parse_table(text, [*NAME_HEADERS, *ALIAS_HEADERS, "sex", "gender", "age"], path):
        entries = _parse_rows(rows, path)
    else:
        lines = BULLET.sub("", text).split("\n")
        entries = [_parse_cells(CELL_SEPARATOR.split(line), {}) for line in lines]
    entries = [entry for entry in entries if not IGNORED_NAME.match(entry.name)]
    if not 0 < len(entries) <= MAX_CHARACTERS:
        raise FestoonError(
            f"found {len(entries)} characters; expected 1 to {MAX_CHARACTERS}, one per line,"
            ' such as "Elizabeth Bennet, Lizzy, female"',
            path,
        )
    return entries


def _parse_cells(cells: list[str], attributes: AttributeQuery) -> ListedCharacter:
    """Return the entry for a name, followed by aliases and descriptions in any order."""
    name, *others = [" ".join(cell.strip(' "').split()) for cell in cells if cell.strip(' "')] or [
        ""
    ]
    descriptions = {cell: _parse_description(cell) for cell in others}
    values = {key: value for d in descriptions.values() for key, value in d.items()} | {
        **attributes
    }
    sex = values.pop("sex", None)
    aliases = tuple(cell for cell, description in descriptions.items() if not description)
    return ListedCharacter(name, aliases, str(sex) if sex else None, values)


def _parse_description(cell: str) -> AttributeQuery:
    """Return the attributes of "female", "old woman" or "aged 6", or {} if `cell` is an alias."""
    if years := AGE_IN_YEARS.fullmatch(cell.lower()):
        return {"age": next(age for age, limit in AGE_LIMITS.items() if int(years[1]) <= limit)}
    attributes: dict[str, AttributeValue] = {}
    for word in (
        re.sub("^an? ", "", cell.lower().rstrip(".")).replace("middle aged", "adult").split()
    ):
        values = {n: value for n in ("sex", "age") if (value := ATTRIBUTES[n].match_value(word))}
        if not (values := values or {**PERSON_WORDS.get(word, {})}):
            return {}
        attributes = values | attributes
    return attributes


def _parse_rows(rows: list[Row], path: Path | str) -> list[ListedCharacter]:
    header = [cell.strip().lower() for cell in rows[0].cells]
    if set(header).isdisjoint(NAME_HEADERS):
        raise FestoonError('the table has no "name" column', SourceLocation(path, rows[0].line))
    entries = []
    for row in rows[1:]:
        cells = dict(zip(header, map(str.strip, row.cells), strict=False))
        name, aliases = (
            next((cells[key] for key in headers if key in cells), "")
            for headers in (NAME_HEADERS, ALIAS_HEADERS)
        )
        attributes = _parse_attribute_cells(cells, SourceLocation(path, row.line))
        if name:
            names = re.split(r"[()]", name) if name.endswith(")") else [name]
            entries.append(_parse_cells([*names, *_split_aliases(aliases)], attributes))
    return entries


def _parse_attribute_cells(cells: dict[str, str], location: SourceLocation) -> AttributeQuery:
    attributes: dict[str, AttributeValue] = {}
    for column, cell in cells.items():
        attribute = match_attribute(column) if column else None
        if attribute is None or cell.lower() in UNKNOWN_VALUES:
            continue
        described = _parse_description(cell)
        if (value := described.get(attribute.name) or attribute.match_value(cell)) is None:
            expected = f"{attribute.format_values()}, or empty"
            raise FestoonError(f"{attribute.name} must be {expected}, got {cell[:40]!r}", location)
        is_person = attribute.name in ("sex", "age")
        attributes = {**(described if is_person else {}), **attributes, attribute.name: value}
    return attributes


def _split_aliases(cell: str) -> list[str]:
    if cell.startswith(("{", "[")):  # a Python literal, as in the Project Dialogism Novel Corpus
        return [single or double for single, double in QUOTED_ALIAS.findall(cell[1:-1])]
    return re.split(r"[,;|]", cell)


def normalize_name(name: str) -> str:
    """Lowercase `name`, and remove its periods and its determiner."""
    return re.sub(r"^(?:the|an?|his|her|my) ", "", name.lower().replace(".", "").replace("’", "'"))


def apply_character_list(
    entries: Sequence[ListedCharacter], detected: list[Character], mentions: MentionIndex
) -> list[Character]:
    """Return a character for each entry, then the other `detected` speakers. Update referents."""
    characters = [Character(entry.name, sex=entry.sex, is_listed=True) for entry in entries]
    indices_by_key: dict[str, int] = {}
    for index, entry in sorted(enumerate(entries), key=lambda item: item[1].sex is None):
        keys = {normalize_name(name) for name in (entry.name, *entry.aliases)}
        characters[index].attributes = {
            **entry.attributes,
            **({"sex": entry.sex} if entry.sex else {}),
        }
        characters[index].is_narrator = bool(keys & NARRATOR_KEYS)
        if not is_short_story(mentions):  # in a novel, "the man" has many referents
            keys -= AMBIGUOUS_ALIASES
        indices_by_key |= dict.fromkeys(keys - indices_by_key.keys(), index)
    new_indices: dict[int | None, int] = {}
    for index, character in enumerate(detected):
        votes: Counter[int] = Counter()
        for form in character.forms:
            if form.key in indices_by_key:
                votes[indices_by_key[form.key]] += form.count
        if votes:
            new_indices[index] = votes.most_common(1)[0][0]
            target = characters[new_indices[index]]
            target.sex = target.sex or character.sex
            for form in character.forms:
                characters[indices_by_key.get(form.key, new_indices[index])].forms.append(form)
            if character.is_generic and normalize_name(target.name) == character.forms[0].key:
                target.is_named, target.is_generic = False, True
        elif count_tags(character.forms):
            new_indices[index] = len(characters)
            characters.append(replace(character, is_generic=not character.is_named))
    for mention in (
        mention
        for mention in mentions
        if not mention.is_pronoun and not mention.is_generic_vocative
    ):
        fallback = indices_by_key.get(get_form_key(mention), new_indices.get(mention.referent))
        mention.referent = indices_by_key.get(mention.key, fallback)
    return characters
