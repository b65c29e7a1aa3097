"""What the hand-drawn figures share: a base widget, tints and elided text."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from PySide6.QtCore import QBuffer, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from prestruct_gui import theme
from prestruct_gui.views.common.controls import named
from prestruct_gui.views.common.saving import offer_saving
from prestruct_gui.views.common.text import tooltip
from prestruct_gui.views.names import Names

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter
SIGNS = ("negative", "positive")  # the colours


def tint(name: str, share: float) -> QColor:
    """A colour of the theme, thinned with the background. It is opaque, which draws faster."""
    current = theme.current()
    return QColor(_mixed(current.surface, getattr(current, name), round(min(max(share, 0), 1) * 255)))


@cache
def _mixed(ground: str, ink: str, level: int) -> str:
    pairs = zip(bytes.fromhex(ground[1:]), bytes.fromhex(ink[1:]), strict=True)
    return "#" + bytes(a + (b - a) * level // 255 for a, b in pairs).hex()


def draw_text(
    painter: QPainter, area: QRectF, text: str, colour: str = "text", align: Qt.AlignmentFlag = LEFT
) -> None:
    """One line. Long names often differ only at their ends, so it is the middle that gives way."""
    painter.setPen(theme.colour(colour))
    text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, int(area.width()) + 1)
    painter.drawText(area, align | Qt.TextFlag.TextSingleLine | Qt.TextFlag.TextDontClip, text)


def draw_name(
    painter: QPainter,
    area: QRectF,
    name: str,
    names: Names,
    colour: str = "text",
    align: Qt.AlignmentFlag = LEFT,
) -> None:
    """A column's name, in two lines if it needs them and they fit."""
    metrics = painter.fontMetrics()
    width = metrics.horizontalAdvance
    if area.height() >= 2 * metrics.height() and width(name) > area.width():
        for share in (1, 0.85, 0.7):  # lines that break at words are not filled to their ends
            text, flags = (
                names.short(name, area.width() * 2 * share, width),
                align | Qt.TextFlag.TextWordWrap,
            )
            needed = painter.boundingRect(area, flags, text)
            if needed.width() <= area.width() and needed.height() < 2.5 * metrics.height():
                painter.setPen(theme.colour(colour))
                painter.drawText(area, flags, text)
                return
    draw_text(painter, area, names.short(name, area.width(), width), colour, align)


def draw_turned(
    painter: QPainter,
    area: QRectF,
    name: str,
    names: Names,
    colour: str = "text",
    align: Qt.AlignmentFlag = CENTRE,
) -> None:
    """A name that reads upwards."""
    painter.save()
    painter.translate(area.bottomLeft())
    painter.rotate(-90)
    draw_name(painter, QRectF(0, 0, area.height(), area.width()), name, names, colour, align)
    painter.restore()


def listing(names: Sequence[str], most: int = 6) -> str:
    rest = len(names) - most
    return ", ".join(names) if rest <= 1 else f"{', '.join(names[:most])} and {rest:,} more"


def colour_image(shares: np.ndarray, ramp: tuple[str, str]) -> QImage:
    """Values from -1 to 1 as pixels, the first row lowest. The ramp names the colours of both ends."""
    levels = np.ascontiguousarray(np.nan_to_num(shares[::-1]).clip(-1, 1) * 31 + 31.5, np.uint8)
    image = QImage(
        levels.data, levels.shape[1], levels.shape[0], levels.shape[1], QImage.Format.Format_Indexed8
    )
    image.setColorTable(_colour_table(theme.current(), ramp))
    return image.convertToFormat(QImage.Format.Format_RGB32)


@cache
def _colour_table(_: theme.Theme, ramp: tuple[str, str]) -> list[int]:
    return [tint(ramp[level > 0], abs(level) / 31).rgb() for level in range(-31, 32)]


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
        """A tooltip, at once: `at` a point, or else under the figure. No text takes it away."""
        if text:
            corner = self.mapToGlobal(self.rect().bottomLeft() if at is None else at.toPoint())
            QToolTip.showText(corner, tooltip(text) + _embedded(picture), self)
        elif self._explaining:
            QToolTip.hideText()
        self._explaining = bool(text)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.draw(painter)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            if self.hasFocus() and self.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange):
                painter.setPen(QPen(theme.colour("accent"), 1, Qt.PenStyle.DotLine))
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)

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
