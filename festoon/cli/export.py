"""`festoon export`: an aligned corpus in the format of another toolkit."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from festoon.cli._common import (
    EXISTING_FILE,
    EXISTING_PATH,
    FestoonCommand,
    force_option,
    jobs_option,
)
from festoon.cli._options import front_end_options, layout_options
from festoon.cli.make_labels import speaker_option
from festoon.cli.train import cache_option, prominence_option
from labels.layout import Layout

FORMAT_NAMES = ("hts-demo", "merlin", "textgrid", "kaldi", "lhotse", "ljspeech")


@click.command("export", cls=FestoonCommand, no_args_is_help=True)
@click.argument("corpus", type=EXISTING_PATH)
@click.option("--to", required=True, type=click.Choice(FORMAT_NAMES, case_sensitive=False))
@click.option(
    "-o", "--output", required=True, type=click.Path(file_okay=False, path_type=Path), metavar="DIR"
)
@speaker_option
@click.option(
    "--rate",
    type=int,
    help="The sample rate.  [default: 16000 for hts-demo and merlin, 22050 for ljspeech, and else"
    " that of the recordings]",
)
@click.option("--hop", type=int, help="kaldi: the samples in a frame of durations.  [default: 256]")
@click.option("--ipa", is_flag=True, help="ljspeech: also write metadata_ipa.csv.")
@click.option(
    "--sentences", type=EXISTING_FILE, help="hts-demo, merlin: prompts to label for synthesis."
)
@layout_options
@front_end_options
@prominence_option
@cache_option
@jobs_option
@force_option
def command(corpus: Path, output: Path, layout: Layout, prominence: str, **options: Any) -> None:
    """Align a corpus, and write it for another toolkit.

    CORPUS is anything with recordings that make-labels reads. The alignment and the analysis are
    cached, and shared with `festoon train`. Unless --dialect is given, the labels of hts-demo and
    merlin are in the dialect of the same name.

    \b
    Examples:
      festoon export corpus/ --to hts-demo --rate 48000 -o data
      festoon export corpus/ --to kaldi --rate 22050 --hop 256 -o data/train
      festoon export corpus/ --to ljspeech --ipa -o dataset
    """
    from festoon.corpus.exports.registry import EXPORT_FORMATS
    from festoon.corpus.manifest import truncate_lines
    from festoon.workflows.export import export

    get_source = click.get_current_context().get_parameter_source
    names = ("dialect", "plain", "features", "without")
    given = {name for name in names if get_source(name) != ParameterSource.DEFAULT}
    if "dialect" not in given:
        layout = replace(layout, dialect=EXPORT_FORMATS[options["to"]].dialect)
    summary = export(
        corpus,
        output,
        layout=layout if given else None,
        prominence_from_audio=prominence == "audio",
        **options,
    )
    groups = [f"Warning: {x}" for x in summary.findings], [f"Error: {x}" for x in summary.failures]
    lines = [line for group in groups for line in truncate_lines(group, "; see export.log")]
    count, speaker_count = summary.exported, len(summary.ids_by_speaker)
    lines.append(
        f"Exported {count:,} of {count + len(summary.failures):,} utterances"
        + (f" of {speaker_count:,} speakers" if speaker_count > 1 else "")
        + f" ({summary.seconds / 60:,.1f} minutes, {summary.sample_rate} Hz) to {output}"
    )
    if renamed := summary.renamed:
        old, new = next(iter(renamed.items()))
        lines.append(f"Renamed for {options['to']}: {len(renamed):,}, such as {old} to {new}")
    if unlisted := summary.unlisted:
        lines.append(f"Recordings without a prompt: {len(unlisted):,}, such as {unlisted[0]}")
    click.echo("\n".join(lines), err=True)
    sys.exit(1 if summary.failures else 0)
