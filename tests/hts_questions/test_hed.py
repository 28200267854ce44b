import pytest
from hypothesis import given, strategies as st

from festoon_core.errors import FestoonError
from hts_questions.hed import format_questions, parse_questions, read_questions
from hts_questions.question import NumericQuestion, Question

VALID_TEXT = 'QS "C-a" {*-aa+*,*-h#+*}\nCQS "Seg(Fw)" {@(\\d+)_}\n'
QUESTIONS = [Question("C-a", ("*-aa+*", "*-h#+*")), NumericQuestion("Seg(Fw)", r"@(\d+)_")]


@pytest.mark.parametrize(
    "text",
    [
        VALID_TEXT,
        VALID_TEXT.replace(" ", "\t\t"),
        VALID_TEXT.replace("\n", " \n\n"),
        VALID_TEXT.replace('"', "'"),
        VALID_TEXT.replace(",", ",\n    "),
        VALID_TEXT.replace("QS", "qs").replace("Cqs", "  cqs"),
        "My questions\n# QS {old}\n// more\nRO 100 stats\n"
        + VALID_TEXT
        + 'TB 0 "s2_" {*.state[2]}\n',
        'QS C-a { "*-aa+*", "*-h#+*" } # vowels\nCQS Seg(Fw) {@(\\d+)_}',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_read_questions_accepts_syntax_and_encoding_variants(tmp_path, text, encoding):
    (tmp_path / "q.hed").write_text(text, encoding, newline="\r\n")
    assert read_questions(tmp_path / "q.hed") == QUESTIONS


@given(
    st.lists(
        st.builds(
            Question,
            st.text("aZ-_(<= 1é", min_size=1),
            st.lists(st.text("a*?/:+-#$|, é", min_size=1), min_size=1).map(tuple),
        ),
        min_size=1,
    )
)
def test_format_questions_round_trips(questions):
    assert parse_questions(format_questions(questions)) == questions


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('QS "a" {*-aa+*', "q:3: expected QS"),
        ('QS "a" {*-aa+*\nQS "b" {*-b+*}', "q:3: expected QS"),
        ('QS "a" {}', "q:3: a: no patterns"),
        ('QS "a" {*-aa+* *-b+*}', "q:3: a: missing comma or quote"),
        ('SQS "a" {*-aa+*}', "q:3: expected QS or CQS"),
        ('CQS "a" {/A:}', "q:3: a: a CQS must have one pattern"),
        ('QS "a" {' + "a" * 1001 + "}", "q:3: a: a pattern exceeds"),
    ],
)
def test_parse_questions_reports_invalid_line(line, message):
    with pytest.raises(FestoonError, match=message):
        parse_questions(VALID_TEXT + line, "q")


def test_parse_questions_rejects_text_without_questions():
    with pytest.raises(FestoonError, match="no questions"):
        parse_questions("0 50000 pau\n")


def test_read_questions_reads_published_sets(data, demo_questions, merlin_416):
    unilex = read_questions(data / "hts/merlin/questions/questions-unilex_dnn_600.hed")
    assert [len(demo_questions), len(read_questions(merlin_416)), len(unilex)] == [1483, 416, 600]


def test_parse_questions_accepts_typographic_quotes():
    assert parse_questions("QS “C-a” {“*-a+*”,‘*-b+*’}") == parse_questions(
        'QS "C-a" {*-a+*,*-b+*}'
    )


@pytest.mark.parametrize("keyword", ["SQ", "CQ", "OS", "QA"])
def test_parse_questions_rejects_misspelt_keyword(keyword):
    with pytest.raises(FestoonError, match=":2: expected QS or CQS"):
        parse_questions(f'QS "a" {{*-a+*}}\n{keyword} "b" {{*-b+*}}')
