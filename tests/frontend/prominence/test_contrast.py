"""Contrast detection with the bundled model."""

import numpy as np
import pytest
from hypothesis import given, strategies as st

from frontend.pipeline import FrontEnd
from frontend.prominence.contrast.alignment import ZERO_OFFSET, compute_alignment_features
from frontend.prominence.contrast.detector import ContrastDetector
from frontend.prominence.contrast.word_table import WordPairs, WordTable
from frontend.syntax.stage import parse
from frontend.text.document import read_utterance

FRONT_END = FrontEnd()


def format_emphasis(utterance):
    return " ".join(f"{w.text}:{w.emphasis}" for w in utterance.words if w.emphasis != "0")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I chose the black one, not the white one.", "black:A white:B"),
        ("They sell cheap cars, not expensive ones.", "cheap:A expensive:B"),
        ("He moved to New York, not New Jersey.", "York:A Jersey:B"),
        ("We drove to Las Vegas, not Seattle.", "Las:A Vegas:A Seattle:B"),
        ("It costs $40, not $50.", "forty:A fifty:B"),
        ("Call the FBI, not the CIA.", "F:A B:A I:A C:B I:B A:B"),
        ("He didn't take the train; he took the bus.", "train:A bus:B"),
        ("Mary is rich but John is poor.", "Mary:A rich:B John:A poor:B"),
        ("It was Henry. No, it was Edward.", "Henry:A Edward:A"),
    ],
)
def test_detector_emphasizes_both_sides(text, expected):
    assert format_emphasis(FRONT_END.utterance(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "I bought apples, oranges and pears.",
        "John, my brother, is a doctor.",
        "Tom and Jerry ran up and down the stairs.",
        "She did not go to the party because she was ill.",
        "Hi.",
        "The",
    ],
)
def test_detector_ignores_neutral_text(text):
    utterance = FRONT_END.utterance(text)
    assert (format_emphasis(utterance), utterance.contrasts) == ("", [])


def test_detector_records_contrast_pairs():
    assert FRONT_END.utterance("Mary is rich but John is poor.").contrasts == [(0, 4), (2, 6)]


def test_contrast_option_disables_detector():
    assert format_emphasis(FrontEnd(contrast=False).utterance("He wanted Kate, not Paul.")) == ""


def test_detector_skips_sentence_with_emphasis_markup():
    utterance = FRONT_END.utterance("*He* wanted Kate, not Paul. We drink tea, not coffee.")
    assert format_emphasis(utterance) == "He:A tea:A coffee:B"


def test_detector_marks_previous_sentence_of_document():
    sentences = FRONT_END.document('"It was Henry."\n\n"No, it was Edward."')
    assert list(map(format_emphasis, sentences)) == ["Henry:A", "Edward:A"]


def test_detector_does_not_pair_separate_utterances():
    batch = [read_utterance("It was Henry."), read_utterance("No, it was Edward.")]
    FRONT_END.annotate_utterances(batch)
    assert list(map(format_emphasis, batch)) == ["", ""]


def test_detector_finds_pairs_throughout_long_sentence():
    utterance = FRONT_END.utterance("we want tea, not coffee; " * 400)
    assert len(utterance.contrasts) > 350


def test_find_contrasts_accepts_empty_batch():
    assert ContrastDetector().find_contrasts([]) == []


WORDS = "not but no instead of rather than the red blue tea coffee I you went is FBI 40 , . ? ;"


@given(st.lists(st.lists(st.sampled_from(WORDS.split()), max_size=12), min_size=1, max_size=4))
def test_find_contrasts_is_independent_of_batch(lines):
    batch = [read_utterance(" ".join(["Tea", *words])) for words in lines]
    parse(batch)
    detector = ContrastDetector()
    contrasts = detector.find_contrasts(batch)
    assert contrasts == [detector.find_contrasts([utterance])[0] for utterance in batch]
    for utterance, pairs in zip(batch, contrasts, strict=True):
        assert all(0 <= left < right < len(utterance.words) for left, right in pairs)


def test_emphasis_level_none_disables_detector():
    text = '<speak>I want <emphasis level="none">tea</emphasis>, not coffee.</speak>'
    assert format_emphasis(FRONT_END.utterance(text)) == ""


def test_alignment_feature_counts_heads_from_matching_word():
    utterance = read_utterance("He slept on the floor of the hut rather than on the bed.")
    parse([utterance])
    floor, hut, bed = 4, 7, 12
    pairs = WordPairs(np.array([floor, hut]), np.array([bed, bed]))
    aligned = compute_alignment_features(WordTable([utterance]), pairs, np.arange(2))[
        "aligned by word"
    ]
    assert (aligned.values - ZERO_OFFSET).tolist() == [0, 1]
