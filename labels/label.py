"""`Label`, and its text form in HTK label files."""

import re
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from festoon_core.errors import FestoonError, SourceLocation
from festoon_core.text import read_text
from labels.htk_strings import NUMBER, decode_name, encode_name, is_quoted, split_tokens

type Ticks = int
"""HTK's unit of time, 100 ns."""
TICKS_PER_SECOND = 10_000_000
FIRST_STATE = 2
MAX_LABEL_BYTES = 1000
"""The limit for generated labels. HTS and hts_engine read 1,023, including a state suffix."""
MAX_ID_BYTES = 200

ALTERNATIVE_SEPARATOR = "///"
_MAX_SECONDS = 10_000  # a smaller time with a fraction or an exponent is taken to be in seconds

_STATE_SUFFIX = re.compile(r"(.+)\[([0-9]{1,2})\]")
_STATE_NAME = re.compile(r"s([0-9]{1,2})")
_CANONICAL_NAME = r"([A-Za-z][!-Z^-~]{0,999})(?:\[([0-9]{1,2})\])?$"
_TIMED_LINE = re.compile(r"^ *([0-9]{1,18}) +([0-9]{1,18}) " + _CANONICAL_NAME, re.MULTILINE)
_UNTIMED_LINE = re.compile("^" + _CANONICAL_NAME, re.MULTILINE)
_CENTRE_PHONE = re.compile(r"[^-]*-([^+]+)\+")


class Label(NamedTuple):
    """One line of a label file. Times are in 100 ns; HTK numbers a phone's states from 2."""

    context: str
    start: Ticks | None = None
    end: Ticks | None = None
    state: int | None = None

    @property
    def phone(self) -> str:
        """The centre phone of a full context, or the whole of a monophone label."""
        match = _CENTRE_PHONE.match(self.context)
        return match[1] if match else self.context


class LabelLine(NamedTuple):
    """A parsed line. `parents` are the names of the higher levels that start here, lowest first."""

    label: Label
    parents: list[str]
    has_score: bool


def parse_labels(text: str, source: Path | str = "labels", first_line: int = 1) -> list[Label]:
    """Parse the labels of one utterance, at phone or state level.

    Args:
        text: Lines of `[start [end]] name [score] {name [score]}`, as in the HTK Book.
        source: The name of the text in error messages.
        first_line: The line number of the start of `text` in `source`.

    Returns:
        The lowest level of the first alternative. HVite's states get the name of their model.

    Raises:
        FestoonError: A line is malformed, only some lines have times, or there are no labels.
    """
    return parse_transcription(text, source, first_line)[0]


def parse_transcription(
    text: str, source: Path | str, first_line: int = 1
) -> tuple[list[Label], dict[int, str]]:
    """Return the labels of `parse_labels`, and each word by the index of its first label."""
    if labels := _parse_canonical_labels(text):
        return labels, {}
    lines: list[LabelLine] = []
    for number, line_text in enumerate(text.split("\n"), first_line):
        if line_text.strip() == ALTERNATIVE_SEPARATOR:
            break
        try:
            if line_text.strip():
                _append_line(lines, parse_label_line(line_text))
        except ValueError as error:
            reason = ": ".join((*error.args[1:], error.args[0]))
            raise FestoonError(reason, SourceLocation(source, number)) from None
    if not lines:
        raise FestoonError("no labels", source)
    if len(lines) == 1 and lines[0].label.start is None and len(lines[0].parents) > 1:
        message = "expected one label on each line, got a sentence"
        raise FestoonError(message, SourceLocation(source, first_line))
    _close_label(lines, lines[-1].label.start)
    lines = _resolve_states(lines)
    level_count = max(len(line.parents) for line in lines)
    words = {i: x.parents[-1] for i, x in enumerate(lines) if 0 < len(x.parents) == level_count}
    return [line.label for line in lines], words


def _parse_canonical_labels(text: str) -> list[Label]:
    """The fast path, for lines as `format_labels` writes them; [] if any line is different."""
    if text[:1].isalpha():
        labels = [
            Label(context, None, None, int(state) if state else None)
            for context, state in _UNTIMED_LINE.findall(text)
        ]
    else:
        labels = [
            Label(context, int(start), int(end), int(state) if state else None)
            for start, end, context, state in _TIMED_LINE.findall(text)
            if int(start) <= int(end)
        ]
    return labels if len(labels) == text.strip().count("\n") + 1 else []


def _append_line(lines: list[LabelLine], line: LabelLine) -> None:
    if lines:
        if (line.label.start is None) != (lines[0].label.start is None):
            raise ValueError("some lines have times and others have none")
        _close_label(lines, line.label.start)
    lines.append(line)


