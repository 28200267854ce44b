from fnmatch import fnmatchcase

import numpy as np
from hypothesis import given, settings, strategies as st

from hts_questions.matching import LABEL_BATCH_SIZE, Matcher, answer
from hts_questions.question import Question


def match_glob(context, pattern):
    """Match on bytes as hts_engine does, with `[` as a literal."""
    return fnmatchcase(context.encode(), pattern.replace("[", "[[]").encode())


def answer_with_fnmatch(questions, contexts):
    rows = [[any(match_glob(c, p) for p in q.patterns) for q in questions] for c in contexts]
    return np.array(rows, bool).reshape(len(contexts), len(questions))


def build_question_strategy(alphabet):
    patterns = st.lists(st.text(alphabet, max_size=7), max_size=3).map(tuple)
    return st.lists(st.builds(Question, st.just("q"), patterns), max_size=12)


@settings(max_examples=300)
@given(build_question_strategy("ab**?"), st.lists(st.text("ab", max_size=8), max_size=12))
def test_answer_equals_fnmatch_on_overlapping_matches(questions, contexts):
    assert np.array_equal(answer(questions, contexts), answer_with_fnmatch(questions, contexts))


@settings(max_examples=100)
@given(
    build_question_strategy("a[\\ÿあ***??"),
    st.lists(st.text("a[\\ÿあ*?\n\0", max_size=4), max_size=12),
)
def test_answer_equals_fnmatch_on_arbitrary_text(questions, contexts):
    assert np.array_equal(answer(questions, contexts), answer_with_fnmatch(questions, contexts))


def test_answer_anchors_pattern_without_final_star():
    answers = answer([Question("two", ("*-2",))], ["a/J:14+8-2", "a/J:14+8-21"])
    assert answers.tolist() == [[True], [False]]


def test_matcher_accepts_any_batch_size():
    questions = [Question("q", (pattern,)) for pattern in ("*7*", "1*2", "??", "*1*1*1", "*")]
    contexts = [str(number) for number in range(3 * LABEL_BATCH_SIZE + 5)]
    matcher = Matcher(questions)
    assert np.array_equal(matcher.answer(contexts), answer_with_fnmatch(questions, contexts))
    assert matcher.answer([]).shape == (0, 5)
