"""The frame-level inputs of the networks, which training and inference compute alike.

A frame lasts 5 ms. The networks run once for each step of `FRAMES_PER_STEP` frames.
"""

import math
from collections.abc import Sequence

import numpy as np

from labels.states import STATES_PER_PHONE

FRAMES_PER_STEP = 2
POSITION_FEATURE_COUNT = STATES_PER_PHONE + 6
NOISE_CHANNEL_COUNT = 8
NOISE_STEP_COUNT = 6
"""The distance between the independent values of a noise channel."""
MAX_FEATURE_FRAMES = 60
"""Longer durations count as this long, so that a long timed pause resembles a recorded one."""
FREQUENCY_SCALE_RANGE = (0.88, 1.45)
"""Training resamples recordings by these factors, which scale pitch and formants together."""


def make_condition(speaker_weights: Sequence[float], frequency_scale: float = 1) -> np.ndarray:
    """Return the input that every block of the networks receives: (speakers + 1,)."""
    return np.array([*speaker_weights, 5 * math.log(frequency_scale)], np.float32)


def compute_positions(durations: np.ndarray, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Locate each of `times`, (frames,), among the states of `durations`, (phones, states).

    Both are in frames, and may be fractional. Returns each time's phone index, (frames,), and its
    position features, (frames, POSITION_FEATURE_COUNT).
    """
    edges = np.append(0, np.cumsum(durations))
    times = times.clip(0, edges[-1] - 1e-6)
    states = edges.searchsorted(times, "right") - 1
    phones = states // STATES_PER_PHONE
    phone_start, phone_end = (
        edges[phones * STATES_PER_PHONE],
        edges[(phones + 1) * STATES_PER_PHONE],
    )
    state_frames, phone_frames = durations.ravel()[states], phone_end - phone_start
    features = np.column_stack(
        [
            np.eye(STATES_PER_PHONE)[states % STATES_PER_PHONE],
            2 * (times - edges[states]) / state_frames - 1,
            2 * (times - phone_start) / phone_frames - 1,
            np.log(np.minimum(state_frames, MAX_FEATURE_FRAMES)) - 1,
            np.log(np.minimum(phone_frames, MAX_FEATURE_FRAMES)) - 3,
            np.exp((phone_start - times) / 6),
            np.exp((times - phone_end) / 6),
        ]
    )
    return phones, features.astype(np.float32)


def make_noise_channels(step_count: int, rng: np.random.Generator) -> np.ndarray:
    """Return smooth noise, (steps, NOISE_CHANNEL_COUNT), from which the decoder varies detail."""
    knots = rng.standard_normal((step_count // NOISE_STEP_COUNT + 2, NOISE_CHANNEL_COUNT))
    indices, offsets = np.divmod(np.arange(step_count), NOISE_STEP_COUNT)
    angles = (np.pi / 2 * offsets / NOISE_STEP_COUNT)[:, None]
    return (np.cos(angles) * knots[indices] + np.sin(angles) * knots[indices + 1]).astype(
        np.float32
    )
