"""The listener of each turn, and the mentions that depend on who speaks to whom."""

from copy import copy

from festoon.story.dialogue.analysis import Story
from festoon.story.dialogue.mentions import (
    FIRST_PERSON_PRONOUNS,
    Mention,
    MentionKind,
    Relation,
)
from festoon.story.dialogue.turns import Turn
from festoon_core.wordlists import parse_word_set

SECOND_PERSON_PRONOUNS = parse_word_set("you your yourself thou thee thy")
MAX_REPLY_DISTANCE = 600
"""In characters, between a turn and another of the same conversation."""


def assign_addressees(story: Story) -> None:
    """Set `addressee` on each attributed turn: a vocative's referent, or the adjacent speaker."""
    turns = story.turns
    for index, turn in enumerate(turns):
        candidates = [m.referent for m in story.mentions.find_vocatives(turn.start, turn.end)]
        for other in turns[max(0, index - 1) : index] + turns[index + 1 : index + 2]:
            if max(turn.start - other.end, other.start - turn.end) < MAX_REPLY_DISTANCE:
                candidates.append(other.speaker)
        turn.addressee = next((n for n in candidates if n not in (None, turn.speaker)), None)


def collect_mentions(story: Story) -> list[list[Mention]]:
    """Return the mentions of each character of the attributed `story`, in text order.

    Beside `story.mentions`, they include "I" in the character's own speech, and "you" and the
    vocatives without a referent, such as "my child" or "sir", in speech to the character.
    """
    mentions = [mention for mention in story.mentions if mention.referent is not None]
    for turn in story.turns:
        mentions += _find_deictic_mentions(story, turn)
    by_character: list[list[Mention]] = [[] for _ in story.characters]
    for mention in sorted(mentions, key=lambda mention: mention.start):
        if mention.referent is not None:
            by_character[mention.referent].append(mention)
    return by_character


def _find_deictic_mentions(story: Story, turn: Turn) -> list[Mention]:
    vocatives = story.mentions.find_vocatives(turn.start, turn.end)
    mentions = [copy(mention) for mention in vocatives if mention.referent is None]
    for mention in mentions:
        mention.referent = turn.addressee
    for token in story.tokens.find_between(turn.start, turn.end):
        is_speaker = token.word in FIRST_PERSON_PRONOUNS
        if token.is_quoted and (is_speaker or token.word in SECOND_PERSON_PRONOUNS):
            mention = Mention.from_token(token, MentionKind.PRONOUN)
            mention.referent = turn.speaker if is_speaker else turn.addressee
            if token.word in ("my", "your", "thy"):
                mention.relation = Relation.POSSESSOR
            mentions.append(mention)
    return mentions
