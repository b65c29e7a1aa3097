"""A card for each block of each output, with the bits that it carries and its learned shape."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QRectF, QSize, QStringListModel, Qt, Signal
from PySide6.QtGui import QLinearGradient, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QToolTip

from prestruct_core.structure.structure import Relation, Structure
from prestruct_gui import theme
from prestruct_gui.views.common.controls import named
from prestruct_gui.views.common.frame_view import Index
from prestruct_gui.views.common.saving import offer_saving
from prestruct_gui.views.common.text import tooltip
from prestruct_gui.views.drawing import CENTRE, RIGHT, draw_text, listing
from prestruct_gui.views.names import Names
from prestruct_gui.views.structure.shape_drawing import ShapePainter, subject_of

if TYPE_CHECKING:
    from prestruct_core.project.shapes import Shape

MAX_SPREAD = 7  # cards
SCROLL_BAR = 12
FADE = 36  # pixels
BITS_TIP = (
    "That is what the network would lose without this block; for a number, each bit halves the error. "
    "No bins limit it, so it can be far more than the heatmap shows."
)


class BlockStrip(QListView):
    hovered = Signal(object)  # the links of the block under the pointer

    def __init__(self) -> None:
        super().__init__()
        named(self, "blocks", "Blocks and their learned shapes")
        self.cards: list[tuple[Relation, str]] = []
        self.shapes: dict[tuple[tuple[str, ...], str], Shape] = {}
        self.times: Collection[str] = ()
        self.names = Names()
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
            self.names = Names(structure.used_inputs + structure.outputs if structure else ())
            selected, self.cards = self.relation if self.currentIndex().row() > 0 else None, cards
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

    def paintEvent(self, event: QPaintEvent) -> None:
        """Cards fade out towards an edge that hides more of them."""
        super().paintEvent(event)
        bar, area = self.horizontalScrollBar(), self.viewport().rect()
        with QPainter(self.viewport()) as painter:
            for more, edge, inward in (
                (bar.value() > 0, 0, FADE),
                (bar.value() < bar.maximum(), area.width(), -FADE),
            ):
                if more:
                    fade = QLinearGradient(edge, 0, edge + inward, 0)
                    fade.setStops([(0, theme.colour("surface")), (1, theme.colour("surface", 0))])
                    painter.fillRect(QRectF(edge, 0, inward, area.height()).normalized(), fade)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        row = self.indexAt(event.position().toPoint()).row()
        self.hovered.emit(
            [(name, self.cards[row][1]) for name in self.cards[row][0].inputs] if row >= 0 else ()
        )

    def leaveEvent(self, event: object) -> None:
        self.hovered.emit(())


def _title(relation: Relation, subject: str) -> str:
    inputs = ", ".join(relation.inputs) if len(relation.inputs) <= 4 else f"{len(relation.inputs):,} inputs"
    return f"{inputs} → {subject}"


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
        """As wide as its plots and its title want; few cards spread out to fill the strip."""
        strip, metrics = self._strip, option.fontMetrics
        # The viewport would not do: it changes with the scroll bar, and the cards would then overlap.
        line, height = metrics.height(), strip.height() - SCROLL_BAR

        def wanted(card: tuple[Relation, str]) -> float:
            plots = min(max(height, 9 * line), 14 * line) * {1: 1.25, 2: 1.55}.get(len(card[0].inputs), 2.7)
            return max(plots, min(metrics.horizontalAdvance(f"{_title(*card)} 00.00 bits") + 30, 19 * line))

        few = len(strip.cards) <= MAX_SPREAD
        spread = (strip.width() - 2) / sum(map(wanted, strip.cards)) if few else 1
        return QSize(
            int(wanted(strip.cards[index.row()]) * (min(spread, 1.5) if spread > 0.85 else 1)), height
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
        width = option.fontMetrics.horizontalAdvance
        title.setWidth(title.width() - width(bits) - 8)
        subject = subject_of(shape) if shape else output
        forms = [strip.names.short_in(_title(relation, subject), characters) for characters in (100, 24, 16)]
        # The axes name the inputs too, so they are the first to go; of an output, its class is the last.
        forms.append(f"→ {subject}")
        last = f"→ {strip.names.short(subject.removeprefix(f'{output} = '), title.width() - line, width)}"
        draw_text(painter, title, next((form for form in forms if width(form) <= title.width()), last))
        body = area.adjusted(6, line + 7, -8, -3)
        if shape:
            ShapePainter(painter, shape, strip.names, strip.times).draw(body)
        else:
            draw_text(painter, body, "Its shape is on the way…", "faint", CENTRE)
        painter.restore()
