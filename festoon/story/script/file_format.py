"""The editable text format of a script."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import batched
from pathlib import Path
from typing import BinaryIO

from festoon.story.books.book import MAX_BOOK_BYTES
from festoon.story.books.draft import collapse_whitespace
from festoon.story.books.reader import decode_file, peek_ascii
from festoon.story.dialogue.character_list import normalize_name
from festoon.story.script.manner import MANNERS
from festoon.story.script.model import NARRATOR, Role, Script
from festoon.story.script.rows import RowParser, format_rows
from festoon.voices.attributes import parse_attribute
from festoon.voices.ranking.descriptions import extract_attributes
from festoon_core.atomic import write_text
from festoon_core.errors import FestoonError, SourceLocation
from festoon_core.formatting import format_choices, format_suggestion
from festoon_core.overwrite import OutputKind, guard_overwrite
from festoon_core.text import read_text

VERSION = 2
SCRIPT_SUFFIX = ".script"
MAX_SCRIPT_BYTES = 2 * MAX_BOOK_BYTES
MAX_ROLES = 5000
HEADER_FIELDS = {"title": "title", "author": "author", "cover": "cover", "source": "source_digest"}
"""The attribute of `Script` for each key of the header."""
SIGNATURE = re.compile(r"\s*festoon script (\d{1,9})\b", re.IGNORECASE)
CHECKSUM_ROW = re.compile(r"^checksum: *(\w*).*\n", re.MULTILINE)
SOURCE_ROW = re.compile(r"^ *source: *(\w*)", re.MULTILINE | re.IGNORECASE)
PROBABILITY = re.compile(r"(.*?) *\((\d{1,3})%\)")
DIGEST_ROW = re.compile(r"#:((?: [0-9a-f]{6})+)")
FIELD_ROW = re.compile(r"([^:#]+):(.*)")
COMMENT_START = re.compile(r"(?:^|\s)#(?:\s|$)")
INVALID_NAME = re.compile(r"[:\[?\n]|^\s*(?:[=#]|/ |$)|\s#(?:\s|$)")
HELP_COMMENT = f"""\
# To change a voice, edit its "voice:"; delete that line to have one chosen for the attributes.
# To merge two speakers, put "same as: NAME" under one of them.
# To split one in two, put "split: NAME" under it; the lines marked [as NAME] get their own voice.
# To change who says a line, edit the name before its colon. "?60%" marks a doubtful guess.
# A manner may follow the name in brackets: {", ".join(MANNERS)}.
# A blank line starts a paragraph, "=" a chapter heading. _Underscores_ mark emphasis.
# [pause 2s] is a silence. Text marked [left out] is not read; delete the mark to restore it."""
DIGEST_COMMENT = "# These rows let your edits survive a change to the book. Leave them as they are."


def format_script(script: Script, is_edited: bool = False) -> str:
    """Return the content of a script file. Its checksum detects edits, and fails if `is_edited`."""
    values = {
        key: collapse_whitespace(getattr(script, name)) for key, name in HEADER_FIELDS.items()
    }
    rows = [f"{key}: {value}" for key, value in values.items() if value or key != "cover"]
    rows += ["", HELP_COMMENT, "", "[cast]", *format_cast(script), "", "[lines]"]
    rows += format_rows(script)
    if script.paragraph_digests:
        rows += ["", DIGEST_COMMENT]
        rows += (
            f"#: {' '.join(row)}" for row in batched(script.paragraph_digests, 14, strict=False)
        )
    signature, body = f"festoon script {VERSION}\n", "".join(f"{row.rstrip()}\n" for row in rows)
    checksum = "edited" if is_edited else _compute_checksum(signature + body)
    return f"{signature}checksum: {checksum}\n{body}"


def format_cast(script: Script) -> Iterator[str]:
    """Yield the rows of the cast section, with a blank row before each role."""
    line_counts = Counter(line.speaker for line in script.lines)
    for role in script.cast.values():
        yield ""
        yield f"{role.name}  # {line_counts[role.name]} line{'s' * (line_counts[role.name] != 1)}"
        fields = {"also": ", ".join(role.aliases), "same as": role.same_as, "voice": role.voice}
        yield from (f"  {key}: {value}" for key, value in fields.items() if value)
        for name, value in role.attributes.items():
            probability = f" ({role.probabilities[name]:.0%})" if name in role.probabilities else ""
            comment = f"  # {role.evidence[name]}{probability}" if name in role.evidence else ""
            yield f"  {f'{name}: {value}':18}{comment}".rstrip()


def _normalize_key(name: str) -> str:
    return unicodedata.normalize("NFC", collapse_whitespace(name).lower())


