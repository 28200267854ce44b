"""Sparse input features of the speaker model, for each turn and each (turn, character) pair.

No feature identifies a character, so the model generalizes across books. Feature names are the
column keys in the model's metadata: renaming one requires retraining.
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from math import log1p

from festoon.story.dialogue import words as lexicon
from festoon.story.dialogue.analysis import Story
from festoon.story.dialogue.characters import Character
from festoon.story.dialogue.forms import count_mentions, count_narrated, count_tags
from festoon.story.dialogue.mentions import FIRST_PERSON_PRONOUNS, PRONOUN_SEXES, Mention
from festoon.story.dialogue.tags import SpeechTag
from festoon.story.dialogue.turns import Turn
from festoon_core.wordlists import parse_word_set

type FeatureValues = dict[str, float]

PRONOUN_KINDS = PRONOUN_SEXES | dict.fromkeys(FIRST_PERSON_PRONOUNS, "I")
NOUN_CLASSES = {
    "elder": parse_word_set("father mother aunt uncle papa mamma grandmother grandfather old"),
    "spouse": parse_word_set("wife husband lady ladyship hostess host"),
    "young": parse_word_set("girl boy child lad son daughter youth young niece nephew little"),
    "peer": parse_word_set("sister brother cousin friend companion other"),
}
TITLE_CLASSES = {
    "mr": parse_word_set("mr monsieur"),
    "mrs": parse_word_set("mrs madame lady"),
    "miss": parse_word_set("miss mademoiselle"),
}
SPEECH_PATTERNS = {
    "asks": r"\?\W*$",
    "has a question": r"\?",
    "exclaims": r"!\W*$",
    "breaks off": r"[-— ]\W?$",
    "starts midway": r"^\W*[a-z]",
    "answers": r"^\W*(?:Yes|No|Oh,? (?:yes|no)|Certainly|Of course|Not|Because|I don.t know)\b",
    "links": r"^\W*(?:And|But|Then|So)\b",
    "asks why": r"^\W*(?:What|Why|How|Who|Where|When)\b",
    "says you": r"\b[Yy]our?\b",
    "says I": r"\bI\b",
    "to a superior": r"\b(?:[Ss]ir|[Mm]a.am|[Mm]adam|[Pp]apa|[Mm]amm?a|Majesty)[,.?!;]",
    "fondly": r"\b(?:[Mm]y (?:dear|love|child)|darling|dearest)\b",
}
SPEECH_REGEXES = {name: re.compile(pattern) for name, pattern in SPEECH_PATTERNS.items()}
SILENCE_PHRASE = re.compile(
    r"silen[ct]|paus|no (?:answer|reply)|not (?:answer|reply)|said nothing|nodded|shook h"
)
SPEAKING_PHRASE = re.compile(r"\b(?:went on|continued|resumed|began|spoke|voice|tone)\b")
FIRST_PHRASE = re.compile(r"\w[\w ]*")
CONTEXT_LENGTH = 600
"""The number of characters that are examined on each side of a turn's boundaries."""


@dataclass(slots=True)
class TurnFeatures:
    """The features of one turn, and of its pairs with characters, by character index."""

    turn: FeatureValues
    pairs: dict[int, FeatureValues]

    def add_mention(self, mention: Mention, name: str) -> None:
        """Set feature `name` for the referent of `mention`, and its kind for the turn."""
        kind = PRONOUN_KINDS.get(mention.key, "other") if mention.is_pronoun else "noun"
        self.turn[f"{name}: {kind}"] = 1
        if mention.referent is not None:
            self.pairs[mention.referent][f"{name} by pronoun" if mention.is_pronoun else name] = 1


def extract_turn_features(story: Story, index: int) -> TurnFeatures:
    """Extract the features of `story.turns[index]` from its layout, speech, tag and narration."""
    turn = story.turns[index]
    features = TurnFeatures(_extract_layout_features(story, index), defaultdict(dict))
    speech = story.text[turn.start : turn.quotations[0].end]
    if len(turn.quotations) > 1:
        speech += " " + story.text[turn.quotations[-1].start : turn.end]
    if len(speech) >= 2 * CONTEXT_LENGTH:
        speech = speech[:CONTEXT_LENGTH] + speech[-CONTEXT_LENGTH:]
    features.turn |= {name: 1 for name, regex in SPEECH_REGEXES.items() if regex.search(speech)}
    if turn.tag:
        _add_tag_features(features, story, turn.tag)
    else:
        features.turn["no tag"] = 1
    for mention in story.mentions.find_between(turn.start, turn.end):
        if mention.is_generic_vocative:
            features.turn[f"to a {lexicon.get_noun_sex(mention.head)}"] = 1
        elif mention.is_quoted:
            features.add_mention(mention, "addressed" if mention.is_vocative else "spoken of")
        elif mention.is_subject and not (turn.tag and mention is turn.tag.subject):
            features.add_mention(mention, "subject within")
    _add_narration_features(features, story, index)
    return features


