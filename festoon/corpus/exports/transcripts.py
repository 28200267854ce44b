"""The text of an utterance without markup: as written, as spoken, and in IPA."""

import re
from collections.abc import Callable
from itertools import groupby

from frontend.language import PhoneSet
from frontend.pronunciation.notation import format_ipa
from frontend.utterance import Utterance, Word

_TAG = re.compile(r"<[A-Za-z?][^<>]*>")
_EMPHASIS_MARKS = re.compile(r"(?<![\w*])([*_]{1,3})(?=\S)([^*_]+)(?<=\S)\1(?![\w*])")


def format_written_text(utterance: Utterance) -> str:
    """Return the transcript on one line, without emphasis marks; for SSML, the spoken words."""
    if _TAG.search(utterance.text):
        return format_spoken_text(utterance)
    return " ".join(_EMPHASIS_MARKS.sub(r"\2", utterance.text).split())


def format_spoken_text(
    utterance: Utterance, format_word: Callable[[Word], str] = lambda word: word.text
) -> str:
    """Return the spoken words, with their punctuation. A word without syllables is a clitic."""
    parts = (
        f"{' ' if word.syllables else ''}{word.opening}{format_word(word)}{word.punctuation}"
        for word in utterance.words
    )
    return " ".join("".join(parts).replace("--", " -- ").split())


def format_marked_text(utterance: Utterance) -> str:
    """Return the spoken words, with each emphatic span between asterisks."""
    spans = [list(words) for span, words in groupby(utterance.words, lambda w: w.span) if span]
    firsts, lasts = {words[0] for words in spans}, {words[-1] for words in spans}
    return format_spoken_text(
        utterance, lambda word: f"{'*' * (word in firsts)}{word.text}{'*' * (word in lasts)}"
    )


def format_ipa_text(utterance: Utterance, phone_set: PhoneSet) -> str:
    """Return the pronunciations that the recording has, with their punctuation."""
    return format_spoken_text(utterance, lambda word: format_ipa(word.syllables, phone_set))
