"""Bounded reading of the ZIP containers of EPUB and DOCX."""

import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from lxml import etree

from festoon.story.books.book import MAX_BOOK_BYTES
from festoon_core.errors import FestoonError

CORRUPTION_ERRORS = (
    zipfile.BadZipFile, zlib.error, etree.XMLSyntaxError,
    EOFError, NotImplementedError, OSError, ValueError,
)  # fmt: skip
COMPRESS_TYPES = zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED
"""The types that both formats allow. `zipfile` decompresses the others without a size limit."""
UTF8_FLAG = 1 << 11


class Archive:
    """Reads members into memory, up to MAX_BOOK_BYTES in total."""

    def __init__(self, zip_file: zipfile.ZipFile, path: Path, format_name: str) -> None:
        self.zip_file = zip_file
        self.path = path
        self.format_name = format_name
        self.members = {_decode_name(member): member for member in zip_file.infolist()}
        self.remaining_bytes = MAX_BOOK_BYTES

    def read_member(self, name: str) -> bytes:
        if not (member := self.members.get(unicodedata.normalize("NFC", name))):
            raise FestoonError(f"invalid {self.format_name}: member {name} is missing", self.path)
        if member.flag_bits & 1:
            raise FestoonError(f"member {name} is encrypted with a password", self.path)
        if member.compress_type not in COMPRESS_TYPES:
            message = f"member {name} has unsupported compress_type={member.compress_type}"
            raise FestoonError(f"{message}; expected stored or deflated", self.path)
        with self.zip_file.open(member) as file:
            data = file.read(self.remaining_bytes + 1)
        self.remaining_bytes -= len(data)
        if self.remaining_bytes < 0:
            message = f"the decompressed text exceeds the limit of {MAX_BOOK_BYTES >> 20} MB"
            raise FestoonError(message, self.path)
        return data

    def parse_xml(self, name: str) -> etree._Element:
        parser = etree.XMLParser(resolve_entities=False, no_network=True)
        return etree.fromstring(self.read_member(name).lstrip(), parser)


def _decode_name(member: zipfile.ZipInfo) -> str:
    """Return the member's name. Many archivers write UTF-8 without setting its flag."""
    name = member.filename
    if not member.flag_bits & UTF8_FLAG:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name)


@contextmanager
def open_archive(file: BinaryIO, path: Path) -> Iterator[Archive]:
    """Yield the archive, and convert any sign of corruption in the block to `FestoonError`."""
    format_name = "DOCX" if path.suffix.lower() == ".docx" else "EPUB"
    try:
        with zipfile.ZipFile(file) as zip_file:
            if {"META-INF/container.xml", "_rels/.rels"} & (names := set(zip_file.namelist())):
                format_name = "DOCX" if "_rels/.rels" in names else "EPUB"
            yield Archive(zip_file, path, format_name)
    except CORRUPTION_ERRORS as error:
        raise FestoonError(f"invalid {format_name}: {error}", path) from error
