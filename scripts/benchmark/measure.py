"""Timing whole processes, and printing the result as a row of a Markdown table."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

type CommandLine = Sequence[object]

TABLE_HEADER = (
    "| Job | Time | Processor | Memory | Peer | Its time | Speed-up | In processor time |\n"
    "|---|--:|--:|--:|---|--:|--:|--:|"
)
TIME_BUDGET_SECONDS = 6
MAX_RUN_COUNT = 7


class BenchmarkCase(NamedTuple):
    """A job, and optionally a peer's commands for the same job. All run in the work directory."""

    name: str
    command: CommandLine
    peer: str = ""
    peer_commands: Sequence[CommandLine] = ()


class Measurement(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    """The peak of the largest process."""


def measure_run(commands: Sequence[CommandLine], directory: Path) -> Measurement:
    """Measure one cold run: `directory/out`, which also holds the cache, starts empty."""
    shutil.rmtree(directory / "out", ignore_errors=True)
    (directory / "out").mkdir()
    environment = os.environ | {
        "XDG_CACHE_HOME": str(directory / "out/cache"),
        "XDG_STATE_HOME": str(directory / "out/state"),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    }
    cpu_seconds = megabytes = 0.0
    with (directory / "log").open("wb") as log:
        start = time.perf_counter()
        for command in commands:
            arguments = list(map(str, command))
            process = subprocess.Popen(
                arguments, cwd=directory, env=environment, stdout=subprocess.DEVNULL, stderr=log
            )
            _, process.returncode, usage = os.wait4(process.pid, 0)
            if process.returncode:
                raise SystemExit(f"{arguments[:3]} failed:\n{(directory / 'log').read_text()}")
            cpu_seconds += usage.ru_utime + usage.ru_stime
            megabytes = max(megabytes, usage.ru_maxrss / 1024)
        return Measurement(time.perf_counter() - start, cpu_seconds, megabytes)


def measure_median(commands: Sequence[CommandLine], directory: Path) -> Measurement:
    """Return the median of the runs that fit in `TIME_BUDGET_SECONDS`."""
    runs = [measure_run(commands, directory)]
    while len(runs) < MAX_RUN_COUNT and sum(run.seconds for run in runs) < TIME_BUDGET_SECONDS:
        runs.append(measure_run(commands, directory))
    return sorted(runs)[len(runs) // 2]


def measure_case(case: BenchmarkCase, directory: Path, with_peer: bool) -> str:
    """Return the case's row of the table."""
    seconds, cpu_seconds, megabytes = measure_median([case.command], directory)
    cells = [case.name, *map(_format_seconds, (seconds, cpu_seconds)), f"{megabytes:.0f} MB"]
    peer_cells = [""] * 4
    if case.peer and with_peer:
        peer = measure_median(case.peer_commands, directory)
        speedups = f"{peer.seconds / seconds:.1f}x", f"{peer.cpu_seconds / cpu_seconds:.1f}x"
        peer_cells = [case.peer, _format_seconds(peer.seconds), *speedups]
    return f"| {' | '.join(cells + peer_cells)} |"


def _format_seconds(seconds: float) -> str:
    return f"{seconds:.{2 if seconds < 10 else 1 if seconds < 100 else 0}f} s"
