"""Praat TextGrids with a phone tier and a word tier, as forced aligners write them."""

import re
from collections.abc import Mapping, Sequence
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

from festoon_core.errors import FestoonError
from festoon_core.text import read_text
from frontend.language import PhoneSet
from frontend.utterance import Seconds, Utterance
from labels.formats.base import SILENCE_NAMES, LabelFormat, LabelRecord, RecordResults, TierInterval
from labels.formats.praat import IntervalTier, is_praat_text, parse_interval_tiers
from labels.formats.tiers import PHONE_TIER_PATTERN, WORD_TIER_PATTERN
from labels.label import TICKS_PER_SECOND, Label
from labels.states import convert_to_phone_level

MAX_TEXTGRID_BYTES = 64 << 20
CONTEXT_TIER = "contexts"
"""The tier in which Festoon stores the full-context labels."""

_TOLERANCE: Seconds = 1e-6


class TextGridAlignment(NamedTuple):
    """Tiers without gaps, from 0 or a negative xmin. Silence is "". `words` may be empty."""

    words: list[TierInterval]
    phones: list[TierInterval]


def normalize_phone_name(text: str, phone_set: PhoneSet) -> str:
    """Map an aligner's phone to `phone_set`: "OW1" is "ow", "AH0" is "ax", silence is the pause."""
    if text in phone_set.phones and text not in phone_set.silences:
        return text
    name = re.sub(r"_[bies]$", "", text.lower())  # Kaldi's word-position suffix
    if name in SILENCE_NAMES:
        return phone_set.pause
    return "ax" if name == "ah0" else name.rstrip("012") or name


def parse_stress(text: str) -> int | None:
    """Return the stress digit of the ARPAbet vowel `text`, if it has one."""
    return next((int(digit) for digit in text if digit in "012"), None)


def read_textgrid(path: Path | str) -> TextGridAlignment:
    """Read the word and phone tiers of a TextGrid.

    Args:
        path: A file in Praat's long, short or chronological text form.

    Returns:
        The words and phones, with gaps filled and adjacent silences merged.

    Raises:
        FestoonError: The file is malformed, has no phone tier, or has overlapping intervals.
    """
    return _build_alignment(parse_interval_tiers(read_text(path, MAX_TEXTGRID_BYTES), path), path)


def _parse_records(text: str, path: Path, phone_set: PhoneSet) -> RecordResults:
    tiers = parse_interval_tiers(text, path)
    words, phones = _build_alignment(tiers, path)
    if not (labels := _restore_contexts(tiers, phone_set)):
        labels = [phone.to_label(normalize_phone_name(phone.text, phone_set)) for phone in phones]
        for label in labels:
            if len(label.context.split()) != 1:
                raise FestoonError(f"phone {label.context[:40]!r} contains whitespace", path)
    return [LabelRecord(path.stem, path, labels, words, phones)]


def _restore_contexts(tiers: list[IntervalTier], phone_set: PhoneSet) -> list[Label]:
    """Return CONTEXT_TIER's labels at the phone tier's times; [] if the phones were edited."""
    by_name = {tier.name: [item for item in tier.intervals if item.text] for tier in tiers}
    contexts = [item.text for item in by_name.get(CONTEXT_TIER, [])]
    phones = by_name.get("phones", []) if contexts else []
    expected = [normalize_phone_name(Label(context).phone, phone_set) for context in contexts]
    if expected != [normalize_phone_name(phone.text, phone_set) for phone in phones]:
        return []
    return list(map(TierInterval.to_label, phones, contexts, strict=True))


def _build_alignment(tiers: list[IntervalTier], source: Path | str) -> TextGridAlignment:
    phones = _find_tier(tiers, PHONE_TIER_PATTERN, source)
    words = _find_tier(tiers, WORD_TIER_PATTERN, source)
    if phones is None and words is None and len(tiers) == 1:
        phones = tiers[0]
    if phones is None:
        names = ", ".join(repr(tier.name) for tier in tiers) or "none"
        raise FestoonError(f"no interval tier is named 'phones'; the tiers are {names}", source)
    alignment = TextGridAlignment(
        _fill_gaps(words, source) if words else [], _fill_gaps(phones, source)
    )
    if not any(phone.text for phone in alignment.phones):
        raise FestoonError(f"tier {phones.name!r} contains no phones", source)
    return alignment


