"""Measures the prominence of a marked word in audio, against the same sentence unmarked.

python -m scripts.evaluate.emphasis DATA VOICE --count 100 [--engine] [--word-error] [--naturalness]
"""

import random
import re
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
import soundfile

from festoon.audio.frames import FRAME_SECONDS
from festoon.audio.pitch import track_pitch
from festoon.audio.samples import resample
from festoon.cli._common import EXISTING_PATH, FestoonCommand
from festoon.cli._model_option import model_option
from festoon.speech import Speech, Timing, load_speaker
from festoon.synthesis.utterances import speak_utterance
from festoon.voices.bundled import ModelName
from frontend.pipeline import FrontEnd
from frontend.utterance import Utterance
from labels.label import TICKS_PER_SECOND, read_labels
from labels.layout import make_layout
from labels.table import tabulate
from scripts.evaluate.naturalness import predict_score
from scripts.evaluate.word_error import load_waveform, measure_word_error, read_harvard_sentences

TRACKING_RATE = 16_000
PEAK_PERCENTILE = 90  # the maximum is sensitive to a single tracking error
MIN_VOICED_FRAMES = 3
MIN_SEMITONES, MIN_LENGTHENING = 2, 0.15

type UtteranceSynthesizer = Callable[[Utterance], Speech]
"""Synthesizes an annotated utterance, with a timing for each word."""


class EmphasisMeasurement(NamedTuple):
    semitones: float
    """The marked word's peak over its unmarked peak; NaN if either has no pitch."""
    lengthening: float
    """0.15 means 15% longer than unmarked."""
    has_highest_peak: bool
    is_most_prominent: bool
    """Whether it has the sentence's highest sum of z-scores of peak and duration."""


def measure_word_peaks(speech: Speech) -> np.ndarray:
    """Return each word's tracked pitch peak in semitones; NaN for an unvoiced word."""
    hertz = track_pitch(resample(speech.samples, speech.sample_rate, TRACKING_RATE), TRACKING_RATE)
    peaks = np.full(len(speech.words), np.nan)
    for index, (_, start, end) in enumerate(speech.words):
        frames = hertz[round(start / FRAME_SECONDS) : round(end / FRAME_SECONDS)]
        if np.count_nonzero(frames) >= MIN_VOICED_FRAMES:
            peaks[index] = 12 * np.log2(np.percentile(frames[frames > 0], PEAK_PERCENTILE))
    return peaks


def measure_emphasis(marked: Speech, plain: Speech, word: int) -> EmphasisMeasurement:
    """Compare the word at index `word` in two renderings of one sentence."""
    peaks = measure_word_peaks(marked)
    lengths, plain_lengths = (np.array([w.end - w.start for w in s.words]) for s in (marked, plain))
    imputed = np.nan_to_num(peaks, nan=np.nanmin(peaks))
    prominence = sum((values - values.mean()) / values.std() for values in (imputed, lengths))
    return EmphasisMeasurement(
        semitones=float(peaks[word] - measure_word_peaks(plain)[word]),
        lengthening=float(lengths[word] / plain_lengths[word] - 1),
        has_highest_peak=bool(imputed.argmax() == word),
        is_most_prominent=bool(np.argmax(prominence) == word),
    )


def make_marked_pairs(
    sentences: Sequence[str], any_word: bool = False, seed: int = 0
) -> list[tuple[Utterance, Utterance, int]]:
    """Return each sentence with a random content word marked, unmarked, and the word's index."""
    front_end, rng, pairs = FrontEnd(contrast=False), random.Random(seed), []
    for text in sentences:
        plain = front_end.utterance(text)
        candidates = [
            index
            for index, word in enumerate(plain.words)
            if (any_word or word.pos in ("NOUN", "PROPN", "VERB", "ADJ", "ADV"))
            and re.fullmatch(r"[A-Za-z']+", text[word.start : word.end])
        ]
        word = plain.words[index := rng.choice(candidates)]
        marked = f"{text[: word.start]}*{text[word.start : word.end]}*{text[word.end :]}"
        pairs.append((front_end.utterance(marked), plain, index))
    return pairs


