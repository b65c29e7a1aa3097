"""Containers: cards, fold-away panels and empty states."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QLayout, QStackedWidget, QTabWidget, QToolButton, QWidget

from prestruct_gui import theme
from prestruct_gui.views.common.controls import column, named, row
from prestruct_gui.views.common.text import ElidedLabel, Label, literal

HINT_WIDTH = 600  # longer lines are hard to read


class Card(QFrame):
    """A framed view. The title, if any, has the view's own controls beside it."""

    def __init__(
        self, title: str, body: QWidget | QLayout, *controls: QWidget, kind: str = "heading"
    ) -> None:
        super().__init__()
        self.setProperty("kind", "card")
        self.title = ElidedLabel(title, kind)
        self.header = row((self.title, 1), *controls)
        self.setLayout(column(self.header, (body, 1), margin=10, gap=6))
        if not title:
            self.title.hide()


class TabsCard(QFrame):
    """A card whose tabs take the place of a title."""

    def __init__(self, tabs: QTabWidget) -> None:
        super().__init__()
        self.setProperty("kind", "card")
        layout = column(tabs)
        layout.setContentsMargins(10, 2, 10, 6)
        self.setLayout(layout)


class FoldAway(QWidget):
    """Rare settings under a heading that opens them. Presentation mode hides the whole.

    With `loose`, the caller places `toggle`, and the panel takes no room while it is folded.
    """

    def __init__(self, title: str, name: str, body: QWidget, *, loose: bool = False) -> None:
        super().__init__()
        self.setObjectName(name)
        self._folding = self if loose else body
        self.toggle = named(QToolButton(), f"{name}_toggle", title)
        self.toggle.setProperty("kind", "fold")
        self.toggle.setProperty("belongs_to", self)
        self.toggle.setText(literal(title))
        self.toggle.setCheckable(True)
        self.toggle.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toggle.toggled.connect(self._unfold)
        (self.toggle if loose else self).setProperty("advanced", True)
        self.setLayout(column(body) if loose else column(row(self.toggle, None), body, gap=4))
        self._unfold(False)

    def _unfold(self, unfolded: bool) -> None:
        self.toggle.setIcon(theme.icon("chevron-down" if unfolded else "chevron-right", "muted"))
        self._folding.setVisible(unfolded)


class Deferred(QWidget):
    """Builds its content when that is first shown or asked for, so that pages open quickly."""

    def __init__(self, build: Callable[[], QWidget]) -> None:
        super().__init__()
        self._build = build
        self._layout = column()
        self.setLayout(self._layout)

    @cached_property
    def content(self) -> Any:
        self._layout.addWidget(content := self._build())
        return content

    def showEvent(self, event: QShowEvent) -> None:
        self.content.show()


class EmptyState(QStackedWidget):
    """Shows its content, or in its place why there is nothing to show and what to do."""

    def __init__(self, content: QWidget, action: QWidget | None = None) -> None:
        super().__init__()
        self.content, self.action = content, action
        self.title, self.hint = Label(kind="heading", wrap=True), Label(kind="muted", wrap=True)
        for label in (self.title, self.hint):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        notice = QWidget()
        actions = [row(None, action, None)] if action else []
        self.hint.setMaximumWidth(HINT_WIDTH)
        hint = row(None, (self.hint, 100), None, gap=0)
        notice.setLayout(column(None, self.title, hint, *actions, None, margin=12))
        self.addWidget(notice)
        self.addWidget(content)

    def show_empty(self, title: str, hint: str = "", *, action: bool = True) -> None:
        self.title.setText(title)
        self.hint.setText(hint)
        if self.action:
            self.action.setVisible(action)
        self.setCurrentIndex(0)

    def show_content(self) -> None:
        self.setCurrentIndex(1)
