"""Resolution of descriptions, such as "the painter" or "the girl", by speaker probabilities."""

from bisect import bisect_left
from collections import ChainMap, Counter, defaultdict
from functools import partial
from typing import NamedTuple

import numpy as np

from festoon.story.dialogue import words as lexicon
from festoon.story.dialogue.aliases import merge_characters
from festoon.story.dialogue.characters import Character, is_short_story
from festoon.story.dialogue.forms import are_distinct, are_interlocutors
from festoon.story.dialogue.mentions import MentionIndex
from festoon.story.dialogue.story import CONTEXT_DISTANCE, Story, find_self_introductions
from festoon.story.dialogue.turns import Turn
from festoon.story.dialogue.words import FEMALE, MALE, UNINFORMATIVE_NOUNS, YOUTH_NOUNS

YOUTH_TITLES = {"", "miss", "master", "prince", "princess"}
MAX_SCENE_GAP = 5000
"""In characters, between two turns of one scene."""
HIGH_PROBABILITY, LOW_PROBABILITY = 0.35, 0.1
"""Bounds of the probability above which a description's turn goes to another character."""
MODERATE_ANAPHORA_RATE, HIGH_ANAPHORA_RATE = 0.5, 0.75
INTERLOCUTOR_FACTOR = 0.3
"""Multiplies the probability of a character whom the speaker seems to be addressing."""


class Attribution(NamedTuple):
    speaker: int
    confidence: float


def compute_anaphora_rates(
    mentions: MentionIndex, characters: list[Character]
) -> dict[tuple[int, int], float]:
    """Map (description, antecedent) to the share of the former's mentions after the latter."""
    # A novel may use "Dorothy" and "the girl" in one sentence, so only exchanges separate them.
    is_short = is_short_story(mentions)
    conflicts = partial(are_distinct, tolerance=1.5) if is_short else are_interlocutors
    pair_counts: Counter[tuple[int, int]] = Counter()
    mention_counts: Counter[int] = Counter()
    recent_offsets: dict[int, int] = {}
    for mention in mentions:
        index = mention.explicit_referent
        if index is None or (mention.is_quoted and not mention.is_vocative):
            continue
        min_offset = mention.start - CONTEXT_DISTANCE
        recent_offsets = {n: offset for n, offset in recent_offsets.items() if offset > min_offset}
        if characters[index].is_described:
            mention_counts[index] += 1
            if mention.determiner not in lexicon.INDEFINITE_DETERMINERS:
                pair_counts.update((index, other) for other in recent_offsets if other != index)
        recent_offsets[index] = mention.start
    return {
        (index, other): count / (mention_counts[index] + 1)
        for (index, other), count in pair_counts.items()
        if not conflicts(characters[index].forms, characters[other].forms)
    }


def resolve_descriptions(story: Story, probabilities: np.ndarray) -> dict[Turn, float]:
    """Update the referents of descriptions, and return the confidence of each turn that they tag.

    `probabilities` has shape (turns, characters). The characters are renumbered.
    """
    turn_indices_by_speaker = defaultdict(list)
    for turn_index, turn in enumerate(story.turns):
        if (index := turn.explicit_speaker) is not None and not story.characters[index].is_narrator:
            turn_indices_by_speaker[index].append(turn_index)
    rates = compute_anaphora_rates(story.mentions, story.characters)
    is_named = np.array([character.is_named for character in story.characters])
    merge_targets: dict[int, int] = {}
    attributions: dict[int, dict[int, Attribution]] = defaultdict(dict)
    for index, turn_indices in turn_indices_by_speaker.items():
        character = story.characters[index]
        if not character.is_described:
            continue
        is_role = not character.is_named and not character.is_generic  # "the painter"
        if is_role and len(turn_indices) > 2 and not is_short_story(story.mentions):
            means = probabilities[turn_indices].sum(axis=0) / (len(turn_indices) + 1) * is_named
            other = int(means.argmax())
            factor = 0.6 if rates.get((index, other), 0) > MODERATE_ANAPHORA_RATE else 1.2
            is_distinct = are_distinct(character.forms, story.characters[other].forms)
            if means[other] > HIGH_PROBABILITY * factor and not is_distinct:
                merge_targets[index] = other
                continue
        for scene in _split_scenes(story, turn_indices):
            rows = probabilities[scene]
            for other in np.flatnonzero(rows.mean(axis=0) > LOW_PROBABILITY).tolist():
                if len(turn_indices) > 5 and rates.get((index, other), 0) > HIGH_ANAPHORA_RATE:
                    probabilities[scene, other] = rows[:, other].clip(min=1 - LOW_PROBABILITY)
            attributions[index] |= _attribute_scene(story, index, scene, probabilities)
    _update_referents(story, attributions)
    merge_characters(story.mentions, story.characters, merge_targets)
    by_turn = ChainMap(*attributions.values())
    return {story.turns[index]: attribution.confidence for index, attribution in by_turn.items()}


def _split_scenes(story: Story, turn_indices: list[int]) -> list[list[int]]:
    scenes = [turn_indices[:1]]
    for index in turn_indices[1:]:
        if story.turns[index].start - story.turns[scenes[-1][-1]].end > MAX_SCENE_GAP:
            scenes.append([])
        scenes[-1].append(index)
    return scenes


