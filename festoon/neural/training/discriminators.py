"""The spectrograms that the losses compare, and the discriminators that judge them."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

RESOLUTIONS = ((0.008, 24), (0.032, 64), (0.064, 128))
"""Each analysis window in seconds, and its number of mel bands at 16 kHz."""
POWER_FLOOR = 1e-9
ENVELOPE_BAND_COUNT, ENVELOPE_HERTZ = 24, 350
"""Its bands start at this frequency and are at least twice as wide, which hides harmonics."""


class Spectrograms(NamedTuple):
    """Log magnitudes, each (batch, bins, time). The lists have one for each resolution."""

    linear: list[Tensor]
    mel: list[Tensor]
    envelope: Tensor


class LogSpectrograms(nn.Module):
    def __init__(self, sample_rate: int) -> None:
        super().__init__()
        self.fft_lengths = [round(seconds * sample_rate) for seconds, _ in RESOLUTIONS]
        self.windows, self.filters = nn.ParameterList(), nn.ParameterList()
        for fft_length, (_, band_count) in zip(self.fft_lengths, RESOLUTIONS, strict=True):
            window = torch.hann_window(fft_length)
            self.windows.append(window / window.norm())
            self.filters.append(_make_mel_filters(band_count, fft_length, sample_rate))
        self.envelope_filters = nn.Parameter(
            _make_mel_filters(ENVELOPE_BAND_COUNT, self.fft_lengths[1], sample_rate, ENVELOPE_HERTZ)
        )
        self.requires_grad_(False)

    def forward(self, samples: Tensor) -> Spectrograms:
        powers = []
        for window in self.windows:
            frames = samples.unfold(1, len(window), len(window) // 4) * window
            real, imaginary = torch.view_as_real(torch.fft.rfft(frames)).unbind(-1)
            powers.append(real.square() + imaginary.square() + POWER_FLOOR)
        return Spectrograms(
            [power.log().mT / 2 for power in powers],
            [(x @ filters).log().mT / 2 for x, filters in zip(powers, self.filters, strict=True)],
            (powers[1] @ self.envelope_filters).log().mT / 2,
        )


def _make_mel_filters(
    band_count: int, fft_length: int, sample_rate: int, min_hertz: float = 0
) -> Tensor:
    """Return (bins, bands): triangles of unit area above `min_hertz`, and at least that wide."""
    mels = np.log1p(np.fft.rfftfreq(fft_length, 1 / sample_rate) / 700)
    band_count = round(band_count * mels[-1] / np.log1p(8000 / 700))
    centers, spacing = np.linspace(np.log1p(min_hertz / 700), mels[-1], band_count, retstep=True)
    min_bin_count = max(min_hertz * fft_length / sample_rate, 1)
    widths = np.maximum(spacing, min_bin_count * np.interp(centers, mels, np.gradient(mels)))
    filters = np.maximum(1 - np.abs(mels[:, None] - centers) / widths, 0)
    return torch.tensor(filters / filters.sum(axis=0), dtype=torch.float32)


def _make_time_discriminator(bin_count: int, width: int, strides: list[int]) -> nn.Sequential:
    """Convolve over time, with the frequency bins as channels."""
    layers: list[nn.Module] = []
    for index, stride in enumerate(strides):
        layers += [nn.Conv1d(width if index else bin_count, width, 5 if stride > 1 else 3, stride)]
        layers += [nn.LeakyReLU(0.2)]
    return nn.Sequential(*layers, nn.Conv1d(width, 1, 3))


def _make_image_discriminator(channel_counts: list[int]) -> nn.Sequential:
    """Convolve over frequency and time."""
    layers: list[nn.Module] = [nn.Unflatten(0, (-1, 1))]
    for index, channels in enumerate(pairwise([1, *channel_counts])):
        layers += [nn.Conv2d(*channels, (5, 3), (2, 1 + index % 2), (2, 0)), nn.LeakyReLU(0.2)]
    return nn.Sequential(*layers, nn.Conv2d(channel_counts[-1], 1, 3))


class Discriminators(nn.Module):
    """Scores patches of spectrograms: 1 for a recording, 0 for synthesis."""

    def __init__(self, fft_lengths: list[int]) -> None:
        super().__init__()
        short_bins, medium_bins, _ = (length // 2 + 1 for length in fft_lengths)
        self.networks = nn.ModuleList(
            [
                _make_image_discriminator([8, 16, 32]),
                _make_time_discriminator(short_bins, 48, [2, 2, 1]),
                _make_time_discriminator(medium_bins, 96, [1, 2, 1]),
            ]
        )

    def forward(self, spectrograms: Spectrograms) -> list[Tensor]:
        inputs = [spectrograms.mel[1], *spectrograms.linear[:2]]
        pairs = zip(self.networks, inputs, strict=True)
        return [network((spectrogram + 6) / 2) for network, spectrogram in pairs]
