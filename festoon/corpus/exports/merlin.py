"""The data directory of a Merlin voice, with the features that its WORLD recipes expect."""

import numpy as np

from festoon.audio.analysis import AnalysisFormat, WorldFeatures
from festoon.audio.frames import FRAME_SECONDS
from festoon.corpus.exports.base import (
    DirectorySummary,
    ExportFormat,
    ExportItem,
    ExportSettings,
    FileContents,
    encode_audio,
    encode_floats,
)
from labels.label import format_labels
from labels.states import convert_to_phone_level
from labels.table import tabulate

ANALYSIS_FORMATS = {16000: AnalysisFormat(16000, 59, 0.58), 48000: AnalysisFormat(48000, 59, 0.77)}
MAX_VOICED_DECIBELS = -1.0  # WORLD treats an aperiodicity of about 0 dB as unvoiced


def format_item(item: ExportItem, settings: ExportSettings) -> FileContents:
    assert item.features
    table = tabulate([item.utterance], settings.layout)
    states = table.labels(0, item.state_ends * FRAME_SECONDS)
    return {
        f"wav/{item.id}.wav": encode_audio(item.audio),
        f"mgc/{item.id}.mgc": encode_floats(item.features.spectrum),
        f"lf0/{item.id}.lf0": encode_floats(item.features.log_f0),
        f"bap/{item.id}.bap": encode_floats(interpolate_aperiodicity(item.features)),
        f"label_state_align/{item.id}.lab": format_labels(states),
        f"label_phone_align/{item.id}.lab": format_labels(convert_to_phone_level(states)),
        "file_id_list.scp": f"{item.id}\n",
    }


def interpolate_aperiodicity(features: WorldFeatures) -> np.ndarray:
    """Return (frames, bands) in dB: interpolated between the measured frames, and 0 if unvoiced."""
    bands = np.zeros_like(features.aperiodicity)
    measured = np.flatnonzero(~np.isnan(features.aperiodicity[:, 0]))
    voiced = np.flatnonzero(~np.isnan(features.log_f0))
    for band, values in enumerate(features.aperiodicity[measured].T if len(measured) else ()):
        bands[voiced, band] = np.minimum(np.interp(voiced, measured, values), MAX_VOICED_DECIBELS)
    return bands


def format_directory(summary: DirectorySummary, settings: ExportSettings) -> FileContents:
    return {
        "questions.hed": summary.question_files["merlin.hed"],
        "test_id_list.scp": "".join(f"{name}\n" for name in summary.test_labels),
        **{f"prompt-lab/{name}.lab": text for name, text in summary.test_labels.items()},
    }


MERLIN_EXPORT = ExportFormat(
    format_item,
    (
        "wav", "mgc", "lf0", "bap", "label_state_align", "label_phone_align", "file_id_list.scp",
        "questions.hed", "test_id_list.scp", "prompt-lab",
    ),
    format_directory,
    sample_rate=16000,
    analysis_formats=ANALYSIS_FORMATS,
    dialect="merlin",
    has_speaker_directories=True,
)  # fmt: skip
