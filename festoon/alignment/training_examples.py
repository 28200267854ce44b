"""Training examples for any acoustic model: labels, acoustic features and state times."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from festoon.alignment.results import AlignedUtterance
from festoon.alignment.training_data import TrainingData
from festoon.alignment.training_labels import LabelledUtterance
from festoon.audio.analysis import WorldFeatures
from festoon.audio.frames import FRAME_SECONDS
from festoon.audio.pitch import remove_pitch_spikes, sample_evenly
from festoon_core.errors import FestoonError, UsageError
from frontend.language import PhoneSet
from frontend.utterance import Utterance
from labels.label import Label
from labels.layout import Layout
from labels.states import STATES_PER_PHONE
from labels.table import tabulate

MAX_DEFAULT_HELD_OUT = 30
DEFAULT_HELD_OUT_FRACTION = 0.05
RECOMMENDED_MINUTES, RECOMMENDED_ADAPTATION_MINUTES = 15, 2


@dataclass
class TrainingExample:
    """One utterance. Its phones include the pauses."""

    utterance: Utterance
    """For a user's own labels it has only an id, and no words."""
    recording: Path
    contexts: list[str]
    phone_words: np.ndarray
    """(phones,): the index of each phone's word, or 0 if there are no words; -1 for a pause."""
    features: WorldFeatures
    state_ends: np.ndarray
    """(phones, STATES_PER_PHONE): the exclusive end frame of each state."""
    fixed_phone_ends: bool
    """Whether the phone boundaries are the user's, so that only the inner states may move."""

    @property
    def durations(self) -> np.ndarray:
        """(phones, STATES_PER_PHONE), in frames."""
        return np.diff(self.state_ends.ravel(), prepend=0).reshape(self.state_ends.shape)

    @property
    def frame_words(self) -> np.ndarray:
        """(frames,): as `phone_words`."""
        return np.repeat(self.phone_words, self.durations.sum(axis=1))


def build_examples(data: TrainingData, layout: Layout) -> list[TrainingExample]:
    """Label `data` in `layout`; a user's own labels stay as they are."""
    if utterances := [a.utterance for a in data.aligned if isinstance(a, AlignedUtterance)]:
        table = tabulate(utterances, layout)
        spans = pairwise(table.row_offsets)
    examples = []
    for aligned, recording, raw in zip(data.aligned, data.recordings, data.features, strict=True):
        features = raw._replace(log_f0=remove_pitch_spikes(raw.log_f0))
        if isinstance(aligned, LabelledUtterance):
            utterance, contexts = Utterance("", [], aligned.id), aligned.contexts
            words, ends, is_fixed = np.where(aligned.is_speech, 0, -1), aligned.state_ends, True
        else:
            rows = slice(*next(spans))
            segments = table.segment_indices[rows] - table.segment_indices[rows.start]
            utterance, contexts = aligned.utterance, table.contexts[rows]
            words, is_fixed = table.word_indices[rows], aligned.fixed_phone_ends
            ends = _merge_segments(aligned.state_ends, segments)
        examples.append(
            TrainingExample(utterance, recording, contexts, words, features, ends, is_fixed)
        )
    return examples


def _merge_segments(state_ends: np.ndarray, segments: np.ndarray) -> np.ndarray:
    """Return the state ends of the retained `segments`; the merlin dialect merges pause runs."""
    run_lengths = np.diff(segments, append=len(state_ends))
    offsets = np.outer(run_lengths, np.arange(1, STATES_PER_PHONE + 1)) - 1
    return state_ends.ravel()[STATES_PER_PHONE * segments[:, None] + offsets]


def split_held_out[Item](items: list[Item], count: int | None) -> tuple[list[Item], list[Item]]:
    """Return the training items, and `count` evenly spaced held-out ones (default: 5%)."""
    total = len(items)
    if count is None:
        count = int(np.clip(DEFAULT_HELD_OUT_FRACTION * total, 1, MAX_DEFAULT_HELD_OUT))
    if count > total // 2:
        raise UsageError(f"held_out must be at most half of {total} usable utterances, got {count}")
    indices = {total - 1 - index for index in sample_evenly(range(total), count)}
    training = [item for index, item in enumerate(items) if index not in indices]
    return training, [items[index] for index in sorted(indices)]


def count_minutes(examples: Sequence[TrainingExample]) -> float:
    return sum(len(example.features.log_f0) for example in examples) * FRAME_SECONDS / 60


def collect_corpus_warnings(
    examples: Sequence[TrainingExample], phone_set: PhoneSet, is_adapted: bool = False
) -> list[str]:
    """Describe what `examples` lack. Raise `FestoonError` if none has a voiced frame."""
    if all(np.isnan(example.features.log_f0).all() for example in examples):
        raise FestoonError("no pitch was found in any recording; training needs voiced speech")
    warnings = []
    minutes = count_minutes(examples)
    if is_adapted and minutes < RECOMMENDED_ADAPTATION_MINUTES:
        warnings.append(
            f"only {minutes:.1f} minutes of speech: the voice will keep traits of the starting"
            f" voice until it has about {RECOMMENDED_ADAPTATION_MINUTES}"
        )
    elif not is_adapted and minutes < RECOMMENDED_MINUTES:
        warnings.append(
            f"only {minutes:.1f} minutes of speech: the voice will be hard to understand until it"
            f" has about {RECOMMENDED_MINUTES}"
        )
    observed = {Label(context).phone for example in examples for context in example.contexts}
    if missing := [p for p in phone_set.vowels + phone_set.consonants if p not in observed]:
        substitutes = "those of the starting voice" if is_adapted else "similar phones"
        warnings.append(f"no recording has {', '.join(missing)}: {substitutes} will stand in")
    return warnings
