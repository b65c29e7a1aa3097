"""One model's prediction rule, with its conditional table, and its confusion matrices."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import Signal

from prestruct_gui.views.common.controls import Choice, button, column, row
from prestruct_gui.views.common.frame_view import FrameView
from prestruct_gui.views.common.panels import Card, EmptyState
from prestruct_gui.views.common.text import ElidedLabel

if TYPE_CHECKING:
    from prestruct_core.structure.rules import FitTables

VIEWS = {"Prediction rule": "rule", "Confusion, training": "train", "Confusion, held out": "test"}
VIEW_TIP = (
    "Prediction rule: for each combination of the inputs, the likeliest state of the output, "
    "and each state's probability by the model and in the data.\n"
    "Confusion: how often each actual state is predicted as each state."
)
RULE_TIPS = {
    "rows": "Training rows with these input states.",
    "prediction": "The likeliest state by the model. A tie goes to the commoner state.",
    "% correct": "The share of these rows for which the prediction is right.",
}


class FitView(Card):
    output_chosen = Signal()
    use_requested = Signal()

    def __init__(self) -> None:
        self.table = FrameView("models_fit", "The chosen model's fit")
        self.view = Choice("models_fit_view", "Which table of the fit", VIEWS, VIEW_TIP)
        self.output = Choice("models_fit_output", "Output", tip="The output whose tables are shown.")
        self.summary = ElidedLabel(kind="muted")
        self.state = EmptyState(self.table)
        self.use = button(
            "", "models_use", self._request, kind="link", tip="Give the network this model's structure."
        )
        super().__init__(
            "", column((self.state, 1), row((self.summary, 1), self.use), gap=2), self.output, self.view
        )
        self.title.show()
        self.view.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self._tables: FitTables | None = None
        self.view.chosen.connect(self._draw)
        self.output.chosen.connect(self.output_chosen)

    def set_outputs(self, outputs: tuple[str, ...]) -> None:
        self.output.set_options({name: name for name in outputs})
        self.output.setVisible(len(outputs) > 1)
        self.view.setVisible(bool(outputs))
        self.use.setVisible(bool(outputs))

    def set_in_use(self, in_use: bool) -> None:
        self.use.setText("In use" if in_use else "Use this model")
        self.use.setAccessibleName(self.use.text())
        self.use.setEnabled(not in_use)

    def _request(self) -> None:
        self.use_requested.emit()

    def show_message(self, message: str) -> None:
        self._tables = None
        self.state.show_empty("", message)
        self.summary.setText("")

    def show_tables(self, tables: FitTables) -> None:
        self._tables, held_out = tables, tables.pct_correct_test
        self.view.set_options(
            {text: view for text, view in VIEWS.items() if view != "test" or held_out is not None}
        )
        tail = "" if held_out is None else f", {held_out:.1f}% held out"
        self.summary.setText(f"Correct: {tables.pct_correct:.1f}% in training{tail}.")
        self._draw()

    def _draw(self) -> None:
        if not (tables := self._tables):
            return
        self.state.show_content()
        if self.view.value == "rule":
            frame = tables.conditional
            shares = [name for name in frame if "%" in name]
            tips = {
                name: f"The probability of this state of {tables.output}, in the {name.split()[0]}."
                for name in shares
            }
            rule = frame.drop(columns="prediction").reset_index(allow_duplicates=True)
            rule.insert(0, "prediction", frame.prediction.to_numpy(), allow_duplicates=True)
            self.table.show_frame(rule, dict.fromkeys(shares, ".1f"), tips | RULE_TIPS)
        else:
            held_out = tables.test_confusion if self.view.value == "test" else None
            frame = tables.confusion if held_out is None else held_out
            self.table.show_frame(frame.reset_index(names="actual ↓  predicted →", allow_duplicates=True))
