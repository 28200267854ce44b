"""Detection of plays: speaker labels, the speeches that they introduce, and stage directions."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from festoon.story.books.book import ALPHANUMERIC, Book
from festoon.story.dialogue.quotations import Quotation
from festoon.story.dialogue.words import FUNCTION_WORDS, is_speech_verb
from festoon_core.wordlists import parse_word_set

NAME_WORD = r"(?:(?i:mrs?|ms|dr|st)\.|[^\W\d_a-z][\w'’-]*|\d(?:st|nd|rd|th)?)"
LABEL = re.compile(
    rf"""[ \t]*[_*]{{0,3}}
    (?P<name>{NAME_WORD}(?:,?[ ](?:(?:and|of|the|&)[ ])*{NAME_WORD}){{0,4}}
        (?:(?:[ ][a-z]+){{1,2}}(?=[_*]*:))?)
    (?P<mark>[_*]{{0,3}}[ ]?[:.][_*]{{0,3}}(?=\s|\Z)
        | [_*]{{0,3}}[ \t]*(?=\r?\n|\Z)
        | [_*]{{0,3}},?[ ]?(?=[_*]?[(\[])
        | [_*]{{0,3}}[ ]?(?:[—–]|--|[ ]-[ ]|\t))""",
    re.VERBOSE,
)
DIRECTION = re.compile(r"[_*]*(?:\([^()]*\)|\[[^\[\]]*(?:\]|\Z))[_*]*[.:]?")
DIRECTION_PARAGRAPH = re.compile(r"(?s)\s*(?:_[^_]*_\W*\Z|(?i:enter|exit|exeunt|curtain)\b)")
CONVERSATIONAL = re.compile(r"[?!]|\b(?:I|[Yy]our?|[Ww]e|[Mm]y|me|[Tt]hou|thee)\b")
CAST_HEADING = re.compile(r"(?i)\W*(?:the )?(?:cast|characters|dramatis|persons|parts|roles)\b")
CAST_ENTRY = re.compile(r"\W*(?:[a-z]|(?:An?|His|Her|Their|\w+['’]s) [^?!]*\Z)")
NON_SPEAKERS = parse_word_set(
    """act scene chapter part cast characters dramatis setting time place note notes moral title
    author props curtain enter exit exeunt end contents step ingredients method question answer q a
    date subject ps p.s warning tip monday tuesday wednesday thursday friday saturday sunday"""
)
COORDINATOR = re.compile(r",| (?:and|AND|&) ")
GROUP_LABELS = parse_word_set("all both everyone everybody")
NARRATOR_LABEL = re.compile(r"(?i)(?:the )?(?:narrator|storyteller)\b")
LABEL_DISTANCE = 20_000
MAX_UNLABELLED_BLOCKS = 6
"""Between two speeches of one play."""


class Block(NamedTuple):
    """A paragraph, or the lines of one from a label to the next."""

    start: int
    end: int
    paragraph_index: int
    label: re.Match[str] | None = None


class Play(NamedTuple):
    speech: list[Quotation]
    names: dict[int, tuple[int, int]]
    """The offsets of the speaker's name, by the start of each labelled speech."""
    labels: list[tuple[int, int]]
    """The offsets of the labels with their punctuation."""
    paragraph_indices: set[int]


def find_play(book: Book) -> Play:
    """Return the parts of `book` that are set as a play, which may be none."""
    play = Play([], {}, [], set())
    for blocks in _group_blocks(list(_drop_cast_entries(book, _split_blocks(book)))):
        if blocks := _validate_labels(blocks):
            _add_speeches(book, blocks, play)
    return play


def _split_blocks(book: Book) -> Iterator[Block]:
    text = book.text
    for index, paragraph in enumerate(book.paragraphs):
        starts = [paragraph.start]
        if _match_label(text, paragraph.start, paragraph.end) or paragraph.is_verse:
            breaks = re.compile(r"\n").finditer(text, paragraph.start, paragraph.end)
            labels = (_match_label(text, match.end(), paragraph.end) for match in breaks)
            starts += [label.start() for label in labels if label and _is_distinctive(label)]
        for start, end in zip(starts, [*starts[1:], paragraph.end], strict=True):
            label = _match_label(text, start, end)
            if label and paragraph.is_heading:  # a rare label on its own line looks like a title
                context = text[max(0, start - LABEL_DISTANCE) : end + LABEL_DISTANCE]
                label = label if label.end() == end and context.count(label["name"]) > 1 else None
            yield Block(start, end, index, label)


def _match_label(text: str, start: int, end: int) -> re.Match[str] | None:
    label = LABEL.match(text, start, end)
    if not label:
        return None
    words = label["name"].lower().removeprefix("the ").split()
    if words[0] in NON_SPEAKERS or words[0] in FUNCTION_WORDS - GROUP_LABELS:
        return None
    return None if words[1:] and is_speech_verb(words[-1]) else label  # "Ann said:"


def _has_colon(label: re.Match[str]) -> bool:
    """Return whether a colon follows the name, or the direction in "Ben (crossly):"."""
    direction = DIRECTION.match(label.string, label.end(), label.endpos)
    return ":" in label["mark"] or bool(direction and direction[0].endswith(":"))


def _is_distinctive(label: re.Match[str]) -> bool:
    """Return whether the typography of `label` is unlike that of a sentence."""
    return label["name"].isupper() or _has_colon(label) or label[0].lstrip()[0] in "_*"


def _drop_cast_entries(book: Book, blocks: Iterator[Block]) -> Iterator[Block]:
    """Remove the label of each entry of a cast list, such as "MIA: a girl of six"."""
    listed: set[str] | None = None
    for block in blocks:
        if CAST_HEADING.match(book.text, block.start, block.end):
            listed = set()
        elif block.label and listed is not None:
            name, rest = block.label["name"], book.text[block.label.end() : block.end]
            description = DIRECTION.sub("", rest).strip()
            is_entry = CAST_ENTRY.match(description) or not ALPHANUMERIC.search(description)
            if is_entry and name not in listed:
                listed.add(name)
                block = block._replace(label=None)
            else:
                listed = None
        elif book.paragraphs[block.paragraph_index].is_heading:
            listed = None
        yield block


def _group_blocks(blocks: list[Block]) -> Iterator[list[Block]]:
    """Yield each run of blocks from a label to the block after the last nearby label."""
    indices = [index for index, block in enumerate(blocks) if block.label]
    first = 0
    for position, index in enumerate(indices, 1):
        if position == len(indices) or indices[position] - index > MAX_UNLABELLED_BLOCKS:
            yield blocks[indices[first] : index + 2]
            first = position


def _validate_labels(blocks: list[Block]) -> list[Block]:
    """Keep the labels in the prevailing typography. Return [] if `blocks` are not a play."""
    labels = [block.label for block in blocks if block.label]
    is_distinctive = 2 * sum(map(_is_distinctive, labels)) > len(labels)
    has_colons = 2 * sum(_has_colon(label) for label in labels) > len(labels)
    counts = Counter(label["name"].lower() for label in labels)
    valid = [
        label
        for label in labels
        if (is_distinctive and _is_distinctive(label) and (_has_colon(label) or not has_colons))
        or counts[label["name"].lower()] >= (2 if is_distinctive or len(blocks) < 12 else 3)
        if _is_distinctive(label) or not is_distinctive
    ]
    speakers = {label["name"].lower() for label in valid}
    is_conversation = len(speakers) < len(valid) or all(
        label["name"].isupper() and _has_colon(label) for label in valid
    )
    if len(speakers) < 2 or not is_conversation or 3 * len(valid) < len(blocks):
        return []
    starts = {label.start() for label in valid}
    return [block if block.start in starts else block._replace(label=None) for block in blocks]


def _add_speeches(book: Book, blocks: list[Block], play: Play) -> None:
    name: tuple[int, int] | None = None  # until the first speech after its label
    is_speaking = False
    for block in blocks:
        start, text = block.start, book.text[block.start : block.end]
        if block.label:
            first_name = COORDINATOR.split(block.label["name"])[0]  # one voice reads a duet
            start, name_start = block.label.end(), block.label.start("name")
            name = name_start, name_start + len(first_name)
            play.labels.append((block.start, start))
            is_speaking = not NARRATOR_LABEL.match(block.label["name"])
        elif book.paragraphs[block.paragraph_index].is_heading:
            is_speaking = False
        elif DIRECTION_PARAGRAPH.match(text) or not (name or CONVERSATIONAL.search(text)):
            continue
        if not block.label and not name and text.lstrip()[:1] in "\"“'‘":
            is_speaking = False  # prose has resumed
        if is_speaking or block.label:
            play.paragraph_indices.add(block.paragraph_index)
        for span in _split_directions(book.text, start, block.end) if is_speaking else ():
            play.speech.append(Quotation(*span, block.paragraph_index, is_continuation=not name))
            if name:
                play.names[span[0]], name = name, None
        name = name if is_speaking else None


def _split_directions(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Yield the offsets of the speech between the stage directions of `text[start:end]`."""
    bounds = [
        start,
        *(n for match in DIRECTION.finditer(text, start, end) for n in match.span()),
        end,
    ]
    for start, end in zip(bounds[::2], bounds[1::2], strict=True):
        if ALPHANUMERIC.search(part := text[start:end]):
            yield end - len(part.lstrip()), start + len(part.rstrip())
