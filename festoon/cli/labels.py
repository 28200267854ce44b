"""The `festoon labels` commands."""

import copy
import io
import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click
import numpy as np

from festoon.cli._common import (
    EXISTING_FILE,
    EXISTING_PATH,
    PATH,
    FestoonGroup,
    decode_argument,
    force_option,
    report_omissions,
)
from festoon.cli._label_files import (
    LabelBatchRun,
    features_option,
    is_file_path,
    is_voice_path,
    load_questions,
)
from festoon.cli._options import front_end_options, layout_options
from festoon_core.errors import FestoonError, UsageError
from hts_questions.matrices import Vectoriser
from hts_questions.semantics import MATCH_SEMANTICS, MatchSemantics
from hts_questions.subphone import SUBPHONE_COLUMNS
from labels import layout_factory
from labels.check import DEFAULT_SPEC, check_label_file
from labels.conversion import convert_labels
from labels.formats.base import LabelRecord
from labels.formats.inputs import find_label_files
from labels.formats.mlf import HTK_FORMAT, MLF_FORMAT, MLF_HEADER
from labels.formats.registry import LABEL_FORMATS
from labels.label import TICKS_PER_SECOND, Label, parse_labels
from labels.layout import DIALECTS, Layout

if TYPE_CHECKING:
    from frontend.pipeline import FrontEnd

inputs_argument = click.argument("inputs", type=EXISTING_PATH, nargs=-1, required=True)
output_option = click.option(
    "-o", "--output", type=PATH, help="A directory, or a file.  [default: standard output]"
)
format_option = click.option(
    "--to",
    type=click.Choice(["lab", "mono", "mlf", "textgrid", "utt"], case_sensitive=False),
    help="What to write.  [default: inferred from the suffix of -o, else lab]",
)


@click.group(cls=FestoonGroup)
def command() -> None:
    """Explain, check, convert, enrich and vectorise labels.

    Each command takes .lab, .mlf, .TextGrid and .utt files, and directories of them.

    \b
    Examples:
      festoon labels explain a.lab --number 3
      festoon labels convert labels/ --dialect merlin -o for-merlin
      festoon labels vectorise labels/ -q questions/merlin.hed -o matrices
    """


@command.command("explain", no_args_is_help=True)
@click.argument("inputs", nargs=-1, required=True)
@click.option("-n", "--number", type=click.IntRange(min=1), help="Only this phone of each file.")
@click.option(
    "-q", "--questions", type=EXISTING_FILE, help="A .hed file or a voice.  [default: Festoon's]"
)
@features_option
@click.option("--json", "as_json", is_flag=True, help="Print a JSON object for each label.")
def explain_labels(
    inputs: tuple[str, ...],
    number: int | None,
    questions: Path | None,
    features: tuple[Path, ...],
    as_json: bool,
) -> None:
    """Show each field of a label by name, and the questions that it answers.

    INPUTS are files, directories, or the text of a label in quotes.

    \b
    Examples:
      festoon labels explain a.lab --number 3
      festoon labels explain a.lab -q voice.htsvoice --json
    """
    from hts_questions.explanation import Explainer, format_explanation

    literals = [text for text in inputs if "/A:" in text]
    layout = layout_factory.layout(features=features)
    run = LabelBatchRun([Path(text) for text in inputs if text not in literals], layout.phone_set)
    run.records += [LabelRecord("", Path("label"), parse_labels(text)) for text in literals]
    explainer = Explainer(load_questions(questions) if questions else None, layout)
    for record in run.records:
        with run.catch_failure(record):
            explanations = explainer.explain_utterance(record.get_full_labels(), number)
            for phone_number, explanation in explanations.items():
                if as_json:
                    location = {"file": str(record.location), "number": phone_number}
                    click.echo(json.dumps(location | explanation.to_dict()))
                else:
                    click.echo(f"{record.location}: phone {phone_number}")
                    click.echo(format_explanation(explanation))
    run.report_summary()


