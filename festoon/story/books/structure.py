"""The stages that turn the blocks of any format into a book."""

from bisect import bisect_left
from dataclasses import replace
from itertools import accumulate

from festoon.story.books import apparatus, headings, line_breaks
from festoon.story.books.apparatus import find_imprint
from festoon.story.books.book import Book
from festoon.story.books.contents import omit_contents
from festoon.story.books.draft import Draft, Reason

MIN_STORY_RATIOS = {Reason.CAPTION: 1, Reason.HIDDEN: 3}
MIN_STORY_RATIOS |= dict.fromkeys((Reason.CONTENTS, Reason.NAVIGATION, Reason.NOTE), 50)
"""Text of each kind is the story if it is longer than this multiple of the rest."""


def build_book(draft: Draft) -> Book:
    """Separate the story of `draft` from the rest, and find its chapters and verse.

    `Book.text` is `draft.text`, unchanged.
    """
    headings.unmark_sentences(draft)
    _restore_marked_story(draft)
    apparatus.omit_gutenberg_licence(draft)
    apparatus.omit_bracketed_notes(draft)
    apparatus.omit_page_numbers(draft)
    apparatus.omit_imprint(draft)
    if infers_headings := sum(block.is_heading for block in draft.list_story_blocks()) < 2:
        headings.infer_headings(draft)
    omit_contents(draft, infers_headings)
    apparatus.omit_notes(draft)
    if infers_headings:
        headings.unmark_lists(draft)
    headings.unmark_letters(draft)
    headings.mark_chapter_titles(draft)
    headings.resolve_title_page(draft)
    headings.punctuate_headings(draft)
    line_breaks.mark_verse(draft)
    line_breaks.join_divided_words(draft)
    line_breaks.join_interrupted_paragraphs(draft)
    return draft.to_book()


def build_compact_book(draft: Draft) -> Book:
    """Like `build_book`, but `Book.text` holds only what is read aloud."""
    book = build_book(draft)
    texts = [book.get_text(paragraph) for paragraph in book.paragraphs]
    starts = list(accumulate((len(text) + 2 for text in texts), initial=0))
    paragraphs = tuple(
        paragraph._replace(start=start, end=start + len(text))
        for paragraph, start, text in zip(book.paragraphs, starts, texts, strict=False)
    )
    omitted = tuple(
        item._replace(offset=max(0, starts[bisect_left(book.paragraphs, (item.offset,))] - 1))
        for item in book.omitted
    )
    text = "\n\n".join(texts)
    return replace(book, text=text, paragraphs=paragraphs, omitted=omitted, replacements=())


def _restore_marked_story(draft: Draft) -> None:
    """Read a story that markup would leave out, such as one in captions or on hidden slides."""
    story = [b for b in draft.list_story_blocks() if not b.is_heading and find_imprint(b) != 0]
    story_length = sum(len(block.text) for block in story)
    for reason, min_ratio in MIN_STORY_RATIOS.items():
        blocks = [block for block in draft.blocks if block.reason is reason]
        lengths = [len(b.text) for b in blocks if b.is_prose or reason is Reason.CAPTION]
        if len(lengths) > (2 if story else 1) and sum(lengths) > min_ratio * story_length:
            for block in blocks:
                block.reason = None
