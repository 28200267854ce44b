"""The files of a corpus, indexed by the utterance that they are named after."""

import math
import os
import re
from collections import defaultdict
from collections.abc import Collection, Container, Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path, PurePosixPath

from festoon.corpus.manifest import CorpusEntry, EntryFailure
from festoon_core.errors import FestoonError
from festoon_core.staging import MANIFEST_NAME, find_edited_files, list_managed_files
from festoon_core.text import read_standard_input, read_text
from frontend.utterance import Seconds
from labels.formats.praat import parse_interval_tiers
from labels.formats.textgrid import MAX_TEXTGRID_BYTES
from labels.formats.tiers import PHONE_TIER_PATTERN, SpeakerTiers, group_tiers

RECORDING_SUFFIXES = (".wav", ".flac", ".aiff", ".aif", ".sph", ".au", ".ogg", ".opus", ".mp3")
"""In order of preference, for a recording that exists in several formats."""
UNSUPPORTED_AUDIO_SUFFIXES = (".m4a", ".m4b", ".mp4", ".aac", ".wma", ".webm", ".mkv", ".mov")
ALIGNMENT_SUFFIXES = (".textgrid", ".utt", ".lab")
"""In order of preference."""
DOCUMENT_SUFFIXES = (".srt", ".vtt", ".epub", ".docx", ".md", ".xhtml", ".html", ".htm")
"""Running transcripts other than plain text, in order of preference."""
MAX_TRANSCRIPT_BYTES = 16 << 20
MAX_ALIGNMENT_SECONDS = 120
STANDARD_INPUT = Path("standard input")

# The first three hold Festvox's synthesized prompts, whose times describe no recording.
_SKIPPED_DIRECTORIES = ("prompt-utt", "prompt-lab", "prompt-wav", "__MACOSX")
_DOCUMENTATION = re.compile(r"readme|licen[cs]e|copying|notice|changelog", re.IGNORECASE)
# As in VCTK, LibriSpeech and Festoon's outputs.
_METADATA = re.compile(
    r"(?i)(?:readme|licen[cs]e)[\W_].*|speaker.info|speakers|chapters|books|update|notes?|log"
    r"|report|unknown-words"
)
# As in LibriTTS, and in subtitles that name their language.
_TRANSCRIPT_INFIX = re.compile(r"\.(normalized|original)$")
_LANGUAGE_INFIX = re.compile(r"\.en(?:g|[-_]\w+)?$")
_MICROPHONE_SUFFIX = re.compile(r"_mic\d$")  # as in VCTK
_PHONE_TIER = re.compile(
    rf"""(?ix) "IntervalTier" \s* (?:name\s*=\s*)? "(?:[^"]*[^a-z0-9"])?(?:{PHONE_TIER_PATTERN})"
    \s* (?:xmin\s*=\s*)? \S+ \s+ (?:xmax\s*=\s*)? (\d+) [^"]* (?: "" [^"]* )*+ "[^\s"]*" """
)
_TIMED_LABELS = re.compile(r"\s*(#\s*\n|separator |signal |(\d+\s+\d+\s+\S+[^\n]*\n\s*){2})")
_FULL_CONTEXT = re.compile(r"\^\w+-\w+\+\w+=")


