"""Both networks as they train, their errors, and the verdict."""

import time
from collections.abc import Mapping

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QTabWidget, QWidget

from prestruct_core.network.model import Model
from prestruct_core.project.project import Project
from prestruct_core.project.results import Comparison, Frame
from prestruct_core.structure.structure import Structure
from prestruct_gui.jobs import call
from prestruct_gui.models.history import epoch_of
from prestruct_gui.models.session import NETWORK, Session
from prestruct_gui.views.common.controls import Choice, column, named, row, splitter
from prestruct_gui.views.common.page import SessionView
from prestruct_gui.views.common.panels import Card, Deferred, EmptyState, FoldAway, TabsCard
from prestruct_gui.views.common.text import ElidedLabel, Label, set_kind, tooltip
from prestruct_gui.views.drawing import RIGHT
from prestruct_gui.views.experiments.crosstalk import CrosstalkView
from prestruct_gui.views.experiments.response import ResponseView
from prestruct_gui.views.network.diagram import NetworkDiagram
from prestruct_gui.views.training.agreement_view import AgreementView
from prestruct_gui.views.training.curves import ROLES, ErrorCurves, InformationCurves
from prestruct_gui.views.training.options import OptionsPanel
from prestruct_gui.views.training.scores import ScoreCard
from prestruct_gui.views.training.transport import Transport

FRAME_MS = 30
REST_SECONDS = {"curves": 0.2, "scores": 0.4}  # in a run; each costs more to draw than both networks
CURVES_TIP = (
    "The squared error after each epoch, in percent of that of always guessing the average. "
    "Where the held-out line rises while the training line falls, the network is learning noise."
)


