"""Phrase alignment: whether two words are equally deep in phrases with matching first words.

In "on the floor of the hut rather than on the bed", the second "on" matches the first. "Floor"
and "bed" are then the first heads after it (offset 0), and "hut" is the second (offset 1).
"""

import numpy as np

from frontend.en.contrast_cues import PRONOUN_SET, Cue
from frontend.prominence.contrast.features import DiscreteFeature, FeatureMap
from frontend.prominence.contrast.word_groups import WordGroups
from frontend.prominence.contrast.word_table import (
    COARSE_POS_TABLE,
    WordPairs,
    WordTable,
    has_cue,
    has_pos,
    has_tag,
)
from frontend.syntax.tagsets import POS_INDICES

WINDOW_SIZE = 8
"""The number of words, ending at the left word, that are searched for its phrase's start."""
MAX_OFFSET = 2
NOT_COMPUTED, NO_MATCH, ZERO_OFFSET = 0, 1, 2 + MAX_OFFSET
_MARKER_CUES = (Cue.NOT, Cue.AUXILIARY_NOT, Cue.RATHER, Cue.ONLY, Cue.ALSO, Cue.MORE)


def compute_alignment_features(words: WordTable, pairs: WordPairs, rows: np.ndarray) -> FeatureMap:
    """For the pairs at `rows`, count the heads before the left word less those before the right."""
    left, right = pairs.select_rows(rows)
    start, is_head = _find_phrase_starts(words)[right], _find_phrase_heads(words)
    heads_before = is_head.cumsum() - is_head
    window = left[:, None] - np.arange(WINDOW_SIZE)
    in_chunk = window >= words.chunks.first[left, None]
    word_class = COARSE_POS_TABLE[
        np.where(has_pos(words.pos, "PRON"), POS_INDICES["NOUN"], words.pos)
    ]
    features = {}
    for name, keys in [("word", words.stem), ("tag", words.tag), ("class", word_class)]:
        matches = (keys[window * in_chunk] == keys[start, None]) & in_chunk
        offset = heads_before[left] - heads_before[left - matches.argmax(axis=1)]
        offset = (offset - heads_before[right] + heads_before[start]).clip(-MAX_OFFSET, MAX_OFFSET)
        values = np.full(len(pairs.left), NOT_COMPUTED)
        values[rows] = np.where(matches.any(axis=1), ZERO_OFFSET + offset, NO_MATCH)
        features[f"aligned by {name}"] = DiscreteFeature(values, ZERO_OFFSET + MAX_OFFSET + 1)
    return features


def _find_phrase_starts(words: WordTable) -> np.ndarray:
    """Return (words,): the first word of each word's chunk, or the first after a marker in it."""
    sentences, cue = words.sentences, words.cue
    is_marker = (cue >= Cue.AND) | has_cue(cue, *_MARKER_CUES)
    is_marker |= (cue == Cue.OF) & (sentences.get_previous(cue) == Cue.INSTEAD)
    follows_marker = (sentences.get_previous(is_marker) > 0) & ~is_marker
    return WordGroups(words.chunks.is_start | follows_marker).first


def _find_phrase_heads(words: WordTable) -> np.ndarray:
    """Return a mask of the content words and pronouns that do not modify the next word."""
    is_modifier = words.chunks.get_next(has_pos(words.pos, "NOUN", "PROPN", "ADJ")) > 0
    is_modifier &= has_pos(words.pos, "ADJ", "NOUN", "PROPN", "NUM", "ADV")
    is_modifier |= has_tag(words.tag, "PRP$")
    return (words.is_content | (words.closed_set == PRONOUN_SET)) & ~is_modifier
