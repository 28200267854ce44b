"""Pronunciation of out-of-vocabulary words, by morphology or else by letter-to-sound.

Almost any name splits into short known words ("Man-ito", "Sal-low"), so a less regular analysis
requires closer agreement with the letter-to-sound network.
"""

import re
from collections.abc import Iterable
from itertools import batched, chain

from frontend.en.pronunciation import morphology
from frontend.en.pronunciation.letter_to_sound import predict_phones
from frontend.en.pronunciation.morphology import REGULAR_SUFFIXES, PhoneLookup, analyze_suffixes
from frontend.en.pronunciation.spelling import spell_out
from frontend.pronunciation.syllables import Phones, is_vowel

MAX_WORD_LENGTH = 40
"""Longer spellings are pronounced in chunks of this length."""
MIN_RELIABLE_STEM_LENGTH = 5
MIN_RELIABLE_DERIVATIVE_LENGTH = 9


def guess_phones(spellings: Iterable[str], lookup: PhoneLookup) -> dict[str, Phones]:
    """Return non-empty phones for each of `spellings`, which use only a-z and apostrophes."""
    chunks = {
        spelling: ["".join(letters) for letters in batched(spelling, MAX_WORD_LENGTH, strict=False)]
        for spelling in spellings
    }
    analyzer = _MorphologicalAnalyzer(lookup)
    all_chunks = chain.from_iterable(chunks.values())
    chunk_phones = {chunk: analyzer.analyze_regular_form(chunk) for chunk in all_chunks}
    unresolved = [chunk for chunk, phones in chunk_phones.items() if phones is None]
    for chunk, predicted in predict_phones(unresolved).items():
        chunk_phones[chunk] = analyzer.choose_analysis(chunk, predicted)
    return {
        spelling: tuple(phone for chunk in parts for phone in chunk_phones[chunk] or ()) or ("ax0",)
        for spelling, parts in chunks.items()
    }


class _MorphologicalAnalyzer:
    def __init__(self, lookup: PhoneLookup) -> None:
        self.lookup = lookup

    def analyze_regular_form(self, spelling: str) -> Phones | None:
        """Return the phones of `spelling` if they can be derived without the network."""
        phones = (
            morphology.find_g_dropped(spelling, self._find_stem)
            or morphology.find_respelled(spelling, self.lookup)
            or next(analyze_suffixes(spelling, self.lookup, REGULAR_SUFFIXES), None)
            or next(analyze_suffixes(spelling, self._find_stem, REGULAR_SUFFIXES), None)
        )
        return phones if phones or re.search("[aeiouy]", spelling) else spell_out(spelling)

    def choose_analysis(self, spelling: str, predicted: Phones) -> Phones:
        """Return an analysis that is consistent with the `predicted` phones, or else those."""
        for phones in analyze_suffixes(spelling, self.lookup, morphology.DERIVATIONAL_SUFFIXES):
            agrees = len(phones) == len(predicted) and _are_similar(phones, predicted)
            if agrees or len(spelling) >= MIN_RELIABLE_DERIVATIVE_LENGTH:
                return phones
        for prefix, stem in morphology.analyze_prefixes(spelling, self._find_reliable_stem):
            if not _are_similar(predicted[-len(stem) :], stem):
                return prefix + stem
        compounds = morphology.analyze_compounds(spelling, self._find_inflecting_word)
        if compound := next(compounds, None):
            return compound
        return predicted if any(map(is_vowel, predicted)) else spell_out(spelling)

    def _find_stem(self, spelling: str) -> Phones | None:
        """Look up a known word, or a regular derivative of one such as "reproachful"."""
        return (
            self.lookup(spelling)
            or morphology.find_respelled(spelling, self.lookup)
            or next(analyze_suffixes(spelling, self.lookup, ("ing", "ed", "ful", "less")), None)
        )

    def _find_reliable_stem(self, spelling: str) -> Phones | None:
        return self._find_stem(spelling) if len(spelling) >= MIN_RELIABLE_STEM_LENGTH else None

    def _find_inflecting_word(self, spelling: str) -> Phones | None:
        """Look up a word with an -ed or -ing form, which excludes names and stray syllables."""
        phones = self.lookup(spelling)
        if phones is None:
            return None
        stem = spelling.removesuffix("s")
        bases = (stem.removesuffix("e"), stem + stem[-1])
        inflections = (base + suffix for base in bases for suffix in ("ed", "ing"))
        return phones if any(map(self.lookup, inflections)) else None


def _are_similar(first: Phones, second: Phones) -> bool:
    """Compare only the consonants and the vowel with primary stress."""
    salient = [[phone for phone in phones if phone[-1] not in "02"] for phones in (first, second)]
    return salient[0] == salient[1]
