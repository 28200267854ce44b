import pytest

from festoon_core.errors import FestoonError
from frontend.en.phones import EN_US_PHONES
from labels.formats.inputs import find_label_files, iter_label_records, list_label_inputs
from labels.label import Label


@pytest.fixture
def directory(tmp_path):
    for name in ("full/a.lab", "full/.hidden.lab", "full/nested/b.lab", "mono/a.lab"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("pau\n")
    (tmp_path / "full/all.mlf").write_text('#!MLF!#\n"*/c.lab"\nay\n.\n')
    return tmp_path


def test_find_label_files_prefers_full_and_skips_hidden_files_and_mlfs(directory):
    assert list(find_label_files(directory).values()) == ["a", "nested/b"]


def test_iter_label_records_continues_after_error(directory):
    (directory / "full/a.lab").write_text("5 1 pau\n")
    error, record = iter_label_records([directory], EN_US_PHONES)
    assert (error.location.line, record.id) == (1, "nested/b")


def test_list_label_inputs_reads_top_level_files_on_demand(directory):
    file, entry = list_label_inputs([directory, directory / "full/all.mlf"])
    assert (file.id, file.labels, file.byte_count) == ("a", None, 4)
    assert file.read_labels(EN_US_PHONES) == [Label("pau")]
    assert (entry.id, entry.read_labels(EN_US_PHONES)) == ("c", [Label("ay")])


def test_list_label_inputs_rejects_duplicate_ids(directory):
    with pytest.raises(FestoonError, match="would both be written as a"):
        list_label_inputs([directory, directory / "mono"])
