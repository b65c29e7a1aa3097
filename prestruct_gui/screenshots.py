"""`--screenshots`: run through to a trained comparison, save each page as a PNG, and exit."""

import sys
from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QApplication, QDialog

from prestruct_core.atomic import atomic_path
from prestruct_core.errors import UserError
from prestruct_gui.main_window import SIZE, MainWindow
from prestruct_gui.models.session import Message
from prestruct_gui.views.frame.pages import PAGES

POLL_MS = 150  # long enough for a page to lay itself out and start its own work
SETTLING_POLLS = 3  # since one piece of a page's work leads to another


class Screenshots(QObject):
    def __init__(self, window: MainWindow, folder: Path) -> None:
        super().__init__(window)
        self._window, self._folder = window, folder
        self._problem = ""
        window.resize(*SIZE)
        window.session.messaged.connect(self._note)
        self._start = window.grab()
        self._script = self._tour()
        self._timer = QTimer(self, interval=POLL_MS)
        self._timer.timeout.connect(self._go_on)
        self._timer.start()

    def _tour(self) -> Iterator[None]:
        """Each yield waits until no work is running."""
        window, session = self._window, self._window.session
        if window.findChild(QDialog):
            raise UserError("The file can be read in more than one way. Open it in the window to choose.")
        if not (session.project and session.project.outputs):
            raise UserError("Name the columns to predict with --outputs.")
        self._save(self._start, "start")
        session.train()
        yield
        for name in PAGES:
            window.show_page(name)
            yield from [None] * SETTLING_POLLS
            self._save(window.grab(), name)

    def _save(self, picture: QPixmap, name: str) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        with atomic_path(self._folder / f"{name}.png") as temporary:
            if not picture.save(str(temporary)):
                raise OSError("the picture could not be saved")

    def _note(self, message: Message | None) -> None:
        if message and message.problem:
            self._problem = message.text

    def _go_on(self) -> None:
        if self._problem:
            self._end(self._problem)
        elif not (self._window.session.active_runners or self._window.warm_up.running):
            try:
                next(self._script)
            except StopIteration:
                self._end()
            except (UserError, OSError) as error:
                self._end(str(error))

    def _end(self, problem: str = "") -> None:
        self._timer.stop()
        if problem:
            print(f"prestruct: {problem}", file=sys.stderr)
        self._window.session.mark_saved(None)
        self._window.close()
        QApplication.exit(int(bool(problem)))
