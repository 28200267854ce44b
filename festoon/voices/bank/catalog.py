"""The catalog of bundled and user recipes: loading, validation, fingerprints and speakers."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from festoon.voices.bank.recipe import VoiceRecipe, normalize_voice_name, read_recipes
from festoon.voices.bundled import (
    BUNDLED_NEURAL_PATH,
    BUNDLED_VOICE_DIRECTORY,
    DEFAULT_VOICE,
    ModelName,
    blend_voice_files,
    build_bundled_speaker,
    get_bundled_path,
)
from festoon.voices.directories import get_user_voice_directory
from festoon.voices.voice_files import (
    FileVersion,
    get_file_version,
    has_voice_suffix,
)
from festoon_core.errors import FestoonError, UsageError
from festoon_core.fingerprint import compute_fingerprint
from festoon_core.formatting import format_choices, format_suggestion

if TYPE_CHECKING:
    from festoon.synthesis.speaker import Speaker

BUNDLED_RECIPES_PATH = Path(__file__).parent / "data" / "recipes.toml"
REPLACEABLE_RECIPES_PATH = BUNDLED_RECIPES_PATH.with_name("plain.toml")
"""A user's voice takes precedence over one of these with the same name."""
MAX_RECIPE_DEPTH = 8

type Catalog = Mapping[str, VoiceRecipe]


def load_catalog() -> Catalog:
    """Return every recipe by name: the bundled ones, then those in the user's directory."""
    return _load_catalog_cached(tuple(map(get_file_version, list_user_files())))


@lru_cache(1)
def _load_catalog_cached(versions: tuple[FileVersion, ...]) -> Catalog:
    return build_catalog(read_all_recipes([version.path for version in versions]))


def get_recipe(name: str) -> VoiceRecipe:
    """Return the recipe `name`, or raise a UsageError that lists the catalog."""
    if recipe := (catalog := load_catalog()).get(name.lower()):
        return recipe
    raise UsageError(_format_unknown_voice(name, catalog))


def list_user_files() -> list[Path]:
    paths = sorted(filter(Path.is_file, get_user_voice_directory().absolute().glob("[!.]*")))
    return [path for path in paths if path.suffix.lower() == ".toml" or has_voice_suffix(path.name)]


def read_all_recipes(paths: Sequence[Path]) -> list[VoiceRecipe]:
    """Return the bundled recipes and those of `paths`. An unreferenced voice file gets its own."""
    recipes = [r for path in paths if not has_voice_suffix(path.name) for r in read_recipes(path)]
    referenced = {get_base_path(r, name) for r in recipes for name in r.base}
    for path in paths:
        if has_voice_suffix(path.name) and path.resolve() not in referenced:
            try:
                name = normalize_voice_name(path.stem)
            except UsageError as error:
                raise FestoonError(str(error), path) from None
            recipes.append(VoiceRecipe(name, {path.name: 1}, source=path))
    return [*read_bundled_recipes(), *recipes]


@cache
def read_bundled_recipes() -> list[VoiceRecipe]:
    return read_recipes(BUNDLED_RECIPES_PATH) + read_recipes(REPLACEABLE_RECIPES_PATH)


def is_bundled(recipe: VoiceRecipe) -> bool:
    return recipe.source in (BUNDLED_RECIPES_PATH, REPLACEABLE_RECIPES_PATH)


def build_catalog(recipes: Iterable[VoiceRecipe]) -> Catalog:
    """Index `recipes` by name, and validate that names are unique and all bases exist."""
    catalog: dict[str, VoiceRecipe] = {}
    for recipe in recipes:
        if (other := catalog.pop(recipe.name, None)) and other.source != REPLACEABLE_RECIPES_PATH:
            owner = "a bundled voice" if is_bundled(other) else f"a recipe in {other.source}"
            raise recipe.build_error(f"{owner} has that name; choose another")
        catalog[recipe.name] = recipe
    for recipe in catalog.values():
        _validate_base(recipe, catalog, 0)
    return catalog


def _validate_base(recipe: VoiceRecipe, catalog: Catalog, depth: int) -> None:
    if depth > MAX_RECIPE_DEPTH:
        raise recipe.build_error(f"base is cyclic, or nested more than {MAX_RECIPE_DEPTH} deep")
    for name in (name for name in recipe.base if not has_voice_suffix(name)):
        if not (base := catalog.get(name)):
            raise recipe.build_error(_format_unknown_voice(name, catalog))
        if len(recipe.base) > 1 and not _is_file_alias(base, catalog):
            raise recipe.build_error(f"{name} is a recipe; blend only trained voices or files")
        _validate_base(base, catalog, depth + 1)


