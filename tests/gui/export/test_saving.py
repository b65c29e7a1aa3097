import re

import numpy as np
import pandas as pd
import pyqtgraph as pg
import pytest
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import (
    QApplication,
    QFileDialog,
    QLineEdit,
    QMessageBox,
    QTableWidget,
    QTableWidgetItem,
)

from prestruct_gui.views.common.figures import MARGIN, figure_image
from prestruct_gui.views.common.frame_view import FrameView
from prestruct_gui.views.common.saving import Saver, offer_saving


def trigger(view, text):
    next(action for action in view.actions() if action.text().startswith(text)).trigger()


def save_as(view, text, path):
    trigger(view, text)
    dialog = view.findChildren(QFileDialog)[-1]
    dialog.findChild(QLineEdit).setText(str(path))
    dialog.accept()


@pytest.fixture
def plot(qtbot):
    """A red line across the middle, at an offset that six digits cannot hold."""
    plot = pg.PlotWidget(background="w")
    qtbot.addWidget(plot)
    offer_saving(plot)
    plot.plot(1e9 + np.arange(5.0), np.full(5, 1e-6), pen=pg.mkPen("r", width=4))
    plot.setYRange(0, 2e-6)
    plot.resize(300, 200)
    plot.show()
    qtbot.waitExposed(plot)
    return plot


def red_share(image):
    pixels = pg.functions.ndarray_from_qimage(image := image.convertToFormat(QImage.Format.Format_RGB32))
    return ((pixels[..., 2] > 200) & (pixels[..., 1] < 128)).mean()


def test_every_format_shows_the_line_as_the_screen_does(plot, tmp_path):
    on_screen = red_share(plot.grab().toImage())
    for kind in ("PNG", "SVG", "PDF"):
        save_as(plot, f"Save as {kind}", tmp_path / "figure")
    page = plot.size() + QSize(MARGIN, MARGIN) * 2
    on_screen *= plot.width() * plot.height() / (page.width() * page.height())
    drawn = QImage(page * 3, QImage.Format.Format_RGB32)
    with QPainter(drawn) as painter:
        QSvgRenderer(str(tmp_path / "figure.svg")).render(painter)
    trigger(plot, "Copy picture")
    for image in (drawn, QImage(tmp_path / "figure.png"), QApplication.clipboard().image()):
        assert red_share(image) == pytest.approx(on_screen, rel=0.15) and on_screen > 0.01
    assert "1e+09," not in (tmp_path / "figure.svg").read_text()
    width, height = re.search(
        rb"/MediaBox \[0 0 (\S+) (\S+)\]", (tmp_path / "figure.pdf").read_bytes()
    ).groups()
    assert float(width) / float(height) == pytest.approx(page.width() / page.height(), abs=0.02)


def test_a_picture_holds_what_is_scrolled_out_of_sight(qtbot):
    view = QTableWidget(40, 8)
    qtbot.addWidget(view)
    for corner in ((0, 0), (39, 7)):
        view.setItem(*corner, QTableWidgetItem())
        view.item(*corner).setBackground(QColor("red"))
    view.resize(300, 200)
    view.show()
    view.verticalScrollBar().setValue(10)
    image = figure_image(view)
    cell = 9 * view.rowHeight(0) * view.columnWidth(0)
    assert red_share(image) * image.width() * image.height() == pytest.approx(2 * cell, rel=0.1)
    assert (view.size(), view.verticalScrollBar().value()) == (QSize(300, 200), 10)


def test_a_figure_that_cannot_be_written_is_reported(plot, tmp_path):
    trigger(plot, "Save as PNG")
    dialog = plot.findChild(QFileDialog)
    dialog.findChild(QLineEdit).setText(str(tmp_path / "no such folder" / "figure.png"))
    dialog.done(QFileDialog.DialogCode.Accepted)
    assert "Could not write" in plot.findChild(QMessageBox).text()


def test_a_table_is_copied_and_saved_as_sorted_with_all_its_digits(qtbot, tmp_path):
    view = FrameView("table", "Table")
    qtbot.addWidget(view)
    view.show_frame(pd.DataFrame({"n": [3.123456789, 1.5, 2.0], "text": ["=x", "b", "c"]}))
    view.sortByColumn(0, Qt.SortOrder.AscendingOrder)
    view.selectRow(2)
    trigger(view, "Copy selection")
    qtbot.waitUntil(lambda: QApplication.clipboard().text() == "n\ttext\n3.123456789\t'=x\n")
    save_as(view, "Save table", tmp_path / "table")
    qtbot.waitUntil(lambda: not view.findChild(Saver).runner.running)
    assert list(pd.read_csv(tmp_path / "table.csv")["n"]) == [1.5, 2, 3.123456789]
