"""Lexicons in the W3C's Pronunciation Lexicon Specification (PLS) 1.0."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from festoon_core.errors import FestoonError, SourceLocation
from frontend.markup.tree import MarkupElement, parse_markup
from frontend.pronunciation.user_lexicon import normalize_pos

# The tags of CLAWS, which the specification uses, and of Amazon Polly, whose VB is any present.
_ROLES = {
    r"v[bdhv][dn]": "v_p", r"vb": "vb vbp vbz", r"v[bdhv][0bgiz]": "v", r"nn[012]?|np[012]": "n",
    r"aj[0cs]|jj": "j", r"av0|rr": "r",
}  # fmt: skip


class PlsEntry(NamedTuple):
    line: int
    grapheme: str
    pos: str
    text: str
    alphabet: str | None
    """None if `text` is an alias."""
    rank: int
    """Of the entries for a grapheme and a part of speech, the first of the lowest rank is used."""


def parse_pls(text: str, source: Path | str) -> list[PlsEntry]:
    """Return every pronunciation of every grapheme. External entities are refused."""
    try:
        root = parse_markup(text)
    except FestoonError as error:
        location = SourceLocation(source, error.location.line if error.location else None)
        raise FestoonError(error.message, location) from None
    if _get_name(root) == "speak":  # the parser wraps a document that has no XML declaration
        root = next(_find_children(root, "lexicon"), root)
    if _get_name(root) != "lexicon":
        raise FestoonError(f"expected the root <lexicon> of PLS, got <{_get_name(root)}>", source)
    entries, line, offset = list[PlsEntry](), 1, 0
    for element in root.children:
        if isinstance(element, MarkupElement):
            line, offset = line + text.count("\n", offset, element.start), element.start
            try:
                entries += _parse_lexeme(element, root.attributes.get("alphabet", "ipa"), line)
            except FestoonError as error:
                raise FestoonError(error.message, SourceLocation(source, line)) from None
    return entries


def _parse_lexeme(lexeme: MarkupElement, alphabet: str, line: int) -> Iterator[PlsEntry]:
    if (name := _get_name(lexeme)) != "lexeme":
        if name in ("meta", "metadata"):
            return
        raise FestoonError(f"expected <lexeme>, got <{name}>")
    graphemes = list(map(_get_text, _find_children(lexeme, "grapheme")))
    readings = list(_find_children(lexeme, "phoneme", "alias"))
    if not (graphemes and readings and all(graphemes) and all(map(_get_text, readings))):
        raise FestoonError("a <lexeme> needs a <grapheme> and a <phoneme> or <alias>, none empty")
    roles = lexeme.attributes.get("role", "").split()
    classes = [pos for role in roles for pos in _convert_role(role).split()]
    for reading in readings:
        is_alias = _get_name(reading) == "alias"
        notation = None if is_alias else reading.attributes.get("alphabet", alphabet).lower()
        rank = int(reading.attributes.get("prefer", "").strip() not in ("true", "1"))
        rank += 2 * bool(roles and not classes)  # a sense that Festoon cannot recognize
        for grapheme in graphemes:
            for pos in classes or [""]:
                yield PlsEntry(line, grapheme, pos, _get_text(reading), notation, rank)


def _convert_role(role: str) -> str:
    name = role.rpartition(":")[2].lower()
    matches = (classes for pattern, classes in _ROLES.items() if re.fullmatch(pattern, name))
    return next(matches, None) or normalize_pos(name)


def _get_name(element: MarkupElement) -> str:
    return element.name.removeprefix("vendor:")


def _find_children(parent: MarkupElement, *names: str) -> Iterator[MarkupElement]:
    return (c for c in parent.children if isinstance(c, MarkupElement) and _get_name(c) in names)


def _get_text(element: MarkupElement) -> str:
    parts = (_get_text(c) if isinstance(c, MarkupElement) else c.text for c in element.children)
    return " ".join("".join(parts).split())
