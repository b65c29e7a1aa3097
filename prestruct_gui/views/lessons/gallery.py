"""The examples, each with a picture and one line. It is on the first screen, so it imports nothing heavy."""

import tomllib
from functools import partial

from PySide6.QtCore import QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QAbstractButton, QGridLayout, QSizePolicy, QWidget

from prestruct_core.project.guide import EXAMPLES, example_file
from prestruct_gui import theme
from prestruct_gui.views.common.controls import named

COLUMNS = 4
MARGIN = 10
SUMMARY_LINES = 3


class Tile(QAbstractButton):
    def __init__(self, name: str) -> None:
        super().__init__()
        guide = tomllib.loads(example_file(name).read_text("utf-8"))["guide"]
        self.summary = guide["summary"]
        self.setText(guide["title"])
        named(self, f"example_{name}", guide["title"], guide.get("credit", ""))
        self.setAccessibleDescription(self.summary)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self._picture = QSvgRenderer(str(example_file(name, ".svg")), self)
        self._picture.setAspectRatioMode(Qt.AspectRatioMode.KeepAspectRatio)

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint() + QSize(40, 50)

    def minimumSizeHint(self) -> QSize:
        line = self.fontMetrics().lineSpacing()
        return QSize(11 * line, 60 + (SUMMARY_LINES + 1) * line + 3 * MARGIN)

    def paintEvent(self, event: QPaintEvent) -> None:
        line, inner = self.fontMetrics().lineSpacing(), self.rect().adjusted(MARGIN, MARGIN, -MARGIN, -MARGIN)
        summary = QRect(
            inner.left(), inner.bottom() - SUMMARY_LINES * line + 4, inner.width(), SUMMARY_LINES * line
        )
        title = QRect(inner.left(), summary.top() - line - 2, inner.width(), line)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.colour("accent" if self.underMouse() or self.hasFocus() else "border"))
            painter.setBrush(theme.colour("accent_soft" if self.isDown() or self.hasFocus() else "surface"))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
            self._picture.render(
                painter, QRectF(inner.left(), inner.top(), inner.width(), title.top() - 2 * MARGIN)
            )
            painter.setPen(theme.colour("muted"))
            painter.drawText(summary, Qt.TextFlag.TextWordWrap, self.summary)
            font = self.font()
            font.setBold(True)
            painter.setFont(font)
            painter.setPen(theme.colour("text"))
            painter.drawText(title, Qt.AlignmentFlag.AlignLeft, self.text())


class Gallery(QWidget):
    chosen = Signal(str)  # an example's name

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        grid = QGridLayout(self)
        grid.setSpacing(MARGIN)
        grid.setContentsMargins(0, 0, 0, 0)
        for position, name in enumerate(EXAMPLES):
            tile = Tile(name)
            tile.clicked.connect(partial(self._choose, name))
            grid.addWidget(tile, *divmod(position, COLUMNS))

    def _choose(self, name: str) -> None:
        self.chosen.emit(name)
