"""`festoon tell`: synthesize an audiobook with a voice for each character."""

from collections import Counter
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from festoon.cli._common import EXISTING_FILE, PATH, FestoonCommand, force_option, jobs_option
from festoon.cli._model_option import model_option
from festoon.cli._options import front_end_options
from festoon.cli.script import characters_option, narrator_option, report_omitted_speakers

if TYPE_CHECKING:
    from festoon.story.script.model import Script
    from festoon.workflows.tell import Audiobook
    from festoon.workflows.tell_books import BookResult

MAX_LISTED_ROLES = 25
MAX_LISTED_OMISSIONS = 20
PAUSE_KINDS = ("tag", "sentence", "verse", "paragraph", "chapter")
FORMATS = ("mp3", "m4b", "flac", "ogg", "wav")


def _parse_pauses(
    _: click.Context, __: click.Parameter, values: tuple[str, ...]
) -> dict[str, float]:
    settings = [value.partition("=") for value in values]
    if any(kind not in PAUSE_KINDS for kind, _, _ in settings):
        raise click.BadParameter(f"expected KIND=SECONDS with KIND in {', '.join(PAUSE_KINDS)}")
    return {kind: click.FLOAT(seconds) for kind, _, seconds in settings}


@click.command("tell", cls=FestoonCommand)
@click.argument("books", metavar="BOOK...", type=PATH, nargs=-1, required=True)
@click.option(
    "-o",
    "--output",
    type=PATH,
    help="A .wav, .flac, .mp3, .ogg or .m4b file, or a directory for one or more books.",
)
@click.option(
    "--format", type=click.Choice(FORMATS), help="The format in a directory.  [default: mp3]"
)
@click.option("--subtitles", type=PATH, help="Also write a .srt or .vtt file; or give the suffix.")
@click.option("--page", type=PATH, help="Also write a read-along .html page; or give the suffix.")
@click.option("--chapters", metavar="LIST", help='Read only these, such as "1,4-6" or "preface".')
@click.option("--split-chapters", is_flag=True, help="Write a file for each chapter.")
@click.option("--list-chapters", is_flag=True, help="Only print the chapters and their numbers.")
@click.option("--audition", type=PATH, help="Only write this short sample of each main voice.")
@click.option(
    "--cover", type=EXISTING_FILE, help="An image for MP3, M4B and FLAC.  [default: the book's]"
)
@characters_option
@narrator_option
@model_option
@click.option("--speed", type=float, default=1.0, show_default=True, help="The rate of speech.")
@click.option(
    "--pause",
    "pauses",
    metavar="KIND=SECONDS",
    multiple=True,
    callback=_parse_pauses,
    help="Set a pause.  [default: tag=0.15, sentence=0.4, verse=0.3, paragraph=0.75, chapter=2]",
)
@front_end_options
@click.option(
    "--cache",
    type=PATH,
    help="The directory for rendered lines.  [default: ~/.cache/festoon/lines]",
)
@jobs_option
@force_option
def command(
    books: tuple[Path, ...],
    output: Path | None,
    format: str | None,
    list_chapters: bool,
    audition: Path | None,
    pauses: dict[str, float],
    **options: Any,
) -> None:
    """Read books aloud, with a narrator and a voice for each character.

    BOOK is plain text, EPUB, HTML, Markdown, DOCX, PDF or a script. A book's script is saved beside
    the output: edit it and run again, and only the lines that changed are rendered. An interrupted
    run resumes in the same way.

    \b
    Examples:
      festoon tell alice.txt -o alice.mp3
      festoon tell alice.epub --audition cast.mp3
      festoon tell alice.epub -o alice.m4b --pause paragraph=1
      festoon tell alice.pdf -o alice.mp3 --chapters 1-3 --split-chapters
      festoon tell alice.script -o alice.mp3 --page alice.html --subtitles alice.srt
      festoon tell alice.epub oz.docx -o library --format m4b
    """
    from festoon import story

    _check_mode(books, output, list_chapters, audition, options)
    options |= {
        "pauses": story.Pauses(**pauses) if pauses else None,
        "on_script_ready": _print_cast,
    }
    if audition:
        _print_summary(story.audition_cast(books[0], audition, **options))
    elif list_chapters or not output:
        _print_chapters(books[0])
    elif output.suffix.lower()[1:] in FORMATS and not output.is_dir():
        if len(books) > 1 or format not in (None, output.suffix.lower()[1:]):
            raise click.UsageError(f"several books or --format need a directory, got {output}")
        _print_summary(story.tell(books[0], output, **options))
    elif len(books) > 1 or format or output.is_dir() or not output.suffix:
        options |= {"format": format or FORMATS[0], "on_book_done": _print_result}
        results = story.tell_books(books, output, **options)
        if failure_count := sum(result.error is not None for result in results):
            raise click.ClickException(f"{failure_count} of {len(results)} books failed")
    else:
        raise click.UsageError(f"{output}: the suffix must be one of .{', .'.join(FORMATS)}")


