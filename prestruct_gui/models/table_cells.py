"""A table of any size as a Qt model. It touches only the cells that are on the screen."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt

from prestruct_core.data.columns import Column
from prestruct_gui import theme

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
_Role = Qt.ItemDataRole
DISPLAY, ALIGNMENT = _Role.DisplayRole.value, _Role.TextAlignmentRole.value
FOREGROUND, BACKGROUND = _Role.ForegroundRole.value, _Role.BackgroundRole.value
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
HORIZONTAL = Qt.Orientation.Horizontal
MAX_CHARACTERS = 200
_ROLES = frozenset({DISPLAY, ALIGNMENT, FOREGROUND, BACKGROUND})


def ordered_rows(
    table: pd.DataFrame, rows: np.ndarray | None, column: int, rising: bool
) -> np.ndarray | None:
    """The rows (None is all) sorted by a column, gaps last; as they are for column -1."""
    if column < 0:
        return rows
    cells = table.iloc[:, column].reset_index(drop=True)
    cells = cells if rows is None else cells.iloc[rows]
    if cells.dtype == object:
        cells = cells.astype("str")  # texts and numbers may be mixed
    return cells.sort_values(ascending=rising, kind="stable").index.to_numpy()


def elide_mode(columns: Sequence[Column]) -> Qt.TextElideMode:
    """Long names lose their ends, unless that is where they differ."""
    alike = len({column.name[:14] for column in columns}) < len(columns)
    return Qt.TextElideMode.ElideMiddle if alike else Qt.TextElideMode.ElideRight


class CellsModel(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.table = pd.DataFrame()
        self.columns: Sequence[Column] = ()
        self.rows: np.ndarray | None = None  # those shown, in order; None is all
        self.unused: np.ndarray | None = None  # True for a row that is neither trained on nor held out
        self._size = 0
        self._arrays: dict[int, Any] = {}

    def set_table(self, table: pd.DataFrame, columns: Sequence[Column]) -> None:
        self.beginResetModel()
        self.table, self.columns, self._size = table, columns, len(table)
        self.rows, self.unused, self._arrays = None, None, {}
        self.endResetModel()

    def set_rows(self, rows: np.ndarray | None) -> None:
        size = len(self.table if rows is None else rows)
        # Rows come and go at the end, since a reset would forget the columns' widths.
        if size < self._size:
            self.beginRemoveRows(ROOT, size, self._size - 1)
            self.rows, self._size = rows, size
            self.endRemoveRows()
        elif size > self._size:
            self.beginInsertRows(ROOT, self._size, size - 1)
            self.rows, self._size = rows, size
            self.endInsertRows()
        self.rows = rows

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self._size

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def position(self, row: int) -> int:
        return row if self.rows is None else int(self.rows[row])

    def text(self, row: int, column: int) -> str:
        if column not in self._arrays:
            cells = self.table.iloc[:, column]
            self._arrays[column] = cells.to_numpy() if cells.dtype in (float, int) else cells.array
        value = self._arrays[column][self.position(row)]
        if isinstance(value, float | np.floating):
            return (
                ""
                if value != value
                else f"{value:.2f}".removesuffix(".00")
                if 1e4 <= abs(float(value)) < 1e15
                else f"{value:.6g}"
            )
        return "" if pd.isna(value) is True else str(value).removesuffix(" 00:00:00")[:MAX_CHARACTERS]

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role not in _ROLES:
            return None
        if role == DISPLAY:
            return self.text(index.row(), index.column())
        column = self.columns[index.column()]
        if role == ALIGNMENT:
            return RIGHT if column.kind == "continuous" else LEFT
        if role == BACKGROUND:
            return theme.colour("accent", 0.09) if column.role == "output" else None
        unused = self.unused is not None and self.unused[self.position(index.row())]
        return theme.colour("faint") if unused or column.role == "ignored" else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if role != DISPLAY:
            return None
        if orientation == HORIZONTAL:
            return self.columns[section].name if section < len(self.columns) else None
        return f"{self.position(section) + 1:,}" if section < self._size else None
