"""Vectorize the same labels with nnmnkwii and with Festoon; compare the matrices and CPU times.

    pip install nnmnkwii
    python -m scripts.benchmark.compare_nnmnkwii DATA

Each library reads the question file once, then vectorizes one label file at a time. The last
column includes the time to read the label files.
"""

import time
import timeit
from collections.abc import Callable
from pathlib import Path

import click
import numpy as np
from nnmnkwii.frontend.merlin import linguistic_features
from nnmnkwii.io import hts

from hts_questions.hed import read_questions
from hts_questions.matrices import Vectoriser
from labels.label import Label, read_labels

# The label level and the subphone mode; None gives one row per phone.
CASES = [
    ("phone", None), ("state", None), ("state", "full"), ("phone", "coarse_coding"),
    ("phone", "minimal_phoneme"), ("state", "minimal_frame"), ("state", "state_only"),
    ("state", "frame_only"), ("state", "uniform_state"), ("state", "coarse_coding"),
]  # fmt: skip


def time_map[T, R](
    function: Callable[[T], R], items: list[T], repeats: int
) -> tuple[list[R], float]:
    """Return `function(item)` for each item, and the minimum CPU seconds for all of them."""
    timer = timeit.Timer(lambda: list(map(function, items)), "gc.enable()", time.process_time)
    return list(map(function, items)), min(timer.repeat(repeats, number=1))


def compare_case(questions: Path, paths: list[Path], subphone: str | None, repeats: int) -> str:
    question_set = hts.load_question_set(questions)
    vectoriser = Vectoriser(read_questions(questions))

    def run_reference(labels: hts.HTSLabelFile) -> np.ndarray:
        options = {"subphone_features": subphone, "add_frame_features": subphone is not None}
        return linguistic_features(labels, *question_set, **options)

    def run_festoon(labels: list[Label]) -> np.ndarray:
        return vectoriser.frames(labels, subphone) if subphone else vectoriser.phones(labels)

    reference_labels, reference_read_seconds = time_map(hts.load, paths, repeats)
    labels, read_seconds = time_map(read_labels, paths, repeats)
    expected, reference_seconds = time_map(run_reference, reference_labels, repeats)
    actual, seconds = time_map(run_festoon, labels, repeats)
    if not np.array_equal(np.concatenate(actual), np.concatenate(expected, dtype=np.float32)):
        raise click.ClickException(f"the matrices differ for subphone={subphone}")
    total_ratio = (reference_read_seconds + reference_seconds) / (read_seconds + seconds)
    times = f"{1e3 * reference_seconds:6.1f} ms {1e3 * seconds:6.2f} ms"
    return f"equal    {times} {reference_seconds / seconds:6.1f}x {total_ratio:12.1f}x"


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--questions", type=click.Path(exists=True, path_type=Path))
@click.option("--repeats", default=7)
def main(data: Path, questions: Path | None, repeats: int) -> None:
    questions = questions or data / "hts/merlin/questions/questions-radio_dnn_416.hed"
    click.echo(f"labels {'rows':16} matrices  nnmnkwii   Festoon   ratio  with reading")
    for level, subphone in CASES:
        paths = sorted((data / "hts/nnmnkwii").glob(f"*_{level}.lab"))
        result = compare_case(questions, paths, subphone, repeats)
        click.echo(f"{level:6} {subphone or 'phones':16} {result}")


if __name__ == "__main__":
    main()
