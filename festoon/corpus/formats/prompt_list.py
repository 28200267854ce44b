"""Prompt lists: Festvox's, LJSpeech's, LibriSpeech's, or any other that `parse_prompts` detects."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from festoon.corpus.attachments import CandidateFiles, attach_files, split_shared_texts
from festoon.corpus.file_index import (
    RECORDING_SUFFIXES,
    FileIndex,
    get_stem,
    is_recording,
    read_declared_duration,
    strip_recording_suffix,
)
from festoon.corpus.listed_recordings import build_listed_corpus
from festoon.corpus.manifest import Corpus, CorpusEntry, EntryFailure, build_corpus
from festoon.corpus.prompts import LIBRISPEECH_SUFFIX, PromptLine, parse_prompts
from festoon.corpus.time_ranges import convert_time_ranges, has_range_header
from festoon_core.errors import SourceLocation
from festoon_core.text import read_text
from labels.description import generate_line_ids

LIST_NAMES = (
    "txt.done.data", "metadata.csv", "metadata.tsv", "metadata.txt", "prompts.txt", "validated.tsv",
)  # fmt: skip
MIN_CHAPTER_SECONDS = 60


def find_sources(index: FileIndex) -> list[Path]:
    """In a directory: `LIST_NAMES`, LibriSpeech's lists, tables of time ranges, or a lone list."""
    if paths := _find_named_lists(index):
        return paths
    if index.find_by_suffix(".utt"):
        return []
    if not index.is_directory:
        return index.files
    if paths := [path for path in index.files if path.name.endswith(LIBRISPEECH_SUFFIX)]:
        return paths
    tables = index.find_by_suffix(".csv", ".tsv")
    tables = [] if tables and index.has_transcribed_recordings() else tables
    if paths := list(filter(has_range_header, tables)):
        return paths
    paths = index.find_by_suffix(".txt", ".csv", ".tsv", ".data")
    paths = [path for path in paths if not index.is_documentation(path)]
    is_alone = len(paths) == 1 and len(index.by_stem[get_stem(paths[0])]) == 1
    return paths if is_alone and not _is_running_text(paths[0], index) else []


def remove_outranked_sources(paths: list[Path], index: FileIndex) -> list[Path]:
    """Return the manifests `paths`, which have one depth, unless the corpus has a better source.

    That is a prompt list that is no deeper. A transcript for each recording outranks a manifest in
    a subdirectory, and a recognizer's output that is named after a recording.
    """
    if not (paths and index.is_directory):
        return paths
    depths = (len(_get_base_directory(path).parts) for path in _find_named_lists(index))
    if any(depth < len(paths[0].parts) for depth in depths):
        return []
    primary = [p for p in paths if p.parent == index.root and not index.has_recording(p.stem)]
    return primary if primary != paths and index.has_transcribed_recordings() else paths


def _find_named_lists(index: FileIndex) -> list[Path]:
    """Return the preferred lists, and those of other directories with their own recordings."""
    paths = index.find_by_name(*LIST_NAMES)
    others = [p for p in index.files if p.name.lower() in LIST_NAMES] if paths else []
    if len(others) > len(paths):
        with_audio = {
            d for p in {f.parent for f in index.files if is_recording(f)} for d in (p, *p.parents)
        }
        for path in sorted(others, key=lambda path: LIST_NAMES.index(path.name.lower())):
            base, bases = _get_base_directory(path), map(_get_base_directory, paths)
            is_nested = any(base.is_relative_to(b) or b.is_relative_to(base) for b in bases)
            paths += [path] if base in with_audio and not is_nested else []
    return paths


def _get_base_directory(path: Path) -> Path:
    return path.parent.parent if path.parent.name == "etc" else path.parent


