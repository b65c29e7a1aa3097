"""Text files as people save them. Each gives the clean file's table, or a message that names the cause."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from prestruct_core.data import limits
from prestruct_core.data.reading import blocks, read
from prestruct_core.data.reading.read import read_pasted, read_source, read_table
from prestruct_core.data.reading.result import ReadOptions
from prestruct_core.errors import UserError
from prestruct_core.steps import Progress, finish

NAN = np.nan
NAMES = "site,mass,count\n"
ROWS = "Malmö,1.5,1200\nLyon,-2.25,7\nMalmö,,30\nLyon,4,41\nLyon,0.5,52\nMalmö,6,63\n"
CLEAN = pd.DataFrame(
    {
        "site": ["Malmö", "Lyon", "Malmö", "Lyon", "Lyon", "Malmö"],
        "mass": [1.5, -2.25, NAN, 4, 0.5, 6],
        "count": [1200, 7, 30, 41, 52, 63],
    }
)
TEXT = NAMES + ROWS
EUROPEAN = TEXT.replace(",", ";").replace(".", ",")
SAME = {
    "clean": TEXT,
    "windows line ends": TEXT.replace("\n", "\r\n"),
    "old mac line ends": TEXT.replace("\n", "\r"),
    "no last line end": TEXT.strip(),
    "tabs": TEXT.replace(",", "\t"),
    "markdown": "".join(
        f"| {line.replace(',', ' | ')} |\n" for line in (NAMES + ":--,---:,-----\n" + ROWS).split()
    ),
    "bars": TEXT.replace(",", "|"),
    "blank after separator": TEXT.replace(",", ", "),
    "blank before quote": TEXT.replace(",1200", ', "1,200"'),
    "decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("1200", "1.200"),
    "thousands blanks": EUROPEAN.replace("1200", "1\u202f200"),
    "thousands commas": TEXT.replace("1200", '"1,200"'),
    "one decimal comma": TEXT.replace("0.5", '"0,5"'),
    "typographic minus": TEXT.replace("-", "−"),
    "brackets": TEXT.replace("-2.25", "(2.25)"),
    "currency": TEXT.replace(",1.5", ",$1.5").replace(",-2", ",-$2"),
    "separator hint": "sep=;\n" + EUROPEAN,
    "title": "Survey of 2024\n\n" + TEXT,
    "padded title": "Survey,,\n,,\n" + TEXT,
    "comments": "# made by: a, b\n# on: 2024\n" + TEXT,
    "details": "Exported,2024-01-05\nBy,lab 3\n\n" + TEXT,
    "commented names": "# " + TEXT,
    "group names": "Place,Measured,\n" + TEXT,
    "units": NAMES + "-,kg,1/m2\n" + ROWS,
    "one unit": NAMES + ",kg,\n" + ROWS,
    "total": TEXT + "Total,9.75,1393\n",
    "unnamed total": TEXT + ",9.75,1393\n",
    "summary and source": TEXT + "\nMean,1.95,232\nSum,9.75,1393\nSource: the lab\n",
    "subtotal": TEXT.replace("Lyon,4,", "Subtotal,-0.75,1237\nLyon,4,"),
    "names again": TEXT.replace("Lyon,4,", NAMES + "Lyon,4,"),
    "empty rows": TEXT.replace("Lyon,4,", "\n,,\n  \nLyon,4,") + ",,\n",
    "empty columns": "".join(f",{line},,\n" for line in TEXT.splitlines()),
    "separator after rows only": NAMES + ROWS.replace("\n", ",\n"),
    "decomposed accents": TEXT.replace("ö", "o\u0308", 1),
    "retyped label": TEXT.replace("Lyon", " LYON ", 1),
    "aligned": CLEAN.to_string(index=False, na_rep=""),
    "aligned with gaps named": CLEAN.to_string(index=False),
    **{
        f"gap {gap}": TEXT.replace(",,", f",{gap},")
        for gap in ("NA", "?", "-", "None", "#DIV/0!", "inf", "lost")
    },
}


@pytest.fixture
def saved(tmp_path):
    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


def pasted(text, **options):
    return finish(read_pasted(text, ReadOptions(**options)))


def column(*cells, **options):
    text = "x\tn\n" + "".join(f"{cell}\t{i % 2}\n" for i, cell in enumerate(cells))
    return pasted(text, **options).confirmed().table["x"]


@pytest.mark.parametrize("form", SAME)
def test_a_resaved_file_gives_the_clean_table(saved, form):
    assert_frame_equal(read_table(saved(SAME[form])), CLEAN)


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("utf-8-sig", "größe"),
        ("utf-8", "👨‍💻✅℃"),
        ("utf-16", "größe"),
        ("utf-16-le", "größe"),
        ("cp1252", "température"),
        ("cp1252", "T (°C)"),
        ("cp1251", "температура"),
    ],
)
def test_encodings(saved, encoding, name):
    table = read_table(saved(f"{name},b\n1,2\n3,4\n".encode(encoding)))
    assert table.to_dict("list") == {name: [1, 3], "b": [2, 4]}


def test_a_late_byte_of_another_encoding_is_named(saved, monkeypatch):
    monkeypatch.setattr(read, "START_BYTES", 200)
    path = saved(("a,b\n" + "x,1\n" * 100 + "é,2\n").encode("cp1252"))
    with pytest.raises(UserError, match="encoding"):
        read_table(path)
    assert read_table(path, encoding="cp1252")["a"].iloc[-1] == "é"


def test_a_late_decimal(saved):
    table = read_table(saved("x,y\n" + "1,2\n" * 30_000 + "2.5,3\n"))
    assert (len(table), table["x"].iloc[-1]) == (30_001, 2.5)


@pytest.mark.parametrize(
    "labels",
    [
        ("None", "Some", "None"),
        ("EU", "NA", "AS"),
        ("+", "-", "+"),
        ("AA", "Aa", "aa"),
        ("Co", "CO", "Na"),
        ("N1", "N2", "N3"),
    ],
)
def test_labels_that_look_like_something_else_stay(labels):
    assert column(*labels).tolist() == list(labels)


def test_levels_that_are_mostly_numbers_stay_labels():
    assert set(column(*["2", "3", "4"] * 50, *["5more"] * 6)) == {"2", "3", "4", "5more"}


def test_a_few_stray_cells_leave_numbers_numbers_and_are_named():
    reading = pasted("x,y\n" + "".join(f"{'oops' if i in (0, 40) else i % 5},{i}\n" for i in range(100)))
    assert reading.table["x"].isna().tolist() == [i in (0, 40) for i in range(100)]
    assert "2 cells" in reading.notes[0] and "“oops” in row 1" in reading.notes[0]


def test_one_column_with_decimal_commas():
    assert pasted("mass\n1,5\n2,25\n3\n4,5\n").table.to_dict("list") == {"mass": [1.5, 2.25, 3, 4.5]}


@pytest.mark.parametrize(("name", "cell"), [("date", 20240131), ("Date Egg", 45322), ("start_date", 45322)])
def test_numbers_under_the_name_of_a_date_are_dates(name, cell):
    table = pasted(f"{name},price\n{cell},{cell}\n,1\n{cell - 1},2\n").table
    assert table[name].dropna().astype(str).tolist() == ["2024-01-31", "2024-01-30"]
    assert table["price"][0] == cell


def test_a_line_break_in_a_cell_is_no_open_quote():
    table = pasted('a,b\n1,"one,\ntwo"\n2,three\n3,four\n').confirmed().table
    assert table["b"].tolist() == ["one, two", "three", "four"]


def test_units_in_cells():
    assert column("1.5 kg", "2kg", "3 kg").tolist() == [1.5, 2, 3]
    assert column("5%", "12.5 %", "7%").tolist() == [5, 12.5, 7]


def test_a_cell_in_another_unit_is_not_taken_at_face_value():
    assert column(*[f"{i}.5 kg" for i in range(9)], "500 g").isna().tolist() == [False] * 9 + [True]


def test_long_identifiers_keep_their_digits():
    assert column("12345678901234567", "12345678901234568").nunique() == 2


def test_a_short_row_is_filled_and_its_line_named():
    reading = pasted("a,b,c\n1,2,3\n\n4,5\n7,8,9\n").confirmed()
    assert_frame_equal(reading.table, pd.DataFrame({"a": [1, 4, 7], "b": [2, 5, 8], "c": [3, NAN, 9]}))
    assert "line 4" in reading.notes[0]


def test_blocks_agree_with_one_pass_and_count_lines(monkeypatch):
    rows = [f'{i},"two\nlines, {i % 3}",{i / 4}' for i in range(1_500)]
    rows[1_200] = '1200,"two\nlines, 0"'
    text = "a,b,c\n" + "\n".join(rows)
    whole = pasted(text)
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 100)
    steps = []
    pieces = finish(read_pasted(text), steps.append)
    assert_frame_equal(pieces.table, whole.table)
    assert pieces.table["a"].tolist() == list(range(1_500))
    assert "line 2402" in pieces.notes[0]
    assert sum(isinstance(step, Progress) and step.message == "Reading rows" for step in steps) > 4


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n1,2\n3,4,5\n6,7\n8,9\n", "Line 3: more cells"),
        ("a b c\n1 2 3\n10 20\n4 5 6\n7 8 9\n", "Line 3: too few"),
        ("a;b\n1.234;5\n2.345;6\n", "“1.234”.*decimal"),
        ("a\tb\n1,234\t5\n2,345\t6\n", "“1,234”.*decimal"),
        ("day,b\n01/02/2024,5\n03/04/2024,6\n", "“01/02/2024”.*day_first"),
        ("oops,2.5,1.25\n1.5,2.5,3.5\n2.5,1.5,0.5\n3,1,2\n", "Line 1.*header_row"),
        ('a,b,c,d\n1,2,3,"x\n4,5,6,y\n7,8,9,z\n', "quote.*line 2"),
        ("a,b\n1,5,2,5\n2,5,3,5\n4,1,5,5\n", "Line 1.*commas mark decimals"),
        ("a,b\n1,2\n3,4\n5,6\n\nc,d\n7,8\n9,10\n", "Line 2, 3, 4.*another table"),
        ("a,b\n", "no rows"),
        ("", "empty"),
        (",,\n,,\n", "empty"),
        ('{"a": [1, 2]}', "JSON"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4, "no text"),
        (b"PK\x03\x04 cut short", "damaged"),
    ],
)
def test_what_cannot_be_read_surely_names_its_cause(saved, text, cause):
    with pytest.raises(UserError, match=cause):
        read_table(saved(text))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UserError, match="nowhere"):
        read_table(tmp_path / "nowhere.csv")


def test_options_settle_doubts():
    assert column("1,234", "2,345", decimal=",").tolist() == [1.234, 2.345]
    assert column("1.234", "2.345", decimal=",").tolist() == [1234, 2345]
    assert column("01/02/2024", "03/04/2024", day_first=False).dt.month.tolist() == [1, 3]
    assert column("01/02/2024", "03/04/2024", day_first=True).dt.month.tolist() == [2, 4]
    assert column("01", "1", labels=["x"]).tolist() == ["01", "1"]
    assert pasted("a,b\n1,2\n3,4\n5,6\n", header_row=2).table.to_dict("list") == {"1": [3, 5], "2": [4, 6]}
    assert pasted("a,b\nc,d\n", header_row=0).table.shape == (2, 2)
    assert pasted("a:b\n1:2\n", separator=":").table.to_dict("list") == {"a": [1], "b": [2]}


@pytest.mark.parametrize(
    "option", [{"decimal": ";"}, {"separator": "::"}, {"header_row": 99}, {"encoding": "x"}]
)
def test_bad_options_are_refused(saved, option):
    with pytest.raises(UserError):
        read_table(saved(TEXT), **option)


def test_gap_codes_are_pointed_out_and_then_applied():
    text = "a;b\n1,5;-200\n-200,0;3\n-200;-200\n2;4\n"
    assert pasted(text).likely_gap_codes == ("-200",) and "If -200 means" in pasted(text).notes[0]
    assert pasted(text, gap_codes=[-200]).table.sum().tolist() == [3.5, 7]


@pytest.mark.parametrize(
    "dates",
    [
        ("2024-01-31", "2024-02-01 18:30"),
        ("31/01/2024", "01/02/2024 18:30:00"),
        ("1/31/24", "2/1/24 6:30 PM"),
        ("31.01.2024", "01.02.2024 18.30.00"),
        ("31 Jan 2024", "February 1, 2024 18:30"),
        ("2024-01-31T01:00+01:00", "2024-02-01T18:30:00Z"),
    ],
)
def test_dates(dates):
    assert column(*dates).tolist() == [pd.Timestamp("2024-01-31"), pd.Timestamp("2024-02-01 18:30")]


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("1,2,3\n4,5,6\n7,8,9\n", ["column 1", "column 2", "column 3"], 3),
        ("1,2,3\n2,1,1\n3,3,2\n1,1,2\n", ["column 1", "column 2", "column 3"], 4),
        ("a,1.5\nb,2.5\nc,3.5\n", ["column 1", "column 2"], 3),
        ("x,u\ny,v\nx,v\ny,u\n", ["column 1", "column 2"], 4),
        ("a,?,1\nb,2,2\na,3,3\nb,4,4\n", ["column 1", "column 2", "column 3"], 4),
        ("0,1,2\n0.5,0.1,0.7\n0.2,0.9,0.4\n", ["0", "1", "2"], 2),
        ("land,2019,2020\na,5,6\nb,7,9\nc,6,4\nd,5,5\n", ["land", "2019", "2020"], 4),
        ("id,400.5,401,402\n1,3,4,5\n2,6,7,9\n", ["id", "400.5", "401", "402"], 2),
        ("a,b,a,a (2)\n1,2,3,4\n", ["a", "b", "a (3)", "a (2)"], 1),
        (",a,b\n0,5,6\n1,7,8\n2,9,1\n", ["row", "a", "b"], 3),
        ('"a" "b"\n"1" 5 6\n"2" 7 8\n"3" 9 1\n', ["row", "a", "b"], 3),
        ("L,,R,\nx,y,x,y\n1,2,3,4\n5,6,7,8\n", ["L x", "L y", "R x", "R y"], 2),
        ("T,m,s\n1,2,3\n4,5,6\n", ["T", "m", "s"], 2),
        ("Run,7\nBy,me\n\nx,y\n1,2\n4,5\n6,7\n", ["x", "y"], 3),
        ("x,y\nm,kg\n1,2\n4,5\n6,7\n", ["x", "y"], 3),
        ("# of rooms,% lost\n1,2\n4,5\n", ["# of rooms", "% lost"], 2),
        ("kind,mass\na,\nb,2\nb,3\n", ["kind", "mass"], 3),
        ("kind,size\nred,large\n", ["kind", "size"], 1),
        ("kind,x,y\nred,1,\n", ["kind", "x", "y"], 1),
        ("dose level\n1\n2\n3\n", ["dose level"], 3),
        ("x,y\n1,2\n2,4\n3,6\n", ["x", "y"], 3),
        ("stat,y\nlow,1\nmid,2\nhigh,5\nmax,9\n", ["stat", "y"], 4),
        (
            "body mass  home town  age\n      1.5  New York     3\n     12.5  Oslo        14\n",
            ["body mass", "home town", "age"],
            2,
        ),
        ('1.0   8  30.\t"a b"\n12.0  4  ?  \t"c d"\n', ["column 1", "column 2", "column 3", "column 4"], 2),
    ],
)
def test_which_line_holds_the_names(text, names, rows):
    table = pasted(text).confirmed().table
    assert (list(table), len(table)) == (names, rows)


def test_the_first_lines_say_what_they_were_taken_for():
    head = pasted("Title\n" + NAMES + "-,kg,n\n" + ROWS).head
    assert [line.use for line in head[:4]] == ["skipped", "names", "skipped", "data"]


def test_a_table_past_the_limits_is_refused_before_it_is_read(saved, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 4_000)
    monkeypatch.setattr(limits, "MAX_CELLS", 50_000)
    steps = []
    with pytest.raises(UserError, match="limit is 50,000 cells"):
        finish(read_source(saved("a,b\n" + "1,2\n" * 100_000)), steps.append)
    assert all(step.message != "Reading rows" for step in steps)
    with pytest.raises(UserError, match="20,001 columns"):
        read_table(saved((",".join(["1"] * 20_001) + "\n") * 2))
