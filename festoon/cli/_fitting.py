"""The options and output that `festoon accent` and `festoon contrast` share."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import click

from festoon.cli._common import EXISTING_FILE, force_option

labelled_argument = click.argument("labelled", type=EXISTING_FILE)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")


def fit_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add LABELLED, --output, --test, --json and --force to `command`."""
    file_type = click.Path(dir_okay=False, path_type=Path)
    add_output = click.option(
        "-o", "--output", required=True, type=file_type, help="The model file to write."
    )
    add_test = click.option(
        "--test", type=EXISTING_FILE, help="Evaluate on this file, not on a held-out fifth."
    )
    return labelled_argument(add_output(add_test(json_option(force_option(command)))))


def make_models_option(default: str, alternatives: str) -> Callable[..., Any]:
    help_text = f"{default}, {alternatives}. Repeat it to compare models."
    return click.option(
        "-m",
        "--model",
        "models",
        multiple=True,
        default=[default],
        show_default=True,
        help=help_text,
    )


def print_scores[Scores: NamedTuple](
    scores: Mapping[str, Scores], as_json: bool, format_table: Callable[[Mapping[str, Scores]], str]
) -> None:
    records = {name: row._asdict() for name, row in scores.items()}
    click.echo(json.dumps(records) if as_json else format_table(scores))
