"""The structure of a batch of utterances as arrays, for vectorized feature computation."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from festoon_core.errors import FestoonError
from frontend.language import PhoneSet
from frontend.utterance import Pronunciation, Utterance, Word, find_strongest_syllable

type Level = Literal["phone", "syllable", "word", "phrase", "utterance"]
type Column = NDArray[np.intp]
type ColumnFunction = Callable[[UtteranceBatch], Column]

LEVELS: tuple[Level, ...] = ("phone", "syllable", "word", "phrase", "utterance")


class Grouping:
    """A partition of a sequence of members (such as syllables) into consecutive groups (words)."""

    def __init__(self, sizes: Column) -> None:
        self.sizes = sizes
        self.stops = np.cumsum(sizes)
        self.starts = self.stops - sizes
        self.group_indices = np.repeat(np.arange(len(sizes)), sizes)
        self.members = np.arange(len(self.group_indices))

    @cached_property
    def first(self) -> Column:
        """For each member, the index of the first member of its group."""
        return self.starts[self.group_indices]

    @cached_property
    def last(self) -> Column:
        """For each member, the index of the last member of its group."""
        return self.stops[self.group_indices] - 1

    @classmethod
    def from_end_flags(cls, is_end: NDArray[Any]) -> Self:
        """Build groups that end at each member for which `is_end` is true."""
        return cls(np.diff(np.flatnonzero(is_end), prepend=-1))

    def sum_groups(self, counts: NDArray[Any]) -> Column:
        """Sum `counts`, one per member, over each group."""
        return sum_ranges(counts, self.starts, self.stops)

    def find_neighbours(self, offset: int) -> Column:
        """Return each member's index plus `offset`, or -1 where that is outside its group."""
        indices = self.members + offset
        return np.where((indices >= self.first) & (indices <= self.last), indices, -1)


def sum_ranges(counts: NDArray[Any], starts: Column, stops: Column) -> Column:
    """Return `counts[start:stop].sum()` for each pair of `starts` and `stops`."""
    prefix_sums = np.concatenate(([0], np.cumsum(counts)))
    return prefix_sums[np.maximum(starts, stops)] - prefix_sums[starts]


def take_rows(column: Column, rows: Column, default: int = -1) -> Column:
    """Return `column[rows]`, with `default` where a row is -1."""
    return np.concatenate((column, (default,))).take(rows)


@lru_cache(maxsize=8)
def _make_encoder(phone_set: PhoneSet) -> Callable[[Pronunciation], tuple[bytes, ...]]:
    """Return a memoized encoder; a closure, so that `phone_set` is not hashed for every word."""
    codes = {phone: code for code, phone in enumerate(phone_set.phones)}
    nuclei = phone_set.nuclei

    @lru_cache(maxsize=50_000)
    def encode_pronunciation(syllables: Pronunciation) -> tuple[bytes, ...]:
        strongest = find_strongest_syllable(syllables)
        return (
            bytes(codes[phone] for phones, _ in syllables for phone in phones),
            bytes(len(phones) for phones, _ in syllables),
            bytes(stress for _, stress in syllables),
            bytes(
                next((codes[phone] for phone in phones if phone in nuclei), len(codes))
                for phones, _ in syllables
            ),
            bytes(index == strongest for index in range(len(syllables))),
        )

    return encode_pronunciation


def _concatenate_bytes(chunks: Sequence[bytes]) -> Column:
    return np.frombuffer(b"".join(chunks), np.uint8).astype(np.intp)


