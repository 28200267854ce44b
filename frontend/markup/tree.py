"""Parsing of markup into a tree whose text keeps its source offsets.

lxml validates the markup and parses the attributes, but reports no offsets, so a second scan of the
validated source supplies the text.
"""

import re
from dataclasses import dataclass, field
from html import unescape
from html.entities import html5

from lxml import etree

from festoon_core.errors import FestoonError, SourceLocation
from frontend.text.excerpt import Excerpt, build_line_error

MAX_CHARACTERS = 10_000_000
MAX_DEPTH = 100
MAX_ENTITIES = 200
MAX_ENTITY_CHARACTERS = 1_000
MAX_EXPANDED_CHARACTERS = 1_000_000

_QUOTED = r""""[^"]*+"|'[^']*+'"""
_TOKEN = re.compile(
    rf"""(?P<skipped> <!--.*?--> | <\?.*?\?> | <!DOCTYPE(?:[^>"'\[]|{_QUOTED}
                        | \[(?:<!--.*?-->|[^\]"']|{_QUOTED})*+\])*+> )
       | <!\[CDATA\[ (?P<literal>.*?) \]\]>
       | (?P<closing> </[^>]*+> )
       | (?P<opening> <(?=[^\W\d])(?:[^>"']|{_QUOTED})*+> )
       | (?P<reference> &\#?[\w.-]++; )
       | (?P<text> .[^<&]*+ )""",
    re.VERBOSE | re.DOTALL,
)
_REFERENCE = re.compile(r"&([\w.-]++);")
_STRAY = re.compile(r"&(?!#?[\w.-]++;)|<(?![^\W\d]|[/!?])")
_DECLARATION = re.compile(r"\A[\s\ufeff]*+(?:<\?xml\s[^>]*+>)?")
_PREFIX = re.compile(r"(?:<|\s(?=[\w.:-]++\s*+=))(?!xml(?:ns)?:)([A-Za-z_][\w.-]*+):")
_STANDARD_NAMESPACE = re.compile(r"https?://www\.w3\.org/(?:2001/10/synthesis|XML/|2001/XMLSchema)")
_ROOT = re.compile(r"[\s\ufeff]*+<(?:\?xml|!DOCTYPE|!--|(?:\w+:)?(?:speak|sable)\b)", re.IGNORECASE)


@dataclass(slots=True)
class MarkupElement:
    """An element. Tag and attribute names are lowercase; only a vendor's contain a colon."""

    name: str
    attributes: dict[str, str]
    start: int
    inner_start: int
    inner_end: int = 0
    end: int = 0
    children: list[MarkupElement | Excerpt] = field(default_factory=list)


def parse_markup(source: str) -> MarkupElement:
    """Return the root element of `source`, wrapping rootless markup in <speak>."""
    if len(source) > MAX_CHARACTERS:
        raise FestoonError(f"markup of more than {MAX_CHARACTERS:,} characters; split it up")
    has_root = bool(_ROOT.match(source))
    root = _parse_with_lxml(source, has_root)
    entities = _EntityTable(source, root)
    originals = root.iter(etree.Element) if has_root else root.iterdescendants(etree.Element)
    stack = [MarkupElement("speak", {}, 0, 0, len(source), len(source))]
    for token in _TOKEN.finditer(source):
        kind, (start, end) = token.lastgroup, token.span()
        if kind == "opening":
            entities.check_tag(token[0], start)
            element = _convert_element(next(originals), root, start, end)
            stack[-1].children.append(element)
            stack.append(element)
            if len(stack) > MAX_DEPTH + 1:
                raise build_line_error(source, start, f"tags nested more than {MAX_DEPTH} deep")
        if kind == "closing" or (kind == "opening" and token[0].endswith("/>")):
            element = stack.pop()
            element.inner_end, element.end = max(start, element.inner_start), end
        elif kind == "reference":
            text = entities.expand_reference(token[0], start)
            stack[-1].children.append(Excerpt.from_replacement(text, start, end))
        elif kind in ("text", "literal"):
            stack[-1].children.append(Excerpt.from_source(source, *token.span(kind)))
    if has_root:
        return next(child for child in stack[0].children if isinstance(child, MarkupElement))
    return stack[0]


