"""Each exported model is run as its user would run it, on a network with every awkward part."""

import copy
import json
import runpy
import subprocess
import sys

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest

from prestruct_core.data.columns import Column
from prestruct_core.data.encoding import Encoding, GapFeature, LabelFeature, NumberFeature, Target
from prestruct_core.data.values import as_numbers
from prestruct_core.export.description import describe
from prestruct_core.export.folder import write_network
from prestruct_core.network.layout import Block, Layout
from prestruct_core.network.model import Model
from prestruct_core.steps import finish
from prestruct_core.structure.structure import Structure

OFFSET, LABEL, CODE, TIME, UNUSED = 'it\'s """far"""\\', "<b>класс</b>\n{{ 1 }}", "class", "t0", "not used"
NUMBER, CLASS, GRADE = "=温度", "import", "import probabilities"
LABELS = ("'); raise SystemExit('", "=1+1", "é\\n")
COLUMNS = (Column(TIME, "time"),)
ENCODING = Encoding(
    (
        NumberFeature(UNUSED, UNUSED, (0, 1), (0, 1), 0),
        NumberFeature(OFFSET, OFFSET, (1e12 - 1e4, 1e12 + 1e4), (-1e4, 1e4), 0.25),
        NumberFeature(OFFSET, "bent", (1e12 - 1, 1e12, 1e12 + 0.5), (-1, 0.5, 1), -0.5),
        GapFeature(OFFSET, "gap"),
        LabelFeature(LABEL, "first", LABELS[:1]),
        LabelFeature(LABEL, "pooled", LABELS[1:]),
        LabelFeature(LABEL, "no label", ("",)),
        LabelFeature(CODE, "4", ("4",)),
        LabelFeature(CODE, "0.1", ("0.1", "")),
        NumberFeature(TIME, TIME, (19723.0, 19723.001), (-1, 1), 0),
    ),
    (Target(NUMBER, mean=1e9, scale=0.01), Target(CLASS, LABELS), Target(GRADE, ("1", "20"))),
    (),
)
INPUTS = (UNUSED, OFFSET, LABEL, CODE, TIME)
NETWORKS = [("tanh", 1), ("sigmoid", 2), ("relu", 2), ("potts", 1), ("potts", 2)]


def awkward_model(activation, depth):
    blocks = (
        Block((1, 2, 3, 9), (0,), (3, 2)[:depth], 0),
        Block((1, 2, 3, 9), (0,), (2, 4)[:depth], 0),
        Block((4, 5, 6, 7, 8, 9), (0, 1, 2, 3, 4, 5), (5, 3)[:depth], 1),
    )
    layout = Layout(10, 6, blocks if depth else (), activation)
    mixed = [(LABEL, CODE, TIME)] * bool(depth)
    feeds = {NUMBER: [(OFFSET, TIME)] * bool(depth) + mixed, CLASS: mixed, GRADE: mixed}
    parameters = np.random.default_rng(0).normal(0, 1, layout.n_parameters).astype(np.float32)
    return Model(Structure.from_blocks(INPUTS, feeds), ENCODING, layout, parameters)


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(1)
    table = pd.DataFrame(
        {
            TIME: pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.uniform(-10, 100, 200), "s").round("ms"),
            CODE: rng.choice([4, 0.1, 7, -200], 200),
            LABEL: rng.choice([*LABELS, "unseen", "?"], 200),
            OFFSET: 1e12 + rng.normal(size=200),
        }
    )
    table.loc[5:8, OFFSET] = [np.inf, -200, -200, -np.inf]
    return table.mask(rng.random(table.shape) < 0.1)


@pytest.fixture(scope="module", params=[*NETWORKS, ("tanh", 0)], ids=str)
def exported(request, tmp_path_factory):
    model, folder = awkward_model(*request.param), tmp_path_factory.mktemp("network")
    finish(write_network(model, describe(model, COLUMNS, ("-200", "?")), folder))
    return model, folder


def assert_agrees(model, table, predictions, probabilities):
    expected = model.predict(table.mask(table.isin([-200, "?"])))
    assert list(predictions) == [NUMBER, CLASS, GRADE]
    np.testing.assert_allclose(predictions[NUMBER], expected[NUMBER], rtol=0, atol=1e-4 * 0.01)
    assert list(predictions[CLASS]) == [LABELS[i] for i in expected[CLASS].argmax(axis=1)]
    assert list(predictions[GRADE]) == [(1, 20)[i] for i in expected[GRADE].argmax(axis=1)]
    for name in (CLASS, GRADE):
        np.testing.assert_allclose(probabilities[name], expected[name], atol=2e-5)


