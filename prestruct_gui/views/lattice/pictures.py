"""The small pictures of structures on a lattice's cards."""

from collections.abc import Sequence
from itertools import islice
from string import ascii_uppercase

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from prestruct_core.structure.structure import Structure
from prestruct_gui import theme
from prestruct_gui.views.drawing import CENTRE, draw_text

MAX_LETTERED = 4  # inputs or outputs; more letters than this do not fit above one another
MAX_WIRED = 10  # inputs, outputs or blocks
MAX_WIRES = 14  # into the blocks; more make a tangle at this size
MAX_MATRIX = 20


def letters(structure: Structure) -> dict[str, str]:
    """One letter for each column, its initial where that is free, if the pictures have room for letters."""
    names = structure.inputs + structure.outputs
    if max(len(structure.inputs), len(structure.outputs)) > MAX_LETTERED:
        return {}
    short = {name: name for name in names if len(name) == 1}
    for name in names:
        wanted = filter(str.isalpha, name[:1].upper() + ascii_uppercase)
        free = (letter for letter in wanted if letter not in short.values())
        short.setdefault(name, next(free))
    return short


class Pictures:
    """All in one style and with the inputs in the same places, so that they can be compared."""

    def __init__(self, structures: Sequence[Structure]) -> None:
        names = structures[0].inputs if structures else ()
        if len(names) > MAX_WIRED:
            simplest = sorted(structures, key=_wires)
            used = dict.fromkeys(name for s in simplest for r in s.relations for name in r.inputs)
            names = tuple(filter(set(islice(used, MAX_MATRIX)).__contains__, names))
        self._inputs = {name: i for i, name in enumerate(names)}
        self._wired = len(names) <= MAX_WIRED and all(
            _wires(s) <= MAX_WIRES and max(len(s.relations), len(s.outputs)) <= MAX_WIRED for s in structures
        )
        self._by_output = any(s.outputs[1:] and len(s.relations) > MAX_MATRIX // 2 for s in structures)
        self._letters = letters(structures[0]) if structures and self._wired else {}
        self._cells: dict[Structure, list[QRectF]] = {}
        self.width = 50 if self._letters else 31

    def draw(self, painter: QPainter, area: QRectF, structure: Structure) -> None:
        (self._draw_wired if self._wired else self._draw_matrix)(painter, area, structure)

    def _draw_wired(self, painter: QPainter, area: QRectF, structure: Structure) -> None:
        """Inputs on the left, wired through a box for each block to the outputs."""
        inputs, short = self._inputs, self._letters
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
            ends = [(name, left[i], -11) for name, i in inputs.items()] + [
                (n, p, 1) for n, p in right.items()
            ]
            for name, point, shift in ends:
                draw_text(
                    painter, QRectF(point.x() + shift, point.y() - 6, 10, 12), short[name], "text", CENTRE
                )

    def _draw_matrix(self, painter: QPainter, area: QRectF, structure: Structure) -> None:
        """A row for each input, and a column for each block or, if they are too many, for each output."""
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour("prestructured", 0.1))
        painter.drawRoundedRect(area, 2, 2)
        if structure not in self._cells:
            self._cells[structure] = self._matrix_cells(area.adjusted(2, 2, -1, -1), structure)
        painter.setBrush(theme.colour("prestructured"))
        painter.drawRects(self._cells[structure])

    def _matrix_cells(self, area: QRectF, structure: Structure) -> list[QRectF]:
        blocks, inputs = structure.blocks.values(), self._inputs
        if self._by_output:
            columns = [set().union(*own) for own in blocks][:MAX_MATRIX]
        else:
            columns = [set(block) for own in blocks for block in own][:MAX_MATRIX]
        width, height = area.width() / max(len(columns), 6), area.height() / max(len(inputs), 1)
        return [
            QRectF(area.left() + x * width, area.top() + inputs[name] * height, width * 0.8, height * 0.8)
            for x, column in enumerate(columns)
            for name in column & inputs.keys()
        ]


def _wires(structure: Structure) -> int:
    return sum(len(relation.inputs) for relation in structure.relations)


def _spread(area: QRectF, x: float, count: int) -> Sequence[QPointF]:
    return [QPointF(x, area.top() + area.height() * (i + 0.5) / count) for i in range(count)]
