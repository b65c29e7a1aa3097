from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton

from prestruct_core.data.examples import TWO_SINES, generate
from prestruct_core.discovery.suggestion import Finer, Move, Suggestion
from prestruct_core.network.options import NetworkOptions
from prestruct_core.project.opening import new_project
from prestruct_core.project.project import Settings
from prestruct_core.project.stages import complete
from prestruct_core.steps import finish
from prestruct_core.structure.structure import Structure
from prestruct_gui.views.structure.page import StructurePage

PAPER = Structure.from_blocks("ABC", {"D": ["AB"], "E": ["BC"]})
LEFT = Qt.MouseButton.LeftButton


def paper_project(table, outputs):
    project = new_project(table, outputs, settings=Settings(method="paper"))
    return finish(complete(project.edit(network=NetworkOptions(layers=1, units=4, members=1, epochs=3))))


@pytest.fixture(scope="module")
def trained():
    return paper_project(generate(TWO_SINES, 0), ["D", "E"])


@pytest.fixture
def page(qtbot, session, settle, trained):
    page = StructurePage(session)
    qtbot.addWidget(page)
    page.resize(1280, 620)
    page.show()
    session.open_project(replace(trained, comparison=None))
    settle(session)
    yield page
    page.hide()


def click_cell(qtbot, view, row, column):
    qtbot.mouseClick(view.viewport(), LEFT, pos=view.visualRect(view.model().index(row, column)).center())


def weights(page):
    return page.network.diagram.model.layout.n_weights


def test_the_papers_example_shows_its_table_lattice_and_network(page):
    heatmap = page.transmissions.heatmap
    cells = [heatmap.cell(row, column) for row in range(3) for column in range(2)]
    assert [cell.ticked for cell in cells] == [True, False, True, True, False, True]
    assert [cell.hatched for cell in cells] == [not cell.ticked for cell in cells]
    assert len(page.transmissions.table.frame) == 14
    assert len(page.lattice.canvas.nodes) == 13
    assert weights(page) == 24
    assert "D depends on A and B" in page.summary.sentence.text()


def test_a_heatmap_click_toggles_the_link_and_shows_its_counts(qtbot, page, session, settle):
    click_cell(qtbot, page.transmissions.heatmap, 2, 0)
    settle(session)
    assert session.project.structure == PAPER.with_link("C", "D")
    assert weights(page) == 28
    assert page.counts.isVisible()
    observed, expected = (
        grid.values().set_index("C") for grid in (page.counts.observed, page.counts.expected)
    )
    assert observed.to_numpy().sum() == 750
    assert expected.sum().to_numpy() == pytest.approx(observed.sum().to_numpy())
    qtbot.mouseClick(page.summary.back, LEFT)
    assert session.project.chosen is None


def test_table_rows_pairs_and_arrow_keys_show_counts_and_change_nothing(qtbot, page, session):
    panel = page.transmissions
    click_cell(qtbot, panel.table, 3, 0)
    assert page.counts.subject == (("A", "B"), "D")
    panel.heatmap.setCurrentIndex(panel.heatmap.model().index(0, 0))
    qtbot.keyClick(panel.heatmap, Qt.Key.Key_Right)
    assert page.counts.subject == (("A",), "E")
    panel.view.setCurrentIndex(2)
    panel.view.activated.emit(2)
    click_cell(qtbot, panel.heatmap, 2, 1)
    assert page.counts.subject == (("B", "C"), "E")
    assert session.project.chosen is None


def test_a_lattice_click_chooses_and_undo_returns(qtbot, page, session, settle):
    canvas, dense = page.lattice.canvas, Structure.dense("ABC", "DE")
    qtbot.mouseClick(canvas, LEFT, pos=canvas.node_area(dense).center().toPoint())
    settle(session)
    assert session.project.structure == dense
    assert page.transmissions.heatmap.cell(2, 0).ticked
    session.undo_stack.undo()
    settle(session)
    assert weights(page) == 24


def test_pointing_at_the_network_lights_the_heatmap(page):
    diagram = page.network.diagram
    placing = diagram.placing()
    diagram.point_at(placing.areas[placing.wiring.columns[0][1]].center())
    assert [page.transmissions.heatmap.cell(row, 0).lit for row in range(3)] == [False, True, False]


