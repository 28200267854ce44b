import re
import subprocess
from dataclasses import replace

import pytest

from festoon_core.errors import FestoonError, SourceLocation
from frontend.en.phones import EN_US_PHONES
from labels.formats.base import LabelRecord
from labels.formats.mlf import MLF_HEADER
from labels.formats.registry import LABEL_FORMATS, load_label_file, read_label_record
from labels.formats.textgrid import read_textgrid
from labels.label import Label


def format_record(record, format_name):
    return LABEL_FORMATS[format_name].format_record(record, EN_US_PHONES)


def write_and_read(text, path):
    path.write_text(text)
    return read_label_record(path, EN_US_PHONES)


@pytest.mark.parametrize("name", ["lab", "mlf", "textgrid", "utt"])
def test_full_labels_round_trip_in_each_format(utt_records, tmp_path, name):
    header, path = MLF_HEADER * (name == "mlf"), tmp_path / f"a{LABEL_FORMATS[name].suffix}"
    for record in utt_records:
        text = header + format_record(replace(record, utterance=None), name)
        assert write_and_read(text, path).labels == record.labels


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("0 5 pau\n", "lab"),
        ("pau\n#\nay\n", "lab"),
        ('\n#!MLF!#\n"*/a.lab"\npau\n.\n', "mlf"),
        ("#\n0.1 125 pau\n", "xlabel"),
        ("SIGNAL: a.wav\n#\n0.1 125 pau\n", "xlabel"),
    ],
)
def test_load_label_file_detects_format_from_text(tmp_path, text, name):
    (tmp_path / "a.lab").write_text(text)
    assert load_label_file(tmp_path / "a.lab")[:2] == (LABEL_FORMATS[name], text)


def test_read_label_record_locates_errors(tmp_path):
    path = tmp_path / "a.lab"
    with pytest.raises(FestoonError, match=r"a\.lab: No such file"):
        read_label_record(path, EN_US_PHONES)
    with pytest.raises(FestoonError, match="expected one utterance, got 2"):
        write_and_read('#!MLF!#\n"a"\npau\n.\n"b"\npau\n.\n', path)
    with pytest.raises(FestoonError, match="END COLOUR PHONE") as raised:
        write_and_read("#\n0.2 125 pau\n0.1 125 ay\n", path)
    assert raised.value.location == SourceLocation(path, 3)


def test_xlabel_provides_monophones_and_seconds(tmp_path):
    text = "separator ;\nnfields 1\n#\n  0.2000 125 pau\n0.31 125 ay ; x\n"
    record = write_and_read(text, tmp_path / "a.lab")
    assert record.labels == [Label("pau", 0, 2_000_000), Label("ay", 2_000_000, 3_100_000)]
    assert record.phones == [(0, 0.2, "pau"), (0.2, 0.31, "ay")]


def test_textgrid_from_utt_has_word_tier(utt_records, tmp_path):
    (tmp_path / "a.TextGrid").write_text(format_record(utt_records[0], "textgrid"))
    words = [word.text for word in read_textgrid(tmp_path / "a.TextGrid").words if word.text]
    assert words[:5] == ["Author", "of", "the", "danger", "trail"]


def test_textgrid_edits_apply_to_full_labels(utt_records, tmp_path):
    record, path = replace(utt_records[0], utterance=None), tmp_path / "a.TextGrid"
    end, text = record.labels[3].end, format_record(record, "textgrid")
    moved = write_and_read(text.replace(f"= {end / 1e7} ", f"= {(end + 1e4) / 1e7} ", 2), path)
    assert moved.labels[3] == record.labels[3]._replace(end=end + 10_000)

    relabelled = write_and_read(text.replace('"ao"', '"AA1"', 1), path)
    assert relabelled.is_monophone
    assert relabelled.labels[1].context == "aa"


def test_festival_loads_utt_built_from_labels(utt_records, tmp_path, program):
    (tmp_path / "a.utt").write_text(format_record(replace(utt_records[0], utterance=None), "utt"))
    words = '(utt.relation.items (utt.load nil "a.utt") \'Word)'
    classes = f'(mapcar (lambda (word) (item.feat word "gpos")) {words})'
    script = f"(begin (voice_cmu_us_slt_arctic_hts) (print {classes}))"
    stdout = subprocess.check_output([program("festival"), "-b", script], cwd=tmp_path, text=True)
    assert re.findall(r"\w+", stdout)[:4] == ["content", "in", "det", "content"]


@pytest.mark.parametrize(
    ("labels", "format_name", "message"),
    [
        ([Label("pau")], "textgrid", "no times"),
        ([Label("pau", 0, 0)], "textgrid", "zero duration"),
        ([Label("pau", 0, 9), Label("aa", 5, 20)], "textgrid", "phone 2 starts before"),
        ([Label("pau", 0, 9)], "utt", "monophone"),
    ],
)
def test_format_record_rejects_unrepresentable_labels(tmp_path, labels, format_name, message):
    with pytest.raises(FestoonError, match=message):
        format_record(LabelRecord("a", tmp_path, labels), format_name)