def _attribute_scene(
    story: Story, index: int, scene: list[int], probabilities: np.ndarray
) -> dict[int, Attribution]:
    """Attribute the turns in `scene`, all of which the description at `index` tags."""
    characters, description = story.characters, story.characters[index]
    weights = np.array([_is_compatible(description, other) for other in characters], float)
    interlocutors = _find_interlocutors(story, scene)
    # An untagged turn may have the same speaker, unless it is probably an interlocutor's.
    untagged = [
        n
        for n in range(scene[0], min(scene[-1] + 3, len(probabilities)))
        if description.is_generic and story.turns[n].explicit_speaker is None
        if probabilities[n, interlocutors].sum() < HIGH_PROBABILITY
    ]
    turns = (story.turns[turn_index] for turn_index in scene + untagged)
    for other in (n for turn in turns for n in find_self_introductions(story, turn)):
        is_interlocutor = are_interlocutors(description.forms, characters[other].forms)
        if weights[other] and not (description.is_named and is_interlocutor):
            return dict.fromkeys(scene, Attribution(other, 0.9))
    if not description.is_generic:
        return {}
    rows = probabilities[scene]
    if not description.has_variable_referent:
        likely = np.flatnonzero(rows.max(axis=0) > LOW_PROBABILITY).tolist()
        frequent = [n for n in likely if are_interlocutors(description.forms, characters[n].forms)]
        weights[list({*interlocutors, *frequent})] *= INTERLOCUTOR_FACTOR
        rows = 0.3 * rows + 0.7 * rows.mean(axis=0)
    is_pronominal = description.has_variable_referent and description.head != "voice"
    attributions = {}
    for turn_index, row in zip(scene, rows, strict=True):
        best = int((row * weights).argmax())
        probability = float(row[best] * weights[best])
        adaptive_threshold = np.clip(3 * row[index], 2 * LOW_PROBABILITY, HIGH_PROBABILITY)
        threshold = LOW_PROBABILITY if is_pronominal else adaptive_threshold
        if probability > threshold and not _has_indefinite_tag(story.turns[turn_index]):
            attributions[turn_index] = Attribution(best, float(row[best]))
        else:
            attributions[turn_index] = Attribution(index, 1 - probability)
    return attributions


def _is_compatible(description: Character, other: Character) -> bool:
    """Return whether `other` is specific, and agrees with `description` in sex and age."""
    agreements = (description.sex, "") if description.sex else (MALE, FEMALE, "")
    if other.is_generic or other.agreement not in agreements:
        return False
    # A character who only ever has a bare given name is not old.
    if description.forms[0].key.startswith("old ") and all(
        not form.title and lexicon.get_given_name_sex(form.key) for form in other.forms
    ):
        return False
    if description.head not in YOUTH_NOUNS:
        return True
    has_youth_title = all(form.title in YOUTH_TITLES for form in other.forms[:1])
    return other.head in YOUTH_NOUNS if other.is_described else has_youth_title


def _has_indefinite_tag(turn: Turn) -> bool:
    subject = turn.tag and turn.tag.subject
    return bool(
        subject and subject.determiner in lexicon.INDEFINITE_DETERMINERS and subject.head != "voice"
    )


def _find_interlocutors(story: Story, scene: list[int]) -> list[int]:
    """Return the characters who are addressed in, or speak next to, a fifth of `scene`."""
    contacts: list[int | None] = []
    for index in scene:
        turn = story.turns[index]
        contacts += {m.referent for m in story.mentions.find_vocatives(turn.start, turn.end)}
        for neighbor in story.turns[max(0, index - 1) : index + 2]:
            if neighbor.follows(turn) or turn.follows(neighbor):
                contacts.append(neighbor.explicit_speaker)
    return list({n for n in contacts if n is not None and 5 * contacts.count(n) >= len(scene)})


def _update_referents(story: Story, attributions: dict[int, dict[int, Attribution]]) -> None:
    """Give each mention of a description the speaker of the nearest turn that it tags."""
    turn_indices = {index: sorted(by_turn) for index, by_turn in attributions.items() if by_turn}
    starts = {index: [story.turns[n].start for n in turn_indices[index]] for index in turn_indices}
    turns_by_subject = {turn.tag.subject: n for n, turn in enumerate(story.turns) if turn.tag}
    for mention in story.mentions:
        index = mention.referent
        if index is None or index not in turn_indices or mention.is_pronoun:
            continue
        position = bisect_left(starts[index], mention.start)
        neighbors = turn_indices[index][max(0, position - 1) : position + 1]
        distance, nearest = min((abs(story.turns[n].start - mention.start), n) for n in neighbors)
        is_informative = story.characters[index].head not in UNINFORMATIVE_NOUNS
        if turns_by_subject.get(mention) in attributions[index]:
            mention.referent = attributions[index][turns_by_subject[mention]].speaker
        elif distance < CONTEXT_DISTANCE and is_informative:
            mention.referent = attributions[index][nearest].speaker
