"""Merlin's subphone features: the position of a frame in its state and phone."""

import numpy as np
from numpy.typing import NDArray

from hts_questions.search import Indices

SUBPHONE_COLUMNS = {
    "full": (
        "through_state", "left_of_state", "state_frames", "state", "state_backward",
        "phone_frames", "state_share", "left_of_phone", "through_phone",
    ),
    "minimal_frame": ("through_state", "state"),
    "state_only": ("state",),
    "frame_only": ("through_phone",),
    "uniform_state": ("through_phone", "uniform_state"),
    "minimal_phoneme": ("through_phone", "left_of_phone", "phone_frames"),
    "coarse_coding": ("near_start", "near_middle", "near_end", "phone_frames"),
    "none": (),
}  # fmt: skip
"""The column names of each subphone mode, as written to columns.txt."""

# Coarse coding reads three overlapping thirds of one sampled Gaussian density.
_GAUSSIAN_SIGMA = 0.4
_GAUSSIAN = np.exp(-0.5 * (np.linspace(-1.5, 1.5, 600) / _GAUSSIAN_SIGMA) ** 2)
_GAUSSIAN /= _GAUSSIAN_SIGMA * np.sqrt(2 * np.pi)


def compute_subphone_columns(durations: Indices, subphone: str) -> list[NDArray]:
    """Return the (frames,) columns of `subphone` for (phones, states) `durations` in frames."""
    state_count = durations.shape[1]
    state_offsets, state_frames = _locate_frames(durations.ravel())
    phone_offsets, phone_frames = _locate_frames(durations.sum(axis=1))
    states = np.repeat(np.arange(durations.size) % state_count + 1, durations.ravel())
    phone_fraction = (phone_offsets + 1) / phone_frames
    gaussian_offsets = (200 / phone_frames * phone_offsets).astype(np.intp)
    columns = {
        "through_state": (state_offsets + 1) / state_frames,
        "left_of_state": (state_frames - state_offsets) / state_frames,
        "state_frames": state_frames,
        "state": states,
        "state_backward": state_count + 1 - states,
        "phone_frames": phone_frames,
        "state_share": state_frames / phone_frames,
        "left_of_phone": (phone_frames - phone_offsets) / phone_frames,
        "through_phone": phone_fraction,
        "uniform_state": np.maximum(1, np.rint(phone_fraction * 5)),
        "near_start": _GAUSSIAN.take(300 + gaussian_offsets),
        "near_middle": _GAUSSIAN.take(200 + gaussian_offsets),
        "near_end": _GAUSSIAN.take(100 + gaussian_offsets),
    }
    return [columns[name] for name in SUBPHONE_COLUMNS[subphone]]


def _locate_frames(lengths: Indices) -> tuple[Indices, Indices]:
    """Return each frame's offset in its segment, and that segment's length."""
    starts = np.repeat(np.cumsum(lengths) - lengths, lengths)
    return np.arange(len(starts)) - starts, np.repeat(lengths, lengths)
