"""A user's own timed full-context labels, in any language, paired with their recordings."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from festoon.alignment.existing import ROUNDING_SECONDS, build_existing_alignment
from festoon.alignment.graph import Realization
from festoon.alignment.training_raw import RAW_SUFFIXES
from festoon.audio.frames import FRAME_SECONDS, FrameIndices
from festoon.audio.reading import read_audio
from festoon.corpus.attachments import CandidateFiles, attach_files
from festoon.corpus.file_index import FileIndex, is_recording
from festoon.corpus.manifest import Corpus, CorpusEntry, EntryFailure
from festoon_core.errors import FestoonError
from festoon_core.parallel import map_jobs, track_progress
from frontend.language import PhoneSet
from labels.formats.base import SILENCE_NAMES, LabelRecord
from labels.formats.inputs import iter_label_records
from labels.label import TICKS_PER_SECOND, Label
from labels.states import STATES_PER_PHONE, convert_to_phone_level, count_states

PAUSE_NAMES = SILENCE_NAMES | {"brth", "ssil", "silb", "sile", "#"}
MIN_PARALLEL_RECORDINGS = 2000  # fewer are decoded in the time that a worker takes to start


class LabelledCorpus(NamedTuple):
    corpus: Corpus
    """An entry, without text, for each utterance that has labels with times and a recording."""
    labels: dict[str, list[Label]]
    """By entry id, at phone or state level."""
    label_files: set[Path]


class LabelledUtterance(NamedTuple):
    """A user's labels, fitted to the length of their recording."""

    id: str
    contexts: list[str]
    is_speech: list[bool]
    """For each of `contexts`, whether it is not a pause."""
    state_ends: FrameIndices
    """As in `AlignedUtterance`."""


def read_labelled_corpus(
    labels_path: Path, recordings_path: Path, phone_set: PhoneSet
) -> LabelledCorpus:
    """Read the label files or MLF at `labels_path`, and find recordings with the same names.

    `phone_set` only serves to read .utt files and TextGrids.
    """
    index = FileIndex(recordings_path, include_outputs=True)
    labelled = LabelledCorpus(Corpus(), {}, set())
    items: list[CandidateFiles | EntryFailure] = []
    for record in iter_label_records([labels_path], phone_set):
        if isinstance(record, FestoonError):
            items.append(EntryFailure("", None, str(record)))
            continue
        labelled.label_files.add(record.path)
        entry = CorpusEntry(record.id, "", record.location)
        if cause := _find_label_error(record, labelled.labels):
            items.append(entry.make_failure(cause))
            continue
        labelled.labels[record.id], name = record.labels, PurePosixPath(record.id)
        directory = name.parent if name.parent.parts else None
        paths = _find_recordings(name, index)
        if not any(map(is_recording, paths)):
            entry, paths = entry._replace(recording=paths[0] if len(paths) == 1 else None), []
        items.append(CandidateFiles(entry, paths, index.root / "labels", directory))
    attached = attach_files(items, index)
    use_counts = Counter(item.recording for item in attached if isinstance(item, CorpusEntry))
    for item in attached:
        if isinstance(item, EntryFailure):
            labelled.corpus.failures.append(item)
        elif item.recording and use_counts[item.recording] > 1:
            cause = f"ambiguous: labels in another directory are also named after {item.recording}"
            labelled.corpus.failures.append(item.make_failure(cause))
        elif item.recording and not item.conflict:
            labelled.corpus.entries.append(item)
        else:
            cause = f"no recording named {item.id} is in {recordings_path}"
            labelled.corpus.failures.append(item.make_failure(item.conflict or cause))
    return labelled


def _find_recordings(name: PurePosixPath, index: FileIndex) -> list[Path]:
    """Return the recordings of the id `name`: those in a directory like its own, if any are."""
    files = index.by_stem[name.name]
    paths = [path for path in files if is_recording(path) or path.suffix.lower() in RAW_SUFFIXES]
    return [path for path in paths if {*name.parent.parts} <= {*path.parent.parts}] or paths


def _find_label_error(record: LabelRecord, earlier_ids: Collection[str]) -> str | None:
    if record.id in earlier_ids:
        return "the id is repeated"
    if all(label.context.isalnum() for label in record.labels):
        return "expected full-context labels, got monophone labels"
    if record.labels[0].end is None:
        return "the labels have no times; training needs the start and end of each phone"
    try:
        count_states(record.labels)
    except FestoonError as error:
        return error.message
    return None