def make_hts_engine_synthesizer(voice: Path) -> UtteranceSynthesizer:
    """Pass enriched labels to stock hts_engine, which does no emphasis shaping."""

    def run_engine(utterance: Utterance) -> Speech:
        table = tabulate([utterance], make_layout())
        with tempfile.TemporaryDirectory() as directory:
            audio, times = f"{directory}/out.wav", f"{directory}/out.lab"
            command = ["hts_engine", "-m", str(voice), "-ow", audio, "-od", times, "/dev/stdin"]
            subprocess.run(command, input=table.text(0), text=True, check=True)
            samples, sample_rate = soundfile.read(audio, dtype="float32")
            spans = np.array([label[1:3] for label in read_labels(times)]) / TICKS_PER_SECOND
        word_spans = (spans[table.word_indices == i] for i in range(len(utterance.words)))
        pairs = zip(utterance.words, word_spans, strict=True)
        words = [Timing(word.text, span.min(), span.max()) for word, span in pairs]
        return Speech(samples, sample_rate, phones=[], pitch=np.empty((0, 2)), words=words)

    return run_engine


def summarize_measurements(measurements: Sequence[EmphasisMeasurement]) -> str:
    semitones, lengthening, has_highest_peak, is_most_prominent = np.array(measurements, float).T
    return (
        f"{len(measurements)} marked words: most prominent {is_most_prominent.mean():.0%}, "
        f"highest peak {has_highest_peak.mean():.0%}\n"
        f"peak: median {np.nanmedian(semitones):+.1f} semitones, "
        f"at least +{MIN_SEMITONES} in {np.mean(semitones >= MIN_SEMITONES):.0%}\n"
        f"length: median {np.median(lengthening):+.0%}, "
        f"at least +{MIN_LENGTHENING:.0%} in {np.mean(lengthening >= MIN_LENGTHENING):.0%}"
    )


@click.command(cls=FestoonCommand)
@click.argument("data", type=EXISTING_PATH)
@click.argument("voice")
@click.option("--count", default=100, show_default=True, help="The number of Harvard sentences.")
@click.option("--skip", default=0, help="The index of the first sentence.")
@click.option("--any-word", is_flag=True, help="Mark function words too.")
@click.option("--engine", is_flag=True, help="Synthesize with hts_engine. VOICE must be a file.")
@click.option("--word-error", is_flag=True, help="Also measure the word error rate.")
@click.option("--naturalness", is_flag=True, help="Also predict listeners' scores.")
@model_option
def main(
    data: Path,
    voice: str,
    count: int,
    skip: int,
    any_word: bool,
    engine: bool,
    word_error: bool,
    naturalness: bool,
    model: ModelName | None,
) -> None:
    """Mark one word in each Harvard sentence, and measure its prominence."""
    sentences = read_harvard_sentences(data, count, skip)
    if engine:
        speak = make_hts_engine_synthesizer(Path(voice))
    else:
        speak = partial(speak_utterance, speaker=load_speaker(voice, model=model))
    pairs = [(speak(a), speak(b), word) for a, b, word in make_marked_pairs(sentences, any_word)]
    click.echo(summarize_measurements([measure_emphasis(*pair) for pair in pairs]))
    for index, name in enumerate(("marked", "unmarked")):
        clips = [(marked, plain)[index] for marked, plain, _ in pairs]
        if word_error:
            click.echo(f"word error, {name}: {measure_word_error(clips, sentences)}")
        if naturalness:
            score, error = predict_score(list(map(load_waveform, clips)))
            click.echo(f"Distill-MOS, {name}: {score:.2f} ± {error:.2f}")


if __name__ == "__main__":
    main()
