"""Voice recipes and their TOML format."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import tomli_w

from festoon.voices.attributes import AttributeQuery, parse_attribute
from festoon.voices.voice_files import VOICE_SUFFIX, has_voice_suffix
from festoon_core.errors import FestoonError, UsageError
from festoon_core.formatting import format_choices
from festoon_core.text import read_text
from festoon_core.toml import parse_toml

FORMAT_VERSION = 1
MAX_FILE_BYTES = 1 << 20
MAX_BASE_VOICES = 8
RECIPE_CONTROLS = (
    "tract_length", "semitones", "pitch_range", "speed", "tilt", "breathiness", "roughness",
    "tremor", "decibels",
)  # fmt: skip
"""The synthesis controls that a recipe may set."""

_RECIPE_KEYS = ("description", "base", *RECIPE_CONTROLS, "attributes")
_VOICE_NAME = re.compile(r"[^\W_][\w-]{0,59}")


@dataclass(frozen=True)
class VoiceRecipe:
    """A voice defined by base voices and synthesis controls."""

    name: str
    base: Mapping[str, float]
    """The weight of each bank voice or voice file."""
    controls: Mapping[str, float] = field(default_factory=dict)
    attributes: AttributeQuery = field(default_factory=dict)
    """The values that its author declares, for what cannot be measured."""
    description: str = ""
    source: Path = Path()
    """The file that defines it."""

    def build_error(self, message: str) -> FestoonError:
        return FestoonError(f"voice {self.name}: {message}", self.source)


def normalize_voice_name(name: str) -> str:
    """Return `name` in lower case; it must be safe in a file name, a shell and a spreadsheet."""
    if not _VOICE_NAME.fullmatch(name):
        raise UsageError(f"invalid voice name {name[:70]!r}; use up to 60 letters, digits, - and _")
    return name.lower()


def read_recipes(path: Path) -> list[VoiceRecipe]:
    return parse_recipes(read_text(path, MAX_FILE_BYTES), path)


def parse_recipes(text: str, source: Path) -> list[VoiceRecipe]:
    document = parse_toml(text, source)
    if str(version := document.pop("version", None)) != str(FORMAT_VERSION):
        raise FestoonError(f"expected `version = {FORMAT_VERSION}`, got {version!r:.40}", source)
    tables = document.pop("voices", None)
    if document or not (tables and isinstance(tables, dict)):
        cause = f"unknown key {min(document)[:40]!r}" if document else "no recipes"
        raise FestoonError(f"{cause}; expected a table [voices.NAME] for each recipe", source)
    recipes = []
    for name, table in tables.items():
        try:
            recipes.append(_parse_recipe(name, table, source))
        except UsageError as error:
            raise FestoonError(f"voice {name[:60]}: {error}", source) from None
    return recipes


def _parse_recipe(name: str, table: object, source: Path) -> VoiceRecipe:
    if not isinstance(table, dict):
        raise UsageError("expected a table [voices.NAME]")
    if unknown := table.keys() - _RECIPE_KEYS:
        expected = format_choices(_RECIPE_KEYS)
        raise UsageError(f"unknown key {min(unknown)[:40]!r}; expected {expected}")
    if not isinstance(attributes := table.get("attributes", {}), dict):
        raise UsageError('attributes must be a table, such as { sex = "male", evilness = 1 }')
    return VoiceRecipe(
        name=normalize_voice_name(name),
        base=_parse_base(table.get("base")),
        controls={key: _parse_number(key, table[key]) for key in RECIPE_CONTROLS if key in table},
        attributes=dict(parse_attribute(*pair) for pair in attributes.items()),
        description=" ".join(str(table.get("description", "")).split()),
        source=source,
    )


def _parse_base(base: object) -> dict[str, float]:
    table = {base: 1} if isinstance(base, str) else base
    if not (isinstance(table, dict) and 0 < len(table) <= MAX_BASE_VOICES):
        raise UsageError(
            f'base must be a voice, such as "bdl" or "mine{VOICE_SUFFIX}", or a table of up to '
            f"{MAX_BASE_VOICES} weights, such as {{ bdl = 0.7, john = 0.3 }}"
        )
    weights = {
        name if has_voice_suffix(name) else name.lower(): _parse_number(f"base.{name}", weight)
        for name, weight in table.items()
    }
    if min(weights.values()) <= 0:
        raise UsageError(f"base weights must be positive, got {min(weights.values()):g}")
    return weights


def _parse_number(key: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1e6:
        raise UsageError(f"{key} must be an unquoted number below 1e6, got {value!r:.40}")
    return float(value)


def format_recipe(recipe: VoiceRecipe) -> str:
    """Return a TOML file that contains `recipe`."""
    base = recipe.base if len(recipe.base) > 1 else next(iter(recipe.base))
    table = {"description": recipe.description, "base": base, **recipe.controls}
    entries = [*table.items(), ("attributes", recipe.attributes)]
    lines = (f"{_format_entry(key, value)}\n" for key, value in entries if value not in ("", {}))
    return tomli_w.dumps({"version": FORMAT_VERSION, "voices": {recipe.name: {}}}) + "".join(lines)


def _format_entry(key: str, value: object) -> str:
    if isinstance(value, Mapping):  # tomli-w has no option for inline tables
        return f"{key} = {{ {', '.join(_format_entry(*entry) for entry in value.items())} }}"
    return tomli_w.dumps({key: value}).removesuffix("\n")
