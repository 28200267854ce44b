"""The Edinburgh Speech Tools' utterance file: items with features, linked in named relations."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from festoon_core.errors import FestoonError, SourceLocation

type EstItem = dict[str, str]
"""An item's features. One item can be in several relations."""
type Relations = dict[str, list[EstNode]]
type _Links = dict[int, tuple[EstItem, int, int]]
"""By node number: the item, and the numbers of its first child and next sibling (0 for none)."""

_HEADER = "EST_File utterance\nDataType ascii\nversion 2\nEST_Header_End\n"
_FEATURE = re.compile(r'\s*(\S+) ("(?:[^"\\]|\\.)*"|\S*) ;')
_UNQUOTED_VALUE = re.compile(r"[A-Za-z0-9_.*%+-]+")


class EstText(str):
    """A value that is always quoted, so that Festival does not load "007" as a number."""


@dataclass(eq=False)
class EstNode:
    """An item's node in one relation."""

    item: EstItem
    children: list[EstNode] = field(default_factory=list)


def parse_est(text: str, source: Path | str) -> Relations:
    """Return the root nodes of each relation in `text`."""
    lines = ((number, line.strip()) for number, line in enumerate(text.split("\n"), 1))
    lines = ((number, line) for number, line in lines if line)
    number, line = next(lines, (1, ""))
    if line != "EST_File utterance":
        message = "not a Festival utterance; expected EST_File utterance"
        raise FestoonError(message, SourceLocation(source, number))
    items: dict[int, EstItem] = {}
    relations: Relations = {}
    links: _Links = {}
    section, message = "", "the file is truncated before End_of_Utterance"
    try:
        for number, line in lines:  # noqa: B007 (the error below reports the line number)
            keyword, _, rest = line.partition(" ")
            if keyword == "End_of_Utterance":
                return relations
            if keyword in ("Stream_Items", "Relation"):
                section, links = rest.partition(" ")[0] or keyword, {}
            elif keyword == "End_of_Relation":
                relations[section] = _build_trees(links)
            elif keyword.isdigit() and section == "Stream_Items":
                items[int(keyword)] = _parse_features(rest)
            elif keyword.isdigit():
                item, _, child, sibling, _ = map(int, rest.split())
                links[int(keyword)] = (items[item], child, sibling)
    except ValueError, KeyError:
        message = f"the {section} relation is malformed"
    raise FestoonError(message, SourceLocation(source, number))


def _parse_features(text: str) -> EstItem:
    features, offset = {}, 0
    while match := _FEATURE.match(text, offset):
        name, value = match.groups()
        features[name] = re.sub(r"\\(.)", r"\1", value[1:-1]) if value[:1] == '"' else value
        offset = match.end()
    return features


def _build_trees(links: _Links) -> list[EstNode]:
    """Follow `links` from node 1. Each is removed when visited, so a cycle raises KeyError."""
    roots: list[EstNode] = []
    stack = [(1, roots)] if links else []
    while stack:
        number, siblings = stack.pop()
        while number:
            item, child, number = links.pop(number)
            siblings.append(EstNode(item))
            stack.append((child, siblings[-1].children))
    return roots


def format_est(features: EstItem, relations: Relations) -> str:
    """Return an utterance file with the utterance-level `features` and `relations`."""
    node_rows = {name: list(_iter_links(roots, None)) for name, roots in relations.items()}
    items = {id(node.item): node.item for rows in node_rows.values() for node, *_ in rows}
    item_numbers = {key: number for number, key in enumerate(items, 1)}
    header = _format_features({"max_id": str(len(items)), **features})
    lines = [f"Features {header}", "Stream_Items"]
    for number, item in enumerate(items.values(), 1):
        lines.append(f"{number} {_format_features({'id': f'_{number}', **item})}")
    lines += ["End_of_Stream_Items", "Relations"]
    for name, rows in node_rows.items():
        node_numbers = {node: number for number, (node, *_) in enumerate(rows, 1)}
        lines.append(f"Relation {name} ; ()")
        for node, *linked_nodes in rows:
            targets = " ".join(str(node_numbers.get(target, 0)) for target in linked_nodes)
            lines.append(f"{node_numbers[node]} {item_numbers[id(node.item)]} {targets}")
        lines.append("End_of_Relation")
    return _HEADER + "\n".join([*lines, "End_of_Relations", "End_of_Utterance", ""])


def _iter_links(nodes: Sequence[EstNode], parent: EstNode | None) -> Iterator[tuple[EstNode, ...]]:
    """Yield (node, up, down, next, previous) in preorder. Only a first child links up."""
    null_node = EstNode({})
    padded = [null_node, *nodes, null_node]
    for previous, node, following in zip(padded, nodes, padded[2:], strict=False):
        up = parent if parent and previous is null_node else null_node
        yield node, up, next(iter(node.children), null_node), following, previous
        yield from _iter_links(node.children, node)


def _format_features(features: EstItem) -> str:
    return "".join(f"{name} {_quote_value(value)} ; " for name, value in features.items())


@lru_cache(maxsize=4096, typed=True)
def _quote_value(value: str) -> str:
    if _UNQUOTED_VALUE.fullmatch(value) and not isinstance(value, EstText):
        return value
    return '"' + re.sub(r'(["\\])', r"\\\1", re.sub(r"[\r\n]", " ", value)) + '"'
