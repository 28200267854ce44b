"""`festoon export`: from a corpus to the data directory of another toolkit."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import batched
from pathlib import Path

import soundfile

from festoon.alignment.corpus import align_entries, list_findings
from festoon.alignment.trials import annotate_transcripts, merge_tentative_speakers
from festoon.audio.analysis import estimate_corpus_pitch_range
from festoon.audio.pitch import sample_evenly
from festoon.audio.reading import MIN_SAMPLE_RATE
from festoon.corpus.exports.base import ExportFormat, ExportSettings
from festoon.corpus.exports.directory import ExportSummary, open_export
from festoon.corpus.exports.kaldi import DEFAULT_HOP
from festoon.corpus.exports.naming import ExportSpeaker, name_speakers
from festoon.corpus.exports.registry import EXPORT_FORMATS
from festoon.corpus.exports.rendering import AlignedRecording, ExportBatch, render_batch
from festoon.corpus.labelling import label_texts
from festoon.corpus.manifest import ALL_SPEAKERS, Corpus, CorpusEntry, EntryFailure
from festoon.corpus.registry import read_corpus
from festoon.workflows.clips import cut_recordings
from festoon_core.cache import DiskCache, open_cache
from festoon_core.errors import FestoonError, UsageError
from festoon_core.formatting import format_choices
from festoon_core.parallel import map_jobs, track_progress
from frontend.pipeline import FrontEnd
from hts_questions.files import question_files
from labels import layout_factory
from labels.layout import Layout

BATCH_SIZE = 8
MIN_PARALLEL_UTTERANCES = 50  # fewer are written in the time that a worker takes to start
MAX_SAMPLE_RATE = 192_000
TEST_SENTENCES = (
    "The ferry left the harbour a little after dawn.",
    "Would you like some tea before the journey?",
    "She measured the flour, cracked two eggs, and warmed the oven.",
    "Where did you put the yellow umbrella?",
    "It was *John* who found the key, not *Mary*.",
)


def export(
    corpus: Path | str,
    output: Path | str,
    *,
    to: str,
    speaker: str | None = None,
    rate: int | None = None,
    hop: int | None = None,
    ipa: bool = False,
    sentences: Path | str | None = None,
    layout: Layout | None = None,
    front_end: FrontEnd | None = None,
    prominence_from_audio: bool = True,
    cache: Path | str | None = None,
    jobs: int | None = None,
    force: bool = False,
) -> ExportSummary:
    """Align a corpus, and write it in the format of another toolkit.

    Args:
        corpus: A corpus with recordings.
        output: The output directory.
        to: "hts-demo", "merlin", "textgrid", "kaldi", "lhotse" or "ljspeech".
        speaker: Export only this one: a name in the corpus, or an id of that speaker. With "all",
            several speakers share one directory even in a format that has no speaker field.
        rate: The sample rate; by default 16000 for hts-demo and merlin, 22050 for ljspeech, and
            else the most common rate of the recordings.
        hop: For kaldi, the samples in a frame of `durations`; by default 256.
        ipa: For ljspeech, whether to write metadata_ipa.csv.
        sentences: For hts-demo and merlin, a prompt list to label for synthesis.
        layout: For hts-demo and merlin, the fields of the labels; by default all of them, in the
            toolkit's dialect.
        front_end: The text analysis; by default `FrontEnd()`.
        prominence_from_audio: Whether accents and emphasis come from the audio.
        cache: The directory of alignments and analyses, which `train` shares; by default in the
            user's cache directory.
        jobs: The number of worker processes; by default one per core.
        force: Whether to replace files that Festoon did not write, or that were edited since.

    Returns:
        The counts, and the utterances that failed. The others are written.

    Raises:
        FestoonError: No utterance is usable, or `output` needs `force`.
        UsageError: A setting is out of range or is for another format, or an output is an input.
    """
    export_format = _select_format(to, rate, hop, ipa, sentences, layout)
    directory, front_end = Path(output).absolute(), front_end or FrontEnd()
    if "\n" in str(directory):
        raise UsageError("output must not contain a line break, because the lists hold its path")
    layout = layout or layout_factory.layout(export_format.dialect)
    manifest, disk_cache = read_corpus(corpus), open_cache("training", cache)
    inputs = [*manifest.list_input_files(), sentences, *front_end.input_paths, *layout.input_paths]
    has_labels = bool(export_format.analysis_formats)
    test_labels = _label_test_sentences(sentences, front_end, layout) if has_labels else {}
    disk_cache.evict_entries()  # a run that fails or is interrupted does not reach the end
    manifest = cut_recordings(manifest, front_end, disk_cache, speaker=speaker, jobs=jobs)
    manifest, speaker_of = manifest.select_speaker(speaker)
    if not (manifest.has_recordings or manifest.failures):
        raise FestoonError("no recordings; for labels of text alone, use make-labels", corpus)
    manifest = manifest.require_recordings()
    if speaker is None and export_format.has_speaker_directories:
        manifest = merge_tentative_speakers(manifest, front_end, jobs, disk_cache)
    default_name = Path(corpus).absolute().stem or "speaker"
    speakers = name_speakers(
        manifest.group_by_speaker(), default_name, export_format, speaker == ALL_SPEAKERS
    )
    rate = rate or export_format.sample_rate or _find_common_rate(manifest.entries)
    settings = ExportSettings(
        directory,
        rate,
        layout,
        front_end.language,
        (export_format.analysis_formats or {}).get(rate),
        hop or (DEFAULT_HOP if to == "kaldi" else 0),
        ipa,
        len(speakers) > 1,
    )
    with open_export(to, settings, speakers, force, inputs) as writer:
        summary = writer.summary
        summary.failures, summary.unlisted = [*manifest.failures], manifest.unlisted
        aligner = _SpeakerAligner(
            front_end, prominence_from_audio, speaker_of, disk_cache, jobs, summary
        )
        batches = (b for s in speakers for b in aligner.iter_batches(s, export_format, settings))
        render = partial(render_batch, export_format, settings, disk_cache)
        count = len(manifest.entries)
        rendered = map_jobs(render, batches, jobs if count >= MIN_PARALLEL_UTTERANCES else 1)
        for batch in track_progress(rendered, "Exporting", count // BATCH_SIZE + 1):
            writer.write_batch(batch)
        writer.write_directory_files(question_files(layout) if has_labels else {}, test_labels)
    disk_cache.evict_entries()
    summary.directory = Path(output)
    return summary


def _select_format(
    name: str, rate: int | None, hop: int | None, ipa: bool, sentences: object, layout: object
) -> ExportFormat:
    """Return the format `name`, after checking the other options against it."""
    if not (export_format := EXPORT_FORMATS.get(name)):
        raise UsageError(f"to must be {format_choices(EXPORT_FORMATS)}, got {name!r}")
    rates = export_format.analysis_formats
    if rate is not None and rates and rate not in rates:
        raise UsageError(f"rate of {name} must be one of {', '.join(map(str, rates))}, got {rate}")
    if rate is not None and not MIN_SAMPLE_RATE <= rate <= MAX_SAMPLE_RATE:
        raise UsageError(f"rate must be in [{MIN_SAMPLE_RATE}, {MAX_SAMPLE_RATE}], got {rate}")
    if hop is not None and (name != "kaldi" or hop < 1):
        raise UsageError(f"hop is for kaldi only, and must be at least 1; got {hop} for {name}")
    if ipa and name != "ljspeech":
        raise UsageError(f"ipa is for ljspeech only, got {name}")
    if (sentences or layout) and not rates:
        raise UsageError(f"sentences and label options are for hts-demo and merlin, got {name}")
    return export_format


def _find_common_rate(entries: Sequence[CorpusEntry]) -> int:
    rates = Counter[int]()
    for entry in sample_evenly(entries):
        with suppress(soundfile.LibsndfileError):  # the aligner reports an unreadable file
            rates[soundfile.info(entry.recording).samplerate] += 1
    rate = max(rates, key=lambda rate: (rates[rate], rate), default=0)
    return min(max(rate, MIN_SAMPLE_RATE), MAX_SAMPLE_RATE)


def _label_test_sentences(
    sentences: Path | str | None, front_end: FrontEnd, layout: Layout
) -> dict[str, str]:
    """Return the untimed labels by id. Raise `FestoonError` if a sentence cannot be read."""
    numbered = enumerate(TEST_SENTENCES, 1)
    prompts = Corpus([CorpusEntry(f"test_{number:02}", text, None) for number, text in numbered])
    if sentences:
        prompts = read_corpus(sentences)
    labels = {}
    for result in (*prompts.failures, *label_texts(prompts.entries, front_end, layout)):
        if isinstance(result, EntryFailure):
            raise FestoonError(str(result))
        labels[result.id] = result.full.decode()
    return labels


@dataclass
class _SpeakerAligner:
    """Aligns one speaker at a time, as `train` does, so that the two share their cache entries."""

    front_end: FrontEnd
    prominence_from_audio: bool
    speaker_of: str | None
    cache: DiskCache
    jobs: int | None
    summary: ExportSummary
    """Receives the failures and the findings."""

    def iter_batches(
        self, speaker: ExportSpeaker, export_format: ExportFormat, settings: ExportSettings
    ) -> Iterator[ExportBatch]:
        # The speaker may not have realized the contrasts that the text has.
        front_end = replace(self.front_end, contrast=False)
        items = annotate_transcripts(speaker.entries, front_end, self.jobs, self.cache)
        results = align_entries(
            items,
            self.front_end.language,
            self.prominence_from_audio,
            self.jobs,
            self.cache,
            speaker_of=self.speaker_of,
        )
        self.summary.failures += [r for r in results if isinstance(r, EntryFailure)]
        self.summary.findings += list_findings(results)
        usable = [result for result in results if not isinstance(result, EntryFailure)]
        pitch_range = None
        if settings.analysis_format:
            paths = [entry.recording for entry, _ in usable if entry.recording]
            pitch_range = estimate_corpus_pitch_range(paths, settings.analysis_format)
        recordings = [
            AlignedRecording(entry, a.utterance, a.state_ends, speaker.export_ids[entry.id])
            for entry, a in usable
        ]
        if export_format.needs_sorted_ids:
            recordings.sort(key=lambda recording: recording.export_id)
        for batch in batched(recordings, BATCH_SIZE, strict=False):
            yield ExportBatch(speaker.name, batch, pitch_range, speaker.subdirectory)
