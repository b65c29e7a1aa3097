"""The table of counts behind a transmission, beside what independence would give."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

import pandas as pd
from PySide6.QtWidgets import QWidget

from prestruct_gui.jobs import call
from prestruct_gui.models.evidence import Evidence
from prestruct_gui.models.session import Session
from prestruct_gui.views.common.controls import column, row
from prestruct_gui.views.common.panels import EmptyState
from prestruct_gui.views.common.text import ElidedLabel, tooltip
from prestruct_gui.views.names import Names
from prestruct_gui.views.structure.grid import Cell, Grid
from prestruct_gui.views.structure.panel import Panel

if TYPE_CHECKING:
    from prestruct_core.data.binning import Binned
    from prestruct_core.information.tables import CountTable

_RANGE = re.compile(r"(?<=\d) to (?=\d)")
NAME = 12  # characters
FORMULA_TIP = (
    "H is entropy: the uncertainty in bits. The transmission T is the uncertainty that inputs and output "
    "share. The more the two tables differ, the larger it is."
)


class CountGrid(Grid):
    def __init__(self, name: str, title: str) -> None:
        super().__init__(name, title, tallest=2.2, turn_names=False)
        self._counts = pd.DataFrame()

    def show_counts(self, counts: pd.DataFrame, labels: list[str], largest: float) -> None:
        self._counts, self._cells, self._largest = counts, counts.to_numpy(), largest
        self.set_names(labels, list(counts.columns))

    def cell(self, row: int, column: int) -> Cell:
        count = self._cells[row, column]
        return Cell(
            f"{count:,.0f}" if count >= 10 or count % 1 == 0 else f"{count:.1f}", count / self._largest
        )

    def explain(self, row: int, column: int) -> str:
        index, header = self._counts.index, self._counts.columns
        states = [*(index[row] if index.nlevels > 1 else [index[row]]), header[column]]
        cases = (f"{name}: {state}" for name, state in zip([*index.names, header.name], states, strict=True))
        return "\n".join([f"{self.cell(row, column).text} training rows", *cases])

    def values(self) -> pd.DataFrame:
        return self._counts.reset_index(allow_duplicates=True)


class CountsPanel(Panel):
    def __init__(self, session: Session, evidence: Evidence) -> None:
        super().__init__(session, evidence)
        self.setObjectName("counts")
        self.subject: tuple[tuple[str, ...], str] | None = None
        self._runner = session.runner(self, {"analysis"})
        self.observed = CountGrid("observed_counts", "Rows counted")
        self.expected = CountGrid("expected_counts", "Rows expected if unrelated")
        self.expected.repeats_rows = True
        self.formula = ElidedLabel()
        self._titles = ElidedLabel(kind="muted"), ElidedLabel(kind="muted")
        grids = (self.observed, self.expected)
        sides = [
            (column(title, (grid, 1), gap=2), share)
            for title, grid, share in zip(self._titles, grids, (10, 7), strict=True)
        ]
        content = QWidget()
        content.setLayout(column(self.formula, (row(*sides, gap=16), 1), gap=2))
        self._state = EmptyState(content)
        self.setLayout(column(self._state))
        for a, b in (grids, grids[::-1]):
            a.verticalScrollBar().valueChanged.connect(b.verticalScrollBar().setValue)
            a.horizontalScrollBar().valueChanged.connect(b.horizontalScrollBar().setValue)
        evidence.counts_requested.connect(self._take_request)

    def refresh(self, changed: frozenset[str]) -> None:
        if changed & {"analysis", "scorer", "subject"}:
            binned, project = self.evidence.binned, self.evidence.project
            if self.subject and not (
                set(self.subject[0]) <= set(project.inputs) and self.subject[1] in project.outputs
            ):
                self.subject = None
            if binned and self.subject:
                self._runner.start(call(_count, binned, *self.subject), self._show)
            else:
                self._state.show_empty(
                    "", "Click a transmission, in the heatmap or the table, to see the rows behind it."
                )

    def _take_request(self, inputs: tuple[str, ...], output: str) -> None:
        self.subject = inputs, output
        self._note(frozenset({"subject"}))

    def _show(self, result: tuple[CountTable, list[str]]) -> None:
        counts, labels = result
        inputs, output = ", ".join(map(str, counts.observed.index.names)), counts.observed.columns.name
        names = Names(self.evidence.project.inputs + self.evidence.project.outputs)
        terms = f"{counts.input_bits:.3f} + {counts.output_bits:.3f} − {counts.joint_bits:.3f}"
        subject, worked = f"T({inputs} : {output})", f"{terms} = {counts.bits:.3f} bits"
        formula = f"{subject} = H({inputs}) + H({output}) − H(both) = {worked}"
        self.formula.setText(formula, f"T = H(inputs) + H(output) − H(both) = {worked}", f"T = {worked}")
        self.formula.setToolTip(tooltip(f"{formula}\n{FORMULA_TIP}"))
        self._titles[0].setText(names.short_in(f"Counted: {inputs} down, {output} across", NAME))
        self._titles[1].setText("Expected if they were unrelated", "Expected if unrelated")
        largest = counts.observed.to_numpy().max()
        self.observed.show_counts(counts.observed, labels, largest)
        self.expected.show_counts(counts.expected, labels, largest)
        self._state.show_content()


def _count(binned: Binned, inputs: tuple[str, ...], output: str) -> tuple[CountTable, list[str]]:
    from prestruct_core.information.tables import count_table

    counts = count_table(binned, inputs, output)
    states = counts.observed.index
    if len(inputs) == 1:
        return counts, list(states)
    return counts, [",  ".join(_RANGE.sub("–", state) for state in each) for each in states]
