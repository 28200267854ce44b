"""Conversion of a book into a script whose roles have attributes but no voices."""

import re
import textwrap
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from string import capwords

from festoon.story.books.book import ALPHANUMERIC, Book, Paragraph
from festoon.story.dialogue.analysis import Story
from festoon.story.dialogue.attribution import DOUBT_THRESHOLD, attribute_book
from festoon.story.dialogue.character_list import ListedCharacter, normalize_name
from festoon.story.script.attributes import build_roles
from festoon.story.script.manner import detect_manner
from festoon.story.script.merging import compute_paragraph_digests
from festoon.story.script.model import NARRATOR, SPEAKER_LABEL, Line, OmittedText, Role, Script

RESERVED_CHARACTER = re.compile(r"[:\[\]?#/]")  # the syntax of a script file
MAX_TITLE_SUFFIX_LENGTH = 40
MAX_ALIAS_DISTANCE = 1500
"""In characters, between two turns of a speaker within one scene."""
VERSE_LINE = re.compile(r"\S(?:[^\n]*\S)?")
MAX_LINE_LENGTH = 8000
"""In characters. A line is rendered as a whole, so this bounds its memory."""
LAST_SENTENCE_BREAK = re.compile(r"(?s).*[a-z]{3}[.!?]\S*(\s+)")
LAST_WORD_BREAK = re.compile(r"(?s).*\S(\s+)")


def build_script(book: Book, entries: Sequence[ListedCharacter] = ()) -> Script:
    """Attribute the lines of `book` and infer its roles. `entries` is the user's character list."""
    stories = attribute_book(book, entries)
    casts = [build_roles(story) for story in stories]
    name_counts = Counter(role.name.lower() for roles in casts for role in roles.values())
    cast = {NARRATOR: Role(NARRATOR)}
    used_names = {NARRATOR}
    lines: list[Line] = []
    for story, roles in zip(stories, casts, strict=True):
        for index, role in roles.items():
            if len(stories) > 1 and name_counts[role.name.lower()] > 1:
                role.name += f" ({_shorten_title(story.book.title)})"
            role.name = _reserve_name(role.name, used_names)
            cast[role.name] = role
            if story.characters[index].is_narrator:
                role.same_as = NARRATOR
                cast[NARRATOR] = replace(role, name=NARRATOR, aliases=(), same_as=None)
        lines += _build_lines(story, roles)
    script = Script(book.title, book.author, cast, lines, book.compute_digest(), cover=book.cover)
    script.omitted_speaker_count = sum(story.omitted_speaker_count for story in stories)
    script.omitted_texts = _list_omitted_texts(book, stories, lines)
    script.paragraph_digests = compute_paragraph_digests(script)
    return script


def _list_omitted_texts(book: Book, stories: list[Story], lines: list[Line]) -> list[OmittedText]:
    """Position each omission of the book before the next paragraph, and a label before its line."""
    starts = [line.start or 0 for line in lines]
    paragraph_indices = [n for n, line in enumerate(lines) if line.starts_paragraph] + [len(lines)]
    omitted = []
    for offset, reason, text in book.omitted:
        position = bisect_left(paragraph_indices, bisect_left(starts, offset))
        omitted.append(OmittedText(paragraph_indices[position], reason, text))
    for start, end in (span for story in stories for span in story.speaker_labels):
        label = book.text[start:end].strip()
        omitted.append(OmittedText(bisect_left(starts, start), SPEAKER_LABEL, label))
    return sorted(omitted, key=lambda item: item.line_index)


def _shorten_title(title: str) -> str:
    title = re.sub(r"^(?:\d+|[IVXLC]+)[.:] *|[\[(].*", "", title)
    title = capwords(title) if title.isupper() else title
    return textwrap.shorten(title, MAX_TITLE_SUFFIX_LENGTH, placeholder="")


def _reserve_name(name: str, used_names: set[str]) -> str:
    """Return `name`, sanitized and numbered to be unique, and add it to `used_names`."""
    name = base_name = " ".join(RESERVED_CHARACTER.sub(" ", name).split())
    number = 1
    while name.lower() in used_names:
        name = f"{base_name} {(number := number + 1)}"
    used_names.add(name.lower())
    return name


