"""Conversion of a lexicon's IPA entries, with the built-in pronunciations as evidence."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from frontend.language import Language
from frontend.pronunciation.ipa import IpaSegment, MarkedPhone, resolve_ipa
from frontend.utterance import Pronunciation

MAX_ALIGNED_SEGMENTS = 60  # the cost is cubic at worst

type EntryKey = tuple[str, str]
"""(word, part of speech or "")"""


class IpaVariant(NamedTuple):
    segments: list[IpaSegment]
    probability: float = 1.0


def resolve_ipa_entries(
    entries: Mapping[EntryKey, Sequence[IpaVariant]], language: Language
) -> dict[EntryKey, list[MarkedPhone]]:
    """Return the phones of one variant of each entry.

    An aligner's dictionary lists casual reductions, so that variant is the most probable of those
    that are as complete as the built-in pronunciation. A word whose variants are readings in
    different contexts is left to the front end.
    """
    lexicon, phone_set = language.lexicon, language.phone_set
    defaults = lexicon.look_up_words({word for word, _ in entries})

    def rank_variant(variant: IpaVariant, default: Pronunciation) -> tuple[int, float, int]:
        reading = resolve_ipa(variant.segments[:MAX_ALIGNED_SEGMENTS], [default], phone_set)
        return reading.edit_count, -variant.probability, reading.cost

    resolved = {}
    for (word, pos), variants in entries.items():
        default, variant = defaults[word].syllables, variants[0]
        if len(variants) > 1:
            if not pos and lexicon.is_context_dependent(word):
                continue
            variant = min(variants, key=lambda variant: rank_variant(variant, default))
        is_long = max(len(variant.segments), len(word)) > MAX_ALIGNED_SEGMENTS
        references = [] if is_long else lexicon.list_pronunciations(word) or [default]
        groups = resolve_ipa(variant.segments, references, phone_set).phones
        if phones := [phone for group in groups for phone in group]:
            resolved[word, pos] = phones
    return resolved
