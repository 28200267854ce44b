"""The options that select a label layout and configure the front end."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from festoon.cli._common import EXISTING_FILE
from festoon_core.overwrite import protect_inputs
from labels.layout import DIALECTS, Layout
from labels.layout_factory import layout

type Callback = Callable[..., Any]


def _group_options(name: str, factory: Callback, *options: Callback) -> Callback:
    """Return a decorator that adds `options`, and passes `factory(**their values)` as `name`."""
    parameters = inspect.signature(factory).parameters

    def add_options(callback: Callback) -> Callback:
        @functools.wraps(callback)
        def run_command(*args: Any, **kwargs: Any) -> Any:
            value = factory(**{parameter: kwargs.pop(parameter) for parameter in parameters})
            with protect_inputs(getattr(value, "input_paths", ())):
                return callback(*args, **kwargs, **{name: value})

        return functools.reduce(lambda command, add: add(command), reversed(options), run_command)

    return add_options


def _build_layout(
    dialect: str, plain: bool, without: tuple[str, ...], features: tuple[Path, ...]
) -> Layout:
    groups = [group.strip() for value in without for group in value.split(",")]
    return layout(dialect, plain=plain, without=groups, features=features)


def _build_front_end(
    lexicon: tuple[Path, ...], contrast: bool, accent_model: str, contrast_model: Path | None
) -> object:
    from frontend.pipeline import FrontEnd
    from frontend.pronunciation.lexicon_file import read_lexicon
    from frontend.pronunciation.user_lexicon import merge_lexicons

    entries = merge_lexicons(*map(read_lexicon, lexicon)) if lexicon else None
    return FrontEnd(entries, contrast, accent_model, contrast_model)


layout_options = _group_options(
    "layout",
    _build_layout,
    click.option(
        "--dialect",
        type=click.Choice(list(DIALECTS)),
        default="hts",
        show_default=True,
        help="The convention for the stock fields.",
    ),
    click.option("--plain", is_flag=True, help="The 53 stock fields only."),
    click.option(
        "--features",
        type=EXISTING_FILE,
        multiple=True,
        help="Add the features in a Python file, or in a table of word annotations.",
    ),
    click.option(
        "--without",
        metavar="GROUP",
        multiple=True,
        help="Omit a group of features, such as syntax or emphasis, or one feature by its key.",
    ),
)

front_end_options = _group_options(
    "front_end",
    _build_front_end,
    click.option("--lexicon", type=EXISTING_FILE, multiple=True, help="Overriding pronunciations."),
    click.option(
        "--contrast/--no-contrast",
        default=True,
        show_default=True,
        help="Emphasise words that contrast, in text that has no recording.",
    ),
    click.option(
        "--accent-model",
        metavar="MODEL",
        default="network",
        show_default=True,
        help="network, bagged-cart, or a file from `festoon accent fit`.",
    ),
    click.option("--contrast-model", type=EXISTING_FILE, help="A `festoon contrast fit` model."),
)
