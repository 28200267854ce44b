"""Measure intelligibility as the word error rate of openai/whisper-base on synthesized sentences.

python -m scripts.evaluate.word_error folder AUDIO_DIRECTORY SENTENCES.txt
python -m scripts.evaluate.word_error labels DATA --count 100
python -m scripts.evaluate.word_error voice DATA slt bdl piper --count 100
"""

import subprocess
import tempfile
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import batched
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np

from festoon.audio.reading import AUDIO_SUFFIXES, read_audio
from festoon.audio.samples import Samples, convert_to_pcm, resample
from festoon.cli._common import EXISTING_FILE, EXISTING_PATH, FestoonGroup
from festoon.cli._model_option import model_option
from festoon.festival import quote_scheme_string
from festoon.speech import load_speaker, say
from festoon.synthesis.speech import Speech
from festoon.voices.bundled import ModelName
from festoon_core.cache import open_cache
from festoon_core.errors import FestoonError
from festoon_core.fingerprint import compute_fingerprint
from festoon_core.text import read_text
from frontend.pipeline import FrontEnd
from labels.layout import make_layout
from labels.table import tabulate
from scripts.evaluate.piper import PIPER_SYSTEM, synthesize_with_piper

MODEL_NAME = "openai/whisper-base"
SAMPLE_RATE = 16_000
MAX_CLIP_SECONDS = 30
BATCH_SIZE = 12
MAX_PACKED_SECONDS = 24
PACKING_GAP_SECONDS = 0.4
MAX_TOKENS_PER_SECOND = 10  # twice the rate of speech; only stops a looping decoder
STOCK_VOICE = Path(
    "/usr/share/festival/voices/us/cmu_us_slt_arctic_hts/hts/cmu_us_slt_arctic_hts.htsvoice"
)


class WordErrorScore(NamedTuple):
    """Counts after Whisper's English normalizer has been applied to both texts."""

    error_count: int
    word_count: int
    mistakes: list[tuple[str, str]]
    """The (reference, hypothesis) pairs that differ."""

    @property
    def rate(self) -> float:
        return self.error_count / self.word_count

    def __str__(self) -> str:
        return f"{self.rate:.2%} ({self.error_count} of {self.word_count} words)"


def measure_word_error(
    clips: Iterable[Path | Speech], sentences: Sequence[str], quick: bool = False
) -> WordErrorScore:
    """Transcribe `clips` and score the transcripts against `sentences`.

    Whisper pads every input to 30 s, so `quick` concatenates clips. That is a different measure:
    use it to compare trials, and never for a published figure.
    """
    import jiwer

    waveforms = list(map(load_waveform, clips))
    if quick:
        waveforms, sentences = _pack_waveforms(waveforms, sentences)
    normalize = _load_processor().tokenizer.normalize
    references = list(map(normalize, sentences))
    hypotheses = list(map(normalize, _transcribe_waveforms(waveforms)))
    alignment = jiwer.process_words(references, hypotheses)
    pairs = zip(references, hypotheses, strict=True)
    return WordErrorScore(
        error_count=alignment.substitutions + alignment.deletions + alignment.insertions,
        word_count=sum(map(len, alignment.references)),
        mistakes=[pair for pair in pairs if pair[0].split() != pair[1].split()],
    )


def load_waveform(clip: Path | Speech) -> Samples:
    audio = clip if isinstance(clip, Speech) else read_audio(clip)
    if len(audio.samples) > MAX_CLIP_SECONDS * audio.sample_rate:
        raise FestoonError(f"exceeds Whisper's input limit of {MAX_CLIP_SECONDS} s", str(clip))
    return resample(audio.samples, audio.sample_rate, SAMPLE_RATE)


def _pack_waveforms(
    waveforms: list[Samples], sentences: Sequence[str]
) -> tuple[list[Samples], list[str]]:
    gap = np.zeros(round(PACKING_GAP_SECONDS * SAMPLE_RATE), np.float32)
    packed: list[Samples] = []
    texts: list[str] = []
    for samples, sentence in zip(waveforms, sentences, strict=True):
        if packed and len(packed[-1]) + len(samples) <= MAX_PACKED_SECONDS * SAMPLE_RATE:
            packed[-1] = np.concatenate([packed[-1], gap, samples])
            texts[-1] += " " + sentence
        else:
            packed.append(samples)
            texts.append(sentence)
    return packed, texts


def _transcribe_waveforms(waveforms: list[Samples]) -> list[str]:
    """Return each waveform's transcript, recognizing the uncached ones in order of length."""
    transcripts = open_cache("transcripts")
    keys = [compute_fingerprint(MODEL_NAME, convert_to_pcm(samples)) for samples in waveforms]
    pairs = zip(keys, waveforms, strict=True)
    missing = {key: samples for key, samples in pairs if not transcripts.has_entry(key)}
    by_length = sorted(missing, key=lambda key: len(missing[key]))
    for batch in batched(by_length, BATCH_SIZE, strict=False):
        for key, text in zip(batch, _recognize_batch([missing[key] for key in batch]), strict=True):
            transcripts.store_value(key, text)
    transcripts.evict_entries()
    return list(map(transcripts.load_value, keys))


@cache
def _load_processor() -> Any:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers.WhisperProcessor.from_pretrained(MODEL_NAME)


@cache
def _load_model() -> Any:
    from transformers import WhisperForConditionalGeneration

    return WhisperForConditionalGeneration.from_pretrained(MODEL_NAME)