class TrainingPage(SessionView):
    def __init__(self, session: Session, parent: QWidget | None = None) -> None:
        super().__init__(session, parent)
        self._untrained: Mapping[str, Model] = {}
        self._planner = session.runner(self, NETWORK)
        self.transport = Transport(session)
        self.verdict = named(Label(wrap=True), "verdict", "Verdict")
        self.diagrams = {role: NetworkDiagram(role=role) for role in ROLES}
        self.methods = {role: ElidedLabel(kind="muted") for role in ROLES}
        self.curves, self.information = ErrorCurves(), Deferred(InformationCurves)
        self.output = Choice("output", "Output", tip="The output whose errors and predictions are shown")
        self.scores = ScoreCard(self.output)
        self.agreement = AgreementView(session)
        self.tabs = named(QTabWidget(), "results", "Results")
        self._banner = QFrame()
        self._state = EmptyState(self._arrange())
        self.setLayout(column(self._state))
        self._next_frame = QTimer(self, interval=FRAME_MS, timerType=Qt.TimerType.PreciseTimer)
        self._next_frame.timeout.connect(self._draw_due)
        self._due, self._rested_at = False, dict.fromkeys(REST_SECONDS, 0.0)
        self.transport.moved.connect(self._move)
        self.tabs.currentChanged.connect(self._draw)
        self.output.chosen.connect(self._draw)

    def _arrange(self) -> QWidget:
        self._banner.setLayout(row(self.verdict))
        self._banner.setContentsMargins(11, 8, 11, 8)
        options = FoldAway(
            "Network options", "network_options", Card("", OptionsPanel(self.session)), loose=True
        )
        self.tabs.addTab(self.agreement, "Predicted against actual")
        self.tabs.addTab(Deferred(lambda: ResponseView(self.session)), "Response")
        self.tabs.addTab(Deferred(lambda: CrosstalkView(self.session)), "Crosstalk")
        self.tabs.setTabVisible(self.tabs.addTab(self.information, "Mutual information"), False)
        networks = []
        for role in ROLES:
            card = Card(role.capitalize(), self.diagrams[role], self.methods[role], kind=role)
            card.header.setStretch(0, 0)
            card.header.setStretch(1, 1)
            card.title.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
            self.methods[role].setAlignment(RIGHT)
            networks.append((card, 1))
        self.curves.setToolTip(tooltip(CURVES_TIP))
        curves = Card("Error curves", self.curves)
        for card in (curves, self.scores, *(card for card, _ in networks)):
            card.title.setMinimumHeight(self.output.sizeHint().height())  # level with each other
        errors = splitter("training_errors", (curves, 11), (self.scores, 10))
        results = splitter("training_results", (errors, 11), (TabsCard(self.tabs), 12), vertical=True)
        body = splitter(
            "training_columns", (splitter("training_networks", *networks, vertical=True), 7), (results, 12)
        )
        content = QWidget()
        content.setLayout(
            column(row((self.transport, 1), options.toggle), options, self._banner, (body, 1), margin=10)
        )
        return content

    def refresh(self, changed: frozenset[str]) -> None:
        session, project = self.session, self.session.project
        assert project
        if not project.outputs:
            self._state.show_empty(
                "Nothing to predict yet", "Mark one or more columns as outputs on the Data page."
            )
            return
        self._state.show_content()
        if changed & {*NETWORK, "analysis"}:
            self._untrained = {}
            self.output.set_options({name: name for name in project.outputs})
            self.output.setVisible(len(project.outputs) > 1)
            if project.analysis and project.structure:
                self._planner.start(call(_plan, project), self._take_plan)
            if session.keep_trained and not session.training_wanted:
                session.train()
        methods = project.comparison.methods if project.comparison else ("", "")
        for role, method in zip(("dense", "prestructured"), methods, strict=True):
            self.methods[role].setText(*(method.rsplit(", ", dropped)[0] for dropped in range(3)))
        self._draw()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._draw()

    def _take_plan(self, models: Mapping[str, Model]) -> None:
        self._untrained = models
        self._draw()

    def _move(self) -> None:
        """A running training is drawn at a steady rate, however fast its steps arrive."""
        if self.transport.frame and self.transport.playing:
            self._due = True
            if not self._next_frame.isActive():
                self._next_frame.start()
        else:
            self._draw()

    def _draw_due(self) -> None:
        if self._due:
            self._due = False
            self._draw(sparing=True)
        else:
            self._next_frame.stop()

    def _draw(self, *_: object, sparing: bool = False) -> None:
        project = self.session.project
        if not (project and project.outputs and self.isVisible()) or self.behind:
            return
        frame, comparison = self.transport.frame, project.comparison
        source = frame or comparison
        models = {role: getattr(source, role) for role in ROLES} if source else None
        for role, diagram in self.diagrams.items():
            diagram.show_model((models or self._untrained).get(role), trained=models is not None)
        if not sparing or self._takes_turn("curves"):
            self._draw_curves(frame, comparison)
        if not sparing or self._takes_turn("scores"):
            self.scores.show_errors(frame, comparison)
        self.agreement.show_models(
            models, self.output.value, live=frame is not None and self.transport.playing
        )
        self.verdict.setText(self._state_in_words(project))
        set_kind(self.verdict, "strong" if comparison else "")
        set_kind(self._banner, "info" if comparison else "card")

    def _takes_turn(self, part: str) -> bool:
        if rested := time.monotonic() > self._rested_at[part]:
            self._rested_at[part] = time.monotonic() + REST_SECONDS[part]
        return rested

    def _draw_curves(self, frame: Frame | None, comparison: Comparison | None) -> None:
        curves = {role: getattr(comparison or self.session.history, f"{role}_curve") for role in ROLES}
        rewound = frame and self.transport.rewound
        epoch = epoch_of(frame) if frame and rewound else None
        live = frame is not None and (self.transport.playing or self.transport.rewound)
        self.curves.show_curves(curves, epoch, live)
        assert self.session.project
        potts, tab = self.session.project.network.activation == "potts", self.tabs.indexOf(self.information)
        if potts != self.tabs.isTabVisible(tab):
            self.tabs.setTabVisible(tab, potts)
            self.tabs.setCurrentIndex(tab if potts else 0)
        if self.information.isVisible():
            self.information.content.show_curves(curves, epoch, live)

    def _state_in_words(self, project: Project) -> str:
        if project.comparison:
            return project.comparison.verdict
        if self.session.stage == "compare":
            return (
                "Training both networks on the same rows…"
                if self.transport.playing
                else "Training is paused."
            )
        if self.session.training_wanted:
            return "Training starts as soon as the structure is found."
        return (
            "Press Train to compare the prestructured network with a fully connected one, on the same rows."
        )


def _plan(project: Project) -> dict[str, Model]:
    from prestruct_core.project.stages import blueprint

    dense = Structure.dense(project.inputs, project.outputs)
    return {"prestructured": blueprint(project), "dense": blueprint(project, dense)}
