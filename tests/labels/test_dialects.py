"""The four dialects, and conversion between them."""

from itertools import product

import pytest

import festoon
from festoon.labels import Label, layout, tabulate
from frontend.en.phones import EN_US_PHONES
from labels.dialects import convert_dialect, detect_dialect
from labels.layout import DIALECTS


@pytest.fixture(scope="module")
def utterance():
    return festoon.FrontEnd().utterance("Oh. The *old* miller laughed; nobody else did.")


def tabulate_labels(dialect, utterance):
    return tabulate([utterance], layout(dialect)).labels(0)


@pytest.mark.parametrize(("source", "target"), list(product(DIALECTS, DIALECTS)))
def test_convert_dialect_matches_target_layout(utterance, source, target):
    labels = tabulate_labels(source, utterance)
    assert detect_dialect(label.context for label in labels) == source
    assert convert_dialect(labels, source, target, EN_US_PHONES) == tabulate_labels(
        target, utterance
    )


def test_dialects_differ_in_e5_h3_delimiter_and_edge_silence(utterance):
    first = {dialect: tabulate_labels(dialect, utterance)[1].context for dialect in DIALECTS}
    assert layout().parse(first["festival"])["e5"] == 0
    assert layout().parse(first["hts"])["e5"] == 1
    assert first["hts-demo"] == first["hts"].replace("/H:1=1@", "/H:1=1^") != first["hts"]
    assert first["merlin"].startswith("x^sil-ow+")


def test_merlin_dialect_merges_pauses_and_rounds_times(utt_records):
    utterance = utt_records[0].utterance
    hts, merlin = (tabulate([utterance], layout(name, plain=True)) for name in ("hts", "merlin"))
    assert hts.phones[:2] == ["pau", "pau"]
    assert merlin.phones[:2] == ["sil", hts.phones[2]] and merlin.phones[-1] == "sil"
    labels = merlin.labels(0)
    assert all(label.end % 50_000 == 0 for label in labels)
    assert [label.start for label in labels] == [0] + [label.end for label in labels[:-1]]
    assert len(merlin.word_indices) == len(merlin.column("p6")) == len(labels)


def test_non_english_labels_have_no_dialect():
    assert detect_dialect(["xx^xx-sil+k=o/A:xx+xx+xx"]) is None
    with pytest.raises(festoon.FestoonError, match="label 1"):
        convert_dialect([Label("pau")], "hts", "festival", EN_US_PHONES)
