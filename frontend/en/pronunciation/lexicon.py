"""The English `Lexicon`: the dictionary, morphology, homographs and out-of-vocabulary words."""

import re
from collections.abc import Iterable, Sequence

from frontend.en.phones import EN_US_PHONES
from frontend.en.pronunciation.dictionary import (
    find_all_syllables,
    find_phones,
    find_syllables,
    is_known_word,
)
from frontend.en.pronunciation.homograph_classifier import choose_reading, extract_context
from frontend.en.pronunciation.homographs import find_reading_by_tag, load_homographs
from frontend.en.pronunciation.morphology import (
    CLITICS,
    PREFIXES,
    REGULAR_SUFFIXES,
    analyze_suffixes,
    append_clitic,
    split_clitic,
)
from frontend.en.pronunciation.oov import guess_phones
from frontend.en.pronunciation.postlexical import POSTLEXICAL_WORDS, apply_postlexical_rules
from frontend.en.pronunciation.sounds import (
    find_expressive_syllables,
    pronounce_fragment,
    shorten_runs,
)
from frontend.en.pronunciation.spelling import anglicize_spelling, spell_out, strip_diacritics
from frontend.language import Lexicon, LexiconEntry, StemLookup
from frontend.pronunciation.syllables import Phones, format_phones, syllabify
from frontend.text.characters import fold_spelling
from frontend.utterance import Pronunciation, Word

MAX_CACHED_ENTRIES = 100_000

_entry_cache: dict[str, LexiconEntry] = {}


class EnglishLexicon(Lexicon):
    def __contains__(self, text: str) -> bool:
        return is_known_word(text)

    def look_up_words(self, texts: Iterable[str]) -> dict[str, LexiconEntry]:
        entries, unknown = {}, []
        for text in texts:
            if entry := _entry_cache.get(text):
                entries[text] = entry
            elif syllables := _find_listed(fold_spelling(text)):
                entries[text] = _entry_cache[text] = LexiconEntry(syllables, guessed=False)
            else:
                unknown.append(text)
        for text, syllables in _guess_words(unknown).items():
            entries[text] = _entry_cache[text] = LexiconEntry(syllables, guessed=True)
        if len(_entry_cache) > MAX_CACHED_ENTRIES:
            _entry_cache.clear()
        return entries

    def list_pronunciations(self, text: str) -> list[Pronunciation]:
        return find_all_syllables(fold_spelling(text))

    def pronounce_letter(self, text: str) -> Pronunciation:
        letters, clitic = split_clitic(strip_diacritics(fold_spelling(text)))
        if len(letters) == 2 and text.endswith("s"):
            letters, clitic = letters[0], "'s"
        if phones := spell_out(letters):
            return syllabify(append_clitic(phones, clitic), EN_US_PHONES)
        return self.look_up_words([text])[text].syllables

    def attach_clitic(self, host: Pronunciation, clitic: str) -> Pronunciation:
        return (*host[:-1], *_attach_clitic(host[-1:], clitic)) if clitic in CLITICS else host

    def derive_pronunciation(self, text: str, find_stem: StemLookup) -> Pronunciation | None:
        stems: list[Pronunciation] = []

        def find_stem_phones(stem: str) -> Phones | None:
            stems.append(find_stem(stem) or ())
            return tuple(format_phones(stems[-1], EN_US_PHONES)) or None

        host, clitic = split_clitic(re.sub("['’][sS]$", "'s", text))
        if clitic not in ("", "n't") and (syllables := find_stem(host)):
            return self.attach_clitic(syllables, clitic)
        if is_known_word(text):  # an entry for "new" must not change "news"
            return None
        analyses = analyze_suffixes(fold_spelling(text), find_stem_phones, REGULAR_SUFFIXES)
        if (phones := next(analyses, None)) is None:
            return None
        head = stems[-1][:-1]  # a suffix changes only the last syllable of the stem
        head_phones = tuple(format_phones(head, EN_US_PHONES))
        if phones[: len(head_phones)] != head_phones:
            return syllabify(phones, EN_US_PHONES)
        return head + syllabify(phones[len(head_phones) :], EN_US_PHONES)

    def is_context_dependent(self, text: str) -> bool:
        spelling = text.lower()
        return spelling in POSTLEXICAL_WORDS or spelling in load_homographs() or text.endswith("-")

    def pronounce_in_context(self, words: Sequence[Word], index: int) -> Pronunciation:
        spelling = words[index].text.lower()
        if spelling.endswith("-"):
            following = (word.syllables for word in words[index:] if not word.text.endswith("-"))
            return pronounce_fragment(spelling, next(following, words[index].syllables))
        if spelling in POSTLEXICAL_WORDS:
            return apply_postlexical_rules(words, index, spelling)
        reading = find_reading_by_tag(spelling, words[index].role)
        reading = reading or choose_reading(spelling, extract_context(words, index))
        return syllabify(reading.phones, EN_US_PHONES)


def _attach_clitic(host: Pronunciation, clitic: str) -> Pronunciation:
    return syllabify(append_clitic(tuple(format_phones(host, EN_US_PHONES)), clitic), EN_US_PHONES)


def _find_listed(spelling: str) -> Pronunciation | None:
    if spelling.endswith("-"):  # a stammered fragment, which `pronounce_in_context` replaces
        return find_syllables("a")
    return find_expressive_syllables(spelling) or _find_with_clitic(spelling)


def _find_with_clitic(spelling: str) -> Pronunciation | None:
    """Look up `spelling`, allowing diacritics, a hyphen or a clitic that the dictionary lacks."""
    if syllables := _find_with_hyphen(spelling):
        return syllables
    host, clitic = split_clitic(spelling)
    syllables = _find_with_hyphen(host) if clitic else None
    return _attach_clitic(syllables, clitic) if syllables else None


def _find_with_hyphen(spelling: str) -> Pronunciation | None:
    if "-" not in spelling:
        return find_syllables(spelling) or _find_without_diacritics(spelling)
    # The hyphen changes the pronunciation of "re-sign", but not of "to-day".
    prefix, _, rest = spelling.partition("-")
    if prefix in PREFIXES and (stem := find_syllables(rest)):
        return syllabify(PREFIXES[prefix].split(), EN_US_PHONES) + stem
    return _find_with_hyphen(spelling.replace("-", ""))


def _find_without_diacritics(spelling: str) -> Pronunciation | None:
    """Look up the ASCII form of `spelling`, unless that drops a phone, as in "curé" or "agèd"."""
    if spelling.isascii() or spelling.endswith("èd") or "ñ" in spelling:
        return None
    if spelling.endswith("s") and (singular := find_syllables(spelling[:-1])):
        return _attach_clitic(singular, "'s")
    syllables = find_syllables(strip_diacritics(spelling))
    if syllables and spelling.rstrip("se").endswith("é"):
        return syllables if {"ey", "iy"} & {*syllables[-1].phones} and syllables[1:] else None
    return syllables


def _guess_words(texts: list[str]) -> dict[str, Pronunciation]:
    """Guess each host without its clitic, so that "Bounderby's" agrees with "Bounderby"."""
    parts = {}
    for text in texts:
        host, clitic = split_clitic(fold_spelling(text))
        parts[text] = shorten_runs(anglicize_spelling(host)), clitic
    hosts = {host: find_phones(host) or () for host, _ in parts.values()}
    hosts |= guess_phones([host for host, phones in hosts.items() if not phones], find_phones)
    return {
        text: syllabify(append_clitic(hosts[host], clitic), EN_US_PHONES)
        for text, (host, clitic) in parts.items()
    }
