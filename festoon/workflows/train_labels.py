"""`festoon train --labels`: the recordings, layout and questions for a user's own labels."""

import io
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import soundfile

from festoon.alignment.training_data import check_speaker_count, check_utterance_count
from festoon.alignment.training_labels import LabelledCorpus, infer_phone_set, read_labelled_corpus
from festoon.alignment.training_raw import detect_raw_format, read_raw_samples
from festoon.audio.pitch import sample_evenly
from festoon.audio.reading import RecordingError
from festoon.corpus.attachments import AUDIO_DIRECTORIES
from festoon.corpus.directories import infer_speakers
from festoon.corpus.file_index import is_recording
from festoon.corpus.manifest import ALL_SPEAKERS, ClipOrigin, Corpus
from festoon.corpus.registry import read_corpus
from festoon.hmm.training.options import TrainingOptions
from festoon.workflows.clips import cache_clip
from festoon_core.cache import DiskCache
from festoon_core.errors import FestoonError, UsageError
from hts_questions.files import convert_to_tree_questions
from hts_questions.matching import Matcher
from hts_questions.question import AnyQuestion, Question
from hts_questions.semantics import convert_to_globs, infer_semantics
from labels.dialects import detect_dialect
from labels.label import Label
from labels.layout import NO_DIALECT, Layout, make_layout, match_label, split_label
from labels.spec import infer_label_spec

MAX_SAMPLED_UTTERANCES = 500
RAW_SAMPLE_SIZE = 20
OPEN_JTALK_FORMAT = "HTS_TTS_JPN"
"""Open JTalk loads only a voice with this FULLCONTEXT_FORMAT."""

_OPEN_JTALK_END = re.compile(r"/J:\w+_\w+/K:\d+\+\d+-\d+$")


def read_labels_and_recordings(
    labels: Path, corpus: Path | None, speaker: str | None, layout: Layout
) -> LabelledCorpus:
    """Pair `labels` with the recordings in `corpus`; by default those with or beside them.

    `speaker` is as for `Corpus.select_speaker`.
    """
    root = corpus or _find_recording_directory(labels)
    labelled = read_labelled_corpus(labels, root, layout.phone_set)
    manifest = infer_speakers(labelled.corpus)
    if speaker != ALL_SPEAKERS:
        manifest, utterance_id = _copy_listed_speakers(manifest, root).select_speaker(speaker)
        if utterance_id and not manifest.entries[0].speaker:
            raise UsageError(f"with labels, speaker must be a name or a directory, got {speaker!r}")
        check_speaker_count(manifest)
    check_utterance_count(manifest.entries, manifest.failures)
    return labelled._replace(corpus=manifest)


def _copy_listed_speakers(manifest: Corpus, root: Path) -> Corpus:
    """Take each recording's speaker from the corpus at `root`, if that has text and names one."""
    try:
        listed = read_corpus(root)
    except FestoonError:
        return manifest
    names = {e.recording: e.speaker for e in listed.entries}
    entries = [e._replace(speaker=names.get(e.recording) or e.speaker) for e in manifest.entries]
    return replace(manifest, entries=entries)


def _find_recording_directory(labels: Path) -> Path:
    directory = labels if labels.is_dir() else labels.parent
    parents = (directory, *directory.absolute().parents[:2])
    candidates = (parent / name for parent in parents for name in (*AUDIO_DIRECTORIES, "raw"))
    return next(filter(Path.is_dir, candidates), directory)


def convert_raw_recordings(labelled: LabelledCorpus, cache: DiskCache) -> LabelledCorpus:
    """Replace each recording that has no header with a WAV file in `cache`."""
    corpus = labelled.corpus
    raw = {e.id: e.source_path for e in corpus.entries if not is_recording(e.source_path)}
    if not raw:
        return labelled
    sample = sample_evenly([(path, labelled.labels[i]) for i, path in raw.items()], RAW_SAMPLE_SIZE)
    rate, dtype = detect_raw_format(sample)
    entries, failures = [], [*corpus.failures]
    for entry in corpus.entries:
        try:
            if path := raw.get(entry.id):
                samples = read_raw_samples(path, dtype)
                soundfile.write(content := io.BytesIO(), samples, rate, format="WAV")
                entry = entry._replace(
                    recording=cache_clip(cache, entry.id, content.getvalue()),
                    origin=ClipOrigin(path, 0, len(samples) / rate),
                )
            entries.append(entry)
        except RecordingError as error:
            failures.append(entry.make_failure(str(error)))
    return labelled._replace(corpus=replace(corpus, entries=entries, failures=failures))


def configure_for_labels(
    options: TrainingOptions, labelled: LabelledCorpus, questions: Sequence[AnyQuestion] | None
) -> TrainingOptions:
    """Return `options` with the layout of the labels, and `questions` as trees ask them.

    Raises:
        UsageError: An option needs text, or the labels are not English and need `questions`.
        FestoonError: No question splits the labels.
    """
    utterances = [labelled.labels[entry.id] for entry in labelled.corpus.entries]
    options = replace(options, has_text=False)
    if layout := _detect_english_layout(utterances, options.layout):
        options = replace(options, layout=layout)
    elif questions is None:
        raise UsageError("the labels are not English HTS labels, so they need --questions")
    elif options.must_adapt:
        raise UsageError("adapt_from needs English HTS labels; these can only train a new voice")
    else:
        phone_set = infer_phone_set(utterances, _list_named_phones(questions))
        layout = Layout(NO_DIALECT, True, (), (), phone_set)
        options = replace(options, layout=layout, starting_voices={})
    if questions is None:
        return options
    sample = sample_evenly(utterances, MAX_SAMPLED_UTTERANCES)
    contexts = list(dict.fromkeys(label.context for labels in sample for label in labels))
    selected = list(convert_to_tree_questions(questions, options.layout, contexts))
    answers = Matcher(selected).answer(contexts)
    if not (answers.any(axis=0) & ~answers.all(axis=0)).any():
        raise FestoonError(f"no question splits the labels, such as {contexts[0][:80]}")
    return replace(options, questions=selected)


def has_open_jtalk_labels(labelled: LabelledCorpus) -> bool:
    return all(_OPEN_JTALK_END.search(labels[0].context) for labels in labelled.labels.values())


def _detect_english_layout(utterances: Collection[Sequence[Label]], base: Layout) -> Layout | None:
    """Return the layout of `utterances` if the front end writes such labels, with its phones."""
    dialects = {detect_dialect(label.context for label in labels) for labels in utterances}
    dialect, phones = dialects.pop(), base.phone_set.phones
    labels = [label for utterance in utterances for label in utterance]
    if dialects or not dialect or not all(match_label(x.context) for x in labels):
        return None
    if not all(label.phone in phones for label in labels):
        return None
    keys = split_label(labels[0].context)
    absent = [feature.key for feature in base.available_features if feature.key not in keys]
    if len(absent) == len(base.available_features):
        return make_layout(dialect, plain=True, phone_set=base.phone_set)
    return replace(base, dialect=dialect, without=tuple(absent))


def _list_named_phones(questions: Sequence[AnyQuestion]) -> Collection[str]:
    semantics = infer_semantics(questions)
    binary = (convert_to_globs(semantics, q) for q in questions if isinstance(q, Question))
    return infer_label_spec(
        [pattern for question in binary for pattern in question.patterns]
    ).phones
