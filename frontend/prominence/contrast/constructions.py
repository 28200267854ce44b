"""Rule-based classification of the construction that links two words, used as a feature."""

from enum import IntEnum, auto

import numpy as np

from frontend.en.contrast_cues import Cue
from frontend.prominence.contrast.features import FeatureMap
from frontend.prominence.contrast.word_features import CueScope, Negation, VerbPosition
from frontend.prominence.contrast.word_table import Delimiter, WordPairs, WordTable, has_cue


class Construction(IntEnum):
    DISTANT = 0
    SAME_CHUNK = auto()
    RANGE = auto()  # from Monday to Friday
    PLAIN_LIST = auto()
    PLAIN_OR = auto()
    TWO_SENTENCES = auto()
    CLAUSES = auto()
    BUT = auto()
    WHILE = auto()
    COMPARISON = auto()
    DENIAL = auto()  # It isn't tea, it's coffee.
    EXCEPTION = auto()  # I like tea, but I don't like coffee.
    NOT_BUT = auto()
    NOT_BUT_CLAUSE = auto()
    NOT_ONLY = auto()
    ALTERNATIVES = auto()  # Tea or coffee?
    CORRECTION = auto()
    CHANGE = auto()  # prefer tea to coffee; switched from tea to coffee
    REJECTED_FIRST = auto()  # Instead of tea, coffee.
    REJECTED_LAST = auto()  # Tea instead of coffee.
    NEGATED_LAST = auto()  # Tea, not coffee.


def is_explicit(constructions: np.ndarray) -> np.ndarray:
    """Return a mask of the `constructions` that explicitly reject one alternative for another."""
    is_not_but = (constructions >= Construction.NOT_BUT) & (constructions <= Construction.NOT_ONLY)
    return is_not_but | (constructions >= Construction.REJECTED_FIRST)


def classify_constructions(words: WordTable, pairs: WordPairs, features: FeatureMap) -> np.ndarray:
    """Return each pair's `Construction`, from the per-word `features`."""
    left, right = pairs
    chunk_distance = words.chunks.count_between(left, right)
    is_near = words.coordinations.count_between(left, right) < 3
    inner, outer = (
        np.flatnonzero(chunk_distance == 0),
        np.flatnonzero((chunk_distance > 0) & is_near),
    )
    result = np.zeros(len(left), np.intp)
    result[inner] = _classify_within_chunk(pairs.select_rows(inner), features)
    result[outer] = _classify_across_chunks(words, pairs.select_rows(outer), features)

    first = words.sentences.first
    is_correction = has_cue(words.cue, Cue.NO, Cue.CORRECTION) & (words.delimiter > 0)
    is_correction = is_correction[first] | (features["sentence cue"].values == Cue.CORRECTION)
    spans_sentences = left < first[right]
    is_unmarked = (result < Construction.TWO_SENTENCES) & (chunk_distance < 3)
    is_unmarked |= result == Construction.CLAUSES
    result[spans_sentences & is_unmarked] = Construction.TWO_SENTENCES
    result[spans_sentences & is_correction[right]] = Construction.CORRECTION
    return result


def _classify_within_chunk(pairs: WordPairs, features: FeatureMap) -> np.ndarray:
    left, right = pairs
    names = "chunk cue", "sentence cue", "cue before phrase", "negation"
    chunk_cue, sentence_cue, marker, negation = (features[name].values for name in names)
    is_goal = has_cue(marker[right], Cue.TO, Cue.FOR) & ~has_cue(marker[left], Cue.TO, Cue.FOR)
    is_equative = (chunk_cue[left] != Cue.AS) & (chunk_cue[right] == Cue.AS)
    is_equative &= marker[right] == Cue.AS
    conditions = {
        Construction.CHANGE: is_goal & has_cue(sentence_cue[left], Cue.CHANGE, Cue.PREFER),
        Construction.RANGE: is_goal & (chunk_cue[left] == Cue.FROM),
        Construction.COMPARISON: is_equative & (negation[right] == Negation.AFTER_NOT),
    }
    return np.select(list(conditions.values()), list(conditions), Construction.SAME_CHUNK)


def _classify_across_chunks(words: WordTable, pairs: WordPairs, features: FeatureMap) -> np.ndarray:
    def get_sides(name: str) -> tuple[np.ndarray, np.ndarray]:
        return features[name].values[pairs.left], features[name].values[pairs.right]

    first, (left, right) = words.coordinations.first, pairs
    distance = words.coordinations.count_between(left, right)
    is_adjacent, left_connective = distance <= 1, words.connective[first[left]]
    connective = words.connective[np.where(distance > 0, first[right], right)]
    (left_negation, negation), left_scope = get_sides("negation"), get_sides("scope")[0]
    is_negated = (left_scope > 0) & (left_scope <= CueScope.NOT_ONLY)
    is_denial = (is_negated | (left_negation == Negation.BEFORE_NOT)) & (negation == 0)
    is_exception = (left_negation == 0) & (negation > 0) & (negation != Negation.AFTER_NO)
    is_fronted = (distance == 1) & (connective == Cue.NONE)
    is_than, is_but = connective == Cue.THAN, connective == Cue.BUT
    is_rejection = (connective >= Cue.UNLIKE) | is_than & (left_scope == CueScope.RATHER)
    is_choice = (get_sides("question")[1] > 0) | (get_sides("sentence cue")[1] == Cue.EITHER)
    is_concession = has_cue(connective, Cue.WHILE, Cue.THOUGH)
    is_concession |= is_fronted & has_cue(left_connective, Cue.WHILE, Cue.THOUGH)
    verb_positions = get_sides("verb position")
    are_clauses = np.minimum(*verb_positions) > VerbPosition.NO_VERB
    are_clauses |= get_sides("delimiter before")[1] == Delimiter.COLON
    conditions = {  # the first true condition applies
        Construction.NOT_ONLY: (left_scope == CueScope.NOT_ONLY) & is_but,
        Construction.REJECTED_LAST: is_adjacent & is_rejection & (connective != Cue.BARE_NOT),
        Construction.NEGATED_LAST: is_adjacent & is_rejection & ~is_negated,
        Construction.REJECTED_FIRST: is_fronted & has_cue(left_connective, Cue.INSTEAD, Cue.UNLIKE),
        Construction.NOT_BUT: is_denial & is_but & (verb_positions[1] == VerbPosition.NO_VERB),
        Construction.NOT_BUT_CLAUSE: is_denial & is_but,
        Construction.COMPARISON: is_than,
        Construction.ALTERNATIVES: is_adjacent & (connective == Cue.OR) & is_choice,
        Construction.DENIAL: is_adjacent & is_denial & (connective == Cue.NONE),
        Construction.EXCEPTION: is_adjacent & is_exception & has_cue(connective, Cue.BUT, Cue.NONE),
        Construction.WHILE: is_concession,
        Construction.BUT: is_but,
        Construction.CLAUSES: is_adjacent & are_clauses,
        Construction.PLAIN_OR: is_adjacent & has_cue(connective, Cue.OR, Cue.NOR),
        Construction.PLAIN_LIST: is_adjacent & has_cue(connective, Cue.NONE, Cue.AND),
    }
    return np.select(list(conditions.values()), list(conditions), Construction.DISTANT)
