"""A pyqtgraph plot that follows the theme and keeps users' text as text."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QApplication

from prestruct_gui import theme
from prestruct_gui.views.common.controls import named
from prestruct_gui.views.common.saving import offer_saving
from prestruct_gui.views.common.text import escape

LARGE = ((1e3, "k"), (1e6, "M"), (1e9, "G"))


def type_size(factor: float = 1.0) -> str:
    return f"{factor * QApplication.font().pointSizeF():.1f}pt"


def coloured(text: str, colour: str) -> str:
    return f'<span style="color:{theme.colour(colour).name()}">{escape(text)}</span>'


def short(value: float) -> str:
    """
    >>> [short(value) for value in (0.05, 300, 20_000, -1.5e6, 1e13)]
    ['0.05', '300', '20k', '-1.5M', '1e+13']
    """
    size, suffix = next((unit for unit in LARGE if unit[0] <= abs(value) < 1000 * unit[0]), (1, ""))
    return f"{value / size:g}{suffix}" if abs(value) >= 1e4 else f"{value:g}"


class _Axis(pg.AxisItem):
    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if spacing >= 1e4 and not self.logMode:
            return [short(value) for value in values]
        return super().tickStrings(values, scale, spacing)


class Plot(pg.PlotWidget):
    """Colours are names in the theme. Subclasses that draw items of their own extend `restyle`."""

    def __init__(self, name: str, title: str, *, grid: bool = True) -> None:
        super().__init__(enableMenu=False, axisItems={side: _Axis(side) for side in ("bottom", "left")})
        named(self, name, title)
        self._styles: dict[Any, Callable[[], object]] = {}
        self._labels = dict.fromkeys(("bottom", "left"), ("", ""))
        self._notes: list[Callable[[], object]] = []
        self._drawn_labels: dict[str, object] = {}
        self.legend: pg.LegendItem | None = None
        self.plotItem.hideButtons()
        self.plotItem.setMouseEnabled(False, False)
        self.plotItem.setContentsMargins(0, 4, 8, 0)
        for side in self._labels:
            axis = self.plotItem.getAxis(side)
            axis.enableAutoSIPrefix(False)
            axis.setStyle(maxTickLevel=0 if grid else 1, tickLength=0 if grid else 4, tickTextOffset=5)
            axis.setGrid(grid and 150)
            axis.setZValue(-1000)
        self.setMinimumSize(120, 90)
        offer_saving(self)
        self.plotItem.vb.sigResized.connect(self._draw_labels)
        theme.on_change(self.restyle)
        Plot.restyle(self)

    def set_labels(self, x: str, y: str, short_y: str = "") -> None:
        """`short_y` stands in where the plot is too low for `y`."""
        if self._labels != (labels := {"bottom": (x, x), "left": (y, short_y or y)}):
            self._labels = labels
            self._draw_labels()

    def _draw_labels(self) -> None:
        """Each is centred on its axis, and shortened to the room there."""
        metrics, box = QFontMetrics(QApplication.font()), self.plotItem.vb
        for side, (whole, brief) in self._labels.items():
            room = max(int(box.width() if side == "bottom" else box.height()) + 8, 60)
            text = whole if metrics.horizontalAdvance(whole) <= room else brief
            text = escape(metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, room))
            style = {"color": theme.current().muted, "font-size": type_size()}
            if self._drawn_labels.get(side) != (text, style):
                self._drawn_labels[side] = text, style
                axis = self.plotItem.getAxis(side)
                axis.setLabel(text, **style)
                axis.resizeEvent()  # the only thing that centres the label again

    def add_note(self, html: Callable[[], str]) -> None:
        """A title in the top left corner, written anew for each theme. Escape any user's text in it."""
        note = pg.LabelItem(justify="left", parent=self.plotItem.vb)
        self._notes.append(lambda: note.setText(html(), color=theme.colour("muted"), size=type_size(0.92)))
        self._notes[-1]()

    def add_line(
        self,
        x: ArrayLike = (),
        y: ArrayLike = (),
        colour: str = "accent",
        *,
        width: float = 2,
        dashed: bool = False,
        name: str = "",
    ) -> pg.PlotDataItem:
        """A name puts it in the legend."""
        item = pg.PlotDataItem(np.asarray(x, float), np.asarray(y, float), antialias=True, connect="finite")
        return self.add_styled(item, lambda: item.setPen(theme.pen(colour, width, dashed=dashed)), name)

    def add_points(
        self,
        x: ArrayLike = (),
        y: ArrayLike = (),
        colour: str = "accent",
        *,
        size: float = 5,
        alpha: float = 0.55,
        name: str = "",
    ) -> pg.ScatterPlotItem:
        item = pg.ScatterPlotItem(x=x, y=y, pen=None, antialias=True)

        def style() -> None:
            item.setBrush(theme.colour(colour, alpha))
            item.setSize(size * theme.current().scale)

        return self.add_styled(item, style, name)

    def add_styled(self, item: Any, style: Callable[[], object], name: str = "") -> Any:
        """Any item, with a function that colours it now and after each change of theme."""
        style()
        self._styles[item] = style
        self.plotItem.addItem(item)
        if name:
            if self.legend is None:
                self.legend = self.plotItem.addLegend(offset=(-6, 6), verSpacing=-4)
                self._style_legend()
            self.legend.addItem(item, escape(name))
        return item

    def clear_items(self) -> None:
        self._styles.clear()
        self.plotItem.clear()
        if self.legend is not None:
            self.legend.clear()

    def restyle(self) -> None:
        self.setBackground(theme.colour("surface"))
        for side in self._labels:
            axis = self.plotItem.getAxis(side)
            axis.setPen(theme.colour("border"))
            axis.setTextPen(theme.colour("muted"))
            axis.setTickFont(QApplication.font())
        self._draw_labels()
        self._style_legend()
        for style in (*self._styles.values(), *self._notes):
            style()

    def _style_legend(self) -> None:
        if self.legend is not None:
            self.legend.setBrush(theme.colour("surface", 0.85))
            self.legend.setLabelTextColor(theme.colour("text"))
            self.legend.setLabelTextSize(type_size())
            for _, label in self.legend.items:
                label.setText(label.text)
