"""HTK's rules for names: quotation marks, backslash escapes and octal character codes."""

import re

from festoon_core.errors import FestoonError
from festoon_core.text import decode_text

NUMBER = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?")
TOKEN = re.compile(r"""(?P<quote>["'])(?:\\.|(?!(?P=quote))[^\\])*+(?P=quote)(?!\S)|(?:\\.|\S)+""")
"""A quoted string or a word. An unmatched quote, as in 'em, is part of a word."""
_ESCAPE = re.compile(rb"\\(?:([0-3][0-7]{2})|(.))")


def split_tokens(line: str) -> list[str]:
    """Split `line` at whitespace that is not quoted or escaped; the tokens are not decoded."""
    if '"' in line or "'" in line or "\\" in line:
        return [match[0] for match in TOKEN.finditer(line)]
    return line.split()


def is_quoted(token: str) -> bool:
    return token[0] in "\"'" and bool((match := TOKEN.match(token)) and match["quote"])


def decode_name(token: str) -> str:
    """Return the name that `token` denotes. Raise `ValueError` if it is empty or unprintable."""
    name = token[1:-1] if is_quoted(token) else token
    if "\\" in name:
        data = _ESCAPE.sub(lambda match: match[2] or bytes([int(match[1], 8)]), name.encode())
        try:
            name = decode_text(data, "name")
        except FestoonError:
            raise ValueError("octal escapes must spell UTF-8 text", token[:40]) from None
    if name != token and not (name and name.isprintable()):
        raise ValueError("a name cannot be empty or contain a control character", token[:40])
    return name


def encode_name(name: str) -> str:
    """Return `name`, quoted if HTK would otherwise read another name, a number or a separator."""
    if name in (".", "///") or NUMBER.fullmatch(name) or re.search(r"""^["']|[ \\]""", name):
        return quote_name(name)
    return name


def quote_name(name: str) -> str:
    return '"' + name.replace("\\", "\\\\").replace('"', '\\"') + '"'
