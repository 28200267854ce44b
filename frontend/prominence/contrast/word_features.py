"""Per-word features for contrast: tags, surrounding cues, negation, position and salience."""

from enum import IntEnum

import numpy as np

from frontend.en.contrast_cues import CLOSED_SETS, Cue
from frontend.prominence.contrast.features import (
    DiscreteFeature,
    FeatureMap,
    encode_count,
    encode_flag,
)
from frontend.prominence.contrast.lexicon import CoarsePos
from frontend.prominence.contrast.word_table import (
    COARSE_POS_TABLE,
    Delimiter,
    WordTable,
    has_cue,
    has_pos,
    has_tag,
)
from frontend.syntax.tagsets import DEPRELS, PENN_TAGS, UPOS

MAX_REPEAT_DISTANCE = 10
HASH_BUCKET_COUNTS = (4093, 4099)
"""Stems are hashed with two coprime moduli, so that collisions in both are rare."""


class Negation(IntEnum):
    """A word's position relative to a negative in its chunk."""

    NONE = 0
    AFTER_NOT = 1
    AFTER_NOT_ONLY = 2
    AFTER_NO = 3
    BEFORE_NOT = 4


class VerbPosition(IntEnum):
    """A word's position relative to a finite verb in its chunk."""

    NO_VERB = 0
    BEFORE_VERB = 1
    VERB = 2
    AFTER_VERB = 3


class CueScope(IntEnum):
    """The rejecting or comparing cue that has scope over a word."""

    NONE = 0
    NOT = 1
    BARE_NOT = 2
    NOT_ONLY = 3
    INSTEAD = 4
    THAN = 5
    RATHER = 6
    UNLIKE = 7


def compute_word_features(words: WordTable) -> FeatureMap:
    """Return the features of each word of `words`."""
    features = _encode_tags(words) | _encode_cues(words) | _encode_negation(words)
    features |= _encode_position(words) | _encode_scope(words) | _encode_salience(words)
    for size in HASH_BUCKET_COUNTS:  # lexical features: "own" often contrasts, "thing" rarely
        bucket = (words.stem % size).astype(np.intp)
        features |= {
            f"hash {size}": DiscreteFeature(bucket, size),
            f"previous hash {size}": DiscreteFeature(words.sentences.get_previous(bucket), size),
            f"next hash {size}": DiscreteFeature(words.chunks.get_next(bucket), size),
        }
    return features


def _encode_tags(words: WordTable) -> FeatureMap:
    return {
        "pos": DiscreteFeature(words.pos, len(UPOS)),
        "tag": DiscreteFeature(words.tag, len(PENN_TAGS)),
        "deprel": DiscreteFeature(words.deprel, len(DEPRELS)),
        "closed set": DiscreteFeature(words.closed_set, len(CLOSED_SETS) + 1),
        "cue": _encode_cue(words.cue),
        "next pos": DiscreteFeature(words.chunks.get_next(words.pos + 1), len(UPOS) + 1),
    }


def _encode_cue(cues: np.ndarray) -> DiscreteFeature:
    return DiscreteFeature(cues, len(Cue))


def _encode_cues(words: WordTable) -> FeatureMap:
    sentences, chunks, cue = words.sentences, words.chunks, words.cue
    local_cue = np.where(has_tag(words.tag, "JJR", "RBR"), Cue.MORE, cue)
    has_chunk_scope = has_cue(
        local_cue, Cue.MORE, Cue.RATHER, Cue.AS, Cue.ALSO, Cue.ONLY, Cue.FROM, Cue.SAID
    )
    has_sentence_scope = (cue >= Cue.CHANGE) & (cue <= Cue.CORRECTION)
    previous_pos = chunks.get_previous(words.pos + 1)
    return {
        "connective": _encode_cue(words.connective),
        "next connective": _encode_cue(sentences.get_next(words.connective)[chunks.last]),
        "previous connective": _encode_cue(sentences.get_previous(words.connective)[chunks.first]),
        "initial cue": _encode_cue(cue[sentences.first]),
        "cue before phrase": _encode_cue(sentences.get_previous(cue)[words.phrase_start]),
        "pos before phrase": DiscreteFeature(previous_pos[words.phrase_start], len(UPOS) + 1),
        "before comparative": encode_flag(chunks.count_after(local_cue == Cue.MORE) > 0),
        "before speech verb": encode_flag(chunks.count_after(cue == Cue.SAID) > 0),
        "chunk cue": _encode_cue(chunks.fill_forward(local_cue, has_chunk_scope)),
        "sentence cue": _encode_cue(sentences.fill_forward(cue, has_sentence_scope)),
        "delimiter before": DiscreteFeature(words.delimiter_before[chunks.first], len(Delimiter)),
        "delimiter after": DiscreteFeature(words.delimiter[chunks.last], len(Delimiter)),
        "question": encode_flag(words.delimiter[sentences.last] == Delimiter.QUESTION),
    }


