"""The text form of a model's questions and trees in a .htsvoice file."""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from festoon.hmm.trees import TreeModel
from festoon_core.errors import FestoonError
from hts_questions.question import Question
from labels.table import FIRST_STATE

MAX_TOKEN_BYTES = 1000  # hts_engine's buffer holds 1024, unchecked

_TREE_HEADER = re.compile(r"\{\*\}\[(\d{1,3})\](?:\.stream\[[\d,-]+\])?")
_LEAF_NUMBER = re.compile(r"(?<!\d)(\d{1,9})[\"']?$")
_NODE_NAME = re.compile(r"0|-\d+")

type Topology = NDArray[np.int32] | int
"""`Tree.nodes`, or the leaf index of a tree without nodes."""


def parse_trees(text: str) -> tuple[tuple[Question, ...], list[Topology]]:
    questions: list[Question] = []
    bodies: list[list[list[str]]] = []
    for line in text.split("\n"):
        row = line.split()
        if len(row) == 4 and bodies and row[0] != "QS":  # most lines
            bodies[-1].append(row)
        elif not row or row in (["{"], ["}"]):
            continue
        elif row[0] == "QS":
            questions.append(_parse_question(line))
        elif header := _TREE_HEADER.fullmatch(row[0]):
            if int(header[1]) != FIRST_STATE + len(bodies):
                raise FestoonError(f"tree {row[0]} is out of order")
            bodies.append([row[1:]] if row[1:] not in ([], ["{"]) else [])
        elif bodies:
            bodies[-1].append(row)
        else:
            raise FestoonError(f"expected a question or a tree, got {line[:40]!r}")
    # hts_engine uses the first of two questions with the same name.
    indices = {question.name: i for i, question in reversed(list(enumerate(questions)))}
    return tuple(questions), [_parse_body(rows, indices) for rows in bodies]


def _parse_question(line: str) -> Question:
    _, name, braced = [*line.strip().split(maxsplit=2), "", ""][:3]
    patterns = parse_patterns(braced[1:-1])
    if not (patterns and braced.startswith("{") and braced.endswith("}")):
        raise FestoonError(f"malformed question {line[:40]!r}")
    return Question(name.strip("\"'"), patterns)


def parse_patterns(text: str) -> tuple[str, ...]:
    """Parse a list such as `"*-a+*","*-b+*"`."""
    if '"' in text:
        return tuple(text.split('"')[1::2])
    return tuple(pattern.strip("'") for pattern in text.replace(",", " ").split())


def _parse_body(rows: list[list[str]], question_indices: dict[str, int]) -> Topology:
    if len(rows) == 1 and len(rows[0]) == 1:
        return _parse_leaf_index(rows[0][0])
    if not rows or any(len(row) != 4 for row in rows):
        raise FestoonError("a tree is empty, or has a row without exactly 4 tokens")
    node_indices = {row[0]: index for index, row in enumerate(rows)}

    def parse_child(token: str, parent: int) -> int:
        if (index := node_indices.get(token, 0)) > parent:  # also excludes cycles
            return index
        if token[0] != '"' and _NODE_NAME.fullmatch(token):
            raise FestoonError(f"a tree lacks node {token[:20]}, or has it before its parent")
        return ~_parse_leaf_index(token)

    nodes = []
    for index, (_, name, no, yes) in enumerate(rows):
        question = question_indices.get(name.strip("\"'"))
        if question is None:
            raise FestoonError(f"a tree uses the question {name[:40]!r}, which is not defined")
        nodes.append((question, parse_child(no, index), parse_child(yes, index)))
    return np.array(nodes, np.int32)


def _parse_leaf_index(token: str) -> int:
    match = _LEAF_NUMBER.search(token, token.rfind("_") + 1)
    if not (match and (number := int(match[1]))):
        raise FestoonError(f"leaf {token[:40]!r} does not end in a positive integer")
    return number - 1


def format_trees(model: TreeModel, prefix: str) -> str:
    """Format the questions that the trees use, then the trees; leaf names start with `prefix`."""
    used = sorted({index for tree in model.trees for index in tree.nodes[:, 0].tolist()})
    names = _sanitize_names({index: model.questions[index].name for index in used})
    lines = [f"QS {names[i]} {{ {format_patterns(model.questions[i].patterns)} }}" for i in used]
    for state, tree in enumerate(model.trees, FIRST_STATE):
        lines += ["", f"{{*}}[{state}]", *_format_body(tree.nodes, names, f"{prefix}_s{state}")]
    return "\n".join(lines) + "\n"


def _sanitize_names(names: dict[int, str]) -> dict[int, str]:
    """Make each name unique, and a single token for hts_engine."""
    indices: dict[str, int] = {}
    for index, name in names.items():
        token = re.sub(r"[^!-~]|[\"',{}]", "_", name)[:MAX_TOKEN_BYTES] or "_"
        while token in indices:
            token = f"{token}_{index}"
        indices[token] = index
    return {index: token for token, index in indices.items()}


def format_patterns(patterns: tuple[str, ...]) -> str:
    for pattern in patterns:
        if re.search(r'["\s]', pattern) or len(pattern.encode()) > MAX_TOKEN_BYTES:
            raise FestoonError(f"hts_engine cannot read the pattern {pattern[:40]!r}")
    return ",".join(f'"{pattern}"' for pattern in patterns)


def _format_body(nodes: NDArray[np.int32], names: dict[int, str], prefix: str) -> Iterator[str]:
    def format_child(index: int) -> str:
        return f'"{prefix}_{~index + 1}"' if index < 0 else str(-index)

    if not len(nodes):
        yield f"   {format_child(~0)}"
        return
    yield "{"
    for index, (question, no, yes) in enumerate(nodes.tolist()):
        yield f"{-index} {names[question]} {format_child(no)} {format_child(yes)}"
    yield "}"
