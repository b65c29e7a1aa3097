"""The rows of a table, quick at any size."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from PySide6.QtCore import QEvent, QModelIndex, QPersistentModelIndex, QRect, QSize, Qt, Signal
from PySide6.QtGui import QFont, QHelpEvent, QKeyEvent, QPainter
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView, QToolTip

from prestruct_core.data.columns import KIND_NAMES, ROLE_NAMES, Column
from prestruct_gui import theme
from prestruct_gui.jobs import Runner, call
from prestruct_gui.models.table_cells import LEFT, RIGHT, CellsModel, elide_mode, ordered_rows
from prestruct_gui.views.common.controls import named
from prestruct_gui.views.common.saving import offer_saving
from prestruct_gui.views.common.text import tooltip

MEASURED_COLUMNS, MEASURED_ROWS = 100, 12
WIDEST = 24  # characters
RISING = Qt.SortOrder.AscendingOrder


class _Header(QHeaderView):
    """Qt's own painting asks whether each cell of a column is selected, which takes seconds."""

    def __init__(self, orientation: Qt.Orientation, cells: CellsModel, parent: QTableView) -> None:
        super().__init__(orientation, parent)
        self.cells = cells
        self.marked = -1
        self.setSectionsClickable(True)

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        return QSize(metrics.horizontalAdvance(f"{len(self.cells.table):,}") + 16, 2 * metrics.height() + 8)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        painter.fillRect(rect, theme.colour("surface"))
        area = rect.adjusted(4, 0, -4, 0)
        if self.orientation() == Qt.Orientation.Vertical:
            painter.setPen(theme.colour("muted"))
            painter.drawText(area.adjusted(0, 0, -4, 0), RIGHT, f"{self.cells.position(section) + 1:,}")
            return
        column = self.cells.columns[section]
        thickness = 2 if section == self.marked else 1
        line = rect.adjusted(0, rect.height() - thickness, 0, 0)
        painter.fillRect(line, theme.colour("accent" if section == self.marked else "border"))
        caption = KIND_NAMES[column.kind] if column.role == "input" else ROLE_NAMES[column.role]
        if section == self.sortIndicatorSection():
            caption += " ↑" if self.sortIndicatorOrder() == RISING else " ↓"
        area.setHeight(area.height() // 2 - 3)
        font = QFont(self.font())
        ink = {"output": "accent", "ignored": "muted"}.get(column.role, "text")
        for text, colour, bold in ((column.name, ink, True), (caption, ink.replace("text", "muted"), False)):
            font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
            font.setPointSizeF(self.font().pointSizeF() * (1 if bold else 0.88))
            painter.setFont(font)
            painter.setPen(theme.colour(colour))
            text = painter.fontMetrics().elidedText(text, self.textElideMode(), area.width())
            painter.drawText(area.translated(0, 2), RIGHT if column.kind == "continuous" else LEFT, text)
            area.translate(0, area.height())

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.orientation() == Qt.Orientation.Horizontal:
            if (section := self.logicalIndexAt(event.pos())) >= 0:
                column = self.cells.columns[section]
                lines = filter(None, (column.name, column.reason, "Click to sort."))
                QToolTip.showText(event.globalPos(), tooltip("\n".join(lines)), self)
            return True
        return super().viewportEvent(event)


class TableView(QTableView):
    """A click on a heading, or Enter, sorts by that column in the background."""

    column_chosen = Signal(int)

    def __init__(self, name: str, title: str) -> None:
        super().__init__()
        named(self, name, title)
        self.cells = CellsModel(self)
        self.sorter = Runner(self)
        self.only: np.ndarray | None = None
        self.header = _Header(Qt.Orientation.Horizontal, self.cells, self)
        self.setHorizontalHeader(self.header)
        self.setVerticalHeader(_Header(Qt.Orientation.Vertical, self.cells, self))
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setModel(self.cells)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.header.setSortIndicator(-1, RISING)
        self.header.sectionPressed.disconnect()  # a heading sorts; it does not select a million cells
        self.header.sectionEntered.disconnect()
        self.header.sectionClicked.connect(self.sort_by)
        offer_saving(self)

    @property
    def frame(self) -> pd.DataFrame:
        """In the order shown."""
        return self.cells.table if self.cells.rows is None else self.cells.table.iloc[self.cells.rows]

    def show_table(self, table: pd.DataFrame, columns: Sequence[Column]) -> None:
        if table is self.cells.table:
            self.cells.columns = columns
            self.redraw()
            return
        self.sorter.cancel()
        self.only = None
        self.header.setSortIndicator(-1, RISING)
        self.header.setTextElideMode(elide_mode(columns))
        self.cells.set_table(table, columns)
        self._fit_cells()

    def show_only(self, rows: np.ndarray | None) -> None:
        if rows is not self.only:
            self.only = rows
            self._arrange()

    def mark_column(self, position: int) -> None:
        self.header.marked = position
        left, width = self.header.sectionViewportPosition(position), self.columnWidth(position)
        bar = self.horizontalScrollBar()
        bar.setValue(bar.value() + min(left, max(0, left + width - self.viewport().width())))
        self.header.viewport().update()

    def sort_by(self, position: int) -> None:
        """Rising, then falling, then as in the file."""
        if position != self.header.sortIndicatorSection():
            self.header.setSortIndicator(position, RISING)
        elif self.header.sortIndicatorOrder() == RISING:
            self.header.setSortIndicator(position, Qt.SortOrder.DescendingOrder)
        else:
            self.header.setSortIndicator(-1, RISING)
        self.column_chosen.emit(position)
        self._arrange()

    def redraw(self) -> None:
        for part in (self, self.header, self.verticalHeader()):
            part.viewport().update()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._fit_cells()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self.sort_by(self.currentIndex().column())
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Qt would read every row of the column on the GUI thread."""

    def sizeHintForColumn(self, column: int) -> int:
        metrics, rows = self.fontMetrics(), self.cells.rowCount()
        texts = [self.cells.text(row, column) for row in range(0, rows, rows // MEASURED_ROWS + 1)]
        widest = max(metrics.horizontalAdvance(text[:WIDEST]) for text in (*texts, "Set aside"))
        return (
            max(widest, int(1.15 * metrics.horizontalAdvance(self.cells.columns[column].name[:WIDEST]))) + 20
        )

    def currentChanged(
        self, current: QModelIndex | QPersistentModelIndex, previous: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().currentChanged(current, previous)
        if current.isValid() and (
            previous.isValid() or self.underMouse()
        ):  # not by the mere arrival of focus
            self.column_chosen.emit(current.column())

    def _arrange(self) -> None:
        column, rising = self.header.sortIndicatorSection(), self.header.sortIndicatorOrder() == RISING
        self.sorter.start(
            call(ordered_rows, self.cells.table, self.only, column, rising), self._show_rows, "Sorting"
        )

    def _show_rows(self, rows: np.ndarray | None) -> None:
        self.cells.set_rows(rows)
        self.verticalScrollBar().setValue(0)
        self.redraw()

    def _fit_cells(self) -> None:
        metrics = self.fontMetrics()
        self.verticalHeader().setDefaultSectionSize(metrics.height() + 7)
        self.header.setDefaultSectionSize(metrics.horizontalAdvance("0" * 13))
        for column in range(min(self.cells.columnCount(), MEASURED_COLUMNS)):
            self.setColumnWidth(column, self.sizeHintForColumn(column))
        self.updateGeometries()
