"""Presentation mode's hiding of the controls and pages that a lesson does not need."""

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QTabBar, QWidget
from shiboken6 import isValid

from prestruct_gui.models.session import Session
from prestruct_gui.views.frame.pages import MAIN_PATH, PAGES, PageStack


class Presentation(QObject):
    """Hides each widget whose "advanced" property is set, unless the lesson names it or one inside it."""

    def __init__(self, session: Session, pages: PageStack, tabs: QTabBar) -> None:
        super().__init__(pages)
        self._session, self._pages, self._tabs = session, pages, tabs
        self._hidden: list[QWidget] = []
        self.active = False
        pages.currentChanged.connect(self._refresh)
        session.changed.connect(self._follow)

    def set_active(self, active: bool) -> None:
        self.active = active
        self._refresh()

    def _follow(self, changed: frozenset[str]) -> None:
        if "guide" in changed:
            self._refresh()

    def _refresh(self) -> None:
        guide = self._session.project.guide if self._session.project else None
        needed = guide.needed if guide else frozenset()
        pages = {self._pages.name, *(needed & PAGES.keys() or MAIN_PATH)}
        for index, name in enumerate(PAGES):
            visible = not self.active or name in pages
            if visible != self._tabs.isTabVisible(index):  # setting it as it is cancels Qt's pending layout
                self._tabs.setTabVisible(index, visible)
        for widget in filter(isValid, self._hidden):
            widget.show()
        self._hidden = []
        if self.active:
            for widget in self._pages.findChildren(QWidget):
                if widget.property("advanced") and not _put_away(widget) and not _names(widget) & needed:
                    widget.hide()
                    self._hidden.append(widget)


def _put_away(widget: QWidget) -> bool:
    """By its own view, which a widget that has merely not been shown yet is not."""
    return widget.isHidden() and widget.testAttribute(Qt.WidgetAttribute.WA_WState_ExplicitShowHide)


def _names(widget: QWidget) -> set[str]:
    """A fold's toggle, or a control's label, stays with what it belongs to."""
    whole = widget.property("belongs_to") or widget
    return {each.objectName() for each in (whole, *whole.findChildren(QWidget))}
