"""The pronunciation stage of the front end."""

from collections.abc import Sequence

from frontend.en.language import EN_US
from frontend.language import Language, Lexicon
from frontend.pronunciation.user_lexicon import UserLexicon, find_user_pronunciation
from frontend.utterance import LexicalSyllable, Pronunciation, Utterance, Word, flatten_words


def pronounce(
    utterances: Sequence[Utterance],
    user_lexicon: UserLexicon | None = None,
    *,
    language: Language = EN_US,
) -> None:
    """Set `syllables` and `guessed` on every word that has no syllables.

    Args:
        utterances: Parsed utterances, which are modified in place.
        user_lexicon: Pronunciations that override those of `language`.
        language: Supplies the lexicon and the context-dependent rules.
    """
    lexicon = language.lexicon
    words = flatten_words(utterances)
    overrides = {
        (text, tag): syllables
        for text, tag in (set(map(_get_lookup_key, words)) if user_lexicon else ())
        if (syllables := find_user_pronunciation(text, user_lexicon or {}, lexicon, tag))
    }
    texts = {word.text for word in words if not overrides or _get_lookup_key(word) not in overrides}
    entries = lexicon.look_up_words(texts)
    context_dependent = set(filter(lexicon.is_context_dependent, texts))
    for utterance in utterances:
        pending_indices = []
        for index, word in enumerate(utterance.words):
            if word.syllables:
                continue
            if word.spelled:
                word.syllables = lexicon.pronounce_letter(word.text)
            elif overrides and _get_lookup_key(word) in overrides:
                word.syllables, word.guessed = overrides[_get_lookup_key(word)], False
            else:
                word.syllables, word.guessed = entries[word.text]
                if word.text in context_dependent:
                    pending_indices.append(index)
        for index in pending_indices:
            utterance.words[index].syllables = lexicon.pronounce_in_context(utterance.words, index)


def _get_lookup_key(word: Word) -> tuple[str, str]:
    return word.text, word.role or word.tag


def list_variants(word: Word, lexicon: Lexicon) -> list[Pronunciation]:
    """Return the pronunciations that a speaker may use for `word`, `word.syllables` first.

    A spelled letter has only one, as does a word whose syllables `lexicon` does not list.
    """
    listed = [] if word.spelled else lexicon.list_pronunciations(word.text)
    return list(dict.fromkeys([word.syllables, *(listed if word.syllables in listed else [])]))


def strengthen_weak_forms(utterance: Utterance, language: Language) -> None:
    """Give each emphatic but unstressed word, such as "the", a stressed full vowel."""
    full_vowels = language.phone_set.full_vowels
    for word in utterance.words:
        if word.span and word.syllables and not _is_stressed(word.syllables):
            (phones, _), *rest = word.syllables
            first = LexicalSyllable(tuple(full_vowels.get(phone, phone) for phone in phones), 1)
            variants = list_variants(word, language.lexicon)
            word.syllables = next(filter(_is_stressed, variants), (first, *rest))


def _is_stressed(syllables: Pronunciation) -> bool:
    return any(syllable.stress for syllable in syllables)
