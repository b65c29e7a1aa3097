"""The search's steps, each with its evidence."""

import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from prestruct_core.discovery.suggestion import Move
from prestruct_gui.models.evidence import Evidence
from prestruct_gui.models.session import Session
from prestruct_gui.views.common.controls import column, named
from prestruct_gui.views.common.saving import offer_saving
from prestruct_gui.views.structure.panel import STRUCTURE, Panel


class StepsPanel(Panel):
    def __init__(self, session: Session, evidence: Evidence) -> None:
        super().__init__(session, evidence)
        self._path: tuple[Move, ...] = ()
        self.list = named(
            QListWidget(), "steps", "Steps of the search", "Click a step to choose its structure."
        )
        self.list.setWordWrap(True)
        self.list.setSpacing(2)
        self.list.setAlternatingRowColors(True)
        self.list.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.itemClicked.connect(self._choose)
        self.list.itemActivated.connect(self._choose)
        offer_saving(self.list, frame=lambda: pd.DataFrame({"Step": [move.evidence for move in self._path]}))
        self.setLayout(column(self.list))

    def refresh(self, changed: frozenset[str]) -> None:
        if not changed & STRUCTURE:
            return
        suggestion, structure = self.evidence.suggestion, self.evidence.structure
        if (path := suggestion.path if suggestion else ()) is not self._path:
            self._path = path
            self.list.clear()
            self.list.addItems([f"{number}.  {move.evidence}" for number, move in enumerate(path, 1)])
        rows = [i for i, move in enumerate(path) if move.structure == structure]
        if self.list.currentRow() not in rows:
            self.list.setCurrentRow(rows[-1] if rows else -1)

    def _choose(self, item: QListWidgetItem) -> None:
        self.evidence.choose(self._path[self.list.row(item)].structure)
