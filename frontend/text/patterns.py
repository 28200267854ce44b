"""Regular expression fragments for folded text, whose only white space is " " and "\\n"."""

import re
from collections.abc import Callable
from functools import cache

LATIN = "A-Za-zÀ-ÖØ-öø-ɏḀ-ỿ"
LETTER = f"[{LATIN}]"
GAP = r"(?: {1,3}| {0,3}\n {0,32})"  # spaces or one line break, but not a blank line
WORD_END = rf"(?![0-9{LATIN}])"
PLACEHOLDER = "\ufffc"  # marks the position of words that markup supplies


def compile_lazily(pattern: str) -> Callable[[], re.Pattern[str]]:
    """Defer compiling `pattern` until first use: most texts need few of the patterns."""
    return cache(lambda: re.compile(pattern))
