"""`festoon labels enrich`: add Festoon's fields to existing labels."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import batched
from pathlib import Path, PurePosixPath

from festoon.corpus.annotation import annotate_entries
from festoon.corpus.labelling import isolate_errors
from festoon.corpus.manifest import Corpus, CorpusEntry, EntryFailure
from festoon_core.errors import FestoonError
from festoon_core.parallel import track_progress
from frontend.pipeline import FrontEnd
from frontend.utterance import Utterance
from labels.enrich import enrich_fitted, fit_to_labels
from labels.formats.base import LabelRecord
from labels.label import Label
from labels.layout import Layout

RECORD_BATCH_SIZE = 200


def enrich_records(
    records: Sequence[LabelRecord],
    corpus: Corpus,
    corpus_path: Path | None,
    text: str | None,
    front_end: FrontEnd,
    layout: Layout,
) -> Iterator[tuple[LabelRecord, str]]:
    """Replace each record's `labels` and `utterance`; yield each that fails, with the cause."""
    # The speaker of a recording may not have realized the contrasts that the text has.
    if corpus.has_recordings or any(record.labels[0].end is not None for record in records):
        front_end = replace(front_end, contrast=False)
    no_text = f"{corpus_path} has no text for it" if corpus_path else "give its --text or --corpus"
    matched = []
    for record, entry in zip(records, _match_records(records, corpus, text), strict=True):
        if isinstance(entry, CorpusEntry):
            matched.append((record, entry))
        else:
            yield record, str(entry or no_text)
    batches = list(batched(matched, RECORD_BATCH_SIZE, strict=False))
    for batch in track_progress(batches, "Enriching"):
        yield from _enrich_batch(batch, front_end, layout)


def _match_records(
    records: Iterable[LabelRecord], corpus: Corpus, text: str | None
) -> Iterator[CorpusEntry | EntryFailure | None]:
    """Yield each record's entry: from `corpus`, else with `text`, else from the record's words."""
    items: list[CorpusEntry | EntryFailure] = [*corpus.failures, *corpus.entries]
    by_id = {item.id: item for item in items}
    # The HTS demo calls arctic_a0001 cmu_us_arctic_slt_a0001. The phones confirm such a match.
    counts = Counter(map(_get_id_suffix, by_id))
    by_suffix = {s: item for name, item in by_id.items() if counts[s := _get_id_suffix(name)] == 1}
    for record in records:
        name = PurePosixPath(record.id).name
        if item := by_id.get(name) or by_suffix.get(_get_id_suffix(name)):
            yield item
        elif text is not None:
            yield CorpusEntry(name, text, None)
        elif record.utterance:
            yield CorpusEntry(name, "", None, utt=record.path)
        else:
            words = " ".join(word.text for word in record.words if word.text)
            yield CorpusEntry(name, words, None) if words else None


def _get_id_suffix(entry_id: str) -> str:
    return entry_id.rpartition("_")[2]


def _enrich_batch(
    batch: Sequence[tuple[LabelRecord, CorpusEntry]], front_end: FrontEnd, layout: Layout
) -> Iterator[tuple[LabelRecord, str]]:
    def enrich_pairs(pairs: Sequence[tuple[Utterance, LabelRecord]]) -> Iterable[list[Label]]:
        utterances, records = zip(*pairs, strict=True)
        return enrich_fitted(utterances, records, layout)

    fitted = []
    items = annotate_entries([entry for _, entry in batch], front_end)
    for (record, _), item in zip(batch, items, strict=True):
        if isinstance(item, EntryFailure):
            yield record, str(item)
            continue
        try:
            fitted.append((fit_to_labels(item.utterance, record, layout.phone_set), record))
        except FestoonError as error:
            yield record, str(error)
    results = isolate_errors(enrich_pairs, fitted)
    for (utterance, record), result in zip(fitted, results, strict=True):
        if isinstance(result, FestoonError):
            yield record, str(result)
        else:
            record.labels, record.utterance = result, utterance
