"""Predicted against actual, or a confusion matrix, for both networks side by side."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QStackedWidget, QWidget

from prestruct_core.network.model import Model
from prestruct_core.project.agreement import Agreement, agreement
from prestruct_core.project.project import Project
from prestruct_core.steps import Progress, Steps
from prestruct_gui import theme
from prestruct_gui.models.session import NETWORK, Session
from prestruct_gui.views.common.controls import Choice, column, row
from prestruct_gui.views.common.panels import EmptyState
from prestruct_gui.views.common.plot import Plot, coloured
from prestruct_gui.views.common.text import ElidedLabel
from prestruct_gui.views.training.confusion import ConfusionMatrix
from prestruct_gui.views.training.curves import ROLES

MAX_POINTS = 1000
MAX_COUNTED = 50_000
LIVE_ROWS = 300
LIVE_MS = 400
SAMPLING_TIP = (
    "A Potts network's mean output averages over its hidden units. "
    "A sampled output comes from one unit, drawn by its probability."
)


class Scatter(Plot):
    def __init__(self, role: str) -> None:
        super().__init__(f"predicted_{role}", f"Predicted against actual, {role} network")
        ideal = pg.InfiniteLine(angle=45)
        self.add_styled(ideal, lambda: ideal.setPen(theme.pen("muted", dashed=True)))
        self.points = self.add_points(colour=role)
        self.add_note(lambda: f"<b>{coloured(role.capitalize(), role)}</b>")
        self.plotItem.disableAutoRange()


class AgreementView(EmptyState):
    """Follows the models that it is given, at its own slower pace and only while it can be seen."""

    def __init__(self, session: Session) -> None:
        content = QWidget()
        super().__init__(content)
        self.setObjectName("agreement")
        self._session = session
        self._runner = session.runner(self, NETWORK)
        self._wanted: tuple[Mapping[str, Model], str, bool] | None = None
        self._stale = False
        self._rest = QTimer(self, singleShot=True, interval=LIVE_MS)
        self._rest.timeout.connect(self._compute)
        self._kinds = QStackedWidget()
        self.caption = ElidedLabel(kind="muted")
        self.sampling = Choice(
            "sampling", "Outputs", {"Mean outputs": False, "Sampled outputs": True}, SAMPLING_TIP
        )
        self.sampling.chosen.connect(self._ask_again)
        content.setLayout(column((self._kinds, 1), row((self.caption, 1), self.sampling), gap=2))

    @cached_property
    def scatters(self) -> dict[str, Scatter]:
        return self._side_by_side(Scatter)

    @cached_property
    def matrices(self) -> dict[str, ConfusionMatrix]:
        return self._side_by_side(ConfusionMatrix)

    def _side_by_side(self, build: Callable[[str], Any]) -> dict[str, Any]:
        views, pair = {role: build(role) for role in ROLES}, QWidget()
        pair.setLayout(row(*((view, 1) for view in views.values())))
        self._kinds.addWidget(pair)
        return views

    def show_models(self, models: Mapping[str, Model] | None, output: str, live: bool) -> None:
        wanted = (models, output, live) if models else None
        if wanted is None:
            self._runner.cancel()
            self.show_empty("Predicted against actual", "Appears once training starts.")
        elif not live:
            self._rest.stop()
        if wanted != self._wanted:
            self._wanted = wanted
            self._ask_again()

    def showEvent(self, event: object) -> None:
        self._compute()

    def _ask_again(self) -> None:
        self._stale = True
        self._compute()

    def _compute(self) -> None:
        project = self._session.project
        if not (self._stale and self._wanted and project and self.isVisible()) or self._rest.isActive():
            return
        models, output, live = self._wanted
        if live and self._runner.running:
            return
        self._stale = False
        potts = all(model.layout.activation == "potts" for model in models.values())
        self.sampling.setVisible(potts)
        steps = _agreements(project, models, output, live, potts and self.sampling.value)
        self._runner.start(steps, lambda found: self._show(found, output, live))

    def _show(self, found: Mapping[str, Agreement], output: str, live: bool) -> None:
        first = found[ROLES[0]]
        views: Mapping[str, Any] = self.scatters if first.confusion is None else self.matrices
        self._kinds.setCurrentWidget(views[ROLES[0]].parentWidget())
        numbers = [
            part for each in found.values() for part in (each.actual, each.predicted) if part is not None
        ]
        low = min((part.min() for part in numbers if len(part)), default=0)
        high = max((part.max() for part in numbers if len(part)), default=1)
        for role, each in found.items():
            if each.confusion is not None:
                self.matrices[role].show_counts(each.confusion)
            else:
                plot = self.scatters[role]
                plot.points.setData(each.actual, each.predicted)
                plot.set_labels(f"Actual {output}", "Predicted")
                plot.plotItem.setRange(xRange=(low, high), yRange=(low, high), padding=0.04)
        count = f"{first.rows:,}" + (f" of {first.available:,}" if first.rows < first.available else "")
        perfect = "lie on the dashed line" if first.confusion is None else "fall on the diagonal"
        self.caption.setText(
            f"{count} {'held-out' if first.held_out else 'training'} rows. Right answers {perfect}."
        )
        self.show_content()
        if live:
            self._rest.start()


def _agreements(
    project: Project, models: Mapping[str, Model], output: str, live: bool, sampled: bool
) -> Steps[dict[str, Agreement]]:
    found = {}
    for role, model in models.items():
        classes = any(target.labels for target in model.encoding.targets if target.column == output)
        rows = LIVE_ROWS if live else MAX_COUNTED if classes else MAX_POINTS
        found[role] = agreement(project, model, output, rows, sampled)
        yield Progress("")
    return found
