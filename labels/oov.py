"""Replacement of an aligner's "spn", which stands for an out-of-vocabulary word or a noise."""

from collections import Counter
from itertools import pairwise

from festoon_core.errors import FestoonError
from frontend.language import PhoneSet
from frontend.utterance import Utterance, Word
from labels.formats.base import LabelRecord
from labels.formats.textgrid import normalize_phone_name
from labels.label import Label
from labels.phone_matching import MAX_PHONES, OOV_PHONE, list_expected_phones, match_phones
from labels.states import convert_to_phone_level, count_states, divide_label


def replace_oov_phones(record: LabelRecord, utterance: Utterance, phone_set: PhoneSet) -> None:
    """Divide each "spn" of `record` evenly among its word's phones; a noise becomes a pause."""
    phones = convert_to_phone_level(record.labels)
    names = [normalize_phone_name(phone.context, phone_set) for phone in phones]
    if OOV_PHONE not in names:
        return
    state_count, words = count_states(record.labels), iter(_find_words(names, utterance, phone_set))
    labels: list[Label] = []
    spellings = []
    for index, (phone, name) in enumerate(zip(phones, names, strict=True)):
        states = record.labels[index * state_count : (index + 1) * state_count]
        if name != OOV_PHONE:
            labels += states
            spellings += record.phones[index : index + 1]
            continue
        syllables = [syllable for word in next(words) for syllable in word.syllables]
        replacements = [name for names, _ in syllables for name in names] or [phone_set.pause]
        parts = [(name, state.state) for name in replacements for state in states]
        spans = zip(parts, divide_label(phone, len(parts)), strict=True)
        labels += [Label(name, start, end, state) for (name, state), (start, end) in spans]
        spellings += record.phones[index : index + 1] * len(replacements)
    record.labels, record.phones = labels, spellings


def _find_words(names: list[str], utterance: Utterance, phone_set: PhoneSet) -> list[list[Word]]:
    """Return the words that each OOV_PHONE in `names` stands for: those of one token, or none."""
    words, pause = utterance.words, phone_set.pause
    expected = list_expected_phones([*words, Word("")], phone_set)  # a slot for a final noise
    if len(expected) > 2 * MAX_PHONES:
        raise FestoonError(f"its phones are not those of the text {utterance.text[:60]!r}")
    # Between two pauses, a phone can only match a word of its own.
    spoken = [name for name in names if name not in phone_set.silences]
    padded = [x for name in spoken for x in ([pause, name, pause] if name == OOV_PHONE else [name])]
    matches = [expected[index] for index in match_phones(padded, expected, phone_set)[0]]
    sizes = Counter(item.word_index for item in expected if item.phone.name != pause)
    counts = Counter(item.word_index for item in matches if item.phone.name != pause)
    matched = {index for index, count in counts.items() if 2 * count >= sizes[index]}
    token_numbers = [0]
    for previous, word in pairwise(words):
        is_separate = any(map(str.isspace, utterance.text[previous.end : word.start]))
        token_numbers.append(token_numbers[-1] + is_separate)
    results = []
    for name, (word_index, phone) in zip(padded, matches, strict=True):
        if name == OOV_PHONE:
            token = None if phone.name == pause else token_numbers[word_index]
            indices = [i for i, number in enumerate(token_numbers) if number == token]
            results.append([words[i] for i in indices if i == word_index or i not in matched])
            matched.update(indices)
    return results
