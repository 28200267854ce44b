"""Reader for Word documents, which Mammoth converts to HTML with tracked changes accepted."""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import mammoth
from lxml import etree

from festoon.story.books.archive import Archive
from festoon.story.books.book import Book
from festoon.story.books.draft import clean_property
from festoon.story.books.html import parse_html
from festoon_core.errors import FestoonError

MAX_ELEMENT_COUNT = 1_000_000
"""Mammoth needs about 1 kB for each."""
MAX_STYLE_DEPTH = 10
STYLE_MAP = """
p[style-name^='toc '] => p.toc:fresh
p[style-name^='Contents '] => p.toc:fresh
p[style-name='table of figures'] => p.toc:fresh
p[style-name='caption'] => p.caption:fresh
p[style-name='Title'] => h1:fresh
p[style-name='Verse'] => div.stanza > p:fresh
p[style-name='Poem'] => div.stanza > p:fresh
p[style-name='Poetry'] => div.stanza > p:fresh
r[style-name='Emphasis'] => em
r[style-name='Subtle Emphasis'] => em
r[style-name='Intense Emphasis'] => em
highlight[color='hidden'] => span[hidden='']
br[type='page'] => br
br[type='column'] => br
"""
SKIPPED_PART = re.compile(r"(?:header|footer|theme|fontTable|settings)\d*\.xml$|customXml/")


def read_docx(archive: Archive) -> Book:
    relationships = archive.parse_xml("_rels/.rels")
    targets = {r.get("Type", "").rpartition("/")[2]: r.get("Target", "") for r in relationships}
    main_name = targets.get("officeDocument", "word/document.xml").lstrip("/")
    document = archive.parse_xml(main_name)
    if etree.QName(document).localname != "document":
        raise FestoonError("an Office file, but not a Word document", archive.path)
    if next(islice(document.iter(), MAX_ELEMENT_COUNT, None), None) is not None:
        message = f"the document exceeds the limit of {MAX_ELEMENT_COUNT:,} XML elements"
        raise FestoonError(message, archive.path)
    styles, numbering, properties = (
        archive.parse_xml(name) if name in archive.members else etree.Element("missing")
        for name in ("word/styles.xml", "word/numbering.xml", "docProps/core.xml")
    )
    _move_floating_text(document)
    styled_title = _normalize_paragraphs(document, styles, numbering)
    _normalize_runs(document)
    title, author = (clean_property(properties.findtext(n, "")) for n in ("{*}title", "{*}creator"))
    html = _convert_to_html(archive, main_name, document)
    book = parse_html([html.replace(">↑</a>", "></a>")], archive.path, styled_title or title)
    return replace(book, author=book.author or author)  # the property is often an account's name


def _get_namespace(element: etree._Element) -> str:
    return f"{{{etree.QName(element).namespace}}}"


def _get_value(element: etree._Element, path: str) -> str | None:
    """Return the `w:val` of the descendant at `path`: "" if it has none, None if it is absent."""
    child = element.find("/".join(f"{{*}}{name}" for name in path.split("/")))
    return None if child is None else child.get(f"{_get_namespace(child)}val", "")


def _move_floating_text(document: etree._Element) -> None:
    """Move text boxes after their anchors, and drop capitals into their paragraphs."""
    for choice in document.findall(".//{*}Choice"):
        if choice.find(".//{*}txbxContent") is not None:
            for fallback in choice.itersiblings("{*}Fallback"):
                fallback.clear()  # it repeats the text, or is a picture of it
    for box in reversed(document.findall(".//{*}txbxContent")):
        for anchor in islice(box.iterancestors("{*}p"), 1):
            for child in reversed(box):
                anchor.addnext(child)
    for frame in document.findall(".//{*}p/{*}pPr/{*}framePr"):
        paragraph = frame.getparent().getparent()
        if frame.get(f"{_get_namespace(frame)}dropCap", "none") != "none":
            for following in islice(paragraph.itersiblings("{*}p"), 1):
                following[:0] = paragraph.findall("{*}r")


