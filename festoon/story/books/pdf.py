"""Reader for the text layer of a PDF: PDFium's characters, grouped into lines."""

import ctypes
import math
import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO, NamedTuple

import pypdfium2
from pypdfium2 import raw as pdfium

from festoon.story.books import inline
from festoon.story.books.book import Book
from festoon.story.books.draft import Draft, clean_property
from festoon.story.books.pdf_layout import TextLine, TextPage, build_blocks
from festoon.story.books.structure import build_compact_book
from festoon_core.errors import FestoonError

MAX_PAGE_COUNT = 5000
MAX_CHARACTER_COUNT = 8_000_000
MIN_TEXT_PAGE_SHARE = 0.1
MIN_COVER_AREA_SHARE = 0.3
ITALIC_FLAG = 1 << 6
TOKEN = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)*|\d+|[*†‡]+")
LINE_END = re.compile(r"[\x02\ufffe]|[\r\n]")
"""PDFium replaces a hyphen at the end of a line, and the line break, with one of the first two."""
_pdfium_lock = threading.Lock()  # PDFium is not thread-safe


class Token(NamedTuple):
    start: int
    end: int
    baseline: float
    size: float
    is_italic: bool
    is_bold: bool
    is_rotated: bool
    """Rotated and curved text has no common baseline, so it is read in drawing order."""


@contextmanager
def open_pdf(file: BinaryIO, path: Path) -> Iterator[pypdfium2.PdfDocument]:
    """Yield the document, and convert PDFium's errors in the block to `FestoonError`."""
    try:
        with _pdfium_lock, pypdfium2.PdfDocument(file) as document:
            yield document
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            message = "the PDF is encrypted; expected a copy without a password or DRM"
            raise FestoonError(message, path) from None
        raise FestoonError(f"invalid PDF, damaged or truncated: {error}", path) from None


def read_pdf(file: BinaryIO, path: Path) -> Book:
    with open_pdf(file, path) as document:
        if len(document) > MAX_PAGE_COUNT:
            raise FestoonError(f"the PDF exceeds the limit of {MAX_PAGE_COUNT:,} pages", path)
        pages = list(_read_pages(document, path))
        title, author = (
            clean_property(document.get_metadata_value(key)) for key in ("Title", "Author")
        )
    _check_text_layer(pages, path)
    book = build_compact_book(Draft.from_blocks(build_blocks(pages), title))
    image_area = sum(
        (right - left) * (top - bottom) for left, bottom, right, top in pages[0].images
    )
    has_cover = image_area > MIN_COVER_AREA_SHARE * pages[0].width * pages[0].height
    cover = str(path.resolve()) if has_cover and path.is_file() else ""
    return replace(book, author=book.author or author, cover=cover)


def _check_text_layer(pages: list[TextPage], path: Path) -> None:
    text_page_count = sum(any(re.search(r"[^\W\d]", t.text) for t in page.lines) for page in pages)
    if text_page_count <= MIN_TEXT_PAGE_SHARE * len(pages):
        message = f"{len(pages) - text_page_count} of {len(pages)} pages have no text"
        raise FestoonError(f"{message}, as in a scanned PDF; run OCR on it first", path)
    sample = "".join(line.text for page in pages[:20] for line in page.lines)
    if len(re.findall(r"[\x0e-\x1f\ue000-\uf8ff\ufffd]", sample)) > 0.2 * len(sample):
        raise FestoonError("the PDF's fonts do not map to characters; run OCR on it first", path)


def _read_pages(document: pypdfium2.PdfDocument, path: Path) -> Iterator[TextPage]:
    character_count = 0
    for page in document:
        text_page = page.get_textpage()
        if (character_count := character_count + text_page.count_chars()) > MAX_CHARACTER_COUNT:
            message = f"the PDF exceeds the limit of {MAX_CHARACTER_COUNT:,} characters"
            raise FestoonError(message, path)
        images = page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE], max_depth=1)
        bounds = [image.get_bounds() for image in images]
        width, height = page.get_size()
        yield TextPage(width, height, _PageReader(text_page).read_lines(), bounds)
        page.close()


def _are_in_one_row(first: Token, second: Token) -> bool:
    is_level = abs(first.baseline - second.baseline) < 0.7 * max(first.size, second.size)
    return is_level or (first.is_rotated and second.is_rotated)


