"""A confusion matrix, shaded by each actual class's share."""

import numpy as np
import pandas as pd
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from prestruct_gui.views.drawing import CENTRE, RIGHT, Figure, colour_image, draw_text

DEEPEST_SHADE = 0.5  # text stays readable on it
MOST_WITH_ZEROS = 5  # classes; in a larger matrix the zeros would hide the mistakes


class ConfusionMatrix(Figure):
    def __init__(self, role: str) -> None:
        super().__init__(f"confusion_{role}", f"Confusion matrix, {role} network")
        self._role = role
        self.counts = pd.DataFrame()

    def show_counts(self, counts: pd.DataFrame) -> None:
        self.counts = counts
        self.update()

    def draw(self, painter: QPainter) -> None:
        if self.counts.empty:
            return
        counts, area, line = self.counts.to_numpy(), self._area(), self.fontMetrics().height()
        width, height = area.width() / counts.shape[1], area.height() / counts.shape[0]
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        painter.drawImage(area, colour_image(0.08 + DEEPEST_SHADE * shares[::-1], (self._role, self._role)))
        heading = QRectF(area.left(), 0, area.width(), line)
        draw_text(painter, heading, f"{self._role.capitalize()} prediction", self._role, CENTRE)
        draw_text(painter, QRectF(0, line, area.left() - 6, line), "Actual", "muted", RIGHT)
        if height < 0.8 * line:
            return  # too many classes to name; the tooltip still does
        widest = max(map(self.fontMetrics().horizontalAdvance, self.counts.columns))
        numbered = width < min(widest + 2, 4 * line)  # the columns then go by the numbers of the rows
        for j, label in enumerate(self.counts.columns):
            cell = QRectF(area.left() + j * width, line, width - 2, line)
            draw_text(painter, cell, str(j + 1) if numbered else label, "text", CENTRE)
        for i, label in enumerate(self.counts.index):
            top = area.top() + i * height
            side = QRectF(0, top, area.left() - 6, height)
            if numbered:
                draw_text(painter, side, str(i + 1), "muted", RIGHT)
                side.adjust(0, 0, -1.5 * line, 0)
            draw_text(painter, side, label, "text", RIGHT)
            for j, count in enumerate(counts[i]):
                if count or len(counts) <= MOST_WITH_ZEROS:
                    cell = QRectF(area.left() + j * width, top, width, height)
                    draw_text(painter, cell, f"{count:,}", "text" if count else "muted", CENTRE)

    def point_at(self, position: QPointF | None) -> None:
        area, text = self._area(), ""
        if position is not None and area.adjusted(0, 0, -1, -1).contains(position) and not self.counts.empty:
            i = int((position.y() - area.top()) / area.height() * self.counts.shape[0])
            j = int((position.x() - area.left()) / area.width() * self.counts.shape[1])
            actual, predicted = self.counts.index[i], self.counts.columns[j]
            text = f"Actual: {actual}\nPredicted: {predicted}\nRows: {self.counts.iat[i, j]:,}"
        self.explain(text, at=position)

    def _area(self) -> QRectF:
        metrics = self.fontMetrics()
        names = max(map(metrics.horizontalAdvance, ("Actual", *self.counts.index)))
        return QRectF(self.rect()).adjusted(
            min(names + 2 * metrics.height(), 0.35 * self.width()), 2 * metrics.height() + 3, -6, -4
        )
