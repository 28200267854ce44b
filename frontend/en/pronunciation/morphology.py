"""Pronunciation of a word from its stem and its affixes or clitics."""

import re
from collections.abc import Callable, Iterable, Iterator

from frontend.pronunciation.syllables import Phones, demote_stress, is_vowel

type PhoneLookup = Callable[[str], Phones | None]
"""Returns the phones of a lowercase spelling, or None if it is unknown."""

SIBILANTS = frozenset({"s", "z", "sh", "zh", "ch", "jh"})
VOICELESS = frozenset({"p", "t", "k", "f", "th", "s", "sh", "ch"})
MIN_STEM_LENGTH = 3
MIN_COMPOUND_PART_LENGTH = 4

CLITICS = ("'s", "'d", "'ll", "'ve", "'re", "n't", "'st", "'")

# Suffixes that preserve the stem's phones and stress. Where one ends another, the longer is first.
SUFFIXES = {
    "ness": "n ax0 s", "less": "l ax0 s", "es": "z", "s": "z", "ed": "d", "ing": "ih0 ng",
    "est": "ax0 s t", "eth": "ax0 th", "ably": "ax0 b l iy0", "ly": "l iy0", "ful": "f ax0 l",
    "er": "er0", "ment": "m ax0 n t", "able": "ax0 b ax0 l", "ish": "ih0 sh",
    "ism": "ih2 z ax0 m", "ist": "ih0 s t", "ize": "ay2 z", "ship": "sh ih2 p", "hood": "hh uh2 d",
    "dom": "d ax0 m", "like": "l ay2 k", "wise": "w ay2 z", "ward": "w er0 d", "some": "s ax0 m",
    "man": "m ax0 n", "men": "m ax0 n", "ous": "ax0 s", "y": "iy0",
}  # fmt: skip
REGULAR_SUFFIXES = ("ness", "less", "es", "s", "ed", "ing", "est", "eth", "ably", "ly", "ful")
DERIVATIONAL_SUFFIXES = tuple(suffix for suffix in SUFFIXES if suffix not in REGULAR_SUFFIXES)
PREFIXES = {
    "under": "ah2 n d er0", "un": "ax0 n", "over": "ow2 v er0", "out": "aw2 t", "non": "n aa2 n",
    "mis": "m ih0 s", "dis": "d ih0 s", "re": "r iy0", "pre": "p r iy0", "de": "d iy0",
    "be": "b ih0", "en": "eh0 n", "in": "ih0 n", "im": "ih0 m", "co": "k ow2", "sub": "s ax0 b",
    "anti": "ae2 n t iy0", "inter": "ih2 n t er0", "super": "s uw2 p er0", "semi": "s eh2 m iy0",
    "multi": "m ah2 l t iy0", "micro": "m ay2 k r ow0", "hyper": "hh ay2 p er0",
    "ultra": "ah2 l t r ax0", "counter": "k aw2 n t er0", "pseudo": "s uw2 d ow0",
    "bio": "b ay2 ow0", "neuro": "n uh2 r ow0", "nano": "n ae2 n ow0", "mega": "m eh2 g ax0",
}  # fmt: skip

# Substitutions from British, archaic and lengthened spellings to American dictionary spellings.
RESPELLINGS = tuple(
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<=..[bcdghilmnptv])our|(?<=^od)our", "or"),
        (r"(?<=...[iy])s(?=(e[drs]?|ing|ations?|able)$)", "z"),
        (r"(?<=..[bcght])re(?=s?$|ly$)", "er"),
        (r"(?<=..[bcght])red$", "ered"),
        (r"(?<=[ft]en)ce(?=s?$|less)", "se"),
        (r"(?<=...[aei])ll(?=ed|ing|er|or|ous|ist)", "l"),
        (r"^enq", "inq"),
        (r"(?<=e)xion", "ction"),
        (r"(?<=[fhmnp])[ao]e(?=[cdmnst].{3})", "e"),
        (r"^'|'$", ""),
        (r"(?<=.)(.)\1\1+$", r"\1"),
        (r"(.)\1\1+", r"\1\1"),
        (r"(.)\1\1+(?=.)", r"\1"),
    )
)


def get_s_allomorph(stem: Phones) -> Phones:
    """Return the phones of the plural or possessive suffix after `stem`."""
    if stem[-1] in SIBILANTS:
        return ("ih0", "z")
    return ("s",) if stem[-1] in VOICELESS else ("z",)


def _get_d_allomorph(stem: Phones) -> Phones:
    if stem[-1] in ("t", "d"):
        return ("ih0", "d")
    return ("t",) if stem[-1] in VOICELESS else ("d",)


def split_clitic(spelling: str) -> tuple[str, str]:
    """Split `spelling` into host and clitic: ("darcy", "'s"). The clitic may be ""."""
    if spelling.endswith("in'"):  # a dropped g
        return spelling, ""
    for clitic in CLITICS:
        host = spelling.removesuffix(clitic)
        if host != spelling and host.strip("'"):
            return host, clitic
    return spelling, ""


