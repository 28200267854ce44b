"""Recordings that each have a transcript, a TextGrid, subtitles or a book, at any depth."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from festoon.corpus.attachments import CandidateFiles, attach_files, split_shared_texts
from festoon.corpus.directories import distribute_files, list_distinctive_parts
from festoon.corpus.file_index import (
    DOCUMENT_SUFFIXES,
    MAX_TRANSCRIPT_BYTES,
    RECORDING_SUFFIXES,
    FileIndex,
    get_stem,
    is_recording,
    is_single_alignment,
    read_declared_duration,
    read_speaker_tiers,
    remove_microphone_sources,
)
from festoon.corpus.manifest import Corpus, CorpusEntry, EntryFailure, build_corpus
from festoon.corpus.textgrid_utterances import split_utterances
from festoon_core.errors import FestoonError, SourceLocation
from festoon_core.text import read_text

SOURCE_SUFFIXES = (".utt", ".txt", ".lab", ".textgrid", *DOCUMENT_SUFFIXES)
"""In order of preference, except that a .lab beside a .txt wins."""
SAMPLE_RATES = (8000, 16000, 22050, 24000, 32000, 44100, 48000)
MIN_RANGE_SAMPLES = 4000
MAX_END_ERROR_SECONDS = 0.02

_SAMPLE_RANGE = re.compile(r"(\d{1,9})[ \t]+(\d{4,9})[ \t]+(?=\S)")

type EntryReader = Callable[[str, Path], CorpusEntry]


def find_sources(index: FileIndex) -> list[Path]:
    paths = remove_microphone_sources(index.find_transcripts() + index.find_by_suffix(".textgrid"))
    documents = index.find_documents()
    paths += [path for path in documents if index.has_recording(get_stem(path))]
    has_recordings = any(map(is_recording, index.files))
    return paths or (documents if len(documents) == 1 and has_recordings else [])


def read_sources(sources: list[Path], index: FileIndex) -> Corpus:
    if len(sources) == 1 and not index.has_recording(get_stem(sources[0])):
        recordings = index.find_by_suffix(*RECORDING_SUFFIXES)
        if len(recordings) == 1:  # the two files belong together, whatever their names
            index.by_stem[get_stem(sources[0])] += recordings
        elif recordings and sources[0].suffix.lower() in (".txt", *DOCUMENT_SUFFIXES):
            entry = CorpusEntry("", "", SourceLocation(sources[0]), document=sources[0])
            groups = _group_files(recordings, index)
            items = [CandidateFiles(entry._replace(id=n), paths, p) for n, p, paths in groups]
            return build_corpus(attach_files(items, index))
    corpus = read_utterance_files(sources, index, _read_entry)
    corpus.entries = list(_remove_sample_ranges(corpus.entries, index))
    return corpus


def _remove_sample_ranges(entries: list[CorpusEntry], index: FileIndex) -> Iterator[CorpusEntry]:
    """Remove TIMIT's "START END " prefix, if other files confirm that it counts samples."""
    matches = [_SAMPLE_RANGE.match(entry.text) for entry in entries]
    is_timit = 2 * sum(match[1] == "0" for match in matches if match) > max(len(entries), 2)
    for entry, match in zip(entries, matches, strict=True):
        if match and int(match[2]) - int(match[1]) >= MIN_RANGE_SAMPLES:
            suffixes = {p.suffix.lower() for p in index.by_stem.get(entry.source_path.stem, [])}
            if is_timit or suffixes & {".phn", ".wrd"} or _is_sample_count(int(match[2]), entry):
                entry = entry._replace(text=entry.text[match.end() :])
        yield entry


def _is_sample_count(number: int, entry: CorpusEntry) -> bool:
    """The recording may have been resampled, so each of `SAMPLE_RATES` is tried."""
    duration = read_declared_duration(entry.source_path)
    return any(abs(number / rate - duration) <= MAX_END_ERROR_SECONDS for rate in SAMPLE_RATES)


def _read_entry(entry_id: str, path: Path) -> CorpusEntry:
    entry, suffix = CorpusEntry(entry_id, "", SourceLocation(path)), path.suffix.lower()
    if suffix in DOCUMENT_SUFFIXES:
        return entry._replace(document=path)
    if suffix == ".textgrid":
        return entry
    return entry._replace(text=read_text(path, MAX_TRANSCRIPT_BYTES).strip())


