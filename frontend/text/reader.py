"""The tokenizer: builds words, attaches punctuation to them and finds sentence boundaries."""

import re
from itertools import count
from typing import NamedTuple

from frontend.language import Language
from frontend.text import punctuation
from frontend.text.characters import fold_excerpt
from frontend.text.emphasis import EmphasisSpan, find_spans, find_words_between
from frontend.text.excerpt import Excerpt, build_line_error
from frontend.text.patterns import PLACEHOLDER, compile_lazily
from frontend.utterance import Omission, Word

MAX_TOKEN_CHARACTERS = 2_000
_MAX_MERGED_OMISSION_LENGTH = 200
_MAX_PUNCTUATION_LENGTH = 16
_MAX_QUOTE_DEPTH = 8

# The fast path: most tokens are plain words or punctuation, which need no normalization rule.
_TOKEN = re.compile(
    r"""[ ]*+(?:
        (?P<plain> (?!a\)) (?:[AEIOUaeiou]|[A-Za-z][b-df-hj-np-tv-xz]*+[aeiouy]) [a-z]*+
            (?:'[a-z]++)?+
            (?= [ ](?![=<>+×]) | [\n,;!?")\]—…] | [.:](?![\w/\\]) | -- | \Z ))
      | (?P<stop> [,;?)\]] | !(?!=) | :(?![0-9]|-?[()DP](?!\w)) | \.(?![\w./]|[ ]\.) )
      | (?P<lines> \n[ \n]*+ )
      | (?P<other> . )
    )""",
    re.VERBOSE,
)
_ELLIPSIS = compile_lazily(r"…+|\.(?: ?\.)+(?![/\\])")
_EMOTICON = compile_lazily(r"(?<!\S):-?[()DP](?!\w)")
_DASH = compile_lazily(r"[—–-]+")
_DECORATION = compile_lazily(
    r"(?:[-*_=~#•·⁂❦—] *+){3,}+(?=\n|\Z)"  # a scene separator
    r"|[-*●■] ++(?![0-9])|[•◦▪‣]"  # a bullet
    r"|#{1,6} (?=[A-Z])"  # a heading
)
_DECORATION_STARTS = frozenset("-*_=~#•·⁂❦—◦▪‣●■")
_LONG_TOKEN = compile_lazily(rf"(?<!\S)\S{{{MAX_TOKEN_CHARACTERS + 1}}}")


class SentenceStart(NamedTuple):
    word_index: int
    offset: int
    """The source offset of the sentence, including its opening punctuation."""


