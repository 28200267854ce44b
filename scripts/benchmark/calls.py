"""Timing the Python API, in one process that has already loaded its models."""

import tempfile
import timeit
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from statistics import median
from typing import NamedTuple

import festoon
from scripts.benchmark.cases import (
    EXAMPLES,
    SENTENCE,
    STOCK_VOICE,
    get_alice_path,
    get_novel_path,
    read_benchmark_sentences,
)
from scripts.benchmark.measure import MAX_RUN_COUNT, TIME_BUDGET_SECONDS

TABLE_HEADER = "| Call | Small input | Time | Large input | Time |\n|---|---|--:|---|--:|"


class ApiCall(NamedTuple):
    name: str
    function: Callable
    inputs: dict[str, object]
    """The small and the large input, by description."""


def _make_calls(data: Path, directory: Path) -> Iterator[ApiCall]:
    texts = read_benchmark_sentences(data)
    documents = {"a sentence": SENTENCE, "1,000 sentences": "\n\n".join(texts[:1000])}
    front_end, layout = festoon.FrontEnd(), festoon.labels.layout()
    yield ApiCall("FrontEnd.document", lambda text: list(front_end.document(text)), documents)

    def compute_contexts(utterances: list[festoon.Utterance]) -> list[str]:
        return festoon.labels.tabulate(utterances, layout).contexts

    batches = {size: list(front_end.document(text)) for size, text in documents.items()}
    yield ApiCall("labels.tabulate", compute_contexts, batches)

    labels = {size: compute_contexts(batch) for size, batch in batches.items()}
    questions = festoon.questions.generate(layout)
    yield ApiCall("Vectoriser.answers", festoon.questions.Vectoriser(questions).answers, labels)

    stock = festoon.speech.load_speaker(STOCK_VOICE)
    label_batches = {
        "a sentence": [labels["a sentence"]],
        "200 sentences": [
            compute_contexts([utterance]) for utterance in batches["1,000 sentences"][:200]
        ],
    }
    yield ApiCall(
        "speech.synthesize",
        lambda batch: [festoon.speech.synthesize(x, stock) for x in batch],
        label_batches,
    )
    slt = festoon.speech.load_speaker("slt")
    yield ApiCall(
        "speech.stream, first audio", lambda t: next(festoon.speech.stream(t, slt)), documents
    )
    passages = {"a sentence": SENTENCE, "200 sentences": "\n\n".join(texts[:200])}
    yield ApiCall("say", lambda text: festoon.say(text, slt), passages)

    ensembles = {
        f"{size} characters": {f"c{n}": {"sex": ("male", "female")[n % 2]} for n in range(size)}
        for size in (5, 100)
    }
    yield ApiCall("voices.cast", festoon.voices.cast, ensembles)

    story = {"a page": EXAMPLES / "the-lighthouse-goose.txt"}
    yield ApiCall(
        "story.make_script", festoon.story.make_script, story | {"a novel": get_novel_path(data)}
    )
    run_directories = (directory / str(number) for number in count())

    def tell_uncached(book: Path) -> None:
        run = next(run_directories)
        festoon.tell(book, run / "book.flac", cache=run / "cache")

    yield ApiCall("tell", tell_uncached, story | {"Alice": get_alice_path(data)})


def _time_call(function: Callable, argument: object) -> str:
    times: list[float] = []
    while len(times) < MAX_RUN_COUNT and sum(times) < TIME_BUDGET_SECONDS / 3:
        times.append(timeit.timeit(lambda: function(argument), "import gc; gc.enable()", number=1))
    seconds = median(times)
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"


def time_calls(data: Path) -> Iterator[str]:
    """Yield the rows of a Markdown table."""
    yield TABLE_HEADER
    with tempfile.TemporaryDirectory() as directory:
        for name, function, inputs in _make_calls(data, Path(directory)):
            function(next(iter(inputs.values())))  # loads the models
            cells = (
                f"{size} | {_time_call(function, argument)}" for size, argument in inputs.items()
            )
            yield f"| `{name}` | {' | '.join(cells)} |"
