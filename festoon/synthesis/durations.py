"""Limits on, and edits of, state durations in frames."""

import numpy as np

from festoon.synthesis.parameters import FloatArray, IntArray
from festoon_core.errors import FestoonError

MAX_FRAMES = 720_000  # an hour, at 5 ms a frame
MAX_SAMPLES = 3600 * 48_000


def check_frame_count(frame_count: float, frame_period: int = 1) -> None:
    limit = min(MAX_FRAMES, MAX_SAMPLES // frame_period)
    if not frame_count <= limit:
        raise FestoonError(
            f"the utterance would last {frame_count:,.0f} frames, and the limit is {limit:,}; "
            "split it into sentences"
        )


def scale_durations(durations: IntArray, factors: FloatArray) -> IntArray:
    """Scale `durations`, (phones, states), by `factors`, (phones,). A phone keeps one frame."""
    check_frame_count(float(durations.sum(axis=1) @ factors))
    ends = np.rint(np.cumsum(durations * factors[:, None], axis=1)).astype(np.int64)
    scaled = np.diff(ends, axis=1, prepend=0)
    scaled[(ends[:, -1] == 0) & durations.any(axis=1), durations.shape[1] // 2] = 1
    return scaled


def resize_pause(pause: IntArray, frame_count: int, quietest_state: int) -> IntArray:
    """Make `pause`, (states,), sum to `frame_count`. Added frames go to `quietest_state`."""
    check_frame_count(frame_count)
    if frame_count < pause.sum():
        return np.diff(np.cumsum(pause) * frame_count // pause.sum(), prepend=0)
    return pause + (frame_count - pause.sum()) * (np.arange(len(pause)) == quietest_state)
