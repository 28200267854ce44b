"""Folding of Unicode variants into the characters that the rules and the lexicons use."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from frontend.language import Lexicon
from frontend.text.excerpt import Excerpt, TextEdit
from frontend.text.patterns import LETTER, compile_lazily

_COMMON_REPLACEMENTS = {"\r\n": " \n", "\r": "\n", "’": "'", "‘": "'", "“": '"', "”": '"'}
_REPLACEMENTS = {
    **dict.fromkeys("„‟«»〝〞＂「」『』❝❞", '"'),
    **dict.fromkeys("‚‛‹›ʼʻ´`＇❛❜", "'"),
    **dict.fromkeys("‐‑⁃", "-"),
    **dict.fromkeys("―⸺⸻﹘", "—"),
    **dict.fromkeys("\t\v", " "),
    **dict.fromkeys("\x85\u2028", "\n"),
    **dict.fromkeys("\f\u2029", "\n\n"),
    **dict.fromkeys("¿¡\x1a", ""),
    **dict.fromkeys("⁄∕", "/"),
    **dict.fromkeys("º˚", "°"),
    "‒": "–", "⋯": "…", "‽": "?!", "。": ".", "、": ",", "∗": "×", "``": '"', "''": '"',
}  # fmt: skip
_PRESERVED = frozenset("…™℠№″⁰¹²³⁴⁵⁶⁷⁸⁹⁻")  # NFKC would turn x² into x2
ZERO_WIDTH_SPACE = "\u200b"

_ANY_UNUSUAL = re.compile(r"[^\n -_a-~—–…]")
_UNUSUAL = compile_lazily(r"\u200b+|``|''|.[\u0300-\u036f\ufe0f\u20e3]+|[^\n -_a-~—–…]")
_ESCAPE = compile_lazily(
    r"&(?:[a-zA-Z]{2,8}|#[0-9]{2,6}|#x[0-9a-fA-F]{2,5});|\x1b\[[0-9;]{0,20}[mK]"
)
_TRAILING_LETTERS = compile_lazily(rf"{LETTER}*$")
_LEADING_LETTERS = compile_lazily(rf"{LETTER}*")


def fold_spelling(word: str) -> str:
    """Return the lexicon key for `word`: lowercase, NFKC and straight apostrophes."""
    if word.isascii():
        return word.lower()
    return unicodedata.normalize("NFKC", word).lower().replace("’", "'").replace("ʼ", "'")


def fold_excerpt(excerpt: Excerpt, lexicon: Lexicon) -> Excerpt:
    """Straighten quotes, compose accents, and reduce white space to spaces and line feeds."""
    if "&" in excerpt.text or "\x1b" in excerpt.text:
        excerpt = excerpt.apply_edits(_find_escapes(excerpt.text))
    text = excerpt.text
    for variant, plain in _COMMON_REPLACEMENTS.items():
        text = text.replace(variant, plain)
    folded = Excerpt(text, excerpt.starts, excerpt.ends)
    if "''" in text or _ANY_UNUSUAL.search(text):
        return folded.apply_edits(_find_replacements(text, excerpt.text, lexicon))
    return folded


def _find_escapes(text: str) -> Iterator[TextEdit]:
    """Yield edits that decode HTML character references and remove ANSI color codes."""
    from html import entities, unescape

    for match in _ESCAPE().finditer(text):
        if match[0][0] != "&":
            yield *match.span(), ""
        elif match[0][1] == "#" or match[0][1:] in entities.html5:
            yield *match.span(), unescape(match[0])


def _find_replacements(text: str, original: str, lexicon: Lexicon) -> Iterator[TextEdit]:
    for match in _UNUSUAL().finditer(text):
        start, end = match.span()
        if match[0][0] == ZERO_WIDTH_SPACE:
            yield start, end, " " if _separates_words(text, start, end, lexicon) else ""
        elif match[0] == "''" and (original[start:end] != "''" or text.endswith("in", 0, start)):
            continue  # an apostrophe and a closing quote, as in 'I'm goin''
        elif (plain := _fold_cluster(match[0])) != match[0]:
            yield start, end, plain


@lru_cache(maxsize=4096)
def _fold_cluster(cluster: str) -> str:
    if cluster in _REPLACEMENTS:
        return _REPLACEMENTS[cluster]
    base = cluster[0]
    if base in _PRESERVED:
        return base
    if unicodedata.category(base) == "Cf":  # soft hyphens, joiners, byte-order marks
        return ""
    if base.isdecimal():
        return str(int(base))
    plain = unicodedata.normalize("NFKC", cluster)
    if "⁄" in plain:  # the space keeps 1½ from becoming 11/2
        return " " + plain.replace("⁄", "/")
    if unicodedata.decomposition(base).startswith("<square>"):
        return plain.replace("2", "²").replace("3", "³").replace("∕", "/")
    unmarked = (letter for letter in plain if not unicodedata.category(letter).startswith("M"))
    return "".join(unmarked) or cluster


def _separates_words(text: str, start: int, end: int, lexicon: Lexicon) -> bool:
    """Return whether the zero-width space `text[start:end]` is between words, not inside one."""
    left = _TRAILING_LETTERS().findall(text[max(0, start - 30) : start])[0]
    right = _LEADING_LETTERS().findall(text[end : end + 30])[0]
    return left in lexicon and right in lexicon and left + right not in lexicon
