"""`festoon train`: from recordings to a .htsvoice or a .nnvoice."""

import sys
from pathlib import Path
from typing import Any

import click

from festoon.cli._common import (
    EXISTING_FILE,
    EXISTING_PATH,
    PATH,
    FestoonCommand,
    force_option,
    jobs_option,
)
from festoon.cli._options import front_end_options, layout_options
from festoon.cli.make_labels import speaker_option
from festoon_core.atomic import is_stream

prominence_option = click.option(
    "--prominence",
    type=click.Choice(["audio", "text"]),
    default="audio",
    show_default=True,
    help="Where accents and emphasis come from. Your marks always win.",
)
cache_option = click.option(
    "--cache",
    type=click.Path(file_okay=False, path_type=Path),
    help="The directory of completed steps.  [default: ~/.cache/festoon/training]",
)


@click.command("train", cls=FestoonCommand, no_args_is_help=True)
@click.argument("corpus", required=False, type=EXISTING_PATH)
@click.option("-o", "--output", required=True, type=PATH, help="The .htsvoice or .nnvoice file.")
@speaker_option
@click.option(
    "--labels",
    type=EXISTING_PATH,
    metavar="DIR",
    help="Train on these timed full-context labels, or an MLF, in any language, instead of text.",
)
@click.option(
    "--adapt-from",
    metavar="VOICE",
    help="The voice to adapt: a name in the bank, or a file of the output's kind."
    "  [default: a bundled voice, where that beats training from scratch]",
)
@click.option("--from-scratch", is_flag=True, help="Adapt no voice.")
@layout_options
@front_end_options
@click.option(
    "--questions", type=EXISTING_FILE, help="A question file to use instead of the generated one."
)
@prominence_option
@click.option(
    "--emphasis",
    type=click.Choice(["auto", "synthetic", "recorded"]),
    default="auto",
    show_default=True,
    help="Learn emphasis from reshaped sentences, or from your marked ones alone.",
)
@click.option(
    "--rate",
    type=int,
    default=16000,
    show_default=True,
    help="The voice's sample rate: 16000, as the bundled voices have, 24000, 32000 or 48000.",
)
@click.option(
    "--mdl", type=float, default=1.0, show_default=True, help="Larger values give smaller trees."
)
@click.option("--steps", type=int, help="For a .nnvoice.  [default: 400 a minute, at most 3,600]")
@click.option(
    "--held-out",
    type=click.IntRange(min=0),
    metavar="N",
    help="Utterances to measure errors on.  [default: 5%, at most 30]",
)
@click.option("--comment", default="", help="A line to keep in the voice, such as a credit.")
@click.option("--report", type=PATH, help="Markdown, or .json.  [default: NAME.report.md]")
@cache_option
@jobs_option
@force_option
def command(corpus: Path | None, output: Path, prominence: str, **options: Any) -> None:
    """Train a voice on one speaker's recordings.

    CORPUS is anything with recordings that make-labels reads; long ones are cut into sentences.
    With --labels it needs only the recordings. An interrupted run resumes, and a run with other
    questions or features reuses the alignment and analysis.

    \b
    Examples:
      festoon train corpus/ -o my.htsvoice
      festoon train corpus/ -o my.nnvoice
      festoon train corpus/ -o stock.htsvoice --plain --questions mine.hed
      festoon train wav/ --labels full/ --questions japanese.hed -o japanese.htsvoice
      festoon train corpus/ -o mine.htsvoice --features my_features.py --report mine.json
    """
    from festoon.corpus.manifest import truncate_lines
    from festoon.workflows.train import train

    def print_findings(findings: list[str]) -> None:
        for line in truncate_lines([f"Warning: {line}" for line in findings], "; see the report"):
            click.echo(line, err=True)

    report = train(
        corpus,
        output,
        prominence_from_audio=prominence == "audio",
        on_failure=lambda failure: click.echo(f"Error: {failure}", err=True),
        on_findings=print_findings,
        **options,
    )
    for warning in report.warnings:
        click.echo(f"Warning: {warning}", err=True)
    click.echo(f"{report.format_summary()}Wrote {output}", err=is_stream(output))
    sys.exit(1 if report.failures else 0)
