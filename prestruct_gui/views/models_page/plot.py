"""Information against complexity, a point for each model."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Signal

from prestruct_gui import theme
from prestruct_gui.views.common.plot import Plot
from prestruct_gui.views.common.text import tooltip
from prestruct_gui.views.models_page.shown import Shown

WIDE = 300  # from the least complexity to the greatest; beyond this ratio, the axis is logarithmic


class ComplexityPlot(Plot):
    picked = Signal(int)  # a row of the models

    def __init__(self) -> None:
        super().__init__("models_plot", "Information against complexity")
        self._tips: list[str] = []
        self._places = np.empty((0, 2))
        self.points = self.add_points(colour="muted", size=7)
        self.points.opts.update(hoverable=True, tip=lambda x, y, data: tooltip(self._tips[data]))
        self.points.sigClicked.connect(self._pick)
        self._chosen = self._add_marker("prestructured", "o", 17)
        self._best = {"BIC": self._add_marker("good", "s", 11), "AIC": self._add_marker("warning", "d", 13)}
        self.legend = self.plotItem.addLegend(offset=(-4, -4), verSpacing=-6)
        for criterion, marker in self._best.items():
            self.legend.addItem(marker, f"best {criterion}")
        self.restyle()

    def show_models(self, shown: Shown) -> None:
        models, directed = shown.models, "pct_dH_DV" in shown.models
        x = np.minimum(models.complexity.to_numpy(float), 1e300)
        y = models.pct_dH_DV if directed else 100 * models.Inf
        wide = x.max() > WIDE * (1 + x.min())
        self.plotItem.getAxis("bottom").setTicks(_log_ticks(x.min(), x.max()) if wide else None)
        self._places = np.column_stack([np.log10(1 + x) if wide else x, y])
        self._tips = [node.tooltip for node in shown.nodes]
        self.points.setData(pos=self._places, data=np.arange(len(models)))
        for criterion, marker in self._best.items():
            marker.setData(pos=self._places[[shown.position[shown.best_by(criterion)]]])
        self.set_labels(
            "Complexity (parameters)", "% uncertainty removed" if directed else "% information kept"
        )

    def mark(self, row: int) -> None:
        self._chosen.setData(pos=self._places[[row]])

    def _add_marker(self, colour: str, symbol: str, size: int) -> pg.ScatterPlotItem:
        marker = pg.ScatterPlotItem(symbol=symbol, brush=None, antialias=True)
        marker.setAcceptedMouseButtons(pg.QtCore.Qt.MouseButton.NoButton)
        marker.setZValue(-1)

        def style() -> None:
            marker.setPen(theme.pen(colour, 1.8))
            marker.setSize(size * theme.current().scale)

        return self.add_styled(marker, style)

    def _pick(self, item: pg.ScatterPlotItem, points: np.ndarray) -> None:
        self.picked.emit(int(points[0].data()))


def _log_ticks(smallest: float, largest: float) -> list[list[tuple[float, str]]]:
    first, last = int(np.log10(1 + smallest)) + 1, int(np.log10(largest))
    powers = range(first, last + 1, 1 + (last - first) // 4)
    return [[(0, "0"), *((np.log10(1 + 10.0**p), f"{10**p:,}" if p < 5 else f"1e{p}") for p in powers)]]
