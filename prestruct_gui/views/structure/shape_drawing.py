"""A block's learned shape in a small space: a curve or bars, a surface, or a row of surfaces."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from prestruct_core.data.values import time_text
from prestruct_gui import theme
from prestruct_gui.views.drawing import (
    CENTRE,
    LEFT,
    RIGHT,
    SIGNS,
    colour_image,
    draw_name,
    draw_text,
    draw_turned,
)
from prestruct_gui.views.names import Names

if TYPE_CHECKING:
    from prestruct_core.project.shapes import Axis, Shape


def subject_of(shape: Shape) -> str:
    """The output or, from a unit like "log-odds of species = Gentoo", its class."""
    return shape.output if shape.unit == shape.output else shape.unit.partition(" of ")[2]


class ShapePainter:
    def __init__(self, painter: QPainter, shape: Shape, names: Names, times: Collection[str]) -> None:
        """`times` are the columns that hold dates."""
        font = painter.font()
        font.setPointSizeF(font.pointSizeF() * 0.88)
        painter.setFont(font)
        self._painter, self._shape, self._names, self._times = painter, shape, names, times
        self._line, self._width = painter.fontMetrics().height(), painter.fontMetrics().horizontalAdvance
        self._effects = np.nan_to_num(shape.effects, posinf=0, neginf=0)
        self._of_class = shape.unit != shape.output

    def draw(self, area: QRectF) -> None:
        labels = self._shape.axes[0].labels
        if len(self._shape.axes) > 1:
            self._draw_surfaces(area)
        elif labels and len(labels) * self._line * 0.9 <= area.height() - 2 * self._line:
            self._draw_lying_bars(area)
        else:
            self._draw_curve(area)

    def _scale(self, low: float, high: float) -> tuple[str, list[str]]:
        """The title and the ends of the effect's axis. Log-odds would tell few readers anything."""
        if self._of_class:
            return "likely", ["less", "more"]
        return self._shape.output, [_number(low), _number(high)]

    def _spread(self) -> tuple[np.ndarray, float, str, list[str]]:
        """A curve's values and its zero, from 0 to 1; and its scale."""
        low, high = min(self._effects.min(), 0), max(self._effects.max(), 1e-12)
        return (self._effects[0] - low) / (high - low), float(-low / (high - low)), *self._scale(low, high)

    def _draw_curve(self, area: QRectF) -> None:
        painter, (heights, zero, title, ends) = self._painter, self._spread()
        left = self._draw_left_axis(area, title, ends)
        plot = QRectF(QPointF(left, area.top() + 2), area.bottomRight() - QPointF(0, 2 * self._line))
        ys, level = (plot.bottom() - heights * plot.height()).tolist(), plot.bottom() - zero * plot.height()
        painter.setPen(theme.pen("faint", dashed=True))
        painter.drawLine(QLineF(plot.left(), level, plot.right(), level))
        if self._shape.axes[0].labels:
            width = plot.width() / len(ys)
            for i, y in enumerate(ys):
                self._fill_bar(
                    QRectF(plot.left() + (i + 0.15) * width, level, width * 0.7, y - level), y < level
                )
        else:
            painter.setPen(theme.pen("prestructured", 2))
            xs = np.linspace(plot.left(), plot.right(), len(ys)).tolist()
            painter.drawPolyline([QPointF(x, y) for x, y in zip(xs, ys, strict=True)])
        self._draw_foot([plot], self._shape.axes[0].column)

    def _draw_lying_bars(self, area: QRectF) -> None:
        painter, across, (lengths, zero, title, ends) = self._painter, self._shape.axes[0], self._spread()
        left = self._draw_left_axis(area, across.column, list(across.labels), nominal=True, share=0.45)
        plot = QRectF(QPointF(left, area.top()), area.bottomRight() - QPointF(0, 2 * self._line))
        level, pitch = plot.left() + zero * plot.width(), plot.height() / len(lengths)
        painter.setPen(theme.pen("faint", dashed=True))
        painter.drawLine(QLineF(level, plot.top(), level, plot.bottom()))
        for i, length in enumerate((lengths - zero).tolist()):
            top = plot.bottom() - (i + 0.85) * pitch
            self._fill_bar(QRectF(level, top, length * plot.width(), pitch * 0.7), length > 0)
        self._draw_foot([plot], title, ends)

    def _fill_bar(self, bar: QRectF, positive: bool) -> None:
        self._painter.fillRect(bar.normalized(), theme.colour(SIGNS[positive], 0.85))

    def _draw_surfaces(self, area: QRectF) -> None:
        painter, line, slices, (across, up) = self._painter, self._line, self._shape.slices, self._shape.axes
        reach = float(abs(self._effects).max()) or 1.0
        area = area.adjusted(0, line * any(slices), 0, 0)
        right = self._draw_key(area.adjusted(0, 0, 0, -2 * line), reach)
        left = self._draw_left_axis(area, up.column, self._ticks(up), nominal=bool(up.labels))
        width = (right - left) / len(slices)
        plots = [
            QRectF(left + i * width, area.top(), width - 10, area.height() - 2 * line)
            for i in range(len(slices))
        ]
        foot = across.column
        if max(map(self._width, slices)) > width - 4:  # the third input is then named once, below
            third = max((name for name in self._shape.inputs if slices[0].startswith(name)), key=len)
            slices = tuple(text.removeprefix(f"{third} = ") for text in slices)
            foot = self._names.short_in(f"{foot}, at {len(slices)} values of {third}", 20)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, not (across.labels or up.labels))
        for plot, name, values in zip(plots, slices, self._effects, strict=True):
            painter.drawImage(plot, colour_image(values.T / reach, SIGNS))
            painter.setPen(theme.colour("border"))
            painter.drawRect(plot)
            draw_text(
                painter, QRectF(plot.left() - 4, plot.top() - line, width - 2, line), name, "muted", CENTRE
            )
        self._draw_foot(plots, foot)

    def _ticks(self, axis: Axis) -> list[str]:
        """Every label, or the two ends of a range."""
        if axis.labels:
            return list(axis.labels)
        ends = axis.values[[0, -1]].tolist()
        if axis.column in self._times:
            days = ends[1] - ends[0]
            return [time_text(end)[: 4 if days > 1000 else 7 if days > 90 else 10] for end in ends]
        digits = int(np.clip(1 - np.floor(np.log10(ends[1] - ends[0] or 1)), 0, 12))
        return [f"{end:z.{digits}f}" if abs(end) < 1e7 and digits < 6 else f"{end:.3g}" for end in ends]

    def _draw_foot(self, plots: list[QRectF], title: str, ends: list[str] | None = None) -> None:
        """Where labels would be too narrow to read, only the first and last."""
        painter, line, axis = self._painter, self._line, self._shape.axes[0]
        ticks = ends or self._ticks(axis)
        labels, width = Names(ticks), plots[0].width() / len(ticks)
        each = axis.labels and not ends and width > min(max(map(self._width, ticks)), 2.5 * line)
        for plot in plots:
            row = QRectF(plot.left(), plot.bottom() + 1, plot.width(), line)
            if each:
                for i, tick in enumerate(ticks):
                    box = QRectF(row.left() + i * width, row.top(), width - 2, line)
                    draw_name(painter, box, tick, labels, "muted", CENTRE)
            else:
                draw_name(
                    painter, row.adjusted(0, 0, -row.width() / 2 - 2, 0), ticks[0], labels, "muted", LEFT
                )
                draw_name(
                    painter, row.adjusted(row.width() / 2 + 2, 0, 0, 0), ticks[-1], labels, "muted", RIGHT
                )
        foot = QRectF(plots[0].left(), plots[0].bottom() + line, plots[-1].right() - plots[0].left(), line)
        draw_name(painter, foot, title, self._names, "text", CENTRE)

    def _draw_left_axis(
        self, area: QRectF, title: str, ticks: list[str], nominal: bool = False, share: float = 0.3
    ) -> float:
        """Labels take no more than this share of the width. Returns where the plot can begin."""
        line, height, labels = self._line, area.height() - 2 * self._line, Names(ticks)
        draw_turned(self._painter, QRectF(area.left(), area.top(), line, height + line), title, self._names)
        if nominal and height / len(ticks) > line * 0.8:
            places = [(i + 0.5) * height / len(ticks) for i in range(len(ticks))]
        else:
            ticks, places = [ticks[0], ticks[-1]], [line / 2, height - line / 2]
        width = min(max(map(self._width, ticks)), area.width() * (share if nominal else 1))
        for tick, place in zip(ticks, places, strict=True):
            box = QRectF(area.left() + line + 2, area.top() + height - place - line / 2, width, line)
            draw_name(self._painter, box, tick, labels, "muted", RIGHT)
        return area.left() + line + width + 6

    def _draw_key(self, area: QRectF, reach: float) -> float:
        """The colour bar at the right. Returns where the plots must end."""
        painter, line, (title, ends) = self._painter, self._line, self._scale(-reach, reach)
        width = max(map(self._width, ends))
        key = QRectF(area.right() - width, area.top(), width, area.height())
        ramp = colour_image(np.linspace(-1, 1, 63)[:, None], SIGNS)
        painter.drawImage(QRectF(key.left() - 9, key.top(), 6, key.height()), ramp)
        draw_text(painter, key, ends[1], "muted", Qt.AlignmentFlag.AlignTop)
        draw_text(painter, key, ends[0], "muted", Qt.AlignmentFlag.AlignBottom)
        side = QRectF(key.left(), key.top() + line, line, key.height() - 2 * line)
        draw_turned(painter, side, title, self._names, "muted")
        return key.left() - 9


def _number(value: float) -> str:
    size, suffix = next(
        ((size, s) for size, s in ((1e6, "M"), (1e3, "k")) if 1 <= abs(value) / size < 1000), (1, "")
    )
    value /= size
    return (f"{value:+.0f}" if 99 < abs(value) < 1000 else f"{value:+.2g}").replace("-", "−") + suffix
