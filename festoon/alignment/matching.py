"""Assigning another aligner's phones to the words of an utterance."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from festoon.alignment.graph import Realization, flatten_syllables
from festoon.audio.reading import RecordingError
from frontend.language import PhoneSet
from frontend.utterance import Word
from labels.phone_matching import (
    MAX_EDIT_RATE,
    OOV_PHONE,
    StressedPhone,
    build_pronunciation,
    list_expected_phones,
    match_phones,
)

MAX_TAG_PHONES = 20  # each costs a match, which is quadratic


def convert_tag_phones(
    phones: list[StressedPhone], words: Sequence[Word], phone_set: PhoneSet
) -> list[StressedPhone]:
    """Return `phones` with a pause for each "spn" that is a non-speech tag, and not a word."""
    expected = list_expected_phones(words, phone_set)

    def count_edits(candidate: list[StressedPhone]) -> float:
        return match_phones([phone.name for phone in candidate], expected, phone_set)[1]

    for index in [i for i, phone in enumerate(phones) if phone.name == OOV_PHONE][:MAX_TAG_PHONES]:
        converted = [*phones[:index], StressedPhone(phone_set.pause), *phones[index + 1 :]]
        phones = min(phones, converted, key=count_edits)
    return phones


def assign_phones_to_words(
    phones: Sequence[StressedPhone], words: Sequence[Word], phone_set: PhoneSet, path: Path
) -> tuple[Realization, list[int]]:
    """Return the realization, and how many of its phones each of `phones` is (1, except "spn")."""
    expected = list_expected_phones(words, phone_set)
    matches, edit_count = match_phones([phone.name for phone in phones], expected, phone_set)
    realization = Realization([()] * len(words), [0] * len(words), leading_pauses=0)
    sizes = [1] * len(phones)

    def get_run_key(index: int) -> tuple[int, bool]:
        return expected[matches[index]].word_index, phones[index].name == phone_set.pause

    for (word_index, is_pause), group in groupby(range(len(phones)), get_run_key):
        run = list(group)
        if is_pause and word_index == 0:
            realization = realization._replace(leading_pauses=len(run))
        elif is_pause:
            realization.pauses[word_index - 1] = len(run)
        elif [phones[index].name for index in run] == [OOV_PHONE]:
            realization.syllables[word_index] = words[word_index].syllables
            sizes[run[0]] = len(flatten_syllables(words[word_index].syllables))
            edit_count -= sizes[run[0]] - 1
        else:
            pairs = [(phones[index], expected[matches[index]].phone) for index in run]
            syllables = build_pronunciation(pairs, words[word_index], phone_set)
            realization.syllables[word_index] = syllables
    if (
        any(w.syllables and not s for w, s in zip(words, realization.syllables, strict=True))
        or edit_count > MAX_EDIT_RATE * len(expected)
        or len(realization.list_phones(phone_set)) != sum(sizes)
    ):
        raise RecordingError(path, "wrong transcript", "its phones do not match the text")
    return realization, sizes
