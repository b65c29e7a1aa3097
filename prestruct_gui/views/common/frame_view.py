"""A sortable, read-only view of a table of results."""

from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt, Signal
from PySide6.QtWidgets import QAbstractItemView, QTableView

from prestruct_core.steps import finish
from prestruct_gui import theme
from prestruct_gui.jobs import Runner, call
from prestruct_gui.views.common.controls import named
from prestruct_gui.views.common.saving import offer_saving
from prestruct_gui.views.common.text import tooltip

Index = QModelIndex | QPersistentModelIndex
Format = str | Callable[[Any], str]  # a format specification such as ".3f", or a function
ROOT = QModelIndex()
DISPLAY, TOOLTIP = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole
ALIGNMENT, FOREGROUND = Qt.ItemDataRole.TextAlignmentRole, Qt.ItemDataRole.ForegroundRole
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
ROLES = frozenset(role.value for role in (DISPLAY, TOOLTIP, ALIGNMENT, FOREGROUND))
INDENT = "  "  # keeps text clear of the numbers on its left
SORTED_AT_ONCE = 20_000  # rows; more are sorted by a job
MEASURED_CELLS = 600
MAX_COLUMN_CHARACTERS = 40


def cell_text(value: Any) -> str:
    """Four significant digits, without an exponent for everyday sizes."""
    if isinstance(value, tuple):
        return ", ".join(map(str, value))
    if isinstance(value, float | np.floating):
        return f"{value:,.0f}" if 1e4 <= abs(float(value)) < 1e12 else f"{value:.4g}"
    return str(value)


class FrameModel(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._sorter = Runner(self)
        self.set_frame(pd.DataFrame(), {}, {}, None)

    def set_frame(
        self,
        frame: pd.DataFrame,
        formats: Mapping[str, Format],
        tips: Mapping[str, str],
        colour_of: Callable[[int], str | None] | None,
    ) -> None:
        self._sorter.cancel()
        self.beginResetModel()
        self.frame, self._formats, self._tips, self._colour_of = frame, formats, tips, colour_of
        self.order = np.arange(len(frame))
        self._names = list(frame.columns)
        self._cells = [cells.array for _, cells in frame.items()]
        self._alignments = [RIGHT if dtype.kind in "iuf" else LEFT for dtype in frame.dtypes]
        neighbours = pairwise([LEFT, *self._alignments])
        self._indents = [INDENT if pair == (RIGHT, LEFT) else "" for pair in neighbours]
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.order)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self._names)

    def text(self, row: int, column: int) -> str:
        value = self._cells[column][self.order[row]]
        if pd.isna(value) is True:
            return ""
        form = self._formats.get(self._names[column], cell_text)
        return format(value, form) if isinstance(form, str) else form(value)

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role not in ROLES:
            return None
        if role == ALIGNMENT:
            return self._alignments[index.column()]
        if role == FOREGROUND:
            name = self._colour_of and self._colour_of(int(self.order[index.row()]))
            return theme.colour(name) if name else None
        text = self.text(index.row(), index.column())
        return self._indents[index.column()] + text if role == DISPLAY else tooltip(text)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if role not in ROLES or orientation != Qt.Orientation.Horizontal or section >= len(self._names):
            return None
        name = str(self._names[section])
        if role == TOOLTIP:
            return tooltip(self._tips.get(name, name))
        if role == DISPLAY:
            return self._indents[section] + name
        return self._alignments[section] if role == ALIGNMENT else None

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._sorter.cancel()
        if not 0 <= column < len(self._names):
            self._set_order(np.arange(len(self.frame)))
            return
        steps = call(_sorted, self._cells[column], order == Qt.SortOrder.AscendingOrder)
        if len(self.frame) > SORTED_AT_ONCE:
            self._sorter.start(steps, self._set_order)
        else:
            self._set_order(finish(steps))

    def _set_order(self, order: np.ndarray) -> None:
        self.beginResetModel()
        self.order = order
        self.endResetModel()


def _sorted(cells: Any, ascending: bool) -> np.ndarray:
    return pd.Series(cells).sort_values(ascending=ascending, kind="stable").index.to_numpy()


class FrameView(QTableView):
    """Rows are always given by their position in the frame, however the view is sorted."""

    row_chosen = Signal(int)  # by a click, or Enter

    padding = 24  # of a column, with room for the sort arrow

    def __init__(self, name: str, title: str) -> None:
        super().__init__()
        named(self, name, title)
        self.frame_model = FrameModel(self)
        self.setModel(self.frame_model)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setAlternatingRowColors(True)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        header.setSortIndicatorClearable(True)
        self.setSortingEnabled(True)
        self.clicked.connect(self._choose)
        self.activated.connect(self._choose)
        offer_saving(self)
        theme.on_change(self.fit_cells)

    @property
    def frame(self) -> pd.DataFrame:
        """In the order shown."""
        return self.frame_model.frame.iloc[self.frame_model.order]

    def show_frame(
        self,
        frame: pd.DataFrame,
        formats: Mapping[str, Format] | None = None,
        tips: Mapping[str, str] | None = None,
        colour_of: Callable[[int], str | None] | None = None,
    ) -> None:
        """Formats and header tooltips go by column name. `colour_of` names a row's colour in the theme."""
        header = self.horizontalHeader()
        if not frame.columns.equals(self.frame_model.frame.columns):
            header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.frame_model.set_frame(frame, formats or {}, tips or {}, colour_of)
        if header.sortIndicatorSection() >= 0:
            self.frame_model.sort(header.sortIndicatorSection(), header.sortIndicatorOrder())
        self.fit_cells()

    def select_row(self, position: int) -> None:
        self.selectRow(int(np.flatnonzero(self.frame_model.order == position)[0]))

    def _choose(self, index: QModelIndex) -> None:
        self.row_chosen.emit(int(self.frame_model.order[index.row()]))

    def fit_cells(self) -> None:
        """From a sample of rows: `resizeColumnsToContents` is slow."""
        model, metrics = self.frame_model, self.fontMetrics()
        self.verticalHeader().setDefaultSectionSize(metrics.height() + 9)
        rows = range(0, len(model.order), model.frame.size // MEASURED_CELLS + 1)
        for i, name in enumerate(model.frame.columns):
            texts = {str(name), *(model.text(row, i) for row in rows)}
            widths = (metrics.horizontalAdvance(text[:MAX_COLUMN_CHARACTERS]) for text in texts)
            self.setColumnWidth(i, max(widths) + self.padding)
