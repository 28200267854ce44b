import pytest

from frontend.en.language import EN_US
from frontend.pronunciation.stage import pronounce
from frontend.pronunciation.syllables import format_phones
from frontend.pronunciation.user_lexicon import join_written_forms
from frontend.syntax.stage import parse
from frontend.text.document import read_utterance
from frontend.utterance import Utterance, Word


def join_phones(word):
    return " ".join(format_phones(word.syllables, EN_US.phone_set))


@pytest.fixture(scope="session")
def normalize_text():
    """Return the spoken words of a text: lowercase, except for spelled letters."""

    def join_words(text):
        words = read_utterance(text).words
        return " ".join(
            word.text.capitalize() if word.spelled else word.text.lower() for word in words
        )

    return join_words


@pytest.fixture(scope="session")
def transcribe_word():
    """Return the phones of one word without context."""

    def transcribe_text(text, user_lexicon=None, **fields):
        word = Word(text, **fields)
        pronounce([Utterance(text, [word])], user_lexicon)
        return join_phones(word)

    return transcribe_text


@pytest.fixture(scope="session")
def transcribe_sentence():
    """Return the phones of each word of a sentence."""

    def transcribe_text(text, user_lexicon=None):
        utterance = read_utterance(text)
        if user_lexicon:
            join_written_forms([utterance], user_lexicon, EN_US.lexicon)
        parse([utterance])
        pronounce([utterance], user_lexicon)
        return {word.text: join_phones(word) for word in utterance.words}

    return transcribe_text
