"""CoNLL-U input: completion of blank columns, and utterances with an external parser's trees."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from itertools import accumulate, batched, pairwise
from operator import attrgetter
from pathlib import Path

import numpy as np

from festoon_core.errors import FestoonError, SourceLocation
from frontend.en.language import EN_US
from frontend.language import Language
from frontend.syntax.external_tree import ExternalToken, apply_external_tree
from frontend.syntax.lemmas import lemmatize_token
from frontend.syntax.parser import NO_HEAD, parse_tokens
from frontend.syntax.tagsets import DEPRELS, PENN_TAGS, UPOS
from frontend.syntax.trees import find_rooted_nodes
from frontend.text.document import read_utterance
from frontend.utterance import Utterance

BLANK = "_"
COLUMN_COUNT = 10
MAX_SENTENCE_TOKENS = 5000
SENTENCE_BATCH_SIZE = 2000

_ID = re.compile(r"(\d{1,9})(?:([-.])(\d{1,9}))?", re.ASCII)
_NAMED_COMMENT = re.compile(r"#\s*(\w+)\s*=\s*(.*)")


@dataclass(slots=True)
class _ConlluRow:
    id: str
    form: str
    lemma: str = BLANK
    upos: str = BLANK
    xpos: str = BLANK
    feats: str = BLANK
    head: str = BLANK
    deprel: str = BLANK
    deps: str = BLANK
    misc: str = BLANK


_get_cells = attrgetter(*(column.name for column in fields(_ConlluRow)))


@dataclass(slots=True)
class _ConlluSentence:
    location: SourceLocation
    lines: list[str | _ConlluRow] = field(default_factory=list)
    """Comments, tokens, multiword tokens and empty nodes, in file order."""
    tokens: list[_ConlluRow] = field(default_factory=list)

    def get_comment(self, name: str) -> str:
        matches = (_NAMED_COMMENT.match(line) for line in self.lines if isinstance(line, str))
        return next((match[2].strip() for match in matches if match and match[1] == name), "")

    def get_heads(self) -> list[int]:
        """Return each token's zero-based head: its own index for a root, NO_HEAD if blank."""
        return [
            NO_HEAD if row.head == BLANK else (int(row.head) or int(row.id)) - 1
            for row in self.tokens
        ]


def complete_conllu(text: str, source: Path | str) -> str:
    """Return `text` with each blank LEMMA, UPOS, XPOS, HEAD and DEPREL cell predicted."""
    return "".join(map(_format_sentence, _parse_and_complete(text, source)))


def parse_conllu_utterances(
    text: str, source: Path | str, *, language: Language = EN_US
) -> Iterator[tuple[str, SourceLocation, Utterance | FestoonError]]:
    """Yield each sentence's ID, its location, and its utterance with its tags and tree.

    A sentence that has nothing to say gives an error instead. Invalid CoNLL-U raises one.
    """
    sentences = (sentence for sentence in _parse_and_complete(text, source) if sentence.tokens)
    for number, sentence in enumerate(sentences, 1):
        utterance_id = sentence.get_comment("sent_id") or f"{number:04}"
        try:
            yield (
                utterance_id,
                sentence.location,
                _build_utterance(sentence, utterance_id, language),
            )
        except FestoonError as error:
            yield utterance_id, sentence.location, error


def _format_sentence(sentence: _ConlluSentence) -> str:
    lines = (row if isinstance(row, str) else "\t".join(_get_cells(row)) for row in sentence.lines)
    return "\n".join(lines) + "\n\n"


def _parse_and_complete(text: str, source: Path | str) -> list[_ConlluSentence]:
    sentences = list(_parse_sentences(text, source))
    nonempty_sentences = [sentence for sentence in sentences if sentence.tokens]
    if not nonempty_sentences:
        raise FestoonError("no CoNLL-U tokens", source)
    for sentence in nonempty_sentences:
        _validate_heads(sentence)
    for batch in batched(nonempty_sentences, SENTENCE_BATCH_SIZE, strict=False):
        _fill_blank_cells(batch)
    return sentences


def _parse_sentences(text: str, source: Path | str) -> Iterator[_ConlluSentence]:
    sentence = None
    for line_number, line in enumerate([*re.split(r"\r\n|\r|\n", text), ""], 1):
        if line.strip():
            location = SourceLocation(source, line_number)
            sentence = sentence or _ConlluSentence(location)
            _add_line(sentence, line, location)
        elif sentence:
            yield sentence
            sentence = None


