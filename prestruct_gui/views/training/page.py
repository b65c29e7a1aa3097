"""Both networks as they train, their errors, and the verdict."""

import time
from collections.abc import Mapping

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QTabWidget, QWidget

from prestruct_core.discovery.describe import sentence
from prestruct_core.network.model import Model
from prestruct_core.project.project import Project
from prestruct_core.project.results import Comparison, Frame
from prestruct_core.structure.structure import Structure
from prestruct_gui import theme
from prestruct_gui.jobs import call
from prestruct_gui.models.history import epoch_of
from prestruct_gui.models.session import NETWORK, Session
from prestruct_gui.views.common.controls import Choice, button, column, named, row, splitter
from prestruct_gui.views.common.page import SessionView
from prestruct_gui.views.common.panels import Card, Deferred, EmptyState, FoldAway, TabsCard
from prestruct_gui.views.common.text import Label, set_kind, tooltip
from prestruct_gui.views.experiments.crosstalk import CrosstalkView
from prestruct_gui.views.experiments.response import ResponseView
from prestruct_gui.views.training.agreement_view import AgreementView
from prestruct_gui.views.training.curves import ROLES, ErrorCurves, InformationCurves
from prestruct_gui.views.training.network_card import NetworkCard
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
        self.simpler = button("Compare a simpler structure", "simpler", self._train_simpler, kind="link")
        self.networks = {role: NetworkCard(role) for role in ROLES}
        self.curves, self.information = ErrorCurves(), Deferred(InformationCurves)
        self._curves_card = Card("Error curves", self.curves)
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
        theme.on_change(self._fit_type)
        self.transport.moved.connect(self._move)
        self.tabs.currentChanged.connect(self._draw)
        self.output.chosen.connect(self._draw)

    def _arrange(self) -> QWidget:
        self._banner.setLayout(row((self.verdict, 1), self.simpler))
        self._banner.setContentsMargins(10, 4, 6, 4)
        options = FoldAway(
            "Network options", "network_options", Card("", OptionsPanel(self.session)), loose=True
        )
        self.tabs.addTab(self.agreement, "")
        self.tabs.addTab(Deferred(lambda: ResponseView(self.session)), "Response")
        self.tabs.addTab(Deferred(lambda: CrosstalkView(self.session)), "Crosstalk")
        self.tabs.setTabVisible(self.tabs.addTab(self.information, ""), False)
        self.curves.setToolTip(tooltip(CURVES_TIP))
        networks = [(card, 1) for card in self.networks.values()]
        errors = splitter("training_errors", (self._curves_card, 11), (self.scores, 10))
        results = splitter("training_results", (errors, 11), (TabsCard(self.tabs), 12), vertical=True)
        body = splitter(
            "training_columns", (splitter("training_networks", *networks, vertical=True), 7), (results, 12)
        )
        content = QWidget()
        content.setLayout(
            column(row((self.transport, 1), options.toggle), options, self._banner, (body, 1), margin=10)
        )
        return content

    def _fit_type(self) -> None:
        """Titles stand level, the banner keeps its height, and large type gets shorter tabs."""
        line, presenting = self.fontMetrics().height(), theme.current().scale > 1
        self.verdict.setMinimumHeight(line + 8)
        for card in (self._curves_card, self.scores, *self.networks.values()):
            card.title.setMinimumHeight(line + 10)
        for card in self.networks.values():  # so that the same method is shortened in the same way
            card.title.setMinimumWidth(self.networks[ROLES[0]].title.sizeHint().width())
        for view, texts in (
            (self.agreement, ("Predicted against actual", "Predicted")),
            (self.information, ("Mutual information", "Information")),
        ):
            self.tabs.setTabText(self.tabs.indexOf(view), texts[presenting])

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_type()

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
        finer = project.suggestion.finer if project.suggestion and project.comparison else None
        self.simpler.setVisible(
            bool(finer) and project.structure == Structure.dense(project.inputs, project.outputs)
        )
        self.simpler.setToolTip(tooltip(sentence(finer.structure)) if finer else "")
        methods = project.comparison.methods if project.comparison else ("", "")
        for role, method in zip(("dense", "prestructured"), methods, strict=True):
            self.networks[role].show_method(method)
        self._draw()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._draw()

    def _train_simpler(self) -> None:
        project = self.session.project
        assert project and project.suggestion and project.suggestion.finer
        self.session.edit("Choose the simpler structure", chosen=project.suggestion.finer.structure)
        self.session.train()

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
        for role, card in self.networks.items():
            card.show_model((models or self._untrained).get(role), bool(models), bool(project.structure))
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
