"""The place beside the pages where a project's lesson shows."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from prestruct_gui import theme
from prestruct_gui.models.session import Session
from prestruct_gui.views.common.controls import column

WIDTH = 300


class LessonDock(QWidget):
    example_requested = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._layout = column()
        self.setLayout(self._layout)
        self.hide()
        self._fit()
        session.changed.connect(self._follow)
        theme.on_change(self._fit)

    @property
    def has_lesson(self) -> bool:
        project = self._session.project
        return bool(project and (project.guide or project.recipe))

    def toggle(self) -> None:
        self.setVisible(self.isHidden())

    def _follow(self, changed: frozenset[str]) -> None:
        if "guide" not in changed:
            return
        if self.has_lesson and self._layout.isEmpty():
            from prestruct_gui.views.lessons.panel import LessonPanel

            panel = LessonPanel(self._session)
            panel.example_requested.connect(self.example_requested)
            self._layout.addWidget(panel)
        self.setVisible(self.has_lesson)

    def _fit(self) -> None:
        self.setFixedWidth(round(WIDTH * theme.current().scale ** 0.7))
