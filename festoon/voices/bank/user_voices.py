"""Adding voice files and recipes to the user's directory, and removing them."""

import shutil
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import replace
from graphlib import TopologicalSorter
from pathlib import Path

from festoon.voices.attributes import AttributeQuery, parse_attribute
from festoon.voices.bank import catalog as bank
from festoon.voices.bank.profiles import get_measurements
from festoon.voices.bank.recipe import (
    VoiceRecipe,
    format_recipe,
    normalize_voice_name,
    read_recipes,
)
from festoon.voices.directories import get_user_voice_directory
from festoon.voices.voice_files import NEURAL_SUFFIX, VOICE_SUFFIX, has_voice_suffix
from festoon_core.atomic import open_atomic_path, write_text
from festoon_core.errors import FestoonError, UsageError
from festoon_core.fingerprint import compute_file_digest
from festoon_core.overwrite import OutputKind, guard_overwrite

COPY_DIRECTORY_NAME = "files"
"""The subdirectory for the voice files that added recipes depend on."""


def add_voice(
    file: Path | str,
    name: str | None = None,
    attributes: AttributeQuery | None = None,
    description: str | None = None,
    force: bool = False,
) -> list[str]:
    """Measure new voices and copy them into the bank; add none unless all can be synthesized.

    Args:
        file: A .htsvoice or .nnvoice file, or a .toml file of recipes.
        name: Replaces the name of the single voice in `file`.
        attributes: Declared values for that voice, such as {"britishness": 1}.
        description: One line about that voice.
        force: Replace a user's voice of the same name that has another recipe.

    Returns:
        The names of the added voices.

    Raises:
        FestoonError: A recipe or voice file is invalid, or its name is in use.
    """
    recipes = _read_input(Path(file).absolute(), name)
    if name or attributes or description:
        recipes = [_apply_overrides(recipes, name, attributes or {}, description)]
    replaced_paths = set(map(_get_stored_path, recipes))
    other_paths = [path for path in bank.list_user_files() if path not in replaced_paths]
    catalog = bank.build_catalog([*bank.read_all_recipes(other_paths), *recipes])
    for recipe in recipes:
        get_measurements(recipe, catalog)
    texts = {recipe.name: format_recipe(_rebase_on_copies(recipe)) for recipe in recipes}

    def is_unchanged(path: Path) -> bool:
        if path.read_bytes() != texts[path.stem].encode():
            raise FestoonError("exists; choose another --name, or replace it with --force", path)
        return True

    # Bases are written first, so that the catalog is valid wherever the run is interrupted.
    order = TopologicalSorter({recipe.name: recipe.base for recipe in recipes}).static_order()
    with ExitStack() as guards:
        for recipe in recipes:
            outputs = {OutputKind.RECIPE: _get_stored_path(recipe)}
            guards.enter_context(
                guard_overwrite(outputs, inputs=[file], force=force, is_replaceable=is_unchanged)
            )
        for recipe in (catalog[name] for name in order if name in texts):
            for source in filter(None, (bank.get_base_path(recipe, base) for base in recipe.base)):
                with open_atomic_path(get_user_voice_directory() / _get_copy_name(source)) as path:
                    shutil.copyfile(source, path)
            write_text(_get_stored_path(recipe), texts[recipe.name])
    return list(texts)


def remove_voice(name: str) -> None:
    """Remove the voice `name` that `add_voice` added, and the file copies that only it uses.

    Raises:
        UsageError: `name` is unknown or bundled.
        FestoonError: `add_voice` did not write its file, or another recipe depends on it.
    """
    recipe, catalog = bank.get_recipe(name), bank.load_catalog()
    if bank.is_bundled(recipe):
        raise UsageError(f"{recipe.name} is a bundled voice; only your own can be removed")
    is_stored = recipe.source == _get_stored_path(recipe)
    if not is_stored or recipe.source.read_bytes() != format_recipe(recipe).encode():
        raise recipe.build_error("not added by Festoon, or edited since; move or delete that file")
    others = [other for other in catalog.values() if other is not recipe]
    if dependents := [other.name for other in others if recipe.name in other.base]:
        raise FestoonError(f"{dependents[0]} depends on {recipe.name}; remove it first")
    used_paths = {path for other in others for path in bank.collect_voice_files(other, catalog)}
    recipe.source.unlink()
    for path in bank.collect_voice_files(recipe, catalog) - used_paths:
        if path == (get_user_voice_directory() / _get_copy_name(path)).resolve():
            path.unlink(missing_ok=True)


def _get_stored_path(recipe: VoiceRecipe) -> Path:
    return get_user_voice_directory().absolute() / f"{recipe.name}.toml"


def _read_input(path: Path, name: str | None) -> list[VoiceRecipe]:
    if has_voice_suffix(path.name):
        name = normalize_voice_name(name or "-".join(path.stem.split()))
        return [VoiceRecipe(name, {path.name: 1}, source=path)]
    if path.suffix.lower() != ".toml":
        raise UsageError(f"expected a {VOICE_SUFFIX}, {NEURAL_SUFFIX} or .toml file", path)
    return read_recipes(path)


def _apply_overrides(
    recipes: list[VoiceRecipe], name: str | None, attributes: AttributeQuery, text: str | None
) -> VoiceRecipe:
    recipe = recipes[0]
    if len(recipes) > 1:
        message = f"name, attributes and description apply to 1 recipe, got {len(recipes)}"
        raise UsageError(message, recipe.source)
    declared = dict(parse_attribute(*pair) for pair in attributes.items())
    return replace(
        recipe,
        name=normalize_voice_name(name or recipe.name),
        attributes={**recipe.attributes, **declared},
        description=text or recipe.description,
    )


def _rebase_on_copies(recipe: VoiceRecipe) -> VoiceRecipe:
    base = defaultdict[str, float](float)
    for name, weight in recipe.base.items():
        path = bank.get_base_path(recipe, name)
        base[_get_copy_name(path) if path else name] += weight
    return replace(recipe, base=dict(base))


def _get_copy_name(path: Path) -> str:
    """Return a content-addressed name, so that recipes over one file share its copy."""
    return f"{COPY_DIRECTORY_NAME}/{compute_file_digest(path)[:16]}{path.suffix.lower()}"
