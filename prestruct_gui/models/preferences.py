"""What is remembered between runs: recent files, the theme and the window's layout."""

import os
from pathlib import Path

from platformdirs import user_data_path
from PySide6.QtCore import QObject, QSettings, Signal

MAX_RECENT = 8


def home_folder() -> Path:
    return Path(os.environ.get("PRESTRUCT_HOME") or user_data_path("prestruct", appauthor=False))


class Preferences(QSettings):
    recent_changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(str(home_folder() / "settings.ini"), QSettings.Format.IniFormat, parent)

    @property
    def recent(self) -> list[Path]:
        names = self.value("recent", [], list)
        assert isinstance(names, list)
        return [Path(name) for name in names]

    def remember(self, path: Path) -> None:
        path = path.absolute()
        self._set_recent([path, *(other for other in self.recent if other != path)])

    def forget(self, path: Path) -> None:
        self._set_recent([other for other in self.recent if other != path.absolute()])

    def _set_recent(self, paths: list[Path]) -> None:
        self.setValue("recent", [str(path) for path in paths[:MAX_RECENT]])
        self.recent_changed.emit()
