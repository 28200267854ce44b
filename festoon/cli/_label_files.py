"""Input, output and per-utterance error reporting for the `labels` and `questions` commands."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import click

from festoon.cli._common import EXISTING_FILE
from festoon_core.atomic import is_stream, open_output
from festoon_core.errors import FestoonError, UsageError
from festoon_core.overwrite import OptionalPath, OutputKind, guard_overwrite
from festoon_core.parallel import track_progress
from festoon_core.staging import stage_directory
from frontend.en.phones import EN_US_PHONES
from frontend.language import PhoneSet
from hts_questions.hed import read_questions
from hts_questions.question import AnyQuestion
from labels.formats.base import LabelRecord
from labels.formats.inputs import iter_label_records

features_option = click.option(
    "--features",
    type=EXISTING_FILE,
    multiple=True,
    help="The Python file or table that declares your own fields in the labels.",
)


class LabelBatchRun:
    """Reads `paths`, reports each input that fails, and continues; any failure gives status 1."""

    def __init__(self, paths: Sequence[Path], phone_set: PhoneSet = EN_US_PHONES) -> None:
        self.phone_set = phone_set
        self.failure_count = 0
        self.records: list[LabelRecord] = []
        self.input_paths: set[OptionalPath] = set(paths)
        for result in track_progress(iter_label_records(paths, phone_set), "Reading"):
            if isinstance(result, LabelRecord):
                self.records.append(result)
                self.input_paths.add(result.path)
            else:
                self.report_failure(str(result))
                if result.location and result.location.source:
                    self.input_paths.add(Path(result.location.source))

    def report_failure(self, message: str) -> None:
        self.failure_count += 1
        click.echo(message, err=True)

    @contextmanager
    def catch_failure(self, record: LabelRecord) -> Iterator[None]:
        try:
            yield
        except UsageError:
            raise
        except FestoonError as error:
            self.report_failure(f"{record.location}: {error}")

    def render_records[T](self, render: Callable[[LabelRecord], T]) -> Iterator[tuple[str, T]]:
        """Yield each record's id and `render(record)`. A duplicate id is a failure."""
        records_by_id: dict[str, LabelRecord] = {}
        for record in track_progress(self.records, "Writing"):
            with self.catch_failure(record):
                if (first := records_by_id.setdefault(record.id, record)) is not record:
                    raise FestoonError(f"its output would replace that of {first.location}")
                yield record.id, render(record)

    def write_records(
        self,
        render: Callable[[LabelRecord], bytes],
        suffix: str,
        output: Path | None,
        force: bool,
        extra_files: Mapping[str, str] = {},
    ) -> None:
        """Write a file per record in the directory `output`, or one record to a file or stdout."""
        if output is None or is_file_path(output, suffix, ".txt"):
            if len(self.records) > 1:
                raise UsageError(f"-o must be a directory for {len(self.records)} utterances")
            self.write_file([content for _, content in self.render_records(render)], output, force)
            return
        names = {record.id + suffix for record in self.records} | extra_files.keys()
        written_count = 0
        with stage_directory(output, names, force, self.input_paths) as staging:
            staging.retained_names |= names  # a record that fails keeps its earlier output
            for utterance_id, content in self.render_records(render):
                staging.write(utterance_id + suffix, content)
                written_count += 1
            for name, text in extra_files.items():
                staging.write(name, text)
        self.report_summary(f"{written_count:,} written to {output}")

    def write_file(
        self, contents: list[bytes], output: Path | None, force: bool, header: bytes = b""
    ) -> None:
        """Write `header` and `contents`, one item per utterance, to `output` or stdout."""
        if output is None:
            click.echo(header + b"".join(contents), nl=False)
        elif contents:
            with (
                guard_overwrite({OutputKind.LABELS: output}, inputs=self.input_paths, force=force),
                open_output(output) as file,
            ):
                file.write(header + b"".join(contents))
        self.report_summary(f"{len(contents):,} written to {output}" if output else "")

    def report_summary(self, summary: str = "") -> None:
        """Print `summary` with the failure count, and exit with status 1 if that is not zero."""
        if summary:
            failures = f", {self.failure_count:,} failed" if self.failure_count else ""
            click.echo(summary + failures, err=True)
        if self.failure_count:
            raise click.exceptions.Exit(1)


def is_file_path(output: Path, *suffixes: str) -> bool:
    """Return whether `output` is a stream, a file, or a new path with one of `suffixes`."""
    if is_stream(output) or output.exists():
        return not output.is_dir()
    return output.suffix.lower() in map(str.lower, suffixes)


def is_voice_path(path: Path) -> bool:
    return path.suffix.lower() == ".htsvoice"


def load_questions(path: Path) -> list[AnyQuestion]:
    """Return the questions of a .hed file, or those in a voice's decision trees."""
    if not is_voice_path(path):
        return read_questions(path)
    from festoon.hmm.htsvoice import read_voice

    models = read_voice(path).iter_models()
    return list(dict.fromkeys(question for model in models for question in model.questions))
