"""`festoon analyze`: print or plot the front end's annotations."""

import json
import sys
from collections.abc import Iterator
from dataclasses import replace
from heapq import merge
from pathlib import Path
from typing import Any, NamedTuple

import click

from festoon.cli._common import (
    PATH,
    FestoonCommand,
    decode_argument,
    force_option,
    report_omissions,
)
from festoon.cli._options import front_end_options, layout_options
from festoon_core.errors import FestoonError, SourceLocation, UsageError
from festoon_core.text import read_standard_input, read_text
from frontend.pipeline import FrontEnd
from frontend.utterance import Utterance
from labels.description import describe, format_description, generate_line_ids
from labels.layout import Layout

_INPUT_FILE = click.Path(exists=True, allow_dash=True, path_type=Path)


class _Analysis(NamedTuple):
    id: str | None
    location: SourceLocation | str
    text: str
    result: Utterance | FestoonError


@click.command(cls=FestoonCommand, no_args_is_help=True)
@click.argument("file", required=False, type=_INPUT_FILE)
@click.option("--text", type=decode_argument, metavar="TEXT", help="Analyse this one utterance.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object per line.")
@click.option("--conllu", is_flag=True, help="Read CoNLL-U, and print it with its blanks filled.")
@click.option("--document", is_flag=True, help="Read running text, and split it into sentences.")
@click.option(
    "--plot",
    type=PATH,
    metavar="PICTURE",
    help="Plot the utterance (PNG, SVG or PDF); further ones go to PICTURE-2 and so on.",
)
@layout_options
@front_end_options
@force_option
def command(
    file: Path | None,
    text: str | None,
    as_json: bool,
    conllu: bool,
    document: bool,
    plot: Path | None,
    layout: Layout,
    front_end: FrontEnd,
    force: bool,
) -> None:
    """Show how text is read: words, phones, syntax, accents and emphasis.

    FILE has one utterance per line, or is one SSML or SABLE document, or is any other corpus that
    make-labels reads. With - it is standard input.

    \b
    Examples:
      festoon analyze --text "It was John, not James." --plot john.png
      festoon analyze sentences.txt --json
      festoon analyze corpus/ --json
      festoon analyze tokens.conllu --conllu
    """
    if (file is None) == (text is None):
        raise UsageError("expected exactly one of FILE and --text")
    if conllu and (as_json or plot or document):
        raise UsageError("--conllu cannot be combined with --json, --plot or --document")
    source = "--text" if file is None else "standard input" if file == Path("-") else str(file)
    if text is None and (conllu or document):
        text = read_standard_input() if file == Path("-") else read_text(source)
    if conllu:
        from frontend.syntax.conllu import complete_conllu

        click.echo(complete_conllu(text or "", source).encode(), nl=False)
        return

    count = failure_count = 0
    if text is None:
        results = _annotate_corpus(file or Path("-"), front_end)
    elif document:
        results = (_Analysis(None, source, u.text, u) for u in front_end.document(text))
    else:
        results = _annotate_text(text, front_end)
    for count, (entry_id, location, line, result) in enumerate(results, 1):
        identity: dict[str, Any] = {} if entry_id is None else {"id": entry_id}
        try:
            if isinstance(result, FestoonError):
                raise result
            description = identity | describe(result, layout)
        except FestoonError as error:
            failure_count += 1
            click.echo(f"Error: {location}: {error}", err=True)
            if as_json:  # one output line for each input line
                record = {"text": line, "words": [], "contrasts": [], "error": str(error)}
                click.echo(json.dumps(identity | record))
            continue
        click.echo((json.dumps if as_json else format_description)(description).encode())
        report_omissions(result, f"{location}: ")
        if plot:
            from frontend.plot import plot_utterance

            plot_path = plot if count == 1 else plot.with_stem(f"{plot.stem}-{count}")
            plot_utterance(result, plot_path, force=force)
    if not count:
        raise FestoonError("there is no text", source)
    sys.exit(1 if failure_count else 0)


def _annotate_text(text: str, front_end: FrontEnd) -> Iterator[_Analysis]:
    result: Utterance | FestoonError
    try:
        result = front_end.utterance(text, generate_line_ids("text", 1)[0])
    except FestoonError as error:
        result = error
    yield _Analysis(None, "--text", text, result)


def _annotate_corpus(path: Path, front_end: FrontEnd) -> Iterator[_Analysis]:
    """Yield the corpus's utterances, and its unreadable rows among them, in file order."""
    from festoon.corpus.annotation import annotate_entries, split_batches
    from festoon.corpus.manifest import EntryFailure
    from festoon.corpus.registry import read_corpus

    corpus = read_corpus(path)
    if corpus.has_recordings:  # as in make-labels
        front_end = replace(front_end, contrast=False)

    def convert_failure(failure: EntryFailure, text: str = "") -> _Analysis:
        return _Analysis(
            failure.id, failure.location or str(path), text, FestoonError(failure.cause)
        )

    def annotate_batches() -> Iterator[_Analysis]:
        for batch in split_batches(corpus.entries):
            for entry, item in zip(batch, annotate_entries(batch, front_end), strict=True):
                if isinstance(item, EntryFailure):
                    yield convert_failure(item, entry.text)
                else:
                    yield _Analysis(
                        entry.id, entry.location or str(path), entry.text, item.utterance
                    )

    failures = map(convert_failure, corpus.failures)
    return merge(annotate_batches(), failures, key=lambda a: getattr(a.location, "line", 0) or 0)
