"""The checker's findings, and their text report."""

import textwrap
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

KINDS = (
    "never fires", "always fires", "wrong field", "duplicate", "not covered", "read differently",
    "dead pattern", "same answers",
)  # fmt: skip
MAX_FAULTS_SHOWN, MAX_NOTES_SHOWN = 100, 10


class Finding(NamedTuple):
    """A diagnostic. A `fault` degrades models; a note may be harmless or due to a small sample."""

    kind: str
    fault: bool
    message: str
    question: str = ""
    line: int = 0


def format_findings(findings: Sequence[Finding], show_all: bool = False) -> str:
    """Format faults, then notes, by kind. Findings with one message share a paragraph."""
    lines = []
    ordered = sorted(findings, key=lambda finding: (not finding.fault, KINDS.index(finding.kind)))
    for (is_fault, kind), group in groupby(ordered, lambda finding: (finding.fault, finding.kind)):
        locations: dict[str, list[str]] = {}
        for finding in group:
            locations.setdefault(finding.message, []).append(_format_location(finding))
        limit = None if show_all else MAX_FAULTS_SHOWN if is_fault else MAX_NOTES_SHOWN
        count = sum(map(len, locations.values()))
        lines.append(f"{'FAULT' if is_fault else 'note'}: {kind} ({count})")
        paragraphs = [_format_paragraph(m, _truncate(locations[m], limit)) for m in locations]
        lines += [textwrap.indent(paragraph, "  ") for paragraph in _truncate(paragraphs, limit)]
    return "".join(line + "\n" for line in lines)


def _format_location(finding: Finding) -> str:
    if finding.line and finding.question:
        return f"{finding.question} (line {finding.line})"
    return f"line {finding.line}" if finding.line else finding.question


def _truncate(items: list[str], limit: int | None) -> list[str]:
    if limit is None or len(items) <= limit:
        return items
    return [*items[:limit], f"and {len(items) - limit:,} more (see --all)"]


def _format_paragraph(message: str, locations: list[str]) -> str:
    if len(locations) == 1:
        return f"{locations[0]}: {message}" if locations[0] else message
    return "\n  ".join([f"{message}:", *locations])
