from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PySide6.QtWidgets import QFileDialog, QLineEdit, QMessageBox

from prestruct_core.network.options import NetworkOptions
from prestruct_core.project.opening import new_project
from prestruct_core.project.project import Settings
from prestruct_core.project.stages import analyse, suggest
from prestruct_core.steps import finish
from prestruct_gui.main_window import MainWindow


@pytest.fixture
def make_window(qapp):
    windows = []

    def make():
        windows.append(window := MainWindow())
        window.show()
        return window

    yield make
    for window in windows:
        window.session.mark_saved(None)
        window.close()
        window.deleteLater()


@pytest.fixture
def window(make_window):
    return make_window()


@pytest.fixture(scope="session")
def table_file(tmp_path_factory):
    """y follows a and b, kind follows c, and nothing follows noise."""
    table = pd.DataFrame(np.random.default_rng(0).uniform(-1, 1, (200, 4)), columns=["a", "b", "c", "noise"])
    table["y"] = 10 * table.a * table.b
    table["kind"] = np.where(table.c > 0, "high", "low")
    table.to_csv(path := tmp_path_factory.mktemp("table") / "measured.csv", index=False)
    return path


@pytest.fixture(scope="session")
def analysed(table_file):
    """With the quicker search, and a short training."""
    project = new_project(pd.read_csv(table_file), ["y", "kind"], settings=Settings(method="paper", bins=3))
    project = project.edit(network=NetworkOptions(layers=1, units=4, epochs=12))
    return finish(suggest(finish(analyse(project))))


@pytest.fixture
def opened(window, analysed):
    window.session.open_project(replace(analysed, name="measured"))
    return window


@pytest.fixture
def answer():
    def answer(window, button):
        (box,) = (box for box in window.findChildren(QMessageBox) if box.isVisible())
        box.button(getattr(QMessageBox.StandardButton, button)).click()

    return answer


@pytest.fixture
def pick():
    def pick(window, path):
        (dialog,) = (dialog for dialog in window.findChildren(QFileDialog) if dialog.isVisible())
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()

    return pick
