"""Labels in an invented phone set that shares no pause, vowel or consonant with US English."""

import pickle
from dataclasses import replace

import pytest

from festoon_core.errors import FestoonError
from frontend.language import PhoneSet
from frontend.utterance import Boundary, LexicalSyllable, Utterance, Word
from labels.check import check_labels
from labels.conversion import convert_labels
from labels.enrich import enrich
from labels.formats.base import LabelRecord
from labels.formats.registry import LABEL_FORMATS, read_label_record
from labels.layout import make_layout
from labels.spec import LabelSpec
from labels.table import tabulate

PHONE_SET = PhoneSet("invented", vowels=("A", "O"), consonants=("K", "M"), silences=("q",))
LAYOUT = make_layout(phone_set=PHONE_SET)


@pytest.fixture
def utterance():
    kamo = (LexicalSyllable(("K", "A"), 1), LexicalSyllable(("M", "O"), 0))
    shared = {"pos": "NOUN", "deprel": "root"}
    words = [
        Word("kamo", syllables=kamo, accent=True, span=1, emphasis="A", **shared),
        Word("m", syllables=(LexicalSyllable(("M",), 0),), boundary=Boundary.MAJOR, **shared),
    ]
    words[-1].pauses = 1
    return Utterance("kamo m", words, phone_ends=[index / 8 for index in range(1, 8)])


def test_layout_takes_phone_values_from_phone_set():
    assert LAYOUT["p1"].values == LAYOUT["p3"].values == ("A", "O", "K", "M", "q")
    assert LAYOUT["b16"].values == ("A", "O", "novowel")
    assert LAYOUT["RKp"].values[-4:] == ("M", "MA", "MB", "q")
    assert pickle.loads(pickle.dumps(LAYOUT)).phone_set == PHONE_SET


def test_tabulate_writes_phone_set_names(utterance):
    table = tabulate([utterance], LAYOUT)
    rows = [LAYOUT.parse(context) for context in table.contexts]
    assert table.contexts[1].startswith("x^q-K+A=M@1_2/")
    assert table.phones == [row["p3"] for row in rows] == ["q", "K", "A", "M", "O", "M", "q"]
    assert [row["b16"] for row in rows] == [None, "A", "A", "O", "O", "novowel", None]
    assert [row["Kp"] for row in rows] == ["q", "KA", "AA", "MA", "OA", "M", "q"]
    assert [row["Ko"] for row in rows] == [None, "AA", "AA", "OA", "OA", "novowel", None]
    assert [row["Ka"] for row in rows] == [0, 0, 1, 0, 0, 0, 0]


def test_tabulate_rejects_phone_outside_phone_set(utterance):
    with pytest.raises(FestoonError, match="'K' is not in the phone set radio"):
        tabulate([utterance], make_layout(plain=True))


def test_labels_convert_check_and_enrich_in_phone_set(utterance):
    labels = tabulate([utterance], LAYOUT).labels(0)
    merlin = convert_labels(labels, "merlin", phone_set=PHONE_SET)
    assert merlin == tabulate([utterance], replace(LAYOUT, dialect="merlin")).labels(0)
    assert merlin[0].phone == "sil"
    spec = LabelSpec(PHONE_SET.phones, phone_set=PHONE_SET)
    assert check_labels(labels, spec) == []
    enriched = enrich(convert_labels(labels, mono=True), utterance, LAYOUT)
    assert convert_labels(enriched, plain=True) == convert_labels(labels, plain=True)


@pytest.mark.parametrize("name", ["textgrid", "utt"])
def test_formats_round_trip_in_phone_set(utterance, tmp_path, name):
    labels = tabulate([utterance], make_layout(plain=True, phone_set=PHONE_SET)).labels(0)
    path = tmp_path / f"a.{name}"
    path.write_text(LABEL_FORMATS[name].format_record(LabelRecord("a", path, labels), PHONE_SET))
    assert read_label_record(path, PHONE_SET).labels == labels