@pytest.mark.parametrize("rows", [1, 200])
def test_onnxruntime_agrees(exported, table, rows):
    model, folder = exported
    onnx.checker.check_model(folder / "model.onnx", full_check=True)
    session = onnxruntime.InferenceSession(folder / "model.onnx")
    assert tuple(given.name for given in session.get_inputs()) == model.structure.used_inputs
    table = table[: rows if session.get_inputs() else 1]
    raw = {name: as_numbers(cells) for name, cells in table.items()}
    raw[LABEL] = table[LABEL].fillna("").to_numpy(object)
    results = session.run(None, {name: raw[name][:, None] for name in model.structure.used_inputs})
    names = [output.name for output in session.get_outputs()]
    assert [result.shape for result in results[:3]] == [(len(table), 1)] * 3
    predictions = {name: result[:, 0] for name, result in zip(names[:3], results, strict=False)}
    assert_agrees(model, table, predictions, {CLASS: results[3], GRADE: results[4]})


@pytest.mark.parametrize(
    "stored",
    [
        lambda table: table,
        lambda table: table[:1],
        lambda table: table.astype({CODE: "Float64", LABEL: "string", OFFSET: "Float64"}),
        lambda table: table.assign(**{TIME: table[TIME].dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")}),
        lambda table: table.astype("str"),
        lambda table: table.to_dict("list"),
    ],
    ids=["frame", "one row", "nullable", "time zone", "text", "lists"],
)
def test_numpy_source_agrees_however_the_columns_are_stored(exported, table, stored):
    model, folder = exported
    module, columns = runpy.run_path(folder / "model.py"), stored(table)
    rows = table[: len(columns[CODE])]
    assert_agrees(model, rows, module["predict"](columns), module["predict_proba"](columns))


def test_numpy_source_needs_numpy_alone_and_no_other_file(tmp_path):
    """A network small enough to work out by hand: y = 10 + 2 * (3 * tanh(2 * x / 4 + 0.5) - 1)."""
    encoding = Encoding((NumberFeature("x", "x", (-4, 4), (-1, 1), 0),), (Target("y", mean=10, scale=2),), ())
    layout = Layout(1, 1, (Block((0,), (0,), (1,)),))
    model = Model(Structure.dense("x", "y"), encoding, layout, np.array([2, 0.5, 3, -1], np.float32))
    finish(write_network(model, describe(model, ()), tmp_path / "all"))
    (tmp_path / "all" / "model.py").rename(tmp_path / "model.py")
    script = (
        "import sys; sys.modules.update(pandas=None, scipy=None, prestruct_core=None); import model;"
        "print(model.predict({'x': [1, None, 9]})['y'].tolist())"
    )
    printed = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, check=True)
    assert json.loads(printed.stdout) == pytest.approx(8 + 6 * np.tanh([1, 0.5, 2.5]))


def test_torch_agrees_and_further_training_keeps_pruned_weights_at_zero(exported, table):
    torch = pytest.importorskip("torch")
    from safetensors.torch import load_file

    model, folder = exported
    module = runpy.run_path(folder / "model_torch.py")
    network = copy.deepcopy(module["Network"]())
    assert_agrees(model, table, network.predict(table), network.predict_proba(table))
    assert_agrees(model, table[:1], network.predict(table[:1]), network.predict_proba(table[:1]))
    assert {name.split(".")[1] for name, _ in network.named_buffers()} == {"mask"}

    features, before = torch.from_numpy(module["encode"](table)), network.predict(table)[NUMBER]
    for optimiser in (
        torch.optim.SGD(network.parameters(), lr=0.01, momentum=0.9, weight_decay=0.1),
        torch.optim.AdamW(network.parameters(), weight_decay=0.1),
    ):
        for _ in range(5):
            optimiser.zero_grad()
            network(features).square().mean().backward()
            optimiser.step()
    assert (network.predict(table)[NUMBER] != before).any()
    for layer in network.children():
        assert not layer.weight[~layer.mask].any()

    network.load_state_dict(load_file(folder / "model.safetensors"))
    assert_agrees(model, table, network.predict(table), network.predict_proba(table))


def test_arrays_share_keys_and_csv_files_hold_the_same_numbers(exported):
    model, folder = exported
    masks, weights = np.load(folder / "masks.npz"), np.load(folder / "weights.npz")
    assert sum(mask.sum() for mask in masks.values()) == model.layout.n_weights
    for key, mask in masks.items():
        assert ((weights[key] != 0) == mask).all()
        written = pd.read_csv(folder / f"weights_{key}.csv", index_col=0).to_numpy(np.float32)
        assert (written == np.vstack([weights[key], weights[f"{key}_bias"]])).all()
        assert (pd.read_csv(folder / f"masks_{key}.csv", index_col=0).to_numpy() == mask).all()
    assert pd.read_csv(folder / f"masks_{key}.csv").columns[1] == f"'{NUMBER}"
