"""The speaker model's input tensors: overlapping windows of turns, by candidate speakers."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from festoon.story.dialogue.descriptions import compute_anaphora_rates
from festoon.story.dialogue.features import extract_character_features, extract_turn_features
from festoon.story.dialogue.mentions import Mention
from festoon.story.dialogue.speaker_profiles import SpeakerProfiles
from festoon.story.dialogue.story import CONTEXT_DISTANCE, Story
from festoon.story.dialogue.turns import Turn

WINDOW_LENGTH = 40
MIN_CANDIDATE_COUNT = 14
DENSE_FEATURE_COUNT = 20
FORCED_SCORE = 1000
"""A presence score that guarantees selection as a candidate."""
CUE_SCORE = 3
CUE_FEATURES = "tag antecedent", "topic before", "topic above"


class TurnWindow(NamedTuple):
    candidates: np.ndarray
    """(candidates,) indices into the story's characters."""
    turns: np.ndarray
    """(turns, turn features)"""
    pairs: np.ndarray
    """(candidates, turns, pair features + DENSE_FEATURE_COUNT)"""


class FeatureColumns(NamedTuple):
    """The column index of each sparse feature, by name."""

    turn: Mapping[str, int]
    pair: Mapping[str, int]


def _vectorize(features: Mapping[str, float], columns: Mapping[str, int]) -> np.ndarray:
    vector = np.zeros(len(columns), np.float32)
    for name, value in features.items():
        if name in columns:
            vector[columns[name]] = value
    return vector


