"""Predict listeners' scores with Distill-MOS, and measure pitch variation, on Harvard sentences.

python -m scripts.evaluate.naturalness DATA VOICE... [--count 40] [--corpus DIRECTORY]

The voice `piper` is Piper's en_US-john-medium.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import click
import numpy as np

from festoon.audio.pitch import estimate_pitch_range, sample_evenly, track_pitch
from festoon.audio.reading import read_audio
from festoon.cli._common import EXISTING_PATH, FestoonCommand
from festoon.cli._model_option import model_option
from festoon.corpus.registry import read_corpus
from festoon.voices.bundled import ModelName
from scripts.evaluate.word_error import load_waveform, read_harvard_sentences, synthesize_sentences

SAMPLE_RATE = 16000
TARGET_RMS = 0.05
WINDOW_SAMPLES, HOP_SAMPLES = 122_880, 9 * SAMPLE_RATE


@cache
def _load_predictor() -> Any:
    from distillmos import ConvTransformerSQAModel

    return ConvTransformerSQAModel().eval()


def predict_score(clips: Sequence[np.ndarray]) -> tuple[float, float]:
    """Return the mean score of windows of the joined `clips`, and its standard error."""
    import torch

    samples = torch.tensor(np.concatenate(clips), dtype=torch.float32)
    samples *= TARGET_RMS / samples.square().mean().sqrt()
    with torch.inference_mode():
        windows = samples.unfold(0, WINDOW_SAMPLES, HOP_SAMPLES)
        scores = np.array([_load_predictor()(window[None]).item() for window in windows])
    return scores.mean(), scores.std(ddof=1) / np.sqrt(len(scores))


def measure_pitch_deviation(clips: Sequence[np.ndarray]) -> float:
    """Return the median standard deviation of tracked pitch within a clip, in semitones."""
    pitch_range = estimate_pitch_range(clips, SAMPLE_RATE)
    contours = (track_pitch(clip, SAMPLE_RATE, pitch_range) for clip in clips)
    return float(np.median([12 * np.log2(f0[f0 > 0]).std() for f0 in contours]))


@click.command(cls=FestoonCommand, help=__doc__)
@click.argument("data", type=EXISTING_PATH)
@click.argument("voices", nargs=-1)
@click.option("--count", type=click.IntRange(min=10), default=40, show_default=True)
@click.option("--corpus", type=EXISTING_PATH, help="Also score as many of these recordings.")
@model_option
def main(
    data: Path, voices: tuple[str, ...], count: int, corpus: Path | None, model: ModelName | None
) -> None:
    sentences = read_harvard_sentences(data, count)
    systems = {
        voice: list(map(load_waveform, synthesize_sentences(voice, sentences, model)))
        for voice in voices
    }
    if corpus:
        paths = sample_evenly(
            [e.recording for e in read_corpus(corpus).entries if e.recording], count
        )
        systems[corpus.name] = [read_audio(path, SAMPLE_RATE).samples for path in paths]
    for name, clips in systems.items():
        score, error = predict_score(clips)
        deviation = measure_pitch_deviation(clips)
        click.echo(
            f"{name}: Distill-MOS {score:.2f} ± {error:.2f}, pitch deviation {deviation:.2f}"
        )


if __name__ == "__main__":
    main()
