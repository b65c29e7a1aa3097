"""The window as a whole, by real clicks."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QMessageBox,
    QPushButton,
    QSlider,
    QSplitter,
    QTableView,
    QWidget,
)

from prestruct_core.network.options import NetworkOptions
from prestruct_core.project.file import load_project
from prestruct_gui import theme
from prestruct_gui.jobs import running_jobs
from prestruct_gui.models.table_columns import OUTPUT
from prestruct_gui.views.frame.pages import PAGES

LEFT = Qt.MouseButton.LeftButton


def find(window, name):
    (widget,) = (each for each in window.findChildren(QWidget, name) if each.isVisible())
    return widget


def test_from_a_file_to_exported_masks_in_four_clicks_beyond_the_outputs(
    window, table_file, tmp_path, qtbot, settle, pick
):
    def click(name):
        qtbot.mouseClick(find(window, name), LEFT)
        settle(window.session)

    click("open")
    pick(window, table_file)
    settle(window.session)
    assert not find(window, "next").isEnabled()
    columns = find(window, "column_list")
    for position in (4, 5):
        cell = columns.visualRect(columns.model().index(position, OUTPUT))
        qtbot.mouseClick(columns.viewport(), LEFT, pos=cell.center())

    click("next")
    assert window.session.project.structure.blocks == {"y": [("a", "b")], "kind": [("c",)]}
    assert "f(a, b)" in find(window, "formula").text()
    click("next")
    click("next")
    find(window, "export_folder").setText(str(out := tmp_path / "out"))
    click("export_confirm")
    qtbot.waitUntil(lambda: window.message_bar.isVisible())

    masks, weights = np.load(out / "masks.npz"), np.load(out / "weights.npz")
    assert all(not weights[key][masks[key] == 0].any() and weights[key].any() for key in masks)
    kept = sum(int(mask.sum()) for mask in masks.values())
    assert find(window, "weight_count").text().startswith(f"{kept:,} of ")
    score = next(s for s in window.session.project.comparison.scores if s.model == "prestructured")
    assert score.r2 > 0.95


@pytest.fixture
def training(opened, qtbot):
    """In the middle of a run that would go on for long."""
    session = opened.session
    session.edit("Train for long", network=NetworkOptions(units=4, optimiser="adam", epochs=1_000_000))
    opened.show_page("training")
    session.train()
    qtbot.waitUntil(lambda: len(session.history.frames) > 2)
    return opened


def test_closing_in_mid_run_ends_every_thread(training, answer):
    training.close()
    answer(training, "Discard")
    assert not training.isVisible() and not running_jobs()


def test_other_data_in_mid_run_leaves_nothing_of_the_run(training, answer, settle):
    training.files.open_example("xor")
    answer(training, "Discard")
    session = training.session
    settle(session)
    training.show_page("training")
    assert session.project.name == "xor" and not session.project.comparison and not session.history.frames
    assert not len(training.pages.page("training").curves.lines["dense", "test_error"].getData()[0])


def test_a_stopped_search_keeps_its_best_so_far(window, table_file, settle):
    session, seen = window.session, []
    session.searched.connect(lambda best: (seen.append(best), session.cancel_all()))
    window.files.open_path(table_file, ["y", "kind"])
    settle(session)
    assert [session.project.suggestion] == seen


def test_a_saved_project_reopens_on_its_results(opened, make_window, tmp_path, settle):
    opened.session.train()
    settle(opened.session)
    opened.files.save_to(path := tmp_path / "work.prestruct")
    settle(opened.session)
    assert not opened.isWindowModified()
    other = make_window()
    other.files.open_path(path)
    settle(other.session)
    assert find(other, "verdict").text() == load_project(path).comparison.verdict
    assert not other.session.history.frames  # nothing was trained again


def test_every_page_fits_and_tab_reaches_its_controls_by_name(opened, settle):
    opened.session.train()
    settle(opened.session)
    for name in PAGES:
        opened.show_page(name)
        settle(opened.session)
        area = opened.pages.currentWidget()
        assert (area.horizontalScrollBar().maximum(), area.verticalScrollBar().maximum()) == (0, 0), name
        reached = set()
        while opened.focusNextChild() and opened.focusWidget() not in reached:
            reached.add(opened.focusWidget())
        for widget in area.findChildren(QWidget):
            control = isinstance(widget, QPushButton | QComboBox | QSlider | QAbstractSpinBox | QTableView)
            if control and widget.isVisible() and widget.isEnabled():
                assert widget in reached, (name, widget)
        assert all(widget.accessibleName() or widget.text() for widget in reached), name
    assert opened.size().toTuple() == (1280, 720)


def test_pasting_on_the_predict_page_keeps_the_project(opened, settle):
    opened.session.train()
    settle(opened.session)
    opened.show_page("predict")
    project = opened.session.project
    QApplication.clipboard().setText(project.table.head(7).to_csv(sep="\t", index=False))
    opened.paste()
    settle(opened.session)
    assert opened.session.project is project and opened.findChild(QMessageBox) is None
    assert 7 in [view.model().rowCount() for view in opened.pages.page("predict").findChildren(QTableView)]


def test_presentation_enlarges_and_hides_and_goes_back(opened):
    opened.show_page("training")
    toggle, size = find(opened, "network_options_toggle"), opened.top_bar.weights.font().pointSizeF()
    present = opened.findChild(QAction, "present_action")
    present.trigger()
    assert opened.top_bar.weights.font().pointSizeF() > 1.3 * size and theme.pen("text").widthF() > 1.5
    assert not toggle.isVisible() and not opened.top_bar.tabs.isTabVisible(list(PAGES).index("models"))
    present.trigger()
    assert toggle.isVisible() and opened.top_bar.weights.font().pointSizeF() == size


def test_theme_and_layout_are_remembered(opened, make_window, settle, table_file):
    opened.show_page("training")
    splitter = opened.findChild(QSplitter, "training_columns")
    splitter.moveSplitter(600, 1)
    opened.preferences.setValue("theme", "dark")
    opened.session.mark_saved(None)
    opened.close()
    later = make_window()
    assert theme.current().dark
    later.resize(1280, 720)
    later.files.open_path(table_file, ["y"])
    settle(later.session)
    later.show_page("training")
    assert later.findChild(QSplitter, "training_columns").sizes()[0] == pytest.approx(600, abs=5)
    later.set_theme("light")
