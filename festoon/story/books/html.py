"""Conversion of HTML, XHTML and DTBook into blocks of plain text."""

import html
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from lxml import etree

from festoon.story.books import html_roles as roles, inline
from festoon.story.books.book import Book
from festoon.story.books.draft import Block, Draft, Reason, Separation, collapse_whitespace
from festoon.story.books.html_roles import BLOCK_TAGS, HEADING_TAGS, Attributes
from festoon.story.books.structure import build_compact_book
from festoon_core.errors import FestoonError

MAX_DEPTH = 2000
SELF_CLOSING_RAW_TEXT_TAG = re.compile(r"<(?:title|script|style|textarea|iframe)\b[^<>]*/>")
"""Valid in XHTML, but an HTML parser reads the rest of the document as its content."""
CDATA_SECTION = re.compile(r"(?s)<!\[CDATA\[(.*?)(?:\]\]>|\Z)")
NOTE_TAGS = ("p", "li", "dd", "aside", "div")


@dataclass(slots=True, eq=False)
class OpenElement:
    """An unclosed element. The flags are inherited from its ancestors."""

    tag: str = ""
    names: set[str] = field(default_factory=set)
    reason: Reason | None = None
    is_ignored: bool = False
    is_heading: bool = False
    is_italic: bool = False
    is_bold: bool = False
    is_preformatted: bool = False
    is_verse: bool = False
    is_in_stanza: bool = False
    text_format: str = "{}"
    chunk_index: int = 0
    """The length of `BlockCollector.chunks` when the element started."""
    link_target: str = ""


