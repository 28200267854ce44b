"""The command festoon voices."""

import functools
import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from festoon.cli import _listening, _voice_bank
from festoon.cli._common import EXISTING_FILE, PATH, FestoonGroup, force_option
from festoon.cli._voice_bank import ratings_option
from festoon.voices.casting.ensemble import EnsembleBuilder
from festoon.voices.ranking import evaluation, reports
from festoon.voices.ranking.descriptions import parse_terms_strictly
from festoon.voices.ranking.likelihoods import LikelihoodOptions
from festoon.voices.ranking.ranker import load_ranker
from festoon.voices.ranking.ratings import read_ratings
from festoon_core.errors import UsageError
from festoon_core.formatting import align_columns

DEFAULT_TOP_COUNT = 10


def add_likelihood_options(callback: Callable[..., None]) -> Callable[..., None]:
    """Pass `callback` the estimation flags as the one argument `options`."""

    @click.option("--plain", is_flag=True, help="Only count ratings, as the paper does.")
    @click.option("--smoothing", default=0.0, help="Add this to every count; 1 is Laplace's rule.")
    @click.option(
        "--ordinal",
        type=float,
        help=f"The weight that a 4 gives to a 5."
        f"  [default: {LikelihoodOptions.ordinal}; 0 with --plain]",
    )
    @click.option("--drop-threes", is_flag=True, help="Ignore values at the midpoint of a scale.")
    @functools.wraps(callback)
    def build_options(
        plain: bool, smoothing: float, ordinal: float | None, drop_threes: bool, **others: Any
    ) -> None:
        factory = LikelihoodOptions.plain if plain else LikelihoodOptions
        options = factory(smoothing, drop_threes=drop_threes)
        options = options if ordinal is None else replace(options, ordinal=ordinal)
        callback(options=options, **others)

    return build_options


@click.group(cls=FestoonGroup, commands=[*_voice_bank.COMMANDS, *_listening.COMMANDS])
def command() -> None:
    """The voice bank: list, rank, cast and export voices, and run listening tests.

    \b
    Examples:
      festoon voices list
      festoon voices rank a gruff old giant
      festoon voices cast "Wolf: a sly wolf" "Red: a little girl" --talk Wolf Red
      festoon voices gallery -o gallery.html
      festoon voices rate -o rate.html
      festoon voices evaluate ratings.csv --hold-out rater
    """


@command.command(no_args_is_help=True)
@click.argument("terms", metavar="QUERY...", nargs=-1)
@ratings_option
@add_likelihood_options
@click.option(
    "--prior",
    "priors",
    metavar="ATTRIBUTE=VALUES:SHARE",
    multiple=True,
    help="The prior probability of such voices. The prior has maximum entropy otherwise.",
)
@click.option(
    "-n",
    "--top",
    type=click.IntRange(min=1),
    help=f"How many voices to show.  [default: {DEFAULT_TOP_COUNT}; all with --json]",
)
@click.option("--json", "as_json", is_flag=True, help="Print a JSON array, best first.")
def rank(
    terms: tuple[str, ...],
    ratings: tuple[Path, ...],
    options: LikelihoodOptions,
    priors: tuple[str, ...],
    top: int | None,
    as_json: bool,
) -> None:
    """Rank the voices for a character, and say which attributes decided.

    QUERY is plain words, ATTRIBUTE=VALUE pairs, or both.

    \b
      sex           male, female
      age           kid, teen, middle-aged, old
                    1            5
      intelligence  intelligent  dumb
      evilness      evil         not evil
      silliness     silly        serious
      gentleness    gentle       rough
      britishness   British      not British
      shyness       shy          confident
      naturalness   artificial   natural
      smoothness    raspy        smooth
      pitch         deep         high pitched

    \b
    Examples:
      festoon voices rank sex=male age=old evilness=1 --json
      festoon voices rank "a shy little girl, not silly"
      festoon voices rank gentle --ratings listeners.csv --prior age=kid:0.3
    """
    ranker = load_ranker(ratings, options, priors)
    attributes, unknown_words = parse_terms_strictly(terms, ranker.attributes)
    _report_unknown_words(unknown_words)
    query = ranker.parse_query(attributes)
    matches = ranker.rank(query)
    if not as_json:
        click.echo(reports.format_ranking(ranker, query, matches[: top or DEFAULT_TOP_COUNT]))
        return
    _print_json(
        [
            {
                "name": name,
                "attributes": ranker.get_attributes(name),
                "score": score,
                "reasons": ranker.explain(query, name),
            }
            for name, score in matches[:top]
        ]
    )