class FileIndex:
    """The files below `root`, shallowest first; or `root` alone, if it is not a directory.

    A recording, or a file that needs others beside it, stands for those files of its directory.
    Without `include_outputs`, Festoon's own output is omitted, except for corrected alignments.
    `output_directories` are about to be rewritten, so nothing in them is a correction.
    """

    def __init__(
        self, root: Path, output_directories: Collection[Path] = (), include_outputs: bool = False
    ) -> None:
        root = root.parent if root.name == "wav.scp" and root.is_file() else root
        self.root = STANDARD_INPUT if root == Path("-") else root
        self.is_directory = root.is_dir()
        self.corrections: set[Path] = set()
        self.include_outputs, self.has_outputs = include_outputs, False
        files = list(self._walk_files(output_directories)) if self.is_directory else [self.root]
        if not self.is_directory and (companions := _find_companions(root)):
            self.root, self.is_directory, files = root.parent, True, companions
        self.files = sorted(files, key=lambda path: (len(path.parts), path))
        self.by_stem: dict[str, list[Path]] = defaultdict(list)
        for path in (*self.files, *sorted(self.corrections)) if self.is_directory else ():
            self.by_stem[get_stem(path)].append(path)
        for stem in sorted(filter(_MICROPHONE_SUFFIX.search, self.by_stem)):
            if not self.has_recording(base := _MICROPHONE_SUFFIX.sub("", stem)):
                self.by_stem[base] += self.by_stem[stem]

    def has_recording(self, stem: str) -> bool:
        return any(map(is_recording, self.by_stem.get(stem, ())))

    def is_documentation(self, path: Path) -> bool:
        if _METADATA.fullmatch(path.stem) and not self.has_recording(path.stem):
            return self.has_outputs or any(map(is_recording, self.files))
        return bool(_DOCUMENTATION.fullmatch(path.stem))

    @cached_property
    def root_text(self) -> str:
        """The content of `root`, which may be a pipe and so is read once."""
        return read_standard_input() if self.root is STANDARD_INPUT else read_text(self.root)

    def find_by_suffix(self, *suffixes: str) -> list[Path]:
        return [path for path in self.files if path.suffix.lower() in suffixes]

    def find_by_name(self, *names: str) -> list[Path]:
        """Return the shallowest files that have the first of `names` that occurs."""
        for name in names:
            if paths := [path for path in self.files if path.name.lower() == name]:
                return [path for path in paths if len(path.parts) == len(paths[0].parts)]
        return []

    def find_transcripts(self) -> list[Path]:
        paths = [p for p in self.find_by_suffix(".txt", ".lab") if not self.is_documentation(p)]
        return [path for path in paths if path.suffix.lower() == ".txt" or _is_transcript(path)]

    def has_transcribed_recordings(self) -> bool:
        """Return whether most recordings have a transcript of their own name."""
        stems = {_MICROPHONE_SUFFIX.sub("", path.stem) for path in self.files if is_recording(path)}
        return 2 * len(stems.intersection(map(get_stem, self.find_transcripts()))) > len(stems)

    def find_documents(self) -> list[Path]:
        return [p for p in self.find_by_suffix(*DOCUMENT_SUFFIXES) if not self.is_documentation(p)]

    def find_unused_recordings(self, items: Sequence[CorpusEntry | EntryFailure]) -> list[Path]:
        """Return the recordings that `items` omit, counting several microphones' as one."""
        used = {item.recording for item in items if isinstance(item, CorpusEntry)}
        ids = {item.id for item in items}
        recordings = self.find_by_suffix(*RECORDING_SUFFIXES) if self.is_directory else []
        unused = [path for path in recordings if path not in used and path.stem not in ids]
        seen = {_get_take_key(path) for path in used if path} if unused else set()
        takes = {_get_take_key(path): path for path in reversed(unused)}
        return [path for key, path in reversed(takes.items()) if key not in seen]

    def _walk_files(self, output_directories: Collection[Path]) -> Iterator[Path]:
        """Yield every file except hidden ones and Festoon's output. Each link is followed once."""
        visited, managed = set(), set[Path]()
        outputs = {path.resolve() for path in output_directories}
        resolve_directory = cache(Path.resolve)

        def may_be_correction(path: Path) -> bool:
            has_suffix = path.suffix.lower() in ALIGNMENT_SUFFIXES
            return has_suffix and resolve_directory(path.parent) not in outputs

        for directory, subdirectories, names in os.walk(self.root, followlinks=True):
            if (real_path := os.path.realpath(directory)) in visited:
                subdirectories.clear()
                continue
            visited.add(real_path)
            subdirectories[:] = sorted(
                n for n in subdirectories if n[0] != "." and n not in _SKIPPED_DIRECTORIES
            )
            if MANIFEST_NAME in names:
                self.has_outputs = True
                managed |= set() if self.include_outputs else list_managed_files(Path(directory))
                self.corrections |= find_edited_files(Path(directory), may_be_correction)
            paths = [Path(directory, name) for name in names if name[0] != "."]
            yield from (path for path in paths if path not in managed)


