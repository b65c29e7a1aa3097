"""A table of shaded cells that fills its room: the heatmap, and the tables of counts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
from PySide6.QtCore import QAbstractTableModel, QObject, QPointF, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QBrush, QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QPen, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QStyle, QStyledItemDelegate, QTableView

from prestruct_gui import theme
from prestruct_gui.views.common.controls import named
from prestruct_gui.views.common.frame_view import DISPLAY, ROOT, TOOLTIP, Index
from prestruct_gui.views.common.saving import offer_saving
from prestruct_gui.views.common.text import tooltip
from prestruct_gui.views.drawing import CENTRE, LEFT, RIGHT, draw_name, draw_text, draw_turned, tint
from prestruct_gui.views.names import Names

HORIZONTAL, VERTICAL = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
SPOKEN = Qt.ItemDataRole.AccessibleTextRole
MEASURED_NAMES = 60


@dataclass(frozen=True)
class Cell:
    text: str = ""
    shade: float | None = None  # from 0 to 1; None draws nothing
    hatched: bool = False
    ticked: bool | None = None  # None leaves no room for a tick
    lit: bool = False
    icon: str = ""


class GridModel(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.names: dict[Qt.Orientation, Sequence[str]] = {VERTICAL: (), HORIZONTAL: ()}
        self.cell: Callable[[int, int], Cell] = lambda row, column: Cell()
        self.explain: Callable[[int, int], str] = lambda row, column: ""

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.names[VERTICAL])

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.names[HORIZONTAL])

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role == DISPLAY:
            return self.cell(index.row(), index.column()).text
        if role in (TOOLTIP, SPOKEN):
            text = self.explain(index.row(), index.column())
            return tooltip(text) if role == TOOLTIP else text
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if role not in (DISPLAY, TOOLTIP) or section >= len(self.names[orientation]):
            return None
        name = self.names[orientation][section]
        return name if role == DISPLAY else tooltip(name)


class Grid(QTableView):
    """Subclasses give `cell`, `explain` and `values`."""

    cell_clicked = Signal(int, int)  # by the left button, Space or Enter
    cell_reached = Signal(int, int)  # by the arrow keys or the right button
    cell_hovered = Signal(object)  # (row, column), or None

    def __init__(self, name: str, title: str, *, tallest: float, turn_names: bool) -> None:
        """Rows grow to `tallest` lines of text. Column names that do not fit are turned, or else wrapped."""
        super().__init__()
        named(self, name, title)
        self._tallest, self._turn_names = tallest, turn_names
        self.grid_model = GridModel(self)
        self.grid_model.cell, self.grid_model.explain = self.cell, self.explain
        self._top, self._side = _Header(HORIZONTAL, self), _Header(VERTICAL, self)
        self.setHorizontalHeader(self._top)
        self.setVerticalHeader(self._side)
        self.setModel(self.grid_model)
        self.setItemDelegate(_CellPainter(self))
        self.setShowGrid(False)
        self.setMouseTracking(True)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setMinimumSize(120, 70)
        self.repeats_rows = False  # of a grid beside it, so its own names can go when room is short
        self.by_keys = False  # the current cell is ringed only for those who steer by the keyboard
        theme.on_change(self._fit)
        offer_saving(self, picture=True, frame=self.values)

    def cell(self, row: int, column: int) -> Cell:
        raise NotImplementedError

    def explain(self, row: int, column: int) -> str:
        raise NotImplementedError

    def values(self) -> pd.DataFrame:
        raise NotImplementedError

    def set_names(self, rows: Sequence[str], columns: Sequence[str]) -> None:
        if self.grid_model.names != (names := {VERTICAL: rows, HORIZONTAL: columns}):
            self.grid_model.beginResetModel()
            self.grid_model.names = names
            self.grid_model.endResetModel()
            self._side.names, self._top.names = Names(rows), Names(columns)
            self._fit()
        self.viewport().update()

    def _fit(self) -> None:
        metrics, names = self.fontMetrics(), self.grid_model.names
        line, rows, columns = metrics.height(), max(len(names[VERTICAL]), 1), max(len(names[HORIZONTAL]), 1)
        side, top = (
            max((metrics.horizontalAdvance(name) for name in names[way][:MEASURED_NAMES]), default=0) + 8
            for way in (VERTICAL, HORIZONTAL)
        )
        narrowest, comfortable = line + 1, line * 6
        if not self._turn_names:  # a wrapped name needs the room of its longest word
            words = (word for name in names[HORIZONTAL][:MEASURED_NAMES] for word in name.split())
            widest = max(map(metrics.horizontalAdvance, words), default=0)
            comfortable = min(max(line * 3, widest + line), line * 6)
            narrowest = min(max(line * 2, widest), line * 6)
        spare = self.width() - 12 - columns * comfortable
        side = min(side, max(self.width() * 3 // 8, spare), self.width() * 3 // 5)
        if self.repeats_rows and side > spare:
            side = 0
        width = max((self.width() - side - 12) // columns, narrowest)
        self._top.turned = self._turn_names and top > width and width < line * 4
        if self._top.turned:
            top = min(top, self.height() * 2 // 7)
        else:
            top = line + 4 if top <= width else line * 2 + 2
        spare = self.height() - top - 12 * (side + width * columns > self.width())
        # Rows squeeze up to fit without scrolling. If that will not do, they may as well have air.
        height = spare // rows if spare // rows > line else line + 5
        self._top.resize_sections(width, top)
        self._side.resize_sections(int(min(height, line * self._tallest, width)), side)
        self.updateGeometries()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()
        super().resizeEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        self.cell_hovered.emit((index.row(), index.column()) if index.isValid() else None)

    def leaveEvent(self, event: object) -> None:
        self.cell_hovered.emit(None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (index := self.indexAt(event.position().toPoint())).isValid():
            self.by_keys = False
            self.setCurrentIndex(index)
            signal = self.cell_clicked if event.button() == Qt.MouseButton.LeftButton else self.cell_reached
            signal.emit(index.row(), index.column())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.by_keys = event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)
        super().focusInEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        before, self.by_keys = self.currentIndex(), True
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter) and before.isValid():
            self.cell_clicked.emit(before.row(), before.column())
            return
        super().keyPressEvent(event)
        if (index := self.currentIndex()) != before:
            self.cell_reached.emit(index.row(), index.column())


class _Header(QHeaderView):
    def __init__(self, orientation: Qt.Orientation, grid: Grid) -> None:
        super().__init__(orientation, grid)
        self.turned, self.names = False, Names()
        self._depth = 20
        self.setMinimumSectionSize(4)
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)

    def resize_sections(self, size: int, depth: int) -> None:
        self._depth = depth
        self.setDefaultSectionSize(size)
        self.viewport().update()

    def sizeHint(self) -> QSize:
        return QSize(self._depth, self._depth)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        name, area = self.model().headerData(section, self.orientation()) or "", QRectF(rect)
        if self.orientation() == VERTICAL:
            draw_name(painter, area.adjusted(0, 0, -6, 0), name, self.names, align=RIGHT)
        elif self.turned:
            draw_turned(painter, area.adjusted(0, 2, 0, -4), name, self.names, align=LEFT)
        else:
            if area.height() > self.fontMetrics().height() * 1.5:
                font = painter.font()
                font.setPointSizeF(font.pointSizeF() * 0.88)
                painter.setFont(font)
            draw_name(painter, area.adjusted(2, 0, -2, 0), name, self.names, align=CENTRE)


class _CellPainter(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        cell = index.model().cell(index.row(), index.column())  # type: ignore[attr-defined]
        if cell.shade is None:
            return
        area, line = QRectF(option.rect).adjusted(1, 1, -1, -1), option.fontMetrics.height()
        radius = min(area.height() / 6, 5)
        dark = not cell.hatched and cell.shade > 0.62
        ink = "on_accent" if dark else "muted" if cell.hatched else "text"
        painter.save()
        painter.setClipRect(option.rect)  # cells are repainted one by one
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        # Middling shades suit neither dark nor light text, so the scale jumps over them.
        painter.setBrush(tint("accent", 0.06 + cell.shade * 0.74 + 0.2 * dark))
        if cell.hatched:
            painter.setBrush(QBrush(tint("muted", 0.2), Qt.BrushStyle.BDiagPattern))
            painter.setPen(QPen(theme.colour("border"), 1))
        if cell.lit or (option.widget.by_keys and option.state & QStyle.StateFlag.State_HasFocus):
            painter.setPen(theme.pen("highlight" if cell.lit else "text", 2 if cell.lit else 1))
        painter.drawRoundedRect(area, radius, radius)
        size = min(line * 0.8, area.height() - 3, area.width() * 0.27 if area.width() > 2 * line else line)
        size = min(size, area.width() / 4.6) if 2 * line < area.width() < 3.4 * line else size
        tick = 0 if cell.ticked is None else size
        sample = "0.00" if tick else cell.text
        if area.width() < option.fontMetrics.horizontalAdvance(sample) + tick + 6:
            font = painter.font()
            font.setPointSizeF(font.pointSizeF() * 0.85)
            painter.setFont(font)
        room = area.width() - painter.fontMetrics().horizontalAdvance(sample)
        if shown := room > tick + 2 * bool(tick):
            draw_text(painter, area.adjusted(tick * (room < 2 * size + 12), 0, 0, 0), cell.text, ink, CENTRE)
        if cell.ticked:
            x = area.left() + size / 2 + min(room / 10, 8) if shown else area.center().x()
            corners = ((-0.34, 0), (-0.1, 0.26), (0.36, -0.3))
            painter.setPen(theme.pen("text" if cell.hatched else ink, 1.7 / theme.current().scale))
            painter.drawPolyline([QPointF(x, area.center().y()) + QPointF(*at) * size for at in corners])
        if cell.icon:
            corner = QRectF(area.right() - size - 2, area.top() + 2, size, size)
            theme.icon(cell.icon, ink).paint(painter, corner.toRect())
        painter.restore()
