"""The command make-questions."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from festoon.cli._common import EXISTING_FILE, PATH, FestoonCommand, force_option
from festoon.cli._options import layout_options
from festoon_core.staging import stage_directory
from hts_questions.files import question_files
from hts_questions.groups import QuestionGroup, read_groups
from hts_questions.hed import read_questions
from hts_questions.question import AnyQuestion
from labels.layout import Layout


def add_question_options(callback: Callable[..., Any]) -> Callable[..., Any]:
    """Pass `callback` the arguments `groups` and `base`, for `question_files`."""

    @click.option(
        "--groups",
        type=EXISTING_FILE,
        multiple=True,
        help="Also ask about the phone classes, sets and ranges of a TOML file.",
    )
    @click.option(
        "--extend",
        type=EXISTING_FILE,
        help="Start from this .hed file, in place of Festoon's questions on the stock fields.",
    )
    @functools.wraps(callback)
    def read_options(groups: tuple[Path, ...], extend: Path | None, **options: Any) -> Any:
        question_groups = [group for path in groups for group in read_groups(path)]
        base = read_questions(extend) if extend else []
        return callback(groups=question_groups, base=base, **options)

    return read_options


@click.command(cls=FestoonCommand)
@click.option("-o", "--output", type=PATH, default="questions", show_default=True, metavar="DIR")
@layout_options
@add_question_options
@force_option
def command(
    output: Path, layout: Layout, groups: list[QuestionGroup], base: list[AnyQuestion], force: bool
) -> None:
    """Write the question files for labels made with the same options.

    hts.hed is for HTS's decision trees, utterance.hed for those of global variance, and
    merlin.hed for Merlin and nnmnkwii.

    \b
    Examples:
      make-questions -o questions
      make-questions --features quotation.py --groups groups.toml
      make-questions --extend questions-radio_dnn_416.hed --dialect merlin
    """
    files = question_files(layout, groups, base)
    with stage_directory(output, list(files), force) as directory:
        for name, text in files.items():
            directory.write(name, text)
    for name, text in files.items():
        click.echo(f"{output / name}: {len(text.splitlines()):,} questions", err=True)
