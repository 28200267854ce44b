"""The weights that a voice stores for adaptation, and their transfer to another voice."""

import io

import numpy as np
import torch
from torch import Tensor, nn

from festoon.neural.answers import AnswerEncoder
from festoon.neural.frames import FRAMES_PER_STEP
from festoon.neural.nnvoice import CORRUPTION_ERRORS, check_expanded_size
from festoon.neural.training.optimization import AdversarialTrainer
from festoon.neural.voice import NeuralMetadata, NeuralVoice
from festoon.synthesis.vocoders.source_filter_format import (
    APERIODICITY_SIZE,
    EXCITATION_SIZE,
    PHASE_SIZE,
)
from festoon_core.errors import FestoonError

INPUT_WEIGHT = "network.encoder.input.weight"


def serialize_weights(trainer: AdversarialTrainer) -> bytes:
    """Return an .npz file of the averaged networks and the discriminators, in float16."""
    modules = nn.ModuleDict(
        {"network": trainer.average.module, "discriminators": trainer.discriminators}
    )
    arrays = {name: value.half().cpu().numpy() for name, value in modules.state_dict().items()}
    np.savez(buffer := io.BytesIO(), allow_pickle=False, **arrays)
    return buffer.getvalue()


def transfer_weights(
    source: NeuralVoice,
    trainer: AdversarialTrainer,
    encoder: AnswerEncoder,
    metadata: NeuralMetadata,
) -> None:
    """Initialize `trainer`, whose voice has one speaker, `encoder` and `metadata`, as `source`.

    The questions that `source` lacks start with no effect.
    """
    state = trainer.state_dict()
    try:
        with np.load(io.BytesIO(source.model.training_weights)) as archive:
            check_expanded_size(archive.zip)
            weights = {name: torch.tensor(archive[name]).float() for name in archive}
        columns = {question: i for i, question in enumerate(source.model.answer_encoder.questions)}
        padded = nn.functional.pad(weights[INPUT_WEIGHT], (0, 1))
        weights[INPUT_WEIGHT] = padded[:, [columns.get(q, -1) for q in encoder.questions]]
        merge_speakers = torch.block_diag(torch.tensor(source.weights)[:, None], torch.eye(1))
        for name, value in weights.items():
            if name.endswith("condition.weight"):
                value = value @ merge_speakers
            elif name.startswith("network.decoder.output"):
                value = _convert_bands(value, len(state[name]), source.model.metadata, metadata)
            # A discriminator's first layer fits only one sample rate.
            if name.startswith("network") or value.shape == state[name].shape:
                state[name] = value
        trainer.load_state_dict(state)
    except (*CORRUPTION_ERRORS, IndexError, MemoryError) as error:
        raise FestoonError(f"the starting voice's weights are corrupt: {error!s:.200}") from None


def _convert_bands(
    weight: Tensor, row_count: int, source: NeuralMetadata, target: NeuralMetadata
) -> Tensor:
    """Return the decoder's output layer with its bands at the sample rate of `target`."""
    if source.sample_rate == target.sample_rate:
        return weight

    def make_interpolation(source_count: int, target_count: int) -> Tensor:
        hertz = _compute_band_hertz(target_count, target), _compute_band_hertz(source_count, source)
        return torch.tensor(np.array([np.interp(*hertz, row) for row in np.eye(source_count)])).T

    band_counts = (count // FRAMES_PER_STEP - EXCITATION_SIZE for count in (len(weight), row_count))
    blocks = [
        make_interpolation(*band_counts),
        make_interpolation(APERIODICITY_SIZE, APERIODICITY_SIZE),
        torch.eye(PHASE_SIZE),
    ]
    return torch.block_diag(*blocks * FRAMES_PER_STEP).float() @ weight


def _compute_band_hertz(band_count: int, metadata: NeuralMetadata) -> np.ndarray:
    warped, alpha = np.pi * (np.arange(band_count) + 0.5) / band_count, metadata.alpha
    return metadata.sample_rate / np.pi * np.arctan((1 - alpha) / (1 + alpha) * np.tan(warped / 2))