class UtteranceBatch:
    """The phones, syllables, words and phrases of `utterances`, each level as one sequence.

    "Spoken" phones are those in syllables; the phone level also includes pauses. A phone code is
    an index into `phone_set.phones`; a syllable without a nucleus has the code after the last.
    """

    def __init__(self, utterances: Sequence[Utterance], phone_set: PhoneSet) -> None:
        self.utterances = utterances
        self.phone_set = phone_set
        self.words = [word for utterance in utterances for word in utterance.words]
        self._cache: dict[object, Any] = {}

        encode = _make_encoder(phone_set)
        try:
            encoded = [encode(word.syllables) for word in self.words]
        except KeyError as error:
            raise FestoonError(f"phone {error} is not in the phone set {phone_set.name}") from None
        phones, sizes, stresses, nuclei, strongest = zip(*encoded, strict=True)
        self.spoken_in_syllable = Grouping(_concatenate_bytes(sizes))
        self.syllables_in_word = Grouping(np.array([len(size) for size in sizes]))
        self.words_in_utterance = Grouping(np.array([len(u.words) for u in utterances]))
        self.lexical_stresses = _concatenate_bytes(stresses)
        self.nucleus_codes = _concatenate_bytes(nuclei)
        self.is_strongest = _concatenate_bytes(strongest)

        self.boundaries = self.map_words(lambda word: word.boundary)
        ends_phrase = self.boundaries > 0
        ends_phrase[self.words_in_utterance.stops - 1] = True
        self.words_in_phrase = Grouping.from_end_flags(ends_phrase)
        self.phrases_in_utterance = Grouping(self.words_in_utterance.sum_groups(ends_phrase))
        self.syllables_in_utterance = Grouping(
            self.words_in_utterance.sum_groups(self.syllables_in_word.sizes)
        )
        self._insert_pauses(_concatenate_bytes(phones))

    def _insert_pauses(self, spoken_codes: Column) -> None:
        spoken_in_word = Grouping(self.syllables_in_word.sum_groups(self.spoken_in_syllable.sizes))
        trailing = self.map_words(lambda word: word.pauses)
        leading = np.zeros_like(trailing)
        leading[self.words_in_utterance.starts] = [u.leading_pauses for u in self.utterances]
        preceding_pauses = np.cumsum(leading + trailing) - trailing
        rows = spoken_in_word.members + preceding_pauses[spoken_in_word.group_indices]

        self.phones_in_utterance = Grouping(
            self.words_in_utterance.sum_groups(leading + spoken_in_word.sizes + trailing)
        )
        self.spoken_indices = np.full(len(self.phones_in_utterance.members), -1)
        """For each phone, its index among the spoken phones; -1 for a pause."""
        self.spoken_indices[rows] = spoken_in_word.members
        pause_code = self.phone_set.phones.index(self.phone_set.pause)
        self.phone_codes = take_rows(spoken_codes, self.spoken_indices, pause_code)

    def map_words(self, function: Callable[[Word], int]) -> Column:
        """Return `function(word)` for each word."""
        return np.fromiter(map(function, self.words), np.intp, len(self.words))

    def compute_once[T](self, function: Callable[[UtteranceBatch], T]) -> T:
        """Return `function(self)`, memoized for the other features that need it."""
        if function not in self._cache:
            self._cache[function] = function(self)
        return self._cache[function]

    def find_units(self, level: Level, offset: int = 0) -> Column:
        """Return, for each phone, the index of its unit of `level` plus `offset`; -1 if none."""
        if (level, offset) not in self._cache:
            indices = self._find_neighbours(level, offset) if offset else self._find_parents(level)
            self._cache[level, offset] = indices
        return self._cache[level, offset]

    def _find_parents(self, level: Level) -> Column:
        match level:
            case "phone":
                return self.phones_in_utterance.members
            case "syllable":
                return take_rows(self.spoken_in_syllable.group_indices, self.spoken_indices)
            case "word":
                return take_rows(self.syllables_in_word.group_indices, self.find_units("syllable"))
            case "phrase":
                return take_rows(self.words_in_phrase.group_indices, self.find_units("word"))
            case "utterance":
                return self.phones_in_utterance.group_indices

    def _find_neighbours(self, level: Level, offset: int) -> Column:
        neighbours = {
            "phone": self.phones_in_utterance,
            "syllable": self.syllables_in_utterance,
            "word": self.words_in_utterance,
            "phrase": self.phrases_in_utterance,
        }[level].find_neighbours(offset)
        if level == "phone":
            return neighbours
        units = self.find_units(level)
        # A pause belongs to no unit: its neighbours are the units of the adjacent phones.
        adjacent_units = take_rows(units, self.find_units("phone", offset))
        return np.where(units >= 0, take_rows(neighbours, units), adjacent_units)
