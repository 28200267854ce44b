import numpy as np
import pytest

import festoon
from festoon.hmm.htsvoice import read_voice
from festoon_core.errors import FestoonError
from hts_questions.files import convert_to_tree_questions, question_files
from hts_questions.generation import generate, generate_utterance_questions, merlin_questions
from hts_questions.groups import parse_groups
from hts_questions.hed import parse_questions, read_questions
from hts_questions.lint.checker import check_text
from hts_questions.matching import answer
from hts_questions.matrices import Vectoriser
from hts_questions.question import NumericQuestion
from hts_questions.semantics import MATCH_SEMANTICS
from labels.layout import DIALECTS, split_label
from labels.layout_factory import layout
from labels.table import tabulate

GROUPS_TOML = """
[phones]
Hissing = ["s", "Z", "sh"]
[sets.dependency_relation]
argument = "nsubj obj"
[ranges.j1]
short = [1, 8]
"""


def answer_by_name(questions, contexts):
    answers = answer(questions, contexts).T
    return {question.name: column for question, column in zip(questions, answers, strict=True)}


def test_generate_covers_hts_demo_questions(demo_questions, demo_contexts, demo_utterances):
    plain = layout("hts-demo", plain=True)
    contexts = demo_contexts + tabulate(demo_utterances, plain).contexts
    generated = {column.tobytes() for column in answer_by_name(generate(plain), contexts).values()}
    reference = answer_by_name(demo_questions, contexts)
    assert [name for name, column in reference.items() if column.tobytes() not in generated] == []


def test_generate_utterance_questions_covers_hts_demo(data, demo_contexts):
    reference = read_questions(data / "hts/demo/questions/questions_utt_qst001.hed")
    generated = answer_by_name(generate_utterance_questions(layout("hts-demo")), demo_contexts)
    for name, column in answer_by_name(reference, demo_contexts).items():
        assert np.array_equal(generated[name], column)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_generated_question_reads_only_its_field(utterances, dialect):
    label_layout = layout(dialect)
    contexts = tabulate(utterances, label_layout).contexts
    rows = [split_label(context) for context in contexts]
    values = {key: np.array([row[key] for row in rows]) for key in rows[0]}
    questions = generate(label_layout)
    assert {question.field_keys for question in questions} == {(key,) for key in values}
    for question, column in zip(questions, answer(questions, contexts).T, strict=True):
        [key] = question.field_keys
        field_values = values[key]
        assert not set(field_values[column]) & set(field_values[~column]), question.name
        assert question.group == label_layout[key].group


@pytest.mark.parametrize("dialect", DIALECTS)
def test_question_files_pass_checker(utterances, dialect):
    label_layout = layout(dialect)
    contexts = tabulate(utterances, label_layout).contexts
    for name, text in question_files(label_layout, parse_groups(GROUPS_TOML)).items():
        findings = check_text(text, name, contexts, label_layout)
        assert [f for f in findings if f.fault or f.kind in ("wrong field", "dead pattern")] == []


@pytest.mark.parametrize("reading", MATCH_SEMANTICS)
def test_numeric_questions_read_their_field_under_all_semantics(utterances, reading):
    table = tabulate(utterances, layout())
    numeric = [q for q in merlin_questions(table.layout) if isinstance(q, NumericQuestion)]
    expected = np.transpose([table.column(*question.field_keys) for question in numeric])
    assert np.array_equal(Vectoriser(numeric, reading).answers(table.contexts), expected)


def test_emphasis_questions_are_false_without_emphasis(utterances):
    questions = [question for question in generate(layout()) if question.group == "emphasis"]
    assert not answer(questions, tabulate(utterances[2:3], layout()).contexts).any()
    assert not answer(questions, tabulate(utterances, layout(plain=True)).contexts).any()
    table = tabulate(utterances[:1], layout())
    answers = answer_by_name(questions, table.contexts)
    assert np.array(table.phones)[answers["phone_emphasis==A"]].tolist() == ["k", "ey", "t"]
    assert np.array(table.phones)[answers["emphatic_phone==emphatic_Stop"]].tolist() == list("ktp")


@pytest.mark.parametrize("dialect", DIALECTS)
def test_published_questions_ignore_extra_fields(
    demo_utterances, dialect, demo_questions, merlin_416, stock_voice
):
    plain = tabulate(demo_utterances, layout(dialect, plain=True)).contexts
    enriched = tabulate(demo_utterances, layout(dialect)).contexts
    assert plain != enriched
    voice = [q for model in read_voice(stock_voice).iter_models() for q in model.questions]
    sets = [(voice, "hts"), (demo_questions, "hts")]
    for questions, reading in sets + [
        (read_questions(merlin_416), name) for name in MATCH_SEMANTICS
    ]:
        vectoriser = Vectoriser(questions, reading)
        assert np.array_equal(vectoriser.answers(plain), vectoriser.answers(enriched))


