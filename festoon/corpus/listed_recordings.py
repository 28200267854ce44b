"""Building a corpus from a manifest that gives the path of each utterance's recording."""

import math
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PurePosixPath

from festoon.corpus.attachments import CandidateFiles, attach_files
from festoon.corpus.directories import distribute_files, list_distinctive_parts
from festoon.corpus.file_index import (
    ALIGNMENT_SUFFIXES,
    RECORDING_SUFFIXES,
    FileIndex,
    is_recording,
    read_declared_duration,
)
from festoon.corpus.manifest import Corpus, CorpusEntry, EntryFailure, Segment, build_corpus
from festoon_core.errors import FestoonError
from frontend.utterance import Seconds

MAX_ANCESTORS = 4
"""Kaldi's paths start at the recipe, some directories above the manifest."""
ROUNDING_SECONDS = 0.02


@dataclass(frozen=True)
class RecordingResolver:
    """Finds the files that the manifest at `source` lists, even if the corpus has been moved."""

    source: Path
    index: FileIndex

    def resolve_path(self, listed: str) -> Path:
        """Return the existing file that `listed` most likely means, or else `listed` itself."""
        if "://" in listed.removeprefix("file://") or "\0" in listed:
            raise FestoonError(f"expected the path of a local recording, got {listed[:80]!r}")
        listed = listed.removeprefix("file://")
        candidates = self._list_candidates(listed)
        return next(filter(os.path.isfile, candidates), self.source.parent / listed)

    def _list_candidates(self, listed: str) -> Iterator[Path]:
        yield self.source.parent / listed
        yield from (self.source.parent / f"{listed}{suffix}" for suffix in RECORDING_SUFFIXES)
        path, directory = PurePosixPath(listed.replace("\\", "/")), self.source.absolute().parent
        bases = [self.source.parent, *islice(directory.parents, MAX_ANCESTORS), Path()]
        yield from (base / os.path.expanduser(path) for base in bases)  # noqa: PTH111 (never raises)
        for start in range(1, len(path.parts) - 1):
            yield from (base.joinpath(*path.parts[start:]) for base in bases[:-1])
        # Another speaker's file may have the same name, so a unique one must also be listed alone.
        matches = [p for p in self.index.by_stem.get(path.stem, []) if p.name == path.name]
        matches = matches or list(filter(is_recording, self.index.by_stem.get(path.name, [])))
        nested = [match for match in matches if match.parent.name == path.parent.name]
        root = self.index.root
        flat = [match for match in matches if not list_distinctive_parts(match.parent, root)]
        yield from next((group for group in (nested, flat) if len(group) == 1), [])


def parse_seconds(name: str, value: object) -> Seconds:
    try:
        seconds = float(value) if isinstance(value, str | int | float) else math.nan
    except ValueError, OverflowError:
        seconds = math.nan
    if not 0 <= seconds < math.inf:
        raise FestoonError(f"{name} must be a non-negative number of seconds, got {value!r:.40}")
    return seconds


def make_segment(start: Seconds, end: Seconds | None, channel: int | None = None) -> Segment:
    if end is not None and end <= start:
        raise FestoonError(f"the end must be after the start, got {start} to {end} s")
    return Segment(start, end, channel)


def build_listed_corpus(
    results: Iterable[CorpusEntry | EntryFailure], sources: list[Path], index: FileIndex
) -> Corpus:
    """Collect `results`. An entry without an id is named after its recording, and vice versa."""
    items = list(_remove_duplicates(results))
    entries = [item for item in items if isinstance(item, CorpusEntry)]
    use_counts = Counter(entry.recording for entry in entries)
    names, alignments = _name_recordings([path for path in use_counts if path], index)
    numbers, candidates = Counter[Path](), list[CandidateFiles | EntryFailure]()
    for item in items:
        if isinstance(item, EntryFailure):
            candidates.append(item)
            continue
        paths = [] if item.recording else index.by_stem.get(item.id, [])
        if path := item.recording:
            numbers[path] += 1
            suffix = f"_{numbers[path]:04}" if use_counts[path] > 1 else ""
            segment = None if _is_whole_file(item.segment, path) else item.segment
            item = item._replace(id=item.id or names[path] + suffix, segment=segment)
            by_id = _find_alignment_files(item.id, index) if item.id != path.stem else []
            paths = [] if segment else [path, *(by_id or alignments[path])]
        candidates.append(CandidateFiles(item, paths, sources[0]))
    attached = attach_files(candidates, index)
    corpus = build_corpus(attached)
    corpus.sources, corpus.unlisted = sources, index.find_unused_recordings(attached)
    return corpus


def _remove_duplicates(
    items: Iterable[CorpusEntry | EntryFailure],
) -> Iterator[CorpusEntry | EntryFailure]:
    """Drop an entry that another manifest has listed, as when one holds a subset of another."""
    first_sources: dict[object, object] = {}
    for item in items:
        if isinstance(item, CorpusEntry) and item.location:
            start = round(item.segment.start, 2) if item.segment else 0
            key = item.recording or item.id, start, item.text, item.speaker
            if first_sources.setdefault(key, item.location.source) != item.location.source:
                continue
        yield item


def _name_recordings(
    recordings: list[Path], index: FileIndex
) -> tuple[dict[Path, str], dict[Path, list[Path]]]:
    """Return a name for each recording, with directories if its stem recurs, and its alignments."""
    by_stem = defaultdict(list)
    for path in recordings:
        by_stem[path.stem].append(path)
    names, alignments = dict[Path, str](), dict[Path, list[Path]]()
    for stem, paths in by_stem.items():
        groups = [_find_alignment_files(stem, index)]
        names[paths[0]] = stem
        if len(paths) > 1:
            directories = [path.absolute().parent for path in paths]
            groups = distribute_files([path.parent for path in paths], groups[0])
            root = Path(os.path.commonpath(directories))
            prefixes = [list_distinctive_parts(directory, root) for directory in directories]
            if len(set(prefixes)) < len(paths):
                prefixes = [directory.relative_to(root).parts for directory in directories]
            names |= {
                p: "_".join([*prefix, stem]) for p, prefix in zip(paths, prefixes, strict=True)
            }
        alignments |= dict(zip(paths, groups, strict=True))
    return names, alignments


def _find_alignment_files(stem: str, index: FileIndex) -> list[Path]:
    return [p for p in index.by_stem.get(stem, []) if p.suffix.lower() in ALIGNMENT_SUFFIXES]


def _is_whole_file(segment: Segment | None, path: Path) -> bool:
    """A clip may keep the times that it had in its source, so only the length is compared."""
    if segment is None or segment.channel is not None or segment.end is None:
        return segment in (None, Segment())
    return abs(segment.end - segment.start - read_declared_duration(path)) <= ROUNDING_SECONDS
