"""Autosave of unsaved work, and finding what a killed program left behind."""

import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from prestruct_gui.jobs import Runner, call
from prestruct_gui.models import work
from prestruct_gui.models.preferences import home_folder
from prestruct_gui.models.session import Session, describe_error

DELAY_MS = 1500
REST_FACTOR = 10  # a large project spends at most a tenth of its time being autosaved


@dataclass(frozen=True)
class Orphan:
    """The autosaved work of a program that did not close."""

    path: Path
    name: str
    saved_at: float


class Recovery(QObject):
    """Each window autosaves into a folder of its own, and holds that folder's lock while it lives."""

    orphans_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._root = home_folder() / "recovery"
        self._folder = self._root / uuid4().hex
        self._lock = _lock_of(self._folder)
        self._adopted: Orphan | None = None
        self._warned = False
        self._began = 0.0
        self.runner = Runner(self)
        self.runner.failed.connect(self._warn)
        self.timer = QTimer(self, singleShot=True, interval=DELAY_MS)
        self.timer.timeout.connect(self._save)
        session.saved_changed.connect(self._follow)

    @property
    def orphans(self) -> list[Orphan]:
        """The latest first."""
        found = []
        for path in self._root.glob(f"*/autosave{work.SUFFIX}"):
            if path.parent != self._folder and _lock_of(path.parent).tryLock(0):
                with suppress(OSError):
                    name = path.with_name("name.txt").read_text("utf-8", "replace")
                    found.append(Orphan(path, name, path.stat().st_mtime))
        return sorted((each for each in found if each != self._adopted), key=lambda each: -each.saved_at)

    def adopt(self, orphan: Orphan) -> None:
        """Its work is open now. Its file stays until that work is safe elsewhere, or given up."""
        self._adopted = orphan
        self.orphans_changed.emit()

    def discard(self, orphan: Orphan) -> None:
        _remove(orphan.path.parent)
        self.orphans_changed.emit()

    def close(self) -> None:
        """Call once the jobs have stopped."""
        self.timer.stop()
        self._clear()
        self._lock.unlock()

    def _follow(self) -> None:
        if not self._session.modified:
            self.timer.stop()
            self._clear()
        elif not self.timer.isActive():
            self.timer.start()

    def _save(self) -> None:
        if self.runner.running:
            self.timer.start()
        elif project := self._session.project:
            try:
                self._root.mkdir(mode=0o700, parents=True, exist_ok=True)
                if not self._lock.isLocked():
                    self._lock.tryLock(0)
                self._folder.mkdir(exist_ok=True)
                (self._folder / "name.txt").write_text(project.name, "utf-8", "replace")
            except OSError as error:
                self._say_once(f"{error.strerror}: {self._root}.")
                return
            self._began = time.monotonic()
            self.runner.start(call(work.save, project, self._folder / f"autosave{work.SUFFIX}"), self._saved)

    def _saved(self, _: None) -> None:
        self.timer.setInterval(max(DELAY_MS, int(REST_FACTOR * 1000 * (time.monotonic() - self._began))))
        self._drop_adopted()

    def _clear(self) -> None:
        self.runner.cancel()
        self.timer.setInterval(DELAY_MS)
        _remove(self._folder)
        self._drop_adopted()

    def _drop_adopted(self) -> None:
        if self._adopted:
            _remove(self._adopted.path.parent)
            self._adopted = None

    def _warn(self, error: Exception) -> None:
        self._say_once(describe_error(error))

    def _say_once(self, cause: str) -> None:
        if not self._warned:
            self._warned = True
            self._session.notify(f"Autosave is not working, so save your work yourself. {cause}")


def _lock_of(folder: Path) -> QLockFile:
    lock = QLockFile(str(folder.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # stale only when its process is gone, however old
    return lock


def _remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
