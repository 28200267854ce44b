"""`make-labels`: from a corpus to a directory of labels and questions."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import batched, starmap
from pathlib import Path

from festoon.corpus.annotation import split_batches
from festoon.corpus.label_directory import (
    CLIP_DIRECTORY,
    MANAGED_NAMES,
    LabelDirectoryWriter,
    LabellingSummary,
)
from festoon.corpus.labelling import (
    CheckResult,
    LabelledEntry,
    LabellingInput,
    label_entries,
    label_texts,
)
from festoon.corpus.manifest import ALL_SPEAKERS, Corpus, CorpusEntry, EntryFailure, truncate_lines
from festoon.corpus.registry import read_corpus
from festoon.corpus.running_text import SUBTITLE_SUFFIXES
from festoon.workflows.clips import cut_recordings, may_need_cutting, split_running_texts
from festoon.workflows.documents import BOOK_SUFFIXES, number_sentences, read_document
from festoon_core.atomic import is_stream
from festoon_core.errors import FestoonError, SourceLocation, UsageError
from festoon_core.parallel import map_jobs, track_progress
from festoon_core.staging import has_unmanaged_files, list_managed_files, stage_directory
from frontend.pipeline import FrontEnd
from hts_questions.files import question_files
from labels import layout_factory
from labels.features.annotations import collect_annotated_ids
from labels.layout import Layout

MIN_PARALLEL_BATCHES = 4  # with fewer, starting worker processes costs more than it saves
LABEL_BATCH_SIZE = 200
MAX_STEM_BYTES = 180


def make_labels(
    corpus: Path | str,
    output: Path | str | None = None,
    *,
    document: bool = False,
    speaker: str | None = None,
    layout: Layout | None = None,
    front_end: FrontEnd | None = None,
    questions: Mapping[str, str] | None = None,
    align: bool = True,
    states: bool = False,
    prominence_from_audio: bool = True,
    jobs: int | None = None,
    force: bool = False,
) -> LabellingSummary:
    """Write the labels of a corpus, and the questions for them.

    Args:
        corpus: A corpus directory, a prompt list, a .utt file or a CoNLL-U file. Long recordings
            are cut into sentences, whose clips go to `wav` in `output`.
        output: The output directory; by default `labels` in the corpus, or in the working
            directory if the corpus is a pipe.
        document: Whether `corpus` is a file of running text, to label sentence by sentence.
        speaker: Label only this one: a name from the prompt list, or an id of that speaker.
        layout: The fields of the labels; by default `festoon.labels.layout()`.
        front_end: The text analysis; by default `FrontEnd()`.
        questions: The text of each question file by name; by default generated for `layout`.
        align: Whether to align to the recordings, if there are any.
        states: Whether to write five timed states for each phone.
        prominence_from_audio: Whether aligned labels take accents and emphasis from the audio.
        jobs: The number of worker processes; by default one per core.
        force: Whether to replace files that Festoon did not write, or that were edited since.

    Returns:
        The counts, and the utterances that failed. The others are written.

    Raises:
        FestoonError: The corpus has no utterances, or `output` needs `force`.
        UsageError: `states` is set without a source of times, or an output is an input.
    """
    path, layout = Path(corpus), layout or layout_factory.layout()
    directory = Path(output or _get_default_output(path))
    if document and (speaker or states or path.is_dir()):
        raise UsageError("document (--document) takes one text file, without speaker or states")
    if document:
        manifest = Corpus([CorpusEntry(_make_document_id(path), "", SourceLocation(path))])
    else:
        manifest = read_corpus(path, [directory / "full", directory / "mono"])
    if output is None and not force and has_unmanaged_files(directory):
        message = "not made by Festoon; choose another directory with -o, or use --force"
        raise FestoonError(message, directory)
    front_end = front_end or FrontEnd()
    inputs = [*manifest.list_input_files(), *front_end.input_paths, *layout.input_paths]
    if manifest.has_recordings:  # the speaker may not have realized the contrasts in the text
        front_end = replace(front_end, contrast=False)
    has_times = any(entry.alignment or entry.recording for entry in manifest.entries)
    is_timed = (align and has_times) or (states and any(entry.utt for entry in manifest.entries))
    if states and not is_timed:
        raise UsageError("states (--states) needs times: recordings to align, or .utt files")
    summary = LabellingSummary(directory, unlisted=manifest.unlisted)
    names = _list_managed_names(manifest, directory, is_timed)
    with stage_directory(directory, names, force, inputs) as staging:
        if is_timed:
            manifest = cut_recordings(manifest, front_end, staging, speaker=speaker, jobs=jobs)
        else:
            manifest = split_running_texts(manifest, front_end)
        manifest, speaker_of = manifest.select_speaker(speaker)
        if document:
            batches = _label_document(manifest.entries[0], path, front_end, layout)
        elif is_timed:
            options = front_end, layout, states, prominence_from_audio, jobs, speaker_of
            parts = _split_entries(manifest.entries, speaker_of)
            batches = (batch for part in parts for batch in _label_aligned(part, *options))
        else:
            batches = _label_unaligned(manifest, front_end, layout, jobs)
        unused_ids = set(collect_annotated_ids(layout.custom_features))
        writer = LabelDirectoryWriter(staging, summary, reports_text=document)
        for batch in batches:
            writer.write_batch(batch)
            unused_ids.difference_update(result.id for result in batch)
        summary.unused_annotations = sorted(unused_ids)
        writer.write_batch(manifest.failures)
        writer.write_unknown_words()
        if not summary.labelled and (directory / "full").exists():  # keep the last run's MLFs too
            errors = truncate_lines(list(map(str, summary.failures)))
            raise FestoonError("\n".join(["nothing was labelled:", *errors]))
        for name, text in (questions or question_files(layout)).items():
            staging.write(f"questions/{name}", text)
    return summary


def _get_default_output(corpus: Path) -> Path:
    if is_stream(corpus) or corpus == Path("/dev/stdin"):
        return Path("labels")
    return (corpus if corpus.is_dir() else corpus.parent) / "labels"


def _make_document_id(path: Path) -> str:
    name = "".join(filter(str.isprintable, path.stem)).replace("\\", "_").strip(".")
    return "stdin" if name in ("", "-") else name.encode()[:MAX_STEM_BYTES].decode(errors="ignore")


def _list_managed_names(corpus: Corpus, directory: Path, is_timed: bool) -> tuple[str, ...]:
    """Claim the clip directory only if this run or the last has clips: a corpus may own it."""
    clips = directory / CLIP_DIRECTORY
    had_clips = clips.is_dir() and any(p.parent == clips for p in list_managed_files(directory))
    has_clips = had_clips or (is_timed and any(map(may_need_cutting, corpus.entries)))
    return (*MANAGED_NAMES, CLIP_DIRECTORY) if has_clips else MANAGED_NAMES


def _label_document(
    template: CorpusEntry, path: Path, front_end: FrontEnd, layout: Layout
) -> Iterator[list[LabelledEntry | EntryFailure]]:
    text, is_empty = read_document(path).text, True
    has_lines = path.suffix.lower() not in (*BOOK_SUFFIXES, *SUBTITLE_SUFFIXES)
    try:
        sentences = number_sentences(template, front_end.document(text), text * has_lines)
        for batch in batched(starmap(LabellingInput, sentences), LABEL_BATCH_SIZE, strict=False):
            is_empty = False
            yield label_entries(batch, layout)
    except FestoonError as error:
        if error.location and error.location.source:
            raise
        line = error.location.line if error.location and has_lines else None
        raise FestoonError(error.message, SourceLocation(path, line)) from None
    if is_empty:
        raise FestoonError("nothing to say: the document has no words", path)


def _label_unaligned(
    corpus: Corpus, front_end: FrontEnd, layout: Layout, jobs: int | None
) -> Iterator[list[LabelledEntry | EntryFailure]]:
    batches = list(split_batches(corpus.entries))
    if len(batches) < (2 if jobs else MIN_PARALLEL_BATCHES):
        jobs = 1
    label_batch = partial(label_texts, front_end=front_end, layout=layout)
    yield from track_progress(map_jobs(label_batch, batches, jobs), "Labelling", len(batches))


def _split_entries(
    entries: Sequence[CorpusEntry], speaker_of: str | None
) -> Iterable[Sequence[CorpusEntry]]:
    """Selecting the speaker of one utterance compares every recording with it."""
    from festoon.alignment.corpus import split_for_alignment

    return split_for_alignment(entries) if speaker_of in (None, ALL_SPEAKERS) else [entries]


def _label_aligned(
    entries: Sequence[CorpusEntry],
    front_end: FrontEnd,
    layout: Layout,
    states: bool,
    prominence: bool,
    jobs: int | None,
    speaker_of: str | None,
) -> Iterator[list[LabelledEntry | EntryFailure]]:
    from festoon.alignment.corpus import align_entries
    from festoon.alignment.trials import annotate_transcripts
    from festoon.audio.frames import FRAME_SECONDS

    items = annotate_transcripts(entries, front_end, jobs, None)
    inputs: list[LabellingInput | EntryFailure] = []
    for result in align_entries(items, front_end.language, prominence, jobs, speaker_of=speaker_of):
        if isinstance(result, EntryFailure):
            inputs.append(result)
        else:
            entry, aligned = result
            seconds = aligned.state_ends * FRAME_SECONDS if states else None
            check = CheckResult(
                entry.recording,
                entry.alignment,
                aligned.score,
                aligned.warning,
                aligned.has_defect,
                aligned.quality,
            )
            inputs.append(LabellingInput(entry, aligned.utterance, seconds, check))
    for batch in batched(inputs, LABEL_BATCH_SIZE, strict=False):
        yield label_entries(batch, layout)
