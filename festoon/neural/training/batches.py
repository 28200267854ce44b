"""Random crops of the recordings, with the networks' inputs and targets."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import soxr
from torch.utils.data import default_collate

from festoon.neural.frames import (
    FRAMES_PER_STEP,
    FREQUENCY_SCALE_RANGE,
    compute_positions,
    make_condition,
    make_noise_channels,
)

CROP_FRAMES = 224
CROP_PHONES = 40
"""The phones of a crop, and as much context on each side as fits."""
PLAIN_LABEL_PROBABILITY = 0.12
"""How often the extra fields are hidden, so that the voice also speaks labels without them."""
RESAMPLING_MARGIN = 64
PITCH_SHIFT_RANGE = (-0.4, 0.5)
"""In log F0: from 7 semitones down to 9 up."""
SHIFTED_LOG_F0_RANGE = (math.log(80), math.log(330))
"""Bounds a shifted speaker's mean, to the pitch that the discriminators also see recorded."""
BLEND_PROBABILITY = 0.7
BLEND_CONCENTRATION = 0.7


class Augmentation(NamedTuple):
    """The fractions of the crops that teach the network voices that were not recorded."""

    resampling: float = 0.15
    """Resampled recordings: pitch and formants move together."""
    shifting: float = 0.0
    """Crops to generate at another pitch, most of them by a blend of speakers."""


class NeuralExample(NamedTuple):
    """One recording. Its large arrays may be memory-mapped."""

    speaker_index: int
    answers: np.ndarray
    """(phones, questions), standardized; 0 where a field is absent."""
    durations: np.ndarray
    """(phones, states), in frames."""
    log_f0: np.ndarray
    """(frames,): interpolated through unvoiced frames."""
    is_voiced: np.ndarray
    samples: np.ndarray
    """int16, with a whole number of frames."""


class Batch(NamedTuple):
    """Arrays for one crop, or tensors with a leading batch axis."""

    answers: Any
    phone_mask: Any
    durations: Any
    phone_indices: Any
    positions: Any
    log_f0: Any
    relative_log_f0: Any
    """Before resampling, and minus the speaker's mean."""
    is_voiced: Any
    noise: Any
    condition: Any
    is_shifted: Any
    """Whether `samples` have another pitch or speaker than `log_f0` and `condition`."""
    samples: Any


class BatchDataset:
    """The batch of each training step, which depends only on the step's index."""

    def __init__(
        self,
        examples: Sequence[NeuralExample],
        mean_log_f0: np.ndarray,
        is_extra_question: np.ndarray,
        batch_size: int,
        augmentation: Augmentation,
    ) -> None:
        self.examples, self.mean_log_f0, self.augmentation = examples, mean_log_f0, augmentation
        self.is_extra_question, self.batch_size = is_extra_question, batch_size
        # Speakers are equally likely, and so are the frames of one speaker.
        speakers = np.array([example.speaker_index for example in examples])
        frame_counts = np.array([len(example.log_f0) for example in examples])
        self._cumulative = np.cumsum(frame_counts / np.bincount(speakers, frame_counts)[speakers])

    def __getitem__(self, step: int) -> Batch:
        rng = np.random.default_rng(step)
        indices = self._cumulative.searchsorted(
            rng.uniform(0, self._cumulative[-1], self.batch_size)
        )
        return default_collate([self._make_crop(self.examples[index], rng) for index in indices])

    def _make_crop(self, example: NeuralExample, rng: np.random.Generator) -> Batch:
        frame_count, scale = len(example.log_f0), 1.0
        if rng.random() < self.augmentation.resampling:
            scale = math.exp(rng.uniform(*np.log(FREQUENCY_SCALE_RANGE)))
        span = math.ceil(CROP_FRAMES * scale)
        # Without the overhang, the edges of a recording would seldom be in a crop.
        last_start = max(frame_count - span, 0)
        start = int(np.clip(rng.integers(-span // 4, last_start + span // 4), 0, last_start))
        times = start + (np.arange(CROP_FRAMES) + 0.5) * scale
        phones, positions = compute_positions(example.durations / scale, times / scale)
        first_phone = (phones[0] + phones[-1] + 1 - CROP_PHONES) // 2
        first_phone = np.clip(first_phone, 0, max(len(example.durations) - CROP_PHONES, 0))
        answers = _slice_padded(example.answers, first_phone, CROP_PHONES)
        if rng.random() < PLAIN_LABEL_PROBABILITY:
            answers[:, self.is_extra_question] = 0
        durations = _slice_padded(example.durations, first_phone, CROP_PHONES).astype(np.float32)
        frames = slice(start, start + span)
        centers = np.arange(frame_count)[frames] + 0.5
        log_f0 = np.interp(times, centers, example.log_f0[frames]).astype(np.float32)
        log_f0 -= float(self.mean_log_f0[example.speaker_index])
        is_shifted = rng.random() < self.augmentation.shifting
        weights, mean_log_f0 = self._choose_voice(example.speaker_index, scale, is_shifted, rng)
        return Batch(
            answers,
            durations.any(axis=1, keepdims=True).astype(np.float32),
            durations,
            (phones - first_phone).clip(0, CROP_PHONES - 1),
            positions.reshape(CROP_FRAMES // FRAMES_PER_STEP, -1),
            log_f0 + mean_log_f0,
            log_f0,
            np.interp(times, centers, example.is_voiced[frames]).astype(np.float32),
            make_noise_channels(CROP_FRAMES // FRAMES_PER_STEP, rng),
            make_condition(weights, scale),
            is_shifted,
            _crop_samples(example.samples, len(example.samples) // frame_count, start, scale),
        )

    def _choose_voice(
        self, speaker_index: int, scale: float, is_shifted: bool, rng: np.random.Generator
    ) -> tuple[list[float], float]:
        """Return the speaker weights and the mean log F0 that a crop is generated with."""
        weights = np.eye(len(self.mean_log_f0))[speaker_index]
        if is_shifted and rng.random() < BLEND_PROBABILITY:
            # With this posterior, a blend's targets come from each speaker as often as its weight.
            weights = rng.dirichlet(weights + BLEND_CONCENTRATION)
        mean_log_f0 = weights @ self.mean_log_f0 + math.log(scale)
        if is_shifted:
            bounds = np.clip(np.add(mean_log_f0, PITCH_SHIFT_RANGE), *SHIFTED_LOG_F0_RANGE)
            mean_log_f0 = rng.uniform(*bounds)
        return weights.tolist(), float(mean_log_f0)


def _crop_samples(samples: np.ndarray, frame_period: int, start: int, scale: float) -> np.ndarray:
    length = CROP_FRAMES * frame_period
    source_length = math.ceil(length * scale) + RESAMPLING_MARGIN
    crop = _slice_padded(samples, start * frame_period, source_length) / np.float32(32768)
    return (crop if scale == 1 else soxr.resample(crop, scale, 1))[:length]


def _slice_padded(array: np.ndarray, start: int, length: int) -> np.ndarray:
    """Return a copy of `array[start : start + length]`, extended with zeros to `length` rows."""
    padded = np.zeros((length, *array.shape[1:]), array.dtype)
    padded[: len(array) - start] = array[start : start + length]
    return padded
