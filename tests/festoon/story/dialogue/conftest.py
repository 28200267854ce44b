import pytest

from festoon.story.books.plain import parse_plain_text
from festoon.story.dialogue.attribution import attribute_book


@pytest.fixture(scope="session")
def get_lines():
    """Return a function from paragraphs to the (speaker, text) of each quotation."""

    def attribute_paragraphs(*paragraphs):
        book = parse_plain_text("\n\n".join(paragraphs))
        return [
            (story.characters[turn.speaker].name, book.text[quotation.start : quotation.end])
            for story in attribute_book(book)
            for turn in story.turns
            for quotation in turn.quotations
        ]

    return attribute_paragraphs


@pytest.fixture(scope="session")
def get_speakers(get_lines):
    return lambda *paragraphs: [speaker for speaker, _ in get_lines(*paragraphs)]
