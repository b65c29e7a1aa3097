"""The tabs, the chosen structure with its weight count, and the one next step."""

from __future__ import annotations

from collections.abc import Sized
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QTabBar

from prestruct_gui import theme
from prestruct_gui.jobs import call
from prestruct_gui.models import work
from prestruct_gui.models.session import NETWORK, Session
from prestruct_gui.views.common.controls import button, column, named, row
from prestruct_gui.views.common.text import ElidedLabel, tooltip
from prestruct_gui.views.common.weights import weight_summary
from prestruct_gui.views.frame.pages import MAIN_PATH, PAGES

if TYPE_CHECKING:
    from prestruct_core.network.model import Model

SUMMARISED = NETWORK | {"analysis", "comparison"}
WEIGHTS_TIP = (
    "The weights that this structure keeps, of those that the same layers have when fully connected. "
    "The dense network on the Training page has the size that suits it best, which can be another."
)


class TopBar(QFrame):
    export_requested = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setProperty("kind", "bar")
        self._session = session
        self._page = ""
        self._summary = session.runner(self, SUMMARISED)
        self.tabs = named(QTabBar(), "pages", "Pages")
        self.tabs.setExpanding(False)
        self.tabs.setUsesScrollButtons(False)
        for number, (name, entry) in enumerate(PAGES.items(), 1):
            self.tabs.addTab(f"{number}  {entry.title}" if name in MAIN_PATH else entry.title)
            self.tabs.setTabToolTip(number - 1, tooltip(f"{entry.tip} (Ctrl+{number})"))
        self.formula = named(ElidedLabel(kind="heading"), "formula", "Chosen structure")
        self.weights = named(ElidedLabel(kind="muted"), "weight_count", "Weight count")
        for label in (self.formula, self.weights):
            label.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.next = button("", "next", self._go_on, kind="primary")
        self.next.setMinimumWidth(8 * self.fontMetrics().height())
        summary = column(None, self.formula, self.weights, None, gap=1)
        layout = row(column(None, self.tabs, gap=0), (summary, 1), self.next, gap=14)
        layout.setContentsMargins(6, 0, 10, 0)
        self.setLayout(layout)
        self.tabs.currentChanged.connect(self._choose)
        session.changed.connect(self._follow)
        session.stage_changed.connect(self._refresh)

    def show_page(self, name: str) -> None:
        self._page = name
        self.tabs.setCurrentIndex(list(PAGES).index(name))
        self._refresh()

    def _choose(self, index: int) -> None:
        if (name := list(PAGES)[index]) != self._page:
            self._session.show_page(name)

    def _follow(self, changed: frozenset[str]) -> None:
        project = self._session.project
        if project and project.analysis and project.structure and changed & SUMMARISED:
            self._show_summary("", "")
            self._summary.start(call(work.summarise, project), self._show_structure)
        self._refresh()

    def _refresh(self) -> None:
        session, project = self._session, self._session.project
        if not project:
            return
        if not project.outputs:
            self._show_summary("No output yet", "Mark the columns to predict")
        elif not (project.analysis and project.structure):
            self._show_summary("Finding the structure…" if session.stage else "No structure yet", "")
        text, icon, enabled = self._next_step()
        self.next.setText(text)
        self.next.setAccessibleName(text)
        self.next.setIcon(theme.icon(icon, "on_accent"))
        if self.next.hasFocus() and not enabled:
            self.setFocus()  # Qt would pass it on to Stop, where the next key press ends the run
        self.next.setEnabled(enabled)

    def _next_step(self) -> tuple[str, str, bool]:
        session, project = self._session, self._session.project
        assert project
        if self._page == "data":
            return "Find the structure", "arrow-right", bool(project.outputs)
        if not project.outputs:
            return "Choose outputs", "arrow-left", True
        if project.comparison:
            return "Export…", "export-variant", True
        if session.training_wanted and self._page == "training":
            return "Export…", "export-variant", False
        return "Train", "play", True

    def _go_on(self) -> None:
        session, project = self._session, self._session.project
        assert project
        if self._page == "data":
            session.resume()
            session.show_page("structure")
        elif not project.outputs:
            session.show_page("data")
        elif project.comparison:
            self.export_requested.emit()
        else:
            session.train()
            session.show_page("training")

    def _show_structure(self, summary: tuple[str, Model]) -> None:
        formula, model = summary
        structure = model.structure
        self._show_summary(formula, weight_summary(model.layout))
        outputs = _counted(structure.outputs, "output") if structure.outputs[1:] else structure.outputs[0]
        used = f"{len(structure.used_inputs):,} of " * (structure.used_inputs != structure.inputs)
        parts = f"{used}{_counted(structure.inputs, 'input')}, in {_counted(structure.relations, 'block')}"
        self.formula.setText(formula, f"{outputs} from {parts}", parts)
        self.weights.setToolTip(tooltip(WEIGHTS_TIP))

    def _show_summary(self, formula: str, weights: str) -> None:
        self.formula.setText(formula)
        self.weights.setText(weights)
        self.weights.setVisible(bool(weights))


def _counted(items: Sized, noun: str) -> str:
    return f"{len(items):,} {noun}{'s' * (len(items) != 1)}"
