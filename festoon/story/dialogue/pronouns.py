"""Pronoun resolution by a learned ranking of the recent characters, and sex from pronouns."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import exp, log1p

import numpy as np

from festoon.story.dialogue import words as lexicon
from festoon.story.dialogue.characters import Character
from festoon.story.dialogue.mentions import (
    FIRST_PERSON_PRONOUNS,
    PRONOUN_SEXES,
    Mention,
    MentionIndex,
    Relation,
)
from festoon.story.dialogue.scorer import load_scorer
from festoon.story.dialogue.turns import Turn, iter_replies
from festoon.story.dialogue.words import FEMALE, MALE, VERB_CLASSES

PRONOUN_MODEL_PATH = lexicon.DATA_DIRECTORY / "pronouns.npz"
MAX_ENTITIES, MAX_CANDIDATES = 14, 6
SALIENCE_DECAY = 0.7
"""For each sentence of narration."""

type Ranker = Callable[[Mention, list[Mention], list[list[float]]], np.ndarray]
"""Returns a logit for each candidate, given the pronoun, the antecedents and their features."""


@dataclass(slots=True, eq=False)
class Entity:
    """The discourse state of a character, or of a noun that is none."""

    noun: Mention
    """Its last name or description."""
    last: Mention
    sex: str | None
    is_plural: bool
    constants: list[float]
    last_sentence: int = 0
    subject_sentence: int = -1000
    salience: float = 0.0
    pronoun_counts: Counter[str | None] = field(default_factory=Counter)


@dataclass(slots=True)
class TurnContext:
    """The referents that the conversation makes likely or unlikely as the subject of a tag."""

    flags: list[float]
    groups: list[set[int | None]]


NO_TURN = TurnContext([0.0] * 7, [set()] * 6)


def rank_antecedents(_: Mention, __: list[Mention], features: list[list[float]]) -> np.ndarray:
    return load_scorer(PRONOUN_MODEL_PATH).compute_logits(features)


class PronounResolver:
    """Reads the narration in order, and resolves each pronoun from the state of the discourse."""

    def __init__(
        self, mentions: MentionIndex, turns: list[Turn], characters: list[Character]
    ) -> None:
        self.mentions, self.turns, self.characters = mentions, turns, characters
        self.turn_indices = {turn.tag.subject: n for n, turn in enumerate(turns) if turn.tag}
        self.entities: dict[int | str, Entity] = {}
        self.sentence = 0

    def resolve_pronouns(self, ranker: Ranker = rank_antecedents) -> None:
        """Set `antecedent`, `alternatives` and `referent` on each pronoun of the narration."""
        narrator = next((n for n, c in enumerate(self.characters) if c.is_narrator), None)
        previous_sentence = -1
        for mention in (mention for mention in self.mentions if not mention.is_quoted):
            self.sentence += mention.token.sentence != previous_sentence
            previous_sentence = mention.token.sentence
            if not mention.is_pronoun:
                self._update_entity(mention, mention)
            elif mention.key in FIRST_PERSON_PRONOUNS:
                mention.referent = narrator
            elif mention.key in PRONOUN_SEXES or mention in self.turn_indices:
                self._resolve_pronoun(mention, ranker)

    def _resolve_pronoun(self, pronoun: Mention, ranker: Ranker) -> None:
        sex = PRONOUN_SEXES.get(pronoun.key)
        candidates = [
            entity
            for entity in reversed(self.entities.values())
            if entity.is_plural == (pronoun.key == "they")
            and (not sex or entity.sex in (sex, None))
        ][:MAX_CANDIDATES]
        pronoun.antecedent, pronoun.alternatives, pronoun.referent = None, (), None
        if not candidates or (not sex and self.sentence - candidates[0].last_sentence > 4):
            return
        nouns, probabilities = [entity.noun for entity in candidates], [1.0]
        if candidates[1:]:
            logits = ranker(pronoun, nouns, self._extract_features(pronoun, candidates))
            weights = np.exp(logits - logits.max())
            probabilities = (weights / weights.sum()).tolist()
        best = candidates[probabilities.index(max(probabilities))]
        pronoun.alternatives = list(zip(nouns, probabilities, strict=True))
        pronoun.antecedent, pronoun.referent = best.noun, best.noun.referent
        best.pronoun_counts[sex] += 1
        self._update_entity(best.noun, pronoun)

    def _update_entity(self, noun: Mention, mention: Mention) -> None:
        key = noun.key if noun.referent is None else noun.referent
        entity = self.entities.pop(key, None) or Entity(noun, noun, None, False, [])
        if noun is mention:
            character = None if noun.referent is None else self.characters[noun.referent]
            entity.noun, entity.constants = noun, _extract_constants(noun, character)
            entity.sex = lexicon.get_noun_sex(noun.head if noun.determiner else noun.key.split()[0])
            entity.is_plural = bool(noun.determiner or noun.is_description) and lexicon.is_plural(
                noun.head
            )
        decay = SALIENCE_DECAY ** (self.sentence - entity.last_sentence)
        entity.salience = entity.salience * decay + (1 if mention.is_subject else 0.4)
        entity.last, entity.last_sentence = mention, self.sentence
        if mention.is_subject:
            entity.subject_sentence = self.sentence
        self.entities[key] = entity
        if len(self.entities) > MAX_ENTITIES:
            del self.entities[next(iter(self.entities))]

    def _extract_features(self, pronoun: Mention, candidates: list[Entity]) -> list[list[float]]:
        sex, token = PRONOUN_SEXES.get(pronoun.key), pronoun.token
        index = self.turn_indices.get(pronoun)
        context = NO_TURN if index is None else self._build_turn_context(index)
        is_reflexive = pronoun.key.endswith("self")
        common = [
            pronoun.is_subject, pronoun.relation is Relation.POSSESSOR, is_reflexive, sex is None,
            sex == FEMALE, *context.flags,
        ]  # fmt: skip
        last_subject = max(candidates, key=lambda e: (e.subject_sentence, e.last.is_subject))
        rows = []
        for rank, entity in enumerate(candidates):
            last, distance = entity.last, self.sentence - entity.last_sentence
            referent, counts = entity.noun.referent, entity.pronoun_counts
            known_sex = None if referent is None else self.characters[referent].sex
            shares_head = last.token.head == token.head and not distance
            rows.append([
                rank == 0, rank == 1, distance == 0, distance == 1, log1p(distance) / 2,
                log1p(token.index - last.token.index) / 4,
                last.is_subject, last.relation is Relation.POSSESSOR, last.is_pronoun,
                last.token.relation in ("obj", "iobj"), last.token.relation == "obl",
                last.token.relation == "nmod", entity is last_subject,
                exp((entity.subject_sentence - self.sentence) / 2),
                log1p(entity.salience * SALIENCE_DECAY**distance),
                shares_head, shares_head and not is_reflexive and token.tag == "PRP",
                last.is_pronoun and PRONOUN_SEXES.get(last.key) == sex, last in self.turn_indices,
                bool(sex) and known_sex == sex, bool(sex and known_sex) and known_sex != sex,
                not sex and bool(known_sex), entity.sex is not None,
                min(counts[sex], 3) / 3, min(counts.total() - counts[sex], 3) / 3,
                *(referent is not None and referent in group for group in context.groups),
                *entity.constants, *common,
            ])  # fmt: skip
        return rows

    def _build_turn_context(self, index: int) -> TurnContext:
        turns, turn = self.turns, self.turns[index]
        assert turn.tag
        previous = turns[index - 1] if index else None
        in_tag = self.mentions.find_between(turn.tag.start, turn.tag.end)
        following = turns[index + 1] if index + 1 < len(turns) else None
        is_adjacent = bool(previous and turn.start - previous.end < 120)
        flags = [
            1.0, turn.tag.precedes_speech, is_adjacent,
            bool(previous and previous.last_paragraph == turn.first_paragraph),
            turn.tag.verb in VERB_CLASSES["replies"], turn.tag.verb in VERB_CLASSES["continues"],
            any(mention.key.endswith("self") for mention in in_tag),
        ]  # fmt: skip
        groups = [
            {self._get_speaker(index - 1)},
            {self._get_speaker(index - 2)},
            {following.explicit_speaker} if following and following.answers(turn) else set(),
            {m.referent for m in self.mentions.find_between(turn.start, turn.end) if m.is_quoted},
            {m.referent for m in self.mentions.find_vocatives(previous.start, previous.end)}
            if previous
            else set(),
            {m.referent for m in in_tag if m.start >= turn.tag.subject.end and not m.is_pronoun},
        ]
        return TurnContext(flags, groups)

    def _get_speaker(self, index: int) -> int | None:
        """Return the referent of the tag of turn `index`, or of the one before in its paragraph."""
        for turn in reversed(self.turns[max(0, index - 1) : max(0, index + 1)]):
            if turn.tag and turn.last_paragraph >= self.turns[index].first_paragraph:
                return turn.tag.subject.referent
        return None


def _extract_constants(noun: Mention, character: Character | None) -> list[float]:
    forms = character.forms if character else []
    return [
        character is None, noun.is_name, noun.determiner in lexicon.INDEFINITE_DETERMINERS,
        lexicon.is_animal_noun(noun.head), noun.head in lexicon.UNINFORMATIVE_NOUNS,
        noun.token.relation == "appos" or bool(noun.token.find_children("cop")),
        log1p(sum(form.narration_count for form in forms[:3])) / 5,
        any(form.tag_count for form in forms[:3]),
    ]  # fmt: skip


def update_pronoun_referents(mentions: MentionIndex) -> None:
    """Give each pronoun the current referent of its antecedent."""
    for mention in mentions:
        if mention.antecedent:
            mention.referent = mention.antecedent.referent


def count_pronoun_sexes(mentions: Sequence[Mention]) -> dict[int | None, Counter[str | None]]:
    """Return, by referent, the expected number of pronouns of each sex that are near a mention."""
    counts: dict[int | None, Counter[str | None]] = defaultdict(Counter)
    for mention in mentions:
        for antecedent, probability in mention.alternatives:
            if probability > 0.5 and mention.token.sentence - antecedent.token.sentence < 3:
                counts[antecedent.referent][PRONOUN_SEXES.get(mention.key)] += 1
    return counts


def infer_speaker_sexes(
    characters: list[Character], turns: list[Turn], mentions: MentionIndex
) -> None:
    """Fill in each unknown sex from pronouns, and from replies such as "Yes, sir"."""
    votes = count_pronoun_sexes(mentions)
    for turn, reply in iter_replies(turns):
        for vocative in mentions.find_vocatives(reply.start, reply.end):
            if vocative.is_description and (sex := lexicon.get_noun_sex(vocative.head)):
                votes[turn.speaker][sex] += 1
    for index, character in enumerate(characters):
        male, female, neuter = (votes[index][sex] for sex in (MALE, FEMALE, None))
        if not character.agreement and max(male, female) > 2 * min(male, female) + neuter / 2:
            character.sex = MALE if male > female else FEMALE