@command.command(no_args_is_help=True)
@click.argument("characters", metavar='"NAME: QUERY"...', nargs=-1)
@click.option(
    "--table",
    type=EXISTING_FILE,
    help="Characters in a CSV file: name, description, words, talks to, voice, and any attribute.",
)
@click.option(
    "--talk", nargs=2, multiple=True, metavar="NAME NAME", help="Two characters who converse."
)
@click.option(
    "--pin", nargs=2, multiple=True, metavar="NAME VOICE", help="Fix a character's voice."
)
@ratings_option
@click.option("--json", "as_json", is_flag=True, help="Print a JSON array of the characters.")
def cast(
    characters: tuple[str, ...],
    table: Path | None,
    talk: tuple[tuple[str, str], ...],
    pin: tuple[tuple[str, str], ...],
    ratings: tuple[Path, ...],
    as_json: bool,
) -> None:
    """Choose voices for a narrator and all the characters together.

    Those who talk to each other get voices that sound different, and nobody gets one of the wrong
    sex. When voices run short, minor characters who never meet share.

    \b
    Examples:
      festoon voices cast "Wolf: a sly wolf" "Red: sex=female age=kid" --talk Wolf Red
      festoon voices cast --table characters.csv --pin narrator slt --json
    """
    ensemble = EnsembleBuilder(load_ranker(ratings))
    for character in characters:
        name, _, description = character.partition(":")
        if "=" in name:
            raise UsageError(f'expected "NAME: QUERY", such as "Red: age=kid", got {character!r}')
        ensemble.add_character(name, description)
    if table:
        ensemble.read_table(table)
    for note in ensemble.notes:
        click.echo(note, err=True)
    for pair in talk:
        ensemble.add_conversation(*pair)
    for pair in pin:
        ensemble.pin_voice(*pair)
    _report_unknown_words(ensemble.unknown_words)
    voices, queries = ensemble.cast_voices(), ensemble.characters
    if as_json:
        _print_json([{"name": n, "voice": voices[n], "attributes": queries[n]} for n in voices])
    else:
        rows = [(name, voices[name], reports.format_query(queries[name])) for name in voices]
        click.echo("\n".join(align_columns(rows)))


@command.command(no_args_is_help=True)
@click.argument("files", metavar="RATINGS.csv...", type=EXISTING_FILE, nargs=-1, required=True)
@click.option(
    "--hold-out",
    type=click.Choice(["split", "rater"]),
    default="split",
    show_default=True,
    help="Test on a random fifth, ten times, or on each rater in turn.",
)
@click.option(
    "--among",
    type=click.IntRange(min=2),
    help="Rank random sets of this many voices.  [default: all; 31 if there are over 100]",
)
@add_likelihood_options
@click.option("--seed", type=click.IntRange(min=0), default=0, help="Seeds the random splits.")
@click.option("--plot", type=PATH, help="Draw the curves and the covariance: .png, .svg or .pdf.")
@force_option
@click.option("--json", "as_json", is_flag=True, help="Print a JSON object.")
def evaluate(
    files: tuple[Path, ...],
    hold_out: evaluation.HoldOut,
    among: int | None,
    options: LikelihoodOptions,
    seed: int,
    plot: Path | None,
    force: bool,
    as_json: bool,
) -> None:
    """Measure how often the ranker finds the voice that a listener described.

    A ratings file has the columns voice and rater, and then one for each attribute: any
    attributes, on integer scales or as categories. Cells may be empty.

    \b
    Examples:
      festoon voices evaluate ratings.csv --plot ratings.png
      festoon voices evaluate ratings.csv --hold-out rater --json
      festoon voices evaluate ratings.csv --plain --smoothing 1 --drop-threes
    """
    result = evaluation.evaluate(read_ratings(*files), hold_out, options, among, seed)
    if plot:
        from festoon.voices.ranking.plots import plot_evaluation

        plot_evaluation(result, plot, force)
    if not as_json:
        click.echo(reports.format_evaluation(result))
        return
    set_size, voice_count = result.candidate_count, result.voice_count
    if set_size < voice_count:
        click.echo(f"ranked in random sets of {set_size} of {voice_count:,} voices", err=True)
    _print_json(result.to_dict())


def _report_unknown_words(words: Sequence[str]) -> None:
    if words:
        click.echo(f"ignored words that describe no attribute: {' '.join(words)}", err=True)


def _print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=1))
