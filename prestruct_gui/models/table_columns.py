"""The project's columns as a list with a tick for input and a tick for output, and the edits to them."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QObject, Qt

from prestruct_core.data.columns import KIND_NAMES, ROLE_NAMES, Column, Kind, Role
from prestruct_core.data.roles import possible_kinds, with_role
from prestruct_gui import theme
from prestruct_gui.models.session import Session
from prestruct_gui.models.table_cells import DISPLAY, FOREGROUND, HORIZONTAL, ROOT, Index

INPUT, OUTPUT, NAME, KIND = range(4)
TICKS: dict[int, Role] = {INPUT: "input", OUTPUT: "output"}
CHECK, SPOKEN = Qt.ItemDataRole.CheckStateRole.value, Qt.ItemDataRole.AccessibleTextRole.value
_TITLES = ("Input", "Output", "Column", "Kind")
_ROLES = frozenset({DISPLAY, FOREGROUND, CHECK, SPOKEN})


class ColumnsModel(QAbstractTableModel):
    """A row for each column whose name holds the search text. Columns are given by position in the table."""

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.session = session
        self.columns: tuple[Column, ...] = ()
        self.shown: list[int] = []

    def set_columns(self, columns: tuple[Column, ...], search: str) -> None:
        shown = [i for i, column in enumerate(columns) if search.casefold() in column.name.casefold()]
        if shown != self.shown:
            self.beginResetModel()
            self.columns, self.shown = columns, shown
            self.endResetModel()
        self.columns = columns
        if shown:
            self.dataChanged.emit(self.index(0, 0), self.index(len(shown) - 1, KIND))

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.shown)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(_TITLES)

    def column_at(self, row: int) -> Column:
        return self.columns[self.shown[row]]

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role not in _ROLES:
            return None
        column, field = self.column_at(index.row()), index.column()
        if role == SPOKEN:
            return f"{column.name}, {ROLE_NAMES[column.role]}, {KIND_NAMES[column.kind]}"
        if field in TICKS:
            ticked = Qt.CheckState.Checked if column.role == TICKS[field] else Qt.CheckState.Unchecked
            return ticked if role == CHECK else None
        if role == DISPLAY and field == KIND:
            other = ROLE_NAMES["weight"] if column.role == "weight" else column.reason.partition(":")[0]
            return other or KIND_NAMES[column.kind]
        if role == FOREGROUND and field == KIND:
            return theme.colour("warning" if column.reason else "muted")
        if role == FOREGROUND:
            return theme.colour({"output": "accent", "input": "text"}.get(column.role, "muted"))
        return column.name if role == DISPLAY else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        return _TITLES[section] if role == DISPLAY and orientation == HORIZONTAL else None

    def toggle(self, position: int, role: Role, others: Iterable[int] = ()) -> None:
        """An output that is unticked is an input again, and an input is set aside."""
        without: Role = "input" if role == "output" else "ignored"
        self.set_role({position, *others}, without if self.columns[position].role == role else role)

    def set_role(self, positions: Iterable[int], role: Role) -> None:
        assert self.session.project
        table = self.session.project.table
        chosen = sorted(positions)[: 1 if role == "weight" else None]
        roles = {i: "ignored" for i, column in enumerate(self.columns) if column.role == role == "weight"}
        roles |= dict.fromkeys(chosen, role)
        changed = {
            i: with_role(self.columns[i], table, new)  # type: ignore[arg-type]
            for i, new in roles.items()
            if self.columns[i].role != new
        }
        self._edit("Change the role", changed)

    def set_kind(self, positions: Iterable[int], kind: Kind) -> None:
        assert self.session.project
        table = self.session.project.table
        able = (
            i for i in positions if self.columns[i].kind != kind and kind in possible_kinds(table.iloc[:, i])
        )
        self._edit("Change the kind", {i: replace(self.columns[i], kind=kind, edges=None) for i in able})

    def set_edges(self, position: int, edges: tuple[float, ...] | None) -> None:
        self._edit("Change the bin edges", {position: replace(self.columns[position], edges=edges)})

    def _edit(self, text: str, changed: Mapping[int, Column]) -> None:
        if changed:
            whose = (
                f"“{next(iter(changed.values())).name}”" if len(changed) == 1 else f"{len(changed):,} columns"
            )
            columns = tuple(changed.get(i, column) for i, column in enumerate(self.columns))
            self.session.edit(f"{text} of {whose}", columns=columns)
