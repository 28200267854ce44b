"""Detection of dialogue without quotation marks: after a dash, or marked only by its tags."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile

from festoon.story.books.book import Book, Paragraph
from festoon.story.dialogue import words as lexicon
from festoon.story.dialogue.quotations import Quotation
from festoon.story.dialogue.tokens import Token, TokenIndex
from festoon_core.wordlists import parse_word_set

DASH = re.compile(r"(?m)^[ \t]*(?P<dash>[—–―]|--|-(?!\d))[ \t]*(?=[^\W\d]|[_.…¿¡])")
SENTENCE_END = re.compile(r"[.!?…—][_)\"”]*\s*\Z")
SUBJECT_PRONOUNS = parse_word_set("he she they it i we")
DEICTIC_WORDS = parse_word_set("i me my you your we us our let please yes no oh")
PAST_VERBS = parse_word_set(
    """was were had did went came took put sat stood ran got gave shook made held saw said threw
    drew left felt knew began"""
)
MAX_SUBJECT_TOKENS = 4


def find_dash_speech(book: Book, tokens: TokenIndex) -> list[Quotation]:
    """Return the speech of the paragraphs that start with a dash, unless they are a list."""
    lines = [
        (index, line)
        for index, paragraph in enumerate(book.paragraphs)
        for line in _split_dash_lines(book.text, paragraph)
    ]
    texts = [book.text[start:end] for _, (start, end) in lines]
    spans = [list(_split_tags(tokens.find_between(*line))) for _, line in lines]
    is_tagged = [
        bool(parts) and parts[0][1] is not tokens.find_between(*line)[-1]
        for parts, (_, line) in zip(spans, lines, strict=True)
    ]
    items = _find_list_items(book, {index for index, _ in lines})
    evidence = sum(is_tagged) + sum(
        "?" in text or ("!" in text and index not in items)
        for text, (index, _) in zip(texts, lines, strict=True)
    )
    if evidence < max(1, len(lines) / 5) or (len(lines) < 2 and not any(is_tagged)):
        return []
    return [
        quotation
        for (index, line), parts in zip(lines, spans, strict=True)
        for quotation in _build_quotations(book.text, tokens, index, line, parts)
    ]


def _find_list_items(book: Book, indices: set[int]) -> set[int]:
    """Return the paragraphs at `indices` that a colon introduces without a verb of speech."""
    items: set[int] = set()
    for index in sorted(indices - {0}):
        previous = book.get_text(book.paragraphs[index - 1])[-80:].lower()
        has_verb = any(map(lexicon.is_speech_verb, re.findall(r"\w+", previous)[-6:]))
        if index - 1 in items or (previous.endswith(":") and not has_verb):
            items.add(index)
    return items


def find_unmarked_speech(book: Book, tokens: TokenIndex) -> list[Quotation]:
    """Return the speech that only a tag marks, as in "No, said Oscar.", if it recurs."""
    groups = []
    for index, paragraph in enumerate(book.paragraphs):
        line = tokens.find_between(paragraph.start, paragraph.end)
        parts = list(_split_tags(line))
        if not parts or parts[0][1] is line[-1]:
            continue
        tag = line[parts[0][1].index + 1 - line[0].index :][: MAX_SUBJECT_TOKENS + 1]
        if any(token.word in lexicon.SPEECH_VERBS and token.word != "thought" for token in tag):
            runs = [tokens[first.index : last.index + 1] for first, last in parts]
            parts = [part for run in runs if (part := _trim_narration(run, run is runs[0]))]
            span = parts[0][0].start, paragraph.end
            groups.append(list(_build_quotations(book.text, tokens, index, span, parts)))
    return [quotation for group in groups for quotation in group] if groups[1:] else []


def _trim_narration(part: Sequence[Token], is_tagged: bool) -> tuple[Token, Token] | None:
    """Keep the conversational sentences of `part` that adjoin its tag, and a tagged sentence."""
    sentences = [list(group) for _, group in groupby(part, lambda token: token.sentence)]
    sentences = sentences[::-1] if is_tagged else sentences
    kept = sentences[:is_tagged] + list(takewhile(_is_conversational, sentences[is_tagged:]))
    kept = kept[::-1] if is_tagged else kept
    return (kept[0][0], kept[-1][-1]) if kept else None


def _is_conversational(sentence: Sequence[Token]) -> bool:
    is_emphatic = sentence[-1].punctuation[:1] in ("?", "!")
    return is_emphatic or any(token.word in DEICTIC_WORDS for token in sentence)


def _build_quotations(
    text: str,
    tokens: TokenIndex,
    index: int,
    line: tuple[int, int],
    parts: list[tuple[Token, Token]],
) -> Iterator[Quotation]:
    """Yield the `parts` of `line`, in paragraph `index`, with their closing punctuation."""
    for first, last in parts:
        following = tokens.find_between(last.end, line[1])
        gap = text[last.end : following[0].start if following else line[1]]
        suffix = gap.rstrip(" \r\n\t—–―-(_") if following else gap.rstrip()
        start = line[0] if first is parts[0][0] else first.start
        yield Quotation(start, last.end + len(suffix), index)


def _split_dash_lines(text: str, paragraph: Paragraph) -> Iterator[tuple[int, int]]:
    """Yield the offsets from each line-initial dash to the next, if they end like a sentence."""
    body = text[paragraph.start : paragraph.end]
    if paragraph.is_heading or not DASH.match(body):
        return
    starts = [match.start("dash") for match in DASH.finditer(body)]
    for start, end in zip(starts, [*starts[1:], len(body)], strict=True):
        if SENTENCE_END.search(body, max(start, end - 40), end):
            yield paragraph.start + start, paragraph.start + end


def _split_tags(line: Sequence[Token]) -> Iterator[tuple[Token, Token]]:
    """Yield the first and the last token of each part of `line` that is speech."""
    first: Token | None = line[0] if line else None
    for position in range(1, len(line)):
        previous, rest = line[position - 1], line[position : position + 40]
        if not previous.punctuation and not rest[0].opening:
            continue
        if first and _starts_narration(previous, rest):
            yield first, previous
            first = None
        elif not first and _starts_speech(previous, rest):
            first = rest[0]
    if first:
        yield first, line[-1]


def _starts_narration(previous: Token, rest: Sequence[Token]) -> bool:
    """Return whether `rest` starts with a tag: "said Ann", "she asked", "the old man added"."""
    words = [token.word for token in rest[: MAX_SUBJECT_TOKENS + 1]]
    has_dash = "--" in previous.punctuation + rest[0].opening
    if previous.punctuation == "." and not has_dash:
        return False
    if lexicon.is_speech_verb(words[0]) or (words[0].endswith("ed") and rest[0].text.islower()):
        is_finite = words[0] not in ("say", "ask", "answer", "reply") and not words[0].endswith(
            "ing"
        )
        subject = rest[1] if rest[1:] and rest[0].text.islower() else None
        is_nominal = subject and (subject.text[0].isupper() or _starts_subject(subject.word))
        return is_finite and bool(is_nominal)
    if not (rest[0].is_capitalized or _starts_subject(words[0])):
        return False
    for position, (token, word) in enumerate(zip(rest, words[1:], strict=False), 1):
        if token.punctuation:
            return False
        if (
            lexicon.is_speech_verb(word)
            or " ".join(words[position:][:2]) in lexicon.PHRASAL_SPEECH_VERBS
        ):
            following = rest[position + 1].word if position + 1 < len(rest) else ""
            is_complete = rest[position].punctuation or following.endswith("ly")
            is_complete = is_complete or following in ("to", "with", "in", "on", "as", "and", "")
            return bool(is_complete) and word != "say" and not word.endswith("ing")
    return False


def _starts_subject(word: str) -> bool:
    return word in SUBJECT_PRONOUNS or word in lexicon.DETERMINERS


def _starts_speech(previous: Token, rest: Sequence[Token]) -> bool:
    """Return whether speech resumes at `rest`, after narration that ends with `previous`."""
    sentence = [token for token in rest if token.sentence == rest[0].sentence]
    if "--" in previous.punctuation + rest[0].opening:
        return True
    words = [token.word for token in sentence]
    is_conversational = _is_conversational(sentence)
    if previous.sentence == rest[0].sentence:
        is_adjunct = words[0].endswith(("ing", "ly")) or words[0] in ("who", "as", "with")
        return is_conversational and not is_adjunct
    is_past = any(word.endswith("ed") or word in PAST_VERBS for word in words[1:4])
    return is_conversational or not is_past