@command.command("check", no_args_is_help=True)
@inputs_argument
@click.option("-m", "--voice", type=EXISTING_FILE, help="Also check against this .htsvoice file.")
def check_labels(inputs: tuple[Path, ...], voice: Path | None) -> None:
    """Find errors that hts_engine would silently accept or misread.

    \b
    Examples:
      festoon labels check labels/full
      festoon labels check a.lab -m cmu_us_slt_arctic_hts.htsvoice
    """
    spec = DEFAULT_SPEC
    if voice:
        from festoon.hmm.htsvoice import read_voice

        spec = read_voice(voice).label_spec
    run, passed_count = LabelBatchRun([]), 0
    for path in inputs:
        try:
            files = find_label_files(path)
        except FestoonError as error:
            run.report_failure(str(error))
            continue
        for file in files:
            problems = check_label_file(file, spec)
            click.echo("".join(f"{problem}\n" for problem in problems), nl=False)
            passed_count += not problems
            run.failure_count += bool(problems)
    run.report_summary(f"{passed_count:,} passed")


@command.command("convert", no_args_is_help=True)
@inputs_argument
@output_option
@format_option
@click.option("--dialect", type=click.Choice(list(DIALECTS)), help="Change to this dialect.")
@click.option(
    "--level",
    type=click.Choice(["phone", "state"]),
    help="Merge each phone's states, or divide its frames evenly among five.",
)
@click.option("--plain", is_flag=True, help="Drop the extra fields.")
@click.option("--times/--no-times", default=True, help="Keep the times, or drop them.")
@force_option
def convert_files(
    inputs: tuple[Path, ...],
    output: Path | None,
    to: str | None,
    dialect: str | None,
    level: Literal["phone", "state"] | None,
    plain: bool,
    times: bool,
    force: bool,
) -> None:
    """Convert between dialects, levels and file formats.

    \b
    Examples:
      festoon labels convert labels/ --dialect merlin -o for-merlin
      festoon labels convert labels/ -o all.mlf
      festoon labels convert a.lab -o a.TextGrid
      festoon labels convert a.TextGrid --to mono
    """
    run, to = LabelBatchRun(inputs), _resolve_format(to, output)
    transcribed = [record for record in run.records if record.is_monophone and record.words]
    if transcribed and (to == "utt" or dialect):  # a TextGrid's words suffice for full contexts
        from frontend.pipeline import FrontEnd

        layout = layout_factory.layout(plain=plain)
        _enrich_records(run, transcribed, None, None, FrontEnd(), layout)
    conversion = partial(convert_labels, dialect=dialect, level=level, plain=plain, times=times)
    _write_labels(run, to, output, force, conversion)


@command.command("enrich", no_args_is_help=True)
@inputs_argument
@click.option("--corpus", type=EXISTING_PATH, help="A corpus or prompt list with each id's text.")
@click.option("--text", type=decode_argument, metavar="TEXT", help="A single utterance's text.")
@output_option
@format_option
@layout_options
@front_end_options
@force_option
def enrich_labels(
    inputs: tuple[Path, ...],
    corpus: Path | None,
    text: str | None,
    output: Path | None,
    to: str | None,
    layout: Layout,
    front_end: FrontEnd,
    force: bool,
) -> None:
    """Add Festoon's fields to labels that you already have.

    Their phones and times stay, and so do the stock fields of full labels. Monophone labels
    become full ones, in --dialect. A TextGrid with a tier of words needs no other text.

    \b
    Examples:
      festoon labels enrich old/full --corpus etc/txt.done.data -o enriched
      festoon labels enrich a.lab --text "John wanted *Kate*."
      festoon labels enrich textgrids/ -o labels
    """
    run = LabelBatchRun(inputs, layout.phone_set)
    if text is not None and (corpus or len(run.records) > 1):
        raise UsageError("--text requires a single utterance and no --corpus")
    _enrich_records(run, run.records, corpus, text, front_end, layout)
    _write_labels(run, _resolve_format(to, output), output, force)


