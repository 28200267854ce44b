"""HTK master label files (MLF), and the label files that they embed or refer to."""

import re
from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import pairwise, takewhile
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath
from typing import NamedTuple

from festoon_core.errors import FestoonError, SourceLocation
from festoon_core.text import read_text
from labels.formats.base import SILENCE_NAMES, LabelFormat, LabelRecord, RecordResults, TierInterval
from labels.htk_strings import decode_name, is_quoted, quote_name, split_tokens
from labels.label import MAX_ID_BYTES, TICKS_PER_SECOND, Label, format_labels, parse_transcription

MLF_HEADER = "#!MLF!#\n"

_PATTERN_LINE = re.compile(r'".*\.(?:lab|rec)"')
_UNESCAPED_WINDOWS_PATH = re.compile(r"[^/\\]*\\[^/\\\"' 0-3][^/]*|.[A-Za-z]:\\[^\\].*")


class _MlfEntry(NamedTuple):
    name: PurePath
    location: SourceLocation
    content: str | Path
    """The lines after the pattern, or the file that a search pattern found."""


def _parse_record(text: str, path: Path, first_line: int = 1) -> LabelRecord:
    labels, names = parse_transcription(text, path, first_line)
    words = []
    for start, stop in pairwise([*names, len(labels)]):
        spoken = [x for x in labels[start:stop] if x.phone.lower() not in SILENCE_NAMES]
        if spoken and spoken[0].start is not None and spoken[-1].end is not None:
            span = spoken[0].start / TICKS_PER_SECOND, spoken[-1].end / TICKS_PER_SECOND
            words.append(TierInterval(*span, names[start]))
    return LabelRecord(path.stem, path, labels, words)


def read_mlf(path: Path | str) -> dict[str, list[Label]]:
    """Return the labels in `path` by utterance id; raise the first malformed entry's error."""
    utterances = {}
    for record in _parse_mlf(read_text(path), Path(path)):
        if isinstance(record, FestoonError):
            raise record
        utterances[record.id] = record.labels
    return utterances


def _parse_mlf(text: str, path: Path, _phone_set: object = None) -> RecordResults:
    entries = list(_iter_entries(text, path))
    ids = _assign_ids([entry.name for entry in entries if isinstance(entry, _MlfEntry)])
    results: list[LabelRecord | FestoonError] = []
    seen_ids = set()
    for entry in entries:
        try:
            if isinstance(entry, FestoonError):
                raise entry
            if (utterance_id := ids[entry.name]) in seen_ids:
                if isinstance(entry.content, Path):  # HTK's search ends at the first definition
                    continue
                raise FestoonError(f"duplicate id {utterance_id}", entry.location)
            seen_ids.add(utterance_id)
            if isinstance(entry.content, Path):
                record = _parse_record(read_text(entry.content), entry.content)
            else:
                record = _parse_record(entry.content, path, (entry.location.line or 0) + 1)
            record.id, record.is_mlf_entry = utterance_id, True
            results.append(record)
        except FestoonError as error:
            results.append(error)
        except OSError as error:
            results.append(FestoonError(error.strerror or str(error), error.filename))
    return results


def _iter_entries(text: str, path: Path) -> Iterator[_MlfEntry | FestoonError]:
    if not _is_mlf(text):
        raise FestoonError(f"expected the header {MLF_HEADER.strip()}", SourceLocation(path, 1))
    lines, index = [line.strip() for line in text.split("\n")], 0
    while index < len(lines):
        line, index = lines[index], index + 1
        if line in ("", MLF_HEADER.strip()):  # concatenated MLFs repeat the header
            continue
        tokens, location, start = split_tokens(line), SourceLocation(path, index), index
        try:
            if len(tokens) == 3 and tokens[1] in ("->", "=>"):
                yield from _search_directory(tokens, path, location)
                continue
            while index < len(lines) and lines[index] != "." and not _is_pattern(lines[index]):
                index += 1
            is_terminated = lines[index : index + 1] == ["."]
            content, index = "\n".join(lines[start:index]), index + is_terminated
            name = _parse_path(line)
            if not name.stem.strip(".") or len(name.stem.encode()) > MAX_ID_BYTES:
                raise ValueError(f"expected a file name of at most {MAX_ID_BYTES} bytes")
            if not is_terminated:
                raise ValueError(f"entry {name.stem} lacks its terminating '.' line")
            yield _MlfEntry(name, location, content)
        except ValueError as error:
            yield FestoonError(error.args[0], location)


def _is_pattern(line: str) -> bool:
    return line[:1] == '"' and bool(_PATTERN_LINE.fullmatch(line))


def _parse_path(token: str) -> PurePath:
    if split_tokens(token) != [token] or not is_quoted(token):
        raise ValueError('expected a quoted file name, such as "*/a0001.lab"')
    name = token[1:-1] if _UNESCAPED_WINDOWS_PATH.fullmatch(token) else decode_name(token)
    return PurePosixPath(name) if "/" in name else PureWindowsPath(name)


def _search_directory(tokens: list[str], path: Path, location: SourceLocation) -> list[_MlfEntry]:
    """List the files of `PATTERN -> DIRECTORY`; `=>` includes its subdirectories."""
    pattern, directory = _parse_path(tokens[0]), Path(_parse_path(tokens[2]).as_posix())
    # HTK resolves a relative directory against the working directory.
    root = next((d for d in (directory, path.parent / directory) if d.is_dir()), None)
    if root is None:
        raise ValueError(f"the directory {directory} does not exist")
    glob = pattern.name.replace("[", "[[]")
    has_suffix = pattern.suffix[1:].isalnum()
    # In "*/dr1/*", dr1 distinguishes the utterances from those of the same name in "*/dr2/*".
    parents = [part for part in pattern.parent.parts if not {*part} & {*"*?"}]
    return [
        _MlfEntry(PurePosixPath(*parents, file.relative_to(root)), location, file)
        for file in sorted(root.glob("*" if tokens[1] == "->" else "**/*"))
        if fnmatchcase(file.name, glob) and not file.name.startswith(".")
        if (has_suffix or file.suffix.lower() in (".lab", ".rec")) and file.is_file()
    ]


def _assign_ids(names: list[PurePath]) -> dict[PurePath, str]:
    """Map each name to its stem, after the directories that distinguish it from equal stems."""
    directories: dict[str, dict[PurePath, list[str]]] = defaultdict(dict)
    for name in names:
        parts = name.parts[bool(name.anchor) : -1]
        directories[name.stem][name] = [part for part in parts if part not in ("*", "..")]
    ids: dict[PurePath, str] = {}
    for stem, group in directories.items():
        columns = zip(*group.values(), strict=False)
        shared_count = len(list(takewhile(lambda column: len({*column}) == 1, columns)))
        ids |= {name: "/".join([*parts[shared_count:], stem]) for name, parts in group.items()}
    return ids


def _is_mlf(text: str) -> bool:
    return text.lstrip().startswith(MLF_HEADER.strip())


def format_mlf_entry(utterance_id: str, label_text: str) -> str:
    """Wrap `label_text`, a label file's content, as one of the entries that follow MLF_HEADER."""
    return f"{quote_name(f'*/{utterance_id}.lab')}\n{label_text}.\n"


HTK_FORMAT = LabelFormat(
    ".lab",
    lambda text, path, _: [_parse_record(text, path)],
    lambda record, _: format_labels(record.labels),
)
MLF_FORMAT = LabelFormat(
    ".mlf",
    _parse_mlf,
    lambda record, _: format_mlf_entry(record.id, format_labels(record.labels)),
    _is_mlf,
)
