"""Several audiobooks in one call, and the audition of a book's cast."""

from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from festoon.story.rendering.audition import build_audition_script
from festoon.story.rendering.timeline import Pauses
from festoon.story.script.model import Script
from festoon.workflows.tell import (
    Audiobook,
    check_outputs,
    check_speed,
    load_script,
    resolve_outputs,
    tell,
)
from festoon_core.atomic import is_stream
from festoon_core.errors import FestoonError, UsageError
from festoon_core.overwrite import protect_inputs

AUDITION_PAUSES = Pauses(chapter=0.9)


class BookResult(NamedTuple):
    """The outcome for one book of `tell_books`: either `audiobook` or `error` is set."""

    book: Path
    output: Path
    audiobook: Audiobook | None = None
    error: FestoonError | None = None


def tell_books(
    books: Iterable[Path | str],
    directory: Path | str,
    *,
    format: str = "mp3",
    on_book_done: Callable[[BookResult], None] | None = None,
    **options: Any,
) -> list[BookResult]:
    """Synthesize several audiobooks. A book that fails does not stop the others.

    Args:
        books: Book or script files.
        directory: Receives the audio and the script of each book, named after its file.
        format: "mp3", "m4b", "flac", "ogg" or "wav".
        on_book_done: Called with each result.
        **options: As for `tell`, but `subtitles` and `page` are suffixes, such as ".srt".

    Returns:
        A result for each distinct book, in order.

    Raises:
        UsageError: `format`, `speed` or a suffix is invalid, or `directory` is a file.
    """
    directory, companions = Path(directory), [options.get("subtitles"), options.get("page")]
    if is_stream(directory) or (directory.exists() and not directory.is_dir()):
        raise UsageError("is a file; expected a directory for the books", directory)
    if any(path and Path(path).suffix for path in companions):
        raise UsageError("for a directory, give subtitles and page as a suffix, such as .srt")
    check_speed(options.get("speed", 1))
    resolve_outputs(directory / f"book.{format}", *companions)
    paths = list({Path(book).resolve(): Path(book) for book in books}.values())
    results = []
    for book, name in zip(paths, _choose_names(paths), strict=True):
        result = BookResult(book, directory / f"{name}.{format}")
        try:
            with protect_inputs(paths):
                result = result._replace(audiobook=tell(book, result.output, **options))
        except FestoonError as error:
            result = result._replace(
                error=error if error.location else FestoonError(str(error), book)
            )
        except OSError as error:
            message = error.strerror or str(error)
            result = result._replace(error=FestoonError(message, error.filename or book))
        results.append(result)
        if on_book_done:
            on_book_done(result)
    return results


def _choose_names(paths: list[Path]) -> list[str]:
    """Name each output by its book's stem, adding what tells books of one stem apart."""
    candidates = [
        (p.stem, f"{p.stem}-{p.suffix[1:]}", f"{p.resolve().parent.name}-{p.stem}") for p in paths
    ]
    counts = Counter(name.casefold() for names in candidates for name in names)
    chosen: dict[str, str] = {}
    for names in candidates:
        name = base_name = next((n for n in names if counts[n.casefold()] == 1), names[-1])
        number = 1
        while name.casefold() in chosen or (number > 1 and name.casefold() in counts):
            name = f"{base_name}-{(number := number + 1)}"
        chosen[name.casefold()] = name
    return list(chosen.values())


def audition_cast(
    book: Path | str | Script,
    output: Path | str,
    *,
    characters: Path | str | None = None,
    narrator: str | None = None,
    force: bool = False,
    on_script_ready: Callable[[Script, Path | None], None] | None = None,
    **options: Any,
) -> Audiobook:
    """Write a short recording in which each main character is named, and reads one line.

    The book's script is saved beside `output` under the book's name, to be edited before `tell`.

    Args:
        book: A book file, a script file or a `Script`.
        output: The audio file.
        characters: A file that lists the book's characters.
        narrator: The narrator's voice.
        force: Replace outputs that Festoon did not write, or that have been edited.
        on_script_ready: Called with the book's script and its path before synthesis starts.
        **options: As for `tell`.

    Returns:
        The audition, with a chapter for each role.

    Raises:
        FestoonError: As for `tell`.
    """
    output, inputs = Path(output), [None if isinstance(book, Script) else book, characters]
    with protect_inputs(inputs):
        check_outputs(resolve_outputs(output, options.get("subtitles"), options.get("page")), force)
        base = output if isinstance(book, Script) else output.with_stem(Path(book).stem)
        script, script_path = load_script(book, base, characters, narrator, force)
    if on_script_ready:
        on_script_ready(script, script_path)
    options["pauses"] = options.get("pauses") or AUDITION_PAUSES
    with protect_inputs([*inputs, script_path]):
        return tell(build_audition_script(script), output, force=force, **options)
