"""The two lines under a network diagram: its count of weights, and the key to its wires."""

from PySide6.QtCore import QLineF, QRect, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from prestruct_core.network.layout import Layout
from prestruct_gui import theme
from prestruct_gui.views.common.weights import weight_summary
from prestruct_gui.views.drawing import CENTRE, draw_text
from prestruct_gui.views.network.wiring import Wiring


def draw_caption(
    painter: QPainter, area: QRect, layout: Layout, wiring: Wiring, own: str, trained: bool
) -> None:
    """At the foot of the area. `own` names the network's colour."""
    metrics = painter.fontMetrics()
    row = QRectF(4, area.height() - 2 * metrics.height() - 2, area.width() - 8, metrics.height())
    summary = weight_summary(layout)
    if metrics.horizontalAdvance(summary) > row.width():
        summary = summary.partition(", ")[0]
    draw_text(painter, row, summary, "text", CENTRE)
    keys = [("kept", theme.pen(own, 2))]
    if trained and wiring.detailed:
        keys = [
            ("positive", QPen(theme.colour("positive"), 2)),
            ("negative", QPen(theme.colour("negative"), 2)),
        ]
    elif not wiring.detailed:
        keys = [("thicker: larger weights" if trained else "a bundle of weights", theme.pen(own, 2))]
    if not wiring.wires:
        return
    if wiring.pruned:
        keys.append(("pruned", QPen(theme.colour("muted"), 1, Qt.PenStyle.DashLine)))
    widths = [metrics.horizontalAdvance(text) + 32 for text, _ in keys]
    if sum(widths) > row.width() and wiring.pruned:
        del keys[-1], widths[-1]
    row.translate(max((row.width() - sum(widths)) / 2, 0) + 5, row.height())
    for (text, pen), width in zip(keys, widths, strict=True):
        painter.setPen(pen)
        painter.drawLine(QLineF(row.x(), row.center().y(), row.x() + 16, row.center().y()))
        draw_text(painter, row.adjusted(21, 0, 0, 0), text, "muted")
        row.translate(width, 0)
