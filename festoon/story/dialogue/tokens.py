"""A story's written words, with the front end's tags and dependency trees."""

import re
from bisect import bisect_left
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import groupby

from festoon.story.books.book import Book, Paragraph
from festoon.story.dialogue.quotations import Quotation
from festoon_core.errors import FestoonError
from frontend.en.language import EN_US
from frontend.syntax.lemmas import lemmatize_token
from frontend.syntax.stage import parse
from frontend.text.excerpt import Excerpt
from frontend.text.reader import TextReader
from frontend.utterance import Utterance, Word

NARRATION = -1
NO_HEAD = -1
DAMAGED_APOSTROPHE = re.compile(r"(?<=[A-Za-z])_(?=(?:s|t|d|m|ll|re|ve)\b)")
"""Some conversions to ASCII leave "Ann_s" for "Ann's"."""
CLITICS = ("'s", "'d", "'ll", "'m", "'re", "'ve", "'")
TAG_SUBJECT_DETERMINERS = frozenset(("the", "a", "an", "his", "her", "their", "my", "another"))
IRREGULAR_TAG_VERBS = frozenset(("quoth", "sang", "spoke", "wept", "spat", "thought", "began"))
NON_VERBS = frozenset(("as", "was", "is", "has", "his", "this", "its", "thus", "towards", "across"))


@dataclass(slots=True, eq=False)
class Token:
    """A written word, such as "Mr.", "82", "tin-soldier" or "Ann's". Punctuation is no token."""

    index: int
    text: str
    """The spelling in the book, with straight apostrophes."""
    word: str
    """`text` in lowercase, without a final period or a clitic: "mr", "ann"."""
    start: int
    end: int
    sentence: int
    opening: str = ""
    """The punctuation before the word, in ASCII, with "--" for a dash."""
    punctuation: str = ""
    quotation: int = NARRATION
    """An index into `Story.quotations`."""
    is_initial: bool = False
    """Whether it starts a sentence, a quotation or a line of verse, so that case is no evidence."""
    pos: str = ""
    """The Universal Dependencies part of speech, or "" until the token is parsed."""
    tag: str = ""
    """The Penn Treebank tag."""
    head: int = NO_HEAD
    relation: str = ""
    children: list[Token] = field(default_factory=list, repr=False)

    @property
    def lemma(self) -> str:
        return _lemmatize_word(self.word, self.tag)

    @property
    def is_quoted(self) -> bool:
        return self.quotation != NARRATION

    @property
    def has_clitic(self) -> bool:
        return self.text.endswith(CLITICS)

    @property
    def stem(self) -> str:
        """`text` without its clitic."""
        return (self.text.rpartition("'")[0] or self.text) if self.has_clitic else self.text

    @property
    def is_capitalized(self) -> bool:
        return self.text[0].isupper() and not self.text.isupper()

    def find_children(self, *relations: str) -> list[Token]:
        return [child for child in self.children if child.relation in relations]


_lemmatize_word = lru_cache(maxsize=1 << 15)(lemmatize_token)


class TokenIndex(tuple[Token, ...]):
    """Tokens in text order, searchable by start offset."""

    @cached_property
    def _starts(self) -> list[int]:
        return [token.start for token in self]

    def find_index(self, offset: int) -> int:
        """Return the index of the first token that starts at or after `offset`."""
        return bisect_left(self._starts, offset)

    def find_between(self, start: int, end: int) -> Sequence[Token]:
        """Return the tokens that start in [start, end)."""
        return self[self.find_index(start) : self.find_index(end)]

    def get_head(self, token: Token) -> Token | None:
        return None if token.head == NO_HEAD else self[token.head]

    def get_sentence(self, token: Token) -> Sequence[Token]:
        first = bisect_left(self, token.sentence, hi=token.index, key=_get_sentence_index)
        stop = bisect_left(self, token.sentence + 1, lo=token.index, key=_get_sentence_index)
        return self[first:stop]

    def parse_speech(self, tokens: Iterable[Token]) -> None:
        """Parse, in one batch, the sentences of speech that contain `tokens`.

        Speech is not parsed until it is requested, as that would double the time for a book.
        """
        clauses = {(t.sentence, t.quotation): t for t in tokens if t.is_quoted and not t.pos}
        self._parse_sentences(
            [other for other in self.get_sentence(token) if other.quotation == token.quotation]
            for token in clauses.values()
        )

    def parse_narration(self) -> None:
        """Parse each sentence that has narration, with one placeholder word for each quotation."""
        sentences = (list(group) for _, group in groupby(self, _get_sentence_index))
        self._parse_sentences(s for s in sentences if not all(token.is_quoted for token in s))

    def _parse_sentences(self, sentences: Iterable[Sequence[Token]]) -> None:
        words: list[Word] = []
        sources: list[Token | None] = []
        for sentence_index, sentence in enumerate(sentences):
            for token, word in _build_parser_input(sentence):
                word.sentence = sentence_index
                words.append(word)
                sources.append(token)
        parse([Utterance("", words)])
        for token, word in zip(sources, words, strict=True):
            if token:
                token.pos, token.tag, token.relation = word.pos, word.tag, word.deprel
                if head := sources[word.head] if word.head >= 0 else None:
                    token.head = head.index
                    head.children.append(token)


