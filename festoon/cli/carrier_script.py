"""`festoon carrier-script`: sentences to record, so that a voice learns your own emphasis."""

from pathlib import Path

import click

from festoon.cli._common import PATH, FestoonCommand, force_option
from festoon_core.atomic import write_text
from festoon_core.overwrite import OutputKind, guard_overwrite


@click.command("carrier-script", cls=FestoonCommand)
@click.option("-o", "--output", type=PATH, default="-", help="A file.  [default: standard output]")
@click.option(
    "-n",
    "--sentences",
    type=click.IntRange(1, 9999),
    default=330,
    show_default=True,
    help="The number of sentences.",
)
@click.option("--festvox", is_flag=True, help="Write txt.done.data lines, not metadata.csv lines.")
@force_option
def command(output: Path, sentences: int, festvox: bool, force: bool) -> None:
    """Write a script of carrier sentences, such as "It was *John*, not *James*."

    Read each line aloud as if correcting someone, stressing the words between asterisks, in the
    room and with the microphone of your other recordings. Name each recording after its line's
    id, add the lines to your corpus's prompt list, and run `festoon train`.

    \b
    Examples:
      festoon carrier-script -o carriers.txt
      festoon carrier-script --festvox -n 600 >> corpus/etc/txt.done.data
    """
    from festoon.corpus.carrier_script import format_script

    with guard_overwrite({OutputKind.PROMPTS: output}, force=force):
        write_text(output, format_script(sentences, festvox))
