"""Converting the trained networks to ONNX graphs."""

import io
import warnings

import torch
from torch import Tensor, nn

from festoon.neural.frames import FRAMES_PER_STEP, NOISE_CHANNEL_COUNT, POSITION_FEATURE_COUNT
from festoon.neural.training.network import NetworkShape

ONNX_OPSET = 20
EXAMPLE_LENGTH = 9


def export_networks(network: nn.Module, shape: NetworkShape) -> dict[str, bytes]:
    """Return a graph for each network, for one utterance of any length."""
    network = network.cpu().eval()

    def make_input(size: int) -> Tensor:
        return torch.zeros(1, EXAMPLE_LENGTH, size)

    condition = {"condition": torch.zeros(1, shape.speaker_count + 1)}
    steps = {
        "encodings": make_input(shape.width),
        "positions": make_input(FRAMES_PER_STEP * POSITION_FEATURE_COUNT),
    }
    excitation = {
        "log_f0": make_input(FRAMES_PER_STEP).flatten(1),
        "noise": make_input(NOISE_CHANNEL_COUNT),
    }
    return {
        "encoder": _export_graph(
            network.get_submodule("encoder"),
            {"answers": make_input(shape.question_count)} | condition,
        ),
        "pitch": _export_graph(network.get_submodule("pitch"), steps | condition),
        "decoder": _export_graph(network.get_submodule("decoder"), steps | excitation | condition),
    }


def _export_graph(module: nn.Module, inputs: dict[str, Tensor]) -> bytes:
    """Use the tracing exporter: the other takes ten times as long, and stores source paths."""
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            module,
            tuple(inputs.values()),
            buffer,  # type: ignore[arg-type]
            input_names=list(inputs),
            dynamic_axes={name: {1: f"{name}_length"} for name in inputs if name != "condition"},
            opset_version=ONNX_OPSET,
            dynamo=False,
        )
    return buffer.getvalue()
