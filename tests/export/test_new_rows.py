from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from prestruct_core import (
    NetworkOptions,
    UserError,
    complete,
    finish,
    load_project,
    new_project,
    save_project,
)
from prestruct_core.cli import main
from prestruct_core.data.reading.result import ReadOptions
from prestruct_core.project.new_rows import FLAG_COLUMN, predict_rows

X, LABEL, BIG = "x <script>", "it's", '=big"'


def test_columns_match_by_name_and_rows_keep_their_order(trained):
    new = pd.DataFrame({"id": ["c", "a", "b"], LABEL: ["02", "01", "01"], X: [0.5, 1.5, 0.25]}, [9, 9, 1])
    predictions = finish(predict_rows(trained, new))
    table = predictions.table
    assert list(table)[:2] == ["size", BIG] and list(table["id"]) == ["c", "a", "b"]
    assert list(table["size"]) == pytest.approx([6, 3, 0.5], abs=0.2)
    assert list(table[BIG]) == ["нет", "=yes", "нет"]
    assert list(table[f"P({BIG} = =yes)"].round()) == [0, 1, 0]
    assert (predictions.n_outside, predictions.scores) == (0, ())


def test_a_name_may_be_retyped_unless_two_columns_could_be_meant(trained):
    new = pd.DataFrame({"X_<SCRIPT>": [0.5], "It's": ["02"]})
    predictions = finish(predict_rows(trained, new))
    assert predictions.table["size"][0] == pytest.approx(6, abs=0.2)
    assert "“It's” as “it's”" in predictions.summary[1]
    with pytest.raises(UserError, match="lacks: “it's”"):
        finish(predict_rows(trained, new.assign(**{"IT'S": "01"})))


def test_rows_unlike_any_training_row_are_flagged(trained):
    new = pd.DataFrame({X: [1, 2.5, -1, np.nan, 1], LABEL: ["01", "01", "other", "01", None]})
    assert list(finish(predict_rows(trained, new)).table[FLAG_COLUMN]) == ["", X, f"{X}; {LABEL}", "", LABEL]


def test_the_outputs_that_are_present_are_scored(trained):
    new = pd.DataFrame({X: [0.5, 1.5, 1], LABEL: "01", "size": [4, 7, np.nan]})
    predictions = finish(predict_rows(trained, new))
    (score,) = predictions.scores
    assert score.rmse == pytest.approx(np.sqrt((3**2 + 4**2) / 2), abs=0.15)
    assert list(predictions.table["size (actual)"][:2]) == [4, 7]
    (score,) = finish(
        predict_rows(trained, new.drop(columns="size").assign(**{BIG: ["нет", "нет", None]}))
    ).scores
    assert (score.output, score.accuracy) == (BIG, 0.5)


def test_cells_mean_what_they_meant_in_training(trained):
    project = replace(trained, read_options=ReadOptions(gap_codes=("-200",)))
    clean = pd.DataFrame({X: [0.5, np.nan], LABEL: ["02", "01"]})
    expected = finish(predict_rows(project, clean)).table[["size", FLAG_COLUMN]]
    for other in ({X: [0.5, -200], LABEL: [2, 1]}, {X: ["0.5", "-200"], LABEL: [2.0, 1.0]}):
        assert finish(predict_rows(project, pd.DataFrame(other))).table[list(expected)].equals(expected)


def test_what_cannot_be_predicted_is_named(trained):
    with pytest.raises(UserError, match=r"lacks: “x <script>”, “it's”\.$"):
        finish(predict_rows(trained, pd.DataFrame({"z": [1]})))
    with pytest.raises(UserError, match="row 2 of this table has “tall”"):
        finish(predict_rows(trained, pd.DataFrame({X: ["1", "tall"], LABEL: "01"})))
    with pytest.raises(UserError, match="Train it first"):
        finish(predict_rows(trained.edit(comparison=None), trained.table))


def test_fit_and_predict_on_the_command_line(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    a, b = np.random.default_rng(0).random((2, 200))
    pd.DataFrame({"a": a, "b": b, "y": 10 * a}).to_csv("table.csv", index=False)
    fit = ["fit", "table.csv", "--outputs", "y", "--out", "out", "--seed", "3", "--layers", "1"]
    assert main(fit) == 0
    assert load_project("out/project.prestruct").settings.seed == 3
    (tmp_path / "new.csv").write_text("a\n0.5\n")
    predict = ["predict", "out/project.prestruct", "new.csv", "--out", "predicted.csv"]
    assert main(predict) == 0
    assert list(pd.read_csv("predicted.csv")["y"]) == pytest.approx([5], abs=0.05)
    capsys.readouterr()
    for command in (fit, predict):
        assert main(command) == 1 and "--overwrite" in capsys.readouterr().err
    assert main([*predict, "--overwrite"]) == 0
    assert main([*predict[:-1], "new.csv", "--overwrite"]) == 1
    assert (tmp_path / "new.csv").read_text() == "a\n0.5\n"


def test_fit_takes_the_inputs_and_the_split_and_a_potts_network_can_be_sampled(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    a = np.random.default_rng(0).random(200)
    pd.DataFrame({"a": a, "leak": a, "day": range(200), "y": a}).to_csv("table.csv", index=False)
    choices = ["--inputs", "a", "--split-by", "day", "--held-out", "0.1", "--activation", "potts"]
    assert main(["fit", "table.csv", "--outputs", "y", "--out", "out", *choices]) == 0
    project = load_project("out/project.prestruct")
    assert project.inputs == ("a",) and list(project.analysis.test_rows) == list(range(180, 200))
    pd.DataFrame({"a": [0.5] * 2_000}).to_csv("new.csv", index=False)
    assert main(["predict", "out/project.prestruct", "new.csv", "--out", "drawn.csv", "--sampled"]) == 0
    drawn = pd.read_csv("drawn.csv")["y"]
    assert drawn.nunique() > 1 and drawn.mean() == pytest.approx(0.5, abs=4 * drawn.sem() + 0.01)


@pytest.mark.parametrize(
    ("cell", "expected"), [("None", 0), ("007", 10), ("7", 10), ("MALE", 20), ("true", 30)]
)
def test_a_short_file_is_read_as_the_training_file_was(labelled, cell, expected, tmp_path):
    (tmp_path / "new.csv").write_text(f"label,x\n{cell},0.5\n")
    assert (
        main(["predict", str(labelled), str(tmp_path / "new.csv"), "--out", str(tmp_path / "out.csv")]) == 0
    )
    predicted = pd.read_csv(tmp_path / "out.csv")
    assert predicted["y"][0] == pytest.approx(expected + 0.5, abs=0.3) and predicted[FLAG_COLUMN].isna().all()


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    x = np.random.default_rng(0).random(120)
    table = pd.DataFrame(
        {"label": ["None", "007", "male", "TRUE"] * 30, "x": x, "y": x + np.arange(120) % 4 * 10}
    )
    project = new_project(table, ["y"]).edit(network=NetworkOptions(layers=1, members=1))
    save_project(finish(complete(project)), path := tmp_path_factory.mktemp("labels") / "project.prestruct")
    return path
