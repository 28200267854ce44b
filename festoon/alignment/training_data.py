"""A corpus prepared for any trainer: annotated, aligned and analyzed."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from festoon.alignment.corpus import align_entries, list_findings
from festoon.alignment.results import AlignedUtterance
from festoon.alignment.training_labels import LabelledCorpus, LabelledUtterance, fit_labels
from festoon.alignment.trials import annotate_transcripts, merge_tentative_speakers
from festoon.audio.analysis import AnalysisFormat, WorldFeatures, analyze_corpus
from festoon.audio.frames import FRAME_SECONDS
from festoon.audio.pitch import PitchRange
from festoon.corpus.annotation import AnnotatedEntry
from festoon.corpus.manifest import Corpus, CorpusEntry, EntryFailure, truncate_lines
from festoon_core.cache import DiskCache
from festoon_core.errors import FestoonError
from festoon_core.formatting import format_choices
from frontend.pipeline import FrontEnd

MIN_UTTERANCES = 5
MIN_SPEECH_SECONDS = 20

type CheckCallback = Callable[[list[EntryFailure], list[str]], object]
_EMPHATIC_WORD_START = re.compile(r"@1_\d+/A:[^/]*/B:[^@]*@1-.*/Ke:[AB]/")


class TrainingData(NamedTuple):
    """Independent of the label layout, the questions and the kind of acoustic model."""

    aligned: Sequence[AlignedUtterance | LabelledUtterance]
    recordings: list[Path]
    features: list[WorldFeatures]
    analysis_format: AnalysisFormat
    pitch_range: PitchRange
    marked_word_count: int
    """The number of words that the prompts mark as emphatic."""
    failures: list[EntryFailure]
    findings: list[str]
    """The defects of the recordings in `aligned`."""


def prepare_training_data(
    corpus: Corpus,
    front_end: FrontEnd,
    analysis_format: AnalysisFormat,
    prominence_from_audio: bool,
    cache: DiskCache,
    jobs: int | None,
    speaker: str | None = None,
    on_checked: CheckCallback = lambda *results: None,
) -> TrainingData:
    """Prepare `corpus`, reusing `cache`, and pass its failures and findings to `on_checked`.

    `speaker` is as for `Corpus.select_speaker`. Raise `FestoonError` if too little speech is
    usable, or if there are several speakers to choose from.
    """
    corpus, speaker_of = corpus.select_speaker(speaker)
    if speaker is None:
        corpus = merge_tentative_speakers(corpus, front_end, jobs, cache)
        check_speaker_count(corpus)
    corpus = corpus.require_recordings()
    entries, failures = corpus.entries, corpus.failures
    check_utterance_count(entries, failures)
    # The speaker may not have realized the contrasts that the text has.
    items = annotate_transcripts(entries, replace(front_end, contrast=False), jobs, cache)
    utterances = [item.utterance for item in items if isinstance(item, AnnotatedEntry)]
    marked_count = sum(bool(word.span) for utterance in utterances for word in utterance.words)

    results = align_entries(
        items,
        front_end.language,
        prominence_from_audio,
        jobs,
        cache,
        speaker_of=speaker_of,
        single_speaker=True,
    )
    findings = list_findings(results)
    data = _analyze_results(results, failures, findings, analysis_format, cache, jobs, on_checked)
    return data._replace(marked_word_count=marked_count)


def prepare_labelled_data(
    labelled: LabelledCorpus,
    pauses: Collection[str],
    analysis_format: AnalysisFormat,
    cache: DiskCache,
    jobs: int | None,
    on_checked: CheckCallback = lambda *results: None,
) -> TrainingData:
    """As `prepare_training_data`, for a user's own labels, whose `pauses` are not speech."""
    results, failures = fit_labels(labelled, pauses, jobs), labelled.corpus.failures
    data = _analyze_results(results, failures, [], analysis_format, cache, jobs, on_checked)
    utterances = (result[1] for result in results if not isinstance(result, EntryFailure))
    contexts = (context for utterance in utterances for context in utterance.contexts)
    marked_count = sum(bool(_EMPHATIC_WORD_START.search(context)) for context in contexts)
    return data._replace(marked_word_count=marked_count)


def check_speaker_count(corpus: Corpus) -> None:
    """Raise `FestoonError`, which lists the named speakers, if `corpus` has several."""
    groups = corpus.group_by_speaker()
    names = [f"{name} ({len(groups[name]):,})" for name in groups if name]
    if len(names) > 1:
        raise FestoonError(
            f"the corpus has {len(names):,} speakers; choose one with --speaker NAME:"
            f" {format_choices(names)}. To blend them, give --speaker all"
        )


def check_utterance_count(entries: Sequence[CorpusEntry], failures: list[EntryFailure]) -> None:
    """Raise `FestoonError`, which lists `failures`, if `entries` are too few to train on."""
    if len(entries) < MIN_UTTERANCES:
        raise _make_size_error(f"{len(entries)} utterances have a recording", failures)


def _analyze_results(
    results: Sequence[tuple[CorpusEntry, AlignedUtterance | LabelledUtterance] | EntryFailure],
    failures: list[EntryFailure],
    findings: list[str],
    analysis_format: AnalysisFormat,
    cache: DiskCache,
    jobs: int | None,
    on_checked: CheckCallback,
) -> TrainingData:
    failures = failures + [result for result in results if isinstance(result, EntryFailure)]
    usable = [result for result in results if not isinstance(result, EntryFailure)]
    aligned = [utterance for _, utterance in usable]
    seconds = FRAME_SECONDS * sum(utterance.state_ends[-1, -1] for utterance in aligned)
    if len(usable) < MIN_UTTERANCES or seconds < MIN_SPEECH_SECONDS:
        actual = f"{len(usable)} utterances ({seconds:.0f} seconds) are usable"
        raise _make_size_error(actual, failures)
    on_checked(failures, findings)
    recordings = [entry.recording for entry, _ in usable if entry.recording]
    features, pitch_range = analyze_corpus(recordings, analysis_format, cache, jobs)
    return TrainingData(
        aligned, recordings, features, analysis_format, pitch_range, 0, failures, findings
    )


def _make_size_error(actual: str, failures: list[EntryFailure]) -> FestoonError:
    message = (
        f"{actual}; training needs at least {MIN_UTTERANCES} utterances and {MIN_SPEECH_SECONDS}"
        " seconds of speech, and a good voice half an hour"
    )
    return FestoonError("\n".join([message, *truncate_lines(list(map(str, failures)))]))
