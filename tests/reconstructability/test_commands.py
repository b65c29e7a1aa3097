import json
from pathlib import Path

import pytest

from prestruct_core.cli import main

OCCAM = Path(__file__).parent / "occam"
FOUR = str(OCCAM / "four_inputs.in")


@pytest.fixture
def xor(tmp_path):
    (tmp_path / "xor.csv").write_text(
        'left,"right, really",lit,n\n0,0,no,30\n0,1,yes,30\n1,0,yes,30\n1,1,no,30\n'
    )
    return str(tmp_path / "xor.csv")


def printed_json(capsys, *words):
    assert main([*words, "--json"]) == 0
    return json.loads(capsys.readouterr().out, parse_constant=pytest.fail)


def test_transmission_with_weights(capsys, xor):
    rows = printed_json(capsys, "transmission", xor, "--outputs", "lit", "--weights", "n")
    assert [(row["inputs"], round(row["bits"], 9)) for row in rows] == [
        (["left"], 0),
        (["right, really"], 0),
        (["left", "right, really"], 1),
    ]
    assert rows[2]["p_value"] < 1e-30


def test_score_answers_in_the_order_asked(capsys):
    expected = json.loads((OCCAM / "four_inputs.json").read_text())["models"][::-4]
    rows = printed_json(capsys, "score", FOUR, *(f"--model={model['model']}" for model in expected))
    assert [row["dLR"] for row in rows] == pytest.approx([model["dLR"] for model in expected])


def test_search_takes_the_outputs_from_the_file(capsys):
    rows = printed_json(capsys, "search", FOUR, "--levels", "4", "--width", "2")
    assert [row["model"] for row in rows if "BIC" in row["best"]] == ["IV:ABZ:CZ"]
    assert max(row["level"] for row in rows) == 4


def test_tables_show_the_rule(capsys, xor):
    assert main(["score", xor, "--outputs", "lit", "--weights", "n", "--model", "top", "--tables"]) == 0
    output = capsys.readouterr()
    assert ["0", "1", "30", "yes", "100.0000"] in [line.split()[:5] for line in output.out.splitlines()]
    assert "Rightrea = right, really" in output.err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["transmission", "absent.csv", "--outputs", "y"], "absent.csv"),
        (["transmission", FOUR, "--outputs", "Y"], "no column “Y”"),
        (["transmission", FOUR, "--bins", "1"], "bins"),
        (["score", FOUR, "--model", "IV:QZ"], "“Q”"),
        (["search", FOUR, "--width", "0"], "width"),
    ],
)
def test_a_mistake_ends_with_one_message(capsys, words, message):
    assert main(words) == 1
    output = capsys.readouterr()
    assert message in output.err
    assert (output.out, output.err.count("\n")) == ("", 1)
