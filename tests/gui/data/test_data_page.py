import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPointF, Qt

from prestruct_core.data.roles import describe_columns
from prestruct_core.project.project import Project
from prestruct_gui.models.table_columns import INPUT, KIND, OUTPUT
from prestruct_gui.views.data.page import DataPage

LEFT = Qt.MouseButton.LeftButton
TABLE = pd.DataFrame(
    {
        "x": np.arange(100.0)[::-1],
        "id": range(100),
        "<b>kind</b>": ["a", "b", "c", None] * 25,
        "day": pd.date_range("2024", periods=100),
        "sold": [0, 1] * 50,
        "y": [np.nan, *range(98), np.nan],
    }
)


@pytest.fixture
def opened(qtbot, session, settle, monkeypatch):
    monkeypatch.setattr(session, "resume", lambda: None)  # the page alone, without the analysis
    page = DataPage(session)
    qtbot.addWidget(page)
    page.resize(1280, 620)
    page.show()

    def open_table(table):
        session.open_project(Project("t", table, describe_columns(table)))
        settle(session)
        return page

    return open_table


@pytest.fixture
def click(qtbot, session, settle):
    def click_cell(page, row, field, modifier=Qt.KeyboardModifier.NoModifier):
        view = page.column_list
        qtbot.mouseClick(
            view.viewport(), LEFT, modifier, view.visualRect(page.columns.index(row, field)).center()
        )
        settle(session)

    return click_cell


def test_one_click_marks_an_output_and_undo_takes_it_back(opened, click, session, settle):
    page = opened(TABLE)
    click(page, 4, OUTPUT)
    assert (session.project.outputs, session.project.columns[4].kind) == (("sold",), "nominal")
    assert page.column_panel.plot.histogram.states == ("0", "1")
    session.undo_stack.undo()
    settle(session)
    assert session.project.outputs == ()
    assert page.column_panel.role.value == "input"


def test_an_identifier_shows_its_reason_and_can_be_brought_back(opened, click, session):
    page = opened(TABLE)
    assert page.columns.index(1, KIND).data() == "Identifier"
    click(page, 1, INPUT)
    assert "id" in session.project.inputs
    assert page.columns.index(1, KIND).data() == "Number"


def test_rows_without_an_output_are_counted_and_shown(opened, click, session, settle):
    page = opened(TABLE)
    click(page, 5, OUTPUT)
    assert page.gaps.text() == "2 rows without an output"
    page.gaps.click()
    settle(session)
    assert page.table.frame["id"].tolist() == [0, 99]
    click(page, 5, OUTPUT)
    assert (page.gaps.isVisible(), page.table.cells.rowCount()) == (False, 100)


def test_search_range_and_keyboard_in_a_wide_table(opened, click, qtbot, session, settle):
    page = opened(pd.DataFrame(np.eye(300)[:20]).add_prefix("gene "))
    qtbot.keyClicks(page.search, "GENE 29")
    click(page, 1, OUTPUT)
    click(page, 3, OUTPUT, Qt.KeyboardModifier.ShiftModifier)
    assert session.project.outputs == ("gene 290", "gene 291", "gene 292")
    qtbot.keyClick(page.column_list, Qt.Key.Key_Up)
    qtbot.keyClick(page.column_list, Qt.Key.Key_Space)
    assert session.project.outputs[0] == "gene 29"
    opened(TABLE)
    assert (page.search.text(), page.columns.rowCount(), page.column_panel.position) == ("", 6, 0)


def test_sorting_goes_up_down_and_back(opened, session, settle):
    page, firsts = opened(TABLE), []
    for _ in range(3):
        page.table.header.sectionClicked.emit(5)
        settle(session)
        firsts.append(page.table.cells.text(0, 5))
    assert firsts == ["0", "97", ""]


def test_edges_are_dragged_removed_typed_and_reset(opened, qtbot, session, settle):
    panel = opened(TABLE).column_panel
    plot, before = panel.plot, panel.plot.histogram.edges

    def at(x):
        return plot.mapFromScene(plot.plotItem.vb.mapViewToScene(QPointF(x, 2)))

    qtbot.mouseMove(plot.viewport(), at(before[0]))
    qtbot.mousePress(plot.viewport(), LEFT, pos=at(before[0]))
    for x in (12, 8, 5):
        qtbot.wait(15)
        qtbot.mouseMove(plot.viewport(), at(x))
    qtbot.mouseRelease(plot.viewport(), LEFT, pos=at(5))
    settle(session)
    assert session.project.columns[0].edges == pytest.approx((5, *before[1:]), abs=0.5)
    qtbot.mouseDClick(plot.viewport(), LEFT, pos=at(before[1]))
    settle(session)
    assert session.project.columns[0].edges[1:] == before[2:]
    panel.edges.selectAll()
    qtbot.keyClicks(panel.edges, "50; 10\r")
    settle(session)
    assert plot.histogram.edges == (10, 50)
    panel.reset.click()
    settle(session)
    assert plot.histogram.edges == before


def test_settings_reach_the_histogram_and_the_split(opened, session, settle):
    page = opened(TABLE)
    page.settings.controls["bins"].setValue(3)
    page.settings.controls["held_out"].setValue(40)
    settle(session)
    assert len(page.column_panel.plot.histogram.edges) == 2
    assert page.settings.outcome.text() == "60 rows to train on, 40 held out."
    page.settings.controls["split"].chosen.emit("column")
    settle(session)
    assert page.settings.controls["split_column"].isVisible()
    assert page.settings.controls["split_column"].value == session.project.settings.split_column


def test_every_kind_of_column_is_drawn(opened, session, settle):
    page = opened(TABLE.assign(empty=np.nan, same=1.5))
    for position in range(8):
        page.choose_column(position)
        settle(session)
        page.grab()
        assert page.column_panel.plot.histogram.state_counts.sum() == 75
