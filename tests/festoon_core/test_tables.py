"""Parsing delimited tables."""

import csv
import io

import pytest
from hypothesis import given, strategies as st

from festoon_core.errors import FestoonError
from festoon_core.tables import Row, escape_cell, parse_rows, parse_table

CELLS = st.text('ab ,;"\n').map(lambda text: f"x{text}")


@pytest.mark.parametrize("separator", ",;")
@given(rows=st.lists(st.lists(CELLS, min_size=1, max_size=4), max_size=5))
def test_parse_rows_inverts_csv_writer(rows, separator):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator, lineterminator="\n").writerows(rows)
    assert [row.cells for row in parse_rows(buffer.getvalue(), separator, "a.csv")] == rows


@pytest.mark.parametrize("later_rows", ["", "\n", "\nc,Fine.\n", '\nc,"Yes, fine."\nd,Bye.'])
def test_parse_rows_names_line_of_unclosed_quote(later_rows):
    with pytest.raises(FestoonError, match=r"a\.csv:2: a quotation mark is not closed"):
        parse_rows(f'a,Hello.\nb,"Who is it?{later_rows}', ",", "a.csv")


def test_parse_table_skips_title_and_empty_rows():
    rows = parse_table('My prompts\n\nID;Text\n;\na;"One\ntwo"\nb;Three\n', ["id"], "a.csv")
    assert rows == [Row(3, ["ID", "Text"]), Row(5, ["a", "One\ntwo"]), Row(7, ["b", "Three"])]


def test_escape_cell_disables_formula_and_line_breaks():
    assert escape_cell("=SUM(1)\tand\nmore") == "'=SUM(1) and more"
