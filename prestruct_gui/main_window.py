"""The main window: it holds the session, and puts the pages and bars around it."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QMimeData, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QMainWindow,
    QSplitter,
    QStackedWidget,
    QWidget,
)

from prestruct_gui import theme
from prestruct_gui.jobs import Runner, stop_jobs
from prestruct_gui.models import work
from prestruct_gui.models.preferences import Preferences
from prestruct_gui.models.recovery import Recovery
from prestruct_gui.models.session import Session
from prestruct_gui.views.common.controls import column, row
from prestruct_gui.views.common.message_bar import MessageBar
from prestruct_gui.views.frame.files import Files
from prestruct_gui.views.frame.lesson_dock import LessonDock
from prestruct_gui.views.frame.menus import Menus
from prestruct_gui.views.frame.pages import PAGES, PageStack, Scrolling, import_pages
from prestruct_gui.views.frame.presentation import Presentation
from prestruct_gui.views.frame.status_bar import StatusBar
from prestruct_gui.views.frame.top_bar import TopBar
from prestruct_gui.views.start_page import StartPage

SIZE = (1280, 720)
SCREEN_SHARE = 0.8  # of a larger screen


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.session = Session(self)
        self.preferences = Preferences(self)
        self.theme_name = str(self.preferences.value("theme", "system"))
        self.recovery = Recovery(self.session)
        self.files = Files(self, self.session, self.preferences, self.recovery)
        self.warm_up = Runner(self)
        self.top_bar = TopBar(self.session)
        self.pages = PageStack(self.session)
        self.presentation = Presentation(self.session, self.pages, self.top_bar.tabs)
        self._apply_theme()
        self.start_page = StartPage(self.files, self.preferences, self.recovery)
        self.message_bar = MessageBar()
        self.status_bar = StatusBar(self.session, self.warm_up)
        self.lesson_dock = LessonDock(self.session)
        self._arrange()
        Menus(self)
        self._connect()
        self._show_opened()
        self._show_title()

    def start_warm_up(self) -> None:
        self.warm_up.start(work.warm_up(import_pages(PAGES)), message="Getting ready")

    def show_page(self, name: str) -> None:
        if self.session.project and name in PAGES:
            self.pages.show_page(name)
            self.top_bar.show_page(name)

    def press(self, page: str, name: str) -> None:
        """Click a page's button, for a menu entry that does the same."""
        self.show_page(page)
        self.pages.page(page).findChild(QAbstractButton, name).click()

    def paste(self) -> None:
        self._take(QApplication.clipboard().mimeData())

    def export(self) -> None:
        from prestruct_gui.views.export_dialog import ExportDialog

        ExportDialog(self.session, self).open()

    def reproduce(self) -> None:
        from prestruct_gui.views.experiments.reproduce import ReproduceDialog

        ReproduceDialog(self.session, self).open()

    def set_theme(self, name: str) -> None:
        self.theme_name = name
        self.preferences.setValue("theme", name)
        self._apply_theme()

    def toggle_presentation(self) -> None:
        self.presentation.set_active(not self.presentation.active)
        self._apply_theme()

    def toggle_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.source() is None and (event.mimeData().hasUrls() or event.mimeData().hasText()):
            event.setDropAction(Qt.DropAction.CopyAction)  # a move would take the cells out of their sheet
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self._take(event.mimeData())

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.files.may_leave:
            event.ignore()
            self.files.release(self.close)
            return
        self.preferences.setValue("geometry", self.saveGeometry())
        for splitter in self.pages.findChildren(QSplitter):
            if splitter.objectName() and splitter.property("moved"):
                self.preferences.setValue(f"splitters/{splitter.objectName()}", splitter.saveState())
        self.preferences.sync()
        self.hide()
        self.warm_up.cancel()
        self.session.cancel_all()
        stop_jobs()
        self.recovery.close()

    def _take(self, data: QMimeData) -> None:
        """On the Predict page, a pasted or dropped table is rows to predict; elsewhere, a new project."""
        paths = [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]
        predicting = self.pages.name == "predict" and self.session.project and self.session.project.comparison
        if predicting and not paths and data is QApplication.clipboard().mimeData():
            self.pages.page("predict").paste()
        elif (
            predicting
            and len(paths) == 1
            and paths[0].suffix.lower() not in (work.SUFFIX, work.LESSON_SUFFIX)
        ):
            self.pages.page("predict").open_file(paths[0])
        else:
            self.files.open_mime(data)

    def _arrange(self) -> None:
        self._views = QStackedWidget()
        self._views.addWidget(Scrolling(self.start_page))
        self._views.addWidget(self.pages)
        self._messages = QWidget()
        self._messages.setLayout(column(self.message_bar))
        self._messages.setContentsMargins(10, 8, 10, 0)
        self._messages.hide()
        centre = QWidget()
        centre.setLayout(
            column(self.top_bar, self._messages, (row((self._views, 1), self.lesson_dock, gap=0), 1), gap=0)
        )
        self.setCentralWidget(centre)
        self.setStatusBar(self.status_bar)
        self.setAcceptDrops(True)
        self.resize(QSize(*SIZE).expandedTo(self.screen().availableSize() * SCREEN_SHARE))
        self.restoreGeometry(self._remembered("geometry"))

    def _connect(self) -> None:
        session = self.session
        session.opened.connect(self._show_opened)
        session.saved_changed.connect(self._show_title)
        session.messaged.connect(self.message_bar.show_message)
        session.page_requested.connect(self.show_page)
        self.message_bar.visibility_changed.connect(self._messages.setVisible)
        self.top_bar.export_requested.connect(self.export)
        self.lesson_dock.example_requested.connect(self.files.go_to_lesson)
        self.pages.built.connect(self._restore_splitters)
        self.files.saved.connect(lambda path: self.status_bar.note(f"Saved {path}"))
        self.warm_up.advanced.connect(self.pages.build_ahead)
        self.warm_up.failed.connect(session.report)
        QApplication.styleHints().colorSchemeChanged.connect(self._apply_theme)

    def _show_opened(self) -> None:
        project, reading = self.session.project, self.session.reading
        self.top_bar.setVisible(project is not None)
        if project and project.guide and project.guide.steps and project.guide.steps[0].page:
            self.show_page(project.guide.steps[0].page)
        elif project and project.comparison:
            self.show_page("training")
        elif project:
            self.show_page("structure" if project.outputs and not (reading and reading.outputs) else "data")
        self._views.setCurrentIndex(int(project is not None))
        if project:
            self.pages.setFocus()  # not some control, which the next key would change

    def _show_title(self) -> None:
        session = self.session
        name = session.path.name if session.path else session.project.name if session.project else ""
        self.setWindowTitle(f"{name.replace('[*]', '')}[*] – Prestruct" if name else "Prestruct[*]")
        self.setWindowModified(session.modified)

    def _restore_splitters(self, page: QWidget) -> None:
        for splitter in page.findChildren(QSplitter):
            splitter.restoreState(self._remembered(f"splitters/{splitter.objectName()}"))
            splitter.splitterMoved.connect(lambda *_, moved=splitter: moved.setProperty("moved", True))

    def _remembered(self, key: str) -> QByteArray:
        value = self.preferences.value(key)
        return value if isinstance(value, QByteArray) else QByteArray()

    def _apply_theme(self) -> None:
        system_is_dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        dark = system_is_dark if self.theme_name == "system" else self.theme_name == "dark"
        theme.apply(dark, self.presentation.active)
        self.setStyleSheet(theme.style_sheet())
