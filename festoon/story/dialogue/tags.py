"""Dialogue tags: the clauses of narration, such as "said Alice", that attribute a quotation."""

from collections.abc import Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from festoon.story.dialogue import words as lexicon
from festoon.story.dialogue.mention_finder import UTTERANCE_NOUNS
from festoon.story.dialogue.mentions import PRONOUN_SEXES, Mention, MentionIndex, Relation
from festoon.story.dialogue.tokens import Token, TokenIndex
from festoon_core.wordlists import parse_word_set

METONYMS = UTTERANCE_NOUNS | {"voice", "lips", "tones"}
INHERITING_RELATIONS = parse_word_set("conj advcl xcomp parataxis ccomp acl dep")
"""A verb with one of these and no subject has that of its head."""
NON_SPEECH_OBJECTS = parse_word_set("nothing no not that of for it")
MAX_PREFIX_TOKENS = 6
MAX_LEADING_TOKENS = 80


class SpeechTag(NamedTuple):
    """A clause of narration that attributes speech to its `subject`."""

    subject: Mention
    verb: str
    start: int
    end: int
    precedes_speech: bool = False
    is_unambiguous: bool = True
    """Whether the subject is certain: "the fox said", or "the fox came and said"."""
    is_inverted: bool = False
    """Whether the verb comes first, as in "quavered Martha", which makes it a speech verb."""

    @property
    def has_speech_verb(self) -> bool:
        return self.is_inverted or lexicon.is_speech_verb(self.verb)

    @property
    def subject_sex(self) -> str | None:
        """The agreement that the subject implies if it is a pronoun or a description."""
        if self.subject.key == "they":
            return lexicon.PLURAL
        if self.subject.is_description:
            return lexicon.get_noun_sex(self.subject.head)
        return PRONOUN_SEXES.get(self.subject.key) if self.subject.is_pronoun else None


