"""Detection of label errors that hts_engine silently accepts or misreads."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from festoon_core.errors import FestoonError, SourceLocation
from frontend.language import PhoneSet
from labels.dialects import EDGE_SILENCE, detect_dialect
from labels.formats.base import LabelRecord
from labels.formats.mlf import HTK_FORMAT
from labels.formats.registry import load_label_file
from labels.label import ALTERNATIVE_SEPARATOR, Label, parse_label_line
from labels.layout import TRAILER, make_layout, match_label
from labels.spec import LabelSpec

type _Findings = Iterator[tuple[int, str]]
"""Pairs of a label's index, or a line number, and a message."""

DEFAULT_SPEC = LabelSpec()
_QUINPHONE = re.compile(r"([^^]+)\^([^-]+)-([^+]+)\+([^=]+)=([^@/]+)[@/]")
_UNDEFINED_VALUES = ("x", "xx")


class LabelProblem(NamedTuple):
    """A problem, with the location of its first occurrence and the number of lines that have it."""

    location: SourceLocation
    message: str
    line_count: int = 1

    def __str__(self) -> str:
        suffix = f" (on {self.line_count:,} lines)" if self.line_count > 1 else ""
        return f"{self.location}: {self.message}{suffix}"


def check_label_file(path: Path | str, spec: LabelSpec = DEFAULT_SPEC) -> list[LabelProblem]:
    """Check a label file.

    Args:
        path: A .lab file, or an MLF, TextGrid or .utt file, whose labels are checked.
        spec: The labels that the voice expects; by default, any US English ones.

    Returns:
        Each distinct problem. An unreadable file is a problem, not an exception.
    """
    path = Path(path)
    try:
        label_format, text, data = load_label_file(path)
        if label_format.suffix != HTK_FORMAT.suffix:
            results = label_format.parse_records(text, path, spec.phone_set)
            return [problem for result in results for problem in _check_record(result, path, spec)]
    except FestoonError as error:
        return _check_record(error, path, spec)
    findings = [*_check_bytes(data), *_check_lines(text, spec)]
    return _group_findings(findings, lambda line: SourceLocation(path, line))


def _check_record(
    record: LabelRecord | FestoonError, path: Path, spec: LabelSpec
) -> list[LabelProblem]:
    if isinstance(record, FestoonError):
        return [LabelProblem(record.location or SourceLocation(path), record.message)]
    findings, prefix = _check_utterance(record.labels, spec), f"{record.location}: label"
    return _group_findings(findings, lambda index: SourceLocation(f"{prefix} {index + 1}"))


def check_labels(labels: Sequence[Label], spec: LabelSpec = DEFAULT_SPEC) -> list[LabelProblem]:
    """Check the labels of one utterance.

    Args:
        labels: The utterance's labels.
        spec: The labels that the voice expects; by default, any US English ones.

    Returns:
        Each distinct problem.
    """
    findings = _check_utterance(labels, spec)
    return _group_findings(findings, lambda index: SourceLocation(f"label {index + 1}"))


def _group_findings(
    findings: Iterable[tuple[int, str]], locate: Callable[[int], SourceLocation]
) -> list[LabelProblem]:
    indices: dict[str, list[int]] = {}
    for index, message in sorted(findings):
        indices.setdefault(message, []).append(index)
    return [LabelProblem(locate(rows[0]), message, len(rows)) for message, rows in indices.items()]


def _check_bytes(data: bytes) -> _Findings:
    if b"\0" in data:
        yield 1, "the file is in UTF-16 or UTF-32, which hts_engine cannot read; save it as UTF-8"
    elif data.startswith(codecs.BOM_UTF8):
        yield 1, "hts_engine fails on a byte-order mark; `festoon labels convert` removes it"
    if b"\r" in data:
        yield (
            data.count(b"\n", 0, data.index(b"\r")) + 1,
            "carriage returns change hts_engine's answers, and truncate its input at a blank "
            "line; `festoon labels convert` removes them",
        )


def _check_lines(text: str, spec: LabelSpec) -> _Findings:
    """Check every line of `text`; unlike `parse_labels`, continue after a malformed one."""
    lines = {number: line for number, line in enumerate(text.split("\n"), 1) if line.strip()}
    labels: dict[int, Label] = {}
    for number, line in lines.items():
        try:
            labels[number] = _parse_engine_line(line)
        except ValueError as error:
            yield number, error.args[0]
    if not lines:
        yield 1, "no labels"
    line_numbers = list(labels)
    for index, message in _check_utterance([*labels.values()], spec, len(labels) == len(lines)):
        yield line_numbers[index], message


def _parse_engine_line(line: str) -> Label:
    """Parse `line`, but raise `ValueError` for the HTK syntax that hts_engine lacks."""
    label, columns = parse_label_line(line).label, line.split()
    remedy = "`festoon labels convert` rewrites it"
    if len(columns) != (1 if label.end is None else 3):
        raise ValueError(
            f"hts_engine expects LABEL or START END LABEL, but found {len(columns)} columns; "
            + remedy
        )
    if columns == [ALTERNATIVE_SEPARATOR]:
        raise ValueError(f"hts_engine synthesizes every alternative after ///; {remedy}")
    if not columns[-1].startswith(label.context):
        raise ValueError(f"hts_engine reads quotes and escapes as part of the label; {remedy}")
    return label


