"""Conversions between seconds and the 5 ms frame grid.

Frame `n` covers periods `n` to `n + 1`, so an end index is exclusive.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from labels.dialects import FRAME_TICKS
from labels.label import TICKS_PER_SECOND

FRAME_SECONDS = FRAME_TICKS / TICKS_PER_SECOND

type FrameIndices = NDArray[np.int64]


def convert_to_frames(seconds: ArrayLike) -> FrameIndices:
    """Round each of `seconds` to the nearest frame boundary; ties round up."""
    ticks = np.rint(np.asarray(seconds, np.float64) * TICKS_PER_SECOND).astype(np.int64)
    return (ticks + FRAME_TICKS // 2) // FRAME_TICKS


def convert_to_seconds(frames: ArrayLike) -> list[float]:
    """Return the time of each frame boundary in `frames`."""
    return (np.asarray(frames) * FRAME_TICKS / TICKS_PER_SECOND).tolist()


def count_frames(sample_count: int, sample_rate: int) -> int:
    """Return a recording's length in frames, which is the end of its last label."""
    return int(convert_to_frames(sample_count / sample_rate))


def enforce_min_duration(ends: ArrayLike, total_frames: int, min_frames: int) -> FrameIndices:
    """Shift `ends` minimally so that every segment has `min_frames` frames.

    The last segment ends at `total_frames`, which must be at least `min_frames * len(ends)`.
    """
    min_ends = min_frames * np.arange(1, np.size(ends) + 1)
    slack = np.clip(np.asarray(ends) - min_ends, 0, total_frames - min_ends[-1])
    slack[-1] = total_frames - min_ends[-1]
    # The constraint holds exactly when `slack` is non-decreasing. The midpoint of its monotonic
    # envelopes shortens both neighbors of a short segment equally.
    upper_envelope = np.maximum.accumulate(slack)
    lower_envelope = np.minimum.accumulate(slack[::-1])[::-1]
    return (upper_envelope + lower_envelope) // 2 + min_ends
