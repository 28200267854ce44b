"""Addition of Festoon's fields to existing labels, whose phones and times are kept.

The front end annotates the text. Its words then adopt the phones and pauses of the labels wherever
the two lexicons or tokenizers differ, and are tabulated.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from festoon_core.errors import FestoonError
from frontend.emphasis import settle_prominence
from frontend.language import PhoneSet
from frontend.phrasing import CONTINUATION_TONE
from frontend.utterance import Boundary, LexicalSyllable, Utterance, Word
from labels import layout_factory
from labels.dialects import convert_dialect
from labels.formats.base import LabelRecord, TierInterval
from labels.formats.textgrid import normalize_phone_name, parse_stress
from labels.ipa_phones import convert_ipa_phones, has_ipa_phones
from labels.label import MAX_LABEL_BYTES, TICKS_PER_SECOND, Label
from labels.layout import TRAILER, Layout, match_label, split_label
from labels.oov import replace_oov_phones
from labels.phone_matching import (
    MAX_EDIT_RATE,
    MAX_PHONES,
    ExpectedPhone,
    StressedPhone,
    build_pronunciation,
    list_expected_phones,
    match_phones,
)
from labels.states import convert_to_phone_level, count_states
from labels.structure import append_pause, list_phone_ends, reconstruct_utterance
from labels.table import tabulate

_UNKNOWN_STRESS = -1


def enrich(
    labels: Sequence[Label], utterance: Utterance, layout: Layout | None = None
) -> list[Label]:
    """Add the extra fields to the labels of one utterance.

    Args:
        labels: Full-context or monophone labels, at phone or state level.
        utterance: Their text, annotated by the front end.
        layout: The fields to add, and the dialect for monophones; by default `layout()`.

    Returns:
        Full-context labels with the same phones, states and times. An aligner's "spn" is divided
        evenly among the phones of its word.

    Raises:
        FestoonError: The labels are malformed, or their phones do not match the text.
    """
    layout = layout or layout_factory.layout()
    record = LabelRecord(utterance.id, Path(), list(labels))
    fitted = fit_to_labels(utterance, record, layout.phone_set)
    return next(enrich_fitted([fitted], [record], layout))


def fit_to_labels(utterance: Utterance, record: LabelRecord, phone_set: PhoneSet) -> Utterance:
    """Return a copy of `utterance` with the phones, pauses, phrases and times of `record`.

    Any IPA and "spn" in `record` is first replaced, in place.
    """
    if len(record.labels) > MAX_PHONES * count_states(record.labels):
        raise FestoonError(f"more than {MAX_PHONES:,} phones; split the utterance into sentences")
    if is_monophone := record.is_monophone:
        if has_ipa_phones([phone.text for phone in record.phones], phone_set):
            record.phones = convert_ipa_phones(record.phones, utterance.words, phone_set)
            names = (normalize_phone_name(phone.text, phone_set) for phone in record.phones)
            record.labels = list(map(TierInterval.to_label, record.phones, names, strict=True))
        replace_oov_phones(record, utterance, phone_set)
    labels = convert_to_phone_level(record.labels)
    if is_monophone:
        actual = _group_monophones(labels, record, phone_set)
    else:
        actual = reconstruct_utterance(labels, phone_set)
    spans = _split_into_spans(actual, _match_to_lexicon(actual, utterance, phone_set), phone_set)
    words = [span.build_word(utterance, is_monophone, phone_set) for span in spans]
    if is_monophone:
        _set_boundaries_at_pauses(words, utterance.words[-1].tone)
    fitted = _replace_words(utterance, words, [span.word_index for span in spans])
    fitted.leading_pauses, fitted.phone_ends = actual.leading_pauses, list_phone_ends(labels)
    settle_prominence(fitted)
    return fitted


def enrich_fitted(
    utterances: Sequence[Utterance], records: Sequence[LabelRecord], layout: Layout
) -> Iterator[list[Label]]:
    """Yield each record's labels with the extra fields of its utterance from `fit_to_labels`.

    Full-context labels keep their stock fields and dialect. Monophones get those of `layout`.
    """
    hts_layout = layout if layout.dialect == "hts" else replace(layout, dialect="hts")
    table = tabulate(utterances, hts_layout)
    for record, first_row in zip(records, table.row_offsets.tolist(), strict=False):
        state_count, is_monophone = count_states(record.labels), record.is_monophone
        labels = []
        for index, label in enumerate(record.labels):
            generated = table.contexts[first_row + index // state_count]
            context = generated if is_monophone else _merge_extras(label.context, generated)
            labels.append(label._replace(context=context))
        if is_monophone:
            labels = convert_dialect(labels, "hts", layout.dialect, layout.phone_set)
        yield labels


def _merge_extras(original: str, generated: str) -> str:
    """Return `original` with the extra fields of `generated`, then its other extra fields."""
    old, new = match_label(original), match_label(generated)
    assert old and new
    extra = new["extra"]
    if old["extra"]:
        keys, old_fields = split_label(generated), old["extra"].split("/")[1:]
        extra += "".join(f"/{text}" for text in old_fields if text.split(":")[0] not in keys)
    context = original[: old.end("j3")] + (f"{extra}{TRAILER}{old['j3']}" if extra else "")
    if len(context) > MAX_LABEL_BYTES:
        raise FestoonError(f"enriched label would exceed {MAX_LABEL_BYTES:,} bytes: {original}")
    return context


def _group_monophones(labels: list[Label], record: LabelRecord, phone_set: PhoneSet) -> Utterance:
    """Return one-phone syllables, in words that end at a pause or a boundary of `record.words`."""
    utterance = Utterance("", [], leading_pauses=0)
    word_ends = [word.end * TICKS_PER_SECOND for word in record.words]
    previous_word_index = None
    for index, (text, start, end, _) in enumerate(labels):
        phone = normalize_phone_name(text, phone_set)
        if phone not in phone_set.phones:
            raise FestoonError(
                f"label {index + 1}: {text[:40]!r} is not in ARPAbet or phone set {phone_set.name}"
            )
        if phone in phone_set.silences:
            append_pause(utterance)
            continue
        word_index = bisect_right(word_ends, ((start or 0) + (end or 0)) / 2)
        if word_index != previous_word_index or utterance.words[-1].pauses:
            utterance.words.append(Word(""))
        previous_word_index = word_index
        has_spelling = len(record.phones) == len(labels)
        stress = parse_stress(record.phones[index].text if has_spelling else text)
        syllable = LexicalSyllable((phone,), _UNKNOWN_STRESS if stress is None else stress)
        utterance.words[-1].syllables += (syllable,)
    if not utterance.words:
        raise FestoonError("the labels contain only pauses")
    return utterance


def _match_to_lexicon(
    actual: Utterance, utterance: Utterance, phone_set: PhoneSet
) -> Iterator[ExpectedPhone]:
    """Return, for each spoken phone of `actual`, the corresponding phone of `utterance`."""
    # A pause before each word biases its start towards a word boundary of `utterance`.
    names = [item.phone.name for item in list_expected_phones(actual.words, phone_set)[:-1]]
    expected = list_expected_phones(utterance.words, phone_set)
    if len(expected) <= 2 * len(names) + 10:
        indices, edit_count = match_phones(names, expected, phone_set, split_words=True)
        if edit_count <= MAX_EDIT_RATE * max(len(names), len(expected)):
            pairs = zip(indices, names, strict=True)
            return (expected[index] for index, name in pairs if name != phone_set.pause)
    raise FestoonError(f"its phones are not those of the text {utterance.text[:60]!r}")


@dataclass
class _WordSpan:
    """Consecutive syllables of the labels that match one word, with no pause or break inside."""

    word_index: int
    syllables: list[LexicalSyllable] = field(default_factory=list)
    accented_syllables: list[int] = field(default_factory=list)
    expected_phones: list[StressedPhone] = field(default_factory=list)
    pauses: int = 0
    boundary: Boundary = Boundary.NONE
    tone: str = "NONE"

    def build_word(self, utterance: Utterance, is_monophone: bool, phone_set: PhoneSet) -> Word:
        word = replace(utterance.words[self.word_index], pauses=self.pauses)
        if is_monophone:
            phones = [StressedPhone(name, None if s < 0 else s) for (name,), s in self.syllables]
            pairs = list(zip(phones, self.expected_phones, strict=True))
            word.syllables = build_pronunciation(pairs, word, phone_set)
        else:
            word.syllables = tuple(self.syllables)
            word.accented_syllables = tuple(self.accented_syllables)
            word.boundary, word.tone = self.boundary, self.tone
        return word


def _split_into_spans(
    actual: Utterance, matches: Iterator[ExpectedPhone], phone_set: PhoneSet
) -> list[_WordSpan]:
    """Assign each syllable to the word of its nucleus. A pause inside a word splits it in two."""
    spans: list[_WordSpan] = []
    for word in actual.words:
        for index, syllable in enumerate(word.syllables):
            expected = [next(matches) for _ in syllable.phones]
            nucleus = next((i for i, p in enumerate(syllable.phones) if p in phone_set.nuclei), 0)
            target = expected[nucleus].word_index
            last = spans[-1] if spans else None
            if not last or last.word_index != target or last.pauses or last.boundary:
                spans.append(_WordSpan(target))
            if index in (word.accented_syllables or ()):
                spans[-1].accented_syllables.append(len(spans[-1].syllables))
            spans[-1].syllables.append(syllable)
            spans[-1].expected_phones += [item.phone for item in expected]
        if spans:
            spans[-1].pauses += word.pauses
            spans[-1].boundary = max(spans[-1].boundary, word.boundary)
            spans[-1].tone = word.tone if word.syllables else spans[-1].tone
    return spans


def _set_boundaries_at_pauses(words: Sequence[Word], final_tone: str) -> None:
    """End a phrase at each pause and nowhere else, since the labels describe a recording."""
    for word in words[:-1]:
        if not word.pauses:
            word.boundary, word.tone = Boundary.NONE, "NONE"
        elif not word.boundary:
            word.boundary, word.tone = Boundary.MINOR, CONTINUATION_TONE
    words[-1].boundary, words[-1].tone = Boundary.MAJOR, final_tone


def _replace_words(utterance: Utterance, words: list[Word], old_indices: list[int]) -> Utterance:
    """Copy `utterance` with `words`, remapping heads and contrasts across splits and omissions."""
    new_indices = {old: new for new, old in reversed(list(enumerate(old_indices)))}
    for word in words:
        while word.head >= 0 and word.head not in new_indices:
            word.head = utterance.words[word.head].head
        word.head = new_indices.get(word.head, -1)
    contrasts = [
        (new_indices[first], new_indices[second])
        for first, second in utterance.contrasts
        if first in new_indices and second in new_indices
    ]
    return replace(utterance, words=words, contrasts=contrasts)
