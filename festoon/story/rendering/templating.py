"""The Jinja2 environment and the role colors that all HTML pages share."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jinja2 import Environment, Template

TEMPLATE_DIRECTORY = Path(__file__).parent / "templates"
PAGE_SUFFIXES = (".html", ".htm")
GOLDEN_ANGLE_DEGREES = 137.5


def load_template(name: str, directory: Path = TEMPLATE_DIRECTORY) -> Template:
    """Load the autoescaping template `name` from `directory`; it may include theme.css."""
    return _create_environment(directory).get_template(name)


@cache
def _create_environment(directory: Path) -> Environment:
    import jinja2

    loader = jinja2.FileSystemLoader([directory, TEMPLATE_DIRECTORY])
    return jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)


def compute_hue(index: int) -> int:
    """Return a hue in degrees that is far from the hues of nearby indices."""
    return round(index * GOLDEN_ANGLE_DEGREES % 360)
