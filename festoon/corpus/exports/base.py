"""`ExportFormat`, the interface of a toolkit's data format, and what it is given."""

import io
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from festoon.audio.analysis import AnalysisFormat, WorldFeatures
from festoon.audio.frames import FrameIndices
from festoon.audio.reading import Audio
from festoon.audio.writing import open_encoder
from frontend.language import Language
from frontend.utterance import Seconds, Utterance
from labels.layout import Layout

UNVOICED_LOG_F0 = -1e10  # the "magic number" of SPTK, HTS and Merlin

type FileContents = Mapping[str, str | bytes]
"""By relative path. The contents of one path are concatenated; a .gz file's are compressed."""


class ExportSettings(NamedTuple):
    directory: Path
    """The absolute path that the files will have, for the lists that refer to them."""
    sample_rate: int
    layout: Layout
    language: Language
    analysis_format: AnalysisFormat | None
    hop: int
    """The samples in a frame of Kaldi's durations."""
    has_ipa: bool
    has_several_speakers: bool


class ExportItem(NamedTuple):
    """One aligned utterance."""

    id: str
    speaker: str
    utterance: Utterance
    state_ends: FrameIndices
    audio: Audio
    """At the export's sample rate and, if there are `features`, at their level."""
    features: WorldFeatures | None

    @property
    def seconds(self) -> Seconds:
        return len(self.audio.samples) / self.audio.sample_rate


class DirectorySummary(NamedTuple):
    """What the files that describe a whole directory depend on."""

    ids_by_speaker: Mapping[str, Sequence[str]]
    question_files: Mapping[str, str]
    test_labels: Mapping[str, str]
    """The untimed labels of sentences to synthesize, by id."""


class ExportFormat(NamedTuple):
    """`registry.EXPORT_FORMATS` lists them."""

    format_item: Callable[[ExportItem, ExportSettings], FileContents]
    """Returns an utterance's own files, and its lines of the shared ones."""
    top_level_names: Collection[str]
    """The files and directories that it writes; `{id}` stands for each utterance's id."""
    format_directory: Callable[[DirectorySummary, ExportSettings], FileContents] | None = None
    sample_rate: int | None = None
    """The default; None selects the most common rate of the recordings."""
    analysis_formats: Mapping[int, AnalysisFormat] | None = None
    """By supported sample rate, if the format holds acoustic features and labels."""
    dialect: str = "hts"
    """The default for its labels."""
    has_speaker_directories: bool = False
    """Whether each of several speakers gets a directory, for lack of a speaker field."""
    needs_sorted_ids: bool = False
    """Whether the lines must be sorted by id and by speaker at once."""
    needs_plain_ids: bool = True
    """Whether ids are fields of a list, or arguments in the toolkit's shell scripts."""


def encode_audio(audio: Audio, format: str = "wav") -> bytes:
    """Return `audio` as 16-bit mono WAV or, with `format` "raw", without a header."""
    buffer = io.BytesIO()
    with open_encoder(buffer, audio.sample_rate, format, len(audio.samples)) as write_samples:
        write_samples(audio.samples)
    return buffer.getvalue()


def encode_floats(values: np.ndarray) -> bytes:
    """Return `values` as SPTK reads them: little-endian float32, with NaN for unvoiced replaced."""
    return np.nan_to_num(values, nan=UNVOICED_LOG_F0).astype("<f4").tobytes()
