"""Expressive spellings: animal noises, interjections, elongated words and stammered fragments."""

import re
from collections import defaultdict
from functools import cache
from itertools import groupby, product, takewhile

from festoon_core.wordlists import parse_word_set
from frontend.en.phones import EN_US_PHONES
from frontend.en.pronunciation.dictionary import find_syllables, is_known_word
from frontend.pronunciation.syllables import format_phones, is_vowel, syllabify
from frontend.utterance import Pronunciation

# Each spelling also stands for its elongations. A repeated phone lengthens the sound.
_SOUNDS = """
    baa b aa1, baah b aa1, maa m aa1, waa w aa1, waah w aa1, aaaa aa1, aah aa1, ahh aa1,
    aagh aa1 g, aww ao1, eww iy1 uw0, ew iy1 uw0, oww aw1, ooo uw1, eee iy1, wheee w iy1,
    weee w iy1, mm m m m, mhm m m hh m m, mmhm m m hh m m, sss s s s, zzz z z z, bzz b z z z,
    fff f f f, pss p s s, rrr er1, prr p er1, grr g er1, brr b er1, shhh sh sh sh, ssh sh sh sh,
    awoo ax0 w uw1, aroo ax0 r uw1, achoo ax0 ch uw1, atchoo ax0 ch uw1, atishoo ax0 t ih1 sh uw0,
    whoo hh uw1, tuwhit t ax0 w ih1 t, miaow m iy0 aw1, miaou m iy0 aw1, mrow m r aw1,
    yeow y aw1, yoww y aw1, ulp ah1 l p, eurgh er1 g, urgh er1 g, blech b l eh1 k, bleh b l eh1,
    nyah n y aa1, mwah m w aa1, pff p f f, hrm hh er1 m, hmf hh ah1 m f, tchk ch ih1 k,
    eek iy1 k, eep iy1 p, ook uw1 k
"""
_UNDOUBLED_WORDS = parse_word_set("""
    no so go oh long stop not lot lots more slow hello ho me he we be she the yes is as was
    help red wet very never
""")  # fmt: skip
"""Words whose doubled spelling is in the dictionary too, as another word or a name."""
_ELONGATION = re.compile(r"([a-z])\1\1")
_MAX_RUN_COUNT = 6


@cache
def _index_sounds() -> dict[str, list[tuple[str, list[str]]]]:
    sounds = defaultdict(list)
    for spelling, *phones in map(str.split, _SOUNDS.split(",")):
        sounds[_collapse_runs(spelling)].append((spelling, phones))
    return dict(sounds)


def _collapse_runs(spelling: str) -> str:
    return "".join(letter for letter, _ in groupby(spelling))


def _list_runs(spelling: str) -> list[str]:
    return ["".join(run) for _, run in groupby(spelling)]


def _is_elongated(spelling: str) -> bool:
    is_numeral = not spelling.strip("ivxc")
    return bool(_ELONGATION.search(spelling)) and len(set(spelling)) > 1 and not is_numeral


def find_expressive_syllables(spelling: str) -> Pronunciation | None:
    """Pronounce the lowercase `spelling` if it is a sound ("baaa") or elongated ("rrroooar")."""
    for shortest, phones in _index_sounds().get(_collapse_runs(spelling), ()):
        if all(map(str.__contains__, _list_runs(spelling), _list_runs(shortest), strict=True)):
            return syllabify(phones, EN_US_PHONES)
    if not _is_elongated(spelling) or is_known_word(spelling):
        return None
    choices = [_list_shortenings(run, spelling) for run in _list_runs(spelling)]
    if sum(len(options) > 1 for options in choices) > _MAX_RUN_COUNT:
        return None
    candidates = ["".join(runs) for runs in product(*choices)]
    candidates.sort(key=lambda candidate: candidate not in _UNDOUBLED_WORDS)
    return next(filter(None, map(find_syllables, candidates)), None)


def _list_shortenings(run: str, spelling: str) -> list[str]:
    """Return the spellings that `run` may stand for, the likelier first."""
    is_usually_double = run[0] in "eo" or (run[0] in "flrsz" and spelling.endswith(run))
    options = [run[:2], run[0]] if is_usually_double or len(run) == 2 else [run[0], run[:2]]
    return list(dict.fromkeys(options))


def shorten_runs(spelling: str) -> str:
    """Remove the elongation of an unknown word: "oiiink" becomes "oink"."""
    if not _is_elongated(spelling):
        return spelling
    runs = _list_runs(spelling)
    return "".join(_list_shortenings(run, spelling)[0] if run[2:] else run for run in runs)


def pronounce_fragment(fragment: str, word: Pronunciation) -> Pronunciation:
    """Pronounce the "sn-" of "sn-snake" with the first sounds of `word`, not as letters."""
    phones = format_phones(word, EN_US_PHONES)
    onset = list(takewhile(lambda phone: not is_vowel(phone), phones))
    if re.search("[aeiou]", fragment) or not onset:
        return syllabify(phones[: len(onset) + 1], EN_US_PHONES)
    sound_count = len(re.findall("[cpstw]h|kn|wr|[a-z]", fragment))
    return syllabify([*onset[:sound_count], "ax0"], EN_US_PHONES)