def _extract_layout_features(story: Story, index: int) -> FeatureValues:
    turn, paragraphs = story.turns[index], story.book.paragraphs
    features = {
        "length": log1p(turn.end - turn.start) / 5,
        "opens paragraph": turn.start == paragraphs[turn.first_paragraph].start,
        "ends paragraph": turn.end == paragraphs[turn.last_paragraph].end,
        "several paragraphs": turn.last_paragraph > turn.first_paragraph,
        "new chapter": not index,
    }
    if index:
        previous = story.turns[index - 1]
        gap_paragraphs = paragraphs[previous.last_paragraph + 1 : turn.first_paragraph]
        gap = story.text[max(previous.end, turn.start - 300) : turn.start]
        features |= {
            "same paragraph": previous.last_paragraph == turn.first_paragraph,
            "next paragraph": turn.follows(previous),
            "paragraphs between": log1p(len(gap_paragraphs)),
            "new chapter": any(paragraph.is_heading for paragraph in gap_paragraphs),
            "gap": log1p(turn.start - previous.end) / 5,
            "after silence": bool(SILENCE_PHRASE.search(gap)),
            "after speaking": bool(SPEAKING_PHRASE.search(gap[-80:])),
            "echoes": _starts_with_repetition(story.text, turn, previous),
            "after colon": gap.rstrip().endswith((":", ",", "-", "—")),
        }
    return features


def _starts_with_repetition(text: str, turn: Turn, previous: Turn) -> bool:
    """Return whether `turn` repeats the end of `previous`: "Sold it!" after "I sold it"."""
    phrase = FIRST_PHRASE.search(text, turn.start, turn.start + 60)
    previous_text = text[max(previous.start, previous.end - 200) : previous.end].lower()
    return bool(phrase and len(phrase[0]) > 4 and phrase[0].lower() in previous_text)


def _add_tag_features(features: TurnFeatures, story: Story, tag: SpeechTag) -> None:
    subject = tag.subject
    features.add_mention(subject, "tag")
    for antecedent, probability in subject.alternatives:
        if antecedent.referent is not None:
            pair = features.pairs[antecedent.referent]
            pair["tag antecedent"] = pair.get("tag antecedent", 0) + probability
    features.turn |= {
        "tag leads": tag.precedes_speech,
        "tag is plain": tag.is_unambiguous,
        "tag says speech": tag.has_speech_verb,
        "to self": "self" in story.text[tag.start : tag.end],
        **{f"tag {name}": 1 for name, verbs in lexicon.VERB_CLASSES.items() if tag.verb in verbs},
    }
    character = None if subject.referent is None else story.characters[subject.referent]
    if not subject.is_pronoun and not (character and character.is_named):
        words = {subject.head, *subject.adjectives}
        features.turn |= {
            "tag describes": True,
            "tag is vague": bool(character and character.is_generic),
            "tag is indefinite": subject.determiner in lexicon.INDEFINITE_DETERMINERS,
            "tag is possessed": subject.determiner in ("his", "her", "my", "their"),
            "tag is animal": lexicon.is_animal_noun(subject.head),
            **{f"tag {name}": 1 for name, nouns in NOUN_CLASSES.items() if words & nouns},
        }
    for mention in story.mentions.find_between(tag.start, tag.end):
        if mention is not subject:
            is_object = story.text.endswith((" to ", " at ", "asked ", "told "), 0, mention.start)
            features.add_mention(mention, "spoken to" if is_object else "in tag")


def _add_narration_features(features: TurnFeatures, story: Story, index: int) -> None:
    """Add the mentions in the narration of the turn's paragraph and of the adjacent ones."""
    turn, turns, paragraphs = story.turns[index], story.turns, story.book.paragraphs
    context_start = max(turns[index - 1].end if index else 0, turn.start - CONTEXT_LENGTH)
    next_start = turns[index + 1].start if index + 1 < len(turns) else len(story.text)
    context_end = min(next_start, turn.end + CONTEXT_LENGTH)
    paragraph_start = paragraphs[turn.first_paragraph].start
    paragraph_end = paragraphs[turn.last_paragraph].end
    previous_start = paragraphs[max(0, turn.first_paragraph - 1)].start
    if index and turn.follows(turns[index - 1]):
        previous_start = paragraph_start  # the previous paragraph belongs to the previous turn
    regions = {
        "above": (max(context_start, previous_start), paragraph_start),
        "before": (max(context_start, paragraph_start), turn.start),
        "after": (turn.end, min(context_end, paragraph_end)),
        "below": (paragraph_end, context_end),
    }
    for region, (start, end) in regions.items():
        mentions = [m for m in story.mentions.find_between(start, end) if m.key[:2] != "it"]
        subjects = [mention for mention in mentions if mention.is_subject]
        for mention in mentions:
            if not mention.is_pronoun:
                features.add_mention(mention, f"named {region}")
        if subjects:
            features.add_mention(subjects[0], f"first subject {region}")
        if mentions and region in ("above", "before"):
            features.add_mention(mentions[-1], f"last mention {region}")
            if subjects:
                features.add_mention(subjects[-1], f"last subject {region}")
            sentence = story.tokens[story.tokens.find_index(end) - 1].sentence
            if topics := [m for m in subjects + mentions if m.token.sentence == sentence]:
                features.add_mention(topics[0], f"topic {region}")


def extract_character_features(character: Character, total_tag_count: int) -> FeatureValues:
    """Extract the features of `character` that are constant throughout the story."""
    titles = {form.title for form in character.forms}
    tag_count, mention_count = count_tags(character.forms), count_mentions(character.forms)
    return {
        "male": character.sex == lexicon.MALE,
        "female": character.sex == lexicon.FEMALE,
        "narrates": character.is_narrator,
        "has no name": not character.is_named,
        "vague": character.is_generic,
        "anyone": character.has_variable_referent,
        "described": character.is_described,
        "ever tagged": tag_count > 0,
        "share of tags": (tag_count / (total_tag_count + 1)) ** 0.5,
        "tags for each mention": tag_count / (mention_count + 1),
        "only talked of": 1 - count_narrated(character.forms) / (mention_count + 1),
        **{f"titled {name}": bool(titles & members) for name, members in TITLE_CLASSES.items()},
    }
