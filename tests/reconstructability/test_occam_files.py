import pytest

from prestruct_core import UserError, read_table, search_models, transmission

HEADER = ":nominal\nA,4,1,a{rule}\nB,2,1,b\nZ,2,2,z\n:data\n"
ROWS = "1 x 0\n2 y 1\n3 x 1\n. y 0\n"


@pytest.fixture
def read(tmp_path):
    def read(text, name="data.in"):
        (tmp_path / name).write_bytes(text.encode())
        return read_table(tmp_path / name)

    return read


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_file_with_every_quirk(read, line_end):
    lines = [
        "\ufeff# a study",
        ":action\t",
        "nonsense",
        ":unheard-of",
        "7",
        ":nominal",
        "the result\t,2,2,Z # the output comes first",
        "ID,0,0,id",
        "time, 3, 1, TS\t",
        "time again,3,1,ts1",
        "\t",
        ":no-frequency",
        ":data",
        "# Z ID Ts Ts1",
        " yes 1001,1\t1",
        "no 1002 1.0 . 2.5 ignored",
        ":test",
        "no,,1003 1 1 3",
    ]
    table = read(line_end.join(lines), "study.txt")
    assert table.to_dict("list") == {
        "the result": ["yes", "no", "no"],
        "time": ["1", "1.0", "1"],
        "time again": ["1", ".", "1"],
        "frequency": [1, 2.5, 3],
    }
    models = search_models(table, levels=1, screen=False)
    assert models.model.tolist() == ["IV:Z", "IV:TsZ", "IV:Ts1Z"]
    assert models.pct_C[0] == pytest.approx(100 * 2.5 / 3.5)
    assert models.pct_C_test.tolist() == [100, 0, 0]
    assert transmission(table).percent.tolist() == pytest.approx([100] * 3)
    assert search_models(table[::-1], levels=1, screen=False).pct_C_test.tolist() == [100, 0, 0]


@pytest.mark.parametrize(
    ("rule", "a", "z"),
    [
        ("exclude(.)", ["1", "2", "3"], "011"),
        ("2", None, "1"),
        ("[1(1,3)]", None, "01"),
        ("[low(1,2);high(3)]", ["low", "low", "high"], "011"),
        ("[ 1(1, 2); 2(2, 3) ; 3(*)]", ["1", "1", "2", "3"], "0110"),
    ],
)
def test_rebinning(read, rule, a, z):
    table = read(HEADER.format(rule=f",{rule}") + ROWS)
    assert (table.A.tolist() if "A" in table else None, "".join(table.Z)) == (a, z)


@pytest.mark.parametrize(("types", "bottom"), [("111", "IVI"), ("222", "IVI"), ("212", "IV:A:Z")])
def test_types_decide_the_outputs(read, types, bottom):
    header = "".join(f"{name},4,{kind},{name}\n" for name, kind in zip("ABZ", types, strict=True))
    assert search_models(read(f":nominal\n{header}:data\n{ROWS}")).model[0] == bottom


def test_many_numeric_states_stay_nominal_and_unpooled(read):
    rows = "".join(f"{i} {i % 2}\n" for i in range(40))
    assert search_models(read(f":nominal\nA,40,1,a\nZ,2,2,z\n:data\n{rows}")).dDF.tolist() == [0, 39]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER.format(rule="") + "1 x 0\n\n2 y\n", "Line 8: this row has 2 values"),
        (HEADER.format(rule="") + ROWS + "1 w 0\n", "Line 10: “w” is one value too many for “B”"),
        (HEADER.format(rule="") + "1 x 0 -2\n", "Line 6: “-2”"),
        (HEADER.format(rule="") + "1 x 0 many\n", "Line 6: “many”"),
        (HEADER.format(rule=""), "Line 5: no rows"),
        (HEADER.format(rule="") + ROWS + ":nominal\n", "Line 10: only one :test"),
        (HEADER.format(rule=",[1(1),2(2)]") + ROWS, "Line 2: .* not a rebinning rule"),
        (HEADER.format(rule=",9") + ROWS, "leave no data row"),
        (":nominal\nA,2,1,a\n", "without a :data line"),
        (":nominal\nA,2,1\n:data\n1\n", "Line 2: a variable needs four fields"),
        (":nominal\nA,two,1,a\n:data\n1\n", "Line 2: the cardinality"),
        (":nominal\nA,2,3,a\n:data\n1\n", "Line 2: the type"),
        (":nominal\nA,2,1,a\nB,2,1,A\n:data\n1 1\n", "Line 3: .* already taken on line 2"),
    ],
)
def test_a_malformed_file_gets_the_line_and_the_cause(read, text, message):
    with pytest.raises(UserError, match=message):
        read(text)
