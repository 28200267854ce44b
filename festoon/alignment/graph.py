"""The search graph of an utterance: each word's pronunciations, with optional pauses between."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from festoon.alignment.features import Float32Array
from festoon.alignment.model import FILLER_STATE, AlignmentModel
from festoon.alignment.viterbi import IndexArray, find_best_path
from festoon.audio.frames import FrameIndices
from frontend.language import Language, PhoneSet
from frontend.pronunciation.stage import list_variants
from frontend.utterance import Pronunciation, Utterance
from labels.states import STATES_PER_PHONE

MAX_VARIANTS = 8
VARIANT_COST = 10.0
"""The log likelihood that a variant must gain over the front end's pronunciation."""


class PausePrior(NamedTuple):
    min_state_frames: int
    cost: float


PUNCTUATION_PAUSE = PausePrior(2, 0.0)
OTHER_PAUSE = PausePrior(4, 20.0)  # 100 ms: a shorter silence is a stop closure or a glottal onset


class WordSlot(NamedTuple):
    variants: Sequence[Pronunciation]
    """The front end's pronunciation comes first."""
    following_pause: PausePrior
    filler_before: bool = False
    filler_after: bool = False
    """Whether the adjacent pause may hold any sound, because the text has an omission there."""


def build_slots(utterance: Utterance, language: Language) -> list[WordSlot]:
    """A word from a .utt file gets no variants, because its accents index its syllables."""
    slots, starts = [], [word.start for word in utterance.words]
    gaps = {bisect_right(starts, omission.start) for omission in utterance.omissions}
    for index, word in enumerate(utterance.words):
        is_fixed = word.accented_syllables is not None
        variants = [word.syllables] if is_fixed else list_variants(word, language.lexicon)
        has_break = word.punctuation.strip("\"'") or word.pause_seconds
        pause = PUNCTUATION_PAUSE if has_break else OTHER_PAUSE
        slots.append(WordSlot(variants, pause, index in gaps, index + 1 in gaps))
    return slots


def convert_to_slots(realization: Realization) -> list[WordSlot]:
    return [WordSlot([syllables], OTHER_PAUSE) for syllables in realization.syllables]


def reverse_slots(slots: Sequence[WordSlot]) -> list[WordSlot]:
    """Return a transcript with the same phones in reverse order, and so a wrong one."""
    return [
        slot._replace(
            variants=[
                tuple(syllable._replace(phones=syllable.phones[::-1]) for syllable in variant[::-1])
                for variant in slot.variants
            ]
        )
        for slot in reversed(slots)
    ]


class Realization(NamedTuple):
    """An utterance as spoken: the syllables of each word, and the number of pauses after it."""

    syllables: list[Pronunciation]
    pauses: list[int]
    leading_pauses: int = 1

    @classmethod
    def from_utterance(cls, utterance: Utterance) -> Self:
        words = utterance.words
        return cls(
            [w.syllables for w in words], [w.pauses for w in words], utterance.leading_pauses
        )

    def list_phones(self, phone_set: PhoneSet) -> list[str]:
        """Return every segment, including the pauses."""
        phones = [phone_set.pause] * self.leading_pauses
        for syllables, pause_count in zip(self.syllables, self.pauses, strict=True):
            phones += flatten_syllables(syllables) + [phone_set.pause] * pause_count
        return phones


class Segmentation(NamedTuple):
    realization: Realization
    state_ends: FrameIndices
    """(phones, STATES_PER_PHONE)"""
    filler_indices: Sequence[int] = ()
    """The pauses that may hold any sound."""

    @property
    def median_phone_frames(self) -> float:
        """The median length of a phone, which the few pauses hardly change."""
        return float(np.median(np.diff(self.state_ends[:, -1], prepend=0)))

    def list_frame_states(self, model: AlignmentModel) -> IndexArray:
        """Return (frames,): the state of `model` at each frame."""
        lengths = np.diff(self.state_ends.ravel(), prepend=0)
        states = model.get_states(self.realization.list_phones(model.phone_set))
        states.reshape(self.state_ends.shape)[list(self.filler_indices)] = FILLER_STATE
        return np.repeat(states, lengths)


def flatten_syllables(syllables: Pronunciation) -> list[str]:
    return [phone for syllable in syllables for phone in syllable.phones]


