"""A card for each block of each output, with the bits that it carries and its learned shape."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QRectF, QSize, QStringListModel, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QToolTip

from prestruct_core.structure.structure import Relation, Structure
from prestruct_gui import theme
from prestruct_gui.views.common.controls import named
from prestruct_gui.views.common.frame_view import Index
from prestruct_gui.views.common.saving import offer_saving
from prestruct_gui.views.common.text import tooltip
from prestruct_gui.views.drawing import CENTRE, RIGHT, draw_text, listing
from prestruct_gui.views.structure.shape_drawing import draw_shape, unit_and_subject

if TYPE_CHECKING:
    from prestruct_core.project.shapes import Shape

BITS_TIP = (
    "That is what the network would lose about the output without this block. "
    "No bins limit it, so it can be more than the heatmap shows."
)


class BlockStrip(QListView):
    hovered = Signal(object)  # the links of the block under the pointer

    def __init__(self) -> None:
        super().__init__()
        named(self, "blocks", "Blocks and their learned shapes")
        self.cards: list[tuple[Relation, str]] = []
        self.shapes: dict[tuple[tuple[str, ...], str], Shape] = {}
        self.times: Collection[str] = ()
        self._titles = QStringListModel(self)
        self.setModel(self._titles)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setFlow(QListView.Flow.LeftToRight)
        self.setHorizontalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setMouseTracking(True)
        self.setMinimumHeight(60)
        self.setItemDelegate(_CardPainter(self))
        offer_saving(self)

    @property
    def relation(self) -> Relation | None:
        """Of the selected card."""
        row = self.currentIndex().row()
        return self.cards[row][0] if 0 <= row < len(self.cards) else None

    def show_structure(self, structure: Structure | None, times: Collection[str]) -> None:
        """Cards without shapes, as those are still to be fitted. `times` are the columns that hold dates."""
        self.shapes, self.times = {}, times
        cards = (
            [(r, o) for o in structure.outputs for r in structure.relations if o in r.outputs]
            if structure
            else []
        )
        if cards != self.cards:
            selected, self.cards = self.relation, cards
            self._titles.setStringList(
                [f"{listing(relation.inputs)} → {output}" for relation, output in cards]
            )
            self.select(selected)
        self.viewport().update()

    def show_shapes(self, shapes: Sequence[Shape]) -> None:
        self.shapes = {(shape.inputs, shape.output): shape for shape in shapes}
        self.viewport().update()

    def select(self, relation: Relation | None) -> None:
        row = next((row for row, card in enumerate(self.cards) if card[0] == relation), 0)
        self.setCurrentIndex(self._titles.index(row))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        row = self.indexAt(event.position().toPoint()).row()
        self.hovered.emit(
            [(name, self.cards[row][1]) for name in self.cards[row][0].inputs] if row >= 0 else ()
        )

    def leaveEvent(self, event: object) -> None:
        self.hovered.emit(())


def _explanation(shape: Shape) -> str:
    lines = [f"{shape.bits:.3f} bits. {BITS_TIP}", f"The picture shows what the block adds to {shape.unit}."]
    if len(shape.inputs) > 3:
        lines.append("It shows the three strongest inputs, with the others at typical values.")
    lines.append(
        "From the trained network." if shape.trained else "From a quick fit, until the network is trained."
    )
    return "\n".join(lines)


class _CardPainter(QStyledItemDelegate):
    def __init__(self, strip: BlockStrip) -> None:
        super().__init__(strip)
        self._strip = strip

    def sizeHint(self, option: Any, index: Index) -> QSize:
        """As wide as its plots want; few cards spread out to fill the strip."""
        strip, line = self._strip, option.fontMetrics.height()
        height = strip.viewport().height()

        def wanted(relation: Relation) -> float:
            return min(max(height, 9 * line), 14 * line) * {1: 1.25, 2: 1.55}.get(len(relation.inputs), 2.7)

        spread = (strip.viewport().width() - 2) / sum(wanted(relation) for relation, _ in strip.cards[:8])
        return QSize(
            int(wanted(strip.cards[index.row()][0]) * (min(spread, 1.5) if spread > 0.75 else 1)), height
        )

    def helpEvent(self, event: Any, view: Any, option: Any, index: Index) -> bool:
        if index.isValid():
            relation, output = self._strip.cards[index.row()]
            shape = self._strip.shapes.get((relation.inputs, output))
            text = f"{index.data()}\n{_explanation(shape)}" if shape else index.data()
            QToolTip.showText(event.globalPos(), tooltip(text), view)
        return index.isValid()

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        strip, line = self._strip, option.fontMetrics.height()
        relation, output = strip.cards[index.row()]
        shape = strip.shapes.get((relation.inputs, output))
        area = QRectF(option.rect).adjusted(1, 1, -7, -1)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        selected = option.state & QStyle.StateFlag.State_Selected
        painter.setPen(theme.pen("accent", 1 + strip.hasFocus()) if selected else theme.pen("border"))
        painter.drawRoundedRect(area, 6, 6)
        title = QRectF(area.left() + 8, area.top() + 4, area.width() - 16, line)
        bits = f"{shape.bits:.2f} bits" if shape else ""
        draw_text(painter, title, bits, "accent", RIGHT)
        subject = unit_and_subject(shape)[1] if shape else output
        inputs = (
            ", ".join(relation.inputs) if len(relation.inputs) <= 4 else f"{len(relation.inputs):,} inputs"
        )
        title.setWidth(title.width() - option.fontMetrics.horizontalAdvance(bits) - 8)
        draw_text(painter, title, f"{inputs} → {subject}")
        body = area.adjusted(6, line + 7, -8, -3)
        if shape:
            draw_shape(painter, body, shape, strip.times)
        else:
            draw_text(painter, body, "Its shape is on the way…", "faint", CENTRE)
        painter.restore()
