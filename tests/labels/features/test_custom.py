"""Custom features, from Python and from annotation tables."""

import pickle

import pytest

import festoon
from festoon.labels import layout, tabulate


@pytest.fixture(scope="module")
def utterance():
    return festoon.FrontEnd(contrast=False).utterance('Anna sang. "Go," Anna said.', "a1")


def compute_phone_values(utterance, source, key):
    custom_layout = layout(features=[source])
    return [
        custom_layout.parse(context)[key]
        for context in tabulate([utterance], custom_layout).contexts
    ]


def compute_word_values(utterance, source, key):
    words = festoon.describe(utterance, layout(features=[source]))["words"]
    return [word["features"][key] for word in words]


@pytest.mark.parametrize(
    ("level", "function", "expected"),
    [
        ("phone", lambda phone: phone.position, [None, 0, 0, 1, 0, 1, 2, None]),
        ("syllable", lambda syllable: syllable.position, [None, 0, 1, 1, 0, 0, 0, None]),
        ("word", lambda word, utt: utt.words.index(word), [None, 0, 0, 0, 1, 1, 1, None]),
        ("phrase", lambda phrase: len(phrase.words), [None, 2, 2, 2, 2, 2, 2, None]),
        ("utterance", lambda utterance: len(utterance.words), [5] * 8),
    ],
)
def test_feature_receives_unit_of_its_level(utterance, level, function, expected):
    declared = festoon.feature("Kq", level=level, values=range(9))(function)
    assert compute_phone_values(utterance, declared, "Kq")[:8] == expected


def test_feature_neighbours_skip_pauses(utterance):
    quoted = festoon.feature("Kq", level="word", values=(0, 1), neighbours=True)(lambda w: w.quoted)
    assert compute_phone_values(utterance, quoted, "RKq")[:9] == [0, 0, 0, 0, 1, 1, 1, 1, 0]


@pytest.mark.parametrize(
    ("key", "values", "message"),
    [
        ("K-q", (0, 1), "letters and digits"),
        ("B", (0, 1), "stock fields"),
        ("Ke", (0, 1), "already belongs"),
        ("Kq", (-1, 1), "stock question"),
        ("Kq", ("a_b",), "stock question"),
        ("Kq", (0.5,), "quantise"),
        ("Kq", ("x",), "undefined"),
        ("Kq", range(10**12), "1000 values"),
        ("Kq", ("a" * 700,), "limit of 1,000 bytes"),
    ],
)
def test_layout_rejects_invalid_declaration(key, values, message):
    with pytest.raises(festoon.FestoonError, match=message):
        layout(features=[festoon.feature(key, level="word", values=values)(lambda word: None)])


@pytest.mark.parametrize(
    ("compute_value", "message"), [(lambda: 1 / 0, "ZeroDivision"), (lambda: 7, "7")]
)
def test_feature_error_names_feature_and_utterance(utterance, compute_value, message):
    @festoon.feature("Kq", level="word", values=(0, 1))
    def failing(word):
        return compute_value()

    with pytest.raises(festoon.FestoonError, match=rf"failing \(Kq\), utterance a1: .*{message}"):
        compute_phone_values(utterance, failing, "Kq")


def test_layout_pickles_with_unpicklable_feature_file(utterance, tmp_path):
    (tmp_path / "custom.py").write_text(
        "import threading, festoon\n"
        "LOCK = threading.Lock()\n"
        "@festoon.feature('Kq', level='word', values=(0, 1))\n"
        "def locked(word):\n"
        "    return LOCK.locked()\n"
    )
    unpickled = pickle.loads(pickle.dumps(layout(features=[tmp_path / "custom.py"])))
    assert "/Kq:0/" in tabulate([utterance], unpickled).contexts[1]