class _NodeChain(NamedTuple):
    """The nodes of one variant of a word or, if `syllables` is None, of the pause after it."""

    word_index: int
    syllables: Pronunciation | None
    first_node: int
    nodes_per_state: int


class SearchGraph:
    def __init__(self, slots: Sequence[WordSlot], model: AlignmentModel) -> None:
        self._slots, self._model = slots, model
        self._chains: list[_NodeChain] = []
        self._states: list[int] = []
        # For each chain: its first node, the nodes that lead to it, and the cost of those edges.
        edges: list[tuple[int, list[int], float]] = [(self._add_chain(-1, None), [], 0.0)]
        exits = [len(self._states) - 1]
        for index, (variants, (state_frames, pause_cost), *_) in enumerate(slots):
            sources, exits = exits, []
            for rank, syllables in enumerate(variants[:MAX_VARIANTS]):
                if not syllables:  # such as a possessive whose phone joined the previous word
                    exits += sources
                    continue
                edges.append(
                    (self._add_chain(index, syllables), sources, VARIANT_COST * (rank > 0))
                )
                exits.append(len(self._states) - 1)
            if index == len(slots) - 1:
                edges.append((self._add_chain(index, None), exits, 0.0))
            elif variants[0] and slots[index + 1].variants[0]:
                edges.append((self._add_chain(index, None, state_frames), exits, pause_cost))
                exits = [*exits, len(self._states) - 1]
        node_count = len(self._states)
        self._sources = np.full((node_count, max(len(sources) for _, sources, _ in edges)), -1)
        self._sources[:, 0] = np.arange(node_count) - 1
        self._costs = np.zeros(node_count)
        for node, sources, cost in edges:
            self._sources[node, : len(sources)] = sources
            self._costs[node] = cost

    def _add_chain(self, word_index: int, syllables: Pronunciation | None, repeats: int = 1) -> int:
        """Append a chain with `repeats` nodes per state, and return its first node."""
        first_node = len(self._states)
        self._chains.append(_NodeChain(word_index, syllables, first_node, repeats))
        phones = flatten_syllables(syllables) if syllables else [self._model.phone_set.pause]
        states = self._model.get_states(phones)
        slot = self._slots[max(word_index, 0)]
        if not syllables and (slot.filler_before if word_index < 0 else slot.filler_after):
            states[:] = FILLER_STATE
        self._states += states.repeat(repeats).tolist()
        return first_node

    def decode_prefix(self, scores: Float32Array) -> tuple[IndexArray, int]:
        """Return the frame states of a path that may stop early, and the unreached state count."""
        states = np.array(self._states)
        path = find_best_path(scores, states, self._sources, self._costs, require_final_node=False)
        assert path is not None
        chain = next(chain for chain in self._chains[::-1] if chain.first_node <= path[-1])
        stop = chain.first_node + STATES_PER_PHONE * len(flatten_syllables(chain.syllables or ()))
        later_slots = self._slots[chain.word_index + 1 :]
        later_phone_count = sum(len(flatten_syllables(slot.variants[0])) for slot in later_slots)
        return states[path], max(stop - path[-1] - 1, 0) + STATES_PER_PHONE * later_phone_count

    def find_segmentation(self, scores: Float32Array) -> Segmentation | None:
        """Return the most likely segmentation; None if `scores` has too few frames for any."""
        path = find_best_path(scores, np.array(self._states), self._sources, self._costs)
        if path is None:
            return None
        node_ends = np.searchsorted(path, np.arange(len(self._states)), side="right")
        is_visited = np.diff(node_ends, prepend=0) > 0
        stops = [chain.first_node for chain in self._chains[1:]] + [len(self._states)]
        realization = Realization([()] * len(self._slots), [0] * len(self._slots))
        state_ends: list[FrameIndices] = []
        filler_indices = []
        for (word_index, syllables, first, repeats), stop in zip(self._chains, stops, strict=True):
            if is_visited[first]:
                if self._states[first] == FILLER_STATE:
                    filler_indices.append(sum(map(len, state_ends)) // STATES_PER_PHONE)
                state_ends.append(node_ends[first + repeats - 1 : stop : repeats])
                if syllables:
                    realization.syllables[word_index] = syllables
                elif word_index >= 0:
                    realization.pauses[word_index] = 1
        ends = np.concatenate(state_ends).reshape(-1, STATES_PER_PHONE)
        return Segmentation(realization, ends, filler_indices)
