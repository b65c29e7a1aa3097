"""Repeated runs as bands over the course of training, and as one dot for each run."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pyqtgraph as pg

from prestruct_gui import theme
from prestruct_gui.views.common.scaled_plot import ScaledPlot

GOLDEN = 0.618034  # its multiples spread dots evenly, and each keeps its place as more arrive


class BandPlot(ScaledPlot):
    """For each network, its median run as a line and the middle 80% of its runs as a band."""

    def show_bands(
        self,
        x: np.ndarray,
        bands: np.ndarray,
        colours: Sequence[str],
        names: Sequence[str] = (),
        *,
        log: bool = False,
        top: float = np.inf,
        dashed: np.ndarray | None = None,
        level: float | None = None,
    ) -> None:
        """`dashed` are further bands of which only the median is drawn. `level` is a line across."""
        self.clear_items()
        x = np.log10(x)

        def heights(values: np.ndarray) -> np.ndarray:
            values = np.nan_to_num(values, nan=1e3)  # diverged runs leave by the top
            return np.log10(np.maximum(values, 1e-9)) if log else np.minimum(values, 1e3)

        for i, colour in reversed(list(enumerate(colours))):
            low, _, high = heights(bands[i])
            fill = pg.FillBetweenItem(pg.PlotCurveItem(x, low), pg.PlotCurveItem(x, high))
            self.add_styled(fill, partial(_tint, fill, colour))
            if dashed is not None:
                self.add_line(x, heights(dashed[i, 1]), colour, width=1, dashed=True)
        for i, colour in enumerate(colours):
            line = self.add_line(x, heights(bands[i, 1]), colour, name=names[i] if names else "")
            line.setZValue(-i / 100)
        shown = np.concatenate([bands.ravel(), [] if level is None else [level]])
        shown = heights(np.minimum(np.nan_to_num(shown, nan=top if top < np.inf else 0), top))
        if level is not None:
            self.add_line(x[[0, -1]], heights(np.full(2, level)), "muted", width=1, dashed=True)
        self.frame("bottom", x[0], x[-1], log=True)
        self.frame("left", shown.min() if log else 0, shown.max(), log)


class SpreadPlot(ScaledPlot):
    """A dot for each run, and a bar at each network's mean."""

    def show_runs(
        self,
        values: Sequence[np.ndarray],
        colours: Sequence[str],
        names: Sequence[str],
        *,
        upright: bool = False,
        beside: Sequence[float] = (),
    ) -> None:
        """The scale is logarithmic. `beside` is the cross-validated value of each network."""
        self.clear_items()
        places = np.arange(len(values)) * (1 if upright else -1)

        def at(place: np.ndarray, value: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            value = np.log10(np.maximum(value, 1e-9))
            return (place, value) if upright else (value, place)

        for place, runs, colour in zip(places, values, colours, strict=True):
            jitter = 0.5 * ((np.arange(len(runs)) * GOLDEN + 0.5) % 1 - 0.5)
            self.add_points(*at(place + jitter, runs), colour, size=6)
            self.add_line(*at(place + np.array([-0.36, 0.36]), np.full(2, runs.mean())), "text")
        if beside:
            self.add_line(*at(places, np.array(beside)), "muted", dashed=True, name="Cross-validation")
        across, along = ("bottom", "left") if upright else ("left", "bottom")
        self.plotItem.getAxis(across).setTicks([list(zip(places.tolist(), names, strict=True))])
        self.plotItem.getAxis(across).setGrid(False)
        self.frame(across, places.min() - 0.4, places.max() + 0.4)
        shown = np.log10(np.maximum(np.concatenate([*values, beside]), 1e-9))
        middle = (shown.min() + shown.max()) / 2
        self.frame(along, min(shown.min(), middle - 0.09), max(shown.max(), middle + 0.09), log=True)


def _tint(fill: pg.FillBetweenItem, colour: str) -> None:
    fill.setBrush(theme.colour(colour, 0.16))
