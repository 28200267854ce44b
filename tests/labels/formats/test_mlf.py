import pytest
from hypothesis import given, strategies as st

from festoon_core.errors import FestoonError
from labels.formats.mlf import MLF_HEADER, format_mlf_entry, read_mlf
from labels.label import Label, format_labels

CONTEXTS = st.from_regex(r"[a-z][a-z0-9^+=@/:|-]{0,30}", fullmatch=True)
STATES = st.none() | st.integers(2, 6)
UNTIMED_LABEL = st.builds(Label, CONTEXTS, st.none(), st.none(), STATES)
TIMED_LABEL = st.builds(Label, CONTEXTS, st.integers(0, 100), st.integers(100, 10**12), STATES)
IDS = st.from_regex(r'[a-z][a-z0-9._" \\-]{0,9}', fullmatch=True)


@given(
    st.dictionaries(IDS, st.lists(TIMED_LABEL, min_size=1) | st.lists(UNTIMED_LABEL, min_size=1))
)
def test_mlf_round_trips(tmp_path_factory, utterances):
    path = tmp_path_factory.getbasetemp() / "all.mlf"
    entries = (format_mlf_entry(id, format_labels(labels)) for id, labels in utterances.items())
    path.write_text(MLF_HEADER + "".join(entries))
    assert read_mlf(path) == utterances


def test_read_mlf_strips_hvite_scores_and_windows_directories(tmp_path):
    (tmp_path / "a.mlf").write_text('#!MLF!#\n"C:\\data\\a.rec"\n0 5 sil -5.2\n5 9 hh -6e1 HI\n.\n')
    assert read_mlf(tmp_path / "a.mlf") == {"a": [Label("sil", 0, 5), Label("hh", 5, 9)]}


def write_and_read(directory, body):
    (directory / "all.mlf").write_text(MLF_HEADER + body)
    return {id: labels[0].context for id, labels in read_mlf(directory / "all.mlf").items()}


def test_read_mlf_decodes_patterns_and_skips_repeated_header(tmp_path):
    body = f"\"*/caf\\303\\251.lab\"\nk\n.\n{MLF_HEADER}'*/b c.rec'\nb\n///\np\n.\n"
    assert write_and_read(tmp_path, body) == {"café": "k", "b c": "b"}


def test_read_mlf_distinguishes_equal_names_by_directory(tmp_path):
    body = '"/db/ann/a.lab"\nn\n.\n"/db/bo/a.lab"\nb\n.\n"/db/bo/c.lab"\nk\n.\n'
    assert write_and_read(tmp_path, body) == {"ann/a": "n", "bo/a": "b", "c": "k"}


@pytest.mark.parametrize(
    ("definition", "expected"),
    [
        ('"*" -> "my labs"', {"b": "b"}),
        ('"*.lab" => "my labs"', {"b": "b", "c": "c"}),
        ('"*/c*" => "my labs"', {"c": "c"}),
    ],
)
def test_read_mlf_searches_directories_in_order(tmp_path, definition, expected):
    (tmp_path / "my labs/nested").mkdir(parents=True)
    for name in ("a.lab", "b.lab", "b.wav", "nested/c.lab"):
        (tmp_path / "my labs" / name).write_text(name[-5])
    body = f'"*/a.lab"\nfirst\n.\n{definition}\n"*/d.lab"\nlast\n.\n'
    assert write_and_read(tmp_path, body) == {"a": "first", **expected, "d": "last"}


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('"*" -> "absent"\n', "mlf:2: the directory absent does not exist"),
        ('"*/a.lab"\nn\n"*/b.lab"\nb\n.\n', "mlf:2: entry a lacks its terminating"),
        ('"*/a.lab"\nn\n.\n"*/a.lab"\nb\n.\n', "mlf:5: duplicate id a"),
        ("a.lab\nn\n.\n", "mlf:2: expected a quoted file name"),
    ],
)
def test_read_mlf_rejects_invalid_definition(tmp_path, body, message):
    with pytest.raises(FestoonError, match=message):
        write_and_read(tmp_path, body)