def _is_file_alias(recipe: VoiceRecipe, catalog: Catalog) -> bool:
    """Return whether `recipe` resolves to one voice file without controls."""
    for _ in range(MAX_RECIPE_DEPTH):
        if recipe.controls or len(recipe.base) > 1:
            return False
        recipe = catalog.get(min(recipe.base), recipe)
    return True


def _format_unknown_voice(name: str, catalog: Catalog) -> str:
    hint, names = format_suggestion(name.lower(), catalog), format_choices(catalog)
    return f"no voice {name[:60]!r}{hint}; expected a .htsvoice or .nnvoice file, or {names}"


def get_base_path(recipe: VoiceRecipe, name: str) -> Path | None:
    """Return the path of the base `name` of `recipe`, or None if that base is a recipe."""
    if not has_voice_suffix(name):
        return None
    if is_bundled(recipe):
        return BUNDLED_VOICE_DIRECTORY / name
    return (recipe.source.parent / name).resolve()


def collect_voice_files(recipe: VoiceRecipe, catalog: Catalog) -> set[Path]:
    """Return the voice files that `recipe` depends on, transitively."""
    paths: set[Path] = set()
    for name in recipe.base:
        path = get_base_path(recipe, name)
        paths |= {path} if path else collect_voice_files(catalog[name], catalog)
    return paths


def is_based_on_bundled(recipe: VoiceRecipe, catalog: Catalog) -> bool:
    """Return whether `recipe` depends on no user's voice file."""
    return is_bundled(recipe) or all(
        name in catalog and is_based_on_bundled(catalog[name], catalog) for name in recipe.base
    )


def _resolve_bases(recipe: VoiceRecipe, catalog: Catalog) -> list[Path | VoiceRecipe]:
    bases = [get_base_path(recipe, name) or catalog[name] for name in recipe.base]
    if missing := [base for base in bases if isinstance(base, Path) and not base.is_file()]:
        raise recipe.build_error(f"base file {missing[0]} does not exist")
    return bases


def compute_source_fingerprint(source: Path | VoiceRecipe, catalog: Catalog) -> str:
    """Return a digest of the controls, weights and file versions that `source` depends on.

    Those include both models of the default voice, which is the reference of the measurements.
    Every installation rewrites these files, so they also cover the code and the front end's models.
    """
    if isinstance(source, Path):
        paths = source, get_bundled_path(DEFAULT_VOICE), BUNDLED_NEURAL_PATH
        return compute_fingerprint(*map(get_file_version, paths))
    bases = [compute_source_fingerprint(base, catalog) for base in _resolve_bases(source, catalog)]
    return compute_fingerprint(bases, list(source.base.values()), sorted(source.controls.items()))


def build_speaker(recipe: VoiceRecipe, catalog: Catalog, model: ModelName | None = None) -> Speaker:
    """Return the speaker of `recipe`. `model` applies if all its trained voices are bundled."""
    first, *others = _resolve_bases(recipe, catalog)
    base = None if others or isinstance(first, Path) else build_speaker(first, catalog, model)
    try:
        base = base or _blend_trained_voices(_weigh_trained_voices(recipe, catalog), model)
        return base.compose_controls(**recipe.controls)
    except FestoonError as error:
        raise recipe.build_error(str(error)) from None


def _weigh_trained_voices(recipe: VoiceRecipe, catalog: Catalog) -> dict[str | Path, float]:
    """Return the weight of each bundled voice, by name, and of each user's file, by path."""
    weights = defaultdict[str | Path, float](float)
    for base, weight in zip(_resolve_bases(recipe, catalog), recipe.base.values(), strict=True):
        if isinstance(base, VoiceRecipe):
            [trained_voice] = _weigh_trained_voices(base, catalog)
        else:
            trained_voice = base.stem if is_bundled(recipe) else base
        weights[trained_voice] += weight
    return weights


def _blend_trained_voices(weights: Mapping[str | Path, float], model: ModelName | None) -> Speaker:
    from festoon.synthesis.speaker import Speaker

    if all(isinstance(voice, str) for voice in weights):
        return build_bundled_speaker({str(name): weights[name] for name in weights}, model)
    paths = (get_bundled_path(voice) if isinstance(voice, str) else voice for voice in weights)
    return Speaker(blend_voice_files(dict(zip(paths, weights.values(), strict=True))))
