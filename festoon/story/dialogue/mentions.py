"""Mentions: the names, descriptions and pronouns that refer to characters."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

from festoon.story.dialogue.tokens import Token
from festoon.story.dialogue.words import ADDRESS_NOUNS, FEMALE, GENERIC_NOUNS, MALE
from festoon_core.wordlists import parse_word_set

PRONOUN_SEXES = dict.fromkeys(parse_word_set("he him his himself"), MALE)
PRONOUN_SEXES |= dict.fromkeys(parse_word_set("she her herself"), FEMALE)
FIRST_PERSON_PRONOUNS = parse_word_set("i me my myself")


class MentionKind(Enum):
    NAME = auto()
    DESCRIPTION = auto()
    PRONOUN = auto()


class Relation(Enum):
    """The grammatical relation of a mention. VOCATIVE occurs only inside a quotation."""

    SUBJECT = auto()
    POSSESSOR = auto()
    VOCATIVE = auto()
    OTHER = auto()


@dataclass(slots=True, eq=False)
class Mention:
    """A referring expression, such as "poor Alice", "the old woman" or "she"."""

    kind: MentionKind
    text: str
    """The expression without its determiner and adjectives."""
    first: Token = field(repr=False)
    token: Token = field(repr=False)
    """The token that heads the expression in the dependency tree."""
    last: Token = field(repr=False)
    determiner: str = ""
    adjectives: tuple[str, ...] = ()
    """The modifiers, which include the nouns in `compounds`."""
    compounds: tuple[str, ...] = ()
    qualifiers: tuple[str, ...] = ()
    """The modifiers that identify the referent: "old" in "the poor old woman"."""
    relation: Relation = Relation.OTHER
    is_label: bool = False
    """Whether this is the speaker label of a speech in a play."""
    appositive: Mention | None = field(default=None, repr=False)
    """The next mention, if it is in apposition to this one."""
    antecedent: Mention | None = field(default=None, repr=False)
    """For a pronoun, the name or description that it probably stands for."""
    alternatives: Sequence[tuple[Mention, float]] = field(default=(), repr=False)
    """For a pronoun, each possible antecedent with its probability."""
    referent: int | None = None
    """An index into the story's characters. For a pronoun, it is an estimate."""
    start: int = field(init=False)
    end: int = field(init=False)
    key: str = field(init=False)
    head: str = field(init=False)
    is_quoted: bool = field(init=False)

    def __post_init__(self) -> None:
        self.start, self.end = self.first.start, self.last.start + len(self.last.stem)
        self.key = self.text.lower().replace(".", "")
        self.head, self.is_quoted = get_head_noun(self.key), self.token.is_quoted

    @classmethod
    def from_token(cls, token: Token, kind: MentionKind) -> Mention:
        return cls(kind, token.word, token, token, token)

    @property
    def is_pronoun(self) -> bool:
        return self.kind is MentionKind.PRONOUN

    @property
    def is_name(self) -> bool:
        return self.kind is MentionKind.NAME

    @property
    def is_description(self) -> bool:
        return self.kind is MentionKind.DESCRIPTION

    @property
    def is_subject(self) -> bool:
        return self.relation is Relation.SUBJECT

    @property
    def is_vocative(self) -> bool:
        return self.relation is Relation.VOCATIVE

    @property
    def is_generic_vocative(self) -> bool:
        """Whether this is a form of address that identifies nobody: "sir", "my child"."""
        is_generic = self.key in ADDRESS_NOUNS or self.key in GENERIC_NOUNS
        return self.is_quoted and self.is_description and is_generic

    @property
    def explicit_referent(self) -> int | None:
        """`referent`, unless it is the estimate for a pronoun other than "I"."""
        return self.referent if not self.is_pronoun or self.key == "i" else None


class MentionIndex(tuple[Mention, ...]):
    """Mentions in text order, searchable by start offset."""

    @cached_property
    def _starts(self) -> list[int]:
        return [mention.start for mention in self]

    def find_between(self, start: int, end: int) -> list[Mention]:
        """Return the mentions that start in [start, end)."""
        return list(self[bisect_left(self._starts, start) : bisect_left(self._starts, end)])

    def find_vocatives(self, start: int, end: int) -> list[Mention]:
        return [m for m in self.find_between(start, end) if m.is_vocative]


def get_head_noun(phrase: str) -> str:
    """Return the head of a noun phrase: "witch" for "wicked witch of the west"."""
    return phrase.partition(" of ")[0].rpartition(" ")[2]
