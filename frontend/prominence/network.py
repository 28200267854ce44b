"""Inference with the prosody network, which predicts prominence and boundary levels."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from frontend.onnx import load_session
from frontend.prominence.features import WordFeatures
from frontend.syntax.batching import Span, batch_by_length, find_sentence_spans, split_span
from frontend.syntax.tagsets import TAG_INDICES
from frontend.syntax.token_encoding import encode_tokens
from frontend.utterance import Utterance, flatten_words

PROSODY_MODEL_PATH = Path(__file__).parent / "data" / "prosody.onnx"
FEATURE_COUNT, VALUES_PER_FEATURE = 11, 64
PUNCTUATION_CLASSES = ("?", "!", ".", ";:", ",-()[]")
"""The training corpus contains only the first mark of each class."""
HEAD_DISTANCE_BIN_EDGES = (-8, -4, -2, -1, 0, 1, 2, 3, 5, 9)


@lru_cache(maxsize=1024)
def _classify_punctuation(punctuation: str) -> int:
    matches = (n for n, marks in enumerate(PUNCTUATION_CLASSES, 1) if set(marks) & set(punctuation))
    return next(matches, 0)


def _encode_punctuation(utterances: Sequence[Utterance]) -> np.ndarray:
    """Return the class of the punctuation between each word and the next; 0 for none."""
    gaps = []
    for words in (utterance.words for utterance in utterances):
        openings = [*(word.opening for word in words[1:]), ""]
        gaps += [word.punctuation + opening for word, opening in zip(words, openings, strict=False)]
    return np.array(list(map(_classify_punctuation, gaps)))


def encode_inputs(
    utterances: Sequence[Utterance], features: WordFeatures
) -> tuple[np.ndarray, list[Span]]:
    """Return the inputs, (words, TOKEN_COLUMN_COUNT + FEATURE_COUNT), and each sequence's span."""
    words, punctuation = flatten_words(utterances), _encode_punctuation(utterances)
    head_distances = [
        0 if word.head < 0 else word.head - index
        for utterance in utterances
        for index, word in enumerate(utterance.words)
    ]
    columns = [
        punctuation,
        [TAG_INDICES.get(word.tag, len(TAG_INDICES)) for word in words],
        features.pos,
        features.deprel,
        features.path,
        np.digitize(head_distances, HEAD_DISTANCE_BIN_EDGES),
        features.information,
        features.relative_information / 2,
        features.inverse_information / 2,
        np.ceil((features.information - features.cached_information) / 3),  # 0 for a new word
        np.nan_to_num(features.concept_information) / 2,
    ]
    feature_ids = np.array(columns, np.int32).T.clip(0, VALUES_PER_FEATURE - 1)
    inputs = np.hstack([encode_tokens([word.text for word in words]), feature_ids])
    sentences = find_sentence_spans(utterances)
    return inputs, [span for sentence in sentences for span in split_span(sentence, punctuation)]


def predict_prosody(
    utterances: Sequence[Utterance], features: WordFeatures
) -> tuple[np.ndarray, np.ndarray]:
    """Return the probabilities of prominence levels, (words, 3), and strong breaks, (words,)."""
    inputs, spans = encode_inputs(utterances, features)
    logits = np.empty((len(inputs), 2, 3))
    for rows in batch_by_length(spans):
        logits[rows] = load_session(PROSODY_MODEL_PATH).run(None, {"tokens": inputs[rows]})[0]
    probabilities = np.exp(logits)
    probabilities /= probabilities.sum(axis=-1, keepdims=True)
    return probabilities[:, 0], probabilities[:, 1, 2]
