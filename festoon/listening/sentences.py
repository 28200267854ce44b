"""Sentence files of listening tests: one a line, with an optional context before "|" or a tab."""

import re
from pathlib import Path
from typing import NamedTuple

from festoon_core.errors import FestoonError, SourceLocation
from festoon_core.text import read_text
from frontend.pipeline import FrontEnd
from frontend.utterance import Utterance, Word

MAX_FILE_BYTES = 1 << 20
MAX_SENTENCES = 1000
MAX_CHARACTERS = 600


class Prompt(NamedTuple):
    location: SourceLocation
    context: str
    """The text before the separator; empty if there is none."""
    text: str


def read_prompts(path: Path | str) -> list[Prompt]:
    """Read the sentence file `path`, skipping empty lines and "#" comments."""
    prompts = []
    for line_number, line in enumerate(read_text(path, MAX_FILE_BYTES).split("\n"), 1):
        location = SourceLocation(path, line_number)
        parts = [" ".join(part.split()) for part in re.split(r"[|\t]", line) if part.strip()]
        if not parts or parts[0].startswith("#"):
            continue
        if len(parts) > 2:
            raise FestoonError(f'{len(parts)} parts; expected at most one "|" or tab', location)
        if (length := max(map(len, parts))) > MAX_CHARACTERS:
            raise FestoonError(f"{length} characters; expected at most {MAX_CHARACTERS}", location)
        prompts.append(Prompt(location, "".join(parts[:-1]), parts[-1]))
    if not 0 < len(prompts) <= MAX_SENTENCES:
        message = f"expected 1 to {MAX_SENTENCES:,} sentences, one a line, got {len(prompts):,}"
        raise FestoonError(message, path)
    return prompts


def analyze_text(text: str, location: SourceLocation | str, contrast: bool = True) -> Utterance:
    """Run the front end on `text`. Omissions are errors: listeners must hear all that they see."""
    try:
        utterance = FrontEnd(contrast=contrast).utterance(text)
    except FestoonError as error:
        raise FestoonError(str(error), location) from None
    if utterance.omissions:
        omission = utterance.omissions[0].text[:40]
        raise FestoonError(f"{omission!r} cannot be read aloud; remove it", location)
    return utterance


def format_word(word: Word) -> str:
    """Return the normalized `word` with its punctuation, and without emphasis marks."""
    return f"{word.opening}{word.text}{word.punctuation}".replace("--", "—")


def format_transcript(utterance: Utterance) -> str:
    return " ".join(map(format_word, utterance.words))
