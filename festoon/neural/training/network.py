"""The three networks of a voice: phone encoder, pitch predictor and spectrum decoder.

Tensors are (batch, time, channels). A `condition` holds a weight for each speaker and the log of
the frequency scale; it enters linearly, so that speakers blend.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from festoon.neural.frames import (
    FRAMES_PER_STEP,
    NOISE_CHANNEL_COUNT,
    POSITION_FEATURE_COUNT,
)
from festoon.synthesis.vocoders.source_filter_format import APERIODICITY_SIZE, PHASE_SIZE
from labels.states import STATES_PER_PHONE

PITCH_WIDTH = 64
PITCH_SCALE = 0.15
"""A typical standard deviation of log F0 within a speaker."""
REFERENCE_LOG_F0 = math.log(160)


class NetworkShape(NamedTuple):
    question_count: int
    speaker_count: int
    envelope_size: int
    width: int = 160
    encoder_depth: int = 3
    decoder_depth: int = 5
    dropout: float = 0.2


class ResidualBlock(nn.Module):
    """A depthwise convolution, layer normalization and a two-layer perceptron."""

    def __init__(self, width: int, kernel_size: int, condition_size: int, dropout: float) -> None:
        super().__init__()
        self.convolution = nn.Conv2d(width, width, (1, kernel_size), padding="same", groups=width)
        self.norm = nn.LayerNorm(width)
        self.condition = nn.Linear(condition_size, 2 * width, bias=False)
        self.expansion = nn.Linear(width, 2 * width)
        self.dropout = nn.Dropout(dropout)
        self.projection = nn.Linear(2 * width, width)
        nn.init.zeros_(self.condition.weight)

    def forward(self, inputs: Tensor, condition: Tensor) -> Tensor:
        # As a 2-D channels-last convolution, this needs no copy and is much faster on a CPU.
        hidden = self.convolution(inputs[:, None].permute(0, 3, 1, 2)).permute(0, 2, 3, 1)[:, 0]
        gain, offset = self.condition(condition)[:, None].split(hidden.shape[-1], -1)
        hidden = self.expansion(self.norm(hidden) * (1 + gain) + offset)
        return inputs + self.projection(self.dropout(functional.gelu(hidden)))


class ResidualStack(nn.Module):
    def __init__(
        self, shape: NetworkShape, width: int, depth: int, kernel_size: int, dropout: float = 0
    ) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(
            ResidualBlock(width, kernel_size, shape.speaker_count + 1, dropout)
            for _ in range(depth)
        )
        self.norm = nn.LayerNorm(width)

    def forward(self, hidden: Tensor, condition: Tensor, mask: Tensor | None = None) -> Tensor:
        for block in self.blocks:
            hidden = block(hidden if mask is None else hidden * mask, condition)
        return self.norm(hidden)


class PhoneEncoder(nn.Module):
    """Maps each phone's answers to an encoding, and to the log durations of its states."""

    def __init__(self, shape: NetworkShape) -> None:
        super().__init__()
        self.input = nn.Linear(shape.question_count, shape.width)
        self.dropout = nn.Dropout(shape.dropout)
        self.stack = ResidualStack(shape, shape.width, shape.encoder_depth, 5, shape.dropout)
        self.durations = nn.Linear(shape.width, STATES_PER_PHONE)
        nn.init.ones_(self.durations.bias)

    def forward(
        self, answers: Tensor, condition: Tensor, mask: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        encodings = self.stack(self.dropout(self.input(answers)), condition, mask)
        return encodings, self.durations(encodings)


class PitchPredictor(nn.Module):
    """Maps steps to each frame's log F0, relative to the speaker's mean, and its voicing logit."""

    def __init__(self, shape: NetworkShape) -> None:
        super().__init__()
        self.input = nn.Linear(shape.width + FRAMES_PER_STEP * POSITION_FEATURE_COUNT, PITCH_WIDTH)
        self.stack = ResidualStack(shape, PITCH_WIDTH, 3, 15)
        self.output = nn.Linear(PITCH_WIDTH, 2 * FRAMES_PER_STEP)

    def forward(
        self, encodings: Tensor, positions: Tensor, condition: Tensor
    ) -> tuple[Tensor, Tensor]:
        hidden = self.stack(self.input(torch.cat([encodings, positions], -1)), condition)
        frames = self.output(hidden).unflatten(-1, (FRAMES_PER_STEP, 2)).flatten(1, 2)
        return PITCH_SCALE * frames[..., 0], frames[..., 1]


class SpectrumDecoder(nn.Module):
    """Maps steps and their log F0 to each frame's mel-cepstrum and excitation parameters.

    The last layer gives values in frequency bands, which learn faster than cepstra do.
    """

    to_cepstra: Tensor

    def __init__(self, shape: NetworkShape) -> None:
        super().__init__()
        input_size = FRAMES_PER_STEP * (POSITION_FEATURE_COUNT + 1) + NOISE_CHANNEL_COUNT
        self.input = nn.Linear(shape.width + input_size, shape.width)
        self.stack = ResidualStack(shape, shape.width, shape.decoder_depth, 7)
        self.sizes = [shape.envelope_size, APERIODICITY_SIZE + PHASE_SIZE]
        self.output = nn.Linear(shape.width, FRAMES_PER_STEP * sum(self.sizes))
        envelope_bias = torch.linspace(-2.5, -5.5, shape.envelope_size)
        aperiodicity_bias = torch.linspace(-2, 0, APERIODICITY_SIZE)
        bias = torch.cat([envelope_bias, aperiodicity_bias, torch.zeros(PHASE_SIZE)])
        self.output.bias.data = bias.repeat(FRAMES_PER_STEP)
        self.output.weight.data *= 0.3
        transforms = [_make_cosine_transform(size) for size in (self.sizes[0], APERIODICITY_SIZE)]
        phase_scale = 0.25 * torch.eye(PHASE_SIZE)
        self.register_buffer("to_cepstra", torch.block_diag(*transforms, phase_scale), False)

    def forward(
        self, encodings: Tensor, positions: Tensor, log_f0: Tensor, noise: Tensor, condition: Tensor
    ) -> tuple[Tensor, Tensor]:
        pitch = 2 * (log_f0 - REFERENCE_LOG_F0).clamp(-1, 1).unflatten(1, (-1, FRAMES_PER_STEP))
        hidden = self.stack(
            self.input(torch.cat([encodings, positions, pitch, noise], -1)), condition
        )
        # Folding the transform into the weights saves a product for each frame.
        transform = torch.block_diag(*[self.to_cepstra] * FRAMES_PER_STEP)
        steps = hidden @ (self.output.weight.T @ transform) + self.output.bias @ transform
        spectrum, excitation = (
            steps.unflatten(-1, (FRAMES_PER_STEP, -1)).flatten(1, 2).split(self.sizes, -1)
        )
        return spectrum, excitation


def _make_cosine_transform(size: int) -> Tensor:
    """Return (bands, coefficients): the cosine series that passes through the bands' values."""
    angles = torch.outer(torch.arange(size) + 0.5, torch.arange(size)) * math.pi / size
    return torch.cos(angles) * torch.where(torch.arange(size) > 0, 2, 1) / size


class VoiceNetwork(nn.Module):
    def __init__(self, shape: NetworkShape) -> None:
        super().__init__()
        self.encoder = PhoneEncoder(shape)
        self.pitch = PitchPredictor(shape)
        self.decoder = SpectrumDecoder(shape)