def _encode_negation(words: WordTable) -> FeatureMap:
    chunks = words.chunks
    is_not = has_cue(words.cue, Cue.NOT, Cue.AUXILIARY_NOT, Cue.BARE_NOT)
    negators = is_not * (Negation.AFTER_NOT + (chunks.get_next(words.cue) == Cue.ONLY))
    negators[has_cue(words.cue, Cue.NO, Cue.NEGATIVE)] = Negation.AFTER_NO
    negation = chunks.fill_forward(negators, negators > 0)
    negation[(negation == 0) & (chunks.count_after(is_not) > 0)] = Negation.BEFORE_NOT
    content_rank = words.is_content.cumsum() - words.is_content + 1
    negator_rank = chunks.fill_forward(content_rank, is_not)
    distance = (negator_rank > 0) * (1 + content_rank - negator_rank)
    return {
        "negation": DiscreteFeature(negation, len(Negation)),
        "negation distance": DiscreteFeature(np.minimum(distance, 4), 5),
    }


def _encode_position(words: WordTable) -> FeatureMap:
    sentences, chunks, indices = words.sentences, words.chunks, words.index
    verb_position = (chunks.count_after(words.is_finite) > 0) * VerbPosition.BEFORE_VERB
    verb_position[chunks.count_before(words.is_finite) > 0] = VerbPosition.AFTER_VERB
    verb_position[words.is_finite] = VerbPosition.VERB
    before, after = chunks.count_before(words.is_content), chunks.count_after(words.is_content)
    return {
        "verb position": DiscreteFeature(verb_position, len(VerbPosition)),
        "chunk position": DiscreteFeature((before == 0) + 2 * (after == 0), 4),
        "content before": encode_count(before, 3),
        "content after": encode_count(after, 3),
        "after pronoun": encode_flag(chunks.count_before(has_pos(words.pos, "PRON")) > 0),
        "chunks before": encode_count(chunks.count_between(sentences.first, indices), 3),
        "chunks after": encode_count(chunks.count_between(indices, sentences.last), 3),
    }


def _encode_scope(words: WordTable) -> FeatureMap:
    coordinations, cue = words.coordinations, words.cue
    scope_by_cue = np.zeros(len(Cue), np.intp)
    scope_by_cue[[Cue.NOT, Cue.AUXILIARY_NOT]] = CueScope.NOT
    for name in ("BARE_NOT", "INSTEAD", "THAN", "RATHER", "UNLIKE"):
        scope_by_cue[Cue[name]] = CueScope[name]
    scope = scope_by_cue[cue]
    scope[(scope > 0) & (words.sentences.get_next(cue) == Cue.ONLY)] = CueScope.NOT_ONLY
    leading_pos = np.where(coordinations.count_before(words.is_content) > 0, 0, words.pos + 1)
    leading_pos[(cue >= Cue.AND) | has_cue(cue, Cue.RATHER, Cue.ONLY, Cue.ALSO, Cue.NOT)] = 0
    is_first = (leading_pos > 0) & (coordinations.count_before(leading_pos > 0) == 0)
    first_pos = coordinations.sum_values(leading_pos * is_first)
    return {
        "scope": DiscreteFeature(coordinations.fill_forward(scope, scope > 0), len(CueScope)),
        "conjunct": encode_flag(words.chunks.first != coordinations.first),
        "before conjunct": encode_flag(words.chunks.last != coordinations.last),
        "coordination first pos": DiscreteFeature(first_pos, len(UPOS) + 1),
    }


def _encode_salience(words: WordTable) -> FeatureMap:
    """Encode whether a word is new, rare, and high in its chunk's subtree."""
    chunks, head, sentence = words.chunks, words.head, words.sentences.index
    is_chunk_root = (chunks.index[head] != chunks.index) | (head == words.index)
    before, after = np.zeros((2, len(head)), np.intp)
    for coarse_pos in (CoarsePos.NOUN, CoarsePos.VERB, CoarsePos.ADJECTIVE):
        mask = (COARSE_POS_TABLE[words.pos] == coarse_pos) & words.is_content
        before += mask * chunks.count_before(mask)
        after += mask * chunks.count_after(mask)
    order = np.lexsort((words.stem, sentence))
    first, second = order[:-1], order[1:]
    matches = (words.stem[first] == words.stem[second]) & (sentence[first] == sentence[second])
    matches &= second - first <= MAX_REPEAT_DISTANCE
    is_repeated = np.zeros(len(head), bool)
    is_repeated[first[matches]] = is_repeated[second[matches]] = True
    rarity = np.searchsorted([1, 300, 1000, 3000, 8000], words.stem_row, "right")
    return {
        "depth": encode_count(np.where(is_chunk_root, 0, 2 - is_chunk_root[head]), 2),
        "same class before": encode_count(before, 2),
        "same class after": encode_count(after, 2),
        "repeated": encode_flag(is_repeated),
        "head repeated": encode_flag(is_repeated[head]),
        "rarity": encode_count((rarity - 1) % 6, 5),
    }