def _compute_checksum(text: str) -> str:
    return hashlib.sha256(text.strip().encode()).hexdigest()[:16]


def is_script(file: BinaryIO, path: Path) -> bool:
    """Return whether the seekable `file`, opened from `path`, is a script and not a book."""
    return path.suffix.lower() == SCRIPT_SUFFIX or bool(SIGNATURE.match(peek_ascii(file)))


def is_unedited(path: Path) -> bool:
    """Return whether the file at `path` is empty, or is a script that matches its checksum."""
    try:
        text = read_text(path, MAX_SCRIPT_BYTES)
    except FestoonError:
        return False
    match = CHECKSUM_ROW.search(text)
    return match[1] == _compute_checksum(CHECKSUM_ROW.sub("", text, count=1)) if match else not text


def read_source_header(path: Path) -> tuple[int, str]:
    """Return the version and the `source:` value of a script file, without parsing the rest."""
    text = read_text(path, MAX_SCRIPT_BYTES)
    signature, source = SIGNATURE.match(text), SOURCE_ROW.search(text)
    return int(signature[1]) if signature else 0, source[1] if source else ""


def write_script(script: Script, path: Path | str, force: bool = False) -> None:
    """Write a script file atomically. `tell` keeps any changes that were made to `script`.

    Args:
        script: The script to write.
        path: The output path.
        force: Whether to replace a file that is not an unedited script.

    Raises:
        FestoonError: `path` is not writable, or replacing it requires `force`, or the format
            cannot represent a role's name.
    """
    write_script_file(script, path, force)


def write_script_file(
    script: Script, path: Path | str, force: bool, is_edited: bool = False
) -> None:
    if name := next(filter(INVALID_NAME.search, script.cast), None):
        rule = (
            'may not start with "=", "#" or "/ ", or contain ":", "[", "?", " # " or a line break'
        )
        raise FestoonError(f"the role name {name[:80]!r} {rule}", path)
    outputs, voices = {OutputKind.SCRIPT: path}, [role.voice for role in script.cast.values()]
    with guard_overwrite(outputs, inputs=voices, force=force, is_replaceable=is_unedited):
        write_text(path, format_script(script, is_edited))


def read_script(path: Path | str) -> Script:
    """Read a script file.

    Args:
        path: A file from `write_script` or `festoon script`, possibly edited.

    Returns:
        The script. Its lines have no offsets, and roles without `voice:` have no voice.

    Raises:
        FestoonError: The file is invalid. The error's location has the line number.
    """
    return parse_script(read_text(path, MAX_SCRIPT_BYTES), path)


def decode_script(file: BinaryIO, path: Path) -> Script:
    return parse_script(decode_file(file, path, MAX_SCRIPT_BYTES), path)


def parse_script(text: str, source: Path | str = "script") -> Script:
    parser = _ScriptParser()
    try:
        return parser.parse_text(text)
    except FestoonError as error:
        raise FestoonError(error.message, SourceLocation(source, parser.line_number)) from None


