"""Shared by the commands: error handling, parameter types and recurring options."""

import errno
import functools
import io
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import click

from festoon_core.errors import FestoonError, UsageError
from festoon_core.overwrite import protect_inputs
from festoon_core.text import decode_text
from frontend.utterance import Utterance

EXISTING_PATH = click.Path(exists=True, path_type=Path)
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
PATH = click.Path(path_type=Path)


def decode_argument(argument: str) -> str:
    """Decode command-line text from its bytes, which a locale such as C would garble."""
    return decode_text(os.fsencode(argument), "the text")


def jobs_option(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add --jobs, which `command` receives, and --scheduler, which applies while it runs."""
    add_jobs = click.option(
        "-j", "--jobs", type=click.IntRange(min=1), help="Worker processes.  [default: one a core]"
    )
    add_scheduler = click.option(
        "--scheduler",
        metavar="ADDRESS",
        help="Work on a Dask cluster instead, such as tcp://HOST:8786.",
    )

    @functools.wraps(command)
    def run_command(*args: Any, scheduler: str | None, **kwargs: Any) -> Any:
        if scheduler is None:
            return command(*args, **kwargs)
        from festoon_core.cluster import cluster

        with cluster(scheduler):
            return command(*args, **kwargs)

    return add_jobs(add_scheduler(run_command))


force_option = click.option(
    "--force", is_flag=True, help="Replace files that you, or another program, made or edited."
)


def report_omissions(utterance: Utterance, prefix: str = "") -> None:
    """Print the unreadable parts of `utterance` to standard error."""
    for text, start, _ in utterance.omissions:
        click.echo(f"{prefix}left out {text!r} at character {utterance.offset + start}", err=True)


class FestoonCommand(click.Command):
    """Reports an error in one line: status 1 for invalid input, status 2 for invalid usage.

    The overwrite guard protects standard input, and every path parameter that must exist.
    """

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):  # whatever the locale or PYTHONIOENCODING
            sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
        try:
            with protect_inputs(["/dev/stdin", *self._list_input_paths(ctx)]):
                return super().invoke(ctx)
        except UsageError as error:
            raise click.UsageError(str(error), ctx) from error
        except FestoonError as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            if error.errno == errno.EPIPE:  # click exits quietly on a closed pipe
                raise
            prefix = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{prefix}{error.strerror or error}") from error

    def _list_input_paths(self, ctx: click.Context) -> Iterator[Path | None]:
        for parameter in self.params:
            if isinstance(parameter.type, click.Path) and parameter.type.exists:
                value = ctx.params.get(str(parameter.name))
                yield from value if isinstance(value, tuple) else [value]


class FestoonGroup(click.Group):
    command_class = FestoonCommand
