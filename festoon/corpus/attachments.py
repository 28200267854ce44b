"""Choosing each utterance's recording and existing alignment among the files that have its name."""

import filecmp
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from festoon.corpus.directories import distribute_files, name_speaker_directories
from festoon.corpus.file_index import (
    ALIGNMENT_SUFFIXES,
    RECORDING_SUFFIXES,
    FileIndex,
    is_alignment,
    read_declared_duration,
)
from festoon.corpus.manifest import CorpusEntry, EntryFailure

AUDIO_DIRECTORIES = ("wavs", "wav", "audio", "clips", "flac", "recordings")
UNRANKED = 1000
MIN_SHARED_TEXTS = 2
MAX_COPY_DIFFERENCE_SECONDS = 0.06


class CandidateFiles(NamedTuple):
    entry: CorpusEntry
    paths: list[Path]
    source: Path
    """The prompt list or transcript that defines `entry`."""
    listed_directory: PurePosixPath | None = None
    """The directory of the recording, if the prompt list gives its path."""


def attach_files(
    items: Sequence[CandidateFiles | EntryFailure], index: FileIndex
) -> list[CorpusEntry | EntryFailure]:
    """Return the entries of `items` with their `recording`, `alignment` and `conflict` set."""
    rankings = [
        _rank_recordings(item, index.root) if isinstance(item, CandidateFiles) else []
        for item in items
    ]
    # These hold other versions of the recordings, such as synthesized ones.
    outranked = {
        path.parent
        for ranking in rankings
        for rank, path in ranking[1:]
        if ranking[0][0] < rank == UNRANKED
    }
    return [
        _attach_entry(item, ranking, outranked, index) if isinstance(item, CandidateFiles) else item
        for item, ranking in zip(items, rankings, strict=True)
    ]


def split_shared_texts(
    items: list[CandidateFiles | EntryFailure], index: FileIndex
) -> list[CandidateFiles | EntryFailure]:
    """Return an item for each speaker's directory, if several have recorded most of `items`."""
    candidates = [_list_best_recordings(item, index.root) for item in items]
    # Copies of one performance, such as resampled ones, have the same length.
    shared = [paths for paths in candidates if len(paths) > 1]
    if len(shared) < max(MIN_SHARED_TEXTS, len(items) / 2) or all(
        map(_have_equal_durations, shared[:5])
    ):
        return items
    if not (names := name_speaker_directories({p.parent for paths in candidates for p in paths})):
        return items
    results: list[CandidateFiles | EntryFailure] = []
    for item, recordings in zip(items, candidates, strict=True):
        if isinstance(item, EntryFailure) or not recordings:
            results.append(item)
            continue
        shares = dict(zip(names, distribute_files(list(names), item.paths), strict=True))
        for directory in (path.parent for path in recordings):
            entry = item.entry._replace(id=f"{names[directory]}_{item.entry.id}")
            paths = shares[directory] + index.by_stem.get(entry.id, [])
            results.append(item._replace(entry=entry, paths=paths))
    return results


def _list_best_recordings(item: CandidateFiles | EntryFailure, root: Path) -> list[Path]:
    """Return a recording from each directory of the best rank."""
    if isinstance(item, EntryFailure) or item.entry.speaker or item.entry.utt:
        return []
    ranking = _rank_recordings(item, root)
    return list({path.parent: path for rank, path in ranking if rank == ranking[0][0]}.values())


def _have_equal_durations(recordings: list[Path]) -> bool:
    first, *others = map(read_declared_duration, recordings)
    return not any(abs(other - first) > MAX_COPY_DIFFERENCE_SECONDS for other in others)


def _attach_entry(
    item: CandidateFiles, ranking: list[tuple[int, Path]], outranked: set[Path], index: FileIndex
) -> CorpusEntry:
    if not item.paths:
        return item.entry
    recordings = [path for rank, path in ranking if rank == ranking[0][0]]
    conflict = _find_conflict(
        [p for p in recordings[1:] if p.parent != recordings[0].parent], recordings
    )
    directory = recordings[0].parent if outranked and recordings else None
    if directory in outranked and _rank_directory(directory, item, index.root) == UNRANKED:
        conflict = f"no recording: {recordings[0]} is outside the corpus's audio directory"
    alignments = candidates = [
        p for p in item.paths if index.corrections and p in index.corrections
    ]
    alignments = list(filter(is_alignment, alignments))
    if not (alignments or item.entry.utt):
        alignments = list(filter(is_alignment, _find_alignments(item.paths, outranked)))
        candidates = [path for path in alignments if path.suffix.lower() == ".textgrid"]
    return item.entry._replace(
        recording=next(iter(recordings), item.entry.recording),
        alignment=next(iter(alignments), None),
        conflict=conflict or _find_conflict(candidates[1:], candidates),
    )


def _find_alignments(paths: list[Path], outranked: set[Path]) -> list[Path]:
    """Sort the alignments by format. Labels beside a synthesized recording describe that one."""
    return [
        path
        for suffix in ALIGNMENT_SUFFIXES
        for path in paths
        if path.name.lower().endswith(suffix)
        and not (suffix == ".lab" and path.parent in outranked)
    ]


def _find_conflict(candidates: list[Path], paths: list[Path]) -> str:
    """Return the cause of a failure if one of `candidates` differs from the first of `paths`."""
    for candidate in candidates:
        if not (
            candidate.is_file() and paths[0].is_file() and filecmp.cmp(paths[0], candidate, False)
        ):
            return f"ambiguous: both {paths[0]} and {candidate} have its name; remove one"
    return ""


def _rank_recordings(item: CandidateFiles, root: Path) -> list[tuple[int, Path]]:
    """Return each recording with the rank of its directory, best first, and then by format."""
    recordings = [path for path in item.paths if path.name.lower().endswith(RECORDING_SUFFIXES)]
    if len(recordings) < 2:  # the usual case needs no ranks
        return [(0, path) for path in recordings]
    recordings.sort(key=lambda path: RECORDING_SUFFIXES.index(path.suffix.lower()))
    ranks = [_rank_directory(path.parent, item, root) for path in recordings]
    return sorted(zip(ranks, recordings, strict=True), key=lambda pair: pair[0])


def _rank_directory(directory: Path, item: CandidateFiles, root: Path) -> int:
    """Prefer the listed directory, then a transcript's own, then the layout's audio directory."""
    base, listed = item.source.parent, item.listed_directory
    rank = _rank_in_layout(directory, base, item.source.suffix, item.source in item.paths, root)
    if listed and f"/{directory.as_posix()}".endswith(f"/{listed}"):
        return rank - (UNRANKED + 1) * (2 if directory == base / listed else 1)
    return rank


@lru_cache(maxsize=256)
def _rank_in_layout(
    directory: Path, base: Path, suffix: str, is_transcript: bool, root: Path
) -> int:
    """`base`, `suffix` and `is_transcript` describe the file that defines the utterance."""
    names = ("wav", *AUDIO_DIRECTORIES) if suffix == ".data" else AUDIO_DIRECTORIES
    parents = [path for path in (base, base.parent, root) if path.is_relative_to(root)]
    named = [parent / name for parent in parents for name in names]
    matches = [directory == path for path in ([base, *named] if is_transcript else [*named, base])]
    matches += [directory.is_relative_to(path) for path in named]
    return matches.index(True) if any(matches) else UNRANKED
