"""Conversion of a book into a script and a cast audiobook."""

from typing import TYPE_CHECKING

from festoon_core.lazy import export_lazily

if TYPE_CHECKING:
    from festoon.story.books.book import Book as Book
    from festoon.story.books.reader import read_book as read_book
    from festoon.story.rendering.chapters import Chapter as Chapter, list_chapters as list_chapters
    from festoon.story.rendering.timeline import Pauses as Pauses
    from festoon.story.script.file_format import (
        read_script as read_script,
        write_script as write_script,
    )
    from festoon.story.script.loading import make_script as make_script
    from festoon.story.script.model import (
        Line as Line,
        OmittedText as OmittedText,
        Role as Role,
        Script as Script,
    )
    from festoon.workflows.tell import Audiobook as Audiobook, tell as tell
    from festoon.workflows.tell_books import (
        BookResult as BookResult,
        audition_cast as audition_cast,
        tell_books as tell_books,
    )
else:
    __getattr__, __dir__ = export_lazily(__name__)
