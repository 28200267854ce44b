"""Merging of the characters that are one, such as "the owl" and "Tuppence", by a learned model."""

from collections.abc import Mapping

import numpy as np

from festoon.story.dialogue import forms as usage
from festoon.story.dialogue.alias_features import AliasEvidence, Pair
from festoon.story.dialogue.characters import Character
from festoon.story.dialogue.mentions import MentionIndex
from festoon.story.dialogue.scorer import load_scorer
from festoon.story.dialogue.story import Story
from festoon.story.dialogue.words import (
    DATA_DIRECTORY,
    GENERIC_NOUNS,
    RELATION_NOUNS,
    UNINFORMATIVE_NOUNS,
)

ALIAS_MODEL_PATH = DATA_DIRECTORY / "aliases.npz"
SHORT_STORY_THRESHOLD, NOVEL_THRESHOLD = 0.22, 0.5
"""The probability above which two characters merge."""
MIN_SPEAKER_PROBABILITY = 0.02
"""Two groups do not merge through other members if their main speakers have a lower probability."""


def merge_aliases(story: Story) -> None:
    """Merge, in place, the characters that are coreferent throughout `story`."""
    evidence = AliasEvidence(story)
    probabilities: dict[Pair, float] = {}
    if pairs := list(evidence.find_candidate_pairs()):
        features = [list(evidence.extract_features(*pair).values()) for pair in pairs]
        logits = load_scorer(ALIAS_MODEL_PATH).compute_logits(features)
        probabilities = dict(zip(pairs, (0.5 + np.tanh(logits / 2) / 2).tolist(), strict=True))
    targets: dict[int, int | None] = {}
    for group in _group_characters(evidence, probabilities):
        main = max(group, key=lambda index: _rank_as_main(story.characters[index]))
        targets |= {index: main for index in group if index != main}
    merge_characters(story.mentions, story.characters, targets)
    vocatives = (
        n for n, character in enumerate(story.characters) if _is_kinship_vocative(character)
    )
    merge_characters(story.mentions, story.characters, dict.fromkeys(vocatives))
    for character in story.characters if evidence.is_short else ():
        character.is_generic = character.is_generic and _may_be_anaphor(character)


def _group_characters(evidence: AliasEvidence, probabilities: dict[Pair, float]) -> list[list[int]]:
    """Join the pairs in order of decreasing probability, unless their groups are incompatible."""
    threshold = SHORT_STORY_THRESHOLD if evidence.is_short else NOVEL_THRESHOLD
    groups = {index: [index] for index in evidence.profiles}
    for pair in sorted(probabilities, key=probabilities.__getitem__, reverse=True):
        if probabilities[pair] < threshold:
            break
        first, second = (groups[index] for index in pair)
        if first is second or evidence.are_incompatible(first, second):
            continue
        mains = max(min(first), min(second)), min(*first, *second)
        are_speakers = all(evidence.profiles[index].tag_count for index in mains)
        if not are_speakers or probabilities.get(mains, 0) >= MIN_SPEAKER_PROBABILITY:
            groups |= dict.fromkeys(first + second, first + second)
    return [group for index, group in groups.items() if index == group[0]]


def _rank_as_main(character: Character) -> tuple[bool, bool, float]:
    """Rank the members of a group. A name that the narration uses beats a frequent description."""
    forms = character.forms
    weight = 8.0 if not character.is_described else 3 if character.is_named else 1
    weight *= 0.3 if character.is_generic else 1
    usage_count = usage.count_narrated(forms) + 3 * usage.count_tags(forms) + 0.1
    return character.is_listed, character.is_narrator, weight * usage_count


def _may_be_anaphor(character: Character) -> bool:
    """In a short story, a description that is introduced or often speaks is a character."""
    is_introduced = any(f.determiners[word] for f in character.forms for word in ("a", "an"))
    is_rare = character.head in GENERIC_NOUNS and usage.count_tags(character.forms) < 3
    return character.head in UNINFORMATIVE_NOUNS or (is_rare and not is_introduced)


def _is_kinship_vocative(character: Character) -> bool:
    """Return whether a name such as "Mother" is rare in narration, so has no fixed referent."""
    return (character.is_named and not character.is_narrator) and all(
        form.key in RELATION_NOUNS and 5 * form.narration_count < form.count and not form.tag_count
        for form in character.forms
    )


def merge_characters(
    mentions: MentionIndex, characters: list[Character], targets: Mapping[int, int | None]
) -> None:
    """Move forms and mentions to `targets[index]`, remove unmentioned characters, and renumber."""
    targets = {index: other for index, other in targets.items() if not characters[index].is_listed}
    for index, other in targets.items():
        if other is not None:
            characters[other].forms += characters[index].forms
            characters[other].sex = characters[other].sex or characters[index].sex
    for mention in mentions:
        if mention.referent is not None and mention.referent in targets:
            mention.referent = targets[mention.referent]
    referents = {mention.referent for mention in mentions}
    retained = [n for n, c in enumerate(characters) if n in referents or c.is_narrator]
    new_indices: dict[int | None, int] = {old: new for new, old in enumerate(retained)}
    characters[:] = [characters[index] for index in retained]
    for mention in mentions:
        mention.referent = new_indices.get(mention.referent)
