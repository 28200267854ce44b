"""The 53 fields of Festival's hts.scm, quirks included, in the order of the label."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from frontend.utterance import Boundary
from labels.features.batch import (
    Column,
    ColumnFunction,
    Grouping,
    Level,
    UtteranceBatch,
    sum_ranges,
    take_rows,
)
from labels.features.declaration import Feature, FeatureKind, FeatureValue, list_nucleus_names

# Festival's "guessed part of speech" lists. Voices are trained on them, so their errors must stay.
_FUNCTION_WORDS = {
    "in": "about after against among as at because before between by down for from if in into new"
    " of on over per that through under until up while with without",
    "to": "to",
    "det": "a all an another any both each every many neither no some the these this those",
    "md": "can could may might must ought should will would",
    "cc": "and but nor or plus yet",
    "wp": "how what when where who",
    "pps": "her his its mine our their",
    "aux": "am are be had has have is was were",
    "punc": ". , : ; \" ' ( ? ) !",
}
WORD_CLASSES = ("0", *_FUNCTION_WORDS, "content")
_CONTENT_CODE = WORD_CLASSES.index("content")
_WORD_CLASS_CODES = {
    word: WORD_CLASSES.index(name)
    for name, words in _FUNCTION_WORDS.items()
    for word in words.split()
}
TONES = ("0", "NONE", "L-L%", "L-H%", "H-H%", "H-L%", "L-", "H-", "!H-", "!H-L%", "L%", "H%")


def compute_predicted_accent(batch: UtteranceBatch) -> Column:
    """Return, for each syllable, whether it is the strongest of an accented word."""
    is_accented = batch.map_words(lambda word: word.accent)
    return is_accented[batch.syllables_in_word.group_indices] & batch.is_strongest


def compute_nucleus(batch: UtteranceBatch) -> Column:
    """Return, for each syllable, the index of its nucleus in `list_nucleus_names`."""
    codes = {name: code for code, name in enumerate(list_nucleus_names(batch.phone_set))}
    by_phone = [codes.get(phone, len(codes) - 1) for phone in (*batch.phone_set.phones, "")]
    return np.array(by_phone)[batch.nucleus_codes]


def _compute_accent(batch: UtteranceBatch) -> Column:
    """Follow Festival: a syllable with any tone is accented, even with only a boundary tone."""
    syllables = batch.syllables_in_word
    accent = batch.compute_once(compute_predicted_accent).copy()
    has_tone = batch.map_words(lambda word: word.tone != "NONE") * syllables.sizes > 0
    accent[syllables.stops[has_tone] - 1] = 1
    for word, start in zip(batch.words, syllables.starts.tolist(), strict=True):
        if word.accented_syllables is not None:
            for index in range(len(word.syllables)):
                accent[start + index] = index in word.accented_syllables
    return accent


def _compute_stress(batch: UtteranceBatch) -> Column:
    # Voices distinguish only stressed from unstressed, and an accent stresses even a weak form.
    stressed = (batch.lexical_stresses > 0) | batch.compute_once(compute_predicted_accent)
    from_utt = batch.map_words(lambda word: word.accented_syllables is not None)
    words = batch.syllables_in_word.group_indices
    return np.where(from_utt[words], batch.lexical_stresses, stressed)


def _is_stressed(batch: UtteranceBatch) -> Column:
    return (batch.compute_once(_compute_stress) == 1).astype(np.intp)


def _compute_word_class(batch: UtteranceBatch) -> Column:
    return batch.map_words(lambda word: _WORD_CLASS_CODES.get(word.text.lower(), _CONTENT_CODE))


def _is_content_word(batch: UtteranceBatch) -> Column:
    return (batch.compute_once(_compute_word_class) == _CONTENT_CODE).astype(np.intp)


def _count_forward(grouping: Grouping) -> Column:
    return grouping.members - grouping.first + 1


def _count_backward(grouping: Grouping) -> Column:
    return grouping.last - grouping.members + 1


def _find_phrase_bounds(batch: UtteranceBatch) -> tuple[Column, Column]:
    """Return, for each syllable, the indices of the first and the last syllable of its phrase.

    If the phrase's first or last word has no syllable, like the 's of "John's", Festival finds
    no bound, and counts to one past that end of the utterance.
    """
    words, utterance = batch.syllables_in_word, batch.syllables_in_utterance
    first = batch.words_in_phrase.first[words.group_indices]
    last = batch.words_in_phrase.last[words.group_indices]
    return (
        np.where(words.sizes[first], words.starts[first], utterance.first - 1),
        np.where(words.sizes[last], words.stops[last] - 1, utterance.last + 1),
    )


def _make_syllable_counter(flag: ColumnFunction, direction: int) -> ColumnFunction:
    """Count 1 + the flagged syllables of the phrase before (-1) or after (1) each syllable."""

    def count_syllables(batch: UtteranceBatch) -> Column:
        first, last = batch.compute_once(_find_phrase_bounds)
        flags, syllables = batch.compute_once(flag), batch.syllables_in_utterance
        if direction < 0:  # Festival never counts the first syllable
            return 1 + sum_ranges(flags, first + 1, syllables.members)
        return 1 + sum_ranges(flags, syllables.members + 1, np.minimum(last, syllables.last) + 1)

    return count_syllables


def _group_syllables(batch: UtteranceBatch) -> Grouping:
    """Group syllables between breaks. Festival ignores a break after a word with no syllable."""
    words = batch.syllables_in_word
    final_words = batch.words_in_phrase.stops - 1
    is_end = np.zeros(len(words.members), bool)
    is_end[words.stops[final_words[words.sizes[final_words] > 0]] - 1] = True
    is_end[batch.syllables_in_utterance.stops - 1] = True
    return Grouping.from_end_flags(is_end)


def _make_distance_counter(
    flag: ColumnFunction, get_grouping: Callable[[UtteranceBatch], Grouping], direction: int
) -> ColumnFunction:
    """Count the distance to the nearest flagged member of the same group; 0 if there is none."""

    def compute_distance(batch: UtteranceBatch) -> Column:
        group, flags = batch.compute_once(get_grouping), batch.compute_once(flag)
        flagged = np.concatenate(([-1], np.flatnonzero(flags), [len(group.members)]))
        if direction < 0:
            nearest = flagged[np.searchsorted(flagged, group.members) - 1]
        else:
            nearest = flagged[np.searchsorted(flagged, group.members, "right")]
        in_group = (nearest >= group.first) & (nearest <= group.last)
        return np.abs(nearest - group.members) * in_group

    return compute_distance


def count_content_words_before(batch: UtteranceBatch) -> Column:
    phrase = batch.words_in_phrase
    return sum_ranges(batch.compute_once(_is_content_word), phrase.first, phrase.members)


def _count_content_words_after(batch: UtteranceBatch) -> Column:
    phrase = batch.words_in_phrase
    return sum_ranges(batch.compute_once(_is_content_word), phrase.members + 1, phrase.last + 1)


def _count_phrases_forward(batch: UtteranceBatch) -> Column:
    is_end = batch.boundaries[batch.words_in_phrase.stops - 1] == Boundary.MAJOR
    is_end[batch.phrases_in_utterance.stops - 1] = True
    return _count_forward(Grouping.from_end_flags(is_end))


def _count_phrases_backward(batch: UtteranceBatch) -> Column:
    forward = take_rows(batch.compute_once(_count_phrases_forward), batch.find_units("phrase"), 1)
    return batch.phrases_in_utterance.sizes[batch.find_units("utterance")] - forward + 1


def _compute_end_tone(batch: UtteranceBatch) -> Column:
    final_words = (batch.words[index] for index in batch.words_in_phrase.stops - 1)
    return np.array([TONES.index(word.tone if word.syllables else "0") for word in final_words])


def _declare(
    template: str,
    name: str,
    level: Level,
    values: Sequence[FeatureValue],
    compute: ColumnFunction,
    description: str,
    absent_value: FeatureValue | None = None,
    kind: FeatureKind = "plain",
) -> Feature:
    """Declare a stock field. `template` is its delimiter and key, as in the HTS documentation."""
    delimiter, key = _split_template(template)
    return Feature(
        key, name, level, values, description, compute, "stock", kind, 0, absent_value, delimiter
    )


def _declare_neighbour(template: str, feature: Feature, offset: int) -> Feature:
    """Declare a stock field that repeats `feature` for the unit at `offset`."""
    delimiter, key = _split_template(template)
    neighbour = replace(feature.make_neighbour(offset), key=key, delimiter=delimiter)
    if feature.level != "phone":  # a missing neighbour is 0, even as a word class
        zero: FeatureValue = 0 if feature.is_numeric else "0"
        values = tuple(dict.fromkeys((zero, *feature.values)))
        return replace(neighbour, absent_value=zero, values=values)
    if abs(offset) == 1:
        return neighbour
    description = "The phone before the previous." if offset < 0 else "The phone after the next."
    return replace(neighbour, name=f"second_{neighbour.name}", description=description)


def _split_template(template: str) -> tuple[str, str]:
    key_start = len(template.rstrip("0123456789")) - 1
    return template[:key_start], template[key_start:]


# fmt: off
_PHONE = _declare("-p3", "phone", "phone", (), lambda b: b.phone_codes, "The phone.", kind="phone")
_SYLLABLE = (
    _declare("/B:b1", "syllable_stress", "syllable", (0, 1), _compute_stress,
             "Whether the syllable is stressed. Secondary stress counts."),
    _declare("-b2", "syllable_accent", "syllable", (0, 1), _compute_accent,
             "Whether the syllable has a pitch accent or, as in Festival, the phrase's end tone."),
    _declare("-b3", "syllable_phones", "syllable", range(1, 8),
             lambda b: b.spoken_in_syllable.sizes, "Phones in the syllable."),
)
_WORD = (
    _declare("/E:e1", "word_class", "word", WORD_CLASSES[1:],
             lambda b: b.compute_once(_compute_word_class) - 1,
             "Festival's part of speech, from a word list."),
    _declare("+e2", "word_syllables", "word", range(1, 8), lambda b: b.syllables_in_word.sizes,
             "Syllables in the word."),
)
_NEIGHBOUR_CLASS = replace(_WORD[0], values=WORD_CLASSES, compute=_compute_word_class)
_PHRASE = (
    _declare("/H:h1", "phrase_syllables", "phrase", range(1, 21),
             lambda b: b.words_in_phrase.sum_groups(b.syllables_in_word.sizes),
             "Syllables in the phrase."),
    _declare("=h2", "phrase_words", "phrase", range(1, 16), lambda b: b.words_in_phrase.sizes,
             "Words in the phrase."),
)

STOCK_FEATURES = (
    _declare_neighbour("p1", _PHONE, -2), _declare_neighbour("^p2", _PHONE, -1), _PHONE,
    _declare_neighbour("+p4", _PHONE, 1), _declare_neighbour("=p5", _PHONE, 2),
    _declare("@p6", "phone_in_syllable_forward", "phone", range(1, 8),
             lambda b: take_rows(_count_forward(b.spoken_in_syllable), b.spoken_indices),
             "The phone's position in its syllable, from 1."),
    _declare("_p7", "phone_in_syllable_backward", "phone", range(1, 8),
             lambda b: take_rows(_count_backward(b.spoken_in_syllable), b.spoken_indices),
             "The phone's position from the end of its syllable."),

    *map(_declare_neighbour, ("/A:a1", "_a2", "_a3"), _SYLLABLE, [-1] * 3, strict=True),
    *_SYLLABLE,
    _declare("@b4", "syllable_in_word_forward", "syllable", range(1, 8),
             lambda b: _count_forward(b.syllables_in_word),
             "The syllable's position in its word, from 1."),
    _declare("-b5", "syllable_in_word_backward", "syllable", range(1, 8),
             lambda b: _count_backward(b.syllables_in_word),
             "The syllable's position from the end of its word."),
    _declare("&b6", "syllable_in_phrase_forward", "syllable", range(1, 21),
             lambda b: b.syllables_in_word.members - b.compute_once(_find_phrase_bounds)[0] + 1,
             "The syllable's position in its phrase, from 1."),
    _declare("-b7", "syllable_in_phrase_backward", "syllable", range(1, 21),
             lambda b: b.compute_once(_find_phrase_bounds)[1] - b.syllables_in_word.members + 1,
             "The syllable's position from the end of its phrase."),
    _declare("#b8", "stressed_before", "syllable", range(1, 13),
             _make_syllable_counter(_is_stressed, -1),
             "1 + the stressed syllables before this one in the phrase, never counting its first."),
    _declare("-b9", "stressed_after", "syllable", range(1, 13),
             _make_syllable_counter(_is_stressed, 1),
             "1 + the stressed syllables after this one in the phrase."),
    _declare("$b10", "accented_before", "syllable", range(1, 9),
             _make_syllable_counter(_compute_accent, -1),
             "1 + the accented syllables before this one in the phrase, never counting its first."),
    _declare("-b11", "accented_after", "syllable", range(1, 9),
             _make_syllable_counter(_compute_accent, 1),
             "1 + the accented syllables after this one in the phrase."),
    _declare("!b12", "distance_from_stress", "syllable", range(6),
             _make_distance_counter(_is_stressed, _group_syllables, -1),
             "Syllables back to a stressed one in the phrase; 0 if there is none."),
    _declare("-b13", "distance_to_stress", "syllable", range(6),
             _make_distance_counter(_is_stressed, _group_syllables, 1),
             "Syllables on to a stressed one in the phrase; 0 if there is none."),
    _declare(";b14", "distance_from_accent", "syllable", range(17),
             _make_distance_counter(_compute_accent, _group_syllables, -1),
             "Syllables back to an accented one in the phrase; 0 if there is none."),
    _declare("-b15", "distance_to_accent", "syllable", range(17),
             _make_distance_counter(_compute_accent, _group_syllables, 1),
             "Syllables on to an accented one in the phrase; 0 if there is none."),
    _declare("|b16", "syllable_vowel", "syllable", (), compute_nucleus, "The syllable's vowel.",
             kind="phone"),
    *map(_declare_neighbour, ("/C:c1", "+c2", "+c3"), _SYLLABLE, [1] * 3, strict=True),

    _declare_neighbour("/D:d1", _NEIGHBOUR_CLASS, -1), _declare_neighbour("_d2", _WORD[1], -1),
    *_WORD,
    _declare("@e3", "word_in_phrase_forward", "word", range(1, 16),
             lambda b: _count_forward(b.words_in_phrase),
             "The word's position in its phrase, from 1."),
    _declare("+e4", "word_in_phrase_backward", "word", range(1, 16),
             lambda b: _count_backward(b.words_in_phrase),
             "The word's position from the end of its phrase."),
    _declare("&e5", "content_words_before", "word", range(10), count_content_words_before,
             "Content words before this one in the phrase; "
             "one more in all dialects but `festival`."),
    _declare("+e6", "content_words_after", "word", range(10), _count_content_words_after,
             "Content words after this one in the phrase."),
    _declare("#e7", "distance_from_content_word", "word", range(6),
             _make_distance_counter(_is_content_word, lambda b: b.words_in_phrase, -1),
             "Words back to a content word in the phrase; 0 if there is none."),
    _declare("+e8", "distance_to_content_word", "word", range(6),
             _make_distance_counter(_is_content_word, lambda b: b.words_in_phrase, 1),
             "Words on to a content word in the phrase; 0 if there is none."),
    _declare_neighbour("/F:f1", _NEIGHBOUR_CLASS, 1), _declare_neighbour("_f2", _WORD[1], 1),

    _declare_neighbour("/G:g1", _PHRASE[0], -1), _declare_neighbour("_g2", _PHRASE[1], -1),
    *_PHRASE,
    _declare("@h3", "phrase_in_utterance_forward", "phrase", range(1, 5), _count_phrases_forward,
             "The phrase's position, from 1, starting again after a major break; 1 in a pause.", 1),
    _declare("=h4", "phrase_in_utterance_backward", "phone", range(1, 5), _count_phrases_backward,
             "`j3` - `h3` + 1."),
    _declare("|h5", "end_tone", "phrase", TONES, _compute_end_tone,
             "The phrase's ToBI end tone; 0 in a pause.", "0"),
    _declare_neighbour("/I:i1", _PHRASE[0], 1), _declare_neighbour("=i2", _PHRASE[1], 1),

    _declare("/J:j1", "utterance_syllables", "utterance", range(1, 29),
             lambda b: b.syllables_in_utterance.sizes, "Syllables in the utterance."),
    _declare("+j2", "utterance_words", "utterance", range(1, 16),
             lambda b: b.words_in_utterance.sizes, "Words in the utterance."),
    _declare("-j3", "utterance_phrases", "utterance", range(1, 5),
             lambda b: b.phrases_in_utterance.sizes, "Phrases in the utterance."),
)
# fmt: on
