"""Workbooks, Parquet, ARFF and Orange's .tab."""

import zipfile
from datetime import date, datetime, time
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pandas.testing import assert_frame_equal

from prestruct_core.data.reading import workbook
from prestruct_core.data.reading.read import read_pasted, read_source, read_table
from prestruct_core.data.roles import describe_columns
from prestruct_core.errors import UserError
from prestruct_core.steps import finish


def save_workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for cells in rows:
            sheet.append(cells)
    book.save(path)
    return path


def test_a_dressed_up_sheet_gives_its_plain_table(tmp_path):
    rows = [
        [],
        [None, "Trial 4"],
        [None, "day", "mass", "ok", "at"],
        [None, None, "kg"],
        [None, datetime(2024, 1, 31), 1.234, True, time(18, 30)],
        [None, "01.02.2024", "2,5", False, time(6)],
        [],
        [None, datetime(2024, 2, 2), "#DIV/0!", True, time(0)],
        [None, "Total", 3.734],
    ]
    reading = finish(
        read_source(save_workbook(tmp_path / "a.xlsx", Notes=[["Read me"], ["first"]], Data=rows))
    )
    expected = {
        "day": pd.date_range("2024-01-31", periods=3, unit="us"),
        "mass": [1.234, 2.5, np.nan],
        "ok": ["True", "False", "True"],
        "at": [18.5, 6, 0],
    }
    assert_frame_equal(reading.table, pd.DataFrame(expected))
    assert (reading.options.sheet, reading.options.header_row, reading.sheets) == (
        "Data",
        3,
        ("Notes", "Data"),
    )


def test_a_merged_cell_holds_for_each_of_its_rows(tmp_path):
    sites = ["Oslo", None, None, "Lyon", None, None]
    rows = [[], [None, "x", "site"], *([None, i + 0.5, site] for i, site in enumerate(sites))]
    book = openpyxl.load_workbook(save_workbook(tmp_path / "a.xlsx", Data=rows))
    book.active.merge_cells("C3:C5")
    book.active.merge_cells("C6:C7")
    book.save(tmp_path / "a.xlsx")
    assert read_table(tmp_path / "a.xlsx")["site"].fillna("").tolist() == ["Oslo"] * 3 + ["Lyon"] * 2 + [""]


def test_choice_of_sheet(tmp_path):
    path = save_workbook(
        tmp_path / "a.dat", One=[["a", "b"], [1, 2], [3, 4]], Two=[["c", "d"], *[[5, 6]] * 9], Void=[]
    )
    assert list(read_table(path)) == ["a", "b"]
    assert list(read_table(path, sheet="Two")) == ["c", "d"]
    with pytest.raises(UserError, match="One, Two"):
        read_table(path, sheet="Three")
    with pytest.raises(UserError, match="empty"):
        read_table(path, sheet="Void")


def test_opendocument(tmp_path):
    def cell(value):
        kind = "string" if isinstance(value, str) else f'float" office:value="{value}'
        return f'<table:table-cell office:value-type="{kind}"><text:p>{value}</text:p></table:table-cell>'

    rows = "".join(
        f"<table:table-row>{cell(a)}{cell(b)}</table:table-row>" for a, b in [("a", "b"), (1, 2.5)]
    )
    with zipfile.ZipFile(path := tmp_path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<x><table:table table:name="S">{rows}</table:table></x>')
    assert read_table(path).to_dict("list") == {"a": [1], "b": [2.5]}


def test_workbooks_past_the_limits_are_refused_unopened(tmp_path, monkeypatch):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["ZZ1000000"] = 1
    book.save(path := tmp_path / "far.xlsx")
    with pytest.raises(UserError, match="1,000,000 rows of 702 columns"):
        read_table(path)
    monkeypatch.setattr(workbook, "MAX_WORKBOOK_BYTES", 100)
    with pytest.raises(UserError, match="unpacks"):
        read_table(path)


def test_parquet_keeps_its_types(tmp_path):
    columns = {
        "n": [1, -200],
        "price": [Decimal("1.5"), None],
        "day": [date(2024, 1, 31), None],
        "code": ["01", "NA"],
        "ok": [True, None],
        "nested": [[1], [2]],
    }
    pq.write_table(pa.table(columns), path := tmp_path / "a.parquet")
    expected = {
        "n": [1, np.nan],
        "price": [1.5, np.nan],
        "day": np.array(["2024-01-31", "NaT"], "M8[us]"),
        "code": ["01", "NA"],
        "ok": ["True", None],
    }
    assert_frame_equal(table := read_table(path, gap_codes=["-200"]), pd.DataFrame(expected))
    assert "nested" in table.attrs["notes"][0]
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(UserError, match="damaged"):
        read_table(path)


def test_arff_dense_and_sparse():
    text = """% a comment, with 'quotes
@RELATION r
@attribute 'body mass' REAL
@attribute home {'New York', "it's, here", None}
@attribute class{1,2}
@DATA
1.5,'it\\'s, here',2
% another
?, None, 1 % and one more
{0 3, 2 2}
"""
    table = finish(read_pasted(text)).confirmed().table
    assert table["body mass"].fillna(-1).tolist() == [1.5, -1, 3]
    assert table["home"].tolist() == ["it's, here", "None", "New York"]
    assert [column.kind for column in describe_columns(table)] == ["continuous", "nominal", "nominal"]


@pytest.mark.parametrize(
    "header", ["a\tb\tname\ty\nc\t0 1\ts\td\n\t\tmeta\tclass\n", "C#a\tD#b\tmS#name\tcD#y\n"]
)
def test_orange_declares_kinds_and_roles(header):
    reading = finish(read_pasted(header + "1.5\t0\tx\t3\n?\t1\ty\t4\n2\t1\tz\t5\n"))
    columns = describe_columns(reading.table, reading.outputs, reading.weights, reading.ignored)
    assert [(column.name, column.kind, column.role) for column in columns] == [
        ("a", "continuous", "input"),
        ("b", "nominal", "input"),
        ("name", "nominal", "ignored"),
        ("y", "nominal", "output"),
    ]
    assert len(reading.table) == 3
