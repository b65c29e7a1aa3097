"""The whole structure as formulas and in sentences, however long."""

import re

from PySide6.QtWidgets import QTextBrowser

from prestruct_core.discovery.describe import formula, sentence
from prestruct_gui.models.evidence import Evidence
from prestruct_gui.models.session import Session
from prestruct_gui.views.common.controls import named, row
from prestruct_gui.views.common.text import escape
from prestruct_gui.views.structure.panel import STRUCTURE, Panel

FORMULA_TIP = "Each function is one block of the network. Training finds its shape."


class WordingPanel(Panel):
    def __init__(self, session: Session, evidence: Evidence) -> None:
        super().__init__(session, evidence)
        self.formulas = named(QTextBrowser(), "formulas", "The structure as formulas", FORMULA_TIP)
        self.sentences = named(QTextBrowser(), "sentences", "The structure in sentences")
        for text in (self.formulas, self.sentences):
            text.setTabChangesFocus(True)
            text.setMinimumHeight(40)
        self.setLayout(row(self.formulas, self.sentences, gap=16))

    def refresh(self, changed: frozenset[str]) -> None:
        if changed & STRUCTURE:
            structure = self.evidence.structure
            outputs = "|".join(map(re.escape, structure.outputs if structure else ()))
            # A paragraph for each output. Names may hold full stops and semicolons of their own.
            _show(
                self.formulas,
                formula(structure) if structure else "",
                rf"; (?=(?:{outputs}) = |[^;]* not needed$)",
            )
            _show(
                self.sentences,
                sentence(structure) if structure else "",
                rf"(?<=\.) (?=(?:{outputs}) |No input)",
            )


def _show(box: QTextBrowser, text: str, breaks: str) -> None:
    box.setHtml("".join(f'<p style="margin:0 0 6px 0">{escape(part)}</p>' for part in re.split(breaks, text)))
