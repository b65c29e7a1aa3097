"""The window's pages, each built when it is first needed."""

from collections.abc import Collection
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QScrollArea, QStackedWidget, QWidget

from prestruct_core.steps import Steps
from prestruct_gui.models.libraries import import_modules
from prestruct_gui.models.session import Session
from prestruct_gui.views.common.controls import column


@dataclass(frozen=True)
class PageEntry:
    title: str
    module: str  # under VIEWS
    class_name: str
    tip: str


PAGES = {
    "data": PageEntry("Data", "data.page", "DataPage", "See the table, and choose what to predict"),
    "structure": PageEntry(
        "Structure", "structure.page", "StructurePage", "See which inputs drive which outputs"
    ),
    "training": PageEntry(
        "Training", "training.page", "TrainingPage", "Train the network beside a dense one"
    ),
    "predict": PageEntry("Predict", "predict.page", "PredictPage", "Apply the trained network to new rows"),
    "models": PageEntry(
        "Models", "models_page.page", "ModelsPage", "Search models by Reconstructability Analysis"
    ),
    "experiments": PageEntry(
        "Experiments", "experiments.page", "ExperimentsPage", "Run the two papers' experiments"
    ),
}
VIEWS = "prestruct_gui.views"
BUILD_MS = 30
MAIN_PATH = ("data", "structure", "training")


def import_pages(names: Collection[str] = MAIN_PATH) -> Steps[None]:
    """For a job, so that the GUI thread never waits for these imports. At the end it yields the names."""
    modules = (*(PAGES[name].module for name in names), "lessons.panel", "export_dialog")
    yield from import_modules(*(f"{VIEWS}.{module}" for module in modules))
    yield from names


def _page_class(name: str) -> type:
    return getattr(import_module(f"{VIEWS}.{PAGES[name].module}"), PAGES[name].class_name)


class _Shrinking(QWidget):
    """Once a page has wrapped text, a scroll area would give it its preferred height and not its least."""

    def heightForWidth(self, width: int) -> int:
        return self.minimumSizeHint().height()


class Scrolling(QScrollArea):
    """Scroll bars appear only where the screen is too small, so the window itself never outgrows it."""

    def __init__(self, content: QWidget) -> None:
        super().__init__()
        self.content = content
        holder = _Shrinking()
        holder.setLayout(column(content))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setWidgetResizable(True)
        self.setWidget(holder)


class PageStack(QStackedWidget):
    built = Signal(QWidget)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._areas: dict[str, Scrolling] = {}
        self.name = ""
        self._waiting: list[str] = []
        self._builder = QTimer(self, interval=BUILD_MS)
        self._builder.timeout.connect(self._build_next)

    def build_ahead(self, names: list[str]) -> None:
        """One at a time, so that neither this nor a page's first showing stalls the window."""
        self._waiting += names
        self._builder.start()

    def page(self, name: str) -> Any:
        if name not in self._areas:
            page = _page_class(name)(self._session)
            self._areas[name] = Scrolling(page)
            self.addWidget(self._areas[name])
            self.built.emit(page)
        return self._areas[name].content

    def show_page(self, name: str) -> None:
        self.page(name)
        self.name = name
        self.setCurrentWidget(self._areas[name])

    def _build_next(self) -> None:
        if self._waiting:
            self.page(self._waiting.pop(0))
        else:
            self._builder.stop()