def _add_line(sentence: _ConlluSentence, line: str, location: SourceLocation) -> None:
    if line.lstrip().startswith("#"):
        sentence.lines.append(line)
        return
    cells = line.strip().split("\t" if "\t" in line.strip() else None)
    id_match = _ID.fullmatch(cells[0].strip())
    if id_match is None or not 2 <= len(cells) <= COLUMN_COUNT:
        expected = "a token ID, a form and at most 8 more tab-separated columns"
        raise FestoonError(f"expected {expected}, got {line[:60]!r}", location)
    row = _ConlluRow(*(cell.strip() or BLANK for cell in cells))
    sentence.lines.append(row)
    if id_match[2]:  # a multiword token or an empty node
        return
    if int(row.id) != (expected_id := len(sentence.tokens) + 1):
        hint = "number each sentence from 1, and end it with an empty line"
        raise FestoonError(f"expected token ID {expected_id}, got {row.id}; {hint}", location)
    if row.head != BLANK and not re.fullmatch(r"[0-9]{1,9}", row.head):
        raise FestoonError(f"HEAD must be a token ID or _, got {row.head!r}", location)
    if expected_id > MAX_SENTENCE_TOKENS:
        raise FestoonError(f"a sentence must have at most {MAX_SENTENCE_TOKENS} tokens", location)
    sentence.tokens.append(row)


def _validate_heads(sentence: _ConlluSentence) -> None:
    token_count, location = len(sentence.tokens), sentence.location
    for row in sentence.tokens:
        if row.head == BLANK and row.deprel == "root":
            row.head = "0"
        if row.head != BLANK and int(row.head) > token_count:
            message = f"token {row.id} has HEAD {row.head}, expected 0 to {token_count}"
            raise FestoonError(message, location)
        if row.head != BLANK and int(row.head) == int(row.id):
            raise FestoonError(f"token {row.id} is its own head", location)
    heads = np.array(sentence.get_heads())
    if not find_rooted_nodes(np.where(heads == NO_HEAD, np.arange(token_count), heads)).all():
        raise FestoonError("the HEAD column of this sentence contains a cycle", location)


def _fill_blank_cells(sentences: tuple[_ConlluSentence, ...]) -> None:
    rows = [row for sentence in sentences for row in sentence.tokens]
    token_counts = [len(sentence.tokens) for sentence in sentences]
    spans = list(pairwise([0, *accumulate(token_counts)]))
    offsets = np.repeat([start for start, _ in spans], token_counts)
    fixed_heads = np.concatenate([sentence.get_heads() for sentence in sentences])
    fixed_heads = np.where(fixed_heads == NO_HEAD, NO_HEAD, fixed_heads + offsets)
    is_punctuation = [row.upos == "PUNCT" or not row.form.strip('.,;:!?"()[]') for row in rows]
    result = parse_tokens([row.form for row in rows], spans, np.array(is_punctuation), fixed_heads)
    heads = np.where(result.head == np.arange(len(rows)), 0, result.head - offsets + 1)
    for row, pos, tag, head, deprel in zip(rows, *result._replace(head=heads), strict=True):
        row.upos = _replace_blank(row.upos, UPOS[pos])
        row.xpos = _replace_blank(row.xpos, PENN_TAGS[tag])
        row.head = _replace_blank(row.head, str(head))
        row.deprel = _replace_blank(row.deprel, "root" if row.head == "0" else DEPRELS[deprel])
        if row.lemma == BLANK:
            penn_tag = row.xpos if row.xpos in PENN_TAGS else PENN_TAGS[tag]
            row.lemma = lemmatize_token(row.form, penn_tag)


def _replace_blank(cell: str, prediction: str) -> str:
    return prediction if cell == BLANK else cell


def _build_utterance(sentence: _ConlluSentence, utterance_id: str, language: Language) -> Utterance:
    text, spans = _reconstruct_text(sentence)
    utterance = read_utterance(text, utterance_id, language=language)
    tokens = [
        ExternalToken(*span, row.upos, row.xpos if row.xpos in PENN_TAGS else "", head, row.deprel)
        for row, span, head in zip(sentence.tokens, spans, sentence.get_heads(), strict=True)
    ]
    apply_external_tree(utterance, tokens)
    return utterance


def _reconstruct_text(sentence: _ConlluSentence) -> tuple[str, list[tuple[int, int]]]:
    """Return the sentence's text and each token's offsets, which a multiword's tokens share."""
    surface = list(_iterate_surface_tokens(sentence))
    text = sentence.get_comment("text")
    if "".join(text.split()) != "".join("".join(row.form.split()) for row, _ in surface):
        text = "".join(row.form + " " * ("SpaceAfter=No" not in row.misc) for row, _ in surface)
    offsets = [offset for offset, character in enumerate(text) if not character.isspace()]
    spans, start = [], 0
    for row, token_count in surface:
        end = start + len("".join(row.form.split()))
        spans += [(offsets[start], offsets[end - 1] + 1)] * token_count
        start = end
    return text.rstrip(), spans


def _iterate_surface_tokens(sentence: _ConlluSentence) -> Iterator[tuple[_ConlluRow, int]]:
    """Yield each surface token with the number of syntactic tokens that it covers."""
    ranges = (row for row in sentence.lines if isinstance(row, _ConlluRow) and "-" in row.id)
    multiwords = {int(row.id.split("-")[0]): row for row in ranges}
    first_id = 1
    while first_id <= len(sentence.tokens):
        row = multiwords.get(first_id, sentence.tokens[first_id - 1])
        last_id = min(max(int(row.id.split("-")[-1]), first_id), len(sentence.tokens))
        yield row, last_id - first_id + 1
        first_id = last_id + 1
