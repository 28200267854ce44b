"""Detection of what printers and transcribers add to a story, from its text alone."""

import re
import textwrap
from collections import Counter
from itertools import pairwise, takewhile
from statistics import median

from festoon.story.books.book import OmittedText
from festoon.story.books.draft import Block, Draft, Reason, ends_sentence
from festoon.story.books.numbering import parse_heading_number

START_MARKER = re.compile(
    r"(?im)^\*{3} ?START OF TH(?:E|IS) PROJECT GUTENBERG(?:[^*]{0,300}\*{3}|.*)"
    r"|^\*END\*? ?THE SMALL PRINT.*"
)
END_MARKER = re.compile(r"(?im)^(?:\*{3} ?| *)END OF (?:THE |THIS )?PROJECT GUTENBERG")
CREDITS = re.compile(
    r"(?i)(?:This \S+ was |E-?text )?(?:Produced|Prepared|Transcribed|Scanned) (?:by|from)\b"
)
_TRANSCRIBER = r"(?:transcriber|preparer|redactor|e-?text editor)(?:['’]?s|s['’]) notes?\b"
BRACKETED_NOTE = re.compile(
    r"(?i)\[_?(?:(?P<CAPTION>(?:illustration|illo|picture|image|frontispiece|decoration)"
    r"(?=[:.\]]| \d| note)|art(?=:| note))"
    rf"|(?P<NOTE>footnote|sidenote|note(?=:))\b|(?P<TRANSCRIBER_NOTE>{_TRANSCRIBER}))"
)
TRANSCRIBER_HEADING = re.compile(rf"(?i)[\W_]*{_TRANSCRIBER}[\W_]*")
EDITORIAL_TERM = re.compile(
    r"(?i)\b(?:spelling|punctuation|typograph|hyphenation|italic|misprint|printer|corrected"
    r"|retained|changed to|original (?:text|book|edition)|page \d|p\. \d)"
)
NOTES_HEADING = re.compile(r"(?i)[\W_]*(?:foot|end)notes?[\W_]*")
_MARK = r"\[(?:\^[\w-]{1,20}|\d{1,3}|[A-Z]|[*†‡]{1,3})\]|\{\d{1,3}\}"
NOTE_START = re.compile(rf"({_MARK}|[*†‡]{{1,3}}(?= ?\w)|[⁰¹²³⁴-⁹]+):? ?\S")
MARK_CHARACTER = re.compile(r"[\[{†‡⁰¹²³⁴-⁹]")
INLINE_MARK = re.compile(
    rf"(?<=\S)(?:{_MARK}|[†‡]+)(?![^\W\d_])"
    r"|(?:(?<=[^\W\d_]{4})|(?<=[.,;!?”\"]))[⁰¹²³⁴-⁹]+"
)
INLINE_PAGE_NUMBER = re.compile(r"(?i)[\[{](?:pg|page|p\.) ?(?:\d{1,4}|[ivxl]{1,6})[\]}]")
_PAGE_LABEL = r"(?-i:[PS])(?:(?<=p)ages?|(?<=s)pread) \d{1,4}(?:(?: ?[-–&/] ?| of | and )\d{1,4})?"
PAGE_NUMBER = re.compile(
    rf"(?i)[-–—] ?\d{{1,4}} ?[-–—]|\[\d{{1,4}}\]|[(\[]?{_PAGE_LABEL}[:)\]]?"
    rf"|{INLINE_PAGE_NUMBER.pattern.removeprefix('(?i)')}"
)
PAGE_PREFIX = re.compile(rf"(?i){_PAGE_LABEL}:\s+")
"""In the manuscript of a picture book."""
FIGURE_CAPTION = re.compile(r"_?(?:Fig(?:\.|ure)|FIG(?:\.|URE)|Plate|Illustration) \d+[.:]")
ISBN = re.compile(r"(?i)\be?-?ISBN(?:-1[03])?:? *[\d -]{9}")
IMPRINT = re.compile(
    r"(?im)© ?(?-i:[\dA-Z])"
    r"|^\W*(?:(?:text |illustrations? )?copyright(?:,| \(c\)| by| \d)|all rights reserved"
    r"|first (?:published|edition|printing)\b.*\d{4}|no part of this (?:book|publication)"
    r"|(?:printed (?:and bound )?(?:in|by)|published (?:in \d{4} )?by) (?:the )?(?-i:[A-Z])"
    r"(?!.* (?-i:[a-z]+)[.!]$)|library of congress|a (?:cip )?catalogue record"
    r"|this is a work of fiction|the moral rights? of|(?:title|author): .*(?<![.!?])$)"
)
MAX_CREDIT_BLOCKS = 3
MAX_NOTE_BLOCKS = 12
MAX_IMPRINT_LENGTH = 700
MAX_LABEL_LENGTH = 80
MIN_PAGE_LENGTH = 150
"""In characters. On shorter pages, numbers and repeated lines are a picture book's text."""


