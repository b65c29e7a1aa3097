"""Where the window opens: a file to drop, recent work, and the examples."""

import time
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication, QFrame, QLabel, QSizePolicy, QVBoxLayout, QWidget

from prestruct_gui import theme
from prestruct_gui.models.preferences import Preferences
from prestruct_gui.models.recovery import Orphan, Recovery
from prestruct_gui.models.session import Message
from prestruct_gui.views.common.controls import button, column, row
from prestruct_gui.views.common.message_bar import MessageBar
from prestruct_gui.views.common.panels import Card
from prestruct_gui.views.common.text import ElidedLabel, Label
from prestruct_gui.views.frame.files import Files
from prestruct_gui.views.lessons.gallery import Gallery

MAX_WIDTH = 1180
SHOWN_RECENT = 5
MAX_NAME = 44  # characters


class StartPage(QWidget):
    def __init__(self, files: Files, preferences: Preferences, recovery: Recovery) -> None:
        super().__init__()
        self._files, self._preferences, self._recovery = files, preferences, recovery
        self.recovery_bar = MessageBar()
        self.gallery = Gallery()
        self.gallery.chosen.connect(files.open_example)
        self._recent_holder = QVBoxLayout()
        self._recent: QWidget | None = None
        content = QWidget()
        content.setLayout(
            column(
                self._banner(),
                self.recovery_bar,
                row((self._drop_zone(), 3), (Card("Recent", self._recent_holder), 2), gap=12),
                Label("Or learn from an example", "heading"),
                self.gallery,
                gap=12,
            )
        )
        content.setMaximumWidth(MAX_WIDTH)
        self.setLayout(column(None, row(None, (content, 100), None), None, margin=14, gap=0))
        preferences.recent_changed.connect(self._list_recent)
        recovery.orphans_changed.connect(self._offer_recovery)
        self._list_recent()
        self._offer_recovery()

    def _banner(self) -> QWidget:
        logo = QLabel()
        logo.setPixmap(QIcon(str(theme.ICONS / "prestruct.svg")).pixmap(52))
        motto = "Find which inputs drive which outputs, and train a network with only those connections."
        banner = QWidget()
        words = column(Label("Prestruct", "title"), Label(motto, "muted", wrap=True), gap=0)
        banner.setLayout(row(logo, (words, 1), gap=14))
        return banner

    def _drop_zone(self) -> QFrame:
        title = Label("Drop a table here", "large")
        hint = Label("CSV, Excel, Parquet, ARFF, Orange, OCCAM, or a saved project", "muted", wrap=True)
        for label in (title, hint):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        choose = button("Open a file…", "open", self._files.choose_file, kind="primary")
        paste = button("Paste from a spreadsheet", "paste", self._paste)
        zone = QFrame()
        zone.setProperty("kind", "drop")
        zone.setMinimumHeight(172)
        zone.setLayout(column(None, title, hint, row(None, choose, paste, None, margin=6), None, margin=12))
        return zone

    def _paste(self) -> None:
        self._files.open_mime(QApplication.clipboard().mimeData())

    def _list_recent(self) -> None:
        if self._recent:
            self._recent.hide()
            self._recent.deleteLater()
        lines = []
        for path in self._preferences.recent[:SHOWN_RECENT]:
            name = path.name if len(path.name) <= MAX_NAME else f"{path.name[: MAX_NAME - 1]}…"
            link = button(name, "recent", partial(self._files.open_path, path), kind="link", tip=str(path))
            folder = ElidedLabel(str(path.parent), "muted")
            folder.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            lines.append(row(link, (folder, 1)))
        nothing = [] if lines else [Label("The files that you open will be listed here.", "muted", wrap=True)]
        self._recent = QWidget()
        self._recent.setLayout(column(*lines, *nothing, None, gap=0))
        self._recent_holder.addWidget(self._recent)

    def _offer_recovery(self) -> None:
        orphans = self._recovery.orphans
        self.recovery_bar.show_message(self._offer(orphans[0]) if orphans else None)

    def _offer(self, orphan: Orphan) -> Message:
        when = time.strftime("%d %B at %H:%M", time.localtime(orphan.saved_at)).lstrip("0")
        return Message(
            f"Prestruct did not close properly. Your work on “{orphan.name}” was autosaved on {when}.",
            actions=(
                ("Recover", partial(self._files.recover, orphan)),
                ("Discard", partial(self._recovery.discard, orphan)),
            ),
        )
