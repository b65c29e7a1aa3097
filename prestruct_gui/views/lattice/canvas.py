"""The canvas of a lattice. It draws only what is in sight, and less of each node the smaller it is."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import islice, pairwise
from typing import Any

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPainterPath, QPen, QWheelEvent
from PySide6.QtWidgets import QApplication, QWidget

from prestruct_core.structure.lattice import arrange
from prestruct_core.structure.structure import Link
from prestruct_gui import theme
from prestruct_gui.views.drawing import Figure, tint
from prestruct_gui.views.lattice.node import (
    CARD_HEIGHT,
    CARD_WIDTH,
    MAX_MATRIX,
    MAX_WIRED,
    WIDE_CARD_WIDTH,
    Mark,
    Node,
    draw_card,
)

SMALLEST_WHOLE, LEGIBLE, LARGEST = 0.6, 0.8, 3.0  # scales
MAX_CARDS, MAX_EDGES = 120, 1500  # in sight at once; beyond, nodes are plain boxes and edges appear on hover
ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}


class LatticeCanvas(Figure):
    picked = Signal(object)  # a node's key
    hovered = Signal(object)  # a node's key, or None

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__("lattice", "Lattice of structures", parent)
        self.setAccessibleDescription("Arrow keys move, Enter chooses, + and - zoom, and 0 shows everything.")
        self._scale, self._centre = 1.0, np.zeros(2)  # the centre is in columns and rows
        self._steered = False  # once the user has zoomed or panned, the view is theirs
        self._press: QPointF | None = None
        self._dragged = False
        self._chosen: Hashable = None
        self._path: Sequence[Hashable] = ()
        self._badges: Mapping[Hashable, str] = {}
        self._highlight: frozenset[Link] = frozenset()
        self._index: dict[Hashable, int] = {}
        self._cursor: int | None = None
        self.show_nodes((), ())

    def show_nodes(self, nodes: Sequence[Node], edges: Iterable[tuple[Hashable, Hashable]]) -> None:
        index = {node.key: i for i, node in enumerate(nodes)}
        self.nodes = tuple(nodes)
        if list(index) != list(self._index) or not nodes:
            pairs = [(index[a], index[b]) for a, b in edges]
            self._in_columns = bool(nodes) and all(node.column is not None for node in nodes)
            self._card_width = WIDE_CARD_WIDTH if self._in_columns else CARD_WIDTH
            self._least_pitch = np.array(
                [self._card_width + (30 if self._in_columns else 9), CARD_HEIGHT + 13]
            )
            if self._in_columns or not nodes:
                places = {i: (float(node.column or 0), -node.level) for i, node in enumerate(nodes)}
            else:
                places = arrange(dict(enumerate(node.level for node in nodes)), pairs)
            self._places = np.array([places[i] for i in range(len(nodes))], float).reshape(-1, 2)
            self._edges = np.array(pairs, int).reshape(-1, 2)
            self._index, self._cursor = index, None
            self._choose_inputs()
            self._frame()
        self.update()

    def set_marks(
        self,
        chosen: Hashable = None,
        path: Sequence[Hashable] = (),
        badges: Mapping[Any, str] | None = None,
    ) -> None:
        self._chosen, self._path, self._badges = chosen, path, badges or {}
        self._frame()

    def set_chosen(self, chosen: Hashable) -> None:
        self._chosen = chosen
        self.update()

    def set_highlight(self, links: frozenset[Link]) -> None:
        """Fade the structures that have none of these links."""
        self._highlight = links
        self.update()

    def zoom(self, factor: float, around: QPointF | None = None) -> None:
        offset = np.zeros(2) if around is None else np.array(around.toTuple()) - self._size() / 2
        fixed = self._centre + offset / self._pitch()
        self._scale = float(np.clip(self._scale * factor, min(*self._fitting_scales(), 1), LARGEST))
        self._steer(fixed - offset / self._pitch())

    def show_all(self) -> None:
        self._scale = min(*self._fitting_scales(), LARGEST)
        self._steer(self._centre)

    def reset_view(self) -> None:
        self._steered = False
        self._frame()

    def node_area(self, key: Hashable) -> QRectF:
        return self._card(self._on_screen()[self._index[key]])

    def _choose_inputs(self) -> None:
        """The pictures show all inputs if there are few, and else those of the simplest structures."""
        structures = [node.structure for node in self.nodes if node.structure]
        names = structures[0].inputs if structures else ()
        if len(names) > MAX_WIRED:
            simplest = sorted(structures, key=lambda s: sum(len(r.inputs) for r in s.relations))
            used = dict.fromkeys(name for s in simplest for r in s.relations for name in r.inputs)
            names = tuple(filter(set(islice(used, MAX_MATRIX)).__contains__, names))
        self._inputs = {name: i for i, name in enumerate(names)}

    def _size(self) -> np.ndarray:
        return np.array([self.width(), self.height()], float)

    def _extent(self) -> np.ndarray:
        return np.ptp(self._places, axis=0) + 1 if self.nodes else np.ones(2)

    def _fitting_scales(self) -> list[float]:
        """At which everything fits across, and down."""
        return (np.maximum(self._size() - 4, 1) / (self._extent() * self._least_pitch)).tolist()

    def _pitch(self) -> np.ndarray:
        """Pixels from node to node. They spread into spare room, so a wide lattice is no sliver."""
        return np.clip(
            (self._size() - 4) / self._extent(),
            self._least_pitch * self._scale,
            self._least_pitch * max(self._scale, 1) * 1.4,
        )

    def _on_screen(self) -> np.ndarray:
        return (self._places - self._centre) * self._pitch() + self._size() / 2

    def _card(self, centre: np.ndarray) -> QRectF:
        width, height = self._card_width * self._scale, CARD_HEIGHT * max(self._scale, 0.3)
        return QRectF(centre[0] - width / 2, centre[1] - height / 2, width, height)

    def _frame(self) -> None:
        """Show as much as stays legible, with the chosen node in sight."""
        if not self._steered:
            type_size, (across, down) = max(self.fontMetrics().height() / 16, 1), self._fitting_scales()
            whole = min(across, down, 1.45 * type_size)
            self._scale = whole if whole >= SMALLEST_WHOLE else LEGIBLE * type_size
            if self._in_columns:
                self._scale = max(min(across, max(down, type_size), 1.3 * type_size), SMALLEST_WHOLE)
        focus = self._index.get(self._chosen, self._index.get(next(iter(self._badges), None)))
        if focus is not None and not self._steered:
            self._centre = self._places[focus]
        self._reveal(focus)

    def _reveal(self, node: int | None) -> None:
        reach = np.maximum(self._size() / 2 / self._pitch() - 0.5, 0)
        if node is not None:
            self._centre = np.clip(self._centre, self._places[node] - reach, self._places[node] + reach)
        if self.nodes:
            middle = (self._places.min(axis=0) + self._places.max(axis=0)) / 2
            slack = np.maximum((self._extent() - 1) / 2 - reach + 0.04, 0)
            self._centre = np.clip(self._centre, middle - slack, middle + slack)
        self.update()

    def _steer(self, centre: np.ndarray) -> None:
        self._centre, self._steered = centre, True
        self._reveal(None)

    def resizeEvent(self, event: object) -> None:
        self._frame()

    def draw(self, painter: QPainter) -> None:
        points = self._on_screen()
        margin = self._least_pitch * self._scale / 2
        seen = np.flatnonzero(np.all((points > -margin) & (points < self._size() + margin), axis=1))
        chosen = self._index.get(self._chosen)
        path = [self._index[key] for key in self._path if key in self._index]
        self._draw_edges(painter, points, seen, chosen)
        for start, end in pairwise(path):
            painter.strokePath(self._route(points[start], points[end]), theme.pen("good", 2.4))
        marked = {chosen, self._cursor, *path, *map(self._index.get, self._badges)}
        cards = seen.tolist()
        if len(seen) > MAX_CARDS:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(tint("muted", 0.6))
            painter.drawRects([self._card(point) for point in points[seen]])
            cards = [i for i in cards if i in marked]
        for i in sorted(cards, key=marked.__contains__):
            node = self.nodes[i]
            faded = bool(
                self._highlight and node.structure and self._highlight.isdisjoint(node.structure.links)
            )
            mark = Mark(i == chosen, i in path, i == self._cursor, faded, self._badges.get(node.key, ""))
            draw_card(painter, self._card(points[i]), node, self._inputs, mark)
        self._draw_overflow(painter, points)

    def _draw_edges(
        self, painter: QPainter, points: np.ndarray, seen: np.ndarray, chosen: int | None
    ) -> None:
        edges = self._edges[np.isin(self._edges, seen).any(axis=1)]
        near = (edges == (self._cursor if self._cursor is not None else chosen)).any(axis=1)
        faint = tint("muted", 0.4 if len(edges) < 60 else 0.2)
        for subset, colour in ((edges[~near], faint), (edges[near], theme.colour("muted"))):
            if len(subset) <= MAX_EDGES:
                ends = points[subset]
                way = np.sign(ends[:, 1] - ends[:, 0])
                sideways = (way[:, :1] != 0) & self._in_columns
                lift = way * np.where(sideways, (self._card_width, 0), (0, CARD_HEIGHT)) * self._scale / 2
                ends += np.stack([lift, -lift], axis=1)
                painter.setRenderHint(QPainter.RenderHint.Antialiasing, len(subset) < MAX_EDGES / 4)
                painter.setPen(QPen(colour, theme.current().scale if len(subset) < 60 else 1))
                painter.drawLines([QLineF(*line) for line in ends.reshape(-1, 4).tolist()])
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def _route(self, start: np.ndarray, end: np.ndarray) -> QPainterPath:
        """A step of the path. One that skips rows bows out, so that it is not taken to pass through them."""
        lift = np.array([0, np.sign(end[1] - start[1]) * CARD_HEIGHT * self._scale / 2])
        skips = abs(end[1] - start[1]) > self._pitch()[1] * 1.5
        bow = np.array([self._pitch()[0] * skips * 0.9, 0])
        route = QPainterPath(QPointF(*(start + lift)))
        route.quadTo(QPointF(*((start + end) / 2 + bow)), QPointF(*(end - lift)))
        return route

    def _draw_overflow(self, painter: QPainter, points: np.ndarray) -> None:
        """A small arrow at each border that has nodes beyond it."""
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour("muted"))
        half = self._size() / 2
        for direction in map(np.array, ARROWS.values()):
            if np.any((points - half) @ direction > half @ abs(direction)):
                tip = half + direction * (half - 2) + abs(direction[::-1]) * (half - 14)
                corners = (tip, *(tip - 7 * direction + side * direction[::-1] for side in (5, -5)))
                painter.drawPolygon([QPointF(*corner) for corner in corners])

    def _node_at(self, position: QPointF) -> int | None:
        reach = np.array(self._card(np.zeros(2)).size().toTuple()) / 2 + 1
        hits = np.flatnonzero(np.all(abs(self._on_screen() - position.toTuple()) <= reach, axis=1))
        return int(hits[0]) if len(hits) else None

    def point_at(self, position: QPointF | None) -> None:
        self._move_cursor(None if position is None else self._node_at(position))

    def _move_cursor(self, node: int | None) -> None:
        if node != self._cursor:
            self._cursor = node
            self.setCursor(Qt.CursorShape.ArrowCursor if node is None else Qt.CursorShape.PointingHandCursor)
            if node is None:
                self.explain("")
            else:
                self.explain(self.nodes[node].tooltip, at=self.node_area(self.nodes[node].key).bottomRight())
            self.hovered.emit(None if node is None else self.nodes[node].key)
            self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._press, self._dragged = event.position(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._press is None:
            super().mouseMoveEvent(event)
            return
        shift = event.position() - self._press
        if self._dragged or shift.manhattanLength() > QApplication.startDragDistance():
            self._press, self._dragged = event.position(), True
            self._steer(self._centre - shift.toTuple() / self._pitch())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        clicked = self._press is not None and not self._dragged
        self._press = None
        if clicked and (node := self._node_at(event.position())) is not None:
            self.picked.emit(self.nodes[node].key)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(1.2 ** (event.angleDelta().y() / 120), event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in ARROWS and self.nodes:
            start = self._cursor if self._cursor is not None else self._index.get(self._chosen, 0)
            offsets = self._places - self._places[start]
            distances = np.where(offsets @ ARROWS[key] > 0, abs(offsets) @ (1, len(self.nodes)), np.inf)
            target = int(distances.argmin()) if np.isfinite(distances.min()) else start
            self._reveal(target)
            self._move_cursor(target)
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space) and self._cursor is not None:
            self.picked.emit(self.nodes[self._cursor].key)
        elif key in (Qt.Key.Key_Plus, Qt.Key.Key_Equal, Qt.Key.Key_Minus):
            self.zoom(0.8 if key == Qt.Key.Key_Minus else 1.25)
        elif key == Qt.Key.Key_0:
            self.show_all()
        else:
            super().keyPressEvent(event)
