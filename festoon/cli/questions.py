"""The command festoon questions."""

import json
from pathlib import Path

import click

from festoon.cli import make_questions
from festoon.cli._common import EXISTING_FILE, EXISTING_PATH, FestoonGroup
from festoon.cli._label_files import LabelBatchRun, features_option, is_voice_path, load_questions
from festoon_core.errors import UsageError
from hts_questions.lint.checker import check_questions, check_voice_questions
from hts_questions.lint.findings import format_findings
from hts_questions.semantics import MatchSemantics
from labels import layout_factory


@click.group(cls=FestoonGroup)
def command() -> None:
    """Make and check question files.

    \b
    Examples:
      festoon questions make -o questions
      festoon questions check questions/hts.hed labels/
    """


command.add_command(make_questions.command, "make")


@command.command(no_args_is_help=True)
@click.argument("questions", type=EXISTING_FILE)
@click.argument("labels", type=EXISTING_PATH, nargs=-1)
@click.option(
    "--for",
    "target",
    type=click.Choice(["hts", "merlin"]),
    help="The programs that the file is meant for.  [default: inferred from its style]",
)
@features_option
@click.option("--all", "show_all", is_flag=True, help="Do not shorten long lists.")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON array of the findings.")
def check(
    questions: Path,
    labels: tuple[Path, ...],
    target: MatchSemantics | None,
    features: tuple[Path, ...],
    show_all: bool,
    as_json: bool,
) -> None:
    """Check a question file, or a voice's questions.

    Reports duplicates, and whatever HHEd, hts_engine, Merlin and nnmnkwii would read differently.
    With LABELS, files or directories, also questions that never or always fire, patterns that match
    in the wrong field, and values that no question covers. A fault gives exit status 1; a note
    does not.

    \b
    Examples:
      festoon questions check questions/hts.hed labels/
      festoon questions check questions-radio_dnn_416.hed label_state_align/ --json
      festoon questions check voice.htsvoice a.lab
    """
    layout = layout_factory.layout(features=features)
    run = LabelBatchRun(labels, layout.phone_set)
    contexts: list[str] = []
    for record in run.records:
        with run.catch_failure(record):
            contexts += [label.context for label in record.get_full_labels()]
    if is_voice_path(questions) and not contexts:
        raise UsageError("checking a voice's questions requires LABELS")
    if is_voice_path(questions):
        findings = check_voice_questions(load_questions(questions), contexts, layout)
    else:
        findings = check_questions(questions, contexts, layout, target)

    if as_json:
        click.echo(json.dumps([finding._asdict() for finding in findings], indent=1))
    else:
        click.echo(format_findings(findings, show_all), nl=False)
    fault_count = sum(finding.fault for finding in findings)
    scope = f"on {len(set(contexts)):,} distinct labels" if contexts else "without labels"
    counts = f"faults {fault_count:,}, notes {len(findings) - fault_count:,}"
    run.report_summary(f"{questions}, {scope}: {counts}")
    raise click.exceptions.Exit(1 if fault_count else 0)