def read_utterance_files(sources: list[Path], index: FileIndex, read_entry: EntryReader) -> Corpus:
    """Read a layout that has a file for each recording, calling `read_entry(id, path)`."""
    results: list[CandidateFiles | EntryFailure] = []
    for entry_id, path, candidates in _group_files(sources, index):
        try:
            results.append(CandidateFiles(read_entry(entry_id, path), candidates, path))
        except (FestoonError, OSError) as error:
            results.append(EntryFailure(entry_id, None, str(error)))
    results = split_shared_texts(results, index)
    attached, items = attach_files(results, index), list[CorpusEntry | EntryFailure]()
    for result, item in zip(results, attached, strict=True):
        if isinstance(result, CandidateFiles) and isinstance(item, CorpusEntry):
            items += _apply_textgrids(item, result, index)
        else:
            items.append(item)
    for path in index.find_unused_recordings(attached):
        location, cause = SourceLocation(path), "it has no transcript"
        items.append(EntryFailure(path.stem, location, cause, recording=path))
    corpus = build_corpus(items)
    corpus.sources = sources
    return corpus


def _group_files(sources: list[Path], index: FileIndex) -> list[tuple[str, Path, list[Path]]]:
    """Return the id, the preferred source and all the files of each recording."""
    by_stem: dict[str, dict[Path, Path]] = defaultdict(dict)
    for path in sorted(sources, key=_rank_source):
        by_stem[get_stem(path)].setdefault(path.parent, path)
    groups = []
    for stem, by_directory in by_stem.items():
        paths = _remove_other_versions(list(by_directory.values()), index.by_stem[stem])
        if len(paths) == 1:
            groups.append((stem, paths[0], _remove_other_recordings(paths[0], index.by_stem[stem])))
            continue
        # The same name in another directory is another utterance.
        shares = distribute_files([path.parent for path in paths], index.by_stem[stem])
        for path, files in zip(paths, shares, strict=True):
            parts = path.parent.relative_to(index.root).parts
            if any(is_recording(file) and file.parent != path.parent for file in files):
                parts = list_distinctive_parts(path.parent, index.root)
            entry_id = "_".join([*parts, stem])
            others = index.by_stem.get(entry_id, []) if parts else []
            groups.append((entry_id, path, files + others))
    return sorted(groups, key=lambda group: group[1].with_name(get_stem(group[1])))


def _rank_source(path: Path) -> int:
    suffix = path.suffix.lower().replace(".lab", ".txt")
    return SOURCE_SUFFIXES.index(suffix) if suffix in SOURCE_SUFFIXES else 0


def _remove_other_versions(paths: list[Path], files: list[Path]) -> list[Path]:
    """Keep the transcripts, and each other source that is the best for a recording of its own."""
    if len(paths) == 1:
        return paths
    if not (directories := _list_audio_directories(files)):
        return [path for path in paths if _rank_source(path) == _rank_source(paths[0])]
    shares = distribute_files(directories, paths) if len(directories) > 1 else [paths]
    best = {share[0] for share in shares if share} or {paths[0]}
    return [path for path in paths if path in best or _rank_source(path) <= 1]


def _remove_other_recordings(source: Path, files: list[Path]) -> list[Path]:
    """Keep only the recording in the directory that is parallel to that of `source`, if any is."""
    directories = _list_audio_directories(files)
    shares = distribute_files(directories, [source]) if len(directories) > 1 else []
    own = [directory for directory, share in zip(directories, shares, strict=False) if share]
    if not own or not list_distinctive_parts(own[0], Path(os.path.commonpath(directories))):
        return files
    return [file for file in files if file.parent not in directories or file.parent in own]


def _list_audio_directories(files: list[Path]) -> list[Path]:
    return list(dict.fromkeys(file.parent for file in files if is_recording(file)))


def _apply_textgrids(
    entry: CorpusEntry, files: CandidateFiles, index: FileIndex
) -> Iterator[CorpusEntry | EntryFailure]:
    """Yield `entry`, or the utterances of its TextGrids if it has no text or they are several."""
    grids = [path for path in files.paths if path.suffix.lower() == ".textgrid"]
    is_source = files.source.suffix.lower() == ".textgrid"
    if not is_source and (entry.utt or not grids or is_single_alignment(grids[0])):
        yield entry
        return
    grids.sort(key=lambda path: path not in index.corrections)
    try:
        speakers = [tiers for tiers in read_speaker_tiers(grids) if tiers.utterances or tiers.words]
    except (FestoonError, OSError) as error:
        yield entry.make_failure(str(error))._replace(location=None)
        return
    template = entry._replace(location=SourceLocation(files.source), document=None)
    items = split_utterances(template, speakers) if speakers else []
    if is_source and not items:
        yield entry.make_failure("the TextGrid has no tier with words or sentences")
    elif is_source or len(items) > 1:
        for item in items:  # labels of another format may give the phones of a whole recording
            if isinstance(item, CorpusEntry) and not (item.segment or item.alignment):
                item = item._replace(alignment=entry.alignment)
            yield item
    else:
        yield entry
