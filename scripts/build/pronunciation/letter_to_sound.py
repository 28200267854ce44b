"""Train the letter-to-sound network: python -m scripts.build.pronunciation.letter_to_sound"""

import random
from collections import Counter, defaultdict

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

from festoon_core.atomic import open_atomic_path
from frontend.en.pronunciation.letter_to_sound import MODEL_PATH
from frontend.pronunciation.syllables import Phones
from scripts.build.pronunciation.letter_alignment import align_letters
from scripts.build.pronunciation.sources import is_held_out, read_cmudict, strip_stress

EPOCHS = 22
BATCH_SIZE = 192
LEARNING_RATE = 5e-3
WIDTH = 128
MIN_SOUND_COUNT = 15
NO_VOWEL = -100  # the target that cross_entropy ignores

type TrainingExample = tuple[list[int], list[int], list[int]]
"""For each letter: its ASCII code, its sound and its stress."""


class LetterToSoundNetwork(nn.Module):
    """Scores the sound and the stress of each letter, for words of one length."""

    def __init__(self, sound_count: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(128, 48)
        self.layers = nn.ModuleList(
            nn.LSTM(size, WIDTH, bidirectional=True) for size in (48, 2 * WIDTH, 2 * WIDTH)
        )
        self.dropout = nn.Dropout(0.15)
        self.sound = nn.Linear(2 * WIDTH, sound_count)
        self.stress = nn.Linear(2 * WIDTH, 3)

    def forward(self, letters: Tensor) -> tuple[Tensor, Tensor]:
        """(letters, words) -> (letters, words, sounds), (letters, words, 3)"""
        states = self.layers[0](self.embedding(letters))[0]
        for layer in self.layers[1:]:
            states = states + layer(self.dropout(states))[0]
        states = self.dropout(states)
        return self.sound(states), self.stress(states)


def read_training_entries() -> list[tuple[str, Phones]]:
    """Return the CMUdict entries, excluding held-out words and initialisms such as "fbi"."""
    words = read_cmudict()
    names = {word: strip_stress(words[word][-1]) for word in words if len(word) == 1}
    return [
        (word, phones)
        for word, variants in words.items()
        if not is_held_out(word)
        for phones in variants
        if strip_stress(phones) != sum((names.get(letter, ()) for letter in word), ())
    ]


def get_stress(sound: Phones) -> int:
    return next((int(phone[-1]) for phone in sound if phone[-1].isdigit()), NO_VOWEL)


def make_examples() -> tuple[list[TrainingExample], list[Phones]]:
    """Return the training examples and the sound inventory that their targets index."""
    aligned = align_letters(read_training_entries())
    counts = Counter(strip_stress(sound) for _, sounds in aligned for sound in sounds)
    inventory = sorted(sound for sound, count in counts.items() if count >= MIN_SOUND_COUNT)
    sound_ids = {sound: index for index, sound in enumerate(inventory)}
    examples = []
    for word, sounds in aligned:
        targets = [sound_ids.get(strip_stress(sound), -1) for sound in sounds]
        if -1 not in targets:
            examples.append((list(word.encode()), targets, [get_stress(sound) for sound in sounds]))
    return examples, inventory


def shuffle_batches(groups: list[Tensor]) -> list[Tensor]:
    """Return shuffled batches of shape (words, 3, letters), each from one of `groups`."""
    batches = [
        batch
        for group in groups
        for batch in group[torch.randperm(len(group))].chunk(-(-len(group) // BATCH_SIZE))
    ]
    random.shuffle(batches)
    return batches


def compute_loss(network: LetterToSoundNetwork, batch: Tensor) -> Tensor:
    letters, *targets = batch.permute(1, 2, 0)
    with torch.autocast("cpu"):
        scores = network(letters)
    sound, stress = (
        nn.functional.cross_entropy(
            score.flatten(0, 1).float(), target.flatten(), reduction="sum", label_smoothing=0.03
        )
        for score, target in zip(scores, targets, strict=True)
    )
    return (sound + 0.5 * stress) / BATCH_SIZE


def train_network(examples: list[TrainingExample], sound_count: int) -> LetterToSoundNetwork:
    random.seed(0)
    torch.manual_seed(0)
    by_length = defaultdict(list)
    for example in examples:
        by_length[len(example[0])].append(example)
    groups = [torch.tensor(group) for group in by_length.values()]
    network = LetterToSoundNetwork(sound_count)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    step_count = EPOCHS * len(shuffle_batches(groups))
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer,
        LEARNING_RATE,
        step_count,
        pct_start=0.05,
        anneal_strategy="linear",
        cycle_momentum=False,
    )
    for epoch in range(EPOCHS):
        losses = []
        for batch in shuffle_batches(groups):
            loss = compute_loss(network, batch)
            optimizer.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 3.0)
            optimizer.step()
            schedule.step()
            losses.append(loss.item())
        print(f"epoch {epoch + 1}: loss {sum(losses) / len(losses):.3f}", flush=True)
    return network.eval()


class LetterToSoundDecoder(nn.Module):
    """The exported network: each letter's best sound and its stress probabilities."""

    def __init__(self, network: LetterToSoundNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, letters: Tensor) -> tuple[Tensor, Tensor]:
        sound, stress = self.network(letters)
        return sound.argmax(-1), stress.softmax(-1)


def quantize_weights(graph: onnx.GraphProto) -> None:
    """Store the weight matrices as int8, and dequantize them on loading.

    Inference in int8 would scale activations per batch, making each result depend on its batch.
    """
    for tensor in list(graph.initializer):
        weights, name = numpy_helper.to_array(tensor), tensor.name
        if weights.size > 10_000:
            scale = np.abs(weights).max(-1, keepdims=True) / 127
            codes = np.round(weights / scale).astype(np.int8)
            tensor.CopyFrom(numpy_helper.from_array(codes, f"{name}.codes"))
            graph.initializer.append(numpy_helper.from_array(scale, f"{name}.scale"))
            cast = helper.make_node(
                "Cast", [tensor.name], [f"{name}.cast"], to=onnx.TensorProto.FLOAT
            )
            graph.node.insert(0, helper.make_node("Mul", [*cast.output, f"{name}.scale"], [name]))
            graph.node.insert(0, cast)


def export_network(network: LetterToSoundNetwork, inventory: list[Phones]) -> None:
    names = ["letters", "sounds", "stresses"]
    with open_atomic_path(MODEL_PATH) as temporary_path:
        torch.onnx.export(
            LetterToSoundDecoder(network).eval(),
            (torch.ones(5, 1, dtype=torch.int64),),
            temporary_path,
            input_names=names[:1],
            output_names=names[1:],
            dynamic_axes={name: {0: "length", 1: "words"} for name in names},
            opset_version=17,
            dynamo=False,
        )
        model = onnx.load(temporary_path)
        quantize_weights(model.graph)
        helper.set_model_props(model, {"sounds": ",".join(map(" ".join, inventory))})
        onnx.save(model, temporary_path)


def main() -> None:
    examples, inventory = make_examples()
    export_network(train_network(examples, len(inventory)), inventory)


if __name__ == "__main__":
    main()
