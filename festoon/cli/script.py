"""`festoon script`: attribute each line of a book to a speaker."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from festoon.cli._common import EXISTING_FILE, PATH, FestoonCommand, force_option
from festoon_core.atomic import is_stream

if TYPE_CHECKING:
    from festoon.story.script.model import Script

characters_option = click.option(
    "--characters",
    type=EXISTING_FILE,
    help='A character list, one per line: "Elizabeth Bennet, Lizzy, female".',
)
narrator_option = click.option(
    "--narrator", metavar="VOICE", help="The narrator's voice: a name from the bank, or a file."
)


def report_omitted_speakers(script: Script) -> None:
    if count := script.omitted_speaker_count:
        message = f"left out {count:,} speakers over the limit of 1,000 in one story"
        click.echo(f"{message}; others read their lines. Split the book to cast them", err=True)
    if script.backup_path:
        message = "the book has changed; your edits were kept wherever the lines still match"
        click.echo(f"{message}. The earlier script is {script.backup_path}", err=True)


@click.command("script", cls=FestoonCommand)
@click.argument("book", type=EXISTING_FILE)
@click.option("-o", "--output", type=PATH, help='The script, or "-".  [default: BOOK.script]')
@click.option("--json", "as_json", is_flag=True, help="Print a JSON object for each line instead.")
@click.option("--cast", "cast_only", is_flag=True, help="Print only the cast, with its evidence.")
@characters_option
@narrator_option
@force_option
def command(
    book: Path,
    output: Path | None,
    as_json: bool,
    cast_only: bool,
    characters: Path | None,
    narrator: str | None,
    force: bool,
) -> None:
    """Attribute each line of a book to a speaker, and write an editable script.

    BOOK is plain text, EPUB, HTML or Markdown. `festoon tell` reads the script aloud.

    \b
    Examples:
      festoon script alice.txt              writes alice.script
      festoon script alice.epub --cast
      festoon script alice.txt --json       "start", "end", "speaker", "text" and more
    """
    from festoon.story.script import file_format, loading

    if output and (as_json or cast_only):
        raise click.UsageError("-o conflicts with --json and --cast; redirect standard output")
    if not output:
        is_piped = is_stream(book) or book == Path("/dev/stdin")
        output = Path("-") if is_piped else book.with_suffix(file_format.SCRIPT_SUFFIX)
    if as_json or cast_only or output == Path("-"):
        script = loading.complete_script(loading.read_source(book), book, characters, narrator)
    else:
        script = loading.save_script(book, output, characters, narrator, force)
    report_omitted_speakers(script)
    if as_json:
        for record in script.iter_cast_records() if cast_only else script.iter_line_records():
            click.echo(json.dumps(record))
    elif cast_only:
        click.echo("\n".join(file_format.format_cast(script)).strip())
    elif output == Path("-"):
        click.echo(file_format.format_script(script), nl=False)
    else:
        doubtful_count = sum(line.doubtful for line in script.lines)
        summary = f"{len(script.cast) - 1} characters, {len(script.lines)} lines"
        summary += f", {doubtful_count} marked doubtful with ?"
        if script.omitted_texts:
            summary += f", {len(script.omitted_texts)} marked [left out]"
        click.echo(f"{output}: {summary}", err=True)
