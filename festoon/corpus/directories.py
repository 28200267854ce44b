"""What directory names say about utterances: whose they are, and which files belong together."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from festoon.corpus.manifest import Corpus, CorpusEntry, EntryFailure

MIN_SHARED_TEXT_FRACTION = 0.5
"""Numbered directories with this fraction of their texts in common are speakers."""

# Directories for a kind of file, which hold the same utterances as their siblings.
_FILE_KIND = re.compile(
    r"""(?ix) (?: wav(?:e?s)? | audios? | clips? | flacs? | mp3s? | oggs? | recordings? | sounds?
    | txts? | texts? | trans(?:cript(?:ion)?s?)? | prompts? | lab(?:el)?s? | (?:text)?grids?
    | align(?:ed|ments?) | utts? | etc | festival | subtitles? | srt | vtt | mfa
    ) (?: [\W_\d] .* | files )?"""
)
# Directories for a part of the data. A speaker's name may come first, as in "ann_session2".
_SUBSET = re.compile(
    r"""(?ix) (?: (?P<owner>.*?) [\W_]+ )?? \d*
    (?: train(?:ing)? | dev | test(?:ing)? | val(?:id(?:ation|ated)?)?
    | eval | chap(?:ter)?s? | books? | parts? | sessions? | takes? | retakes? | pickups? | batch
    | dis[ck] | vol(?:ume)? | episodes? | scenes? | sections? | stor(?:y|ies) | day | week | sets?
    | (?:mon|tues|wednes|thurs|fri|satur|sun)day | morning | afternoon | evening | old | new
    | first | second | extras? | more | misc | other | main | raw | noisy | final | data | corpus
    | sentences | words | questions | numbers | mixed | neutral | happy | sad | angry
    | calm | excited | surprised? | amused | sleepy | disgusted | whisper(?:ed)? | mic
    ) (?: [\W_\d] .* )?
    | (?P<dated>.*?) [\W_]* (?:19|20)\d\d[-_.]?[01]\d[-_.]?[0-3]\d .* | clean | speakers | voices"""
)
_OTHER_VERSION = re.compile(
    r"(?i)(?<![a-z])(?:gen(?:erated)?|tts|out(?:put)?|copy)(?![a-z])|synth|trim|orig(?:inal|$)"
    r"|backup|edit|process|nois|normali"
)
_SEXES = ("female", "male")
_NUMBERED = re.compile(r"([^\W\d_]*)[\W_]*(\d+)")
_SPEAKER_PREFIX = re.compile(
    r"(?i)[fmps]|sp|spkr?|speaker|voice|reader|talker|actor|narrator|user|person|subj(?:ect)?|id|vp"
)
_VCTK_STEM = re.compile(r"(p\d{3})_\d{3}(?:_mic\d)?")
_LIBRIVOX_STEM = re.compile(r"(\d+)[-_](\d+)[-_]\d.*")  # reader, chapter, utterance
_FESTVOX_VOICE = re.compile(r"cmu_[a-z]+_([a-z]+)_arctic")


def list_distinctive_parts(directory: Path, root: Path) -> tuple[str, ...]:
    """Return the names from `root` to `directory`, except those for a kind of file."""
    parts = directory.relative_to(root).parts if directory.is_relative_to(root) else directory.parts
    return tuple(part for part in parts if not _FILE_KIND.fullmatch(part))


def distribute_files(directories: Sequence[Path], paths: Iterable[Path]) -> list[list[Path]]:
    """Return, for each of `directories`, the `paths` that are in it or in a parallel directory.

    `wav/ann` and `aligned/ann` are parallel to `txt/ann`, and `ann/wav` to `ann/txt`.
    """
    part_sets = [set(list_distinctive_parts(directory, Path())) for directory in directories]
    names = set.union(*part_sets) - set.intersection(*part_sets)
    keys = [tuple(part for part in directory.parts if part in names) for directory in directories]
    is_parallel = len(set(keys)) == len(keys)
    groups: dict[object, list[Path]] = defaultdict(list)
    for path in paths:
        key = tuple(part for part in path.parent.parts if part in names)
        groups[key if is_parallel else path.parent].append(path)
    return [groups[key] for key in (keys if is_parallel else directories)]


def infer_speakers(corpus: Corpus) -> Corpus:
    """Name the speakers after the files or directories, unless `corpus` already names any."""
    entries, is_tentative = corpus.entries, False
    if not any(entry.speaker for entry in entries):
        paths = [entry.source_path for entry in entries]
        if not (names := _parse_file_names(paths)) and (
            names := _choose_directories(paths, entries)
        ):
            is_serial = all(map(_is_speaker_serial, set(names)))
            is_tentative = not (is_serial or _has_shared_texts(entries, names))
        if names:
            entries = [e._replace(speaker=name) for e, name in zip(entries, names, strict=True)]
    failures = _infer_failure_speakers(corpus.failures, entries)
    return replace(corpus, entries=entries, failures=failures, has_tentative_speakers=is_tentative)


def name_speaker_directories(directories: Collection[Path]) -> dict[Path, str]:
    """Return a name for each of `directories`, or none unless each looks like another speaker's."""
    root = Path(os.path.commonpath([directory.absolute() for directory in directories]))
    names = {d: "_".join(_list_owner_names(d, root)) for d in directories}
    distinct = set(names.values()) - {""}
    is_valid = len(distinct) == len(names) and not any(map(_OTHER_VERSION.search, distinct))
    return names if is_valid and not _is_series(distinct) else {}


