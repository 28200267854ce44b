"""Vocabulary and interlocutor statistics of each character, estimated from the tagged turns."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from festoon.story.dialogue.analysis import Story
from festoon.story.dialogue.turns import Turn

MAX_TURN_DISTANCE = 3
"""Two speakers are interlocutors if their turn indices differ by at most this."""


class BagOfWordsProfile:
    """Word counts by speaker. `bags` has each turn's words, and `speakers` its speaker or -1."""

    def __init__(
        self, bags: Sequence[set[str]], speakers: np.ndarray, speaker_count: int, smoothing: float
    ) -> None:
        totals = Counter(word for bag in bags for word in bag)
        ids = {word: n for n, word in enumerate(sorted(w for w in totals if totals[w] > 2))}
        self.speakers, self.smoothing = speakers, smoothing
        self.word_ids = [np.array(sorted(ids[w] for w in bag if w in ids), int) for bag in bags]
        self.frequencies = np.array([totals[word] for word in ids], np.float32)  # (words,)
        self.frequencies /= self.frequencies.sum()
        self.counts = np.zeros((speaker_count, len(ids)), np.float32)
        for index in np.flatnonzero(speakers >= 0):
            self.counts[speakers[index], self.word_ids[index]] += 1
        self.totals = self.counts.sum(axis=1)  # (speakers,)

    def score_turn(self, index: int, candidates: np.ndarray) -> np.ndarray:
        """Return (candidates,) leave-one-out log-likelihood ratios against the whole story."""
        word_ids = self.word_ids[index]
        if not len(word_ids):
            return np.zeros(len(candidates))
        is_speaker = (candidates == self.speakers[index])[:, None]
        observed = self.counts[candidates[:, None], word_ids] - is_speaker  # (candidates, words)
        totals = self.totals[candidates, None] - is_speaker * len(word_ids)
        expected = totals * self.frequencies[word_ids]
        return np.log((observed + self.smoothing) / (expected + self.smoothing)).sum(axis=1)


class SpeakerProfiles:
    """The profiles of a story. `speakers`, of shape (turns,), has each tag's referent or -1."""

    def __init__(self, story: Story, speakers: np.ndarray) -> None:
        count = len(story.characters)
        words = [_collect_words(story, turn) for turn in story.turns]
        vocatives = [
            {
                " ".join((*m.adjectives, m.key))
                for m in story.mentions.find_vocatives(t.start, t.end)
            }
            for t in story.turns
        ]
        adjacent = [
            a | b for a, b in zip([set(), *vocatives], [*vocatives[1:], set()], strict=False)
        ]
        self.scaled_profiles = (
            (BagOfWordsProfile(words, speakers, count, smoothing=2), 5),
            (BagOfWordsProfile(vocatives, speakers, count, smoothing=0.5), 2),
            (BagOfWordsProfile(adjacent, speakers, count, smoothing=0.5), 2),
        )
        self.speakers, self.tagged_turns = speakers, np.flatnonzero(speakers >= 0)
        self.exchange_counts = np.zeros((count, count), np.float32)
        for distance in range(1, MAX_TURN_DISTANCE + 1):
            pairs = np.stack([speakers[distance:], speakers[:-distance]])
            np.add.at(self.exchange_counts, tuple(pairs[:, pairs.min(axis=0) >= 0]), 1)
        self.exchange_counts += self.exchange_counts.T
        np.fill_diagonal(self.exchange_counts, 0)

    def compute_features(self, turns: np.ndarray, candidates: np.ndarray) -> list[np.ndarray]:
        """Return four arrays of shape (candidates, turns), in [-1, 1], for two index arrays."""
        similarities = [
            np.tanh(np.stack([profile.score_turn(n, candidates) for n in turns], axis=1) / scale)
            for profile, scale in self.scaled_profiles
        ]
        return [*similarities, self._compute_exchange_shares(turns, candidates)]

    def _compute_exchange_shares(self, turns: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        """Return the root of each candidate's share of the previous tagged speaker's exchanges."""
        if not len(self.tagged_turns):
            return np.zeros((len(candidates), len(turns)))
        previous = self.tagged_turns[np.maximum(np.searchsorted(self.tagged_turns, turns) - 1, 0)]
        counts = self.exchange_counts[self.speakers[previous]]  # (turns, characters)
        return np.sqrt(counts[:, candidates].T / (counts.sum(axis=1) + 5))


def _collect_words(story: Story, turn: Turn) -> set[str]:
    """Return the words that `turn` speaks, and "!" and ";" if it has them."""
    tokens = [token for token in story.tokens.find_between(turn.start, turn.end) if token.is_quoted]
    marks = "".join(token.punctuation for token in tokens)
    return {token.text.lower() for token in tokens} | {mark for mark in "!;" if mark in marks}
