"""What is running, how far it is, and the button that stops it."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar, QWidget

from prestruct_gui.jobs import Runner
from prestruct_gui.models.session import Session
from prestruct_gui.views.common.controls import button, named, row
from prestruct_gui.views.common.text import ElidedLabel

REFRESH_MS = 100  # also keeps work that is over at once from flashing by
NOTE_MS = 5000


class StatusBar(QStatusBar):
    def __init__(self, session: Session, warm_up: Runner) -> None:
        super().__init__()
        self._session, self._warm_up = session, warm_up
        self._note = ""
        self.setSizeGripEnabled(False)
        self.label = named(ElidedLabel(kind="muted"), "status", "Status")
        self.bar = named(QProgressBar(), "progress", "Progress")
        self.bar.setFixedWidth(160)
        self.stop = button("Stop", "stop", session.cancel_all, kind="link", tip="Stop what is running (Esc)")
        policy = self.stop.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.stop.setSizePolicy(policy)
        content = QWidget()
        content.setLayout(row((self.label, 1), self.bar, self.stop))
        content.setContentsMargins(8, 0, 4, 0)
        self.addWidget(content, 1)
        self._soon = QTimer(self, singleShot=True, interval=REFRESH_MS)
        self._soon.timeout.connect(self._refresh)
        self._fade = QTimer(self, singleShot=True, interval=NOTE_MS)
        self._fade.timeout.connect(self._forget_note)
        for signal in (
            session.activity_changed,
            session.changed,
            session.stage_changed,
            warm_up.state_changed,
        ):
            signal.connect(self._schedule)
        self._refresh()

    def note(self, text: str) -> None:
        """Say something for a few seconds."""
        self._note = text
        self._fade.start()
        self._refresh()

    def _forget_note(self) -> None:
        self._note = ""
        self._refresh()

    def _schedule(self) -> None:
        if not self._soon.isActive():
            self._soon.start()

    def _refresh(self) -> None:
        stoppable = [runner for runner in self._session.active_runners if runner.progress.message]
        shown = stoppable + [self._warm_up] * self._warm_up.running
        self.stop.setVisible(bool(stoppable))
        self.bar.setVisible(bool(shown))
        if shown:
            texts = (r.progress.message + (" (paused)" if r.job and r.job.paused else "…") for r in shown)
            self.label.setText("   ·   ".join(dict.fromkeys(texts)))
            fraction = shown[0].progress.fraction
            self.bar.setMaximum(0 if fraction is None else 1000)
            self.bar.setValue(round(1000 * (fraction or 0)))
        else:
            self.label.setText(self._note or self._table_size())

    def _table_size(self) -> str:
        if not (project := self._session.project):
            return ""
        text = f"{len(project.table):,} rows"
        if analysis := project.analysis:
            text += f": {len(analysis.train_rows):,} for training, {len(analysis.test_rows):,} held out"
        return text
