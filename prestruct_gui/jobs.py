"""Long work off the GUI thread: the one thread class, and the runner that views hold it by."""

import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QThread, Signal

from prestruct_core.steps import Progress, Steps

T = TypeVar("T")
FRAME_SECONDS = 1 / 100

# Jobs have no Qt parent, since destroying a running thread aborts the program. They live here until they end.
_living: set["Job"] = set()


def call(function: Callable[..., T], *arguments: Any, **options: Any) -> Steps[T]:
    """A plain function as long work of one step."""
    yield from ()
    return function(*arguments, **options)


def stop_jobs() -> None:
    """Cancel all work, and wait until its threads have ended."""
    jobs = list(_living)
    for job in jobs:
        job.cancel()
    for job in jobs:
        job.wait()


def running_jobs() -> list["Job"]:
    return [job for job in _living if job.isRunning()]


class Job(QThread):
    """Runs `Steps`. Pausing, stepping and pacing act on its snapshots, and let `Progress` through."""

    advanced = Signal(object)  # a list of steps, at most once a frame
    succeeded = Signal(object)
    failed = Signal(object)

    def __init__(self, steps: Steps[Any]) -> None:
        super().__init__()
        self._steps = steps
        self._gate = threading.Condition()
        self.cancelled = False
        self._allowed: int | None = None  # while paused, the snapshots that may still pass
        self._pace = 0.0
        _living.add(self)
        self.finished.connect(self._retire)

    @property
    def paused(self) -> bool:
        return self._allowed is not None

    def pause(self) -> None:
        self._set(_allowed=0)

    def resume(self) -> None:
        self._set(_allowed=None)

    def step(self) -> None:
        """Let one more snapshot through, and pause."""
        with self._gate:
            self._set(_allowed=(self._allowed or 0) + 1)

    def set_pace(self, seconds: float) -> None:
        """Wait so long before each snapshot."""
        self._set(_pace=seconds)

    def cancel(self) -> None:
        self._set(cancelled=True)

    def run(self) -> None:
        batch: list[object] = []
        due = 0.0
        try:
            while not self.cancelled:
                step = next(self._steps)
                held = not isinstance(step, Progress) and (self.paused or self._pace > 0)
                if held:
                    self._send(batch)
                    self._wait_for_turn()
                batch.append(step)
                if (now := time.monotonic()) >= due or held:
                    self._send(batch)
                    due = now + FRAME_SECONDS
            self._steps.close()
        except StopIteration as end:
            self._send(batch)
            self.succeeded.emit(end.value)
        except Exception as error:
            self.failed.emit(error)

    def _send(self, batch: list[object]) -> None:
        if batch:
            self.advanced.emit(batch.copy())
            batch.clear()

    def _wait_for_turn(self) -> None:
        with self._gate:
            self._gate.wait_for(lambda: self.cancelled or self.paused, self._pace)
            self._gate.wait_for(lambda: self.cancelled or self._allowed != 0)
            if self._allowed:
                self._allowed -= 1

    def _set(self, **state: object) -> None:
        with self._gate:
            vars(self).update(state)
            self._gate.notify_all()

    def _retire(self) -> None:
        self.wait()
        _living.discard(self)
        self.deleteLater()


class Runner(QObject):
    """Runs one job at a time. A new one replaces the last, and nothing more is heard of that."""

    advanced = Signal(object)  # a list of the snapshots since the last time, without `Progress`
    failed = Signal(object)
    state_changed = Signal()  # of `running` or `progress`

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.job: Job | None = None
        self.progress = Progress("")
        self._message = ""
        self._done: Callable[[Any], object] = id

    @property
    def running(self) -> bool:
        return self.job is not None

    def start(
        self,
        steps: Steps[T],
        done: Callable[[T], object] = id,
        message: str = "",
        *,
        paused: bool = False,
        pace: float = 0.0,
    ) -> None:
        """`done` gets the result, on the GUI thread. Work without a message stays out of the status bar."""
        if self.job:
            self.job.cancel()
        self.job, self._done, self.progress = Job(steps), done, Progress(message)
        self._message = message
        self.job.advanced.connect(self._advance)
        self.job.succeeded.connect(self._succeed)
        self.job.failed.connect(self._fail)
        self.job.set_pace(pace)
        if paused:
            self.job.step()  # so that there is a first snapshot to show
        self.job.start()
        self.state_changed.emit()

    def cancel(self) -> None:
        if self.job:
            self.job.cancel()
            self.job = None
            self.state_changed.emit()

    def _advance(self, steps: list[object]) -> None:
        if not self._is_current():
            return
        if self._message:
            for step in steps:
                if isinstance(step, Progress):
                    self.progress = step
                else:
                    self.progress = Progress(self._message, getattr(step, "fraction", self.progress.fraction))
            self.state_changed.emit()
        if snapshots := [step for step in steps if not isinstance(step, Progress)]:
            self.advanced.emit(snapshots)

    def _succeed(self, result: object) -> None:
        if self._is_current():
            done, self.job, self._done = self._done, None, id
            done(result)
            self.state_changed.emit()

    def _fail(self, error: Exception) -> None:
        if self._is_current():
            self.job = None
            self.failed.emit(error)
            self.state_changed.emit()

    def _is_current(self) -> bool:
        return self.job is not None and self.sender() is self.job