class WindowBuilder:
    """Extracts the features of `story` once, and builds the window at each of `window_starts`."""

    def __init__(self, story: Story) -> None:
        self.story = story
        turns, characters = story.turns, story.characters
        self.turn_offsets = np.array([turn.start for turn in turns])
        self.window_starts = range(0, max(1, len(turns) - WINDOW_LENGTH // 2), WINDOW_LENGTH // 2)
        self.agreements = np.array([character.agreement for character in characters])
        self.tag_sexes = np.array([(turn.tag and turn.tag.subject_sex) or "" for turn in turns])
        self.tag_referents = np.array([_get_tag_referent(turn) for turn in turns])
        self.profiles = SpeakerProfiles(story, self.tag_referents)
        tag_count = int((self.tag_referents >= 0).sum())
        self.character_features = [extract_character_features(c, tag_count) for c in characters]
        self.turn_features = [extract_turn_features(story, index) for index in range(len(turns))]
        is_named = np.array([character.is_named for character in characters] + [False])
        named_share = float(is_named[self.tag_referents].sum() + 1) / (tag_count + 2)
        for features in self.turn_features:
            features.turn["named share"] = named_share
        offsets: dict[tuple[int | None, str], list[int]] = defaultdict(list)
        for mention in story.mentions:
            for context in _get_contexts(mention):
                offsets[mention.explicit_referent, context].append(mention.start)
        self.mention_offsets = {key: np.array(starts) for key, starts in offsets.items()}
        self.anaphora_rates = compute_anaphora_rates(story.mentions, characters)

    def get_feature_names(self) -> tuple[set[str], set[str]]:
        """Return the names of the turn features and of the pair features in this story."""
        turns = (features.turn for features in self.turn_features)
        pairs = (values for features in self.turn_features for values in features.pairs.values())
        return set().union(*turns), set().union(*self.character_features, *pairs)

    def build_window(self, start: int, columns: FeatureColumns) -> TurnWindow:
        """Return the window whose first turn has index `start`."""
        window_features = self.turn_features[start : start + WINDOW_LENGTH]
        turns = np.arange(start, start + len(window_features))
        candidates = self._select_candidates(turns)
        constants = [_vectorize(self.character_features[c], columns.pair) for c in candidates]
        pairs = np.repeat(np.stack(constants)[:, None], len(turns), axis=1)
        rows = {candidate: row for row, candidate in enumerate(candidates)}
        for column, features in enumerate(window_features):
            for index in features.pairs.keys() & rows.keys():
                pairs[rows[index], column] += _vectorize(features.pairs[index], columns.pair)
        pairs = np.concatenate([pairs, self._compute_dense_features(turns, candidates)], axis=2)
        turn_vectors = [_vectorize(features.turn, columns.turn) for features in window_features]
        return TurnWindow(candidates, np.stack(turn_vectors), pairs)

    def _select_candidates(self, turns: np.ndarray) -> np.ndarray:
        """Select the tags' referents, the narrator, and the characters most mentioned nearby."""
        start, end = self.turn_offsets[turns[[0, -1]]]
        characters, mentions = self.story.characters, self.story.mentions
        scores = 0.5 / (1 + np.arange(len(characters)))  # a prior: they are sorted by salience
        for mention in mentions.find_between(start - 4 * CONTEXT_DISTANCE, end + CONTEXT_DISTANCE):
            if mention.referent is not None and not mention.is_pronoun:
                is_active = mention.is_subject or mention.is_vocative
                scores[mention.referent] += (0.1 if mention.is_quoted else 0.4) + is_active
        scores *= [0.5 if character.is_generic else 1 for character in characters]
        scores[[character.is_narrator for character in characters]] += FORCED_SCORE
        referents = self.tag_referents[turns]
        scores[referents[referents >= 0]] += FORCED_SCORE
        for index in turns:  # the subjects just before a turn, and its tag's possible antecedents
            for other, values in self.turn_features[index].pairs.items():
                scores[other] += CUE_SCORE * any(values.get(name, 0) > 0.2 for name in CUE_FEATURES)
        count = max(MIN_CANDIDATE_COUNT, (scores > FORCED_SCORE).sum() + 4)
        return np.argsort(-scores, kind="stable")[:count]

    def _compute_dense_features(self, turns: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        """Return (candidates, turns, DENSE_FEATURE_COUNT), in the order that the model expects."""
        starts = self.turn_offsets[turns]
        agreements, tag_sexes = self.agreements[candidates, None], self.tag_sexes[turns]
        is_known = (agreements != "") & (tag_sexes != "")
        disagrees = is_known & (agreements != tag_sexes)
        features = [is_known & ~disagrees, disagrees]
        for context in ("narrated", "subject", "quoted"):
            offsets = [self.mention_offsets.get((c, context), np.zeros(0)) for c in candidates]
            proximities = np.stack([_compute_proximity(row, starts) for row in offsets], axis=1)
            features += list(proximities)
            if context != "quoted":
                for recency in (proximities[0], np.where(disagrees, 0, proximities[0])):
                    features.append((recency == recency.max(0)) & (recency > 0))
        features += self.profiles.compute_features(turns, candidates)
        referents, rates = self.tag_referents[turns], self.anaphora_rates
        features.append([[rates.get((r, c), 0) for r in referents] for c in candidates])
        return np.stack(features, axis=2, dtype=np.float32)


def _get_tag_referent(turn: Turn) -> int:
    referent = turn.tag.subject.explicit_referent if turn.tag else None
    return -1 if referent is None else referent


def _get_contexts(mention: Mention) -> list[str]:
    if mention.explicit_referent is None or mention.is_vocative:
        return []
    if mention.is_quoted:
        return ["quoted"]
    return ["narrated", "subject"] if mention.is_subject else ["narrated"]


def _compute_proximity(offsets: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Return (3, turns): proximity of the previous and the next of `offsets`, and their density."""
    padded = np.concatenate([[-np.inf], offsets, [np.inf]])
    previous = np.searchsorted(offsets, starts)
    distances = np.stack([starts - padded[previous], padded[previous + 1] - starts])
    first, last = np.searchsorted(offsets, [starts - CONTEXT_DISTANCE, starts + CONTEXT_DISTANCE])
    return np.vstack([1 / (1 + np.log1p(distances / 100)), np.log1p(last - first) / 2])