def _close_label(lines: list[LabelLine], end: Ticks | None) -> None:
    """Give `end` to the last of `lines`, if it has only a start time."""
    label = lines[-1].label
    if label.end is None and label.start is not None and end is not None:
        if end < label.start:
            raise ValueError(f"the label starts ({end}) before the previous one ({label.start})")
        lines[-1] = lines[-1]._replace(label=label._replace(end=end))


def _resolve_states(lines: list[LabelLine]) -> list[LabelLine]:
    """Name an aligner's states after their model; merge them unless all models have the same."""
    models: list[list[LabelLine]] = []
    if lines[0].parents and all(_STATE_NAME.fullmatch(line.label.context) for line in lines):
        for label, parents, has_score in lines:  # HVite -f -m: "s2 hh HELLO", "s3", ...
            if parents:
                models.append([])
                model_name = parents[0]
            state = Label(model_name, label.start, label.end, int(label.context[1:]))
            models[-1].append(LabelLine(state, parents[1:], has_score))
    elif (lines[0].parents or lines[0].has_score) and all(line.label.state for line in lines):
        for previous, (label, parents, has_score) in pairwise([lines[0], *lines]):
            # HVite -f writes "hh[2] HELLO", and HSMMAlign "hh[2] hh".
            if label.state == FIRST_STATE or label.context != previous.label.context or not models:
                models.append([])
            words = parents[1:] if parents[:1] == [label.context] else parents
            models[-1].append(LabelLine(label, words, has_score))
    else:
        return lines
    states = list(range(FIRST_STATE, FIRST_STATE + len(models[0])))
    if all([line.label.state for line in model] == states for model in models):
        return [line for model in models for line in model]
    return [
        model[0]._replace(label=model[0].label._replace(end=model[-1].label.end, state=None))
        for model in models
    ]


def parse_label_line(line: str) -> LabelLine:
    """Parse a non-blank line. Raise `ValueError(violated_rule, *details)` if it is malformed."""
    tokens = split_tokens(line)
    time_count = 0
    while time_count < min(2, len(tokens) - 1) and tokens[time_count][0] in "0123456789+-.":
        if not re.search("[0-9]", tokens[time_count]) or _CENTRE_PHONE.match(tokens[time_count]):
            break
        time_count += 1
    start, end, *_ = [*map(_parse_time, tokens[:time_count]), None, None]
    name, *fields = tokens[time_count:]
    if NUMBER.fullmatch(name) and (fields or time_count == 1):
        raise ValueError("expected [START [END]] LABEL; a label that is a number needs quotes")
    if start is not None and end is not None and end < start:
        raise ValueError(f"the label ends ({end}) before it starts ({start})")
    if name[0] == '"' and not is_quoted(name) and not _CENTRE_PHONE.match(name):
        raise ValueError("a quotation mark is not closed")
    context, state = decode_name(name), None
    if len(context.encode()) > 1023:
        raise ValueError("the label is longer than HTS's limit of 1,023 bytes")
    if context[-1] == "]" and (match := _STATE_SUFFIX.fullmatch(context)):
        context, state = match[1], int(match[2])
    label = Label(context, start, None if start is None else end, state)
    return LabelLine(label, *_parse_parents(fields))


def _parse_time(token: str) -> Ticks | None:
    if token.isascii() and token.isdigit() and len(token) <= 18:
        return int(token)
    is_number = NUMBER.fullmatch(token) and abs(float(token)) < 1e18
    if not is_number or (0 < abs(float(token)) < _MAX_SECONDS and not token[1:].isdigit()):
        hint = ", not seconds" if is_number else ""
        raise ValueError(f"times are whole numbers of 100 ns{hint}", f"invalid time {token[:40]!r}")
    return None if token == "-1" else round(float(token))


def _parse_parents(fields: list[str]) -> tuple[list[str], bool]:
    """Return the names in `[score] {name [score]} [comment]`, and whether it has a score."""
    names: list[str] = []
    scored_levels = set()
    for token in fields:
        if token[0] in ";#":
            break
        if not NUMBER.fullmatch(token):
            names.append(decode_name(token))
        elif len(names) in scored_levels:
            raise ValueError("a label has two scores; is a line break missing?")
        else:
            scored_levels.add(len(names))
    return names, bool(scored_levels)


def read_labels(path: Path | str) -> list[Label]:
    return parse_labels(read_text(path), path)


def format_labels(labels: Iterable[Label]) -> str:
    lines = []
    for context, start, end, state in labels:
        if state is not None:
            context = f"{context}[{state}]"
        if not "A" <= context < "{" or " " in context or "\\" in context:  # not a plain name
            context = encode_name(context)
        lines.append(f"{context}\n" if start is None else f"{start} {end} {context}\n")
    return "".join(lines)
