"""The search's steps, each with its evidence."""

import pandas as pd
from PySide6.QtCore import QModelIndex, QStringListModel, Qt
from PySide6.QtWidgets import QListView

from prestruct_core.discovery.suggestion import Move
from prestruct_gui.models.evidence import Evidence
from prestruct_gui.models.session import Session
from prestruct_gui.views.common.controls import column, named
from prestruct_gui.views.common.saving import offer_saving
from prestruct_gui.views.common.text import ElidedLabel
from prestruct_gui.views.structure.panel import STRUCTURE, Panel


class StepsPanel(Panel):
    def __init__(self, session: Session, evidence: Evidence) -> None:
        super().__init__(session, evidence)
        self._path: tuple[Move, ...] = ()
        self._texts = QStringListModel(self)
        self.list = named(
            QListView(), "steps", "Steps of the search", "Click a step to choose its structure."
        )
        self.list.setModel(self._texts)
        self.list.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.list.setWordWrap(True)
        self.list.setSpacing(2)
        self.list.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.clicked.connect(self._choose)
        self.list.activated.connect(self._choose)
        self.coverage = ElidedLabel(kind="muted")
        offer_saving(self.list, frame=lambda: pd.DataFrame({"Step": [move.evidence for move in self._path]}))
        self.setLayout(column((self.list, 1), self.coverage, gap=2))

    def refresh(self, changed: frozenset[str]) -> None:
        if not changed & STRUCTURE:
            return
        suggestion, structure = self.evidence.suggestion, self.evidence.structure
        self.coverage.setText(suggestion.coverage if suggestion else "")
        self.coverage.setVisible(bool(self.coverage.text()))
        if (path := suggestion.path if suggestion else ()) is not self._path:
            self._path = path
            self._texts.setStringList([f"{number}.  {move.evidence}" for number, move in enumerate(path, 1)])
        rows = [i for i, move in enumerate(path) if move.structure == structure]
        if self.list.currentIndex().row() not in rows:
            self.list.setCurrentIndex(self._texts.index(rows[-1] if rows else -1))

    def _choose(self, index: QModelIndex) -> None:
        self.evidence.choose(self._path[index.row()].structure)
