"""A node of the lattice: a card with a small picture of its structure, and its score."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from string import ascii_uppercase

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from prestruct_core.structure.structure import Structure
from prestruct_gui import theme
from prestruct_gui.views.drawing import CENTRE, RIGHT, draw_text, tint

CARD_WIDTH, WIDE_CARD_WIDTH, CARD_HEIGHT = 126, 222, 37
MAX_LETTERED = 4  # inputs or outputs; more letters than this do not fit above one another
MAX_WIRED = 10
MAX_MATRIX = 24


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


@dataclass(frozen=True)
class Mark:
    chosen: bool
    on_path: bool
    under_cursor: bool
    faded: bool
    badge: str


def draw_card(painter: QPainter, area: QRectF, node: Node, inputs: Mapping[str, int], mark: Mark) -> None:
    scale = min(area.height() / CARD_HEIGHT, area.width() / CARD_WIDTH)
    outline = "good" if mark.on_path or mark.badge else "muted" if mark.under_cursor else "border"
    painter.setPen(theme.pen("prestructured", 2.2) if mark.chosen else theme.pen(outline, 1.2))
    shade = 0.14 if mark.chosen else 0.06 if mark.under_cursor else 0
    if scale < 0.3:  # too small for a picture
        shade = 1 if mark.chosen else (node.fill or 0) * 0.7
    painter.setBrush(tint("prestructured", shade))
    painter.drawRoundedRect(area, 5 * scale, 5 * scale)
    if scale < 0.3:
        return
    painter.save()
    painter.translate(area.topLeft())
    painter.scale(scale, scale)
    painter.setOpacity(0.3 if mark.faded else 1)
    left = 7
    if node.structure:
        width = 50 if letters(node.structure) else 32
        _draw_structure(painter, QRectF(4, 3, width, 31), node.structure, inputs)
        left = width + 9
    words = QRectF(left, 2, area.width() / scale - left - 4, 16)
    wide = node.column is not None
    caption = node.caption if wide else mark.badge or node.caption
    font = painter.font()
    terse = not (wide or mark.badge) and scale * 11 < painter.fontInfo().pixelSize() * 0.62
    caption = "" if terse else caption  # too small to read, so the score gets its room
    font.setPixelSize(17 if terse else 13)
    font.setBold(True)
    painter.setFont(font)
    draw_text(painter, words if caption else words.translated(0, 6), node.score, "text")
    font.setPixelSize(12 if wide else 11)
    font.setBold(False)
    painter.setFont(font)
    draw_text(painter, words.translated(0, 14), caption, "good" if caption == mark.badge else "muted")
    if wide:
        draw_text(painter, words, mark.badge, "good", RIGHT)
    if node.fill is not None:
        bar = QRectF(left, CARD_HEIGHT - 5.5, words.width() - 2, 2.5)
        painter.fillRect(bar, tint("muted", 0.2))
        bar.setWidth(bar.width() * min(max(node.fill, 0), 1))
        painter.fillRect(bar, theme.colour("prestructured"))
    painter.restore()


def letters(structure: Structure) -> dict[str, str]:
    """One letter for each column, if the pictures have room for letters."""
    names = structure.inputs + structure.outputs
    if max(len(structure.inputs), len(structure.outputs)) > MAX_LETTERED:
        return {}
    own = all(len(name) == 1 for name in names)
    return dict(zip(names, names if own else ascii_uppercase, strict=False))


def _draw_structure(painter: QPainter, area: QRectF, structure: Structure, inputs: Mapping[str, int]) -> None:
    """Inputs on the left, wired through a box for each block to the outputs. A large one is a matrix.

    `inputs` gives the place of each input to show, so that the pictures in one lattice can be compared.
    """
    if max(len(inputs), len(structure.relations), len(structure.outputs)) > MAX_WIRED:
        _draw_matrix(painter, area, structure, inputs)
        return
    short = letters(structure)
    inset = 9.0 if short else 2.0
    left = _spread(area, area.left() + inset, len(inputs))
    right = dict(
        zip(structure.outputs, _spread(area, area.right() - inset, len(structure.outputs)), strict=True)
    )
    relations = sorted(structure.relations, key=lambda r: [right[output].y() for output in r.outputs])
    boxes = _spread(area, area.center().x() + 2, len(relations))
    lines = []
    for relation, box in zip(relations, boxes, strict=True):
        lines += [QLineF(left[inputs[name]], box) for name in relation.inputs if name in inputs]
        lines += [QLineF(box, right[output]) for output in relation.outputs]
    painter.setPen(QPen(theme.colour("muted"), 0.9))
    painter.drawLines(lines)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour("prestructured"))
    half = min(4.0, area.height() / max(len(boxes), 1) * 0.4)
    for box in boxes:
        painter.drawRoundedRect(QRectF(box.x() - 3, box.y() - half, 6, 2 * half), 1.5, 1.5)
    painter.setBrush(theme.colour("muted"))
    for point in (*left, *right.values()):
        painter.drawEllipse(point, 1.2, 1.2)
    if short:
        font = painter.font()
        font.setPixelSize(9 if len(inputs) < MAX_LETTERED else 8)
        font.setBold(False)
        painter.setFont(font)
        ends = [(name, left[i], -11) for name, i in inputs.items()] + [(n, p, 1) for n, p in right.items()]
        for name, point, shift in ends:
            draw_text(painter, QRectF(point.x() + shift, point.y() - 6, 10, 12), short[name], "text", CENTRE)


def _spread(area: QRectF, x: float, count: int) -> Sequence[QPointF]:
    return [QPointF(x, area.top() + area.height() * (i + 0.5) / count) for i in range(count)]


def _draw_matrix(painter: QPainter, area: QRectF, structure: Structure, inputs: Mapping[str, int]) -> None:
    """A row for each input, and a column for each output or, if there is only one, for each block."""
    if len(structure.outputs) > 1:
        columns = [{name for block in blocks for name in block} for blocks in structure.blocks.values()]
    else:
        columns = [set(relation.inputs) for relation in structure.relations]
    columns = columns[:MAX_MATRIX]
    width, height = area.width() / max(len(columns), 5), area.height() / max(len(inputs), 1)
    left = area.center().x() - width * len(columns) / 2
    cells = [
        QRectF(left + x * width, area.top() + y * height, width * 0.85, height * 0.85)
        for x, column in enumerate(columns)
        for name, y in inputs.items()
        if name in column
    ]
    painter.fillRect(area, theme.colour("prestructured", 0.1))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour("prestructured"))
    painter.drawRects(cells)
