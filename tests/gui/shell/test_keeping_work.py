"""Opening, saving, undo, and recovery."""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QAction, QDropEvent
from PySide6.QtWidgets import QApplication, QPushButton

from prestruct_core.project.file import load_project

KILLED = """
import os, sys
from pathlib import Path
import pandas as pd
from PySide6.QtCore import QCoreApplication, QTimer
from prestruct_core.data.columns import Column
from prestruct_core.project.project import Project, Settings
from prestruct_gui.models.recovery import Recovery
from prestruct_gui.models.session import Session

application = QCoreApplication([])
session = Session()
recovery = Recovery(session)
session.open_project(Project("precious", pd.DataFrame({"x": [1.5, 2.5]}), (Column("x", "continuous"),)))
recovery.timer.setInterval(0)
recovery.runner.state_changed.connect(lambda: recovery.runner.running or os._exit(9))
session.edit("Set seed", settings=Settings(seed=77))
application.exec()
"""


def trigger(window, name):
    window.findChild(QAction, f"{name}_action").trigger()


def set_seed(session, seed, **options):
    session.edit("Set seed", settings=replace(session.project.settings, seed=seed), **options)


@pytest.fixture
def edited(window, table_file, settle):
    window.files.open_path(table_file)
    settle(window.session)
    set_seed(window.session, 5)
    return window


def test_a_dropped_file_opens_and_becomes_recent(window, make_window, table_file, settle):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(table_file))])
    window.dropEvent(
        QDropEvent(
            QPointF(),
            Qt.DropAction.CopyAction,
            data,
            Qt.MouseButton.LeftButton,
            Qt.KeyboardModifier.NoModifier,
        )
    )
    settle(window.session)
    assert window.session.project.table.shape == (200, 6)
    assert window.close()
    later = make_window()
    later.start_page.findChild(QPushButton, "recent").click()
    settle(later.session)
    assert later.session.project.name == "measured"


def test_cells_pasted_from_a_spreadsheet_open(window, settle):
    QApplication.clipboard().setText("dose\teffect\n1.5\t3\n2.5\t5\n3.5\t7\n")
    trigger(window, "paste")
    settle(window.session)
    assert window.session.project.table["dose"].tolist() == [1.5, 2.5, 3.5]


@pytest.mark.parametrize("name", ["empty.csv", "empty.prestruct", "empty.toml", "absent.csv"])
def test_a_bad_file_gets_a_message_and_the_work_stays(edited, tmp_path, settle, answer, name):
    if name.startswith("empty"):
        (tmp_path / name).touch()
    project = edited.session.project
    edited.files.open_path(tmp_path / name)
    if name in ("empty.csv", "empty.prestruct"):
        answer(edited, "Discard")
    settle(edited.session)
    assert edited.message_bar.isVisible() and edited.message_bar.message.problem
    assert edited.session.project is project
    assert not edited.files.may_leave


def test_unknown_outputs_are_named_and_the_table_still_opens(window, table_file, settle):
    window.files.open_path(table_file, ["wrong"])
    settle(window.session)
    assert "wrong" in window.message_bar.label.text()
    window.message_bar.buttons[0].click()
    settle(window.session)
    assert (window.pages.name, window.session.project.outputs) == ("data", ())


def test_closing_asks_and_saves(edited, tmp_path, answer, pick, qtbot):
    assert edited.isWindowModified() and not edited.close()
    answer(edited, "Cancel")
    assert edited.isVisible() and not edited.close()
    answer(edited, "Save")
    pick(edited, tmp_path / "work")
    qtbot.waitUntil(lambda: not edited.isVisible())
    assert load_project(tmp_path / "work.prestruct").settings.seed == 5


def test_a_failed_save_does_not_close_and_offers_another_place(edited, tmp_path, answer, pick, settle):
    edited.session.path = tmp_path / "gone" / "work.prestruct"
    edited.close()
    answer(edited, "Save")
    settle(edited.session)
    assert edited.isVisible() and edited.session.modified
    assert "Could not write" in edited.message_bar.label.text()
    edited.message_bar.buttons[0].click()
    pick(edited, tmp_path / "work")
    settle(edited.session)
    assert not edited.session.modified and load_project(tmp_path / "work.prestruct").settings.seed == 5


def test_an_edit_during_a_save_stays_unsaved(edited, tmp_path, settle):
    edited.files.save_to(tmp_path / "work.prestruct")
    set_seed(edited.session, 6)
    settle(edited.session)
    assert edited.session.modified
    assert edited.session.path == tmp_path / "work.prestruct"


def test_an_edit_while_another_file_loads_is_not_lost(edited, table_file, answer, settle):
    edited.files.open_path(table_file)
    answer(edited, "Discard")
    set_seed(edited.session, 6)
    settle(edited.session)
    answer(edited, "Cancel")
    assert edited.session.project.settings.seed == 6


@pytest.mark.parametrize("own_formulas", [False, True])
def test_the_next_lesson_asks_only_about_typed_formulas(window, settle, answer, own_formulas):
    session = window.session
    window.files.open_example("xor")
    settle(session)
    recipe = replace(session.project.recipe, **{"outputs": ("y = A",)} if own_formulas else {"rows": 99})
    session.edit("Change the example", recipe=recipe)
    window.lesson_dock.example_requested.emit("two-sines")
    if own_formulas:
        answer(window, "Cancel")
    settle(session)
    assert session.project.name == ("xor" if own_formulas else "two-sines")


def test_a_run_of_small_edits_is_one_step_of_undo(edited):
    session = edited.session
    for seed in (6, 7, 8):
        set_seed(session, seed, merge=True)
    seeds = []
    for move in ("undo", "undo", "redo", "redo"):
        getattr(session.undo_stack, move)()
        seeds.append(session.project.settings.seed)
    assert seeds == [5, 0, 5, 8]


def test_work_is_recovered_after_a_kill(make_window, settle, qtbot):
    assert subprocess.run([sys.executable, "-c", KILLED], env=os.environ, timeout=120).returncode == 9
    window = make_window()
    bar = window.start_page.recovery_bar
    assert bar.isVisible() and "precious" in bar.label.text()
    bar.buttons[0].click()
    settle(window.session)
    assert window.session.project.settings.seed == 77 and window.session.modified
    window.session.open_project(None)
    assert not window.recovery.orphans


def test_a_living_window_is_not_robbed_and_a_closed_one_leaves_nothing(edited, make_window, answer, qtbot):
    home = edited.preferences.fileName()
    autosaves = lambda: list(Path(home).parent.rglob("autosave.prestruct"))  # noqa: E731
    edited.recovery.timer.start(0)
    qtbot.waitUntil(lambda: len(autosaves()) == 1)
    assert not make_window().recovery.orphans
    edited.close()
    answer(edited, "Discard")
    assert not edited.isVisible() and not autosaves()
