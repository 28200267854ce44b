"""An aligned utterance as timed words, ARPAbet phones, accents and emphasis."""

from collections.abc import Sequence
from itertools import pairwise

from festoon.corpus.exports.base import ExportItem
from frontend.language import PhoneSet
from frontend.utterance import Seconds, Word
from labels.formats.base import TierInterval

SILENCE = "sil"

type Tiers = dict[str, list[TierInterval]]


def build_tiers(item: ExportItem, phone_set: PhoneSet) -> Tiers:
    """Return the tiers "words", "phones", "accents" and "emphasis", without the silences.

    The last two have an interval for each word that is "accented" or "nuclear", and "A" or "B".
    """
    utterance = item.utterance
    ends = (*(utterance.phone_ends or ())[:-1], item.seconds)  # the last is off the frame grid
    boundaries, index = [0.0, *ends], utterance.leading_pauses
    tiers: Tiers = {"words": [], "phones": [], "accents": [], "emphasis": []}
    for word in utterance.words:
        start = boundaries[index]
        for phones, stress in word.syllables:
            for phone in phones:
                names = convert_to_arpabet(phone, stress, phone_set)
                tiers["phones"] += _divide_interval(boundaries[index], boundaries[index + 1], names)
                index += 1
        if word.syllables:
            for name, text in _describe_word(word).items():
                tiers[name].append(TierInterval(start, boundaries[index], text))
        elif tiers["words"]:  # the 's of a .utt file, whose phone belongs to the previous word
            host = tiers["words"][-1]
            tiers["words"][-1] = host._replace(text=host.text + word.text.lower())
        index += word.pauses
    return tiers


def _describe_word(word: Word) -> dict[str, str]:
    texts = {"words": "_".join(word.text.lower().split())}
    if word.accent:
        texts["accents"] = "nuclear" if word.nuclear else "accented"
    if word.emphasis != "0":
        texts["emphasis"] = word.emphasis
    return texts


def convert_to_arpabet(phone: str, stress: int, phone_set: PhoneSet) -> list[str]:
    """Return the CMUdict symbols of `phone`: "ax" is AH0, and the syllabic "el" is AH0 L."""
    names = (phone_set.full_vowels.get(p, p) for p in phone_set.aliases.get(phone, phone).split())
    return [f"{name.upper()}{stress if name in phone_set.nuclei else ''}" for name in names]


def _divide_interval(start: Seconds, end: Seconds, texts: Sequence[str]) -> list[TierInterval]:
    starts = (start + (end - start) * index / len(texts) for index in range(len(texts)))
    spans = pairwise([*starts, end])
    return [TierInterval(*span, text) for span, text in zip(spans, texts, strict=True)]


def fill_silences(tier: Sequence[TierInterval], end: Seconds, text: str) -> list[TierInterval]:
    """Return `tier` from 0 to `end`, with an interval of `text` in each gap."""
    filled, previous_end = [], 0.0
    for interval in (*tier, TierInterval(end, end, text)):
        if interval.start > previous_end:
            filled.append(TierInterval(previous_end, interval.start, text))
        filled.append(interval)
        previous_end = interval.end
    return filled[:-1]
