"""The commands of `festoon voices` that manage the bank."""

import json
from pathlib import Path

import click

from festoon.cli._common import EXISTING_FILE, FestoonCommand, decode_argument, force_option
from festoon.voices.bank import listing
from festoon.voices.bank.catalog import get_recipe
from festoon.voices.resolver import resolve_voice_name
from festoon.voices.voice_files import VOICE_SUFFIX, has_voice_suffix
from festoon_core.errors import UsageError

ratings_option = click.option(
    "--ratings",
    type=EXISTING_FILE,
    multiple=True,
    help="Listeners' ratings, which outweigh the bank's estimates.",
)


@click.command("list", cls=FestoonCommand)
@ratings_option
@click.option("--json", "as_json", is_flag=True, help="Print a JSON array, with every field.")
def list_voices(ratings: tuple[Path, ...], as_json: bool) -> None:
    """List the bundled voices, then your own.

    \b
    Examples:
      festoon voices list
      festoon voices list --json --ratings listeners.csv
    """
    records = listing.list_voices(ratings)
    click.echo(json.dumps(records, indent=1) if as_json else listing.format_voice_list(records))


@click.command(cls=FestoonCommand, no_args_is_help=True)
@click.argument("name")
@ratings_option
def show(name: str, ratings: tuple[Path, ...]) -> None:
    """Print a voice's recipe, its attributes and its measurements.

    The output is a recipe file, so it can be the start of your own.

    \b
    Example:
      festoon voices show witch > hag.toml
    """
    if has_voice_suffix(name):
        raise UsageError(f"{name} is not in the bank; add it with `festoon voices add`")
    recipe = get_recipe(name)
    record = next(r for r in listing.list_voices(ratings) if r["name"] == recipe.name)
    click.echo(listing.format_voice_details(record))


@click.command(cls=FestoonCommand, no_args_is_help=True)
@click.argument("name")
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to write.  [default: NAME.htsvoice]",
)
@force_option
def export(name: str, output: Path | None, force: bool) -> None:
    """Write a voice as a .htsvoice file for stock hts_engine, with its recipe applied.

    The format cannot represent tremor or roughness. Such losses are reported on standard error.

    \b
    Example:
      festoon voices export captain -o captain.htsvoice
      hts_engine -m captain.htsvoice -ow hello.wav hello.lab
    """
    from festoon.voices.bank.export import export_voice

    output = output or Path(resolve_voice_name(name) + VOICE_SUFFIX)
    if losses := export_voice(name, output, force):
        click.echo(f"{output}: {'; '.join(losses)}", err=True)


@click.command(cls=FestoonCommand, no_args_is_help=True)
@click.argument("file", type=EXISTING_FILE)
@click.argument("pairs", metavar="[ATTRIBUTE=VALUE]...", nargs=-1)
@click.option("--name", type=decode_argument, help="[default: the file's or the recipe's own]")
@click.option("--description", type=decode_argument, help="A line for the list of voices.")
@force_option
def add(
    file: Path, pairs: tuple[str, ...], name: str | None, description: str | None, force: bool
) -> None:
    """Add your own voice: a .htsvoice or .nnvoice file, or the recipes in a .toml file.

    Attributes are estimated from a synthesized passage. Declare those that cannot be measured:
    intelligence, evilness, silliness and britishness. Voices are copied to $FESTOON_VOICES, by
    default ~/.local/share/festoon/voices.

    \b
    Examples:
      festoon voices add mine.htsvoice britishness=1 --description "My own voice"
      festoon voices add hag.toml --name hag
    """
    from festoon.voices.bank.user_voices import add_voice

    if invalid := [text for text in pairs if "=" not in text]:
        raise UsageError(f"expected ATTRIBUTE=VALUE, got {invalid[0][:60]!r}; add one file a call")
    attributes = dict(text.split("=", 1) for text in pairs)
    names = add_voice(file, name, attributes, description, force)
    click.echo(listing.format_voice_list([r for r in listing.list_voices() if r["name"] in names]))


@click.command(cls=FestoonCommand, no_args_is_help=True)
@click.argument("name")
def remove(name: str) -> None:
    """Remove a voice that you added.

    \b
    Example:
      festoon voices remove hag
    """
    from festoon.voices.bank.user_voices import remove_voice

    remove_voice(name)


COMMANDS: list[click.Command] = [list_voices, show, export, add, remove]
