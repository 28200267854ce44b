"""Conversion of IPA to a phone set. A reference pronunciation settles what the IPA leaves open."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from festoon_core.errors import FestoonError
from frontend.language import PhoneSet
from frontend.utterance import Pronunciation

type MarkedPhone = tuple[str, int | None]
"""A phone and its stress, which is None unless the phone is a vowel with explicit stress."""
type PhoneNames = tuple[str, ...]
type Alignment = list[tuple[PhoneNames, tuple[int | None, ...]]]
"""For each segment, its phones and the index of each in the reference, if it has one there."""

SYLLABLE_BREAK = "."
EDIT_COST, VOWEL_COST, ALTERNATIVE_COST = 20, 10, 1
# Evidence for the primary stress: the reference's stress, and that which the symbol suggests.
REFERENCE_WEIGHTS, HINT_WEIGHTS = {0: 0.0, 1: 2.5, 2: 0.5}, {None: 0.0, 0: -0.75, 1: 1.0}

_STRESS_MARKS = {"ˈ": 1, "'": 1, "’": 1, "ˌ": 2}
# Length, ties, aspiration and other detail that phone sets do not distinguish.
_DETAIL = "[:‿()|‖↑↓↗↘ⁿꜛꜜ\u02b0-\u02c7\u02c9-\u02cb\u02cd-\u0328\u032a-\u036f\u1d9b-\u1dff]"
_SEPARATORS = " /[]-"


class IpaSegment(NamedTuple):
    choices: tuple[PhoneNames, ...]
    """The phones that the segment may stand for, the default first."""
    stress: int | None = None
    stress_hint: int | None = None
    """The stress that the symbol usually has."""


class IpaReading(NamedTuple):
    phones: list[list[MarkedPhone]]
    """Those of each segment."""
    cost: int
    """The distance from the reference."""
    edit_count: int
    """The differences from the reference, other than in the quality of a vowel."""


def scan_ipa(text: str, phone_set: PhoneSet) -> list[IpaSegment]:
    """Split `text` into segments. `phone_set.ipa_rules` apply to those between spaces."""
    return [segment for group in scan_ipa_tokens(text.split(), phone_set) for segment in group]


def scan_ipa_tokens(tokens: Sequence[str], phone_set: PhoneSet) -> list[list[IpaSegment]]:
    """Return the segments of each of `tokens`."""
    tokens = [unicodedata.normalize("NFD", token) for token in tokens]
    text = "".join(tokens)
    has_stress, has_breaks = not _STRESS_MARKS.keys().isdisjoint(text), SYLLABLE_BREAK in text
    bare = ["", *(token.strip("ˈˌ/[]") for token in tokens), ""]
    groups: list[list[IpaSegment]] = []
    stress, has_phones = None, False
    for index, token in enumerate(tokens):
        rule = _apply_rules(f"{bare[index]} _ {bare[index + 2]}", bare[index + 1], phone_set)
        # An author who marks the stress also means the vowels as they are written.
        if rule and not (has_stress and _has_nucleus(rule, phone_set)):
            symbols: Sequence[str | IpaSegment] = [*filter(_STRESS_MARKS.get, token), rule]
        else:
            symbols = _split_symbols(token if index == len(tokens) - 1 else f"{token} ", phone_set)
        groups.append([])
        for symbol in symbols:
            if isinstance(symbol, str):
                stress = _STRESS_MARKS.get(symbol, stress)
                # Without any dot, a stress mark may precede the vowel instead of the syllable.
                groups[-1] += [IpaSegment(((SYLLABLE_BREAK,),))] * (has_breaks and has_phones)
                continue
            if stress and _has_nucleus(symbol, phone_set):
                symbol, stress = symbol._replace(stress=stress), None
            groups[-1].append(symbol)
            has_phones = True
    return groups


def _has_nucleus(segment: IpaSegment, phone_set: PhoneSet) -> bool:
    return not phone_set.nuclei.isdisjoint(segment.choices[0][:1])


def _apply_rules(context: str, token: str, phone_set: PhoneSet) -> IpaSegment | None:
    for pattern, segment in _find_rules(token, phone_set):
        if pattern.search(context):
            return segment
    return None


@lru_cache(maxsize=4096)
def _find_rules(token: str, phone_set: PhoneSet) -> list[tuple[re.Pattern[str], IpaSegment]]:
    rules = []
    for symbol, phones, context in phone_set.ipa_rules:
        if re.fullmatch(symbol, token):
            choices = tuple(tuple(re.sub(r"\d", "", c).split()) for c in phones.split("|"))
            hint = next((int(digit) for digit in phones if digit.isdigit()), None)
            rules.append((re.compile(context), IpaSegment(choices, None, hint)))
    return rules


@cache
def _index_symbols(phone_set: PhoneSet) -> tuple[dict[str, IpaSegment], re.Pattern[str]]:
    """Return the segment for each NFD symbol, and a pattern that matches the longest symbol."""
    choices = defaultdict(list)
    for phones, symbols in reversed(list(phone_set.ipa_symbols.items())):
        for symbol in symbols.split():
            choices[unicodedata.normalize("NFD", symbol)].append(tuple(phones.split()))
    pattern = "|".join([*map(re.escape, sorted(choices, key=len, reverse=True)), r"\S"])
    return {symbol: IpaSegment(tuple(c)) for symbol, c in choices.items()}, re.compile(pattern)


@lru_cache(maxsize=4096)
def _split_symbols(text: str, phone_set: PhoneSet) -> tuple[str | IpaSegment, ...]:
    """Return the segments, the stress marks and the syllable breaks of `text`."""
    for pattern, replacement in (*phone_set.ipa_substitutions, (_DETAIL, "")):
        text = re.sub(pattern, replacement, text)
    segments, symbol_pattern = _index_symbols(phone_set)
    symbols = [symbol for symbol in symbol_pattern.findall(text) if symbol not in _SEPARATORS]
    for symbol in symbols:
        if symbol not in segments and symbol not in _STRESS_MARKS and symbol != SYLLABLE_BREAK:
            raise FestoonError(f'"{symbol}" is not an IPA symbol that the phone set supports')
    return tuple(segments.get(symbol, symbol) for symbol in symbols)


def resolve_ipa(
    segments: Sequence[IpaSegment], references: Sequence[Pronunciation], phone_set: PhoneSet
) -> IpaReading:
    """Read `segments` as the nearest of `references` suggests, or by default if there is none.

    The reference only chooses among the phones that a segment may stand for, and supplies the
    stress if the segments have no primary one.
    """
    best: tuple[int, Alignment, list[MarkedPhone]] | None = None
    for syllables in references:
        reference: list[MarkedPhone] = [(p, stress) for phones, stress in syllables for p in phones]
        names = tuple(phone for phone, _ in reference)
        cost, alignment = _match_in_order(segments, names, phone_set) or _align_segments(
            segments, names, phone_set
        )
        if best is None or cost // VOWEL_COST < best[0] // VOWEL_COST:  # alternatives break no tie
            best = cost, alignment, reference
        if cost < VOWEL_COST:
            break
    if best is None:
        best = 0, [(s.choices[0], (None,) * len(s.choices[0])) for s in segments], []
    cost, alignment, reference = best
    pairs = [pair for phones, indices in alignment for pair in zip(phones, indices, strict=True)]
    match_count = sum(
        index is not None and _compare_phones(phone, reference[index][0], phone_set) < EDIT_COST
        for phone, index in pairs
    )
    phones = _assign_stress(segments, alignment, reference, phone_set)
    return IpaReading(phones, cost, max(len(pairs), len(reference)) - match_count)


def _compare_phones(first: str, second: str, phone_set: PhoneSet) -> int:
    if first == second:
        return 0
    return VOWEL_COST if first in phone_set.nuclei and second in phone_set.nuclei else EDIT_COST


def _match_in_order(
    segments: Sequence[IpaSegment], reference: PhoneNames, phone_set: PhoneSet
) -> tuple[int, Alignment] | None:
    """Return the alignment in linear time, if nothing but vowels differ."""
    cost, start, alignment = 0, 0, []
    for segment in segments:
        default = segment.choices[0]
        phones = next((c for c in segment.choices if reference[start : start + len(c)] == c), None)
        if phones is not None:
            cost += ALTERNATIVE_COST * (phones != default)
        elif len(default) == 1 and phone_set.nuclei.issuperset(
            (default[0], "".join(reference[start : start + 1]))
        ):
            phones, cost = default, cost + VOWEL_COST
        else:
            return None
        alignment.append((phones, tuple[int | None, ...](range(start, start + len(phones)))))
        start += len(phones)
    return (cost, alignment) if start == len(reference) else None


class _Path(NamedTuple):
    cost: int
    choices: tuple[PhoneNames, ...]
    indices: tuple[int | None, ...]


def _align_segments(
    segments: Sequence[IpaSegment], reference: PhoneNames, phone_set: PhoneSet
) -> tuple[int, Alignment]:
    """Minimize the edit distance. A choice other than the default must match exactly."""
    row = [_Path(EDIT_COST * count, (), ()) for count in range(len(reference) + 1)]
    for segment in segments:
        default, *alternatives = segment.choices
        previous, row = row, [_Path(c, (*choices, default), i) for c, choices, i in row]
        for phone in default:
            row = _advance_row(row, phone, reference, phone_set)
        for phones in alternatives:
            for start, (cost, choices, indices) in enumerate(previous):
                stop, cost = start + len(phones), cost + ALTERNATIVE_COST
                if reference[start:stop] == phones and cost < row[stop].cost:
                    row[stop] = _Path(cost, (*choices, phones), (*indices, *range(start, stop)))
        for stop, path in enumerate(row[1:], 1):  # a phone of the reference is missing
            if (cost := row[stop - 1].cost + EDIT_COST) < path.cost:
                row[stop] = _Path(cost, *row[stop - 1][1:])
    remaining = iter(row[-1].indices)
    return row[-1].cost, [(c, tuple([next(remaining) for _ in c])) for c in row[-1].choices]


def _advance_row(
    row: list[_Path], phone: str, reference: PhoneNames, phone_set: PhoneSet
) -> list[_Path]:
    """Return the best paths after `phone`, which is inserted or takes a phone of `reference`."""
    insertion_cost = EDIT_COST * (phone != SYLLABLE_BREAK)
    advanced = []
    for stop, path in enumerate(row):
        cost, index = path.cost + insertion_cost, None
        if stop and insertion_cost:
            diagonal = row[stop - 1].cost + _compare_phones(phone, reference[stop - 1], phone_set)
            if diagonal < cost:
                cost, index, path = diagonal, stop - 1, row[stop - 1]
        advanced.append(_Path(cost, path.choices, (*path.indices, index)))
    return advanced


def _assign_stress(
    segments: Sequence[IpaSegment],
    alignment: Alignment,
    reference: list[MarkedPhone],
    phone_set: PhoneSet,
) -> list[list[MarkedPhone]]:
    """Keep the marked stress. Without a primary one, weigh the reference and the symbols."""
    is_inferred = any(s for _, s in reference) and all(s.stress != 1 for s in segments)
    groups: list[list[MarkedPhone]] = []
    weights = {}
    for segment, (phones, indices) in zip(segments, alignment, strict=True):
        groups.append([(phone, None) for phone in phones])
        if not phones or phones[0] not in phone_set.nuclei:
            continue
        stress = segment.stress
        if is_inferred and not stress and phones[0] not in phone_set.full_vowels:
            name, level = ("", 0) if indices[0] is None else reference[indices[0]]
            level = (level or 0) * (name in phone_set.nuclei)
            weights[len(groups) - 1] = REFERENCE_WEIGHTS[level] + HINT_WEIGHTS[segment.stress_hint]
            stress = 2 if level else None
        groups[-1][0] = phones[0], stress
    if weights:
        primary = groups[max(weights, key=weights.__getitem__)]
        primary[0] = primary[0][0], 1
    return groups
