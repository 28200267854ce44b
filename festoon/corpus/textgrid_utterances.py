"""The utterances that the TextGrids of one recording define, with or without phones."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from festoon.corpus.manifest import CorpusEntry, EntryFailure, Segment
from frontend.utterance import Seconds
from labels.formats.base import TierInterval
from labels.formats.tiers import SpeakerTiers

MAX_WHOLE_SECONDS = 40
"""A longer tier of words is split at its pauses."""
MAX_UTTERANCE_SECONDS = 12
MIN_PAUSE_SECONDS, SENTENCE_PAUSE_SECONDS = 0.1, 1.0
PADDING_SECONDS = 0.2
MAX_MARGIN_SECONDS = 2.0
"""A recording with one utterance is used whole, unless more than this is outside the utterance."""
MAX_OVERLAP_SECONDS = 0.2


def split_utterances(
    template: CorpusEntry, speakers: Sequence[SpeakerTiers]
) -> list[CorpusEntry | EntryFailure]:
    """Return a copy of `template` for each utterance of `speakers`, in order of time."""
    for tiers in speakers:
        if tiers.phones and tiers.words and _measure_longest(tiers.utterances) > MAX_WHOLE_SECONDS:
            tiers.utterances = []
    if len(speakers) == 1 and (text := _find_whole_text(speakers[0])) is not None:
        tiers = speakers[0]
        return [template._replace(text=text, speaker=tiers.name, alignment=tiers.phones_path)]
    items: list[tuple[Seconds, CorpusEntry, bool]] = []
    for tiers in speakers:
        others = _SpeechIndex([other for other in speakers if other is not tiers])
        phone_times = [(phone.start + phone.end) / 2 for phone in tiers.phones]
        for start, end, text in tiers.utterances or _group_words(tiers, others):
            spoken = tiers.phones[bisect_left(phone_times, start) : bisect_left(phone_times, end)]
            phones = _shift_phones(spoken, start, end)
            entry = template._replace(
                text=text,
                speaker=tiers.name,
                segment=Segment(max(start, 0.0), end),
                alignment=tiers.phones_path if phones else None,
                phones=phones,
            )
            margin = PADDING_SECONDS + MAX_OVERLAP_SECONDS * (not tiers.utterances)
            items.append((start, entry, others.has_speech(start + margin, end - margin)))
    results: list[CorpusEntry | EntryFailure] = []
    for number, (start, entry, overlaps) in enumerate(sorted(items, key=lambda item: item[0]), 1):
        entry = entry._replace(id=f"{entry.id}_{number:04}" if len(items) > 1 else entry.id)
        cause = f"another speaker talks during this utterance, which starts at {start:.2f} s"
        results.append(entry.make_failure(cause) if overlaps else entry)
    return results


def _measure_longest(intervals: Sequence[TierInterval]) -> Seconds:
    return max((interval.end - interval.start for interval in intervals), default=0)


def _find_whole_text(tiers: SpeakerTiers) -> str | None:
    """Return the text, if the recording is one utterance."""
    if not tiers.utterances:
        return _join_words(tiers.words) if tiers.end <= MAX_WHOLE_SECONDS else None
    start, end, text = tiers.utterances[0]
    is_whole = len(tiers.utterances) == 1 and max(start, tiers.end - end) <= MAX_MARGIN_SECONDS
    return text if is_whole else None


def _join_words(words: Sequence[TierInterval]) -> str:
    """The Montreal Forced Aligner splits a clitic from a word that its dictionary lacks."""
    clitics = ("'s", "'ll", "'d", "'re", "'ve", "'m", "n't")
    return "".join(w.text if w.text.lower() in clitics else f" {w.text}" for w in words).strip()


class _SpeechIndex:
    """When some speakers talk."""

    def __init__(self, speakers: Sequence[SpeakerTiers]) -> None:
        intervals = sorted(item for tiers in speakers for item in tiers.words or tiers.utterances)
        self._starts = [interval.start for interval in intervals]
        self._latest_ends = list(accumulate((interval.end for interval in intervals), max))

    def has_speech(self, start: Seconds, end: Seconds) -> bool:
        count = bisect_left(self._starts, end)
        return start < end and count > 0 and self._latest_ends[count - 1] > start

    def pad_range(self, start: Seconds, end: Seconds) -> tuple[Seconds, Seconds]:
        """Extend the range by up to `PADDING_SECONDS` on each side, but not into speech."""
        before, after = bisect_left(self._starts, start), bisect_left(self._starts, end)
        earliest = self._latest_ends[before - 1] if before else 0.0
        latest = self._starts[after] if after < len(self._starts) else end + PADDING_SECONDS
        return min(start, max(earliest, start - PADDING_SECONDS)), min(
            latest, end + PADDING_SECONDS
        )


def _group_words(tiers: SpeakerTiers, others: _SpeechIndex) -> Iterator[TierInterval]:
    """Yield utterances that end at another speaker's turn or at the longest pauses."""
    words, own = tiers.words, _SpeechIndex([tiers])
    pauses = [0.0, *(second.start - first.end for first, second in pairwise(words))]
    cuts = [
        index
        for index, (first, second) in enumerate(pairwise(words), 1)
        if pauses[index] >= SENTENCE_PAUSE_SECONDS or others.has_speech(first.end, second.start)
    ]
    pending = list(pairwise([0, *cuts, len(words)]))
    while pending:
        first, stop = pending.pop()
        start, end = words[first].start, words[stop - 1].end
        middle = (first + stop) / 2
        longest = max(
            range(first + 1, stop),
            key=lambda index: (round(pauses[index], 2), -abs(index - middle)),
            default=0,
        )
        if end - start > MAX_UTTERANCE_SECONDS and pauses[longest] >= MIN_PAUSE_SECONDS:
            pending += [(first, longest), (longest, stop)]
        else:
            starts, ends = zip(own.pad_range(start, end), others.pad_range(start, end), strict=True)
            yield TierInterval(max(starts), min(*ends, tiers.end), _join_words(words[first:stop]))


def _shift_phones(
    phones: Sequence[TierInterval], start: Seconds, end: Seconds
) -> tuple[TierInterval, ...]:
    """Return `phones` timed from `start`, with a final silence up to `end`."""
    start = max(start, 0.0)
    shifted = [TierInterval(max(s - start, 0), min(e, end) - start, text) for s, e, text in phones]
    if shifted and shifted[-1].end < end - start:
        shifted.append(TierInterval(shifted[-1].end, end - start, ""))
    return tuple(shifted)
