"""Resolves a voice reference: a file, a bundled voice or a recipe in the bank.

The bank is loaded only for a recipe's name, so an invalid user recipe breaks no other reference.
"""

from pathlib import Path
from typing import TYPE_CHECKING

from festoon.voices.bundled import (
    ModelName,
    build_bundled_speaker,
    get_bundled_path,
    list_bundled_voices,
    select_model,
)
from festoon.voices.voice_files import has_voice_suffix, load_voice_file
from festoon_core.errors import FestoonError

if TYPE_CHECKING:
    from festoon.synthesis.speaker import Speaker
    from festoon.voices.bank.recipe import VoiceRecipe

_HTSVOICE_MAGIC = b"[GLOBAL]"
_DESCRIPTOR_PREFIXES = ("/dev/fd/", "/dev/stdin", "/proc/self/fd/")
"""The pipes of a shell. Opening any other FIFO could wait for a writer forever."""


def resolve_voice(voice: str | Path) -> Path | VoiceRecipe:
    """Return the path of a voice file or bundled voice, or else the recipe named `voice`.

    Raises:
        FestoonError: `voice` is a path, but not of a regular file or an open pipe.
        UsageError: `voice` is a name that the bank lacks.
    """
    name, path = str(voice), Path(voice)
    is_file = path.is_file()
    if is_file and (path.suffix or name != path.name or _is_htsvoice(path)):
        return path
    if name.startswith(_DESCRIPTOR_PREFIXES) and path.is_fifo():
        return path
    if name in list_bundled_voices():
        return get_bundled_path(name)
    if has_voice_suffix(name) or len(path.parts) > 1:
        raise FestoonError("not a regular file" if path.exists() else "no such voice file", voice)
    from festoon.voices.bank.catalog import get_recipe, load_catalog

    # An unrelated file in the working directory must not shadow a recipe of the same name.
    return path if is_file and name.lower() not in load_catalog() else get_recipe(name)


def resolve_untrusted_voice(name: str, document_directory: Path | None = None) -> str | Path:
    """Return a reference for `resolve_speaker` to the voice `name` that a document asks for.

    It is a name in the bank, or a regular voice file under `document_directory` or else the working
    directory. Any other path raises `FestoonError` without being opened.
    """
    from festoon.voices.bank.catalog import get_recipe

    for directory in (document_directory or Path.cwd(), Path.cwd()):
        path = (directory / name).resolve()
        if (
            path.is_relative_to(directory.resolve())
            and path.is_file()
            and (has_voice_suffix(path.name) or _is_htsvoice(path))
        ):
            return path
    if has_voice_suffix(name) or len(Path(name).parts) > 1:
        message = "not a regular voice file under the document's directory or the working directory"
        raise FestoonError(message, name)
    return name if name in list_bundled_voices() else get_recipe(name).name


def resolve_voice_name(voice: str | Path) -> str:
    """Return the name of the recipe that `voice` refers to, or the stem of its file."""
    source = resolve_voice(voice)
    return source.stem if isinstance(source, Path) else source.name


def is_bundled_name(voice: object) -> bool:
    """Return whether `voice` names a bundled trained voice, and no voice file shadows it."""
    if not isinstance(voice, str | Path) or str(voice) not in list_bundled_voices():
        return False
    return resolve_voice(voice) == get_bundled_path(str(voice))


def has_both_models(voice: str | Path) -> bool:
    """Return whether `voice` is a bundled voice or a recipe over only those."""
    if isinstance(source := resolve_voice(voice), Path):
        return is_bundled_name(voice)
    from festoon.voices.bank.catalog import is_based_on_bundled, load_catalog

    return is_based_on_bundled(source, load_catalog())


def resolve_speaker(voice: str | Path, model: ModelName | None = None) -> Speaker:
    """Return the speaker that `voice` refers to; see `resolve_voice`.

    `model`, by default `DEFAULT_MODEL`, applies to the bundled voices and to recipes over them. A
    voice file, and a recipe that depends on a user's file, have only one model.
    """
    from festoon.synthesis.speaker import Speaker

    model = select_model(model)
    if is_bundled_name(voice):
        return build_bundled_speaker({str(voice): 1}, model)
    if isinstance(source := resolve_voice(voice), Path):
        return Speaker(load_voice_file(source))
    from festoon.voices.bank.catalog import build_speaker, load_catalog

    return build_speaker(source, load_catalog(), model)


def compute_voice_fingerprint(voice: str | Path) -> str:
    """Return a digest that changes with the recipe or the files of `voice`, and loads no voice.

    It is the same for both models; that of a `Speaker` distinguishes them.
    """
    from festoon.voices.bank.catalog import compute_source_fingerprint, load_catalog

    source = resolve_voice(voice)
    return compute_source_fingerprint(source, {} if isinstance(source, Path) else load_catalog())


def _is_htsvoice(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_HTSVOICE_MAGIC)) == _HTSVOICE_MAGIC
