"""A pyqtgraph plot that follows the theme and keeps users' text as text."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtWidgets import QApplication

from prestruct_gui import theme
from prestruct_gui.views.common.controls import named
from prestruct_gui.views.common.saving import offer_saving
from prestruct_gui.views.common.text import escape

MAX_LABEL = 48  # characters


class Plot(pg.PlotWidget):
    """Colours are names in the theme. Subclasses that draw items of their own extend `restyle`."""

    def __init__(self, name: str, title: str, *, grid: bool = True) -> None:
        super().__init__(enableMenu=False)
        named(self, name, title)
        self._styles: dict[Any, Callable[[], object]] = {}
        self._labels = {"bottom": "", "left": ""}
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
        theme.on_change(self.restyle)
        Plot.restyle(self)

    def set_labels(self, x: str, y: str) -> None:
        if self._labels != (labels := {"bottom": x, "left": y}):
            self._labels = labels
            self._draw_labels()

    def _draw_labels(self) -> None:
        for side, text in self._labels.items():
            text = text if len(text) <= MAX_LABEL else f"{text[: MAX_LABEL - 1]}…"
            size = f"{QApplication.font().pointSizeF():.1f}pt"
            self.plotItem.getAxis(side).setLabel(
                escape(text), color=theme.current().muted, **{"font-size": size}
            )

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
        for style in self._styles.values():
            style()

    def _style_legend(self) -> None:
        if self.legend is not None:
            size = f"{QApplication.font().pointSizeF():.1f}pt"
            self.legend.setBrush(theme.colour("surface", 0.85))
            self.legend.setLabelTextColor(theme.colour("text"))
            self.legend.setLabelTextSize(size)
            for _, label in self.legend.items:
                label.setText(label.text)
