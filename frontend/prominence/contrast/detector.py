"""The contrast stage: it selects the best pairs, and marks each side as an emphatic span."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from frontend.en.contrast_cues import Cue
from frontend.prominence.contrast.lexicon import load_semantic_lexicon
from frontend.prominence.contrast.model import CONTRAST_MODEL_PATH, ContrastModel
from frontend.prominence.contrast.word_table import WordTable
from frontend.utterance import Utterance

MAX_SPAN_WORDS = 4


class ContrastDetector:
    """The contrast stage.

    Args:
        model: A result of `fit_contrast`, the path of a saved one, or None for the bundled model.

    Raises:
        FestoonError: `model` is an invalid file.
    """

    def __init__(self, model: Path | str | ContrastModel | None = None) -> None:
        if not isinstance(model, ContrastModel):
            model = ContrastModel.load(model or CONTRAST_MODEL_PATH)
        self._model = model

    def mark(self, utterances: Sequence[Utterance]) -> None:
        """Give each side of each contrast a negative `Word.span`, and fill `Utterance.contrasts`.

        Args:
            utterances: Parsed utterances, modified in place, as is any `Utterance.previous` that
                contains a pair's first side. Sentences with emphasis markup get no new span.
        """
        batch = _insert_previous_sentences(utterances)
        if not batch:
            return
        words, targets = WordTable(batch), set(utterances)
        marked = [index for index, word in enumerate(words.words) if word.span > 0 or word.plain]
        has_markup = np.isin(words.sentences.index, words.sentences.index[marked])
        for left, right in self._select_pairs(words):
            if batch[words.utterance[right]] in targets:
                _mark_pair(batch, words, left, right, has_markup[[left, right]].tolist())

    def find_contrasts(self, utterances: Sequence[Utterance]) -> list[list[tuple[int, int]]]:
        """Return the pairs of word indices within each of the parsed `utterances`, unmodified."""
        contrasts: list[list[tuple[int, int]]] = [[] for _ in utterances]
        if any(utterance.words for utterance in utterances):
            words = WordTable(utterances)
            for left, right in self._select_pairs(words):
                if words.utterance[left] == words.utterance[right]:
                    pair = int(words.position[left]), int(words.position[right])
                    contrasts[words.utterance[right]].append(pair)
        return contrasts

    def _select_pairs(self, words: WordTable) -> list[tuple[int, int]]:
        """Accept pairs greedily by margin; those that end in one sentence cannot share a word."""
        pairs, margins = self._model.score_pairs(words)
        positive = np.flatnonzero(margins > 0)
        ranked = pairs.select_rows(positive[np.argsort(-margins[positive], kind="stable")])
        used_keys: set[tuple[int, int]] = set()
        accepted = []
        for left, right in zip(ranked.left.tolist(), ranked.right.tolist(), strict=True):
            sentence = int(words.sentences.index[right])
            keys = {
                (sentence, index) for side in _expand_pair(words, left, right) for index in side
            }
            if used_keys.isdisjoint(keys):
                used_keys |= keys
                accepted.append((left, right))
        return sorted(accepted, key=lambda pair: (words.sentences.index[pair[1]], pair))


def _insert_previous_sentences(utterances: Sequence[Utterance]) -> list[Utterance]:
    """Return the non-empty `utterances`, each directly after its `previous` if it has one."""
    batch: list[Utterance] = []
    for utterance in utterances:
        if utterance.previous and not (batch and batch[-1] is utterance.previous):
            batch.append(utterance.previous)
        batch.append(utterance)
    return [utterance for utterance in batch if utterance.words]


def _expand_pair(words: WordTable, left: int, right: int) -> tuple[range, range]:
    """Expand both words to their compounds, without a common prefix or suffix of words."""
    a, b = _expand_word(words, left), _expand_word(words, right)
    while a[0] < left and b[0] < right and words.stem[a[0]] == words.stem[b[0]]:
        a, b = a[1:], b[1:]
    while a[-1] > left and b[-1] > right and words.stem[a[-1]] == words.stem[b[-1]]:
        a, b = a[:-1], b[:-1]
    return a, b


def _expand_word(words: WordTable, index: int) -> range:
    start, end = index, index + 1
    while end - start < MAX_SPAN_WORDS and _continues_compound(words, start):
        start -= 1
    while end - start < MAX_SPAN_WORDS and _continues_compound(words, end):
        end += 1
    return range(start, end)


def _continues_compound(words: WordTable, index: int) -> bool:
    """Return whether the word at `index` continues a name, number, initialism or compound noun."""
    if index == len(words.words) or words.chunks.is_start[index]:
        return False
    previous, word = words.words[index - 1 : index + 1]
    if words.cue[index - 1] == Cue.TITLE or previous.text.endswith("'s"):
        return False
    if previous.pos == word.pos == "NUM" or {previous.tag, word.tag} <= {"NNP", "NNPS"}:
        return True
    if previous.spelled and word.spelled:
        return True
    rows = words.lexicon_row[index - 1 : index], words.stem_row[index : index + 1]
    return previous.pos == word.pos == "NOUN" and load_semantic_lexicon().is_compound(*rows).item()


def _mark_pair(
    batch: Sequence[Utterance], words: WordTable, left: int, right: int, has_markup: list[bool]
) -> None:
    """Mark both sides. `has_markup` is true for a side whose sentence has emphasis markup."""
    spans = words.words[left].span, words.words[right].span
    if any(is_marked and not span for is_marked, span in zip(has_markup, spans, strict=True)):
        return
    for side, is_marked in zip(_expand_pair(words, left, right), has_markup, strict=True):
        if not is_marked and not any(words.words[index].span for index in side):
            for index in side:
                words.words[index].span = -1 - int(words.position[side[0]])
    utterance = batch[words.utterance[left]]
    pair = int(words.position[left]), int(words.position[right])
    if utterance is batch[words.utterance[right]] and pair not in utterance.contrasts:
        utterance.contrasts.append(pair)
