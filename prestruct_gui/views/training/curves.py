"""Both networks' errors, or their hidden layers' information, epoch by epoch."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyqtgraph as pg

from prestruct_core.project.results import CurvePoint
from prestruct_gui import theme
from prestruct_gui.views.common.plot import coloured, type_size
from prestruct_gui.views.common.scaled_plot import ScaledPlot

ROLES = ("prestructured", "dense")
MAX_POINTS = 200  # of one line: more costs frames and shows nothing
ERROR_RANGE = (1e-12, 10.0)  # a run that diverges must not flatten the other
Heights = dict[str, np.ndarray]  # of both networks, by field
Curves = Mapping[str, Sequence[CurvePoint]]  # by role


class EpochPlot(ScaledPlot):
    """A line for each role and field of CurvePoint, and a marker at the epoch that is being shown."""

    line_key = ""

    def __init__(self, name: str, title: str, dashed_by_field: Mapping[str, bool]) -> None:
        super().__init__(name, title)
        self.lines = {
            (role, field): self._add_curve(role, dashed)
            for role in reversed(ROLES)
            for field, dashed in dashed_by_field.items()
        }
        self._marker = pg.InfiniteLine()
        self.add_styled(self._marker, lambda: self._marker.setPen(theme.pen("muted")))
        self._key = pg.LabelItem(justify="right", parent=self.plotItem)
        self._key.anchor(itemPos=(1, 0), parentPos=(1, 0), offset=(-4, -4))
        self.plotItem.geometryChanged.connect(self._write_key)
        self._write_key()

    def _add_curve(self, role: str, dashed: bool) -> pg.PlotCurveItem:
        curve = pg.PlotCurveItem()
        return self.add_styled(
            curve, lambda: curve.setPen(theme.pen(role, 1 if dashed else 2, dashed=dashed))
        )

    def restyle(self) -> None:
        super().restyle()
        self._write_key()

    def _write_key(self) -> None:
        """Above the lines. Where it is too wide, the colours go unnamed: the networks beside it have them."""
        roles = " &nbsp;".join(coloured(role, role) for role in ROLES)
        for key in (f"{roles} &nbsp; {self.line_key}", self.line_key or roles):
            self._key.setText(key, color=theme.colour("muted"), size=type_size(0.92))
            if self._key.itemRect().width() < self.plotItem.size().width():
                break
        self._key.resize(self._key.itemRect().size())
        self.plotItem.setContentsMargins(0, self._key.itemRect().height() - 5, 8, 0)

    def show_curves(self, curves: Curves, epoch: float | None = None, live: bool = False) -> None:
        last = 1.0
        values: Heights = {}
        for (role, field), line in self.lines.items():
            points = _thinned(curves[role])
            heights = self.heights(np.array([getattr(point, field) for point in points], float))
            # Smoothing a wide line is slow, so it waits for the end of the run.
            line.setData(
                np.array([point.epoch for point in points], float),
                heights,
                antialias=not live,
                connect="finite",
            )
            last = max(last, points[-1].epoch if points else 0)
            values[field] = np.append(values.get(field, []), heights[np.isfinite(heights)])
        self._marker.setVisible(epoch is not None)
        self._marker.setPos(epoch or 0)
        self.plotItem.setXRange(0, max(last, 10), padding=0.03)
        self.frame_heights(values)

    def heights(self, values: np.ndarray) -> np.ndarray:
        return values

    def frame_heights(self, heights: Heights) -> None:
        highest = max(each.max(initial=0.1) for each in heights.values())
        self.plotItem.setYRange(0, highest, padding=0.04)


class ErrorCurves(EpochPlot):
    """On a logarithmic axis, in percent of the error of guessing."""

    line_key = "— held out &nbsp;- - training"

    def __init__(self) -> None:
        super().__init__("curves", "Error curves", {"train_error": True, "test_error": False})
        self.set_labels("Epoch", "Error, % of guessing", "Error, %")

    def heights(self, values: np.ndarray) -> np.ndarray:
        return np.log10(100 * np.clip(values, *ERROR_RANGE))

    def frame_heights(self, heights: Heights) -> None:
        train, test = heights["train_error"], heights["test_error"]
        both = np.append(train, test)
        low, high = (both.min(initial=1.9), both.max(initial=2)) if len(both) else (0, 2)
        if len(test):  # a training error on its way to 0 must not flatten the held-out lines
            low = max(low, test.min(initial=2) - 1)
        self.frame("left", low, high + 0.05 * (high - low), log=True)  # with room for the label "100"


class InformationCurves(EpochPlot):
    def __init__(self) -> None:
        super().__init__("information", "Mutual information curves", {"information_bits": False})
        self.set_labels("Epoch", "Hidden layer, bits", "Bits")


def _thinned(points: Sequence[CurvePoint]) -> Sequence[CurvePoint]:
    if len(points) <= MAX_POINTS:
        return points
    return [*points[: -1 : len(points) // MAX_POINTS + 1], points[-1]]