class _ScriptParser:
    """A row-by-row parser. After an error, `line_number` is that of the invalid row."""

    def __init__(self) -> None:
        self.script = Script("", "", {NARRATOR: Role(NARRATOR)}, [])
        self.line_number = 1
        self.current_role: Role | None = None
        self.roles_by_key: dict[str, Role] = {}
        self.pending_merges: list[tuple[int, Role, str]] = []
        self.pending_splits: list[tuple[int, Role, list[str]]] = []
        self.rows = RowParser(self.script, self._resolve_speaker)

    def parse_text(self, text: str) -> Script:
        if not (signature := SIGNATURE.match(text)):
            raise FestoonError(f'not a script; expected "festoon script {VERSION}"')
        if not 1 <= int(signature[1]) <= VERSION:
            raise FestoonError(
                f"version must be 1 to {VERSION}, got {signature[1]}; upgrade Festoon"
            )
        section_parsers = {"[cast]": self._parse_cast_row, "[lines]": self.rows.parse_row}
        parse_row = self._parse_header_row
        digests: list[str] = []
        for self.line_number, row in enumerate(map(str.strip, text.split("\n")), 1):
            if row.lower() in section_parsers:
                parse_row = section_parsers[row.lower()]
            elif not row:
                self.rows.follows_blank_row = True
            elif match := DIGEST_ROW.fullmatch(row):
                digests += match[1].split()
            elif not row.startswith("#"):
                parse_row(row)
        self.script.paragraph_digests = tuple(digests)
        self.rows.flush_pause()
        if not self.script.lines:
            raise FestoonError("the script has no lines; expected at least one after [lines]")
        self._apply_cast_edits()
        return self.script

    def _apply_cast_edits(self) -> None:
        for line_number, role, aliases in self.pending_splits:
            self.line_number = line_number
            self._split_role(role, aliases)
        for line_number, role, target in self.pending_merges:
            self.line_number = line_number
            name = self._resolve_speaker(target)
            if self.script.resolve_role(name) is role:
                raise FestoonError(f'"same as" forms a cycle from {role.name} back to {role.name}')
            role.same_as = name

    def _parse_header_row(self, row: str) -> None:
        key, _, value = (part.strip() for part in row.partition(":"))
        if key.lower() in HEADER_FIELDS:
            setattr(self.script, HEADER_FIELDS[key.lower()], value)
        elif key.lower() == "restore":
            self.rows.restored_kinds |= {
                collapse_whitespace(kind) for kind in value.lower().split(",")
            }
        elif key.lower() != "checksum" and not SIGNATURE.match(row):
            raise FestoonError(f"expected title:, author: or [cast], got {row[:80]!r}")

    def _parse_cast_row(self, row: str) -> None:
        row, comment, *_ = [*COMMENT_START.split(row, maxsplit=1), ""]
        if not (field := FIELD_ROW.fullmatch(row)):
            self._add_role(collapse_whitespace(row))
        elif not self.current_role:
            raise FestoonError(f"expected a character's name on its own line before {row[:80]!r}")
        elif value := field[2].strip():
            key = collapse_whitespace(field[1]).lower()
            self._set_role_field(self.current_role, key, value, comment.strip())

    def _add_role(self, name: str) -> None:
        if _normalize_key(name) in self.roles_by_key:
            raise FestoonError(f'{name} is in the cast twice; to merge two, use "same as: NAME"')
        if len(self.roles_by_key) >= MAX_ROLES:
            raise FestoonError(f"the cast exceeds the limit of {MAX_ROLES} characters")
        name = NARRATOR if name.lower() == NARRATOR else name
        self.current_role = self.script.cast[name] = Role(name)
        self.roles_by_key[_normalize_key(name)] = self.current_role

    def _set_role_field(self, role: Role, key: str, value: str, comment: str) -> None:
        if key == "voice":
            role.voice = value
        elif key == "also":
            role.aliases = tuple(alias.strip() for alias in value.split(","))
        elif key == "same as":
            self.pending_merges.append((self.line_number, role, value))
        elif key == "split":
            aliases = [collapse_whitespace(alias) for alias in value.split(",")]
            self.pending_splits.append((self.line_number, role, aliases))
        else:
            name, parsed_value = parse_attribute(key, value)
            role.attributes[name] = parsed_value
            if match := PROBABILITY.fullmatch(comment[:500]):
                comment, role.probabilities[name] = match[1], int(match[2]) / 100
            if comment:
                role.evidence[name] = comment

    def _split_role(self, role: Role, aliases: list[str]) -> None:
        """Give the lines of `role` under `aliases` to the role that the first of them names."""
        keys = {normalize_name(alias) for alias in aliases}
        lines = [line for line in self.script.lines if line.speaker == role.name and line.alias]
        if missing := keys - {normalize_name(line.alias) for line in lines}:
            choices = format_choices(sorted({line.alias for line in lines})) if lines else "none"
            message = f"no line of {role.name} is marked [as {min(missing)}]; its marks: {choices}"
            raise FestoonError(f"{message}. Mark the lines, or change their speaker")
        if _normalize_key(aliases[0]) not in self.roles_by_key:
            self._add_role(aliases[0])
            inherited = {k: v for k, v in role.attributes.items() if k in ("sex", "age")}
            self.script.cast[aliases[0]].attributes = inherited | extract_attributes(aliases[0])
        role.aliases = tuple(alias for alias in role.aliases if normalize_name(alias) not in keys)
        for line in (line for line in lines if normalize_name(line.alias) in keys):
            line.speaker, line.alias = self.roles_by_key[_normalize_key(aliases[0])].name, ""

    def _resolve_speaker(self, name: str) -> str:
        """Return the cast key for `name`, a case-insensitive role name or unambiguous alias."""
        key, roles = _normalize_key(name), self.roles_by_key
        if key == NARRATOR or key in roles:
            return NARRATOR if key == NARRATOR else roles[key].name
        matches = [role.name for role in roles.values() if key in map(_normalize_key, role.aliases)]
        if len(matches) == 1:
            return matches[0]
        hint = format_suggestion(name.strip(), self.script.cast)
        hint = f" (did you mean {format_choices(matches)}?)" if matches else hint
        raise FestoonError(f"{name.strip()[:80]!r} is not in the cast{hint}; add it under [cast]")
