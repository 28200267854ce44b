"""Conversion of an aligner's IPA phones to the phone set, with the words that they spell."""

from collections.abc import Sequence
from itertools import groupby

from festoon_core.errors import FestoonError
from frontend.language import PhoneSet
from frontend.pronunciation.ipa import MarkedPhone, resolve_ipa, scan_ipa_tokens
from frontend.pronunciation.ipa_entries import MAX_ALIGNED_SEGMENTS
from frontend.pronunciation.syllables import add_stress
from frontend.utterance import Word
from labels.formats.base import TierInterval
from labels.formats.textgrid import normalize_phone_name
from labels.phone_matching import MAX_PHONES, OOV_PHONE, list_expected_phones, match_phones


def has_ipa_phones(texts: Sequence[str], phone_set: PhoneSet) -> bool:
    """Return whether some of `texts` are not in `phone_set`, and all of those are IPA."""
    names = {text: normalize_phone_name(text, phone_set) for text in set(texts)}
    unknown = [text for text, name in names.items() if name not in (*phone_set.phones, OOV_PHONE)]
    if not phone_set.ipa_symbols or len(texts) > MAX_PHONES:
        return False
    if not all(map(str.isascii, unknown)):
        return True
    # In ASCII, only lower-case IPA with a diphthong or a one-letter vowel is beyond doubt.
    is_plain = all(text.islower() and text.isalpha() and len(text) <= 2 for text in unknown)
    has_vowel = any(name in phone_set.vowels and name[-1] != "w" for name in names.values())
    return bool(unknown) and is_plain and not has_vowel


def convert_ipa_phones(
    phones: Sequence[TierInterval], words: Sequence[Word], phone_set: PhoneSet
) -> list[TierInterval]:
    """Return `phones` in `phone_set`, with stress digits, as the pronunciation of `words` suggests.

    A segment that is two phones is divided evenly, and one that is none extends the previous one.
    """
    texts = [phone.text for phone in phones]
    names = [normalize_phone_name(text, phone_set) for text in texts]
    spoken = [i for i, name in enumerate(names) if name not in (*phone_set.silences, OOV_PHONE)]
    converted = {index: [text] for index, text in enumerate(texts)}
    for index, group in zip(
        spoken, scan_ipa_tokens([texts[i] for i in spoken], phone_set), strict=True
    ):
        if not group:
            raise FestoonError(f"phone {index + 1}, {texts[index][:40]!r}, has no IPA letter")
        names[index] = next(filter(None, group[0].choices))[0]
    expected = list_expected_phones(words, phone_set)
    if len(expected) > 2 * MAX_PHONES:
        raise FestoonError("its phones are not those of the text")
    matches, _ = match_phones(names, expected, phone_set, split_words=True)
    for word_index, run in groupby(spoken, lambda index: expected[matches[index]].word_index):
        indices = list(run)
        groups = scan_ipa_tokens([texts[index] for index in indices], phone_set)
        segments = [segment for group in groups for segment in group]
        nearest = words[word_index : word_index + (len(segments) <= MAX_ALIGNED_SEGMENTS)]
        marked = iter(resolve_ipa(segments, [w.syllables for w in nearest], phone_set).phones)
        for index, group in zip(indices, groups, strict=True):
            converted[index] = [_format_phone(p, phone_set) for _ in group for p in next(marked)]
    results: list[TierInterval] = []
    for (start, end, _), parts in zip(phones, converted.values(), strict=True):
        if not parts and results:
            results[-1] = results[-1]._replace(end=end)
        times = [start + (end - start) * number / len(parts) for number in range(len(parts))]
        results += map(TierInterval, times, [*times[1:], end], parts, strict=False)
    return results


def _format_phone(phone: MarkedPhone, phone_set: PhoneSet) -> str:
    name, stress = phone
    return add_stress(name, stress or 0, phone_set) if name in phone_set.vowels else name
