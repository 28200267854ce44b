"""From aligned entries to the contents of their files. This part of an export runs in workers."""

import gzip
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from festoon.audio.analysis import load_features, read_normalized_samples
from festoon.audio.frames import FrameIndices
from festoon.audio.pitch import PitchRange, remove_pitch_spikes
from festoon.audio.reading import Audio, read_audio
from festoon.audio.samples import FULL_SCALE, limit_peaks
from festoon.corpus.exports.base import ExportFormat, ExportItem, ExportSettings, FileContents
from festoon.corpus.manifest import CorpusEntry, EntryFailure
from festoon_core.cache import DiskCache
from festoon_core.errors import FestoonError
from frontend.utterance import Seconds, Utterance


class AlignedRecording(NamedTuple):
    entry: CorpusEntry
    utterance: Utterance
    state_ends: FrameIndices
    export_id: str


class ExportBatch(NamedTuple):
    """Consecutive utterances of one speaker."""

    speaker: str
    recordings: Sequence[AlignedRecording]
    pitch_range: PitchRange | None
    """Given if the format holds acoustic features."""
    subdirectory: str
    """Where the speaker's files go: "" or a name that ends in "/"."""


class ExportedUtterance(NamedTuple):
    id: str
    source_id: str
    seconds: Seconds


class RenderedBatch(NamedTuple):
    speaker: str
    subdirectory: str
    files: dict[str, bytes]
    results: list[ExportedUtterance | EntryFailure]


def render_batch(
    export_format: ExportFormat, settings: ExportSettings, cache: DiskCache, batch: ExportBatch
) -> RenderedBatch:
    """Format each utterance of `batch`. One that fails adds nothing to any file."""
    settings = settings._replace(directory=settings.directory / batch.subdirectory)
    contents: list[FileContents] = []
    results: list[ExportedUtterance | EntryFailure] = []
    for entry, utterance, state_ends, export_id in batch.recordings:
        recording, features = Path(entry.recording or ""), None
        try:
            audio = _read_export_audio(recording, settings)
            if settings.analysis_format and batch.pitch_range:
                features = load_features(
                    recording, settings.analysis_format, batch.pitch_range, cache
                )
                features = features._replace(log_f0=remove_pitch_spikes(features.log_f0))
            item = ExportItem(export_id, batch.speaker, utterance, state_ends, audio, features)
            contents.append(export_format.format_item(item, settings))
            results.append(ExportedUtterance(export_id, entry.id, item.seconds))
        except FestoonError as error:
            results.append(entry.make_failure(str(error)))
    return RenderedBatch(batch.speaker, batch.subdirectory, join_contents(contents), results)


def _read_export_audio(recording: Path, settings: ExportSettings) -> Audio:
    """Audio that goes with features has the length and the level that the analysis gave it."""
    sample_rate, analysis_format = settings.sample_rate, settings.analysis_format
    if analysis_format:
        samples = read_normalized_samples(recording, analysis_format) / FULL_SCALE
        audio = Audio(
            samples.astype(np.float32), sample_rate, len(samples) // analysis_format.hop_length
        )
    else:
        audio = read_audio(recording, sample_rate)
    would_clip = np.abs(audio.samples).max() > 1
    return audio._replace(samples=limit_peaks(audio.samples, sample_rate)) if would_clip else audio


def join_contents(contents: Iterable[FileContents]) -> dict[str, bytes]:
    """Concatenate the contents of each file. A .gz file gets one more gzip member."""
    parts = defaultdict(list)
    for files in contents:
        for name, content in files.items():
            parts[name].append(content if isinstance(content, bytes) else encode_text(content))
    joined = {name: b"".join(chunks) for name, chunks in parts.items()}
    return joined | {n: gzip.compress(joined[n], mtime=0) for n in joined if n.endswith(".gz")}


def encode_text(text: str) -> bytes:
    """Encode as UTF-8; a path keeps the bytes that are not."""
    return text.encode(errors="surrogateescape")
