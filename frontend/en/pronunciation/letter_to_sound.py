"""The letter-to-sound network, which maps each letter to at most two phones."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import batched
from pathlib import Path

from frontend.en.phones import EN_US_PHONES
from frontend.onnx import load_session
from frontend.pronunciation.syllables import Phones, add_stress

MODEL_PATH = Path(__file__).with_name("data") / "letter_to_sound.onnx"
BATCH_SIZE = 128
REPAIRS = (
    (re.compile(r"\b([^aeiou ]+) \1\b"), r"\1"),  # a doubled consonant
    (re.compile(r"(?<=[a-z] )r(?= [^aeiouwy]|$)"), "er0"),  # an r between consonants
    (re.compile(r"(?<=[bdfgkpstvz] )(?=[lmn]( [^aeiouwy]|$))"), "ax0 "),  # l, m or n likewise
)


@cache
def _load_sound_inventory() -> list[list[str]]:
    """Return the phones of each output class of the network."""
    listing = load_session(MODEL_PATH).get_modelmeta().custom_metadata_map["sounds"]
    return [sound.split() for sound in listing.split(",")]


def predict_phones(spellings: Iterable[str]) -> dict[str, Phones]:
    """Predict the phones of each of `spellings`: non-empty strings of a-z and apostrophes."""
    import numpy as np

    # Batches of equal-length words need no padding, so each result is independent of its batch.
    by_length = defaultdict(list)
    for spelling in dict.fromkeys(spellings):
        by_length[len(spelling)].append(spelling)
    predictions: dict[str, Phones] = {}
    for group in by_length.values():
        for batch in batched(group, BATCH_SIZE, strict=False):
            letters = np.array([list(word.encode()) for word in batch], np.int64).T
            sounds, stresses = load_session(MODEL_PATH).run(None, {"letters": letters})
            rows = zip(batch, sounds.T.tolist(), stresses.swapaxes(0, 1).tolist(), strict=True)
            predictions |= {word: _decode_phones(sound, stress) for word, sound, stress in rows}
    return predictions


def _decode_phones(sounds: Sequence[int], stresses: Sequence[Sequence[float]]) -> Phones:
    """Decode `sounds` (letters,) and `stresses` (letters, 3) with exactly one primary stress."""
    inventory = _load_sound_inventory()
    letters = zip(sounds, stresses, strict=True)
    phones = [(phone, stress) for sound, stress in letters for phone in inventory[sound]]
    vowels = [index for index, (phone, _) in enumerate(phones) if phone in EN_US_PHONES.vowels]
    primary = max(vowels, key=lambda index: phones[index][1][1], default=None)
    stressed = [phone for phone, _ in phones]
    for index in vowels:
        vowel, (unstressed, _, _) = phones[index]
        level = 1 if index == primary else 2 if unstressed < 0.5 else 0
        stressed[index] = add_stress(vowel, level, EN_US_PHONES)
    return _repair_phonotactics(stressed) if vowels else tuple(stressed)


def _repair_phonotactics(phones: list[str]) -> Phones:
    """Remove doubled consonants and insert missing vowels: letters are decoded independently."""
    text = " ".join(phones)
    for pattern, replacement in REPAIRS:
        text = pattern.sub(replacement, text)
    return tuple(text.split())
