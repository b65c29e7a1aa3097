"""Both papers' claims, printed beside measured."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QProgressBar, QSpinBox, QWidget

from prestruct_core.steps import Steps
from prestruct_gui.jobs import Runner
from prestruct_gui.models.session import Session
from prestruct_gui.views.common.controls import button, column, named, row
from prestruct_gui.views.common.frame_view import FrameView
from prestruct_gui.views.common.message_bar import MessageBar
from prestruct_gui.views.common.panels import Card
from prestruct_gui.views.common.text import Label

if TYPE_CHECKING:
    from prestruct_core.experiments.reproduce import Reproduction

INTRODUCTION = (
    "Both papers' experiments are run afresh, on data generated from their formulas. "
    "“A to B” is from the dense network to the prestructured one."
)
TIPS = {
    "Paper": "Chambless, Lendaris and Zwick; Deco and Martinetz.",
    "Printed": "What the paper says.",
    "Measured": "What these runs gave. The arv is the squared error over that of always guessing the mean.",
    "Holds": "Whether the measurement bears the claim out.",
}
TICKS = 100


class ReproduceDialog(QDialog):
    """It starts as it opens, and needs no project."""

    def __init__(self, session: Session, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Reproduce both papers")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.runner, self.messages = Runner(self), MessageBar()
        self.table = FrameView("claims", "The papers' claims")
        self.seed = named(QSpinBox(maximum=2**31 - 1), "reproduce_seed", "Seed", "Of all random draws.")
        self.seed.setValue(session.project.settings.seed if session.project else 0)
        self.status = named(Label(), "reproduce_status", "Status")
        self.progress = named(QProgressBar(maximum=TICKS), "reproduce_progress", "Progress")
        self.again = button("Run again", "reproduce_again", self._start)
        self.again.setDefault(True)
        close = button("Close", "reproduce_close", self.reject)
        self.setLayout(
            column(
                Label(INTRODUCTION, "muted", wrap=True),
                self.messages,
                (Card("", self.table), 1),
                row(self.status, self.progress, None, Label("Seed", "muted"), self.seed, self.again, close),
                margin=12,
            )
        )
        line, room = self.fontMetrics().height(), self.screen().availableSize()
        self.resize(min(70 * line, room.width() - 40), min(18 * (line + 9) + 9 * line, room.height() - 60))
        self.runner.advanced.connect(self._advance)
        self.runner.state_changed.connect(self._show_progress)
        self.runner.failed.connect(self.messages.show_error)
        self.finished.connect(self.runner.cancel)
        self._start()

    def _start(self) -> None:
        self.messages.clear()
        self.table.show_frame(pd.DataFrame())
        self.runner.start(_run(self.seed.value()), self._finish, "Starting")

    def _show_progress(self) -> None:
        self.progress.setVisible(self.runner.running)
        if self.runner.running:
            self.status.setText(f"{self.runner.progress.message}…")
            self.progress.setValue(round(TICKS * (self.runner.progress.fraction or 0)))

    def _advance(self, snapshots: list[Reproduction]) -> None:
        claims = snapshots[-1].claims
        rows = [
            (c.paper.split()[0].strip(","), c.claim, c.printed, c.measured, "✓ yes" if c.holds else "✗ no")
            for c in claims
        ]
        frame = pd.DataFrame(rows, columns=["Paper", "Claim", "Printed", "Measured", "Holds"])
        self.table.show_frame(frame, tips=TIPS, colour_of=lambda i: None if claims[i].holds else "error")

    def _finish(self, result: Reproduction) -> None:
        self.status.setText(f"With seed {result.seed}, {result.tally}")


def _run(seed: int) -> Steps[Reproduction]:
    from prestruct_core.experiments.reproduce import reproduce
    from prestruct_core.project.first_run import wait_for_compiler

    yield from wait_for_compiler()
    return (yield from reproduce(seed))
