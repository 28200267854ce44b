"""Formatting the label files of annotated, and possibly aligned, entries."""

import math
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from festoon.audio.quality import RecordingQuality
from festoon.corpus.annotation import annotate_entries
from festoon.corpus.manifest import ClipOrigin, CorpusEntry, EntryFailure
from festoon_core.errors import FestoonError, SourceLocation
from frontend.pipeline import FrontEnd
from frontend.pronunciation.syllables import format_phones
from frontend.utterance import Utterance
from labels.label import format_labels
from labels.layout import Layout
from labels.table import LabelTable, tabulate


class CheckResult(NamedTuple):
    """The files that an entry was aligned with, and what the corpus check found in them."""

    recording: Path | None
    alignment: Path | None
    score: float
    warning: str
    has_defect: bool
    quality: RecordingQuality


class LabellingInput(NamedTuple):
    entry: CorpusEntry
    utterance: Utterance
    state_ends: np.ndarray | None = None
    """(segments, states) in seconds, for labels at state level."""
    check: CheckResult | None = None


class LabelledEntry(NamedTuple):
    """The content of one utterance's label files, and its row of the report."""

    id: str
    location: SourceLocation | None
    speaker: str
    full: bytes
    mono: bytes
    states: bytes | None
    """`full` at state level, if that was requested."""
    word_count: int
    seconds: float
    check: CheckResult | None
    oov_pronunciations: dict[str, str]
    omissions: list[str]
    origin: ClipOrigin | None
    text: str


def label_texts(
    entries: Sequence[CorpusEntry], front_end: FrontEnd, layout: Layout
) -> list[LabelledEntry | EntryFailure]:
    """Label `entries` from their text alone."""
    items = annotate_entries(entries, front_end)
    inputs = [item if isinstance(item, EntryFailure) else LabellingInput(*item) for item in items]
    return label_entries(inputs, layout)


def label_entries(
    items: Sequence[LabellingInput | EntryFailure], layout: Layout
) -> list[LabelledEntry | EntryFailure]:
    def label_batch(batch: Sequence[LabellingInput]) -> list[LabelledEntry]:
        table = tabulate([item.utterance for item in batch], layout)
        return [_format_entry(item, table, index, layout) for index, item in enumerate(batch)]

    def get_result(entry: CorpusEntry) -> LabelledEntry | EntryFailure:
        if isinstance(result := next(results), FestoonError):
            return entry.make_failure(str(result))
        return result

    results = iter(isolate_errors(label_batch, [i for i in items if isinstance(i, LabellingInput)]))
    return [item if isinstance(item, EntryFailure) else get_result(item.entry) for item in items]


def isolate_errors[Item, Result](
    process_batch: Callable[[Sequence[Item]], Iterable[Result]], items: Sequence[Item]
) -> list[Result | FestoonError]:
    """Return `process_batch(items)`. If it raises, as a user's feature can, retry item by item."""
    try:
        return list(process_batch(items)) if items else []
    except FestoonError as error:
        if len(items) == 1:
            return [error]
        return [result for item in items for result in isolate_errors(process_batch, [item])]


def _format_entry(
    item: LabellingInput, table: LabelTable, index: int, layout: Layout
) -> LabelledEntry:
    entry, utterance, ends, check = item
    oov_words = [word for word in utterance.words if word.guessed]
    return LabelledEntry(
        entry.id,
        entry.location,
        entry.speaker,
        table.text(index).encode(),
        table.text(index, mono=True).encode(),
        None if ends is None else format_labels(table.labels(index, ends)).encode(),
        len(utterance.words),
        utterance.phone_ends[-1] if utterance.phone_ends else math.nan,
        check,
        {w.text.lower(): " ".join(format_phones(w.syllables, layout.phone_set)) for w in oov_words},
        [omission.text for omission in utterance.omissions],
        entry.origin,
        entry.text,
    )
