"""Train the speaker attribution model on PDNC and LitBank, and adapt it to children's books.

    python -m scripts.build.speaker_attribution DATA                       both stages
    python -m scripts.build.speaker_attribution DATA --initial OLD.onnx    only the second

The test books are always held out.
"""

import argparse
import json
import random
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import batched
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx
import torch
from onnx.numpy_helper import to_array
from torch import Tensor, nn

from festoon.story.dialogue.analysis import Story, analyze_story
from festoon.story.dialogue.attribution import MODEL_PATH
from festoon.story.dialogue.speech_filter import normalize_punctuation
from festoon.story.dialogue.story import CONTEXT_DISTANCE
from festoon.story.dialogue.turns import Turn
from festoon.story.dialogue.windows import (
    DENSE_FEATURE_COUNT,
    WINDOW_LENGTH,
    FeatureColumns,
    WindowBuilder,
)
from scripts.evaluate import dialogue_corpora as corpora
from scripts.evaluate.childrens_quotations import read_childrens_books

WIDTH = 48
LAYER_COUNT = 3
BATCH_SIZE = 6
ENSEMBLE_SIZE = 4
DROPOUT = 0.1
PRETRAINING_SCHEDULE, ADAPTATION_SCHEDULE = (8, 6e-3), (3, 2.5e-3)
"""(epochs, peak learning rate)"""
ADDED_PAIR_FEATURES = ("tag antecedent",)
GENRE_REPEATS = {"tale": 2, "picture book": 3}


class LabeledWindow(NamedTuple):
    turns: Tensor
    """(turns, turn features)"""
    pairs: Tensor
    """(candidates, turns, pair features)"""
    targets: Tensor
    """(candidates + 1, turns), all false where a turn is not annotated."""


