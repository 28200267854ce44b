"""`festoon say`: synthesizes text."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from festoon.audio.writing import AUDIO_FORMATS, resolve_audio_format
from festoon.cli._common import EXISTING_FILE, PATH, decode_argument, force_option
from festoon.cli._options import front_end_options
from festoon.cli._speaker_options import SynthesisCommand, report_limiting, speaker_options
from festoon.speech import VoiceLike, stream
from festoon.synthesis.controls import ControlOptions
from festoon.synthesis.speech import Speech
from festoon.synthesis.streaming import record
from festoon.voices.bundled import ModelName
from festoon_core.errors import FestoonError, SourceLocation, UsageError
from festoon_core.overwrite import protect_inputs
from festoon_core.parallel import track_progress
from festoon_core.text import read_standard_input, read_text
from frontend.pipeline import FrontEnd
from labels.layout_factory import layout

MAX_REPORTED_OMISSIONS = 20


@click.command(cls=SynthesisCommand)
@click.argument("text", type=decode_argument, required=False)
@click.option("-f", "--file", type=EXISTING_FILE, help="Read the text from a file.")
@click.option(
    "-o", "--output", type=PATH, required=True, help="The audio file, or - for standard output."
)
@click.option("--format", type=click.Choice(AUDIO_FORMATS), help="[default: by suffix, else wav]")
@click.option("--timings", type=PATH, help="Write word, phone and mark times: .json, .tsv.")
@click.option("--plot", type=PATH, help="Draw spectrogram, pitch and words: .png, .svg, .pdf.")
@speaker_options
@front_end_options
@click.option("--features", type=EXISTING_FILE, multiple=True, help="The voice's custom features.")
@force_option
def command(
    text: str | None,
    file: Path | None,
    output: Path,
    format: str | None,
    timings: Path | None,
    plot: Path | None,
    voice: VoiceLike,
    model: ModelName | None,
    controls: ControlOptions,
    front_end: FrontEnd,
    features: Sequence[Path],
    force: bool,
) -> None:
    """Speak plain text with *emphasis*, SSML or SABLE.

    Without TEXT or --file, or if TEXT is -, it reads standard input.

    \b
    Examples:
      festoon say "John wanted *Kate*, not *Paul*." -o kate.wav --plot kate.png
      festoon say --file chapter.txt -m bdl --speed 1.1 -o chapter.mp3 --timings chapter.json
      echo '<speak>Wait <break time="700ms"/> now.</speak>' | festoon say -o - | aplay
    """
    format = resolve_audio_format(output, format)
    if str(output) in ("-", "/dev/stdout") and sys.stdout.isatty():
        raise UsageError("standard output is a terminal; pipe it to a player, or name a file")
    custom_features = layout(features=features).custom_features if features else ()
    reads_standard_input = not file and text in (None, "-")
    text = _read_input(text, file)
    directory = file.resolve().parent if file and file.is_file() else None
    limited_decibels = 0.0

    def track_limiting(sentence: Speech) -> Speech:
        nonlocal limited_decibels
        limited_decibels = max(limited_decibels, sentence.limited_decibels)
        return sentence

    try:
        sentences = stream(
            text,
            voice,
            model=model,
            front_end=front_end,
            features=custom_features,
            document_directory=directory,
            **controls,
        )
        chunks = map(track_limiting, track_progress(sentences, "Sentences"))
        with protect_inputs(["/dev/stdin"] if reads_standard_input else []):
            omissions = record(chunks, output, format, timings, plot, force=force)
    except FestoonError as error:
        if file and error.location and error.location.source is None:
            raise FestoonError(error.message, SourceLocation(file, error.location.line)) from None
        raise
    report_limiting(limited_decibels)
    if distinct := list(dict.fromkeys(omissions)):
        ellipsis = " ..." if len(distinct) > MAX_REPORTED_OMISSIONS else ""
        click.echo(f"Left out: {' '.join(distinct[:MAX_REPORTED_OMISSIONS])}{ellipsis}", err=True)


def _read_input(text: str | None, file: Path | None) -> str:
    if file and text is not None:
        raise UsageError("give either TEXT or --file")
    if file:
        return read_text(file)
    if text is None and sys.stdin.isatty():
        raise UsageError("give TEXT or --file, or pipe the text in")
    if text is None or text == "-":
        return read_standard_input()
    if Path(text).suffix[1:].isalpha() and os.path.isfile(text):  # noqa: PTH113 (Path raises on long text)
        raise UsageError(f"{text} is a file; to read it aloud, use --file {text}")
    return text
