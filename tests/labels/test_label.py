"""HTK label files."""

import pytest
from hypothesis import given, strategies as st

from festoon_core.errors import FestoonError
from labels.label import Label, format_labels, parse_labels, read_labels

CONTEXTS = st.text("as019^+=@/:|-.;#é \\'\"", min_size=1) | st.sampled_from(["///", "1e5"])
STATES = st.none() | st.integers(2, 6)
UNTIMED_LABELS = st.lists(st.builds(Label, CONTEXTS, st.none(), st.none(), STATES), min_size=1)
TIMED_LABELS = st.lists(
    st.builds(
        Label,
        CONTEXTS,
        st.integers(-(10**6), -2) | st.integers(0, 100),
        st.integers(100, 10**12),
        STATES,
    ),
    min_size=1,
)


@given(UNTIMED_LABELS | TIMED_LABELS)
def test_labels_round_trip(labels):
    assert parse_labels(format_labels(labels)) == labels


@given(st.text("01. \nxs2[]-/\\\"'e"))
def test_parse_labels_returns_labels_or_located_error(text):
    try:
        assert parse_labels(text, "a.lab")
    except FestoonError as error:
        assert str(error).startswith("a.lab")


def test_read_labels_accepts_utf16_and_crlf(tmp_path):
    (tmp_path / "a.lab").write_bytes("   0\t50000 pau\r\n\r\n50000 90000 a\r\n".encode("utf-16"))
    assert read_labels(tmp_path / "a.lab") == [Label("pau", 0, 50000), Label("a", 50000, 90000)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no labels"),
        ("0 1 a\n0.1 0.2 b", ":2: .* not seconds"),
        ("0 5 a 5 9 b", ":1: .* line break missing"),
        ("0 5 7 9", "needs quotes"),
        ('0 5 "sil', "not closed"),
        ("0 5 a\\012", "control character"),
        ("9 a\n5 b", ":2: .* before the previous"),
        ("Author of the danger trail", "got a sentence"),
        ("0 1 a\nb", ":2: some lines have times"),
        ("5 1 a", "before it starts"),
        ("a" * 1024, "1,023 bytes"),
    ],
)
def test_parse_labels_error_names_line_and_cause(text, message):
    with pytest.raises(FestoonError, match=message):
        parse_labels(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0 5 n -71.5 NO -90\n5 9 ow -1e+02 ; 1 2", "0 5 n\n5 9 ow\n"),
        ("0 5 n no\n5 9 ow\n///\n0 9 ow oh", "0 5 n\n5 9 ow\n"),
        ("n no\now -3.5\n///\now", "n\now\n"),
        ("-1 -1 n\n-1 -1 ow", "n\now\n"),
        ("0 n\n50000 ow\n90000 120000 sil", "0 50000 n\n50000 90000 ow\n90000 120000 sil\n"),
        ("0.0 2.5e+05 n\n250000.0 299999.99 ow", "0 250000 n\n250000 300000 ow\n"),
        (
            "0 1 s2 -1 n -3 NO\n1 2 s3 -2\n2 3 s2 -1 ow -3\n3 4 s3 -2",
            "0 1 n[2]\n1 2 n[3]\n2 3 ow[2]\n3 4 ow[3]\n",
        ),
        ("0 1 s2 -1 ow -3 OH\n1 2 s4 -2\n2 3 s2 -1 sp -1", "0 2 ow\n2 3 sp\n"),
        ("0 1 ow[2] -1 OH\n1 2 ow[3] -2\n2 3 sp[2] -1", "0 2 ow\n2 3 sp\n"),
        ("0 1 a-b+c[2] a-b+c\n1 2 a-b+c[3]", "0 1 a-b+c[2]\n1 2 a-b+c[3]\n"),
        ("0 1 s2\n1 2 s3", "0 1 s2\n1 2 s3\n"),
    ],
)
def test_parse_labels_reads_scores_levels_states_and_alternatives(text, expected):
    assert format_labels(parse_labels(text)) == expected


@pytest.mark.parametrize(
    ("token", "name"),
    [
        ('"sil"', "sil"),
        ("'two words'", "two words"),
        (r"two\ words", "two words"),
        (r'"\"a"', '"a'),
        (r"\042a", '"a'),
        (r"\303\251", "é"),
        (r"r\\", "r\\"),
        ("'em", "'em"),
        ('"9"', "9"),
    ],
)
def test_parse_labels_decodes_quotes_and_escapes(token, name):
    assert parse_labels(f"0 5 {token} -1.5") == [Label(name, 0, 5)]


def test_format_labels_quotes_names_that_htk_would_misread():
    labels = map(Label, ["'em", "9", ".", "r\\", "@", "é"])
    assert format_labels(labels).split() == ['"\'em"', '"9"', '"."', r'"r\\"', "@", "é"]
