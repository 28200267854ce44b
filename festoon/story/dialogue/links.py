"""Constructions that equate two mentions: appositions, naming phrases and copulas."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from festoon.story.dialogue.mentions import Mention, MentionIndex, Relation
from festoon.story.dialogue.tokens import Token, TokenIndex
from festoon.story.dialogue.words import is_plural

NAMING_VERBS = "call", "name", "christen", "nickname"
MAX_LINK_TOKENS = 6


class LinkKind(Enum):
    CLOSE_APPOSITION = auto()
    """Without a comma: "her brother Tom", "Reynard the fox"."""
    APPOSITION = auto()
    NAMING = auto()
    COPULA = auto()


class Link(NamedTuple):
    first: Mention
    second: Mention
    kind: LinkKind


def find_links(tokens: TokenIndex, mentions: MentionIndex) -> Iterator[Link]:
    """Yield the links in narration, and set `appositive` on the first mention of an apposition."""
    narrated = [m for m in mentions if not m.is_quoted and not _is_determiner(tokens, m)]
    by_token = {mention.token: mention for mention in narrated}
    for first, second in pairwise(narrated):
        if second.is_pronoun or first.token.sentence != second.token.sentence:
            continue
        between = tokens[first.last.index + 1 : second.first.index]
        if between and between[-1].word == second.determiner:
            between = between[:-1]
        if not between and (kind := _classify_apposition(tokens, first, second)):
            first.appositive = second
            yield Link(first, second, kind)
        elif second.is_name and _is_naming_phrase(tokens, first, between):
            yield Link(first, second, LinkKind.NAMING)
        elif subject := _find_copula_subject(first, second, between, by_token):
            yield Link(subject, second, LinkKind.COPULA)


def _is_determiner(tokens: TokenIndex, mention: Mention) -> bool:
    if (
        mention.relation is not Relation.POSSESSOR
        or tokens[mention.first.index - 1].lemma in NAMING_VERBS
    ):
        return False
    return all(
        token.word != "name" for token in tokens[mention.last.index + 1 : mention.last.index + 2]
    )


def _classify_apposition(tokens: TokenIndex, first: Mention, second: Mention) -> LinkKind | None:
    is_bare = [m.is_name and m.determiner not in ("the", "a", "an") for m in (first, second)]
    if first.is_pronoun or any(m.is_description and is_plural(m.head) for m in (first, second)):
        return None
    if all(is_bare) or not (first.is_name or second.is_name) or second.first.opening:
        return None
    if not first.last.punctuation:
        is_epithet = is_bare[0] and second.determiner == "the" and second.token.relation != "obj"
        is_close = is_epithet or (is_bare[1] and first.is_description)
        is_new_clause = second.token.relation == "nsubj" and first.token.relation in ("obj", "obl")
        return LinkKind.CLOSE_APPOSITION if is_close and not is_new_clause else None
    following = tokens[second.last.index + 1 : second.last.index + 3]
    if first.last.punctuation != ",":
        return None
    if second.token.relation == "appos" and second.token.head == first.token.index:
        return LinkKind.APPOSITION
    is_listed = bool(following[1:]) and following[0].word in ("and", "or")
    is_listed = is_listed and following[1].pos in ("DET", "PROPN", "NOUN")
    return LinkKind.APPOSITION if second.last.punctuation and not is_listed else None


def _is_naming_phrase(tokens: TokenIndex, first: Mention, between: Sequence[Token]) -> bool:
    """Match "an owl called", "he was named", "her name was", "known as" and "called her"."""
    if not between:
        is_object = first.key in ("him", "her", "it", "himself", "herself")
        return is_object and tokens[first.first.index - 1].lemma in NAMING_VERBS
    words = [token.lemma for token in between]
    if len(words) > MAX_LINK_TOKENS:
        return False
    if words[-2:] in (["name", "be"], ["know", "as"]) or words[-4:] == ["by", "the", "name", "of"]:
        return True
    is_passive = "be" in words or first.determiner in ("a", "an") or between[-1].word == "named"
    return words[-1] in NAMING_VERBS and between[-1].word.endswith("ed") and is_passive


def _find_copula_subject(
    previous: Mention, predicate: Mention, between: Sequence[Token], by_token: dict[Token, Mention]
) -> Mention | None:
    words = [token.word for token in between]
    if predicate.relation is Relation.POSSESSOR or {"not", "no", "like", "never"} & {*words}:
        return None
    if words in (["was"], ["is"], ["who", "was"], ["who", "is"]):
        return previous if previous.is_subject or words[0] == "who" else None
    if predicate.token.find_children("cop") and not predicate.token.find_children("case"):
        return next((by_token.get(t) for t in predicate.token.find_children("nsubj")), None)
    return None
