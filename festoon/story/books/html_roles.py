"""What an HTML, EPUB or DTBook element is, by its tag, its semantics and its style."""

import re
from collections.abc import Mapping

from festoon.story.books.draft import Reason
from festoon_core.wordlists import parse_word_set

type Attributes = Mapping[str, str]

HEADING_TAGS = parse_word_set("h1 h2 h3 h4 hgroup hd doctitle")
BLOCK_TAGS = HEADING_TAGS | parse_word_set("""
    address article aside blockquote body caption center dd details dialog div dl dt fieldset
    figcaption figure footer form h5 h6 header hr legend li main menu nav ol p pre section summary
    table tr ul author byline dateline docauthor line linegroup note poem prodnote sidebar text
""")  # fmt: skip
IGNORED_TAGS = parse_word_set(
    "script style template noscript rt rp button select textarea desc metadata epub:case"
)
"""Their content is not text of the book, or repeats it."""
VERSE_NAMES = parse_word_set(
    "poem poetry verse stanza song linegroup z3998:poem z3998:verse z3998:song z3998:hymn"
)
STANZA_NAMES = parse_word_set("stanza linegroup lg")
SPEAKER_NAMES = parse_word_set("z3998:persona speaker")
DIRECTION_NAMES = parse_word_set("z3998:stage-direction stage-direction stagedir stage direction")
_NAMES_BY_REASON = {
    Reason.CAPTION: "caption figcaption prodnote wp-caption-text svg",
    Reason.CONTENTS: "toc loi lot landmarks page-list pagelist index",
    Reason.IMPRINT: "imprint colophon copyright-page halftitlepage",
    Reason.LICENCE: "pg-boilerplate",
    Reason.LINE_NUMBER: "linenum lineno linenumber line-number line-num line-no lnum ln",
    Reason.NAVIGATION: "nav navigation backlink",
    Reason.NOTE: "footnote footnotes endnote endnotes rearnote rearnotes sidenote annotation",
    Reason.NOTE_MARK: "noteref fnanchor footnote-ref annoref",
    Reason.PAGE_NUMBER: "pagenum pageno pagebreak page-number pagenumber",
    Reason.TRANSCRIBER_NOTE: "transnote tnote trnote tnotes transcriber transcribers-note",
}
_REASONS = {name: reason for reason, names in _NAMES_BY_REASON.items() for name in names.split()}
_AMBIGUOUS_CLASSES = parse_word_set("index lot")
_HIDING_STYLE = re.compile(r"(?i)display\s*:\s*none|visibility\s*:\s*hidden")
_SIMPLE_SELECTOR = re.compile(r"\w*[.#][\w-]+")


def list_names(tag: str, attributes: Attributes) -> set[str]:
    """Return the element's tag, classes, ARIA roles and EPUB types, in lower case."""
    semantics = f"{attributes.get('role', '')} {attributes.get('epub:type', '')}".lower().split()
    classes = [] if tag in ("html", "body") else attributes.get("class", "").lower().split()
    return {
        tag,
        *(name.removeprefix("doc-") for name in {*classes} - _AMBIGUOUS_CLASSES | {*semantics}),
    }


def find_omission_reason(
    tag: str, attributes: Attributes, names: set[str], hiding_selectors: set[str]
) -> Reason | None:
    if tag in BLOCK_TAGS and "pagebreak" in attributes.get("class", ""):
        names = names - {"pagebreak"}  # a paragraph that starts a page
    if reason := min((_REASONS[name] for name in names if name in _REASONS), default=None):
        return reason
    if tag == "note" or (tag != "div" and attributes.get("epub:type") == "note"):
        return Reason.NOTE
    selectors = [f".{name}" for name in attributes.get("class", "").split()]
    selectors.append(f"#{attributes.get('id')}")
    is_hidden = any(s in hiding_selectors or tag + s in hiding_selectors for s in selectors)
    if is_hidden or "hidden" in attributes or _HIDING_STYLE.search(attributes.get("style", "")):
        return None if tag in ("html", "body") else Reason.HIDDEN
    return None


def find_hiding_selectors(style_sheet: str) -> set[str]:
    """Return the class and id selectors that hide an element in every medium."""
    selectors: set[str] = set()
    preludes: list[str] = []
    style_sheet = re.sub(r"(?s)/\*.*?(?:\*/|\Z)", "", style_sheet)
    for text, brace in re.findall(r"([^{}]*)([{}]|\Z)", style_sheet):
        if brace == "{":
            preludes.append(text.rpartition(";")[2])
        elif preludes and (prelude := preludes.pop()) and not preludes:
            names = set(filter(_SIMPLE_SELECTOR.fullmatch, map(str.strip, prelude.split(","))))
            if _HIDING_STYLE.search(text):
                selectors |= names
            elif "display" in text:
                selectors -= names
    return selectors


def is_emphasis(tag: str, attributes: Attributes) -> bool:
    if tag == "i":  # these attributes mark a ship's name or a foreign word
        return not {"epub:type", "lang", "xml:lang"} & attributes.keys()
    styling = attributes.get("style", "") + attributes.get("class", "")
    return tag == "em" or (tag == "span" and "italic" in styling)


def is_superscript(tag: str, attributes: Attributes) -> bool:
    return tag == "sup" or "vertical-align:super" in attributes.get("style", "").replace(" ", "")
