"""Lemmatization by suffix rules learned from the treebank; the longest suffix match applies."""

import json
from functools import cache
from pathlib import Path

LEMMA_RULES_PATH = Path(__file__).parent / "data" / "lemmas.json"

type LemmaRules = dict[str, dict[str, tuple[int, str]]]
"""By Penn tag, then by suffix: the number of characters to remove, and the text to append."""


@cache
def _load_rules() -> LemmaRules:
    return json.loads(LEMMA_RULES_PATH.read_text("utf-8"))


def normalize_form(form: str, tag: str) -> str:
    """Lowercase `form` and straighten its apostrophes, unless `tag` marks a proper noun."""
    return form if tag in ("NNP", "NNPS") else form.lower().replace("’", "'")


def list_suffixes(word: str) -> list[str]:
    """Return the suffixes of `word`, longest first. A leading space marks the whole word."""
    return [f" {word}"[-size:] for size in range(min(len(word) + 1, 20), 0, -1)] + [""]


def lemmatize_token(form: str, tag: str) -> str:
    """Return the lemma of `form`, whose Penn tag is `tag`."""
    word, rules = normalize_form(form, tag), _load_rules().get(tag, {})
    strip_count, replacement = next(filter(None, map(rules.get, list_suffixes(word))), (0, ""))
    return word[: max(len(word) - strip_count, 0)] + replacement or word
