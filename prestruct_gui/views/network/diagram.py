"""A network's blocks and weights, live."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPaintEngine, QPainter, QPen, QPixmap
from PySide6.QtWidgets import QWidget

from prestruct_core.network.model import Model
from prestruct_core.structure.structure import Link
from prestruct_gui import theme
from prestruct_gui.views.common.weights import weight_summary
from prestruct_gui.views.drawing import (
    CENTRE,
    LEFT,
    RIGHT,
    SIGNS,
    Figure,
    colour_image,
    draw_name,
    draw_text,
    tint,
)
from prestruct_gui.views.network.caption import draw_caption
from prestruct_gui.views.network.explanations import explain_node, explain_unit, explain_wire
from prestruct_gui.views.network.placing import Placing
from prestruct_gui.views.network.thumbnails import Thumbnails
from prestruct_gui.views.network.wiring import Node, Wire, Wiring, links_through

SMALLEST_PICTURE = 10  # pixels
STRENGTHS = 6  # wires are drawn in this many widths, all wires of a width at once
MAX_WIDE_WIRES = 70  # a smooth line wider than a pixel costs ten thin ones
MAX_WIDE_BUNDLES = 36  # more cross so often that they must be thin to be followed


class NetworkDiagram(Figure):
    hovered = Signal(object)  # the links through the part under the pointer
    link_picked = Signal(object)
    block_picked = Signal(object)  # a Relation

    def __init__(
        self, parent: QWidget | None = None, *, role: str = "prestructured", editable: bool = False
    ) -> None:
        super().__init__("network", f"Diagram of the {role} network", parent)
        self.model: Model | None = None
        self._role, self._editable = role, editable
        self._trained = False
        self._placing: Placing | None = None
        self._highlight: frozenset[Link] = frozenset()
        self._part: Node | Wire | None = None
        self._unit: tuple[int, int] | None = None
        self._kept: tuple[tuple, QPixmap] | None = None
        self.thumbnails = Thumbnails(self)
        self.thumbnails.changed.connect(self.update)

    def show_model(self, model: Model | None, trained: bool) -> None:
        old = self.model
        if not (old and model and (old.layout, old.structure) == (model.layout, model.structure)):
            self._forget_places()
            self.setAccessibleDescription(weight_summary(model.layout) if model else "")
        elif old.encoding is not model.encoding:
            self._forget_places()
        self.model, self._trained = model, trained
        self.thumbnails.follow(model if trained else None)
        self.update()

    def set_highlight(self, links: frozenset[Link]) -> None:
        self._highlight = links
        self.update()

    def placing(self) -> Placing:
        if self._placing is None:
            assert self.model
            line = self.fontMetrics().height()
            area = QRectF(self.rect()).adjusted(6, 4, -6, -2 * line - 9)
            wiring = Wiring(self.model, max(int(area.height() / (line * 0.86)), 3))
            self._placing = Placing(wiring, area, self.font())
        return self._placing

    def _forget_places(self) -> None:
        self._placing = self._part = self._unit = None

    def resizeEvent(self, event: object) -> None:
        self._forget_places()

    def changeEvent(self, event: object) -> None:
        self._forget_places()

    def _lit(self, part: Node | Wire) -> bool:
        if isinstance(self._part, Wire):
            return part in (self._part, self._part.source, self._part.sink)
        if self._part and self._part.relations:
            return isinstance(part, Node) or self._part in (part.source, part.sink)
        links = self._highlight or (links_through(self._part) if self._part else ())
        return not links or any(name in part.inputs and output in part.outputs for name, output in links)

    def _named(self, node: Node) -> bool:
        """Whether it is an end of a highlighted link, even of one that is cut."""
        return not self._part and any(not node.columns.isdisjoint(link) for link in self._highlight)

    def draw(self, painter: QPainter) -> None:
        if not self.model:
            return
        placing = self.placing()
        if painter.paintEngine().type() == QPaintEngine.Type.Raster:
            painter.drawPixmap(0, 0, self._backdrop(placing))
        else:
            self._draw_backdrop(painter, placing)
        self._draw_wires(painter, placing, self._role)

    def _backdrop(self, placing: Placing) -> QPixmap:
        """All but the live wires, kept from frame to frame of a training."""
        ratio, pictures = self.devicePixelRatioF(), self.thumbnails.version
        state = (
            placing,
            self._trained,
            self._part,
            self._unit,
            self._highlight,
            pictures,
            theme.current(),
            ratio,
        )
        if self._kept is None or self._kept[0] != state:
            pixmap = QPixmap(self.size() * ratio)
            pixmap.setDevicePixelRatio(ratio)
            pixmap.fill(theme.colour("surface"))
            with QPainter(pixmap) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                self._draw_backdrop(painter, placing)
            self._kept = state, pixmap
        return self._kept[1]

    def _draw_backdrop(self, painter: QPainter, placing: Placing) -> None:
        assert self.model
        wiring, own = placing.wiring, self._role
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(tint(own, 0.13))
        for box in placing.blocks:
            painter.drawRoundedRect(box, 7, 7)
        painter.setPen(
            QPen(tint("muted", 0.42 if len(wiring.pruned) < 20 else 0.22), 1, Qt.PenStyle.DashLine)
        )
        painter.drawLines([placing.lines[wire] for wire in wiring.pruned])
        self._draw_nodes(painter, placing, own)
        painter.setFont(self.font())
        draw_caption(painter, self.rect(), self.model.layout, wiring, own, self._trained)

    def _draw_wires(self, painter: QPainter, placing: Placing, own: str) -> None:
        assert self.model
        wiring = placing.wiring
        strengths = np.full(len(wiring.wires), STRENGTHS // 2)
        if self._trained and wiring.wires:
            values = np.nan_to_num(wiring.values(self.model.parameters), posinf=0, neginf=0)
            largest = np.full(len(wiring.columns), 1e-30)  # each layer has its own scale
            np.maximum.at(largest, wiring.layers, abs(values))
            levels = np.ceil((abs(values) / largest[wiring.layers]) ** 0.8 * STRENGTHS).clip(1, STRENGTHS)
            strengths = levels.astype(int) * np.where(values < 0, -1, 1)
        groups: dict[int, list[QLineF]] = {}
        focus = self._part or self._highlight
        for wire, strength in zip(wiring.wires, strengths.tolist(), strict=True):
            groups.setdefault(strength if not focus or self._lit(wire) else 0, []).append(placing.lines[wire])
        crowded = len(wiring.wires) > (MAX_WIDE_WIRES if wiring.detailed else MAX_WIDE_BUNDLES) and not focus
        signed = self._trained and wiring.detailed
        for strength in sorted(groups, key=abs):
            share = abs(strength) / STRENGTHS
            ink = ("negative" if strength < 0 else "positive") if signed else own
            width = 1 + (1.4 * max(share - 0.5, 0) * 2 if crowded else 2.6 * max(share - 0.25, 0) / 0.75)
            if not self._trained:
                width, share = (1, 0.35) if crowded else (1.5, 0.8)
            colour = tint(ink, 0.2 + 0.8 * share) if strength else theme.colour("border")
            width = width * theme.current().scale if strength and width > 1 else 1
            painter.setPen(QPen(colour, width, c=Qt.PenCapStyle.FlatCap))
            painter.drawLines(groups[strength])
        if self._part in wiring.pruned:
            painter.setPen(QPen(theme.colour("text"), 1.5, Qt.PenStyle.DashLine))
            painter.drawLine(placing.lines[self._part])

    def _draw_nodes(self, painter: QPainter, placing: Placing, own: str) -> None:
        wiring = placing.wiring
        focus = self._part or self._highlight
        painter.setFont(placing.label_font)
        for node, area in placing.areas.items():
            live = bool(node.inputs and node.outputs) and (not focus or self._lit(node))
            ink = "text" if live or node is self._part or self._named(node) else "faint"
            if node in placing.labels:
                painter.setPen(theme.pen(ink, 1.2))
                painter.setBrush(theme.colour(ink if live else "surface"))
                painter.drawEllipse(area)
                label = placing.labels[node]
                draw_name(
                    painter, label, node.label, wiring.names, ink, RIGHT if label.x() < area.x() else LEFT
                )
            elif wiring.detailed:
                self._draw_unit(painter, area, placing.unit_of[node], node is self._part)
            else:
                painter.setPen(theme.pen(own if live else "border", 1))
                painter.setBrush(tint(own, 0.13))
                painter.drawRoundedRect(area, 5, 5)
                if node not in placing.dots:
                    painter.save()
                    font = self.font()
                    font.setPixelSize(int(min(self.fontInfo().pixelSize(), area.height() * 0.8)) or 1)
                    painter.setFont(font)
                    text = node.label or f"{sum(map(len, node.units)):,} units"
                    fits = painter.fontMetrics().horizontalAdvance(text) < area.width() - 4
                    draw_text(painter, area, text if fits else text.partition(" ")[0], ink, CENTRE)
                    painter.restore()
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(tint(own, 0.75))
        painter.drawRects([dot for dots in placing.dots.values() for dot in dots.values()])
        if self._unit and self._part in placing.dots:
            painter.fillRect(
                placing.dots[self._part][self._unit].adjusted(-1, -1, 1, 1), theme.colour("text")
            )

    def _draw_unit(self, painter: QPainter, area: QRectF, unit: tuple[int, int], pointed_at: bool) -> None:
        """A trained unit shows what it computes, if it is large enough."""
        painter.setPen(
            QPen(theme.colour("text" if pointed_at else self._role), 1.4 if area.height() > 8 else 1)
        )
        painter.setBrush(theme.colour(self._role if pointed_at else "surface"))
        if area.height() >= SMALLEST_PICTURE and unit in self.thumbnails.responses:
            painter.drawImage(area, colour_image(self.thumbnails.responses[unit], SIGNS))
            painter.setBrush(Qt.BrushStyle.NoBrush)
        radius = 2 if area.height() >= SMALLEST_PICTURE else area.height() / 2
        painter.drawRoundedRect(area, radius, radius)

    def point_at(self, position: QPointF | None) -> None:
        if self.model and position is not None:
            self._focus(*self.placing().part_at(position))
        else:
            self._focus(None, None)

    def _focus(self, part: Node | Wire | None, unit: tuple[int, int] | None) -> None:
        if (part, unit) == (self._part, self._unit):
            return
        self._part, self._unit = part, unit
        self.hovered.emit(links_through(part) if part else frozenset())
        self.update()
        if not (self.model and part):
            self.explain("")
        elif unit:
            self.explain(*explain_unit(self.model, *unit, self._trained))
        elif isinstance(part, Wire):
            text = explain_wire(self.model, self.placing().wiring, part, self._trained)
            if link := self._link_of(part):
                verb = "cut" if link in self.model.structure.links else "add"
                text += f"\nClick to {verb} {' → '.join(link)}."
            self.explain(text)
        else:
            self.explain(explain_node(self.model, part))

    def _link_of(self, wire: Wire) -> Link | None:
        """The one link that a click on this wire toggles."""
        single = self._editable and len(wire.inputs) == len(wire.outputs) == 1 and not wire.source.relations
        return next(iter(links_through(wire))) if single else None

    def _activate(self) -> None:
        if isinstance(self._part, Wire) and (link := self._link_of(self._part)):
            self.link_picked.emit(link)
        elif self.model and isinstance(self._part, Node) and self._part.relations:
            self.block_picked.emit(self.model.structure.relations[self._part.relations[0]])

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.point_at(event.position())
            self._activate()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        steps = {Qt.Key.Key_Left: -1, Qt.Key.Key_Up: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Down: 1}
        if self.model and event.key() in steps:
            areas = self.placing().areas
            nodes = list(areas)
            step = steps[Qt.Key(event.key())]
            node = nodes[(nodes.index(self._part) + step) % len(nodes) if self._part in nodes else 0]
            self._focus(*self.placing().part_at(areas[node].center()))
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Space):
            self._activate()
        else:
            super().keyPressEvent(event)
