"""`make-labels`: HTS labels and questions for a corpus or one utterance."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from festoon.cli._common import (
    PATH,
    FestoonCommand,
    decode_argument,
    force_option,
    jobs_option,
    report_omissions,
)
from festoon.cli._options import front_end_options, layout_options
from festoon.cli.make_questions import add_question_options
from festoon_core.errors import UsageError
from festoon_core.parallel import allow_fork
from festoon_core.text import read_standard_input
from frontend.pipeline import FrontEnd
from hts_questions.files import question_files
from hts_questions.groups import QuestionGroup
from hts_questions.question import AnyQuestion
from labels.layout import Layout
from labels.table import tabulate

if TYPE_CHECKING:
    from festoon.corpus.label_directory import LabellingSummary

speaker_option = click.option(
    "--speaker",
    type=decode_argument,
    metavar="NAME",
    help="Choose by a name in the prompt list or by the id of an utterance, or keep all.",
)


@click.command(cls=FestoonCommand, no_args_is_help=True)
@click.argument(
    "corpus", required=False, type=click.Path(exists=True, allow_dash=True, path_type=Path)
)
@click.option("-o", "--output", type=PATH, metavar="DIR", help="[default: CORPUS/labels]")
@click.option(
    "--text", type=decode_argument, metavar="TEXT", help="Label one utterance, to standard output."
)
@click.option("--document", is_flag=True, help="CORPUS is running text: label each sentence.")
@speaker_option
@layout_options
@add_question_options
@front_end_options
@click.option("--align/--no-align", default=True, help="Align to the recordings, if there are any.")
@click.option("--states", is_flag=True, help="Write five timed states for each phone.")
@click.option(
    "--prominence",
    type=click.Choice(["audio", "text"]),
    default="audio",
    show_default=True,
    help="Where aligned labels get their accents and emphasis. Your marks always win.",
)
@jobs_option
@force_option
def command(
    corpus: Path | None,
    output: Path | None,
    text: str | None,
    document: bool,
    speaker: str | None,
    layout: Layout,
    groups: list[QuestionGroup],
    base: list[AnyQuestion],
    front_end: FrontEnd,
    align: bool,
    states: bool,
    prominence: str,
    jobs: int | None,
    force: bool,
) -> None:
    """Make HTS full-context labels, and the questions that go with them.

    CORPUS is a Festvox or LJSpeech directory, recordings with a .txt or .lab transcript each, a
    directory of .utt files, a prompt list or a CoNLL-U file. With - it is one utterance on standard
    input. A long recording with a running transcript is cut into sentences, in DIR/wav.

    \b
    Examples:
      make-labels corpus/
      make-labels prompts.txt -o labels --dialect merlin
      make-labels chapter.txt --document -o labels
      make-labels --text "John wanted *Kate*." | hts_engine -m V.htsvoice -ow a.wav /dev/stdin
    """
    if (corpus is None) == (text is None):
        raise UsageError("give either a CORPUS or --text")
    if document and corpus is None:
        raise UsageError("--document takes a file, or - for standard input, in place of --text")
    if corpus and (document or corpus != Path("-")):
        from festoon.workflows.make_labels import make_labels

        click.get_current_context().with_resource(allow_fork())
        summary = make_labels(
            corpus,
            output,
            document=document,
            speaker=speaker,
            layout=layout,
            front_end=front_end,
            questions=question_files(layout, groups, base),
            align=align,
            states=states,
            prominence_from_audio=prominence == "audio",
            jobs=jobs,
            force=force,
        )
        click.echo("\n".join(_format_summary(summary)), err=True)
        sys.exit(1 if summary.failures else 0)
    if output or states or speaker:
        raise UsageError(
            "-o, --states and --speaker are for a corpus; one utterance goes to standard output."
            " To pipe a prompt list, give /dev/stdin as the corpus"
        )
    if text is None or text == "-":
        text = read_standard_input()
    utterance = front_end.utterance(text)
    click.echo(tabulate([utterance], layout).text(0).encode(), nl=False)
    report_omissions(utterance)


def _format_summary(summary: LabellingSummary) -> list[str]:
    from festoon.corpus.manifest import truncate_lines

    omissions = [f"{name}: left out {' '.join(texts)}" for name, texts in summary.omissions.items()]
    errors = [f"Error: {failure}" for failure in summary.failures]
    groups = omissions, [f"Warning: {finding}" for finding in summary.findings], errors
    lines = [line for group in groups for line in truncate_lines(group, "; see report.tsv")]
    lines.append(
        f"Labelled {summary.labelled:,} of {summary.labelled + len(errors):,} utterances"
        f" ({summary.word_count:,} words, {summary.phone_count:,} phones) in {summary.directory}"
        + (f"; {len(errors):,} failed" if errors else "")
    )
    if summary.clip_count:
        lines.append(f"Cut {summary.clip_count:,} clips into {summary.directory / 'wav'}")
    if retained := summary.retained_ids:
        lines.append(
            f"Earlier labels kept, but not in the MLFs: {len(retained):,}, such as {retained[0]}"
        )
    if unknown := summary.unknown_words:
        most_frequent = ", ".join(word for word, _ in unknown.most_common(8))
        lines.append(
            f"Not in the lexicon: {most_frequent}{', ...' if len(unknown) > 8 else ''}"
            f" ({len(unknown):,} in all; see unknown-words.txt)"
        )
    if unlisted := summary.unlisted:
        lines.append(f"Recordings without a prompt: {len(unlisted):,}, such as {unlisted[0]}")
    if unused := summary.unused_annotations:
        lines.append(f"Annotated, but not in the corpus: {len(unused):,}, such as {unused[0]}")
    return lines
