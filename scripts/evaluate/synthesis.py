"""Compares the synthesizer with hts_engine, and measures its memory.

python -m scripts.evaluate.synthesis fidelity DATA
python -m scripts.evaluate.synthesis memory DATA --hours 10
"""

import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

from festoon.audio.samples import FULL_SCALE, convert_to_pcm
from festoon.audio.signal_libraries import pysptk
from festoon.cli._common import EXISTING_FILE, EXISTING_PATH, FestoonGroup
from festoon.speech import Speaker, Speech, load_speaker, stream, synthesize
from festoon_core.atomic import write_text
from labels.label import TICKS_PER_SECOND, read_labels
from scripts.benchmark.measure import measure_run
from scripts.evaluate.word_error import STOCK_VOICE, read_harvard_sentences

ANALYSIS_SECONDS = 0.025
ANALYSIS_ORDER = 24
ANALYSIS_STEP_FRAMES = 4  # adjacent windows overlap too much to add information


class EngineDifference(NamedTuple):
    """The difference between Festoon's and hts_engine's output for one utterance."""

    has_equal_durations: bool
    has_equal_voicing: bool
    spectrum_rms: float
    log_f0_rms: float
    distortion: float
    """Mel-cepstral, in dB, on voiced frames."""


def compare_with_engine(
    labels: Path, speaker: Speaker, engine_options: Sequence[object], use_times: bool = False
) -> EngineDifference:
    """Synthesize `labels` with `speaker`, and with hts_engine; `engine_options` include -m."""
    with tempfile.TemporaryDirectory() as directory:
        paths = {flag: f"{directory}/{flag[1:]}" for flag in ("-or", "-od", "-om", "-of")}
        options = [*engine_options, *(part for pair in paths.items() for part in pair), labels]
        subprocess.run(["hts_engine", *map(str, options)], check=True, capture_output=True)
        reference = np.fromfile(paths["-or"], np.int16)
        ends = np.array([label.end for label in read_labels(paths["-od"])])
        spectrum, log_f0 = (np.fromfile(paths[flag], np.float32) for flag in ("-om", "-of"))
    actual = synthesize(labels, speaker, use_times=use_times)
    assert actual.parameters
    if not np.allclose([phone.end * TICKS_PER_SECOND for phone in actual.phones], ends, 0, 1):
        return EngineDifference(False, False, np.nan, np.nan, np.nan)
    voiced = log_f0 > 0
    return EngineDifference(
        has_equal_durations=True,
        has_equal_voicing=np.array_equal(voiced, ~np.isnan(actual.parameters.log_f0)),
        spectrum_rms=_compute_rms(spectrum - actual.parameters.spectrum.ravel()),
        log_f0_rms=_compute_rms((log_f0 - actual.parameters.log_f0)[voiced]),
        distortion=measure_distortion(reference, actual, speaker),
    )


def _compute_rms(values: np.ndarray) -> float:
    return float(np.sqrt(np.mean(values**2)))


def measure_distortion(reference: np.ndarray, speech: Speech, speaker: Speaker) -> float:
    """Return the mel-cepstral distortion in dB from 16-bit `reference`: voiced frames, no c0."""
    alpha, frame_period = speaker.acoustic_format.alpha, speaker.acoustic_format.frame_period
    window = np.blackman(round(ANALYSIS_SECONDS * speech.sample_rate))
    padding = (1 << len(window).bit_length()) - len(window)
    voiced_frames = np.flatnonzero(~np.isnan(speech.pitch[:, 1]))
    starts = voiced_frames[::ANALYSIS_STEP_FRAMES] * frame_period

    def compute_cepstra(samples: np.ndarray) -> np.ndarray:
        padded = np.pad(samples, len(window) // 2 + 1)
        frames = np.lib.stride_tricks.sliding_window_view(padded, len(window))[starts] * window
        frames = np.pad(frames, ((0, 0), (0, padding)))
        return pysptk.mcep(frames, ANALYSIS_ORDER, alpha, etype=1, eps=1 / FULL_SCALE)

    errors = (compute_cepstra(reference) - compute_cepstra(convert_to_pcm(speech.samples)))[:, 1:]
    return float(np.mean(10 / np.log(10) * np.sqrt(2 * np.sum(errors**2, axis=1))))


voice_option = click.option("--voice", type=EXISTING_FILE, default=STOCK_VOICE)


@click.group(cls=FestoonGroup)
def main() -> None:
    """Measure the synthesizer."""


@main.command("fidelity")
@click.argument("data", type=EXISTING_PATH)
@voice_option
@click.option("--labels", type=EXISTING_PATH, help="A directory to use in place of the demo's.")
def measure_fidelity(data: Path, voice: Path, labels: Path | None) -> None:
    """Print the differences from hts_engine."""
    speaker, paths = load_speaker(voice), sorted((labels or data / "hts/demo/gen").glob("*.lab"))
    rows = np.array([compare_with_engine(path, speaker, ["-m", voice]) for path in paths], float)
    click.echo(f"{len(paths)} files")
    for name, values in zip(EngineDifference._fields, rows.T, strict=True):
        click.echo(f"{name}: mean {values.mean():.3g}, {values.min():.3g} to {values.max():.3g}")


@main.command("memory")
@click.argument("data", type=EXISTING_PATH)
@voice_option
@click.option("--hours", default=10.0, show_default=True)
def measure_memory(data: Path, voice: Path, hours: float) -> None:
    """Print the peak memory of `festoon say` on a long text."""
    text = " ".join(read_harvard_sentences(data)) + "\n\n"
    seconds = sum(sentence.seconds for sentence in stream(text, voice))
    copy_count = int(np.ceil(hours * 3600 / seconds))
    with tempfile.TemporaryDirectory() as directory:
        write_text(book := Path(directory, "book.txt"), text * copy_count)
        command = ["festoon", "say", "-m", voice.resolve(), "-f", book, "-o", "-"]
        cost = measure_run([command], book.parent)
    click.echo(f"{copy_count * seconds / 3600:.1f} hours: {cost.megabytes:.0f} MB")


if __name__ == "__main__":
    main()
