"""The canvas of a lattice. It draws only what is in sight, and less of each node the smaller it is."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from PySide6.QtCore import QEasingCurve, QLineF, QPointF, QRectF, QSize, Qt, QVariantAnimation, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPainterPath, QPen, QWheelEvent
from PySide6.QtWidgets import QApplication, QWidget

from prestruct_core.structure.lattice import arrange
from prestruct_core.structure.structure import Link
from prestruct_gui import theme
from prestruct_gui.views.drawing import Figure, tint
from prestruct_gui.views.lattice.camera import Camera
from prestruct_gui.views.lattice.node import Mark, Node, draw_card
from prestruct_gui.views.lattice.pictures import Pictures

MAX_CARDS, MAX_EDGES = 120, 1500  # in sight at once; beyond, nodes are plain boxes and edges appear on hover
ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}
GLIDE_MS = 180
NOTCH = 120  # of a mouse wheel, in eighths of a degree


class LatticeCanvas(Figure):
    picked = Signal(object)  # a node's key
    hovered = Signal(object)  # a node's key, or None

    def __init__(self, parent: QWidget | None = None, *, short_captions: bool = False) -> None:
        """Cards with short captions may stand upright."""
        super().__init__("lattice", "Lattice of structures", parent)
        self.setAccessibleDescription("Arrow keys move, Enter chooses, + and - zoom, and 0 shows everything.")
        self._camera = Camera(short_captions)
        self._press: QPointF | None = None
        self._dragged = False
        self._wheeled = 0
        self._chosen: Hashable = None
        self._framed: Hashable = None  # the chosen node when the view last moved to it
        self._path: Sequence[Hashable] = ()
        self._badges: Mapping[Hashable, str] = {}
        self._highlight: frozenset[Link] = frozenset()
        self._index: dict[Hashable, int] = {}
        self._cursor: int | None = None
        self._drawn: tuple[dict[Hashable, int], np.ndarray] = {}, np.zeros((0, 2))  # nodes and their points
        self._glide = QVariantAnimation(self, startValue=1.0, endValue=0.0, duration=GLIDE_MS)
        self._glide.setEasingCurve(QEasingCurve.Type.OutCubic)
        self._glide.valueChanged.connect(self._repaint)
        self.show_nodes((), ())

    def show_nodes(self, nodes: Sequence[Node], edges: Iterable[tuple[Hashable, Hashable]]) -> None:
        index, camera = {node.key: i for i, node in enumerate(nodes)}, self._camera
        self.nodes = tuple(nodes)
        if list(index) != list(self._index) or not nodes:
            pairs = [(index[a], index[b]) for a, b in edges]
            camera.in_columns = bool(nodes) and all(node.column is not None for node in nodes)
            if camera.in_columns or not nodes:
                places = {i: (float(node.column or 0), -node.level) for i, node in enumerate(nodes)}
            else:
                places = arrange(dict(enumerate(node.level for node in nodes)), pairs)
            camera.places = np.array([places[i] for i in range(len(nodes))], float).reshape(-1, 2)
            self._edges = np.array(pairs, int).reshape(-1, 2)
            self._index, self._cursor = index, None
            self._pictures = Pictures([node.structure for node in nodes if node.structure])
            self._find_marks()
            self._frame()
        self.update()

    def set_marks(
        self,
        chosen: Hashable = None,
        path: Sequence[Hashable] = (),
        badges: Mapping[Any, str] | None = None,
    ) -> None:
        self._chosen, self._path, self._badges = chosen, path, badges or {}
        self._find_marks()
        if chosen != self._framed:
            self._frame()
        self.update()

    def set_chosen(self, chosen: Hashable) -> None:
        self._chosen, self._chosen_node = chosen, self._index.get(chosen)
        self.update()

    def set_highlight(self, links: frozenset[Link]) -> None:
        """Fade the structures that have none of these links."""
        self._highlight = links
        self.update()

    def zoom(self, factor: float, around: QPointF | None = None) -> None:
        self._camera.zoom(factor, np.array((around or QRectF(self.rect()).center()).toTuple()))
        self.update()

    def show_all(self) -> None:
        self._camera.show_all()
        self.update()

    def reset_view(self) -> None:
        self._camera.steered = False
        self._frame()

    def node_area(self, key: Hashable) -> QRectF:
        return self._card(self._camera.points()[self._index[key]])

    def whole_size(self) -> QSize:
        """For a saved picture."""
        return QSize(*self._camera.whole_size().astype(int).tolist())

    def _find_marks(self) -> None:
        """Once, and not for each frame: a large structure is slow to look up."""
        find = self._index.get
        self._chosen_node = find(self._chosen)
        self._path_nodes = [node for node in map(find, self._path) if node is not None]
        self._badge_nodes = {find(key): badge for key, badge in self._badges.items()}

    def _card(self, centre: np.ndarray) -> QRectF:
        size = self._camera.card
        return QRectF(*(centre - size / 2), *size)

    def _frame(self) -> None:
        """Cards glide from where they were, so that the eye can follow them."""
        camera, self._framed = self._camera, self._chosen
        camera.size = np.array([self.width(), self.height()], float)
        camera.type_size = max(self.fontMetrics().height() / 16, 1)
        camera.frame(next(iter(self._badge_nodes), None) if self._chosen_node is None else self._chosen_node)
        (index, before), points = self._drawn, camera.points()
        self._shifts = np.zeros_like(points)
        if camera.in_columns:
            stayed = {node: old for key, node in self._index.items() if (old := index.get(key)) is not None}
            if stayed:  # new cards move in with the rest
                shifts = before[list(stayed.values())] - points[list(stayed)]
                self._shifts[:, 1] = np.median(shifts[:, 1])
                self._shifts[list(stayed)] = shifts
        self._glide.stop()
        if self._shifts.any():
            self._glide.start()
        self.update()

    def _repaint(self) -> None:
        self.update()

    def resizeEvent(self, event: object) -> None:
        self._frame()
        self._glide.stop()

    def draw(self, painter: QPainter) -> None:
        camera, gliding = self._camera, self._glide.state() == QVariantAnimation.State.Running
        points = camera.points() + self._shifts * (self._glide.currentValue() if gliding else 0)
        self._drawn = self._index, points
        margin = camera.card / 2 - 4
        seen = np.flatnonzero(np.all((points > -margin) & (points < camera.size + margin), axis=1))
        chosen, path, cards = self._chosen_node, self._path_nodes, seen.tolist()
        self._draw_edges(painter, points, seen, chosen)
        for start, end in pairwise(path):
            if not camera.in_columns or start in cards or end in cards:
                painter.strokePath(self._route(points[start], points[end]), theme.pen("good", 2.4))
        marked = {chosen, self._cursor, *path, *self._badge_nodes}
        if len(seen) > MAX_CARDS:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(tint("muted", 0.6))
            size = camera.card
            painter.drawRects([QRectF(*corner, *size) for corner in points[seen] - size / 2])
            cards = [i for i in cards if i in marked]
        for i in sorted(cards, key=marked.__contains__):
            node = self.nodes[i]
            faded = bool(
                self._highlight and node.structure and self._highlight.isdisjoint(node.structure.links)
            )
            mark = Mark(i == chosen, i in path, i == self._cursor, faded, self._badge_nodes.get(i, ""))
            draw_card(painter, self._card(points[i]), node, self._pictures, mark, camera.upright)
        self._draw_position(painter)

    def _draw_edges(
        self, painter: QPainter, points: np.ndarray, seen: np.ndarray, chosen: int | None
    ) -> None:
        edges = self._edges[np.isin(self._edges, seen).any(axis=1)]
        near = (edges == (self._cursor if self._cursor is not None else chosen)).any(axis=1)
        # Many edges to cards that are out of sight would only make a grey band.
        others = edges[~near & (np.isin(edges, seen).all(axis=1) | (len(edges) < 40))]
        faint = tint("muted", 0.4 if len(others) < 60 else 0.2)
        for subset, colour in ((others, faint), (edges[near], tint("muted", 0.8))):
            pen = QPen(colour, theme.current().scale if len(subset) < 60 else 1)
            if self._camera.in_columns:
                for start, end in points[subset]:
                    painter.strokePath(self._route(start, end), pen)
            elif len(subset) <= MAX_EDGES:
                ends = points[subset]
                lift = np.sign(ends[:, 1] - ends[:, 0]) * (0, self._camera.card[1] / 2)
                ends += np.stack([lift, -lift], axis=1)
                painter.setRenderHint(QPainter.RenderHint.Antialiasing, len(subset) < MAX_EDGES / 4)
                painter.setPen(pen)
                painter.drawLines([QLineF(*line) for line in ends.reshape(-1, 4).tolist()])
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def _route(self, start: np.ndarray, end: np.ndarray) -> QPainterPath:
        """From card to card. A step that skips rows bows out, so as not to seem to pass through them."""
        camera = self._camera
        sideways = camera.in_columns and abs(end[0] - start[0]) > camera.card[0]
        lift = np.sign(end - start) * camera.card / 2 * (sideways, not sideways)
        skips = not camera.in_columns and abs(end[1] - start[1]) > camera.pitch()[1] * 1.5
        start, end = start + lift, end - lift
        route, middle = QPainterPath(QPointF(*start)), (start + end) / 2
        if sideways:
            for corner in ((middle[0], start[1]), (middle[0], end[1]), end):
                route.lineTo(*corner)
        else:
            route.quadTo(middle[0] + camera.pitch()[0] * skips * 0.9, middle[1], *end)
        return route

    def _draw_position(self, painter: QPainter) -> None:
        """Slim bars, like scroll bars, when part of the lattice is out of sight."""
        start, share = self._camera.sight()
        (x, y), (width, height) = start * self._camera.size, share * self._camera.size
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour("faint", 0.8))
        bars = QRectF(x, self.height() - 4, width, 4), QRectF(self.width() - 4, y, 4, height)
        for bar, shown in zip(bars, share, strict=True):
            if shown < 0.99:
                painter.drawRoundedRect(bar, 2, 2)

    def _node_at(self, position: QPointF) -> int | None:
        offsets = abs(self._camera.points() - position.toTuple())
        hits = np.flatnonzero(np.all(offsets <= self._camera.card / 2 + 1, axis=1))
        return int(hits[0]) if len(hits) else None

    def point_at(self, position: QPointF | None) -> None:
        self._move_cursor(None if position is None else self._node_at(position))

    def _move_cursor(self, node: int | None) -> None:
        if node != self._cursor:
            self._cursor = node
            self.setCursor(Qt.CursorShape.ArrowCursor if node is None else Qt.CursorShape.PointingHandCursor)
            self.explain("" if node is None else self.nodes[node].tooltip)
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
            self._camera.pan(np.array(shift.toTuple()))
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        clicked = self._press is not None and not self._dragged
        self._press = None
        if clicked and (node := self._node_at(event.position())) is not None:
            self.picked.emit(self.nodes[node].key)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Cards in columns scroll like any list, and zoom with Ctrl."""
        if self._camera.in_columns and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._wheeled += event.angleDelta().y()
            rows = int(self._wheeled / NOTCH)
            self._wheeled -= rows * NOTCH
            self._camera.scroll(-rows)
            self.point_at(event.position())
            self.update()
        else:
            self.zoom(1.2 ** (event.angleDelta().y() / NOTCH), event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in ARROWS and self.nodes:
            start = self._cursor if self._cursor is not None else self._index.get(self._chosen, 0)
            offsets = self._camera.places - self._camera.places[start]
            distances = np.where(offsets @ ARROWS[key] > 0, abs(offsets) @ (1, len(self.nodes)), np.inf)
            if self._camera.in_columns:  # up and down stay in their column
                distances = np.where(np.isfinite(distances), abs(offsets) @ (len(self.nodes), 1), np.inf)
            target = int(distances.argmin()) if np.isfinite(distances.min()) else start
            self._camera.reveal(target)
            self._move_cursor(target)
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space) and self._cursor is not None:
            self.picked.emit(self.nodes[self._cursor].key)
        elif key in (Qt.Key.Key_Plus, Qt.Key.Key_Equal, Qt.Key.Key_Minus):
            self.zoom(0.8 if key == Qt.Key.Key_Minus else 1.25)
        elif key == Qt.Key.Key_0:
            self.show_all()
        else:
            super().keyPressEvent(event)
