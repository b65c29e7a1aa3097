"""A ring around the control that a lesson is talking about."""

from PySide6.QtCore import QPoint, QRectF, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QScrollArea, QTabWidget, QWidget

from prestruct_gui import theme
from prestruct_gui.views.common.panels import FoldAway

FOLLOW_MS = 200
MARGIN = 3


class Pointer(QWidget):
    """It looks for its control again and again, since pages are built late and controls come and go."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.target: QWidget | None = None
        self._name, self._revealed = "", False
        self._timer = QTimer(self, interval=FOLLOW_MS)
        self._timer.timeout.connect(self._follow)
        self.hide()

    def point_at(self, name: str) -> None:
        self._name, self._revealed = name, False
        if name:
            self._timer.start()
        else:
            self._timer.stop()
        self._follow()

    def _follow(self) -> None:
        window = self.window()
        found = window.findChildren(QWidget, self._name) if self._name else []
        if found and not self._revealed:
            _reveal(found[0])
            self._revealed = found[0].isVisible()
        self.target = next(
            (w for w in found if w.window() is window and not w.visibleRegion().isEmpty()), None
        )
        if self.target:
            area = self.target.visibleRegion().boundingRect().translated(self.target.mapTo(window, QPoint()))
            self.setGeometry(area.adjusted(-MARGIN, -MARGIN, MARGIN, MARGIN))
            self.raise_()
        self.setVisible(self.target is not None)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.pen("highlight", 2))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1.5, 1.5, -1.5, -1.5), 7, 7)


def _reveal(control: QWidget) -> None:
    """Opens the tabs and folds that hold the control, and scrolls to it."""
    holder = control.parentWidget()
    while holder:
        if isinstance(holder, FoldAway):
            holder.toggle.setChecked(True)
        elif isinstance(holder, QScrollArea):
            holder.ensureWidgetVisible(control)
        elif isinstance(holder, QTabWidget):
            for index in range(holder.count()):
                if (tab := holder.widget(index)) and (tab is control or tab.isAncestorOf(control)):
                    holder.setCurrentIndex(index)
        holder = holder.parentWidget()
