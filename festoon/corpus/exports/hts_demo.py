"""The data directory of the HTS speaker-dependent demo, as its `make data` leaves it."""

import math
import struct
from pathlib import Path

import numpy as np

from festoon.audio.analysis import ANALYSIS_FORMATS, WorldFeatures
from festoon.corpus.exports.base import (
    DirectorySummary,
    ExportFormat,
    ExportItem,
    ExportSettings,
    FileContents,
    encode_audio,
    encode_floats,
)
from labels.dialects import FRAME_TICKS
from labels.formats.mlf import MLF_HEADER
from labels.table import tabulate

WINDOWS = ((1.0,), (-0.5, 0.0, 0.5), (1.0, -2.0, 1.0))
HTK_USER_KIND = 9
QUESTION_SET = "qst001"
FRAME_LENGTH_PERIODS = 5


def format_item(item: ExportItem, settings: ExportSettings) -> FileContents:
    assert item.features
    table, cmp_name = tabulate([item.utterance], settings.layout), f"cmp/{item.id}.cmp"
    models = "".join(f"{context}\n" for context in table.contexts)
    return {
        f"raw/{item.id}.raw": encode_audio(item.audio, "raw"),
        f"mgc/{item.id}.mgc": encode_floats(item.features.spectrum),
        f"lf0/{item.id}.lf0": encode_floats(item.features.log_f0),
        cmp_name: encode_observations(item.features),
        f"labels/full/{item.id}.lab": table.text(0),
        f"labels/mono/{item.id}.lab": table.text(0, mono=True),
        "lists/mono.list": "".join(f"{phone}\n" for phone in table.phones),
        **dict.fromkeys(["lists/full.list", "lists/full_all.list"], models),
        # HTS 2.3.1 renamed the script files.
        **dict.fromkeys(
            ["scp/train.scp", "scp/train.cmp.scp"], _format_path(settings.directory / cmp_name)
        ),
    }


def encode_observations(features: WorldFeatures) -> bytes:
    """Return an HTK file in the demo's byte order: mgc, then lf0, each with its two deltas."""
    streams = features.spectrum, features.log_f0[:, None]
    frames = np.hstack([apply_window(values, window) for values in streams for window in WINDOWS])
    header = struct.pack("<iihh", len(frames), FRAME_TICKS, 4 * frames.shape[1], HTK_USER_KIND)
    return header + encode_floats(frames)


def apply_window(values: np.ndarray, window: tuple[float, ...]) -> np.ndarray:
    """Filter (frames, columns), repeating the edges. Any unvoiced frame in `window` gives NaN."""
    padded = np.pad(values, ((len(window) // 2,), (0,)), "edge")
    terms = [weight * padded[i : i + len(values)] for i, weight in enumerate(window)]
    return np.sum(terms, axis=0)


def format_directory(summary: DirectorySummary, settings: ExportSettings) -> FileContents:
    labels = {f"labels/gen/{name}.lab": text for name, text in summary.test_labels.items()}
    script = "".join(_format_path(settings.directory / name) for name in labels)
    files = {
        **labels,
        **dict.fromkeys(["scp/gen.scp", "scp/gen.lab.scp"], script),
        "lists/full_all.list": "".join(labels.values()),
        f"questions/questions_{QUESTION_SET}.hed": summary.question_files["hts.hed"],
        f"questions/questions_utt_{QUESTION_SET}.hed": summary.question_files["utterance.hed"],
        "configure.args": _format_configuration(settings),
    }
    for kind in ("mono", "full"):
        directory = _quote_string(settings.directory / "labels" / kind)
        files[f"labels/{kind}.mlf"] = f'{MLF_HEADER}"*/*.lab" -> {directory}\n'
    for stream, windows in {"mgc": WINDOWS, "lf0": WINDOWS, "lpf": WINDOWS[:1]}.items():
        for number, window in enumerate(windows, 1):
            files[f"win/{stream}.win{number}"] = " ".join(map(str, (len(window), *window))) + "\n"
    return files


def _format_configuration(settings: ExportSettings) -> str:
    """Return the arguments with which the demo's `configure` matches the features."""
    analysis_format = ANALYSIS_FORMATS[settings.sample_rate]
    frame_length = FRAME_LENGTH_PERIODS * analysis_format.hop_length
    return (
        f"SAMPFREQ={analysis_format.sample_rate} FRAMESHIFT={analysis_format.hop_length}"
        f" FRAMELEN={frame_length} FFTLEN={2 ** math.ceil(math.log2(frame_length))}"
        f" FREQWARP={analysis_format.alpha} GAMMA=0 MGCORDER={analysis_format.order}"
        f" QNAME={QUESTION_SET}\n"
    )


def _format_path(path: Path) -> str:
    """Return a line of a script file, in which HTK ends an unquoted name at a space."""
    return f"{_quote_string(path) if ' ' in str(path) else path}\n"


def _quote_string(path: Path) -> str:
    return '"' + str(path).replace("\\", "\\\\").replace('"', '\\"') + '"'


HTS_DEMO_EXPORT = ExportFormat(
    format_item,
    ("raw", "mgc", "lf0", "cmp", "labels", "lists", "scp", "questions", "win", "configure.args"),
    format_directory,
    sample_rate=16000,
    analysis_formats=ANALYSIS_FORMATS,
    dialect="hts-demo",
    has_speaker_directories=True,
)
