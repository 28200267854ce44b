"""Compile the dictionary: python -m scripts.build.pronunciation.lexicon

The stock voice was trained with Festival's lexicon (Debian's festlex-cmu), an older CMUdict, so
that lexicon ranks the variants of a word and decides which secondary stresses are kept.
"""

import re
from collections import defaultdict
from difflib import SequenceMatcher
from pathlib import Path

from frontend.en.phones import EN_US_PHONES
from frontend.en.pronunciation.dictionary import write_dictionary
from frontend.en.pronunciation.homographs import list_readings, load_homographs
from frontend.pronunciation.notation import parse_phones
from frontend.pronunciation.syllables import Phones, add_stress, is_vowel, syllabify
from frontend.utterance import Pronunciation
from scripts.build.pronunciation.sources import parse_festival_phones, read_cmudict

FESTIVAL_LEXICON_PATH = Path("/usr/share/festival/dicts/cmu/cmudict-0.4.out")
ADDENDA_PATH = Path(__file__).with_name("addenda.dict")


def read_festival_lexicon() -> dict[str, Phones]:
    """Return the entries that do not depend on the part of speech."""
    entries = re.findall(r'^\("(.+)" nil (.+)$', FESTIVAL_LEXICON_PATH.read_text(), re.MULTILINE)
    return {word: parse_festival_phones(syllables) for word, syllables in entries}


def compute_festival_similarity(phones: Phones, festival: Phones) -> float:
    return SequenceMatcher(None, [phone.replace("2", "1") for phone in phones], festival).ratio()


def drop_secondary_stress(phones: Phones, festival: Phones) -> Phones:
    """Remove the secondary stresses that `festival` lacks, such as both of "ih2 m p ... iy2".

    The stock voice has binary stress, so it would treat them as primary.
    """
    vowels = [index for index, phone in enumerate(phones) if is_vowel(phone)]
    reference = [phone[-1] for phone in festival if is_vowel(phone)]
    if len(vowels) != len(reference):
        return phones
    unstressed = {index for index, stress in zip(vowels, reference, strict=True) if stress == "0"}
    return tuple(
        add_stress(phone[:-1], 0, EN_US_PHONES)
        if index in unstressed and phone[-1] == "2"
        else phone
        for index, phone in enumerate(phones)
    )


def compile_entries() -> dict[str, list[Pronunciation]]:
    festival = read_festival_lexicon()
    entries: dict[str, list[Pronunciation]] = defaultdict(list)
    for word, phones in re.findall(r"(?m)^([^#\s]+) (.+)$", ADDENDA_PATH.read_text("utf-8")):
        entries[word].append(parse_phones(phones, EN_US_PHONES))
    for word in load_homographs():
        entries[word] += (
            syllabify(reading.phones, EN_US_PHONES) for reading in list_readings(word)
        )
    for word, variants in read_cmudict().items():
        if reference := festival.get(word):
            variants = [drop_secondary_stress(phones, reference) for phones in variants]
            if len(variants) > 1:
                variants.sort(key=lambda phones: -compute_festival_similarity(phones, reference))
        entries[word] += (syllabify(phones, EN_US_PHONES) for phones in variants)
    return {word: list(dict.fromkeys(variants)) for word, variants in entries.items()}


if __name__ == "__main__":
    write_dictionary(compile_entries())