@command.command("vectorise", no_args_is_help=True)
@inputs_argument
@click.option("-q", "--questions", type=EXISTING_FILE, required=True, help="A .hed file.")
@click.option("-o", "--output", type=PATH, required=True, help="A directory, .npy or .f32 file.")
@click.option("--frames", is_flag=True, help="A row for each frame, not for each phone.")
@click.option(
    "--subphone",
    type=click.Choice(list(SUBPHONE_COLUMNS)),
    help="The columns for a frame's position in its phone; implies --frames.  "
    "[default: full for state-level labels, else coarse_coding]",
)
@click.option(
    "--frame-shift", type=click.FloatRange(0.1, 1000), default=5, show_default=True, metavar="MS"
)
@click.option(
    "--reading",
    type=click.Choice(MATCH_SEMANTICS),
    help="Whose pattern semantics to follow, where they differ.  "
    "[default: nnmnkwii, except where it would misread a pattern]",
)
@click.option("--raw", is_flag=True, help="Headerless float32 (.f32) for Merlin, not .npy.")
@force_option
def vectorise_labels(
    inputs: tuple[Path, ...],
    questions: Path,
    output: Path,
    frames: bool,
    subphone: str | None,
    frame_shift: float,
    reading: MatchSemantics | None,
    raw: bool,
    force: bool,
) -> None:
    """Turn labels into the feature matrices of nnmnkwii and Merlin.

    A directory also gets columns.txt, which names the questions' columns.

    \b
    Examples:
      festoon labels vectorise labels/ -q questions/merlin.hed -o matrices
      festoon labels vectorise a.lab -q questions-radio_dnn_416.hed --frames -o a.f32
    """
    if is_voice_path(questions):
        reading = reading or "hts"
    vectoriser, run = Vectoriser(load_questions(questions), reading), LabelBatchRun(inputs)
    raw = raw or output.suffix.lower() == ".f32"
    shift_ticks = round(frame_shift / 1000 * TICKS_PER_SECOND)

    def render_matrix(record: LabelRecord) -> bytes:
        if frames or subphone:
            matrix = vectoriser.frames(record.get_full_labels(), subphone, shift_ticks)
        else:
            matrix = vectoriser.phones(record.get_full_labels())
        if raw:
            return matrix.tobytes()
        np.save(file := io.BytesIO(), matrix)
        return file.getvalue()

    columns = {"columns.txt": "".join(f"{name}\n" for name in vectoriser.column_names)}
    run.write_records(render_matrix, ".f32" if raw else ".npy", output, force, columns)


_vectorise_alias = copy.copy(vectorise_labels)
_vectorise_alias.hidden = True
command.add_command(_vectorise_alias, "vectorize")


def _resolve_format(to: str | None, output: Path | None) -> str:
    suffix = output.suffix.lower() if output and not output.is_dir() else ""
    implied = next((name for name, f in LABEL_FORMATS.items() if f.suffix.lower() == suffix), None)
    is_compatible = to == implied or (to in ("lab", "mono") and implied in ("lab", "mlf"))
    if implied and to and not is_compatible:
        raise UsageError(f"--to {to} conflicts with the suffix of {output}")
    return to or implied or "lab"


def _write_labels(
    run: LabelBatchRun,
    to: str,
    output: Path | None,
    force: bool,
    conversion: Callable[..., list[Label]] = convert_labels,
) -> None:
    is_mlf = to == "mlf" or (output and output.suffix.lower() == MLF_FORMAT.suffix)
    label_format = MLF_FORMAT if is_mlf else LABEL_FORMATS.get(to, HTK_FORMAT)

    def render_record(record: LabelRecord) -> bytes:
        assert label_format.format_record
        labels = conversion(record.labels, mono=to == "mono", phone_set=run.phone_set)
        return label_format.format_record(replace(record, labels=labels), run.phone_set).encode()

    if not is_mlf:
        run.write_records(render_record, label_format.suffix, output, force)
    elif output and not is_file_path(output, MLF_FORMAT.suffix):
        raise UsageError(f"-o must be a file for an MLF, such as all.mlf, got {output}")
    else:
        entries = [entry for _, entry in run.render_records(render_record)]
        run.write_file(entries, output, force, MLF_HEADER.encode())


def _enrich_records(
    run: LabelBatchRun,
    records: list[LabelRecord],
    corpus_path: Path | None,
    text: str | None,
    front_end: FrontEnd,
    layout: Layout,
) -> None:
    """Replace the labels of `records`, and remove those that fail from `run`."""
    from festoon.corpus.manifest import Corpus
    from festoon.corpus.registry import read_corpus
    from festoon.workflows.enrich import enrich_records

    corpus = read_corpus(corpus_path) if corpus_path else Corpus()
    for entry in corpus.entries:
        run.input_paths.update([entry.utt, entry.location.source if entry.location else None])
    failed_ids = set()
    for record, error in enrich_records(records, corpus, corpus_path, text, front_end, layout):
        run.report_failure(f"{record.location}: {error}")
        failed_ids.add(id(record))
    run.records = [record for record in run.records if id(record) not in failed_ids]
    for record in run.records:
        if record.utterance:
            report_omissions(record.utterance, f"{record.location}: ")
