"""Buttons, menus of choices and layouts, named so that lessons, tests and screen readers can find them."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QHBoxLayout,
    QLayout,
    QPushButton,
    QSplitter,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QTabWidget,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from prestruct_gui import theme
from prestruct_gui.views.common.text import literal, tooltip

W = TypeVar("W", bound=QWidget)
Box = TypeVar("Box", bound=QBoxLayout)
Item = QWidget | QLayout | tuple[QWidget | QLayout, int] | None  # a pair has a stretch; None is a spring
GAP = 8


def named(widget: W, name: str, title: str, tip: str = "") -> W:
    """`name` is for code and lessons, `title` for screen readers."""
    widget.setObjectName(name)
    widget.setAccessibleName(title)
    if isinstance(widget, QTabWidget):
        widget.tabBar().setAccessibleName(title)  # it is the bar that takes the focus
    if tip:
        widget.setToolTip(tooltip(tip))
    return widget


def button(
    text: str, name: str, clicked: Callable[[], object], *, kind: str = "", icon: str = "", tip: str = ""
) -> QPushButton:
    """Kinds: "primary" for the one obvious next step, "link" for a quiet one."""
    result = named(QPushButton(literal(text)), name, text, tip)
    result.setProperty("kind", kind)
    if icon:
        result.setIcon(theme.icon(icon, {"primary": "on_accent", "link": "accent"}.get(kind, "text")))
    result.clicked.connect(lambda: clicked())
    return result


def icon_button(icon: str, name: str, title: str, clicked: Callable[[], object]) -> QToolButton:
    result = named(QToolButton(), name, title, title)
    result.setIcon(theme.icon(icon))
    result.clicked.connect(lambda: clicked())
    return result


class Choice(QComboBox):
    """A menu of values by their texts. `chosen` is emitted only for what the user does."""

    chosen = Signal(object)

    def __init__(
        self, name: str, title: str, options: Mapping[str, Any] | None = None, tip: str = ""
    ) -> None:
        super().__init__()
        named(self, name, title, tip)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._values: list[Any] = []
        self.set_options(options or {})
        self.activated.connect(self._announce)

    @property
    def value(self) -> Any:
        return self._values[self.currentIndex()] if self._values else None

    def set_value(self, value: Any) -> None:
        if value in self._values:
            self.setCurrentIndex(self._values.index(value))

    def set_options(self, options: Mapping[str, Any]) -> None:
        """The chosen value stays if it is still offered."""
        value, self._values = self.value, list(options.values())
        self.clear()
        self.addItems(list(options))
        self.setMinimumContentsLength(min(max([3, *map(len, options)]) * 2 // 3, 16))
        self.set_value(value)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()  # Qt's own stays that of the first options

    def showPopup(self) -> None:
        widest = self.view().sizeHintForColumn(0) + 24
        self.view().setMinimumWidth(min(widest, self.window().width() // 2))
        super().showPopup()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt would cut a long text off without a sign."""
        self.initStyleOption(option := QStyleOptionComboBox())
        box = QStyle.ComplexControl.CC_ComboBox
        room = self.style().subControlRect(box, option, QStyle.SubControl.SC_ComboBoxEditField, self)
        text = self.fontMetrics().elidedText(self.currentText(), Qt.TextElideMode.ElideMiddle, room.width())
        option.currentText = text
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(box, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def _announce(self) -> None:
        self.chosen.emit(self.value)


def row(*items: Item, margin: int = 0, gap: int = GAP) -> QHBoxLayout:
    return _fill(QHBoxLayout(), items, margin, gap)


def column(*items: Item, margin: int = 0, gap: int = GAP) -> QVBoxLayout:
    return _fill(QVBoxLayout(), items, margin, gap)


def splitter(name: str, *panes: tuple[QWidget, int], vertical: bool = False) -> QSplitter:
    """Panes with their shares of the room. The window remembers each splitter by its name."""
    result = QSplitter(Qt.Orientation.Vertical if vertical else Qt.Orientation.Horizontal)
    result.setObjectName(name)
    result.setChildrenCollapsible(False)
    for pane, _ in panes:
        result.addWidget(pane)
    result.setSizes([1000 * share for _, share in panes])
    return result


def _fill(layout: Box, items: tuple[Item, ...], margin: int, gap: int) -> Box:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(gap)
    for item in items:
        part, stretch = item if isinstance(item, tuple) else (item, 0)
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part, stretch)
        else:
            layout.addWidget(part, stretch)
    return layout
