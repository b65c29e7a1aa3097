import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QLabel, QWidget

from prestruct_core.project.guide import EXAMPLES, example_file
from prestruct_core.project.lessons import example_project, read_lesson
from prestruct_gui import theme
from prestruct_gui.main_window import MainWindow
from prestruct_gui.views.lessons.panel import LessonPanel


@pytest.fixture
def window(qtbot):
    window = MainWindow()
    window.show()
    yield window
    window.session.mark_saved(None)
    window.close()
    window.deleteLater()


@pytest.fixture
def panel(qtbot, session, settle):
    session.open_project(example_project("xor"))
    panel = LessonPanel(session)
    qtbot.addWidget(panel)
    panel.show()
    settle(session)
    return panel


def test_a_lesson_leads_from_the_gallery_through_the_real_controls(window, settle, qtbot):
    qtbot.mouseClick(window.findChild(QAbstractButton, "example_two-sines"), Qt.MouseButton.LeftButton)
    settle(window.session)
    panel = window.findChild(LessonPanel)
    qtbot.waitUntil(lambda: window.findChild(QWidget, "column_list").currentIndex().row() == 3)  # D
    for step in window.session.project.guide.steps[1:]:
        panel.next.click()
        if step.action:
            panel.action.click()
        settle(window.session)
        qtbot.waitUntil(
            lambda step=step: (
                (target := panel.pointer.target) is not None and target.objectName() == step.control
            )
        )
        assert window.pages.name == step.page
        assert [working.ready for working in panel.workings] == [True] * len(step.numbers)
    assert window.session.project.comparison and panel.next.text() == "Next lesson"

    for page in ("structure", "training", "predict"):
        window.pages.page(page)
    present = {"data", "structure", "training", "predict"} | {
        w.objectName() for w in window.findChildren(QWidget)
    }
    for name in EXAMPLES:
        assert read_lesson(example_file(name)).guide.needed <= present

    window.session.mark_saved(None)
    panel.next.click()
    settle(window.session)
    assert window.session.project.name == EXAMPLES[1] and panel.position == 0


def test_everything_downstream_follows_the_dials_and_undo_brings_it_back(panel, session, settle):
    panel.go_to(2)
    settle(session)
    before = panel.workings
    for name, value in (("rows", 200), ("noise", 0.2), ("irrelevant", 0), ("seed", 5)):
        panel.controls.dials[name].setValue(value)
    settle(session)
    project = session.project
    assert (
        project.table.shape == (200, 3)
        and project.settings.seed == 5
        and len(project.analysis.train_rows) == 150
    )
    assert float(panel.workings[0].lines[-1].split()[1]) == pytest.approx(0.278, abs=0.12)  # 1 - H(0.2)
    session.undo_stack.undo()
    settle(session)
    assert panel.workings == before and panel.controls.dials["rows"].value() == 400


def test_a_teachers_formulas_make_the_data_and_a_bad_one_changes_nothing(panel, session, settle):
    controls, table = panel.controls, session.project.table
    controls.outputs.setPlainText("Z = <b>A")
    controls.findChild(QAbstractButton, "example_apply").click()
    settle(session)
    assert session.project.table is table and "cannot be read" in controls.messages.label.text()
    controls.outputs.setPlainText("Z = 3*A\n\n")
    controls.findChild(QAbstractButton, "example_apply").click()
    settle(session)
    assert session.project.outputs == ("Z",) and session.project.table.Z.equals(3 * table.A)
    assert panel.card.isHidden() and controls.isVisible()  # the lesson was about Y
    assert {label.textFormat() for label in panel.findChildren(QLabel)} == {Qt.TextFormat.PlainText}


def test_a_presentation_keeps_only_the_dials_that_the_lesson_needs(panel):
    theme.apply(presenting=True)
    shown = [name for name, dial in panel.controls.dials.items() if dial.isVisible()]
    theme.apply()
    assert shown == ["noise", "irrelevant"] and all(
        dial.isVisible() for dial in panel.controls.dials.values()
    )
