"""Measure every bundled recipe, and write the table that is distributed with the recipes.

python -m scripts.build.bank_measurements
"""

import json
from functools import partial

import click

from festoon.cli._common import FestoonCommand, jobs_option
from festoon.voices.bank.catalog import build_catalog, read_bundled_recipes
from festoon.voices.bank.measurements import FORMAT_VERSION
from festoon.voices.bank.profiles import BUNDLED_MEASUREMENTS_PATH, measure_recipe
from festoon_core.atomic import write_text
from festoon_core.parallel import map_jobs


@click.command(cls=FestoonCommand, help=__doc__)
@jobs_option
def main(jobs: int | None) -> None:
    catalog = build_catalog(read_bundled_recipes())
    results = map_jobs(partial(measure_recipe, catalog=catalog), catalog.values(), jobs)
    rows = ",\n".join(
        f"{json.dumps(name)}: {json.dumps(measurements.to_rounded_dict())}"
        for name, measurements in zip(catalog, results, strict=True)
    )
    text = f'{{"version": {FORMAT_VERSION}, "voices": {{\n{rows}\n}}}}\n'
    write_text(BUNDLED_MEASUREMENTS_PATH, text)
    click.echo(f"Measured {len(catalog)} voices")


if __name__ == "__main__":
    main()
