"""A batch's words as arrays, split into chunks at punctuation and at connectives."""

from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from frontend.en.contrast_cues import DEMONSTRATIVE_SET, Cue, build_cue_table
from frontend.prominence.contrast.lexicon import CoarsePos, load_semantic_lexicon
from frontend.prominence.contrast.word_groups import WordGroups
from frontend.prominence.information import find_rows, hash_words
from frontend.syntax.tagsets import DEPREL_INDICES, PENN_TAGS, POS_INDICES, TAG_INDICES, UPOS
from frontend.utterance import Utterance, flatten_words

_COARSE_POS = {
    "NOUN": CoarsePos.NOUN, "PROPN": CoarsePos.NOUN, "VERB": CoarsePos.VERB,
    "ADJ": CoarsePos.ADJECTIVE, "ADV": CoarsePos.ADVERB, "NUM": CoarsePos.QUANTITY,
}  # fmt: skip
COARSE_POS_TABLE = np.array([_COARSE_POS.get(name, 0) for name in UPOS], np.uint8)
OPEN_CLASSES = (CoarsePos.NOUN | CoarsePos.VERB | CoarsePos.ADJECTIVE | CoarsePos.ADVERB).value


class Delimiter(IntEnum):
    """The class of the punctuation after a word."""

    NONE = 0
    COMMA = 1
    COLON = 2
    QUOTE = 3
    PERIOD = 4
    QUESTION = 5


class WordPairs(NamedTuple):
    """Arrays (pairs,) of indices into a `WordTable`."""

    left: np.ndarray
    right: np.ndarray

    def select_rows(self, rows: np.ndarray) -> WordPairs:
        return WordPairs(self.left[rows], self.right[rows])


def has_tag(tag: np.ndarray, *names: str) -> np.ndarray:
    return np.array([name in names for name in PENN_TAGS])[tag]


def has_pos(pos: np.ndarray, *names: str) -> np.ndarray:
    return np.array([name in names for name in UPOS])[pos]


def has_cue(cue: np.ndarray, *cues: Cue) -> np.ndarray:
    table = np.zeros(len(Cue), bool)
    table[list(cues)] = True
    return table[cue]


@lru_cache(maxsize=256)
def _classify_delimiter(punctuation: str) -> int:
    if "?" in punctuation:
        return Delimiter.QUESTION
    if any(mark in punctuation for mark in (";", ":", "--", "...")):
        return Delimiter.COLON
    if "." in punctuation or "!" in punctuation:
        return Delimiter.PERIOD
    if "," in punctuation:
        return Delimiter.QUOTE if punctuation[-1] in "\"'" else Delimiter.COMMA
    return Delimiter.COMMA if ")" in punctuation else Delimiter.NONE


def _pack_bytes(values: list[int]) -> np.ndarray:
    """Convert `values` in [0, 255] to an index array, faster than `np.array` does."""
    return np.frombuffer(bytes(values), np.uint8).astype(np.intp)