def _parse_with_lxml(source: str, has_root: bool) -> etree._Element:
    """Parse `source`. The preprocessing preserves line numbers for error messages."""
    text = _DECLARATION.sub(lambda declaration: "\n" * declaration[0].count("\n"), source)
    text = _REFERENCE.sub(_expand_html_entity, text)
    if not has_root:
        escaped = _STRAY.sub(lambda stray: f"&#{ord(stray[0])};", text)
        text = f"<speak>{escaped}</speak>"
    text = _declare_prefixes(text)
    parser = etree.XMLParser(resolve_entities=False, load_dtd=False, no_network=True)
    try:
        return etree.fromstring(text.encode(errors="replace"), parser)
    except etree.XMLSyntaxError as error:
        message = re.sub(r", line \d+, column \d+$", "", error.msg).strip()
        if re.search("EntityRef|entity reference", message):
            message = "a bare &; write &amp;"
        elif "Excessive depth" in message:
            message = f"tags nested more than {MAX_DEPTH} deep"
        location = SourceLocation(None, error.lineno)
        raise FestoonError(f"malformed markup: {message[:200]}", location) from None


def _expand_html_entity(reference: re.Match[str]) -> str:
    """Replace an entity such as &eacute;, which SABLE's unloaded DTD declares."""
    characters = html5.get(f"{reference[1]};", "")
    return "".join(f"&#{ord(character)};" for character in characters) or reference[0]


def _declare_prefixes(text: str) -> str:
    """Declare missing namespace prefixes on the root; vendors' documents usually omit them."""
    root = next((token for token in _TOKEN.finditer(text) if token.lastgroup == "opening"), None)
    if root is None:
        return text
    prefixes = set(_PREFIX.findall(text)) - set(re.findall(r"xmlns:([\w.-]+)", root[0]))
    declarations = "".join(f' xmlns:{prefix}="urn:{prefix}"' for prefix in sorted(prefixes))
    offset = root.end() - 1 - root[0].endswith("/>")
    return text[:offset] + declarations + text[offset:]


def _convert_element(
    original: etree._Element, root: etree._Element, start: int, end: int
) -> MarkupElement:
    def convert_name(qualified_name: str | etree._Element) -> str:
        name = etree.QName(qualified_name)
        namespace = name.namespace or "urn:xsi"
        is_standard = namespace in ("urn:xsi", etree.QName(root).namespace)
        prefix = "" if is_standard or _STANDARD_NAMESPACE.match(namespace) else "vendor:"
        return prefix + name.localname.lower()

    attributes = {convert_name(name): value for name, value in original.attrib.items()}
    return MarkupElement(convert_name(original), attributes, start, end)


class _EntityTable:
    """The internal entities of a document, restricted to plain text of bounded size."""

    def __init__(self, source: str, root: etree._Element) -> None:
        self._source = source
        self._expanded = 0
        self._values: dict[str, str] = {}
        dtd = root.getroottree().docinfo.internalDTD
        offset = max(source.find("<!ENTITY"), 0)
        for count, entity in enumerate(dtd.iterentities() if dtd is not None else (), 1):
            name, content = entity.name, entity.content or ""
            if count > MAX_ENTITIES:
                raise build_line_error(source, offset, f"more than {MAX_ENTITIES} entities")
            if entity.system_url is not None:
                raise build_line_error(source, offset, f"entity {name} is external; inline it")
            if "<" in content:
                raise build_line_error(source, offset, f"entity {name} has tags; expected text")
            value = _REFERENCE.sub(lambda inner: self.expand_reference(inner[0], offset), content)
            if len(value) > MAX_ENTITY_CHARACTERS:
                message = f"entity {name} has more than {MAX_ENTITY_CHARACTERS:,} characters"
                raise build_line_error(source, offset, message)
            self._values[name] = value

    def expand_reference(self, reference: str, offset: int) -> str:
        name = reference[1:-1]
        if name.startswith("#") or (f"{name};" in html5 and name not in self._values):
            return unescape(reference)
        if name not in self._values:
            raise build_line_error(self._source, offset, f"entity {reference} is not declared")
        self._expanded += len(self._values[name])
        if self._expanded > MAX_EXPANDED_CHARACTERS:
            message = f"entities expand to more than {MAX_EXPANDED_CHARACTERS:,} characters"
            raise build_line_error(self._source, offset, message)
        return self._values[name]

    def check_tag(self, tag: str, offset: int) -> None:
        """Apply the expansion limits to the references in the attributes of `tag`."""
        for reference in _REFERENCE.finditer(tag):
            self.expand_reference(reference[0], offset)
