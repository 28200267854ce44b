"""Edit-distance alignment of another program's phones, from any lexicon, with Festoon's words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from frontend.language import PhoneSet
from frontend.pronunciation.syllables import syllabify
from frontend.utterance import Pronunciation, Word

MAX_PHONES = 5000  # the cost is quadratic
OOV_PHONE = "spn"
"""The phone that Kaldi and the Montreal Forced Aligner write for an out-of-vocabulary word."""
MAX_EDIT_RATE = 0.4
"""In edits per phone. Two lexicons differ by about 0.05, and two sentences by about 0.7."""
_EDIT_COST = 2
_MINOR_COST = 1  # a vowel for another vowel, or a pause inside a word
_FORBIDDEN_COST = 10**5


class StressedPhone(NamedTuple):
    name: str
    stress: int | None = None


class ExpectedPhone(NamedTuple):
    """A phone from the lexicon, or the slot for pauses before the word `word_index`."""

    word_index: int
    phone: StressedPhone


def list_expected_phones(words: Sequence[Word], phone_set: PhoneSet) -> list[ExpectedPhone]:
    pause, expected = StressedPhone(phone_set.pause), []
    for index, word in enumerate(words):
        expected.append(ExpectedPhone(index, pause))
        for phones, stress in word.syllables:
            expected += [ExpectedPhone(index, StressedPhone(name, stress)) for name in phones]
    return [*expected, ExpectedPhone(len(words), pause)]


def match_phones(
    names: list[str],
    expected: list[ExpectedPhone],
    phone_set: PhoneSet,
    split_words: bool = False,
) -> tuple[list[int], float]:
    """Return the index in `expected` that each of `names` matches or follows, and the edit count.

    A pause may be inside a word only with `split_words`.
    """
    targets = np.array([item.phone.name for item in expected])
    is_slot, is_vowel = targets == phone_set.pause, np.isin(targets, list(phone_set.nuclei))
    deletions = np.cumsum(np.where(is_slot, 0, _EDIT_COST))
    # After each name, `costs[index]` is the cost of the names so far against expected[: index + 1].
    costs = deletions
    backpointers, diagonal_flags = [], []
    for name in names:
        if name == phone_set.pause:
            substitution = np.where(is_slot, 0, _FORBIDDEN_COST)
            insertion = np.where(is_slot, 0, _MINOR_COST if split_words else _FORBIDDEN_COST)
        else:
            mismatch = np.where(is_vowel & (name in phone_set.nuclei), _MINOR_COST, _EDIT_COST)
            mismatch *= (targets != name) & (name != OOV_PHONE)
            substitution = np.where(is_slot, _FORBIDDEN_COST, mismatch)
            insertion = np.append(np.full(len(targets) - 1, _EDIT_COST), _FORBIDDEN_COST)
        diagonal_costs = np.append(_FORBIDDEN_COST, costs[:-1]) + substitution
        step_costs = np.minimum(diagonal_costs, costs + insertion)
        diagonal_flags.append(diagonal_costs == step_costs)
        costs = np.minimum.accumulate(step_costs - deletions) + deletions
        step_indices = np.where(step_costs == costs, np.arange(len(targets)), 0)
        backpointers.append(np.maximum.accumulate(step_indices).astype(np.int32))
    indices, index = [], len(targets) - 1
    for pointers, is_diagonal in zip(backpointers[::-1], diagonal_flags[::-1], strict=True):
        indices.append(int(pointers[index]))
        index = indices[-1] - int(is_diagonal[indices[-1]])
    return indices[::-1], costs[-1] / _EDIT_COST


def build_pronunciation(
    pairs: list[tuple[StressedPhone, StressedPhone]], word: Word, phone_set: PhoneSet
) -> Pronunciation:
    """Syllabify the (actual, expected) `pairs` of `word`; a missing stress is the expected one.

    OOV_PHONE becomes the phone set's reduced vowel, or else its first vowel.
    """
    lexicon_phones = [phone for phones, _ in word.syllables for phone in phones]
    if [actual.name for actual, _ in pairs] == lexicon_phones and all(
        actual.stress in (None, expected.stress) for actual, expected in pairs
    ):
        return word.syllables
    phones = []
    for (name, stress), expected in pairs:
        name = (*phone_set.full_vowels, *phone_set.vowels)[0] if name == OOV_PHONE else name
        if stress is None:
            stress = 0 if name in phone_set.full_vowels else expected.stress or 0
        phones.append(f"{name}{stress}" if name in phone_set.nuclei else name)
    return syllabify(phones, phone_set)
