"""A running transcript as arrays of words and phones."""

import re
from array import array
from collections.abc import Iterator
from enum import IntEnum
from typing import cast

import numpy as np

from festoon.alignment.model import AlignmentModel
from festoon_core.errors import FestoonError
from frontend.pipeline import FrontEnd
from frontend.pronunciation.stage import pronounce
from frontend.pronunciation.user_lexicon import UserLexicon
from frontend.text.document import read_sentences
from frontend.utterance import Utterance, Word

BLOCK_CHARACTERS = 15_000
"""Under the front end's limit for a sentence, which a text without punctuation would exceed."""
MIN_CAPITALIZED_LINES = 0.8
MIN_STOPS_PER_LINE = 0.05
"""Lines are utterances if this fraction starts with a capital, or if stops are this rare."""

_BLOCK_END = re.compile(r"(?s).*\n\s*\n|.*[a-z]{4}[.?!]\s(?=[A-Z])|(.*\s|.*)")
_CLAUSE_MARK = re.compile(r"[,;:.?!)]|--")


class Break(IntEnum):
    """The strength of the boundary between two words."""

    TOKEN = 0
    """Inside a token, such as "$5", where the text cannot be cut."""
    WORD = 1
    CLAUSE = 2
    LINE = 3
    SENTENCE = 4


class TextIndex:
    """Word `i` has `phones[phone_starts[i]:phone_starts[i + 1]]` and follows `breaks[i]`."""

    def __init__(self, text: str, front_end: FrontEnd, model: AlignmentModel) -> None:
        self.text, self._has_utterance_lines = text, _has_utterance_lines(text)
        phones, phone_starts, offsets, breaks = array("q"), [0], array("q"), array("b")
        for sentence, is_continuation in _read_sentences(text, front_end):
            previous = None
            for word in (word for word in sentence.words if word.syllables):
                offset, strength = self._classify_break(sentence, previous, word)
                offsets.append(sentence.offset + offset)
                breaks.append(Break.WORD if is_continuation and not previous else strength)
                phones.extend(model.phone_indices[p] for s in word.syllables for p in s.phones)
                phone_starts.append(len(phones))
                previous = word
        if not offsets:
            raise FestoonError("nothing to say: the transcript has no words")
        self.word_count = len(offsets)
        self.phones, self.phone_starts = np.array(phones), np.array(phone_starts)
        self.offsets = np.append(offsets, len(text))
        self.breaks = np.append(breaks, Break.SENTENCE)
        self.sentence_numbers = np.cumsum(self.breaks >= Break.LINE)

    def _classify_break(
        self, sentence: Utterance, previous: Word | None, word: Word
    ) -> tuple[int, Break]:
        """Return the offset in `sentence` at which to cut before `word`, and the strength."""
        if previous is None:
            return 0, Break.SENTENCE
        gap = sentence.text[previous.end : word.start]
        is_clause = bool(gap and _CLAUSE_MARK.search(previous.punctuation)) or "(" in gap
        if not (match := re.match(r"(?s).*\s", gap)):
            return word.start, Break.CLAUSE if is_clause else Break.TOKEN
        if "\n" in gap and self._has_utterance_lines:
            return previous.end + match.end(), Break.LINE
        return previous.end + match.end(), Break.CLAUSE if is_clause else Break.WORD

    def count_phones(self, first: int, stop: int) -> int:
        return int(self.phone_starts[stop] - self.phone_starts[first])

    def extract_text(self, first: int, stop: int) -> str:
        """Return the words from `first` to before `stop` on one line, without unpaired marks."""
        text = self.text[self.offsets[first] : self.offsets[stop]]
        text = re.sub(r"(?m)^[-*_=~#•·⁂❦ \t]+$", "", text)  # a separator after the sentence
        for mark in "*_":
            text = text.replace(mark, " ") if text.count(mark) % 2 else text
        return " ".join(text.split())


def _has_utterance_lines(text: str) -> bool:
    initials = re.findall(r"(?m)^[^\w\n]*+(\w)", text)
    capitalized_count = sum(not initial.islower() for initial in initials)
    stop_count = sum(map(text.count, ".?!"))
    return capitalized_count >= MIN_CAPITALIZED_LINES * len(
        initials
    ) or stop_count < MIN_STOPS_PER_LINE * len(initials)


def _read_sentences(text: str, front_end: FrontEnd) -> Iterator[tuple[Utterance, bool]]:
    """Yield each pronounced sentence, and whether it continues one that a block's end has cut."""
    start, is_cut = 0, False
    while start < len(text):
        match = _BLOCK_END.match(text, start, start + BLOCK_CHARACTERS)
        assert match is not None
        end = match.end() if start + BLOCK_CHARACTERS < len(text) else len(text)
        if re.search("[A-Za-z0-9]", block := text[start:end]):
            try:
                sentences = list(read_sentences(block, language=front_end.language))
            except FestoonError as error:  # its line number counts from the block's start
                raise FestoonError(error.message) from None
            lexicon = cast(UserLexicon | None, front_end.lexicon)
            pronounce(sentences, lexicon, language=front_end.language)
            for sentence in sentences:
                sentence.offset += start
                yield sentence, is_cut and sentence is sentences[0]
        start, is_cut = end, match[1] is not None
