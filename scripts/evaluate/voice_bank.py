"""Measure the bundled voices: word error, predicted score, pitch, distinctness, and export.

python -m scripts.evaluate.voice_bank DATA --count 30 [--quick] [--model hmm] [--exported] [NAME...]
"""

import statistics
import subprocess
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

from festoon.audio.signal_libraries import pyworld
from festoon.cli._common import EXISTING_PATH, FestoonCommand
from festoon.cli._model_option import model_option
from festoon.hmm.htsvoice import read_voice
from festoon.speech import Speech, load_speaker
from festoon.synthesis.speaker import Speaker
from festoon.voices.bank.acoustics import measure_speaker
from festoon.voices.bank.catalog import build_catalog, read_bundled_recipes
from festoon.voices.bank.export import export_voice
from festoon.voices.bank.profiles import load_bundled_measurements
from festoon.voices.bundled import ModelName, list_bundled_voices
from frontend.pipeline import FrontEnd
from labels.table import tabulate
from scripts.evaluate.naturalness import SAMPLE_RATE, predict_score
from scripts.evaluate.word_error import (
    WordErrorScore,
    load_waveform,
    measure_word_error,
    read_harvard_sentences,
    synthesize_sentences,
)

PITCH_SENTENCE_COUNT = 6
MIN_F0_HERTZ = 55.0
CATALOG = build_catalog(read_bundled_recipes())
MEASUREMENTS = load_bundled_measurements()


class VoiceResult(NamedTuple):
    score: WordErrorScore
    predicted_score: float
    pitch: float
    """The median F0 that DIO finds in the waveform, which may differ from the generated F0."""
    neighbour: str
    distance: float


def _score_clips(
    clips: Sequence[Path | Speech], sentences: Sequence[str], quick: bool
) -> tuple[WordErrorScore, float, float]:
    """Return the first three fields of `VoiceResult`."""
    waveforms = list(map(load_waveform, clips))
    start = np.concatenate(waveforms[:PITCH_SENTENCE_COUNT]).astype(float)
    track = pyworld.dio(start, SAMPLE_RATE, MIN_F0_HERTZ)[0]
    word_error = measure_word_error(clips, sentences, quick)
    return word_error, predict_score(waveforms)[0], float(np.median(track[track > 0]))


def evaluate_recipe(
    name: str, sentences: Sequence[str], quick: bool, model: ModelName | None
) -> VoiceResult:
    """Synthesize with Festoon. The neighbour is the nearest other voice."""
    others = ((other, values) for other, values in MEASUREMENTS.items() if other != name)
    distance, nearest = min((MEASUREMENTS[name].compute_distance(v), other) for other, v in others)
    clips = synthesize_sentences(name, sentences, model)
    return VoiceResult(*_score_clips(clips, sentences, quick), nearest, distance)


def evaluate_export(name: str, sentences: Sequence[str], quick: bool) -> VoiceResult:
    """Synthesize with stock hts_engine. The neighbour is the HMM voice of its recipe."""
    with tempfile.TemporaryDirectory() as directory:
        export_voice(name, voice_path := Path(directory, "voice.htsvoice"))
        voice = read_voice(voice_path)
        table = tabulate([*map(FrontEnd().utterance, sentences)], voice.label_spec.make_layout())
        paths = [Path(directory, f"{index}.wav") for index in range(len(sentences))]
        for index, path in enumerate(paths):
            command = ["hts_engine", "-m", str(voice_path), "-ow", str(path), "/dev/stdin"]
            subprocess.run(command, input=table.text(index), text=True, check=True)
        reference = measure_speaker(load_speaker(name, model="hmm"))
        distance = measure_speaker(Speaker(voice)).compute_distance(reference)
        return VoiceResult(*_score_clips(paths, sentences, quick), "its recipe", distance)


@click.command(cls=FestoonCommand, help=__doc__)
@click.argument("data", type=EXISTING_PATH)
@click.argument("names", nargs=-1)
@click.option("--count", default=30, show_default=True, help="How many Harvard sentences.")
@click.option("--exported", is_flag=True, help="Synthesize with exported files in hts_engine.")
@click.option("--quick", is_flag=True, help="Recognize concatenated clips, which is faster.")
@model_option
def main(
    data: Path,
    names: tuple[str, ...],
    count: int,
    exported: bool,
    quick: bool,
    model: ModelName | None,
) -> None:
    sentences = read_harvard_sentences(data, count)
    evaluate_voice = evaluate_export if exported else partial(evaluate_recipe, model=model)
    click.echo(
        "| Voice | Sex | Age | Hz | Syllables/s | Score | Word error | Nearest | Description |"
    )
    click.echo("|---|---|---|--:|--:|--:|--:|---|---|")
    results = []
    for recipe in (CATALOG[name] for name in names or CATALOG):
        results.append(result := evaluate_voice(recipe.name, sentences, quick))
        cells = [
            f"`{recipe.name}`",
            recipe.attributes["sex"],
            recipe.attributes["age"],
            f"{result.pitch:.0f}",
            f"{MEASUREMENTS[recipe.name].rate:.1f}",
            f"{result.predicted_score:.2f}",
            f"{result.score.rate:.1%}",
            f"{result.neighbour} {result.distance:.1f}",
            recipe.description,
        ]
        click.echo(f"| {' | '.join(map(str, cells))} |")
    rates, distances = [r.score.rate for r in results], [r.distance for r in results]
    click.echo(
        f"\nWord error on {results[0].score.word_count} words:"
        f" median {statistics.median(rates):.1%}, worst {max(rates):.1%}."
        f" Distance: {min(distances):.1f} to {max(distances):.1f}."
    )
    pairs = zip(names or CATALOG, results, strict=True)
    if scores := [r.predicted_score for name, r in pairs if name not in list_bundled_voices()]:
        click.echo(f"Recipes' scores: mean {statistics.mean(scores):.2f}, lowest {min(scores):.2f}")


if __name__ == "__main__":
    main()
