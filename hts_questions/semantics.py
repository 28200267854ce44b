"""Each program's pattern semantics, expressed as the globs that hts_engine would need."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from hts_questions.question import INTEGER_CAPTURE, AnyQuestion, NumericQuestion, Question

type MatchSemantics = Literal["hts", "merlin", "nnmnkwii"]
"""`hts` denotes HHEd and hts_engine."""
MATCH_SEMANTICS: tuple[MatchSemantics, ...] = ("hts", "merlin", "nnmnkwii")

# nnmnkwii matches `?` literally, so labels and patterns substitute this non-wildcard for it.
_LITERAL_QUESTION_MARK = "\x1a"
# A pattern that can match at the start of a label: it begins with a phone, not with a delimiter.
_LABEL_START = re.compile(r"[^\W_]|\?|[^^~]+[\^~]\*?$")


def infer_semantics(questions: Sequence[AnyQuestion]) -> MatchSemantics:
    """Return `merlin` if any question is numeric or most patterns lack `*`, else `hts`."""
    binary = [question for question in questions if isinstance(question, Question)]
    starless_count = sum("*" not in question.patterns[0] for question in binary)
    return "merlin" if len(binary) < len(questions) or 2 * starless_count > len(binary) else "hts"


def select_default_semantics(questions: Sequence[AnyQuestion]) -> MatchSemantics:
    """Return `nnmnkwii`, unless a pattern has the wildcard `?`, which only Merlin supports."""
    patterns = (q.patterns if isinstance(q, Question) else [q.pattern] for q in questions)
    return "merlin" if any("?" in "".join(group) for group in patterns) else "nnmnkwii"


def convert_to_globs[Q: AnyQuestion](
    semantics: MatchSemantics, question: Q, is_exact: bool = True
) -> Q:
    """Return `question` with whole-label globs that are equivalent under `semantics`.

    Unless `is_exact`, "LL-" in the name anchors only the patterns that can match when anchored.
    """
    if isinstance(question, NumericQuestion):
        pattern = _add_stars(question.pattern, semantics)
        if semantics != "nnmnkwii" and question.pattern.endswith(INTEGER_CAPTURE):
            pattern = pattern.rstrip("*")
        return replace(question, pattern=pattern)
    if semantics == "hts":
        return question
    globs = (_add_stars(pattern, semantics) for pattern in question.patterns)
    if "LL-" in question.name:
        globs = (_anchor_glob(glob, is_exact) for glob in globs)
    return replace(question, patterns=tuple(globs))


def escape_contexts(semantics: MatchSemantics, contexts: Sequence[str]) -> Sequence[str]:
    """Apply to `contexts` the substitution that `convert_to_globs` applies to patterns."""
    if semantics != "nnmnkwii":
        return contexts
    return [context.replace("?", _LITERAL_QUESTION_MARK) for context in contexts]


def _anchor_glob(glob: str, is_exact: bool) -> str:
    anchored = glob.lstrip("*") or "*"
    return anchored if is_exact or _LABEL_START.match(anchored) else glob


def _add_stars(pattern: str, semantics: MatchSemantics) -> str:
    return escape_contexts(semantics, [pattern if "*" in pattern else f"*{pattern}*"])[0]
