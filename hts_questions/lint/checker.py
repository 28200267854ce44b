"""Checks a question file, alone and against labels."""

import codecs
import hashlib
from collections.abc import Iterator, Sequence
from itertools import batched
from pathlib import Path

import numpy as np

from festoon_core.text import decode_text, normalize_newlines, read_bytes
from hts_questions.fields import FieldAnalyzer, QuestionDomain
from hts_questions.hed import MAX_FILE_BYTES, parse_entries
from hts_questions.lint.coverage import check_coverage, check_fields
from hts_questions.lint.findings import Finding
from hts_questions.lint.portability import check_portability
from hts_questions.matrices import Matrix, Vectoriser
from hts_questions.question import CAPTURE_DEFAULTS, AnyQuestion, NumericQuestion, Question
from hts_questions.semantics import MatchSemantics, convert_to_globs, infer_semantics
from labels.layout import Layout, make_layout, match_label

_LABEL_BATCH_SIZE = 2048

type NumberedQuestions = Sequence[tuple[int, AnyQuestion]]
"""Questions in column order, each with its line number."""


def check_questions(
    path: Path | str,
    contexts: Sequence[str] = (),
    layout: Layout | None = None,
    target: MatchSemantics | None = None,
) -> list[Finding]:
    """Return the faults and notes of a question file.

    Args:
        path: A .hed file.
        contexts: Label strings to check against. Without any, only the text is checked.
        layout: Declares the user's own fields.
        target: The programs that will read the file; by default inferred from its style.

    Raises:
        FestoonError: The file cannot be parsed.
    """
    data = read_bytes(path, MAX_FILE_BYTES)
    text = normalize_newlines(decode_text(data, path))
    findings = check_text(text, path, contexts, layout, target)
    if data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        message = "the other programs fail on a byte-order mark; save the file as plain UTF-8"
        findings.append(Finding("read differently", True, message, line=1))
    return findings


def check_voice_questions(
    questions: Sequence[AnyQuestion], contexts: Sequence[str], layout: Layout | None = None
) -> list[Finding]:
    """Check a voice's `questions`, which its streams may repeat, against `contexts`."""
    distinct = {(q.name, _get_globs(q, "hts")): (0, q) for q in questions}
    findings = _check_against_labels(list(distinct.values()), contexts, layout, "hts")
    # A voice stores only the questions that its trees use, so incomplete coverage is normal.
    return [f._replace(fault=f.fault and f.kind != "not covered") for f in dict.fromkeys(findings)]


def check_text(
    text: str,
    source: Path | str = "questions",
    contexts: Sequence[str] = (),
    layout: Layout | None = None,
    target: MatchSemantics | None = None,
) -> list[Finding]:
    entries = parse_entries(text, source)
    numbered = [(entry.line, entry.question) for entry in entries if entry.question]
    numbered.sort(key=lambda pair: isinstance(pair[1], NumericQuestion))
    target = target or infer_semantics([question for _, question in numbered])
    findings = [*check_portability(text, entries, target), *_check_duplicates(numbered, target)]
    if contexts:
        findings += _check_against_labels(numbered, contexts, layout, target)
    return sorted(findings, key=lambda finding: finding.line)


def _get_globs(question: AnyQuestion, semantics: MatchSemantics) -> frozenset[str]:
    if isinstance(question, Question):
        return frozenset(convert_to_globs(semantics, question).patterns)
    return frozenset([convert_to_globs(semantics, question).pattern])


def _check_duplicates(numbered: NumberedQuestions, target: MatchSemantics) -> Iterator[Finding]:
    line_by_name: dict[str, int] = {}
    by_globs: dict[frozenset[str], tuple[int, AnyQuestion]] = {}
    for line, question in numbered:
        first_line, first = by_globs.setdefault(_get_globs(question, target), (line, question))
        if line_by_name.setdefault(question.name, line) != line:
            message = f"the name is also on line {line_by_name[question.name]}"
            yield Finding("duplicate", True, message, question.name, line)
        elif first_line != line:
            message = f"the same patterns as {first.name} (line {first_line})"
            yield Finding("duplicate", True, message, question.name, line)


