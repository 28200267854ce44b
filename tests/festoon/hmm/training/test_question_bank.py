import numpy as np

from festoon.hmm.training.question_bank import UNGUARDED, QuestionAnswers, QuestionBank
from hts_questions.files import convert_to_tree_questions
from hts_questions.generation import generate
from hts_questions.question import Question
from labels.layout import make_layout


def make_bank(*patterns):
    questions = [Question(pattern, tuple(pattern.split(","))) for pattern in patterns]
    layout = make_layout()
    return QuestionBank(list(convert_to_tree_questions(questions, layout)), layout)


def test_question_bank_excludes_questions_on_neutral_emphasis():
    bank = make_bank("*/Ke:0/*", "*/LKs:0/*,*/LKs:A/*", "*/Kp:aa/*", "*/Ke:A/*", "*/Kp:aaB/*")
    assert [question.name for question in bank.questions] == ["*/Ke:A/*", "*/Kp:aaB/*"]
    assert bank.compute_answers([]).guards.tolist() == [UNGUARDED, UNGUARDED]


def test_question_bank_guards_questions_on_extra_fields():
    bank = make_bank("*-aa+*", "*/Ka:1/*", "*/Ka:0/*")
    answers = bank.compute_answers(["x-aa+x/J:1-1", "x-aa+x/J:1-1/Ka:1/Z:-1"])
    assert answers.guards.tolist() == [UNGUARDED, 3, 3, UNGUARDED]
    assert answers.is_stock.tolist() == [True, False, False, False]
    assert answers.get_rows(slice(None)).tolist() == [[1, 0, 0, 0], [1, 1, 0, 1]]


def test_question_answers_agree_with_unpacked_matrix():
    matrix, rows = np.random.default_rng(0).random((4, 21)) < 0.6, np.array([3, 0])
    answers = QuestionAnswers(
        np.packbits(matrix, axis=1), np.full(21, UNGUARDED), np.ones(21, bool)
    )
    answers.clear_questions([2, 20])
    matrix[:, [2, 20]] = False
    assert np.array_equal(answers.get_rows(rows), matrix[rows])
    assert np.array_equal([answers.get_column(index, rows) for index in range(21)], matrix[rows].T)
    assert np.array_equal(answers.reduce_rows(np.bitwise_and), matrix.all(axis=0))


def test_question_bank_marks_exactly_stock_questions_as_stock():
    layout = make_layout()
    bank = QuestionBank(generate(layout), layout)
    assert bank.compute_answers([]).is_stock.tolist() == [
        q.group == "stock" for q in bank.questions
    ]
