"""The commands of `festoon voices` that write listening pages and read their answer files."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from festoon import voices as api
from festoon.cli._common import (
    EXISTING_FILE,
    PATH,
    FestoonCommand,
    decode_argument,
    force_option,
    jobs_option,
)
from festoon.cli._model_option import model_option
from festoon_core.atomic import write_text

EXISTING_DIRECTORY = click.Path(exists=True, file_okay=False, path_type=Path)

sentences_argument = click.argument("sentences", type=EXISTING_FILE, required=False)
voice_option = click.option(
    "-m", "--voice", default="slt", show_default=True, help="A bank voice or a voice file."
)
seed_option = click.option("--seed", default=0, help="Seeds the random choices.")


def output_option(default: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option(
        "-o", "--output", type=PATH, default=default, show_default=True, help="The page to write."
    )


def _write_page(
    make_page: Callable[..., api.ListeningPage],
    output: Path,
    force: bool,
    unit: str = "screen",
    **options: Any,
) -> None:
    from festoon.listening.page import guard_page_path

    with guard_page_path(output, force):
        page = make_page(**options)
        write_text(output, page.html)
    items = f"{page.item_count:,} {unit}{'s' * (page.item_count > 1)}"
    click.echo(f"{output}: {items}, {len(page.html) / 1e6:.1f} MB", err=True)


@click.command("gallery", cls=FestoonCommand)
@output_option("gallery.html")
@click.option("--text", type=decode_argument, help="What every voice reads.")
@jobs_option
@model_option
@force_option
def write_gallery(**options: Any) -> None:
    """Write a page that plays every voice of the bank.

    \b
    Examples:
      festoon voices gallery
      festoon voices gallery --text "Who's been eating *my* porridge?" -o bears.html
    """
    _write_page(api.gallery_page, unit="voice", **options)


@click.command("rate", cls=FestoonCommand)
@click.argument("voices", metavar="[VOICE]...", nargs=-1)
@output_option("rate.html")
@click.option(
    "--pairs",
    type=click.IntRange(min=1),
    default=1,
    show_default=True,
    help="How many pairs of clips each voice reads: one neutral, one in character.",
)
@click.option("--excerpts", type=EXISTING_FILE, help="Your own pairs: NEUTRAL | IN CHARACTER.")
@seed_option
@jobs_option
@model_option
@force_option
def write_rating_test(**options: Any) -> None:
    """Write a page on which listeners rate voices.

    Without any VOICE, it has the whole bank. The page is one file, and needs no server. Each
    listener saves a CSV file, for `festoon voices import` or `festoon voices evaluate`.

    \b
    Examples:
      festoon voices rate -o rate.html
      festoon voices rate witch wolf my.htsvoice --pairs 3
    """
    _write_page(api.rating_page, **options)


@click.command("import", cls=FestoonCommand, no_args_is_help=True)
@click.argument("files", metavar="RATINGS.csv...", type=EXISTING_FILE, nargs=-1, required=True)
def import_ratings(files: tuple[Path, ...]) -> None:
    """Keep listeners' ratings, for every ranking and casting from now on.

    They outweigh the bank's estimates. To withdraw a file, delete the copy that is named.

    \b
    Example:
      festoon voices import ratings-ann.csv ratings-bo.csv
    """
    for copy_path, ratings in api.import_ratings(*files).items():
        click.echo(f"{copy_path}: {len(ratings.codes):,} ratings of {len(ratings.voices):,} voices")


@click.command("test-preference", cls=FestoonCommand)
@sentences_argument
@output_option("preference.html")
@voice_option
@click.option("--against", metavar="VOICE", help="Compare the voice with this one instead.")
@model_option
@force_option
def write_preference_test(**options: Any) -> None:
    """Write a test of contrastive accents against standard ones.

    SENTENCES has one a line, after its context and a "|" if it has any. Mark *emphasis*, or leave
    it to be detected. Without the file, 20 built-in sentences are used.

    \b
    Examples:
      festoon voices test-preference -m bdl
      festoon voices test-preference sentences.txt -m old.htsvoice --against new.htsvoice
    """
    _write_page(api.preference_page, **options)


@click.command("test-audio", cls=FestoonCommand, no_args_is_help=True)
@click.argument("first", type=EXISTING_DIRECTORY)
@click.argument("second", type=EXISTING_DIRECTORY)
@output_option("audio.html")
@click.option(
    "--originals", type=EXISTING_DIRECTORY, help="Ask which version is more like these recordings."
)
@force_option
def write_comparison_test(**options: Any) -> None:
    """Write a preference or similarity test of two directories of audio.

    Files with the same name make a pair. They may come from any system.

    \b
    Examples:
      festoon voices test-audio baseline/ improved/
      festoon voices test-audio baseline/ improved/ --originals corpus/wav
    """
    _write_page(api.comparison_page, **options)


@click.command("test-prominence", cls=FestoonCommand)
@sentences_argument
@output_option("prominence.html")
@voice_option
@seed_option
@model_option
@force_option
def write_prominence_test(**options: Any) -> None:
    """Write a test in which listeners pick the most prominent word.

    SENTENCES has one a line. Mark *one* word in each, or a random accented word gets the emphasis.
    Without the file, 10 built-in sentences are used.

    \b
    Examples:
      festoon voices test-prominence
      festoon voices test-prominence sentences.txt -m my.htsvoice -o mine.html
    """
    _write_page(api.prominence_page, **options)


@click.command("test-cast", cls=FestoonCommand, no_args_is_help=True)
@click.argument("book", type=EXISTING_FILE)
@output_option("cast.html")
@click.option("--scenes", default=3, show_default=True, help="How many scenes to play, at most.")
@click.option(
    "--control/--no-control",
    default=True,
    show_default=True,
    help="Also play each scene in random voices of the right sex.",
)
@click.option(
    "--group", "groups", multiple=True, help="A group that listeners may say they belong to."
)
@seed_option
@jobs_option
@model_option
@force_option
def write_cast_test(**options: Any) -> None:
    """Write a test in which listeners rate a cast, singly and together.

    BOOK is a book or a script, as for `festoon tell`.

    \b
    Examples:
      festoon voices test-cast alice.txt
      festoon voices test-cast alice.script --scenes 5 --group child --group adult
    """
    _write_page(api.cast_page, **options)


@click.command("results", cls=FestoonCommand, no_args_is_help=True)
@click.argument("files", metavar="ANSWERS.csv...", type=EXISTING_FILE, nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print a JSON object.")
def print_results(files: tuple[Path, ...], as_json: bool) -> None:
    """Count the answers of listening tests, with binomial statistics.

    \b
    Examples:
      festoon voices results preference-*.csv
      festoon voices results cast-ann.csv cast-bo.csv --json
    """
    from festoon.listening.reports import format_results

    results = api.listening_results(*files)
    if conflict_count := results["changed_answers"]:
        click.echo(
            f"{conflict_count} answers differ under one name; the later file counts", err=True
        )
    click.echo(json.dumps(results, indent=1) if as_json else format_results(results))


COMMANDS: list[click.Command] = [
    write_gallery, write_rating_test, import_ratings, write_preference_test, write_comparison_test,
    write_prominence_test, write_cast_test, print_results,
]  # fmt: skip
