"""Classification of quotation marks, hyphens and sentence-final punctuation."""

import re

from frontend.language import Normalizer

MAX_QUOTE_DISTANCE = 1500


def opens_quotation(text: str, offset: int, is_quoted: bool) -> bool:
    """Return whether the quote at `offset` opens; `not is_quoted` if its spacing is ambiguous."""
    before, after = text[offset - 1 : offset], text[offset + 1 : offset + 3]
    is_spaced_before = before in " \n(["
    is_spaced_after = after[:1] in " \n,.;:!?)]" and after != ".."
    return not is_quoted if is_spaced_before == is_spaced_after else is_spaced_before


def is_in_quotation(text: str, offset: int, mark: str) -> bool:
    """Return whether the paragraph's last `mark` before `offset` opens a quotation."""
    start = max(0, offset - MAX_QUOTE_DISTANCE)
    last = text.rfind(mark, start, offset)
    while last > 0 and mark == "'" and text[last - 1].isalpha() and text[last + 1].isalpha():
        last = text.rfind(mark, start, last)
    if last < 0 or "\n\n" in text[last:offset].replace(" ", ""):
        return False
    return opens_quotation(text, last, is_quoted=text[last - 1 : last].isdigit())


def is_hyphen(text: str, start: int, end: int, normalizer: Normalizer) -> bool:
    """Return whether `text[start:end]` joins words: well-known, pre- and post-war, Paris–Rome."""
    before, dash, after = text[start - 1 : start], text[start:end], text[end : end + 1]
    if dash == "–":
        return before.isalnum() and (after.isupper() or after.isdigit())
    if dash != "-" or before in " \n":
        return dash == "-" and after.isalpha()
    if after == " ":
        return text.startswith(normalizer.conjunctions, end)
    return after == "\n" or after.isalnum()


def ends_sentence(
    punctuation: str, text: str, offset: int, is_capitalized: bool, normalizer: Normalizer
) -> bool:
    """Return whether `punctuation` ends the sentence before the word at `text[offset]`.

    `is_capitalized` is whether the first word of that sentence has a capital.
    """
    terminator = punctuation.rstrip("\"')]")
    if terminator[-1:] not in (".", "!", "?", "-"):
        return False
    is_enclosed = terminator != punctuation
    is_unfinished = terminator.endswith(("...", "-"))
    if text[offset : offset + 1].islower():
        return not (is_enclosed or is_unfinished) and (terminator[-1] == "." or not is_capitalized)
    if is_enclosed:
        is_period = terminator[-1] == "." and not is_unfinished
        return is_period or not re.compile(normalizer.speech_tag_pattern).match(text, offset)
    if terminator[-1] == "-":
        return terminator.rstrip("-").endswith((".", "!", "?"))
    return not (is_unfinished and text.startswith(normalizer.capitalized_prefixes, offset))
