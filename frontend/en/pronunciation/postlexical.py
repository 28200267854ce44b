"""Post-lexical rules: pronunciations that depend on the adjacent words."""

from collections.abc import Sequence
from functools import partial

from frontend.en.phones import EN_US_PHONES
from frontend.en.pronunciation.morphology import get_s_allomorph
from frontend.pronunciation.notation import parse_phones
from frontend.pronunciation.syllables import format_phones, syllabify
from frontend.utterance import Pronunciation, Word

_parse_phones = partial(parse_phones, phone_set=EN_US_PHONES)

STRONG_FORMS = {
    "a": _parse_phones("ey1"),
    "the": _parse_phones("dh iy1"),
    "to": _parse_phones("t uw1"),
}
BEFORE_VOWEL = {"the": _parse_phones("dh iy0"), "to": _parse_phones("t uw0")}
FORMS_OF_BE = ("is", "are", "was", "were", "be", "been", "being")
HABITUAL_USED = _parse_phones("y uw1 s t")
POSTLEXICAL_WORDS = frozenset({"a", "the", "to", "used", "'s"})


def apply_postlexical_rules(words: Sequence[Word], index: int, spelling: str) -> Pronunciation:
    """Pronounce `words[index]`, one of `POSTLEXICAL_WORDS`, after all words have syllables."""
    word = words[index]
    is_phrase_final = index + 1 == len(words) or word.punctuation.strip("\"'") or word.pause_seconds
    following = None if is_phrase_final else words[index + 1]
    if spelling == "'s":
        return _pronounce_detached_possessive(words[index - 1]) if index else word.syllables
    if spelling == "used":
        return HABITUAL_USED if following and _is_habitual(words, index) else word.syllables
    if following is None:
        is_hesitation = spelling != "to" and word.punctuation.startswith(("--", "..."))
        return word.syllables if is_hesitation else STRONG_FORMS[spelling]
    if spelling == "a":
        return STRONG_FORMS["a"] if _is_letter_name(words, index) else word.syllables
    precedes_vowel = following.syllables[0].phones[0] in EN_US_PHONES.nuclei
    return BEFORE_VOWEL[spelling] if precedes_vowel else word.syllables


def _pronounce_detached_possessive(host: Word) -> Pronunciation:
    """Pronounce an "'s" that is a separate word, as in treebanks or after a closing mark."""
    suffix = get_s_allomorph(tuple(format_phones(host.syllables, EN_US_PHONES)))
    return (syllabify(suffix, EN_US_PHONES)[0]._replace(stress=0),)


def _is_habitual(words: Sequence[Word], index: int) -> bool:
    """Match "she used to sing" and "is used to it", but not "it is used to cut wood"."""
    if words[index + 1].text.lower() != "to":
        return False
    before = {word.text.lower() for word in words[max(0, index - 2) : index]}
    is_passive = words[index].deprel == "acl" or not before.isdisjoint(FORMS_OF_BE)
    return not (is_passive and index + 2 < len(words) and words[index + 2].tag == "VB")


def _is_letter_name(words: Sequence[Word], index: int) -> bool:
    """Match a sentence-internal capital A outside all-caps text: "plan A is better"."""
    word, before = words[index], words[index - 1]
    if index == 0 or word.text != "A" or word.opening or before.punctuation:
        return False
    return word.pos != "DET" or (before.text.islower() and words[index + 1].text.islower())
