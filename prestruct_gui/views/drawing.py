"""What the hand-drawn figures share: a base widget, tints and elided text."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QBuffer, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from prestruct_gui import theme
from prestruct_gui.views.common.controls import named
from prestruct_gui.views.common.saving import offer_saving
from prestruct_gui.views.common.text import tooltip

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter


def tint(name: str, share: float) -> QColor:
    """A colour of the theme, thinned with the background. It is opaque, which draws faster."""
    ground, ink = theme.colour("surface"), theme.colour(name)
    return QColor(*(round(a + (b - a) * share) for a, b in zip(ground.toTuple(), ink.toTuple(), strict=True)))  # type: ignore[call-overload]


def draw_text(
    painter: QPainter, area: QRectF, text: str, colour: str = "text", align: Qt.AlignmentFlag = LEFT
) -> None:
    """One line. Long names often differ only at their ends, so it is the middle that gives way."""
    painter.setPen(theme.colour(colour))
    text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, int(area.width()) + 1)
    painter.drawText(area, align | Qt.TextFlag.TextSingleLine | Qt.TextFlag.TextDontClip, text)


def listing(names: Sequence[str], most: int = 6) -> str:
    rest = len(names) - most
    return ", ".join(names) if rest <= 1 else f"{', '.join(names[:most])} and {rest:,} more"


def colour_image(shares: np.ndarray, ramp: tuple[str, str]) -> QImage:
    """Values from -1 to 1 as pixels, the first row lowest. The ramp names the colours of both ends."""
    levels = np.ascontiguousarray(np.nan_to_num(shares[::-1]).clip(-1, 1) * 31 + 31.5, np.uint8)
    image = QImage(
        levels.data, levels.shape[1], levels.shape[0], levels.shape[1], QImage.Format.Format_Indexed8
    )
    image.setColorTable([tint(ramp[level > 0], abs(level) / 31).rgb() for level in range(-31, 32)])
    return image.convertToFormat(QImage.Format.Format_RGB32)


class Figure(QWidget):
    """A picture that follows the theme, can be saved, and explains what the pointer is on."""

    def __init__(self, name: str, title: str, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        named(self, name, title)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMinimumSize(150, 110)
        self._explaining = False
        theme.on_change(self.update)
        offer_saving(self)

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError

    def point_at(self, position: QPointF | None) -> None:
        """The pointer is here, or has left."""

    def explain(self, text: str, picture: QImage | None = None, at: QPointF | None = None) -> None:
        """A tooltip, at once. No text takes it away."""
        if text and at is not None:
            QToolTip.showText(self.mapToGlobal(at).toPoint(), tooltip(text) + _embedded(picture), self)
        elif self._explaining:
            QToolTip.hideText()
        self._explaining = bool(text)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.hasFocus() and self.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange):
                painter.setPen(QPen(theme.colour("accent"), 1, Qt.PenStyle.DotLine))
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
            self.draw(painter)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.point_at(event.position())

    def leaveEvent(self, event: object) -> None:
        self.point_at(None)

    def focusOutEvent(self, event: object) -> None:
        self.point_at(None)
        self.update()


def _embedded(picture: QImage | None) -> str:
    if picture is None:
        return ""
    buffer = QBuffer()
    picture.save(buffer, "PNG")  # type: ignore[call-overload]
    return f'<p><img src="data:image/png;base64,{bytes(buffer.data().toBase64().data()).decode()}"></p>'