def _check_against_labels(
    numbered: NumberedQuestions,
    contexts: Sequence[str],
    layout: Layout | None,
    target: MatchSemantics,
) -> Iterator[Finding]:
    contexts = list(dict.fromkeys(contexts))
    features = (layout or make_layout()).features if match_label(contexts[0]) else ()
    fields = FieldAnalyzer(contexts, {feature.key: feature for feature in features})
    domains = fields.compute_domains([question for _, question in numbered], target)
    yield from _check_answers(numbered, domains, contexts, target)
    for (line, question), domain in zip(numbered, domains, strict=True):
        for finding in check_fields(question.name, domain, fields):
            yield finding._replace(question=question.name, line=line)
    yield from check_coverage(domains, fields)
    if target != "hts":
        yield from _check_agreement(numbered, contexts)


def _answer_in_batches(
    numbered: NumberedQuestions, contexts: Sequence[str], semantics: MatchSemantics
) -> Iterator[Matrix]:
    vectoriser = Vectoriser([question for _, question in numbered], semantics)
    return map(vectoriser.answers, batched(contexts, _LABEL_BATCH_SIZE, strict=False))


def _check_answers(
    numbered: NumberedQuestions,
    domains: Sequence[QuestionDomain],
    contexts: Sequence[str],
    target: MatchSemantics,
) -> Iterator[Finding]:
    """Yield the questions that are true of no label, of all, or of the same ones as another."""
    defaults = [0 if isinstance(q, Question) else CAPTURE_DEFAULTS[q.capture] for _, q in numbered]
    counts = np.zeros(len(numbered), int)
    digests = [hashlib.blake2b() for _ in numbered]
    for answers in _answer_in_batches(numbered, contexts, target):
        counts += (answers != np.array(defaults, np.float32)).sum(axis=0)
        for digest, column in zip(digests, answers.T.astype(np.int16, order="C"), strict=True):
            digest.update(column)

    by_digest: dict[bytes, AnyQuestion] = {}
    for index, (line, question) in enumerate(numbered):
        first = by_digest.setdefault(digests[index].digest(), question)
        if counts[index] == 0:
            finding = _describe_never_true(question, domains[index])
            yield finding._replace(question=question.name, line=line)
        elif counts[index] == len(contexts) and isinstance(question, Question):
            is_vacuous = not any(pattern.values for pattern in domains[index].values())
            message = "reads no field" if is_vacuous else "true of all these labels"
            is_fault = is_vacuous and len(contexts) > 1
            yield Finding("always fires", is_fault, message, question.name, line)
        elif _get_globs(first, target) != _get_globs(question, target):
            message = f"on these labels, the same answers as {first.name}"
            yield Finding("same answers", False, message, question.name, line)


def _describe_never_true(question: AnyQuestion, domain: QuestionDomain) -> Finding:
    message = "true of none of these labels"
    if isinstance(question, NumericQuestion):
        message = f"always {CAPTURE_DEFAULTS[question.capture]:g} on these labels"
    reasons = dict.fromkeys(pattern.dead_reason for pattern in domain.values())
    if not all(reasons):
        return Finding("never fires", False, message)
    return Finding("never fires", True, f"{message}, and can never fire: {'; '.join(reasons)}")


def _check_agreement(numbered: NumberedQuestions, contexts: Sequence[str]) -> Iterator[Finding]:
    """Yield the questions that Merlin and nnmnkwii answer differently on `contexts`."""
    numbered = [(n, q) for n, q in numbered if _get_globs(q, "merlin") != _get_globs(q, "nnmnkwii")]
    counts = np.zeros(len(numbered), int)
    merlin_batches = _answer_in_batches(numbered, contexts, "merlin")
    nnmnkwii_batches = _answer_in_batches(numbered, contexts, "nnmnkwii")
    for merlin, nnmnkwii in zip(merlin_batches, nnmnkwii_batches, strict=True):
        counts += (merlin != nnmnkwii).sum(axis=0)
    for (line, question), count in zip(numbered, counts.tolist(), strict=True):
        if count:
            message = f"Merlin and nnmnkwii disagree on {count:,} of {len(contexts):,} labels"
            if isinstance(question, NumericQuestion) and "?" not in question.pattern:
                message += (
                    ": Merlin reads the label's end, nnmnkwii the first match, in another field; "
                    f"both read the end with {{*{question.pattern.lstrip('*')}}}"
                )
            yield Finding("read differently", True, message, question.name, line)
