"""Every column with its role and kind. One click makes it an output."""

from collections.abc import Callable
from functools import partial

import pandas as pd
from PySide6.QtCore import QEvent, QRect, Qt, Signal
from PySide6.QtGui import QAction, QHelpEvent, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QToolTip,
)

from prestruct_core.data.columns import KIND_NAMES, ROLE_NAMES, Role
from prestruct_gui.models.table_cells import LEFT, Index
from prestruct_gui.models.table_columns import CHECK, INPUT, KIND, NAME, OUTPUT, TICKS, ColumnsModel
from prestruct_gui.views.common.controls import named
from prestruct_gui.views.common.saving import offer_saving
from prestruct_gui.views.common.text import tooltip

_TIPS = {
    INPUT: "The network may use this column to predict.",
    OUTPUT: "The network predicts this column. Shift-click ticks a whole range.",
}


class _Tick(QStyledItemDelegate):
    """A check box in the middle of its cell."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        style, box = option.widget.style(), QStyleOptionViewItem(option)
        style.drawPrimitive(QStyle.PrimitiveElement.PE_PanelItemViewItem, option, painter, option.widget)
        box.rect = QRect(0, 0, 16, 16)
        box.rect.moveCenter(option.rect.center())
        ticked = index.data(CHECK) == Qt.CheckState.Checked
        box.state |= QStyle.StateFlag.State_On if ticked else QStyle.StateFlag.State_Off
        box.features |= QStyleOptionViewItem.ViewItemFeature.HasCheckIndicator
        box.checkState = index.data(CHECK)
        style.drawPrimitive(
            QStyle.PrimitiveElement.PE_IndicatorItemViewItemCheck, box, painter, option.widget
        )


class ColumnList(QTableView):
    column_chosen = Signal(int)

    def __init__(self, columns: ColumnsModel) -> None:
        super().__init__()
        named(self, "column_list", "Columns")
        self.setAccessibleDescription("Space makes the selected columns outputs, or inputs again.")
        self.columns = columns
        self._last_ticked = 0
        self.setModel(columns)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setSectionsClickable(False)
        header.setDefaultAlignment(LEFT)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header.setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        for field in TICKS:
            self.setItemDelegateForColumn(field, _Tick(self))
        self._offer("Use as output", "", partial(self._set_role, "output"))
        self._offer("Use as input", "", partial(self._set_role, "input"))
        self._offer("Set aside", "Del", partial(self._set_role, "ignored"))
        self._offer("Treat as numbers", "", lambda: columns.set_kind(self.selected, "continuous"))
        self._offer("Treat as labels", "", lambda: columns.set_kind(self.selected, "nominal"))
        offer_saving(self, frame=self._described)
        self._fit_cells()

    @property
    def selected(self) -> list[int]:
        """Positions in the table."""
        selection = self.selectionModel().selection()
        ranges = map(selection.at, range(selection.count()))
        return [
            position for part in ranges for position in self.columns.shown[part.top() : part.bottom() + 1]
        ]

    def mark_column(self, position: int) -> None:
        if (
            position in self.columns.shown
            and (row := self.columns.shown.index(position)) != self.currentIndex().row()
        ):
            self.setCurrentIndex(self.columns.index(row, NAME))

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        if current.isValid():
            self.column_chosen.emit(self.columns.shown[current.row()])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        if index.column() not in TICKS or event.button() != Qt.MouseButton.LeftButton:
            super().mousePressEvent(event)
            return
        position = self.columns.shown[index.row()]
        others = self.selected if position in self.selected else []
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            first, last = sorted((self._last_ticked, index.row()))
            others = self.columns.shown[first : last + 1]
        elif not others:
            self.setCurrentIndex(index.siblingAtColumn(NAME))
        self._last_ticked = index.row()
        self.columns.toggle(position, TICKS[index.column()], others)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        index = self.currentIndex()
        if event.key() == Qt.Key.Key_Space and index.isValid():
            self.columns.toggle(self.columns.shown[index.row()], "output", self.selected)
        elif event.key() not in (Qt.Key.Key_Left, Qt.Key.Key_Right):  # typing searches the current field
            super().keyPressEvent(event)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._fit_cells()

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (index := self.indexAt(event.pos())).isValid():
            column = self.columns.column_at(index.row())
            text = _TIPS.get(index.column()) or f"{column.name}\n{column.reason}".strip()
            QToolTip.showText(event.globalPos(), tooltip(text), self)
            return True
        return super().viewportEvent(event)

    def _offer(self, text: str, shortcut: str, act: Callable[[], object]) -> None:
        action = QAction(text, self)
        action.setShortcut(shortcut)
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.triggered.connect(lambda: act())
        self.addAction(action)

    def _described(self) -> pd.DataFrame:
        shown = map(self.columns.column_at, range(self.columns.rowCount()))
        rows = [(c.name, ROLE_NAMES[c.role], KIND_NAMES[c.kind], c.reason) for c in shown]
        return pd.DataFrame(rows, columns=["Column", "Role", "Kind", "Reason"])

    def _set_role(self, role: Role) -> None:
        self.columns.set_role(self.selected, role)

    def _fit_cells(self) -> None:
        metrics = self.fontMetrics()
        self.verticalHeader().setDefaultSectionSize(metrics.height() + 10)
        self.setMinimumWidth(metrics.horizontalAdvance("Input Output a column's name Row weight") + 60)
        header = self.horizontalHeader()
        for field, widest in ((INPUT, "Input"), (OUTPUT, "Output"), (KIND, "Row weight")):
            self.setColumnWidth(
                field, max(metrics.horizontalAdvance(widest) + 14, header.sectionSizeHint(field))
            )
