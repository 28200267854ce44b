"""Conversion between phone-level and state-level labels."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from festoon_core.errors import FestoonError
from labels.dialects import FRAME_TICKS
from labels.label import FIRST_STATE, Label, Ticks

STATES_PER_PHONE = 5


def count_states(labels: Sequence[Label]) -> int:
    """Return the number of labels per phone: 1 at phone level."""
    if all(label.state is None for label in labels):
        return 1
    count = max(max(label.state or 0 for label in labels) - FIRST_STATE + 1, 1)
    for index, label in enumerate(labels):
        expected = FIRST_STATE + index % count
        if label.state != expected or label.context != labels[index - index % count].context:
            raise FestoonError(f"label {index + 1} should be state [{expected}] of its phone")
    if len(labels) % count:
        raise FestoonError(f"the last phone has fewer than {count} states")
    return count


def convert_to_phone_level(labels: Sequence[Label]) -> list[Label]:
    """Return one label per phone, from its first state's start to its last state's end."""
    count = count_states(labels)
    spans = zip(labels[::count], labels[count - 1 :: count], strict=True)
    return [Label(first.context, first.start, last.end) for first, last in spans]


def convert_to_state_level(labels: Sequence[Label]) -> list[Label]:
    """Divide each phone's frames evenly among STATES_PER_PHONE labels. Keep existing states."""
    if any(label.state is not None for label in labels):
        return list(labels)
    return [
        Label(label.context, start, end, state)
        for label in labels
        for state, (start, end) in enumerate(divide_label(label, STATES_PER_PHONE), FIRST_STATE)
    ]


def divide_label(label: Label, count: int) -> Iterable[tuple[Ticks | None, Ticks | None]]:
    """Return the start and end of `count` parts that share the frames of `label` evenly."""
    _, start, end, _ = label
    if start is None or end is None:
        return [(None, None)] * count
    step = FRAME_TICKS if end - start >= count * FRAME_TICKS else 1
    step_count = (end - start) // step
    return pairwise([start + step_count * n // count * step for n in range(count)] + [end])
