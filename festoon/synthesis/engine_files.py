"""The output files of hts_engine, in its formats."""

import io
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict
from typing import NamedTuple

import numpy as np

from festoon.audio.writing import AUDIO_FORMATS, open_encoder
from festoon.synthesis.parameters import Parameters
from festoon.synthesis.pipeline import convert_and_generate, vocode_parameters
from festoon.synthesis.speaker import Speaker
from labels.label import TICKS_PER_SECOND, Label, format_labels

PARAMETER_KINDS = ("mgc", "lf0", "dur")
UNVOICED_LOG_F0 = -1e10


class EngineFiles(NamedTuple):
    contents: dict[str, bytes]
    """By kind."""
    limited_decibels: float


def render_engine_files(
    speaker: Speaker, labels: Sequence[Label], kinds: Collection[str], use_times: bool
) -> EngineFiles:
    """Render each of `kinds`: an audio format, mgc, lf0, lpf, dur or trace."""
    labels, parameters = convert_and_generate(speaker, labels, use_times)
    files, speech = {}, None
    for kind in kinds:
        if kind in AUDIO_FORMATS:
            speech = speech or vocode_parameters(speaker, parameters, [x.phone for x in labels])
            buffer = io.BytesIO()
            with open_encoder(buffer, speech.sample_rate, kind, len(speech.samples)) as write:
                write(speech.samples)
            files[kind] = buffer.getvalue()
        elif kind == "dur":
            files[kind] = format_labels(_add_times(speaker, labels, parameters)).encode()
        elif kind == "trace":
            files[kind] = "\n".join([*_format_trace(speaker, labels, parameters), ""]).encode()
        else:
            log_f0 = np.nan_to_num(parameters.log_f0, nan=UNVOICED_LOG_F0)
            values = {"mgc": parameters.spectrum, "lf0": log_f0, "lpf": parameters.excitation}[kind]
            files[kind] = b"" if values is None else values.astype(np.float32).tobytes()
    return EngineFiles(files, speech.limited_decibels if speech else 0)


def _add_times(speaker: Speaker, labels: list[Label], parameters: Parameters) -> list[Label]:
    acoustic_format = speaker.acoustic_format
    frame_ticks = acoustic_format.frame_period * TICKS_PER_SECOND / acoustic_format.sample_rate
    edges = (parameters.phone_boundaries * frame_ticks).astype(np.int64).tolist()
    return list(map(Label, (label.context for label in labels), edges[:-1], edges[1:], strict=True))


def _format_trace(speaker: Speaker, labels: list[Label], parameters: Parameters) -> Iterator[str]:
    """Yield human-readable lines. Only this file does not follow hts_engine's format."""
    yield "[Settings]"
    for name, value in asdict(speaker.controls).items():
        yield f"{name}: {getattr(speaker.acoustic_format, name, value)}"
    yield f"weights: {' '.join(f'{w:g}' for w in getattr(speaker.acoustic_model, 'weights', [1]))}"
    yield "[Frames in each state, voiced frames, label]"
    voiced = np.split(~np.isnan(parameters.log_f0), parameters.phone_boundaries[1:-1])
    for label, durations, frames in zip(labels, parameters.durations, voiced, strict=True):
        yield f"{' '.join(map(str, durations))}\t{frames.sum()}\t{label.context}"