class TextReader:
    """Tokenizes successive excerpts of `source`; sentences and quotations span excerpts."""

    def __init__(self, source: str, language: Language) -> None:
        self.source = source
        self.language = language
        self._normalizer = language.normalizer
        self.words: list[Word] = []
        self.sentence_starts: list[SentenceStart] = []
        self.omissions: list[Omission] = []
        self.insertions: dict[int, list[Word]] = {}
        """The words for the PLACEHOLDER character at each source offset."""
        self.span_numbers = count(1)
        self._excerpt = Excerpt("", (), ())
        self._open_quotes: list[str] = []
        self._opening = ""
        self._opening_offset = 0
        self._is_between_sentences = True
        self._follows_word = False  # no punctuation since the last word

    def read_excerpt(self, excerpt: Excerpt) -> None:
        self.check_token_length(excerpt)
        spans = find_spans(excerpt.text)
        first_word = len(self.words)
        unmarked = _remove_emphasis_marks(excerpt, spans) if spans else excerpt
        self._excerpt = fold_excerpt(unmarked, self.language.lexicon)
        self._scan_tokens()
        if spans:
            self._assign_spans(self.words[first_word:], excerpt, spans)

    def check_token_length(self, excerpt: Excerpt) -> None:
        is_long = len(excerpt.text) > MAX_TOKEN_CHARACTERS
        if is_long and (token := _LONG_TOKEN().search(excerpt.text)):
            message = f"more than {MAX_TOKEN_CHARACTERS:,} characters without a space; split them"
            raise build_line_error(self.source, excerpt.starts[token.start()], message)

    def add_omission(self, start: int, end: int) -> None:
        """Record `source[start:end]` as unspoken, merging it with an adjacent omission."""
        last = self.omissions[-1] if self.omissions else None
        is_mergeable = last and last.end <= start and end - last.start < _MAX_MERGED_OMISSION_LENGTH
        if last and is_mergeable and not self.source[last.end : start].strip(" \u200c\u200d"):
            start = self.omissions.pop().start
        self.omissions.append(Omission(self.source[start:end], start, end))

    def end_sentence(self) -> None:
        self._is_between_sentences = True
        self._follows_word = False

    def end_paragraph(self) -> None:
        """End the sentence and any open quotation: a continued speech reopens its quotes."""
        self.end_sentence()
        self._open_quotes.clear()
        self._opening = ""

    def _scan_tokens(self) -> None:
        text, starts, ends = self._excerpt
        next_token, append, quotes = _TOKEN.match, self.words.append, self._open_quotes
        ambiguous_words = self._normalizer.ambiguous_words
        indent = len(text) - len(text.lstrip(" "))
        offset = self._skip_decoration(indent) if self._is_between_sentences else 0
        while token := next_token(text, offset):
            kind, offset = token.lastgroup, token.end()
            if kind == "plain" and (plain := token[1]) not in ambiguous_words:
                start = offset - len(plain)
                word = Word(plain, starts[start], ends[offset - 1])
                if self._follows_word:
                    word.quoted = bool(quotes)
                    append(word)
                else:
                    self._append_word(word, text, start)
            elif kind == "stop":
                self._add_closing_mark(text[offset - 1])
            elif kind == "lines":
                if token[kind].count("\n") > 1:
                    self.end_paragraph()
                offset = self._skip_decoration(offset)
            else:
                offset = self._read_complex_token(token.start(kind or 0))

    def _append_word(self, word: Word, text: str, offset: int) -> None:
        """Append `word`, which is at `text[offset]`, starting a new sentence if necessary."""
        if self._is_between_sentences or punctuation.ends_sentence(
            self.words[-1].punctuation,
            text,
            offset,
            is_capitalized=not self.words[self.sentence_starts[-1].word_index].text.islower(),
            normalizer=self._normalizer,
        ):
            start = self._opening_offset if self._opening else word.start
            self.sentence_starts.append(SentenceStart(len(self.words), start))
        word.opening = self._opening + word.opening
        word.quoted = bool(self._open_quotes)
        self.words.append(word)
        self._opening = ""
        self._is_between_sentences = False
        self._follows_word = not word.punctuation

    def _add_opening_mark(self, mark: str, offset: int) -> None:
        if not self._opening:
            self._opening_offset = self._excerpt.starts[offset]
        self._opening = self._opening[:_MAX_PUNCTUATION_LENGTH] + mark
        self._follows_word = False

    def _add_closing_mark(self, mark: str) -> None:
        if self._opening:  # empty brackets or quotes
            self._opening = self._opening[:-1] if mark in "\"')]" else self._opening
        elif self.words and not self._is_between_sentences:
            self.words[-1].punctuation = self.words[-1].punctuation[:_MAX_PUNCTUATION_LENGTH] + mark
        self._follows_word = False

    def _skip_decoration(self, offset: int) -> int:
        """Skip a bullet, a heading marker or a separator row at the start of a line."""
        text = self._excerpt.text
        is_candidate = text[offset : offset + 1] in _DECORATION_STARTS
        if is_candidate and (decoration := _DECORATION().match(text, offset)):
            self.end_sentence()
            return decoration.end()
        return offset

    def _read_complex_token(self, offset: int) -> int:
        """Read a token that the fast path did not match, and return its end offset."""
        text, starts, _ = self._excerpt
        character = text[offset]
        if character == '"':
            return self._read_quote(offset)
        if character in "'n" and (end := self._read_clitic(offset)):
            return end
        if character == "'":
            return self._read_apostrophe(offset)
        if character == PLACEHOLDER and (words := self.insertions.get(starts[offset])):
            self._append_words(words, self.source, starts[offset])
            return offset + 1
        if character != "—" and (expansion := self._normalizer.expand_token(text, offset)):
            return self._append_expansion(expansion.spoken, offset, expansion.end)
        return self._read_punctuation(offset)

    def _append_expansion(self, spoken: str, start: int, end: int) -> int:
        text, starts, ends = self._excerpt
        if spoken:
            words = build_spoken_words(spoken, starts[start], ends[end - 1])
            self._append_words(words, text, start)
        return end

    def _append_words(self, words: list[Word], text: str, offset: int) -> None:
        self._append_word(words[0], text, offset)
        for word in words[1:]:
            word.quoted = words[0].quoted
            self.words.append(word)
        self._follows_word = not words[-1].punctuation

    def _read_quote(self, offset: int) -> int:
        text = self._excerpt.text
        mark = text[offset]
        is_quoted = mark in self._open_quotes
        if punctuation.opens_quotation(text, offset, is_quoted):
            if self._open_quotes[-1:] != [mark] and len(self._open_quotes) < _MAX_QUOTE_DEPTH:
                self._open_quotes.append(mark)
            self._add_opening_mark(mark, offset)
        else:
            while mark in self._open_quotes and self._open_quotes.pop() != mark:
                pass
            self._add_closing_mark(mark)
        return offset + 1

    def _read_clitic(self, offset: int) -> int | None:
        """Attach the 's of "1990's" or "John 's" to the previous word."""
        text, _, ends = self._excerpt
        pattern = self._normalizer.clitic_pattern
        clitic = self._follows_word and re.compile(pattern).match(text, offset)
        if not clitic:
            return None
        word = self.words[-1]
        if word.text.count("'") > 1 or (word.spelled and clitic[0].lower() != "'s"):
            return None
        word.text += clitic[0]
        word.end = ends[clitic.end() - 1]
        return clitic.end()

    def _read_apostrophe(self, offset: int) -> int:
        text, starts, ends = self._excerpt
        if self._follows_word and text[offset - 1 : offset].isalpha():
            word, is_quoted = self.words[-1], "'" in self._open_quotes
            if self._normalizer.has_trailing_elision(word.text, text, offset, is_quoted):
                word.text += "'"
                word.end = ends[offset]
                return offset + 1
        elif self._normalizer.has_leading_elision(text, offset):
            first = len(self.words)
            end = self._read_complex_token(offset + 1)
            if len(self.words) == first + 1:
                word = self.words[-1]
                word.text, word.start, word.spelled = f"'{word.text}", starts[offset], False
            return end
        if expansion := self._normalizer.expand_token(text, offset):  # the '90s
            return self._append_expansion(expansion.spoken, offset, expansion.end)
        return self._read_quote(offset)

    def _read_punctuation(self, offset: int) -> int:
        text, starts, ends = self._excerpt
        character = text[offset]
        if dash := _DASH().match(text, offset):
            if not punctuation.is_hyphen(text, *dash.span(), self._normalizer):
                self._add_pause_mark("--", offset)
            return dash.end()
        if ellipsis := _ELLIPSIS().match(text, offset):
            self._add_pause_mark("...", offset)
            return ellipsis.end()
        if emoticon := _EMOTICON().match(text, offset):
            self.add_omission(starts[offset], ends[emoticon.end() - 1])
            return emoticon.end()
        if character in "([{":
            self._add_opening_mark(character.replace("{", "("), offset)
        elif character in ".:!}":
            self._add_closing_mark(character.replace("}", ")"))
        else:
            self.add_omission(starts[offset], ends[offset])
        return offset + 1

    def _add_pause_mark(self, mark: str, offset: int) -> None:
        """Attach a dash or an ellipsis to the previous word of the sentence, or else the next."""
        if self._opening or self._is_between_sentences:
            self._add_opening_mark(mark, offset)
        else:
            self._add_closing_mark(mark)

    def _assign_spans(self, words: list[Word], excerpt: Excerpt, spans: list[EmphasisSpan]) -> None:
        covered_end = 0
        for span in spans:
            if span.start >= covered_end:  # skip nested spans
                number, covered_end = next(self.span_numbers), span.end
                start, end = excerpt.starts[span.start], excerpt.ends[span.end - 1]
                for word in find_words_between(words, start, end):
                    word.span = number


def build_spoken_words(spoken: str, start: int, end: int) -> list[Word]:
    """Split `spoken`, in the notation of `Expansion`, into words with the same offsets."""
    words: list[Word] = []
    for token in spoken.split():
        if token == ",":
            words[-1].punctuation = ","
        else:
            words.append(Word(token.rstrip("."), start, end, spelled=token[-1] == "."))
    return words


def _remove_emphasis_marks(excerpt: Excerpt, spans: list[EmphasisSpan]) -> Excerpt:
    openers = [(span.start, span.inner_start, "") for span in spans]
    closers = [(span.inner_end, span.end, "") for span in spans]
    return excerpt.apply_edits(sorted(openers + closers))