def _check_mode(
    books: tuple[Path, ...],
    output: Path | None,
    list_chapters: bool,
    audition: Path | None,
    options: dict[str, Any],
) -> None:
    if not (output or audition or list_chapters):
        raise click.UsageError("Missing option '-o' / '--output'.")
    if audition and (output or list_chapters or options["chapters"] or options["split_chapters"]):
        raise click.UsageError("--audition conflicts with -o and with the options for chapters")
    if len(books) == 1:
        EXISTING_FILE.convert(books[0], None, None)
    elif audition or list_chapters:
        raise click.UsageError(f"--audition and --list-chapters take one book, got {len(books)}")


def _print_chapters(book: Path) -> None:
    from festoon.story.rendering.chapters import list_chapters
    from festoon.story.script.loading import find_script

    for number, title, lines in list_chapters(find_script(book)):
        click.echo(
            f"{number:3}  {title}  ({sum(len(line.text.split()) for line in lines):,} words)"
        )


def _print_result(result: BookResult) -> None:
    if result.audiobook:
        _print_summary(result.audiobook)
    else:
        click.echo(f"Error: {result.error}", err=True)


def _print_summary(audiobook: Audiobook) -> None:
    for warning in audiobook.warnings:
        click.echo(warning, err=True)
    if omissions := list(dict.fromkeys(audiobook.omissions)):
        listing = ", ".join(repr(text[:40]) for text in omissions[:MAX_LISTED_OMISSIONS])
        overflow = len(omissions) - MAX_LISTED_OMISSIONS
        click.echo(f"left out {listing}" + f" and {overflow} more" * (overflow > 0), err=True)
    first, *others = audiobook.paths
    files = f"{first}" + f" and {len(others)} more" * bool(others)
    counts = f"{audiobook.rendered_line_count} lines rendered, {audiobook.cached_line_count} reused"
    click.echo(f"{files}: {timedelta(seconds=round(audiobook.seconds))}; {counts}", err=True)


def _print_cast(script: Script, path: Path | None) -> None:
    roles = [script.cast[name] for name, _ in script.count_words_by_role().most_common()]
    width = max(len(role.name) for role in roles[:MAX_LISTED_ROLES])
    click.echo(f"{script.title} (script: {path})", err=True)
    for role in roles[:MAX_LISTED_ROLES]:
        traits = ", ".join(role.describe_attributes().values())
        click.echo(f"  {role.name:{width}}  {role.voice:14}  {traits}".rstrip(), err=True)
    if len(roles) > MAX_LISTED_ROLES:
        click.echo(f"  and {len(roles) - MAX_LISTED_ROLES} more", err=True)
    report_omitted_speakers(script)
    if counts := Counter(item.kind for item in script.omitted_texts):
        listing = ", ".join(f"{kind} ({count})" for kind, count in counts.most_common())
        click.echo(f"left out, and listed in the script: {listing}", err=True)
