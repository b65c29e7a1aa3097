from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt

from prestruct_core import Settings, load_project, new_project, save_project
from prestruct_gui.views.models_page.page import ModelsPage

LEFT = Qt.MouseButton.LeftButton


def parity_table():
    table = pd.DataFrame(np.random.default_rng(0).integers(2, size=(400, 4)), columns=list("ABCD"))
    return table.assign(Z=table.A ^ table.B)


@pytest.fixture
def page(qtbot, session, settle):
    session.open_project(new_project(parity_table(), ["Z"], settings=Settings(method="paper")))
    qtbot.addWidget(page := ModelsPage(session))
    page.resize(1280, 620)
    page.show()
    settle(session)
    return page


@pytest.fixture
def searched(qtbot, page, settle):
    qtbot.mouseClick(page.controls.start, LEFT)
    settle(page.session)
    return page


def test_a_search_shows_the_best_model_with_its_rule_and_leaves_the_structure_alone(searched):
    assert searched.selected == "IV:ABZ"
    assert searched.session.project.chosen is None
    assert set(searched.table.frame.Model) == {node.key for node in searched.canvas.nodes}
    assert searched.table.frame.Model.iloc[0] == "IV:ABZ"
    assert searched.fit.table.frame[["A", "B", "prediction"]].sum(axis=1).tolist() == [
        "000",
        "011",
        "101",
        "110",
    ]
    assert "100.0% held out" in searched.fit.summary.text()


def test_a_click_in_the_lattice_builds_that_model_and_can_be_undone(qtbot, searched, settle):
    node = next(node for node in searched.canvas.nodes if node.level == 2)
    qtbot.mouseClick(searched.canvas, LEFT, pos=searched.canvas.node_area(node.key).center().toPoint())
    blocks = [tuple(component.removesuffix("Z")) for component in node.key.split(":")[1:]]
    assert searched.session.project.structure.blocks == {"Z": blocks}
    assert searched.table.frame.Model.iloc[searched.table.currentIndex().row()] == node.key
    searched.session.undo_stack.undo()
    settle(searched.session)
    assert (searched.session.project.chosen, searched.selected) == (None, "IV:ABZ")


def test_a_typed_model_is_scored_and_chosen_and_a_bad_one_is_explained(qtbot, page, settle):
    messages = []
    page.session.messaged.connect(messages.append)
    for text in ("ZC:ZD", "IV:QZ"):
        page.controls.entry.setText(text)
        qtbot.keyClick(page.controls.entry, Qt.Key.Key_Return)
        settle(page.session)
    assert page.session.project.structure.blocks == {"Z": [("C",), ("D",)]}
    assert page.table.frame[["Model", "dDF"]].to_numpy().tolist() == [["IV:CZ:DZ", 2]]
    assert "“Q”" in messages[-1].text


def test_results_are_saved_with_the_project(searched, tmp_path):
    project = searched.session.project
    save_project(project, tmp_path / "models.prestruct")
    reopened = load_project(tmp_path / "models.prestruct").search
    pd.testing.assert_frame_equal(reopened.models, project.search.models)
    assert reopened.options == project.search.options


def test_a_stopped_search_keeps_its_levels_unless_the_data_changed(qtbot, page, settle):
    session = page.session
    for change_data in (False, True):
        page.search()
        page._searcher.job.step()
        qtbot.waitUntil(lambda: page._live is not None, timeout=60_000)
        if change_data:
            session.edit("Reseed", settings=replace(session.project.settings, seed=1))
        else:
            qtbot.mouseClick(page.controls.start, LEFT)
        settle(session)
        assert (session.project.search is None) == (page.shown is None) == change_data
        assert change_data or "Stopped after level" in page.controls.note.text()


def test_without_outputs_the_search_is_neutral(qtbot, page, settle):
    page.session.open_project(new_project(parity_table()))
    qtbot.mouseClick(page.controls.start, LEFT)
    settle(page.session)
    assert page.selected == "IVI:ABZ"
    page.choose("IVI")
    settle(page.session)
    assert page.session.project.chosen is None
