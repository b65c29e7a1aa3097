"""The structure in a sentence, and where it came from."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QSizePolicy

from prestruct_core.discovery.describe import sentence
from prestruct_gui.models.evidence import Evidence
from prestruct_gui.models.session import Session
from prestruct_gui.views.common.controls import Choice, button, column, named, row
from prestruct_gui.views.common.text import Label, tooltip
from prestruct_gui.views.structure.panel import Panel

METHODS = {"Automatic search": "auto", "The paper’s rule": "paper"}
METHOD_TIP = (
    "Automatic: starts with no links, and adds the inputs and groups of inputs that pay for themselves.\n"
    "The paper’s rule: starts with all links, and cuts those that tell no more than chance."
)
LINES = 2


class Summary(Panel):
    def __init__(self, session: Session, evidence: Evidence) -> None:
        super().__init__(session, evidence)
        self.sentence = named(Label(wrap=True), "sentence", "The structure in words")
        self.sentence.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.sentence.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._text = ""
        self.method = Choice("method", "How the structure is suggested", METHODS, METHOD_TIP)
        self.method.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.back = button(
            "Back to the suggestion", "back_to_suggestion", self._go_back, kind="link", icon="undo"
        )
        self.stop = button(
            "Stop here", "stop_search", session.stop, icon="stop", tip="Keep the best structure so far."
        )
        self.resume = button("Search", "resume_search", session.resume, icon="play")
        card = QFrame()
        card.setProperty("kind", "card")
        card.setLayout(line := row((self.sentence, 1), self.back, self.stop, self.resume, self.method))
        line.setContentsMargins(10, 3, 6, 3)
        self.setLayout(column(card))
        self.method.chosen.connect(evidence.set_method)
        session.stage_changed.connect(self._follow_stage)

    def refresh(self, changed: frozenset[str]) -> None:
        project, structure, stage = self.evidence.project, self.evidence.structure, self.session.stage
        searching = stage in ("analyse", "suggest")
        self.method.set_value(project.settings.method)
        self.back.setVisible(project.chosen is not None)
        self.stop.setVisible(stage == "suggest" and self.session.live_suggestion is not None)
        self.resume.setVisible(not searching and not project.suggestion)
        if structure:
            source = "Your choice" if project.chosen else "Best so far" if searching else "Suggested"
            self._text = f"{source}: {sentence(structure)}"
        else:
            self._text = "Searching for the structure…" if searching else "The search was stopped."
        self._fit_sentence()

    def resizeEvent(self, event: object) -> None:
        self._fit_sentence()

    def _fit_sentence(self) -> None:
        """Always the height of two lines, so that the views below never jump."""
        metrics = self.fontMetrics()
        self.sentence.setFixedHeight(LINES * metrics.lineSpacing() + 2)
        self.layout().activate()  # type: ignore[union-attr]
        room = int(self.sentence.width() * (LINES - 0.2))
        self.sentence.setText(metrics.elidedText(self._text[:1000], Qt.TextElideMode.ElideRight, room))
        self.sentence.setToolTip(tooltip(self._text[:2000]))

    def _follow_stage(self) -> None:
        self._note(frozenset({"stage"}))

    def _go_back(self) -> None:
        self.evidence.choose(None, "Go back to the suggestion")
