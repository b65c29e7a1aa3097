"""A column's histogram, with bin edges that can be dragged."""

from functools import partial
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QHelpEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QToolTip

from prestruct_core.data.columns import Column
from prestruct_core.data.histogram import Histogram
from prestruct_core.data.limits import MAX_BINS
from prestruct_core.data.values import time_text
from prestruct_gui import theme
from prestruct_gui.views.common.plot import Plot
from prestruct_gui.views.common.text import tooltip

GRIP = 6  # pixels beside an edge in which a double click removes it
EDGE_HELP = "Drag an edge to move it. Double-click to add or remove one."


class HistogramPlot(Plot):
    edges_moved = Signal(object)  # all the inner edges, rising

    def __init__(self) -> None:
        self.histogram: Histogram | None = None
        self.timed = False
        self.lines: list[pg.InfiniteLine] = []
        self.captions: list[pg.TextItem] = []
        super().__init__("histogram", "Histogram", grid=False)

    def show_histogram(self, histogram: Histogram, column: Column) -> None:
        self.clear_items()
        self.captions = []
        self.histogram, self.timed, self.lines = histogram, column.kind == "time", []
        self.set_labels(column.name, "Training rows")
        if histogram.centres is None or histogram.heights is None:
            centres, heights, width = np.arange(len(histogram.states)), histogram.state_counts, 0.7
        else:
            centres, heights, width = histogram.centres, histogram.heights, histogram.width
        bars = pg.BarGraphItem(x=centres, height=heights, width=width)
        odd = np.searchsorted(histogram.edges, centres, "right") % 2 | (histogram.centres is None)
        self.add_styled(
            bars, partial(_colour_bars, bars, odd, "faint" if column.role == "ignored" else "accent")
        )
        margin = max(width, 0.03 * (centres[-1] - centres[0]))
        left, right = centres[0] - margin, centres[-1] + margin
        self.plotItem.setRange(xRange=(left, right), yRange=(0, 1.1 * max(heights.max(), 1)), padding=0)
        for edge in histogram.edges:
            line = pg.InfiniteLine(edge, movable=True, bounds=(min(left, edge), max(right, edge)))
            line.addMarker("v", 1.0, 9)
            line.setCursor(Qt.CursorShape.SizeHorCursor)
            line.sigPositionChangeFinished.connect(self._announce)
            self.lines.append(self.add_styled(line, partial(_colour_line, line)))
        self._place_ticks()

    def restyle(self) -> None:
        super().restyle()
        self._place_ticks()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._place_ticks()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.histogram is None or self.histogram.centres is None:
            return
        x, reach = self._x_at(event.position().toPoint()), GRIP * self.plotItem.vb.viewPixelSize()[0]
        edges = self.histogram.edges
        apart = tuple(edge for edge in edges if abs(edge - x) > reach)
        if len(apart) < len(edges) or len(edges) < MAX_BINS - 1:
            self.edges_moved.emit(
                apart if len(apart) < len(edges) else tuple(sorted((*edges, self._rounded(x))))
            )

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.histogram:
            QToolTip.showText(event.globalPos(), tooltip(self._explain(self._x_at(event.pos()))), self)
            return True
        return super().viewportEvent(event)

    def _explain(self, x: float) -> str:
        assert self.histogram
        states = list(zip(self.histogram.states, self.histogram.state_counts, strict=True))
        if self.histogram.centres is None:
            states = [states[int(np.clip(round(x), 0, len(states) - 1))]]
        lines = [f"{state}: {count:,.0f} rows" for state, count in states[:20]]
        return "\n".join(lines if self.histogram.centres is None else [*lines, EDGE_HELP])

    def _x_at(self, point: Any) -> float:
        return float(self.plotItem.vb.mapSceneToView(self.mapToScene(point)).x())

    def _rounded(self, x: float) -> float:
        """To the digits that a pixel can tell."""
        return round(float(x), int(-np.floor(np.log10(self.plotItem.vb.viewPixelSize()[0]))))

    def _announce(self, moved: pg.InfiniteLine) -> None:
        edges = {self._rounded(line.value()) if line is moved else float(line.value()) for line in self.lines}
        self.edges_moved.emit(tuple(sorted(edges)))

    def _place_ticks(self) -> None:
        if self.histogram is None:
            return
        room, ticks = max(self.width() - 70, 50), None
        while self.captions:
            self.plotItem.removeItem(self.captions.pop())
        if self.histogram.centres is None:
            ticks = self._name_bars(self.histogram.states, room)
        elif self.timed:
            count = max(2, room // self.fontMetrics().horizontalAdvance("0" * 18))
            ticks = _time_ticks(self.plotItem.viewRange()[0], count)
        self.plotItem.getAxis("bottom").setTicks(None if ticks is None else [ticks, []])

    def _name_bars(self, states: tuple[str, ...], room: int) -> list[tuple[float, str]]:
        """Below the bars if the labels fit there; else upright on them, as many as have room."""
        metrics, each = self.fontMetrics(), room / (len(states) + 0.4)
        if all(metrics.horizontalAdvance(state) + 6 < each for state in states):
            return list(enumerate(states))
        for i in range(0, len(states), int(metrics.height() / each) + 1):
            text = metrics.elidedText(states[i], Qt.TextElideMode.ElideRight, self.height() - 50)
            self.captions.append(pg.TextItem(text, theme.colour("text"), anchor=(0, 0.5), angle=90))
            self.captions[-1].setPos(i, 0)
            self.plotItem.addItem(self.captions[-1])
        return []


def _time_ticks(span: list[float], count: int) -> list[tuple[float, str]]:
    first, last = span
    days = first + (last - first) * (np.arange(count) + 0.5) / count
    per_day = 1 if last - first > 2 * count else 1_440  # whole days, or whole minutes
    return [(day, time_text(day)) for day in np.round(days * per_day) / per_day]


def _colour_bars(bars: pg.BarGraphItem, odd: np.ndarray, colour: str) -> None:
    """Neighbouring bins differ in shade."""
    brushes = [theme.colour(colour, 0.45 if second else 0.85) for second in odd]
    bars.setOpts(brushes=brushes, pen=pg.mkPen(None))


def _colour_line(line: pg.InfiniteLine) -> None:
    line.setPen(theme.pen("text", 1, dashed=True))
    line.setHoverPen(theme.pen("highlight", 3))
