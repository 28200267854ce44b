import pytest
from hypothesis import given, strategies as st

from festoon_core.errors import FestoonError
from frontend.pronunciation.hash_table import HashTable, write_hash_table

LINE = st.text(st.characters(codec="utf-8", exclude_characters="\t\n"), max_size=8)


@given(entries=st.dictionaries(LINE, LINE, max_size=5), other_key=LINE)
def test_hash_table_round_trips(tmp_path_factory, entries, other_key):
    path = tmp_path_factory.getbasetemp() / "words.table"
    write_hash_table(path, entries)
    table = HashTable(path)
    assert all(table.get(key) == entries.get(key) for key in [*entries, other_key])


def test_hash_table_rejects_other_version(tmp_path):
    (tmp_path / "old.table").write_bytes(b"festoon table 0\n")
    with pytest.raises(FestoonError, match="version"):
        HashTable(tmp_path / "old.table")
