"""Writes a stream of speech incrementally: its audio, timings and plot."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path

from festoon.audio.writing import open_audio
from festoon.synthesis.plot import MAX_PLOT_SECONDS, PLOT_FORMATS, draw
from festoon.synthesis.speech import Speech, Timing, concatenate_speech
from festoon_core.atomic import is_stream, open_output
from festoon_core.errors import UsageError
from festoon_core.overwrite import OutputKind, check_not_inputs, guard_overwrite
from festoon_core.tables import escape_cell

TIMINGS_VERSION = 1


def record(
    pieces: Iterable[Speech],
    path: Path | str,
    format: str | None = None,
    timings: Path | str | None = None,
    plot: Path | str | None = None,
    *,
    force: bool = False,
) -> list[str]:
    """Write a stream of speech to one audio file, in constant memory.

    Args:
        pieces: The result of `stream`.
        path: The audio file, or "-" for standard output.
        format: wav, flac, ogg, mp3 or raw; by default, the suffix of `path`.
        timings: A .json or .tsv file for the times of words, phones and marks.
        plot: A .png, .svg or .pdf file for the result of `draw`.
        force: Whether to replace files that are not Festoon's unedited outputs of the same kind.

    Returns:
        The substrings of the text that could not be read aloud.

    Raises:
        FestoonError: A format is unsupported, or a file is not writable or needs `force`.
    """
    outputs = {OutputKind.AUDIO: Path(path), OutputKind.TIMINGS: timings, OutputKind.PLOT: plot}
    output_paths = [Path(path) for path in outputs.values() if path and not is_stream(path)]
    plotted: list[Speech] = []
    omissions: list[str] = []
    checked_paths: Sequence[Path] = ()
    with guard_overwrite(outputs, force=force), ExitStack() as stack:
        first = next(chunks := iter(pieces))
        write_timings = stack.enter_context(_open_timings(Path(timings))) if timings else None
        if plot:
            if (plot_format := Path(plot).suffix[1:].lower()) not in PLOT_FORMATS:
                raise UsageError("unsupported plot format; expected png, svg or pdf", plot)
            plot_file = stack.enter_context(open_output(plot))
        write_samples = stack.enter_context(open_audio(path, first.sample_rate, format))
        for chunk in chain([first], chunks):
            if chunk.input_paths != checked_paths:  # markup loads voices on demand
                check_not_inputs(output_paths, checked_paths := chunk.input_paths)
            write_samples(chunk.samples)
            omissions += chunk.omissions
            if write_timings:
                write_timings(chunk)
            if plot and chunk.phones[0].start < MAX_PLOT_SECONDS:
                plotted.append(chunk)
        if plot:
            draw(concatenate_speech(plotted)).savefig(plot_file, format=plot_format)
    return omissions


@contextmanager
def _open_timings(path: Path) -> Iterator[Callable[[Speech], None]]:
    is_json = path.suffix.lower() != ".tsv"
    if path.suffix.lower() not in (".json", ".tsv", ""):
        raise UsageError(f"{path}: unsupported timings format; expected .json or .tsv")
    separator = "\n"

    def write_timings(speech: Speech) -> None:
        nonlocal separator
        by_kind = {"mark": speech.marks, "word": speech.words, "phone": speech.phones}
        rows = [(kind, timing) for kind, timings in by_kind.items() for timing in timings]
        for row in sorted(rows, key=lambda row: row[1].start):
            file.write((separator + _format_row(*row, is_json)).encode())
            separator = ",\n" if is_json else "\n"
        file.flush()

    with open_output(path) as file:
        json_header = f'{{"version": {TIMINGS_VERSION}, "timings": ['
        file.write(json_header.encode() if is_json else b"kind\tname\tstart\tend")
        yield write_timings
        file.write(b"\n]}\n" if is_json else b"\n")


def _format_row(kind: str, timing: Timing, is_json: bool) -> str:
    if is_json:
        return json.dumps({"kind": kind, **timing._asdict()}, ensure_ascii=False)
    name = escape_cell(timing.name)
    if '"' in name:
        name = '"' + name.replace('"', '""') + '"'
    return f"{kind}\t{name}\t{timing.start}\t{timing.end}"
