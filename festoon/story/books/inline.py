"""Conversion of type styles into plain text: italics, superscripts and note marks.

A reader encloses styled text in the control characters below, and calls `format_inline`.
"""

import re
import unicodedata

ITALIC = "\x01{}\x02"
SUPERSCRIPT = "\x03{}\x04"
SUBSCRIPT = "\x05{}\x06"
CONTROL_CHARACTERS = dict.fromkeys(range(1, 7))
INVISIBLE_CHARACTERS = dict.fromkeys(map(ord, "\u00ad\u200b\u2060\ufeff"))
LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
NOTE_MARK = re.compile(r"[\[(]?(?:\d{1,3}(?:, ?\d{1,3})*|[*†‡§¶]{1,3}|[a-zA-Z])[\])]?")
INITIAL = re.compile(r"[\"“‘']?[A-Z]")
_TRANSLATION = INVISIBLE_CHARACTERS | LIGATURES
_ITALIC_SPAN = re.compile("\x01(\\s*)([^\x01\x02]*)\x02")
_MIXED_WORD = re.compile("(?<![^\\W_])[^\\W_]++(?:[\x01\x02]++[^\\W_]++)+")
_FRACTION = re.compile("\x03(\\d+)\x04[/⁄∕]\x05?(\\d+)\x06?")
_SUPERSCRIPT_SPAN = re.compile("\x03([^\x03\x04]*)\x04")
_POWER_BASE = re.compile(r"(?<![\w$£€.,])(?:\d{1,3}(?:\.\d+)?|[b-zB-HJ-Z]|[ckm]m|ft)$|\d\)$")
_PRICE = re.compile(r"[$£€]\d+\.?$")
_SUPERSCRIPT_DIGITS = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")


def format_inline(text: str) -> tuple[str, list[str]]:
    """Return `text` with `_italics_`, fractions and powers, and the note marks that it lost."""
    marks = []

    def format_superscript(match: re.Match[str]) -> str:
        content = match[1].strip()
        before = match.string[max(0, match.start() - 12) : match.start()].rstrip("\x02")
        before = before.rpartition("\x01")[2]
        if re.fullmatch(r"\d\d", content) and _PRICE.search(before):
            return "." * (before[-1] != ".") + content
        if re.fullmatch(r"[-−]\d+|(?!1$)\d+", content) and _POWER_BASE.search(before):
            return content.translate(_SUPERSCRIPT_DIGITS)
        if not NOTE_MARK.fullmatch(content) or (content.isalpha() and before[-1:].isalnum()):
            return match[1]  # 1st, Mr
        marks.append(content)
        return " " * match[1][-1].isspace()

    text = text.translate(_TRANSLATION)
    for closing_and_opening in ("\x02\x01", "\x04\x03", "\x06\x05"):
        text = text.replace(closing_and_opening, "")
    text = _SUPERSCRIPT_SPAN.sub(format_superscript, _FRACTION.sub(r" \1/\2", text))
    if "\x01" in text:
        text = _MIXED_WORD.sub(_widen_italics, text).replace("\x02\x01", "")
        text = _ITALIC_SPAN.sub(_format_italics, text)
    return text.translate(CONTROL_CHARACTERS), marks


def join_initial(initial: str, text: str) -> str:
    """Put the decorated letter `initial` before `text`, with a space if it is a word by itself."""
    from frontend.en.pronunciation.dictionary import is_known_word

    word = re.split(r"\W", rest := text.lstrip())[0]
    is_word = (word.istitle() and len(word) > 1) or rest.startswith("is for ")
    if initial[-1] in "AIO" and word:
        is_word |= rest != text or (is_known_word(word) and not is_known_word(initial[-1] + word))
    return initial + " " * is_word + rest


def _widen_italics(match: re.Match[str]) -> str:
    """Italicize all of a word that is partly in italics, which underscores would split."""
    marks = re.findall("[\x01\x02]", match[0])
    opening, closing = "\x01" * (marks[0] == "\x01"), "\x02" * (marks[-1] == "\x02")
    return opening + match[0].translate(CONTROL_CHARACTERS) + closing


def _format_italics(match: re.Match[str]) -> str:
    text = match[2].rstrip()
    return f"{match[1]}_{text}_{match[2][len(text) :]}" if text else match[1]
