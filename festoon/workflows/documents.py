"""Running text as corpus entries, one for each sentence."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from festoon.corpus.manifest import CorpusEntry
from festoon.corpus.running_text import SUBTITLE_SUFFIXES, RunningText, read_subtitles
from festoon_core.errors import SourceLocation
from festoon_core.text import read_standard_input, read_text
from frontend.pipeline import FrontEnd
from frontend.text.document import read_sentences
from frontend.utterance import Utterance

BOOK_SUFFIXES = (".epub", ".docx", ".html", ".htm", ".xhtml", ".md", ".markdown")


def read_document(path: Path) -> RunningText:
    """Read subtitles, a book, or else plain text or markup. "-" is standard input."""
    if path.suffix.lower() in SUBTITLE_SUFFIXES:
        return read_subtitles(path)
    if path.suffix.lower() not in BOOK_SUFFIXES:
        return RunningText(read_standard_input() if path == Path("-") else read_text(path))
    from festoon.story.books.reader import read_book

    book = read_book(path)
    return RunningText("\n\n".join(map(book.get_text, book.paragraphs)))


def split_document(template: CorpusEntry, text: str, front_end: FrontEnd) -> list[CorpusEntry]:
    """Return a copy of `template` for each sentence of `text`, which is not yet annotated."""
    sentences = read_sentences(text, language=front_end.language)
    entries = number_sentences(template._replace(document=None), sentences)
    return [entry._replace(parsed=sentence) for entry, sentence in entries]


def number_sentences(
    template: CorpusEntry, sentences: Iterable[Utterance], text: str = ""
) -> Iterator[tuple[CorpusEntry, Utterance]]:
    """Yield an entry for each sentence. Given their `text`, its location has the line."""
    line, offset, location = 1, 0, template.location
    for number, sentence in enumerate(sentences, 1):
        if text and location:
            line, offset = line + text.count("\n", offset, sentence.offset), sentence.offset
            location = SourceLocation(location.source, line)
        sentence.id, words = f"{template.id}_{number:05}", re.sub(r"\s+", " ", sentence.text)
        yield template._replace(id=sentence.id, text=words, location=location), sentence
