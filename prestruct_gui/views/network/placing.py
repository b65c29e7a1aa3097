"""Where a diagram's nodes and wires go, and which of them lies at a point."""

import math
from itertools import groupby

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QFont, QFontMetrics

from prestruct_gui.views.network.wiring import Node, Wire, Wiring

Unit = tuple[int, int]  # hidden layer, position in it
MAX_DOTS = 1500
LABEL_SHARES = (0.36, 0.28)  # of the width, at most, for the inputs' and the outputs' names
REACH = 4  # pixels from a wire that still count as on it


class Placing:
    def __init__(self, wiring: Wiring, area: QRectF, font: QFont) -> None:
        self.wiring = wiring
        self.areas: dict[Node, QRectF] = {}
        self.labels: dict[Node, QRectF] = {}
        self.dots: dict[Node, dict[Unit, QRectF]] = {}  # the units of collapsed blocks, where they fit
        self.blocks: list[QRectF] = []  # behind the units of each relation
        self._area, self._line = area, QFontMetrics(font).height()
        inputs, *hidden, outputs = wiring.columns
        self.unit_of = {node: (i, node.units[0][0]) for i, column in enumerate(hidden) for node in column}
        self.label_font, most = QFont(font), area.width() * np.array(LABEL_SHARES)
        wanted = _label_widths(font, inputs, outputs)
        if np.any(wanted > most) or max(len(inputs), len(outputs)) * self._line > area.height():
            self.label_font.setPointSizeF(font.pointSizeF() * 0.88)
            wanted = _label_widths(self.label_font, inputs, outputs)
        left, right = np.minimum(wanted, most).tolist()
        xs = np.linspace(area.left() + left, area.right() - right, len(wiring.columns)).tolist()
        self._place_ends(inputs, xs[0], area.left(), left - 9)
        for column, x in zip(hidden, xs[1:-1], strict=True):
            if wiring.detailed:
                self._place_units(column, x)
            elif column:
                span = xs[-1] - xs[0]  # the inputs' side has more wires to tell apart
                self._place_boxes(column, x + span * 0.14, min(span * 0.36, self._line * 5.5))
        self._place_ends(outputs, xs[-1], xs[-1] + 9, right - 9)
        if wiring.detailed:
            units = sorted((node for column in hidden for node in column), key=lambda node: node.relations)
            for _, members in groupby(units, key=lambda node: node.relations):
                box = QRectF()
                for node in members:
                    box |= self.areas[node]
                pad = min(self.areas[units[0]].height() * 0.25, 5)
                self.blocks.append(box.adjusted(-7, -pad, 7, pad))
        self.lines = {wire: self._line_of(wire) for wire in wiring.wires + wiring.pruned}

    def _rows(self, count: float, widest: float) -> tuple[float, float]:
        """The top of a centred column, and its pitch."""
        pitch = min(self._area.height() / max(count, 1), widest * self._line)
        return self._area.center().y() - pitch * count / 2, pitch

    def _place_ends(self, column: list[Node], x: float, label_x: float, label_width: float) -> None:
        top, pitch = self._rows(len(column), 5)
        radius, height = min(pitch * 0.22, self._line * 0.3), min(pitch - 4, 2 * self._line)
        for i, node in enumerate(column):
            y = top + pitch * (i + 0.5)
            self.areas[node] = QRectF(x - radius, y - radius, 2 * radius, 2 * radius)
            self.labels[node] = QRectF(label_x, y - height / 2, label_width, height)

    def _place_units(self, column: list[Node], x: float) -> None:
        groups = [list(members) for _, members in groupby(column, key=lambda node: node.relations)]
        gap = 0.6
        y, pitch = self._rows(len(column) + gap * len(groups), 3.2)
        radius = min(pitch * 0.41, self._line * 1.1, self._area.width() / 26)
        for members in groups:
            for i, node in enumerate(members):
                middle = y + pitch * (i + 0.5 + gap / 2)
                self.areas[node] = QRectF(x - radius, middle - radius, 2 * radius, 2 * radius)
            y += pitch * (len(members) + gap)

    def _place_boxes(self, column: list[Node], x: float, width: float) -> None:
        """Each box gets a line of text, and a share of the spare height by its units."""
        counts = np.array([sum(map(len, node.units)) for node in column])
        least = min(self._line + 4, self._area.height() / len(column))
        heights = least + (self._area.height() - least * len(column)) * counts / counts.sum()
        y = self._area.top()
        for node, count, slot in zip(column, counts.tolist(), heights.tolist(), strict=True):
            height = min(slot - min(slot * 0.15, 8), max(self._line * 1.5, count * 170 / width))
            box = self.areas[node] = QRectF(x - width / 2, y + (slot - height) / 2, width, height)
            if (
                counts.sum() <= MAX_DOTS
                and not node.label
                and (dots := _dots(node, box.adjusted(3, 2, -3, -2)))
            ):
                self.dots[node] = dots
            y += slot

    def _line_of(self, wire: Wire) -> QLineF:
        source, sink = self.areas[wire.source], self.areas[wire.sink]
        if self.wiring.detailed:
            return QLineF(source.right(), source.center().y(), sink.left(), sink.center().y())

        def anchor(box: QRectF, x: float, other: QRectF) -> QPointF:
            # Wires meet a box in the order of their other ends, so that they do not bunch up.
            offset = (other.center().y() - self._area.center().y()) / self._area.height()
            return QPointF(x, box.center().y() + offset * max(box.height() - 10, 0))

        return QLineF(anchor(source, source.right(), sink), anchor(sink, sink.left(), source))

    def part_at(self, point: QPointF) -> tuple[Node | Wire | None, Unit | None]:
        for column in self.wiring.columns:
            for node in column:
                if (
                    (self.areas[node] | self.labels.get(node, QRectF()))
                    .adjusted(-2, -1, 2, 1)
                    .contains(point)
                ):
                    if node.relations and self.wiring.detailed:
                        return node, self.unit_of[node]
                    dots = self.dots.get(node, {}).items()
                    return node, next(
                        (u for u, dot in dots if dot.adjusted(-1, -1, 1, 1).contains(point)), None
                    )
        distances = {wire: _distance(line, point) for wire, line in self.lines.items()}
        nearest = min(distances, key=distances.__getitem__, default=None)
        return (nearest if nearest and distances[nearest] <= REACH else None), None


