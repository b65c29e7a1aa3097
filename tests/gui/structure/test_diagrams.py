from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QToolTip

from prestruct_core.data.columns import Column
from prestruct_core.data.fit_encoding import fit_encoding
from prestruct_core.network.layout import Block, Layout
from prestruct_core.network.model import Model
from prestruct_core.network.units import describe_unit, unit_response
from prestruct_core.steps import finish
from prestruct_core.structure.structure import Structure
from prestruct_gui.views.lattice.canvas import LatticeCanvas
from prestruct_gui.views.lattice.node import Node
from prestruct_gui.views.network.diagram import NetworkDiagram

PAPER = Structure.from_blocks("ABC", {"D": ["AB"], "E": ["BC"]})


def model_of(structure, units, members=1):
    names = structure.inputs + structure.outputs
    table = pd.DataFrame(dict.fromkeys(names, np.linspace(0, 1, 50)))
    encoding = finish(
        fit_encoding(
            table,
            [
                Column(name, "continuous", "output" if name in structure.outputs else "input")
                for name in names
            ],
            np.arange(50),
        )
    )
    blocks = [
        Block(
            tuple(map(structure.inputs.index, r.inputs)),
            tuple(map(structure.outputs.index, r.outputs)),
            units,
            i,
        )
        for i, r in enumerate(structure.relations)
    ]
    layout = Layout(len(structure.inputs), len(structure.outputs), tuple(blocks * members))
    parameters = np.random.default_rng(0).normal(size=layout.n_parameters).astype(np.float32)
    return Model(structure, encoding, layout, parameters)


def shown(qtbot, widget):
    qtbot.addWidget(widget)
    widget.resize(420, 320)
    widget.show()
    return widget


def diagram_of(qtbot, model):
    diagram = shown(qtbot, NetworkDiagram(editable=True))
    diagram.show_model(model, trained=True)
    assert not diagram.grab().isNull()
    return diagram


def test_the_papers_network_shows_every_weight(qtbot):
    model = model_of(PAPER, (4,))
    wiring = diagram_of(qtbot, model).placing().wiring
    assert (len(wiring.wires), len(wiring.pruned)) == (24, 16)
    live = np.concatenate([layer.weights[layer.mask] for layer in model.layers()])
    assert wiring.values(model.parameters) == pytest.approx(live)


def test_a_large_network_collapses_into_its_relations_and_loses_no_weight(qtbot):
    names = [f"x{i}" for i in range(500)]
    model = model_of(Structure.from_blocks(names, {"y": [names[:2], names[2:400]]}), (16,), members=3)
    wiring = diagram_of(qtbot, model).placing().wiring
    assert [len(node.units[0]) for node in wiring.columns[1]] == [48, 48]
    assert len(wiring.columns[0]) < 30
    assert wiring.columns[0][-1].label == "100 not used"
    assert sum(wiring.weight_counts) == model.layout.n_weights


def test_a_click_on_a_pruned_wire_asks_for_its_link(qtbot):
    diagram = diagram_of(qtbot, model_of(PAPER, (4,)))
    placing = diagram.placing()
    wire = next(wire for wire in placing.wiring.pruned if wire.source.label == "C")
    with qtbot.waitSignal(diagram.link_picked) as picked:
        qtbot.mouseClick(diagram, Qt.MouseButton.LeftButton, pos=placing.lines[wire].pointAt(0.7).toPoint())
    assert picked.args == [("C", "D")]


def test_pointing_at_a_unit_gives_its_formula_with_names_as_text(qtbot):
    model = model_of(Structure.dense(["<b>a", "b"], ["y"]), (2,))
    diagram = diagram_of(qtbot, model)
    placing = diagram.placing()
    diagram.point_at(placing.areas[placing.wiring.columns[1][0]].center())
    assert f"{abs(model.parameters[0]):.2f}·&lt;b&gt;a" in QToolTip.text()


def test_units_are_pictured_once_training_rests(qtbot):
    model = model_of(PAPER, (4,))
    diagram = diagram_of(qtbot, model)
    qtbot.waitUntil(lambda: len(diagram.thumbnails.responses) == 8, timeout=60_000)
    pictured = diagram.grab().toImage()
    for factor in (2, 3):  # steps in quick succession
        diagram.show_model(replace(model, parameters=model.parameters * factor), trained=True)
    assert not diagram.thumbnails.responses
    diagram.show_model(model, trained=True)
    assert diagram.grab().toImage() != pictured


@pytest.mark.parametrize("layer", [0, 1])
def test_a_units_response_is_what_the_layers_compute(layer):
    model = model_of(PAPER, (3, 2))
    position = (4, 3)[layer]
    columns, values = unit_response(model, layer, position)
    signal = model.encoding.encode_inputs(pd.DataFrame({"A": [0.5], "B": [1.0], "C": [0.0]})).T
    for each in model.layers()[: layer + 1]:
        signal = np.tanh(signal @ each.weights + each.biases)
    assert columns == ("B", "C")
    assert values[0, -1] == pytest.approx(signal[0, position], abs=1e-4)
    assert list(describe_unit(model, layer, position).feeds) == (["h9", "h10"], ["E"])[layer]


def test_a_lattice_of_2000_nodes_zooms_pans_and_takes_keys(qtbot):
    canvas = shown(qtbot, LatticeCanvas())
    canvas.show_nodes(
        [Node(i, -(i // 250), PAPER, "1") for i in range(2000)], [(i, i + 250) for i in range(1750)]
    )
    canvas.set_marks(chosen=625)
    assert canvas.rect().contains(canvas.node_area(625).toRect())
    before = canvas.node_area(625).x()
    with qtbot.assertNotEmitted(canvas.picked):
        qtbot.mousePress(canvas, Qt.MouseButton.LeftButton, pos=QPoint(210, 160))
        qtbot.mouseMove(canvas, QPoint(250, 160))
        qtbot.mouseRelease(canvas, Qt.MouseButton.LeftButton, pos=QPoint(250, 160))
    assert canvas.node_area(625).x() == pytest.approx(before + 40)
    with qtbot.waitSignal(canvas.picked) as picked:
        qtbot.keyClick(canvas, Qt.Key.Key_Down)
        qtbot.keyClick(canvas, Qt.Key.Key_Return)
    assert picked.args == [875]
    qtbot.keyClick(canvas, Qt.Key.Key_0)
    assert all(canvas.rect().contains(canvas.node_area(key).center().toPoint()) for key in (0, 249, 1999))
    assert not canvas.grab().isNull()