def _infer_failure_speakers(
    failures: list[EntryFailure], entries: list[CorpusEntry]
) -> list[EntryFailure]:
    """Give each failure the speaker that its directory or its file is named after, if any."""
    names = {entry.speaker for entry in entries} - {""}

    def find_speaker(failure: EntryFailure) -> str:
        path = Path((failure.location and failure.location.source) or failure.id)
        parts = names.intersection(path.parent.parts) or _parse_file_names([path])
        return failure.speaker or min(parts, default="")

    return [f._replace(speaker=find_speaker(f)) for f in failures] if names else failures


def _parse_file_names(paths: list[Path]) -> list[str]:
    """Return the speakers, if every file is named as in VCTK, LibriSpeech or LibriTTS."""
    names = []
    for path in paths:
        if match := _LIBRIVOX_STEM.fullmatch(path.stem):
            match = match if match[2] == path.absolute().parent.name else None
        elif not (match := _VCTK_STEM.fullmatch(path.stem)):
            match = re.match(r"(s5)_\d{3}", path.stem)
        if not match:
            return []
        names.append(match[1])
    return names


def _choose_directories(paths: list[Path], entries: list[CorpusEntry]) -> list[str]:
    """Return the names at the shallowest level of directories that has several speakers."""
    if len({str(path).rpartition(os.sep)[0] for path in paths}) < 2:  # faster than Path.parent
        return []
    parents = [path.parent for path in paths]
    unique = set(parents)
    root = Path(os.path.commonpath([parent.absolute() for parent in unique]))
    list_names = cache(partial(_list_owner_names, root=root))
    for level in range(max(len(list_names(parent)) for parent in unique)):
        names = ["".join(list_names(parent)[level : level + 1]) for parent in parents]
        distinct = set(names) - {""}
        if len(distinct) > 1 and (not _is_series(distinct) or _has_shared_texts(entries, names)):
            return [_FESTVOX_VOICE.sub(r"\1", name) for name in names]
    return []


def _list_owner_names(directory: Path, root: Path) -> list[str]:
    """Return the names from `root` to `directory` that may be a speaker's."""
    parts = list_distinctive_parts(directory.absolute(), root)
    names = list(filter(None, map(_remove_subset, parts)))
    return names[1:] if names[1:] and names[0].lower() in _SEXES else names


def _remove_subset(name: str) -> str:
    match = _SUBSET.fullmatch(name)
    return (match["owner"] or match["dated"] or "") if match else name


def _is_speaker_serial(name: str) -> bool:
    match = _NUMBERED.match(name)
    return bool(match and _SPEAKER_PREFIX.fullmatch(match[1]))


def _is_series(names: Collection[str]) -> bool:
    """Return whether `names` count something other than speakers: ch1 and ch2, or 01 and 02."""
    matches = [match for name in names if (match := _NUMBERED.match(name))]
    prefixes = {match[1].lower() for match in matches}
    if len(matches) < len(names) or len(prefixes) > 1 or all(map(_is_speaker_serial, names)):
        return False
    numbers = [int(match[2][:18]) for match in matches]
    return prefixes != {""} or max(numbers) <= 2 * len(numbers)


def _has_shared_texts(entries: list[CorpusEntry], names: list[str]) -> bool:
    readers = defaultdict(set)
    for entry, name in zip(entries, names, strict=True):
        readers[entry.text or entry.id].add(name)
    shared_count = sum(len(readers[entry.text or entry.id]) > 1 for entry in entries)
    return shared_count >= MIN_SHARED_TEXT_FRACTION * len(entries)
