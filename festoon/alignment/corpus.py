"""Aligning the entries of a corpus."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, pairwise

from festoon.alignment.aligner import MIN_PARALLEL_RECORDINGS, align_utterances
from festoon.alignment.results import AlignedUtterance, AlignmentInput
from festoon.corpus.annotation import AnnotatedEntry
from festoon.corpus.manifest import CorpusEntry, EntryFailure
from festoon_core.cache import DiskCache
from festoon_core.parallel import map_jobs
from frontend.language import Language

MIN_PART_ENTRIES = 1200
MIN_REMAINING_ENTRIES = 300

type AlignedEntry = tuple[CorpusEntry, AlignedUtterance]


def align_entries(
    items: Sequence[AnnotatedEntry | EntryFailure],
    language: Language,
    prominence: bool,
    jobs: int | None,
    cache: DiskCache | None = None,
    *,
    speaker_of: str | None = None,
    single_speaker: bool = False,
) -> list[AlignedEntry | EntryFailure]:
    """Return a result for each of `items`. The other parameters are those of `align_utterances`.

    If the entries name several speakers, each is aligned separately.
    """
    annotated = [item for item in items if isinstance(item, AnnotatedEntry)]
    has_several_names = len({entry.speaker.casefold() for entry, _ in annotated} - {""}) > 1
    groups: dict[str, dict[str, AlignmentInput]] = {}
    for entry, utterance in annotated:
        if not entry.conflict and (entry.recording or entry.alignment or utterance.phone_ends):
            inputs = groups.setdefault(entry.speaker.casefold() if has_several_names else "", {})
            inputs[entry.id] = AlignmentInput(
                utterance, entry.recording, entry.alignment, entry.phones
            )
    align_group = partial(
        align_utterances,
        language=language,
        prominence=prominence,
        cache=cache,
        speaker_of=speaker_of,
        single_speaker=single_speaker,
    )
    # A speaker with many recordings occupies all the workers, and one with few occupies one.
    small = [group for group in groups.values() if len(group) < MIN_PARALLEL_RECORDINGS]
    large = [group for group in groups.values() if len(group) >= MIN_PARALLEL_RECORDINGS]
    small_inputs = [list(group.values()) for group in small]
    is_parallel = len(small) > 1 and sum(map(len, small)) >= MIN_PARALLEL_RECORDINGS
    aligned = chain(
        map_jobs(partial(align_group, jobs=1), small_inputs, jobs)
        if is_parallel
        else map(partial(align_group, jobs=1), small_inputs),
        (align_group(list(group.values()), jobs=jobs) for group in large),
    )
    results = dict(zip(chain(*small, *large), chain.from_iterable(aligned), strict=True))

    def get_result(entry: CorpusEntry) -> AlignedEntry | EntryFailure:
        if (result := results.get(entry.id)) is None:
            cause = f"no recording named {entry.id} was found; add it, or skip with --no-align"
            return entry.make_failure(entry.conflict or cause)
        if isinstance(result, AlignedUtterance):
            return entry, result
        message = result.message
        if entry.origin:  # the user knows the long recording, and a rejected clip is not kept
            message = message.replace(str(entry.recording), str(entry.origin))
        failure = entry.make_failure(message)
        return failure._replace(
            score=result.score, quality=result.quality, recording=entry.recording
        )

    return [item if isinstance(item, EntryFailure) else get_result(item.entry) for item in items]


def split_for_alignment(entries: Sequence[CorpusEntry]) -> Iterator[Sequence[CorpusEntry]]:
    """Yield consecutive parts that can be aligned one after another, in bounded memory.

    A speaker's own recordings stay together, for the corpus check. Clips may be divided, at the end
    of a long recording if one is near.
    """
    last_indices = {e.speaker.casefold(): i for i, e in enumerate(entries) if not e.origin}
    start = min_stop = 0
    for stop, (entry, following) in enumerate(pairwise(entries), 1):
        min_stop = max(min_stop, last_indices.get(entry.speaker.casefold(), -1) + 1)
        sources = {e.origin and e.origin.recording for e in (entry, following)}
        is_inside = len(sources) == 1 and None not in sources
        size = MIN_PART_ENTRIES + MIN_REMAINING_ENTRIES * is_inside
        if max(min_stop, start + size) <= stop <= len(entries) - MIN_REMAINING_ENTRIES:
            yield entries[start:stop]
            start = stop
    yield entries[start:]


def list_findings(results: Sequence[AlignedEntry | EntryFailure]) -> list[str]:
    """Return a line for each entry that was aligned although the corpus check found a defect."""
    aligned = (result for result in results if not isinstance(result, EntryFailure))
    return [str(entry.make_failure(item.warning)) for entry, item in aligned if item.has_defect]
