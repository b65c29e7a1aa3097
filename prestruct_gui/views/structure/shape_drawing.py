"""A block's learned shape in a small space: a curve or bars, a surface, or a row of surfaces."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from prestruct_core.data.values import time_text
from prestruct_gui import theme
from prestruct_gui.views.drawing import CENTRE, LEFT, RIGHT, colour_image, draw_text

if TYPE_CHECKING:
    from prestruct_core.project.shapes import Axis, Shape

SIGNS = ("negative", "positive")


def draw_shape(painter: QPainter, area: QRectF, shape: Shape, times: Collection[str]) -> None:
    font = painter.font()
    font.setPointSizeF(font.pointSizeF() * 0.88)
    painter.setFont(font)
    line, across = painter.fontMetrics().height(), shape.axes[0]
    effects = np.nan_to_num(shape.effects, posinf=0, neginf=0)
    unit = unit_and_subject(shape)[0]
    if len(shape.axes) == 1:
        low, high = min(effects.min(), 0), max(effects.max(), 1e-12)
        left = _draw_left_axis(painter, area, unit, [_number(low, "+"), _number(high, "+")], 2 * line)
        plot = QRectF(QPointF(left, area.top()), area.bottomRight() - QPointF(0, 2 * line))
        _draw_curve(
            painter, plot, (effects[0] - low) / (high - low), -low / (high - low), bool(across.labels)
        )
        plots = [plot]
    else:
        reach = float(abs(effects).max()) or 1.0
        area = area.adjusted(0, line * (len(shape.slices) > 1), 0, 0)
        up = shape.axes[1]
        right = _draw_key(painter, area.adjusted(0, 0, 0, -2 * line), reach, unit)
        left = _draw_left_axis(painter, area, up.column, _ticks(up, times), 2 * line, bool(up.labels))
        width = (right - left) / len(shape.slices)
        plots = [
            QRectF(left + i * width, area.top(), width - 10, area.height() - 2 * line)
            for i in range(len(effects))
        ]
        for plot, name, values in zip(plots, shape.slices, effects, strict=True):
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, not (across.labels or up.labels))
            painter.drawImage(plot, colour_image(values.T / reach, SIGNS))
            painter.setPen(theme.colour("border"))
            painter.drawRect(plot)
            draw_text(
                painter, QRectF(plot.left() - 2, plot.top() - line, width - 3, line), name, "muted", CENTRE
            )
    for plot in plots:
        _draw_ticks(painter, QRectF(plot.left(), plot.bottom() + 1, plot.width(), line), across, times)
    foot = QRectF(left, area.bottom() - line, plots[-1].right() - left, line)
    draw_text(painter, foot, across.column, "text", CENTRE)


def unit_and_subject(shape: Shape) -> tuple[str, str]:
    """A unit like "log-odds of species = Gentoo" is too long for an axis, so its end goes in the title."""
    unit, _, subject = shape.unit.partition(" of ")
    return (shape.output, shape.output) if shape.unit == shape.output else (unit, subject)


def _number(value: float, sign: str = "") -> str:
    return (f"{value:{sign},.0f}" if 100 <= abs(value) < 1e6 else f"{value:{sign}.2g}").replace("-", "−")


def _ticks(axis: Axis, times: Collection[str]) -> list[str]:
    """Every label, or the two ends of a range."""
    if axis.labels:
        return list(axis.labels)
    ends = axis.values[[0, -1]].tolist()
    if axis.column in times:
        return [time_text(end)[:10] for end in ends]
    digits = int(np.clip(1 - np.floor(np.log10(ends[1] - ends[0] or 1)), 0, 12))
    return [f"{end:.{digits}f}" if abs(end) < 1e7 and digits < 6 else f"{end:.3g}" for end in ends]


def _draw_curve(painter: QPainter, plot: QRectF, heights: np.ndarray, zero: float, as_bars: bool) -> None:
    ys, level = (plot.bottom() - heights * plot.height()).tolist(), plot.bottom() - zero * plot.height()
    painter.setPen(theme.pen("faint", dashed=True))
    painter.drawLine(QLineF(plot.left(), level, plot.right(), level))
    if as_bars:
        width = plot.width() / len(ys)
        for i, y in enumerate(ys):
            bar = QRectF(plot.left() + (i + 0.15) * width, level, width * 0.7, y - level)
            painter.fillRect(bar.normalized(), theme.colour(SIGNS[bool(y < level)], 0.85))
    else:
        painter.setPen(theme.pen("prestructured", 2))
        xs = np.linspace(plot.left(), plot.right(), len(ys)).tolist()
        painter.drawPolyline([QPointF(x, y) for x, y in zip(xs, ys, strict=True)])


def _draw_ticks(painter: QPainter, row: QRectF, axis: Axis, times: Collection[str]) -> None:
    """Where labels would be too narrow to read, only the first and last."""
    ticks = _ticks(axis, times)
    width = row.width() / len(ticks)
    if axis.labels and width > min(
        max(map(painter.fontMetrics().horizontalAdvance, ticks)), 2.5 * row.height()
    ):
        for i, tick in enumerate(ticks):
            draw_text(
                painter,
                QRectF(row.left() + i * width, row.top(), width - 2, row.height()),
                tick,
                "muted",
                CENTRE,
            )
    else:
        draw_text(painter, row.adjusted(0, 0, -row.width() / 2 - 2, 0), ticks[0], "muted", LEFT)
        draw_text(painter, row.adjusted(row.width() / 2 + 2, 0, 0, 0), ticks[-1], "muted", RIGHT)


def _draw_left_axis(
    painter: QPainter, area: QRectF, title: str, ticks: list[str], foot: float, nominal: bool = False
) -> float:
    """Returns where the plot can begin."""
    metrics, height = painter.fontMetrics(), area.height() - foot
    line = metrics.height()
    _draw_turned(painter, QRectF(area.left(), area.top(), line, area.height() - line), title, "text")
    if nominal and height / len(ticks) > line * 0.8:
        places = [(i + 0.5) * height / len(ticks) for i in range(len(ticks))]
    else:
        ticks, places = [ticks[0], ticks[-1]], [line / 2, height - line / 2]
    width = min(max(map(metrics.horizontalAdvance, ticks)), area.width() / 5)
    for tick, place in zip(ticks, places, strict=True):
        box = QRectF(area.left() + line + 2, area.top() + height - place - line / 2, width, line)
        draw_text(painter, box, tick, "muted", RIGHT)
    return area.left() + line + width + 6


def _draw_key(painter: QPainter, area: QRectF, reach: float, unit: str) -> float:
    """The colour bar at the right. Returns where the plots must end."""
    metrics, texts = painter.fontMetrics(), [_number(reach, "+"), _number(-reach, "+")]
    line, width = metrics.height(), max(map(metrics.horizontalAdvance, texts))
    key = QRectF(area.right() - width, area.top(), width, area.height())
    painter.drawImage(
        QRectF(key.left() - 9, key.top(), 6, key.height()),
        colour_image(np.linspace(-1, 1, 63)[:, None], SIGNS),
    )
    draw_text(painter, key, texts[0], "muted", Qt.AlignmentFlag.AlignTop)
    draw_text(painter, key, texts[1], "muted", Qt.AlignmentFlag.AlignBottom)
    _draw_turned(painter, QRectF(key.left(), key.top() + line, line, key.height() - 2 * line), unit, "muted")
    return key.left() - 9


def _draw_turned(painter: QPainter, area: QRectF, text: str, colour: str) -> None:
    painter.save()
    painter.translate(area.bottomLeft())
    painter.rotate(-90)
    draw_text(painter, QRectF(0, 0, area.height(), area.width()), text, colour, CENTRE)
    painter.restore()
