"""Detection of tables of contents and lists of illustrations: their entries recur later."""

import re
from itertools import chain, pairwise
from typing import NamedTuple

from festoon.story.books.draft import Block, Draft, Reason
from festoon.story.books.headings import MAX_HEADING_LENGTH
from festoon.story.books.numbering import DIVISION_LABELS, parse_heading_number

TABLE_HEADING = re.compile(
    r"(?i)[\W_]*(?:(?:table of )?contents(?: of vol.*)?|(?:list of )?(?:illustrations|plates))"
    r"[_.: ]*(?:\n|$)"
)
PAGE_REFERENCE = re.compile(r"(?<=[ .…])(?:\d{1,4}|[ivxl]{1,6}|_?Frontispiece_?)$")
LEADER = re.compile(r"(?:\. ?){4}\s*\d{1,4}$|…{2}\s*\d{1,4}$")
MIN_ENTRY_COUNT = 3
"""For a table without a heading. Two entries suffice if they have titles."""
MAX_UNMATCHED_BLOCKS = 4
MAX_SYNOPSIS_LENGTH = 600


class Entry(NamedTuple):
    """A line or a block, read as a table's entry."""

    keys: frozenset[str]
    """Its title and its number, in a form that is equal for an entry and its heading."""
    number: int = 0
    has_page: bool = False


def _parse_entry(text: str) -> Entry:
    if len(text) > MAX_HEADING_LENGTH:
        return Entry(frozenset())
    text = text.strip().removeprefix("[Illustration:")
    number, keys, value = parse_heading_number(text), set(), 0
    if number and number.is_certain:
        keys.add(f"#{number.label if number.label in DIVISION_LABELS else ''}{number.value}")
        text, value = number.title, number.value
    page = PAGE_REFERENCE.search(text)
    keys.add(re.sub(r"[\W_]", "", text[: page.start()] if page else text).casefold())
    return Entry(frozenset(keys - {""}), value, bool(page))


class _TableFinder:
    def __init__(self, draft: Draft) -> None:
        self.blocks = draft.list_story_blocks()
        self.entries = [_parse_entry(block.text) for block in self.blocks]
        self.last_titles: dict[str, Block] = {}
        self.last_headings: dict[str, Block] = {}
        self.before_marked_tables = {
            block
            for block, following in pairwise(draft.blocks)
            if following.reason in (Reason.CONTENTS, Reason.NAVIGATION)
        }
        captions = [(b, _parse_entry(b.text)) for b in draft.blocks if b.reason is Reason.CAPTION]
        for block, entry in chain(captions, zip(self.blocks, self.entries, strict=True)):
            if block.reason or not block.is_prose:
                self.last_titles |= dict.fromkeys(entry.keys, block)
            if block.is_heading:
                self.last_headings |= dict.fromkeys(entry.keys, block)

    def starts_table(self, index: int) -> bool:
        block = self.blocks[index]
        if TABLE_HEADING.match(block.text):
            return True
        blocks, weight = self.blocks[index : index + MIN_ENTRY_COUNT], 0.0
        for line in (line for b in blocks for line in b.text.split("\n", MIN_ENTRY_COUNT)):
            entry = _parse_entry(line)
            titles = entry._replace(keys=frozenset(k for k in entry.keys if not k.startswith("#")))
            is_listed = _recurs(titles if titles.keys else entry, self.last_headings, block)
            if not (is_listed or LEADER.search(line[-40:])):
                return False
            if (weight := weight + (1.5 if titles.keys else 1)) >= MIN_ENTRY_COUNT:
                return True
        return False

    def find_table_end(self, start: int) -> int:
        """Return the index after the last entry of the table that starts at `start`."""
        end = start + 1
        seen = set() if TABLE_HEADING.match(self.blocks[start].text) else self._list_keys(start)
        for index in range(start + 1, len(self.blocks)):
            if index - end > MAX_UNMATCHED_BLOCKS or self._starts_body(index, seen):
                break
            if self._is_entry(index) or self._is_synopsis(index):
                end = index + 1
                seen |= self._list_keys(index)
            elif self.blocks[index].is_prose:
                break
        return end

    def is_story_text(self, index: int) -> bool:
        """Return whether a table of only the block at `index` is story text, such as "Plates."."""
        block = self.blocks[index]
        if "\n" in block.text or self.entries[index].has_page:
            return not self._is_entry(index)
        is_title = "content" in block.text.lower() and (block.is_heading or not index)
        return not (is_title or block in self.before_marked_tables)

    def mark_listed_headings(self, start: int, end: int) -> None:
        """Mark the later blocks whose titles the table lists."""
        for key in chain.from_iterable(map(self._list_keys, range(start, end))):
            block = self.last_titles.get(key)
            if block and not key.startswith("#") and block.start > self.blocks[end - 1].start:
                block.is_heading = True

    def _list_keys(self, index: int) -> set[str]:
        return {k for line in self.blocks[index].text.split("\n") for k in _parse_entry(line).keys}

    def _is_entry(self, index: int) -> bool:
        block = self.blocks[index]
        entries = [_parse_entry(line) for line in block.text.split("\n")]
        count = sum(
            bool(entry.number or entry.has_page or _recurs(entry, self.last_titles, block))
            for entry in entries
        )
        is_numbered = entries[0].number and _recurs(entries[0], self.last_headings, block)
        return 2 * count >= len(entries) or bool(is_numbered)

    def _is_synopsis(self, index: int) -> bool:
        previous, following = self.entries[index - 1], self.entries[index + 1 : index + 2]
        return (
            len(self.blocks[index].text) <= MAX_SYNOPSIS_LENGTH
            and previous.number > 0
            and _recurs(previous, self.last_headings, self.blocks[index])
            and any(entry.number in (1, previous.number + 1) for entry in following)
        )

    def _starts_body(self, index: int, seen: set[str]) -> bool:
        """Return whether the block is a first chapter's own heading, which prose soon follows."""
        entry, block = self.entries[index], self.blocks[index]
        is_repeated = not seen.isdisjoint(entry.keys)
        if not _recurs(entry, self.last_titles, block):
            return (is_repeated or entry.number == 1) and not entry.has_page
        if entry.number > 1 or not (is_repeated or (entry.number and seen)):
            return False
        for following in range(index + 1, min(index + MAX_UNMATCHED_BLOCKS, len(self.blocks))):
            if self.entries[following].number > 1:
                break
            if self.blocks[following].is_prose:
                return True
        return False


def _recurs(entry: Entry, last_blocks: dict[str, Block], block: Block) -> bool:
    return any(last_blocks.get(key, block).start > block.start for key in entry.keys)


def omit_contents(draft: Draft, infers_headings: bool) -> None:
    """Leave out the tables. If `infers_headings`, the titles that they list become headings."""
    finder, end = _TableFinder(draft), 0
    blocks = finder.blocks
    for start, block in enumerate(blocks):
        if start < end or not finder.starts_table(start):
            continue
        end = finder.find_table_end(start)
        if end == start + 1 and finder.is_story_text(start):
            continue
        if infers_headings and "illustration" not in block.text[:30].lower():
            finder.mark_listed_headings(start, end)
        for entry_block in blocks[start:end]:
            entry_block.reason = Reason.CONTENTS
