"""The differentiable form of `festoon.synthesis.vocoders.source_filter`."""

import math

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from festoon.synthesis.vocoders.source_filter_format import (
    APERIODICITY_SIZE,
    FFT_PERIODS,
    PHASE_SIZE,
    PULSE_HALF_WIDTH,
)


class DifferentiableVocoder(nn.Module):
    basis: Tensor
    window: Tensor

    def __init__(self, sample_rate: int, frame_period: int, warped_basis: np.ndarray) -> None:
        super().__init__()
        self.sample_rate, self.frame_period = sample_rate, frame_period
        self.fft_length, self.delay = FFT_PERIODS * frame_period, frame_period // 2
        self.register_buffer("basis", torch.tensor(warped_basis))
        self.register_buffer("window", torch.hann_window(2 * frame_period))

    def forward(
        self, spectrum: Tensor, excitation: Tensor, log_f0: Tensor, noise: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Return the samples, (batch, samples), and the aperiodicity, (batch, frames, bins)."""
        cosines, sines = self.basis
        aperiodicity, added_phase = excitation.split([APERIODICITY_SIZE, PHASE_SIZE], -1)
        added_phase = functional.pad(added_phase, (1, spectrum.shape[-1] - PHASE_SIZE - 1))
        magnitude, phase = (spectrum @ cosines).clamp(max=3).exp(), (spectrum + added_phase) @ sines
        noise_gain = (aperiodicity @ cosines[:APERIODICITY_SIZE]).sigmoid()
        pulses, noise = self._transform(self.generate_pulses(log_f0)), self._transform(noise)
        # Real arithmetic is several times as fast as PyTorch's complex kernels on a CPU.
        real = magnitude * torch.lerp(pulses[0], noise[0], noise_gain)
        imaginary = magnitude * torch.lerp(pulses[1], noise[1], noise_gain)
        cosine, sine = phase.cos(), phase.sin()
        spectra = torch.complex(real * cosine - imaginary * sine, real * sine + imaginary * cosine)
        spans = torch.fft.irfft(spectra).unflatten(-1, (-1, self.frame_period)).unbind(2)
        shifted = [functional.pad(span, (0, 0, n, len(spans) - n)) for n, span in enumerate(spans)]
        samples = sum(shifted[1:], shifted[0]).flatten(1)[:, self.delay + self.frame_period // 2 :]
        return samples[:, : log_f0.shape[1] * self.frame_period], noise_gain

    def generate_pulses(self, log_f0: Tensor) -> Tensor:
        """Return a band-limited pulse train of unit power for `log_f0`, (batch, frames)."""
        frequency = (log_f0.exp() / self.sample_rate).repeat_interleave(self.frame_period, 1)
        cycles = frequency.double().cumsum(1)
        distance = (cycles - cycles.round()).float() / frequency
        window = (distance / PULSE_HALF_WIDTH).clamp(-1, 1).mul(math.pi / 2).cos().square()
        return distance.sinc() * window * frequency.rsqrt()

    def _transform(self, samples: Tensor) -> Tensor:
        """Return (2, batch, frames, bins): the real and imaginary spectra of windowed frames."""
        period = self.frame_period
        padded = functional.pad(samples, (period // 2, period - period // 2))
        frames = functional.pad(padded.unfold(1, 2 * period, period) * self.window, (self.delay, 0))
        return (
            torch.view_as_real(torch.fft.rfft(frames, self.fft_length)).movedim(-1, 0).contiguous()
        )
