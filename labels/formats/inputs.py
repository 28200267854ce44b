"""Expansion of a command's input paths into label files and utterances."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from festoon_core.errors import FestoonError, SourceLocation
from festoon_core.text import read_standard_input
from frontend.language import PhoneSet
from labels.formats.base import LabelRecord
from labels.formats.mlf import read_mlf
from labels.formats.registry import read_label_record, read_label_records
from labels.label import Label, parse_labels

_SUFFIX_GROUPS = [{".lab", ".textgrid", ".utt"}, {".rec"}, {".mlf"}]


def find_label_files(path: Path, top_level_lab: bool = False) -> dict[Path, str]:
    """Map each label file at `path`, or only each top-level .lab file, to its id.

    If `path` has a `full/`, as `make-labels` writes, only that is searched. Hidden files are
    skipped, and so are HVite's .rec files and MLFs if there is another label file.
    """
    if not path.is_dir():
        return {path: path.stem}
    directory = path / "full" if (path / "full").is_dir() else path
    files = sorted(directory.glob("*" if top_level_lab else "**/*"))
    names = {file: file.relative_to(directory) for file in files}
    visible = [file for file in files if not any(p.startswith(".") for p in names[file].parts)]
    for suffixes in [{".lab"}] if top_level_lab else _SUFFIX_GROUPS:
        if matches := [f for f in visible if f.suffix.lower() in suffixes and not f.is_dir()]:
            return {file: names[file].with_suffix("").as_posix() for file in matches}
    expected = ".lab" if top_level_lab else ".lab, .mlf, .TextGrid or .utt"
    raise FestoonError(f"no {expected} files", directory)


def iter_label_records(
    paths: Iterable[Path], phone_set: PhoneSet
) -> Iterator[LabelRecord | FestoonError]:
    """Yield a record, or an error, for each utterance in the files and directories `paths`."""
    for path in paths:
        try:
            files = find_label_files(path)
        except FestoonError as error:
            yield error
            continue
        for file, utterance_id in files.items():
            for result in read_label_records(file, phone_set):
                if isinstance(result, LabelRecord) and not result.is_mlf_entry:
                    result.id = utterance_id
                yield result


class LabelInput(NamedTuple):
    """One utterance. If `labels` is None, its file at `location` is read on demand."""

    id: str
    location: SourceLocation
    labels: list[Label] | None = None

    @property
    def byte_count(self) -> int:
        if self.labels is not None:
            return sum(len(label.context) for label in self.labels)
        return path.stat().st_size if (path := Path(str(self.location))).is_file() else 0

    def read_labels(self, phone_set: PhoneSet) -> list[Label]:
        return self.labels or read_label_record(Path(str(self.location)), phone_set).labels


def list_label_inputs(paths: Iterable[Path]) -> list[LabelInput]:
    """List the utterances in files, MLFs, directories of .lab files and "-"; ids must be unique."""
    inputs: dict[str, LabelInput] = {}
    for item in (item for path in paths for item in _expand_path(path)):
        if (first := inputs.setdefault(item.id, item)) is not item:
            raise FestoonError(
                f"{first.location} and {item.location} would both be written as {item.id};"
                " rename one"
            )
    return list(inputs.values())


def _expand_path(path: Path) -> list[LabelInput]:
    if str(path) in ("-", "/dev/stdin"):
        labels = parse_labels(read_standard_input(), "standard input")
        return [LabelInput("stdin", SourceLocation("standard input"), labels)]
    if path.suffix.lower() == ".mlf" and not path.is_dir():
        entries = read_mlf(path).items()
        return [LabelInput(id, SourceLocation(f"{path}: {id}"), labels) for id, labels in entries]
    files = find_label_files(path, top_level_lab=True)
    return [LabelInput(id, SourceLocation(file)) for file, id in files.items()]