def _find_tier(tiers: list[IntervalTier], pattern: str, source: Path | str) -> IntervalTier | None:
    """Return the tier whose name matches `pattern`, after any speaker prefix ("slt - phones")."""
    matches = [tier for tier in tiers if re.fullmatch(rf"(.*[\W_])?({pattern})", tier.name, re.I)]
    matches = [tier for tier in matches if any(item.text for item in tier.intervals)] or matches[:1]
    if len(matches) > 1:
        names = " and ".join(repr(tier.name) for tier in matches)
        raise FestoonError(f"tiers {names} are ambiguous; keep one speaker's", source)
    return matches[0] if matches else None


def _fill_gaps(tier: IntervalTier, source: Path | str) -> list[TierInterval]:
    """Return the intervals of `tier`, with silence in the gaps and adjacent silences merged."""
    intervals: list[TierInterval] = []
    origin = min(0.0, tier.start, *(interval.start for interval in tier.intervals[:1]))

    def extend_to(end: Seconds, text: str) -> None:
        start = intervals[-1].end if intervals else origin
        if not text and intervals and not intervals[-1].text:
            intervals[-1] = intervals[-1]._replace(end=max(start, end))
        elif text or end > start + _TOLERANCE:
            intervals.append(TierInterval(start, end, text))

    for number, (start, end, text) in enumerate(tier.intervals, 1):
        if not (intervals[-1].end if intervals else origin) - _TOLERANCE <= start <= end:
            message = f"interval {number} of tier {tier.name!r} ({start} to {end} s)"
            raise FestoonError(f"{message} overlaps the previous one or is reversed", source)
        extend_to(start, "")
        extend_to(end, "" if text.lower() in SILENCE_NAMES else text)
    extend_to(tier.end, "")
    return intervals


def format_textgrid(tiers: Mapping[str, Sequence[TierInterval]]) -> str:
    """Format interval tiers as a TextGrid.

    Args:
        tiers: Non-empty sequences of intervals by tier name, in the order to write.

    Returns:
        Praat's long text form, with empty intervals in the gaps.
    """
    from praatio.utilities.textgrid_io import getTextgridAsStr

    start = min(0, *(intervals[0].start for intervals in tiers.values()))
    span = {"xmin": start, "xmax": max(intervals[-1].end for intervals in tiers.values())}
    tier_dicts = [
        {"class": "IntervalTier", "name": name, "entries": list(intervals), **span}
        for name, intervals in tiers.items()
    ]
    return getTextgridAsStr({"tiers": tier_dicts, **span}, "long_textgrid", includeBlankSpaces=True)


def _format_record(record: LabelRecord, phone_set: PhoneSet) -> str:
    labels = convert_to_phone_level(record.labels)
    phones = [_to_interval(label, number) for number, label in enumerate(labels, 1)]
    for number, (previous, phone) in enumerate(pairwise(phones), 2):
        if phone.start < previous.end:
            raise FestoonError(f"phone {number} starts before the previous one ends")
    tiers = {"words": record.words, "phones": phones}
    if record.utterance and not record.words:
        spoken = [phone for phone in phones if phone.text not in phone_set.silences]
        tiers["words"] = _build_word_tier(record.utterance, spoken)
    if not record.is_monophone:
        pairs = zip(phones, labels, strict=True)
        tiers[CONTEXT_TIER] = [phone._replace(text=label.context) for phone, label in pairs]
    return format_textgrid({name: intervals for name, intervals in tiers.items() if intervals})


def _to_interval(label: Label, number: int) -> TierInterval:
    if label.start is None or label.end is None:
        raise FestoonError("the labels have no times, which a TextGrid requires")
    if label.start == label.end:
        raise FestoonError(f"phone {number} has zero duration, which a TextGrid cannot represent")
    return TierInterval(label.start / TICKS_PER_SECOND, label.end / TICKS_PER_SECOND, label.phone)


def _build_word_tier(utterance: Utterance, spoken: list[TierInterval]) -> list[TierInterval]:
    words = [word for word in utterance.words for phones, _ in word.syllables for _ in phones]
    tier = []
    for word, pairs in groupby(zip(words, spoken, strict=True), lambda pair: pair[0]):
        phones = [phone for _, phone in pairs]
        tier.append(TierInterval(phones[0].start, phones[-1].end, word.text))
    return tier


TEXTGRID_FORMAT = LabelFormat(
    ".TextGrid", _parse_records, _format_record, is_praat_text, max_bytes=MAX_TEXTGRID_BYTES
)
