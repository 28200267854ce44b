"""The Festival plugin: the Scheme file that users load. `server` is the process that it starts."""

import shlex
import sys
import zlib
from collections.abc import Sequence
from pathlib import Path

from festoon_core.atomic import open_output
from festoon_core.cache import open_cache

PLUGIN_PATH = Path(__file__).with_name("festoon.scm")


def quote_scheme_string(text: object) -> str:
    return '"' + str(text).replace("\\", "\\\\").replace('"', '\\"') + '"'


def write_loader(options: Sequence[str]) -> Path:
    """Write a Scheme file that loads the plugin and starts this installation with `options`."""
    arguments = [sys.executable, "-P", "-m", "festoon", "festival-plugin", *options, "--serve"]
    command = f"exec {shlex.join(arguments)}"
    if options:  # they may hold relative paths
        command = f"cd {shlex.quote(str(Path.cwd()))} && {command}"
    command, plugin = map(quote_scheme_string, (command, PLUGIN_PATH))
    text = f"(set! festoon_command {command})\n(load {plugin})\n"
    # Not a cache entry: ~/.festivalrc may load it, so it must not be evicted.
    path = open_cache("festival").directory / f"festoon-{zlib.crc32(text.encode()):08x}.scm"
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with open_output(path, mode=0o600) as file:  # Festival executes it
        file.write(text.encode())
    return path
