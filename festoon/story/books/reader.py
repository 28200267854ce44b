"""Detection of a book's format, and dispatch to its parser."""

import io
import re
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from festoon.story.books.book import ALPHANUMERIC, MAX_BOOK_BYTES, Book
from festoon.story.books.plain import parse_plain_text
from festoon_core.errors import FestoonError
from festoon_core.text import decode_text, normalize_newlines, read_bytes

MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdown")
HTML_SUFFIXES = (".html", ".htm", ".xhtml")
HTML_SIGNATURE = re.compile(r"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html)\b", re.IGNORECASE)
UNSUPPORTED_SIGNATURES = {
    b"{\\rtf": "RTF",
    b"BOOKMOBI": "Kindle (may have DRM)",
    b"\xd0\xcf\x11\xe0": "Word 97 (.doc), or DOCX encrypted with a password",
}
FORMAT_NAMES = "plain text, EPUB, HTML, Markdown, DOCX or PDF"
MAX_PDF_BYTES = 1 << 30
HEADER_BYTES = 68  # the offset at which "BOOKMOBI" ends
PEEK_BYTES = 4096


def read_book(path: Path | str) -> Book:
    """Read a book, detecting its format from its content and suffix.

    Args:
        path: A plain text, EPUB, HTML, Markdown, DOCX or PDF file, or a pipe.

    Returns:
        The book. Its title defaults to the stem of `path`.

    Raises:
        FestoonError: The file is empty, corrupt, encrypted, scanned, too large or unsupported.
    """
    with open_seekable(Path(path)) as file:
        return parse_book(file, Path(path))


def open_seekable(path: Path) -> BinaryIO:
    """Open a regular file, or read a pipe or a device into memory, up to a limit."""
    return path.open("rb") if path.is_file() else io.BytesIO(read_bytes(path))


def peek_ascii(file: BinaryIO) -> str:
    """Return the ASCII characters at the start of `file`, in any encoding, and rewind it."""
    header = file.read(PEEK_BYTES)
    file.seek(0)
    return header.replace(b"\0", b"").decode("ascii", "ignore")


def _check_size(file: BinaryIO, path: Path, max_bytes: int) -> None:
    if file.seek(0, io.SEEK_END) > max_bytes:
        raise FestoonError(f"larger than the limit of {max_bytes >> 20} MB", path)
    file.seek(0)


def decode_file(file: BinaryIO, path: Path, max_bytes: int, is_markup: bool = False) -> str:
    _check_size(file, path, max_bytes)
    return normalize_newlines(decode_text(file.read(max_bytes), path, is_markup))


def parse_book(file: BinaryIO, path: Path) -> Book:
    """Parse the seekable `file`, opened from `path`; see `read_book`."""
    book = _parse_file(file, path)
    if not any(ALPHANUMERIC.search(book.get_text(paragraph)) for paragraph in book.paragraphs):
        raise FestoonError("the book is empty; expected at least one word", path)
    return replace(book, title=book.title or path.stem)


def _parse_file(file: BinaryIO, path: Path) -> Book:
    suffix = path.suffix.lower()
    is_html = bool(HTML_SIGNATURE.match(peek_ascii(file))) or suffix in HTML_SUFFIXES
    header = file.read(HEADER_BYTES)
    if not header:
        return Book("", ())
    for signature, name in UNSUPPORTED_SIGNATURES.items():
        if header.startswith(signature) or header.endswith(signature):
            raise FestoonError(f"unsupported format {name}; expected {FORMAT_NAMES}", path)
    if header.lstrip().startswith(b"%PDF-") or suffix == ".pdf":
        from festoon.story.books.pdf import read_pdf

        _check_size(file, path, MAX_PDF_BYTES)
        return read_pdf(file, path)
    if header.startswith(b"PK\3\4") or suffix in (".epub", ".docx"):
        return _parse_archive(file, path)
    text = decode_file(file, path, MAX_BOOK_BYTES, is_markup=is_html)
    if is_html:
        from festoon.story.books.html import parse_html

        return parse_html([text], path)
    if suffix in MARKDOWN_SUFFIXES:
        from festoon.story.books.markdown import parse_markdown

        return parse_markdown(text, path)
    return parse_plain_text(text)


def _parse_archive(file: BinaryIO, path: Path) -> Book:
    from festoon.story.books.archive import open_archive

    with open_archive(file, path) as archive:
        if archive.format_name == "DOCX":
            from festoon.story.books.docx import read_docx

            return read_docx(archive)
        from festoon.story.books.epub import read_epub

        return read_epub(archive)