def _get_sentence_index(token: Token) -> int:
    return token.sentence


def _build_parser_input(sentence: Sequence[Token]) -> Iterator[tuple[Token | None, Word]]:
    """Yield each token with its word. Among narration, a quotation is one word with no token."""
    runs = [list(run) for _, run in groupby(sentence, lambda token: token.quotation)]
    for run in runs:
        if run[0].is_quoted and len(runs) > 1:
            mark = next((mark for mark in run[-1].punctuation if mark in ",.!?"), ",")
            yield None, Word("Yes", opening='"', punctuation=f'{mark}"')
            continue
        for token in run:
            text = token.text.title() if token.text.isupper() else token.text
            if token is run[0] and run is not runs[0] and _is_inverted_verb(run):
                # The treebank has few inversions, and only with "said" and "says".
                text = "says" if token.word.endswith("s") else "said"
            yield token, Word(text, opening=token.opening, punctuation=token.punctuation)


def _is_inverted_verb(narration: Sequence[Token]) -> bool:
    """Return whether `narration`, which follows a quotation, starts like "squeaks Mouse"."""
    verb = narration[0]
    if len(narration) < 2 or verb.punctuation or not verb.text.islower() or verb.word in NON_VERBS:
        return False
    if verb.word.endswith("ed") or verb.word in IRREGULAR_TAG_VERBS:
        return narration[1].word not in ("in", "on", "out", "off", "up", "by", "to", "at", "with")
    is_subject = narration[1].text[0].isupper() or narration[1].word in TAG_SUBJECT_DETERMINERS
    return verb.word.endswith("s") and is_subject


def tokenize_book(book: Book, label_indices: Container[int] = ()) -> TokenIndex:
    """Return the unparsed tokens of `book`, without its headings, except at `label_indices`."""
    tokens: list[Token] = []
    for index, paragraph in enumerate(book.paragraphs):
        if not paragraph.is_heading or index in label_indices:
            _append_tokens(tokens, book.text, paragraph)
    return TokenIndex(tokens)


def _append_tokens(tokens: list[Token], text: str, paragraph: Paragraph) -> None:
    """Join the front end's spoken words into written ones: "eighty", "two" are "82" again."""
    reader = TextReader(text, EN_US)
    with suppress(FestoonError):  # a token over the length limit is reported when it is rendered
        excerpt = Excerpt.from_source(text, paragraph.start, paragraph.end)
        reader.read_excerpt(excerpt._replace(text=DAMAGED_APOSTROPHE.sub("'", excerpt.text)))
    sentence_starts = {start.word_index for start in reader.sentence_starts}
    sentence = tokens[-1].sentence if tokens else -1
    for word_index, word in enumerate(reader.words):
        start, opening = word.start, word.opening
        gap = text[tokens[-1].end : start] if word_index else ""
        if word_index and (start < tokens[-1].end or gap == "-"):
            previous = tokens.pop()
            start, opening, is_initial = previous.start, previous.opening, previous.is_initial
        else:
            sentence += word_index in sentence_starts
            is_initial = (
                word_index in sentence_starts
                or bool(opening)
                or (paragraph.is_verse and "\n" in gap)
            )
            is_initial = is_initial or tokens[-1].punctuation.endswith((*"!?:-", "..."))
        spelling = text[start : word.end].replace("’", "'") or word.text
        spelling = DAMAGED_APOSTROPHE.sub("'", spelling) if "_" in spelling else spelling
        key = spelling.lower().rstrip(".")
        if key.endswith(CLITICS):
            key = key.rpartition("'")[0] or key
        token = Token(len(tokens), spelling, key, start, word.end, sentence, opening)
        token.punctuation, token.is_initial = word.punctuation, is_initial
        tokens.append(token)


def mark_quotations(tokens: TokenIndex, quotations: Sequence[Quotation]) -> None:
    for index, quotation in enumerate(quotations):
        for position, token in enumerate(tokens.find_between(quotation.start, quotation.end)):
            token.quotation = index
            token.is_initial |= not position
