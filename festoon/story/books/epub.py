"""Reader for EPUB 2 and 3: the documents of the spine, in order, and the cover."""

import posixpath
import re
from dataclasses import replace
from urllib.parse import unquote

from lxml import etree

from festoon.story.books.archive import Archive
from festoon.story.books.book import Book
from festoon.story.books.draft import Block, Draft, Reason
from festoon.story.books.html import BlockCollector
from festoon.story.books.html_roles import find_hiding_selectors
from festoon.story.books.structure import build_compact_book
from festoon_core.errors import FestoonError
from festoon_core.text import decode_text, normalize_newlines

CONTAINER_MEMBER = "META-INF/container.xml"
ENCRYPTION_MEMBER = "META-INF/encryption.xml"
TEXT_MEDIA_TYPE = re.compile("html|dtbook|oeb1-document")


class Package:
    """The package document, which lists the members of an EPUB."""

    def __init__(self, archive: Archive) -> None:
        root_file = archive.parse_xml(CONTAINER_MEMBER).find(".//{*}rootfile[@full-path]")
        if root_file is None:
            raise FestoonError(f"invalid EPUB: {CONTAINER_MEMBER} has no rootfile", archive.path)
        self.archive = archive
        self.name = self._find_member("", root_file.get("full-path"))
        self.root = archive.parse_xml(self.name)
        self.items = {item.get("id"): item for item in self.root.iterfind(".//{*}item")}

    def _find_member(self, directory: str, url: str) -> str:
        names = [posixpath.normpath(posixpath.join(directory, u)) for u in (unquote(url), url)]
        return next((name for name in names if name in self.archive.members), names[0])

    def get_member_name(self, item: etree._Element) -> str:
        return self._find_member(posixpath.dirname(self.name), item.get("href", ""))

    def resolve_fallback(self, item: etree._Element) -> etree._Element:
        """Return the first text document in the fallback chain of `item`, or else `item`."""
        candidate: etree._Element | None = item
        for _ in self.items:  # the chain may be a cycle
            if candidate is None:
                break
            if TEXT_MEDIA_TYPE.search(candidate.get("media-type", "html")):
                return candidate
            candidate = self.items.get(candidate.get("fallback", ""))
        return item

    def find_cover_member(self) -> str | None:
        meta = self.root.find(".//{*}meta[@name='cover']")
        items = [i for i in self.items.values() if "cover-image" in i.get("properties", "").split()]
        if meta is not None and meta.get("content") in self.items:
            items.append(self.items[meta.get("content")])
        items += (item for key, item in self.items.items() if "cover" in str(key).lower())
        names = (
            self.get_member_name(item)
            for item in items
            if re.fullmatch("image/(?!svg).*", item.get("media-type", ""))
        )
        return next((name for name in names if name in self.archive.members), None)


def read_epub(archive: Archive) -> Book:
    package, collector = Package(archive), BlockCollector(archive.path)
    encrypted_names = _find_encrypted_members(archive)
    for item in package.items.values():
        name = package.get_member_name(item)
        if (
            item.get("media-type") == "text/css"
            and name in archive.members.keys() - encrypted_names
        ):
            style_sheet = archive.read_member(name).decode(errors="replace")  # selectors are ASCII
            collector.hiding_selectors |= find_hiding_selectors(style_sheet)
    for reference in package.root.iterfind(".//{*}itemref"):
        if (identifier := reference.get("idref")) not in package.items:
            raise FestoonError(f"invalid EPUB: spine item {identifier} is missing", archive.path)
        item = package.resolve_fallback(package.items[identifier])
        if package.get_member_name(item) in encrypted_names:
            raise FestoonError("encrypted with DRM; expected a DRM-free copy", archive.path)
        _add_item(collector, package, item, is_linear=reference.get("linear") != "no")
    title, author = (package.root.findtext(f".//{{*}}{tag}", "") for tag in ("title", "creator"))
    book = build_compact_book(Draft.from_blocks(collector.blocks, title, author))
    has_cover = package.find_cover_member() and archive.path.is_file()
    return replace(book, cover=str(archive.path.resolve()) if has_cover else "")


def _add_item(
    collector: BlockCollector, package: Package, item: etree._Element, is_linear: bool
) -> None:
    archive, name = package.archive, package.get_member_name(item)
    media_type = item.get("media-type", "html")
    is_text = TEXT_MEDIA_TYPE.search(media_type) or "svg" in media_type
    if not is_text or not (is_linear or name in archive.members):
        collector.blocks.append(Block(name, reason=Reason.IMAGE))
        return
    document = decode_text(archive.read_member(name), f"{archive.path}: {name}", is_markup=True)
    if "svg" in media_type:  # a page of a picture book, whose text elements are the story
        document = re.sub(r"<(/?)svg\b", r"<\1div", document)
    is_navigation = "nav" in item.get("properties", "").split()
    reason = Reason.CONTENTS if is_navigation else None if is_linear else Reason.NOTE
    collector.add_document(normalize_newlines(document), reason)


def _find_encrypted_members(archive: Archive) -> set[str]:
    """Return the encrypted members. Many books without DRM obfuscate their fonts."""
    if ENCRYPTION_MEMBER not in archive.members:
        return set()
    references = archive.parse_xml(ENCRYPTION_MEMBER).iterfind(".//{*}CipherReference")
    return {unquote(reference.get("URI", "")).lstrip("/") for reference in references}
