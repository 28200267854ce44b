"""The augmented crops that a neural voice is trained on."""

import numpy as np
import pytest
import torch

from festoon.neural.training.batches import Augmentation, BatchDataset, NeuralExample
from festoon.neural.training.discriminators import LogSpectrograms

MEAN_LOG_F0 = np.log([110, 200])


def make_batch(augmentation):
    frame_count = 600
    examples = [
        NeuralExample(
            index,
            np.ones((40, 3), np.float16),
            np.full((40, 5), 3),
            np.full(frame_count, log_f0, np.float32),
            np.ones(frame_count, bool),
            make_pulses(np.exp(log_f0), 80 * frame_count).astype(np.int16),
        )
        for index, log_f0 in enumerate(MEAN_LOG_F0)
    ]
    return BatchDataset(examples, MEAN_LOG_F0, np.zeros(3, bool), 24, augmentation)[0]


def make_pulses(hertz, sample_count):
    """Return harmonics up to 4 kHz, whose power does not depend on `hertz`."""
    cycles = np.outer(np.arange(hertz, 4000, hertz), np.arange(sample_count) / 16000)
    return 20 * np.sqrt(hertz) * np.cos(2 * np.pi * cycles).sum(axis=0)


def test_resampled_crop_has_pitch_of_its_samples():
    batch = make_batch(Augmentation(resampling=1))
    spectra = torch.fft.rfft(batch.samples, 16000).abs()
    for spectrum, hertz in zip(spectra, batch.log_f0[:, 0].exp().tolist(), strict=True):
        assert spectrum[: round(1.5 * hertz)].argmax() == pytest.approx(hertz, abs=1)
    assert not batch.is_shifted.any()


def test_shifted_crops_blend_speakers_within_pitch_range():
    batch = make_batch(Augmentation(resampling=0, shifting=1))
    weights, hertz = batch.condition[:, :-1], batch.log_f0.exp()
    assert weights.sum(1).tolist() == pytest.approx([1] * len(weights))
    assert 0 < (weights > 0).all(1).sum() < len(weights)
    assert 80 <= hertz.min() < 110 and 200 < hertz.max() <= 330
    assert batch.relative_log_f0.abs().max() < 1e-5


def test_envelope_ignores_pitch():
    samples = torch.tensor(np.array([make_pulses(hertz, 8000) for hertz in (120, 290)])).float()
    spectrograms = LogSpectrograms(16000)(samples)
    low, high = spectrograms.envelope[:, :12].mean(2)
    assert (low - high).abs().max() < 0.1
    assert (spectrograms.mel[2][0] - spectrograms.mel[2][1])[:64].abs().mean() > 1
