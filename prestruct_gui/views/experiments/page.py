"""Both papers' experiments on the open table, one a tab."""

from functools import partial

from PySide6.QtWidgets import QTabWidget, QWidget

from prestruct_core.experiments.setup import PAPER
from prestruct_gui.models.session import Session
from prestruct_gui.views.common.controls import button, column, named
from prestruct_gui.views.common.page import SessionView
from prestruct_gui.views.common.panels import Deferred, EmptyState
from prestruct_gui.views.experiments.bias_variance import BiasVarianceView
from prestruct_gui.views.experiments.repeats import RepeatsView
from prestruct_gui.views.experiments.reproduce import ReproduceDialog
from prestruct_gui.views.experiments.wording import EXPERIMENTS


class ExperimentsPage(SessionView):
    def __init__(self, session: Session, parent: QWidget | None = None) -> None:
        super().__init__(session, parent)
        self.tabs = named(QTabWidget(), "experiments", "Experiments")
        self.views: dict[str, Deferred] = {}
        for name, wording in EXPERIMENTS.items():
            self.views[name] = named(
                Deferred(partial(self._build, name)), f"experiment_{name}", wording.title
            )
            self.tabs.addTab(self.views[name], wording.title)
        tip = "Rerun both papers on their own data, and see which of their claims hold."
        self.tabs.setCornerWidget(
            button("Reproduce both papers…", "reproduce_papers", self._reproduce, kind="link", tip=tip)
        )
        self._state = EmptyState(self.tabs)
        layout = column(self._state)
        layout.setContentsMargins(10, 2, 10, 10)
        self.setLayout(layout)

    def refresh(self, changed: frozenset[str]) -> None:
        assert self.session.project
        if self.session.project.outputs:
            self._state.show_content()
        else:
            self._state.show_empty(
                "Nothing to experiment on yet", "Mark one or more columns as outputs on the Data page."
            )

    def _build(self, name: str) -> QWidget:
        return (
            RepeatsView(self.session, PAPER[name].kind) if name in PAPER else BiasVarianceView(self.session)
        )

    def _reproduce(self) -> None:
        ReproduceDialog(self.session, self).open()