def infer_phone_set(utterances: Collection[Sequence[Label]], named: Collection[str]) -> PhoneSet:
    """Return the phones of `utterances`, and as rare ones those that questions have `named`.

    A pause has a conventional name, or both starts and ends most utterances. Labels that do not
    write their phone as `-p+` give no phones.
    """
    labels = [label for utterance in utterances for label in utterance]
    if any(label.phone == label.context for label in labels):
        return PhoneSet("unknown", (), (), ())
    phones = {label.phone for label in labels}
    edges = Counter(u[0].phone for u in utterances) & Counter(u[-1].phone for u in utterances)
    pauses = {p for p in phones if p.lower() in PAUSE_NAMES or 2 * edges[p] > len(utterances)}
    return PhoneSet(
        "imported",
        vowels=(),
        consonants=tuple(sorted(phones - pauses)),
        silences=tuple(sorted(pauses)),
        rare_consonants=tuple(sorted(set(named) - phones)),
    )


def fit_labels(
    labelled: LabelledCorpus, pauses: Collection[str], jobs: int | None
) -> list[tuple[CorpusEntry, LabelledUtterance] | EntryFailure]:
    """Check each entry's labels against its recording, and put them on the frame grid."""
    tasks = [(entry, labelled.labels[entry.id]) for entry in labelled.corpus.entries]
    jobs = jobs if len(tasks) >= MIN_PARALLEL_RECORDINGS else 1
    results = map_jobs(partial(_fit_entry, pauses), tasks, jobs)
    return list(track_progress(results, "Checking", len(tasks)))


def _fit_entry(
    pauses: Collection[str], task: tuple[CorpusEntry, list[Label]]
) -> tuple[CorpusEntry, LabelledUtterance] | EntryFailure:
    entry, labels = task
    try:
        frame_count = read_audio(Path(entry.recording or "")).frame_count
        phones, ends = _list_phone_ends(labels, pauses)
    except (FestoonError, OSError) as error:
        return entry.make_failure(str(error))
    is_speech = [phone.phone not in pauses for phone in phones]
    if not any(is_speech):
        return entry.make_failure("the labels contain only pauses")
    existing = build_existing_alignment(Realization([()], [not is_speech[-1]]), ends)
    if not existing.fits_length(frame_count):
        recording = entry.origin.recording if entry.origin else entry.recording
        return entry.make_failure(
            f"different lengths: the labels end at {ends[-1][-1]:.2f} s, and"
            f" {recording} at {frame_count * FRAME_SECONDS:.2f} s"
        )
    if frame_count < existing.state_ends.size:
        return entry.make_failure(f"{len(phones)} phones do not fit in {frame_count} frames")
    state_ends = existing.segment_uniformly(frame_count).state_ends
    return entry, LabelledUtterance(entry.id, [p.context for p in phones], is_speech, state_ends)


def _list_phone_ends(
    labels: list[Label], pauses: Collection[str]
) -> tuple[list[Label], list[list[float]]]:
    """Return the phones, less empty pauses, and the end in seconds of each one or of its states.

    A pause absorbs an adjacent gap. Raise `FestoonError` for another gap, or an overlap.
    """
    count, phones = count_states(labels), convert_to_phone_level(labels)
    times = [(label.end or 0) / TICKS_PER_SECOND for label in labels]
    used_count = count if count == STATES_PER_PHONE else 1
    ends = [times[stop - used_count : stop] for stop in range(count, len(times) + 1, count)]
    for index, (previous, phone) in enumerate(pairwise([Label("", 0, 0), *phones])):
        gap = ((phone.start or 0) - (previous.end or 0)) / TICKS_PER_SECOND
        if gap > 0 and index and previous.phone in pauses:
            ends[index - 1][-1] += gap
        elif gap < -ROUNDING_SECONDS or (gap > ROUNDING_SECONDS and phone.phone not in pauses):
            defect = "an overlap" if gap < 0 else "a gap"
            raise FestoonError(f"{defect} of {abs(gap):.3f} s precedes phone {index + 1}")
    kept = [i for i, p in enumerate(phones) if p.start != p.end or p.phone not in pauses]
    return [phones[index] for index in kept], [ends[index] for index in kept]
