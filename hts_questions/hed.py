"""The .hed question file format, in the styles of HTS and Merlin."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from festoon_core.errors import FestoonError, SourceLocation
from festoon_core.text import read_text
from hts_questions.question import CAPTURE_DEFAULTS, AnyQuestion, NumericQuestion, Question

MAX_FILE_BYTES = 64 << 20
MAX_PATTERN_BYTES = 1000
MAX_NUMERIC_STARS = 4  # each one multiplies the backtracking of a regular expression

# HHEd's other commands, such as TB and RO, may share a script with the questions. A keyword that
# resembles QS or CQS is a misspelling: skipping its line would shift the columns of a matrix.
_HHED_COMMAND = re.compile(r"(?!Q|.Q|[^LPS]S)[A-Z]{2}(\s|$)")
_STRAIGHT_QUOTES = str.maketrans("“”‘’", "\"\"''")
_COMMENT = re.compile(r"#|//|/\*|;")
_QUESTION_START = re.compile(r"C?QS[\s\"']", re.I)
_QUESTION = re.compile(
    r"""(?P<kind>C?QS)\s*+(?:"(?P<double>[^"]+)"|'(?P<single>[^']+)'|(?P<bare>[^\s{"']++))"""
    r"\s*+\{(?P<patterns>[^{}]*+)\}\s*+(?:(?:#|//|/\*).*)?",
    re.I,
)
_PATTERN = re.compile(r"""\s*+(?:"([^"]*+)"|'([^']*+)'|([^,\s"]*+))\s*+(?:,|\Z)""")


class HedEntry(NamedTuple):
    """A non-blank line, verbatim, and its question if it has one."""

    line: int
    text: str
    question: AnyQuestion | None


def read_questions(path: Path | str) -> list[AnyQuestion]:
    """Return the QS and CQS questions of the file `path` in order, with their patterns unquoted.

    Raises:
        FestoonError: The file has a malformed question or none, or exceeds 64 MB.
    """
    return parse_questions(read_text(path, MAX_FILE_BYTES), path)


def parse_questions(text: str, source: Path | str = "questions") -> list[AnyQuestion]:
    return [entry.question for entry in parse_entries(text, source) if entry.question]


def parse_entries(text: str, source: Path | str) -> list[HedEntry]:
    """Parse every non-blank line of `text`. A multi-line question is one entry."""
    entries = []
    lines = enumerate(text.split("\n"), 1)
    for line_number, line in lines:
        stripped, location = line.strip(), SourceLocation(source, line_number)
        if _QUESTION_START.match(stripped):
            parts = [line]
            while "}" not in parts[-1] and (continuation := next(lines, None)):
                parts.append(continuation[1])
            joined = "\n".join(parts)
            entries.append(HedEntry(line_number, joined, _parse_question(joined.strip(), location)))
        elif "{" in line and not (_COMMENT.match(stripped) or _HHED_COMMAND.match(stripped)):
            raise FestoonError(f"expected QS or CQS, got {stripped[:30]!r}", location)
        elif stripped:
            entries.append(HedEntry(line_number, line, None))
    if not any(entry.question for entry in entries):
        message = 'no questions; expected lines such as QS "C-aa" {*-aa+*}'
        raise FestoonError(message, source)
    return entries


def _parse_question(text: str, location: SourceLocation) -> AnyQuestion:
    if not (
        match := _QUESTION.fullmatch(text if text.isascii() else text.translate(_STRAIGHT_QUOTES))
    ):
        raise FestoonError('expected QS "name" {pattern,pattern}', location)
    name = match["double"] or match["single"] or match["bare"]
    patterns = _split_patterns(match["patterns"].strip(), name, location)
    if match["kind"].upper() == "QS":
        return Question(name, patterns)
    if len(patterns) != 1 or sum(map(patterns[0].count, CAPTURE_DEFAULTS)) != 1:
        captures = ", ".join(CAPTURE_DEFAULTS)
        raise FestoonError(f"{name}: a CQS must have one pattern, with one of {captures}", location)
    if patterns[0].count("*") > MAX_NUMERIC_STARS:
        raise FestoonError(f"{name}: a CQS may have at most {MAX_NUMERIC_STARS} stars", location)
    return NumericQuestion(name, patterns[0])


def _split_patterns(text: str, name: str, location: SourceLocation) -> tuple[str, ...]:
    patterns, offset = [], 0
    while offset < len(text):
        if not (match := _PATTERN.match(text, offset)):
            excerpt = text[offset:][:30]
            raise FestoonError(f"{name}: missing comma or quote at {excerpt!r}", location)
        if pattern := match[1] or match[2] or match[3]:
            patterns.append(pattern)
        offset = match.end()
    if not patterns:
        raise FestoonError(f"{name}: no patterns between the braces", location)
    if max(len(pattern.encode()) for pattern in patterns) > MAX_PATTERN_BYTES:
        raise FestoonError(f"{name}: a pattern exceeds {MAX_PATTERN_BYTES:,} bytes", location)
    return tuple(patterns)


def format_questions(questions: Iterable[AnyQuestion]) -> str:
    """Return `questions` as .hed text for HHEd, Merlin and nnmnkwii: no tabs or comments."""
    return "".join(map(_format_question, questions))


def _format_question(question: AnyQuestion) -> str:
    name = f"'{question.name}'" if '"' in question.name else f'"{question.name}"'
    if isinstance(question, NumericQuestion):
        return f"CQS {name} {{{question.pattern}}}\n"
    patterns = ",".join(question.patterns)
    if patterns.count(",") >= len(question.patterns) or " " in patterns:
        patterns = ",".join(f'"{pattern}"' for pattern in question.patterns)
    return f"QS {name} {{{patterns}}}\n"