class _ListLabels:
    """The labels that Word generates at the first level of lists: "Chapter 2", "3." or a dash."""

    def __init__(self, numbering: etree._Element) -> None:
        namespace = _get_namespace(numbering)
        levels = {
            definition.get(f"{namespace}abstractNumId"): definition.find("{*}lvl")
            for definition in numbering.iterfind("{*}abstractNum")
        }
        self.levels = {
            instance.get(f"{namespace}numId"): levels.get(_get_value(instance, "abstractNumId"))
            for instance in numbering.iterfind("{*}num")
        }
        self.counts: Counter[str | None] = Counter()

    def generate_label(self, list_id: str | None) -> str:
        if (level := self.levels.get(list_id)) is None:
            return ""
        template, start = _get_value(level, "lvlText") or "", _get_value(level, "start") or ""
        number = self.counts[list_id] + (int(start) if start.isdecimal() else 1)
        self.counts[list_id] += 1
        is_number = "%1" in template and "Letter" not in (_get_value(level, "numFmt") or "")
        return template.replace("%1", str(number)) if is_number or template in "-–—" else ""


def _iterate_properties(
    properties: etree._Element, styles_by_id: dict[str | None, etree._Element]
) -> Iterator[etree._Element]:
    """Yield a paragraph's `properties`, and then those that it inherits from its styles."""
    yield properties
    style_id = _get_value(properties, "pStyle")
    for _ in range(MAX_STYLE_DEPTH):
        if (style := styles_by_id.get(style_id)) is None:
            break
        yield from style.iterfind("{*}pPr")
        style_id = _get_value(style, "basedOn")


def _normalize_paragraphs(
    document: etree._Element, styles: etree._Element, numbering: etree._Element
) -> str:
    """Rewrite outline levels and list labels, which Mammoth ignores. Return the styled title."""
    namespace, labels, title = _get_namespace(document), _ListLabels(numbering), ""
    styles_by_id = {s.get(f"{namespace}styleId"): s for s in styles.iterfind("{*}style")}
    for properties in document.findall(".//{*}p/{*}pPr"):
        if _get_value(properties, "pStyle") == "Title" and not title:
            title = "".join(text.text or "" for text in properties.getparent().iter("{*}t"))
        chain = list(_iterate_properties(properties, styles_by_id))
        outline_level, list_id, list_level = (
            next((value for p in chain if (value := _get_value(p, path)) is not None), None)
            for path in ("outlineLvl", "numPr/numId", "numPr/ilvl")
        )
        if list_level in (None, "0") and (label := labels.generate_label(list_id)):
            run = etree.Element(f"{namespace}r")
            etree.SubElement(run, f"{namespace}t").text = f"{label} "
            properties.getparent().insert(0, run)
        if outline_level in ("0", "1", "2", "3"):
            properties[:] = [etree.Element(f"{namespace}pStyle", {f"{namespace}val": "Heading1"})]
    return title


def _normalize_runs(document: etree._Element) -> None:
    """Rewrite hidden text and simple fields, which Mammoth ignores."""
    namespace = _get_namespace(document)
    for vanish in document.iterfind(".//{*}r/{*}rPr/{*}vanish"):
        if vanish.get(f"{namespace}val") not in ("0", "false"):
            vanish.tag = f"{namespace}highlight"
            vanish.set(f"{namespace}val", "hidden")
    for field in document.iter("{*}fldSimple"):
        field.tag = f"{namespace}smartTag"  # Mammoth reads the children of this element


def _convert_to_html(archive: Archive, main_name: str, document: etree._Element) -> str:
    """Give Mammoth a copy with only the XML members, whose size `archive` has bounded."""
    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w") as zip_file:
        zip_file.writestr(main_name, etree.tostring(document))
        for name in archive.members.keys() - {main_name}:
            if name.endswith((".xml", ".rels")) and not SKIPPED_PART.search(name):
                zip_file.writestr(name, etree.tostring(archive.parse_xml(name)))
    try:
        return mammoth.convert_to_html(
            copy,
            style_map=STYLE_MAP,
            include_embedded_style_map=False,
            convert_image=mammoth.images.img_element(lambda _: {}),
        ).value
    except Exception as error:  # Mammoth does not validate, and has no exception type of its own
        raise FestoonError(
            f"invalid DOCX: {type(error).__name__}: {error}", archive.path
        ) from error
