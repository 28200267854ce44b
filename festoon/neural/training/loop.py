"""The training loop, with checkpoints in the disk cache."""

import time
from typing import Any

import numpy as np
import torch
from torch.utils._pytree import tree_map_only

from festoon.neural.training.batches import Batch, BatchDataset
from festoon.neural.training.optimization import AdversarialTrainer
from festoon_core.cache import DiskCache
from festoon_core.errors import FestoonError
from festoon_core.parallel import track_progress

CHECKPOINT_SECONDS = 60


def run_training(
    trainer: AdversarialTrainer, dataset: BatchDataset, cache: DiskCache, key: str
) -> list[float]:
    """Run the remaining steps of the checkpoint `key`; return every step's spectral loss.

    Each step seeds its own random numbers, so that a resumed run equals an uninterrupted one.
    """
    device, step_count = next(trainer.parameters()).device, trainer.schedule.step_count
    losses = _restore_checkpoint(trainer, cache.load_value(key))
    checkpoint_time = time.monotonic()
    for step in track_progress(range(len(losses), step_count), "Training"):
        torch.manual_seed(step)
        batch = Batch(*(tensor.to(device) for tensor in dataset[step]))
        losses.append(trainer.run_step(batch, step)["spectrum"].item())
        if not np.isfinite(losses[-1]):
            raise FestoonError(f"training diverged at step {step}; check the recordings")
        if step + 1 == step_count or time.monotonic() - checkpoint_time > CHECKPOINT_SECONDS:
            cache.store_value(key, _make_checkpoint(trainer, losses))
            checkpoint_time = time.monotonic()
    return losses


def _make_checkpoint(trainer: AdversarialTrainer, losses: list[float]) -> dict[str, Any]:
    optimizers = [list(optimizer.state_dict()["state"].items()) for optimizer in trainer.optimizers]
    state = {"modules": trainer.state_dict(), "optimizers": optimizers, "losses": losses}
    # The cache turns an array without axes into a number, so each tensor gets one more axis.
    return tree_map_only(torch.Tensor, lambda tensor: tensor.cpu().numpy()[None], state)


def _restore_checkpoint(
    trainer: AdversarialTrainer, checkpoint: dict[str, Any] | None
) -> list[float]:
    if checkpoint is None:
        return []
    state = tree_map_only(np.ndarray, lambda array: torch.tensor(array[0]), checkpoint)
    trainer.load_state_dict(state["modules"])
    for optimizer, items in zip(trainer.optimizers, state["optimizers"], strict=True):
        optimizer.load_state_dict(optimizer.state_dict() | {"state": dict(items)})
    return state["losses"]
