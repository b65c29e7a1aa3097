"""The whole structure as formulas and in sentences, however long."""

from PySide6.QtWidgets import QPlainTextEdit

from prestruct_core.discovery.describe import formula, sentence
from prestruct_gui.models.evidence import Evidence
from prestruct_gui.models.session import Session
from prestruct_gui.views.common.controls import named, row
from prestruct_gui.views.structure.panel import STRUCTURE, Panel

FORMULA_TIP = "Each function is one block of the network. Training finds its shape."


class WordingPanel(Panel):
    def __init__(self, session: Session, evidence: Evidence) -> None:
        super().__init__(session, evidence)
        self.formulas = named(QPlainTextEdit(), "formulas", "The structure as formulas", FORMULA_TIP)
        self.sentences = named(QPlainTextEdit(), "sentences", "The structure in sentences")
        for text in (self.formulas, self.sentences):
            text.setReadOnly(True)
            text.setTabChangesFocus(True)
            text.setMinimumHeight(40)
        self.setLayout(row(self.formulas, self.sentences))

    def refresh(self, changed: frozenset[str]) -> None:
        if changed & STRUCTURE:
            structure = self.evidence.structure
            self.formulas.setPlainText(formula(structure).replace("; ", "\n") if structure else "")
            self.sentences.setPlainText(sentence(structure).replace(". ", ".\n") if structure else "")
