"""A node of the lattice: a card with a small picture of its structure, and its score."""

from collections.abc import Hashable
from dataclasses import dataclass

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from prestruct_core.structure.structure import Structure
from prestruct_gui import theme
from prestruct_gui.views.drawing import CENTRE, RIGHT, draw_text, tint
from prestruct_gui.views.lattice.pictures import Pictures

CARD_WIDTH, CARD_HEIGHT = 126, 37
UPRIGHT_WIDTH, UPRIGHT_HEIGHT = 70, 64  # with the words under the picture, for a tall and narrow view


@dataclass(frozen=True)
class Node:
    key: Hashable
    level: int  # a higher level is drawn higher
    structure: Structure | None
    score: str
    caption: str = ""
    fill: float | None = None  # the length of a bar, from 0 to 1
    tooltip: str = ""
    column: int | None = None  # nodes that all have a column are placed by it, on wide cards
    note: str = ""  # beside the score, on a wide card


@dataclass(frozen=True)
class Mark:
    chosen: bool
    on_path: bool
    under_cursor: bool
    faded: bool
    badge: str


def draw_card(
    painter: QPainter, area: QRectF, node: Node, pictures: Pictures, mark: Mark, upright: bool
) -> None:
    scale = area.height() / (UPRIGHT_HEIGHT if upright else CARD_HEIGHT)
    if node.column is None and not upright:
        scale = min(scale, area.width() / CARD_WIDTH)
    outline = "good" if mark.on_path or mark.badge else "muted" if mark.under_cursor else "border"
    painter.setPen(theme.pen("prestructured", 2.2) if mark.chosen else theme.pen(outline, 1.2))
    shade = 0.14 if mark.chosen else 0.06 if mark.under_cursor else 0
    if tiny := scale <= 0.31:  # too small for a picture
        shade = 1 if mark.chosen else (node.fill or 0) * 0.7
    painter.setBrush(tint("prestructured", shade))
    painter.drawRoundedRect(area, 5 * scale, 5 * scale)
    if tiny:
        return
    painter.save()
    painter.translate(area.topLeft())
    painter.scale(scale, scale)
    painter.setOpacity(0.4 if mark.faded else 1)
    left = 7
    if node.structure:
        inset = (UPRIGHT_WIDTH - pictures.width) / 2 if upright else 4
        pictures.draw(painter, QRectF(inset, 3, pictures.width, 31), node.structure)
        left = pictures.width + 9
    words = QRectF(left, 2, area.width() / scale - left - 4, 16)
    if upright:
        line = QRectF(2, 34, UPRIGHT_WIDTH - 4, 15)
        _set_type(painter, 13, bold=True)
        draw_text(painter, line, node.score, align=CENTRE)
        _set_type(painter, 11)
        caption, ink = (mark.badge, "good") if mark.badge else (node.caption, "muted")
        draw_text(painter, line.translated(0, 13), caption, ink, CENTRE)
    elif node.column is not None:
        _draw_wide_words(painter, words, node, mark.badge)
    else:  # where a caption would be too small to read, the score gets its room
        legible = scale * 11 >= painter.fontInfo().pixelSize() * 0.62
        _draw_words(painter, words, node, mark.badge or node.caption * legible, bool(mark.badge))
    painter.restore()


def _draw_words(painter: QPainter, line: QRectF, node: Node, caption: str, marked: bool) -> None:
    _set_type(painter, 13 if caption else 17, bold=True)
    draw_text(painter, line if caption else line.translated(0, 6), node.score)
    _set_type(painter, 11)
    draw_text(painter, line.translated(0, 13), caption, "good" if marked else "muted")
    _draw_bar(painter, QRectF(line.left(), CARD_HEIGHT - 5.5, line.width() - 2, 2.5), node.fill)


def _draw_wide_words(painter: QPainter, line: QRectF, node: Node, badge: str) -> None:
    """The change comes first, since neighbours' scores are often alike."""
    _set_type(painter, 12)
    cut = Qt.TextElideMode.ElideMiddle if node.caption[-1:].isdigit() else Qt.TextElideMode.ElideRight
    draw_text(painter, line, painter.fontMetrics().elidedText(node.caption, cut, int(line.width())))
    line = line.adjusted(0, 16, -2, 16)
    _set_type(painter, 12, bold=True)
    draw_text(painter, line, node.score)
    line.setLeft(line.left() + painter.fontMetrics().horizontalAdvance(max(node.score, "00.0%", key=len)) + 6)
    _set_type(painter, 11)
    note, width = badge or node.note, painter.fontMetrics().horizontalAdvance
    if width(note) > line.width():
        note = "★" if badge else ""
    draw_text(painter, line, note, "good" if badge else "muted", RIGHT)
    if (room := line.width() - max(width("best so far"), width(note)) - 6) > 20:
        _draw_bar(painter, QRectF(line.left(), line.center().y() - 1.5, room, 3), node.fill)


def _draw_bar(painter: QPainter, bar: QRectF, fill: float | None) -> None:
    if fill is not None:
        painter.fillRect(bar, tint("muted", 0.2))
        bar.setWidth(bar.width() * min(max(fill, 0), 1))
        painter.fillRect(bar, theme.colour("prestructured"))


def _set_type(painter: QPainter, pixels: int, *, bold: bool = False) -> None:
    font = painter.font()
    font.setPixelSize(pixels)
    font.setBold(bold)
    painter.setFont(font)
