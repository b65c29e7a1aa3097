"""Every model's held-out errors, in the user's units."""

from collections.abc import Sequence

import pandas as pd
from PySide6.QtGui import QResizeEvent

from prestruct_core.project.results import Score
from prestruct_gui.views.common.frame_view import FrameView
from prestruct_gui.views.training.curves import ROLES

HEADINGS = {
    "rmse": "RMSE",
    "mae": "MAE",
    "r2": "R²",
    "accuracy": "Accuracy",
    "log_loss_bits": "Log loss",
}
TIPS = {
    "Model": "All are fitted to the same training rows, and scored on the same held-out rows.",
    "RMSE": "Root mean squared error, in the output's own units. Lower is better.",
    "MAE": "Mean absolute error: the typical miss, in the output's own units. Lower is better.",
    "R²": "The share of the output's variance that is explained: 1 is perfect, 0 is no better than its mean.",
    "Accuracy": "The share of rows whose most probable class is the actual one.",
    "Log loss": "The average surprise at the actual class, in bits. Lower is better.",
}
FORMATS = {"R²": ".4f", "Accuracy": ".1%", "Log loss": ".3f"}


class ScoreTable(FrameView):
    padding = 14

    def __init__(self) -> None:
        super().__init__("scores", "Held-out errors")
        self.horizontalHeader().setSortIndicatorShown(False)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._drop_what_does_not_fit()

    def _drop_what_does_not_fit(self) -> None:
        """The model's name and its first figure always stay."""
        for i in range(self.frame_model.columnCount()):
            self.setColumnHidden(i, False)
        for i in reversed(range(2, self.frame_model.columnCount())):
            self.setColumnHidden(i, self.horizontalHeader().length() > self.width())

    def show_scores(self, scores: Sequence[Score]) -> None:
        frame = pd.DataFrame({"Model": [score.model.capitalize() for score in scores]})
        for field, heading in HEADINGS.items():
            if any(getattr(score, field) is not None for score in scores):
                frame[heading] = pd.array([getattr(score, field) for score in scores], float)
        colours = [score.model if score.model in ROLES else None for score in scores]
        self.show_frame(frame, FORMATS, TIPS, colours.__getitem__)
        self._drop_what_does_not_fit()
