"""The output directory of an export: its files, its settings and its report."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from festoon.corpus.exports.base import DirectorySummary, ExportSettings
from festoon.corpus.exports.naming import ExportSpeaker
from festoon.corpus.exports.registry import EXPORT_FORMATS
from festoon.corpus.exports.rendering import RenderedBatch, encode_text, join_contents
from festoon.corpus.label_directory import ModelNameFilter
from festoon.corpus.manifest import EntryFailure, truncate_lines
from festoon_core.errors import FestoonError
from festoon_core.overwrite import OptionalPath
from festoon_core.staging import StagingArea, list_managed_files, stage_directory
from festoon_core.text import read_text

FORMAT_VERSION = 1
SETTINGS_NAME, REPORT_NAME = "export.json", "export.log"
MAX_SETTINGS_BYTES = 1 << 16


@dataclass
class ExportSummary:
    """The result of `export`."""

    directory: Path
    sample_rate: int
    ids_by_speaker: dict[str, list[str]] = field(default_factory=dict)
    """The utterances that were written, by their ids in the export."""
    seconds: float = 0.0
    renamed: dict[str, str] = field(default_factory=dict)
    """The new form of each id that the format could not hold."""
    failures: list[EntryFailure] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)
    """The defects of recordings that were exported all the same, such as noise."""
    unlisted: list[Path] = field(default_factory=list)
    """Recordings that the prompt list omits."""

    @property
    def exported(self) -> int:
        """The number of utterances that were written."""
        return sum(map(len, self.ids_by_speaker.values()))


class ExportWriter:
    """Writes batches as they come and updates `summary`, without keeping their contents."""

    def __init__(self, staging: StagingArea, format_name: str, settings: ExportSettings) -> None:
        self._staging, self._format_name, self._settings = staging, format_name, settings
        self._filters: dict[str, ModelNameFilter] = defaultdict(ModelNameFilter)
        self._subdirectories: dict[str, dict[str, list[str]]] = defaultdict(dict)
        self.summary = ExportSummary(settings.directory, settings.sample_rate)

    def write_batch(self, batch: RenderedBatch) -> None:
        self._write_files(batch.subdirectory, batch.files)
        for result in batch.results:
            if isinstance(result, EntryFailure):
                self.summary.failures.append(result)
                continue
            ids = self.summary.ids_by_speaker.setdefault(batch.speaker, [])
            self._subdirectories[batch.subdirectory][batch.speaker] = ids
            ids.append(result.id)
            self.summary.seconds += result.seconds
            if result.id != result.source_id:
                self.summary.renamed[result.source_id] = result.id

    def write_directory_files(
        self, question_files: Mapping[str, str], test_labels: Mapping[str, str]
    ) -> None:
        """Complete the export. Raise `FestoonError` if it has no utterance."""
        if not self.summary.exported:
            errors = truncate_lines(list(map(str, self.summary.failures)))
            raise FestoonError("\n".join(["nothing was exported:", *errors]))
        if format_directory := EXPORT_FORMATS[self._format_name].format_directory:
            for subdirectory, ids in self._subdirectories.items():
                settings = self._settings._replace(directory=self.summary.directory / subdirectory)
                files = format_directory(
                    DirectorySummary(ids, question_files, test_labels), settings
                )
                self._write_files(subdirectory, join_contents([files]))
        self._staging.write(SETTINGS_NAME, self._format_settings())
        self._staging.write(REPORT_NAME, encode_text("".join(self._iter_report_lines())))

    def _write_files(self, subdirectory: str, files: Mapping[str, bytes]) -> None:
        """An HTK model list names each model once."""
        for name, content in files.items():
            path = subdirectory + name
            if name.endswith(".list"):
                content = self._filters[path].format_new_names(content.splitlines())
            self._staging.write(path, content)

    def _format_settings(self) -> str:
        settings = self._settings
        record: dict[str, object] = {"version": FORMAT_VERSION, "format": self._format_name}
        record["sample_rate"] = settings.sample_rate
        if analysis := settings.analysis_format:
            record |= {"hop": analysis.hop_length, "order": analysis.order, "alpha": analysis.alpha}
            record["dialect"] = settings.layout.dialect
        elif settings.hop:
            record["hop"] = settings.hop
        return json.dumps(record, indent=1) + "\n"

    def _iter_report_lines(self) -> Iterator[str]:
        summary = self.summary
        yield f"Exported {summary.exported:,} utterances; {len(summary.failures):,} failed\n"
        yield from (f"Error: {failure}\n" for failure in summary.failures)
        yield from (f"Warning: {finding}\n" for finding in summary.findings)
        yield from (f"Renamed: {old} -> {new}\n" for old, new in summary.renamed.items())


@contextmanager
def open_export(
    format_name: str,
    settings: ExportSettings,
    speakers: Sequence[ExportSpeaker],
    force: bool,
    inputs: Iterable[OptionalPath],
) -> Iterator[ExportWriter]:
    """Stage an export, which replaces an earlier one in the same format.

    The earlier files of an utterance that now fails are kept, though no list names them.
    """
    directory = settings.directory
    earlier_files, earlier_format = list_managed_files(directory), _read_format_name(directory)
    if earlier_format != format_name and not force and any(map(Path.exists, earlier_files)):
        kind = f"a {earlier_format} export" if earlier_format else "another command's output"
        raise FestoonError(f"holds {kind}; choose another directory, or use --force", directory)
    earlier_names = [p.relative_to(directory) for p in earlier_files] if earlier_format else []
    names = {SETTINGS_NAME, REPORT_NAME, *(name.parts[0] for name in earlier_names)}
    names |= {
        speaker.subdirectory + template.format(id=speaker.export_ids[entry.id])
        for speaker in speakers
        for template in EXPORT_FORMATS[format_name].top_level_names
        for entry in (speaker.entries if "{id}" in template else speaker.entries[:1])
    }
    with stage_directory(directory, names, force, inputs) as staging:
        yield (writer := ExportWriter(staging, format_name, settings))
        if earlier_format == format_name:
            export_ids = speakers[0].export_ids
            failed_ids = {export_ids.get(f.id, f.id) for f in writer.summary.failures}
            staging.retained_names |= {n.as_posix() for n in earlier_names if n.stem in failed_ids}


def _read_format_name(directory: Path) -> str | None:
    with suppress(FestoonError, OSError, ValueError, KeyError, TypeError):
        name = json.loads(read_text(directory / SETTINGS_NAME, MAX_SETTINGS_BYTES))["format"]
        return name if name in EXPORT_FORMATS else None
    return None
