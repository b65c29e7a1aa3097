"""Every model's held-out errors in the user's units or, in mid-run, both networks' errors at that epoch."""

import math
from collections.abc import Mapping, Sequence

import pandas as pd
from PySide6.QtGui import QResizeEvent

from prestruct_core.project.results import Comparison, Frame, Score
from prestruct_gui.models.history import epoch_text
from prestruct_gui.views.common.controls import Choice, column
from prestruct_gui.views.common.frame_view import Format, FrameView
from prestruct_gui.views.common.panels import Card, EmptyState
from prestruct_gui.views.common.text import ElidedLabel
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
    "Training": "The squared error on the training rows, in percent of that of always guessing the average.",
    "Held out": "The squared error on the held-out rows, in percent of that of always guessing the average.",
}
FORMATS = {"R²": ".4f", "Accuracy": ".1%", "Log loss": ".3f"}
DIGITS = 3
MODELS = 4


def _common_format(values: Sequence[float]) -> str:
    """Decimals that line up, and give the smallest value three digits.

    >>> [format(value, _common_format([0.3142, 28.42])) for value in (0.3142, 28.42)]
    ['0.314', '28.420']
    """
    smallest = min((value for value in values if 0 < value < math.inf), default=1)
    decimals = DIGITS - 1 - math.floor(math.log10(smallest))
    return f",.{max(decimals, 0)}f" if -7 < decimals < 7 else f".{DIGITS}g"


class ScoreTable(FrameView):
    padding = 14

    def __init__(self) -> None:
        super().__init__("scores", "Held-out errors")
        self.horizontalHeader().setSortIndicatorShown(False)

    def show_scores(self, scores: Sequence[Score]) -> None:
        figures = {
            heading: [getattr(score, field) for score in scores]
            for field, heading in HEADINGS.items()
            if any(getattr(score, field) is not None for score in scores)
        }
        form = _common_format([value for name in ("RMSE", "MAE") for value in figures.get(name, ())])
        self._show([score.model for score in scores], figures, {"RMSE": form, "MAE": form, **FORMATS})

    def show_epoch(self, frame: Frame) -> None:
        points = [getattr(frame, f"{role}_point") for role in ROLES]
        figures = {
            "Held out": [100 * point.test_error for point in points],
            "Training": [100 * point.train_error for point in points],
        }
        self._show(ROLES, figures, dict.fromkeys(figures, lambda value: f"{value:#.3g}".rstrip(".") + "%"))

    def _show(
        self, models: Sequence[str], figures: Mapping[str, Sequence[float]], formats: Mapping[str, Format]
    ) -> None:
        numbers = {heading: pd.array(values, float) for heading, values in figures.items()}
        frame = pd.DataFrame({"Model": [model.capitalize() for model in models], **numbers})
        self.show_frame(frame, formats, TIPS, lambda row: models[row] if models[row] in ROLES else None)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit_cells()

    def fit_cells(self) -> None:
        """Cells share the spare room. Where there is too little, only the name and first figure stay."""
        columns, header = range(self.frame_model.columnCount()), self.horizontalHeader()
        for i in columns:
            self.setColumnHidden(i, False)
        super().fit_cells()
        for i in reversed(columns[2:]):
            self.setColumnHidden(i, header.length() > self.width())
        line, rows = self.fontMetrics().height(), self.verticalHeader()
        rows.setMinimumSectionSize(line)
        rows.setDefaultSectionSize(min(max(self.viewport().height() // MODELS, line), 3 * line))
        shown = [i for i in columns if not self.isColumnHidden(i)]
        spare = self.viewport().width() - header.length()
        for i in shown if spare > 0 else shown[:1]:
            self.setColumnWidth(i, self.columnWidth(i) + (spare // len(shown) if spare > 0 else spare))


class ScoreCard(Card):
    def __init__(self, output: Choice) -> None:
        self.table, self._note, self._output = ScoreTable(), ElidedLabel(kind="muted"), output
        self._state = EmptyState(self.table)
        super().__init__("Held-out errors", column((self._state, 1), self._note, gap=2), output)

    def show_errors(self, frame: Frame | None, comparison: Comparison | None) -> None:
        self.title.setText(f"Errors at epoch {epoch_text(frame)}" if frame else "Held-out errors", "Errors")
        scores = [s for s in comparison.scores if s.output == self._output.value] if comparison else []
        self._note.setText("")
        self._state.show_content()
        if frame:
            self.table.show_epoch(frame)
            self._note.setText(
                "Over all outputs. Guessing the average gives 100%.", "Guessing gives 100%.", ""
            )
        elif scores:
            self.table.show_scores(scores)
            unit = "Log loss is in bits" if scores[0].rmse is None else "In the output's own units"
            self._note.setText(f"{unit}; lower is better.", f"{unit}.", "")
        elif comparison:
            self._state.show_empty("No rows were held out", "Hold some out on the Data page.")
        else:
            self._state.show_empty("", "Both networks, a linear model and boosted trees are scored here.")