class _PageReader:
    """Queries the position and the font once for each word, not for each character."""

    def __init__(self, text_page: pypdfium2.PdfTextPage) -> None:
        self.text_page = text_page
        self.text: str = text_page.get_text_range()
        if len(self.text) != (count := text_page.count_chars()):  # offsets must be indices
            codes = (pdfium.FPDFText_GetUnicode(text_page, index) for index in range(count))
            self.text = "".join(
                chr(c) if c < 0xD800 or 0xDFFF < c < 0x110000 else " " for c in codes
            )

    def read_lines(self) -> list[TextLine]:
        rows: list[list[Token]] = []
        for token in self._read_tokens():
            last = rows[-1][-1] if rows else None
            if last and _are_in_one_row(last, token):
                rows[-1].append(token)
            else:
                rows.append([token])
        lines, start = [], 0
        for row, following in zip(rows, [*rows[1:], None], strict=False):
            end = len(self.text)
            if following:
                span = row[-1].end, following[0].start
                match = LINE_END.search(self.text, *span)
                end = match.end() if match else self.text.rfind(" ", *span) + 1 or span[1]
            lines.append(self._build_line(row, start, end))
            start = end
        return lines

    def _read_tokens(self) -> Iterator[Token]:
        handle, matrix = self.text_page.raw, pdfium.FS_MATRIX()
        x, y, flags = ctypes.c_double(), ctypes.c_double(), ctypes.c_int()
        name = ctypes.create_string_buffer(256)
        for match in TOKEN.finditer(self.text):
            index = match.end() - 1  # the first character may be a drop capital
            pdfium.FPDFText_GetCharOrigin(handle, index, x, y)
            pdfium.FPDFText_GetMatrix(handle, index, matrix)
            pdfium.FPDFText_GetFontInfo(handle, index, name, len(name), flags)
            size = pdfium.FPDFText_GetFontSize(handle, index) * math.hypot(matrix.a, matrix.b)
            font = name.value.lower()
            is_slanted = abs(matrix.c) > 0.1 * abs(matrix.d) and not matrix.b
            is_italic = flags.value & ITALIC_FLAG or b"ital" in font or b"obliq" in font
            style = (
                bool(is_italic or is_slanted),
                b"bold" in font,
                abs(matrix.b) > 0.03 * abs(matrix.a),
            )
            yield Token(*match.span(), y.value, size, *style)

    def _build_line(self, tokens: list[Token], start: int, end: int) -> TextLine:
        sizes: Counter[float] = Counter()
        for token in tokens:
            sizes[token.size] += token.end - token.start
        main = max(tokens, key=lambda token: sizes[token.size])
        parts: list[str] = []
        offset, is_italic = start, False
        for token in tokens:
            gap, text = self._extract_text(offset, token.start), self.text[token.start : token.end]
            shift = (token.baseline - main.baseline) / (main.size or 1)
            is_word = token.is_rotated or (text.isalpha() and gap[-1:].isspace())
            if token.size < 0.9 * main.size and abs(shift) > 0.1 and not is_word:
                style = inline.SUPERSCRIPT if shift > 0 else inline.SUBSCRIPT
                parts += gap.rstrip(), style.format(text)
            elif token.is_italic and is_italic and not re.search('["“”]', gap):
                parts.append(inline.ITALIC.format(gap + text))
            else:
                parts += gap, inline.ITALIC.format(text) if token.is_italic else text
            offset, is_italic = token.end, token.is_italic
        text = " ".join(("".join(parts) + self._extract_text(offset, end)).split())
        text = re.sub("\xad$", "-", text)
        raw = self.text[start:end]
        left = self.text_page.get_charbox(end - len(raw.lstrip()), loose=True)[0]
        right = self.text_page.get_charbox(start + len(raw.rstrip()) - 1, loose=True)[2]
        is_bold = all(token.is_bold for token in tokens)
        return TextLine(text, left, right, main.baseline, round(main.size, 1), is_bold)

    def _extract_text(self, start: int, end: int) -> str:
        text = self.text[start:end].replace("\x02", "-").replace("\ufffe", "-")
        return text.translate(inline.CONTROL_CHARACTERS)
