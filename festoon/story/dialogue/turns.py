"""Grouping of quotations into turns, each with its tag."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from festoon.story.books.book import Book
from festoon.story.dialogue.mentions import MentionIndex, Relation
from festoon.story.dialogue.quotations import Quotation
from festoon.story.dialogue.tags import SpeechTag, TagParser
from festoon.story.dialogue.tokens import Token, TokenIndex
from festoon.story.dialogue.words import VERB_CLASSES

MAX_EXCHANGE_DISTANCE = 200
"""In characters, between a turn and its answer."""
MAX_PUNCTUATION_LENGTH = 12


@dataclass(slots=True, eq=False)
class Turn:
    """Consecutive quotations of one speaker, separated by a tag or by paragraph breaks."""

    quotations: list[Quotation]
    tag: SpeechTag | None
    speaker: int | None = None
    """An index into the story's characters."""
    confidence: float = 0.0
    addressee: int | None = None
    """The character who is probably spoken to."""

    @property
    def start(self) -> int:
        return self.quotations[0].start

    @property
    def end(self) -> int:
        return self.quotations[-1].end

    @property
    def first_paragraph(self) -> int:
        return self.quotations[0].paragraph_index

    @property
    def last_paragraph(self) -> int:
        return self.quotations[-1].paragraph_index

    @property
    def explicit_speaker(self) -> int | None:
        """The character that an unambiguous tag with a speech verb names or describes."""
        if self.tag and self.tag.is_unambiguous and self.tag.has_speech_verb:
            return self.tag.subject.explicit_referent
        return None

    @property
    def name_form(self) -> str:
        """The name or description in the tag or label that gave the speaker, or ""."""
        if self.tag is None or self.tag.subject.is_pronoun or self.explicit_speaker != self.speaker:
            return ""
        subject = self.tag.subject
        return subject.text if subject.is_name else " ".join((*subject.adjectives, subject.text))

    def follows(self, other: Turn) -> bool:
        """Return whether this turn starts in the paragraph after the end of `other`."""
        return self.first_paragraph == other.last_paragraph + 1

    def answers_directly(self, other: Turn) -> bool:
        """Return whether this answers `other` with no narration between them but their tags."""
        start = min(self.start, self.tag.start) if self.tag else self.start
        end = max(other.end, other.tag.end) if other.tag else other.end
        return self.answers(other) and start - end < MAX_PUNCTUATION_LENGTH

    def answers(self, other: Turn) -> bool:
        """Return whether this turn directly follows `other`, and its tag does not continue it."""
        is_adjacent = self.first_paragraph <= other.last_paragraph + 1
        if not is_adjacent or self.start - other.end > MAX_EXCHANGE_DISTANCE:
            return False
        return not self.tag or self.tag.verb not in VERB_CLASSES["continues"]


def iter_replies(turns: list[Turn]) -> Iterator[tuple[Turn, Turn]]:
    """Yield (turn, reply) for adjacent paragraphs with different speakers."""
    return ((a, b) for a, b in pairwise(turns) if b.speaker != a.speaker and b.follows(a))


def find_turns(
    book: Book,
    speech: list[Quotation],
    tokens: TokenIndex,
    mentions: MentionIndex,
    labels: Mapping[int, tuple[int, int]],
) -> list[Turn]:
    """Group the quotations in `speech` into turns, and find their tags.

    `labels` maps the start of a speech in a play to the offsets of its speaker's name.
    """
    parser = TagParser(tokens, mentions)
    turns: list[Turn] = []
    for index, quotation in enumerate(speech):
        paragraph = book.paragraphs[quotation.paragraph_index]
        previous_end = speech[index - 1].end if index else 0
        next_start = speech[index + 1].start if index + 1 < len(speech) else len(book.text)
        if label := labels.get(quotation.start):
            subjects = mentions.find_between(*label)
            tag = SpeechTag(subjects[0], "said", *label, precedes_speech=True) if subjects else None
            turns.append(Turn([quotation], tag))
            continue
        after = tokens.find_between(quotation.end, min(next_start, paragraph.end))
        last_mark = book.text[quotation.start : quotation.end].rstrip("\"'”’»_* ")[-1:]
        tag = parser.parse_trailing_tag(after, last_mark, next_start < paragraph.end)
        if quotation.start == paragraph.start and quotation.paragraph_index:
            paragraph = book.paragraphs[quotation.paragraph_index - 1]
        before = tokens.find_between(max(paragraph.start, previous_end), quotation.start)
        is_same_paragraph = index and speech[index - 1].paragraph_index == quotation.paragraph_index
        if turns and (
            quotation.is_continuation
            or (is_same_paragraph and _continues_turn(parser, turns[-1], before, tag))
        ):
            turns[-1].quotations.append(quotation)
            turns[-1].tag = turns[-1].tag or tag
            continue
        # In 'Ann said, "Go," and Bo answered, "No"', the trailing tag belongs to Bo's turn.
        introduces_next = tag and tag.end == after[-1].end and _is_open(after[-1])
        is_introduced = tag and before and _is_open(before[-1]) and after[0].text[0].isupper()
        if not tag or not tag.has_speech_verb or introduces_next or is_introduced:
            leading = parser.parse_leading_tag(before)
            is_direct = leading and leading.is_unambiguous and leading.has_speech_verb
            if not tag or (is_direct and (not introduces_next or before[-1].pos == "VERB")):
                tag = leading
        turns.append(Turn([quotation], tag))
    for turn in turns:
        if turn.tag and turn.tag.is_unambiguous and turn.tag.subject.relation is Relation.OTHER:
            turn.tag.subject.relation = Relation.SUBJECT
    return turns


def _is_open(token: Token) -> bool:
    return token.punctuation.endswith((",", ":"))


def _continues_turn(
    parser: TagParser, turn: Turn, narration: Sequence[Token], tag: SpeechTag | None
) -> bool:
    """Return whether only `turn.tag` separates `turn` from a quotation whose tag is `tag`."""
    if not turn.tag or not narration or turn.tag.start < turn.end:
        return False
    if narration[0].sentence != narration[-1].sentence:
        return False
    verbs = [verb for verb in parser.find_speech_verbs(narration) if not verb.word.endswith("ing")]
    return len(verbs) <= 1 and not (tag and narration[-1].punctuation.endswith((*".!?;",)))
