"""Reader for CommonMark, in which prose that only resembles markup stays text."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

from festoon.story.books.book import Book
from festoon.story.books.draft import ends_sentence
from festoon.story.books.html import parse_html
from festoon.story.books.html_roles import BLOCK_TAGS
from festoon_core.errors import FestoonError
from festoon_core.wordlists import parse_word_set

MAX_NESTING = 100
FRONT_MATTER = re.compile(r"--- *\n((?:[\w-]+:.*\n(?:[ -] .*\n|\n)*)+)(?:---|\.\.\.) *\n")
TAG = re.compile(
    r"""</?([a-z]\w*)(?:\s+(?:[\w:-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s<>]+)|hidden|open))*\s*/?>""",
    re.IGNORECASE,
)
AUTOLINK = re.compile(r"<(?:https?://|\w[\w.+-]*@)[^\s<>]*>")
VOID_TAGS = parse_word_set("br hr img wbr")
RAW_TEXT_TAGS = parse_word_set("script style")
PAIRED_TAGS = BLOCK_TAGS | parse_word_set(
    "a abbr b big cite code del em font i ins mark q s small span strong sub sup u"
    " td th tbody thead"
)
FALSE_SYNTAX = re.compile(
    r"(?m)\[(?=\^)"  # a note mark
    r"|^\[(?=[^\]\n]{1,80}\]:(?![ \t]*<?(?:\w+://|[./#]|[\w/-]+\.[a-z])))"  # "[Ann]: Hello."
    r"|(?<=^\d{4})\.(?= )"  # a year that starts a line
)
ESCAPED_BRACKET = "\ue03c"  # a private-use character, which stands for "<" during parsing


def parse_markdown(text: str, path: Path | str) -> Book:
    """Parse CommonMark. The title and author come from the front matter or the title page."""
    header = FRONT_MATTER.match(text)
    fields = dict(re.findall(r"""(?m)^(\w+): *["']?(.*?)["']? *$""", header[1])) if header else {}
    text = FALSE_SYNTAX.sub(r"\\\g<0>", _escape_false_tags(text[header.end() if header else 0 :]))
    parser = MarkdownIt("commonmark", {"breaks": True, "maxNesting": MAX_NESTING}).enable("table")
    tokens = parser.parse(text)
    if deep := next((token for token in tokens if token.level >= MAX_NESTING - 1), None):
        line = f" near line {deep.map[0] + 1}" if deep.map else ""
        raise FestoonError(f"lists or quotations{line} exceed the nesting limit", path)
    tokens = list(_insert_list_markers(tokens))
    document = parser.renderer.render(tokens, parser.options, {}).replace(ESCAPED_BRACKET, "&lt;")
    return parse_html([document], path, fields.get("title", ""), fields.get("author", ""))


def _insert_list_markers(tokens: list[Token]) -> Iterator[Token]:
    """Keep an item's number, and a dash before a sentence, which may introduce speech."""
    for token, content in zip_longest(tokens, tokens[2:]):
        yield token
        if token.type == "list_item_open":
            marker = Token("text", "", 0, content=f"{token.info}{token.markup} ")
            is_dash = token.markup == "-" and ends_sentence(content.content)
            if content.children and (token.info or is_dash):
                content.children.insert(0, marker)
            elif token.info:
                yield marker


def _escape_false_tags(text: str) -> str:
    """Replace each "<" that does not start a complete comment, link or known element."""
    last_closing = {match[1].lower(): match.start() for match in re.finditer(r"</(\w+)", text)}
    last_comment_end = text.rfind("-->")

    def replace_bracket(match: re.Match[str]) -> str:
        offset = match.start()
        if not (tag := TAG.match(text, offset)):
            is_comment = text.startswith("<!--", offset) and offset < last_comment_end
            return "<" if is_comment or AUTOLINK.match(text, offset) else ESCAPED_BRACKET
        name = tag[1].lower()
        starts_line = text[offset - 1 : offset] in ("", "\n") or tag[0].startswith("</")
        is_known = name in PAIRED_TAGS or (name in RAW_TEXT_TAGS and starts_line)
        is_element = name in VOID_TAGS or (is_known and last_closing.get(name, -1) >= offset)
        return "<" if is_element else ESCAPED_BRACKET

    return re.sub(r"(?<!\\)<", replace_bracket, text)
