"""One step of undo: a whole project, which shares its table with its neighbours."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtGui import QUndoCommand

if TYPE_CHECKING:
    from prestruct_core.project.project import Project


class Edit(QUndoCommand):
    """Undo and redo both swap projects, so the results computed on either side come back with it."""

    def __init__(self, text: str, project: Project, swap: Callable[[Project], Project], merge: bool) -> None:
        super().__init__(text)
        self._other, self._swap, self._merge = project, swap, merge

    def redo(self) -> None:
        self._other = self._swap(self._other)

    def undo(self) -> None:
        self.redo()

    def id(self) -> int:
        return 1 if self._merge else -1

    def mergeWith(self, other: QUndoCommand) -> bool:
        return other.text() == self.text()
