"""Each speaker's voice attributes, with their probabilities and the words that support them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from festoon.story.dialogue.analysis import Story
from festoon.story.dialogue.character_list import normalize_name
from festoon.story.dialogue.characters import Character
from festoon.story.script.channels import Channel, Evidence
from festoon.story.script.classifier import (
    MAX_QUOTED_WORDS,
    Prediction,
    load_weights,
    predict_labels,
)
from festoon.story.script.cues import AGE_CLASSES
from festoon.story.script.evidence import collect_evidence
from festoon.story.script.features import compute_features
from festoon.story.script.model import Role
from festoon.voices.attributes import SCALE_MIDPOINT, AttributeValue
from festoon.voices.casting.suitability import find_caricature_traits
from festoon.voices.ranking.descriptions import load_meanings

MIN_SEX_PROBABILITY, MIN_YOUTH_PROBABILITY = 0.6, 0.42
MIN_TRAIT_PROBABILITIES = {"villain": 0.45, "giant": 0.6, "robot": 0.6, "sprite": 0.6, "silly": 0.6}
MIN_LEAD_TRAIT_PROBABILITY = 0.9
TRAIT_ATTRIBUTES: Mapping[str, Mapping[str, int]] = {
    "silly": {"silliness": 1},
    "sprite": {"silliness": 2, "naturalness": 2},
    "robot": {"naturalness": 1},
    "giant": {"pitch": 1, "gentleness": 4, "silliness": 2},
    "villain": {"evilness": 1},
}
STYLE_WEIGHTS = {
    Channel.NAME: 6, Channel.VOICE: 6, Channel.ADJECTIVE: 6, Channel.NOUN: 3,
    Channel.TAG: 0.7, Channel.ACTION: 0.4,
}  # fmt: skip
BASE_PRIOR_WEIGHT, PRIOR_WEIGHT_PER_ROOT_TURN = 1.0, 0.8
"""The weight of a scale's midpoint. It grows with the turn count, as spurious evidence does."""

type Predictions = Mapping[str, Mapping[str, Prediction]]
"""predictions[target][label]"""


def build_roles(story: Story) -> dict[int, Role]:
    """Return a role for each speaker, by character index, in order of decreasing turn count."""
    turn_counts = Counter(turn.speaker for turn in story.turns if turn.speaker is not None)
    evidence = collect_evidence(story)
    return {
        index: build_role(story.characters[index], evidence[index], turn_count)
        for index, turn_count in turn_counts.most_common()
    }


def predict_attributes(evidence: Evidence) -> Predictions:
    features = compute_features(evidence)
    return {target: predict_labels(features, row) for target, row in load_weights().items()}


def build_role(character: Character, evidence: Evidence, turn_count: int) -> Role:
    spellings = dict.fromkeys(form.spelling for form in character.forms)
    aliases = (s for s in spellings if normalize_name(s) != normalize_name(character.name))
    role, predictions = Role(character.name, tuple(aliases)), predict_attributes(evidence)
    sex, prediction = max(predictions["sex"].items(), key=lambda item: item[1].probability)
    if prediction.probability >= MIN_SEX_PROBABILITY:
        _set_attribute(role, "sex", sex, prediction)
    age, prediction = choose_age(predictions["age"])
    if age != "middle-aged" or prediction.evidence:
        _set_attribute(role, "age", age, prediction)
    _vote_on_style(role, evidence, turn_count)
    is_lead = bool(evidence[Channel.FACT]["lead"])
    for name in ("shyness", "smoothness") if is_lead else ():
        if role.attributes.get(name) == 2:  # a lead shows every mood, and needs a clear voice
            del role.attributes[name], role.evidence[name]
    for trait in () if character.is_narrator else choose_traits(predictions, is_lead):
        for name, value in TRAIT_ATTRIBUTES[trait].items():
            _set_attribute(role, name, value, predictions[trait]["yes"])
    for name, listed_value in character.attributes.items():
        role.attributes[name], role.evidence[name] = listed_value, "the list of characters"
        role.probabilities.pop(name, None)
    return role


def choose_age(predictions: Mapping[str, Prediction]) -> tuple[str, Prediction]:
    """Decide between young and grown first, as a listener notices that error most."""
    is_young = (
        predictions["child"].probability + predictions["young"].probability >= MIN_YOUTH_PROBABILITY
    )
    ages = ("kid", "teen") if is_young else ("middle-aged", "old")
    age = max(ages, key=lambda age: predictions[AGE_CLASSES[age]].probability)
    return age, predictions[AGE_CLASSES[age]]


def choose_traits(predictions: Predictions, is_lead: bool) -> list[str]:
    """Return keys of TRAIT_ATTRIBUTES. A lead is never silly, and needs more for other traits."""
    thresholds = MIN_TRAIT_PROBABILITIES
    if is_lead:
        thresholds = dict.fromkeys(thresholds, MIN_LEAD_TRAIT_PROBABILITY)
        thresholds |= {"silly": 2, "villain": MIN_TRAIT_PROBABILITIES["villain"]}
    return [t for t in TRAIT_ATTRIBUTES if predictions[t]["yes"].probability >= thresholds[t]]


def _set_attribute(role: Role, name: str, value: AttributeValue, prediction: Prediction) -> None:
    role.attributes[name], role.probabilities[name] = value, round(prediction.probability, 2)
    role.evidence[name] = ", ".join(prediction.evidence) or "usual for such a character"


def _quote_words(words: Iterable[str]) -> str:
    return ", ".join(f'"{word}"' for word in words)


def _vote_on_style(role: Role, evidence: Evidence, turn_count: int) -> None:
    """Set the scales that choose among plain voices, such as shyness, to a shrunk mean."""
    votes: dict[str, list[tuple[float, int, str]]] = defaultdict(list)
    for channel, channel_weight in STYLE_WEIGHTS.items():
        for word, count in evidence.get(channel, {}).items():
            meaning = load_meanings().get(word)
            for name, value in meaning.attributes if meaning else ():
                if isinstance(value, int):
                    weight = channel_weight * min(count, count**0.5)
                    votes[name].append((weight, value - SCALE_MIDPOINT, word))
    prior_weight = BASE_PRIOR_WEIGHT + PRIOR_WEIGHT_PER_ROOT_TURN * turn_count**0.5
    for name, items in sorted(votes.items()):
        total = sum(weight * offset for weight, offset, _ in items)
        mean = round(total / (sum(weight for weight, *_ in items) + prior_weight))
        if (
            mean
            and name != "evilness"
            and not find_caricature_traits({name: SCALE_MIDPOINT + mean})
        ):
            words = [word for _, offset, word in sorted(items, reverse=True) if offset * mean > 0]
            role.attributes[name] = SCALE_MIDPOINT + mean
            role.evidence[name] = _quote_words(list(dict.fromkeys(words))[:MAX_QUOTED_WORDS])
