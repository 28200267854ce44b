"""The option that selects the acoustic model of the bank's voices."""

import click

from festoon.voices.bundled import DEFAULT_MODEL, MODEL_NAMES

model_option = click.option(
    "--model",
    type=click.Choice(MODEL_NAMES),
    help=f"The acoustic model of voices from the bank.  [default: {DEFAULT_MODEL}]",
)
