"""A short script in which each main role is named, and then reads one of its own lines."""

import re
from collections import defaultdict
from dataclasses import replace

from festoon.story.script.model import NARRATOR, Line, Script

MAX_ROLE_COUNT = 15
SAMPLE_WORD_COUNT = 14
MAX_SAMPLE_WORD_COUNT = 24


def build_audition_script(script: Script) -> Script:
    """Return the audition of the roles of `script` with the most words, the narrator first."""
    lines_by_role = defaultdict(list)
    for line in script.lines:
        if not line.heading and re.search("[A-Za-z]", line.text):
            lines_by_role[script.resolve_role(line.speaker).name].append(line)
    names = [name for name, _ in script.count_words_by_role().most_common() if lines_by_role[name]]
    lines = []
    for name in sorted(names, key=lambda name: name != NARRATOR)[:MAX_ROLE_COUNT]:
        text = _shorten_text(min(lines_by_role[name], key=_rank_sample).text)
        heading = name[0].upper() + name[1:]
        lines.append(Line(NARRATOR, heading, starts_paragraph=True, heading=True))
        lines.append(Line(name, text, starts_paragraph=True))
    return replace(script, title=f"The cast of {script.title}", lines=lines, omitted_texts=[])


def _rank_sample(line: Line) -> tuple[bool, int]:
    """Prefer a complete, certain line in the role's ordinary manner."""
    is_complete = re.fullmatch(r"(?s)[\W_]*[A-Z].*[.!?][\W_]*", line.text)
    penalty = 6 * (not is_complete) + 4 * bool(line.manner)
    return line.doubtful, abs(len(line.text.split()) - SAMPLE_WORD_COUNT) + penalty


def _shorten_text(text: str) -> str:
    words = text.split()
    if len(words) <= MAX_SAMPLE_WORD_COUNT:
        return text
    text = " ".join(words[:MAX_SAMPLE_WORD_COUNT])
    clauses = re.match(r".{20,}[.!?;,]\S*(?= )", text)
    return clauses[0] if clauses else text
