"""Whatever table is written in whatever way, it is read back; and no bytes crash the reader."""

import contextlib
import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from prestruct_core.data.reading.read import read_table
from prestruct_core.errors import UserError

LABELS = ["red", "dark blue", "None", "a, b", "c; d", 'say "hi"', "it's", "Zürich", "<b>x</b>", "=1+1"]
CELLS = {
    "whole": st.integers(-(10**9), 10**9),
    "real": st.floats(-1e12, 1e12).map(lambda value: float(f"{value:.12g}")),
    "label": st.sampled_from(LABELS),
    "day": st.dates(pd.Timestamp("1950").date(), pd.Timestamp("2100").date()).map(
        lambda day: pd.Timestamp(day).as_unit("us")
    ),
}
seeded = settings(max_examples=40, deadline=None, derandomize=True, database=None, phases=[Phase.generate])


@st.composite
def tables(draw):
    """The first column has no gaps, so that no row is empty."""
    rows = draw(st.integers(4, 12))
    table = {"key": [100 + 7 * i for i in range(rows)]}
    for i, kind in enumerate(draw(st.lists(st.sampled_from(list(CELLS)), min_size=1, max_size=4))):
        cells = draw(st.lists(CELLS[kind], min_size=rows, max_size=rows))
        if draw(st.booleans()):
            cells[draw(st.integers(0, rows - 1))] = None
        table[f"{kind} {'abcd'[i]}"] = cells
    return table


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("tables") / "table"


def assert_read_back(path, table, **options):
    assert_frame_equal(read_table(path, **options), pd.DataFrame(table), check_dtype=False, check_exact=True)


@seeded
@given(
    tables(),
    st.sampled_from([",.", ";.", ";,", "\t.", "\t,", "|."]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["", "NA", "#N/A"]),
    st.booleans(),
)
def test_text_is_read_back(path, table, marks, line_end, quoting, encoding, gap, titled):
    def written(cell):
        return gap if cell is None else repr(cell).replace(".", marks[1]) if isinstance(cell, float) else cell

    writer = csv.writer(text := io.StringIO(), delimiter=marks[0], lineterminator=line_end, quoting=quoting)
    writer.writerows([["A title"], []] * titled + [list(table)])
    writer.writerows(map(written, cells) for cells in zip(*table.values(), strict=True))
    path.write_bytes(text.getvalue().encode(encoding))
    try:
        assert_read_back(path, table)
    except UserError as error:  # such as 1,125 alone in its column
        assert "decimal mark" in str(error)
        assert_read_back(path, table, decimal=marks[1])


@settings(seeded, max_examples=15)
@given(tables(), st.integers(0, 2))
def test_workbooks_and_parquet_are_read_back(path, table, margin):
    book = openpyxl.Workbook()
    for x, (name, cells) in enumerate(table.items(), margin + 1):
        for y, value in enumerate([name, *cells], margin + 1):
            cell = book.active.cell(y, x, value)
            cell.data_type = "s" if isinstance(value, str) else cell.data_type
    book.save(path)
    assert_read_back(path, table)
    pd.DataFrame(table).to_parquet(path)
    assert_read_back(path, table)


PIECES = [
    *",,,;\t \n\n\n\r\"'#.-12a\0é",
    "1.5",
    "NA",
    "1/2/24",
    "9:30",
    "1e999",
    "@relation r\n@attribute a real\n@data\n",
]


@settings(seeded, max_examples=100)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join).map(str.encode) | st.binary(max_size=60))
def test_any_bytes_give_a_table_or_a_message(path, content):
    path.write_bytes(content)
    with contextlib.suppress(UserError):
        table = read_table(path)
        assert table.size and table.columns.is_unique
        assert not np.isinf(table.select_dtypes("number")).any(axis=None)
