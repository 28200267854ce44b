"""Which tiers of a TextGrid hold utterances, words and phones, and whose they are."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from festoon_core.errors import FestoonError
from frontend.utterance import Seconds
from labels.formats.base import SILENCE_NAMES, TierInterval
from labels.formats.praat import IntervalTier

PHONE_TIER_PATTERN = r"phon(?:e|eme)?s?|segments?"
WORD_TIER_PATTERN = r"words?|ort-mau"

_UTTERANCE_TIER_PATTERN = (
    r"utt(?:erance)?s?|sentences?|phrases?|text|trans(?:cript(?:ion)?s?)?|ortho(?:graphy|graphic)?"
    r"|trn|ipus?|turns?|speech|prompts?|lines?|labels?|default|silences|speaker|(?:tier ?)?1|"
)
_IGNORED_TIER_PATTERN = (
    r"contexts|notes?|comments?|syllables?|tones?|accents?|emphasis|prominence|stress|breaks?|misc"
    r"|translation|gloss|pos|noises?|events?|kan(?:-\w+)?|ma[us]|ids?|emotions?"
)
_TIER_NAME = re.compile(
    rf"(?is)(?:(?P<speaker>.*?)[\W_]{{1,5}})??(?:(?P<phones>{PHONE_TIER_PATTERN})"
    rf"|(?P<words>{WORD_TIER_PATTERN})|(?P<ignored>{_IGNORED_TIER_PATTERN})"
    r"|(?P<utterances>utterances?|sentences?|text|transcript(?:ion)?))"
)
# One or two letters, as in ARPAbet and IPA, with any diacritics, stress and word position.
_PHONE_LABEL = re.compile(
    r"(?i)[ˈˌ]?(?:[^\W\d_][\u02b0-\u036f]*){1,2}[012]?(?:_[bies])?|axr[012]?|spn|ssil|brth"
)


@dataclass
class SpeakerTiers:
    """One speaker's intervals, without the silent ones."""

    name: str
    """Empty if the tiers name no speaker."""
    end: Seconds = 0.0
    utterances: list[TierInterval] = field(default_factory=list)
    words: list[TierInterval] = field(default_factory=list)
    phones: list[TierInterval] = field(default_factory=list)
    phones_path: Path | None = None


def group_tiers(files: Iterable[tuple[Path, list[IntervalTier]]]) -> list[SpeakerTiers]:
    """Group the tiers of one recording's TextGrids by speaker. An earlier file has precedence.

    As for the Montreal Forced Aligner, a tier with an unknown name holds that speaker's
    utterances, unless the file has a tier of a known kind for the same purpose.
    """
    speakers: dict[str, SpeakerTiers] = {}
    for path, tiers in files:
        for name, kind, tier in _classify_tiers(tiers):
            group = speakers.setdefault(name.casefold(), SpeakerTiers(name))
            if getattr(group, kind):
                continue
            for number, interval in enumerate(tier.intervals, 1):
                if interval.end < interval.start:
                    raise FestoonError(f"interval {number} of tier {tier.name!r} is reversed", path)
            setattr(group, kind, sorted(tier.intervals))
            group.end = max(group.end, tier.end)
            group.phones_path = path if kind == "phones" else group.phones_path
    if len(speakers) == 2 and "" in speakers and not speakers[""].utterances:
        # The aligner omits the speaker from the names of its tiers if there is only one.
        aligned, [named] = speakers.pop(""), speakers.values()
        named.words, named.phones, named.phones_path = (
            aligned.words,
            aligned.phones,
            aligned.phones_path,
        )
    return list(speakers.values())


def _classify_tiers(tiers: list[IntervalTier]) -> list[tuple[str, str, IntervalTier]]:
    """Return the speaker, the kind and the non-silent intervals of each tier that has any."""
    known, unknown = [], []
    for tier in tiers:
        spoken = [item for item in tier.intervals if item.text.lower() not in SILENCE_NAMES]
        match = _TIER_NAME.fullmatch(tier.name[:200])
        if not spoken or (match and match["ignored"]):
            continue
        tier = tier._replace(intervals=spoken)
        if match and match.lastgroup:
            has_sentences = 2 * sum(" " in item.text for item in spoken) > len(spoken)
            is_misnamed = has_sentences and not _has_phones(spoken)
            kind = "utterances" if is_misnamed else match.lastgroup
            known.append((match["speaker"] or "", kind, tier))
        elif re.fullmatch(_UTTERANCE_TIER_PATTERN, tier.name, re.IGNORECASE):
            known.append(("", _infer_kind(spoken), tier))
        else:
            unknown.append((tier.name, _infer_kind(spoken), tier))
    has_text = any(kind != "phones" for _, kind, _ in known)
    is_aligned = all(kind != "utterances" for _, kind, _ in known)
    if not has_text:
        return known + [("" if kind == "phones" else n, kind, tier) for n, kind, tier in unknown]
    # Beside a word tier, a single other tier is the transcript if it has about the same words.
    if is_aligned and len(unknown) == 1 and _has_same_words(unknown[0][2], known):
        return known + unknown
    return known


def _has_phones(intervals: list[TierInterval]) -> bool:
    texts = [interval.text.partition(" ")[0] for interval in intervals]
    return len(texts) > 1 and all(map(_PHONE_LABEL.fullmatch, texts))


def _infer_kind(intervals: list[TierInterval]) -> str:
    if any(" " in interval.text for interval in intervals):
        return "utterances"
    if _has_phones(intervals):
        return "phones"
    adjacent_count = sum(first.end >= second.start for first, second in pairwise(intervals))
    return "words" if 2 * adjacent_count >= len(intervals) else "utterances"


def _has_same_words(tier: IntervalTier, known: list[tuple[str, str, IntervalTier]]) -> bool:
    words = {i.text.lower() for _, kind, t in known if kind == "words" for i in t.intervals}
    others = {
        w for interval in tier.intervals for w in re.findall(r"[\w']+", interval.text.lower())
    }
    return 2 * len(words & others) > len(words)
