"""Alignment of each letter with at most two phones, by expectation maximization."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from frontend.en.phones import EN_US_PHONES
from frontend.pronunciation.syllables import Phones
from scripts.build.pronunciation.sources import strip_stress

PHONE_IDS = {
    phone: index
    for index, phone in enumerate(EN_US_PHONES.vowels + EN_US_PHONES.consonants, start=1)
}
BASE = len(PHONE_IDS) + 1
"""A letter's sound is numbered 0 (silent), `phone`, or `first * BASE + second`."""
ITERATION_COUNT = 6
PAIR_PENALTY = 0.1  # prevents a silent letter plus a pair from replacing two single phones
EARLY_BONUS = 1e-3  # breaks ties, so that the first letter of "ll" always takes the phone
MIN_LOG_PROBABILITY = -12.0  # per letter; excludes initialisms and abbreviations such as "mr"


class AlignmentBatch:
    """Words with the same letter count and the same phone count."""

    def __init__(self, entries: list[tuple[str, Phones]]) -> None:
        self.entries = entries
        self.letters = np.array([list(word.encode()) for word, _ in entries])  # (words, letters)
        single_phones = np.array(
            [[*map(PHONE_IDS.get, strip_stress(phones))] for _, phones in entries]
        )
        silent = np.zeros((len(entries), single_phones.shape[1] + 1), int)
        # sounds[n][word, j] is the sound made of the n phones from j on.
        self.sounds = (silent, single_phones, single_phones[:, :-1] * BASE + single_phones[:, 1:])

    def iterate_transitions(
        self, table: np.ndarray, letter_index: int
    ) -> Iterator[tuple[int, np.ndarray]]:
        """Yield each phone count of a letter, with its weights: (words, start positions)."""
        for count, sounds in enumerate(self.sounds):
            yield count, table[self.letters[:, letter_index, None], sounds]

    def accumulate_counts(self, table: np.ndarray, counts: np.ndarray) -> None:
        """Add the expected count of each (letter, sound) pair under `table` to `counts`."""
        length, (word_count, boundary_count) = self.letters.shape[1], self.sounds[0].shape
        forward, backward = np.zeros((2, length + 1, word_count, boundary_count))
        forward[0, :, 0] = backward[-1, :, -1] = 1
        for i in range(length):
            for count, weight in self.iterate_transitions(table, i):
                forward[i + 1, :, count:] += forward[i, :, : boundary_count - count] * weight
        total = forward[-1, :, -1:] + 1e-300
        for i in reversed(range(length)):
            for count, weight in self.iterate_transitions(table, i):
                weighted_backward = weight * backward[i + 1, :, count:]
                backward[i, :, : boundary_count - count] += weighted_backward
                posterior = forward[i, :, : boundary_count - count] * weighted_backward / total
                np.add.at(counts, (self.letters[:, i, None], self.sounds[count]), posterior)

    def decode_best_paths(self, log_table: np.ndarray) -> Iterator[tuple[str, list[Phones]]]:
        length, (word_count, boundary_count) = self.letters.shape[1], self.sounds[0].shape
        best = np.full((word_count, boundary_count), -np.inf)
        best[:, 0] = 0
        choices = []
        for i in range(length):
            candidates = np.full((3, word_count, boundary_count), -np.inf)
            for count, weight in self.iterate_transitions(log_table, i):
                weight[weight < MIN_LOG_PROBABILITY] = -np.inf
                bonus = EARLY_BONUS * count * (length - i)
                candidates[count, :, count:] = best[:, : boundary_count - count] + weight + bonus
            best = candidates.max(0)
            choices.append(candidates.argmax(0))
        ends = np.full((length + 1, word_count), boundary_count - 1)
        for i in reversed(range(length)):
            ends[i] = ends[i + 1] - choices[i][np.arange(word_count), ends[i + 1]]
        for (word, phones), boundaries, score in zip(
            self.entries, ends.T.tolist(), best[:, -1], strict=True
        ):
            if score > -np.inf:
                yield word, [phones[boundaries[i] : boundaries[i + 1]] for i in range(length)]


def align_letters(entries: Sequence[tuple[str, Phones]]) -> list[tuple[str, list[Phones]]]:
    """Return each word with the phones of each letter, omitting words that cannot be aligned."""
    by_shape = defaultdict(list)
    for word, phones in entries:
        by_shape[len(word), len(phones)].append((word, phones))
    batches = [AlignmentBatch(group) for group in by_shape.values()]
    penalty = np.where(np.arange(BASE * BASE) < BASE, 1, PAIR_PENALTY)
    table = np.tile(penalty**2, (128, 1))  # (ASCII code, sound)
    for _ in range(ITERATION_COUNT):
        counts = np.full_like(table, 1e-9)
        for group in batches:
            group.accumulate_counts(table, counts)
        table = counts / counts.sum(1, keepdims=True) * penalty
    return [path for group in batches for path in group.decode_best_paths(np.log(table))]
