"""Determines which fields a pattern reads, in labels of any format.

A probe is a label in which all fields but one are masked. A pattern that matches the probe reads
that field, so the cost depends on the number of distinct values, not on the number of labels.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from hts_questions.groups import is_unbounded_count, is_valid_value
from hts_questions.matching import answer
from hts_questions.question import AnyQuestion, NumericQuestion, Question
from hts_questions.semantics import MatchSemantics, convert_to_globs
from labels.features.declaration import UNDEFINED, Feature
from labels.layout import TRAILER

MAX_FORMATS = 20  # only corrupt labels have more, and `labels check` reports those

_TONE = r"!?[LH](?:-?[LH]?%|-(?=/))"
_FIELD = re.compile(rf"(^|{TRAILER}|/[A-Za-z0-9]+[:/]|.)({_TONE}|h#|.[^\W_]*)")
_INTEGER = re.compile(r"-?[0-9]+")
_MASK = "\x01" * 8  # too long for a run of `?` to span

type Delimiters = tuple[str, ...]


def split_fields(context: str) -> tuple[Delimiters, list[str]]:
    """Return the delimiter before each value of `context`, and the values."""
    parts = _FIELD.split(context)
    return tuple(parts[1::3]), parts[2::3]


def derive_field_keys(delimiters: Delimiters) -> list[str]:
    """Return the field keys as the HTS documents assign them: p1, p2 ... a1 ..., then Ka, Ku ..."""
    keys, section, position = [], "p", 0
    for delimiter in delimiters:
        if len(delimiter) > 2:
            section, position = delimiter[1:-1], 0
        position += 1
        if delimiter == TRAILER:
            keys.append("j3")
        elif len(section) == 1 and not (TRAILER in delimiters and "j3" in keys):
            keys.append(f"{section.lower()}{position}")
        else:
            keys.append(section if position == 1 else f"{section}{position}")
    return keys


def is_integer(value: str) -> bool:
    return bool(_INTEGER.fullmatch(value))


class PatternDomain(NamedTuple):
    """What one pattern can match."""

    values: dict[str, list[str]]
    """By field key, the observed or declared values that it matches."""
    dead_reason: str = ""
    """Why it can match no label of this format, or ""."""


type QuestionDomain = dict[str, PatternDomain]
"""The domain of each pattern of a question, keyed by the pattern as written."""


class FieldAnalyzer:
    """The fields of `contexts`, with their observed values and those that `features` declare."""

    def __init__(self, contexts: Iterable[str], features: Mapping[str, Feature]) -> None:
        columns: dict[Delimiters, list[set[str]]] = {}
        for context in contexts:
            delimiters, values = split_fields(context)
            if delimiters not in columns and len(columns) < MAX_FORMATS:
                columns[delimiters] = [set() for _ in values]
            for column, value in zip(columns.get(delimiters, ()), values, strict=False):
                column.add(value)

        self.observed: dict[str, set[str]] = {}
        self._formats = {delimiters: derive_field_keys(delimiters) for delimiters in columns}
        for delimiters, keys in self._formats.items():
            for key, column in zip(keys, columns[delimiters], strict=True):
                self.observed.setdefault(key, set()).update(column)
        self.features = {key: features[key] for key in self.observed if key in features}
        self._values = {key: self._list_values(key) for key in self.observed}
        self._sections = {d.strip("/:-") for d in chain(*columns) if len(d) > 2}

    def compute_domains(
        self, questions: Sequence[AnyQuestion], semantics: MatchSemantics
    ) -> list[QuestionDomain]:
        """Return the domain of each of `questions` under `semantics`."""
        binary = (q for q in questions if isinstance(q, Question))
        globs = {q: convert_to_globs(semantics, q).patterns for q in binary}
        domains = self._analyze_globs(list({*chain(*globs.values())}))
        samples = {
            question: convert_to_globs(semantics, question).pattern.replace(question.capture, "1")
            for question in questions
            if isinstance(question, NumericQuestion)
        }
        numeric_domains = self._analyze_numeric(list(samples.values())) if samples else {}
        return [
            {pattern: domains[glob] for pattern, glob in zip(q.patterns, globs[q], strict=True)}
            if isinstance(q, Question)
            else {q.pattern: numeric_domains[samples[q]]}
            for q in questions
        ]

    def _analyze_globs(self, globs: Sequence[str]) -> dict[str, PatternDomain]:
        if not globs:
            return {}
        matches = self._match_probes(globs, self._values)
        shapes = [self._reduce_to_shape(glob) for glob in globs]
        value_shapes = {k: list({*map(self._reduce_to_shape, v)}) for k, v in self._values.items()}
        candidates = self._match_probes(shapes, value_shapes)
        probes = [self._build_probe(d, dict.fromkeys(k, "1")) for d, k in self._formats.items()]
        spanning = answer([Question("", (shape,)) for shape in shapes], probes).any(axis=0)
        return {
            glob: PatternDomain(values, "" if values else self._explain_dead(glob, keys, spans))
            for glob, values, keys, spans in zip(globs, matches, candidates, spanning, strict=True)
        }

    def _analyze_numeric(self, samples: Sequence[str]) -> dict[str, PatternDomain]:
        """Analyze `samples`: the patterns of numeric questions with "1" for the capture group."""
        integers = {key: list(filter(is_integer, values)) for key, values in self._values.items()}
        shapes = [self._reduce_to_shape(sample) for sample in samples]
        matches = self._match_probes(shapes, {key: ["1"] for key in integers if integers[key]})
        live = {
            sample: PatternDomain({key: integers[key] for key in keys})
            for sample, keys in zip(samples, matches, strict=True)
            if keys
        }
        dead = self._analyze_globs([sample for sample in samples if sample not in live])
        return live | {sample: PatternDomain({}, reason) for sample, (_, reason) in dead.items()}

    def _explain_dead(self, glob: str, keys: Mapping[str, object], spans_fields: bool) -> str:
        """Return why `glob`, whose delimiters fit `keys`, can never match; "" if it may."""
        if missing_sections := set(re.findall(r"/(\w+):", glob)) - self._sections:
            return f"the labels have no /{min(missing_sections)}:"
        if not keys:
            return "" if spans_fields else "no field stands between these delimiters"
        if any(self._allows_unlisted_values(key, glob) for key in keys):
            return ""
        return f"{' or '.join(keys)} never holds this value"

    def _allows_unlisted_values(self, key: str, glob: str) -> bool:
        feature = self.features.get(key)
        if feature is None or not all(is_valid_value(feature, v) for v in self.observed[key]):
            return True
        return is_unbounded_count(feature) and bool(re.search("[0-9?]", glob))

    def _list_values(self, key: str) -> list[str]:
        declared = (UNDEFINED, *self.features[key].values) if key in self.features else ()
        return sorted({*self.observed[key], *map(str, declared)}, key=lambda v: (len(v), v))

    def _reduce_to_shape(self, text: str) -> str:
        """Replace each value in `text` by "1", so that only its delimiters remain."""

        def replace_value(match: re.Match[str]) -> str:
            adjacent = text[match.start() - 1 : match.start()] + text[match.end() : match.end() + 1]
            is_delimited = adjacent[:1] == "/" or adjacent[-1:] == ":"
            return match[0] if is_delimited and match[0] in self._sections else "1"

        return re.sub(r"(?:[^\W_]|\?)+", replace_value, text)

    def _match_probes(
        self, globs: Sequence[str], values: Mapping[str, list[str]]
    ) -> list[dict[str, list[str]]]:
        """Return the `values` that each glob matches; none if it matches a fully masked label."""
        cells = [(key, value) for key in values for value in values[key]]
        questions = [Question("", (glob,)) for glob in globs]
        is_match = np.zeros((len(cells), len(globs)), bool)
        for delimiters in self._formats:
            probes = [self._build_probe(delimiters, {key: value}) for key, value in cells]
            answers = answer(questions, [self._build_probe(delimiters, {}), *probes])
            is_match |= answers[1:] & ~answers[0]
        matches: list[dict[str, list[str]]] = [{} for _ in globs]
        for cell_index, glob_index in zip(*is_match.nonzero(), strict=True):
            key, value = cells[cell_index]
            matches[glob_index].setdefault(key, []).append(value)
        return matches

    def _build_probe(self, delimiters: Delimiters, values: Mapping[str, str]) -> str:
        texts = [values.get(key, _MASK) for key in self._formats[delimiters]]
        return "".join(chain.from_iterable(zip(delimiters, texts, strict=True)))
