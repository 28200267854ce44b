"""Which blocks start chapters, and which only look like it, such as those of a title page."""

import re
from collections import Counter
from itertools import groupby, pairwise, takewhile

from festoon.story.books.book import Replacement
from festoon.story.books.draft import (
    Block,
    Draft,
    Separation,
    collapse_whitespace,
    ends_sentence,
    is_title_case,
)
from festoon.story.books.numbering import HeadingNumber, resolve_heading_numbers

SECTION_NAME = re.compile(
    r"(?i)_?(?:the )?(?:prologue|epilogue|preface|introduction|foreword|afterword|conclusion"
    r"|postscript|appendix|chapter the last)(?:[._]*$|[.:]?\n|: )"
)
THE_END = re.compile(r"(?i)[\W_]*(?:(?:the )?end(?: of .*)?|finis|curtain)[\W_]*")
BYLINE = re.compile(r"(?i:(?:written |retold )?by)\s+([A-Z][^\n]{2,60}?)\.?")
ALPHABET_ENTRY = re.compile(r"_?(?i:(?:the )?letter )?([A-Z])_?(?:$| ?[.:\n—–-]| (?i:is for))")
MIN_SECTION_LENGTH = 300
"""In characters, on average, below titles of one word."""
MAX_HEADING_LENGTH = 250
MAX_UNNUMBERED_HEADING_LENGTH = 70
MAX_TITLE_PAGE_LENGTH = 1500
MAX_DEDICATION_LENGTH = 80
MIN_LIST_LENGTH = 3


def infer_headings(draft: Draft) -> None:
    """Mark the headings of a book whose format does not, by their numbers and their layout."""
    blocks = draft.list_story_blocks()
    short_blocks = [block for block in blocks if len(block.text) <= MAX_HEADING_LENGTH]
    numbers = dict(_find_numbers(short_blocks))
    numbered = {block for block, number in numbers.items() if _is_numbered_heading(block, number)}
    numbered -= _find_story_numbers(blocks, {block: numbers[block] for block in numbered})
    counts = Counter(block.text for block in short_blocks)  # speakers' names and refrains recur
    titles = {b for b in short_blocks if _is_displayed_title(b) and counts[b.text] < 3} - numbered
    titles -= {block for block, number in numbers.items() if not (number.label or number.title)}
    if sum(numbers[block].label == "chapter" for block in numbered) > 1 or (
        len(numbered) > 2 * len(titles) + 2
    ):
        titles &= set(takewhile(lambda block: block not in numbered, blocks))  # the rest are signs
    if not 3 <= len(titles) <= len(draft.text) / MIN_SECTION_LENGTH:  # one word is then a noise
        titles = {b for b in titles if " " in b.text or b.separation is Separation.DISPLAYED}
    for block in short_blocks:
        block.is_heading |= block in numbered or block in titles
        block.is_heading |= bool(SECTION_NAME.match(block.text))


def _find_story_numbers(blocks: list[Block], numbers: dict[Block, HeadingNumber]) -> set[Block]:
    """Return the unlabelled `numbers` that are in a sentence, or in no sequence: "100", "XXX"."""
    values = {number.value for number in numbers.values()}
    story_numbers, front_matter = set(), set(takewhile(lambda b: not b.is_prose, blocks))
    for block, following in pairwise([*blocks, Block("")]):
        if (number := numbers.get(block)) and not number.label:
            is_isolated = values.isdisjoint({number.value - 1, number.value + 1})
            is_isolated &= block not in front_matter
            is_continued = not number.title and following.text[:1].islower()
            if is_continued or (is_isolated and (not number.title or number.value == 1)):
                story_numbers.add(block)
    return story_numbers


def unmark_sentences(draft: Draft) -> None:
    """Unmark the sentences of a picture book that uses heading styles for large type."""
    blocks = draft.list_story_blocks()
    headings = [block for block in blocks if block.is_heading]
    numbered = dict(_find_numbers(headings))
    sentences = [b for b in headings if b not in numbered and Block(b.text).is_prose]
    if 3 * sum(len(block.text) for block in sentences) > sum(len(block.text) for block in blocks):
        for block in sentences:
            block.is_heading = False


def unmark_letters(draft: Draft) -> None:
    """Unmark the pages of an alphabet book, in which "C" and "V" are not numerals."""
    blocks = draft.list_story_blocks()
    letters = {block: match[1] for block in blocks if (match := ALPHABET_ENTRY.match(block.text))}
    numbers = _find_numbers([b for b in blocks if b.is_heading and b not in letters])
    if {*"ABC"} <= {*letters.values()} and not any(number.is_roman for _, number in numbers):
        for block in letters:
            block.is_heading = False


def mark_chapter_titles(draft: Draft) -> None:
    """Mark a title that follows a heading with only a number."""
    blocks = draft.list_story_blocks()
    numbers = dict(_find_numbers([block for block in blocks if block.is_heading]))
    counts = Counter(block.text for block in blocks)
    for block, following in pairwise(blocks):
        if block in numbers and not numbers[block].title and counts[following.text] == 1:
            following.is_heading |= _is_title(following.text, may_be_quoted=True)


