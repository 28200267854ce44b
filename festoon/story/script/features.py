"""Numeric features of a character's evidence: one for each channel and cue class."""

import math
from collections import defaultdict
from typing import NamedTuple

from festoon.story.script.channels import Channel, Evidence
from festoon.story.script.cues import classify_given_name, classify_word

DAMPING_COUNTS = {
    Channel.NOUN: 8, Channel.ADJECTIVE: 12, Channel.EPITHET: 6, Channel.CLAIM: 15,
    Channel.POSSESSION: 30, Channel.TAG: 15, Channel.ACTION: 60, Channel.PATIENT: 15,
    Channel.CONTEXT: 300, Channel.SAYS: 200, Channel.HEARS: 200, Channel.CALLS: 30,
    Channel.CALLED: 30, Channel.STORY: 300,
}  # fmt: skip
"""Beyond this many words in a channel, a feature measures a rate and no longer a count."""
VILLAIN_CLASSES = frozenset(("evil", "mean", "monster"))
INDIRECT_CHANNELS = Channel.CONTEXT, Channel.HEARS, Channel.CLAIM, Channel.CALLED
CHILD_TITLE_FEATURES = {"name:small", "name:child"}
STOCK_VILLAIN_FEATURES = {
    f"{channel}:{name}" for channel in ("name", "noun") for name in ("giant", "monster", "predator")
}


class Feature(NamedTuple):
    value: float
    evidence: str
    """The most frequent word behind the feature, in quotation marks, or a description, or ""."""


def compute_features(evidence: Evidence) -> dict[str, Feature]:
    """Return the non-zero features, whose names are "CHANNEL:CLASS" or "FACT&CHANNEL:CLASS"."""
    features = {"bias": Feature(1, "")}
    facts = {name: float(value) for name, value in evidence[Channel.FACT].items() if value}
    # "The Wicked Witch" in a sentence about Dorothy does not make Dorothy wicked.
    other_names = evidence.get(Channel.CAST, {}).keys() - evidence.get(Channel.NAME, {}).keys()
    villain_names = {word for word in other_names if classify_word(word) & VILLAIN_CLASSES}
    for channel, counts in evidence.items():
        if villain_names and channel in INDIRECT_CHANNELS:
            counts = {word: n for word, n in counts.items() if word not in villain_names}
        if channel is not Channel.FACT:
            features |= _compute_channel_features(channel, counts)
    is_human = any(f"given name:{sex} name" in features for sex in ("female", "male", "unisex"))
    if facts.get("untitled") and not facts.get("species name"):
        # Whether "Tom" is a child depends on the kind of story, but whether "the king" is does not.
        for name, feature in list(features.items()):
            if name.startswith((Channel.STORY, Channel.CAST, Channel.PEERS)):
                features[f"untitled&{name}"] = Feature(feature.value, "the kind of story")
        facts["person"] = is_human and not facts.get("animal")
        facts["untitled short"] = facts.get("short", 0)
    if not facts.get("described"):  # "Little Bear" is a child, unlike "the little man"
        features |= {f"named&{n}": features[n] for n in features.keys() & CHILD_TITLE_FEATURES}
    # The wolf of a folk tale is a villain; that of a picture book is as often a friend.
    if archaic := features.get("story:archaic"):
        for name in features.keys() & STOCK_VILLAIN_FEATURES:
            value = min(1, archaic.value) * features[name].value
            features[f"archaic&{name}"] = features[name]._replace(value=value)
    features |= {f"fact:{name}": Feature(value, "") for name, value in facts.items() if value}
    return features


def _compute_channel_features(channel: Channel, counts: dict[str, float]) -> dict[str, Feature]:
    totals: dict[str, float] = defaultdict(float)
    top_words: dict[str, str] = {}
    for word, count in counts.items():
        classes = classify_word(word)
        if channel is Channel.GIVEN_NAME and "animal" not in classes:
            classes |= {classify_given_name(word)}
        for name in classes:
            totals[name] += count
            if count > counts.get(top_words.get(name, ""), 0):
                top_words[name] = word
    damping = 1 + sum(counts.values()) / DAMPING_COUNTS.get(channel, math.inf)
    return {
        f"{channel}:{name}": Feature(math.log2(1 + totals[name] / damping), f'"{word}"')
        for name, word in top_words.items()
    }