def _recognize_batch(waveforms: list[Samples]) -> list[str]:
    inputs = _load_processor()(waveforms, sampling_rate=SAMPLE_RATE, return_tensors="pt")
    max_tokens = 10 + MAX_TOKENS_PER_SECOND * max(map(len, waveforms)) // SAMPLE_RATE
    tokens = _load_model().generate(
        inputs.input_features, language="en", task="transcribe", max_new_tokens=max_tokens
    )
    return _load_processor().batch_decode(tokens, skip_special_tokens=True)


def read_harvard_sentences(data: Path, count: int | None = None, skip: int = 0) -> list[str]:
    """Return `count` Harvard sentences from the directory `data`, after the first `skip`."""
    return _read_lines(next((data / "text" / "harvard-sentences").glob("*.txt")))[skip:][:count]


def _read_lines(path: Path) -> list[str]:
    return [line.strip() for line in read_text(path).splitlines() if line.strip()]


def synthesize_sentences(
    system: str, sentences: Sequence[str], model: ModelName | None = None
) -> Sequence[Path | Speech]:
    """Return a clip for each sentence. `system` is a voice of `festoon say`, or `PIPER_SYSTEM`."""
    if system == PIPER_SYSTEM:
        return synthesize_with_piper(sentences)
    speaker = load_speaker(system, model=model)
    return [say(text, speaker) for text in sentences]


def run_festival(expressions: Iterable[str]) -> None:
    """Evaluate the Scheme `expressions` in Festival, with the stock voice selected."""
    program = "\n".join(["(voice_cmu_us_slt_arctic_hts)", *expressions])
    subprocess.run(["festival", "--pipe"], input=program, text=True, check=True)


def synthesize_with_festival(sentences: Sequence[str], directory: Path) -> list[Path]:
    """Write a WAV file in `directory` for each sentence, with Festival's stock voice."""
    paths = [directory / f"festival-{index:04}.wav" for index in range(len(sentences))]
    run_festival(
        f"(utt.save.wave (SynthText {quote_scheme_string(text)}) {quote_scheme_string(path)} 'riff)"
        for text, path in zip(sentences, paths, strict=True)
    )
    return paths


def make_festoon_labels(sentences: Sequence[str], plain: bool = False) -> list[str]:
    """Return the text of each sentence's label file."""
    table = tabulate(list(map(FrontEnd().utterance, sentences)), make_layout(plain=plain))
    return [table.text(index) for index in range(len(sentences))]


def synthesize_with_engine(label_texts: Sequence[str], voice: Path, directory: Path) -> list[Path]:
    """Write a WAV file in `directory` for each of `label_texts`, with hts_engine."""
    paths = [directory / f"{voice.stem}-{index:04}.wav" for index in range(len(label_texts))]
    for label_text, path in zip(label_texts, paths, strict=True):
        command = ["hts_engine", "-m", str(voice), "-ow", str(path), "/dev/stdin"]
        subprocess.run(command, input=label_text, text=True, check=True)
    return paths


def _print_score(
    name: str, clips: Iterable[Path | Speech], sentences: list[str], quick: bool, mistakes: bool
) -> None:
    score = measure_word_error(clips, sentences, quick)
    click.echo(f"{name}: {score}")
    for reference, hypothesis in score.mistakes if mistakes else ():
        click.echo(f"  said:  {reference}\n  heard: {hypothesis}")


def _add_scoring_options(command: Callable[..., None]) -> Callable[..., None]:
    quick = click.option(
        "--quick", is_flag=True, help="Concatenate clips: for trials, not figures."
    )
    mistakes = click.option("--mistakes", is_flag=True, help="Print each misrecognized sentence.")
    return quick(mistakes(command))


count_option = click.option("--count", type=click.IntRange(min=1), help="Use only N sentences.")
skip_option = click.option(
    "--skip", type=click.IntRange(min=0), default=0, help="Skip the first N."
)


@click.group(cls=FestoonGroup)
def main() -> None:
    """Measure word error with whisper-base."""


@main.command("folder")
@click.argument("audio", type=EXISTING_PATH)
@click.argument("sentences", type=EXISTING_FILE)
@_add_scoring_options
def score_directory(audio: Path, sentences: Path, **options: bool) -> None:
    """Score the files of the directory AUDIO, sorted by name, against the lines of SENTENCES."""
    clips = sorted(path for path in audio.iterdir() if path.suffix in AUDIO_SUFFIXES)
    lines = _read_lines(sentences)
    if len(clips) != len(lines):
        raise FestoonError(f"{len(clips)} audio files, but {len(lines)} sentences")
    _print_score(str(audio), clips, lines, **options)


@main.command("labels")
@click.argument("data", type=EXISTING_PATH)
@count_option
@skip_option
@_add_scoring_options
def score_labels(data: Path, count: int | None, skip: int, **options: bool) -> None:
    """Score Festoon's labels in hts_engine against Festival, on the Harvard sentences."""
    sentences = read_harvard_sentences(data, count, skip)
    with tempfile.TemporaryDirectory() as directory:
        clips = synthesize_with_festival(sentences, Path(directory))
        _print_score("Festival", clips, sentences, **options)
        clips = synthesize_with_engine(make_festoon_labels(sentences), STOCK_VOICE, Path(directory))
        _print_score("Festoon's labels", clips, sentences, **options)


@main.command("voice")
@click.argument("data", type=EXISTING_PATH)
@click.argument("voices", nargs=-1, required=True)
@count_option
@skip_option
@model_option
@_add_scoring_options
def score_voices(
    data: Path,
    voices: tuple[str, ...],
    count: int | None,
    skip: int,
    model: ModelName | None,
    **options: bool,
) -> None:
    """Score each of VOICES, or `piper`, on the Harvard sentences."""
    sentences = read_harvard_sentences(data, count, skip)
    for name in voices:
        _print_score(name, synthesize_sentences(name, sentences, model), sentences, **options)


if __name__ == "__main__":
    main()
