"""Print the tables of docs/speed.md.

python -m scripts.benchmark DATA [GROUP...]
"""

import tempfile
from pathlib import Path

import click

from scripts.benchmark.cases import GROUPS
from scripts.benchmark.measure import TABLE_HEADER, measure_case


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.argument("groups", nargs=-1, type=click.Choice([*GROUPS, "api"]))
@click.option("--peers/--no-peers", default=True, help="Also time Festival, hts_engine and Piper.")
def main(data: Path, groups: tuple[str, ...], peers: bool) -> None:
    if commands := [GROUPS[name] for name in groups or GROUPS if name in GROUPS]:
        click.echo(TABLE_HEADER)
    for group in commands:
        with tempfile.TemporaryDirectory() as directory:
            for case in group(data, Path(directory)):
                click.echo(measure_case(case, Path(directory), peers))
    if "api" in groups or not groups:
        from scripts.benchmark.calls import time_calls

        click.echo()
        for row in time_calls(data):
            click.echo(row)


if __name__ == "__main__":
    main()
