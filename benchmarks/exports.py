"""Saving, each export and prediction, at a usual size and at ten times the rows, inputs and outputs."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.harness import Case
from prestruct_core import (
    NetworkOptions,
    Project,
    Settings,
    Structure,
    finish,
    load_project,
    new_project,
    save_project,
)

Work = Callable[[], object]
SIZES = {
    "usual": (10_000, 20, 2),
    "10x rows": (100_000, 20, 2),
    "10x inputs": (10_000, 200, 2),
    "10x outputs": (10_000, 20, 20),
}


def trained(rows: int, inputs: int, outputs: int) -> Project:
    """Two hidden layers, 32 units for each block, trained just enough to have weights."""
    from prestruct_core.project.stages import analyse, compare

    rng = np.random.default_rng(0)
    table = pd.DataFrame(x := rng.normal(size=(rows, inputs))).add_prefix("x")
    table["x0"] = rng.choice(list("abcde"), rows)
    table.loc[::50, "x1"] = np.nan
    names = list(table)
    targets = pd.DataFrame(np.tanh(x @ rng.normal(size=(inputs, outputs)))).add_prefix("y")
    project = new_project(pd.concat([table, targets], axis=1), list(targets), settings=Settings(max_order=1))
    blocks = {name: [names[i % 4 :: 4], names[:2]] for i, name in enumerate(targets)}
    network = NetworkOptions("tanh", layers=2, units=32, members=1, optimiser="adam", epochs=1)
    project = project.edit(chosen=Structure.from_blocks(names, blocks), network=network)
    return finish(compare(finish(analyse(project))))


def in_folder(write: Callable[[Path], object]) -> None:
    with TemporaryDirectory() as folder:
        write(Path(folder))


def export(part: str, size: tuple[int, int, int]) -> Work:
    from prestruct_core.export import arrays, folder, onnx_graph, report, source_files
    from prestruct_core.export.description import describe

    project = trained(*size)
    assert project.comparison
    model = project.comparison.dense
    description, masks, weights = (
        describe(model, project.columns),
        arrays.mask_arrays(model),
        arrays.weight_arrays(model),
    )
    return {
        "whole folder": lambda: in_folder(lambda path: finish(folder.export_project(project, path))),
        "npz and CSV": lambda: in_folder(lambda path: finish(arrays.write_arrays(model, weights, path, "w"))),
        "safetensors": lambda: arrays.safetensors_bytes(model, description),
        "ONNX": lambda: onnx_graph.onnx_bytes(model, description),
        "Python files": lambda: (
            source_files.numpy_source(description, weights),
            source_files.torch_source(description, weights, masks),
        ),
        "report": lambda: finish(report.report_html(project)),
    }[part]


def save_and_open(size: tuple[int, int, int]) -> Work:
    project = trained(*size)

    def work(folder: Path) -> None:
        save_project(project, folder / "project.prestruct")
        load_project(folder / "project.prestruct")

    return partial(in_folder, work)


def table_to_parquet_and_back(size: tuple[int, int, int]) -> Work:
    table = trained(*size).table

    def work(folder: Path) -> None:
        table.to_parquet(folder / "table.parquet")
        pd.read_parquet(folder / "table.parquet")

    return partial(in_folder, work)


def predict_to_csv(size: tuple[int, int, int]) -> Work:
    from prestruct_core.export.tables import write_csv
    from prestruct_core.project.new_rows import predict_rows

    project = trained(*size)

    def work(folder: Path) -> None:
        finish(write_csv(finish(predict_rows(project, project.table)).table, folder / "predictions.csv"))

    return partial(in_folder, work)


def pipeline_to_csv(size: tuple[int, int, int]) -> Work:
    """The same job with scikit-learn and pandas, on a network of the same layers."""
    from sklearn.compose import make_column_transformer
    from sklearn.impute import SimpleImputer
    from sklearn.neural_network import MLPRegressor
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    project = trained(*size)
    assert project.comparison
    table, inputs, outputs = project.table, list(project.inputs), list(project.outputs)
    numbers = make_pipeline(SimpleImputer(add_indicator=True), StandardScaler())
    network = MLPRegressor(
        hidden_layer_sizes=project.comparison.prestructured.layout.widths[1:-1],
        activation="tanh",
        tol=1e9,
        n_iter_no_change=1,
    )
    model: Any = make_pipeline(make_column_transformer((OneHotEncoder(), ["x0"]), remainder=numbers), network)
    model.fit(table[inputs][:200], table[outputs][:200])

    def work(folder: Path) -> None:
        predicted = pd.DataFrame(model.predict(table[inputs]), columns=outputs)
        pd.concat([predicted, table], axis=1).to_csv(folder / "predictions.csv", index=False)

    return partial(in_folder, work)


def cases() -> list[Case]:
    parts = ("whole folder", "npz and CSV", "safetensors", "ONNX", "Python files", "report")
    found = []
    for name, size in SIZES.items():
        note = "{:,} rows, {} inputs, {} outputs".format(*size)
        found += [Case(f"Export, {part}, {name}", partial(export, part, size), note=note) for part in parts]
        peers = {"pandas, the table alone": partial(table_to_parquet_and_back, size)}
        found.append(Case(f"Save and open, {name}", partial(save_and_open, size), peers, note=note))
        peers = {"scikit-learn and pandas": partial(pipeline_to_csv, size)}
        found.append(
            Case(f"Predict to CSV, {name}", partial(predict_to_csv, size), peers, target=2, note=note)
        )
    return found
