"""Detection of a first-person narrator."""

from collections import Counter

from festoon.story.dialogue.characters import Character
from festoon.story.dialogue.mentions import MentionIndex
from festoon.story.dialogue.turns import Turn

UNNAMED_NARRATOR = "I"


def mark_narrator(characters: list[Character], turns: list[Turn], mentions: MentionIndex) -> None:
    """If the narration is first-person, set `is_narrator` on a character, or append one."""
    indices = {n for n, turn in enumerate(turns) if turn.tag and turn.tag.subject.key == "i"}
    tag_count = sum(turn.tag is not None for turn in turns)
    if not indices or len(indices) < 0.02 * tag_count or any(c.is_narrator for c in characters):
        return
    replies = {n + step for n in indices for step in (-1, 1) if 0 <= n + step < len(turns)}
    vocative_counts = Counter(
        mention.referent
        for index in sorted(replies - indices)
        for mention in mentions.find_vocatives(turns[index].start, turns[index].end)
        if mention.referent is not None
    )
    for candidate, count in vocative_counts.most_common():
        forms = characters[candidate].forms
        # A first-person narrator's name occurs as a vocative, and seldom as a subject.
        subject_count = sum(form.subject_count + form.tag_count for form in forms)
        is_only_addressed = subject_count <= 0.1 * sum(form.vocative_count for form in forms)
        if is_only_addressed and count >= 0.01 * len(indices):
            characters[candidate].is_narrator = True
            return
    characters.append(Character(UNNAMED_NARRATOR, is_narrator=True))
