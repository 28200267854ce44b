"""The analysis of a story, which the stages of speaker attribution fill in."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from festoon.story.books.book import Book
from festoon.story.dialogue.characters import Character
from festoon.story.dialogue.links import Link
from festoon.story.dialogue.mentions import MentionIndex, Relation
from festoon.story.dialogue.quotations import Quotation
from festoon.story.dialogue.tokens import TokenIndex
from festoon.story.dialogue.turns import Turn

CONTEXT_DISTANCE = 1500
"""The distance, in characters, within which two mentions are in the same context."""
INTRODUCTIONS = (
    " i am",
    " i'm",
    " my name is",
    " my name's",
    " am called",
    " i'm called",
    " call me",
)


@dataclass(slots=True)
class Story:
    """The analysis of a novel, or of one story of a collection."""

    book: Book
    text: str
    """The result of `normalize_punctuation(book.text)`."""
    turns: list[Turn] = field(default_factory=list)
    mentions: MentionIndex = field(default_factory=MentionIndex)
    characters: list[Character] = field(default_factory=list)
    omitted_speaker_count: int = 0
    tokens: TokenIndex = field(default_factory=TokenIndex)
    """The narration is parsed; `tokens.parse_speech` parses speech on request."""
    quotations: list[Quotation] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    speaker_labels: list[tuple[int, int]] = field(default_factory=list)
    """The offsets of a play's speaker labels, which are not read aloud."""


def find_self_introductions(story: Story, turn: Turn) -> Iterator[int]:
    """Yield the referents of self-introductions in `turn`: "I am the Witch of the North"."""
    for mention in story.mentions.find_between(turn.start, turn.end):
        is_name = mention.is_quoted and mention.relation is Relation.OTHER
        if is_name and mention.referent is not None and mention.determiner in ("", "the"):
            before = story.tokens[max(0, mention.first.index - 4) : mention.first.index]
            phrase = "".join(f" {token.text.lower()}" for token in before)
            if (
                phrase.endswith(INTRODUCTIONS)
                and " if " not in phrase
                and not before[-1].punctuation
            ):
                yield mention.referent
