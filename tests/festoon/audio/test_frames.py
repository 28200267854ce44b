import numpy as np
from hypothesis import given, strategies as st

from festoon.audio.frames import (
    convert_to_frames,
    convert_to_seconds,
    count_frames,
    enforce_min_duration,
)


def test_convert_to_frames_rounds_to_nearest_boundary():
    assert convert_to_frames([0.1237, 0.0025, 1.3150001]).tolist() == [25, 1, 263]
    assert convert_to_seconds([25, 263]) == [0.125, 1.315]
    assert count_frames(22050, 22050) == 200


@given(st.lists(st.integers(0, 12), min_size=1), st.integers(1, 5), st.integers(0, 40))
def test_enforce_min_duration_leaves_no_short_segment(lengths, min_frames, extra_frames):
    total_frames = min_frames * len(lengths) + extra_frames
    ends = enforce_min_duration(np.cumsum(lengths), total_frames, min_frames)
    assert ends[-1] == total_frames
    assert np.diff(ends, prepend=0).min() >= min_frames


def test_enforce_min_duration_moves_only_adjacent_boundaries():
    assert enforce_min_duration([10, 20, 21, 40, 50], 53, min_frames=5).tolist() == [
        10,
        18,
        23,
        40,
        53,
    ]