def append_clitic(host: Phones, clitic: str) -> Phones:
    if clitic in ("", "'"):
        return host
    if clitic in ("'s", "'d"):
        return host + (get_s_allomorph(host) if clitic == "'s" else _get_d_allomorph(host))
    phones = {"'ll": ("l",), "'ve": ("v",), "'re": ("r",), "n't": ("n", "t"), "'st": ("s", "t")}
    if is_vowel(host[-1]) or clitic == "'st":
        return host + phones[clitic]
    return (*host, "er0") if clitic == "'re" else (*host, "ax0", *phones[clitic])


def _append_suffix(stem: Phones, stem_spelling: str, suffix: str) -> Phones:
    if suffix in ("s", "es"):
        return stem + get_s_allomorph(stem)
    if suffix == "ed":
        return stem + _get_d_allomorph(stem)
    if suffix == "ly":
        stem = _adjust_stem_for_ly(stem, stem_spelling)
    elif suffix[0] in "eiy" and stem_spelling.endswith("le") and stem[-2:] == ("ax0", "l"):
        stem = (*stem[:-2], "l")  # "wriggling"
    return (*stem, *SUFFIXES[suffix].split())


def _adjust_stem_for_ly(stem: Phones, spelling: str) -> Phones:
    if stem[-1] == "l":
        return stem[:-2] if spelling.endswith(("ble", "ical")) else stem[:-1]
    if stem[-1] == "iy0":  # "prettily"
        return (*stem[:-1], "ax0")
    vowels = [phone for phone in stem if is_vowel(phone)]
    if spelling.endswith("ed") and vowels and vowels[-1].endswith("1"):  # "fixedly"
        return (*stem[:-1], "ax0", "d")
    return stem


def _list_stem_spellings(base: str, suffix: str) -> Iterator[str]:
    """Yield the stems that are spelled `base` before `suffix`, the most probable first."""
    if suffix == "s":
        if not base.endswith("s"):
            yield base
        return
    if suffix == "ly" and base.endswith("b"):
        yield base + "le"
    if base.endswith("i") and suffix[0] != "i":
        yield base[:-1] + "y"
    if suffix == "es":
        if re.search("(s|x|z|ch|sh|o)$", base):
            yield from (base + "e", base)
    elif suffix[0] not in "aeiouy":
        yield base
    elif re.search(r"([^aeiou])\1$", base):  # "stopped", but "called"
        yield from (base, base[:-1]) if base[-1] in "flsz" else (base[:-1], base)
    elif re.search("(^|[^aeiou]|qu)[aeiouy][^aeiouwxy]$|[cgsuvz]$|[^aeioulr]l$|th$", base):
        yield base + "e"
        # "hoping" is not from "hop", though "visiting" is from "visit".
        if len(re.findall("[aeiouy]+", base)) > 1 or base.endswith(("ng", "th")):
            yield base
    else:
        yield from (base, base + "e")


def find_respelled(spelling: str, lookup: PhoneLookup) -> Phones | None:
    """Look up a variant spelling of a known word: "favourable", "sooo", "'tween"."""
    for pattern, replacement in RESPELLINGS:
        if pattern.search(spelling) and (phones := lookup(pattern.sub(replacement, spelling))):
            return phones
    return None


def find_g_dropped(spelling: str, lookup: PhoneLookup) -> Phones | None:
    """Look up "hidin'" as "hiding", with "n" in place of the final "ng"."""
    phones = lookup(spelling[:-1] + "g") if spelling.endswith("in'") else None
    return (*phones[:-1], "n") if phones and phones[-1] == "ng" else None


def analyze_suffixes(
    spelling: str, lookup: PhoneLookup, suffixes: Iterable[str]
) -> Iterator[Phones]:
    """Yield the phones of `spelling` for each split into a known stem and one of `suffixes`."""
    for suffix in filter(spelling.endswith, suffixes):
        for stem in _list_stem_spellings(spelling.removesuffix(suffix), suffix):
            if len(stem) >= MIN_STEM_LENGTH and (phones := lookup(stem)):
                yield _append_suffix(phones, stem, suffix)


def analyze_prefixes(spelling: str, lookup: PhoneLookup) -> Iterator[tuple[Phones, Phones]]:
    """Yield (prefix phones, stem phones) for each split into a prefix and a known stem."""
    for prefix in filter(spelling.startswith, PREFIXES):
        if stem := lookup(spelling.removeprefix(prefix)):
            yield tuple(PREFIXES[prefix].split()), stem


def analyze_compounds(spelling: str, lookup: PhoneLookup) -> Iterator[Phones]:
    """Yield each split into two known words, the most even first, stressed on the first word."""
    split_indices = range(MIN_COMPOUND_PART_LENGTH, len(spelling) - MIN_COMPOUND_PART_LENGTH + 1)
    for index in sorted(split_indices, key=lambda index: abs(2 * index - len(spelling))):
        if (first := lookup(spelling[:index])) and (second := lookup(spelling[index:])):
            yield first + demote_stress(second)
