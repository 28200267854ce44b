"""Trial alignments that decide what the files of a corpus leave ambiguous."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from festoon.alignment.corpus import AlignedEntry, align_entries
from festoon.alignment.graph import flatten_syllables
from festoon.audio.pitch import sample_evenly
from festoon.corpus.annotation import AnnotatedEntry, annotate_entries
from festoon.corpus.manifest import ALL_SPEAKERS, Corpus, CorpusEntry, EntryFailure
from festoon.corpus.non_speech import find_ambiguous_tags
from festoon_core.cache import DiskCache
from frontend.pipeline import FrontEnd

MAX_TESTED_TAGS = 10  # for each utterance; each costs an alignment
MIN_MEAN_PHONE_FRAMES = 7
MAX_LENGTH_RATIO = 4
"""Of a spoken phrase's two longest phones. A steady sound is aligned as one long phone."""
MAX_FRAME_SCORE_LOSS = 0.1
"""How much less a frame of a spoken phrase may score than the baseline."""
MIN_DIRECTORY_SAMPLE, MAX_DIRECTORY_SAMPLE = 3, 20
MIN_TOTAL_SAMPLE, MAX_TOTAL_SAMPLE = 12, 200
"""In fewer recordings than the minimum, two similar voices are not told apart."""


def annotate_transcripts(
    entries: Sequence[CorpusEntry], front_end: FrontEnd, jobs: int | None, cache: DiskCache | None
) -> list[AnnotatedEntry | EntryFailure]:
    """As `annotate_entries`, but each recording decides which bracketed phrases are words."""
    tags = {
        entry.id: (entry, matches[:MAX_TESTED_TAGS])
        for entry in entries
        if (entry.recording or entry.alignment) and (matches := find_ambiguous_tags(entry.text))
    }
    trials = [
        entry._replace(spoken_offsets=offsets)
        for entry, matches in tags.values()
        for offsets in [(), *((match.start(),) for match in matches)]
    ]
    results, resolved = iter(_align_trials(trials, front_end, jobs, cache)), {}
    for entry, matches in tags.values():
        baseline = next(results)
        offsets = tuple(m.start() for m in matches if _is_spoken(m, next(results), baseline))
        resolved[entry.id] = entry._replace(spoken_offsets=offsets)
    return annotate_entries([resolved.get(entry.id, entry) for entry in entries], front_end)


def _is_spoken(
    tag: re.Match[str], trial: AlignedEntry | EntryFailure, baseline: AlignedEntry | EntryFailure
) -> bool:
    """`trial` has the words of `tag`, and `baseline` has an optional noise in their place."""
    if isinstance(trial, EntryFailure):
        return False
    utterance, state_ends, score, *_ = trial[1]
    lengths = np.diff(state_ends[:, -1], prepend=0)
    index, tag_lengths = utterance.leading_pauses, list[int]()
    for word in utterance.words:
        stop = index + len(flatten_syllables(word.syllables))
        if tag.start() <= word.start < tag.end():
            tag_lengths.extend(lengths[index:stop])
        index = stop + word.pauses
    if sum(tag_lengths) < MIN_MEAN_PHONE_FRAMES * max(len(tag_lengths), 1):
        return False
    longest = sorted(tag_lengths)[-2:]
    loss = 0 if isinstance(baseline, EntryFailure) else baseline[1].score - score
    # Without a recording, the scores are NaN.
    fits_badly = loss * lengths[1:-1].sum() > MAX_FRAME_SCORE_LOSS * sum(tag_lengths)
    return longest[-1] <= MAX_LENGTH_RATIO * longest[0] and not fits_badly


def merge_tentative_speakers(
    corpus: Corpus, front_end: FrontEnd, jobs: int | None, cache: DiskCache | None
) -> Corpus:
    """Remove the speakers' names if they are tentative and a sample of each has the same voice."""
    groups = corpus.group_by_speaker().values()
    if not corpus.has_tentative_speakers or len(groups) < 2:
        return corpus
    size = min(max(MAX_TOTAL_SAMPLE // len(groups), MIN_DIRECTORY_SAMPLE), MAX_DIRECTORY_SAMPLE)
    samples = [sample_evenly(entries, size) for entries in groups]
    trials = [entry._replace(speaker="") for sample in samples for entry in sample]
    if len(trials) < MIN_TOTAL_SAMPLE:
        return corpus
    has_main_voice = (
        not isinstance(result, EntryFailure) and result[1].quality.speaker_group == 1
        for result in _align_trials(trials, front_end, jobs, cache)
    )
    if any(2 * sum(next(has_main_voice) for _ in sample) < len(sample) for sample in samples):
        return corpus
    return replace(corpus, entries=[entry._replace(speaker="") for entry in corpus.entries])


def _align_trials(
    entries: Sequence[CorpusEntry], front_end: FrontEnd, jobs: int | None, cache: DiskCache | None
) -> list[AlignedEntry | EntryFailure]:
    """Align `entries`, whose ids may repeat, without rejecting any speaker."""
    numbered = [entry._replace(id=str(index)) for index, entry in enumerate(entries)]
    items = annotate_entries(numbered, front_end)
    return align_entries(items, front_end.language, False, jobs, cache, speaker_of=ALL_SPEAKERS)