def _label_widths(font: QFont, *columns: list[Node]) -> np.ndarray:
    width = QFontMetrics(font).horizontalAdvance
    return np.array([max(width(node.label) for node in column) + 10 for column in columns])


def _dots(node: Node, box: QRectF) -> dict[Unit, QRectF]:
    """A grid of units for each layer, side by side; nothing if they would be too small to point at."""
    width, most = box.width() / len(node.units), max(map(len, node.units))
    room = width - 4 * (len(node.units) > 1)
    pitch, across = max(
        (min(room / n, box.height() / math.ceil(most / n), 11), n) for n in range(1, min(most, 30) + 1)
    )
    if pitch < 3.4:
        return {}
    dots = {}
    for layer, units in enumerate(node.units):
        left = box.left() + width * (layer + 0.5) - (min(across, len(units)) / 2 - 0.17) * pitch
        top = box.center().y() - (math.ceil(len(units) / across) / 2 - 0.17) * pitch
        for i, unit in enumerate(units):
            row, place = divmod(i, across)
            dots[layer, unit] = QRectF(left + place * pitch, top + row * pitch, pitch * 0.66, pitch * 0.66)
    return dots


def _distance(line: QLineF, point: QPointF) -> float:
    if not line.x1() < point.x() < line.x2():
        return math.inf
    return abs(line.dx() * (point.y() - line.y1()) - line.dy() * (point.x() - line.x1())) / line.length()