def _build_lines(story: Story, roles: dict[int, Role]) -> Iterator[Line]:
    speech_by_paragraph: dict[int, list[Line]] = defaultdict(list)
    for turn, alias in zip(story.turns, _find_aliases(story), strict=True):
        assert turn.speaker is not None
        tag, name, confidence = turn.tag, roles[turn.speaker].name, turn.confidence
        manner = detect_manner(story.text[tag.start : tag.end], tag.verb) if tag else None
        for start, end, paragraph_index, *_ in turn.quotations:
            line = Line(name, "", start, end, manner=manner, confidence=confidence, alias=alias)
            line.doubtful = confidence < DOUBT_THRESHOLD
            speech_by_paragraph[paragraph_index].append(line)
    labels = sorted(story.speaker_labels)
    for index, paragraph in enumerate(story.book.paragraphs):
        first, last = (bisect_left(labels, (offset,)) for offset in paragraph[:2])
        bounds = [paragraph.start, *chain.from_iterable(labels[first:last]), paragraph.end]
        speech = speech_by_paragraph.get(index, [])
        for start, end in zip(bounds[::2], bounds[1::2], strict=True):
            part = paragraph._replace(start=start, end=end)
            lines = [line for line in speech if start <= (line.start or 0) < end]
            yield from _fill_lines(story.book, part, _add_narration(story.book, part, lines))


def _find_aliases(story: Story) -> Iterator[str]:
    """Yield each turn's alias: the name in its tag, or in its speaker's last tag in the scene."""
    names: dict[int | None, set[str]] = defaultdict(set)
    for turn in story.turns:
        names[turn.speaker] |= {normalize_name(turn.name_form)} - {""}
    latest: dict[int | None, tuple[str, int]] = {}
    for turn in story.turns:
        alias, end = latest.get(turn.speaker, ("", 0))
        if name := " ".join(RESERVED_CHARACTER.sub(" ", turn.name_form).replace(",", " ").split()):
            main_name = normalize_name(story.characters[turn.speaker or 0].name)
            alias = name if normalize_name(name) != main_name else ""
        elif turn.start - end > MAX_ALIAS_DISTANCE:
            alias = ""
        latest[turn.speaker] = alias, turn.end
        yield alias if len(names[turn.speaker]) > 1 else ""


def _add_narration(book: Book, paragraph: Paragraph, speech: list[Line]) -> list[Line]:
    """Interleave `speech` with narration. A gap of only punctuation joins an adjacent line."""
    offsets = [paragraph.start, *(n for s in speech for n in (s.start, s.end)), paragraph.end]
    lines: list[Line] = []
    for start, end, next_speech in zip(offsets[::2], offsets[1::2], [*speech, None], strict=True):
        assert start is not None and end is not None
        gap = book.text[start:end]
        has_words = ALPHANUMERIC.search(book.extract_text(start, end))
        start, end = end - len(gap.lstrip()), start + len(gap.rstrip())
        if has_words or (gap.strip() and not speech):
            lines.append(Line(NARRATOR, "", start, end, heading=paragraph.is_heading))
        elif gap.strip() and lines:
            lines[-1].end = end
        elif gap.strip() and next_speech:
            next_speech.start = start
        if next_speech:
            lines.append(next_speech)
    return lines


def _fill_lines(book: Book, paragraph: Paragraph, lines: list[Line]) -> list[Line]:
    """Split `lines` at the ends of verse lines and by length, and set their text and layout."""
    if paragraph.is_verse:
        lines = [
            replace(line, start=match.start(), end=match.end())
            for line in lines
            for match in VERSE_LINE.finditer(book.text, line.start or 0, line.end or 0)
        ]
    lines = [part for line in lines for part in _split_long_line(book.text, line)]
    previous_end = None
    for line in lines:
        start, end = line.start or 0, line.end or 0
        line.text, line.starts_paragraph = book.extract_text(start, end), previous_end is None
        if line.text != book.text[start:end]:
            line.source_text = book.text[start:end]
        if paragraph.is_verse and previous_end is not None:
            line.starts_verse_line = "\n" in book.text[previous_end:start]
        previous_end = end
    return lines


def _split_long_line(text: str, line: Line) -> Iterator[Line]:
    """Split `line` into parts of at most MAX_LINE_LENGTH, between sentences or else words."""
    start, end = line.start or 0, line.end or 0
    while end - start > MAX_LINE_LENGTH:
        span = start, start + MAX_LINE_LENGTH
        match = LAST_SENTENCE_BREAK.match(text, *span) or LAST_WORD_BREAK.match(text, *span)
        if not match:
            break
        yield replace(line, start=start, end=match.start(1))
        start = match.end(1)
    yield replace(line, start=start)
