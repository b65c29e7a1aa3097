"""What every experiment's tab has: settings, a Run button, a verdict, and a result kept in the project."""

import time
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QLayout, QWidget

from prestruct_core.experiments.setup import NEED_STRUCTURE, NOTHING_PRUNED
from prestruct_core.project.project import Project
from prestruct_core.steps import Progress, Steps, relay
from prestruct_gui import theme
from prestruct_gui.jobs import call
from prestruct_gui.models.session import Session
from prestruct_gui.views.common.controls import button, column, named, row
from prestruct_gui.views.common.page import SessionView
from prestruct_gui.views.common.panels import Card, EmptyState
from prestruct_gui.views.common.text import ElidedLabel, Label
from prestruct_gui.views.experiments.wording import EXPERIMENTS

REDRAW_SECONDS = 0.2


class ExperimentView(SessionView):
    """`name` is the field of `Experiments` that it fills. A run that is stopped keeps what it has."""

    def __init__(self, session: Session, name: str, depends_on: Iterable[str]) -> None:
        super().__init__(session)
        self.name, self._depends_on = name, frozenset(depends_on)
        self.runner, self._reader = session.runner(self, self._depends_on), session.runner(self, ())
        self._live: Any = None  # the running experiment's result so far
        self._shown: Any = None
        self._rested = 0.0
        self.run_button = button("Run", f"run_{name}", self._run_or_stop, kind="primary", icon="play")
        self.verdict = named(Label(wrap=True), f"verdict_{name}", "Verdict")
        self.caption = ElidedLabel(kind="muted")
        self._results = QWidget()
        self._state = EmptyState(self._results)
        self.runner.advanced.connect(self._advance)
        self.runner.state_changed.connect(self._show_state)
        session.changed.connect(self._drop_stale)
        session.stage_changed.connect(self._show_state)

    def arrange(self, settings: QLayout, results: QLayout) -> None:
        banner = QFrame()
        banner.setProperty("kind", "info")
        banner.setLayout(row(self.verdict, margin=8))
        self._results.setLayout(column(banner, (results, 1), self.caption, gap=6))
        side = Card("", column(self.run_button, (settings, 1)))
        layout = row(side, (self._state, 1))
        layout.setContentsMargins(0, 4, 0, 0)
        self.setLayout(layout)

    def steps(self, project: Project) -> Steps[Any]:
        """The experiment as it is set now. It yields and returns the result that is kept."""
        raise NotImplementedError

    @staticmethod
    def digest(result: Any) -> Any:
        """What `draw` needs of a result. It is worked out off the GUI thread."""
        return result

    def draw(self, result: Any, digest: Any) -> None:
        raise NotImplementedError

    def show_settings(self, result: Any) -> None:
        """Set the controls to what a kept result was run with."""

    def refresh(self, changed: frozenset[str]) -> None:
        self._show_state()

    def describe_runs(self, done: int, runs: int, rows: str) -> None:
        count = f"{done:,} of {runs:,}" if done < runs else f"{done:,}"
        self.caption.setText(f"{count} runs. {rows}")

    def _run_or_stop(self) -> None:
        if self.runner.running:
            self.runner.cancel()
        elif project := self.session.project:
            self._live = self._shown = None
            self._reader.cancel()
            steps = _digested(self.steps(project), self.digest)
            self.runner.start(steps, self._finish, "Running the experiment")

    def _advance(self, snapshots: list[Any]) -> None:
        self._live = snapshots[-1][0]
        if time.monotonic() >= self._rested:  # a slow machine skips pictures instead of queueing them
            self._draw(snapshots[-1])

    def _finish(self, ending: tuple[Any, Any]) -> None:
        self._live = ending[0]
        self._draw(ending)
        self._keep()

    def _keep(self) -> None:
        project = self.session.project
        if self._live and project and not self.runner.running:
            experiments, self._live = replace(project.experiments, **{self.name: self._live}), None
            self.session.edit(f"Run “{EXPERIMENTS[self.name].title}”", experiments=experiments)

    def _drop_stale(self, changed: frozenset[str]) -> None:
        if changed & self._depends_on:
            self._live = None
            self._show_state()

    def _draw(self, pair: tuple[Any, Any]) -> None:
        self._shown = pair[0]
        self.draw(*pair)
        self._state.show_content()
        self._rested = time.monotonic() + REDRAW_SECONDS / 2

    def _show_state(self) -> None:
        project, running, wording = self.session.project, self.runner.running, EXPERIMENTS[self.name]
        if running and self._live and self.run_button.text() == "Stop":
            return
        if (self.run_button.text() == "Stop") != running:
            self.run_button.setText("Stop" if running else "Run")
            self.run_button.setAccessibleName(self.run_button.text())
            self.run_button.setIcon(theme.icon("stop" if running else "play", "on_accent"))
        ready = bool(project and project.analysis and project.structure)
        self.run_button.setEnabled(ready or running)
        kept = getattr(project.experiments, self.name) if project else None
        if running:
            if self._live is None:
                self._state.show_empty(wording.question, f"{self.runner.progress.message}…")
        elif self._live:
            # A change to the project may be what stopped the run, and that is announced afterwards.
            QTimer.singleShot(0, self, self._keep)
        elif kept is None:
            self._reader.cancel()
            self._shown = None
            next_step = "Press Run to start." if ready else "It can run once a structure has been found."
            if project and self.name in NEED_STRUCTURE and project.structure and project.structure.is_dense:
                next_step = NOTHING_PRUNED
            self._state.show_empty(wording.question, f"{wording.method}\n\n{next_step}")
        elif kept is not self._shown:
            self._shown = kept
            self._state.show_empty(wording.question)
            self.show_settings(kept)
            self._reader.start(call(lambda digest=self.digest: (kept, digest(kept))), self._draw)


def _digested(steps: Steps[Any], digest: Any) -> Steps[tuple[Any, Any]]:
    """Results come with their digests, and no faster than they are worth drawing."""
    due = 0.0

    def change(step: Any) -> object:
        nonlocal due
        if isinstance(step, Progress):
            return step
        if time.monotonic() < due:
            return Progress("Repeating the runs", step.fraction)
        due = time.monotonic() + REDRAW_SECONDS
        return step, digest(step)

    result = yield from relay(steps, change)
    return result, digest(result)
