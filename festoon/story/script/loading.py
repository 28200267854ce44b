"""Creation of a book's script, and lookup of a script that holds the user's choices."""

from itertools import count
from pathlib import Path

from festoon.story.books.book import Book
from festoon.story.books.reader import open_seekable, parse_book, peek_ascii, read_book
from festoon.story.dialogue.character_list import read_character_list
from festoon.story.script import file_format
from festoon.story.script.builder import build_script
from festoon.story.script.casting import cast_voices
from festoon.story.script.merging import is_same_book, merge_scripts
from festoon.story.script.model import NARRATOR, Script
from festoon.story.script.provenance import EDITS, Provenance, find_provenance, record_provenance
from festoon_core.atomic import write_text
from festoon_core.errors import FestoonError, UsageError
from festoon_core.overwrite import OptionalPath, check_not_inputs, protect_inputs
from festoon_core.text import read_text

MIN_UNCHANGED_WORD_SHARE = 0.9


def make_script(
    book: Path | str | Book, characters: Path | str | None = None, narrator: str | None = None
) -> Script:
    """Attribute each line of a book to a speaker, and cast the speakers.

    Args:
        book: A book, or a path for `read_book`.
        characters: The path of a character list.
        narrator: The narrator's voice: a name from the bank, or a path.

    Returns:
        A script in which every role has attributes, evidence and a voice.

    Raises:
        FestoonError: `book` or `characters` is invalid, or `narrator` is not a voice.
    """
    entries = read_character_list(characters) if characters else []
    book = book if isinstance(book, Book) else read_book(book)
    return cast_voices(build_script(book, entries), narrator)


def read_source(path: Path) -> Book | Script:
    """Read a book or a script. `path` is opened once, so it may be a pipe."""
    with open_seekable(path) as file:
        parse = file_format.decode_script if file_format.is_script(file, path) else parse_book
        return parse(file, path)


def complete_script(
    source: Book | Script, path: Path, characters: OptionalPath, narrator: str | None
) -> Script:
    """Return the script of `source`, which was read from `path`, with a voice for each role."""
    if isinstance(source, Book):
        return make_script(source, characters, narrator)
    if characters:
        raise UsageError("already has a cast; edit it, or delete it to use --characters", path)
    try:
        return cast_voices(source, narrator, path.parent)
    except FestoonError as error:
        raise FestoonError(str(error), path) from error


def save_script(
    path: Path, output: Path, characters: OptionalPath, narrator: str | None, force: bool
) -> Script:
    """Write the script of the book or script at `path`. Discarding a choice requires `force`.

    If the book's text has changed, the choices of the script at `output` are carried over.
    """
    source, options = read_source(path), _collect_options(characters, narrator)
    if not force and output.is_file() and _has_signature(output):
        check_not_inputs([output], [path, characters])
        provenance = _find_provenance(output, source, options)
        has_choices = provenance.choices - options.keys()
        if has_choices and isinstance(source, Book) and _has_book_changed(source, path, output):
            return _update_script(source, path, output, provenance, options, is_saved=True)
        _check_choices_kept(provenance, options, output)
    script = complete_script(source, path, characters, narrator)
    with protect_inputs([path, characters]):
        file_format.write_script(script, output, force)
    if isinstance(source, Book):
        record_provenance(script, Provenance(frozenset(options)))
    return script