def omit_gutenberg_licence(draft: Draft) -> None:
    """Drop Project Gutenberg's header and licence, and read the header's title and author."""
    text = draft.text
    start = marker.end() if (marker := START_MARKER.search(text)) else 0
    end = marker.start() if (marker := END_MARKER.search(text, start)) else len(text)
    for name in ("title", "author"):
        field = re.search(rf"(?m)^{name.title()}: *(.+)", text[: start or 500])
        if field and (start or not Block(field[1]).is_prose):
            setattr(draft, name, field[1].strip())
    for offset, part in (0, text[:start]), (end, text[end:]):
        if part:
            summary = textwrap.shorten(part[:400], MAX_LABEL_LENGTH, placeholder=" …")
            draft.omitted.append(OmittedText(offset, Reason.LICENCE, summary))
    draft.blocks = [block for block in draft.blocks if block.end > start and block.start < end]
    for block in draft.blocks[:1] + draft.blocks[-1:]:
        block.text = text[max(block.start, start) : min(block.end, end)]
        block.start = max(block.start, start)
    for block in draft.blocks[:MAX_CREDIT_BLOCKS] if start else ():
        if CREDITS.match(block.text):
            block.reason = Reason.TRANSCRIBER_NOTE


def omit_bracketed_notes(draft: Draft) -> None:
    """Leave out "[Illustration: …]" and "[Footnote 1: …]", which may span several blocks."""
    blocks = draft.list_story_blocks()
    for index, block in enumerate(blocks):
        if FIGURE_CAPTION.match(block.text) and len(block.text) < 2 * MAX_LABEL_LENGTH:
            block.reason = Reason.CAPTION
        for match in BRACKETED_NOTE.finditer(block.text) if "[" in block.text else ():
            reason = Reason[str(match.lastgroup)]
            candidates = blocks[index : index + MAX_NOTE_BLOCKS]
            end = _find_closing_bracket(draft.text, block.start + match.start(), candidates[-1].end)
            covered = [candidate for candidate in candidates if candidate.start < end]
            if match.start() == 0 and covered and covered[-1].end <= end + 1:
                for candidate in covered:
                    candidate.reason = reason
            elif 0 < end <= block.end:
                draft.omit_span(block.start + match.start(), end, reason)


def _find_closing_bracket(text: str, start: int, end: int) -> int:
    """Return the offset after the bracket that closes `text[start]`, or 0."""
    depth = 0
    for bracket in re.compile(r"[\[\]]").finditer(text, start, min(end, start + 5000)):
        if not (depth := depth + (1 if bracket[0] == "[" else -1)):
            return bracket.end()
    return 0


def omit_page_numbers(draft: Draft) -> None:
    """Leave out page numbers, and the running heads that recur beside them."""
    blocks = draft.list_story_blocks()
    bare = [
        i for i, b in enumerate(blocks) if re.fullmatch(r"\d{1,4}", b.text) and not b.is_heading
    ]
    indices = [
        i for i, b in enumerate(blocks) if not b.is_heading and PAGE_NUMBER.fullmatch(b.text)
    ]
    indices += bare if _are_page_numbers(blocks, bare) else ()
    for block in _find_running_heads(blocks, sorted(indices)):
        block.reason = Reason.RUNNING_HEAD
    for index in indices:
        blocks[index].reason = Reason.PAGE_NUMBER
    prefixes = {block: match for block in blocks if (match := PAGE_PREFIX.match(block.text))}
    for block, match in prefixes.items() if len(prefixes) > 1 else ():
        draft.trim_block(block, match.end(), len(block.text), Reason.PAGE_NUMBER)


def _has_full_pages(blocks: list[Block], indices: list[int]) -> bool:
    lengths = [blocks[second].start - blocks[first].end for first, second in pairwise(indices)]
    return bool(lengths) and median(lengths) >= MIN_PAGE_LENGTH