class TagParser:
    """Finds the tags in the narration next to a quotation."""

    def __init__(self, tokens: TokenIndex, mentions: MentionIndex) -> None:
        self.tokens, self.mentions = tokens, mentions

    def get_verb(self, token: Token) -> str:
        """Return the word of `token`, with the next one if they are a phrasal speech verb."""
        words = [other.word for other in self.tokens[token.index : token.index + 2]]
        phrase = " ".join(words)
        return phrase if phrase in lexicon.PHRASAL_SPEECH_VERBS else token.word

    def find_speech_verbs(self, tokens: Sequence[Token]) -> list[Token]:
        return [
            token
            for token in tokens
            if lexicon.is_speech_verb(self.get_verb(token))
            and (token.pos != "NOUN" or token.word.endswith("ed") or token is tokens[-1])
        ]

    def parse_trailing_tag(
        self, narration: Sequence[Token], last_mark: str, speech_follows: bool
    ) -> SpeechTag | None:
        """Return the tag at the start of `narration`, after speech that ends with `last_mark`."""
        clause = list(takewhile(lambda token: token.sentence == narration[0].sentence, narration))
        nearby = self.mentions.find_between(clause[0].start, clause[-1].end) if clause else []
        if not nearby or nearby[0].first.index - clause[0].index > MAX_PREFIX_TOKENS:
            return None
        before = [t for t in clause[: nearby[0].first.index - clause[0].index] if _is_content(t)]
        subject = self._select_subject(nearby)
        after = [t for t in clause[subject.last.index + 1 - clause[0].index :] if _is_content(t)]
        if subject.key in ("him", "me") or (before and before[0].pos in ("CCONJ", "SCONJ")):
            return None
        verb = before[0] if before else self._find_predicate(subject, after)
        if verb is None:
            return None
        for other in nearby if verb.lemma == "hear" and not before else ():  # "she heard Bo say"
            if other.first.index == verb.index + 1 and other.last is not clause[-1]:
                subject, verb = other, self.tokens[other.last.index + 1]
                break
        tag = SpeechTag(_prefer_name(subject), self.get_verb(verb), clause[0].start, clause[-1].end)
        if last_mark == "," or clause[0].text[0].islower():
            return self._validate_attached_tag(tag, verb, before, subject)
        # The narration is capitalized, so it may be a separate sentence about another speaker.
        ends_open = clause[-1].punctuation[-1:] in (",", ":", "-", "")
        introduces_next = speech_follows and clause[-1] is narration[-1] and ends_open
        if before:  # in verse: "Said the Duck"
            is_tag = len(before) == 1 and lexicon.is_speech_verb(tag.verb) and not introduces_next
            return tag._replace(is_inverted=True) if is_tag and not ends_open else None
        is_proper = subject.key == "i" or (subject.is_name and not subject.determiner)
        if not is_proper or not lexicon.is_speech_verb(tag.verb) or tag.verb.endswith("ing"):
            return None
        is_reply = verb.lemma in ("answer", "reply") or clause[-1].punctuation == ":"
        if introduces_next and (last_mark == "." or is_reply):
            return None
        rest = clause[verb.index + 1 - clause[0].index :]
        has_object = rest and not verb.punctuation and rest[0].word in NON_SPEECH_OBJECTS
        return None if has_object or (last_mark == "." and after[1:]) else tag

    def _select_subject(self, nearby: list[Mention]) -> Mention:
        """Skip the first mention in "her mother", "Ann's cousin" and "the voice of Ann"."""
        subject = nearby[0]
        for following in nearby[1:4]:
            gap = self.tokens[subject.last.index + 1 : following.first.index]
            words = [token.word for token in gap if token.word != following.determiner]
            is_possessor = subject.relation is Relation.POSSESSOR and following.head not in METONYMS
            if not ((is_possessor and not words) or (subject.head == "voice" and words == ["of"])):
                break
            subject = following
        return subject

    def _find_predicate(self, subject: Mention, after: list[Token]) -> Token | None:
        """Return the main verb in `after`, skipping a relative clause or an apposition."""
        head = self.tokens.get_head(subject.token)
        if subject.last.punctuation == "," and head and head.pos == "VERB" and head in after:
            return head
        after = list(takewhile(lambda token: token.pos != "SCONJ", after))
        verbs = (t for t in after if t.pos == "VERB" or lexicon.is_speech_verb(t.word))
        return next(verbs, after[0] if after else None)

    def _validate_attached_tag(
        self, tag: SpeechTag, verb: Token, before: list[Token], subject: Mention
    ) -> SpeechTag | None:
        """Accept one word before the subject, or several as in "came the voice of Ann"."""
        has_of_phrase = bool(before) and before[-1].word in ("of", "from")
        if not (verb.pos in ("VERB", "AUX") or lexicon.is_speech_verb(tag.verb)):
            return None
        if before[2:] and before[1].word == "and" and lexicon.is_speech_verb(before[-1].word):
            before = before[:1]
        if len(before) > 1 and not (has_of_phrase or before[1].pos == "DET" or " " in tag.verb):
            return None
        if has_of_phrase or subject.relation is Relation.POSSESSOR:  # "was Ann's reply"
            is_inverted = verb.lemma in ("come", "be") and bool(before)
        else:
            is_inverted = len(before) == 1 and verb.pos == "VERB" and verb.tag != "VBG"
        return tag._replace(is_inverted=is_inverted and not subject.is_pronoun)

    def parse_leading_tag(self, narration: Sequence[Token]) -> SpeechTag | None:
        """Return the tag in the last sentence of `narration`, which introduces a quotation."""
        if not narration:
            return None
        last = narration[-1]
        clause = [t for t in narration[-MAX_LEADING_TOKENS:] if t.sentence == last.sentence]
        is_closed = last.punctuation.rstrip("\"')")[-1:] in (".", "!", "?")
        is_trailing = self.tokens[clause[0].index - 1].is_quoted
        if is_closed and (is_trailing or last.word not in lexicon.CORE_SPEECH_VERBS):
            return None
        start, end = clause[0].start, last.end
        nearby = self.mentions.find_between(start, end)
        verbs = self.find_speech_verbs(clause)
        if not verbs:
            subjects = [m for m in nearby if m.is_subject] or [
                m for m in nearby if not m.is_pronoun
            ]
            return SpeechTag(subjects[-1], "", start, end, True, False) if subjects else None
        verb = verbs[-1]
        if subject := self._find_inverted_subject(verb, clause, nearby):
            return SpeechTag(_prefer_name(subject), self.get_verb(verb), start, end, True)
        subjects = [m for m in nearby if m.is_subject and m.last.index < verb.index]
        subject, is_certain = self._find_verb_subject(verb, subjects, nearby)
        if subject is None:
            return None
        return SpeechTag(_prefer_name(subject), self.get_verb(verb), start, end, True, is_certain)

    def _find_inverted_subject(
        self, verb: Token, clause: list[Token], nearby: list[Mention]
    ) -> Mention | None:
        """Match "Then said the fox:" and "and says he to Tom,"."""
        later = [mention for mention in nearby if mention.first.index > verb.index]
        if not later or later[0].first.index != verb.index + 1 or verb.tag == "VBG":
            return None
        before = clause[: verb.index - clause[0].index]
        is_nominative = later[0].key in ("he", "she", "i", "they") and not verb.punctuation
        has_subject = any(token.pos in ("NOUN", "PROPN", "PRON") for token in before[-6:])
        is_inverted = not has_subject and not any(token.pos == "VERB" for token in before)
        is_clause_initial = (
            not before or before[-1].pos in ("CCONJ", "ADV") or before[-1].punctuation
        )
        is_inverted |= bool(is_nominative and is_clause_initial)
        return self._select_subject(later) if is_inverted else None

    def _find_verb_subject(
        self, verb: Token, subjects: list[Mention], nearby: list[Mention]
    ) -> tuple[Mention | None, bool]:
        """Return the subject of `verb`, and whether word order and the tree both support it."""
        earlier = [m for m in nearby if m.last.index < verb.index]
        if earlier and earlier[-1].relation is not Relation.POSSESSOR:
            gap = self.tokens[earlier[-1].last.index + 1 : verb.index]
            words = [token.word for token in gap if _is_content(token) and token.pos != "AUX"]
            is_adjacent = not words and earlier[-1].is_subject and not earlier[-1].last.punctuation
            if is_adjacent or words == ["who"]:
                return earlier[-1], True
        objects = [
            m for m in earlier if self._follows_hear(m) and m.relation is not Relation.POSSESSOR
        ]
        if objects and verb.tag in ("VB", "VBG", "NN"):  # "he heard a voice behind him say"
            return objects[-1], True
        for mention in reversed(earlier):
            clause = self.tokens[mention.last.index + 1 : verb.index]
            if clause and clause[0].word == "who" and not _has_coordinated_clause(clause):
                return mention, True
        token = self._find_tree_subject(verb)
        matches = [m for m in earlier if token and m.first.index <= token.index <= m.last.index]
        if matches and matches[0].relation is not Relation.POSSESSOR:
            later = [m for m in earlier if m.start > matches[0].start]
            rivals = [
                m for m in later if m.is_subject or self.tokens[m.first.index - 1].pos == "CCONJ"
            ]
            is_certain = all(m.is_pronoun or m is matches[0].appositive for m in rivals)
            return matches[0], is_certain
        subjects = [mention for mention in subjects if mention.key != "it"] or subjects
        if subjects:
            return subjects[-1], len(subjects) == 1 and token is None
        return next((mention for mention in earlier if not mention.is_pronoun), None), False

    def _follows_hear(self, mention: Mention) -> bool:
        return any(
            t.lemma == "hear"
            for t in self.tokens[max(0, mention.first.index - 3) : mention.first.index]
        )

    def _find_tree_subject(self, verb: Token) -> Token | None:
        """Return the subject that `verb` has or inherits. A relative pronoun gives its noun."""
        token: Token | None = verb
        while token:
            head = self.tokens.get_head(token)
            for subject in token.find_children("nsubj", "nsubj:pass"):
                return head if subject.word in ("who", "which", "that") else subject
            if token.relation.startswith("acl") and head and head.pos in ("NOUN", "PROPN"):
                return head if token.relation == "acl:relcl" or verb.tag != "VBG" else None
            token = head if token.relation in INHERITING_RELATIONS else None
        return None


def _has_coordinated_clause(tokens: Sequence[Token]) -> bool:
    return any(
        a.punctuation == ";" or (a.punctuation and b.word == "and") for a, b in pairwise(tokens)
    )


def _is_content(token: Token) -> bool:
    is_modifier = (
        token.pos in ("ADV", "ADJ") or token.relation == "compound:prt" or token.word == "back"
    )
    return not is_modifier or token.word in lexicon.SPEECH_VERBS


def _prefer_name(mention: Mention) -> Mention:
    """Return "Tom" for "her brother Tom"."""
    other = mention.appositive
    return other if other and other.is_name and not mention.is_name else mention