class RefinementLayer(nn.Module):
    """An LSTM over each candidate's turns, conditioned on the pooled states of all candidates."""

    def __init__(self) -> None:
        super().__init__()
        self.pooled_projection = nn.Linear(2 * WIDTH, WIDTH)
        self.probability_projection = nn.Linear(1, WIDTH)
        self.lstm = nn.LSTM(WIDTH, WIDTH // 2, batch_first=True, bidirectional=True)
        self.output_projection = nn.Linear(2 * WIDTH, WIDTH)
        self.norm = nn.LayerNorm(WIDTH)

    def forward(self, state: Tensor, probabilities: Tensor) -> Tensor:
        """`state` is (windows, candidates, turns, WIDTH); `probabilities` has a last axis of 1."""
        mean = (probabilities * state).sum(1, keepdim=True)
        pooled = torch.cat([mean, state.amax(1, keepdim=True)], -1)
        inputs = state + self.pooled_projection(pooled) + self.probability_projection(probabilities)
        outputs = self.lstm(inputs.flatten(0, 1))[0].reshape(state.shape)
        update = self.output_projection(torch.cat([outputs, inputs.relu()], -1))
        return self.norm(state + update.relu())


class AttributionNetwork(nn.Module):
    """Permutation-equivariant in the candidates, of which there may be any number."""

    def __init__(self, columns: FeatureColumns) -> None:
        super().__init__()
        self.turn_projection = nn.Linear(len(columns.turn), 2 * WIDTH)
        self.pair_projection = nn.Linear(len(columns.pair) + DENSE_FEATURE_COUNT, 2 * WIDTH)
        self.encoder = nn.Sequential(nn.ReLU(), nn.Linear(2 * WIDTH, WIDTH), nn.LayerNorm(WIDTH))
        self.layers = nn.ModuleList(RefinementLayer() for _ in range(LAYER_COUNT))
        self.candidate_head = nn.Linear(WIDTH, 1)
        self.no_candidate_head = nn.Linear(WIDTH, 1)

    def compute_log_probabilities(self, turns: Tensor, pairs: Tensor) -> list[Tensor]:
        """Return (windows, candidates + 1, turns), after the encoder and after each layer."""
        turns = nn.functional.dropout(turns, DROPOUT, self.training)
        # One mask for each window is far cheaper to sample than one for each element.
        mask = nn.functional.dropout(torch.ones_like(pairs[:, :1, :1]), DROPOUT / 2, self.training)
        state = self.encoder(
            self.pair_projection(pairs * mask) + self.turn_projection(turns)[:, None]
        )
        outputs = [self._apply_heads(state)]
        for layer in self.layers:
            state = layer(state, outputs[-1][:, :-1, :, None].exp())
            outputs.append(self._apply_heads(state))
        return outputs

    def _apply_heads(self, state: Tensor) -> Tensor:
        logits = self.candidate_head(state), self.no_candidate_head(state.amax(1, keepdim=True))
        return torch.cat(logits, 1)[..., 0].log_softmax(1)

    def forward(self, turns: Tensor, pairs: Tensor) -> Tensor:
        return self.compute_log_probabilities(turns[None], pairs[None])[-1][0].exp()


class AttributionEnsemble(nn.ModuleList):
    """Averages networks, which disagree on the first speaker of a long run of untagged turns."""

    def forward(self, turns: Tensor, pairs: Tensor) -> Tensor:
        return torch.stack([network(turns, pairs) for network in self]).mean(0)


def make_examples(
    reference: corpora.AnnotatedBook, story: Story, columns: FeatureColumns, anonymizes: bool
) -> list[LabeledWindow]:
    """Label the windows of `story`. If `anonymizes`, some resemble those of folk tales."""
    speakers = {turn: q.speaker for q, turn in corpora.align_quotations(reference, story)}
    identities = [name or "" for name in corpora.match_characters(reference, story)]
    variants = [story, *(_anonymize(story, p) for p in (0.3, 0.9) if anonymizes)]
    builders = list(map(WindowBuilder, variants))
    examples = []
    for start in builders[0].window_starts:
        turns = story.turns[start : start + WINDOW_LENGTH]
        labels = np.array([speakers.get(turn, "_") for turn in turns])
        if np.char.startswith(labels, "_").mean() > 0.8:
            continue
        window = random.choices(builders, (6, 1, 1)[: len(builders)])[0].build_window(
            start, columns
        )
        local_identities = _localize_identities(story, turns, identities, speakers)
        targets = local_identities[window.candidates, None] == labels
        targets = np.vstack([targets, ~targets.any(0)]) & ~np.char.startswith(labels, "_")
        examples.append(
            LabeledWindow(*map(torch.from_numpy, (window.turns, window.pairs, targets)))
        )
    return examples


def _localize_identities(
    story: Story, turns: list[Turn], identities: list[str], speakers: dict[Turn | None, str]
) -> np.ndarray:
    """Return (characters,) identities in which a description is an otherwise absent speaker."""
    mentioned = {
        identities[mention.referent]
        for mention in story.mentions.find_between(turns[0].start - CONTEXT_DISTANCE, turns[-1].end)
        if mention.referent is not None and not mention.is_pronoun
        if not mention.is_quoted or mention.is_vocative
    }
    local_identities = list(identities)
    for turn in turns:
        index, name = turn.explicit_speaker, speakers.get(turn)
        is_description = index is not None and story.characters[index].is_described
        if is_description and name and name not in mentioned:
            local_identities[index] = name
    return np.array(local_identities)


def _anonymize(story: Story, probability: float) -> Story:
    characters = [
        replace(c, is_named=False, is_described=True, is_generic=random.random() < probability / 4)
        if c.is_named and not c.is_narrator and random.random() < probability
        else c
        for c in story.characters
    ]
    return replace(story, characters=characters)


def select_columns(stories: list[Story]) -> FeatureColumns:
    """Assign a column, in alphabetical order, to each feature that five or more stories have."""
    counters: tuple[Counter[str], Counter[str]] = Counter(), Counter()
    for story in stories:
        for counts, names in zip(counters, WindowBuilder(story).get_feature_names(), strict=True):
            counts.update(names)
    groups = (sorted(name for name in counts if counts[name] > 4) for counts in counters)
    return FeatureColumns(*({name: index for index, name in enumerate(names)} for names in groups))


def make_batches(examples: list[LabeledWindow]) -> list[LabeledWindow]:
    """Return shuffled, zero-padded batches of windows that have similar shapes."""
    buckets = defaultdict(list)
    for example in random.sample(examples, len(examples)):
        buckets[len(example.pairs) // 3, len(example.turns) // 14].append(example)
    groups = [g for bucket in buckets.values() for g in batched(bucket, BATCH_SIZE, strict=False)]
    return [_pad_and_stack(group) for group in random.sample(groups, len(groups))]


def _pad_and_stack(group: tuple[LabeledWindow, ...]) -> LabeledWindow:
    max_candidates = max(len(example.pairs) for example in group)
    max_turns = max(len(example.turns) for example in group)
    turns = torch.zeros(len(group), max_turns, group[0].turns.shape[-1])
    pairs = torch.zeros(len(group), max_candidates, max_turns, group[0].pairs.shape[-1])
    targets = torch.zeros(len(group), max_candidates + 1, max_turns, dtype=torch.bool)
    for index, example in enumerate(group):
        candidate_count, turn_count = example.pairs.shape[:2]
        turns[index, :turn_count] = example.turns
        pairs[index, :candidate_count, :turn_count] = example.pairs
        targets[index, :candidate_count, :turn_count] = example.targets[:-1]
        targets[index, -1, :turn_count] = example.targets[-1]
    return LabeledWindow(turns, pairs, targets)


def compute_loss(network: AttributionNetwork, batch: LabeledWindow) -> Tensor:
    """Return the negative log-likelihood, plus auxiliary losses on the intermediate outputs."""
    is_annotated = batch.targets.any(1)
    losses = [
        -output.masked_fill(~batch.targets, -1e4).logsumexp(1)[is_annotated].sum()
        / (BATCH_SIZE * WINDOW_LENGTH)
        for output in network.compute_log_probabilities(batch.turns, batch.pairs)
    ]
    return losses[-1] + 0.2 * sum(losses[:-1])


def train_network(
    network: AttributionNetwork, examples: list[LabeledWindow], epoch_count: int, rate: float
) -> None:
    torch.set_flush_denormal(True)
    optimizer = torch.optim.AdamW(network.train().parameters(), weight_decay=0.1, fused=True)
    step_count = epoch_count * len(make_batches(examples))
    scheduler = torch.optim.lr_scheduler.OneCycleLR(optimizer, rate, step_count, pct_start=0.15)
    for epoch in range(epoch_count):
        losses = []
        for batch in make_batches(examples):
            optimizer.zero_grad()
            (loss := compute_loss(network, batch)).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimizer.step()
            scheduler.step()
            losses.append(loss.item())
        print(f"epoch {epoch + 1}: loss {np.mean(losses):.3f}", flush=True)


def load_ensemble(path: Path) -> tuple[AttributionEnsemble, FeatureColumns, list[str]]:
    """Return the networks of an exported model, with zero weights for ADDED_PAIR_FEATURES."""
    model = onnx.load(path)
    metadata = {entry.key: json.loads(entry.value) for entry in model.metadata_props}
    turn_names, pair_names = metadata["columns"]
    added = [name for name in ADDED_PAIR_FEATURES if name not in pair_names]
    groups = turn_names, added + pair_names
    columns = FeatureColumns(*({name: n for n, name in enumerate(names)} for names in groups))
    ensemble = AttributionEnsemble(AttributionNetwork(columns) for _ in range(ENSEMBLE_SIZE))
    state = {t.name: torch.tensor(to_array(t)) for t in model.graph.initializer}
    producers = {output: node for node in model.graph.node for output in node.output}
    lstm_names = (name for name, module in ensemble.named_modules() if isinstance(module, nn.LSTM))
    for node in model.graph.node:
        if node.op_type == "Identity" and node.input[0] in state:  # a shared weight
            state[node.output[0]] = state[node.input[0]]
        elif node.op_type == "LSTM":
            state |= _convert_lstm(next(lstm_names), *(state[name] for name in node.input[1:4]))
        elif node.op_type == "Add" and node.input[0].endswith(".bias"):
            weight = state[producers[node.input[1]].input[1]].T
            padding = len(added) * ("pair_projection" in node.input[0])
            state[node.input[0].replace("bias", "weight")] = nn.functional.pad(weight, (padding, 0))
    ensemble.load_state_dict({name: state[name] for name in ensemble.state_dict()})
    return ensemble, columns, metadata["trained on"]


def _convert_lstm(
    name: str, inputs: Tensor, recurrent: Tensor, biases: Tensor
) -> dict[str, Tensor]:
    """Convert (directions, 4 * units, ...) from ONNX's gate order, iofc, to PyTorch's, ifco."""
    tensors = inputs, recurrent, *biases.chunk(2, dim=1)
    return {
        f"{name}.{kind}_l0{suffix}": torch.cat(
            [tensor[direction].chunk(4)[n] for n in (0, 2, 3, 1)]
        )
        for kind, tensor in zip(
            ("weight_ih", "weight_hh", "bias_ih", "bias_hh"), tensors, strict=True
        )
        for direction, suffix in enumerate(("", "_reverse"))
    }


def export_model(
    ensemble: AttributionEnsemble, example: LabeledWindow, metadata: dict[str, object], path: Path
) -> None:
    torch.onnx.export(
        ensemble,
        (example.turns, example.pairs),
        path,
        input_names=["turns", "pairs"],
        output_names=["probabilities"],
        dynamic_axes={"turns": {0: "turn"}, "pairs": {0: "candidate", 1: "turn"}},
        dynamo=False,
    )
    model = onnx.load(path)
    onnx.helper.set_model_props(model, {key: json.dumps(value) for key, value in metadata.items()})
    onnx.save(model, path)


def analyze_books(
    references: Iterable[corpora.AnnotatedBook],
) -> list[tuple[corpora.AnnotatedBook, Story]]:
    pairs = ((r, analyze_story(r.book, normalize_punctuation(r.book.text))) for r in references)
    return [(reference, story) for reference, story in pairs if story.turns and story.characters]


def pretrain_ensemble(data: Path) -> tuple[AttributionEnsemble, FeatureColumns, list[str]]:
    directories = sorted((data / "text" / "pdnc" / "data").iterdir())
    novels = (corpora.read_pdnc(p) for p in directories if p.name not in corpora.TEST_NOVELS)
    pairs = analyze_books([*novels, *corpora.read_litbank(data / "text" / "litbank")])
    columns = select_columns([story for _, story in pairs])
    examples = [e for pair in pairs for e in make_examples(*pair, columns, anonymizes=True)]
    ensemble = AttributionEnsemble(AttributionNetwork(columns) for _ in range(ENSEMBLE_SIZE))
    for network in ensemble:
        train_network(network, examples, *PRETRAINING_SCHEDULE)
    return ensemble, columns, [reference.name for reference, _ in pairs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--initial", type=Path, help="a model that replaces the first stage")
    parser.add_argument(
        "--development", action="store_true", help="hold out those children's books"
    )
    parser.add_argument("-o", "--output", type=Path, default=MODEL_PATH)
    options = parser.parse_args()
    random.seed(0)
    torch.manual_seed(0)
    ensemble, columns, names = (
        load_ensemble(options.initial) if options.initial else pretrain_ensemble(options.data)
    )
    # Some adult novels stay in the second stage, so that the networks do not forget them.
    novels = options.data / "text" / "pdnc" / "data"
    references = [corpora.read_pdnc(novels / name) for name in corpora.DEVELOPMENT_NOVELS]
    splits = ["training"] if options.development else ["training", "development"]
    references += read_childrens_books(options.data, *splits)
    examples = [
        example
        for reference, story in analyze_books(references)
        for example in make_examples(reference, story, columns, anonymizes=False)
        for _ in range(GENRE_REPEATS.get(reference.genre, 1))
    ]
    for network in ensemble:
        train_network(network, examples, *ADAPTATION_SCHEDULE)
    names = list(dict.fromkeys(names + [reference.name for reference in references]))
    metadata = {"columns": [*map(list, columns)], "trained on": names}
    export_model(ensemble.eval(), examples[0], metadata, options.output)


if __name__ == "__main__":
    main()
