"""The output directory of make-labels: label files, MLFs, model lists and the report."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from festoon.audio.quality import RecordingQuality
from festoon.corpus.labelling import LabelledEntry
from festoon.corpus.manifest import EntryFailure
from festoon_core.staging import StagingArea
from festoon_core.tables import escape_cell
from labels.formats.mlf import MLF_HEADER, format_mlf_entry

REPORT_NAME = "report.tsv"
UNKNOWN_WORDS_NAME = "unknown-words.txt"
CLIP_DIRECTORY = "wav"
MANAGED_NAMES = (
    "full", "mono", "questions", "full.mlf", "mono.mlf", "full.list", "mono.list",
    REPORT_NAME, UNKNOWN_WORDS_NAME,
)  # fmt: skip
REPORT_COLUMNS = (
    "id", "status", "cause", "words", "phones", "seconds", "score", "unknown_words", "left_out",
    "place", "recording", "alignment", "speaker", *RecordingQuality._fields, "earlier_labels",
    "source", "start", "end", "text",
)  # fmt: skip

_TIMED_MODEL_NAME = re.compile(rb"^\d+ \d+ (.+)", re.MULTILINE)
_CLIP_NUMBER = re.compile(r"_\d{4,}(_\d+)?$")


def format_clip_name(clip_id: str) -> str:
    return f"{CLIP_DIRECTORY}/{clip_id}.wav"


@dataclass
class LabellingSummary:
    """The result of `make_labels`."""

    directory: Path
    labelled: int = 0
    """The number of utterances that were written."""
    word_count: int = 0
    phone_count: int = 0
    failures: list[EntryFailure] = field(default_factory=list)
    unknown_words: Counter[str] = field(default_factory=Counter)
    omissions: dict[str, list[str]] = field(default_factory=dict)
    """By utterance id, the text that has no pronunciation."""
    unlisted: list[Path] = field(default_factory=list)
    """Recordings that the prompt list omits."""
    unused_annotations: list[str] = field(default_factory=list)
    """Ids that a table of annotations has, but the corpus does not."""
    findings: list[str] = field(default_factory=list)
    """The defects of recordings that were labelled all the same, such as noise."""
    retained_ids: list[str] = field(default_factory=list)
    """Failed utterances whose labels from an earlier run remain, outside the MLFs and lists."""
    clip_count: int = 0
    """The number of labelled utterances that were cut from longer recordings."""


class ModelNameFilter:
    """Deduplicates names in 8 bytes each, where a set of labels would take 400."""

    def __init__(self) -> None:
        self._runs: list[NDArray[np.int64]] = []  # sorted hashes, each run under half the previous

    def format_new_names(self, names: list[bytes]) -> bytes:
        """Return a line for each of `names` that no earlier call has seen."""
        hashes, indices = np.unique(np.fromiter(map(hash, names), np.int64), return_index=True)
        for run in self._runs:
            is_new = run.take(np.searchsorted(run, hashes), mode="clip") != hashes
            hashes, indices = hashes[is_new], indices[is_new]
        while self._runs and len(self._runs[-1]) < 2 * len(hashes):
            hashes = np.sort(np.concatenate((self._runs.pop(), hashes)), kind="stable")
        if len(hashes):
            self._runs.append(hashes)
        return b"\n".join([*(names[index] for index in np.sort(indices).tolist()), b""])


class LabelDirectoryWriter:
    """Writes results batch by batch and updates `summary`, without keeping labels in memory."""

    def __init__(
        self, staging: StagingArea, summary: LabellingSummary, reports_text: bool = False
    ) -> None:
        """The report has the text of each clip and, with `reports_text`, of every utterance."""
        self._staging, self._summary, self._reports_text = staging, summary, reports_text
        self._filters = {"full": ModelNameFilter(), "mono": ModelNameFilter()}
        self._oov_pronunciations: dict[str, str] = {}
        self._earlier_ids = {path.stem for path in (summary.directory / "full").glob("*.lab")}
        self._earlier_clips: dict[str, list[str]] = {}  # by the id of their long recording
        for path in sorted((summary.directory / CLIP_DIRECTORY).glob("*.wav")):
            if match := _CLIP_NUMBER.search(path.stem):
                self._earlier_clips.setdefault(path.stem[: match.start()], []).append(path.stem)
        staging.write(REPORT_NAME, "\t".join(REPORT_COLUMNS) + "\n")
        for kind in self._filters:
            staging.write(f"{kind}.mlf", MLF_HEADER)

    def write_batch(self, results: Sequence[LabelledEntry | EntryFailure]) -> None:
        labelled = [result for result in results if isinstance(result, LabelledEntry)]
        for result in labelled:
            self._staging.write(f"full/{result.id}.lab", result.states or result.full)
            self._staging.write(f"mono/{result.id}.lab", result.mono)
            self._earlier_ids.discard(result.id)
        failures = [result for result in results if isinstance(result, EntryFailure)]
        for name in (format_clip_name(failure.id) for failure in failures if failure.recording):
            if self._staging.checksums.pop(name, None) is not None:  # a rejected clip
                (self._staging.directory / name).unlink()
        # HERest takes each label of an MLF for the name of a model, so these have no states.
        self._write_htk_files("full", {result.id: result.full for result in labelled})
        self._write_htk_files("mono", {result.id: result.mono for result in labelled})
        report = "".join(map(self._format_report_row, results))
        self._staging.write(REPORT_NAME, report.encode(errors="backslashreplace"))
        summary = self._summary
        summary.failures += failures
        summary.labelled += len(labelled)
        for result in labelled:
            summary.clip_count += result.origin is not None
            summary.word_count += result.word_count
            summary.phone_count += result.mono.count(b"\n")
            if result.oov_pronunciations:
                summary.unknown_words.update(result.oov_pronunciations.keys())
                self._oov_pronunciations |= result.oov_pronunciations
            if result.check and result.check.has_defect:
                summary.findings.append(f"{result.location}: {result.id}: {result.check.warning}")
            if result.omissions:
                summary.omissions[result.id] = result.omissions

    def write_unknown_words(self) -> None:
        """Write the out-of-vocabulary words, most frequent first, as a lexicon to correct."""
        counts = self._summary.unknown_words.most_common()
        lines = (f"{word}\t{self._oov_pronunciations[word]}\n" for word, _ in counts)
        self._staging.write(UNKNOWN_WORDS_NAME, "".join(lines))

    def _write_htk_files(self, kind: str, texts: dict[str, bytes]) -> None:
        names: list[bytes] = []
        for text in texts.values():
            names += (
                _TIMED_MODEL_NAME.findall(text) if text[:1].isdigit() else text[:-1].split(b"\n")
            )
        entries = (format_mlf_entry(entry_id, text.decode()) for entry_id, text in texts.items())
        self._staging.write(f"{kind}.mlf", "".join(entries))
        self._staging.write(f"{kind}.list", self._filters[kind].format_new_names(names))

    def _retain_labels(self, failure: EntryFailure) -> str:
        """Keep the earlier labels of `failure`; return their file names."""
        # A row without an id may be any utterance. Such failures come after all the labels.
        ids = sorted(self._earlier_ids & {failure.id} if failure.id else self._earlier_ids)
        ids += [i for i in self._earlier_clips.get(failure.id, ()) if i in self._earlier_ids]
        self._earlier_ids.difference_update(ids)
        self._summary.retained_ids += ids
        self._staging.retained_names |= {f"{kind}/{i}.lab" for kind in self._filters for i in ids}
        self._staging.retained_names.update(map(format_clip_name, ids))
        return " ".join(f"full/{entry_id}.lab" for entry_id in ids)

    def _format_report_row(self, result: LabelledEntry | EntryFailure) -> str:
        texts: dict[str, object] = {
            "id": result.id,
            "place": result.location,
            "speaker": result.speaker,
        }
        numbers: dict[str, str] = {}
        if isinstance(result, EntryFailure):
            texts |= {"status": "failed", "cause": result.cause}
            texts["earlier_labels"] = self._retain_labels(result)
        else:
            texts |= {
                "status": "warning" if result.check and result.check.has_defect else "ok",
                "cause": result.check and result.check.warning,
                "alignment": result.check and result.check.alignment,
                "unknown_words": " ".join(result.oov_pronunciations),
                "left_out": " ".join(result.omissions),
                "text": result.text if result.origin or self._reports_text else "",
            }
            numbers = {
                "words": str(result.word_count),
                "phones": str(result.mono.count(b"\n")),
                "seconds": _format_number(result.seconds),
            }
        if check := result if isinstance(result, EntryFailure) else result.check:
            numbers |= {"score": _format_number(check.score), **check.quality.format_cells()}
            texts |= {"recording": check.recording, "unspoken_words": check.quality.unspoken_words}
        if origin := result.origin:
            clip = self._summary.directory / format_clip_name(result.id)
            texts |= {"source": origin.recording, "recording": texts["status"] != "failed" and clip}
            numbers |= {"start": _format_number(origin.start), "end": _format_number(origin.end)}
        cells = numbers | {name: _format_text(str(text)) for name, text in texts.items() if text}
        return "\t".join(cells.get(column, "") for column in REPORT_COLUMNS) + "\n"


def _format_text(text: str) -> str:
    """A quotation mark opens a quoted cell only at the start, so other cells stay as they are."""
    cell = escape_cell(text)
    return '"' + cell.replace('"', '""') + '"' if cell.startswith('"') else cell


def _format_number(value: float) -> str:
    return "" if math.isnan(value) else f"{value:.3f}"