@pytest.mark.parametrize("dialect", DIALECTS)
def test_stock_questions_ignore_extra_fields(utterances, dialect):
    plain = tabulate(utterances, layout(dialect, plain=True))
    enriched, questions = tabulate(utterances, layout(dialect)), generate(plain.layout)
    assert np.array_equal(answer(questions, plain.contexts), answer(questions, enriched.contexts))


def test_generate_adds_group_questions(utterances):
    table = tabulate(utterances, layout())
    answers = answer_by_name(generate(table.layout, parse_groups(GROUPS_TOML)), table.contexts)
    assert np.array_equal(answers["C-Hissing"], np.isin(table.phones, ["s", "z", "sh"]))
    assert np.array_equal(answers["Num-Syls_in_Utterance==short"], table.column("j1") <= 8)
    relations = [split_label(context)["Kd"] for context in table.contexts]
    assert np.array_equal(
        answers["dependency_relation==argument"], np.isin(relations, ["nsubj", "obj"])
    )
    assert "RR-Hissing" in answers


def test_generate_skips_groups_of_disabled_features():
    questions = generate(layout(without=["syntax"]), parse_groups(GROUPS_TOML))
    assert "syntax" not in {question.group for question in questions}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[phones]\nOdd = 'aa qq'", "phones.Odd: unknown phone 'qq'"),
        ("[sets.Kdd]\na = 'obj'", r"no field 'Kdd' \(did you mean Kd"),
        ("[sets.Kd]\na = 'object'", "invalid Kd value 'object'"),
        ("[ranges.j1]\na = [5, 2]", r"ranges.j1.a: expected \[FIRST, LAST\]"),
        ("[ranges.j1]\na = [1, 900]", "HHEd can read"),
        ("[phones]\nALL-stops = 'p t k'", "never LL-"),
        ("[classes]\na = 'p t'", "classes: expected"),
        ("version = 2", "version 2"),
        ("[phones\n", "invalid TOML.*line 1"),
    ],
)
def test_generate_rejects_invalid_group(text, message):
    with pytest.raises(FestoonError, match=message):
        generate(layout(), parse_groups(text))


def test_generate_abbreviates_patterns_to_hhed_limit():
    @festoon.feature("Kx", level="word", values=range(300))
    def offset(word):
        """The offset of the word."""
        return word.start

    questions = [q for q in generate(layout(features=[offset])) if q.name.startswith("offset<=")]
    assert max(len(",".join(question.patterns)) for question in questions) < 2048
    answers = answer(questions, [f"a/Kx:{number}/Z:-1" for number in range(300)])
    assert np.array_equal(answers, np.arange(300)[:, None] <= np.arange(299))


@pytest.mark.parametrize("is_published", [False, True])
def test_question_files_extends_merlin_questions(utterances, is_published, request):
    base, table = merlin_questions(layout(plain=True)), tabulate(utterances, layout())
    if is_published:
        base = read_questions(request.getfixturevalue("merlin_416"))
    files = question_files(table.layout, parse_groups(GROUPS_TOML), base)
    merlin = parse_questions(files["merlin.hed"])
    assert merlin[: len(base)] == base
    added_names = {question.name for question in merlin[len(base) :]}
    assert {"C-Hissing", "phone_emphasis==A", "uncertainty"} <= added_names
    extended_twice = question_files(table.layout, parse_groups(GROUPS_TOML), merlin)
    assert extended_twice["merlin.hed"] == files["merlin.hed"]

    answers = answer_by_name(parse_questions(files["hts.hed"]), table.contexts)
    assert np.array_equal(answers["C-ey"], np.array(table.phones) == "ey")
    assert np.array_equal(answers["Num-Phrases_in_Utterance<=2"], table.column("j3") <= 2)


def test_convert_to_tree_questions_infers_field_keys():
    text = 'QS "a" {-aa+}\nQS "b" {/Ke:A/}\nQS "c" {-aa+,/Ke:A/}\nCQS "d" {/Ku:(\\d+)/}'
    questions = list(convert_to_tree_questions(parse_questions(text), layout()))[:4]
    assert [q.field_keys for q in questions] == [("p3",), ("Ke",), ("p3", "Ke"), ("Ku",)]
    assert [q.group for q in questions] == ["stock", "emphasis", "", "uncertainty"]
