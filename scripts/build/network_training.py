"""The training loop and ONNX export of the syntax and prosody networks."""

import io
import random
import sys
import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from festoon_core.atomic import open_atomic_path

type Example = tuple[Tensor, ...]
"""A sentence's inputs and targets, each with a row for every token."""


def seed_generators() -> None:
    random.seed(0)
    torch.manual_seed(0)


def make_batches(examples: Sequence[Example], batch_tokens: int) -> list[Example]:
    """Return shuffled batches of about `batch_tokens` tokens, each of equal-length sentences."""
    examples_by_length = defaultdict(list)
    for example in random.sample(examples, len(examples)):
        examples_by_length[len(example[0])].append(example)
    batches = []
    for length, group in examples_by_length.items():
        count = min(len(group), max(1, round(len(group) * length / batch_tokens)))
        for index in range(count):
            batches.append(tuple(map(torch.stack, zip(*group[index::count], strict=True))))
    return random.sample(batches, len(batches))


def train_network(
    network: nn.Module,
    get_examples: Callable[[], Sequence[Example]],
    epoch_count: int,
    learning_rate: float,
    batch_tokens: int,
) -> None:
    """Minimize `network.compute_loss(*batch)`, a sum over tokens, with warm-up and linear decay."""
    optimizer = torch.optim.AdamW(
        network.parameters(), learning_rate, betas=(0.9, 0.98), weight_decay=0.03, fused=True
    )
    network.train()
    for epoch in range(epoch_count):
        batches, total_loss = make_batches(get_examples(), batch_tokens), 0.0
        for step, batch in enumerate(batches):
            progress = (epoch + step / len(batches)) / epoch_count
            scale = min(progress * 50 + 0.01, 1, 1.5 * (1 - progress))
            optimizer.param_groups[0]["lr"] = learning_rate * scale
            with torch.autocast("cpu", torch.bfloat16):
                loss = network.compute_loss(*batch) / batch_tokens
            loss.backward()
            optimizer.step()
            optimizer.zero_grad()
            total_loss += loss.item()
        mean_loss = total_loss / len(batches)
        print(f"epoch {epoch + 1} of {epoch_count}: loss {mean_loss:.3f}", file=sys.stderr)
    network.eval()


def apply_dropout(states: Tensor, rate: float, training: bool) -> Tensor:
    """Apply variational dropout to (sentences, tokens, units): one mask for each sentence."""
    if not training:
        return states
    mask = torch.rand(len(states), 1, states.shape[-1]) > rate
    return states * (mask / (1 - rate)).to(states.dtype)


def export_onnx(
    network: nn.Module, inputs: dict[str, Tensor], outputs: list[str], path: Path
) -> None:
    """Write `network` to `path` with dynamic sentence and token axes."""
    axes = {name: dict(enumerate(["sentences", "tokens"])) for name in [*inputs, *outputs]}
    if "prior" in inputs:
        axes["prior"] = dict(enumerate(["sentences", "tokens_or_one", "tokens"]))
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            network.eval(),
            tuple(inputs.values()),
            buffer,
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes=axes,
            opset_version=17,
            dynamo=False,
        )
    model = onnx.load_from_string(buffer.getvalue())
    _convert_weights_to_float16(model.graph)
    with open_atomic_path(path) as temporary_path:
        onnx.save(model, temporary_path)


def _convert_weights_to_float16(graph: onnx.GraphProto) -> None:
    """Store large weights as float16; onnxruntime casts them to float32 on loading."""
    for weight in graph.initializer:
        values, name = onnx.numpy_helper.to_array(weight), weight.name
        if values.dtype == np.float32 and values.size > 4096:
            weight.CopyFrom(onnx.numpy_helper.from_array(values.astype(np.float16), f"{name}.half"))
            cast = onnx.helper.make_node("Cast", [weight.name], [name], to=onnx.TensorProto.FLOAT)
            graph.node.insert(0, cast)
