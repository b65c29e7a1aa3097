"""What a training run has shown so far, kept so that it can be drawn and scrubbed back."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from prestruct_core.project.results import CurvePoint, Frame

MAX_FRAMES = 1000
MAX_PARAMETERS = 25_000_000  # over all kept frames: 100 MB


class History:
    """Every point of the curves, and evenly thinned frames that always include the latest."""

    def __init__(self) -> None:
        self.frames: list[Frame] = []
        self.dense_curve: list[CurvePoint] = []
        self.prestructured_curve: list[CurvePoint] = []
        self._seen = 0
        self._stride = 1

    def add(self, frame: Frame) -> None:
        _extend(self.dense_curve, frame.dense_point)
        _extend(self.prestructured_curve, frame.prestructured_point)
        if self.frames and (self._seen - 1) % self._stride:
            self.frames.pop()  # it was only there as the latest
        size = len(frame.dense.parameters) + len(frame.prestructured.parameters)
        if len(self.frames) >= max(2, min(MAX_FRAMES, MAX_PARAMETERS // size)):
            self.frames, self._stride = self.frames[::2], self._stride * 2
        self.frames.append(frame)
        self._seen += 1


def epoch_of(frame: Frame) -> float:
    return max(frame.dense_point.epoch, frame.prestructured_point.epoch)


def epoch_text(frame: Frame) -> str:
    return f"{round(epoch_of(frame), 1):,.10g}"


def _extend(curve: list[CurvePoint], point: CurvePoint) -> None:
    while curve and curve[-1].epoch >= point.epoch:
        curve.pop()
    curve.append(point)
