"""Lines that HHEd, hts_engine, Merlin or nnmnkwii would reject or interpret differently."""

import re
from collections.abc import Iterator, Sequence

from hts_questions.hed import HedEntry
from hts_questions.lint.findings import Finding
from hts_questions.question import NumericQuestion, Question
from hts_questions.semantics import MatchSemantics

HHED_BUFFER_BYTES = 2048

type Programs = tuple[MatchSemantics, ...]
type Incompatibility = tuple[Programs, str]
"""The affected programs, and the message."""
_HTS: Programs = ("hts",)
_NEURAL: Programs = ("merlin", "nnmnkwii")


def check_portability(
    text: str, entries: Sequence[HedEntry], target: MatchSemantics
) -> Iterator[Finding]:
    """Yield the incompatibilities of `text`: faults if they affect `target`, otherwise notes."""

    def build_finding(programs: Programs, message: str, name: str, line: int) -> Finding:
        is_fault = "hts" in programs if target == "hts" else programs != _HTS
        return Finding("read differently", is_fault, message, name, line)

    for number, line in enumerate(text.split("\n"), 1):
        if line.isspace():
            message = "nnmnkwii fails on a line of only spaces"
            yield build_finding(("nnmnkwii",), message, "", number)
    for entry in entries:
        name = entry.question.name if entry.question else ""
        for programs, message in _check_entry(entry):
            yield build_finding(programs, message, name, entry.line)


def _check_entry(entry: HedEntry) -> Iterator[Incompatibility]:
    if entry.question is None:
        if entry.text.startswith("#"):
            yield ("merlin",), "Merlin fails on a comment line"
        else:
            yield _NEURAL, "Merlin and nnmnkwii fail on a comment or any line that is no question"
        return
    pattern_list = entry.text[entry.text.index("{") + 1 : entry.text.rindex("}")].strip()
    yield from _check_syntax(entry.text, pattern_list)
    if isinstance(entry.question, NumericQuestion):
        yield _HTS, "HHEd and hts_engine have no CQS; `make-questions --extend` writes it as QS"
        if entry.question.capture == r"([-\d]+)":
            yield ("merlin",), r"Merlin does not know ([-\d]+), and always answers -1"
    else:
        yield from _check_hhed_limits(pattern_list)
        yield from _check_semantics(entry.question)


def _check_syntax(line: str, pattern_list: str) -> Iterator[Incompatibility]:
    if not re.match(r"C?QS[ \t]", line) or "\n" in line:
        yield _NEURAL, "Merlin and nnmnkwii fail unless one line, opening with QS or CQS, holds it"
    elif re.match(r"C?QS\t", line):
        yield ("nnmnkwii",), "nnmnkwii fails on a tab after QS"
    if re.search(r"""(^|,)\s*["']""", pattern_list):
        yield _NEURAL, "a quoted pattern never matches in Merlin or nnmnkwii"
    if re.search(r",\s|\s,", pattern_list):
        yield _NEURAL, "a pattern with a space beside its comma never matches in Merlin or nnmnkwii"
    if re.search(r"^,|,,|,$", pattern_list):
        yield (*_HTS, *_NEURAL), "a stray comma is an empty pattern, true of any label in Merlin"


def _check_hhed_limits(pattern_list: str) -> Iterator[Incompatibility]:
    if match := re.search(r"[.)]", re.sub(r'"[^"]*"', "", pattern_list)):
        yield _HTS, f"HHEd cannot parse {match[0]!r} in a pattern"
    if "\\" in pattern_list:
        yield _HTS, "a backslash is an escape to HHEd, and itself to the other programs"
    if len(pattern_list.encode()) >= HHED_BUFFER_BYTES:
        yield _HTS, f"HHEd reads at most {HHED_BUFFER_BYTES:,} bytes of patterns"


def _check_semantics(question: Question) -> Iterator[Incompatibility]:
    if any("*" not in pattern for pattern in question.patterns):
        yield (
            _HTS,
            "a pattern without a star is a substring to Merlin and nnmnkwii, "
            "but must be the whole label for HHEd and hts_engine",
        )
    if any("?" in pattern for pattern in question.patterns):
        yield ("nnmnkwii",), "nnmnkwii takes ? for itself, the other programs for any character"
    if "LL-" in question.name and any(pattern.startswith("*") for pattern in question.patterns):
        yield _NEURAL, "LL- in a name makes Merlin and nnmnkwii match only at the label's start"
