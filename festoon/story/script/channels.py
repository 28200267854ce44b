"""The constructions that link a word of a story to a character."""

from enum import StrEnum


class Channel(StrEnum):
    """How a word relates to a character. Each comment is an example for Ann."""

    NAME = "name"  # Aunt Ann; every word of "the old witch"
    GIVEN_NAME = "given name"  # Ann
    NAME_PART = "name part"  # Ann Grimtooth
    AGE = "age"  # Ann was seven
    NOUN = "noun"  # Ann was a witch; Ann, his sister
    ADJECTIVE = "adjective"  # cruel Ann; Ann was cruel
    EPITHET = "epithet"  # "the girl", where that seems to be Ann
    CLAIM = "claim"  # "I am a witch", "you are cruel"
    POSSESSION = "possession"  # her teddy, "my son"
    VOICE = "voice"  # her gruff voice
    TAG = "tag"  # Ann snarled; said Ann nastily
    ACTION = "action"  # Ann stole
    PATIENT = "patient"  # he tucked Ann in
    CONTEXT = "context"  # any word near "Ann" in its sentence
    SAYS = "says"
    HEARS = "hears"
    CALLS = "calls"  # "Yes, Mum," said Ann
    CALLED = "called"  # "Yes, sweetheart," she said to Ann
    BOUND_PRONOUN = "bound pronoun"  # Ann took her hat
    NEXT_PRONOUN = "next pronoun"  # Ann came in. She sat down
    LOOSE_PRONOUN = "loose pronoun"  # Tom saw Ann. She sat down
    RESOLVED_PRONOUN = "resolved pronoun"  # the estimate of the dialogue analysis
    CAST = "cast"  # the names of the other speakers
    PEERS = "peers"  # the nouns and ages of the others who have only a given name
    STORY = "story"  # every word of the story
    FACT = "fact"  # no word, but a property such as "lead"


type Evidence = dict[Channel, dict[str, float]]
"""Occurrence counts by word. An uncertain occurrence counts for less than 1."""
type Observation = tuple[Channel, str]
