"""Reconstruction of an utterance's syllables, words and phrases from full-context labels."""

from collections.abc import Sequence

from festoon_core.errors import FestoonError
from frontend.language import PhoneSet
from frontend.utterance import Boundary, LexicalSyllable, Utterance, Word
from labels.features.stock import TONES
from labels.label import TICKS_PER_SECOND, Label
from labels.layout import split_label

type _FieldTexts = dict[str, str]

MAX_SYLLABLE_PHONES = 100
_MAX_SILENT_WORDS = 100
# Labels do not contain word text. Festival assigns these placeholders the same word classes.
_PLACEHOLDERS = {
    "in": "in", "to": "to", "det": "the", "md": "can", "cc": "and", "wp": "who", "pps": "its",
    "aux": "is", "punc": ",",
}  # fmt: skip


def reconstruct_utterance(labels: Sequence[Label], phone_set: PhoneSet) -> Utterance:
    """Return the utterance that phone-level `labels` describe, with placeholder words."""
    utterance = Utterance("", [], leading_pauses=0)
    words = utterance.words
    previous: _FieldTexts | None = None
    for number, label in enumerate(labels, 1):
        fields = split_label(label.context)
        if fields["p3"] in phone_set.silences:
            append_pause(utterance)
            continue
        try:
            if not (fields["e3"].isdigit() and fields["e4"].isdigit()):
                raise ValueError(f"phone {fields['p3']} has no position in a phrase (e3, e4)")
            if previous is None or fields["p6"] == fields["b4"] == "1":
                _start_word(words, previous, fields)
            _append_phone(words[-1], fields, phone_set)
        except ValueError as error:
            raise FestoonError(f"label {number}: {error}") from None
        previous = fields
    if previous is None:
        raise FestoonError("the labels contain only pauses")
    _end_phrase(words, previous, Boundary.MAJOR)
    utterance.text = " ".join(word.text for word in words)
    utterance.phone_ends = list_phone_ends(labels)
    return utterance


def append_pause(utterance: Utterance) -> None:
    if utterance.words:
        utterance.words[-1].pauses += 1
    else:
        utterance.leading_pauses += 1


def list_phone_ends(labels: Sequence[Label]) -> list[float] | None:
    """Return the end of each label in seconds, or None if `labels` have no times."""
    return [label.end / TICKS_PER_SECOND for label in labels if label.end is not None] or None


def _start_word(words: list[Word], previous: _FieldTexts | None, fields: _FieldTexts) -> None:
    silent_count = int(fields["e3"]) - 1
    if previous and _is_same_phrase(previous, fields):
        silent_count -= int(previous["e3"])
    elif previous:
        _end_phrase(words, previous, Boundary.MAJOR if fields["h3"] == "1" else Boundary.MINOR)
    words += _make_words(fields["d1"], silent_count) + _make_words(fields["e1"], 1)


def _is_same_phrase(first: _FieldTexts, second: _FieldTexts) -> bool:
    distance = int(second["e3"]) - int(first["e3"])
    return 0 < distance == int(first["e4"]) - int(second["e4"]) and first["h3"] == second["h3"]


def _end_phrase(words: list[Word], fields: _FieldTexts, boundary: Boundary) -> None:
    if fields["h5"] in TONES[1:]:
        words[-1].tone = fields["h5"]
    words += _make_words(fields["f1"], int(fields["e4"]) - 1)
    words[-1].boundary = boundary


def _make_words(word_class: str, count: int) -> list[Word]:
    """Return words without phones. Silent ones, such as the 's of "John's", never get any."""
    text = _PLACEHOLDERS.get(word_class, "word")
    return [Word(text, accented_syllables=()) for _ in range(min(count, _MAX_SILENT_WORDS))]


def _append_phone(word: Word, fields: _FieldTexts, phone_set: PhoneSet) -> None:
    phone = fields["p3"]
    if phone not in phone_set.phones:
        raise ValueError(f"phone {phone!r} is not in phone set {phone_set.name}")
    if word.pauses:
        raise ValueError("the preceding pause is inside a word")
    if fields["p6"] == "1" or not word.syllables:
        if fields["b2"] == "1":
            word.accented_syllables = (*(word.accented_syllables or ()), len(word.syllables))
        stress = int(fields["b1"]) if fields["b1"] in ("1", "2") else 0
        word.syllables += (LexicalSyllable((), stress),)
    *preceding, (phones, stress) = word.syllables
    if len(phones) >= MAX_SYLLABLE_PHONES:
        raise ValueError(f"the syllable has more than {MAX_SYLLABLE_PHONES} phones")
    word.syllables = (*preceding, LexicalSyllable((*phones, phone), stress))