def _has_signature(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(file_format.SIGNATURE.match(peek_ascii(file)))


def find_script(path: Path) -> Script:
    """Return the script that `tell` reads for the book or script at `path`. Write nothing."""
    return prepare_script(path, None, None, None, force=False)[0]


def prepare_script(
    path: Path, output: Path | None, characters: OptionalPath, narrator: str | None, force: bool
) -> tuple[Script, Path | None]:
    """Return the script for the book or script at `path`, and the path of its file.

    A script beside `output` or `path` is used if it holds a choice of the user's. Otherwise a new
    one is generated, and written beside `output` unless that is None.
    """
    source, options = read_source(path), _collect_options(characters, narrator)
    if isinstance(source, Script):
        return complete_script(source, path, characters, narrator), path
    paths = [base.with_suffix(file_format.SCRIPT_SUFFIX) for base in (output or path, path)]
    candidates = {p: _find_provenance(p, source, options) for p in dict.fromkeys(paths)}
    for script_path, provenance in sorted(candidates.items(), key=lambda item: item[1].is_by_tell):
        if not provenance.choices:
            continue
        if _has_book_changed(source, path, script_path):
            if provenance.choices <= options.keys():
                continue
            try:
                is_saved = output is not None
                script = _update_script(source, path, script_path, provenance, options, is_saved)
            except _OtherBookError:
                if force:
                    continue
                raise
            return script, script_path
        saved = file_format.read_script(script_path)
        is_superseded = provenance.is_by_tell and provenance.choices <= options.keys()
        if EDITS in provenance.choices or not (characters or is_superseded):
            return complete_script(saved, script_path, characters, narrator), script_path
        if "narrator" in provenance.choices:
            options.setdefault("narrator", saved.cast[NARRATOR].voice or "")
        break
    script = make_script(source, **options)
    if output is None:
        return script, None
    with protect_inputs([path, characters]):
        file_format.write_script(script, paths[0], force)
    replaced = candidates[paths[0]]
    is_by_tell = replaced.is_by_tell or not replaced.choices
    record_provenance(script, Provenance(frozenset(options), is_by_tell))
    return script, paths[0]


def _collect_options(characters: OptionalPath, narrator: str | None) -> dict[str, str]:
    options = {"characters": characters, "narrator": narrator}
    return {name: str(value) for name, value in options.items() if value}


def _find_provenance(path: Path, source: Book | Script, options: dict[str, str]) -> Provenance:
    return find_provenance(path, source, [{}, options] if options else [{}], make_script)


def _check_choices_kept(provenance: Provenance, options: dict[str, str], path: Path) -> None:
    """Raise `FestoonError` if a script generated with `options` would lack a choice at `path`."""
    if EDITS in provenance.choices:
        message = "has been edited, or is from another release; choose another path"
        raise FestoonError(f"{message}, or use --force to discard the edits", path)
    if names := sorted(provenance.choices - options.keys()):
        flags = " and ".join(f"--{name}" for name in names)
        message = f"holds the choices of {flags}; choose another path"
        raise FestoonError(f"{message}, repeat {flags}, or use --force to discard them", path)


def _has_book_changed(book: Book, book_path: Path, path: Path) -> bool:
    """Return whether the script at `path` was made from another text than `book`."""
    version, digest = file_format.read_source_header(path)
    if digest == book.compute_digest():
        return False
    # Version 1 has the digest of a text that included captions and contents, so compare the times.
    if version != 1 or book_path.stat().st_mtime_ns > path.stat().st_mtime_ns:
        return True
    script_words = {w for line in file_format.read_script(path).lines for w in line.text.split()}
    words = [word for paragraph in book.paragraphs for word in book.get_text(paragraph).split()]
    return sum(word in script_words for word in words) < MIN_UNCHANGED_WORD_SHARE * len(words)


class _OtherBookError(FestoonError):
    """A script with choices of the user's shares almost no line with the book."""


def _update_script(
    book: Book,
    book_path: Path,
    path: Path,
    provenance: Provenance,
    options: dict[str, str],
    is_saved: bool,
) -> Script:
    """Merge the script at `path` with the changed `book`. If `is_saved`, back up and replace it."""
    entries = read_character_list(options["characters"]) if "characters" in options else []
    edited, new = file_format.read_script(path), build_script(book, entries)
    if not is_same_book(edited, new):
        message = f"holds your choices, but was made from another text than {book_path}"
        raise _OtherBookError(f"{message}; pass the script itself, or use --force", path)
    merged = merge_scripts(edited, new)
    script = complete_script(merged, path, None, options.get("narrator"))
    if is_saved:
        for name, role in merged.cast.items():  # `script` has absolute paths for voice files
            if not role.voice or (name == NARRATOR and "narrator" in options):
                role.voice = script.cast[name].voice
        backups = (path.with_name(f"{path.name}.{number}.bak") for number in count(1))
        text = read_text(path, file_format.MAX_SCRIPT_BYTES)
        script.backup_path = next(backup for backup in backups if not backup.exists())
        write_text(script.backup_path, text)
        file_format.write_script_file(merged, path, True, EDITS in provenance.choices)
        record_provenance(merged, provenance)
    return script
