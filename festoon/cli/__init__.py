"""The `festoon` command. Each subcommand is `command` in the module of the same name."""

import atexit
import gc
import importlib
import os
import pkgutil
import sys

import click

from festoon.cli._common import FestoonGroup
from festoon_core.parallel import raise_gc_threshold

# Parallelism is by process; the BLAS threads that numpy starts on import would only busy-wait.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
raise_gc_threshold()  # before the subcommand's imports


@atexit.register
def _skip_final_collection() -> None:
    """It would take 10% of a short run. PyTorch's extensions report leaks without it."""
    if "torch" not in sys.modules:
        gc.freeze()


class LazyGroup(FestoonGroup):
    """Imports only the subcommand that was called."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (module.name for module in pkgutil.iter_modules(__path__))
        return sorted(name.replace("_", "-") for name in names if not name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return importlib.import_module(f"{__name__}.{cmd_name.replace('-', '_')}").command


@click.group(cls=LazyGroup)
@click.version_option(package_name="festoon")
def main() -> None:
    """English text to HTS labels, questions, voices and cast audiobooks.

    \b
    Examples:
      festoon say "John wanted *Kate*, not *Paul*." -o kate.wav
      festoon train corpus/ -o my.htsvoice
      festoon tell alice.txt -o alice.mp3
    """