def test_forbidding_a_link_searches_again_and_says_why(qtbot, page, session, settle):
    page.details.setCurrentWidget(page.links)
    settle(session)
    click_cell(qtbot, page.links.table, 0, 0)
    qtbot.mouseClick(page.findChild(QPushButton, "forbid_link"), LEFT)
    settle(session)
    assert session.project.structure.blocks["D"] == [("B",)]
    verdicts = page.links.table.frame.set_index(["Input", "Output"])["Verdict"]
    assert "forbidden" in verdicts["A", "D"]
    assert "no information" in verdicts["C", "D"]


def test_stability_is_shown_until_the_search_changes(qtbot, page, session, settle):
    page.details.setCurrentWidget(page.links)
    qtbot.mouseClick(page.links.stability, LEFT)
    settle(session)
    found = page.links.table.frame.set_index(["Input", "Output"])["Found again"]
    assert found["A", "D"] == 1
    assert found["C", "D"] < 0.5
    page.evidence.constrain([("C", "D")], "required")
    settle(session)
    assert "Found again" not in page.links.table.frame


def test_blocks_are_resized_split_and_merged(qtbot, page, session, settle):
    blocks = page.blocks
    qtbot.waitUntil(lambda: len(blocks.strip.shapes) == 2, timeout=60_000)
    assert not blocks.strip.grab().isNull()
    blocks.units.setValue(6)
    settle(session)
    assert weights(page) == 30
    for control, expected in ((blocks.split, [("A",), ("B",)]), (blocks.merge, [("A", "B")])):
        control.menu().aboutToShow.emit()
        control.menu().actions()[0].trigger()
        assert session.project.structure.blocks["D"] == expected


def test_a_simpler_structure_is_offered_beside_a_fully_connected_suggestion(qtbot, page, session, settle):
    path = Move(PAPER, ""), Move(Structure.dense("ABC", "DE"), "")
    session.open_project(replace(session.project, suggestion=Suggestion(path, finer=Finer(PAPER, 0.25))))
    settle(session)
    assert page.summary.simpler.text() == "Simpler, at 25% more error: D = f(A, B); E = g(B, C)"
    qtbot.mouseClick(page.summary.use_simpler, LEFT)
    settle(session)
    assert session.project.structure == PAPER and not page.summary.simpler.isVisible()


def test_every_kind_of_shape_is_drawn_on_a_card_of_its_own(qtbot, page, session, settle):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.random((300, 2)), columns=["x", "y"]).assign(
        few=rng.choice(list("ab"), 300),
        many=rng.choice(list("abcdefghijklmno"), 300),
        day=pd.date_range("2020-01-01", periods=300),
        kind=rng.choice(["yes", "no"], 300),
    )
    project = paper_project(table, ["y", "kind"])
    blocks = {"y": [["few"], ["many"], ["day"]], "kind": [["x"], ["few", "many", "day"]]}
    session.open_project(project.edit(chosen=Structure.from_blocks(project.inputs, blocks)))
    strip = page.blocks.strip
    qtbot.waitUntil(lambda: len(strip.shapes) == 5, timeout=60_000)
    cards = [strip.model().index(row) for row in range(5)]
    for card in cards:
        strip.scrollTo(card)
        strip.grab()  # an error in painting fails the test
    areas = [strip.visualRect(card) for card in cards]
    assert [area.right() + 1 for area in areas[:-1]] == [area.left() for area in areas[1:]]
    settle(session)


def test_other_data_leaves_nothing_stale(page, session, settle):
    columns = tuple(replace(c, role="ignored") if c.name in "AD" else c for c in session.project.columns)
    page.evidence.counts_requested.emit(("A",), "D")
    session.edit("Ignore", columns=columns)
    assert page.transmissions.heatmap.model().rowCount() == 0
    assert not page.lattice.canvas.nodes
    assert page.network.diagram.model is None
    settle(session)
    assert list(page.transmissions.heatmap.values()["bits"]) == ["B", "C"]
    assert page.counts.subject is None
    session.open_project(None)
    assert not page.grab().isNull()