def _is_running_text(path: Path, index: FileIndex) -> bool:
    """Return whether `path` is the text of the only recording, or of several chapters."""
    recordings = index.find_by_suffix(*RECORDING_SUFFIXES)
    if path.suffix.lower() != ".txt" or not recordings:
        return False
    if (
        len(recordings) > 1
        and read_declared_duration(recordings[len(recordings) // 2]) < MIN_CHAPTER_SECONDS
    ):
        return bool(index.find_by_suffix(".textgrid")) and _has_no_ids(path, index)
    return _has_no_ids(path, index)


def _has_no_ids(path: Path, index: FileIndex) -> bool:
    ids = [prompt.id for prompt in parse_prompts(read_text(path), path, index.by_stem)]
    return ids == generate_line_ids(path.stem, len(ids)) and not any(map(index.has_recording, ids))


def read_sources(sources: list[Path], index: FileIndex) -> Corpus:
    lists = {
        path: parse_prompts(
            read_text(path) if index.is_directory else index.root_text, path, index.by_stem
        )
        for path in sources
    }
    ranges = {path: convert_time_ranges(lists[path], path, index) for path in sources}
    tables, others = [p for p in sources if ranges[p]], [p for p in sources if not ranges[p]]
    candidates = [item for path in others for item in _find_files(path, lists[path], index)]
    items = attach_files(split_shared_texts(_qualify_repeated_ids(candidates, index), index), index)
    if tables:
        listed = build_listed_corpus(chain(*ranges.values()), tables, index)
        items += [*listed.entries, *listed.failures]
    corpus = build_corpus(items)
    corpus.unlisted = index.find_unused_recordings(items)
    return corpus


def _find_files(
    path: Path, prompts: list[PromptLine], index: FileIndex
) -> Iterator[CandidateFiles | EntryFailure]:
    """An id in the list may be the path of a recording, with or without its suffix."""
    bases = {p.id: base for p in prompts if (base := strip_recording_suffix(p.id, index.by_stem))}
    name_counts = Counter(base.name for base in set(bases.values()))
    for line, entry_id, text, error, speaker, _, _ in prompts:
        location, base = SourceLocation(path, line), bases.get(entry_id)
        entry_id = base.name if base else entry_id
        paths = index.by_stem.get(entry_id, [])
        if base and name_counts[entry_id] > 1:  # the name recurs in another directory
            entry_id = "_".join(base.parts)
            paths = [p for p in paths if f"/{p.parent.as_posix()}".endswith(f"/{base.parent}")]
            paths += index.by_stem.get(entry_id, [])
        if error:
            yield EntryFailure(entry_id, location, error)
        else:
            entry = CorpusEntry(entry_id, text, location, speaker=speaker)
            yield CandidateFiles(entry, paths, path, base.parent if base else None)


def _qualify_repeated_ids(
    items: list[CandidateFiles | EntryFailure], index: FileIndex
) -> list[CandidateFiles | EntryFailure]:
    """Restrict each entry to the directory of its list or speaker, which prefixes a shared id."""
    scopes = defaultdict(set)
    for item in items:
        if isinstance(item, CandidateFiles):
            scopes[item.entry.id].add((item.source, item.entry.speaker))

    def qualify_entry(item: CandidateFiles) -> CandidateFiles:
        entry, is_shared = item.entry, len(scopes[item.entry.id]) > 1
        if not is_shared and sum(map(is_recording, item.paths)) < 2:
            return item
        base = _get_base_directory(item.source)
        names = base.relative_to(index.root).parts if base.is_relative_to(index.root) else ()
        for parts in filter(all, [(entry.speaker,), names or ("",)]):
            folded, entry_id = {part.casefold() for part in parts}, "_".join([*parts, entry.id])
            paths = [p for p in item.paths if folded <= {*map(str.casefold, p.parent.parts)}]
            paths += index.by_stem.get(entry_id, []) if is_shared else []
            if any(map(is_recording, paths)):
                entry = entry._replace(id=entry_id) if is_shared else entry
                return item._replace(entry=entry, paths=paths)
        return item

    return [qualify_entry(item) if isinstance(item, CandidateFiles) else item for item in items]
