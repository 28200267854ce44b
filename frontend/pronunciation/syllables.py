"""Conversion between flat phone sequences and syllables."""

from collections.abc import Sequence
from itertools import pairwise

from frontend.language import PhoneSet
from frontend.utterance import LexicalSyllable, Pronunciation

type Phones = tuple[str, ...]
"""Phones with a stress digit on each vowel: ("hh", "ax0", "l", "ow1")."""


def is_vowel(phone: str) -> bool:
    """Return whether `phone`, an element of `Phones`, has a stress digit."""
    return phone[-1].isdigit()


def syllabify(phones: Sequence[str], phone_set: PhoneSet) -> Pronunciation:
    """Split `phones` by the maximal onset principle. Phones without a vowel form one syllable."""
    names = tuple(phone.rstrip("012") for phone in phones)
    nuclei = [index for index, phone in enumerate(phones) if is_vowel(phone)]
    if not nuclei:
        return (LexicalSyllable(names, 1),)
    starts = [0]
    for previous, nucleus in pairwise(nuclei):
        start = previous + 1
        while start < nucleus and names[start:nucleus] not in phone_set.onsets:
            start += 1
        starts.append(start)
    return tuple(
        LexicalSyllable(names[start:end], int(phones[nucleus][-1]))
        for start, end, nucleus in zip(starts, [*starts[1:], len(names)], nuclei, strict=True)
    )


def format_phones(syllables: Pronunciation, phone_set: PhoneSet) -> list[str]:
    """Return the phones of `syllables` with a stress digit on each nucleus."""
    return [
        f"{phone}{stress}" if phone in phone_set.nuclei else phone
        for phones, stress in syllables
        for phone in phones
    ]


def add_stress(vowel: str, stress: int, phone_set: PhoneSet) -> str:
    """Append `stress` to `vowel`, choosing its full or reduced form: "ah1", "ax0"."""
    forms = phone_set.full_vowels if stress else phone_set.reduced_vowels
    return f"{forms.get(vowel, vowel)}{stress}"


def demote_stress(phones: Phones) -> Phones:
    """Make the primary stress secondary, as in the weaker part of a compound."""
    return tuple(phone.replace("1", "2") for phone in phones)
