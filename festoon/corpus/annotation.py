"""Running the front end on corpus entries, in batches."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from festoon.corpus.manifest import CorpusEntry, EntryFailure
from festoon.corpus.non_speech import read_transcript
from festoon_core.errors import FestoonError
from frontend.language import Language
from frontend.pipeline import FrontEnd
from frontend.utterance import Utterance
from labels.formats.utt import read_utt

BATCH_CHARACTERS = 25_000  # amortizes the overhead of array operations, and bounds the memory


class AnnotatedEntry(NamedTuple):
    entry: CorpusEntry
    utterance: Utterance


def split_batches(entries: Sequence[CorpusEntry]) -> Iterator[Sequence[CorpusEntry]]:
    start = size = 0
    for stop, entry in enumerate(entries, 1):
        size += len(entry.text) or 100
        if size >= BATCH_CHARACTERS or stop == len(entries):
            yield entries[start:stop]
            start, size = stop, 0


def annotate_entries(
    entries: Sequence[CorpusEntry], front_end: FrontEnd
) -> list[AnnotatedEntry | EntryFailure]:
    results: list[AnnotatedEntry | EntryFailure] = []
    for batch in split_batches(entries):
        items = [_read_entry(entry, front_end.language) for entry in batch]
        front_end.annotate_utterances([i.utterance for i in items if isinstance(i, AnnotatedEntry)])
        results += items
    return results


def _read_entry(entry: CorpusEntry, language: Language) -> AnnotatedEntry | EntryFailure:
    if entry.document and not entry.text:
        return entry.make_failure("subtitles and books are read only when aligning the recording")
    try:
        if entry.utt:
            utterance = read_utt(entry.utt, language.phone_set)
        else:
            utterance = entry.parsed or read_transcript(entry.text, language, entry.spoken_offsets)
    except (FestoonError, OSError) as error:
        failure = entry.make_failure(str(error))
        return failure._replace(location=None) if entry.utt else failure
    utterance.id = entry.id
    return AnnotatedEntry(entry, utterance)
