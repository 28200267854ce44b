"""One step of training: spectral losses through the vocoder, then adversarial ones as well."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from festoon.neural.frames import FRAMES_PER_STEP
from festoon.neural.training.batches import Augmentation, Batch
from festoon.neural.training.discriminators import Discriminators, LogSpectrograms, Spectrograms
from festoon.neural.training.network import PITCH_SCALE, VoiceNetwork
from festoon.neural.training.vocoder import DifferentiableVocoder

WARMUP_STEPS = 50
EDGE_FRAMES = 4
"""The frames at each end of a crop, which lack context and are left out of the audio losses."""


class Schedule(NamedTuple):
    step_count: int
    batch_size: int = 10
    learning_rate: float = 2e-3
    discriminator_learning_rate: float = 4e-4
    adversarial_start: float = 0.25
    """The fraction of the steps that use no adversarial loss."""
    adversarial_weight: float = 0.6
    weight_decay: float = 0.05
    averaging_fraction: float = 0.02
    """The time constant of the weights' moving average, as a fraction of the steps."""
    augmentation: Augmentation = Augmentation()


class AdversarialTrainer(nn.Module):
    """Holds all that training changes, so that `state_dict` and `optimizers` are a checkpoint."""

    def __init__(
        self, network: VoiceNetwork, vocoder: DifferentiableVocoder, schedule: Schedule
    ) -> None:
        super().__init__()
        self.network, self.vocoder, self.schedule = network, vocoder, schedule
        self.spectrograms = LogSpectrograms(vocoder.sample_rate)
        self.discriminators = Discriminators(self.spectrograms.fft_lengths)
        decay = 1 - 1 / max(schedule.averaging_fraction * schedule.step_count, 1)
        self.average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(decay))
        self.optimizers = [
            torch.optim.AdamW(
                _group_parameters(module, schedule.weight_decay), betas=(0.8, 0.99), fused=True
            )
            for module in (network, self.discriminators)
        ]

    def run_step(self, batch: Batch, step: int) -> dict[str, Tensor]:
        """Update the weights and their average at the rates of `step`; return the losses."""
        schedule, progress = self.schedule, step / self.schedule.step_count
        factor = min((step + 1) / WARMUP_STEPS, 0.03 + 0.97 * math.cos(progress * math.pi / 2) ** 2)
        rates = schedule.learning_rate, schedule.discriminator_learning_rate
        for optimizer, rate in zip(self.optimizers, rates, strict=True):
            for group in optimizer.param_groups:
                group["lr"] = rate * factor
        losses = self.update_weights(batch, progress >= schedule.adversarial_start)
        self.average.update_parameters(self.network)
        return losses

    def update_weights(self, batch: Batch, is_adversarial: bool) -> dict[str, Tensor]:
        self.zero_grad()
        losses, samples = self._compute_parameter_losses(batch)
        edge = EDGE_FRAMES * self.vocoder.frame_period
        synthetic, recorded = (
            self.spectrograms(x[:, edge:-edge]) for x in (samples, batch.samples)
        )
        losses["spectrum"] = _compute_spectral_loss(synthetic, recorded, batch.is_shifted)
        if is_adversarial:
            synthetic_scores = self.discriminators(synthetic)
            losses["adversarial"] = self.schedule.adversarial_weight * _compute_error(
                synthetic_scores, 1
            )
            error = _compute_error(synthetic_scores, 0) + _compute_error(
                self.discriminators(recorded), 1
            )
            error.backward(inputs=list(self.discriminators.parameters()), retain_graph=True)
        torch.stack(list(losses.values())).sum().backward(inputs=list(self.network.parameters()))
        for module, optimizer in zip(
            (self.network, self.discriminators), self.optimizers, strict=True
        ):
            nn.utils.clip_grad_norm_(module.parameters(), 2)
            optimizer.step()
        return losses

    def _compute_parameter_losses(self, batch: Batch) -> tuple[dict[str, Tensor], Tensor]:
        """Return the losses that need no audio, and the synthetic samples."""
        network = self.network
        speakers = functional.pad(batch.condition[:, :-1], (0, 1))
        encodings, log_durations = network.encoder(
            batch.answers.float(), speakers, batch.phone_mask
        )
        frames = encodings.take_along_dim(batch.phone_indices[..., None], 1)
        steps = frames.unflatten(1, (-1, FRAMES_PER_STEP)).mean(2)
        relative_log_f0, voicing = network.pitch(steps, batch.positions, batch.condition)
        spectrum, excitation = network.decoder(
            steps, batch.positions, batch.log_f0, batch.noise, batch.condition
        )
        noise = torch.randn_like(batch.samples)
        samples, noise_gain = self.vocoder(spectrum, excitation, batch.log_f0, noise)

        # The Poisson loss predicts mean durations, where a log-domain one would shorten speech.
        duration_errors = log_durations.exp() - batch.durations * (
            1 + log_durations - batch.durations.clamp(min=1).log()
        )
        pitch_errors = functional.smooth_l1_loss(
            relative_log_f0 / PITCH_SCALE, batch.relative_log_f0 / PITCH_SCALE, reduction="none"
        )
        # Spectral losses alone prefer pulses to noise, which would make fricatives buzz.
        is_unvoiced = 1 - functional.max_pool1d(batch.is_voiced, 5, 1, 2)
        losses = {
            "duration": 0.1
            * (duration_errors * batch.phone_mask).mean(2).sum()
            / batch.phone_mask.sum(),
            "pitch": 0.3 * (pitch_errors * (0.2 + batch.is_voiced)).mean(),
            "voicing": 0.1 * functional.binary_cross_entropy_with_logits(voicing, batch.is_voiced),
            "buzz": 0.3 * (is_unvoiced * (1 - noise_gain).mean(2)).mean(),
        }
        return losses, samples


def _compute_spectral_loss(
    synthetic: Spectrograms, recorded: Spectrograms, is_shifted: Tensor
) -> Tensor:
    """Compare mel spectrograms. A shifted crop has other harmonics, so compare its envelope."""
    pairs = zip(
        [synthetic.envelope, *synthetic.mel], [recorded.envelope, *recorded.mel], strict=True
    )
    errors = torch.stack([(actual - expected).abs().mean((1, 2)) for actual, expected in pairs])
    return torch.where(is_shifted, errors[0], errors[1:].mean(0)).mean()


def _compute_error(scores: list[Tensor], target: float) -> Tensor:
    return torch.stack([(score - target).square().mean() for score in scores]).mean()


def _group_parameters(module: nn.Module, weight_decay: float) -> list[dict[str, object]]:
    """Apply `weight_decay` to matrices, but not to biases and gains."""
    parameters = list(module.parameters())
    return [
        {"params": [p for p in parameters if p.ndim > 1], "weight_decay": weight_decay},
        {"params": [p for p in parameters if p.ndim == 1], "weight_decay": 0},
    ]
