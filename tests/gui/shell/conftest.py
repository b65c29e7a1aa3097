import numpy as np
import pandas as pd
import pytest
from PySide6.QtWidgets import QFileDialog, QLineEdit, QMessageBox

from prestruct_core.network.options import NetworkOptions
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


@pytest.fixture
def table_file(tmp_path):
    """y follows a and b, kind follows c, and nothing follows noise."""
    table = pd.DataFrame(np.random.default_rng(0).uniform(-1, 1, (200, 4)), columns=["a", "b", "c", "noise"])
    table["y"] = 10 * table.a * table.b
    table["kind"] = np.where(table.c > 0, "high", "low")
    table.to_csv(path := tmp_path / "measured.csv", index=False)
    return path


@pytest.fixture
def opened(window, table_file, settle):
    """The window with the table open and analysed, and a training that is quick."""
    window.files.open_path(table_file, ["y", "kind"])
    settle(window.session)
    window.session.edit("Keep it short", network=NetworkOptions(layers=1, units=4, epochs=25))
    settle(window.session)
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