def test_layout_includes_entry_point_features(tmp_path, monkeypatch):
    (tmp_path / "lab_features.py").write_text(
        "import festoon\n"
        "@festoon.feature('Kq', level='word', values=(0, 1))\n"
        "def short(word):\n"
        "    return len(word.text) < 4\n"
    )
    (tmp_path / "lab-1.dist-info").mkdir()
    (tmp_path / "lab-1.dist-info/METADATA").write_text("Name: lab\nVersion: 1\n")
    (tmp_path / "lab-1.dist-info/entry_points.txt").write_text(
        "[festoon.features]\nlab = lab_features\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert layout().extra_features[-1].key == "Kq"
    phones = festoon.labels.parse_labels("pau\nhh\nay\npau\n")
    assert "/Kq:1/" in festoon.labels.enrich(phones, festoon.FrontEnd().utterance("Hi"))[1].context


@pytest.mark.parametrize(
    "table",
    [
        "id\tindex\tword\tKq\na1\t2\tsang\tverb\na1\t4\tAnna\tname\n",
        "My notes\r\n\r\nID;Index;Kq\r\na1;2;verb\r\n;;\r\na1;4.0;name\r\nother;1;verb\r\n",
        'id,word,Kq\na1,sang,"verb"\na1,ANNA,name\n',
    ],
)
def test_annotation_table_matches_words_by_utterance(utterance, tmp_path, table):
    (tmp_path / "notes.csv").write_text(table, encoding="utf-8-sig")
    assert compute_word_values(utterance, tmp_path / "notes.csv", "Kq") == [
        None,
        "verb",
        None,
        "name",
        None,
    ]


def test_annotation_table_without_ids_matches_every_occurrence(utterance, tmp_path):
    (tmp_path / "notes.tsv").write_text("word\tKq\nanna\t3\n")
    assert compute_word_values(utterance, tmp_path / "notes.tsv", "Kq") == [3, None, None, 3, None]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("id,index,word,Kq\na1,2,Anna,1\n", "csv:2: word 2 is 'sang'"),
        ("id,index,Kq\na1,9,1\n", "csv:2: no such word"),
        ("word,Kq\nanna,0.5\n", "letters and digits"),
        ("word,Kq\nanna,1\nAnna,2\n", "csv:3: 'anna' already"),
        ("anna,1\n", "expected a header"),
    ],
)
def test_annotation_table_rejects_invalid_rows(utterance, tmp_path, table, message):
    (tmp_path / "notes.csv").write_text(table)
    with pytest.raises(festoon.FestoonError, match=message):
        compute_word_values(utterance, tmp_path / "notes.csv", "Kq")


def test_layout_accepts_single_feature_source_and_group(tmp_path):
    (tmp_path / "t.csv").write_text("word,Kf\ngo,1\n")
    keys = {
        f.key for f in layout(features=str(tmp_path / "t.csv"), without="syntax").extra_features
    }
    assert "Kf" in keys and "Kd" not in keys


FEATURE_SOURCE = """import festoon, offsets
@festoon.feature("Kq", level="word", values=range(99))
def total(word):
    return {} + offsets.OFFSET
"""


def test_layout_loads_current_file_and_sibling_modules(utterance, tmp_path, monkeypatch):
    pickles = {}
    for name, base, offset in [("a", 10, 1), ("a", 20, 1), ("a", 20, 2), ("b", 30, 3)]:
        (tmp_path / name).mkdir(exist_ok=True)
        monkeypatch.chdir(tmp_path / name)
        (tmp_path / name / "f.py").write_text(FEATURE_SOURCE.format(base))
        (tmp_path / name / "offsets.py").write_text(f"OFFSET = {offset}")
        assert compute_word_values(utterance, "f.py", "Kq")[0] == base + offset
        pickles[base + offset] = pickle.dumps(layout(features="f.py"))
    # A worker executes the source that the layout was built from, with the current offsets.py.
    assert "/Kq:12/" in tabulate([utterance], pickle.loads(pickles[11])).contexts[1]
