"""A self-contained HTML page, with its styles, scripts and audio inlined."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path

from festoon.story.rendering.templating import PAGE_SUFFIXES
from festoon_core.atomic import write_text
from festoon_core.errors import UsageError
from festoon_core.overwrite import OptionalPath, OutputKind, guard_overwrite

DATA_DIRECTORY = Path(__file__).parent / "data"
TEMPLATE_DIRECTORY = Path(__file__).parent / "templates"


@dataclass(frozen=True)
class ListeningPage:
    """The `html` of a page, and its `item_count`: a test's trials, or the gallery's voices."""

    html: str = field(repr=False)
    item_count: int
    inputs: Sequence[Path] = field(default=(), repr=False, compare=False)
    """The absolute paths of the files that the page was made from."""

    def save(self, path: Path | str, force: bool = False) -> None:
        """Write the page.

        Args:
            path: The output file, with the suffix .html or .htm.
            force: Replace a file that Festoon did not write, or that has been edited.

        Raises:
            UsageError: `path` has another suffix, or is a directory or one of `inputs`.
            FestoonError: `path` is such a file, and `force` is false.
        """
        with guard_page_path(path, force, self.inputs):
            write_text(path, self.html)


def guard_page_path(
    path: Path | str, force: bool, inputs: Sequence[OptionalPath] = ()
) -> AbstractContextManager[None]:
    """Validate `path` and guard it against overwriting. Enter this before rendering any audio."""
    if Path(path).suffix.lower() not in PAGE_SUFFIXES:
        raise UsageError("expected a file with the suffix .html", path)
    return guard_overwrite({OutputKind.LISTENING_PAGE: path}, inputs=inputs, force=force)