class BlockCollector:
    """An lxml parser target that collects the blocks of successive documents."""

    def __init__(self, path: Path | str) -> None:
        self.path = path
        self.blocks: list[Block] = []
        self.title = self.author = ""
        self.hiding_selectors: set[str] = set()
        self.note_ids: set[str] = set()
        """The targets of the note marks so far."""
        self.stack = [OpenElement()]
        self.chunks: list[str] = []
        self.omitted_chunks: list[str] = []
        self.omitted_blocks: list[Block] = []
        """They follow the open paragraph."""
        self.initial = ""
        self.has_text = self.has_regular_weight = self.awaits_speech = False

    def add_document(self, document: str, reason: Reason | None = None) -> None:
        """Parse `document`, fetching no links. With a `reason`, all of it is left out."""
        document = _expand_entities(document, self.path) if "<!ENTITY" in document else document
        document = CDATA_SECTION.sub(lambda match: html.escape(match[1], quote=False), document)
        self.stack = [OpenElement(reason=reason)]
        parser = etree.HTMLParser(target=self, encoding="utf-8", no_network=True, huge_tree=True)
        parser.feed(SELF_CLOSING_RAW_TEXT_TAG.sub("", document).encode() or b" ")
        parser.close()

    def start(self, tag: str, attributes: Attributes) -> None:
        if len(self.stack) > MAX_DEPTH:
            message = f"element nesting exceeds the depth limit of {MAX_DEPTH}"
            raise FestoonError(message, self.path)
        parent, names = self.stack[-1], roles.list_names(tag, attributes)
        self._add_boundary(tag, names, "“")
        if attributes.get("id", attributes.get("name")) in self.note_ids and not self.has_text:
            self._mark_note(tag, names)
        is_superscript = roles.is_superscript(tag, attributes)
        element = OpenElement(
            tag,
            names,
            parent.reason
            or roles.find_omission_reason(tag, attributes, names, self.hiding_selectors),
            parent.is_ignored or tag in roles.IGNORED_TAGS,
            parent.is_heading or tag in HEADING_TAGS,
            parent.is_italic or roles.is_emphasis(tag, attributes),
            parent.is_bold or tag in ("b", "strong", "center") or "center" in names,
            parent.is_preformatted or tag == "pre",
            parent.is_verse or not names.isdisjoint(roles.VERSE_NAMES),
            parent.is_in_stanza or not names.isdisjoint(roles.STANZA_NAMES),
            inline.SUPERSCRIPT if is_superscript else parent.text_format,
            len(self.chunks),
            attributes.get("href", "").partition("#")[2],
        )
        element.text_format = inline.SUBSCRIPT if tag == "sub" else element.text_format
        self.stack.append(element)
        if tag == "meta" and attributes.get("name", "").lower() in ("author", "dc:creator"):
            self.author = self.author or attributes.get("content", "")
        elif tag == "img":
            self._add_image(collapse_whitespace(attributes.get("alt", "")))

    def end(self, tag: str) -> None:
        element, parent = self.stack[-1], self.stack[-2]
        if element.reason and (tag in BLOCK_TAGS or not parent.reason):
            self._flush_omitted(element.reason)
        elif not element.reason:
            self._finish_inline(element)
        if element.is_heading and not parent.is_heading:
            self._flush_block()
        elif tag in BLOCK_TAGS and not (parent.is_heading or parent.is_in_stanza):
            self.awaits_speech &= tag == "dt"
            self._add_boundary(tag, element.names, "")
        self.stack.pop()
        if tag != "br":
            self._add_boundary(tag, element.names, "”")

    def data(self, text: str) -> None:
        element = self.stack[-1]
        text = text.translate(inline.CONTROL_CHARACTERS)
        if element.tag == "style":
            self.hiding_selectors |= roles.find_hiding_selectors(text)
        elif element.tag == "title" and not (self.has_text or element.reason):
            self.title += text if not self.blocks else ""
        elif element.reason and not element.is_ignored:
            self.omitted_chunks.append(text)
        elif not element.is_ignored:
            self._add_text(text if element.is_preformatted else text.replace("\n", " "), element)

    def close(self) -> None:
        self.awaits_speech = False
        self._flush_block()

    def _add_text(self, text: str, element: OpenElement) -> None:
        if text.strip():
            if self.initial and not text.lstrip().startswith(self.initial):
                text = inline.join_initial(self.initial, text)
            self.initial, self.has_text, self.awaits_speech = "", True, False
            self.has_regular_weight |= not element.is_bold
        is_italic = element.is_italic and element.text_format == "{}"
        self.chunks.append((inline.ITALIC if is_italic else element.text_format).format(text))

    def _add_image(self, description: str) -> None:
        """An image of one letter is a decorated initial."""
        element = self.stack[-1]
        if inline.INITIAL.fullmatch(description) and not element.reason:
            self.initial = description
        elif description and not element.is_ignored:
            self.omitted_blocks.append(Block(description, reason=Reason.IMAGE))

    def _mark_note(self, tag: str, names: set[str]) -> None:
        """Leave out the element that a note mark links to, or the one that its anchor starts."""
        if tag in NOTE_TAGS:
            names.add("footnote")
        elif tag not in BLOCK_TAGS:
            block = next((e for e in reversed(self.stack) if e.tag in BLOCK_TAGS), None)
            if block and block.tag in ("p", "li", "dd"):
                for element in self.stack[self.stack.index(block) :]:
                    element.reason = element.reason or Reason.NOTE

    def _finish_inline(self, element: OpenElement) -> None:
        """Interpret the text of a link, a speaker's name or a stage direction."""
        is_speaker = not element.names.isdisjoint(roles.SPEAKER_NAMES)
        is_direction = not element.names.isdisjoint(roles.DIRECTION_NAMES)
        if not (element.link_target or is_speaker or is_direction):
            return
        before, raw = (
            "".join(self.chunks[max(0, element.chunk_index - 3) : element.chunk_index]),
            "".join(self.chunks[element.chunk_index :]),
        )
        text = raw.translate(inline.CONTROL_CHARACTERS).strip()
        is_attached = before[-1:].strip() or "\x03" in raw or not text.isalnum()
        if element.link_target and inline.NOTE_MARK.fullmatch(text):
            if before.strip() and is_attached:
                self.note_ids.add(element.link_target)
                self.omitted_blocks.append(Block(text, reason=Reason.NOTE_MARK))
                del self.chunks[element.chunk_index :]
        elif text and is_direction and text[0] not in "[(":
            self.chunks[element.chunk_index :] = [f"[{text}]"]
        elif text and is_speaker and not before.strip() and element.tag != "b":
            self.chunks[element.chunk_index :] = [f"{text.rstrip('.:')}: "]
            self.awaits_speech = True

    def _add_boundary(self, tag: str, names: set[str], quotation_mark: str) -> None:
        element = self.stack[-1]
        is_line = element.is_verse and ("line" in names or element.is_in_stanza)
        if element.reason:
            self.omitted_chunks.append(" " * (tag in BLOCK_TAGS or tag in ("br", "td")))
        elif tag == "br":
            self.chunks.append("\n")
        elif quotation_mark and tag in BLOCK_TAGS and (element.is_heading or is_line):
            self.chunks.append("\v")
        elif tag in BLOCK_TAGS and not ("line" in names and element.is_verse):
            self._flush_block()
        elif tag in ("td", "th"):
            self.chunks.append(" ")
        elif tag == "q":
            self.data(quotation_mark)

    def _flush_omitted(self, reason: Reason) -> None:
        if text := collapse_whitespace("".join(self.omitted_chunks)):
            self.omitted_blocks.append(Block(text, reason=reason))
        self.omitted_chunks = []

    def _flush_block(self) -> None:
        if self.awaits_speech:
            return
        element = self.stack[-1]
        text, marks = inline.format_inline("".join(self.chunks))
        if element.is_heading and not (self.has_text or element.reason) and self.omitted_blocks:
            is_image = self.omitted_blocks[-1].reason is Reason.IMAGE
            text = self.omitted_blocks.pop().text if is_image else text
        separation = Separation.NONE if self.has_regular_weight else Separation.DISPLAYED
        for part in [text] if element.is_heading else re.split(r"\n[^\S\v]*\n", text):
            if lines := [collapse_whitespace(line) for line in part.splitlines() if line.strip()]:
                is_verse = element.is_verse and len(lines) > 1 and not element.is_heading
                block = Block("\n".join(lines), 0, element.is_heading, is_verse, None, separation)
                self.blocks.append(block)
        self.blocks += [Block(mark, reason=Reason.NOTE_MARK) for mark in marks]
        self.blocks += self.omitted_blocks
        self.chunks, self.omitted_blocks = [], []
        self.has_text = self.has_regular_weight = False


def _expand_entities(document: str, path: Path | str) -> str:
    """Expand the entities of an internal DTD. libxml2 bounds the size of the result."""
    declared = set(re.findall(r"<!ENTITY\s+(\w+)", document))

    def replace_html_entity(match: re.Match[str]) -> str:
        return match[0] if match[1] in declared else html.escape(html.unescape(match[0]))

    source = re.sub(r"&([a-zA-Z]\w*);", replace_html_entity, document).lstrip().encode()
    parser = etree.XMLParser(resolve_entities="internal", no_network=True, encoding="utf-8")
    try:
        return etree.tostring(etree.fromstring(source, parser), encoding="unicode")
    except etree.XMLSyntaxError as error:
        raise FestoonError(f"declares entities, but is not valid XML: {error.msg}", path) from None


def parse_html(
    documents: Iterable[str], path: Path | str, title: str = "", author: str = ""
) -> Book:
    """Concatenate HTML `documents` into one book. Errors name `path`."""
    collector = BlockCollector(path)
    for document in documents:
        collector.add_document(document)
    metadata = title or collector.title, author or collector.author
    return build_compact_book(Draft.from_blocks(collector.blocks, *metadata))