def get_stem(path: Path) -> str:
    is_subtitles = path.name.endswith((".srt", ".vtt"))
    return (_LANGUAGE_INFIX if is_subtitles else _TRANSCRIPT_INFIX).sub("", path.stem)


def remove_microphone_sources(paths: list[Path]) -> list[Path]:
    """Drop each ID_mic1 file, such as an aligner's TextGrid, if `paths` also have ID."""
    stems = set(map(get_stem, paths))
    bases = (_MICROPHONE_SUFFIX.subn("", path.stem) for path in paths)
    return [
        p for p, (base, count) in zip(paths, bases, strict=True) if not (count and base in stems)
    ]


def _get_take_key(path: Path) -> str:
    return _MICROPHONE_SUFFIX.sub("", os.path.splitext(os.path.abspath(path))[0])  # noqa: PTH100, PTH122


def _find_companions(path: Path) -> list[Path]:
    """Return a recording and its transcripts, if `path` is one of those and no prompt list."""
    suffixes = (*RECORDING_SUFFIXES, ".srt", ".vtt", ".epub", ".docx", ".textgrid")
    if path.suffix.lower() not in suffixes or not path.is_file():
        return []
    siblings = [p for p in path.parent.iterdir() if p.name[0] != "." and p.is_file()]
    files = [sibling for sibling in siblings if get_stem(sibling) == get_stem(path)]
    if not is_recording(path):
        recordings = list(filter(is_recording, files))
        return [path, *recordings] if recordings else []
    if all(map(is_recording, files)) and sum(map(is_recording, siblings)) == 1:
        return siblings
    return files


def is_recording(path: Path) -> bool:
    return path.name.lower().endswith(RECORDING_SUFFIXES)


def read_declared_duration(recording: Path) -> Seconds:
    """Return the duration that the header declares, or NaN if `recording` is unreadable."""
    import soundfile

    try:
        return float(soundfile.info(recording).duration) if recording.is_file() else math.nan
    except soundfile.LibsndfileError, TypeError:  # the latter for a .raw file
        return math.nan


def strip_recording_suffix(name: str, stems: Container[str] = ()) -> PurePosixPath | None:
    """Return the relative path `name` without its suffix, or None if it names no recording.

    A path without a suffix must end in one of `stems`.
    """
    if not name.lower().endswith(RECORDING_SUFFIXES):
        has_stem = "/" in name and name.rpartition("/")[2] in stems
        return PurePosixPath(name.lstrip("./")) if has_stem else None
    return PurePosixPath(name.replace("\\", "/").lstrip("./").rpartition(".")[0])


def is_alignment(path: Path) -> bool:
    if (suffix := path.suffix.lower()) == ".lab":
        return bool(_TIMED_LABELS.match(read_head(path)))
    if suffix == ".textgrid" and not is_single_alignment(path):
        try:
            speakers = read_speaker_tiers([path])
        except FestoonError, OSError:
            return True  # its reader reports the error
        return not speakers or any(tiers.phones for tiers in speakers)
    return suffix in ALIGNMENT_SUFFIXES


def is_single_alignment(textgrid: Path) -> bool:
    """Return, without parsing it, whether `textgrid` has one phone tier, of a short recording."""
    try:
        text = read_text(textgrid, MAX_TEXTGRID_BYTES)
    except FestoonError, OSError:
        return True
    ends = _PHONE_TIER.findall(text)
    return len(ends) == 1 and int(ends[0][:9]) <= MAX_ALIGNMENT_SECONDS


def read_speaker_tiers(textgrids: Sequence[Path]) -> list[SpeakerTiers]:
    return group_tiers(
        (path, parse_interval_tiers(read_text(path, MAX_TEXTGRID_BYTES), path))
        for path in textgrids
    )


def _is_transcript(path: Path) -> bool:
    head = read_head(path)
    return not (_TIMED_LABELS.match(head) or _FULL_CONTEXT.search(head))


def read_head(path: Path) -> str:
    try:
        return read_text(path, MAX_TRANSCRIPT_BYTES)[:4000]
    except FestoonError, OSError:
        return ""  # it then counts as a transcript, whose reader reports the error
