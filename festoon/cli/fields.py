"""The `festoon fields` command."""

import click

from festoon.cli._common import FestoonCommand
from festoon.cli._options import layout_options
from labels.layout import Layout
from labels.reference import format_reference


@click.command(cls=FestoonCommand)
@layout_options
def command(layout: Layout) -> None:
    """Describe every field of a label, as Markdown.

    \b
    Example:
      festoon fields --features my_features.py
    """
    click.echo(format_reference(layout), nl=False)
