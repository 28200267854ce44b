"""The options that select a voice and set its controls, with hts_engine's flags as aliases."""

import functools
import re
from collections.abc import Callable, Sequence
from typing import Any

import click

from festoon.cli._common import FestoonCommand
from festoon.cli._model_option import model_option
from festoon.speech import interpolate
from festoon.synthesis.controls import CONTROL_RANGES, has_hmm_controls
from festoon.synthesis.vocoders import VOCODERS
from festoon.voices.bundled import DEFAULT_VOICE
from festoon.voices.sources import list_voice_files
from festoon_core.overwrite import protect_inputs

MIN_REPORTED_DECIBELS = 0.05
_ENGINE_OUTPUTS = ("wav", "raw", "dur", "mgc", "lf0", "lpf", "trace", "parameters")
"""The options that request hts_engine's files, and so select HMM voices by default."""

# The name, hts_engine flags and help text of each control.
_CONTROLS = (
    ("speed", "-r", "Speaking rate; 1 is the voice's own."),
    ("semitones", "-fm", "Shift the pitch."),
    ("decibels", "-g", "Gain. A limiter attenuates peaks that would clip."),
    ("emphasis", None, "The strength of emphasis shaping.  [default: 1]"),
    ("pitch_range", None, "Scale the deviations of pitch from its mean."),
    ("tract_length", None, "Scale the vocal tract; longer sounds larger."),
    ("tilt", None, "Spectral tilt: the gain in dB of high over low frequencies."),
    ("breathiness", None, "Replace voicing with noise; 1 is a whisper."),
    ("roughness", None, "Add jitter and shimmer."),
    ("tremor", None, "The depth of pitch modulation, in semitones."),
    ("postfilter", "-b", "Sharpen the formants."),
    ("alpha", "-a", "The all-pass constant."),
    ("voicing_threshold", "-u", "The probability above which a state is voiced.  [default: 0.5]"),
    ("spectrum_gv", "-jm", "The weight of the spectrum's global variance."),
    ("pitch_gv", "-jf -jp", "The weight of log F0's global variance."),
    ("sample_rate", "-s", "Override the voice's sample rate, without resampling."),
    ("frame_period", "-p", "Samples per frame."),
)


def _make_control_option(name: str, aliases: str | None, help: str) -> Callable[..., Any]:
    cls: Any = click.IntRange if name in ("sample_rate", "frame_period") else click.FloatRange
    flags = [*(aliases or "").split(), f"--{name.replace('_', '-')}"]
    return click.option(*flags, name, type=cls(*CONTROL_RANGES[name]), metavar="N", help=help)


_OPTIONS = (
    click.option(
        "-m",
        "--voice",
        "voices",
        metavar="VOICE",
        multiple=True,
        default=[DEFAULT_VOICE],
        show_default=True,
        help="A voice file, or a name from `festoon voices list`. Repeat it to interpolate.",
    ),
    click.option(
        "--weight",
        "weights",
        type=float,
        multiple=True,
        help="The weight of each voice in order. Also written -i COUNT WEIGHT...",
    ),
    model_option,
    *(_make_control_option(*control) for control in _CONTROLS),
    click.option("--vocoder", type=click.Choice(list(VOCODERS)), help="[default: the voice's]"),
)


def speaker_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Pass `voice`, `model` and the `controls` that are set to `command`; protect voice files."""

    @functools.wraps(command)
    def run_command(voices: Sequence[str], weights: Sequence[float], **options: Any) -> Any:
        values = {name: options.pop(name) for name in (*CONTROL_RANGES, "vocoder")}
        controls = {name: value for name, value in values.items() if value is not None}
        model = options.pop("model")
        if has_hmm_controls(controls) or any(map(options.get, _ENGINE_OUTPUTS)):
            model = model or "hmm"
        is_single = len(voices) == 1 and len(weights) <= 1
        voice = voices[0] if is_single else interpolate(voices, weights or None, model=model)
        with protect_inputs(path for name in voices for path in list_voice_files(name)):
            return command(voice=voice, model=model, controls=controls, **options)

    return functools.reduce(lambda wrapped, option: option(wrapped), _OPTIONS[::-1], run_command)


def report_limiting(decibels: float) -> None:
    if decibels >= MIN_REPORTED_DECIBELS:
        click.echo(f"Limited: peaks were turned down by up to {decibels:.1f} dB", err=True)


class SynthesisCommand(FestoonCommand):
    """Also parses hts_engine's `-i COUNT WEIGHT...`, whose variable length click cannot express."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        weights = []
        while "-i" in args[: args.index("--") if "--" in args else None]:  # the last one applies
            index = args.index("-i")
            count, *remainder = args[index + 1 :] or [""]
            if not count.isdecimal() or not 0 < int(count) <= len(remainder):
                raise click.UsageError("-i takes a count, then that many weights", ctx)
            weights = ["--model=hmm", *(f"--weight={w}" for w in remainder[: int(count)])]
            args = [*args[:index], *remainder[int(count) :]]
        flags = {flag for parameter in self.params for flag in parameter.opts}
        for argument in set(args) - flags:
            if re.fullmatch("-[fjo][a-z]", argument):  # click would read -ox as -o x
                raise click.NoSuchOption(argument, ctx=ctx)
        return super().parse_args(ctx, [*weights, *args])
