"""The addenda of Festival's lexicon. Festival cannot list them, so each new word is looked up."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import cast

from festoon.festival.relations import iter_tokens
from festoon_core.errors import FestoonError
from frontend.pipeline import FrontEnd
from frontend.pronunciation.lexicon_file import parse_lexicon
from frontend.pronunciation.user_lexicon import LexiconEntries, UserLexicon, merge_lexicons
from frontend.utterance import Utterance

MAX_WORD_CHARACTERS = 100

type EntryLookup = Callable[[Sequence[str]], str]
"""Returns a `lex.add.entry` call for each of the words' addenda, one a line, oldest first."""


class AddendaImporter:
    """Holds `front_end`, a copy of the given one whose lexicon grows with the addenda."""

    def __init__(self, front_end: FrontEnd, look_up_entries: EntryLookup) -> None:
        self._look_up_entries = look_up_entries
        self._default_lexicon = cast(UserLexicon | None, front_end.lexicon)
        self._lexicon = merge_lexicons(self._default_lexicon)
        self._queried_words: set[str] = set()
        self.front_end = replace(front_end, lexicon=self._lexicon)

    def clear_entries(self) -> None:
        self._queried_words.clear()
        self._set_lexicon(merge_lexicons(self._default_lexicon))

    def import_entries(self, utterance: Utterance) -> Utterance:
        """Add the entries for the words, stems and tokens of the normalized `utterance`."""
        tokens = (name for name, _ in iter_tokens(utterance))
        words = {form for name in tokens for form in (name, name.rstrip("."))}
        words |= {word.text for word in utterance.words}
        for word in words - self._queried_words:
            self.front_end.language.lexicon.derive_pronunciation(word, words.add)
        words -= self._queried_words
        self._queried_words |= words
        queries = sorted(w for w in words if 0 < len(w) <= MAX_WORD_CHARACTERS and w.isprintable())
        if queries and (text := self._look_up_entries(queries)):
            self._set_lexicon(merge_lexicons(self._lexicon, self._parse_entries(text)))
        return utterance

    def _set_lexicon(self, lexicon: LexiconEntries) -> None:
        """Update in place: a document in progress holds `front_end`."""
        self._lexicon.clear()
        self._lexicon.update(lexicon)

    def _parse_entries(self, text: str) -> LexiconEntries:
        """As in Festival, an invalid entry affects no other word."""
        lines = list(reversed(dict.fromkeys(reversed(text.split("\n")))))
        while True:
            try:
                language = self.front_end.language
                return parse_lexicon("\n".join(lines), "lex.add.entry", language=language)
            except FestoonError as error:
                if not (error.location and error.location.line):
                    raise
                line, cause = lines.pop(error.location.line - 1), error.message.split("; start")[0]
                sys.stderr.write(f"Festoon: ignored {line[:200]}: {cause}\n")
