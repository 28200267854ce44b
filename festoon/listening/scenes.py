"""Greedy selection of the passages of a script that cover the most characters."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from festoon.story.script.model import NARRATOR, Line, Script

MAX_SCENE_WORDS = 90  # about 30 seconds
MAX_SCENE_LINES = 16
FULL_COVERAGE_WORDS = 12  # enough to judge a voice
REPEATED_CHARACTER_WEIGHT = 0.25  # relative to a character that no selected scene has
SPEAKER_CHANGE_WEIGHT = 0.1


def select_scenes(script: Script, count: int) -> list[list[Line]]:
    """Return up to `count` non-overlapping scenes of `script`, in document order."""
    names = [script.resolve_role(line.speaker).name for line in script.lines]
    word_counts = [len(line.text.split()) for line in script.lines]
    coverages = {
        span: _compute_coverage(span, names, word_counts)
        for span in _iterate_spans(script.lines, word_counts)
    }
    covered_names: set[str] = set()
    selected: list[range] = []

    def score_span(span: range) -> float:
        coverage = sum(
            fraction * (REPEATED_CHARACTER_WEIGHT if name in covered_names else 1)
            for name, fraction in coverages[span].items()
        )
        speakers = (names[index] for index in span if names[index] != NARRATOR)
        return coverage + SPEAKER_CHANGE_WEIGHT * sum(a != b for a, b in pairwise(speakers))

    while len(selected) < count and any(coverages.values()):
        best = max(coverages, key=score_span)
        selected.append(best)
        covered_names |= coverages[best].keys()
        coverages = {
            span: coverage
            for span, coverage in coverages.items()
            if span.stop <= best.start or span.start >= best.stop
        }
    selected.sort(key=lambda span: span.start)
    return [script.lines[span.start : span.stop] for span in selected]


def _iterate_spans(lines: Sequence[Line], word_counts: Sequence[int]) -> Iterator[range]:
    """Yield from each paragraph the longest run of paragraphs within the limits and the chapter."""
    for start, first_line in enumerate(lines):
        if start and not first_line.starts_paragraph:
            continue
        stop, word_count = start, 0
        for end in range(start + 1, min(start + MAX_SCENE_LINES, len(lines)) + 1):
            word_count += word_counts[end - 1]
            if word_count > MAX_SCENE_WORDS or lines[end - 1].heading:
                break
            if end == len(lines) or lines[end].starts_paragraph or stop == start:
                stop = end
        yield range(start, stop)


def _compute_coverage(
    span: range, names: Sequence[str], word_counts: Sequence[int]
) -> dict[str, float]:
    """Map each character in `span` to their word count over `FULL_COVERAGE_WORDS`, at most 1."""
    coverage: dict[str, float] = {}
    for index in span:
        if (name := names[index]) != NARRATOR:
            fraction = word_counts[index] / FULL_COVERAGE_WORDS
            coverage[name] = min(1, coverage.get(name, 0) + fraction)
    return coverage