def _check_utterance(labels: Sequence[Label], spec: LabelSpec, complete: bool = True) -> _Findings:
    """Check each label and, if `complete` (no line failed to parse), their sequence."""
    categories = _list_categories(spec.phone_set)
    matches = [match_label(label.context) for label in labels]
    for index, (label, fields) in enumerate(zip(labels, matches, strict=True)):
        for message in _check_label(label, fields, spec, categories):
            yield index, message
    if labels and complete:
        yield from _check_times(labels)
        yield from _check_sequence(labels, spec.phone_set)
        yield from _check_format(matches, spec)


@cache
def _list_categories(phone_set: PhoneSet) -> dict[str, set]:
    features = make_layout(plain=True, phone_set=phone_set).features
    categorical = (f for f in features if not f.is_numeric and f.level != "phone")
    return {feature.key: {*feature.values, *_UNDEFINED_VALUES} for feature in categorical}


def _check_label(
    label: Label, fields: re.Match[str] | None, spec: LabelSpec, categories: dict[str, set]
) -> Iterator[str]:
    context = label.context
    if label.state is not None:
        yield (
            "hts_engine synthesizes a whole phone for each state-level label; "
            "use `festoon labels convert --level phone`"
        )
    if not (quinphone := _QUINPHONE.match(context)):
        is_monophone = context in spec.phone_set.phones
        kind = "a monophone label" if is_monophone else "not a full-context label"
        yield f"{kind}, on which hts_engine synthesizes an arbitrary sound or crashes"
        return
    if context[0].isdigit() and label.start is None:
        yield "hts_engine parses a label that starts with a digit as a time"
    if spec.phones and quinphone[3] not in spec.phones:
        hint = "; use `festoon labels convert --dialect hts`" * (quinphone[3] == EDGE_SILENCE)
        yield f"the voice lacks the phone {quinphone[3]!r}, and substitutes another{hint}"
    if not spec.is_english:
        return
    if not fields:
        yield "the fields are not those of an English HTS label, or some are missing or malformed"
        return
    for key, values in categories.items():
        if fields[key] not in values:
            yield f"no question matches the value {fields[key]!r} of {key}"
    trailer = context[fields.end("extra") :]
    if (fields["extra"] or trailer) and trailer != TRAILER + fields["j3"]:
        yield (
            f"extra fields must end with {TRAILER} and j3 again, "
            "or the questions on the number of phrases get wrong answers"
        )


def _check_times(labels: Sequence[Label]) -> _Findings:
    previous_end = 0
    for index, (_, start, end, _) in enumerate(labels):
        if (start is None) != (labels[0].start is None):
            yield index, "some lines have times and others have none"
        if start is None or end is None:
            continue
        if start == end:
            yield index, "the label has zero duration; hts_engine gives it a frame for each state"
        elif start != previous_end and not index:
            yield index, "the first label does not start at 0; hts_engine extends it back to 0"
        elif start != previous_end:
            kind = "a gap" if start > previous_end else "an overlap"
            yield index, f"{kind} before this label; hts_engine uses only the end times"
        previous_end = end
    if 0 < previous_end < 1000 * len(labels):
        yield 0, "the times are too small to be in units of 100 ns"


def _check_sequence(labels: Sequence[Label], phone_set: PhoneSet) -> _Findings:
    """Compare adjacent quinphones, which reveals missing lines and concatenated utterances."""
    pause = phone_set.pause
    quinphones = [
        (index, [pause if name in phone_set.silences else name for name in match.groups()])
        for index, label in enumerate(labels)
        if label.state == labels[0].state and (match := _QUINPHONE.match(label.context))
    ]
    for (_, previous), (index, current) in pairwise(quinphones):
        # Merlin's normalizer drops a repeated pause, but leaves it in the adjacent contexts.
        is_merged_pause = previous[2] == previous[3] == current[1] == pause
        if current[1] in _UNDEFINED_VALUES:
            yield index, "another utterance starts here; hts_engine synthesizes a file as one"
        elif previous[2:4] != current[1:3] and not is_merged_pause:
            yield index, "this label's phones disagree with the previous one's; is a line missing?"
    if quinphones and quinphones[0][1][1] not in (*_UNDEFINED_VALUES, pause):
        yield quinphones[0][0], "the labels start in the middle of an utterance"
    if quinphones and quinphones[-1][1][3] not in (*_UNDEFINED_VALUES, pause):
        yield quinphones[-1][0], "the labels end in mid-utterance; is the file truncated?"


def _check_format(matches: list[re.Match[str] | None], spec: LabelSpec) -> _Findings:
    formats = [
        (index, (fields["h3_delimiter"], re.findall(r"/\w+:", fields["extra"])))
        for index, fields in enumerate(matches)
        if fields
    ]
    for index, label_format in formats:
        if label_format != formats[0][1]:
            yield index, "this label has other fields or delimiters than the first"
    if formats and not spec.is_english:
        yield 0, "these are English labels, but the voice is not an English one"
    elif spec.dialect and len(formats) == len(matches):
        dialect = detect_dialect(fields.string for fields in matches if fields)
        if dialect != spec.dialect:
            hint = f"; use `festoon labels convert --dialect {spec.dialect}`" * bool(dialect)
            actual = f"the {dialect}" if dialect else "an unknown"
            yield 0, f"the labels are in {actual} dialect, the voice in {spec.dialect}{hint}"