def _find_numbers(blocks: list[Block]) -> list[tuple[Block, HeadingNumber]]:
    numbers = resolve_heading_numbers([block.text for block in blocks])
    return [(block, number) for block, number in zip(blocks, numbers, strict=True) if number]


def _is_numbered_heading(block: Block, number: HeadingNumber) -> bool:
    title, is_in_digits = number.title, block.text[number.start].isdecimal()
    if number.label and number.is_certain:
        return number.label == "chapter" or not (Block(title).is_prose and len(title) > 40)
    if not (number.label or number.is_roman or is_in_digits):  # "One." may count, or be a heading
        return not ends_sentence(block.text) and (not title or number.has_punctuation)
    if not title or title.isupper() or not re.search(r"[^\W\d]", title):
        return not title or title.isupper()
    is_short = len(title) <= MAX_UNNUMBERED_HEADING_LENGTH and number.has_punctuation
    is_spaced = is_short and block.separation > Separation.NONE
    return (is_title_case(title) or is_spaced) and not title.endswith((*'.,;:"”!',))


def _is_title(text: str, may_be_quoted: bool = False) -> bool:
    text = text.strip("_")
    if may_be_quoted and text.isupper():
        text = text.strip("\"“”'‘’!?")
    if len(text) > MAX_UNNUMBERED_HEADING_LENGTH or not text[:1].isalpha() or ": " in text[:20]:
        return False
    is_complete = text[-1] not in ",;:!?\"'”’-—)]" and (text.isupper() or text[-1] != ".")
    return is_complete and is_title_case(text) and not THE_END.fullmatch(text)


def _is_displayed_title(block: Block) -> bool:
    is_uppercase = block.text.isupper() and not block.text.rstrip("_").endswith(".")
    min_separation = Separation.BLANK_LINE if is_uppercase else Separation.DISPLAYED
    return block.separation >= min_separation and _is_title(block.text)


def unmark_lists(draft: Draft) -> None:
    """Unmark inferred headings that are the consecutive items of a numbered list."""
    for is_heading, run in groupby(draft.list_story_blocks(), lambda block: block.is_heading):
        items = [b for b, n in _find_numbers(list(run)) if not n.label] if is_heading else []
        for block in items if len(items) >= MIN_LIST_LENGTH else ():
            block.is_heading = False


def resolve_title_page(draft: Draft) -> None:
    """Unmark the headings of the title page, and take a missing title and author from it."""
    blocks = draft.list_story_blocks()
    headings = [block for block in blocks if block.is_heading]
    chapters = {b for b, _ in _find_numbers(headings)}
    chapters |= {block for block in headings if SECTION_NAME.match(block.text)}
    page = list(takewhile(lambda block: block not in chapters, blocks))
    min_length = MAX_DEDICATION_LENGTH
    if not chapters or sum(len(block.text) for block in page) > MAX_TITLE_PAGE_LENGTH:
        page, min_length = list(takewhile(lambda block: not block.is_prose, page)), 0
    names = {_fold_name(draft.title), _fold_name(draft.author)}
    _infer_metadata(draft, page)
    for block, following in zip(page, blocks[1:], strict=False):
        has_text = following.is_prose and len(following.text) > min_length
        is_name = _fold_name(block.text) in names or BYLINE.fullmatch(block.text)
        is_only_title = block is blocks[0] and not chapters and len(headings) == 1
        block.is_heading &= is_only_title or (has_text and not is_name)
    names.add(_fold_name(draft.author))
    for block, following in pairwise([*blocks, Block("")]):
        is_half_title = _fold_name(block.text) == _fold_name(draft.title) and following.is_heading
        if block.is_heading and block not in chapters:
            is_closing = THE_END.fullmatch(block.text) or _fold_name(block.text) in names
            is_closing = is_closing and block is not blocks[0] and not following.is_prose
            block.is_heading = not (is_half_title or is_closing)


def _fold_name(text: str) -> str:
    return re.sub(r"[\W_]", "", text[:MAX_HEADING_LENGTH]).casefold()


def _infer_metadata(draft: Draft, page: list[Block]) -> None:
    if not draft.title and page and page[0].is_heading:
        draft.title = collapse_whitespace(page[0].text.replace("_", "").partition("\nby ")[0])
    lines = [line.strip("_ ") for block in page[:6] for line in block.text.split("\n")]
    for line, following in pairwise([*lines, ""]):
        if byline := BYLINE.fullmatch(f"by {following}" if line.lower() == "by" else line):
            draft.author = draft.author or byline[1]


def punctuate_headings(draft: Draft) -> None:
    """Put a period between a heading's number and its title, which marks it as a number."""
    for block, number in _find_numbers([b for b in draft.list_story_blocks() if b.is_heading]):
        is_in_words = not (number.label or number.is_roman or block.text[number.start].isdecimal())
        if number.title and not number.has_punctuation and not is_in_words:
            offset = block.start + number.end
            draft.replacements.append(Replacement(offset, offset, "."))
