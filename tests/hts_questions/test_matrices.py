import re

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from festoon_core.errors import FestoonError
from hts_questions.hed import parse_questions, read_questions
from hts_questions.matrices import Vectoriser
from hts_questions.question import NumericQuestion
from labels.label import Label, read_labels

SINGLE_QUESTION = Vectoriser(parse_questions('QS "a" {-a+}'))


def test_vectoriser_equals_nnmnkwii(data, merlin_416):
    directory, vectoriser = data / "hts/nnmnkwii", Vectoriser(read_questions(merlin_416))
    phones = np.fromfile(directory / "arctic_a0001_phone_416.f32", np.float32).reshape(-1, 416)
    frames = np.fromfile(directory / "arctic_a0001_frame_425.f32", np.float32).reshape(-1, 425)
    states = read_labels(directory / "arctic_a0001_state.lab")
    assert np.array_equal(
        vectoriser.phones(read_labels(directory / "arctic_a0001_phone.lab")), phones
    )
    assert np.array_equal(vectoriser.phones(states), phones)
    assert np.array_equal(vectoriser.frames(states), frames)


@settings(max_examples=200)
@given(
    st.lists(st.tuples(st.text("-+1", max_size=2), st.text("-+1", max_size=2)), max_size=5),
    st.lists(st.text("-+0129é", max_size=7), max_size=8),
)
def test_numeric_answers_equal_regex_search(affixes, contexts):
    questions = [NumericQuestion("q", rf"{prefix}(\d+){suffix}") for prefix, suffix in affixes]
    regexes = [rf"{re.escape(prefix)}(\d+){re.escape(suffix)}" for prefix, suffix in affixes]
    expected = [
        [float(match[1]) if (match := re.search(regex, context)) else -1 for regex in regexes]
        for context in contexts
    ]
    assert Vectoriser(questions).answers(contexts).tolist() == expected


@pytest.mark.parametrize(
    ("line", "hts", "merlin", "nnmnkwii"),
    [
        ('QS "q" {-a+}', 0, 1, 1),
        ('QS "q" {*-?+*}', 1, 1, 0),
        ('QS "ALL-a" {*-a+*}', 1, 0, 0),
        ('QS "LL-h" {h^}', 0, 0, 0),
        (r'CQS "q" {-(\d+)}', 21, 21, 3),
        (r'CQS "q" {/A:([\d\.]+)-}', 0.5, 0.5, 0.5),
        (r'CQS "q" {/B:([-\d]+)/}', -4, -4, -4),
        (r'CQS "q" {/C:([-\d]+)/}', -50, -50, -50),
    ],
)
def test_vectoriser_applies_each_programs_semantics(line, hts, merlin, nnmnkwii):
    for reading, expected in {"hts": hts, "merlin": merlin, "nnmnkwii": nnmnkwii}.items():
        vectoriser = Vectoriser(parse_questions(line), reading)
        assert vectoriser.answers(["ch^b-a+c/A:0.5-3/B:-4/J:8-21"]).item() == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ('QS "q" {*-?+*}', 1),
        ('QS "q" {*/J:?-*,*/J:??-*}', 1),
        (r'CQS "q" {/?:-(\d+)/}', 4),
        ('QS "C-ALL-a" {*-a+*}', 1),
        ('QS "LL-Syl" {/B:-4/}', 1),
        ('QS "LL-h" {h^}', 0),
        ('QS "LL-schwa" {@^}', 0),
    ],
)
def test_vectoriser_default_leaves_no_valid_pattern_unmatchable(line, expected):
    vectoriser = Vectoriser(parse_questions(line))
    assert vectoriser.answers(["ch^b-a+c@^/A:0.5-3/B:-4/J:8-21"]).item() == expected


def test_frames_supports_phone_level_labels():
    labels = [
        Label("x-a+b", 0, 110_000),
        Label("a-b+x", 110_000, 110_000),
        Label("-c+", 110_000, 150_000),
    ]
    expected = [[1, 0.5, 1, 2], [1, 1, 0.5, 2], [0, 1, 1, 1]]
    assert SINGLE_QUESTION.frames(labels, "minimal_phoneme").tolist() == expected
    assert SINGLE_QUESTION.frames(labels, "none", frame_shift=10_000).shape == (15, 1)
    coarse_coding = SINGLE_QUESTION.frames(labels)[0, 1:4]
    assert coarse_coding == pytest.approx([0.997, 0.460, 0.044], abs=0.001)


@pytest.mark.parametrize(
    ("labels", "subphone", "message"),
    [
        ([Label("a")], None, "no times"),
        ([Label("a", 0, 50_000)], "full", "state level"),
        ([Label("a", 0, 10**17)], None, "exceed the 4 GB limit"),
        ([Label("a", 0, 1, 2), Label("a", 1, 2, 4)], None, r"label 2 should be state \[3\]"),
    ],
)
def test_frames_rejects_unsuitable_labels(labels, subphone, message):
    with pytest.raises(FestoonError, match=message):
        SINGLE_QUESTION.frames(labels, subphone)
