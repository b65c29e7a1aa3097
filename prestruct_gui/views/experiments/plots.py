"""Repeated runs as bands over the course of training, and as one dot for each run."""

from collections.abc import Sequence
from functools import partial
from itertools import zip_longest

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QGraphicsPathItem

from prestruct_gui import theme
from prestruct_gui.views.common.scaled_plot import ScaledPlot

TINY, OFF_THE_TOP = 1e-9, 100.0  # the latter is where diverged runs are drawn
GOLDEN = 0.618034  # its multiples spread dots evenly, and each keeps its place as more arrive


class RunsPlot(ScaledPlot):
    """Items are slow to make, so a live experiment only changes their data."""

    def __init__(self, name: str, title: str) -> None:
        super().__init__(name, title)
        self.plotItem.getAxis("bottom").setStyle(hideOverlappingLabels=False)
        self.plotItem.setContentsMargins(0, 6, 14, 0)

    def add_curve(
        self, colour: str, width: float = 2, dashed: bool = False, name: str = ""
    ) -> pg.PlotCurveItem:
        """Lighter than `add_line`."""
        curve = pg.PlotCurveItem(antialias=True)
        return self.add_styled(curve, lambda: curve.setPen(theme.pen(colour, width, dashed=dashed)), name)


class BandPlot(RunsPlot):
    """For each network, its median run as a line and the middle 80% of its runs as a band."""

    def __init__(self, name: str, title: str, *, log: bool = False, top: float = np.inf) -> None:
        """`top` is the highest value that it makes room for."""
        super().__init__(name, title)
        self._log, self._top = log, top
        self._networks: list[tuple[str, str]] = []
        self.lines: list[pg.PlotCurveItem] = []
        self._dashed: list[pg.PlotCurveItem] = []
        self._bands: list[QGraphicsPathItem] = []

    def show_bands(
        self,
        x: np.ndarray,
        bands: np.ndarray,
        colours: Sequence[str],
        names: Sequence[str] = (),
        *,
        dashed: np.ndarray | None = None,
        level: float | None = None,
    ) -> None:
        """`dashed` are further bands, of which only the median is drawn. `level` is a line across."""
        if (networks := list(zip_longest(colours, names, fillvalue=""))) != self._networks:
            self._build(networks)
        x, heights = np.log10(x), self._heights(bands)
        for i, (low, middle, high) in enumerate(heights):
            self._bands[i].setPath(pg.arrayToQPath(np.append(x, x[::-1]), np.append(low, high[::-1])))
            self.lines[i].setData(x, middle)
            if dashed is not None:
                self._dashed[i].setData(x, self._heights(dashed[i, 1]))
        shown = np.minimum(bands[np.isfinite(bands)], self._top)
        if dashed is not None and len(shown):  # a training error may fall without end
            shown = np.append(shown, np.fmax(np.fmin.reduce(dashed[:, 1], axis=None), shown.min() / 2))
        if level is not None:
            self._dashed[-1].setData(x[[0, -1]], self._heights(np.full(2, level)))
            shown = np.append(shown, level)
        shown = self._heights(shown if len(shown) else np.ones(1))
        self.frame("bottom", x[0], x[-1] + 0.05 * (x[-1] - x[0]), log=True)  # room for the last number
        self.frame("left", shown.min() if self._log else 0, shown.max(), self._log)

    def _heights(self, values: np.ndarray) -> np.ndarray:
        values = np.minimum(np.nan_to_num(values, nan=OFF_THE_TOP), OFF_THE_TOP)
        return np.log10(np.maximum(values, TINY)) if self._log else values

    def _build(self, networks: list[tuple[str, str]]) -> None:
        self.clear_items()
        self._networks, self._bands = networks, [QGraphicsPathItem() for _ in networks]
        for band, (colour, _) in zip(self._bands, networks, strict=True):
            band.setPen(pg.mkPen(None))
            self.add_styled(band, partial(_tint, band, colour))
        self._dashed = [self.add_curve(colour, 1, dashed=True) for colour, _ in (*networks, ("muted", ""))]
        self.lines = [self.add_curve(colour, name=name) for colour, name in networks]
        self.lines[0].setZValue(1)
        if self.legend is not None:
            self.legend.setOffset((4, -4))  # errors start high, so this corner is free


class SpreadPlot(RunsPlot):
    """A dot for each run, and a bar at each network's mean, on a logarithmic scale."""

    def __init__(self, name: str, title: str, *, upright: bool = False) -> None:
        super().__init__(name, title)
        self._upright = upright
        self._across, self._along = ("bottom", "left") if upright else ("left", "bottom")
        self.plotItem.getAxis(self._across).setGrid(False)
        self.dots: list[pg.ScatterPlotItem] = []

    def show_runs(
        self,
        values: Sequence[np.ndarray],
        means: Sequence[float],
        colours: Sequence[str],
        names: Sequence[str],
        validation: Sequence[float] = (),
    ) -> None:
        places = np.arange(len(values)) * (1 if self._upright else -1)
        if len(self.dots) != len(values):
            self.clear_items()
            self.dots = [self.add_points(colour=colour, size=6) for colour in colours]
            self._means = self.add_curve("text")
            self._validation = self.add_curve("muted", dashed=True)
            self.plotItem.getAxis(self._across).setTicks([list(zip(places.tolist(), names, strict=True))])
            self.frame(self._across, places.min() - 0.4, places.max() + 0.4)
        for dots, place, runs in zip(self.dots, places, values, strict=True):
            dots.setData(*self._at(place + 0.5 * ((np.arange(len(runs)) * GOLDEN + 0.5) % 1 - 0.5), runs))
        ends = (places[:, None] + [-0.36, 0.36]).ravel()
        self._means.setData(*self._at(ends, np.repeat(means, 2)), connect="pairs")
        self._validation.setData(*self._at(places[: len(validation)], np.array(validation)))
        shown = np.log10(np.maximum(np.concatenate([*values, validation]), TINY))
        middle = (shown.min() + shown.max()) / 2
        self.frame(self._along, min(shown.min(), middle - 0.09), max(shown.max(), middle + 0.09), log=True)

    def _at(self, places: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        values = np.log10(np.maximum(values, TINY))
        return (places, values) if self._upright else (values, places)


def _tint(band: QGraphicsPathItem, colour: str) -> None:
    band.setBrush(theme.colour(colour, 0.16))
