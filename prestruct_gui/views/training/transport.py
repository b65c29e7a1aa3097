"""Play, pause, step, reset, speed, and the slider that scrubs back through a run."""

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtWidgets import QSlider, QWidget

from prestruct_core.project.results import Frame
from prestruct_gui import theme
from prestruct_gui.jobs import Job
from prestruct_gui.models.history import epoch_text
from prestruct_gui.models.session import Session
from prestruct_gui.views.common.controls import Choice, button, named, row
from prestruct_gui.views.common.text import Label

PACES = {"Full speed": 0.0, "Brisk": 1 / 30, "Slow": 0.1, "Very slow": 0.5}
FASTEST_REPLAY_MS = 30


class Transport(QWidget):
    """The same buttons drive a live run and the replay of its history."""

    moved = Signal()  # `frame` is another

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._history = session.history
        self._rewound: Frame | None = None
        self.play = button("Train", "play", self._toggle, icon="play", tip="Train, pause or replay (Ctrl+T)")
        self.play.setMinimumWidth(8 * self.fontMetrics().height())
        self.step = button("Step", "step", self._step, icon="skip-next", tip="One step, then pause (Ctrl+.)")
        self.reset = button(
            "Reset", "reset", session.reset_training, icon="restore", tip="Forget the training (Ctrl+R)"
        )
        self.slider = named(
            QSlider(Qt.Orientation.Horizontal), "scrub", "Position", "Drag back to an earlier epoch"
        )
        self.epoch = Label(kind="muted")
        self.epoch.setMinimumWidth(self.fontMetrics().horizontalAdvance("Epoch 00,000"))
        self.speed = Choice("speed", "Speed", PACES, "Slow the training to 30, 10 or 2 steps a second")
        self.setLayout(row(self.play, self.step, self.reset, (self.slider, 1), self.epoch, self.speed))
        self._replay = QTimer(self, interval=FASTEST_REPLAY_MS)
        self._replay.timeout.connect(self._advance)
        self.slider.valueChanged.connect(self._seek)
        self.slider.sliderPressed.connect(self._pause)
        self.speed.chosen.connect(self._set_pace)
        for signal in (session.trained, session.stage_changed, session.changed):
            signal.connect(self._follow)
        self._follow()

    @property
    def rewound(self) -> bool:
        return self._rewound is not None

    @property
    def frame(self) -> Frame | None:
        """The one to draw; None before training, and for the finished networks."""
        frames = self._session.history.frames
        return self._rewound or (frames[-1] if frames and self._job else None)

    @property
    def playing(self) -> bool:
        job = self._job
        return self._replay.isActive() or (not job.paused if job else self._session.training_wanted)

    @property
    def _job(self) -> Job | None:
        return self._session.pipeline.job if self._session.stage == "compare" else None

    def _toggle(self) -> None:
        if self.playing:
            self._pause()
        elif self._rewound:
            self._replay.start()
        elif not (self._session.project and self._session.project.comparison):
            self._session.train()
        elif len(self._history.frames) > 1:
            self.slider.setValue(0)
            self._replay.start()
        else:  # a saved project keeps its networks, but not each of their epochs
            self._session.reset_training()
            self._session.train()
        self._refresh()

    def _pause(self) -> None:
        self._replay.stop()
        self._session.pause_training()
        self._refresh()

    def _step(self) -> None:
        self._pause()
        if self._rewound:
            self.slider.setValue(self.slider.value() + 1)
        elif job := self._job:
            job.step()
        else:
            self._session.train(paused=True)

    def _advance(self) -> None:
        self.slider.setValue(self.slider.value() + 1)
        if not self._rewound:
            self._replay.stop()
            self._session.train()
            self._refresh()

    def _seek(self, position: int) -> None:
        frames = self._session.history.frames
        self._rewound = frames[position] if position < len(frames) - 1 else None
        if self._rewound:
            self._session.pause_training()
        self._refresh()
        self.moved.emit()

    def _set_pace(self) -> None:
        self._session.set_pace(self.speed.value)
        self._replay.setInterval(max(FASTEST_REPLAY_MS, round(1000 * self.speed.value)))

    def _follow(self) -> None:
        if self._history is not self._session.history:
            self._history, self._rewound = self._session.history, None
            self._replay.stop()
        frames = self._history.frames
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(max(len(frames) - 1, 0))
            if not self._rewound:
                self.slider.setValue(self.slider.maximum())
        self._refresh()
        self.moved.emit()

    def _refresh(self) -> None:
        project, frames = self._session.project, self._history.frames
        finished = bool(project and project.comparison)
        if self.playing:
            text, icon = "Pause", "pause"
        elif self._rewound or self._job:
            text, icon = "Continue", "play"
        elif finished:
            text, icon = "Replay" if len(frames) > 1 else "Train again", "replay"
        else:
            text, icon = "Train", "play"
        if text != self.play.text():
            self.play.setText(text)
            self.play.setAccessibleName(text)
            self.play.setIcon(theme.icon(icon))
        self.step.setEnabled(not finished or self.rewound)
        self.reset.setEnabled(finished or self._session.training_wanted)
        self.slider.setEnabled(len(frames) > 1)
        frame = self._rewound or (frames[-1] if frames else None)
        self.epoch.setText(f"Epoch {epoch_text(frame)}" if frame else "")
