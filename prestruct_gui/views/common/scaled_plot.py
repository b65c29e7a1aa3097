"""A plot with logarithmic axes that people can read."""

import numpy as np

from prestruct_gui.views.common.plot import Plot, short

TICK_ROOM = {"bottom": 4.5, "left": 1.6}  # in lines of text
ROUND_STEPS = (
    np.arange(1, 10, 0.2),
    np.arange(1, 10),
    (1, 2, 3, 5, 7),
    (1, 2, 5),
    (1, 3),
    (1,),
)  # in a decade


class ScaledPlot(Plot):
    """A plot whose axes may be logarithmic, with round numbers on them however short their span."""

    def __init__(self, name: str, title: str) -> None:
        self._log_spans: dict[str, tuple[float, float]] = {}
        super().__init__(name, title)
        self.plotItem.disableAutoRange()
        self.plotItem.vb.sigResized.connect(self._set_ticks)

    def frame(self, side: str, low: float, high: float, log: bool = False) -> None:
        """With `log`, the limits are logarithms."""
        low, high = (low, high) if high > low else (low - 0.05, low + 0.05)
        (self.plotItem.setXRange if side == "bottom" else self.plotItem.setYRange)(low, high, padding=0.04)
        if log:
            self._log_spans[side] = low - 0.04 * (high - low), high + 0.04 * (high - low)
            self._set_ticks()

    def _set_ticks(self) -> None:
        for side, (low, high) in self._log_spans.items():
            length = self.plotItem.vb.width() if side == "bottom" else self.plotItem.vb.height()
            room = max(length / self.fontMetrics().height() / TICK_ROOM[side], 3)
            values = np.empty(0)
            for steps in ROUND_STEPS:
                fewer = np.outer(10.0 ** np.arange(np.floor(low), high + 1), steps).ravel()
                fewer = fewer[(np.log10(fewer) >= low) & (np.log10(fewer) <= high)]
                if len(values) and len(fewer) < 2:
                    break
                values = fewer
                if len(values) <= room:
                    break
            values = values[:: -int(np.ceil(len(values) / room)) or -1]  # where they are still too many
            self.plotItem.getAxis(side).setTicks([[(np.log10(value), short(value)) for value in values]])
