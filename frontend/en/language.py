"""American English as a `Language`."""

from frontend.en.intonation import has_rising_tone
from frontend.en.normalization import dispatch, punctuation
from frontend.en.normalization.say_as import expand_say_as
from frontend.en.phones import EN_US_PHONES
from frontend.en.pronunciation.lexicon import EnglishLexicon
from frontend.language import Language, Normalizer

EN_US = Language(
    name="en-US",
    display_name="English",
    phone_set=EN_US_PHONES,
    lexicon=EnglishLexicon(),
    normalizer=Normalizer(
        expand_token=dispatch.expand_token,
        expand_say_as=expand_say_as,
        has_leading_elision=punctuation.has_leading_elision,
        has_trailing_elision=punctuation.has_trailing_elision,
        ambiguous_words=dispatch.AMBIGUOUS_WORDS,
        clitic_pattern=punctuation.CLITIC_PATTERN,
        speech_tag_pattern=punctuation.SPEECH_TAG_PATTERN,
        capitalized_prefixes=("I ", "I'"),
        conjunctions=(" and ", " or ", " to "),
    ),
    has_rising_tone=has_rising_tone,
)
