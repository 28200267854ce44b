"""`festoon festival-plugin`: the loader and the server of the Festival plugin."""

import os
import sys
from functools import partial
from pathlib import Path

import click

from festoon.cli._common import FestoonCommand, report_omissions
from festoon.cli._model_option import model_option
from festoon.cli._options import front_end_options, layout_options
from festoon.festival import write_loader
from festoon.voices.bundled import ModelName
from frontend.pipeline import FrontEnd
from labels.layout import Layout


@click.command(cls=FestoonCommand)
@layout_options
@front_end_options
@model_option
@click.option("--serve", is_flag=True, hidden=True)
def command(layout: Layout, front_end: FrontEnd, model: ModelName | None, serve: bool) -> None:
    """Print the path of the Scheme file that defines (voice_festoon).

    The options apply to every text that Festival speaks through that file.

    \b
    Example:
      text2wave -eval "$(festoon festival-plugin)" -eval '(voice_festoon)' story.txt -o story.wav
    """
    if serve:
        from festoon.festival.server import PluginServer

        report = partial(report_omissions, prefix="Festoon: ")
        directory = Path(os.environ["FESTOON_DIRECTORY"])
        server = PluginServer(front_end, layout, report, model)
        server.serve_requests(directory, sys.stdin.buffer, sys.stdout.buffer)
    else:
        click.echo(write_loader(sys.argv[2:]))
