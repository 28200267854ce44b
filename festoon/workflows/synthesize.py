"""Synthesizes label files, singly or in parallel into a directory."""

import pickle
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property, lru_cache, partial
from itertools import accumulate, chain, groupby
from pathlib import Path
from typing import Any

from festoon.synthesis.engine_files import EngineFiles, render_engine_files
from festoon.synthesis.speaker import Speaker
from festoon_core.errors import FestoonError
from festoon_core.parallel import map_jobs, track_progress
from labels.formats.inputs import LabelInput

MIN_PARALLEL_INPUTS = 500  # with fewer, starting workers costs more than it saves
TASK_BYTES = 1 << 16  # of label text: half a minute of speech, which bounds buffered results


class _SerializedSpeaker:
    """A speaker that each worker unpickles once, so that its questions are compiled once."""

    def __init__(self, speaker: Speaker) -> None:
        self.speaker = speaker

    @cached_property
    def _payload(self) -> bytes:
        return pickle.dumps(self.speaker)

    def __reduce__(self) -> tuple[Any, ...]:
        return _deserialize_speaker, (self._payload,)


@lru_cache(1)
def _deserialize_speaker(payload: bytes) -> _SerializedSpeaker:
    return _SerializedSpeaker(pickle.loads(payload))


def synthesize_input(
    speaker: Speaker, label_input: LabelInput, kinds: Collection[str], use_times: bool
) -> EngineFiles:
    """Call `render_engine_files`; an error has the location of `label_input`."""
    labels = label_input.read_labels(speaker.label_spec.phone_set)
    try:
        return render_engine_files(speaker, labels, kinds, use_times)
    except FestoonError as error:
        raise type(error)(str(error), label_input.location) from None


def synthesize_files(
    speaker: Speaker,
    inputs: Sequence[LabelInput],
    output_directory: Path,
    kinds: Collection[str],
    use_times: bool,
    jobs: int | None,
    force: bool,
) -> tuple[list[str], float]:
    """Write ID.KIND for each of `inputs` and `kinds`.

    Return a message for each failed input, and the limiter's largest attenuation in dB.
    """
    from festoon_core.staging import stage_directory

    if jobs is None and len(inputs) < MIN_PARALLEL_INPUTS:
        jobs = 1
    run_task = partial(_run_task, _SerializedSpeaker(speaker), kinds, use_times)
    names = [f"{label_input.id}.{kind}" for label_input in inputs for kind in kinds]
    failures, limited_decibels = [], 0.0
    with stage_directory(output_directory, names, force) as staging:
        staging.retained_names |= set(names)  # an input that fails keeps its earlier output
        results = chain.from_iterable(map_jobs(run_task, _split_tasks(inputs), jobs))
        tracked_results = track_progress(results, "Speaking", len(inputs))
        for result, label_input in zip(tracked_results, inputs, strict=True):
            if isinstance(result, str):
                failures.append(result)
                continue
            limited_decibels = max(limited_decibels, result.limited_decibels)
            for kind, content in result.contents.items():
                staging.write(f"{label_input.id}.{kind}", content)
    return failures, limited_decibels


def _split_tasks(inputs: Sequence[LabelInput]) -> Iterator[list[LabelInput]]:
    offsets = accumulate(label_input.byte_count for label_input in inputs)
    for _, task in groupby(zip(offsets, inputs, strict=True), lambda pair: pair[0] // TASK_BYTES):
        yield [label_input for _, label_input in task]


def _run_task(
    serialized: _SerializedSpeaker,
    kinds: Collection[str],
    use_times: bool,
    inputs: list[LabelInput],
) -> list[EngineFiles | str]:
    results: list[EngineFiles | str] = []
    for label_input in inputs:
        try:
            results.append(synthesize_input(serialized.speaker, label_input, kinds, use_times))
        except FestoonError as error:
            results.append(str(error))
    return results
