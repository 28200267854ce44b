"""Phrase breaks, pauses and boundary tones, from punctuation and `Word.break_probability`.

Every break inserts a pause, so the rules exclude positions where one would sound like a disfluency.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from frontend.en.language import EN_US
from frontend.language import Language
from frontend.syntax.batching import find_sentence_spans
from frontend.utterance import Boundary, Utterance, Word

FALLING_TONE, CONTINUATION_TONE, RISING_TONE = "L-L%", "L-H%", "H-H%"
PUNCTUATED_BREAK_THRESHOLD = 0.3
"""The minimum `break_probability` for a break at a comma, hyphen or bracket."""
UNPUNCTUATED_BREAK_THRESHOLD = 0.5
MIN_PHRASE_WORDS, MAX_PHRASE_WORDS = 3, 20
"""The limits on phrases that an unpunctuated break delimits."""
FALLBACK_ACCENT_THRESHOLD = 0.15
"""The minimum `accent_probability` to accent a word in an otherwise unaccented phrase."""

_CLAUSE_DELIMITERS = frozenset(".?!;:")
_SEPARATORS = _CLAUSE_DELIMITERS | frozenset(",-()[]")
_PROCLITIC_TAGS = frozenset(["DT", "PDT", "IN", "TO", "CC", "MD", "PRP$", "WP$"])


def phrase(utterances: Sequence[Utterance], *, language: Language = EN_US) -> None:
    """Set `boundary`, `tone` and `pauses` on each word, and give each phrase an accent.

    Args:
        utterances: Utterances with predicted accents, modified in place.
        language: The language whose rule selects rising or falling tones.
    """
    for utterance in utterances:
        for start, end in find_sentence_spans([utterance]):
            _phrase_sentence(utterance.words[start:end], language)
        for word in utterance.words[-1:]:
            if word.pauses == 0:  # markup cannot suppress the final silence
                _set_break(word, Boundary.MAJOR, _select_tone(utterance.words[start:], language))
        _add_fallback_accents(utterance.words)


def _add_fallback_accents(words: list[Word]) -> None:
    ends = [end for end, word in enumerate(words, 1) if word.boundary]
    for start, end in pairwise([0, *ends]):
        if not any(word.accent or word.span for word in words[start:end]):
            candidate = max(words[start:end], key=lambda word: word.accent_probability)
            if candidate.accent_probability >= FALLBACK_ACCENT_THRESHOLD:
                candidate.accent, candidate.prominence = True, 1


def _set_break(word: Word, boundary: Boundary, tone: str) -> None:
    word.boundary, word.tone, word.pauses = boundary, tone, 1


def _select_tone(clause: list[Word], language: Language) -> str:
    return RISING_TONE if language.has_rising_tone(clause) else FALLING_TONE


def _phrase_sentence(words: list[Word], language: Language) -> None:
    for word in words:
        word.boundary, word.tone, word.pauses = Boundary.NONE, "NONE", 0
    clause_start = 0
    for start, end in pairwise([0, *_find_punctuated_ends(words)]):
        for index in _find_unpunctuated_breaks(words, start, end):
            _set_break(words[index], Boundary.MINOR, CONTINUATION_TONE)
        word, tone = words[end - 1], CONTINUATION_TONE
        if end == len(words) or _is_clause_end(word.punctuation):
            tone, clause_start = _select_tone(words[clause_start:end], language), end
        if word.pause_seconds != 0:
            _set_break(word, Boundary.MAJOR if end == len(words) else Boundary.MINOR, tone)


def _is_clause_end(punctuation: str) -> bool:
    """Treat a comma that closes a quotation as the end of the quoted sentence."""
    closes_quotation = ',"' in punctuation or ",'" in punctuation
    return closes_quotation or not _CLAUSE_DELIMITERS.isdisjoint(punctuation)


def _find_punctuated_ends(words: list[Word]) -> Iterator[int]:
    """Yield the end offset of each phrase that punctuation or markup delimits."""
    for end, (word, next_word) in enumerate(pairwise(words), 1):
        if word.pause_seconds is not None:
            if word.pause_seconds > 0:
                yield end
        elif marks := word.punctuation + next_word.opening:
            is_probable = word.break_probability >= PUNCTUATED_BREAK_THRESHOLD
            is_probable = is_probable and not _SEPARATORS.isdisjoint(marks)
            if is_probable or "--" in marks or _is_clause_end(word.punctuation):
                yield end
    yield len(words)


def _find_unpunctuated_breaks(words: list[Word], start: int, end: int) -> Iterator[int]:
    """Yield the indices in `words[start:end]` to break after, splitting at the most probable."""
    while end - start >= 2 * MIN_PHRASE_WORDS:
        limit = min(end - MIN_PHRASE_WORDS, start + MAX_PHRASE_WORDS)
        threshold = 0 if end - start > MAX_PHRASE_WORDS else UNPUNCTUATED_BREAK_THRESHOLD
        candidates = [
            index
            for index in range(start + MIN_PHRASE_WORDS - 1, limit)
            if words[index].break_probability >= threshold and _can_break(*words[index : index + 2])
        ]
        if candidates:
            best_index = max(candidates, key=lambda index: words[index].break_probability)
            yield from _find_unpunctuated_breaks(words, start, best_index + 1)
            yield best_index
            start = best_index + 1
        else:
            start = limit


def _can_break(word: Word, next_word: Word) -> bool:
    """Exclude breaks after a proclitic, and inside a compound, a token or an emphatic span."""
    return not (
        word.pause_seconds == 0
        or word.tag in _PROCLITIC_TAGS
        or word.deprel == "compound"
        or word.start == next_word.start < word.end
        or 0 < word.span == next_word.span
    )
