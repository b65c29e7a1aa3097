import csv
import errno
import runpy
import sys
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import onnxruntime
import pandas as pd
import pytest

from prestruct_core import Constraints, NetworkOptions, Structure, UserError, complete, finish, new_project
from prestruct_core.export.folder import export_project
from prestruct_core.export.tables import clipboard_text, write_csv


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_both_networks_predict_after_export_as_before(trained, folder):
    for model, place in (
        (trained.comparison.prestructured, folder),
        (trained.comparison.dense, folder / "dense"),
    ):
        exported = runpy.run_path(place / "model.py")["predict"](trained.table)
        np.testing.assert_allclose(exported["size"], model.predict(trained.table)["size"], atol=1e-4)


@pytest.mark.parametrize("rows", [1, 3])
def test_outputs_keep_their_order_and_their_unlike_units(rows, tmp_path):
    x = np.linspace(-1, 1, 120)
    table = pd.DataFrame({"x": x, "y1": 1e5 + 1e4 * x, "y2": -0.001 * x})
    project = new_project(table, ["y1", "y2"]).edit(network=NetworkOptions(layers=1, members=1))
    finish(export_project(finish(complete(project)), tmp_path))
    new = np.array([[0.5], [-0.25], [0.0]])[:rows]
    y1, y2 = onnxruntime.InferenceSession(tmp_path / "model.onnx").run(None, {"x": new})
    np.testing.assert_allclose(np.hstack([(y1 - 1e5) / 1e4, y2 / -0.001]), np.hstack([new, new]), atol=0.02)


@pytest.mark.parametrize("optimiser", ["adam", "sgd", "edbd"])
def test_pruned_weights_are_exactly_zero(trained, optimiser, tmp_path):
    options = NetworkOptions(
        "sigmoid", layers=2, units=2, members=1, optimiser=optimiser, epochs=5, decay=0.1
    )
    finish(export_project(finish(complete(trained.edit(network=options))), tmp_path))
    weights = np.load(tmp_path / "weights.npz")
    for key, mask in np.load(tmp_path / "masks.npz").items():
        assert (mask == 0).any() and not weights[key][mask == 0].any() and weights[key].any()


def test_the_report_needs_no_other_file_and_names_stay_text(trained, folder):
    tags, attributes, texts = set(), set(), []

    class Reader(HTMLParser):
        handle_data = texts.append

        def handle_starttag(self, tag, pairs):
            tags.add(tag)
            attributes.update(dict(pairs))

    Reader().feed((folder / "report.html").read_text("utf-8"))
    assert "svg" in tags and not tags & {"script", "i"} and not attributes & {"src", "href"}
    for text in (*trained.table, trained.name, trained.comparison.verdict, "seed 7", "300 rows"):
        assert text in "".join(texts)


def test_the_script_repeats_what_was_clicked(trained, tmp_path, monkeypatch):
    x, label, noise = trained.inputs
    columns = (replace(trained.columns[0], edges=(np.float64(0.5), 1.0)), *trained.columns[1:])
    chosen = Structure.from_blocks(trained.inputs, {"size": [[x], [label]], '=big"': [[x, noise]]})
    clicked = trained.edit(
        columns=columns,
        chosen=chosen,
        sizes=((chosen.relations[0], 2),),
        constraints=Constraints(forbidden=frozenset({(noise, "size")})),
    )
    clicked = finish(complete(clicked))
    finish(export_project(clicked, tmp_path))
    monkeypatch.setattr(sys, "argv", ["analysis.py"])
    repeated = runpy.run_path(str(tmp_path / "analysis.py"))["project"]
    assert (repeated.columns, repeated.structure, repeated.constraints) == (
        columns,
        chosen,
        clicked.constraints,
    )
    assert (repeated.comparison.prestructured.parameters == clicked.comparison.prestructured.parameters).all()


def test_masks_before_training_replace_an_old_export_only_when_told_to(trained, tmp_path):
    finish(export_project(trained, tmp_path))
    (tmp_path / "notes.txt").write_text("mine")
    before, untrained = contents(tmp_path), trained.edit(comparison=None)
    with pytest.raises(UserError, match="already holds"):
        finish(export_project(untrained, tmp_path))
    assert contents(tmp_path) == before
    finish(export_project(untrained, tmp_path, overwrite=True, with_project=False))
    left = {path.name for path in tmp_path.rglob("*") if path.is_file()}
    assert left == {"masks.npz", "masks_layer1.csv", "masks_layer2.csv", "notes.txt", "project.prestruct"}
    assert (tmp_path / "masks_layer1.csv").read_bytes() == before[tmp_path / "masks_layer1.csv"]


@pytest.mark.parametrize("failing", ["write_bytes", "replace", "cancel"])
def test_a_failed_or_cancelled_export_leaves_the_old_one_whole(trained, failing, tmp_path, monkeypatch):
    finish(export_project(trained, tmp_path))
    (tmp_path / "masks.npz").write_text("old")
    before, steps = contents(tmp_path), export_project(trained, tmp_path, overwrite=True)
    if failing == "cancel":
        for _ in range(8):
            next(steps)
        steps.close()
    else:
        real = getattr(Path, failing)

        def fail_on_one_file(path, argument):
            if path.parts[-2:] == ("dense", "model.py"):
                raise OSError(errno.ENOSPC, "No space left on device")
            return real(path, argument)

        monkeypatch.setattr(Path, failing, fail_on_one_file)
        with pytest.raises(UserError, match="No space left"):
            finish(steps)
    assert contents(tmp_path) == before


def test_tables_keep_their_values_and_hold_no_formula(tmp_path, monkeypatch):
    monkeypatch.setattr("prestruct_core.export.tables.CELLS_PER_STEP", 6)
    table = pd.DataFrame(
        {
            "@name": ["=1+1", " -x", "-3", 'a,"b"\n语', None],
            "n": [-1.5, 0.1 + 0.2, np.nan, 1e-30, 2],
            "t": pd.to_datetime(["2024-02-01"] * 5),
        }
    )
    finish(write_csv(table, tmp_path / "t.csv"))
    with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        saved = list(csv.reader(file))
    for rows in (saved, list(csv.reader(clipboard_text(table).splitlines(True), delimiter="\t"))):
        names, numbers, times = zip(*rows, strict=True)
        assert names == ("'@name", "'=1+1", "' -x", "-3", 'a,"b"\n语', "")
        np.testing.assert_array_equal([float(cell or "nan") for cell in numbers[1:]], table["n"])
        assert times[1] == "2024-02-01"