class WordTable:
    """The parsed words of `utterances`, concatenated. All arrays are (words,).

    A word's values depend only on its sentence, so that results do not depend on the batch.
    """

    def __init__(self, utterances: Sequence[Utterance]) -> None:
        self.words = words = flatten_words(utterances)
        word_counts = np.array([len(utterance.words) for utterance in utterances])
        self.index = np.arange(len(words))
        self.utterance = np.arange(len(utterances)).repeat(word_counts)
        offsets = (word_counts.cumsum() - word_counts)[self.utterance]
        self.position = self.index - offsets

        is_start = np.diff([word.sentence for word in words], prepend=0) != 0
        self.sentences = sentences = WordGroups(is_start | (self.position == 0))
        first, is_linked = sentences.first, [b.previous is a for a, b in pairwise(utterances)]
        has_previous = (self.position[first] > 0) | np.repeat([False, *is_linked], word_counts)
        self.context_start = np.where(has_previous, first[first - 1], first)
        """The start of the previous sentence if there is one, else of the word's sentence."""

        unknown_pos, unknown_deprel = POS_INDICES["X"], DEPREL_INDICES["dep"]
        self.pos = _pack_bytes([POS_INDICES.get(word.pos, unknown_pos) for word in words])
        self.tag = _pack_bytes([TAG_INDICES.get(word.tag, 0) for word in words])
        self.deprel = _pack_bytes([DEPREL_INDICES.get(w.deprel, unknown_deprel) for w in words])
        self.delimiter = _pack_bytes([_classify_delimiter(word.punctuation) for word in words])
        heads = np.array([word.head for word in words])
        self.head = np.where(heads < 0, self.index, heads + offsets)  # a root is its own head

        # The last letter of an initialism represents all of its letters.
        is_letter = _pack_bytes([word.spelled for word in words]) > 0
        self.pos[is_letter], self.tag[is_letter] = POS_INDICES["PROPN"], TAG_INDICES["NNP"]
        is_inner_letter = is_letter & (sentences.get_next(is_letter) > 0) & (self.delimiter == 0)
        initialisms = WordGroups(sentences.get_previous(is_inner_letter) == 0)
        keys = hash_words([word.text.removesuffix("'s") for word in words])
        self._look_up_words(initialisms.sum_values(keys + is_letter).astype(keys.dtype))
        self._split_chunks()
        self._assign_coarse_pos(is_inner_letter)
        self._find_noun_phrases()
        self._group_coordinations()

    def _look_up_words(self, keys: np.ndarray) -> None:
        lexicon, cue_table = load_semantic_lexicon(), build_cue_table()
        unique_keys, inverse = np.unique(keys, return_inverse=True)  # sorted keys search faster
        self.lexicon_row = lexicon.find_word_rows(unique_keys)[inverse]
        self.stem_row = lexicon.stems[self.lexicon_row].astype(np.uint32)
        rows = find_rows(cue_table.keys, unique_keys)[inverse]
        self.cue, self.closed_set = cue_table.cues[rows], cue_table.closed_sets[rows]
        self.coarse_pos = cue_table.coarse_pos[rows]
        stem = np.where(self.lexicon_row > 0, self.stem_row, keys)
        self.stem = np.where(cue_table.stems[rows] > 0, cue_table.stems[rows], stem)
        """An ID that all forms of a word share."""

    def _split_chunks(self) -> None:
        """Start one chunk at adjacent connectives ("but not"); the strongest is `connective`."""
        sentences, cue = self.sentences, self.cue
        previous_cue, next_cue = sentences.get_previous(cue), sentences.get_next(cue)
        self.delimiter_before = sentences.get_previous(self.delimiter, Delimiter.PERIOD)
        is_bare = (self.delimiter_before > 0) | has_cue(previous_cue, Cue.AND, Cue.BUT, Cue.THOUGH)
        follows_noun = has_pos(sentences.get_previous(self.pos), "NOUN", "PROPN", "NUM")
        is_bare |= follows_noun & (next_cue != Cue.ONLY)
        cue = np.where((cue == Cue.NOT) & is_bare, Cue.BARE_NOT, cue)
        self.cue = cue = np.where(
            (cue == Cue.THAN) & (previous_cue == Cue.RATHER), Cue.INSTEAD, cue
        )
        is_rather_than = (cue == Cue.RATHER) & (sentences.get_next(cue) == Cue.INSTEAD)
        is_connective = ((cue >= Cue.AND) | is_rather_than) & (self.delimiter == 0)
        is_first_connective = is_connective & (sentences.get_previous(is_connective) == 0)
        self.chunks = chunks = WordGroups((self.delimiter_before > 0) | is_first_connective)
        self.connective = np.maximum.reduceat(cue * is_connective, chunks.starts)[chunks.index]

    def _assign_coarse_pos(self, is_inner_letter: np.ndarray) -> None:
        """Set the `CoarsePos` flags under which each word can be paired; 0 for a pure cue."""
        chunks, cue, pos = self.chunks, self.cue, self.pos
        next_pos = chunks.get_next(pos)
        is_excluded = is_inner_letter | (cue >= Cue.AND) & (pos != POS_INDICES["VERB"])
        is_excluded |= has_cue(cue, Cue.NOT, Cue.AUXILIARY_NOT, Cue.ONLY, Cue.ALSO, Cue.RATHER)
        is_excluded |= (cue == Cue.TITLE) & (next_pos == POS_INDICES["PROPN"])
        is_excluded |= (cue == Cue.ONE) & has_tag(chunks.get_previous(self.tag), "JJ", "DT")
        self.is_content = (COARSE_POS_TABLE[pos] > 0) & ~is_excluded

        flags = COARSE_POS_TABLE[pos] | load_semantic_lexicon().kinds[self.lexicon_row]
        is_attributive = (pos == POS_INDICES["NOUN"]) & (next_pos == POS_INDICES["NOUN"])
        flags[is_attributive | has_tag(self.tag, "VBG", "VBN")] |= CoarsePos.ADJECTIVE.value
        # The tag of a single word after "not" or "than" is unreliable.
        other_count = chunks.count_before(self.is_content) + chunks.count_after(self.is_content)
        flags[(other_count == 0) & (self.connective >= Cue.THAN)] |= OPEN_CLASSES
        is_complementizer = (self.closed_set == DEMONSTRATIVE_SET) & (pos == POS_INDICES["SCONJ"])
        is_complementizer &= chunks.get_next(cue) != Cue.ONE
        self.coarse_pos = flags * self.is_content | self.coarse_pos * ~is_complementizer

    def _find_noun_phrases(self) -> None:
        is_modifier = has_pos(self.pos, "DET", "ADJ", "NUM", "NOUN", "PROPN")
        is_continuation = self.chunks.get_previous(is_modifier | has_tag(self.tag, "PRP$")) > 0
        is_continuation &= has_pos(self.pos, "ADJ", "NUM", "NOUN", "PROPN")
        self.phrase_start = np.maximum.accumulate(np.where(is_continuation, 0, self.index))
        """The start of the sequence of determiners, modifiers and nouns that ends at each word."""

    def _group_coordinations(self) -> None:
        chunks, before = self.chunks, self.delimiter_before
        self.is_finite = has_tag(self.tag, "VBD", "VBZ", "VBP", "MD")
        is_conjunct = has_cue(self.connective, Cue.AND, Cue.OR, Cue.NOR) & (before == 0)
        is_conjunct &= chunks.count_after(self.is_finite) == 0
        is_parenthetical = (chunks.last == chunks.first) & (self.delimiter == Delimiter.COMMA)
        is_parenthetical &= has_pos(self.pos, "ADV", "INTJ") & (before == Delimiter.COMMA)
        is_start = chunks.is_start & ~(is_conjunct | is_parenthetical)
        self.coordinations = WordGroups(is_start | self.sentences.is_start)
        """Each chunk with its verbless conjuncts, as in "not only bread and butter"."""
