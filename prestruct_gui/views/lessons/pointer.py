"""A ring around the control that a lesson is talking about."""

from itertools import count, takewhile

from PySide6.QtCore import QModelIndex, QPoint, QRectF, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractItemView, QComboBox, QScrollArea, QTabWidget, QWidget

from prestruct_gui import theme
from prestruct_gui.views.common.panels import FoldAway

FOLLOW_MS = 200
MARGIN = 4


class Pointer(QWidget):
    """It looks for its control again and again, since pages are built late and controls come and go."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.target: QWidget | None = None
        self._name = self._entry = ""
        self._revealed = False
        self._opened: list[FoldAway] = []  # for the last control
        self._timer = QTimer(self, interval=FOLLOW_MS)
        self._timer.timeout.connect(self._follow)
        self.hide()

    def point_at(self, name: str, entry: str = "") -> None:
        """`entry` is chosen, if the control is a menu or a list."""
        while self._opened:
            self._opened.pop().toggle.setChecked(False)
        self._name, self._entry, self._revealed = name, entry, False
        if name:
            self._timer.start()
        else:
            self._timer.stop()
        # Not at once: a project that is being opened still resets its pages.
        QTimer.singleShot(0, self, self._follow)

    def _follow(self) -> None:
        window = self.window()
        found = window.findChildren(QWidget, self._name) if self._name else []
        found.sort(key=QWidget.isVisible, reverse=True)
        if found and not self._revealed:
            self._reveal(found[0])
            self._revealed = found[0].isVisible()
        if found and self._entry and _choose(found[0], self._entry):
            self._entry = ""
        self.target = next(
            (w for w in found if w.window() is window and not w.visibleRegion().isEmpty()), None
        )
        if self.target:
            area = self.target.visibleRegion().boundingRect().translated(self.target.mapTo(window, QPoint()))
            self.setGeometry(area.adjusted(-MARGIN, -MARGIN, MARGIN, MARGIN))
            self.raise_()
        self.setVisible(self.target is not None)

    def _reveal(self, control: QWidget) -> None:
        """Opens the tabs and folds that hold the control, and scrolls to it."""
        holder: QWidget | None = control
        while holder:
            if isinstance(holder, FoldAway) and not holder.toggle.isChecked():
                holder.toggle.setChecked(True)
                self._opened.append(holder)
            elif isinstance(holder, QScrollArea):
                holder.ensureWidgetVisible(control)
            elif isinstance(holder, QTabWidget):
                for index in range(holder.count()):
                    if (tab := holder.widget(index)) and (tab is control or tab.isAncestorOf(control)):
                        holder.setCurrentIndex(index)
            holder = holder.parentWidget()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.pen("highlight", 2 / theme.current().scale))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1.5, 1.5, -1.5, -1.5), 7, 7)


def _choose(control: QWidget, entry: str) -> bool:
    """As the user would. False until the control has such an entry."""
    if isinstance(control, QComboBox) and (index := control.findText(entry)) >= 0:
        control.setCurrentIndex(index)
        control.activated.emit(index)
        return True
    if isinstance(control, QAbstractItemView):
        model, exactly = control.model(), Qt.MatchFlag.MatchExactly
        for start in takewhile(QModelIndex.isValid, (model.index(0, column) for column in count())):
            for match in model.match(start, Qt.ItemDataRole.DisplayRole, entry, 1, exactly):
                control.setCurrentIndex(match)
                return True
    return False
