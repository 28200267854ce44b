"""The files behind a voice reference, which the overwrite guard treats as inputs."""

from pathlib import Path

from festoon.voices.bundled import BUNDLED_NEURAL_PATH
from festoon.voices.resolver import resolve_voice


def list_voice_files(voice: object) -> list[Path]:
    """Return the files that resolving `voice` may read; none for a voice that is already loaded."""
    if not isinstance(voice, str | Path):
        return []
    if isinstance(source := resolve_voice(voice), Path):
        return [source.absolute(), BUNDLED_NEURAL_PATH]
    from festoon.voices.bank.catalog import collect_voice_files, load_catalog

    return [source.source, *collect_voice_files(source, load_catalog()), BUNDLED_NEURAL_PATH]