def _find_running_heads(blocks: list[Block], indices: list[int]) -> list[Block]:
    """Return the labels that recur beside the page numbers at `indices`, and seldom elsewhere."""
    if not _has_full_pages(blocks, indices):
        return []
    neighbors = {block for index in indices for block in blocks[max(0, index - 1) : index + 2]}
    labels = [b for b in neighbors if not b.is_prose and len(b.text) < MAX_LABEL_LENGTH]
    counts, totals = Counter(b.text for b in labels), Counter(b.text for b in blocks)
    return [b for b in labels if counts[b.text] > max(2, len(indices) / 4, totals[b.text] * 0.7)]


def _are_page_numbers(blocks: list[Block], indices: list[int]) -> bool:
    """Return whether the bare numbers at `indices` interrupt sentences, or labelled chapters."""
    interruption_count = sum(
        not ends_sentence(blocks[index - 1].text) and blocks[index + 1].text[0].islower()
        for index in indices
        if 0 < index < len(blocks) - 1
    )
    is_ascending = all(int(blocks[a].text) < int(blocks[b].text) for a, b in pairwise(indices))
    if not (is_ascending and _has_full_pages(blocks, indices)):
        return False
    numbers = (parse_heading_number(block.text[:MAX_LABEL_LENGTH]) for block in blocks)
    has_chapters = any(number and number.label == "chapter" for number in numbers)
    return 5 * interruption_count >= len(indices) or has_chapters


def omit_notes(draft: Draft) -> None:
    """Leave out note marks, the notes that they refer to, and transcribers' notes."""
    blocks, marks = draft.list_story_blocks(), set[str]()
    for index, block in enumerate(blocks):
        start = NOTE_START.match(block.text)
        if start and (start[1] in marks or start[1].startswith("[^")):
            block.reason = Reason.NOTE
        elif heading := TRANSCRIBER_HEADING.match(block.text):
            _omit_section(blocks[index:], Reason.TRANSCRIBER_NOTE, heading.end() < len(block.text))
        elif NOTES_HEADING.fullmatch(block.text):
            _omit_section(blocks[index:], Reason.NOTE, has_text=True)
        elif not block.reason and MARK_CHARACTER.search(block.text):
            marks.update(draft.omit_matches(block, INLINE_MARK, Reason.NOTE_MARK))
            draft.omit_matches(block, INLINE_PAGE_NUMBER, Reason.PAGE_NUMBER)


def _omit_section(blocks: list[Block], reason: Reason, has_text: bool) -> None:
    """Leave out the heading `blocks[0]`, and the following blocks that clearly belong to it."""
    section = list(takewhile(lambda block: not block.is_heading, blocks[1:]))
    is_appended = len(section) == len(blocks) - 1 and 2 * blocks[0].start > blocks[-1].end
    first = 0 if has_text else 1
    notes = takewhile(_resembles_note, section[first:])
    is_whole = is_appended and (reason is Reason.NOTE or not has_text)
    for block in [blocks[0], *(section if is_whole else [*section[:first], *notes])]:
        block.reason = reason


def _resembles_note(block: Block) -> bool:
    is_numbered = NOTE_START.match(block.text) or re.match(r"\d{1,3}[.)] ", block.text)
    return bool(is_numbered or EDITORIAL_TERM.search(block.text)) and block.text[0] not in '"“‘'


def omit_imprint(draft: Draft) -> None:
    """Leave out copyright notices before and after the story, and ISBNs."""
    blocks = draft.list_story_blocks()

    def is_outside_story(block: Block) -> bool:
        is_short = len(block.text) < MAX_LABEL_LENGTH and block.text[0] not in "\"“‘'"
        return is_short or find_imprint(block) is not None

    front = takewhile(lambda block: not block.is_prose or is_outside_story(block), blocks)
    margins = {*front, *takewhile(is_outside_story, reversed(blocks))}
    for block in blocks:
        offset = find_imprint(block) if block in margins else None
        if offset == 0 or ISBN.match(block.text):
            block.reason = Reason.IMPRINT
        elif offset:
            draft.trim_block(block, 0, len(block.text[:offset].rstrip()), Reason.IMPRINT)


def find_imprint(block: Block) -> int | None:
    """Return the offset of the line of `block` that starts a copyright notice, if there is one."""
    text = block.text
    if len(text) > MAX_IMPRINT_LENGTH or text[0] in "\"“‘'":
        return None
    isbn = None if text.rstrip(".")[-1:].islower() else ISBN.search(text)
    offsets = [text.rfind("\n", 0, m.start()) + 1 for m in (isbn, IMPRINT.search(text)) if m]
    return min((n for n in offsets if not (n and text[n:].lstrip()[0].islower())), default=None)
