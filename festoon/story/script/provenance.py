"""Which of the user's choices a script file holds, and would lose if it were generated again.

A checksum shows only manual edits. So the options of each generated script are recorded under its
digest in the user's state directory; a script without a record is compared with a new one.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from festoon.story.books.book import Book, Paragraph
from festoon.story.script import file_format
from festoon.story.script.model import Script
from festoon_core.cache import DiskCache
from festoon_core.directories import get_user_directory
from festoon_core.fingerprint import compute_fingerprint
from festoon_core.text import read_text

EDITS = "edits"


class Provenance(NamedTuple):
    choices: frozenset[str] = frozenset()
    """The names of the options that the script was generated with, or `EDITS`."""
    is_by_tell: bool = False
    """Whether `tell` saved the script as a side effect."""


def record_provenance(script: Script, provenance: Provenance) -> None:
    key = compute_fingerprint(file_format.format_script(script))
    with suppress(OSError):  # without the record, the next run compares the scripts
        _open_records().store_value(key, [sorted(provenance.choices), provenance.is_by_tell])


def find_provenance(
    path: Path,
    source: Book | Script,
    option_sets: Iterable[dict[str, str]],
    generate_script: Callable[..., Script],
) -> Provenance:
    """Return the provenance of the file at `path`, which need not exist.

    If it has no record, `generate_script(book, **options)` is tried with each of `option_sets`.
    """
    if not path.is_file() or not path.stat().st_size:
        return Provenance()
    if not file_format.is_unedited(path):
        return Provenance(frozenset([EDITS]))
    text = read_text(path, file_format.MAX_SCRIPT_BYTES)
    if record := _open_records().load_value(compute_fingerprint(text)):
        return Provenance(frozenset(record[0]), record[1])
    script = file_format.parse_script(text, path)
    if not isinstance(source, Book) or source.compute_digest() != script.source_digest:
        source = _rebuild_book(script)
    for options in option_sets:
        if file_format.format_script(generate_script(source, **options)) == text:
            return Provenance(frozenset(options))
    return Provenance(frozenset([EDITS]))


def _open_records() -> DiskCache:
    return DiskCache(get_user_directory("state") / "scripts")


def _rebuild_book(script: Script) -> Book:
    """Return the text that `script` was generated from, apart from its whitespace."""
    lines = script.lines
    texts = [("\n\n" if line.starts_paragraph else " ") + line.text for line in lines]
    paragraphs: list[Paragraph] = []
    for line, end in zip(lines, accumulate(map(len, texts)), strict=True):
        is_new = line.starts_paragraph or not paragraphs
        start = end - len(line.text) if is_new else paragraphs.pop().start
        paragraphs.append(Paragraph(start, end, line.heading))
    return Book("".join(texts), tuple(paragraphs), script.title, script.author)
