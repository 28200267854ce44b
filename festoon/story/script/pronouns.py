"""Links from "he" and "she" to characters that use only position and syntax.

The dialogue analysis resolves pronouns by agreement, so its links assume the sex that they imply.
"""

from bisect import bisect_right
from collections.abc import Iterator
from typing import Literal, NamedTuple

from festoon.story.dialogue.analysis import Story
from festoon.story.dialogue.mentions import PRONOUN_SEXES, Mention

MAX_ANTECEDENT_TOKENS = 60


class PronounLink(NamedTuple):
    pronoun: Mention
    referent: int | None
    kind: Literal["bound pronoun", "next pronoun", "loose pronoun"]
    """The value of a `Channel`."""


def link_pronouns(story: Story) -> Iterator[PronounLink]:
    """Link the first pronouns after each name or description, unless they are objects."""
    tag_subjects = {turn.tag.subject for turn in story.turns if turn.tag}
    antecedents: list[Mention] = []
    for mention in story.mentions:
        is_pronoun = mention.key in PRONOUN_SEXES
        if mention.is_quoted:
            continue
        if (
            is_pronoun
            and antecedents
            and (link := _link_pronoun(story, mention, antecedents, tag_subjects))
        ):
            yield link
        if not mention.is_pronoun or _is_subject(mention):
            antecedents = [m for m in antecedents[-8:] if _share_sentence(m, mention)] + [mention]


def _link_pronoun(
    story: Story, pronoun: Mention, antecedents: list[Mention], tag_subjects: set[Mention]
) -> PronounLink | None:
    """`antecedents` are the subjects, names and descriptions of the latest sentence with any."""
    token, last = pronoun.token, antecedents[-1].token
    is_possessive = token.word == "his" or token.tag == "PRP$"
    if token.index - last.index > MAX_ANTECEDENT_TOKENS:
        return None
    if token.word in ("him", "her") and not is_possessive:
        return None  # "Tom saw her"
    if is_possessive and token.index == last.index + 1 and last.punctuation == ",":
        return None  # "Ann, his sister"
    subjects = [mention for mention in antecedents if _is_subject(mention)]
    antecedent = (subjects or antecedents)[-1]
    if antecedent.key in PRONOUN_SEXES:
        return None
    is_alone = all(m.referent in (None, antecedent.referent) for m in antecedents)
    if _share_sentence(antecedent, pronoun):
        is_bound = subjects and (is_alone or token.word not in ("he", "she"))
        return PronounLink(
            pronoun, antecedent.referent, "bound pronoun" if is_bound else "loose pronoun"
        )
    is_adjacent = _find_paragraph(story, antecedent) == _find_paragraph(story, pronoun)
    if antecedent in tag_subjects and pronoun in tag_subjects:
        return None  # the next turn
    head = story.tokens.get_head(token)
    is_topic = not is_possessive or (head and head.relation.startswith("nsubj"))
    is_next = is_alone and is_topic and (is_adjacent or antecedent not in tag_subjects)
    return PronounLink(pronoun, antecedent.referent, "next pronoun" if is_next else "loose pronoun")


def _find_paragraph(story: Story, mention: Mention) -> int:
    return bisect_right(story.book.paragraphs, mention.start, key=lambda paragraph: paragraph.start)


def _is_subject(mention: Mention) -> bool:
    return mention.is_subject or mention.token.relation.startswith("nsubj")


def _share_sentence(first: Mention, second: Mention) -> bool:
    return first.token.sentence == second.token.sentence
